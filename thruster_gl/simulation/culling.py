"""Culls instances against the view's bounding circle.

Culling costs a gather of the remaining records, so it is done only when most instances are out of view.
"""

from collections.abc import Callable

import numpy as np

from thruster_gl.core import array_ops
from thruster_gl.core.datatypes import BoolArray
from thruster_gl.core.ops import BatchIndex
from thruster_gl.core.table import Rows, Table, get_byte_view, rows_to_index
from thruster_gl.simulation.effect_kind import ViewBounds

MIN_CULL_COUNT = 200
"""At most this many instances are never culled."""

_SAMPLE_COUNT = 100
_SAMPLE_INTERVAL = 15  # draws


class Culler:
    """Decides from a sample whether to cull. Not culling is always correct, so that decision is reused."""

    def __init__(self) -> None:
        self._draws_until_sample = 0

    def cull_rows(
        self, rows: Rows, view: ViewBounds, find_visible: Callable[[BatchIndex, ViewBounds], BoolArray]
    ) -> Rows:
        """Return either `rows` itself, or those of them that `find_visible` marks."""
        self._draws_until_sample -= 1
        if len(rows) <= MIN_CULL_COUNT or self._draws_until_sample > 0:
            return rows
        sample = rows[
            :: len(rows) // _SAMPLE_COUNT | 1
        ]  # an odd stride, so that twin engines are both sampled
        if 2 * np.count_nonzero(find_visible(rows_to_index(sample), view)) >= len(sample):
            self._draws_until_sample = _SAMPLE_INTERVAL
            return rows
        index = rows_to_index(rows)
        return array_ops.select_rows(index, find_visible(index, view))


def gather_records(table: Table, storage_name: str, rows: Rows) -> memoryview:
    """Return a vertex stream of `rows`, padded so that its size seldom changes. A range must start at 0."""
    if type(rows) is range:
        return table.byte_views[storage_name]
    source = table.opaque_views[storage_name]
    size_step = 1 << max(len(rows).bit_length() - 4, 4)
    records = np.empty(len(rows) + -len(rows) % size_step, source.dtype)
    source.take(rows, out=records[: len(rows)], mode="clip")  # the default mode would copy twice
    return get_byte_view(records)
