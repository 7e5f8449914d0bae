"""Creates attached thrusters, including those that `attach_all` gives to sprites that join a list."""

from typing import cast

from arcade import BasicSprite

from thruster_gl.api.fleet import add_encoded_thruster
from thruster_gl.arcade.attachments import AttachmentGroup
from thruster_gl.arcade.handles import AttachedGroup, AttachedThruster, AttachParams
from thruster_gl.arcade.internals import AnySpriteList, JoinQueue
from thruster_gl.arcade.sprite_list_tracker import TrackedList
from thruster_gl.arcade.sprite_sync import SpriteSynchronizer, has_left_group
from thruster_gl.simulation.simulation import Simulation


class Attacher:
    """Attaches thrusters to single sprites, and to the current and future sprites of lists."""

    def __init__(self, simulation: Simulation, synchronizer: SpriteSynchronizer) -> None:
        self._simulation = simulation
        self._synchronizer = synchronizer
        self._groups: dict[TrackedList, dict[AttachmentGroup, AttachParams]] = {}

    def attach_sprite(
        self,
        sprite: BasicSprite,
        params: AttachParams,
        group: AttachmentGroup | None = None,
        starts_at_spawn_position: bool = False,
    ) -> AttachedThruster:
        """Add a thruster to `sprite`. Its trail can start at the sprite's spawn position."""
        self._synchronizer.validate_sprite(sprite)
        row = add_encoded_thruster(self._simulation, params.values.copy())
        handle = AttachedThruster(self._simulation, row, self._simulation.allocator.last_generation)
        self._synchronizer.attach_sprite(
            sprite, row, params.settings, group, starts_at_spawn_position
        ).handle = handle
        return handle

    def attach_list(self, sprites: AnySpriteList, params: AttachParams) -> AttachedGroup:
        """Create a group, and attach the current sprites of the list. An error attaches none of them."""
        tracked = self._synchronizer.tracker.track_list(sprites)
        self._attach_joined_sprites(tracked)
        group = AttachmentGroup(tracked)
        handle = AttachedGroup(self._simulation, group, params)
        try:
            for sprite in sprites:
                self.attach_sprite(sprite, params, group)
        except ValueError:
            handle.remove()
            raise
        groups = self._groups.get(tracked, {}) | {group: params}
        self._groups[tracked] = {other: groups[other] for other in groups if not other.is_removed}
        tracked.observer.subscribe(tracked.joined_sprites)
        return handle

    def get_thrusters(self, sprite: BasicSprite) -> list[AttachedThruster]:
        """Return the sprite's thrusters, including those that it would get in the next update."""
        for sprites in sprite.sprite_lists if self._groups else ():
            tracked = self._synchronizer.tracker.track_list(sprites)
            if id(sprite) in tracked.joined_sprites:
                self._attach_joined_sprite(tracked, id(sprite))
        attachments = self._synchronizer.registry.get_attachments(id(sprite))
        return [
            cast("AttachedThruster", attachment.handle)
            for attachment in attachments
            if not has_left_group(attachment)
        ]

    def remove_groups(self, sprites: AnySpriteList | None = None) -> None:
        """Remove the groups of one list, or all groups if `sprites` is None."""
        lists = list(self._groups) if sprites is None else [self._synchronizer.tracker.track_list(sprites)]
        for tracked in lists:
            tracked.joined_sprites = JoinQueue()  # ends the subscription, which holds the old queue weakly
            for group in self._groups.pop(tracked, {}):
                group.remove_thrusters(self._simulation)

    def update_groups(self) -> None:
        """Attach the sprites that have joined a list, and remove the groups whose lists no longer exist."""
        for tracked in tuple(self._groups):
            if tracked.joined_sprites:
                self._attach_joined_sprites(tracked)
            elif tracked.reference() is None:
                del self._groups[tracked]
            elif tracked.is_discarded:
                self._release_reassigned_sprites(tracked)

    def _attach_joined_sprites(self, tracked: TrackedList) -> None:
        for sprite_id in tuple(tracked.joined_sprites):
            self._attach_joined_sprite(tracked, sprite_id)

    def _attach_joined_sprite(self, tracked: TrackedList, sprite_id: int) -> None:
        sprite = tracked.joined_sprites[sprite_id]()
        sprites = tracked.reference()
        if sprite is not None and sprites is not None and sprite in sprites:
            present = {
                attachment.group for attachment in self._synchronizer.registry.get_attachments(sprite_id)
            }
            groups = self._groups.get(tracked, {})
            for group, params in tuple(groups.items()):
                if group.is_removed:
                    del groups[group]
                elif group not in present:
                    self.attach_sprite(sprite, params, group, starts_at_spawn_position=True)
        del tracked.joined_sprites[sprite_id]  # last, so that the next update retries after an error

    def _release_reassigned_sprites(self, discarded: TrackedList) -> None:
        """Remove a discarded list's thrusters from the sprites that get thrusters from another list."""
        for group in self._groups[discarded]:
            for attachment in tuple(group.members.values()):
                if any(tracked in self._groups and not tracked.is_discarded for tracked in attachment.lists):
                    attachment.handle.remove()
