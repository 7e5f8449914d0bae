"""Synchronizes attached thrusters with their sprites: transform, velocity, opacity and lifetime."""

import math
from typing import cast

from arcade import BasicSprite, SpriteList

from thruster_gl.arcade.attachments import Attachment, AttachmentGroup, AttachmentRegistry
from thruster_gl.arcade.internals import SpriteChanges, get_angle, is_discarded, observe_sprite
from thruster_gl.arcade.sprite_geometry import (
    NozzleSettings,
    get_texture_bounds,
    stabilize_bounds,
)
from thruster_gl.arcade.sprite_list_tracker import SpriteListTracker, TrackedList, get_combined_opacity
from thruster_gl.arcade.sprite_reader import SpriteReader
from thruster_gl.core.ops import BatchIndex
from thruster_gl.core.table import Rows
from thruster_gl.core.validation import make_value_error, validate_number, validate_vec2
from thruster_gl.core.velocity_estimator import (
    MAX_CONFIRMATION_TIME,
    MIN_TIME_STEP,
    reset_estimate,
    update_estimate,
)
from thruster_gl.limits import MAX_MAGNITUDE
from thruster_gl.simulation.flames import AUTO_VISIBILITY
from thruster_gl.simulation.simulation import Simulation


class SpriteSynchronizer:
    """The `ThrusterOwner` of a `ThrusterList`. It holds sprites and sprite lists weakly."""

    def __init__(self, simulation: Simulation) -> None:
        """Create the synchronizer, and make it the owner of `simulation`."""
        self.registry = AttachmentRegistry(simulation)
        self.tracker = SpriteListTracker()
        self._simulation = simulation
        self._reader = SpriteReader(simulation, self.registry)
        self._changes = SpriteChanges()  # filled by the sprites' observers
        self._changed_sprite_ids = self._changes.all_state
        simulation.owner = self

    def validate_sprite(self, sprite: object) -> None:
        """Raise `ValueError` unless `sprite` is a sprite that is killed or has a valid transform."""
        if not isinstance(sprite, BasicSprite):
            hint = " (attach_all takes a SpriteList)" if isinstance(sprite, SpriteList | list) else ""
            raise make_value_error("sprite", f"an arcade.Sprite{hint}", sprite)
        if not _has_valid_transform(sprite) and not _is_killed(sprite):
            _raise_transform_error(sprite)

    def attach_sprite(
        self,
        sprite: BasicSprite,
        row: int,
        settings: NozzleSettings,
        group: AttachmentGroup | None,
        starts_at_spawn_position: bool,
    ) -> Attachment:
        """Attach the new thruster in `row` to a validated sprite.

        With `starts_at_spawn_position`, its motion starts from where the sprite joined its list, and not from
        where it is now.
        """
        observer = observe_sprite(sprite)
        observer.subscribe(self._changes)
        attachment = self.registry.add_attachment(sprite, row, settings, group)
        attachment.rejoin_count = observer.rejoin_count
        attachment.read_appearance(sprite)
        table = self.registry.table.scalar_view
        if not _has_valid_transform(sprite):  # it is killed, and its position or size may be NaN
            table.center[row] = 0j
            attachment.width = 0.0
            attachment.height = 0.0
        self._reader.read_sprites_individually([attachment])
        reset_estimate(self._simulation.thrusters.scalar_view, cast("BatchIndex", row), table.center[row], 0j)
        self.registry.update_geometry(attachment)
        if starts_at_spawn_position and observer.spawn_position != sprite.position:
            self._restart_motion(attachment, observer.spawn_position)
        else:
            self._simulation.trails.restart_ribbons(row)
        self._update_lists_and_visibility(attachment, sprite)
        return attachment

    def refresh_attachments(self, sprite: BasicSprite) -> list[Attachment]:
        """Return the sprite's attachments, after applying any flip or scale set since the last update."""
        attachments = self.registry.get_attachments(id(sprite))
        first = attachments[0]
        is_unchanged = (
            sprite.texture is first.texture and sprite.width == first.width and sprite.height == first.height
        )
        if not is_unchanged and _has_valid_transform(sprite):
            self._changed_sprite_ids.add(id(sprite))
            for attachment in attachments:
                self._update_shape(attachment, sprite)
        return attachments

    def read_sprites(self, dt: float) -> None:
        """Read the sprites and their lists. An invalid transform raises before any thruster has moved."""
        for tracked in self.tracker.begin_update():
            self._on_list_changed(tracked)
        if self.registry.collected:
            self.remove_orphaned_thrusters()
        if self._changed_sprite_ids:
            for sprite_id in tuple(self._changed_sprite_ids):
                for attachment in self.registry.get_attachments(sprite_id):
                    self._refresh_attachment(attachment, dt)
                self._changed_sprite_ids.discard(sprite_id)
        if self._changes.texture:
            for sprite_id in self._changes.texture:
                for attachment in self.registry.get_attachments(sprite_id):
                    self._refresh_appearance(attachment)
            self._changes.texture.clear()
        if changed := self._reader.read_sprites():
            try:
                for attachment in changed:
                    self._refresh_appearance(attachment)
            except ValueError:  # a bulk read does not report the same changes again
                self._changed_sprite_ids.update(attachment.sprite_id for attachment in changed)
                raise

    def prepare_draw(self) -> None:
        """Apply list opacities and hide newly killed sprites, because a paused game may not update."""
        for tracked in self.tracker.begin_draw():
            for row in tracked.member_rows:
                self._update_opacity(self.registry.by_row[row])
        for sprite_id in self._changed_sprite_ids:  # the next update still processes them
            for attachment in self.registry.get_attachments(sprite_id):
                sprite = attachment()
                if sprite is not None and (
                    has_left_group(attachment) or not self._should_be_active(attachment, sprite)
                ):
                    self._simulation.thrusters.scalar_view.is_active[attachment.row] = False
                    self._simulation.dirty_rows.add(attachment.row)

    # The ThrusterOwner protocol

    def update_transforms(self, dt: float, origin_shift: complex) -> None:
        """Estimate the sprites' velocities, and move the thrusters to their sprites."""
        simulation = self._simulation
        registry = self.registry
        if registry.by_row:
            for table, index, ops in registry.table.iter_batches(registry.get_rows_to_process()):
                thrusters = simulation.thrusters.get_view(ops)
                if dt >= MIN_TIME_STEP:
                    update_estimate(
                        thrusters, index, table.center[index], dt, simulation.time, origin_shift, ops
                    )
                registry.transform_nozzles(table, thrusters, index, ops)

    def sync_position(self, row: int) -> complex:
        """Move an attached thruster to its sprite's current transform, and return the sprite's center."""
        self._reader.read_sprites_individually([self.registry.by_row[row]])
        self._transform_nozzle(row)
        return complex(self.registry.table.scalar_view.center[row])

    def on_visibility_changed(self, rows: Rows) -> None:
        """Apply new values of the `visible` attribute."""
        for row in rows:
            if attachment := self.registry.by_row.get(row):
                self._update_opacity(attachment)
                self._changed_sprite_ids.add(attachment.sprite_id)

    def remove_orphaned_thrusters(self) -> None:
        """Remove the thrusters whose sprites have been garbage collected."""
        while self.registry.collected:
            self._remove_thruster(self.registry.collected.popleft())

    def on_rows_removed(self, rows: Rows) -> None:
        """Discard the attachments of removed thrusters."""
        for row in rows if self.registry.by_row else ():
            if attachment := self.registry.by_row.get(row):
                self._reader.clear_read_source(attachment)
                self._set_lists(attachment, [])
                self.registry.remove_attachment(attachment)

    def reclaim_storage(self) -> None:
        """Shrink the storage after the thruster table has shrunk."""
        self.registry.reclaim_storage()

    # Changes to one sprite or list

    def _on_list_changed(self, tracked: TrackedList) -> None:
        for attachment in [self.registry.by_row[row] for row in tracked.member_rows]:
            if (
                tracked.is_discarded
                and all(other.is_discarded for other in attachment.lists)
                and is_discarded(attachment)
            ):
                self._remove_thruster(attachment)
            elif tracked.was_cleared:
                self._changed_sprite_ids.add(attachment.sprite_id)
            else:
                self._update_opacity(attachment)

    def _refresh_appearance(self, attachment: Attachment) -> None:
        """Read the size, texture and color of a sprite whose lists have not changed."""
        sprite = attachment()
        if sprite is None or not attachment.is_active:
            return
        if not _has_valid_transform(sprite):
            _raise_transform_error(sprite)
        if has_new_shape := self._update_shape(attachment, sprite):
            self._reader.update_read_source(attachment, sprite)
        if self._copy_sprite_alpha(attachment) or has_new_shape:
            self._update_opacity(attachment)

    def _refresh_attachment(self, attachment: Attachment, dt: float) -> None:
        """Read everything about one sprite."""
        sprite = attachment()
        if sprite is None:
            return
        if has_left_group(attachment):
            self._remove_thruster(attachment)
            return
        if self._should_be_active(attachment, sprite):
            if not _has_valid_transform(sprite):
                _raise_transform_error(sprite)
            self._update_shape(attachment, sprite)
            observer = observe_sprite(sprite)
            has_rejoined = attachment.rejoin_count != observer.rejoin_count
            attachment.rejoin_count = observer.rejoin_count
            if not attachment.is_active or (has_rejoined and self._detect_respawn(attachment, sprite, dt)):
                self._restart_motion(attachment, observer.spawn_position if has_rejoined else None)
        self._reader.read_sprites_individually([attachment])
        self._update_lists_and_visibility(attachment, sprite)

    def _should_be_active(self, attachment: Attachment, sprite: BasicSprite) -> bool:
        return self._simulation.thrusters.scalar_view.visible[attachment.row] == 1 or not _is_killed(sprite)

    def _detect_respawn(self, attachment: Attachment, sprite: BasicSprite, dt: float) -> bool:
        """Return whether a sprite that left a list and joined one was respawned, not just reordered."""
        interval = self._simulation.time - attachment.rejoin_time
        attachment.rejoin_time = self._simulation.time
        if interval < MAX_CONFIRMATION_TIME + dt:  # the game rebuilds the list in every tick
            return False
        row = attachment.row
        thrusters = self._simulation.thrusters.scalar_view
        expected_step = thrusters.estimated_velocity[row] * dt
        error = abs(complex(*sprite.position) - thrusters.last_position[row] - expected_step)
        return bool(error > abs(expected_step) / 2 + thrusters.teleport_threshold[row] / 4)

    def _update_shape(self, attachment: Attachment, sprite: BasicSprite) -> bool:
        """Update the sprite's snapshot and the nozzle, and return whether the size or bounds have changed."""
        previous_shape = (attachment.width, attachment.height, attachment.bounds)
        if sprite.texture is not attachment.texture:
            attachment.bounds = stabilize_bounds(attachment.bounds, get_texture_bounds(sprite.texture))
        attachment.read_appearance(sprite)
        if has_changed := (attachment.width, attachment.height, attachment.bounds) != previous_shape:
            self.registry.update_geometry(attachment)
        return has_changed

    def _copy_sprite_alpha(self, attachment: Attachment) -> bool:
        """Copy the snapshot's alpha to the attachment table, and return whether it has changed."""
        alphas = self.registry.table.scalar_view.sprite_alpha
        previous_alpha = alphas[attachment.row]
        alphas[attachment.row] = attachment.color[3] if attachment.visible else 0
        return bool(alphas[attachment.row] != previous_alpha)

    def _restart_motion(self, attachment: Attachment, spawn_position: tuple[float, ...] | None) -> None:
        """Start a new ribbon and a new velocity estimate, at `spawn_position` or else where the sprite is."""
        row = attachment.row
        table, index, _ = self.registry.table.get_batch(row)
        self._reader.read_sprites_individually([attachment])
        center = table.center[index]
        if spawn_position and math.hypot(*spawn_position) <= MAX_MAGNITUDE:
            table.center[index] = complex(*spawn_position)
        reset_estimate(self._simulation.thrusters.scalar_view, index, table.center[index], 0j)
        self._transform_nozzle(row)
        self._simulation.trails.restart_ribbons(row)
        if table.center[index] != center:
            table.center[index] = center
            self._transform_nozzle(row)

    def _transform_nozzle(self, row: int) -> None:
        table, index, ops = self.registry.table.get_batch(row)
        self.registry.transform_nozzles(table, self._simulation.thrusters.scalar_view, index, ops)

    def _update_lists_and_visibility(self, attachment: Attachment, sprite: BasicSprite) -> None:
        """Update the attachment's lists, whether it is active, and its opacity."""
        self._set_lists(attachment, self.tracker.get_lists(sprite))
        attachment.is_active = bool(attachment.lists) or self._should_be_active(attachment, sprite)
        self._simulation.thrusters.scalar_view.is_active[attachment.row] = attachment.is_active
        self._simulation.dirty_rows.add(attachment.row)
        if attachment.is_active:
            self._copy_sprite_alpha(attachment)
            self._update_opacity(attachment)
            self._reader.update_read_source(attachment, sprite)
        else:
            self._reader.clear_read_source(attachment)

    def _set_lists(self, attachment: Attachment, lists: list[TrackedList]) -> None:
        if lists != attachment.lists:
            for tracked in attachment.lists:
                tracked.member_rows.discard(attachment.row)
            for tracked in lists:
                tracked.member_rows.add(attachment.row)
            attachment.lists = lists

    def _update_opacity(self, attachment: Attachment) -> None:
        row = attachment.row
        table = self.registry.table.scalar_view
        thrusters = self._simulation.thrusters.scalar_view
        attachment.was_drawn = attachment.was_drawn or any(tracked.was_drawn for tracked in attachment.lists)
        if not (attachment.width and attachment.height):
            factor = 0.0
        elif thrusters.visible[row] != AUTO_VISIBILITY:
            factor = float(thrusters.visible[row])
        else:
            factor = get_combined_opacity(attachment.lists, requires_draw=attachment.was_drawn)
        table.opacity_factor[row] = factor
        thrusters.opacity[row] = int(table.sprite_alpha[row] * factor + 0.5)
        self._simulation.dirty_rows.add(row)

    def _remove_thruster(self, attachment: Attachment) -> None:
        if self.registry.is_registered(attachment):
            self._simulation.remove_thrusters(attachment.row)


def has_left_group(attachment: Attachment) -> bool:
    """Return whether the sprite of a thruster from `attach_all` is no longer in that list."""
    if attachment.group is None:
        return False
    sprites = attachment.group.tracked_list.reference()
    return sprites is None or attachment() not in sprites


def _is_killed(sprite: BasicSprite) -> bool:
    """Return whether the sprite is in no list, after having been in one."""
    for sprites in sprite.sprite_lists:
        if sprite in sprites.sprite_slot:
            return False
    return observe_sprite(sprite).was_listed


def _has_valid_transform(sprite: BasicSprite) -> bool:
    try:
        x, y = sprite.position
        return (
            math.hypot(x, y, get_angle(sprite)) <= MAX_MAGNITUDE
            and math.hypot(sprite.width, sprite.height) <= MAX_MAGNITUDE
        )
    except TypeError, ValueError, OverflowError:
        return False


def _raise_transform_error(sprite: BasicSprite) -> None:
    validate_number("a sprite's angle", get_angle(sprite))
    validate_vec2("a sprite's size", (sprite.width, sprite.height))
    expected = f"a pair (x, y) of numbers within {MAX_MAGNITUDE:g} of the origin"
    raise make_value_error("a sprite's position", expected, sprite.position)
