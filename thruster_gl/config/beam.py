"""The parameters of a beam: a laser, a plasma stream or a lightning arc."""

from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

from thruster_gl.config.base import GradientMixin, Style, declare_cover_field, declare_field
from thruster_gl.config.particle import ParticleStyle
from thruster_gl.config.validators import FACTOR, FRACTION, GradientValidator, NumberValidator
from thruster_gl.core.datatypes import RGB

_BODY = "Body"
_MOTION = "Motion"
_ARCS = "Arcs"
_ENDS = "Ends"
_POST_EFFECTS = "Post effects"

_LASER_COLORS = ((255, 246, 240), (255, 52, 36), (255, 12, 40))
_SECONDS = NumberValidator(0, 60)


@dataclass(frozen=True, kw_only=True)
class BeamStyle(Style, GradientMixin):
    """The parameters of a beam. The defaults are those of `beams.LASER`."""

    kind: ClassVar[str] = "beam"

    # fmt: off
    colors: tuple[RGB, ...] = declare_field(_BODY, "Colors", _LASER_COLORS, GradientValidator(1, 3),
        "The colors of the core, the fringe and the glow")
    core_width: float = declare_field(_BODY, "Core width", 0.4, FRACTION,
        "The width of the hot core, in widths")
    glow_width: float = declare_field(_BODY, "Glow width", 4.5, FACTOR,
        "The width of the glow, in widths")
    end_width: float = declare_field(_BODY, "End width", 0.9, NumberValidator(0, 4),
        "The width at the target, in widths")
    fade_in: float = declare_field(_BODY, "Fade-in time", 0.05, _SECONDS,
        "The time to reach full intensity, in seconds")
    fade_out: float = declare_field(_BODY, "Fade-out time", 0.18, _SECONDS,
        "The time to disappear, in seconds")

    turbulence: float = declare_field(_MOTION, "Turbulence", 0.45, FRACTION,
        "The strength of the noise in the width and the brightness")
    wavelength: float = declare_field(_MOTION, "Wavelength", 12.0, NumberValidator(0.5, 100),
        "The length of the noise's features and of the path's bends, in widths")
    scroll_speed: float = declare_field(_MOTION, "Scroll speed", 130.0, NumberValidator(-1000, 1000),
        "The speed of the noise toward the target, in widths per second")
    flicker: float = declare_field(_MOTION, "Flicker", 0.15, FRACTION,
        "The strength of the flicker of the whole beam")

    amplitude: float = declare_field(_ARCS, "Amplitude", 0.0, FACTOR,
        "How far the path bends away from a straight line, in widths")
    jaggedness: float = declare_field(_ARCS, "Jaggedness", 0.0, FRACTION,
        "At 0 the path is smooth and the arcs coil around it. At 1 it is jagged and they fork from it")
    strike_rate: float = declare_field(_ARCS, "Strike rate", 0.0, NumberValidator(0, 120),
        "The number of new paths per second")
    arc_width: float = declare_field(_ARCS, "Arc width", 0.0, FRACTION,
        "The width of the two secondary arcs, in widths. 0 draws none")
    arc_distance: float = declare_field(_ARCS, "Arc distance", 1.0, FACTOR,
        "How far the arcs reach from the path, in widths")

    flare_size: float = declare_field(_ENDS, "Source flare radius", 3.5, NumberValidator(0, 20),
        "The radius of the flare at the source, in widths")
    impact_size: float = declare_field(_ENDS, "Impact flare radius", 5.5, NumberValidator(0, 20),
        "The radius of the flare at the impact, in widths")
    spark_rate: float = declare_field(_ENDS, "Spark rate", 70.0, NumberValidator(0, 1000),
        "The number of sparks per second at the impact")

    light: float = declare_field(_POST_EFFECTS, "Light intensity", 1.0, NumberValidator(0, 4),
        "The intensity of the light that the beam and its impact cast. 0 casts none")
    light_size: float = declare_field(_POST_EFFECTS, "Light radius", 20.0, NumberValidator(0, 100),
        "The radius of the light, in widths")
    # fmt: on

    cover: float = declare_cover_field(1.0)

    @cached_property
    def spark_style(self) -> ParticleStyle:
        """The sparks at the impact, whose `radius` is the beam's width."""
        return ParticleStyle(
            shape="streak", colors=self.colors[:2], cooling=0.6, opacity_curve=(1, 1, 0),
            lifetime=(0.2, 0.5), speed=(18, 70), drag=4, spread=230, size=(0.07, 0.14), stretch=0.08,
            min_pixels=0.7, cover=self.cover, color_steps=self.color_steps,
        )  # fmt: skip
