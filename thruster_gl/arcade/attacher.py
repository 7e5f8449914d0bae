"""Creates attached thrusters, including those that `attach_all` gives to sprites that join a list."""

from collections.abc import Sequence

from arcade import BasicSprite, SpriteList

from thruster_gl.api.fleet import add_encoded_thruster
from thruster_gl.arcade.attachments import Attachment, AttachmentGroup
from thruster_gl.arcade.handles import AttachedGroup, AttachedThruster, AttachParams
from thruster_gl.arcade.internals import AnySpriteList, get_vertex_order, read_sprite_transform
from thruster_gl.arcade.observers import observe_sprite
from thruster_gl.arcade.sprite_list_tracker import TrackedList
from thruster_gl.arcade.sprite_sync import SpriteSynchronizer
from thruster_gl.arcade.sprite_tracker import SpriteState
from thruster_gl.core.validation import make_value_error
from thruster_gl.simulation.simulation import Simulation


class Attacher:
    """Attaches thrusters to single sprites, and to the current and future sprites of lists."""

    def __init__(self, simulation: Simulation, synchronizer: SpriteSynchronizer) -> None:
        self._simulation = simulation
        self._synchronizer = synchronizer
        self._tracker = synchronizer.tracker
        self._lists = synchronizer.tracker.list_tracker.lists

    def attach_sprite(self, sprite: BasicSprite, params: AttachParams) -> AttachedThruster:
        """Add a thruster to `sprite`."""
        if not isinstance(sprite, BasicSprite):
            hint = " (attach_all takes a SpriteList)" if isinstance(sprite, SpriteList | list) else ""
            raise make_value_error("sprite", f"an arcade.Sprite{hint}", sprite)
        attachment = self._add_attachment(sprite, params, None)
        self._synchronizer.start_attachments([attachment], at_join_position=False)
        return attachment.handle

    def attach_list(self, sprites: AnySpriteList, params: AttachParams) -> AttachedGroup:
        """Create a group, and attach the current sprites of the list. An error attaches none of them."""
        tracked = self._tracker.list_tracker.track_list(sprites)
        self._attach_joined_sprites(tracked, list(tracked.joined_sprites))
        group = AttachmentGroup(tracked, params)
        try:
            attachments = [self._add_attachment(sprite, params, group) for sprite in sprites]
        except ValueError:
            group.remove_group(self._simulation)
            raise
        self._synchronizer.start_attachments(attachments, at_join_position=False)
        return AttachedGroup(self._simulation, group)

    def get_state(self, sprite: BasicSprite) -> SpriteState | None:
        """Return the sprite's current state, with the thrusters that it would get in the next update."""
        if not isinstance(sprite, BasicSprite):
            raise make_value_error("sprite", "an arcade.Sprite", sprite)
        for sprites in sprite.sprite_lists:
            if (tracked := self._lists.get(id(sprites))) and id(sprite) in tracked.joined_sprites:
                attachments = self._attach_joined_sprites(tracked, [id(sprite)])
                self._synchronizer.start_attachments(attachments, at_join_position=True)
        state = self._tracker.states.get(id(sprite))
        if state is None or state() is not sprite:
            return None
        if self._tracker.is_dirty(sprite, state):
            self._synchronizer.refresh_sprite(state)
        return state

    def remove_groups(self, sprites: AnySpriteList | None = None) -> None:
        """Remove the groups of one list, or all groups if `sprites` is None."""
        lists = self._lists.values() if sprites is None else [self._tracker.list_tracker.track_list(sprites)]
        for tracked in lists:
            for group in tracked.groups:
                group.remove_group(self._simulation)

    def attach_joined_sprites(self) -> None:
        """Give thrusters to the sprites that have joined a list. The update then places them."""
        for tracked in self._lists.values():
            if tracked.joined_sprites:
                self._attach_joined_sprites(tracked, list(tracked.joined_sprites))

    def _attach_joined_sprites(self, tracked: TrackedList, keys: Sequence[int]) -> list[Attachment]:
        self._synchronizer.remove_orphaned_thrusters()  # a new sprite may have the `id` of a collected member
        sprites = tracked.observer() or ()
        attachments = []
        for key in keys:
            for group in tracked.groups:
                if key not in group.members and (sprite := tracked.joined_sprites[key]()) in sprites:
                    attachments.append(self._add_attachment(sprite, group.params, group))  # type: ignore[arg-type]
            del tracked.joined_sprites[key]  # last, so that the next update retries after an error
        return attachments

    def _add_attachment(
        self, sprite: BasicSprite, params: AttachParams, group: AttachmentGroup | None
    ) -> Attachment:
        try:
            read_sprite_transform(sprite)
        except ValueError:
            if not observe_sprite(sprite).is_killed(sprite):
                raise
        simulation = self._simulation
        row = add_encoded_thruster(simulation, params.values.copy())
        handle = AttachedThruster(simulation, row, simulation.allocator.last_generation)
        orientation = get_vertex_order(sprite.texture)
        if group is not None:  # a sprite that joins with the same image flipped is mirrored
            orientation = group.orientations.setdefault(sprite.texture.image_data.hash, orientation)
        state = self._tracker.track_sprite(sprite)
        state.ignores_lists |= params.values["visible"] == 1
        attachment = Attachment(row, handle, state, params.settings, orientation, group)
        self._synchronizer.registry.add_attachment(attachment)
        return attachment
