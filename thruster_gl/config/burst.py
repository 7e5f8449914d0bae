"""The parameters of a burst: an explosion, an impact or a shield hit."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

from thruster_gl.config.base import (
    MAX_STOPS,
    GradientMixin,
    Style,
    declare_cover_field,
    declare_field,
)
from thruster_gl.config.particle import ParticleStyle, convert_retention_to_drag
from thruster_gl.config.validators import (
    FACTOR,
    FRACTION,
    BoolValidator,
    GradientValidator,
    IntegerValidator,
    NumberValidator,
    PairValidator,
)
from thruster_gl.core.datatypes import RGB
from thruster_gl.limits import MAX_SPARKS_PER_THRUSTER

_GENERAL = "General"
_FLASH = "Flash"
_FIREBALL = "Fireball"
_RING = "Shock ring"
_RIPPLE = "Ripple"
_STREAKS = "Streaks"
_SPARKS = "Sparks"
_POST_EFFECTS = "Post effects"

_DURATION_FRACTION = NumberValidator(0.01, 1)
_FIRE_COLORS = ((255, 250, 225), (255, 215, 85), (255, 140, 26), (225, 66, 14), (120, 36, 22), (58, 52, 52))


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

    flash: float = declare_field(_FLASH, "Flash intensity", 1.0, FRACTION,
        "The intensity of the initial flash")
    flash_size: float = declare_field(_FLASH, "Flash radius", 2.8, FACTOR,
        "The radius of the flash, in burst radii")
    flash_time: float = declare_field(_FLASH, "Flash duration", 0.16, _DURATION_FRACTION,
        "The duration of the flash, as a fraction of `seconds`")
    rays: float = declare_field(_FLASH, "Rays", 0.4, FRACTION,
        "How much of the flash consists of rays. They lie within `spread`")

    fireball: float = declare_field(_FIREBALL, "Fireball intensity", 1.0, FRACTION,
        "The intensity of the fireball")
    fireball_size: float = declare_field(_FIREBALL, "Fireball radius", 1.6, FACTOR,
        "The final radius of the fireball, in burst radii")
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

    light: float = declare_field(_POST_EFFECTS, "Light intensity", 1.0, NumberValidator(0, 4),
        "The intensity of the light that the burst casts. 0 casts none")
    light_size: float = declare_field(_POST_EFFECTS, "Light radius", 8.0, NumberValidator(0, 40),
        "The radius of the light, in burst radii")
    haze: float = declare_field(_POST_EFFECTS, "Shock wave", 1.0, NumberValidator(0, 4),
        "The strength of the refraction on the shock ring")
    # fmt: on

    cover: float = declare_cover_field(1.0)

    @cached_property
    def spark_style(self) -> ParticleStyle:
        """The style of the sparks. Their colors are from the hot half of `colors`."""
        last_index = len(self.colors) - 1
        return ParticleStyle(
            lifetime=(self.spark_life[0] * self.seconds, self.spark_life[1] * self.seconds),
            spread=self.spread,
            start_distance=self.spark_start,
            speed=self.spark_speed,
            drag=convert_retention_to_drag(self.spark_drag),
            shape="disc",
            size=self.spark_size,
            min_pixels=self.spark_min_pixels,
            colors=(self.colors[round(last_index * 0.2)], self.colors[round(last_index * 0.4)]),
            size_curve=(1, 1 - self.spark_shrink),
            cover=self.cover,
            color_steps=self.color_steps,
        )
