"""Sampling of the camera's target: one point or object, or a group whose membership changes."""

import cmath
import sys
import weakref
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field
from typing import Any, Self, cast

from thruster_gl.core.datatypes import HasPosition, Vec2Like
from thruster_gl.core.validation import is_number, validate_vec2

type PositionLike = Vec2Like | HasPosition
type Target = PositionLike | Collection[PositionLike]

_INTERNAL_REFCOUNT = 2  # the tracker's attribute, and the argument of `sys.getrefcount`


@dataclass(slots=True)
class TargetSample:
    """The live members of the target in one update.

    Attributes:
        members: The points or objects, in the order of the group.
        positions: The position of each member.
        center: The center of their bounding box.
        displacement: How far the center of the members that were also in the previous sample has moved.
            If there are none, how far `center` is from the last known center.
        primary_displacement: How far the first member has moved, or `displacement` if it is new.
        is_new: No member was in the previous sample.
        membership_changed: A member has joined or left since the previous sample.
        point_reassigned: `target` was set to a different point since the previous sample.
    """

    members: list[object]
    positions: list[complex]
    center: complex
    displacement: complex
    primary_displacement: complex
    is_new: bool
    membership_changed: bool
    point_reassigned: bool


@dataclass(slots=True)
class _MemberRecord:
    """The record of one member.

    Attributes:
        get_object: Returns the member, or None if it was garbage collected.
        last_position: None if the member is new or killed.
    """

    get_object: Callable[[], object]
    is_point: bool
    last_position: complex | None = None
    was_in_sprite_list: bool = False

    def read_position(self, member: object, skip_killed: bool) -> complex | None:
        """Return the position of `member`. With `skip_killed`, return None if it was killed or removed."""
        if getattr(member, "sprite_lists", None):
            self.was_in_sprite_list = True
        elif skip_killed and self.was_in_sprite_list:
            return None
        if skip_killed and getattr(member, "alive", True) is False:
            return None
        return get_position(member)


