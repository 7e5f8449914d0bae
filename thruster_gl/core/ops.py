"""The math interface of a kernel: a function that processes one batch of table rows.

A numpy call costs about a microsecond regardless of the array's length, so a few rows are faster to process
one at a time with Python floats. Each kernel is therefore written once, against `MathOps`:

    for table, index, ops in table.iter_batches(rows):
        table.speed[index] = ops.minimum(table.speed[index] + 1, 9)

Kernels are annotated and type-checked as array code, which `array_ops` implements. For a single row,
`Table.iter_batches` substitutes an `int` for the index and `scalar_ops` for `ops`, and every array below is
then a Python number. Use `ops.logical_not` and `ops.where` in place of `not` and `if`, which need a scalar.
"""

from collections.abc import Sequence
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from thruster_gl.core.datatypes import RGB, BoolArray, FloatArray, IntArray, VectorArray

type BatchIndex = slice | IntArray
"""The rows of one batch, as an index into a column."""
type Floats = FloatArray | float
"""One value per row, or one value for all rows."""
type Colors = FloatArray
"""RGB channels from 0 to 255, with shape (3, row count)."""

GRADIENT_STEPS = 1024
"""The resolution of a gradient's lookup table. The steps are too small to see."""
EPSILON = 1e-30
"""Added to a non-negative divisor to avoid a division by zero."""


class MathOps(Protocol):
    """Element-wise operations. Those without a docstring behave as the numpy function of the same name."""

    def sin(self, angle: FloatArray, /) -> FloatArray: ...
    def exp(self, exponent: VectorArray | FloatArray, /) -> VectorArray: ...
    def expm1(self, exponent: FloatArray, /) -> FloatArray: ...
    def take(self, values: FloatArray, indices: IntArray, /) -> FloatArray: ...
    def floor(self, value: FloatArray, /) -> FloatArray: ...
    def isnan(self, value: FloatArray, /) -> BoolArray: ...
    def logical_not(self, condition: BoolArray, /) -> BoolArray: ...
    def minimum(self, first: Floats, second: Floats, /) -> FloatArray: ...
    def maximum(self, first: Floats, second: Floats, /) -> FloatArray: ...
    def clip(self, value: FloatArray, minimum: Floats, maximum: Floats, /) -> FloatArray: ...
    def any(self, condition: BoolArray, /) -> bool: ...
    def all(self, condition: BoolArray, /) -> bool: ...
    def where[T: np.generic](
        self, condition: BoolArray, if_true: NDArray[T] | complex, if_false: NDArray[T] | complex, /
    ) -> NDArray[T]: ...

    # Conversions. Values that only reach the GPU use float32, which is several times as fast.

    def to_float32(self, value: FloatArray, /) -> FloatArray: ...
    def to_complex64(self, vector: VectorArray, /) -> VectorArray: ...
    def truncate(self, value: FloatArray, /) -> IntArray: ...

    def split_high_low(self, vector: VectorArray, /) -> tuple[VectorArray, VectorArray]:
        """Split float64 vectors into the nearest float32 vectors and the remainders."""

    # Vectors and angles

    def make_vector(self, x: Floats, y: FloatArray, /) -> VectorArray:
        """Combine components into float32 vectors."""

    def get_angle(self, vector: VectorArray, /) -> FloatArray:
        """Return each vector's angle in radians, counterclockwise from +x."""

    def wrap_angle(self, angle: Floats, /) -> Floats:
        """Return an equivalent angle within one turn of 0, which float32 can represent accurately."""

    def angle_to_vector(self, angle: FloatArray, /) -> VectorArray:
        """Return the unit vector at each angle in radians."""

    def make_rotation(self, angle: FloatArray, /) -> VectorArray:
        """Return `angle_to_vector(angle)` faster, for angles that float32 holds accurately."""

    # Colors

    def sample_gradient(self, stops: tuple[RGB, ...], step: IntArray, /) -> Colors:
        """Interpolate evenly spaced `stops`. `step` runs from 0 at the first to `GRADIENT_STEPS`."""

    def sample_packed_gradient(
        self, stops: tuple[RGB, ...], step: IntArray, brightness: float, /
    ) -> IntArray:
        """Return the result of `sample_gradient`, `brighten_color` and `pack_color` from one lookup table."""

    def lerp_color(self, start: Colors, end: Colors, fraction: FloatArray, /) -> Colors:
        """Interpolate linearly from `start` to `end`."""

    def brighten_color(self, color: Colors, amount: Floats, /) -> Colors:
        """Add `amount` to each channel, and clamp the result to 255."""

    def pack_color(self, color: Colors, /) -> IntArray:
        """Pack the channels into a uint32 for the GPU, with red in the lowest byte."""

    def unpack_color(self, packed: IntArray, /) -> Colors:
        """Return the RGB channels of a packed color."""

    # Rows

    def count_rows(self, index: BatchIndex, /) -> int:
        """Return the number of rows in the batch."""

    def get_row_numbers(self, index: BatchIndex, /) -> IntArray:
        """Return each row's number."""

    def select_rows(self, index: BatchIndex, condition: BoolArray, /) -> IntArray:
        """Return the numbers of the rows where `condition` is true, to pass to `Table.iter_batches`."""

    def select_batches(self, index: BatchIndex, condition: BoolArray, /) -> Sequence[BatchIndex]:
        """Return the rows where `condition` is true as one batch, or no batch if there are none."""

    def repeat_rows(
        self, index: BatchIndex, counts: IntArray, /
    ) -> Sequence[tuple[BatchIndex, IntArray | int]]:
        """Return batches that hold each row `counts` times, each with its repetition number, from 0."""

    def to_index(self, rows: IntArray, /) -> BatchIndex:
        """Convert rows of another table, one per row of this batch, to an index of this batch's type."""

    # Random numbers

    def scale_to_ranges(self, ranges: tuple[tuple[float, float], ...], samples: FloatArray, /) -> FloatArray:
        """Map each row of `samples` from the range 0 to 1 to its own (minimum, maximum) range."""
