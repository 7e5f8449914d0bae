"""The parameters of a flame and its sparks."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import ClassVar, Self, override

from thruster_gl.config.base import Style, declare_field
from thruster_gl.config.particle import ParticleStyle, convert_retention_to_drag
from thruster_gl.config.validators import (
    FACTOR,
    FRACTION,
    BoolValidator,
    GradientValidator,
    IntegerValidator,
    NumberValidator,
    OptionalColorValidator,
    PairValidator,
)
from thruster_gl.core.datatypes import RGB
from thruster_gl.core.scalar_ops import pack_color
from thruster_gl.limits import MAX_FLICKER_SCALE, MAX_SPARKS_PER_THRUSTER

NO_TINT = -1
"""Stands for None in a column of packed colors."""

NOISE_PERIOD = 256
"""The number of cells after which the shaders' noise repeats, so that its offset can wrap like an angle."""

RARITY_TINTS = {"common": None, "uncommon": (90, 255, 120), "rare": (80, 160, 255), "epic": (200, 100, 255)}
"""The tint of a cold flame, by rarity. The tint for "common" is the style's `common_tint`."""

_COLOR = "Color"
_SIZE = "Size"
_SHAPING = "Shaping"
_THROTTLE = "Throttle response"
_FLICKER = "Flicker"
_CONES = "Cones"
_SPARKS = "Sparks"
_POST_EFFECTS = "Post effects"

_AMPLITUDE = NumberValidator(0, 0.5)
_FREQUENCY = NumberValidator(0, 200)
_ANGLE = NumberValidator(-7, 7)
_SECONDS = NumberValidator(0, 60)
_DISTANCE = NumberValidator(0, 10_000)

_OUTER_COLORS = ((255, 230, 140), (255, 160, 40), (255, 90, 20), (220, 30, 10), (150, 10, 10))
_CORE_COLORS = ((255, 255, 240), (255, 220, 140), (255, 120, 70))
_SPARK_DISTANCE_FIELDS = {"spark_size", "spark_spread", "spark_jitter", "spark_drift"}
_DEFAULT_COMMON_TINT = (255, 200, 60)


