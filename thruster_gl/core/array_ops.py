"""`MathOps` for many rows, in numpy. The protocol documents each function.

A style field is a tuple or a number if all rows share its value. Otherwise it is an array with the row as its
last axis.
"""

import math
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from thruster_gl.core.datatypes import RGB, BoolArray, FloatArray, IntArray, VectorArray
from thruster_gl.core.ops import GRADIENT_STEPS, BatchIndex, Colors, Floats

sin = np.sin
exp = np.exp
expm1 = np.expm1
take = np.ndarray.take
floor = np.floor
isnan = np.isnan
logical_not = np.logical_not
minimum = np.minimum
maximum = np.maximum
where = np.where
get_angle = np.angle

_MAX_FLOAT32_ANGLE = 2000.0  # radians, at which the rounding error is 0.004 degrees


def any(condition: BoolArray) -> bool:
    return bool(np.count_nonzero(condition))


def all(condition: BoolArray) -> bool:
    return bool(np.count_nonzero(condition) == condition.size)


def clip(value: FloatArray, lower: Floats, upper: Floats) -> FloatArray:
    return np.minimum(np.maximum(value, lower), upper)


def to_float32(value: FloatArray) -> FloatArray:
    return value.astype(np.float32)


def to_complex64(vector: VectorArray) -> VectorArray:
    return vector.astype(np.complex64)


def truncate(value: FloatArray) -> IntArray:
    return value.astype(np.intp)


def split_high_low(vector: VectorArray) -> tuple[VectorArray, VectorArray]:
    high = vector.astype(np.complex64)
    return high, (vector - high).astype(np.complex64)


def make_vector(x: Floats, y: FloatArray) -> VectorArray:
    vector = np.empty(len(y), np.complex64)
    vector.real = x
    vector.imag = y
    return vector


def wrap_angle(angle: Floats) -> Floats:
    return _wrap_angles(angle) if isinstance(angle, np.ndarray) else angle % math.tau


def _wrap_angles(angle: FloatArray) -> FloatArray:
    return to_float32(angle - np.rint(angle / math.tau) * math.tau)


def angle_to_vector(angle: FloatArray) -> VectorArray:
    is_small = (
        len(angle) and max(-angle.item(angle.argmin()), angle.item(angle.argmax())) < _MAX_FLOAT32_ANGLE
    )
    return make_rotation(angle if is_small else _wrap_angles(angle))


def make_rotation(angle: FloatArray) -> VectorArray:
    angle = angle.astype(np.float32, copy=False)
    return make_vector(np.cos(angle), np.sin(angle))


def sample_packed_gradient(stops: tuple[RGB, ...] | IntArray, step: IntArray, brightness: Floats) -> IntArray:
    if isinstance(stops, tuple) and isinstance(brightness, float):
        return get_packed_gradient_table(stops, brightness).take(step)
    return pack_color(brighten_color(sample_gradient(stops, step), brightness))


@lru_cache(256)
def get_packed_gradient_table(stops: tuple[RGB, ...], brightness: float) -> IntArray:
    """Return the packed color at each gradient step, with `brightness` added to each channel."""
    return pack_color(brighten_color(get_gradient_table(stops), brightness))


def sample_gradient(stops: tuple[RGB, ...] | IntArray, step: IntArray) -> Colors:
    if isinstance(stops, tuple):
        return get_gradient_table(stops).take(step, axis=1)
    return _interpolate_stops(stops, step)


@lru_cache(256)
def get_gradient_table(stops: tuple[RGB, ...]) -> Colors:
    """Return the color at each gradient step."""
    return _interpolate_stops(np.transpose(stops)[..., None], np.arange(GRADIENT_STEPS + 1))


def _interpolate_stops(stops: IntArray, step: IntArray) -> Colors:
    """Return the color at each gradient `step`. `stops` has shape (3, stop count, row count)."""
    stop_count = stops.shape[1]
    stop_position = step * ((stop_count - 1) / GRADIENT_STEPS)
    weights = np.maximum(1 - abs(stop_position - np.arange(stop_count)[:, None]), 0)
    return to_float32((stops * weights).sum(axis=1))


def lerp_color(start: Colors, end: Colors, fraction: FloatArray) -> Colors:
    return start + (end - start) * to_float32(fraction)


def brighten_color(color: Colors, amount: Floats) -> Colors:
    return np.minimum(color + amount, 255)


def pack_color(color: Colors) -> IntArray:
    channels = np.zeros((color.shape[1], 4), np.uint8)
    channels.T[:3] = color + 0.5
    return channels.view(np.uint32)[:, 0]


def unpack_color(packed: IntArray) -> Colors:
    channels: Colors = np.ascontiguousarray(packed, np.uint32).view("u1").reshape(-1, 4).T
    return channels[:3]


def count_rows(index: BatchIndex) -> int:
    return int(index.stop - index.start) if isinstance(index, slice) else len(index)


def get_row_numbers(index: BatchIndex) -> IntArray:
    return np.arange(index.start, index.stop) if isinstance(index, slice) else index


def select_rows(index: BatchIndex, condition: BoolArray) -> IntArray:
    selected = condition.nonzero()[0]
    if not isinstance(index, slice):
        return index[selected]
    first_row: int = index.start
    return selected + first_row if first_row else selected


def select_batches(index: BatchIndex, condition: BoolArray) -> Sequence[BatchIndex]:
    rows = select_rows(index, condition)
    if len(rows) == len(condition):
        return (index,)
    return (rows,) if len(rows) else ()


def repeat_rows(index: BatchIndex, counts: IntArray) -> Sequence[tuple[BatchIndex, IntArray | int]]:
    return [(get_row_numbers(index).repeat(counts), enumerate_runs(counts))]


def enumerate_runs(run_lengths: IntArray) -> IntArray:
    """Number the elements of consecutive runs from 0: the lengths [2, 3] give [0, 1, 0, 1, 2]."""
    run_starts = (run_lengths.cumsum() - run_lengths).repeat(run_lengths)
    positions: IntArray = np.arange(len(run_starts)) - run_starts
    return positions


def to_index(rows: IntArray) -> BatchIndex:
    return rows


def scale_to_ranges(ranges: tuple[tuple[float, float], ...] | FloatArray, samples: FloatArray) -> FloatArray:
    lower, upper = to_float32(np.transpose(ranges)[..., None] if isinstance(ranges, tuple) else ranges)
    scaled: FloatArray = lower + (upper - lower) * samples
    return scaled
