"""Tracks the lists of tracked sprites: whether each is being drawn, and whether it was discarded."""

from typing import TYPE_CHECKING

from thruster_gl.arcade.internals import AnySpriteList, is_discarded, read_list_state
from thruster_gl.arcade.observers import SpriteQueue, observe_list

if TYPE_CHECKING:
    from thruster_gl.arcade.attachments import AttachmentGroup
    from thruster_gl.arcade.sprite_tracker import SpriteState

_MAX_DRAW_INTERVAL = 16  # frames: a longer gap between two draws is an absence, not a low draw rate


class TrackedList:
    """The state of one sprite list, which it holds weakly.

    Attributes:
        observer: The list's observer. Calling it returns the list, or None after the list is collected.
        opacity: The list's alpha, where 1 is opaque, or 0 if it is invisible.
        is_stale: Whether the game has stopped drawing the list.
        is_discarded: Whether only its own sprites still refer to the list.
        members: The tracked sprites in the list, by row.
        groups: The list's `attach_all` groups.
        joined_sprites: The sprites that have joined the list, and may still need the groups' thrusters.
    """

    def __init__(self, sprites: AnySpriteList, frame: int) -> None:
        """Start tracking `sprites` in the frame with the number `frame`."""
        self.observer = observe_list(sprites)
        self.opacity = 0.0
        self.is_stale = False
        self.is_discarded = False
        self.members: dict[int, SpriteState] = {}
        self.groups: list[AttachmentGroup] = []
        self.joined_sprites = SpriteQueue()
        self._storage: object = None
        self._draw_count = self.observer.draw_count
        self._last_draw_frame = frame
        self._draw_interval = 1
        self.poll_list(frame)

    def poll_list(self, frame: int) -> bool:
        """Update `opacity` and `is_stale`, and return whether the members' states may have changed."""
        if (sprites := self.observer()) is None:
            return bool(self.members)
        opacity, storage = read_list_state(sprites)
        has_changed = False
        if self._draw_count != self.observer.draw_count:
            interval = frame - self._last_draw_frame
            if interval and self._draw_count:
                self._draw_interval = interval if interval <= _MAX_DRAW_INTERVAL else 1
            has_changed = not self._draw_count
            self._draw_count = self.observer.draw_count
            self._last_draw_frame = frame
        elif not (self._draw_count and opacity and sprites.sprite_list):
            self._last_draw_frame = frame  # a game need not call `draw` on a hidden or empty list
        if storage is not self._storage:  # `clear(deep=False)` notifies no sprite
            self._storage = storage
            has_changed |= not all(state() in sprites.sprite_slot for state in self.members.values())
        is_stale = frame - self._last_draw_frame > 1.5 * self._draw_interval
        if opacity != self.opacity or is_stale != self.is_stale:
            self.opacity = opacity
            self.is_stale = is_stale
            return True
        return has_changed


class SpriteListTracker:
    """The tracked lists of one `ThrusterList`.

    Attributes:
        lists: The lists, by `id`.
        frame: The number of the current frame. Only frames in which the flames are drawn count.
    """

    def __init__(self) -> None:
        self.lists: dict[int, TrackedList] = {}
        self.frame = 0
        self._draws_since_update = 0
        self._draws_per_frame = 1

    def track_list(self, sprites: AnySpriteList) -> TrackedList:
        """Return the state of `sprites`, and start tracking it if necessary."""
        tracked = self.lists.get(id(sprites))
        if tracked is None or tracked.observer() is not sprites:
            tracked = TrackedList(sprites, self.frame)
            self.lists[id(sprites)] = tracked
        return tracked

    def begin_draw(self) -> list[TrackedList]:
        """Count a draw of the flames, and return the lists whose members may have changed.

        Layers and split screens draw several times per frame. The draws between two updates are therefore one
        frame, and while the game does not update, the same number of draws is another.
        """
        if self._draws_since_update and self._draws_since_update % self._draws_per_frame == 0:
            self.frame += 1
        self._draws_since_update += 1
        return [tracked for tracked in self.lists.values() if tracked.poll_list(self.frame)]

    def begin_update(self) -> list[TrackedList]:
        """Return the lists whose members may have changed, or that have been discarded."""
        if self._draws_since_update:
            self._draws_per_frame = self._draws_since_update
            self._draws_since_update = 0
            self.frame += 1
        changed = []
        for key, tracked in tuple(self.lists.items()):
            was_discarded = tracked.is_discarded
            tracked.is_discarded = is_discarded(tracked.observer)
            if tracked.poll_list(self.frame) or tracked.is_discarded != was_discarded:
                changed.append(tracked)
            if tracked.is_discarded and tracked.observer() is None:
                del self.lists[key]
        return changed
