"""The handles that `attach` and `attach_all` return, and the attributes that only they have."""

import cmath
import math
from collections.abc import Iterator, Mapping
from typing import NoReturn, TypedDict, cast, override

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
from thruster_gl.arcade.sprite_geometry import (
    CLOCKWISE_DEGREES_TO_RADIANS,
    FACING_VECTORS,
    NozzleSettings,
)
from thruster_gl.arcade.sprite_sync import SpriteSynchronizer
from thruster_gl.config.flame import FlameStyle
from thruster_gl.config.layout import Facing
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
    visible: BoolLike | None


class FollowsSpriteError(AttributeError, ValueError):
    """Raised when `position` or `heading` is set on an attached thruster, or is passed to `attach`."""


def _get_registry(simulation: Simulation) -> AttachmentRegistry:
    return cast("SpriteSynchronizer", simulation.owner).registry


class _NozzleProperty[Input, Output](TypedProperty[Input, Output, NoReturn]):
    """A field of `NozzleSettings`, which is validated and converted by another property."""

    def __init__(self, converter: Property, optional: bool = False) -> None:
        super().__init__(converter.__doc__ or "")
        self._converter = converter
        self._is_optional = optional

    @override
    def __set_name__(self, owner: type, name: str) -> None:
        super().__set_name__(owner, name)
        self._converter.name = name

    @override
    def encode(self, value: object) -> object:
        return None if value is None and self._is_optional else self._converter.encode(value)

    @override
    def decode(self, stored: object) -> object:
        return None if stored is None else self._converter.decode(stored)

    @override
    def read_row(self, simulation: Simulation, row: int) -> object:
        if self.name in PROPERTIES:  # the thruster table has the value in effect
            return super().read_row(simulation, row)
        attachment = _get_registry(simulation).by_row[row]
        if self.name == "offset" and attachment.settings.offset is None:
            return self.decode(
                attachment.state.shape.bounds.reorient_bounds(attachment.reference_orientation).center
            )
        return self.decode(getattr(attachment.settings, self.name))

    @override
    def write_row(self, simulation: Simulation, row: int, stored: object) -> None:
        registry = _get_registry(simulation)
        attachment = registry.by_row[row]
        if getattr(attachment.settings, self.name) != stored:
            attachment.settings = _replace_setting(attachment.settings, self.name, stored)
            registry.update_geometry(attachment)
            registry.move_nozzle(row)

    @override
    def write_rows(self, simulation: Simulation, index: BatchIndex, stored: object) -> None:
        for row in get_row_numbers(index).tolist():
            self.write_row(simulation, row, stored)


def _replace_setting(settings: NozzleSettings, name: str, stored: object) -> NozzleSettings:
    return settings._replace(**{name: stored})  # type: ignore[arg-type]


class _FacingConverter(Property):
    @override
    def encode(self, value: object) -> complex:
        return validate_choice(self.name, value, FACING_VECTORS)

    @override
    def decode(self, stored: object) -> str:
        return next(name for name, vector in FACING_VECTORS.items() if vector == stored)


class _PositionProperty(VectorProperty[NoReturn]):
    @override
    def encode(self, value: object) -> NoReturn:
        raise FollowsSpriteError(
            f"cannot set position to {value!r}: it follows the sprite; set offset instead"
        )


