"""The handles that `attach` and `attach_all` return, and the attributes that only they have."""

import math
from collections.abc import Iterator, Mapping
from typing import Any, NoReturn, TypedDict, cast, override

from thruster_gl import styles
from thruster_gl.api.handles import RemovedError, Thruster
from thruster_gl.api.properties import NumberProperty, Property, TypedProperty, VectorProperty
from thruster_gl.api.thruster_attributes import (
    DEFAULT_STORED_VALUES,
    PROPERTIES,
    ThrusterAttributes,
    check_keywords,
    get_declared_properties,
)
from thruster_gl.arcade.attachments import AttachmentGroup, AttachmentRegistry
from thruster_gl.arcade.sprite_geometry import NozzleSettings
from thruster_gl.config.flame import FlameStyle
from thruster_gl.config.layout import FACINGS, Facing
from thruster_gl.config.particle import ParticleStyle
from thruster_gl.config.trail import TrailStyle
from thruster_gl.core.array_ops import get_row_numbers
from thruster_gl.core.datatypes import BoolLike, ColorLike, Point, Scalar, Vec2Like
from thruster_gl.core.ops import BatchIndex
from thruster_gl.core.validation import validate_choice
from thruster_gl.simulation.simulation import Simulation


class AttachOptions(TypedDict, total=False):
    """The keyword arguments of `attach` and `attach_all`."""

    facing: Facing
    offset: Vec2Like | None
    angle: Scalar
    size: Scalar
    aim: Scalar | None
    velocity: Vec2Like | None
    radius: Scalar | None
    length: Scalar | None
    shield_radius: Scalar | None
    heat: Scalar
    ideal_heat: Scalar
    rarity: ColorLike
    color: ColorLike | None
    thrusting: BoolLike
    throttle: Scalar
    phase: Scalar | None
    style: FlameStyle | str | None
    trail: TrailStyle | str | None
    particles: ParticleStyle | str | None
    visible: BoolLike | None


class FollowsSpriteError(AttributeError, ValueError):
    """Raised when `position` or `heading` is set on an attached thruster, or is passed to `attach`."""


def _get_registry(simulation: Simulation) -> AttachmentRegistry:
    return cast("AttachmentRegistry", simulation.owner)


class _NozzleProperty[Input, Output](TypedProperty[Input, Output, NoReturn]):
    """A field of `NozzleSettings`, which is validated and converted by another property."""

    def __init__(self, converter: Property) -> None:
        super().__init__(converter.__doc__ or "")
        self._converter = converter

    @override
    def __set_name__(self, owner: type, name: str) -> None:
        super().__set_name__(owner, name)
        self._converter.name = name

    @override
    def encode(self, value: object) -> object:
        is_optional = NozzleSettings._field_defaults[self.name] is None
        return None if value is None and is_optional else self._converter.encode(value)

    @override
    def decode(self, stored: object) -> object:
        return None if stored is None else self._converter.decode(stored)

    @override
    def read_row(self, simulation: Simulation, row: int) -> object:
        if self.name in PROPERTIES:  # the thruster table has the value in effect
            return super().read_row(simulation, row)
        attachment = _get_registry(simulation).by_row[row]
        if self.name == "offset" and attachment.settings.offset is None:
            bounds, _, _ = attachment.state.shape
            return self.decode(bounds.reorient_bounds(attachment.reference_orientation).center)
        return self.decode(getattr(attachment.settings, self.name))

    @override
    def write_row(self, simulation: Simulation, row: int, stored: Any) -> None:
        registry = _get_registry(simulation)
        attachment = registry.by_row[row]
        if getattr(attachment.settings, self.name) != stored:
            attachment.settings = attachment.settings._replace(**{self.name: stored})
            registry.update_geometry(attachment)
            registry.move_nozzles([row])

    @override
    def write_rows(self, simulation: Simulation, index: BatchIndex, stored: object) -> None:
        for row in get_row_numbers(index).tolist():
            self.write_row(simulation, row, stored)


class _FacingConverter(Property):
    @override
    def encode(self, value: object) -> str:
        return validate_choice(self.name, value, FACINGS)


class _PositionProperty(VectorProperty[NoReturn]):
    @override
    def encode(self, value: object) -> NoReturn:
        raise FollowsSpriteError(f"cannot set position to {value!r}: it follows the sprite; set offset")


class _HeadingProperty(TypedProperty[NoReturn, float, NoReturn]):
    @override
    def encode(self, value: object) -> NoReturn:
        raise FollowsSpriteError(f"cannot set heading to {value!r}: it follows the sprite; set aim or angle")

    @override
    def read_row(self, simulation: Simulation, row: int) -> float:
        nose = -simulation.thrusters.scalar_view.exhaust_direction[row]
        return math.atan2(nose.imag + 0.0, nose.real)


