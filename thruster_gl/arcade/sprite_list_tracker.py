"""Tracks the lists of attached sprites: whether each is being drawn, and whether it was discarded."""

import weakref
from collections.abc import Sequence

from arcade import BasicSprite

from thruster_gl.arcade.internals import (
    AnySpriteList,
    JoinQueue,
    get_list_opacity,
    get_list_storage,
    is_discarded,
    observe_list,
)

_MAX_DRAW_INTERVAL = 256  # frames: a longer gap between two draws is an absence, not a low draw rate


class TrackedList:
    """The state of one sprite list, which it holds weakly.

    Attributes:
        reference: The weak reference to the list.
        opacity: The list's alpha from 0 to 1, or 0 if it is invisible or is no longer drawn.
        was_drawn: Whether the list has been drawn since tracking began.
        was_cleared: Whether the list was cleared between the last two updates.
        is_discarded: Whether only its own sprites still refer to the list.
        member_rows: The thruster rows of the attached sprites in the list.
        joined_sprites: The sprites that have joined the list and still need its `attach_all` thrusters.
    """

    def __init__(self, sprites: AnySpriteList, frame: int) -> None:
        """Start tracking `sprites` in the frame with the number `frame`."""
        self.reference = weakref.ref(sprites)
        self.observer = observe_list(sprites)
        self.storage = get_list_storage(sprites)
        self.opacity = get_list_opacity(sprites)
        self.was_drawn = False
        self.was_cleared = False
        self.is_discarded = False
        self.member_rows: set[int] = set()
        self.joined_sprites = JoinQueue()
        self._draw_count = self.observer.draw_count
        self._last_draw_frame = frame
        self._draw_interval = 1

    def update_opacity(self, sprites: AnySpriteList, frame: int) -> bool:
        """Update `opacity` and `was_drawn`, and return whether either has changed."""
        opacity = get_list_opacity(sprites)
        is_first_draw = False
        if self._draw_count != self.observer.draw_count:
            self._draw_count = self.observer.draw_count
            interval = frame - self._last_draw_frame
            is_first_draw = not self.was_drawn
            if interval and self.was_drawn:
                self._draw_interval = interval if interval <= _MAX_DRAW_INTERVAL else 1
            self._last_draw_frame = frame
            self.was_drawn = True
        elif not (opacity and sprites.sprite_list):
            self._last_draw_frame = frame  # a game need not call `draw` on a hidden or empty list
        elif self.was_drawn and frame - self._last_draw_frame > 1.5 * self._draw_interval:
            opacity = 0.0
        has_changed = is_first_draw or opacity != self.opacity
        self.opacity = opacity
        return has_changed


class SpriteListTracker:
    """The tracked lists of one `ThrusterList`, and its frame counter."""

    def __init__(self) -> None:
        self._lists: dict[int, TrackedList] = {}
        self._frame = 0
        self._draws_since_update = 0
        self._draws_per_frame = 1

    def track_list(self, sprites: AnySpriteList) -> TrackedList:
        """Return the state of `sprites`, and start tracking it if necessary."""
        tracked = self._lists.get(id(sprites))
        if tracked is None or tracked.reference() is not sprites:
            tracked = TrackedList(sprites, self._frame)
            self._lists[id(sprites)] = tracked
        return tracked

    def get_lists(self, sprite: BasicSprite) -> list[TrackedList]:
        """Return the lists that contain `sprite`. `clear(deep=False)` leaves `sprite_lists` stale."""
        return [self.track_list(sprites) for sprites in sprite.sprite_lists if sprite in sprites.sprite_slot]

    def begin_draw(self) -> list[TrackedList]:
        """Count a draw of the flames, and return the lists whose opacity has changed.

        Split screens draw several times per frame. The draws between two updates are therefore one frame, and
        while the game does not update, the same number of draws is another.
        """
        changed = [
            tracked
            for tracked in self._lists.values()
            if (sprites := tracked.reference()) is not None and tracked.update_opacity(sprites, self._frame)
        ]
        if self._draws_since_update % self._draws_per_frame == 0:
            self._frame += 1
        self._draws_since_update += 1
        return changed

    def begin_update(self) -> list[TrackedList]:
        """Return the lists that have been cleared or discarded, or whose opacity has changed."""
        if self._draws_since_update:
            self._draws_per_frame = self._draws_since_update
            self._draws_since_update = 0
        changed = []
        for key, tracked in tuple(self._lists.items()):
            was_discarded = tracked.is_discarded
            tracked.is_discarded = is_discarded(tracked.reference)
            if self._update_list(key, tracked) or tracked.is_discarded != was_discarded:
                changed.append(tracked)
        return changed

    def _update_list(self, key: int, tracked: TrackedList) -> bool:
        """Update one list's opacity and storage, and return whether either has changed."""
        sprites = tracked.reference()
        if sprites is None:
            del self._lists[key]
            return True
        storage = get_list_storage(sprites)
        tracked.was_cleared = storage is not tracked.storage
        tracked.storage = storage
        return tracked.update_opacity(sprites, self._frame) or tracked.was_cleared


def get_combined_opacity(lists: Sequence[TrackedList], requires_draw: bool) -> float:
    """Return the opacity of the most visible of a sprite's `lists`, or 1 if there are none.

    A list that has never been drawn may exist only for collisions, with its sprites drawn in another way.
    Such a list is ignored if `requires_draw` is true.
    """
    opacity = 0.0 if lists else 1.0
    for tracked in lists:
        if tracked.opacity > opacity and (tracked.was_drawn or not requires_draw):
            opacity = tracked.opacity
    return opacity
