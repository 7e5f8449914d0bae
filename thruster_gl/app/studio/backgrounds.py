"""The built-in backgrounds of the preview."""

from collections.abc import Callable

import numpy as np
from PIL import Image

type Size = tuple[int, int]

_STAR_COUNT = 320
_CHECKER_SIZE = 24


def _generate_starfield(size: Size) -> Image.Image:
    width, height = size
    pixels = np.full((height, width, 3), (4, 6, 14), np.uint8)
    x, y, brightness = np.random.default_rng(7).random((3, _STAR_COUNT))
    star_colors = (45 + 190 * brightness[:, None] ** 4) * (0.85, 0.9, 1)
    pixels[(y * height).astype(int), (x * width).astype(int)] = star_colors
    return Image.fromarray(pixels)


def _generate_sky(size: Size) -> Image.Image:
    """Return a vertical blue gradient with value-noise clouds, upscaled from a fixed low resolution."""
    rng = np.random.default_rng(3)
    width = 480
    height = 270
    noise = np.zeros((height, width), np.float32)
    for cell_count, amplitude in ((5, 0.46), (11, 0.26), (23, 0.15), (47, 0.08), (97, 0.05)):
        octave = Image.fromarray(rng.random((cell_count, cell_count), np.float32))
        noise += np.asarray(octave.resize((width, height), Image.Resampling.BICUBIC)) * amplitude
    sky_colors = np.linspace((66, 133, 214), (168, 208, 240), height)[:, None]
    cloud_opacity = np.clip((noise[..., None] - 0.5) * 4, 0, 1) ** 1.4 * 0.85
    pixels = (sky_colors + (250 - sky_colors) * cloud_opacity).astype(np.uint8)
    return Image.fromarray(pixels).resize(size, Image.Resampling.BICUBIC)


def _generate_checkerboard(size: Size) -> Image.Image:
    is_odd_column, is_odd_row = (np.arange(length) // _CHECKER_SIZE % 2 == 1 for length in size)
    return Image.fromarray(np.where(is_odd_row[:, None] ^ is_odd_column, 150, 105).astype(np.uint8))


BACKGROUND_GENERATORS: dict[str, Callable[[Size], Image.Image]] = {
    "Space": _generate_starfield,
    "Sky": _generate_sky,
    "Checkerboard": _generate_checkerboard,
    "Black": lambda size: Image.new("RGB", size, "black"),
    "White": lambda size: Image.new("RGB", size, "white"),
}
