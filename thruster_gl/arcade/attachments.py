"""The link between a thruster and its sprite, and the transform from sprite space to the world."""

import math
from typing import TYPE_CHECKING

import numpy as np

from thruster_gl.arcade.observers import SpriteQueue
from thruster_gl.arcade.sprite_geometry import (
    CLOCKWISE_DEGREES_TO_RADIANS,
    NozzleSettings,
    Orientation,
    SpriteShape,
    get_nozzle_geometry,
)
from thruster_gl.arcade.sprite_list_tracker import TrackedList
from thruster_gl.arcade.sprite_reader import SpriteTable
from thruster_gl.arcade.sprite_tracker import SpriteState
from thruster_gl.core.datatypes import IntArray, VectorArray
from thruster_gl.core.ops import BatchIndex, MathOps
from thruster_gl.core.table import Rows, Table, column, find_rows
from thruster_gl.simulation.simulation import Simulation
from thruster_gl.simulation.thrust_allocation import NozzleForce

if TYPE_CHECKING:
    from thruster_gl.arcade.handles import AttachedThruster, AttachParams

_NO_FORCE = NozzleForce(0.0, 0.0, 0.0)


class Attachment:
    """One thruster on one sprite.

    Attributes:
        state: The sprite's state.
        settings: The nozzle's settings.
        reference_orientation: The orientation of the texture that `settings` describe.
        group: The `attach_all` group that created the thruster, or None.
        shape: The sprite's shape when the nozzle's geometry was last computed.
        reuse_count: The sprite's count when the thruster's motion started, or None while it has no motion.
        force: The nozzle's force, for thrust allocation.
    """

    def __init__(
        self,
        row: int,
        handle: AttachedThruster,
        state: SpriteState,
        settings: NozzleSettings,
        reference_orientation: Orientation,
        group: AttachmentGroup | None,
    ) -> None:
        self.row = row
        self.handle = handle
        self.state = state
        self.settings = settings
        self.reference_orientation = reference_orientation
        self.group = group
        self.shape: SpriteShape | None = None
        self.reuse_count: int | None = None
        self.force = _NO_FORCE

    def has_left_group(self) -> bool:
        """Return whether the sprite has left its `attach_all` list, or a new list has replaced that list."""
        if self.group is None:
            return False
        lists = self.state.lists
        if self.group.tracked_list.is_discarded and any(
            tracked.groups and not tracked.is_discarded for tracked in lists
        ):
            return True
        return self.group.tracked_list not in lists


class AttachmentGroup:
    """The attachments that one `attach_all` call has created.

    Attributes:
        tracked_list: The list that their sprites must stay in.
        params: The values for new members.
        members: The attachments, by the `id` of their sprites.
        orientations: The orientation in which the group first saw each image, by the image's hash.
    """

    def __init__(self, tracked_list: TrackedList, params: AttachParams) -> None:
        """Create an empty group, and subscribe to the sprites that join the list."""
        self.tracked_list = tracked_list
        self.params = params
        self.members: dict[int, Attachment] = {}
        self.orientations: dict[str, Orientation] = {}
        tracked_list.groups.append(self)
        tracked_list.observer.subscribe(tracked_list.joined_sprites)

    def get_rows(self) -> IntArray:
        """Return the rows of the members."""
        return np.array([attachment.row for attachment in self.members.values()], np.intp)

    def remove_group(self, simulation: Simulation) -> None:
        """Remove the group from its list, and the members' thrusters from `simulation`."""
        tracked = self.tracked_list
        tracked.groups = [group for group in tracked.groups if group is not self]
        if not tracked.groups:
            tracked.joined_sprites = SpriteQueue()  # ends the subscription, which holds the old queue weakly
        simulation.remove_thrusters(self.get_rows())


class AttachmentTable(Table):
    """The numeric state of the attachments. Each has the same row as its thruster."""

    sprite_row = column(np.intp)
    opacity_factor = column(np.float64)  # from the lists, the scale and the `visible` attribute
    local_offset = column(np.complex128)
    local_direction = column(np.complex64)
    has_aim = column(np.bool_)  # if so, `local_direction` does not rotate with the sprite
    has_velocity = column(np.bool_)  # if so, the user's velocity replaces the estimate


