"""The simulation that previews styles: one ship on a flight path, with their effects."""

import cmath
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Any

from thruster_gl import Fleet
from thruster_gl.app import effect_previews
from thruster_gl.app.effect_previews import (
    EffectPreview,
    Extent,
    Ship,
    create_preview,
    merge_extents,
    to_point,
)
from thruster_gl.config.base import Style

MAX_SPEED = 10_000
"""The highest ship speed, in world units per second."""

_SHIP_IMAGE_RADIUS = 37.5  # These two are what `attach` computes for the ship of the studio and the gallery.
_SHIP_IMAGE_FLAME_LENGTH = 3.5
_LOOP_HALF_SIZE = 11.5 + 4.5j  # Half the width and height of the figure-eight path, in ship radii.
_LOOP_LENGTH_PER_RADIAN = 10  # Ship radii.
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
class PreviewSpec:
    """The content of a preview. The attributes that are not listed are those of `Fleet` and `Fleet.add`.

    Attributes:
        styles: At most one style of each kind.
        flame_length: The thruster's `shield_radius`, in radii.
        speed: World units per second, or None for the speed that shows the effects best.
        is_directional: Whether one-shot effects are aimed forward, or None for their own default.
        emits_once: Whether particles come from `emit` and not from the thruster, or None for their default.
        repeat_delay: The seconds from the end of the one-shot effects to their next start. The default keeps
            their end out of a loop's crossfade.
        post_effects: Whether to apply bloom, lighting and refraction.
    """

    styles: Sequence[Style]
    heat: float = 0
    throttle: float = 1
    rarity: str = "common"
    radius: float = 40
    flame_length: float = 3
    speed: float | None = None
    flight_path: FlightPath = FlightPath.STRAIGHT
    engine_mode: EngineMode = EngineMode.ON
    is_directional: bool | None = None
    emits_once: bool | None = None
    repeat_delay: float = 0.24
    seed: int = 0
    pixel_size: float | None = None
    post_effects: bool = False

    @property
    def previews(self) -> list[EffectPreview[Any]]:
        """The preview of each style."""
        return [create_preview(style, self.emits_once) for style in self.styles]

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

    def create_ship(self) -> Ship:
        """Return the ship at the origin, with the default of `speed` resolved."""
        previews = self.previews
        ship = Ship(self.radius, self.flame_length * self.radius, self.throttle, self.is_directional)
        if self.flight_path is FlightPath.STATIONARY or not self.has_thruster:
            return ship
        if self.speed is not None:
            return ship._replace(speed=self.speed)
        extent = merge_extents(preview.get_extent(ship) for preview in previews if not preview.loop_speed)
        speed = max(preview.get_default_speed(ship, extent) for preview in previews)
        return ship._replace(speed=min(speed, MAX_SPEED))

    def get_extent(self) -> Extent:
        """Return the approximate region that the ship's image, its path and its effects cover."""
        ship = self.create_ship()
        margin = 1.5 * self.radius
        if self.flight_path is FlightPath.LOOP:
            half_size = _LOOP_HALF_SIZE * self.radius + margin * (1 + 1j)
            return Extent(half_size.real, half_size.real, half_size.imag)
        extents = [preview.get_extent(ship) for preview in self.previews]
        return merge_extents([Extent(margin, margin, margin), *extents])


def create_ship_spec(style: Style, scale: float = 1) -> PreviewSpec:
    """Return the preview of `style` on a ship image at `scale`, which flies a loop to show a trail."""
    speed = create_preview(style).loop_speed
    path = FlightPath.LOOP if speed else FlightPath.STATIONARY
    spec = PreviewSpec([style], flame_length=_SHIP_IMAGE_FLAME_LENGTH, flight_path=path)
    return replace(
        spec, radius=scale * _SHIP_IMAGE_RADIUS, speed=scale * (speed or effect_previews.DEFAULT_SPEED)
    )


