"""The simulation that previews a style: one ship on a flight path, or a repeating burst."""

import cmath
import math
from dataclasses import dataclass, replace
from enum import StrEnum

from thruster_gl import BurstStyle, Camera, FlameStyle, Fleet, Thruster, TrailStyle, styles
from thruster_gl.app.studio.preview_camera import clamp_zoom, create_aligned_camera
from thruster_gl.config.base import Style
from thruster_gl.simulation.flames import get_flame_bounds

_SHIP_RADIUS = 37.5  # The radius and shield radius that `attach` computes for the preview ship.
_SHIELD_RADIUS = 131.25
_BURST_RADIUS = 64  # A shield burst of this radius encloses the preview ship.
_DEFAULT_SPEED = 400
_LOOP_HALF_SIZE = 430 + 170j  # Half the width and height of the figure-eight path.
_LOOP_LENGTH_PER_RADIAN = 375
_PULSE_PERIOD = 2.4  # All durations are in seconds.
_PULSE_ON_DURATION = 1.5
_BURST_REPEAT_DELAY = 0.4
_MAX_SPARK_REPLAY_DURATION = 4.0
_REPLAY_STEPS_PER_SECOND = 40
_MAX_REPLAY_STEP_COUNT = 300
_FIT_FRACTION = 0.86  # The fraction of the viewport that the content fills at the automatic zoom.


class FlightPath(StrEnum):
    """The motion of the preview ship."""

    STATIONARY = "Stationary"
    STRAIGHT = "Straight"
    LOOP = "Loop"


class EngineMode(StrEnum):
    """When the preview ship is thrusting."""

    ON = "On"
    PULSED = "Pulsed"
    OFF = "Off"


@dataclass
class PreviewSettings:
    """The inputs of the preview that are not part of the style, and are not saved.

    Attributes:
        speed: World units per second.
        flame: The flame that is shown with an edited trail style.
        trail: The trail that is shown with an edited flame style.
        is_directional: Whether a previewed burst is given a direction.
        pixel_size: The fleet's `pixel_size`, or 0 for none.
    """

    flight_path: FlightPath = FlightPath.STATIONARY
    speed: float = _DEFAULT_SPEED
    engine_mode: EngineMode = EngineMode.ON
    heat: float = 50
    throttle: float = 1
    flame: FlameStyle = styles.ROCKET
    trail: TrailStyle | None = None
    is_directional: bool = False
    shows_ship: bool = True
    pixel_size: int = 0