@dataclass(frozen=True, kw_only=True)
class FlameStyle(Style):
    """The parameters of a flame and its sparks. The defaults are those of `styles.CLASSIC`."""

    kind: ClassVar[str] = "flame"
    has_flame: ClassVar[bool] = True
    key_suggestions: ClassVar[Mapping[str, str]] = {
        "color": "outer_colors",
        "colors": "outer_colors",
        "length": "reach",
    }

    # fmt: off
    outer_colors: tuple[RGB, ...] = declare_field(
        _COLOR, "Outer colors", _OUTER_COLORS, GradientValidator(5, 5),
        "The outer color at heat 0, half of ideal, ideal, midway from ideal to 100, and 100")
    core_colors: tuple[RGB, ...] = declare_field(_COLOR, "Core colors", _CORE_COLORS, GradientValidator(3, 3),
        "The core color at heat 0, ideal and 100")
    tint_heat: float = declare_field(_COLOR, "Tint end heat", 30.0, NumberValidator(0, 100),
        "The heat at which the rarity tint has faded out")
    common_tint: RGB | None = declare_field(_COLOR, "Common tint", None, OptionalColorValidator(),
        "The tint for common rarity. If unset, it is yellow with the default outer colors and absent "
        "otherwise")

    reach: float = declare_field(_SIZE, "Base length", 0.85, FACTOR,
        "The length at heat 0, as a multiple of `shield_radius`")
    overshoot: float = declare_field(_SIZE, "Length gain", 0.15, FACTOR,
        "The length added between heat 0 and the ideal heat, in the same unit")
    choke: float = declare_field(_SIZE, "Overheat length loss", 0.1, FACTOR,
        "The length lost between the ideal heat and heat 100, in the same unit")
    width: float = declare_field(_SIZE, "Base width", 0.24, FACTOR,
        "The half width at heat 0, as a multiple of `shield_radius`. It is limited to `radius`")
    swell: float = declare_field(_SIZE, "Width gain", 1.0, FACTOR,
        "The fraction by which the width has grown at heat 100")

    rounded_base: float = declare_field(_SHAPING, "Base roundness", 0.0, NumberValidator(0, 2),
        "How far the base curves outward. 0 is flat, and 1 is a semicircle")
    base_taper: float = declare_field(_SHAPING, "Base taper", 0.0, NumberValidator(0, 0.33),
        "The fraction of the length over which the flame widens from a point at the nozzle. It replaces "
        "`rounded_base`")
    bulge: float = declare_field(_SHAPING, "Side curvature", 0.0, FRACTION,
        "How far the sides curve outward")
    softness: float = declare_field(_SHAPING, "Edge softness", 0.0, FRACTION,
        "The fraction of the half width over which the edge fades out")
    diamonds: float = declare_field(_SHAPING, "Shock diamonds", 0.0, FRACTION,
        "The intensity of the shock diamonds")
    diamond_count: int = declare_field(_SHAPING, "Diamond count", 6, IntegerValidator(1, 32),
        "The number of shock diamonds")
    turbulence: float = declare_field(_SHAPING, "Turbulence", 0.0, FRACTION,
        "The strength of the noise that distorts the flame")
    turbulence_detail: float = declare_field(_SHAPING, "Noise frequency", 5.0, NumberValidator(1, 32),
        "The number of noise cells along the flame")
    turbulence_stretch: float = declare_field(_SHAPING, "Noise stretch", 1.0, NumberValidator(0.1, 16),
        "Multiplies the number of noise cells across the flame. Above 1, they become filaments")
    turbulence_speed: float = declare_field(_SHAPING, "Noise speed", 3.0, NumberValidator(0, 20),
        "The speed of the noise, in flame lengths per second")

    spool_up: float = declare_field(_THROTTLE, "Spool-up time", 0.0, _SECONDS,
        "The time to go from throttle 0 to 1, in seconds")
    spool_down: float = declare_field(_THROTTLE, "Spool-down time", 0.0, _SECONDS,
        "The time to go from throttle 1 to 0, in seconds")
    idle: float = declare_field(_THROTTLE, "Idle length", 0.0, FRACTION,
        "The fraction of the length that remains when not thrusting. An idle flame has no sparks")
    flare: float = declare_field(_THROTTLE, "Throttle width", 0.0, FRACTION,
        "How much the throttle affects the width")
    sparks_linger: bool = declare_field(_THROTTLE, "Keep sparks", False, BoolValidator(),
        "Whether live sparks stay visible after the engine stops")

    flicker_amount: float = declare_field(_FLICKER, "Flicker amplitude", 0.12, _AMPLITUDE,
        "The amplitude of the first length wave, as a fraction of the length")
    flicker_speed: float = declare_field(_FLICKER, "Flicker speed", 12.0, _FREQUENCY,
        "The frequency of the first length wave, in radians per second")
    shimmer_amount: float = declare_field(_FLICKER, "Shimmer amplitude", 0.06, _AMPLITUDE,
        "The amplitude of the second length wave, as a fraction of the length")
    shimmer_ratio: float = declare_field(_FLICKER, "Shimmer speed ratio", 1.7, FACTOR,
        "The frequency of the second length wave, as a multiple of `flicker_speed`")
    shimmer_phase: float = declare_field(_FLICKER, "Shimmer phase", 2.0, _ANGLE,
        "The phase of the second length wave, in radians")
    second_amount: float = declare_field(_FLICKER, "Second cone amplitude", 0.1, _AMPLITUDE,
        "The amplitude of an extra wave on the second cone, as a fraction of its length")
    second_speed: float = declare_field(_FLICKER, "Second cone speed", 18.0, _FREQUENCY,
        "The frequency of the second cone's wave, in radians per second")
    second_phase: float = declare_field(_FLICKER, "Second cone phase", 2.0, _ANGLE,
        "The phase of the second cone's wave, in radians")

    glow_length: float = declare_field(_CONES, "Glow length", 1.0, FACTOR,
        "The length of the glow, as a multiple of the flame's")
    glow_width: float = declare_field(_CONES, "Glow width", 1.5, FACTOR,
        "The width of the glow, as a multiple of the flame's")
    glow_alpha: float = declare_field(_CONES, "Glow opacity", 0.18, FRACTION,
        "The alpha of the glow at its base")
    main_alpha: float = declare_field(_CONES, "Main cone opacity", 0.9, FRACTION,
        "The alpha of the main cone at its base")
    core_length: float = declare_field(_CONES, "Core length", 0.45, FACTOR,
        "The length of the core, as a multiple of the flame's")
    core_width: float = declare_field(_CONES, "Core width", 0.5, FACTOR,
        "The width of the core, as a multiple of the flame's")
    core_alpha: float = declare_field(_CONES, "Core opacity", 1.0, FRACTION,
        "The alpha of the core at its base")
    second_length: float = declare_field(_CONES, "Second cone length", 0.8, FACTOR,
        "The length of the second cone, as a multiple of the flame's")
    second_width: float = declare_field(_CONES, "Second cone width", 0.7, FACTOR,
        "The width of the second cone, as a multiple of the flame's")
    second_alpha: float = declare_field(_CONES, "Second cone opacity", 0.5, FRACTION,
        "The alpha of the second cone at its base")

    spark_rate: float = declare_field(_SPARKS, "Spawn rate", 35.0, NumberValidator(0, 100_000),
        "The number of sparks spawned per second at throttle 1")
    spark_burst: float = declare_field(_SPARKS, "Max spawns per update", 3.0, NumberValidator(2, 1000),
        "The maximum number of spawns in one update. Above 35 sparks per second, it scales with the rate")
    max_sparks: int = declare_field(
        _SPARKS, "Max live sparks", 30, IntegerValidator(0, MAX_SPARKS_PER_THRUSTER),
        "The maximum number of live sparks per thruster")
    spark_life: tuple[float, float] = declare_field(
        _SPARKS, "Lifetime", (0.1, 0.3), PairValidator(NumberValidator(0.001, 3600)),
        "The range of a spark's lifetime, in seconds")
    spark_size: tuple[float, float] = declare_field(
        _SPARKS, "Radius", (1.0, 2.5), PairValidator(NumberValidator(0, 1000)),
        "The range of a spark's initial radius, in world units")
    spark_along: tuple[float, float] = declare_field(
        _SPARKS, "Spawn range", (0.3, 0.9), PairValidator(FRACTION),
        "The range of the spawn position along the flame: 0 is the base, and 1 is the tip")
    spark_spread: float = declare_field(_SPARKS, "Spawn width", 3.0, _DISTANCE,
        "The maximum lateral spawn offset at the base, in world units")
    spark_jitter: float = declare_field(_SPARKS, "Lateral speed", 20.0, _DISTANCE,
        "The maximum lateral speed, in world units per second")
    spark_drift: float = declare_field(_SPARKS, "Exhaust speed", 10.0, NumberValidator(-10_000, 10_000),
        "The initial speed along the flame, in world units per second")
    spark_ship_radius: float = declare_field(_SPARKS, "Reference ship radius", 0.0, NumberValidator(0, 1000),
        "Spark sizes and speeds are multiplied by `radius` divided by this value. 0 disables the scaling")
    spark_inherit: float = declare_field(_SPARKS, "Velocity inheritance", 0.2, FRACTION,
        "The fraction of the ship's velocity that a spark inherits")
    spark_drag: float = declare_field(_SPARKS, "Speed retention", 0.5, FRACTION,
        "The fraction of a spark's speed that remains after one second")
    spark_brighten: float = declare_field(_SPARKS, "Extra brightness", 30.0, NumberValidator(0, 255),
        "The value added to each channel of the outer color to give the spark color")
    spark_shrink: float = declare_field(_SPARKS, "Shrinkage", 0.5, FRACTION,
        "The fraction of a spark's radius that it loses over its lifetime")
    spark_min_pixels: float = declare_field(_SPARKS, "Min radius", 0.5, NumberValidator(0, 8),
        "The minimum drawn radius, in pixels")
    spark_stretch: float = declare_field(_SPARKS, "Streak length", 0.0, NumberValidator(0, 1),
        "The length of a soft streak, as the seconds in which the spark covers it. 0 draws hard discs")
    spark_cooling: float = declare_field(_SPARKS, "Cooling", 0.0, FRACTION,
        "How much whiter a spark is at birth, and how much deeper its color is at death")

    light: float = declare_field(_POST_EFFECTS, "Light intensity", 1.0, NumberValidator(0, 4),
        "The intensity of the light that the flame casts. 0 casts none")
    light_size: float = declare_field(_POST_EFFECTS, "Light radius", 1.8, NumberValidator(0, 20),
        "The radius of the light, as a multiple of the flame's length")
    haze: float = declare_field(_POST_EFFECTS, "Heat haze", 1.0, NumberValidator(0, 4),
        "The strength of the heat haze behind the flame. It scrolls at `turbulence_speed`")
    # fmt: on

    @classmethod
    @override
    def from_dict(cls, values: Mapping[str, object], directory: Path | None = None) -> Self:
        """Create a style from the keys and values of a style file.

        With the base "standard", the spark distances that a file sets are in world units, unless it also
        sets `spark_ship_radius`.
        """
        if str(values.get("base")).lower() == "standard" and values.keys() & _SPARK_DISTANCE_FIELDS:
            values = {"spark_ship_radius": 0, **values}
        return super().from_dict(values, directory)

    @cached_property
    def spark_style(self) -> ParticleStyle:
        """The motion and appearance of the sparks. The flame determines how they spawn."""
        return ParticleStyle(
            drag=self.spark_drag_rate,
            shape="streak" if self.spark_stretch else "disc",
            stretch=self.spark_stretch,
            min_pixels=self.spark_min_pixels,
            cooling=self.spark_cooling,
            size_curve=(1, 1 - self.spark_shrink),
            cover=self.cover,
            color_steps=self.color_steps,
        )

    @cached_property
    def spark_drag_rate(self) -> float:
        """`spark_drag` as the `drag` of a particle style."""
        return convert_retention_to_drag(self.spark_drag)

    @cached_property
    def spark_ranges(self) -> tuple[tuple[float, float], ...]:
        """The ranges of a new spark's axial position, lateral offset, lateral speed, lifetime and radius."""
        lateral_offsets = (-self.spark_spread, self.spark_spread)
        lateral_speeds = (-self.spark_jitter, self.spark_jitter)
        return self.spark_along, lateral_offsets, lateral_speeds, self.spark_life, self.spark_size

    @cached_property
    def wave_frequencies(self) -> tuple[float, ...]:
        """The radians per second of the flicker, the shimmer, the second cone's wave and the noise offset."""
        noise_frequency = self.turbulence_speed * self.turbulence_detail * (math.tau / NOISE_PERIOD)
        return self.flicker_speed, self.flicker_speed * self.shimmer_ratio, self.second_speed, noise_frequency

    @cached_property
    def spawn_rate(self) -> float:
        """`spark_rate`, or 0 if `max_sparks` allows no sparks."""
        return self.spark_rate if self.max_sparks else 0.0

    @cached_property
    def packed_common_tint(self) -> int:
        """The packed tint for common rarity, or `NO_TINT`. Yellow suits only the default colors."""
        tint = self.common_tint or (_DEFAULT_COMMON_TINT if self.outer_colors == _OUTER_COLORS else None)
        return pack_color(tint) if tint else NO_TINT

    @cached_property
    def is_shaped(self) -> bool:
        """Whether the cones differ from plain triangles, and so need the longer fragment shader."""
        return any(
            (self.rounded_base, self.base_taper, self.bulge, self.softness, self.turbulence, self.diamonds)
        )

    @cached_property
    def max_cone_length(self) -> float:
        """The length of the longest cone, as a multiple of the flame's."""
        return max(1.0, self.glow_length, self.core_length, self.second_length)

    @cached_property
    def max_cone_width(self) -> float:
        """The width of the widest cone, as a multiple of the flame's."""
        return max(1.0, self.glow_width, self.core_width, self.second_width)

    @cached_property
    def max_length_factor(self) -> float:
        """An upper bound on the drawn length with turbulence, as a multiple of the flickering length."""
        return self.max_cone_length * (1 + self.second_amount * MAX_FLICKER_SCALE) * (1 + self.turbulence)


class _NoFlameStyle(FlameStyle):
    """The class of `NO_FLAME`, which makes it unequal to any style that a user creates."""

    has_flame: ClassVar[bool] = False

    def __reduce__(self) -> str:
        """Copy and pickle the instance by name, because it is compared by identity."""
        return "NO_FLAME"


NO_FLAME: FlameStyle = _NoFlameStyle(reach=0, overshoot=0, choke=0, spark_rate=0, max_sparks=0)
"""The stored value of `style = None`: a flame of length 0 without sparks, so kernels need no special case."""
