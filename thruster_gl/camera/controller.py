"""The base class of `Camera` and `ShakeCamera`: their settings and methods, and the order of an update."""

import math
from collections.abc import Iterable
from typing import Protocol, cast

from thruster_gl.camera.effects import (
    EASINGS,
    Easing,
    EasingName,
    Rumble,
    ScreenShake,
    ShakeParams,
    ZoomPulse,
    validate_amplitude,
)
from thruster_gl.camera.following import TargetFollower
from thruster_gl.camera.pixel_snap import snap_to_pixels, update_snap_bias
from thruster_gl.camera.state import CameraState
from thruster_gl.camera.target_tracker import PositionLike, Target, TargetSample, TargetTracker, get_position
from thruster_gl.camera.viewport import (
    UNBOUNDED,
    Bounds,
    ViewRect,
    clamp_to_bounds,
    clamp_view_to_bounds,
    get_active_bounds,
    get_min_zooms,
    get_position_bounds,
    reflect_into_bounds,
)
from thruster_gl.core.datatypes import Point, Vec2Like
from thruster_gl.core.validation import (
    create_rng,
    make_value_error,
    validate_bool,
    validate_choice,
    validate_number,
    validate_positive,
    validate_size,
    validate_time_steps,
    validate_vec2,
)
from thruster_gl.limits import MAX_CAMERA_SCALE

SETTING_NAMES = (
    "position",
    "zoom",
    "follow_rate",
    "lead",
    "dead_zone",
    "fit",
    "bounds",
    "pixel_snap",
    "rumble",
    "shake_scale",
    "zoom_scale",
)
"""The writable properties of both cameras, except `target`."""

_MIN_ZOOM_FACTOR = 1e-3  # an overshooting easing or a large `zoom_scale` must not make the zoom negative


class _HasEdges(Protocol):
    @property
    def lrbt(self) -> tuple[float, float, float, float]: ...


type BoundsLike = _HasEdges | tuple[float, float, float, float] | list[float] | list[int]


