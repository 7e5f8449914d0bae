"""The base class of `Camera` and `ShakeCamera`: their settings and methods, and the order of an update."""

from functools import partial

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
from thruster_gl.camera.settings import (
    BoundsLike,
    PairSetting,
    Setting,
    validate_bounds,
    validate_direction,
    validate_zoom_range,
)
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
    validate_bool,
    validate_choice,
    validate_number,
    validate_positive,
    validate_size,
    validate_time_steps,
)
from thruster_gl.limits import MAX_CAMERA_SCALE

_MIN_ZOOM_FACTOR = 1e-3  # an overshooting easing or a large `zoom_scale` must not make the zoom negative
_validate_unsigned = partial(validate_number, minimum=0)
_validate_scale = partial(validate_number, minimum=0, maximum=MAX_CAMERA_SCALE)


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

    follow_rate = Setting[float, float]("_follower.follow_rate", _validate_unsigned)
    """The exponential decay rate of the distance to the target, per second. 0 disables following."""
    lead = Setting[float | None, float | None]("_follower.lookahead_time", _validate_unsigned, optional=True)
    """The lookahead time in seconds: the camera settles `lead * velocity` ahead of the target.

    0 keeps the target centered. With None, the camera lags by `velocity / follow_rate`.
    """
    dead_zone = PairSetting("_follower.dead_zone", validate_size, optional=True)
    """The (width, height) in world units of a central area where the target moves freely, or None."""
    fit = PairSetting("_follower.zoom_range", validate_zoom_range, optional=True)
    """The (min_zoom, max_zoom) range of the auto zoom that keeps a group in view. None disables it."""
    bounds = Setting[BoundsLike | None, Bounds | None]("_bounds", validate_bounds, optional=True)
    """The level bounds, which the view never leaves: a `Rect`, (left, right, bottom, top) or None.

    A level that is smaller than the view is centered.
    """
    pixel_snap = Setting[bool, bool]("_pixel_snap", validate_bool)
    """Whether the rendered view is aligned with screen pixels. `position` is not rounded."""
    rumble = Setting[float, float]("_rumble.amplitude", validate_amplitude)
    """The amplitude in world units of a continuous shake, which is added to the active shake."""
    shake_scale = Setting[float, float]("_shake_scale", _validate_scale)
    """The accessibility multiplier for shake, roll and rumble. 0 disables them immediately."""
    zoom_scale = Setting[float, float]("_zoom_scale", _validate_scale)
    """The accessibility multiplier for zoom pulses. 0 disables them immediately."""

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
            direction=None if direction is None else validate_direction("direction", direction),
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
        if sample := self._tracker.sample_target():
            self._follow_target(sample, dt)
        elif self._bounds or self._snap_bias:
            self._snap_bias = 0j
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

    def _get_rendered_transform(
        self, view: ViewRect, resolution: tuple[int, int], parallax: float
    ) -> tuple[complex, float]:
        """Return the position and the zoom to draw a layer with, in a viewport of `resolution` pixels."""
        offset, zoom_factor, position_bounds = self._get_bounded_effects(view)
        position, zoom = self._get_transform()
        position = (position + offset) * parallax
        zoom *= zoom_factor
        if self._pixel_snap:
            position += self._snap_bias * parallax
            layer_bounds = position_bounds if parallax == 1 else UNBOUNDED
            position = snap_to_pixels(position, view.rotate(self.shake_roll), zoom, resolution, layer_bounds)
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
