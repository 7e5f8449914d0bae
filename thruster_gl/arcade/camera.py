"""`ShakeCamera`, and its adapters for Arcade's global clocks."""

from collections.abc import Generator
from contextlib import contextmanager
from functools import partial
from time import perf_counter
from typing import TYPE_CHECKING, Any, Self, TypedDict, Unpack, cast

from arcade import XYWH, Camera2D, Rect, Window, get_window
from arcade.camera.data_types import DEFAULT_FAR, DEFAULT_NEAR_ORTHO
from arcade.clock import GLOBAL_CLOCK, GLOBAL_FIXED_CLOCK
from arcade.gl import Framebuffer
from arcade.types import Point2

from thruster_gl.camera.controller import CameraController
from thruster_gl.camera.settings import get_settings
from thruster_gl.camera.timestep_detector import MAX_TICK_PERIOD
from thruster_gl.camera.viewport import ViewRect, make_clockwise_rotation
from thruster_gl.core.validation import format_suggestion, validate_number, validate_time_steps

_WRITABLE_NAMES = (*get_settings(CameraController), "position", "zoom", "target")
_MISSPELLING_SIMILARITY = 0.83
_MAX_TICKS_PER_FRAME = 1.5


class _Camera2DOptions(TypedDict, total=False):
    aspect: float | None  # Arcade 4 only
    scissor: Rect | None
    render_target: Framebuffer | None
    window: Window | None


