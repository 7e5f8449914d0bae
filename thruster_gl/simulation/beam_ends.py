"""The sources or the targets of beams. Each is an offset from a point, or on a followed object."""

import numpy as np

from thruster_gl.core.datatypes import BoolArray, HasPosition, VectorArray
from thruster_gl.core.ops import BatchIndex, MathOps
from thruster_gl.core.table import Table, column
from thruster_gl.simulation.targets import NO_TARGET, TargetTable


class BeamEnds(Table):
    """One end of each beam, in the rows of its `BeamPool`."""

    target_row = column(np.intp)  # or NO_TARGET
    point = column(np.complex128)
    offset = column(np.complex128)  # on a target, along the axes of its image, so that it follows flips

    def __init__(self, targets: TargetTable) -> None:
        super().__init__()
        self._targets = targets

    def set_end(self, row: int, value: complex | HasPosition, offset: complex | None, is_new: bool) -> None:
        """Store a point or an object. An `offset` of None is the center of the object's visible part.

        Unless `is_new`, the same object keeps its offset, which refers to the texture that it had then.
        """
        ends = self.scalar_view
        if isinstance(value, complex):
            ends.target_row[row], ends.point[row], ends.offset[row] = NO_TARGET, value, offset or 0j
        elif (target_row := self._targets.track_target(value)) != ends.target_row[row] or is_new:
            targets = self._targets.scalar_view
            if offset is None:
                offset, _ = self._targets.reader.get_bounds(value) or (0j, 0j)
            ends.offset[row] = complex(
                (offset / targets.x_axis[target_row]).real, (offset / targets.y_axis[target_row]).real
            )
            ends.target_row[row] = target_row

    def get_end(self, row: int) -> complex | HasPosition | None:
        """Return the point or the object, or None if that has been collected."""
        target_row = self.scalar_view.target_row[row]
        return complex(self.point[row]) if target_row == NO_TARGET else self._targets.get_source(target_row)

    def get_positions(self, index: BatchIndex, ops: MathOps) -> VectorArray:
        """Return the world positions of a batch."""
        ends = self.get_view(ops)
        targets = self._targets.get_view(ops)
        rows = ends.target_row[index]
        offset = ends.offset[index]
        if ops.all(rows == NO_TARGET):
            return ends.point[index] + offset
        local_offset = offset.real * targets.x_axis[rows] + offset.imag * targets.y_axis[rows]
        return ops.where(
            rows == NO_TARGET, ends.point[index] + offset, targets.to_world_position(rows, local_offset)
        )

    def find_alive(self, index: BatchIndex, ops: MathOps) -> BoolArray:
        """Return which ends of a batch are points or live objects."""
        rows = self.get_view(ops).target_row[index]
        is_alive: BoolArray = self._targets.get_view(ops).is_alive[rows] | (rows == NO_TARGET)
        return is_alive
