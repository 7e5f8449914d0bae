"""The thrusters on sprites: their geometry, transform and opacity, derived from the sprites' states."""

import cmath
import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from thruster_gl.arcade import sprite_geometry as geometry
from thruster_gl.arcade.observers import SpriteQueue, to_vector
from thruster_gl.arcade.sprite_tracker import SpriteState, SpriteTracker
from thruster_gl.arcade.tracked_list import TrackedList
from thruster_gl.core.datatypes import IntArray
from thruster_gl.core.table import Rows, Table, column, find_rows
from thruster_gl.core.velocity_estimator import MIN_TIME_STEP, reset_estimate, update_estimate
from thruster_gl.simulation.flames import AUTO_VISIBILITY
from thruster_gl.simulation.simulation import Simulation
from thruster_gl.simulation.thrust_allocation import NozzleForce

if TYPE_CHECKING:
    from thruster_gl.arcade.handles import AttachedThruster


@dataclass(eq=False, slots=True)
class Attachment:
    """One thruster on one sprite."""

    row: int
    handle: AttachedThruster
    state: SpriteState
    settings: geometry.NozzleSettings
    reference_orientation: geometry.Orientation  # of the texture that `settings` describe
    group: AttachmentGroup | None
    ignores_lists: bool  # whether `visible` is True
    shape: object = None  # the sprite's, when the geometry was last computed
    reuse_count: int | None = None  # the sprite's, when the trail and velocity started. None while killed
    force: NozzleForce = NozzleForce(math.nan, 0.0, 0.0)  # unequal to any force, until it is computed

    def is_live(self) -> bool:
        """Return whether the thruster is on a sprite that is not killed, or stays on regardless."""
        return not self.state.is_killed or self.ignores_lists

    def has_motion(self) -> bool:
        """Return whether the trail and the velocity belong to the present use of the sprite."""
        return (
            self.reuse_count is not None if self.ignores_lists else self.reuse_count == self.state.reuse_count
        )

    def has_left_group(self) -> bool:
        """Return whether the sprite has left its `attach_all` list, or a new list has replaced that list."""
        if self.group is None:
            return False
        tracked = self.group.tracked_list
        if tracked.is_discarded and any(
            other.groups and not other.is_discarded for other in self.state.lists
        ):
            return True
        return tracked not in self.state.lists


@dataclass(eq=False)
class AttachmentGroup:
    """The attachments that one `attach_all` call has created."""

    tracked_list: TrackedList
    stored_values: dict[str, Any]  # of new members, by attribute name
    members: dict[int, Attachment] = field(default_factory=dict)  # by the `id` of their sprites
    orientations: dict[str, geometry.Orientation] = field(default_factory=dict)  # the first of each image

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
    local_offset = column(np.complex128)
    local_direction = column(np.complex128)
    has_aim = column(np.bool_)  # if so, `local_direction` does not rotate with the sprite
    has_velocity = column(np.bool_)  # if so, the user's velocity replaces the estimate


