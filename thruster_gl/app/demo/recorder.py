"""Plays the demo with scripted key presses and records it as an animation."""

from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import arcade
from arcade import key
from PIL import Image

from thruster_gl.app.demo.window import DemoWindow
from thruster_gl.app.export import write_frames

TICKS_PER_SECOND = 50
TICKS_PER_FRAME = 2
_WEBP_QUALITY = 75


class TourStep(NamedTuple):
    """Keys that are pressed together, and held for `duration` seconds."""

    duration: float
    keys: tuple[int, ...]


TOUR_STEPS = (
    # Battle
    TourStep(4.0, ()),
    TourStep(6.6, (key.N,)),
    # Classic
    TourStep(1.0, (key.TAB,)),
    TourStep(0.6, (key.UP, key.KEY_1, key.RIGHT)),
    TourStep(0.8, (key.UP, key.KEY_3)),
    TourStep(0.9, (key.UP, key.Z, key.LEFT)),
    TourStep(1.2, (key.UP, key.KEY_4)),
    TourStep(0.8, (key.DOWN,)),
    TourStep(0.6, (key.UP, key.F, key.RIGHT)),
    TourStep(0.6, (key.UP, key.LSHIFT)),
    # Gallery
    TourStep(1.8, (key.TAB,)),
    TourStep(0.8, (key.UP,)),
    # Swarm
    TourStep(1.2, (key.TAB,)),
)


class FrameCapture:
    """Captures drawing into an offscreen framebuffer of a window's size.

    The window's own framebuffer is unsuitable: a hidden window may not have one, and a headless window has
    16-bit color on Arcade 4.
    """

    def __init__(self, window: arcade.Window) -> None:
        self._window = window
        self._framebuffer = window.ctx.framebuffer(color_attachments=window.ctx.texture(window.size))

    def capture_frame(self, draw: Callable[[], None]) -> Image.Image:
        """Clear to the window's background color, call `draw`, and return the result as an RGB image."""
        framebuffer = self._framebuffer
        with framebuffer.activate():
            framebuffer.clear(color=self._window.background_color)
            draw()
        return Image.frombytes("RGB", framebuffer.size, framebuffer.read(components=4), "raw", "RGBX", 0, -1)


def record_tour(window: DemoWindow, path: Path) -> None:
    """Play `TOUR_STEPS` in `window` and write the frames to `path`, a `.gif` or `.webp` file."""
    window.start_scene("Battle")
    capture = FrameCapture(window)
    tick_count = round(sum(step.duration for step in TOUR_STEPS) * TICKS_PER_SECOND)
    frame_count = len(range(0, tick_count, TICKS_PER_FRAME))
    recorded_ticks = islice(_play_tour(window), 0, None, TICKS_PER_FRAME)
    frames = (capture.capture_frame(window.draw_scene) for _ in recorded_ticks)
    write_frames(path, frames, frame_count, TICKS_PER_SECOND / TICKS_PER_FRAME, _WEBP_QUALITY)


def _play_tour(window: DemoWindow) -> Iterator[None]:
    """Send the tour's key events and updates to `window`, and yield after each update."""
    for step in TOUR_STEPS:
        for symbol in step.keys:
            window.on_key_press(symbol, 0)
        for _ in range(round(step.duration * TICKS_PER_SECOND)):
            window.on_update(1 / TICKS_PER_SECOND)
            yield
        for symbol in step.keys:
            window.on_key_release(symbol, 0)