class _HeadingProperty(TypedProperty[NoReturn, float, NoReturn]):
    @override
    def encode(self, value: object) -> NoReturn:
        raise FollowsSpriteError(
            f"cannot set heading to {value!r}: it follows the sprite; set aim or angle instead"
        )

    @override
    def read_row(self, simulation: Simulation, row: int) -> float:
        synchronizer = cast("SpriteSynchronizer", simulation.owner)
        table = synchronizer.registry.table.scalar_view
        angle = 0.0 if table.has_aim[row] else synchronizer.tracker.table.angle[table.sprite_row[row]]
        nose = -table.local_direction[row] * cmath.rect(1, angle * CLOCKWISE_DEGREES_TO_RADIANS)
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
        ),
        optional=True,
    )
    angle = _NozzleProperty[Scalar, float](NumberProperty("The nozzle's rotation, in degrees clockwise."))
    size = _NozzleProperty[Scalar, float](
        NumberProperty(
            "Multiplies the `radius` and `shield_radius` derived from the sprite.", minimum=0, maximum=1e6
        )
    )
    aim = _NozzleProperty[Scalar | None, float | None](
        NumberProperty(
            "An angle in degrees that replaces `sprite.angle` for the flame's direction, or None."
        ),
        optional=True,
    )
    velocity = _NozzleProperty[Vec2Like | None, Point](
        VectorProperty(
            "The ship's velocity in world units per second. None estimates it from the sprite's motion."
        ),
        optional=True,
    )
    radius = _NozzleProperty[Scalar | None, float](
        NumberProperty(
            "The ship's radius in world units. None selects half the shorter visible side.", minimum=0
        ),
        optional=True,
    )
    position = _PositionProperty("The center of the flame's base, in world units. It is read-only.")
    heading = _HeadingProperty(
        "The direction opposite to the flame, in radians counterclockwise from +x. It is read-only."
    )


_ATTACHED_PROPERTIES = PROPERTIES | get_declared_properties(AttachedAttributes)
_DEFAULT_SETTINGS = NozzleSettings()
_DEFAULT_VALUES = {
    name: stored
    for name, stored in DEFAULT_STORED_VALUES.items()
    if _ATTACHED_PROPERTIES[name] is PROPERTIES[name]
} | {"style": styles.STANDARD, "is_attached": True}


class AttachParams:
    """The validated keyword arguments of `attach`.

    Attributes:
        values: The stored values for the thruster table, by attribute name.
        settings: The stored values for the attachment.
    """

    __slots__ = ("settings", "values")

    def __init__(self, options: Mapping[str, object]) -> None:
        """Validate `options`, and use the defaults for the other attributes."""
        check_keywords(options, _ATTACHED_PROPERTIES)
        self.values = _DEFAULT_VALUES.copy()
        self.settings = _DEFAULT_SETTINGS
        for name, value in options.items():
            self.set_value(name, _ATTACHED_PROPERTIES[name].encode(value))

    def get_value(self, name: str) -> object:
        """Return the stored value of an attribute."""
        return self.values[name] if name in self.values else getattr(self.settings, name)

    def set_value(self, name: str, stored: object) -> None:
        """Set the stored value of an attribute."""
        if name in self.values:
            self.values[name] = stored
        else:
            self.settings = _replace_setting(self.settings, name, stored)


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
        return self._group in tracked.groups and tracked.observer() is not None

    def remove(self) -> None:
        """Remove all of the group's thrusters, and stop attaching new ones. A second call does nothing."""
        self._group.remove_group(self._simulation)

    def reset_trail(self) -> None:
        """Call `reset_trail` on each of the group's thrusters."""
        self._check_alive("reset_trail")
        self._simulation.reset_trails(self._group.get_rows())

    def _check_alive(self, name: str) -> None:
        if not self.alive:
            raise RemovedError(
                f"cannot access {name}: this group has been removed, or its list no longer exists"
            )

    @override
    def _read(self, prop: Property) -> object:
        if prop.name in ("position", "heading"):
            raise AttributeError(f"each thruster has its own {prop.name}: iterate over the group to read it")
        stored = self._group.params.get_value(prop.name)
        return None if isinstance(stored, float) and math.isnan(stored) else prop.decode(stored)

    @override
    def _write(self, prop: Property, value: object) -> None:
        self._check_alive(prop.name)
        stored = prop.encode(value)
        if self._group.members:
            prop.write_rows(self._simulation, self._group.get_rows(), stored)
        self._group.params.set_value(prop.name, stored)

    def __iter__(self) -> Iterator[AttachedThruster]:
        """Iterate over the current thrusters."""
        return iter([attachment.handle for attachment in self._group.members.values()])

    def __repr__(self) -> str:
        return f"<AttachedGroup of {len(self._group.members)}>"
