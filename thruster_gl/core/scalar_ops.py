"""`MathOps` for a single row, in Python numbers. The protocol documents each function."""

import cmath
import math
import operator
import struct
from collections.abc import Sequence

import numpy as np

from thruster_gl.core.array_ops import get_gradient_table, get_packed_gradient_table
from thruster_gl.core.datatypes import RGB, IntArray

type Color = Sequence[float]

sin = math.sin
exp = cmath.exp
expm1 = math.expm1
take = np.ndarray.item
floor = math.floor
isnan = math.isnan
logical_not = operator.not_
minimum = min
maximum = max
any = bool
all = bool
to_float32 = float
to_complex64 = complex
truncate = int
make_vector = complex
get_angle = cmath.phase

_FLOAT32_PAIR = struct.Struct("2f")


def clip(value: float, lower: float, upper: float) -> float:
    return lower if value < lower else upper if value > upper else value


def where[T](condition: bool, if_true: T, if_false: T) -> T:
    return if_true if condition else if_false


def split_high_low(vector: complex) -> tuple[complex, complex]:
    high = complex(*_FLOAT32_PAIR.unpack(_FLOAT32_PAIR.pack(vector.real, vector.imag)))
    return high, vector - high


def wrap_angle(angle: float) -> float:
    return angle % math.tau


def angle_to_vector(angle: float) -> complex:
    return cmath.rect(1.0, angle)


make_rotation = angle_to_vector


def sample_packed_gradient(stops: tuple[RGB, ...], step: int, brightness: float) -> int:
    return int(get_packed_gradient_table(stops, brightness).item(step))


def sample_gradient(stops: tuple[RGB, ...], step: int) -> Color:
    color: list[float] = get_gradient_table(stops)[:, step].tolist()
    return color


def lerp_color(start: Color, end: Color, fraction: float) -> Color:
    red, green, blue = start
    return (
        red + (end[0] - red) * fraction,
        green + (end[1] - green) * fraction,
        blue + (end[2] - blue) * fraction,
    )


def brighten_color(color: Color, amount: float) -> Color:
    red, green, blue = color
    return min(red + amount, 255.0), min(green + amount, 255.0), min(blue + amount, 255.0)


def pack_color(color: Color) -> int:
    red, green, blue = color
    return int(red + 0.5) | int(green + 0.5) << 8 | int(blue + 0.5) << 16


def unpack_color(packed: int) -> tuple[int, int, int]:
    return packed & 255, packed >> 8 & 255, packed >> 16 & 255


def count_rows(row: int) -> int:
    return 1


def get_row_numbers(row: int) -> int:
    return row


def select_rows(row: int, condition: bool) -> list[int]:
    return [row] if condition else []


select_batches = select_rows


def repeat_rows(row: int, count: int) -> list[tuple[int, int]]:
    return [(row, repetition) for repetition in range(count)]


def to_index(rows: IntArray) -> int:
    return int(rows[0])


def scale_to_ranges(ranges: Sequence[tuple[float, float]], samples: Sequence[float]) -> Sequence[float]:
    return [lower + (upper - lower) * sample for (lower, upper), sample in zip(ranges, samples, strict=True)]
