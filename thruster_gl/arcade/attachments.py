"""The link between a thruster and its sprite, and the transform from sprite space to the world."""

import math
from collections import deque

import numpy as np
from arcade import BasicSprite

from thruster_gl.api.handles import Thruster
from thruster_gl.arcade.internals import SpriteSnapshot
from thruster_gl.arcade.sprite_geometry import (
    CLOCKWISE_DEGREES_TO_RADIANS,
    NozzleSettings,
    Orientation,
    TextureBounds,
    get_nozzle_geometry,
    get_texture_bounds,
)
from thruster_gl.arcade.sprite_list_tracker import TrackedList
from thruster_gl.core.datatypes import IntArray, VectorArray
from thruster_gl.core.ops import BatchIndex, MathOps
from thruster_gl.core.table import Rows, Table, column, find_rows
from thruster_gl.simulation.flames import ThrusterTable
from thruster_gl.simulation.simulation import Simulation
from thruster_gl.simulation.thrust_allocation import NozzleForce


class Attachment(SpriteSnapshot):
    """One thruster on one sprite. Calling it returns the sprite, or None after the sprite is collected.

    Attributes:
        sprite_id: The `id` of the sprite.
        settings: The nozzle's settings.
        reference_orientation: The orientation of the texture that `settings` describe.
        bounds: The bounds of the sprite's current texture.
        force: The nozzle's force, for thrust allocation.
        group: The `attach_all` group that created the thruster, or None.
        handle: The thruster's handle.
        lists: The lists that contain the sprite.
        source_list: The list whose arrays hold the sprite's transform, or None to read the sprite itself.
        is_active: False while the sprite is killed.
        was_drawn: Whether one of the sprite's lists has ever been drawn.
        rejoin_count: The last value read from the sprite's observer.
        rejoin_time: The simulation time at which the sprite last left and rejoined between two updates.
    """

    __slots__ = (
        "bounds",
        "force",
        "group",
        "handle",
        "is_active",
        "lists",
        "reference_orientation",
        "rejoin_count",
        "rejoin_time",
        "settings",
        "source_list",
        "sprite_id",
        "was_drawn",
    )

    force: NozzleForce
    handle: Thruster

    def initialize(
        self, sprite: BasicSprite, row: int, settings: NozzleSettings, group: AttachmentGroup | None
    ) -> None:
        """Set the attributes. The constructor of a weak reference accepts no further arguments."""
        self.row = row
        self.sprite_id = id(sprite)
        self.settings = settings
        self.bounds: TextureBounds = get_texture_bounds(sprite.texture)
        self.reference_orientation = self.bounds.orientation
        if group is not None:  # a sprite that joins with the same image flipped is mirrored
            image_hash = sprite.texture.image_data.hash
            self.reference_orientation = group.orientations.setdefault(image_hash, self.bounds.orientation)
        self.group = group
        self.lists: list[TrackedList] = []
        self.source_list: TrackedList | None = None
        self.is_active = False
        self.was_drawn = False
        self.rejoin_count = 0
        self.rejoin_time = -math.inf


class AttachmentGroup:
    """The attachments that one `attach_all` call has created.

    Attributes:
        tracked_list: The list that their sprites must stay in.
        members: The attachments, by row.
        orientations: The orientation in which the group first saw each image, by the image's hash.
        is_removed: Whether the group has been removed.
    """

    def __init__(self, tracked_list: TrackedList) -> None:
        self.tracked_list = tracked_list
        self.members: dict[int, Attachment] = {}
        self.orientations: dict[str, Orientation] = {}
        self.is_removed = False

    def get_rows(self) -> IntArray:
        """Return the rows of the members."""
        return np.array(list(self.members), np.intp)

    def remove_thrusters(self, simulation: Simulation) -> None:
        """Remove the members' thrusters, and mark the group as removed."""
        self.is_removed = True
        simulation.remove_thrusters(self.get_rows())


class AttachmentTable(Table):
    """The numeric state of the attachments. Each has the same row as its thruster."""

    # Read from the sprite
    center = column(np.complex128)
    angle = column(np.float64)  # degrees clockwise
    sprite_size = column(np.complex64)
    sprite_alpha = column(np.uint32)  # 0 if the sprite is invisible
    source_id = column(np.int64)  # the `id` of the attachment's `source_list`, or 0
    slot = column(np.intp)  # in that list's arrays

    opacity_factor = column(np.float64)  # from the lists, the scale and the `visible` attribute
    local_offset = column(np.complex128)
    local_direction = column(np.complex64)
    has_aim = column(np.bool_)  # if so, `local_direction` does not rotate with the sprite
    has_velocity = column(np.bool_)  # if so, the user's velocity replaces the estimate


