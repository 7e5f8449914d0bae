"""The attributes of a thruster: their declarations, and the properties that do more than access a column."""

import sys
from collections.abc import Callable, Mapping
from typing import Any, TypedDict, cast

import numpy as np

from thruster_gl import styles
from thruster_gl.api.properties import (
    BoolProperty,
    ColorProperty,
    Handle,
    NumberProperty,
    OptionalNumberProperty,
    Property,
    RarityProperty,
    TypedProperty,
    Values,
    VectorProperty,
    map_distinct_values,
)
from thruster_gl.config.base import Style
from thruster_gl.config.flame import NO_FLAME, FlameStyle
from thruster_gl.config.particle import ParticleStyle
from thruster_gl.config.registry import StyleRegistry
from thruster_gl.config.trail import TrailStyle
from thruster_gl.core import scalar_ops
from thruster_gl.core.datatypes import (
    RGB,
    Array,
    BoolLike,
    ColorLike,
    FloatArray,
    OneOrMany,
    Scalar,
    Vec2Like,
)
from thruster_gl.core.ops import BatchIndex
from thruster_gl.core.validation import format_suggestion, validate_bool
from thruster_gl.simulation.flames import AUTO_VISIBILITY, MAX_THROTTLE
from thruster_gl.simulation.simulation import Simulation

_ANY_FINITE = (-sys.float_info.max, sys.float_info.max)


def _mark_heat_dirty(simulation: Simulation, rows: int | BatchIndex) -> None:
    simulation.flames.heat_dirty_rows.mark_rows(rows)


def _mark_throttle_dirty(simulation: Simulation, rows: int | BatchIndex) -> None:
    simulation.flames.throttle_dirty_rows.mark_rows(rows)


class _DerivedSizeProperty(OptionalNumberProperty):
    """A size that reads as the value in effect, which is in the column `effective_<name>`."""

    def read_row(self, simulation: Simulation, row: int) -> float:
        return float(self._get_column(simulation)[row])

    def read_rows(self, simulation: Simulation, index: BatchIndex) -> object:
        return self.decode_each(self._get_column(simulation)[index])

    def _get_column(self, simulation: Simulation) -> Array:
        simulation.flames.flush()
        return cast("Array", getattr(simulation.thrusters, f"effective_{self.name}"))


class _ThrottleProperty(NumberProperty[Scalar]):
    def encode(self, value: object) -> float:
        return scalar_ops.clip(super().encode(value), 0.0, MAX_THROTTLE)

    def encode_each(self, values: Values) -> object:
        return np.clip(cast("FloatArray", super().encode_each(values)), 0.0, MAX_THROTTLE)

    def read_row(self, simulation: Simulation, row: int) -> object:
        simulation.flames.thrust_allocator.sync_throttles(row)
        return super().read_row(simulation, row)

    def read_rows(self, simulation: Simulation, index: BatchIndex) -> object:
        simulation.flames.thrust_allocator.sync_throttles(index)
        return super().read_rows(simulation, index)

    def write_row(self, simulation: Simulation, row: int, stored: object) -> None:
        simulation.flames.thrust_allocator.sync_throttles(row)
        super().write_row(simulation, row, stored)

    def write_rows(self, simulation: Simulation, index: BatchIndex, stored: object) -> None:
        simulation.flames.thrust_allocator.sync_throttles(index)
        super().write_rows(simulation, index, stored)


class _VisibleProperty(TypedProperty[BoolLike | None, bool | None, tuple[bool | None, ...]]):
    def encode(self, value: object) -> int:
        return AUTO_VISIBILITY if value is None else int(validate_bool(self.name, value))

    def decode(self, stored: object) -> bool | None:
        return None if stored == AUTO_VISIBILITY else bool(stored)

    def decode_each(self, stored: Array) -> object:
        return map_distinct_values(self.decode, stored)

    def encode_each(self, values: Values) -> object:
        is_mask = isinstance(values, np.ndarray) and values.dtype == bool and values.ndim == 1
        return values if is_mask else super().encode_each(values)


class _StyleProperty[Input, Output](TypedProperty[Input, Output, tuple[Output, ...]]):
    """A style or None. Its stored value is the style itself, which `set_style` converts to an index."""

    def __init__(
        self,
        doc: str,
        style_class: type[Style],
        get_registry: Callable[[Simulation], StyleRegistry[Any]],
        set_style: Callable[[Simulation, int | BatchIndex, Any], None],
        default: Style | None = None,
        stored_none: Style | None = None,
    ) -> None:
        super().__init__(doc, default)
        self._style_class = style_class
        self._column_name = f"{style_class.kind}_style_index"
        self._get_registry = get_registry
        self._set_style = set_style
        self._stored_none = stored_none

    def encode(self, value: object) -> Style | None:
        return self._stored_none if value is None else self._style_class.resolve(self.name, value)

    def encode_each(self, values: Values) -> object:
        return [self.encode(value) for value in values]

    def decode(self, stored: object) -> object:
        return None if stored is self._stored_none else stored

    def read_row(self, simulation: Simulation, row: int) -> object:
        style_index = getattr(simulation.thrusters.scalar_view, self._column_name)[row]
        return self.decode(self._get_registry(simulation).styles.get(style_index))

    def read_rows(self, simulation: Simulation, index: BatchIndex) -> object:
        get_style = self._get_registry(simulation).styles.get
        style_indices = getattr(simulation.thrusters, self._column_name)[index]
        return map_distinct_values(lambda style_index: self.decode(get_style(style_index)), style_indices)

    def write_row(self, simulation: Simulation, row: int, stored: object) -> None:
        if self.read_row(simulation, row) is not self.decode(stored):
            self._set_style(simulation, row, stored)

    def write_rows(self, simulation: Simulation, index: BatchIndex, stored: object) -> None:
        self._set_style(simulation, index, stored)


