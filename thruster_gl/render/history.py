"""Records what the game draws over the effects, as copies of the frame around each call of the library.

    draw(layer="back") | sprites | draw(layer="front") | overlay | draw_post_effects()

A pixel that changes between two calls covers every layer that was drawn before. What the calls themselves
draw covers nothing, even if they belong to different fleets.
"""

import warnings
import weakref
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from thruster_gl.render import opengl
from thruster_gl.render.device import Device, TargetFormat, TextureFormat
from thruster_gl.render.targets import RGBA8_FORMAT, HostTarget, RenderTexture
from thruster_gl.simulation.simulation import Simulation

POST_EFFECTS = ("post effects",)
"""The `steps` of a call that draws post effects."""

_MAX_VIEW_COUNT = 8  # bounds the memory of views that are drawn, and never get their post effects

_TEXTURE_FORMATS = {
    (opengl.UNSIGNED_NORMALIZED, 8, 8): RGBA8_FORMAT,
    (opengl.UNSIGNED_NORMALIZED, 8, 0): (opengl.RGB8, opengl.RGB, opengl.UNSIGNED_BYTE),
    (opengl.UNSIGNED_NORMALIZED, 5, 0): (opengl.RGB565, opengl.RGB, opengl.UNSIGNED_BYTE),
    (opengl.UNSIGNED_NORMALIZED, 10, 2): (opengl.RGB10_A2, opengl.RGBA, opengl.UNSIGNED_INT_2_10_10_10_REV),
    (opengl.UNSIGNED_NORMALIZED, 16, 16): (opengl.RGBA16, opengl.RGBA, opengl.UNSIGNED_SHORT),
    (opengl.FLOAT, 11, 0): (opengl.R11F_G11F_B10F, opengl.RGB, opengl.FLOAT),
    (opengl.FLOAT, 16, 0): (opengl.RGB16F, opengl.RGB, opengl.FLOAT),
    (opengl.FLOAT, 16, 16): (opengl.RGBA16F, opengl.RGBA, opengl.FLOAT),
    (opengl.FLOAT, 32, 0): (opengl.RGB32F, opengl.RGB, opengl.FLOAT),
    (opengl.FLOAT, 32, 32): (opengl.RGBA32F, opengl.RGBA, opengl.FLOAT),
}
"""The format of a copy, by the target's component type, red bits and alpha bits."""


class _CopyPool:
    """The textures of one format that hold copies of the frame."""

    def __init__(self, device: Device, texture_format: TextureFormat) -> None:
        self.free_copies: list[RenderTexture] = []
        self._create_texture = partial(RenderTexture, device, 1, texture_format)

    def copy_frame(self, host: HostTarget) -> RenderTexture:
        copy = self.free_copies.pop() if self.free_copies else self._create_texture()
        host.copy_pixels(copy)
        return copy


@dataclass(slots=True, eq=False)
class Call:
    """A call that drew into a view.

    Attributes:
        simulation: Its fleet.
        steps: The layers that it drew, or `POST_EFFECTS`.
        pool: The owner of its copies.
        is_pending: Whether those layers still await their post effects.
        before: The frame before the call, if anything needs it.
        after: The frame after the call, if anything needs it.
    """

    simulation: weakref.ref[Simulation]
    steps: Sequence[str]
    pool: _CopyPool
    is_pending: bool
    before: RenderTexture | None = None
    after: RenderTexture | None = None


class FrameHistory:
    """The calls in each view of one context, from the oldest pending one. Use it inside `with device:`."""

    def __init__(self, device: Device) -> None:
        self._device = device
        self._calls_by_view: dict[object, list[Call]] = {}
        self._pools: dict[TargetFormat, _CopyPool | None] = {}

    def begin_call(self, host: HostTarget, simulation: Simulation, steps: Sequence[str]) -> list[Call]:
        """Record the start of a call, and return the view's calls, or none if the frame cannot be copied."""
        if host.is_drawable and host.format not in self._pools:
            self._pools[host.format] = self._create_pool(host)
        pool = self._pools.get(host.format)
        if pool is None or not host.is_drawable:
            return []
        calls = self._calls_by_view.pop(host.view_key, [])
        self._calls_by_view[host.view_key] = calls
        if len(self._calls_by_view) > _MAX_VIEW_COUNT:
            _discard_calls(self._calls_by_view.pop(next(iter(self._calls_by_view))))

        for index in reversed(range(len(calls))):
            if calls[index].simulation() is simulation and not set(steps).isdisjoint(calls[index].steps):
                _discard_calls(calls, index + 1)  # a repeated step means that a new frame has begun
                break
        _discard_finished_calls(calls)
        is_post = steps is POST_EFFECTS
        before = pool.copy_frame(host) if calls or is_post else None
        calls.append(Call(weakref.ref(simulation), steps, pool, not is_post, before))
        return calls

    def end_call(self, host: HostTarget, calls: list[Call]) -> None:
        """Record the end of a call. `calls` is the result of `begin_call`."""
        if calls[-1].steps is POST_EFFECTS:
            for call in calls:
                call.is_pending &= call.simulation != calls[-1].simulation
            _discard_finished_calls(calls)
        if calls:
            calls[-1].after = calls[-1].pool.copy_frame(host)

    def _create_pool(self, host: HostTarget) -> _CopyPool | None:
        """Return a pool whose format the driver copies to without an error, trying the closest one first."""
        get_error = self._device.gl.get_error
        bit_depths = host.read_bit_depths()
        for key in sorted(_TEXTURE_FORMATS, key=lambda key: key != bit_depths):
            pool = _CopyPool(self._device, _TEXTURE_FORMATS[key])
            get_error()
            pool.free_copies.append(pool.copy_frame(host))
            if not get_error():
                return pool
        message = (
            "post effects are skipped, because the driver cannot copy a framebuffer with "
            f"{bit_depths[1]} red bits and {bit_depths[2]} alpha bits. Try one without multisampling"
        )
        warnings.warn(message, RuntimeWarning, skip_file_prefixes=(str(Path(__file__).parents[1]),))
        return None


def _discard_finished_calls(calls: list[Call]) -> None:
    while calls and not (calls[0].is_pending and calls[0].simulation()):
        _discard_calls(calls, 1)


def _discard_calls(calls: list[Call], count: int | None = None) -> None:
    for call in calls[:count]:
        call.pool.free_copies += filter(None, (call.before, call.after))
    del calls[:count]