class AttachmentRegistry:
    """The `ThrusterOwner` of a `ThrusterList`.

    Attributes:
        by_row: The attachments, by thruster row.
    """

    def __init__(self, simulation: Simulation, tracker: SpriteTracker) -> None:
        self.table = AttachmentTable()
        self.sprites = tracker.table
        self.by_row: dict[int, Attachment] = {}
        self._simulation = simulation
        self._thrusters = simulation.thrusters
        self._tracker = tracker
        self._has_overrides = False  # whether any attachment has ever had an aim or a velocity
        self._cached_rows: Rows | None = None

    def add_attachment(self, attachment: Attachment) -> None:
        """Register the attachment of a new thruster."""
        self.by_row[attachment.row] = attachment
        attachment.state.attachments[attachment.row] = attachment
        if attachment.group is not None:
            attachment.group.members[attachment.state.observer.key] = attachment
        self.table.resize(self._thrusters.row_count)
        self.table.scalar_view.sprite_row[attachment.row] = attachment.state.row
        self._cached_rows = None
        if attachment.ignores_lists:
            self._tracker.derive_state(attachment.state)

    def remove_thrusters(self, rows: list[int]) -> None:
        """Remove thrusters in one batch."""
        if rows:
            self._simulation.remove_thrusters(np.array(rows) if len(rows) > 1 else rows[0])

    def get_rows_to_process(self) -> Rows:
        """Return every attached row. Free rows are included too if that makes the result contiguous."""
        allocator = self._simulation.allocator
        if len(self.by_row) == allocator.live_count and self.table.row_count == self._thrusters.row_count:
            return allocator.get_rows_to_process()
        if self._cached_rows is None:
            self._cached_rows = find_rows(self._thrusters.is_attached[: self.table.row_count])
        return self._cached_rows

    def derive_attachments(self, attachments: Iterable[Attachment], with_opacity: bool = True) -> None:
        """Derive the geometry, activity and opacity of thrusters from the states of their sprites."""
        is_active = self._thrusters.scalar_view.is_active
        rows = []
        for attachment in attachments:
            rows.append(row := attachment.row)
            if attachment.shape != attachment.state.shape:
                self.update_geometry(attachment)
            is_shown = attachment.is_live() and attachment.has_motion() and not attachment.has_left_group()
            if is_active[row] != is_shown:
                is_active[row] = is_shown
                self._simulation.dirty_rows.add(row)
        self.update_opacity(rows if with_opacity else ())

    def update_opacity(self, rows: Rows) -> None:
        """Combine the alpha of sprites and lists with `visible`. Inactive thrusters keep their opacity."""
        for thrusters, index, ops in self._thrusters.iter_batches(rows):
            sprites = self.sprites.get_view(ops)
            sprite_index = self.table.get_view(ops).sprite_row[index]
            visible = thrusters.visible[index]
            factor = ops.where(visible == AUTO_VISIBILITY, sprites.list_opacity[sprite_index], visible)
            size = sprites.size[sprite_index]
            opacity = ops.truncate(sprites.alpha[sprite_index] * factor * (size.real * size.imag != 0) + 0.5)
            if ops.any(has_changed := (opacity != thrusters.opacity[index]) & thrusters.is_active[index]):
                thrusters.opacity[index] = ops.where(has_changed, opacity, thrusters.opacity[index])
                self._simulation.dirty_rows.mark_rows(ops.select_rows(index, has_changed))

    def update_geometry(self, attachment: Attachment) -> None:
        """Recompute a nozzle after a change to its settings, or to its sprite's size or texture."""
        settings = attachment.settings
        attachment.shape = attachment.state.shape
        offset, direction, radius, min_shield_radius, force = geometry.get_nozzle_geometry(
            settings, attachment.reference_orientation, *attachment.state.shape
        )
        if force != attachment.force:
            attachment.force = force
            attachment.state.allocation = None

        row = attachment.row
        table = self.table.scalar_view
        table.local_offset[row] = offset
        table.local_direction[row] = direction
        table.has_aim[row] = settings.aim is not None
        table.has_velocity[row] = settings.velocity is not None
        thrusters = self._thrusters.scalar_view
        thrusters.radius[row] = radius if settings.radius is None else settings.radius
        thrusters.min_shield_radius[row] = min_shield_radius
        thrusters.teleport_threshold[row] = sum(map(abs, attachment.state.shape[1:])) / 4
        if settings.aim is not None or settings.velocity is not None:
            self._has_overrides = True
            thrusters.velocity[row] = settings.velocity or 0j
        self._simulation.dirty_rows.add(row)

    def restart_motion(self, attachments: list[Attachment], at_join_position: bool) -> None:
        """Start new ribbons and velocity estimates where the sprites are, or where they joined a list."""
        thrusters = self._thrusters.scalar_view
        jumps = {}  # from each sprite to its starting point, by thruster row
        for attachment in attachments:
            state = attachment.state
            attachment.reuse_count = state.reuse_count if attachment.is_live() else None
            center = self.sprites.scalar_view.center[state.row]
            start = to_vector(state.observer.join_position) if at_join_position and state.lists else math.nan
            jumps[attachment.row] = 0 if cmath.isnan(start) else start - center
            reset_estimate(thrusters, attachment.row, center + jumps[attachment.row], 0j)
        self.derive_attachments(attachments)
        self.move_nozzles(list(jumps))
        for row, jump in jumps.items():
            thrusters.position[row] += jump
        self._simulation.trails.restart_ribbons(list(jumps))

    def move_nozzles(self, rows: Rows, dt: float = 0.0, origin_shift: complex = 0j) -> None:
        """Move thrusters to their sprites, and if `dt` seconds have passed, estimate their velocities."""
        for table, index, ops in self.table.iter_batches(rows):
            sprites = self.sprites.get_view(ops)
            thrusters = self._thrusters.get_view(ops)
            sprite_index = table.sprite_row[index]
            center = sprites.center[sprite_index]
            rotation = sprites.rotation[sprite_index]
            if dt >= MIN_TIME_STEP:
                time = self._simulation.environment.time
                update_estimate(thrusters, index, center, dt, time, origin_shift, ops)
            direction = table.local_direction[index] * rotation
            velocity: Any = thrusters.estimated_velocity[index]
            if self._has_overrides:
                direction = ops.where(table.has_aim[index], table.local_direction[index], direction)
                velocity = ops.where(table.has_velocity[index], thrusters.velocity[index], velocity)
            thrusters.position[index] = center + table.local_offset[index] * rotation
            thrusters.exhaust_direction[index] = direction
            thrusters.velocity[index] = velocity

    # The ThrusterOwner protocol

    def update_transforms(self, dt: float, origin_shift: complex) -> None:
        """Estimate the sprites' velocities, and move the thrusters to their sprites."""
        if self.by_row:
            self.move_nozzles(self.get_rows_to_process(), dt, origin_shift)

    def sync_position(self, row: int) -> complex:
        """Move an attached thruster to its sprite's current transform, and return the sprite's center."""
        state = self.by_row[row].state
        self._tracker.read_individually([state])
        self.move_nozzles([row])
        return complex(self.sprites.center[state.row])

    def on_visibility_changed(self, rows: Rows) -> None:
        """Apply new values of the `visible` attribute."""
        for attachment in filter(None, map(self.by_row.get, rows)):
            attachment.ignores_lists = self._thrusters.scalar_view.visible[attachment.row] == 1
            self._tracker.derive_state(attachment.state)
            self.derive_attachments([attachment])

    def remove_orphaned_thrusters(self) -> None:
        """Remove the thrusters whose sprites have been garbage collected."""
        if self._tracker.collected:
            states = [self._tracker.collected.popleft() for _ in range(len(self._tracker.collected))]
            for state in states:
                if state.lists or state.target_row is not None or state.attachments:
                    self._tracker.derive_state(state)
            self.remove_thrusters([row for state in states for row in state.attachments])

    def on_rows_removed(self, rows: Rows) -> None:
        """Discard the attachments of removed thrusters."""
        for attachment in filter(None, map(self.by_row.get, rows if self.by_row else ())):
            row = attachment.row
            state = self.by_row.pop(row).state
            del state.attachments[row]
            state.allocation = None
            if attachment.group is not None:
                del attachment.group.members[state.observer.key]
            self._tracker.released[state.row] = state
            # Free rows are processed too, so they need a valid sprite row, whose steps are not teleports.
            self.table.scalar_view.sprite_row[row] = 0
            self._thrusters.scalar_view.teleport_threshold[row] = math.inf
            self._thrusters.scalar_view.is_attached[row] = False
            self._cached_rows = None

    def reclaim_storage(self) -> None:
        """Shrink the storage after the thruster table has shrunk."""
        self._tracker.reclaim_storage()
        self.table.resize(min(self.table.row_count, self._thrusters.row_count))
        if self.table.shrink_capacity():
            self.by_row = dict(self.by_row)  # a dict never shrinks in place