class ShakeCamera(Camera2D, CameraController):
    """An `arcade.Camera2D` with target following, screen shake and zoom pulses.

    `use()` and `activate()` apply the effects. `position`, `zoom`, `project` and `unproject` ignore them.
    """

    def __init__(
        self,
        viewport: Rect | None = None,
        position: Point2 | None = None,
        up: tuple[float, float] = (0.0, 1.0),
        zoom: float = 1.0,
        projection: Rect | None = None,
        near: float = DEFAULT_NEAR_ORTHO,
        far: float = DEFAULT_FAR,
        *,
        seed: int | None = None,
        **options: Unpack[_Camera2DOptions],
    ) -> None:
        """Create a camera. All arguments except `seed` are those of `arcade.Camera2D`.

        Args:
            viewport: The area to draw into, in window coordinates. Defaults to the whole render target.
            position: The world position of the camera.
            up: The view's up vector, in world space.
            zoom: The magnification.
            projection: The area that is shown around `position` at zoom 1, in world units.
            near: The near clipping plane.
            far: The far clipping plane.
            seed: The random seed. Equal seeds produce equal shakes.
            **options: `scissor`, `render_target`, `window` and, on Arcade 4, `aspect`.
        """
        untyped_options: dict[str, Any] = dict(options)  # their types depend on Arcade's version
        Camera2D.__init__(self, viewport, position, up, zoom, projection, near, far, **untyped_options)
        CameraController.__init__(self, seed)
        self._host_window = options.get("window") or get_window()
        self._unscaled_clock = UnscaledClock()
        self._fixed_clock = FixedClockReader()

    def update(self, dt: float, wall_dt: float | None = None) -> None:
        """Follow the target and advance the effects. Call it after moving the sprites.

        Args:
            dt: The simulation time step in seconds, for following, shakes and the rumble.
            wall_dt: The unscaled time step in seconds, for pulses and `real_time` shakes. Defaults to the
                frame's real duration, whatever the speed of Arcade's global clock.
        """
        dt, wall_dt = self._unscaled_clock.resolve_time_steps(dt, wall_dt)
        self._advance(dt, wall_dt)

    @contextmanager
    def activate(self, parallax: float = 1.0) -> Generator[Self]:
        """Call `use` for a `with` block, and then restore the previous camera and framebuffer.

        Args:
            parallax: As in `use`.
        """
        previous_camera = self._host_window.current_camera
        previous_framebuffer = self._host_window.ctx.active_framebuffer
        try:
            self.use(parallax)
            yield self
        finally:
            previous_framebuffer.use()
            previous_camera.use()

    def use(self, parallax: float = 1.0) -> None:
        """Make this the active camera, with the shake and the zoom pulse applied.

        Args:
            parallax: The multiplier of the position and the shake offset. Below 1, a layer appears distant,
                and at 0 it does not scroll. Zoom, roll and pulses are the same in every layer.
        """
        parallax = validate_number("parallax", parallax)
        view = self.view_data
        projection = self.projection_data
        saved_position = view.position
        saved_up = view.up
        saved_zoom = view.zoom
        saved_rect = projection.rect
        if self._bounds or self._pixel_snap:
            position, zoom = self._get_rendered_transform(
                self._get_view_rect(), self._get_resolution(), parallax
            )
        else:
            offset, zoom_factor = self._get_unbounded_effects()
            position = (complex(saved_position[0], saved_position[1]) + offset) * parallax
            zoom = saved_zoom * zoom_factor
        try:
            view.position = (position.real, position.imag, saved_position[2])
            view.zoom = zoom
            if self._shake.roll:
                up = complex(saved_up[0], saved_up[1]) * make_clockwise_rotation(self.shake_roll)
                view.up = (up.real, up.imag, saved_up[2])
            if not (saved_rect.width and saved_rect.height):  # minimized: Camera2D would divide by zero
                projection.rect = XYWH(0, 0, 1, 1)
            super().use()
        finally:
            view.position = saved_position
            view.up = saved_up
            view.zoom = saved_zoom
            projection.rect = saved_rect
        if parallax != 1:
            self._host_window.current_camera = cast(Self, _ParallaxLayer(self, parallax))

    if not TYPE_CHECKING:  # a type checker that saw this method would accept every misspelled attribute

        def __setattr__(self, name: str, value: object) -> None:
            """Set an attribute. Raise `AttributeError` for a new one that looks like a misspelled setting."""
            is_custom = name[0] != "_" and name.removesuffix("s") not in _WRITABLE_NAMES
            if is_custom and type(self) is ShakeCamera and not hasattr(self, name):
                suggestion = format_suggestion(name, _WRITABLE_NAMES, _MISSPELLING_SIMILARITY)
                if suggestion:
                    raise AttributeError(f"ShakeCamera has no attribute {name!r}{suggestion}")
            super().__setattr__(name, value)

    def _get_transform(self) -> tuple[complex, float]:
        view = self.view_data
        return complex(view.position[0], view.position[1]), view.zoom

    def _set_transform(self, position: complex, zoom: float) -> None:
        view = self.view_data
        view.position = (position.real, position.imag, view.position[2])
        view.zoom = zoom

    def _get_view_rect(self) -> ViewRect:
        rect = self.projection_data.rect
        up_x, up_y, _ = self.view_data.up
        right = complex(up_y, -up_x)
        half_size = complex(abs(rect.width), abs(rect.height)) / 2
        return ViewRect(half_size, complex(rect.x, rect.y), right / abs(right))

    def _read_host_time(self, dt: float) -> float | None:
        return self._fixed_clock.read_elapsed_time(dt)

    def _get_resolution(self) -> tuple[int, int]:
        """Return the viewport's size in framebuffer pixels. The pixel ratio applies only to the screen."""
        _, _, width, height = self.viewport.lbwh_int
        framebuffer = self.render_target or self._host_window.ctx.active_framebuffer
        pixel_ratio = self._host_window.get_pixel_ratio() if framebuffer.is_default else 1
        return int(width * pixel_ratio), int(height * pixel_ratio)


class _ParallaxLayer:
    """The window's `current_camera` in a parallax layer. A nested camera restores it with a plain `use()`."""

    def __init__(self, camera: ShakeCamera, parallax: float) -> None:
        self._camera = camera
        self.use = partial(camera.use, parallax)
        self.activate = partial(camera.activate, parallax)

    def __getattr__(self, name: str) -> object:
        return getattr(self._camera, name)


