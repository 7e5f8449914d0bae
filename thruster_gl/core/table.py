"""Growable structure-of-arrays storage, its iteration in batches, and a set of dirty rows."""

from collections.abc import Sequence
from typing import Any, ClassVar, NamedTuple, Self, cast

import numpy as np
from numpy.typing import NDArray

from thruster_gl.core import array_ops, scalar_ops
from thruster_gl.core.datatypes import Array, BoolArray, IntArray
from thruster_gl.core.ops import BatchIndex, MathOps

type Rows = range | Sequence[int] | IntArray
"""Row numbers. A `range` is the fastest, because it becomes a slice."""

MAX_SCALAR_ROWS = 8
"""Up to this many rows are processed one at a time, as Python numbers."""

ARRAY_OPS: MathOps = array_ops
SCALAR_OPS = cast("MathOps", scalar_ops)


def get_byte_view(array: Array) -> memoryview:
    """Return the bytes of a contiguous array, without copying them."""
    return array.view(np.uint8).data


def rows_to_index(rows: Rows) -> BatchIndex:
    """Convert row numbers to an index into a column."""
    return slice(rows.start, rows.stop, rows.step) if type(rows) is range else np.asarray(rows, np.intp)


def index_to_rows(index: int | slice | Rows) -> Rows:
    """Convert an index into a column to row numbers."""
    if isinstance(index, slice):
        return range(index.start, index.stop)
    return [index] if isinstance(index, int) else index


def find_rows(mask: Array, dense_fraction: float = 1.0) -> Rows:
    """Return the rows where `mask` is nonzero.

    If at least `dense_fraction` of the rows match, return all rows instead, because slicing is faster than
    indexing with an array. The result may then include rows that do not match.
    """
    match_count = np.count_nonzero(mask)
    if match_count == len(mask) or match_count >= max(dense_fraction * len(mask), MAX_SCALAR_ROWS):
        return range(len(mask))
    rows = np.flatnonzero(mask)
    return rows if match_count > MAX_SCALAR_ROWS else rows.tolist()


def get_trimmed_length(mask: BoolArray) -> int:
    """Return the length of `mask` without its trailing false elements."""
    return mask.tobytes().rfind(1) + 1


class _ColumnSpec(NamedTuple):
    dtype: np.dtype
    record: str


def column[T: np.generic](dtype: type[T], record: str = "") -> NDArray[T]:
    """Declare a column in the body of a `Table` subclass.

    Columns with the same `record` name are interleaved in one array, which is uploaded as a vertex buffer.
    """
    return cast("NDArray[T]", _ColumnSpec(np.dtype(dtype), record))


class _ComplexScalarView(np.ndarray):
    """An array whose elements are read as Python complex numbers, which a memoryview cannot do."""

    __getitem__: Any = np.ndarray.item


