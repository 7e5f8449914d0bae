"""How each kind of style is shown. `render`, sprite sheets, the gallery and the studio all use these."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any, NamedTuple, override

import numpy as np

from thruster_gl import BeamStyle, BurstStyle, FlameStyle, Fleet, ParticleStyle, TrailStyle, particles
from thruster_gl.config.base import Style
from thruster_gl.core.table import ARRAY_OPS, SCALAR_OPS
from thruster_gl.simulation.flames import get_flame_bounds
from thruster_gl.simulation.particle_pool import get_drag_integrals
from thruster_gl.simulation.trail_motion import get_exhaust_speed

DEFAULT_SPEED = 400
"""The speed of a moving ship in the studio and the gallery, in world units per second."""

_DEFAULT_EXTENT = 2.6  # Ship radii.
_FLAME_WIDTH_MARGIN = 1.26  # Leaves room for sparks.
_MAX_SPARK_WARM_UP = 4.0  # Seconds.
_TRAIL_ASPECT_RATIO = 4  # The default trail length, in flame lengths or trail widths.
_BEAM_LENGTH = 9  # These three are in ship radii.
_BEAM_WIDTH = 0.2
_BEAM_EXTENT = (1, _BEAM_LENGTH + 2, 2)
_ENCLOSED_SHIP_SCALE = 0.6  # At this scale, the ship fits in a shield of its own radius.


class Extent(NamedTuple):
    """Distances from the ship's position, in world units, relative to its heading."""

    backward: float
    forward: float
    lateral: float


def merge_extents(extents: Iterable[Extent]) -> Extent:
    """Return the smallest extent that contains the origin and all of `extents`."""
    return Extent(*map(max, zip(Extent(0, 0, 0), *extents, strict=True)))


@dataclass(kw_only=True)
class Ship:
    """The ship that a preview's effects belong to. `radius` and `throttle` are those of `Fleet.add`.

    Attributes:
        flame_length: The thruster's `shield_radius`, in radii.
        origin: The position, or the center of the flight path.
        forward: The heading in straight flight, as a unit vector.
        is_directional: Whether one-shot effects are aimed forward, or None for their own default.
        emits_once: Whether particles come from `emit` and not from the thruster, or None for their default.
    """

    radius: float = 40
    flame_length: float = 3
    throttle: float = 1
    origin: complex = 0j
    forward: complex = 1
    is_directional: bool | None = None
    emits_once: bool | None = None


def to_point(vector: complex) -> tuple[float, float]:
    """Convert a complex number to (x, y)."""
    return vector.real, vector.imag


class EffectPreview[StyleT: Style]:
    """Shows `style` on a ship: as an attribute of its thruster, or as an effect that `start` creates.

    A subclass replaces these defaults, in `configure` if they depend on the style.

    Attributes:
        emits_once: For a kind that can be continuous or one-shot, which of the two it is. Otherwise None.
        thruster_attribute: The attribute of the ship's thruster that is set to `style`, or None.
        duration: The seconds until a one-shot effect has disappeared, or 0 for a continuous effect.
        onset_duration: The seconds until a one-shot effect has its typical shape, for a still image.
        warm_up_duration: The seconds that a continuous effect needs to reach its steady state.
        is_directional: Whether a one-shot effect is aimed forward by default.
        ship_scale: The scale of the ship's image, or 0 if the effect is shown without one by default.
        needs_flame: Whether the effect is shown with a flame by default.
        loop_speed: The speed at which the studio's and the gallery's ship flies a loop, or 0 to stay at rest.
        has_exact_extent: Whether `get_extent` is an upper bound. If not, `render` measures the pixels.
        applies_edits_live: Whether a running effect takes on a new style. If not, the studio restarts it.
    """

    thruster_attribute: str | None = None
    emits_once: bool | None = None
    duration = 0.0
    onset_duration = 0.1
    warm_up_duration = 0.0
    is_directional = False
    ship_scale = 1.0
    needs_flame = False
    loop_speed = 0.0
    has_exact_extent = False
    applies_edits_live = False

    def __init__(self, style: StyleT, ship: Ship) -> None:
        self.style = style
        self.ship = ship
        self.configure()

    def configure(self) -> None:
        """Set the attributes that depend on `style`."""

    def get_extent(self, speed: float) -> Extent:
        """Return the region that the effect covers in straight flight at `speed`."""
        return Extent(*[_DEFAULT_EXTENT * self.ship.radius] * 3)

    def get_default_speed(self, extent: Extent) -> float:
        """Return the speed that shows the effect best, beside other effects that cover `extent`."""
        return 0

    def get_placement(self, speed: float) -> dict[str, Any]:
        """Return the arguments of `Fleet.burst` and `Fleet.emit` that put an effect on the ship."""
        ship = self.ship
        is_directional = self.is_directional if ship.is_directional is None else ship.is_directional
        direction = ship.forward if is_directional else 0
        vectors = {"position": ship.origin, "velocity": speed * ship.forward, "direction": direction}
        return {"radius": ship.radius} | {name: to_point(vector) for name, vector in vectors.items()}

    def start(self, fleet: Fleet, speed: float) -> None:
        """Create the effect. It is called once for a continuous effect, and at each repeat of a one-shot."""


