"""One list of tracked sprites: whether it is being drawn, and the bulk read of its float32 arrays."""

from typing import TYPE_CHECKING

import numpy as np

from thruster_gl.arcade import internals
from thruster_gl.arcade.observers import ListObserver, SpriteQueue
from thruster_gl.core.array_ops import select_rows
from thruster_gl.core.ops import BatchIndex
from thruster_gl.core.row_allocator import GenerationalTable
from thruster_gl.core.table import column, find_rows, rows_to_index

if TYPE_CHECKING:
    from thruster_gl.arcade.attachments import AttachmentGroup
    from thruster_gl.arcade.sprite_tracker import SpriteState

MIN_BULK_COUNT = 26
"""A list with fewer tracked sprites is faster to read one sprite at a time."""

_MIN_KEPT_BULK_COUNT = 20  # so that a list near the threshold does not switch in every frame
_MIN_BULK_FRACTION = 0.005  # of the list's sprites, since a bulk read compares all their sizes and colors
_MAX_DRAW_INTERVAL = 16  # frames: a longer gap between two draws is an absence, not a low draw rate
_MAX_FLOAT32_COORDINATE = 2.0**17  # beyond this, the rounding error would be visible in the velocity


class SpriteTable(GenerationalTable):
    """One row per tracked sprite, with its last valid transform.

    Attributes:
        has_new_alpha: Whether a bulk read has changed the `alpha` column. The table's user resets it.
    """

    has_new_alpha = False

    center = column(np.complex128)
    rotation = column(np.complex128)  # a unit vector
    size = column(np.complex64)
    alpha = column(np.uint32)  # 0 if the sprite is invisible
    list_opacity = column(np.float64)  # 0 to 1
    source_id = column(np.int64)  # the `id` of the `TrackedList` that it is read from in bulk
    slot = column(np.intp)  # in that list's arrays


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

    def __init__(self, observer: ListObserver, table: SpriteTable, frame: int) -> None:
        """Start tracking a list in the frame with the number `frame`."""
        self.observer = observer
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
        self._inputs: object = None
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
        if (observer := self.observer).departures:
            observer.flush_departures()
        if (sprites := self.reference()) is None:
            return True
        opacity, storage = internals.read_list_state(sprites)
        draw_frame = frame if observer.draw_count else 0
        inputs = (opacity, observer.draw_count, draw_frame, observer.rejoin_count, len(self.members))
        if inputs == self._inputs and storage is self._storage:
            return False
        self._inputs = inputs
        previous = (self.opacity, self.is_drawn, self.is_bulk)
        self.opacity = opacity
        if self._draw_count != self.observer.draw_count:
            interval = frame - self._last_draw_frame
            if interval and self._draw_count:
                self._draw_interval = interval if interval <= _MAX_DRAW_INTERVAL else 1
            self._draw_count = self.observer.draw_count
            self._last_draw_frame = frame
        elif not (opacity and sprites.sprite_list):
            self._last_draw_frame = frame  # a game need not call `draw` on a hidden or empty list
        self.is_drawn = self._draw_count > 0 and frame - self._last_draw_frame <= 1.5 * self._draw_interval
        min_count = _MIN_KEPT_BULK_COUNT if self.is_bulk else MIN_BULK_COUNT
        self.is_bulk = len(self.members) >= max(min_count, len(sprites.sprite_list) * _MIN_BULK_FRACTION)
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
        return previous != (self.opacity, self.is_drawn, self.is_bulk)

    def read_arrays(self, sprites: internals.AnySpriteList) -> list[SpriteState]:
        """Read the members whose source is this list, and return those that must be read individually.

        Those have a new size, or a transform that is invalid or too large for float32.
        """
        table = self._table
        if self.read_index is None:
            self.read_index = rows_to_index(find_rows(table.source_id[: table.row_count] == id(self)))
        index = precise_index = self.read_index
        slots = table.slot[index]
        transforms = internals.read_list_transforms(sprites, slots)
        remaining_rows = []
        magnitudes = abs(transforms)
        if len(slots) and not magnitudes.item(magnitudes.argmax()) < _MAX_FLOAT32_COORDINATE:  # or NaN
            is_precise = (magnitudes < _MAX_FLOAT32_COORDINATE).view(np.uint32) == 0x01010101
            remaining_rows = select_rows(index, ~is_precise).tolist()
            precise_index = select_rows(index, is_precise)
            transforms = transforms[is_precise.repeat(4)]
        table.center[precise_index] = transforms.view(np.complex64)[::2]
        angles = transforms[3::4] * (-np.pi / 180)
        table.rotation.real[precise_index] = np.cos(angles)
        table.rotation.imag[precise_index] = np.sin(angles)

        if (appearance := internals.read_list_appearance(sprites)) != self.appearance:
            self.appearance = appearance
            alphas = np.frombuffer(appearance[1], np.uint32).take(slots) >> 24
            table.has_new_alpha |= alphas.tobytes() != table.alpha[index].tobytes()
            table.alpha[index] = alphas
            sizes = np.frombuffer(appearance[0], np.complex64).take(slots)
            remaining_rows += select_rows(index, sizes != table.size[index]).tolist()
        return [self.members[row] for row in remaining_rows]
