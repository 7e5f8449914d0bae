"""Synchronizes attached thrusters with the states of their sprites: transform, opacity and lifetime."""

import cmath
from collections.abc import Iterable
from typing import cast

import numpy as np

from thruster_gl.arcade.attachments import Attachment, AttachmentRegistry
from thruster_gl.arcade.internals import read_sprite_transform
from thruster_gl.arcade.observers import to_vector
from thruster_gl.arcade.sprite_tracker import SpriteState, SpriteTracker
from thruster_gl.core.array_ops import select_rows
from thruster_gl.core.ops import BatchIndex
from thruster_gl.core.table import MAX_SCALAR_ROWS, Rows, rows_to_index
from thruster_gl.core.velocity_estimator import MIN_TIME_STEP, reset_estimate, update_estimate
from thruster_gl.simulation.flames import AUTO_VISIBILITY
from thruster_gl.simulation.simulation import Simulation


class SpriteSynchronizer:
    """The `ThrusterOwner` of a `ThrusterList`.

    Attributes:
        updated_states: The states that had changed before the last update.
    """

    def __init__(self, simulation: Simulation) -> None:
        """Create the synchronizer, and make it the owner of `simulation`."""
        self.tracker = SpriteTracker()
        self.registry = AttachmentRegistry(simulation, self.tracker.table)
        self.updated_states: list[SpriteState] = []
        self._simulation = simulation
        simulation.owner = self

    def read_sprites(self) -> None:
        """Begin an update. An invalid transform raises before any thruster has moved."""
        tracker = self.tracker
        if tracker.collected:
            self.remove_orphaned_thrusters()
        tracker.derive_dirty_states(tracker.list_tracker.begin_update())
        for state in tracker.reader.read_sprites():
            tracker.derive_state(state)
        self.updated_states = list(tracker.changed.values())
        if self.updated_states:
            self._apply_updated_states()
        if tracker.reader.has_new_alpha:
            self._apply_sprite_alpha()

    def prepare_draw(self) -> None:
        """Apply the changes to lists since the last update, because a paused game may not update."""
        for state in self.tracker.derive_dirty_states(self.tracker.list_tracker.begin_draw()):
            self._derive_attachments(state)

    def refresh_sprite(self, state: SpriteState) -> None:
        """Apply the changes to one sprite since the last update."""
        self.tracker.dirty.pop(state.observer.key, None)
        self.tracker.derive_state(state)
        self._derive_attachments(state)

    def start_attachments(self, attachments: list[Attachment], at_join_position: bool) -> None:
        """Place new thrusters on their sprites, without waiting for the next update."""
        for attachment in attachments:
            self.refresh_sprite(attachment.state)
        self._restart_motion([item for item in attachments if self._is_live(item)], at_join_position)
        for attachment in attachments:
            self._derive_attachments(attachment.state)
            self.registry.move_nozzle(attachment.row)

    def _apply_updated_states(self) -> None:
        """Remove, stop and restart thrusters. Only an update does so, so that drawing has no side effect."""
        removed_rows = []
        restarted = []
        for state in self.updated_states:
            for attachment in state.attachments:
                if state.is_discarded or attachment.has_left_group():
                    removed_rows.append(attachment.row)
                elif not self._is_live(attachment):
                    attachment.reuse_count = None
                elif not state.is_valid and (sprite := state()) is not None:
                    read_sprite_transform(sprite)
                elif not self._has_motion(attachment):
                    restarted.append(attachment)
        self.tracker.changed.clear()
        self._remove_thrusters(removed_rows)
        self._restart_motion(restarted, at_join_position=True)
        for state in self.updated_states:
            if not state.is_killed:
                state.observer.leave_position = None
            self._derive_attachments(state)

    def _derive_attachments(self, state: SpriteState) -> None:
        """Derive the geometry, activity and opacity of a sprite's thrusters from its state."""
        thrusters = self._simulation.thrusters.scalar_view
        sprites = self.tracker.table.scalar_view
        nozzles = []
        for attachment in state.attachments:
            row = attachment.row
            if attachment.shape != state.shape:
                self.registry.update_geometry(attachment)
            if is_member := not attachment.has_left_group():
                nozzles.append(attachment)
            is_active = is_member and self._is_live(attachment) and self._has_motion(attachment)
            opacity = thrusters.opacity[row]
            if is_active:  # the sparks of an inactive thruster keep their opacity
                visible = thrusters.visible[row]
                factor = sprites.list_opacity[state.row] if visible == AUTO_VISIBILITY else visible
                if not (state.shape.width and state.shape.height):
                    factor = 0.0
                self.registry.table.scalar_view.opacity_factor[row] = factor
                opacity = int(sprites.alpha[state.row] * factor + 0.5)
            if is_active != thrusters.is_active[row] or opacity != thrusters.opacity[row]:
                thrusters.is_active[row] = is_active
                thrusters.opacity[row] = opacity
                self._simulation.dirty_rows.add(row)
        if nozzles != state.nozzles:
            state.nozzles = nozzles
            state.allocation = None

    def _ignores_lists(self, attachment: Attachment) -> bool:
        return bool(self._simulation.thrusters.scalar_view.visible[attachment.row] == 1)

    def _is_live(self, attachment: Attachment) -> bool:
        return not attachment.state.is_killed or self._ignores_lists(attachment)

    def _has_motion(self, attachment: Attachment) -> bool:
        """Return whether the thruster's trail and velocity belong to the present use of its sprite."""
        if attachment.reuse_count == attachment.state.reuse_count:
            return True
        return attachment.reuse_count is not None and self._ignores_lists(attachment)

    def _restart_motion(self, attachments: list[Attachment], at_join_position: bool) -> None:
        """Start new ribbons and velocity estimates where the sprites are, or where they joined a list."""
        for attachment in attachments:
            state = attachment.state
            attachment.reuse_count = state.reuse_count
            center = to_vector(state.observer.join_position) if at_join_position else cmath.nan
            if cmath.isnan(center) or state.is_killed:
                center = self.tracker.table.scalar_view.center[state.row]
            if attachment.shape != state.shape:
                self.registry.update_geometry(attachment)
            reset_estimate(
                self._simulation.thrusters.scalar_view, cast("BatchIndex", attachment.row), center, 0j
            )
            self.registry.move_nozzle(attachment.row, center)
        if attachments:
            self._simulation.trails.restart_ribbons([attachment.row for attachment in attachments])

    def _apply_sprite_alpha(self) -> None:
        """Update the opacity of all thrusters, after a bulk read has found new alpha values."""
        self.tracker.reader.has_new_alpha = False
        thrusters = self._simulation.thrusters
        table = self.registry.table
        index = rows_to_index(self.registry.get_rows_to_process())
        opacity = (self.tracker.table.alpha[table.sprite_row[index]] * table.opacity_factor[index] + 0.5) // 1
        has_changed = (opacity != thrusters.opacity[index]) & thrusters.is_active[index]
        rows = select_rows(index, has_changed)
        thrusters.opacity[rows] = opacity[has_changed]
        self._simulation.dirty_rows.mark_rows(rows)

    def _remove_thrusters(self, rows: list[int]) -> None:
        batches: Iterable[int | np.ndarray] = [np.array(rows)] if len(rows) > MAX_SCALAR_ROWS else rows
        for batch in batches:
            self._simulation.remove_thrusters(batch)

    # The ThrusterOwner protocol

    def update_transforms(self, dt: float, origin_shift: complex) -> None:
        """Estimate the sprites' velocities, and move the thrusters to their sprites."""
        simulation = self._simulation
        registry = self.registry
        if registry.by_row:
            for table, index, ops in registry.table.iter_batches(registry.get_rows_to_process()):
                center = self.tracker.table.get_view(ops).center[table.sprite_row[index]]
                if dt >= MIN_TIME_STEP:
                    thrusters = simulation.thrusters.get_view(ops)
                    update_estimate(
                        thrusters, index, center, dt, simulation.environment.time, origin_shift, ops
                    )
                registry.move_nozzles(table, index, center, ops)

    def sync_position(self, row: int) -> complex:
        """Move an attached thruster to its sprite's current transform, and return the sprite's center."""
        state = self.registry.by_row[row].state
        self.tracker.reader.read_individually([state])
        self.registry.move_nozzle(row)
        return complex(self.tracker.table.scalar_view.center[state.row])

    def on_visibility_changed(self, rows: Rows) -> None:
        """Apply new values of the `visible` attribute."""
        for row in rows:
            if attachment := self.registry.by_row.get(row):
                attachment.state.ignores_lists = any(map(self._ignores_lists, attachment.state.attachments))
                self.refresh_sprite(attachment.state)

    def remove_orphaned_thrusters(self) -> None:
        """Remove the thrusters whose sprites have been garbage collected."""
        rows = []
        while self.tracker.collected:
            state = self.tracker.collected.popleft()
            rows += [attachment.row for attachment in state.attachments]
            if state.target_row is not None:
                self.tracker.derive_state(state)
        self._remove_thrusters(rows)

    def on_rows_removed(self, rows: Rows) -> None:
        """Discard the attachments of removed thrusters."""
        for row in rows if self.registry.by_row else ():
            if attachment := self.registry.by_row.get(row):
                self.registry.remove_attachment(attachment)
                self.tracker.mark_dirty(attachment.state)
                self.tracker.release_state(attachment.state)

    def reclaim_storage(self) -> None:
        """Shrink the storage after the thruster table has shrunk."""
        self.registry.reclaim_storage()
        self.tracker.reclaim_storage()
