"""The parameters of particles: their emission, motion and appearance."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from math import ceil, log, radians, tau
from typing import ClassVar, Literal

from thruster_gl.config.base import MAX_STOPS, GradientMixin, Style, declare_field
from thruster_gl.config.texture import TextureData, TextureLike, load_texture
from thruster_gl.config.validators import (
    FRACTION,
    BoolValidator,
    ChoiceValidator,
    CurveValidator,
    GradientValidator,
    IntegerValidator,
    NumberValidator,
    PairValidator,
    TextureValidator,
)
from thruster_gl.core.datatypes import RGB
from thruster_gl.core.scalar_ops import pack_color
from thruster_gl.limits import MAX_PARTICLES

_SHAPES = ("disc", "streak", "glow", "puff", "shard")  # in the order of particle_params.glsl

_EMISSION = "Emission"
_MOTION = "Motion"
_IMAGE = "Image"
_LIFETIME = "Over the lifetime"
_BLENDING = "Blending"

_RADII = NumberValidator(0, 1000)
_DEGREES = NumberValidator(-36_000, 36_000)


@dataclass(frozen=True, kw_only=True)
class ParticleStyle(Style, GradientMixin):
    """The parameters of particles. Distances are in multiples of the `radius` of the emitter.

    The defaults are white, additive points of light.
    """

    kind: ClassVar[str] = "particles"
    key_suggestions: ClassVar[Mapping[str, str]] = {"image": "texture", "seconds": "lifetime"}
    texture_rect: ClassVar[tuple[int, ...]] = (0, 0, 0, 0)  # each pool substitutes the one in its atlas

    # fmt: off
    rate: float = declare_field(_EMISSION, "Rate", 60.0, NumberValidator(0, MAX_PARTICLES),
        "The number of particles that a thruster emits per second at throttle 1")
    count: int = declare_field(_EMISSION, "Count", 40, IntegerValidator(0, MAX_PARTICLES),
        "The default number of particles of `emit`")
    lifetime: tuple[float, float] = declare_field(
        _EMISSION, "Lifetime", (0.5, 1.0), PairValidator(NumberValidator(0.0001, 3600)),
        "The range of the lifetime, in seconds")
    spread: float = declare_field(_EMISSION, "Cone angle", 30.0, NumberValidator(0, 360),
        "The full angle of the emission cone, in degrees")
    start_distance: float = declare_field(_EMISSION, "Start distance", 0.0, _RADII,
        "How far along its direction a particle starts, in radii")
    spawn_radius: float = declare_field(_EMISSION, "Spawn radius", 0.0, _RADII,
        "The maximum random offset of the start position, in radii")

    speed: tuple[float, float] = declare_field(_MOTION, "Speed", (2.0, 4.0), PairValidator(_RADII),
        "The range of the initial speed, in radii per second")
    inherit_velocity: float = declare_field(_MOTION, "Velocity inheritance", 0.0, FRACTION,
        "The fraction of a thruster's velocity that its particles inherit. Drag does not act on it")
    drag: float = declare_field(_MOTION, "Drag", 0.0, NumberValidator(0, 1000),
        "After t seconds, the speed has been multiplied by exp(-drag * t)")
    gravity_scale: float = declare_field(_MOTION, "Gravity scale", 1.0, NumberValidator(-100, 100),
        "Multiplies the fleet's `gravity`. Below 0, particles rise")
    bounce: float = declare_field(_MOTION, "Bounce", 0.45, FRACTION,
        "The fraction of its speed toward the collision plane that a particle keeps in a bounce")
    rotation: tuple[float, float] = declare_field(_MOTION, "Rotation", (0.0, 0.0), PairValidator(_DEGREES),
        "The range of the initial rotation, in degrees clockwise")
    angular_velocity: tuple[float, float] = declare_field(
        _MOTION, "Angular velocity", (0.0, 0.0), PairValidator(_DEGREES),
        "The range of the angular velocity, in degrees per second clockwise")

    texture: TextureLike | None = declare_field(_IMAGE, "Texture", None, TextureValidator(),
        "The image of a particle, which replaces `shape`. `colors` multiply it")
    pixelated: bool = declare_field(_IMAGE, "Pixelated", False, BoolValidator(),
        "Whether a magnified texture keeps sharp texels")
    shape: str = declare_field(_IMAGE, "Shape", "glow", ChoiceValidator(_SHAPES),
        "The procedural image: a hard disc, a streak along the velocity, a soft glow, a shaded puff that "
        "erodes, or a tumbling shard")
    size: tuple[float, float] = declare_field(_IMAGE, "Radius", (0.2, 0.4), PairValidator(_RADII),
        "The range of the initial radius, in radii. For a texture, it is half of the longer side")
    stretch: float = declare_field(_IMAGE, "Streak length", 0.05, NumberValidator(0, 10),
        "The length of a streak, or of a glowing puff's tail, as the seconds in which the particle covers it")
    min_pixels: float = declare_field(_IMAGE, "Min radius", 0.0, NumberValidator(0, 8),
        "The minimum drawn radius, in pixels")

    colors: tuple[RGB, ...] = declare_field(
        _LIFETIME, "Colors", ((255, 255, 255),), GradientValidator(1, MAX_STOPS),
        "The colors from birth to death. With a `color` argument, only their brightness is used")
    cooling: float = declare_field(_LIFETIME, "Cooling", 0.0, FRACTION,
        "How much whiter the color is at birth, and how much deeper at death")
    size_curve: tuple[float, ...] = declare_field(
        _LIFETIME, "Size curve", (1.0,), CurveValidator(NumberValidator(0, 100), MAX_STOPS),
        "Multiplies the radius, from birth to death")
    opacity_curve: tuple[float, ...] = declare_field(
        _LIFETIME, "Opacity curve", (1.0, 0.0), CurveValidator(FRACTION, MAX_STOPS),
        "The opacity, from birth to death")

    blend: str = declare_field(_BLENDING, "Blend mode", "additive", ChoiceValidator(("additive", "alpha")),
        "Whether particles add light, or are composited over the background and each other")
    emission: float = declare_field(_BLENDING, "Emission", 0.0, FRACTION,
        "How much the bright colors of alpha-blended particles glow, as fire does. Additive ones always do")
    layer: Literal["back", "front"] = declare_field(
        _BLENDING, "Layer", "front", ChoiceValidator(("back", "front")),
        "Whether particles are drawn behind the ships or in front of them")
    # fmt: on

    texture_data: TextureData | None = field(init=False, repr=False)  # compared in place of `texture`

    def __post_init__(self) -> None:
        super().__post_init__()
        object.__setattr__(self, "texture_data", None if self.texture is None else load_texture(self.texture))

    @cached_property
    def spawn_ranges(self) -> tuple[tuple[float, float], ...]:
        """The ranges of the random values in the spawn kernel of `SpawningPool`."""
        scatter_ranges = (0.0, self.spawn_radius**2), (0.0, tau)
        return self.speed, self.lifetime, self.size, (-1.0, 1.0), *scatter_ranges, (0.0, 0.999)

    @cached_property
    def motion(self) -> tuple[float, float]:
        """The fields on which a step of the motion depends."""
        return self.drag, self.gravity_scale

    @cached_property
    def half_spread(self) -> float:
        """Half of `spread`, in radians."""
        return radians(self.spread / 2)

    @cached_property
    def max_lifetime(self) -> float:
        """The upper end of `lifetime`."""
        return self.lifetime[1]

    @cached_property
    def max_live_count(self) -> int:
        """An upper bound on the number of live particles of one thruster, at the highest throttle."""
        return ceil(2 * self.rate * self.max_lifetime)

    @cached_property
    def packed_color(self) -> int:
        """The first of `colors`, packed."""
        return pack_color(self.colors[0])

    @cached_property
    def max_size_factor(self) -> float:
        """The distance to its farthest corner at any age, as a multiple of the initial radius."""
        return 2 * max(self.size_curve)

    # The fields in the form that the shaders read

    @cached_property
    def shape_index(self) -> int:
        """The index of `shape`, or the one after the last for a texture."""
        return len(_SHAPES) if self.texture_data else _SHAPES.index(self.shape)

    @cached_property
    def is_alpha_blended(self) -> bool:
        """Whether `blend` is "alpha"."""
        return self.blend == "alpha"

    @cached_property
    def curves(self) -> tuple[tuple[float, float], ...]:
        """The pairs of `size_curve` and `opacity_curve`, each padded to `MAX_STOPS` with its last value."""
        sizes, opacities = (curve + curve[-1:] * MAX_STOPS for curve in (self.size_curve, self.opacity_curve))
        return tuple(zip(sizes[:MAX_STOPS], opacities[:MAX_STOPS], strict=True))

    @cached_property
    def curve_lengths(self) -> tuple[int, int]:
        """The number of points in `size_curve` and in `opacity_curve`."""
        return len(self.size_curve), len(self.opacity_curve)


def convert_retention_to_drag(retention: float) -> float:
    """Return the `drag` that leaves the fraction `retention` of a speed after one second."""
    return abs(log(max(retention, 1e-300)))