@dataclass
class TargetTracker:
    """Holds the camera's target, and reports its position and displacement in each update."""

    target: Target | None = None
    is_group: bool = False
    records: list[_MemberRecord] = field(default_factory=list)
    live_count: int = 0
    last_center: complex | None = None
    point_reassigned: bool = False

    def get_target(self) -> Target | None:
        """Return the assigned target. A group that was released is rebuilt from its remaining members."""
        if self.target is None and self.is_group:
            self.target = cast("Target", [member for member, _ in self._get_remaining_members()])
        return self.target

    def set_target(self, target: Target | None) -> None:
        """Validate and assign the target. Members keep their records, so a game may do so every frame."""
        is_group = _is_group(target)
        objects = [] if target is None else [target]
        members = self._match_records(cast("Iterable[object]", target) if is_group else objects)
        positions = [record.read_position(member, is_group) for member, record in members]
        if target is not self.target:
            live_positions = [position for position in positions if position is not None]
            self.last_center = _get_center(live_positions) if live_positions else None
            self.point_reassigned |= any(record.is_point for _, record in members)
        self.target = target
        self.is_group = is_group
        self.records = [record for _, record in members]

    def sample_target(self) -> TargetSample | None:
        """Read the current positions. Return None if there is nothing to follow."""
        if self.target is None and not self.records:
            return None
        if self.is_group and self.target is not None:
            members = self._match_records(cast("Iterable[object]", self.target))
        else:
            members = self._get_remaining_members()
        # Read every position before changing any state, because an invalid position raises.
        positions = [record.read_position(member, self.is_group) for member, record in members]
        if self.is_group:
            self.records = [record for _, record in members]
            self._release_unreferenced_group()

        live_members = []
        live_positions = []
        last_positions = []
        for (member, record), position in zip(members, positions, strict=True):
            if position is not None:
                live_members.append(member)
                live_positions.append(position)
                last_positions.append(record.last_position)
            record.last_position = position
        retained = [position for position in last_positions if position is not None]
        membership_changed = not self.live_count == len(retained) == len(live_members)
        point_reassigned = self.point_reassigned
        self.live_count = len(live_members)
        self.point_reassigned = False
        if not live_members:
            return None

        center = _get_center(live_positions)
        if not retained:
            step = 0j if self.last_center is None else center - self.last_center
        elif membership_changed:
            pairs = zip(live_positions, last_positions, strict=True)
            step = _get_center([position for position, last in pairs if last is not None]) - _get_center(
                retained
            )
        else:
            step = center - _get_center(retained)
        primary_step = step if last_positions[0] is None else live_positions[0] - last_positions[0]
        self.last_center = center
        return TargetSample(
            live_members,
            live_positions,
            center,
            step,
            primary_step,
            not retained,
            membership_changed,
            point_reassigned,
        )

    def get_state(self) -> dict[str, Any]:
        """Return the fields for pickling and copying, with `records` replaced by `members`."""
        state = {name: value for name, value in vars(self).items() if name != "records"}
        state["members"] = [
            (member, record.is_point, record.last_position, record.was_in_sprite_list)
            for member, record in self._get_remaining_members()
        ]
        return state

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        """Create a tracker from the result of `get_state`.

        The members are referenced strongly, because nothing else may reference a copied member. They are not
        read, because one that refers to the camera is still incomplete while the camera is unpickled.
        """
        records = [_MemberRecord(_make_strong_reference(member), *rest) for member, *rest in state["members"]]
        return cls(records=records, **{name: value for name, value in state.items() if name != "members"})

    def _get_remaining_members(self) -> list[tuple[object, _MemberRecord]]:
        """Return each member that was not garbage collected, with its record."""
        return [(member, record) for record in self.records if (member := record.get_object()) is not None]

    def _match_records(self, members: Iterable[object]) -> list[tuple[object, _MemberRecord]]:
        """Pair each member with its record, or a new one. Objects match by identity, and points by order."""
        record_by_id = {id(record.get_object()): record for record in self.records if not record.is_point}
        point_records = (record for record in self.records if record.is_point)
        matches = []
        for member in members:
            record = record_by_id.get(id(member))
            if record is None or member is None:  # None is also the value of a collected member
                is_point = _is_point(member)
                is_weak = type(member).__weakrefoffset__ and not is_point
                reference = weakref.ref(member) if is_weak else _make_strong_reference(member)
                record = _MemberRecord(reference, is_point)
                if is_point:
                    record.last_position = next(point_records, record).last_position
            matches.append((member, record))
        return matches

    def _release_unreferenced_group(self) -> None:
        """Drop a builtin container that only the tracker references, so that it keeps no member alive."""
        if type(self.target) in (list, tuple, set) and sys.getrefcount(self.target) <= _INTERNAL_REFCOUNT:
            self.target = None


def get_position(source: object, name: str = "target") -> complex:
    """Return the validated position of a point or of an object. `name` is the parameter named in an error."""
    position = getattr(source, "position", source)
    if type(position) is not tuple:
        position = getattr(position, "xy", position)  # Arcade's `unproject` returns a Vec3
    return complex(*validate_vec2(name, position))


def get_size(member: object) -> complex:
    """Return the `width` and `height` of `member` as a complex number, or 0 unless both are finite."""
    try:
        size = complex(abs(getattr(member, "width", 0)), abs(getattr(member, "height", 0)))
    except TypeError:
        return 0j
    return size if cmath.isfinite(size) else 0j


def _make_strong_reference(member: object) -> Callable[[], object]:
    return lambda: member


def _is_point(target: object) -> bool:
    return not hasattr(type(target), "position") and not hasattr(target, "position")


def _is_group(target: object) -> bool:
    if not isinstance(target, Collection) or isinstance(target, str) or not _is_point(target):
        return False
    return not any(map(is_number, target))


def _get_center(positions: list[complex]) -> complex:
    """Return the center of the bounding box, which unlike the mean is not biased toward a cluster."""
    if len(positions) == 1:
        return positions[0]
    x_values = [position.real for position in positions]
    y_values = [position.imag for position in positions]
    return complex(min(x_values) + max(x_values), min(y_values) + max(y_values)) / 2