class ThrusterAttributes(Handle):
    """A thruster's attributes. Each can be read and set at any time, and reads as the value in effect."""

    __slots__ = ()

    position = VectorProperty[Vec2Like](
        "The center of the flame's base, in world units with y up.", (0, 0), on_write=None
    )
    heading = NumberProperty[Scalar](
        "The direction of the ship's nose, in radians counterclockwise from +x.",
        0.0,
        on_write=Simulation.apply_heading,
    )
    velocity = VectorProperty[Vec2Like](
        "The ship's velocity in world units per second. It affects sparks, and does not move the flame.",
        (0, 0),
        on_write=None,
    )
    radius = NumberProperty[Scalar](
        "The ship's radius, in world units. It limits the flame's half width.", 16, minimum=0
    )
    length = _DerivedSizeProperty(
        "The main cone's length in world units, at throttle 1 and the ideal heat. It overrides "
        "`shield_radius`. None derives it from that.",
        minimum=0,
    )
    shield_radius = _DerivedSizeProperty(
        "The size in world units that the style's length and width multiply. None selects 3 times `radius`.",
        minimum=0,
    )
    heat = NumberProperty[Scalar](
        "Controls the color, length and width. Values outside 0 to 100 look like the nearer limit.",
        0,
        *_ANY_FINITE,
        on_write=_mark_heat_dirty,
    )
    ideal_heat = NumberProperty[Scalar]("The heat at which the flame is longest.", 60, *_ANY_FINITE)
    rarity = RarityProperty(
        'The tint of a cold flame: "common", "uncommon", "rare", "epic" or a color.', "common"
    )
    color = ColorProperty[ColorLike | None, RGB | None](
        "A team color that replaces the outer color at every heat, or None."
    )
    thrusting = BoolProperty("Whether the engine is on.", True, on_write=_mark_throttle_dirty)
    throttle = _ThrottleProperty(
        "Multiplies the length and the spark rate. It is clamped to 0 to 2, and 0 turns the engine off.",
        1.0,
        *_ANY_FINITE,
        on_write=_mark_throttle_dirty,
    )
    phase = OptionalNumberProperty(
        "The time offset of the flicker, in seconds. None selects one from the fleet's seed.",
        on_write=Simulation.apply_style_and_phase,
    )
    style = _StyleProperty[FlameStyle | str | None, FlameStyle | None](
        "The flame's style: a `FlameStyle`, a preset's name, or None for no flame and no sparks.",
        FlameStyle,
        lambda simulation: simulation.styles,
        Simulation.set_flame_style,
        styles.CLASSIC,
        NO_FLAME,
    )
    trail = _StyleProperty[TrailStyle | str | None, TrailStyle | None](
        "The trail's style: a `TrailStyle`, a preset's name, or None for no trail.",
        TrailStyle,
        lambda simulation: simulation.trails.styles,
        Simulation.set_trail_style,
    )
    particles = _StyleProperty[ParticleStyle | str | None, ParticleStyle | None](
        "The particles that leave the nozzle: a `ParticleStyle`, a preset's name, or None.",
        ParticleStyle,
        lambda simulation: simulation.particle_emitter.styles,
        Simulation.set_particle_style,
    )
    visible = _VisibleProperty(
        "False hides the flame, its sparks and new parts of its trail. On a sprite, None follows the "
        "sprite and its lists, and True follows only the sprite.",
        on_write=Simulation.apply_visibility,
    )


class GroupOptions(TypedDict, total=False):
    """The keyword arguments of `Fleet.add_many`."""

    velocity: OneOrMany[Vec2Like]
    radius: OneOrMany[Scalar]
    length: OneOrMany[Scalar | None]
    shield_radius: OneOrMany[Scalar | None]
    heat: OneOrMany[Scalar]
    ideal_heat: OneOrMany[Scalar]
    rarity: OneOrMany[ColorLike]
    color: OneOrMany[ColorLike | None]
    thrusting: OneOrMany[BoolLike]
    throttle: OneOrMany[Scalar]
    phase: OneOrMany[Scalar | None]
    style: OneOrMany[FlameStyle | str | None]
    trail: OneOrMany[TrailStyle | str | None]
    particles: OneOrMany[ParticleStyle | str | None]
    visible: OneOrMany[BoolLike | None]


def get_declared_properties(handle_class: type[Handle]) -> dict[str, Property]:
    """Return the properties that are declared in the body of `handle_class`, by name."""
    return {name: member for name, member in vars(handle_class).items() if isinstance(member, Property)}


def check_keywords(arguments: Mapping[str, object], properties: Mapping[str, Property]) -> None:
    """Raise `TypeError` if a keyword of `arguments` is not the name of one of `properties`."""
    for name in arguments.keys() - properties.keys():
        raise TypeError(f"a thruster has no attribute {name!r}{format_suggestion(name, properties)}")


PROPERTIES = get_declared_properties(ThrusterAttributes)
DEFAULT_STORED_VALUES = {name: prop.encode(prop.default) for name, prop in PROPERTIES.items()}
