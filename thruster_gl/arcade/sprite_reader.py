"""Copies the transforms of tracked sprites into a table, in bulk where that is possible.

A `SpriteList` keeps float32 arrays of its sprites' data, which numpy reads without a Python loop. A sprite is
read individually if it is in no list, if its list has few tracked sprites, or if it is far from the origin.
"""

from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np

from thruster_gl.arcade.internals import (
    AnySpriteList,
    read_list_appearance,
    read_list_transforms,
    read_transforms,
)
from thruster_gl.arcade.sprite_list_tracker import TrackedList
from thruster_gl.core.array_ops import select_rows
from thruster_gl.core.ops import BatchIndex
from thruster_gl.core.row_allocator import GenerationalTable
from thruster_gl.core.table import column, find_rows, rows_to_index

if TYPE_CHECKING:
    from thruster_gl.arcade.sprite_tracker import SpriteState

MIN_BULK_COUNT = 32
"""A list with fewer tracked sprites is faster to read one sprite at a time."""

_MIN_BULK_FRACTION = 0.005  # of the list's sprites, since a bulk read compares all their sizes and colors
_MAX_FLOAT32_COORDINATE = 2.0**17  # beyond this, the rounding error would be visible in the velocity


class SpriteTable(GenerationalTable):
    """One row per tracked sprite, with its last valid transform."""

    center = column(np.complex128)
    angle = column(np.float64)  # degrees clockwise
    size = column(np.complex64)
    alpha = column(np.uint32)  # 0 if the sprite is invisible
    list_opacity = column(np.float64)  # 0 to 1
    source_id = column(np.int64)  # the `id` of the sprite's `ReadSource`
    slot = column(np.intp)  # in the arrays of that source's list


class ReadSource:
    """The sprites whose transforms are in the arrays of one list, or in none if `tracked` is None."""

    def __init__(self, tracked: TrackedList | None) -> None:
        self.tracked = tracked
        self.states: dict[int, SpriteState] = {}
        self.index: BatchIndex | None = None  # their rows; None if out of date
        self.appearance: tuple[bytes, bytes] | None = None  # the sizes and colors at the last bulk read
        self.was_read_in_bulk = False


class SpriteReader:
    """Reads every sprite that has a read source.

    Attributes:
        has_new_alpha: Whether a bulk read has changed the table's `alpha` column. The user resets it.
    """

    def __init__(self) -> None:
        self.table = SpriteTable()
        self.has_new_alpha = False
        self._sources: dict[TrackedList | None, ReadSource] = {}

    def set_source(self, state: SpriteState, tracked: TrackedList | None) -> None:
        """Read the sprite from the arrays of a list, or individually if `tracked` is None."""
        if state.source is None or state.source.tracked is not tracked:
            self.clear_source(state)
            state.source = self._sources.get(tracked) or self._sources.setdefault(
                tracked, ReadSource(tracked)
            )
            state.source.states[state.row] = state
            state.source.index = None
            self.table.scalar_view.source_id[state.row] = id(state.source)
        state.source.appearance = None

    def clear_source(self, state: SpriteState) -> None:
        """Stop reading the sprite."""
        if (source := state.source) is not None:
            state.source = None
            self.table.scalar_view.source_id[state.row] = 0
            del source.states[state.row]
            source.index = None
            if not source.states:
                del self._sources[source.tracked]

    def read_sprites(self) -> list[SpriteState]:
        """Read every transform. Return the sprites with an invalid one, or a new size, texture or color.

        In a bulk read, a new alpha is stored here instead.
        """
        changed = []
        individual_states: list[SpriteState] = []
        for tracked, source in self._sources.items():
            count = len(source.states)
            sprites = tracked.observer() if count >= MIN_BULK_COUNT and tracked else None
            if sprites is not None and count >= len(sprites.sprite_list) * _MIN_BULK_FRACTION:
                changed += self._read_list_arrays(sprites, source)
                source.was_read_in_bulk = True
            elif source.was_read_in_bulk:  # which leaves the colors of the snapshots out of date
                changed += source.states.values()
                source.was_read_in_bulk = False
                source.appearance = None
            else:
                individual_states += source.states.values()
        return changed + self.read_individually(individual_states) if individual_states else changed

    def read_individually(self, states: Iterable[SpriteState]) -> list[SpriteState]:
        """Read sprites one at a time. The result is that of `read_sprites`."""
        return read_transforms(
            states, self.table.byte_views["center"].cast("d"), self.table.scalar_view.angle
        )

    def _read_list_arrays(self, sprites: AnySpriteList, source: ReadSource) -> list[SpriteState]:
        table = self.table
        if source.index is None:
            source.index = rows_to_index(find_rows(table.source_id[: table.row_count] == id(source)))
        index = source.index
        slots = table.slot[index]
        transforms = read_list_transforms(sprites, slots)
        centers = transforms.view(np.complex64)[::2]
        angles = transforms[3::4]
        changed = []
        magnitudes = abs(transforms)
        if magnitudes.item(magnitudes.argmax()) < _MAX_FLOAT32_COORDINATE:  # argmax selects any NaN
            table.center[index] = centers
            table.angle[index] = angles
        else:
            is_precise = (magnitudes < _MAX_FLOAT32_COORDINATE).view(np.uint32) == 0x01010101
            table.center[index] = np.where(is_precise, centers, table.center[index])
            table.angle[index] = np.where(is_precise, angles, table.angle[index])
            changed = self.read_individually(map(source.states.__getitem__, _select(index, ~is_precise)))

        appearance = read_list_appearance(sprites)
        if appearance != source.appearance:
            source.appearance = appearance
            sizes = np.frombuffer(appearance[0], np.complex64).take(slots)
            changed += map(source.states.__getitem__, _select(index, sizes != table.size[index]))
            alphas = np.frombuffer(appearance[1], np.uint32).take(slots) >> 24
            self.has_new_alpha |= bool((alphas != table.alpha[index]).any())
            table.alpha[index] = alphas
        return changed


def _select(index: BatchIndex, condition: np.ndarray) -> list[int]:
    rows: list[int] = select_rows(index, condition).tolist()
    return rows
