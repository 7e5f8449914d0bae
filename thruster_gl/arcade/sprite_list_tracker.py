"""Tracks the lists of tracked sprites: whether each is being drawn, and whether it was discarded."""

from typing import TYPE_CHECKING

from thruster_gl.arcade.internals import AnySpriteList, is_discarded, read_list_state
from thruster_gl.arcade.observers import SpriteQueue, observe_list
from thruster_gl.core.ops import BatchIndex

if TYPE_CHECKING:
    from thruster_gl.arcade.attachments import AttachmentGroup
    from thruster_gl.arcade.sprite_reader import SpriteTable
    from thruster_gl.arcade.sprite_tracker import SpriteState

MIN_BULK_COUNT = 26
"""A list with fewer tracked sprites is faster to read one sprite at a time."""

_MIN_KEPT_BULK_COUNT = 20  # so that a list near the threshold does not switch in every frame
_MIN_BULK_FRACTION = 0.005  # of the list's sprites, since a bulk read compares all their sizes and colors
_MAX_DRAW_INTERVAL = 16  # frames: a longer gap between two draws is an absence, not a low draw rate


class TrackedList:
    """The state of one sprite list, which it holds weakly.

    Attributes:
        reference: The weak reference to the list.
        opacity: The list's alpha, where 1 is opaque, or 0 if it is invisible.
        is_drawn: Whether the game is drawing the list, or would be if it had anything to show.
        is_bulk: Whether its members are read from its arrays.
        is_discarded: Whether only its own sprites still refer to the list.
        members: The tracked sprites in the list, by row.
        groups: The list's `attach_all` groups.
        joined_sprites: The sprites that have joined the list, and may still need the groups' thrusters.
        read_index: The rows that are read from its arrays, or None if that is out of date.
        appearance: The sizes and colors in its arrays at the last read, or None.
    """

    def __init__(self, sprites: AnySpriteList, table: SpriteTable, frame: int) -> None:
        """Start tracking `sprites` in the frame with the number `frame`."""
        self.observer = observe_list(sprites)
        self.reference = self.observer.reference
        self.opacity = 0.0
        self.is_drawn = False
        self.is_bulk = False
        self.is_discarded = False
        self.members: dict[int, SpriteState] = {}
        self.groups: list[AttachmentGroup] = []
        self.joined_sprites = SpriteQueue()
        self.read_index: BatchIndex | None = None
        self.appearance: tuple[bytes, bytes] | None = None
        self._table = table
        self._storage: object = None
        self._rejoin_count = 0
        self._draw_count = self.observer.draw_count
        self._last_draw_frame = frame
        self._draw_interval = 1
        self.poll_list(frame)

    def is_shown(self) -> bool:
        """Return whether the list is visible and is being drawn, counting draws since the last poll."""
        return self.opacity > 0 and (self.is_drawn or self._draw_count != self.observer.draw_count)

    def poll_list(self, frame: int) -> bool:
        """Read the list, and return whether the states of the members may have changed."""
        if self.observer.departures:
            self.observer.flush_departures()
        if (sprites := self.reference()) is None:
            return bool(self.members)
        opacity, storage = read_list_state(sprites)
        if self._draw_count != self.observer.draw_count:
            interval = frame - self._last_draw_frame
            if interval and self._draw_count:
                self._draw_interval = interval if interval <= _MAX_DRAW_INTERVAL else 1
            self._draw_count = self.observer.draw_count
            self._last_draw_frame = frame
        elif not (opacity and sprites.sprite_list):
            self._last_draw_frame = frame  # a game need not call `draw` on a hidden or empty list
        is_drawn = self._draw_count > 0 and frame - self._last_draw_frame <= 1.5 * self._draw_interval
        is_bulk = (count := len(self.members)) >= (_MIN_KEPT_BULK_COUNT if self.is_bulk else MIN_BULK_COUNT)
        is_bulk = is_bulk and count >= len(sprites.sprite_list) * _MIN_BULK_FRACTION
        has_changed = opacity != self.opacity or is_drawn != self.is_drawn or is_bulk != self.is_bulk
        self.opacity = opacity
        self.is_drawn = is_drawn
        self.is_bulk = is_bulk
        if storage is not self._storage or self._rejoin_count != self.observer.rejoin_count:
            self._storage = storage
            self._rejoin_count = self.observer.rejoin_count
            self.appearance = None
            slots = self._table.scalar_view.slot
            for row, state in self.members.items():
                if (slot := sprites.sprite_slot.get(state.observer.reference())) is None:
                    state.observer.mark_dirty()  # `clear(deep=False)` notifies no sprite
                elif state.source is self:
                    slots[row] = slot
        return has_changed


class SpriteListTracker:
    """The tracked lists of one `ThrusterList`.

    Attributes:
        lists: The lists, by `id`.
        frame: The number of the current frame. Only frames in which the flames are drawn count.
    """

    def __init__(self, table: SpriteTable) -> None:
        self.table = table
        self.lists: dict[int, TrackedList] = {}
        self.frame = 0
        self._draws_since_update = 0
        self._draws_per_frame = 1

    def track_list(self, sprites: AnySpriteList) -> TrackedList:
        """Return the state of `sprites`, and start tracking it if necessary."""
        tracked = self.lists.get(id(sprites))
        if tracked is None or tracked.reference() is not sprites:
            tracked = TrackedList(sprites, self.table, self.frame)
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
            tracked.is_discarded = is_discarded(tracked.reference)
            if tracked.poll_list(self.frame) or tracked.is_discarded != was_discarded:
                changed.append(tracked)
            if tracked.is_discarded and tracked.reference() is None:
                del self.lists[key]
        return changed
