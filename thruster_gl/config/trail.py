"""The parameters of a trail."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

from thruster_gl.config.base import MAX_STOPS, GradientMixin, Style, declare_cover_field, declare_field
from thruster_gl.config.validators import (
    FRACTION,
    BoolValidator,
    GradientValidator,
    NumberValidator,
    PairValidator,
)
from thruster_gl.core.datatypes import RGB

MAX_SEGMENTS_PER_SECOND = 60
"""The maximum rate at which one trail gains segments."""

_SHAPE = "Shape"
_MOTION = "Motion"
_COLOR = "Color"


@dataclass(frozen=True, kw_only=True)
class TrailStyle(Style, GradientMixin):
    """The parameters of a ribbon that follows a nozzle's path. The defaults are those of `trails.GLOW`."""

    kind: ClassVar[str] = "trail"
    key_suggestions: ClassVar[Mapping[str, str]] = {
        "length": "seconds",
        "life": "seconds",
        "alpha": "opacity",
    }

    # fmt: off
    seconds: float = declare_field(_SHAPE, "Lifetime", 1.0, NumberValidator(0.01, 60),
        "The lifetime of each point of the trail, in seconds")
    width: tuple[float, float] = declare_field(
        _SHAPE, "Width", (1.7, 0.35),
        PairValidator(NumberValidator(0, 50), ascending=False, labels=("start", "end")),
        "The width at the nozzle and at the end, as multiples of the thruster's `radius`")
    drift: float = declare_field(_SHAPE, "Exhaust speed", 40.0, NumberValidator(-10_000, 10_000),
        "The speed of each point along the flame, in world units per second")
    softness: float = declare_field(_SHAPE, "Edge softness", 1.0, FRACTION,
        "The fraction of the half width over which the edge fades out")
    turbulence: float = declare_field(_SHAPE, "Turbulence", 0.0, FRACTION,
        "The strength of the noise that distorts the trail and dissolves it with age")
    billow_size: float = declare_field(_SHAPE, "Noise scale", 1.5, NumberValidator(0.1, 20),
        "The size of a noise cell, as a multiple of the thruster's `radius`")

    velocity_inheritance: float = declare_field(_MOTION, "Velocity inheritance", 0.0, FRACTION,
        "The fraction of the nozzle's velocity that each point keeps. 1 is exhaust in a vacuum")
    plume_speed: float = declare_field(_MOTION, "Plume speed", 0.0, NumberValidator(0, 100),
        "The speed along the flame for a ship at rest, in radii per second, if that is more than `drift`")
    gravity_scale: float = declare_field(_MOTION, "Gravity scale", 1.0, NumberValidator(-10, 10),
        "Multiplies the fleet's `gravity`. With a negative value, smoke rises")
    prewarm_speed: float = declare_field(_MOTION, "Prewarm speed", 0.0, NumberValidator(0, 10_000),
        "If it is not 0, a ribbon starts as if its nozzle had already flown for `seconds`: at the speed of "
        "its first step, up to this many world units per second, or at this speed until it moves")

    colors: tuple[RGB, ...] = declare_field(_COLOR, "Colors", (), GradientValidator(0, MAX_STOPS),
        "The gradient from the nozzle to the end. If empty, each point has the flame's color at its "
        "emission")
    opacity: float = declare_field(_COLOR, "Opacity", 1.0, FRACTION,
        "The opacity at the nozzle, at throttle 1")
    fade: float = declare_field(_COLOR, "Fade exponent", 0.8, NumberValidator(0.1, 10),
        "The exponent of the fade-out. 1 is linear, and a larger value fades sooner")
    fade_in: float = declare_field(_COLOR, "Fade-in time", 0.0, FRACTION,
        "The fraction of the lifetime over which a point fades in, so that smoke starts behind the flame")
    core: float = declare_field(_COLOR, "Core intensity", 0.8, FRACTION,
        "The intensity of a white center line, which fades with age")
    glows: bool = declare_field(_COLOR, "Additive", True, BoolValidator(),
        "True blends additively, as light. False uses alpha blending, as smoke")
    # fmt: on

    cover: float = declare_cover_field(1.0)

    @cached_property
    def max_points(self) -> int:
        """The maximum number of points in one thruster's trail, which it reaches in sharp turns."""
        return math.ceil(self.seconds * MAX_SEGMENTS_PER_SECOND)

    @cached_property
    def segments_per_second(self) -> float:
        """The segment rate in straight flight. A short trail needs a higher rate to show its gradient.

        It is the maximum rate divided by a power of two, so that the segments of all styles end together.
        """
        return MAX_SEGMENTS_PER_SECOND / 2.0 ** min(max(round(math.log2(8 * self.seconds)), 0), 3)
