"""The lifetime of thrusters on sprites: attaching them, and starting and removing them in each update."""

from collections.abc import Sequence
from typing import Any

from arcade import BasicSprite, SpriteList

from thruster_gl.arcade.attachments import Attachment, AttachmentGroup, AttachmentRegistry
from thruster_gl.arcade.handles import AttachedGroup, AttachedThruster
from thruster_gl.arcade.internals import AnySpriteList, get_vertex_order, read_sprite_transform
from thruster_gl.arcade.observers import observe_sprite, subscribe_queue
from thruster_gl.arcade.sprite_geometry import NozzleSettings
from thruster_gl.arcade.sprite_tracker import SpriteState, SpriteTracker
from thruster_gl.arcade.tracked_list import TrackedList
from thruster_gl.core.validation import make_value_error
from thruster_gl.simulation.simulation import Simulation


class SpriteSynchronizer:
    """Attaches thrusters to single sprites, and to the current and future sprites of lists."""

    def __init__(self, simulation: Simulation) -> None:
        self.tracker = SpriteTracker()
        self._registry = AttachmentRegistry(simulation, self.tracker)
        self._simulation = simulation
        simulation.owner = self._registry

    def attach_sprite(self, sprite: BasicSprite, stored_values: dict[str, Any]) -> Attachment:
        """Add a thruster to `sprite`."""
        (attachment,) = self._add_attachments([_validate_sprite(sprite)], stored_values, None)
        self._registry.restart_motion([attachment], at_join_position=False)
        return attachment

    def attach_list(self, sprites: AnySpriteList, stored_values: dict[str, Any]) -> AttachedGroup:
        """Create a group, and attach the current sprites of the list. An error attaches none of them."""
        tracked = self.tracker.track_list(sprites)
        for sprite in sprites if tracked.joined_sprites else ():
            self.get_state(sprite)  # the earlier groups come first
        group = AttachmentGroup(tracked, stored_values)
        attachments = self._add_attachments(sprites.sprite_list, stored_values, group)
        self._registry.restart_motion(attachments, at_join_position=False)
        tracked.groups.append(group)
        subscribe_queue(tracked.observer, tracked.joined_sprites)
        return AttachedGroup(self._simulation, group)

    def remove_groups(self, sprites: AnySpriteList | None = None) -> None:
        """Remove the groups of one list, or all groups if `sprites` is None."""
        for tracked in self.tracker.lists.values() if sprites is None else [self.tracker.track_list(sprites)]:
            for group in tracked.groups:
                group.remove_group(self._simulation)

    def get_state(self, sprite: BasicSprite) -> SpriteState | None:
        """Return the sprite's current state, with the thrusters that it would get in the next update."""
        tracker = self.tracker
        key = id(sprite)
        for sprites in _validate_sprite(sprite).sprite_lists:
            if key in (tracked := tracker.track_list(sprites)).joined_sprites:
                attachments = self._attach_joined_sprites(tracked, [key])
                self._registry.restart_motion(attachments, at_join_position=True)
                self._registry.move_nozzles([attachment.row for attachment in attachments])
        state = tracker.states.get(key)
        if state is None or state() is not sprite:
            return None
        if not tracker.is_current(state, sprite):
            tracker.derive_state(state)
            self._registry.derive_attachments(state.attachments.values(), with_opacity=False)
        return state

    def read_sprites(self) -> None:
        """Begin an update. An invalid transform raises before any thruster has moved."""
        tracker = self.tracker
        if tracker.collected:
            self._registry.remove_orphaned_thrusters()
        for tracked in tuple(tracker.lists.values()):
            if tracked.joined_sprites:
                self._attach_joined_sprites(tracked, list(tracked.joined_sprites))
        tracker.begin_update()
        if tracker.changed:
            self._apply_changes(list(tracker.changed.values()))
        if tracker.table.has_new_alpha:
            tracker.table.has_new_alpha = False
            self._registry.update_opacity(self._registry.get_rows_to_process())

    def prepare_draw(self) -> None:
        """Apply the changes to lists since the last update, because a paused game may not update."""
        for state in self.tracker.begin_draw():
            self._registry.derive_attachments(state.attachments.values())

    def _apply_changes(self, states: list[SpriteState]) -> None:
        """Remove, stop and restart thrusters. Only an update does so, so that drawing has no side effect."""
        removed_rows = []
        restarted = []
        for state in states:
            for attachment in state.attachments.values():
                if state.is_discarded or attachment.has_left_group():
                    removed_rows.append(attachment.row)
                elif not attachment.is_live():
                    attachment.reuse_count = None
                elif (sprite := state()) is not None:
                    read_sprite_transform(sprite)
                    if not attachment.has_motion():
                        restarted.append(attachment)
        self.tracker.changed.clear()
        self._registry.remove_thrusters(removed_rows)
        self._registry.restart_motion(restarted, at_join_position=True)
        self._registry.derive_attachments(item for state in states for item in state.attachments.values())
        for state in states:
            if not state.is_killed:
                state.observer.leave_position = None
            if state.target_row is not None:
                self._simulation.targets.needs_exact_read[state.target_row] = True

    def _attach_joined_sprites(self, tracked: TrackedList, keys: list[int]) -> list[Attachment]:
        self._registry.remove_orphaned_thrusters()  # a new sprite may have the `id` of a collected member
        sprites = tracked.reference() or ()
        attachments = []
        for group in tracked.groups:
            observers = [tracked.joined_sprites[key] for key in keys if key not in group.members]
            joined: list[Any] = [sprite for item in observers if (sprite := item.reference()) in sprites]
            attachments += self._add_attachments(joined, group.stored_values, group)
        for key in keys:  # last, so that the next update retries after an error
            del tracked.joined_sprites[key]
        return attachments

    def _add_attachments(
        self, sprites: Sequence[BasicSprite], stored_values: dict[str, Any], group: AttachmentGroup | None
    ) -> list[Attachment]:
        """Add one thruster to each sprite, or raise `ValueError` and add none."""
        for sprite in sprites:
            if not observe_sprite(sprite).is_killed(sprite):
                read_sprite_transform(sprite)
        simulation = self._simulation
        values = stored_values | {"is_attached": True}
        settings = NozzleSettings._make(map(values.pop, NozzleSettings._fields))
        if len(sprites) > 1:
            rows = simulation.add_thrusters(len(sprites), values).tolist()
        else:
            rows = [simulation.add_thrusters(None, values) for _ in sprites]
        attachments = []
        for sprite, row in zip(sprites, rows, strict=True):
            handle = AttachedThruster(simulation, row, simulation.allocator.last_generation)
            orientation = get_vertex_order(sprite.texture)
            if group is not None:  # a sprite that joins with the same image flipped is mirrored
                orientation = group.orientations.setdefault(sprite.texture.image_data.hash, orientation)
            state = self.tracker.track_sprite(sprite)
            attachment = Attachment(row, handle, state, settings, orientation, group, values["visible"] == 1)
            self._registry.add_attachment(attachment)
            attachments.append(attachment)
        return attachments


def _validate_sprite(sprite: object) -> BasicSprite:
    if not isinstance(sprite, BasicSprite):
        hint = " (attach_all takes a SpriteList)" if isinstance(sprite, SpriteList | list) else ""
        raise make_value_error("sprite", f"an arcade.Sprite{hint}", sprite)
    return sprite