class PreviewSimulation:
    """Simulates a `PreviewSpec`. Its one-shot effects start at time 0, and then once in each period.

    Attributes:
        spec: What to simulate. A change applies to the running thruster and to later one-shot effects.
        fleet: The fleet to draw.
        time: The simulation time in seconds.
        ship: The ship in the last step.
    """

    def __init__(self, spec: PreviewSpec, origin: complex = 0j, forward: complex = 1) -> None:
        """Create a simulation with no fleet. Call `restart` or `populate_fleet` next."""
        self.spec = spec
        self.time = 0.0
        self._origin = origin
        self._forward = forward
        self._loop_angle = 0.0

    def restart(self, time: float) -> None:
        """Create a fleet whose state at `time` is as if `spec` had never changed."""
        spec = self.spec
        warm_up_duration = max(preview.warm_up_duration for preview in spec.previews)
        start_time = (min(time, 0) if spec.duration else time) - warm_up_duration
        self._advance_path(start_time - self.time)
        self.populate_fleet(Fleet(spec.seed, pixel_size=spec.pixel_size))
        self.fleet.update(max(start_time, 0))  # Restores the flicker phase.
        self.advance_to(time)

    def populate_fleet(self, fleet: Fleet) -> None:
        """Add the thruster and the continuous effects to `fleet`, which several simulations can share."""
        self.fleet = fleet
        self._next_start_time = 0.0
        self._advance_path(0)
        self._thruster = None
        if self.spec.has_thruster:  # Its first throttle is set here, so that it does not spool.
            self._thruster = fleet.add(style=None, throttle=self.spec.throttle)
        self._update_thruster()
        for preview in self.spec.previews:
            if not preview.duration:
                preview.start(fleet, self.ship)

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
                self.fleet.shift(to_point(-self.ship.velocity * dt))
            self.fleet.update(dt)
        self.time = time

    def advance_ship(self, dt: float) -> None:
        """Start the one-shot effects if they are due, and move the ship. Update the fleet afterward."""
        if self.time >= self._next_start_time:
            self._next_start_time += self.spec.period
            for preview in self.spec.previews:
                if preview.duration:
                    preview.start(self.fleet, self.ship)
        self._advance_path(dt)
        self._update_thruster()

    def _advance_path(self, dt: float) -> None:
        ship = self.spec.create_ship()
        self.time += dt
        self._loop_angle += dt * ship.speed / (_LOOP_LENGTH_PER_RADIAN * ship.radius)
        position = self._origin
        tangent = _LOOP_LENGTH_PER_RADIAN * self._forward
        if self.spec.flight_path is FlightPath.LOOP:
            angle = self._loop_angle
            width, height = _LOOP_HALF_SIZE.real, _LOOP_HALF_SIZE.imag
            position += ship.radius * complex(width * math.sin(angle), height * math.sin(2 * angle))
            tangent = complex(width * math.cos(angle), 2 * height * math.cos(2 * angle))
        speed = ship.speed * abs(tangent) / _LOOP_LENGTH_PER_RADIAN
        self.ship = ship._replace(position=position, forward=tangent / abs(tangent), speed=speed)

    def _update_thruster(self) -> None:
        thruster, spec, ship = self._thruster, self.spec, self.ship
        if thruster is None:
            return
        thruster.position = to_point(ship.position)
        thruster.velocity = to_point(ship.velocity)
        thruster.heading = cmath.phase(ship.forward)
        is_pulse_on = spec.engine_mode is EngineMode.PULSED and self.time % _PULSE_PERIOD < _PULSE_ON_DURATION
        thruster.thrusting = is_pulse_on or spec.engine_mode is EngineMode.ON
        thruster.radius = ship.radius
        thruster.shield_radius = ship.shield_radius
        thruster.heat = spec.heat
        thruster.rarity = spec.rarity
        thruster.throttle = spec.throttle
        for preview in spec.previews:
            if (name := preview.thruster_attribute) and getattr(thruster, name) != preview.style:
                setattr(thruster, name, preview.style)