class StyleScene:
    """Simulates a style, and resimulates the recent past when an edit cannot apply to live effects.

    Attributes:
        style: The style in the last update.
        settings: The preview settings.
        fleet: The fleet to draw. Resimulation replaces it.
        is_paused: Whether time is stopped.
        time_scale: Simulated seconds per real second.
        zoom: Pixels per world unit, or None to fit the content to the viewport.
        time: The simulation time in seconds. For a burst, its age.
    """

    def __init__(self, style: Style) -> None:
        self.style = style
        self.settings = PreviewSettings(
            FlightPath.LOOP if isinstance(style, TrailStyle) else FlightPath.STATIONARY
        )
        self.is_paused = False
        self.time_scale = 1.0
        self.zoom: float | None = None
        self.time = 0.0
        self._loop_angle = 0.0
        self._seed = 0
        self.reset_for_preset(style)
        self._resimulate()

    def fit_view(self) -> None:
        """Zoom to fit the current style. Later edits keep this zoom, so that a longer flame looks longer."""
        self.zoom = None
        self._fitted_style = self.style

    def reset_for_preset(self, style: Style) -> None:
        """Reset the view and the settings that depend on the base preset."""
        self.zoom = None
        self._fitted_style = style
        if isinstance(style, BurstStyle):
            is_impact = not style.fireball
            self.settings.is_directional = is_impact
            self.settings.shows_ship = is_impact

    def update(self, style: Style, dt: float) -> None:
        """Switch to `style`, which has the same class as the previous one, and advance by `dt` seconds."""
        style_changed = style != self.style
        self.style = style
        # Live trails and bursts keep the style that they were created with, and so do paused sparks.
        if (
            (style_changed and not isinstance(style, FlameStyle))
            or (self.is_paused and (style_changed or self.settings != self._simulated_settings))
            or self.settings.flight_path != self._simulated_settings.flight_path
            or self.settings.trail != self._simulated_settings.trail
        ):
            self._resimulate()
        if self.is_paused:
            return
        if isinstance(style, BurstStyle) and self.time > style.seconds + _BURST_REPEAT_DELAY:
            self._seed += 1
            self.seek_time(0)
        self._step_simulation(dt * self.time_scale)

    def seek_time(self, time: float) -> None:
        """Jump to `time` seconds."""
        self.time = time
        self._resimulate()

    def get_ship_motion(self) -> tuple[complex, complex]:
        """Return the position and the velocity of the ship."""
        if self.settings.flight_path is not FlightPath.LOOP:
            return 0j, complex(self._speed)
        angle = self._loop_angle
        position = complex(_LOOP_HALF_SIZE.real * math.sin(angle), _LOOP_HALF_SIZE.imag * math.sin(2 * angle))
        tangent = complex(
            _LOOP_HALF_SIZE.real * math.cos(angle), 2 * _LOOP_HALF_SIZE.imag * math.cos(2 * angle)
        )
        return position, tangent * self._speed / _LOOP_LENGTH_PER_RADIAN

    def create_camera(self, viewport_size: tuple[int, int]) -> Camera:
        """Return a camera that shows the content, with the world origin on a pixel boundary."""
        center, half_size = self._get_content_bounds()
        width, height = viewport_size
        fit_zoom = _FIT_FRACTION * min(width / half_size.real, height / half_size.imag) / 2
        zoom = self.zoom or clamp_zoom(fit_zoom)
        # When the content no longer fits, the center moves toward the ship.
        ship_position, _ = self.get_ship_motion()
        center += (ship_position - center) * max(1 - fit_zoom / zoom, 0)
        return create_aligned_camera(center, zoom, viewport_size)

    @property
    def _speed(self) -> float:
        return 0 if self.settings.flight_path is FlightPath.STATIONARY else self.settings.speed

    def _get_flame_style(self, style: Style) -> FlameStyle:
        return style if isinstance(style, FlameStyle) else self.settings.flame

    def _get_trail_style(self, style: Style) -> TrailStyle | None:
        return style if isinstance(style, TrailStyle) else self.settings.trail

    def _get_content_bounds(self) -> tuple[complex, complex]:
        """Return the center and the half size of the world rectangle to show."""
        style = self._fitted_style
        if isinstance(style, BurstStyle):
            return 0j, 2.6 * _BURST_RADIUS * (1 + 1j)
        if self.settings.flight_path is FlightPath.LOOP:
            return 0j, _LOOP_HALF_SIZE + 2 * _SHIP_RADIUS * (1 + 1j)
        _, length, half_width = get_flame_bounds(
            _SHIP_RADIUS, _SHIELD_RADIUS, 1.25, self._get_flame_style(style)
        )
        if (trail := self._get_trail_style(style)) and self.settings.flight_path is FlightPath.STRAIGHT:
            length = max(length, _DEFAULT_SPEED * trail.seconds)
        center = complex(_SHIP_RADIUS - length) / 2
        return center, complex(length / 2 + 2 * _SHIP_RADIUS, max(half_width, 3 * _SHIP_RADIUS))

    def _resimulate(self) -> None:
        """Recreate the fleet at the current time, as if the style and the settings had never changed."""
        self.fleet = Fleet(self._seed)
        self._thruster: Thruster | None = None
        if isinstance(self.style, BurstStyle):
            duration = self.time
            self.time = 0.0
            direction = (1, 0) if self.settings.is_directional else (0, 0)
            self.fleet.burst((0, 0), _BURST_RADIUS, self.style, direction=direction)
        else:
            duration = self._get_replay_duration()
            self.time -= duration
            self._loop_angle -= duration * self._speed / _LOOP_LENGTH_PER_RADIAN
            self.fleet.update(max(self.time, 0))  # Restores the flicker phase.
            self._thruster = self.fleet.add(radius=_SHIP_RADIUS, shield_radius=_SHIELD_RADIUS)
        step_count = min(math.ceil(duration * _REPLAY_STEPS_PER_SECOND), _MAX_REPLAY_STEP_COUNT)
        self._step_simulation(0)
        for _ in range(step_count):
            self._step_simulation(duration / step_count)

    def _get_replay_duration(self) -> float:
        """Return how many seconds of history affect the appearance of the flame and its trail."""
        flame = self._get_flame_style(self.style)
        time_to_fill_pool = flame.max_sparks / max(flame.spark_rate, 1)
        duration = min(flame.spark_life[1], time_to_fill_pool, _MAX_SPARK_REPLAY_DURATION)
        if trail := self._get_trail_style(self.style):
            duration = max(duration, trail.seconds)
        if self.settings.engine_mode is EngineMode.PULSED:
            duration = max(duration, _PULSE_ON_DURATION)
        return duration

    def _step_simulation(self, dt: float) -> None:
        self.time += dt
        self._loop_angle += dt * self._speed / _LOOP_LENGTH_PER_RADIAN
        if self._thruster:
            self._update_thruster(self._thruster)
            if self.settings.flight_path is FlightPath.STRAIGHT:
                self.fleet.shift((-self.settings.speed * dt, 0))
        pixel_size = self.settings.pixel_size or None
        if self.fleet.pixel_size != pixel_size:
            self.fleet.pixel_size = pixel_size
        self.fleet.update(dt)
        self._simulated_settings: PreviewSettings = replace(self.settings)

    def _update_thruster(self, thruster: Thruster) -> None:
        settings = self.settings
        position, velocity = self.get_ship_motion()
        thruster.position = (position.real, position.imag)
        thruster.velocity = (velocity.real, velocity.imag)
        thruster.heading = cmath.phase(velocity)
        thruster.heat = settings.heat
        thruster.throttle = settings.throttle
        if settings.engine_mode is EngineMode.PULSED:
            thruster.thrusting = self.time % _PULSE_PERIOD < _PULSE_ON_DURATION
        else:
            thruster.thrusting = settings.engine_mode is EngineMode.ON
        thruster.style = self._get_flame_style(self.style)
        if thruster.trail != (trail := self._get_trail_style(self.style)):
            thruster.trail = trail