class FlamePreview(EffectPreview[FlameStyle]):
    """The ship's flame. Its extent is the largest at any heat, so that all heats have one scale."""

    has_exact_extent = True
    applies_edits_live = True
    thruster_attribute = "style"

    @override
    def configure(self) -> None:
        self.warm_up_duration = min(max(self.style.spark_life[1], 1), _MAX_SPARK_WARM_UP)

    @override
    def get_extent(self, speed: float) -> Extent:
        radius, throttle = self.ship.radius, max(self.ship.throttle, 1)
        front, back, side = get_flame_bounds(radius, self.ship.flame_length * radius, throttle, self.style)
        return Extent(back, front, side * _FLAME_WIDTH_MARGIN)


class TrailPreview(EffectPreview[TrailStyle]):
    """The trail of the ship's thruster."""

    has_exact_extent = True
    thruster_attribute = "trail"

    @override
    def configure(self) -> None:
        self.warm_up_duration = self.style.seconds
        self.loop_speed = max(DEFAULT_SPEED, 2.5 * self.style.prewarm_speed)
        self.needs_flame = not self.style.prewarm_speed  # A prewarmed trail is a bullet's.
        self.ship_scale = 1 if self.needs_flame else 0

    @override
    def get_extent(self, speed: float) -> Extent:
        style, ship = self.style, self.ship
        separation_speed = np.full(1, speed * (1 - style.velocity_inheritance))
        exhaust_speed = get_exhaust_speed(style, np.full(1, ship.radius), separation_speed, 1.0, ARRAY_OPS)
        length = (separation_speed + exhaust_speed).item() * style.seconds
        max_half_width = max(style.width) * ship.radius / 2 * (1 + style.turbulence / 2)
        return Extent(max(length, 0), max(-length, style.width[0] * ship.radius / 2), max_half_width)

    @override
    def get_default_speed(self, extent: Extent) -> float:
        length = _TRAIL_ASPECT_RATIO * max(extent.backward, max(*self.style.width, 1) * self.ship.radius)
        return max(length / self.style.seconds - self.style.drift, 0)


class BurstPreview(EffectPreview[BurstStyle]):
    """A burst of the ship's radius. One without a fireball is a hit on the ship's nose."""

    @override
    def configure(self) -> None:
        self.duration = self.style.get_total_seconds(self.ship.radius)
        self.onset_duration = self.style.seconds / 4
        self.is_directional = not self.style.fireball
        self.ship_scale = _ENCLOSED_SHIP_SCALE if self.is_directional and not self.style.points_forward else 0

    @override
    def start(self, fleet: Fleet, speed: float) -> None:
        fleet.burst(style=self.style, **self.get_placement(speed))


class ParticlePreview(EffectPreview[ParticleStyle]):
    """Particles from the ship's thruster, or from one call of `emit`."""

    @override
    def configure(self) -> None:
        style = self.style
        is_one_shot = not style.rate or style in (particles.DEBRIS, particles.FIREWORK)
        self.emits_once = is_one_shot if self.ship.emits_once is None else self.ship.emits_once
        if self.emits_once:
            self.duration = style.max_lifetime
            self.onset_duration = style.lifetime[0] / 2
            self.ship_scale = 0
        else:
            self.thruster_attribute = "particles"
            self.warm_up_duration = style.max_lifetime

    @override
    def get_extent(self, speed: float) -> Extent:
        style, ship = self.style, self.ship
        _, flight_time, _ = get_drag_integrals(style.drag, style.max_lifetime, SCALAR_OPS)
        distance = (style.start_distance + style.speed[1] * float(flight_time)) * ship.radius
        margin = (style.spawn_radius + style.size[1] * max(style.size_curve)) * ship.radius
        half_spread = math.pi if self.emits_once else style.half_spread
        backward = distance + speed * (1 - style.inherit_velocity) * self.warm_up_duration
        forward = distance * max(-math.cos(half_spread), 0)
        lateral = distance * math.sin(min(half_spread, math.pi / 2))
        return Extent(backward + margin, forward + margin, lateral + margin)

    @override
    def start(self, fleet: Fleet, speed: float) -> None:
        if self.emits_once:
            fleet.emit(style=self.style, **self.get_placement(speed))


class BeamPreview(EffectPreview[BeamStyle]):
    """A beam from the ship's position to a point ahead of it."""

    warm_up_duration = 1.0
    ship_scale = 0

    @override
    def get_extent(self, speed: float) -> Extent:
        return Extent(*(side * self.ship.radius for side in _BEAM_EXTENT))

    @override
    def start(self, fleet: Fleet, speed: float) -> None:
        ship = self.ship
        ends = (ship.origin, ship.origin + _BEAM_LENGTH * ship.radius * ship.forward)
        # Unlike a point, an object stays with the ship when `Fleet.shift` scrolls the world.
        source, target = (SimpleNamespace(position=to_point(end)) for end in ends)
        fleet.add_beam(source, target, self.style, _BEAM_WIDTH * ship.radius)


PREVIEW_CLASSES: dict[type[Style], type[EffectPreview[Any]]] = {
    FlameStyle: FlamePreview,
    TrailStyle: TrailPreview,
    BurstStyle: BurstPreview,
    ParticleStyle: ParticlePreview,
    BeamStyle: BeamPreview,
}
"""An entry gives its style class an option of `render`, gallery cells, and a preview in the studio."""