class FixedClockReader:
    """Reports how far `GLOBAL_FIXED_CLOCK`, which drives `on_fixed_update`, advances between updates."""

    def __init__(self) -> None:
        self._last_time = GLOBAL_CLOCK.time
        self._last_tick_count = GLOBAL_FIXED_CLOCK.ticks

    def read_elapsed_time(self, dt: float) -> float | None:
        """Return the duration of the fixed ticks since the last call, scaled as the game has scaled `dt`.

        Return None if the clock is not running, or if its ticks are too short or too long to move with.
        """
        frame_time = GLOBAL_CLOCK.time - self._last_time
        tick_count = GLOBAL_FIXED_CLOCK.ticks - self._last_tick_count
        self._last_time = GLOBAL_CLOCK.time
        self._last_tick_count += tick_count
        period = GLOBAL_FIXED_CLOCK.rate
        if dt == period != GLOBAL_CLOCK.delta_time:  # called from `on_fixed_update`, so `dt` is exact
            return None
        if not (0 < frame_time < _MAX_TICKS_PER_FRAME * period and period < MAX_TICK_PERIOD):
            return None
        return tick_count * period * dt / frame_time


class UnscaledClock:
    """Derives a frame's real duration from a `dt` that Arcade has multiplied by `GLOBAL_CLOCK.speed`."""

    def __init__(self) -> None:
        self._last_timestamp = 0.0
        self._last_tick_count = GLOBAL_CLOCK.ticks
        self._last_speed = 1.0
        self._last_dt = 0.0
        self._last_frame_time = 1 / 60

    def resolve_time_steps(self, dt: float, wall_dt: float | None) -> tuple[float, float]:
        """Validate `dt` and `wall_dt`, and supply the default of `wall_dt`. A reversed clock gives 0."""
        speed = GLOBAL_CLOCK.speed
        timestamp = perf_counter()
        dt = validate_number("dt", dt)
        if dt < 0 and (speed < 0 or dt == GLOBAL_CLOCK.delta_time):
            dt, wall_dt = validate_time_steps(0.0, wall_dt)
        elif dt < 0 or wall_dt is not None:
            dt, wall_dt = validate_time_steps(dt, wall_dt)
        else:
            wall_dt = self._estimate_frame_time(dt, speed, timestamp - (self._last_timestamp or timestamp))
            self._last_frame_time = wall_dt or self._last_frame_time
        self._last_timestamp = timestamp
        self._last_tick_count = GLOBAL_CLOCK.ticks
        self._last_speed = speed
        self._last_dt = dt
        return dt, wall_dt

    def _estimate_frame_time(self, dt: float, speed: float, measured_time: float) -> float:
        """Return `dt` divided by the clock speed that produced it, or `measured_time` if that speed is 0."""
        if dt and speed == self._last_speed > 0:
            return dt / speed
        clock_dt = GLOBAL_CLOCK.delta_time
        has_ticked = GLOBAL_CLOCK.ticks != self._last_tick_count
        if has_ticked and not dt:  # the game passes 0 to pause, while the clock keeps running
            dt = max(clock_dt, 0.0)
        if not dt:
            is_stopped = not speed or (has_ticked and not clock_dt)
            return measured_time if is_stopped else 0.0

        # The clock does not record whether its speed changed before or after the tick that produced `dt`.
        # Choose the speed that gives the frame time closest to the previous one.
        speeds = [speed]
        if has_ticked or dt in (clock_dt, self._last_dt):
            speeds.append(self._last_speed)
        frame_times = [dt / abs(candidate) for candidate in speeds if candidate] or [measured_time]
        previous = self._last_frame_time
        return min(frame_times, key=lambda frame_time: abs(frame_time - previous) / (frame_time + previous))