class AttachmentRegistry:
    """The attachments of one `ThrusterList`, indexed by row and by sprite.

    Attributes:
        by_row: The attachments, by thruster row.
        collected: The attachments whose sprites have been collected. Any thread may append to it.
    """

    def __init__(self, simulation: Simulation) -> None:
        """Create an empty registry for the thrusters of `simulation`."""
        self.table = AttachmentTable()
        self.by_row: dict[int, Attachment] = {}
        self.collected = deque[Attachment]()
        self._simulation = simulation
        self._by_sprite: dict[int, list[Attachment]] = {}
        self._has_overrides = False  # whether any attachment has ever had an aim or a velocity
        self._cached_rows: Rows | None = None

    def add_attachment(
        self, sprite: BasicSprite, row: int, settings: NozzleSettings, group: AttachmentGroup | None
    ) -> Attachment:
        """Create the attachment of the thruster in `row`."""
        attachment = Attachment(sprite, self.collected.append)
        attachment.initialize(sprite, row, settings, group)
        if group is not None:
            group.members[row] = attachment
        self.by_row[row] = attachment
        self._by_sprite.setdefault(attachment.sprite_id, []).append(attachment)
        self._simulation.thrusters.scalar_view.is_attached[row] = True
        self.table.resize(self._simulation.thrusters.row_count)
        self._cached_rows = None
        return attachment

    def remove_attachment(self, attachment: Attachment) -> None:
        """Forget the attachment of a thruster that has been removed."""
        del self.by_row[attachment.row]
        if attachment.group is not None:
            del attachment.group.members[attachment.row]
        siblings = [other for other in self._by_sprite.pop(attachment.sprite_id) if other is not attachment]
        if siblings:
            self._by_sprite[attachment.sprite_id] = siblings
        self._simulation.thrusters.scalar_view.is_attached[attachment.row] = False
        self._cached_rows = None

    def reclaim_storage(self) -> None:
        """Shrink the storage to the size of the thruster table."""
        self.table.resize(min(self.table.row_count, self._simulation.thrusters.row_count))
        if self.table.shrink_capacity():
            self.by_row = dict(self.by_row)  # a dict never shrinks in place
            self._by_sprite = dict(self._by_sprite)

    def get_attachments(self, sprite_id: int) -> list[Attachment]:
        """Return the attachments of the live sprite with this `id`, in the order of attaching."""
        return [attachment for attachment in self._by_sprite.get(sprite_id, ()) if attachment() is not None]

    def is_registered(self, attachment: Attachment) -> bool:
        """Return whether the attachment's thruster has not been removed."""
        return self.by_row.get(attachment.row) is attachment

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
        geometry = get_nozzle_geometry(
            settings, attachment.reference_orientation, attachment.bounds, attachment.width, attachment.height
        )
        attachment.force = geometry.force
        table, index, ops = self.table.get_batch(attachment.row)
        table.local_offset[index] = geometry.offset
        table.local_direction[index] = geometry.exhaust_direction
        table.has_aim[index] = settings.aim is not None
        table.has_velocity[index] = settings.velocity is not None
        thrusters = self._simulation.thrusters.scalar_view
        thrusters.radius[index] = geometry.radius
        thrusters.min_shield_radius[index] = geometry.min_shield_radius
        thrusters.teleport_threshold[index] = (abs(attachment.width) + abs(attachment.height)) / 4
        if settings.aim is not None or settings.velocity is not None:
            self._has_overrides = True
            thrusters.velocity[index] = settings.velocity or 0j
        self.transform_nozzles(table, thrusters, index, ops)
        self._simulation.dirty_rows.add(attachment.row)

    def transform_nozzles(
        self, table: AttachmentTable, thrusters: ThrusterTable, index: BatchIndex, ops: MathOps
    ) -> None:
        """Set the thrusters' world position, exhaust direction and velocity from their sprites."""
        rotation = ops.make_rotation(table.angle[index] * CLOCKWISE_DEGREES_TO_RADIANS)
        direction = table.local_direction[index] * rotation
        velocity: VectorArray = thrusters.estimated_velocity[index]
        if self._has_overrides:
            direction = ops.where(table.has_aim[index], table.local_direction[index], direction)
            velocity = ops.where(table.has_velocity[index], thrusters.velocity[index], velocity)
        thrusters.position[index] = table.center[index] + table.local_offset[index] * rotation
        thrusters.exhaust_direction[index] = direction
        thrusters.velocity[index] = velocity