class AttachmentRegistry:
    """The attachments of one `ThrusterList`.

    Attributes:
        by_row: The attachments, by thruster row.
    """

    def __init__(self, simulation: Simulation, sprites: SpriteTable) -> None:
        """Create an empty registry for the thrusters of `simulation`, whose sprites are rows of `sprites`."""
        self.table = AttachmentTable()
        self.by_row: dict[int, Attachment] = {}
        self._simulation = simulation
        self._sprites = sprites
        self._has_overrides = False  # whether any attachment has ever had an aim or a velocity
        self._cached_rows: Rows | None = None

    def add_attachment(self, attachment: Attachment) -> None:
        """Register the attachment of a new thruster."""
        self.by_row[attachment.row] = attachment
        attachment.state.attachments.append(attachment)
        if attachment.group is not None:
            attachment.group.members[attachment.state.observer.key] = attachment
        self.table.resize(self._simulation.thrusters.row_count)
        self.table.scalar_view.sprite_row[attachment.row] = attachment.state.row
        self._cached_rows = None

    def remove_attachment(self, attachment: Attachment) -> None:
        """Forget the attachment of a thruster that has been removed."""
        row = attachment.row
        state = attachment.state
        del self.by_row[row]
        state.attachments.remove(attachment)
        if attachment.group is not None:
            del attachment.group.members[state.observer.key]
        # Free rows are processed too, so they need a valid sprite row, whose steps must not be teleports.
        self.table.scalar_view.sprite_row[row] = 0
        self._simulation.thrusters.scalar_view.teleport_threshold[row] = math.inf
        self._simulation.thrusters.scalar_view.is_attached[row] = False
        self._cached_rows = None

    def reclaim_storage(self) -> None:
        """Shrink the storage to the size of the thruster table."""
        self.table.resize(min(self.table.row_count, self._simulation.thrusters.row_count))
        if self.table.shrink_capacity():
            self.by_row = dict(self.by_row)  # a dict never shrinks in place

    def get_rows_to_process(self) -> Rows:
        """Return every attached row. Free rows are included too if that makes the result contiguous."""
        allocator = self._simulation.allocator
        thrusters = self._simulation.thrusters
        if len(self.by_row) == allocator.live_count and self.table.row_count == thrusters.row_count:
            return allocator.get_rows_to_process()
        if self._cached_rows is None:
            self._cached_rows = find_rows(thrusters.is_attached[: self.table.row_count])
        return self._cached_rows

    def update_geometry(self, attachment: Attachment) -> None:
        """Recompute a nozzle after a change to its settings, or to its sprite's size or texture."""
        settings = attachment.settings
        shape = attachment.state.shape
        geometry = get_nozzle_geometry(settings, attachment.reference_orientation, shape)
        attachment.shape = shape
        if geometry.force != attachment.force:
            attachment.force = geometry.force
            attachment.state.allocation = None
        row = attachment.row
        table = self.table.scalar_view
        table.local_offset[row] = geometry.offset
        table.local_direction[row] = geometry.exhaust_direction
        table.has_aim[row] = settings.aim is not None
        table.has_velocity[row] = settings.velocity is not None
        thrusters = self._simulation.thrusters.scalar_view
        thrusters.radius[row] = geometry.radius
        thrusters.min_shield_radius[row] = geometry.min_shield_radius
        thrusters.teleport_threshold[row] = (abs(shape.width) + abs(shape.height)) / 4
        if settings.aim is not None or settings.velocity is not None:
            self._has_overrides = True
            thrusters.velocity[row] = settings.velocity or 0j
        self._simulation.dirty_rows.add(row)

    def move_nozzle(self, row: int, center: complex | None = None) -> None:
        """Call `move_nozzles` for one thruster, whose sprite is at `center` if that is given."""
        table, index, ops = self.table.get_batch(row)
        if center is None:
            center = self._sprites.scalar_view.center[table.sprite_row[row]]
        self.move_nozzles(table, index, center, ops)  # type: ignore[arg-type]

    def move_nozzles(
        self, table: AttachmentTable, index: BatchIndex, center: VectorArray, ops: MathOps
    ) -> None:
        """Set the world position, exhaust direction and velocity of thrusters on sprites at `center`."""
        thrusters = self._simulation.thrusters.get_view(ops)
        angle = self._sprites.get_view(ops).angle[table.sprite_row[index]]
        rotation = ops.make_rotation(angle * CLOCKWISE_DEGREES_TO_RADIANS)
        direction = table.local_direction[index] * rotation
        velocity: VectorArray = thrusters.estimated_velocity[index]
        if self._has_overrides:
            direction = ops.where(table.has_aim[index], table.local_direction[index], direction)
            velocity = ops.where(table.has_velocity[index], thrusters.velocity[index], velocity)
        thrusters.position[index] = center + table.local_offset[index] * rotation
        thrusters.exhaust_direction[index] = direction
        thrusters.velocity[index] = velocity
