"""Renders a fleet to an array of pixels, without a window."""

import weakref
from functools import partial
from typing import Self

import moderngl
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from thruster_gl.api.fleet import Fleet
from thruster_gl.camera.standalone import Camera
from thruster_gl.core.datatypes import ColorLike
from thruster_gl.core.validation import (
    make_value_error,
    validate_bool,
    validate_color,
    validate_number,
    validate_vec2,
)
from thruster_gl.headless.context import ContextThread
from thruster_gl.limits import MAX_OFFSCREEN_SIDE
from thruster_gl.moderngl import Renderer

__all__ = ["Offscreen"]

_MAX_READBACK_PIXELS = 1 << 22  # per read, so that a very large image is not held in memory several times


class Offscreen:
    """An offscreen render target with its own standalone OpenGL context, which uses EGL on Linux.

    The context is current on a dedicated thread. So several `Offscreen`s and a game's window can be used in
    turn, from any thread.

    Args:
        size: The width and height, in pixels.
        background: The color that each render starts from. It may be transparent.
    """

    def __init__(self, size: tuple[int, int] = (640, 360), background: ColorLike = (0, 0, 0, 255)) -> None:
        self._size = size = _validate_image_size(size)
        background_color = validate_color("background", background)
        self._thread = thread = ContextThread()
        weakref.finalize(self, thread.stop).atexit = False  # a game's own exit handler may still render
        self._target = thread.call(lambda: _RenderTarget(thread.ctx, size, background_color))

    @property
    def size(self) -> tuple[int, int]:
        """The width and height, in pixels."""
        return self._size

    def render(
        self,
        fleet: Fleet,
        camera: Camera | None = None,
        post_effects: bool = False,
        *,
        ambient_light: float = 1,
    ) -> NDArray[np.uint8]:
        """Draw a fleet over the background, and read the pixels back.

        Args:
            fleet: The fleet to draw.
            camera: The view. With None, world units are pixels from the bottom left corner.
            post_effects: Whether to apply bloom, lighting and refraction, at their default strengths.
            ambient_light: The brightness of what no effect lights, from 0 to 1. Below 1, it implies
                `post_effects`.

        Returns:
            A new RGBA array of shape (height, width, 4), with the top row first and straight alpha.
        """
        ambient_light = validate_number("ambient_light", ambient_light, 0, 1)
        post_effects = validate_bool("post_effects", post_effects) or ambient_light < 1
        return self._thread.call(partial(self._target.render, fleet, camera, post_effects, ambient_light))

    def close(self) -> None:
        """Free the context and stop its thread. A second call does nothing."""
        self._thread.close()

    def __enter__(self) -> Self:
        """Return this `Offscreen`, which is closed at the end of the `with` block."""
        return self

    def __exit__(self, *exception: object) -> None:
        """Close this `Offscreen`."""
        self.close()


class _LazyRenderer(Renderer):
    """Compiles each shader at its first use. An offscreen render has no frame rate to keep."""

    _compiles_lazily = True


class _RenderTarget:
    """The framebuffer of an `Offscreen`. It is used only on the context's thread."""

    def __init__(
        self, ctx: moderngl.Context, size: tuple[int, int], background: tuple[int, int, int, int]
    ) -> None:
        self._framebuffer = ctx.framebuffer(ctx.renderbuffer(size))
        self._framebuffer.use()
        self._renderer = _LazyRenderer(ctx)
        red, green, blue, alpha = (channel / 255 for channel in background)
        self._clear_color = (red * alpha, green * alpha, blue * alpha, alpha)
        self._is_opaque = alpha == 1
        width, height = size
        self._readback_buffer = np.empty((min(height, _MAX_READBACK_PIXELS // width), width, 4), np.uint8)

    def render(
        self, fleet: Fleet, camera: Camera | None, post_effects: bool, ambient_light: float
    ) -> NDArray[np.uint8]:
        self._framebuffer.clear(*self._clear_color)
        self._renderer.draw(fleet, camera)
        if post_effects:
            self._renderer.draw_post_effects(fleet, camera, ambient_light=ambient_light)
        return self._read_pixels()

    def _read_pixels(self) -> NDArray[np.uint8]:
        """Read the framebuffer in horizontal strips, flip it, and convert it from premultiplied alpha."""
        width, height = self._framebuffer.size
        pixels = np.empty((height, width, 4), np.uint8)
        for bottom in range(0, height, len(self._readback_buffer)):
            strip = self._readback_buffer[: height - bottom]
            self._framebuffer.read_into(strip, viewport=(0, bottom, width, len(strip)), components=4)
            if not self._is_opaque:
                strip = np.asarray(Image.frombytes("RGBA", (width, len(strip)), strip, "raw", "RGBa"))
            pixels[::-1][bottom : bottom + len(strip)] = strip
        return pixels


def _validate_image_size(size: object) -> tuple[int, int]:
    width, height = validate_vec2("size", size)
    if not all(side.is_integer() and 1 <= side <= MAX_OFFSCREEN_SIDE for side in (width, height)):
        expected = f"two integers from 1 to limits.MAX_OFFSCREEN_SIDE ({MAX_OFFSCREEN_SIDE})"
        raise make_value_error("size", expected, size)
    return int(width), int(height)
