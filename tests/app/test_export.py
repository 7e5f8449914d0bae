"""The streaming GIF and WebP writers."""

from functools import partial
from io import BytesIO

import numpy as np
import pytest
from PIL import Image, ImageSequence

from thruster_gl.app.export import write_gif, write_webp

WRITERS = {"gif": write_gif, "webp": partial(write_webp, quality=100)}
GIF_DISPOSAL_KEEP = 1


def generate_frames(seed, mode):
    """Yield frames of a moving square, some repeated. It is gray, because WebP subsamples chroma."""
    rng = np.random.default_rng(seed)
    width, height = rng.integers(1, 40, 2)
    for _ in range(8):
        pixels = np.zeros((height, width, len(mode)), np.uint8)
        left, top = rng.integers((width, height))
        gray = rng.integers(100, 256)
        pixels[top : top + 9, left : left + 9] = (gray, gray, gray, 255)[: len(mode)]
        yield from [Image.fromarray(pixels)] * rng.integers(1, 3)


def get_premultiplied_pixels(image):
    return np.array(image.convert("RGBA").convert("RGBa"), int)


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("mode", ["RGB", "RGBA"])
@pytest.mark.parametrize("image_format", WRITERS)
def test_animation_round_trips(image_format, mode, seed):
    buffer = BytesIO()
    WRITERS[image_format](buffer, generate_frames(seed, mode), fps=25)
    with Image.open(buffer) as animation:
        assert animation.format.lower() == image_format
        assert animation.info["loop"] == 0
        for actual, expected in zip(
            ImageSequence.Iterator(animation), generate_frames(seed, mode), strict=True
        ):
            assert np.abs(get_premultiplied_pixels(actual) - get_premultiplied_pixels(expected)).max() <= 4
            assert actual.info["duration"] == 40


def test_opaque_gif_never_clears_frames():
    """A browser clears a frame to transparent, whatever the background color."""
    buffer = BytesIO()
    write_gif(buffer, generate_frames(0, "RGB"), fps=25)
    with Image.open(buffer) as animation:
        assert {frame.disposal_method for frame in ImageSequence.Iterator(animation)} == {GIF_DISPOSAL_KEEP}
