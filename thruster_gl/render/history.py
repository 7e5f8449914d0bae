"""Records what the game draws over the effects, as copies of the frame around each call of the library.

    draw(layer="back") | sprites | draw(layer="front") | overlay | draw_post_effects()

A pixel that changes between two calls covers every layer that was drawn before. What the calls themselves
draw covers nothing, even if they belong to different fleets.
"""

import warnings
import weakref
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from thruster_gl.render import opengl
from thruster_gl.render.device import Device, TargetFormat
from thruster_gl.render.targets import HostTarget, PixelRect, RenderTexture, TextureFormat
from thruster_gl.simulation.simulation import Simulation

POST_EFFECTS = ("post effects",)
"""The `steps` of a call that draws post effects."""

_MAX_VIEW_COUNT = 8  # bounds the memory of views that are drawn, and never get their post effects

_TEXTURE_FORMATS = {
    (opengl.UNSIGNED_NORMALIZED, 8, 8): (opengl.RGBA8, opengl.RGBA, opengl.UNSIGNED_BYTE),
    (opengl.UNSIGNED_NORMALIZED, 8, 0): (opengl.RGB8, opengl.RGB, opengl.UNSIGNED_BYTE),
    (opengl.UNSIGNED_NORMALIZED, 5, 0): (opengl.RGB565, opengl.RGB, opengl.UNSIGNED_BYTE),
    (opengl.UNSIGNED_NORMALIZED, 5, 1): (opengl.RGB5_A1, opengl.RGBA, opengl.UNSIGNED_BYTE),
    (opengl.UNSIGNED_NORMALIZED, 4, 4): (opengl.RGBA4, opengl.RGBA, opengl.UNSIGNED_BYTE),
    (opengl.UNSIGNED_NORMALIZED, 10, 2): (opengl.RGB10_A2, opengl.RGBA, opengl.UNSIGNED_INT_2_10_10_10_REV),
    (opengl.UNSIGNED_NORMALIZED, 16, 16): (opengl.RGBA16, opengl.RGBA, opengl.UNSIGNED_SHORT),
    (opengl.FLOAT, 11, 0): (opengl.R11F_G11F_B10F, opengl.RGB, opengl.FLOAT),
    (opengl.FLOAT, 16, 0): (opengl.RGB16F, opengl.RGB, opengl.FLOAT),
    (opengl.FLOAT, 16, 16): (opengl.RGBA16F, opengl.RGBA, opengl.FLOAT),
    (opengl.FLOAT, 32, 0): (opengl.RGB32F, opengl.RGB, opengl.FLOAT),
    (opengl.FLOAT, 32, 32): (opengl.RGBA32F, opengl.RGBA, opengl.FLOAT),
}
"""The format of a copy, by the target's component type, red bits and alpha bits."""


@dataclass(slots=True, eq=False)
class Call:
    """A call that drew into a view.

    Attributes:
        simulation: Its fleet.
        steps: The layers that it drew, or `POST_EFFECTS`.
        is_pending: Whether those layers still await their post effects.
        before: The frame before the call, if anything needs it.
        after: The frame after the call, if anything needs it.
    """

    simulation: weakref.ref[Simulation]
    steps: Sequence[str]
    is_pending: bool
    before: RenderTexture | None = None
    after: RenderTexture | None = None


class FrameHistory:
    """The calls in each view of one context, from the oldest pending one. Use it inside `with device:`."""

    def __init__(self, device: Device) -> None:
        self._device = device
        self._calls_by_view: dict[object, list[Call]] = {}
        self._texture_formats: dict[TargetFormat, TextureFormat | None] = {}
        self._free_copies: defaultdict[TextureFormat, list[RenderTexture]] = defaultdict(list)

    def begin_call(self, host: HostTarget, simulation: Simulation, steps: Sequence[str]) -> list[Call]:
        """Record the start of a call, and return the view's calls, or none if the frame cannot be copied."""
        if host.area is None:
            return []
        if host.format not in self._texture_formats:
            self._texture_formats[host.format] = self._find_texture_format(host, host.area)
        if self._texture_formats[host.format] is None:
            return []
        calls = self._calls_by_view.pop(host.view_key, [])
        self._calls_by_view[host.view_key] = calls
        if len(self._calls_by_view) > _MAX_VIEW_COUNT:
            self._discard_calls(self._calls_by_view.pop(next(iter(self._calls_by_view))))

        for index in reversed(range(len(calls))):
            if calls[index].simulation() is simulation and not set(steps).isdisjoint(calls[index].steps):
                self._discard_calls(calls, index + 1)  # a repeated step means that a new frame has begun
                break
        self._discard_finished_calls(calls)
        is_post = steps is POST_EFFECTS
        before = self._copy_frame(host) if calls or is_post else None
        calls.append(Call(weakref.ref(simulation), steps, not is_post, before))
        return calls

    def end_call(self, host: HostTarget, calls: list[Call]) -> None:
        """Record the end of a call. `calls` is the result of `begin_call`."""
        if calls and calls[-1].steps is POST_EFFECTS:
            for call in calls:
                call.is_pending &= call.simulation != calls[-1].simulation
            self._discard_finished_calls(calls)
        if calls:
            calls[-1].after = self._copy_frame(host)

    def _discard_finished_calls(self, calls: list[Call]) -> None:
        while calls and not (calls[0].is_pending and calls[0].simulation()):
            self._discard_calls(calls, 1)

    def _discard_calls(self, calls: list[Call], count: int | None = None) -> None:
        for call in calls[:count]:
            for copy in filter(None, (call.before, call.after)):
                self._free_copies[copy.texture_format].append(copy)
        del calls[:count]

    def _copy_frame(self, host: HostTarget) -> RenderTexture:
        texture_format = self._texture_formats[host.format]
        assert texture_format
        assert host.area
        free_copies = self._free_copies[texture_format]
        copy = free_copies.pop() if free_copies else RenderTexture(self._device, 1, texture_format)
        host.copy_pixels(host.area, copy)
        return copy

    def _find_texture_format(self, host: HostTarget, area: PixelRect) -> TextureFormat | None:
        """Return a format to which the driver copies the frame without an error, trying the closest first."""
        get_error = self._device.gl.get_error
        bit_depths = host.read_bit_depths()
        for key in sorted(_TEXTURE_FORMATS, key=lambda key: key != bit_depths):
            copy = RenderTexture(self._device, 1, _TEXTURE_FORMATS[key])
            get_error()
            host.copy_pixels(PixelRect.from_box(area.left, area.bottom, 1, 1), copy)
            if not get_error():
                self._free_copies[copy.texture_format].append(copy)
                return copy.texture_format
        message = (
            "post effects are skipped, because the driver cannot copy a framebuffer with "
            f"{bit_depths[1]} red bits and {bit_depths[2]} alpha bits. Try one without multisampling"
        )
        warnings.warn(message, RuntimeWarning, skip_file_prefixes=(str(Path(__file__).parents[1]),))
        return None
