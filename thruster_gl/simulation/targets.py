"""The objects that effects follow, such as the sprites that have a shield or a beam."""

import weakref
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

from thruster_gl.core.datatypes import HasPosition, IntArray, VectorArray
from thruster_gl.core.ops import BatchIndex
from thruster_gl.core.table import Table, column, get_trimmed_length
from thruster_gl.core.validation import make_value_error, validate_vec2

NO_TARGET = -1
"""Stands for None in a column of target rows."""

type Transform = tuple[complex, complex, complex]
"""A position, a rotation as a unit vector, and the world units per local unit on each axis."""


class TargetReader:
    """Reads any object that has a `position`. An adapter subclasses it to read its host's sprites."""

    def read_transform(self, source: HasPosition) -> Transform:
        """Return the current transform of `source`, or raise `ValueError` if that is invalid."""
        return complex(*validate_vec2("position", source.position)), 1 + 0j, 1 + 1j

    def get_bounds(self, source: HasPosition) -> tuple[complex, complex] | None:
        """Return the center and the size of the visible part of `source` in local units, if it has a size."""
        return None

    def get_hit_box(self, source: HasPosition) -> Sequence[Sequence[float]]:
        """Return the outline of `source` in local units, if it has one."""
        return ()

    def get_image(self, source: object) -> tuple[Any, int]:
        """Return a hashable object with the PIL `image` of `source`, and its packed tint."""
        raise make_value_error("sprite", "an arcade.Sprite", source)

    def start_tracking(self, row: int, source: HasPosition) -> int:
        """Prepare to refresh `row`, which has just been assigned to `source`, and return its `host_row`."""
        return NO_TARGET

    def stop_tracking(self, row: int) -> None:
        """Forget a row that was alive."""

    def update_rows(self, targets: TargetTable, rows: IntArray) -> None:
        """Do what `refresh_rows` does, once per update. The host may have read the objects already."""
        self.refresh_rows(targets, rows.tolist())

    def refresh_rows(self, targets: TargetTable, rows: Iterable[int], ends_killed: bool = True) -> None:
        """Read the objects of live `rows`. A row dies if its object was collected or is invalid.

        Without `ends_killed`, a killed sprite stays alive, because it may rejoin a list before the update.
        """
        for row in rows:
            source = targets.get_source(row)
            try:
                if source is not None:
                    targets.set_transform(row, self.read_transform(source))
                    continue
            except ValueError:
                pass
            targets.end_target(row)


class TargetTable(Table):
    """One row per followed object, which is held weakly if its class allows that.

    A row keeps its number while it is in use. In its `reclaim_storage`, each effect kind passes the rows that
    it still uses to `retain_rows`, and the table's own `reclaim_storage` then frees the others.
    """

    position = column(np.complex128)
    rotation = column(np.complex128)  # a unit vector
    scale = column(np.complex128)  # world units per local unit, on each axis
    x_axis = column(np.complex128)  # where the texture's flips and rotations take the x axis of its image
    y_axis = column(np.complex128)
    opacity = column(np.float64)  # 0 to 1
    image_id = column(np.int64)  # changes with the image
    image_size = column(np.complex128)  # in local units
    host_row = column(np.intp)  # in the reader's own table, or NO_TARGET
    needs_exact_read = column(np.bool_)  # in the next update, so that an unmoved object compares as equal
    is_alive = column(np.bool_)  # a dead row keeps its last transform, and is never read again
    is_retained = column(np.bool_)

    def __init__(self) -> None:
        super().__init__()
        self.reader = TargetReader()
        self._references: dict[int, Callable[[], HasPosition | None]] = {}
        self._rows_by_id: dict[int, int] = {}
        self._free_rows: list[int] = []

    def get_source(self, row: int) -> HasPosition | None:
        """Return the object of a row in use, or None if it has been collected."""
        return self._references[row]()

    def find_target(self, source: object) -> int | None:
        """Refresh and return the live row of `source`, or return None if it has none."""
        row = self._rows_by_id.get(id(source))
        if row is None or not self.scalar_view.is_alive[row]:
            return None
        self.scalar_view.needs_exact_read[row] = True
        self.reader.refresh_rows(self, (row,), ends_killed=False)
        return row if self.scalar_view.is_alive[row] else None

    def track_target(self, source: HasPosition) -> int:
        """Return the refreshed row of `source`, which is added if necessary, or raise `ValueError`."""
        if (row := self.find_target(source)) is not None:
            return row
        self.reader.read_transform(source)
        row = self._free_rows.pop() if self._free_rows else self.row_count
        self.resize(max(self.row_count, row + 1))
        self.x_axis[row], self.y_axis[row], self.opacity[row] = 1, 1j, 1
        self.scalar_view.is_alive[row] = True
        self._rows_by_id[id(source)] = row
        try:
            self._references[row] = weakref.ref(source)
        except TypeError:
            self._references[row] = lambda: source
        self.host_row[row] = self.reader.start_tracking(row, source)
        self.find_target(source)
        return row

    def end_target(self, row: int) -> None:
        """Make a live row dead."""
        self.scalar_view.is_alive[row] = False
        self.reader.stop_tracking(row)

    def set_transform(self, row: int, transform: Transform) -> None:
        """Store the transform of one row."""
        self.position[row], self.rotation[row], self.scale[row] = transform

    def to_world_position(self, rows: int | BatchIndex, offset: Any) -> Any:
        """Convert an `offset` on each target to world space. `scalar_view` does so for one row."""
        return self.position[rows] + scale_vector(offset, self.scale[rows]) * self.rotation[rows]

    def refresh_targets(self) -> None:
        """Read the transform of every live target."""
        if self.row_count:
            self.reader.update_rows(self, self.is_alive[: self.row_count].nonzero()[0])
            self.needs_exact_read[: self.row_count] = False

    def shift(self, displacement: complex) -> None:
        """Refresh the live targets, which the game moves itself, and move the dead ones."""
        self.reader.refresh_rows(self, self.is_alive[: self.row_count].nonzero()[0].tolist())
        self.position[: self.row_count][~self.is_alive[: self.row_count]] += displacement

    def retain_rows(self, rows: IntArray) -> None:
        """Keep `rows` through the next `reclaim_storage`. `NO_TARGET` is ignored."""
        self.is_retained[rows[rows != NO_TARGET]] = True

    def reclaim_storage(self) -> None:
        """Free the rows that have not been retained since the last call."""
        if self.row_count:
            is_retained = self.is_retained[: self.row_count]
            kept_rows = set(is_retained.nonzero()[0].tolist())
            self._references = {row: self._references[row] for row in kept_rows}
            self._rows_by_id = {key: row for key, row in self._rows_by_id.items() if row in kept_rows}
            for row in np.flatnonzero(self.is_alive[: self.row_count] & ~is_retained).tolist():
                self.end_target(row)
            self.resize(get_trimmed_length(is_retained))
            self._free_rows = np.flatnonzero(~is_retained[: self.row_count])[::-1].tolist()
            is_retained[:] = False


def scale_vector[T: (complex, VectorArray)](vector: T, scale: T) -> T:
    """Multiply each component of `vector` by the same component of `scale`."""
    scaled: T = vector.real * scale.real + 1j * (vector.imag * scale.imag)
    return scaled
