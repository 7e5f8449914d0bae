"""The built-in backgrounds of the preview."""

from collections.abc import Callable

import numpy as np
from PIL import Image, ImageDraw, ImageOps

from thruster_gl.app import sky

type Size = tuple[int, int]

_STAR_COUNT = 320
_CHECKER_SIZE = 24


def _generate_starfield(size: Size) -> Image.Image:
    image = Image.new("RGB", size, sky.NIGHT_COLOR)
    positions, _, colors = sky.generate_stars(_STAR_COUNT)
    for position, color in zip((positions * size).tolist(), colors, strict=True):
        ImageDraw.Draw(image, "RGBA").point(position, color)
    return image


def _generate_sky(size: Size) -> Image.Image:
    clouds = ImageOps.fit(sky.generate_clouds(), size)
    return Image.alpha_composite(sky.generate_day_gradient().resize(size), clouds)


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
