"""The simulation that previews styles: one ship on a flight path, with their effects."""

import cmath
import math
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from thruster_gl import Fleet
from thruster_gl.app import effect_previews
from thruster_gl.app.effect_previews import EffectPreview, Extent, Ship, merge_extents, to_point
from thruster_gl.config.base import Style

MAX_SPEED = 10_000
"""The highest ship speed, in world units per second."""

_SHIP_IMAGE_RADIUS = 37.5  # These two are what `attach` computes for the ship of the studio and the gallery.
_SHIP_IMAGE_FLAME_LENGTH = 3.5
_LOOP_HALF_SIZE = 11.5 + 4.5j  # Half the width and height of the figure-eight path, in ship radii.
_RADII_PER_RADIAN = 10  # The mean distance along that path.
_PULSE_PERIOD = 2.4  # All durations are in seconds.
_PULSE_ON_DURATION = 1.5
_MAX_TIME_STEP = 1 / 50
_MAX_STEP_COUNT = 300


class FlightPath(StrEnum):
    """The motion of the ship. In straight flight it stays at its origin, and the world moves past it."""

    STATIONARY = "Stationary"
    STRAIGHT = "Straight"
    LOOP = "Loop"


class EngineMode(StrEnum):
    """When the ship is thrusting."""

    ON = "On"
    PULSED = "Pulsed"
    OFF = "Off"


@dataclass
class PreviewSpec(Ship):
    """The content of a preview. The attributes that are not listed are those of `Fleet` and `Fleet.add`.

    Attributes:
        styles: At most one style of each kind.
        speed: World units per second, or None for the speed that shows the effects best.
        repeat_delay: The seconds from the end of the one-shot effects to their next start. The default keeps
            their end out of a loop's crossfade.
        post_effects: Whether to apply bloom, lighting and refraction.
    """

    styles: Sequence[Style]
    heat: float = 0
    rarity: str = "common"
    speed: float | None = None
    flight_path: FlightPath = FlightPath.STRAIGHT
    engine_mode: EngineMode = EngineMode.ON
    repeat_delay: float = 0.24
    seed: int = 0
    pixel_size: float | None = None
    post_effects: bool = False

    @property
    def previews(self) -> list[EffectPreview[Any]]:
        """The preview of each style."""
        return [effect_previews.PREVIEW_CLASSES[type(style)](style, self) for style in self.styles]

    @property
    def has_thruster(self) -> bool:
        """Whether any effect comes from the ship's thruster. A ship without one is at rest."""
        return any(preview.thruster_attribute for preview in self.previews)

    @property
    def is_continuous(self) -> bool:
        """Whether any effect never ends."""
        return not all(preview.duration for preview in self.previews)

    @property
    def duration(self) -> float:
        """The seconds until all one-shot effects have disappeared, or 0 if there are none."""
        return max(preview.duration for preview in self.previews)

    @property
    def period(self) -> float:
        """The seconds between two starts of the one-shot effects."""
        return self.duration + self.repeat_delay

    def get_speed(self) -> float:
        """Return `speed`, or its default."""
        if self.flight_path is FlightPath.STATIONARY or not self.has_thruster:
            return 0
        if self.speed is not None:
            return self.speed
        extent = merge_extents(preview.get_extent(0) for preview in self.previews if not preview.loop_speed)
        return min(max(preview.get_default_speed(extent) for preview in self.previews), MAX_SPEED)

    def get_extent(self) -> Extent:
        """Return the approximate region that the ship's image, its path and its effects cover."""
        margin = 1.5 * self.radius
        if self.flight_path is FlightPath.LOOP:
            half_size = _LOOP_HALF_SIZE * self.radius + margin * (1 + 1j)
            return Extent(half_size.real, half_size.real, half_size.imag)
        extents = [preview.get_extent(self.get_speed()) for preview in self.previews]
        return merge_extents([Extent(margin, margin, margin), *extents])


def create_ship_spec(style: Style, scale: float = 1) -> PreviewSpec:
    """Return the preview of `style` on a ship image at `scale`, which flies a loop to show a trail."""
    spec = PreviewSpec([style], radius=scale * _SHIP_IMAGE_RADIUS, flame_length=_SHIP_IMAGE_FLAME_LENGTH)
    loop_speed = spec.previews[0].loop_speed
    spec.flight_path = FlightPath.LOOP if loop_speed else FlightPath.STATIONARY
    spec.speed = scale * (loop_speed or effect_previews.DEFAULT_SPEED)
    return spec