class Table:
    """A set of columns of equal length. Each is an attribute, of which the first `row_count` rows are in use.

    Attributes:
        dtypes: The dtype of each stored array: one per record, and one per column that is in no record.
        storage: The stored arrays, with the same keys as `dtypes`.
        byte_views: The stored arrays as bytes.
        opaque_views: The stored arrays without their fields, so that numpy copies a whole record at once.
        scalar_view: A table with the same columns, in which indexing returns a Python number.
    """

    dtypes: ClassVar[dict[str, np.dtype]] = {}

    def __init_subclass__(cls) -> None:
        """Collect the column declarations of the subclass and its bases into `dtypes`."""
        specs = {name: spec for name, spec in vars(cls).items() if isinstance(spec, _ColumnSpec)}
        bases = [base for base in cls.__bases__ if issubclass(base, Table)]
        cls.dtypes = {name: dtype for base in bases for name, dtype in base.dtypes.items()}
        for name, (dtype, record) in specs.items():
            if record:
                fields = [(field, spec.dtype) for field, spec in specs.items() if spec.record == record]
                cls.dtypes[record] = np.dtype(fields, align=True)
            else:
                cls.dtypes[name] = dtype
            delattr(cls, name)

    def __init__(self) -> None:
        """Create an empty table. Its capacity is never 0, so the index -1 is always valid."""
        self.row_count = 0
        self.storage: dict[str, Array] = {name: np.zeros(0, dtype) for name, dtype in self.dtypes.items()}
        self.scalar_view = cast("Self", object.__new__(type(self)))
        self._reserve_capacity(0)

    def iter_batches(self, rows: Rows, work_per_row: float = 1) -> Sequence[tuple[Self, BatchIndex, MathOps]]:
        """Split `rows` into batches for a kernel: one batch of arrays, or one batch of scalars per row.

        Args:
            rows: The rows to process.
            work_per_row: How many times the kernel's work is repeated for each row.

        Returns:
            For each batch, the view of this table to use, the index into its columns, and the math functions.
        """
        row_count = len(rows)
        if row_count * work_per_row > MAX_SCALAR_ROWS:
            return ((self, rows_to_index(rows), ARRAY_OPS),)
        if row_count == 1:
            return ((self.scalar_view, int(rows[0]), SCALAR_OPS),)  # type: ignore[return-value]
        return [(self.scalar_view, int(row), SCALAR_OPS) for row in rows]  # type: ignore[misc]

    def get_batch(self, index: int | BatchIndex) -> tuple[Self, BatchIndex, MathOps]:
        """Return one batch for a kernel: of scalars if `index` is an `int`, and otherwise of arrays."""
        if isinstance(index, int):
            return self.scalar_view, index, SCALAR_OPS  # type: ignore[return-value]
        return self, index, ARRAY_OPS

    def get_view(self, ops: MathOps) -> Self:
        """Return the view of this table to use in a batch of another table."""
        return self.scalar_view if ops is SCALAR_OPS else self

    def resize(self, row_count: int) -> None:
        """Set the number of rows in use. An added row holds zeros, or the values that it last held."""
        if row_count > self.capacity:
            self._reserve_capacity(row_count)
        self.row_count = row_count

    def allocate_rows(self, free_rows: IntArray, count: int) -> IntArray:
        """Return `count` rows: the first of `free_rows`, followed by new rows if those are too few."""
        if len(free_rows) >= count:
            return free_rows[:count]
        first_new_row = self.row_count
        self.resize(first_new_row + count - len(free_rows))
        return np.concatenate([free_rows, np.arange(first_new_row, self.row_count)])

    def shrink_capacity(self) -> bool:
        """Free the unused capacity if most of it is unused, and return whether it was freed."""
        is_mostly_unused = self.capacity > 8 * self.row_count + 4096
        if is_mostly_unused:
            self._reserve_capacity(self.row_count)
        return is_mostly_unused

    def compact_rows(self, rows: IntArray) -> None:
        """Move `rows` to the start of the table, and discard all other rows."""
        for array in self.opaque_views.values():
            array[: len(rows)] = array.take(rows)
        self.row_count = len(rows)

    def _reserve_capacity(self, row_count: int) -> None:
        self.capacity = max(row_count + row_count // 4, 16)
        for name, old_array in self.storage.items():
            self.storage[name] = np.zeros(self.capacity, old_array.dtype)
            self.storage[name][: len(old_array)] = old_array[: self.capacity]
        self._create_views()

    def _create_views(self) -> None:
        self.scalar_view.scalar_view = self.scalar_view
        self.byte_views = {name: get_byte_view(array) for name, array in self.storage.items()}
        self.opaque_views = {name: array.view(f"V{array.itemsize}") for name, array in self.storage.items()}
        for name, array in self.storage.items():
            for field in array.dtype.names or [name]:
                values = array[field] if array.dtype.names else array
                scalars = values.view(_ComplexScalarView) if values.dtype.kind == "c" else values.data
                setattr(self, field, values)
                setattr(self.scalar_view, field, scalars)

    def __getstate__(self) -> dict[str, object]:
        """Return the attributes without the views, so that a copy creates views of its own storage."""
        views = {"byte_views", "opaque_views", *vars(self.scalar_view)}
        return {name: value for name, value in vars(self).items() if name not in views}

    def __setstate__(self, state: dict[str, object]) -> None:
        """Restore the attributes, and create the views."""
        vars(self).update(state)
        self.scalar_view = cast("Self", object.__new__(type(self)))
        self._create_views()


class DirtySet(set[int]):
    """The rows whose derived values are out of date, so that one write to a large table updates one row."""

    _ALL_ROWS = -1
    _MAX_INDIVIDUAL_ROWS = 256

    def mark_rows(self, index: int | slice | Rows) -> None:
        """Mark rows as dirty."""
        if isinstance(index, int):
            self.add(index)
        elif len(rows := index_to_rows(index)) > self._MAX_INDIVIDUAL_ROWS:
            self.mark_all()
        else:
            self.update(rows.tolist() if isinstance(rows, np.ndarray) else rows)

    def mark_all(self) -> None:
        """Mark every row as dirty."""
        self.add(self._ALL_ROWS)

    def pop_rows(self, all_rows: Rows) -> Rows:
        """Clear the set and return its rows, or `all_rows` if selecting so many rows would be slower."""
        is_dense = self._ALL_ROWS in self or (len(self) > MAX_SCALAR_ROWS and len(self) > len(all_rows) / 3)
        rows = all_rows if is_dense else sorted(self)
        self.clear()
        return rows
