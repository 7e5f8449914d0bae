"""A free-list allocator for the rows of a table, with generation numbers that detect stale handles."""

import numpy as np

from thruster_gl.core.datatypes import IntArray
from thruster_gl.core.table import Rows, Table, column, find_rows, get_trimmed_length


class GenerationalTable(Table):
    """A table whose rows are managed by a `RowAllocator`."""

    generation = column(np.int64)  # identifies the allocation that owns the row; 0 if the row is free


class RowAllocator:
    """Allocates and frees rows.

    A freed row is not reused before `reclaim_rows`, because other tables may still refer to it.

    Attributes:
        live_count: The number of allocated rows.
        pending_free_count: The number of rows freed since the last `reclaim_rows`.
        last_generation: The generation of the rows that were allocated last.
        free_call_count: The number of calls to `free_rows`, which lets a handle cache its validity.
    """

    def __init__(self, table: GenerationalTable) -> None:
        """Create an allocator for an empty `table`."""
        self.live_count = 0
        self.pending_free_count = 0
        self.last_generation = 0
        self.free_call_count = 0
        self._table = table
        self._free_rows: IntArray = np.zeros(0, np.intp)
        self._rows_to_process: Rows | None = None

    def get_rows_to_process(self) -> Rows:
        """Return every allocated row. Free rows are included too if that makes the result contiguous."""
        if self._rows_to_process is None:
            generations = self._table.generation[: self._table.row_count]
            self._rows_to_process = find_rows(generations, dense_fraction=0.5)
        return self._rows_to_process

    def allocate_row(self) -> int:
        """Allocate one row with a new generation."""
        if len(self._free_rows):
            row = int(self._free_rows.item(0))
            self._free_rows = self._free_rows[1:]
        else:
            row = self._table.row_count
            self._table.resize(row + 1)
        self._table.scalar_view.generation[row] = self._start_generation(1)
        return row

    def allocate_rows(self, count: int) -> IntArray:
        """Allocate `count` rows that share a new generation."""
        rows = self._table.allocate_rows(self._free_rows, count)
        self._free_rows = self._free_rows[count:]
        self._table.generation[rows] = self._start_generation(count)
        return rows

    def free_rows(self, rows: int | IntArray) -> None:
        """Free one allocated row, or an array of them."""
        count = 1 if isinstance(rows, int) else len(rows)
        self._table.generation[rows] = 0
        self.live_count -= count
        self.pending_free_count += count
        self.free_call_count += 1
        self._rows_to_process = None

    def reclaim_rows(self) -> None:
        """Make the freed rows available for allocation, and drop those at the end of the table."""
        table = self._table
        is_allocated = table.generation[: table.row_count] != 0
        table.resize(get_trimmed_length(is_allocated))
        self._free_rows = np.flatnonzero(~is_allocated[: table.row_count])
        self.pending_free_count = 0
        self._rows_to_process = None

    def _start_generation(self, row_count: int) -> int:
        self.live_count += row_count
        self.last_generation += 1
        self._rows_to_process = None
        return self.last_generation