class AttachedAttributes(ThrusterAttributes):
    """The attributes of a thruster on a sprite."""

    __slots__ = ()

    facing = _NozzleProperty[Facing, Facing](
        _FacingConverter('The direction of the nose in the texture: "up", "right", "down" or "left".')
    )
    offset = _NozzleProperty[Vec2Like | None, Point](
        VectorProperty(
            "The nozzle's position, in texture pixels from the center of the unrotated texture, with y up. "
            "None selects the center of the visible pixels."
        )
    )
    angle = _NozzleProperty[Scalar, float](NumberProperty("The nozzle's rotation, in degrees clockwise."))
    size = _NozzleProperty[Scalar, float](
        NumberProperty(
            "Multiplies the `radius` and `shield_radius` derived from the sprite.", minimum=0, maximum=1e6
        )
    )
    aim = _NozzleProperty[Scalar | None, float | None](
        NumberProperty("An angle in degrees that replaces `sprite.angle` for the flame's direction, or None.")
    )
    velocity = _NozzleProperty[Vec2Like | None, Point](
        VectorProperty(
            "The ship's velocity in world units per second. None estimates it from the sprite's motion."
        )
    )
    radius = _NozzleProperty[Scalar | None, float](
        NumberProperty(
            "The ship's radius in world units. None selects half the shorter visible side.", minimum=0
        )
    )
    position = _PositionProperty("The center of the flame's base, in world units. It is read-only.")
    heading = _HeadingProperty(
        "The direction opposite to the flame, in radians counterclockwise from +x. It is read-only."
    )


_ATTACHED_PROPERTIES = PROPERTIES | get_declared_properties(AttachedAttributes)
_DEFAULT_VALUES = DEFAULT_STORED_VALUES | NozzleSettings()._asdict() | {"style": styles.STANDARD}
del _DEFAULT_VALUES["position"], _DEFAULT_VALUES["heading"]


def encode_options(options: Mapping[str, object]) -> dict[str, Any]:
    """Validate the keyword arguments of `attach`, and return the stored value of every attribute."""
    check_keywords(options, _ATTACHED_PROPERTIES)
    return _DEFAULT_VALUES | {name: _ATTACHED_PROPERTIES[name].encode(options[name]) for name in options}


class AttachedThruster(AttachedAttributes, Thruster):
    """A handle to a flame on a sprite. Each option of `attach` is an attribute to read and set."""

    __slots__ = ()


class AttachedGroup(AttachedAttributes):
    """A handle to the flames of an `attach_all` call. Iterating over it gives each `AttachedThruster`.

    Setting an attribute sets it on all current and future thrusters. Reading one gives the value last set.
    """

    __slots__ = ("_group", "_simulation")

    def __init__(self, simulation: Simulation, group: AttachmentGroup) -> None:
        """Create a handle. Use `ThrusterList.attach_all` instead."""
        self._simulation = simulation
        self._group = group

    @property
    def alive(self) -> bool:
        """Whether the group has not been removed, and its sprite list still exists."""
        tracked = self._group.tracked_list
        return self._group in tracked.groups and tracked.reference() is not None

    def remove(self) -> None:
        """Remove all of the group's thrusters, and stop attaching new ones. A second call does nothing."""
        self._group.remove_group(self._simulation)

    def reset_trail(self) -> None:
        """Call `reset_trail` on each of the group's thrusters."""
        self._check_alive("reset_trail")
        self._simulation.reset_trails(self._group.get_rows())

    def _check_alive(self, name: str) -> None:
        if not self.alive:
            raise RemovedError(f"cannot access {name}: this group or its list has been removed")

    @override
    def _read(self, prop: Property) -> object:
        if prop.name in ("position", "heading"):
            raise AttributeError(f"each thruster has its own {prop.name}: iterate over the group to read it")
        stored = self._group.stored_values[prop.name]
        return None if isinstance(stored, float) and math.isnan(stored) else prop.decode(stored)

    @override
    def _write(self, prop: Property, value: object) -> None:
        self._check_alive(prop.name)
        stored = prop.encode(value)
        if self._group.members:
            prop.write_rows(self._simulation, self._group.get_rows(), stored)
        self._group.stored_values[prop.name] = stored

    def __iter__(self) -> Iterator[AttachedThruster]:
        """Iterate over the current thrusters."""
        return iter([attachment.handle for attachment in self._group.members.values()])

    def __repr__(self) -> str:
        return f"<AttachedGroup of {len(self._group.members)}>"