class PreviewSimulation:
    """Simulates a `PreviewSpec`. Its one-shot effects start at time 0, and then once in each period.

    Attributes:
        spec: What to simulate. A change applies to the running thruster and to later one-shot effects.
        fleet: The fleet to draw.
        time: The simulation time in seconds.
        position: The ship's position in the last step.
        forward: Its heading, as a unit vector.
    """

    def __init__(self, spec: PreviewSpec) -> None:
        """Create a simulation with no fleet. Call `restart` or `populate_fleet` next."""
        self.spec = spec
        self.time = 0.0
        self._loop_angle = 0.0

    def restart(self, time: float) -> None:
        """Create a fleet whose state at `time` is as if `spec` had never changed."""
        spec = self.spec
        warm_up_duration = max(preview.warm_up_duration for preview in spec.previews)
        start_time = (min(time, 0) if spec.duration else time) - warm_up_duration
        self._loop_angle += (start_time - self.time) * spec.get_speed() / (_RADII_PER_RADIAN * spec.radius)
        self.time = start_time
        self.populate_fleet(Fleet(spec.seed, pixel_size=spec.pixel_size))
        self.fleet.update(max(start_time, 0))  # Restores the flicker phase.
        self.advance_to(time)

    def populate_fleet(self, fleet: Fleet) -> None:
        """Add the thruster and the continuous effects to `fleet`, which several simulations can share."""
        self.fleet = fleet
        self._next_start_time = 0.0
        # The first throttle is set here, so that it does not spool.
        spec = self.spec
        self._thruster = fleet.add(style=None, throttle=spec.throttle) if spec.has_thruster else None
        self._move_ship(0)
        self._start_effects(is_one_shot=False)

    def advance_to(self, time: float) -> None:
        """Simulate until `time`, in small steps."""
        if self.time < 0 < time:  # One-shot effects start at exactly 0.
            self.advance_to(0)
        duration = time - self.time
        step_count = min(math.ceil(round(duration / _MAX_TIME_STEP, 6)), _MAX_STEP_COUNT)
        for _ in range(step_count):
            dt = duration / step_count
            self.advance_ship(dt)
            if self.spec.flight_path is FlightPath.STRAIGHT:
                self.fleet.shift(to_point(-self.spec.get_speed() * self.forward * dt))
            self.fleet.update(dt)
        self.time = time

    def advance_ship(self, dt: float) -> None:
        """Start the one-shot effects if they are due, and move the ship. Update the fleet afterward."""
        if self.time >= self._next_start_time:
            self._next_start_time += self.spec.period
            self._start_effects(is_one_shot=True)
        self._move_ship(dt)

    def _start_effects(self, is_one_shot: bool) -> None:
        for preview in self.spec.previews:
            if bool(preview.duration) is is_one_shot:
                preview.start(self.fleet, self.spec.get_speed())

    def _move_ship(self, dt: float) -> None:
        spec, thruster, speed = self.spec, self._thruster, self.spec.get_speed()
        self.time += dt
        self._loop_angle += dt * speed / (_RADII_PER_RADIAN * spec.radius)
        self.position, tangent = spec.origin, spec.forward
        if spec.flight_path is FlightPath.LOOP:
            angle = self._loop_angle
            width, height = _LOOP_HALF_SIZE.real, _LOOP_HALF_SIZE.imag
            self.position += spec.radius * complex(width * math.sin(angle), height * math.sin(2 * angle))
            tangent = complex(width * math.cos(angle), 2 * height * math.cos(2 * angle)) / _RADII_PER_RADIAN
        self.forward = tangent / abs(tangent)
        if thruster is None:
            return
        thruster.position = to_point(self.position)
        thruster.velocity = to_point(speed * tangent)
        thruster.heading = cmath.phase(tangent)
        is_pulse_on = spec.engine_mode is EngineMode.PULSED and self.time % _PULSE_PERIOD < _PULSE_ON_DURATION
        thruster.thrusting = is_pulse_on or spec.engine_mode is EngineMode.ON
        thruster.shield_radius = spec.flame_length * spec.radius
        for name in ("radius", "heat", "rarity", "throttle"):
            setattr(thruster, name, getattr(spec, name))
        for preview in spec.previews:
            if (attribute := preview.thruster_attribute) and getattr(thruster, attribute) != preview.style:
                setattr(thruster, attribute, preview.style)
