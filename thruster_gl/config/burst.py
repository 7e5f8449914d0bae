"""The parameters of a burst: an explosion, an impact or a shield hit."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, ClassVar, NamedTuple, Self, override

from thruster_gl.config.base import MAX_STOPS, GradientMixin, Style, declare_cover_field, declare_field
from thruster_gl.config.particle import ParticleStyle, convert_retention_to_drag
from thruster_gl.config.validators import (
    FACTOR,
    FRACTION,
    BoolValidator,
    ChoiceValidator,
    GradientValidator,
    IntegerValidator,
    NumberValidator,
    PairValidator,
)
from thruster_gl.core.datatypes import RGB
from thruster_gl.core.ops import MathOps
from thruster_gl.core.table import SCALAR_OPS
from thruster_gl.limits import MAX_SPARKS_PER_THRUSTER

_GENERAL = "General"
_FLASH = "Flash"
_FIREBALL = "Fireball"
_RING = "Shock ring"
_RIPPLE = "Ripple"
_STREAKS = "Streaks"
_SPARKS = "Sparks"
_PARTICLES = "Smoke and debris"
_POST_EFFECTS = "Post effects"

_TIME_SCALE_RANGE = (0.6, 3.0)
_DURATION_FRACTION = NumberValidator(0.01, 1)
_FIRE_COLORS = ((255, 250, 225), (255, 210, 80), (252, 132, 24), (186, 52, 12), (66, 26, 20), (40, 37, 39))


class _ParticlesValidator(ChoiceValidator):
    """Accepts a `ParticleStyle` too."""

    def __call__(self, name: str, value: object) -> Any:
        return value if isinstance(value, ParticleStyle) else super().__call__(name, value)


_PARTICLE_NAMES = _ParticlesValidator(
    ("auto", "none", "fire", "smoke", "embers", "flamethrower", "debris", "firework")
)


class Emission(NamedTuple):
    """One style of particles that a burst emits.

    Attributes:
        count_exponent: The style's `count` is multiplied by the burst's `detail_scale` to this power.
        size_exponent: The style's `size` is divided by `detail_scale` to this power.
        time_exponent: The style's `lifetime` is multiplied by the burst's `time_scale` to this power.
        is_spark: Whether the particles are in `Fleet.sparks`.
        is_tinted: Whether the burst's `color` applies to them.
    """

    style: ParticleStyle
    count_exponent: float
    size_exponent: float
    time_exponent: float
    is_spark: bool = False
    is_tinted: bool = True


@dataclass(frozen=True, kw_only=True)
class BurstStyle(Style, GradientMixin):
    """The parameters of a burst. The defaults are those of `bursts.EXPLOSION`."""

    kind: ClassVar[str] = "burst"
    key_suggestions: ClassVar[Mapping[str, str]] = {"duration": "seconds", "life": "seconds"}

    # fmt: off
    seconds: float = declare_field(_GENERAL, "Duration", 1.0, NumberValidator(0.01, 60),
        "The duration of the burst and its sparks, in seconds")
    colors: tuple[RGB, ...] = declare_field(_GENERAL, "Colors", _FIRE_COLORS, GradientValidator(1, MAX_STOPS),
        "The gradient from the hottest color to the coldest")
    detail_radius: float = declare_field(_GENERAL, "Detail radius", 40.0, NumberValidator(0, 10_000),
        "A burst that is larger than this, times the fleet's `unit`, has finer detail and more sparks, and "
        "its sparks and streaks hardly grow. 0 magnifies everything instead")
    follows_sprite: bool = declare_field(_GENERAL, "Follow sprite", False, BoolValidator(),
        "Whether a burst on a sprite moves and rotates with it, and ignores `velocity`")
    points_forward: bool = declare_field(_GENERAL, "Point forward", False, BoolValidator(),
        "Whether a burst without a `direction` points along its sprite's nose, which `facing` gives")
    max_default_radius: float = declare_field(_GENERAL, "Max default radius", 0.0, NumberValidator(0, 10_000),
        "Times the fleet's `unit`, it limits the radius that is derived from a sprite. 0 is no limit")

    flash: float = declare_field(_FLASH, "Flash intensity", 1.0, FRACTION,
        "The intensity of the initial flash")
    flash_size: float = declare_field(_FLASH, "Flash radius", 2.8, FACTOR,
        "The radius of the flash, in burst radii")
    flash_time: float = declare_field(_FLASH, "Flash duration", 0.16, _DURATION_FRACTION,
        "The duration of the flash, as a fraction of `seconds`")
    flash_elongation: float = declare_field(_FLASH, "Flash elongation", 1.0, NumberValidator(1, 10),
        "Above 1, the flash of a burst with a `direction` is a jet along it")
    rays: float = declare_field(_FLASH, "Rays", 0.4, FRACTION,
        "How much of the flash consists of rays. They lie within `spread`")

    fireball: float = declare_field(_FIREBALL, "Fireball intensity", 1.0, FRACTION,
        "The intensity of the fireball")
    fireball_size: float = declare_field(_FIREBALL, "Fireball radius", 1.6, FACTOR,
        "The final radius of the fireball, in burst radii")
    fireball_slowdown: float = declare_field(_FIREBALL, "Slowdown", 0.3, FRACTION,
        "The duration of the fireball and its smoke is multiplied by the radius over `detail_radius` to this "
        "power, within 0.6 to 3")
    turbulence: float = declare_field(_FIREBALL, "Turbulence", 0.8, FRACTION,
        "The strength of the noise that distorts the fireball")
    smoke: float = declare_field(_FIREBALL, "Smoke opacity", 0.85, FRACTION,
        "The opacity of the fireball after it has cooled")

    ring: float = declare_field(_RING, "Ring intensity", 0.8, FRACTION,
        "The intensity of the shock ring")
    ring_size: float = declare_field(_RING, "Ring radius", 2.6, FACTOR,
        "The final radius of the ring, in burst radii")
    ring_time: float = declare_field(_RING, "Ring duration", 0.45, _DURATION_FRACTION,
        "The duration of the ring, as a fraction of `seconds`")
    ring_breakup: float = declare_field(_RING, "Ring breakup", 0.85, FRACTION,
        "How far the ring breaks into arcs. 0 keeps it whole")

    ripple: float = declare_field(_RIPPLE, "Ripple intensity", 0.0, FRACTION,
        "The intensity of a shield's rim, and of the waves that cross it from `direction`")
    ripple_cells: int = declare_field(_RIPPLE, "Hexagon count", 9, IntegerValidator(0, 64),
        "The number of hexagonal cells across the shield. 0 draws none")

    streaks: int = declare_field(_STREAKS, "Streak count", 15, IntegerValidator(0, 96),
        "The number of radial streaks. They lie within `spread`")
    streak_reach: float = declare_field(_STREAKS, "Streak distance", 3.0, FACTOR,
        "The distance that the fastest streak travels, in burst radii")
    streak_time: float = declare_field(_STREAKS, "Streak duration", 0.6, _DURATION_FRACTION,
        "The duration of the streaks, as a fraction of `seconds`")

    sparks: int = declare_field(_SPARKS, "Spark count", 48, IntegerValidator(0, MAX_SPARKS_PER_THRUSTER),
        "The number of sparks, at radii up to `detail_radius`")
    spread: float = declare_field(_SPARKS, "Cone angle", 150.0, NumberValidator(0, 360),
        "The angle of the emission cone in degrees, for a burst with a `direction`")
    spark_start: float = declare_field(_SPARKS, "Spawn distance", 0.15, FACTOR,
        "The distance from the center at which sparks spawn, in burst radii")
    spark_speed: tuple[float, float] = declare_field(
        _SPARKS, "Speed", (2.5, 9.0), PairValidator(NumberValidator(0, 1000)),
        "The range of a spark's initial speed, in burst radii per second")
    spark_life: tuple[float, float] = declare_field(
        _SPARKS, "Lifetime", (0.45, 1.0), PairValidator(_DURATION_FRACTION),
        "The range of a spark's lifetime, as a fraction of `seconds`")
    spark_size: tuple[float, float] = declare_field(_SPARKS, "Radius", (0.025, 0.055), PairValidator(FACTOR),
        "The range of a spark's initial radius, in burst radii")
    spark_drag: float = declare_field(_SPARKS, "Speed retention", 0.06, FRACTION,
        "The fraction of a spark's speed that remains after one second")
    spark_shrink: float = declare_field(_SPARKS, "Shrinkage", 0.5, FRACTION,
        "The fraction of a spark's radius that it loses over its lifetime")
    spark_min_pixels: float = declare_field(_SPARKS, "Min radius", 0.5, NumberValidator(0, 8),
        "The minimum drawn radius, in pixels")

    smoke_particles: str | ParticleStyle = declare_field(_PARTICLES, "Smoke", "auto", _PARTICLE_NAMES,
        "A particle style, or a preset's name. 'auto' is the smoke that a fireball leaves, if there is one")
    debris_particles: str | ParticleStyle = declare_field(_PARTICLES, "Debris", "auto", _PARTICLE_NAMES,
        "The same for particles that hardly grow with the burst. 'auto' is the shards from a fireball")

    light: float = declare_field(_POST_EFFECTS, "Light intensity", 1.0, NumberValidator(0, 4),
        "The intensity of the light that the burst casts. 0 casts none")
    light_size: float = declare_field(_POST_EFFECTS, "Light radius", 8.0, NumberValidator(0, 40),
        "The radius of the light, in burst radii")
    haze: float = declare_field(_POST_EFFECTS, "Shock wave", 1.0, NumberValidator(0, 4),
        "The strength of the refraction on the shock ring")
    # fmt: on

    cover: float = declare_cover_field(1.0)

    @classmethod
    @override
    def from_dict(cls, values: Mapping[str, object], directory: Path | None = None) -> Self:
        """Create a style from the keys and values of a style file.

        The `seconds` that a file sets hold at every radius, unless it also sets `fireball_slowdown`.
        """
        defaults = {"fireball_slowdown": 0} if "seconds" in values else {}
        return super().from_dict({**defaults, **values}, directory)

    @cached_property
    @lru_cache(64)  # noqa: B019 - a game may create an equal style for every burst
    def emissions(self) -> tuple[Emission, ...]:
        """The particles of one burst. Their number and size are those at `detail_radius`."""
        smoke = self._resolve_particles(self.smoke_particles, self._create_smoke_style())
        debris = self._resolve_particles(self.debris_particles, self._create_debris_style())
        emissions = (
            Emission(self._create_spark_style(), 1, 0.8, 0, is_spark=True),
            Emission(self._create_streak_style(), 0, 0.8, 0),
            Emission(smoke, 0.75, 0.12, 1, is_tinted=self.smoke_particles != "auto"),
            Emission(debris, 0.7, 0.5, 0.6),
        )
        return tuple(emission for emission in emissions if emission.style.count)

    @cached_property
    def particle_count(self) -> int:
        """The total number of particles in `emissions`."""
        return sum(emission.style.count for emission in self.emissions)

    def get_scales(self, radius: Any, ops: MathOps) -> tuple[Any, Any]:
        """Return the `detail_scale` and the fireball's `time_scale` for `radius`, in multiples of `unit`."""
        size: Any = radius / max(self.detail_radius, 1e-12) if self.detail_radius else 1.0
        slowdown = self.fireball_slowdown if self.fireball and self.fireball_size else 0
        return ops.maximum(size, 1.0), ops.clip(size**slowdown, *_TIME_SCALE_RANGE)

    def get_total_seconds(self, radius: float) -> float:
        """Return the time until a burst of `radius`, in multiples of `unit`, and its particles have ended."""
        _, time_scale = self.get_scales(radius, SCALAR_OPS)
        lifetimes = [item.style.max_lifetime * time_scale**item.time_exponent for item in self.emissions]
        return float(max([self.seconds * max(time_scale, 1), *lifetimes]))

    def _resolve_particles(self, value: str | ParticleStyle, automatic_style: ParticleStyle) -> ParticleStyle:
        if value not in ("auto", "none"):
            return replace(ParticleStyle.resolve("particles", value), layer="front")
        is_visible = value == "auto" and self.fireball_size and any(automatic_style.opacity_curve)
        return automatic_style if is_visible else ParticleStyle(count=0)

    def _create_particle_style(self, color_positions: tuple[float, ...], **fields: Any) -> ParticleStyle:
        colors = [self.colors[round((len(self.colors) - 1) * position)] for position in color_positions]
        shared: dict[str, Any] = {
            "colors": colors,
            "spread": self.spread,
            "cover": self.cover,
            "color_steps": self.color_steps,
        }
        return ParticleStyle(**shared | fields)

    # fmt: off
    def _create_spark_style(self) -> ParticleStyle:
        # Sparks and streaks start transparent inside a fireball, as if it hid them.
        return self._create_particle_style(
            (0.2, 0.4), count=self.sparks, lifetime=_scale(self.spark_life, self.seconds),
            start_distance=self.spark_start, speed=self.spark_speed,
            drag=convert_retention_to_drag(self.spark_drag), shape="streak", size=self.spark_size,
            stretch=0.022, min_pixels=self.spark_min_pixels, cooling=0.6,
            size_curve=(1, 1 - self.spark_shrink), opacity_curve=(1 - self.fireball, 0.8, 0.6, 0.4, 0.2, 0),
        )

    def _create_streak_style(self) -> ParticleStyle:
        lifetime = max(self.streak_time * self.seconds, 0.002)
        # With about the drag of the sparks, they fall with them.
        drag = min(max(convert_retention_to_drag(self.spark_drag), 1.65 / lifetime), 5 / lifetime)
        speed = min(self.streak_reach * drag / -math.expm1(-drag * lifetime), 1000)
        return self._create_particle_style(
            (0, 0.2, 0.4), count=self.streaks, lifetime=(0.6 * lifetime, lifetime),
            speed=(0.55 * speed, speed), drag=drag, shape="streak", size=(0.025, 0.04),
            stretch=min(0.25 * lifetime, 10), size_curve=(1, 0.6),
            opacity_curve=(1 - self.fireball, 0.85, 0.65, 0),
        )

    def _create_smoke_style(self) -> ParticleStyle:
        size, seconds = self.fireball_size, self.seconds
        colors = [[min(channel + gain, 255) for channel in self.colors[-1]] for gain in (8, 34, 52)]
        return self._create_particle_style(
            (), colors=colors, count=5, lifetime=_scale((1.4, 2.1), seconds), spread=360,
            start_distance=0.1 * size, speed=_scale((0.15, 1), size / seconds), drag=1 / seconds,
            gravity_scale=-0.04, bounce=0, angular_velocity=(-20, 20), shape="puff",
            size=_scale((0.46, 0.6), size), blend="alpha", size_curve=(0.3, 0.85, 1.15, 1.3, 1.35),
            opacity_curve=_scale((0, 0.5, 0.85, 0.7, 0.5, 0), self.fireball * self.smoke * self.cover),
        )

    def _create_debris_style(self) -> ParticleStyle:
        return self._create_particle_style(
            (0.2, 0.4, 0.6, 0.8, 1), count=10, lifetime=_scale((0.9, 1.7), self.seconds),
            speed=_scale((2.2, 5.5), 1 / self.seconds), drag=1.1 / self.seconds, bounce=0.35,
            rotation=(0, 360), angular_velocity=(-540, 540), shape="shard", size=(0.07, 0.18), blend="alpha",
            emission=1, opacity_curve=_scale((1, 1, 1, 1, 1, 0), self.fireball * self.cover),
        )
    # fmt: on


def _scale(values: tuple[float, ...], factor: float) -> tuple[float, ...]:
    return tuple(value * factor for value in values)
