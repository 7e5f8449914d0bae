"""Sampling of the camera's target: one point or object, or a group whose membership changes."""

import cmath
import sys
import weakref
from collections.abc import Collection, Iterable
from typing import NamedTuple, Self, TypedDict, TypeIs, cast

from thruster_gl.core.datatypes import HasPosition, Vec2Like
from thruster_gl.core.validation import is_number, validate_vec2

type PositionLike = Vec2Like | HasPosition
type Target = PositionLike | Collection[PositionLike]

_INTERNAL_REFCOUNT = 2  # the tracker's attribute, and the argument of `sys.getrefcount`


class TargetSample(NamedTuple):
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


class TrackerState(TypedDict):
    """A pickled `TargetTracker`. A member is (object, is_point, position, was_in_sprite_list)."""

    target: Target | None
    is_group: bool
    members: list[tuple[object, bool, complex | None, bool]]
    live_count: int
    last_center: complex | None
    point_reassigned: bool


class _MemberRecord:
    """The record of one member, which references it weakly where possible."""

    __slots__ = ("_strong_reference", "_weak_reference", "is_point", "last_position", "was_in_sprite_list")

    def __init__(self, member: object, is_point: bool, allow_weak: bool = True) -> None:
        is_weak = allow_weak and not is_point and type(member).__weakrefoffset__
        self.is_point = is_point
        self._strong_reference = None if is_weak else member
        self._weak_reference = weakref.ref(member) if is_weak else None
        self.last_position: complex | None = None  # None if it is new or killed
        self.was_in_sprite_list = False

    def get_object(self) -> object:
        """Return the member, or None if it was garbage collected."""
        return self._strong_reference if self._weak_reference is None else self._weak_reference()

    def read_position(self, member: object, skip_killed: bool) -> complex | None:
        """Return the position of `member`. With `skip_killed`, return None if it was killed or removed."""
        if getattr(member, "sprite_lists", None):
            self.was_in_sprite_list = True
        elif skip_killed and self.was_in_sprite_list:
            return None
        if skip_killed and getattr(member, "alive", True) is False:
            return None
        return get_position(member)


class TargetTracker:
    """Holds the camera's target, and reports its position and displacement in each update."""

    def __init__(self) -> None:
        """Start without a target."""
        self._target: Target | None = None
        self._is_group = False
        self._records: list[_MemberRecord] = []
        self._live_count = 0
        self._last_center: complex | None = None
        self._point_reassigned = False

    def get_target(self) -> Target | None:
        """Return the assigned target. A group that was released is rebuilt from its remaining members."""
        if self._target is None and self._is_group:
            self._target = cast("Target", [member for member, _ in self._get_remaining_members()])
        return self._target

    def set_target(self, target: Target | None) -> None:
        """Validate and assign the target. Members keep their records, so a game may do so every frame."""
        is_group = _is_group(target)
        if _is_group(target):
            members = self._match_records(target)
        else:
            members = self._match_records([] if target is None else [target])
        positions = [record.read_position(member, is_group) for member, record in members]
        if target is not self._target:
            live_positions = [position for position in positions if position is not None]
            self._last_center = _get_center(live_positions) if live_positions else None
            self._point_reassigned |= any(record.is_point for _, record in members)
        self._target = target
        self._is_group = is_group
        self._records = [record for _, record in members]

    def sample_target(self) -> TargetSample | None:
        """Read the current positions. Return None if there is nothing to follow."""
        if self._target is None and not self._records:
            return None
        if self._is_group and self._target is not None:
            members = self._match_records(cast("Iterable[object]", self._target))
        else:
            members = self._get_remaining_members()
        # Read every position before changing any state, because an invalid position raises.
        positions = [record.read_position(member, self._is_group) for member, record in members]
        if self._is_group:
            self._records = [record for _, record in members]
            self._release_unreferenced_group()

        live_members = []
        live_positions = []
        retained_before = []
        retained_now = []
        primary_displacement = None
        for (member, record), position in zip(members, positions, strict=True):
            if position is not None:
                live_members.append(member)
                live_positions.append(position)
                if record.last_position is not None:
                    retained_before.append(record.last_position)
                    retained_now.append(position)
                    if len(live_members) == 1:
                        primary_displacement = position - record.last_position
            record.last_position = position

        membership_changed = not self._live_count == len(retained_now) == len(live_members)
        point_reassigned = self._point_reassigned
        self._live_count = len(live_members)
        self._point_reassigned = False
        if not live_members:
            return None

        center = _get_center(live_positions)
        if retained_now:
            retained_center = _get_center(retained_now) if membership_changed else center
            displacement = retained_center - _get_center(retained_before)
        else:
            displacement = 0j if self._last_center is None else center - self._last_center
        self._last_center = center
        return TargetSample(
            live_members,
            live_positions,
            center,
            displacement,
            displacement if primary_displacement is None else primary_displacement,
            not retained_now,
            membership_changed,
            point_reassigned,
        )

    def get_state(self) -> TrackerState:
        """Return the state for pickling and copying."""
        return TrackerState(
            target=self._target,
            is_group=self._is_group,
            members=[
                (member, record.is_point, record.last_position, record.was_in_sprite_list)
                for member, record in self._get_remaining_members()
            ],
            live_count=self._live_count,
            last_center=self._last_center,
            point_reassigned=self._point_reassigned,
        )

    @classmethod
    def from_state(cls, state: TrackerState) -> Self:
        """Create a tracker from the result of `get_state`.

        The members are referenced strongly, because nothing else may reference a copied member. They are not
        read, because one that refers to the camera is still incomplete while the camera is unpickled.
        """
        tracker = cls()
        tracker._target = state["target"]
        tracker._is_group = state["is_group"]
        tracker._live_count = state["live_count"]
        tracker._last_center = state["last_center"]
        tracker._point_reassigned = state["point_reassigned"]
        for member, is_point, last_position, was_in_sprite_list in state["members"]:
            record = _MemberRecord(member, is_point, allow_weak=False)
            record.last_position = last_position
            record.was_in_sprite_list = was_in_sprite_list
            tracker._records.append(record)
        return tracker

    def _get_remaining_members(self) -> list[tuple[object, _MemberRecord]]:
        """Return each member that was not garbage collected, with its record."""
        return [(member, record) for record in self._records if (member := record.get_object()) is not None]

    def _match_records(self, members: Iterable[object]) -> list[tuple[object, _MemberRecord]]:
        """Pair each member with its record, or a new one. Objects match by identity, and points by order."""
        record_by_id = {id(record.get_object()): record for record in self._records if not record.is_point}
        point_records = (record for record in self._records if record.is_point)
        matches = []
        for member in members:
            record = record_by_id.get(id(member))
            if record is None or member is None:  # None is also the value of a collected member
                record = _MemberRecord(member, is_point=_is_point(member))
                if record.is_point:
                    record.last_position = next(point_records, record).last_position
            matches.append((member, record))
        return matches

    def _release_unreferenced_group(self) -> None:
        """Drop a builtin container that only the tracker references, so that it keeps no member alive."""
        if type(self._target) in (list, tuple, set) and sys.getrefcount(self._target) <= _INTERNAL_REFCOUNT:
            self._target = None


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


def _is_point(target: object) -> bool:
    return not hasattr(type(target), "position") and not hasattr(target, "position")


def _is_group(target: object) -> TypeIs[Collection[object]]:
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
