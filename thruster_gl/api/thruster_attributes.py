"""The attributes of a thruster: their declarations, and the properties that do more than access a column."""

import sys
from collections.abc import Mapping
from typing import TypedDict, cast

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
from thruster_gl.config.flame import NO_FLAME, FlameStyle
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
from thruster_gl.simulation.simulation import FlameStyles, Simulation, TrailStyles

_ANY_FINITE = (-sys.float_info.max, sys.float_info.max)


class _HeadingProperty(NumberProperty[Scalar]):
    def write_row(self, simulation: Simulation, row: int, stored: object) -> None:
        self.write_rows(simulation, row, stored)

    def write_rows(self, simulation: Simulation, index: int | BatchIndex, stored: object) -> None:
        simulation.thrusters.heading[index] = cast("FloatArray", stored)
        simulation.apply_heading(index)


class _HeatProperty(NumberProperty[Scalar]):
    def write_row(self, simulation: Simulation, row: int, stored: object) -> None:
        heat = simulation.thrusters.scalar_view.heat
        if heat[row] != stored:
            heat[row] = stored  # type: ignore[call-overload]
            simulation.flames.heat_dirty_rows.add(row)

    def write_rows(self, simulation: Simulation, index: BatchIndex, stored: object) -> None:
        simulation.thrusters.heat[index] = cast("FloatArray", stored)
        simulation.flames.heat_dirty_rows.mark_rows(index)


class _ShieldRadiusProperty(OptionalNumberProperty):
    def read_row(self, simulation: Simulation, row: int) -> float:
        simulation.flames.flush()
        return float(simulation.thrusters.effective_shield_radius[row])

    def read_rows(self, simulation: Simulation, index: BatchIndex) -> object:
        simulation.flames.flush()
        return self.decode_each(simulation.thrusters.effective_shield_radius[index])


class _ThrottleProperty(NumberProperty[Scalar]):
    def encode(self, value: object) -> float:
        return scalar_ops.clip(super().encode(value), 0.0, MAX_THROTTLE)

    def encode_each(self, values: Values) -> object:
        return np.clip(cast("FloatArray", super().encode_each(values)), 0.0, MAX_THROTTLE)


class _PhaseProperty(OptionalNumberProperty):
    def write_row(self, simulation: Simulation, row: int, stored: object) -> None:
        self.write_rows(simulation, row, stored)

    def write_rows(self, simulation: Simulation, index: int | BatchIndex, stored: object) -> None:
        simulation.thrusters.phase[index] = cast("FloatArray", stored)
        simulation.apply_style_and_phase(index)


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

    def write_row(self, simulation: Simulation, row: int, stored: object) -> None:
        if simulation.thrusters.scalar_view.visible[row] != stored:
            super().write_row(simulation, row, stored)
            simulation.apply_visibility(row)

    def write_rows(self, simulation: Simulation, index: BatchIndex, stored: object) -> None:
        super().write_rows(simulation, index, stored)
        simulation.apply_visibility(index)


class _StyleProperty[Input, Output](TypedProperty[Input, Output, tuple[Output, ...]]):
    """A style. Its stored value is the style itself, which the simulation converts to an index."""

    def encode_each(self, values: Values) -> object:
        return [self.encode(value) for value in values]

    def write_row(self, simulation: Simulation, row: int, stored: object) -> None:
        if self.read_row(simulation, row) is not self.decode(stored):
            self.write_rows(simulation, cast("BatchIndex", row), stored)


class _FlameStyleProperty(_StyleProperty[FlameStyle | str | None, FlameStyle | None]):
    def encode(self, value: object) -> FlameStyle:
        return NO_FLAME if value is None else FlameStyle.resolve(self.name, value)

    def decode(self, stored: object) -> object:
        return None if stored is NO_FLAME else stored

    def read_row(self, simulation: Simulation, row: int) -> object:
        return self.decode(simulation.styles.styles[simulation.thrusters.scalar_view.flame_style_index[row]])

    def read_rows(self, simulation: Simulation, index: BatchIndex) -> object:
        return map_distinct_values(
            lambda style_index: self.decode(simulation.styles.styles[style_index]),
            simulation.thrusters.flame_style_index[index],
        )

    def write_rows(self, simulation: Simulation, index: BatchIndex, stored: object) -> None:
        simulation.set_flame_style(index, cast("FlameStyles", stored))


class _TrailStyleProperty(_StyleProperty[TrailStyle | str | None, TrailStyle | None]):
    def encode(self, value: object) -> TrailStyle | None:
        return None if value is None else TrailStyle.resolve(self.name, value)

    def read_row(self, simulation: Simulation, row: int) -> object:
        return simulation.trails.styles.styles.get(simulation.thrusters.scalar_view.trail_style_index[row])

    def read_rows(self, simulation: Simulation, index: BatchIndex) -> object:
        return map_distinct_values(
            simulation.trails.styles.styles.get, simulation.thrusters.trail_style_index[index]
        )

    def write_rows(self, simulation: Simulation, index: BatchIndex, stored: object) -> None:
        simulation.set_trail_style(index, cast("TrailStyles", stored))


class ThrusterAttributes(Handle):
    """A thruster's attributes. Each can be read and set at any time, and reads as the value in effect."""

    __slots__ = ()

    position = VectorProperty[Vec2Like]("The center of the flame's base, in world units with y up.", (0, 0))
    heading = _HeadingProperty("The direction of the ship's nose, in radians counterclockwise from +x.", 0.0)
    velocity = VectorProperty[Vec2Like](
        "The ship's velocity in world units per second. It affects sparks, and does not move the flame.",
        (0, 0),
    )
    radius = NumberProperty[Scalar](
        "The ship's radius, in world units. It limits the flame's half width.", 16, minimum=0
    )
    shield_radius = _ShieldRadiusProperty(
        "The approximate length of the flame, in world units. None selects 3 times `radius`.", minimum=0
    )
    heat = _HeatProperty(
        "Controls the color, length and width. Values outside 0 to 100 look like the nearer limit.",
        0,
        *_ANY_FINITE,
    )
    ideal_heat = NumberProperty[Scalar]("The heat at which the flame is longest.", 60, *_ANY_FINITE)
    rarity = RarityProperty(
        'The tint of a cold flame: "common", "uncommon", "rare", "epic" or a color.', "common"
    )
    color = ColorProperty[ColorLike | None, RGB | None](
        "A team color that replaces the outer color at every heat, or None."
    )
    thrusting = BoolProperty("Whether the engine is on.", True)
    throttle = _ThrottleProperty(
        "Multiplies the length and the spark rate. It is clamped to 0 to 2, and 0 turns the engine off.",
        1.0,
        *_ANY_FINITE,
    )
    phase = _PhaseProperty(
        "The time offset of the flicker, in seconds. None selects one from the fleet's seed."
    )
    style = _FlameStyleProperty(
        "The flame's style: a `FlameStyle`, a preset's name, or None for no flame and no sparks.",
        styles.CLASSIC,
    )
    trail = _TrailStyleProperty("The trail's style: a `TrailStyle`, a preset's name, or None for no trail.")
    visible = _VisibleProperty(
        "False hides the flame, its sparks and new parts of its trail. On a sprite, None follows the "
        "sprite and its lists, and True follows only the sprite."
    )


class GroupOptions(TypedDict, total=False):
    """The keyword arguments of `Fleet.add_many`."""

    velocity: OneOrMany[Vec2Like]
    radius: OneOrMany[Scalar]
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