class CameraController:
    """Target following, screen shake and zoom pulses, for a subclass that stores the position and the zoom.

    Shakes, pulses and pixel snapping affect only the rendered view, and never `position` or `zoom`.
    """

    __slots__ = (
        "_bounds",
        "_follower",
        "_pixel_snap",
        "_pulse",
        "_rumble",
        "_shake",
        "_shake_scale",
        "_snap_bias",
        "_tracker",
        "_zoom_scale",
    )

    def __init__(self, seed: int | None) -> None:
        rng = create_rng(seed)
        self._rumble = Rumble(rng.spawn(1)[0])  # a separate stream, so that a rumble changes no shake
        self._shake = ScreenShake(rng)
        self._pulse = ZoomPulse()
        self._tracker = TargetTracker()
        self._follower = TargetFollower()
        self._bounds: Bounds | None = None
        self._pixel_snap = False
        self._snap_bias = 0j
        self._shake_scale = 1.0
        self._zoom_scale = 1.0

    @property
    def target(self) -> Target | None:
        """What the camera follows: a point, an object with a `position`, a collection of those, or None.

        The camera cuts to its first target if that is out of view, and pans to later ones. It then keeps the
        target, or a group's first member, in view, and cuts if it teleports away.
        Members that are killed or garbage collected leave a group. With none left, the camera stops.
        """
        return self._tracker.get_target()

    @target.setter
    def target(self, target: Target | None) -> None:
        self._tracker.set_target(target)

    @property
    def follow_rate(self) -> float:
        """The exponential decay rate of the distance to the target, per second. 0 disables following."""
        return self._follower.follow_rate

    @follow_rate.setter
    def follow_rate(self, rate: float) -> None:
        self._follower.follow_rate = validate_number("follow_rate", rate, 0)

    @property
    def lead(self) -> float | None:
        """The lookahead time in seconds: the camera settles `lead * velocity` ahead of the target.

        0 keeps the target centered. With None, the camera lags by `velocity / follow_rate`.
        """
        return self._follower.lookahead_time

    @lead.setter
    def lead(self, seconds: float | None) -> None:
        self._follower.lookahead_time = None if seconds is None else validate_number("lead", seconds, 0)

    @property
    def dead_zone(self) -> tuple[float, float] | None:
        """The (width, height) in world units of a central area where the target moves freely, or None."""
        return self._follower.dead_zone

    @dead_zone.setter
    def dead_zone(self, size: Vec2Like | None) -> None:
        self._follower.dead_zone = None if size is None else validate_size("dead_zone", size)

    @property
    def fit(self) -> tuple[float, float] | None:
        """The (min_zoom, max_zoom) range of the auto zoom that keeps a group in view. None disables it."""
        return self._follower.zoom_range

    @fit.setter
    def fit(self, zoom_range: Vec2Like | None) -> None:
        self._follower.zoom_range = None if zoom_range is None else _validate_zoom_range("fit", zoom_range)

    @property
    def bounds(self) -> Bounds | None:
        """The level bounds, which the view never leaves: a `Rect`, (left, right, bottom, top) or None.

        A level that is smaller than the view is centered.
        """
        return self._bounds

    @bounds.setter
    def bounds(self, bounds: BoundsLike | None) -> None:
        self._bounds = None if bounds is None else _validate_bounds("bounds", bounds)

    @property
    def pixel_snap(self) -> bool:
        """Whether the rendered view is aligned with screen pixels. `position` is not rounded."""
        return self._pixel_snap

    @pixel_snap.setter
    def pixel_snap(self, enabled: bool) -> None:
        self._pixel_snap = validate_bool("pixel_snap", enabled)

    @property
    def rumble(self) -> float:
        """The amplitude in world units of a continuous shake, which is added to the active shake."""
        return self._rumble.amplitude

    @rumble.setter
    def rumble(self, amplitude: float) -> None:
        self._rumble.amplitude = validate_amplitude("rumble", amplitude)

    @property
    def shake_scale(self) -> float:
        """The accessibility multiplier for shake, roll and rumble. 0 disables them immediately."""
        return self._shake_scale

    @shake_scale.setter
    def shake_scale(self, scale: float) -> None:
        self._shake_scale = validate_number("shake_scale", scale, 0, MAX_CAMERA_SCALE)

    @property
    def zoom_scale(self) -> float:
        """The accessibility multiplier for zoom pulses. 0 disables them immediately."""
        return self._zoom_scale

    @zoom_scale.setter
    def zoom_scale(self, scale: float) -> None:
        self._zoom_scale = validate_number("zoom_scale", scale, 0, MAX_CAMERA_SCALE)

    @property
    def shake_offset(self) -> Point:
        """The current offset of the rendered view from `position`, in world units, before `pixel_snap`."""
        offset, _, _ = self._get_bounded_effects(self._get_view_rect())
        return Point(offset.real, offset.imag)

    @property
    def shake_roll(self) -> float:
        """The current rotation of the rendered view, in degrees clockwise."""
        return self._shake.roll * self._shake_scale

    @property
    def shake_magnitude(self) -> float:
        """The current upper bound of the shake and rumble offset on each axis, in world units."""
        return (self._shake.magnitude + self._rumble.amplitude) * self._shake_scale

    @property
    def zoom_factor(self) -> float:
        """The current multiplier of `zoom` in the rendered view: the pulse, or more to stay in `bounds`."""
        _, zoom_factor, _ = self._get_bounded_effects(self._get_view_rect())
        return zoom_factor

    def shake(
        self,
        amp: float | tuple[float, float],
        dur: float | None = None,
        *,
        frequency: float | None = None,
        direction: Vec2Like | None = None,
        roll: float = 0.0,
        at: PositionLike | None = None,
        reach: float | None = None,
        real_time: bool = False,
    ) -> bool:
        """Start a screen shake, unless a stronger one is active.

        The new shake replaces the active one if `amp * dur` exceeds that one's `amp * remaining_time`.

        Args:
            amp: The initial amplitude in world units, which decays linearly to 0; or a `Shake` alone.
            dur: The duration in seconds.
            frequency: The frequency of smooth noise, in hertz. By default each update samples a new offset.
            direction: The vector along which the view recoils. With `frequency`, it oscillates on that axis.
            roll: The initial rotation amplitude, in degrees.
            at: The world position of the shake's source. Requires `reach`.
            reach: The falloff radius in world units: the shake has no effect this far from `at`.
            real_time: Whether the shake runs on `wall_dt`, and so ignores slow motion and pauses.

        Returns:
            Whether the shake was started.
        """
        if dur is None and isinstance(amp, tuple):
            amp, dur = amp
        attenuation = 1.0 if at is None and reach is None else self._get_attenuation(at, reach)
        params = ShakeParams(
            amplitude=validate_amplitude("amp", amp) * attenuation,
            duration=validate_number("dur", dur, 0),
            frequency=None if frequency is None else validate_positive("frequency", frequency),
            direction=None if direction is None else _validate_direction("direction", direction),
            roll=validate_number("roll", roll) * attenuation,
            real_time=validate_bool("real_time", real_time),
        )
        return self._shake.try_start(params)

    def zoom_pulse(self, factor: float, dur: float, easing: EasingName | Easing = "linear") -> bool:
        """Multiply the rendered zoom by `factor` and ease it back, unless a stronger pulse is active.

        Args:
            factor: The initial zoom multiplier.
            dur: The duration in seconds of wall time.
            easing: "linear", "ease_in", "ease_out", "ease_in_out", or a function that maps 0..1 to 0..1.

        Returns:
            Whether the pulse was started.
        """
        easing_function = easing if callable(easing) else validate_choice("easing", easing, EASINGS)
        peak = validate_positive("factor", factor)
        return self._pulse.try_start(peak, validate_number("dur", dur, 0), easing_function)

    def update(self, dt: float, wall_dt: float | None = None) -> None:
        """Follow the target and advance the effects. Call it after moving the target.

        Args:
            dt: The simulation time step in seconds, for following, shakes and the rumble.
            wall_dt: The unscaled time step in seconds, for pulses and `real_time` shakes. Defaults to `dt`.
        """
        self._advance(*validate_time_steps(dt, wall_dt))

    def reset(self) -> None:
        """End the active shake and the active zoom pulse. Nothing else changes."""
        self._shake.stop()
        self._pulse.stop()

    def _get_transform(self) -> tuple[complex, float]:
        """Return the position and the zoom, without effects."""
        raise NotImplementedError

    def _set_transform(self, position: complex, zoom: float) -> None:
        raise NotImplementedError

    def _get_view_rect(self) -> ViewRect:
        raise NotImplementedError

    def _get_resolution(self) -> tuple[int, int]:
        """Return the viewport's size in pixels."""
        raise NotImplementedError

    def _read_host_time(self, dt: float) -> float | None:
        """Return how far the host's fixed clock advanced during `dt`, or None if that is unknown."""
        return None

    def _advance(self, dt: float, wall_dt: float) -> None:
        sample = self._tracker.sample_target()
        if sample:
            self._follow_target(sample, dt)
        else:
            if self._snap_bias:
                self._snap_bias = 0j
            if self._bounds:
                position, zoom = self._get_transform()
                position = clamp_view_to_bounds(position, self._bounds, self._get_view_rect(), zoom)
                self._set_transform(position, zoom)
        self._shake.update(dt, wall_dt)
        self._rumble.update(dt)
        self._pulse.update(wall_dt)  # last, because the game's easing function may raise

    def _follow_target(self, sample: TargetSample, dt: float) -> None:
        previous_position, zoom = self._get_transform()
        state = CameraState(previous_position, zoom, self._get_view_rect(), self._bounds, sample)
        self._follower.follow_target(state, dt, self._read_host_time(dt))
        self._set_transform(state.position, state.zoom)
        if self._pixel_snap:
            step = state.position - previous_position
            self._snap_bias = update_snap_bias(self._snap_bias, state, step, self._get_resolution())

    def _get_rendered_transform(self, view: ViewRect, resolution: tuple[int, int]) -> tuple[complex, float]:
        """Return the position and the zoom to draw with, in a viewport of `resolution` pixels."""
        offset, zoom_factor, position_bounds = self._get_bounded_effects(view)
        position, zoom = self._get_transform()
        position += offset
        zoom *= zoom_factor
        if self._pixel_snap:
            rolled_view = view.rotate(self.shake_roll)
            position = snap_to_pixels(
                position + self._snap_bias, rolled_view, zoom, resolution, position_bounds
            )
        return position, zoom

    def _get_unbounded_effects(self) -> tuple[complex, float]:
        """Return the view's offset and zoom factor, ignoring `bounds`."""
        offset = (self._shake.offset + self._rumble.offset) * self._shake_scale
        pulse = self._pulse.factor
        if pulse == 1 or not self._zoom_scale:
            return offset, 1.0
        return offset, max(pulse + (pulse - 1) * (self._zoom_scale - 1), _MIN_ZOOM_FACTOR)

    def _get_bounded_effects(self, view: ViewRect) -> tuple[complex, float, Bounds]:
        """Return the offset and zoom factor that keep the view in `bounds`, and its valid position range."""
        offset, zoom_factor = self._get_unbounded_effects()
        if not self._bounds:
            return offset, zoom_factor, UNBOUNDED
        position, zoom = self._get_transform()
        active_bounds = get_active_bounds(self._bounds, view, zoom)
        zoom_factor = max(zoom_factor, self._get_min_shake_zoom(active_bounds, view) / zoom)
        position_bounds = get_position_bounds(active_bounds, view.rotate(self.shake_roll), zoom * zoom_factor)
        origin = clamp_view_to_bounds(position, self._bounds, view, zoom)
        origin = clamp_to_bounds(origin, position_bounds)
        return reflect_into_bounds(origin + offset, position_bounds) - position, zoom_factor, position_bounds

    def _get_min_shake_zoom(self, bounds: Bounds, view: ViewRect) -> float:
        """Return the smallest zoom that leaves the view space to shake inside `bounds`.

        It depends on the shake's envelope, not on the current offset, so that the zoom changes smoothly.
        """
        max_roll = self._shake.max_roll * self._shake_scale
        min_zooms = get_min_zooms(bounds, view, max_roll, self.shake_magnitude)
        if self._pixel_snap:  # pixel art keeps its scale while the view can shake on either axis
            return max(min(min_zooms), *get_min_zooms(bounds, view, max_roll))
        return max(min_zooms)

    def _get_attenuation(self, at: PositionLike | None, reach: float | None) -> float:
        """Return the linear falloff, from 1 to 0, of a shake at `at` as seen from the view's center."""
        if at is None or reach is None:
            raise ValueError(f"at and reach must be given together, got at={at} and reach={reach}")
        position, zoom = self._get_transform()
        view_center = position + self._get_view_rect().get_world_center_offset(zoom)
        return max(1 - abs(get_position(at, "at") - view_center) / validate_positive("reach", reach), 0.0)


def _validate_zoom_range(name: str, value: Vec2Like) -> tuple[float, float]:
    try:
        min_zoom, max_zoom = (validate_positive(name, zoom) for zoom in value)
        return min_zoom, validate_number(name, max_zoom, min_zoom)
    except TypeError, ValueError:
        raise make_value_error(name, "(min_zoom, max_zoom) with 0 < min_zoom <= max_zoom", value) from None


def _validate_bounds(name: str, value: BoundsLike) -> Bounds:
    edges = cast("Iterable[object]", getattr(value, "lrbt", value))
    try:
        left, right, bottom, top = (validate_number(name, edge) for edge in edges)
    except TypeError, ValueError:
        raise make_value_error(name, "a Rect, or finite numbers (left, right, bottom, top)", edges) from None
    if left > right or bottom > top:
        raise make_value_error(name, "(left, right, bottom, top) with left <= right and bottom <= top", edges)
    return Bounds(left, right, bottom, top)


def _validate_direction(name: str, value: Vec2Like) -> tuple[float, float] | None:
    """Validate and normalize a vector. Return None for a zero vector, as from a centered joystick."""
    x, y = validate_vec2(name, value)
    length = math.hypot(x, y)
    return (x / length, y / length) if length else None
