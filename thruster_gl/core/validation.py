"""Validation of user input.

Each `validate_*` function takes a parameter's name and value. It returns the value converted to its canonical
type, or raises a `ValueError` that names the parameter and the value.
"""

import difflib
import math
import re
import reprlib
from collections.abc import Iterable, Mapping
from numbers import Integral, Real
from typing import SupportsFloat, TypeGuard, cast

import numpy as np

from thruster_gl.limits import MAX_MAGNITUDE

_SHORT_REPR = reprlib.Repr(maxother=100)  # long enough for a qualified class name
_PYTHON_TYPES = (float, int)  # checked first, because a check against `Real` is slow
_NUMPY_TYPES = (np.ndarray, np.generic)
_HEX_COLOR = re.compile(r"#[0-9a-fA-F]{6}")

type _Items = Iterable[object]  # a value that is not iterable raises TypeError, which each caller handles


def make_value_error(name: str, expected: str, value: object) -> ValueError:
    """Return the error "`name` must be `expected`, got `value`", with the value abbreviated to one line."""
    if isinstance(value, np.generic):
        value = value.item()
    return ValueError(f"{name} must be {expected}, got {' '.join(_SHORT_REPR.repr(value).split())}")


def make_limit_error(quantity: str, total: int, limit_name: str, limit: int) -> ValueError:
    """Return the error for a `total` that would exceed the constant `limit_name` of `thruster_gl.limits`."""
    return ValueError(f"{quantity} would be {total:,}, which exceeds limits.{limit_name} ({limit:,})")


def describe_range(minimum: float, maximum: float) -> str:
    """Return the description of a numeric range for an error message."""
    return "a finite number" if maximum > MAX_MAGNITUDE else f"a number from {minimum:g} to {maximum:g}"


def format_suggestion(word: str, candidates: Iterable[str], min_similarity: float = 0.6) -> str:
    """Return "; did you mean ...?" with the candidate closest to a misspelled `word`, or an empty string."""
    matches = difflib.get_close_matches(word.lower(), list(candidates), n=1, cutoff=min_similarity)
    return f"; did you mean {matches[0]!r}?" if matches else ""


def is_number(value: object) -> TypeGuard[SupportsFloat]:
    """Return whether `value` is a real Python or numpy scalar."""
    if isinstance(value, _PYTHON_TYPES):
        return True
    if isinstance(value, _NUMPY_TYPES):
        return value.ndim == 0 and value.dtype.kind in "biuf"
    return isinstance(value, Real)


def validate_number(
    name: str, value: object, minimum: float = -MAX_MAGNITUDE, maximum: float = MAX_MAGNITUDE
) -> float:
    """Validate a number from `minimum` to `maximum`. NaN is rejected, because it fails every comparison."""
    if type(value) is float or type(value) is int:
        if minimum <= value <= maximum:
            return float(value)
    elif is_number(value) and minimum <= (number := float(value)) <= maximum:
        return number
    raise make_value_error(name, describe_range(minimum, maximum), value)


def validate_positive(name: str, value: object) -> float:
    """Validate a number greater than 0."""
    return validate_number(name, value, 1 / MAX_MAGNITUDE)


def validate_bool(name: str, value: object) -> bool:
    """Validate a boolean. Any finite number is accepted too, and is true unless it is 0."""
    if value is not True and value is not False and not (is_number(value) and math.isfinite(value)):
        raise make_value_error(name, "True or False", value)
    return bool(value)


def validate_vec2(name: str, value: object) -> tuple[float, float]:
    """Validate an (x, y) pair of finite numbers."""
    try:
        x, y = cast("_Items", value)
        if (
            isinstance(x, _PYTHON_TYPES)
            and isinstance(y, _PYTHON_TYPES)
            and math.hypot(x, y) <= MAX_MAGNITUDE
        ):
            return float(x), float(y)
        return validate_number(name, x), validate_number(name, y)
    except TypeError, ValueError, OverflowError:
        raise make_value_error(name, f"a pair (x, y) of numbers within ±{MAX_MAGNITUDE:g}", value) from None


def validate_size(name: str, value: object) -> tuple[float, float]:
    """Validate a (width, height) pair of non-negative numbers."""
    width, height = validate_vec2(name, value)
    if min(width, height) < 0:
        raise make_value_error(name, "a (width, height) pair of non-negative numbers", value)
    return width, height


def validate_color(name: str, value: object) -> tuple[int, int, int, int]:
    """Validate a "#rrggbb" string or RGB or RGBA channels, and return RGBA. Alpha defaults to 255."""
    is_hex = isinstance(value, str) and _HEX_COLOR.fullmatch(value)
    try:
        channels = tuple(bytes.fromhex(str(value)[1:]) if is_hex else cast("_Items", value))
        numbers = [validate_number(name, channel, 0, 255) for channel in channels]
        red, green, blue, *remainder = map(round, numbers)
        (alpha,) = remainder or (255,)
    except TypeError, ValueError:
        raise make_value_error(name, 'a color: "#rrggbb" or three numbers from 0 to 255', value) from None
    if 0 < max(numbers[:3]) <= 1 and not all(isinstance(channel, Integral) for channel in channels[:3]):
        raise make_value_error(name, "a color with channels from 0 to 255, not from 0 to 1", value)
    return red, green, blue, alpha


def validate_choice[T](name: str, value: object, options: Mapping[str, T]) -> T:
    """Validate a case-insensitive key of `options`, and return the option that it selects."""
    if isinstance(value, str) and value.lower() in options:
        return options[value.lower()]
    error = make_value_error(name, f"one of {', '.join(options)}", value)
    raise ValueError(f"{error}{format_suggestion(str(value), options)}")


def validate_time_steps(dt: float, wall_dt: float | None) -> tuple[float, float]:
    """Validate the non-negative arguments of an `update` method. `wall_dt` defaults to `dt`."""
    dt = validate_number("dt", dt, 0)
    return dt, dt if wall_dt is None else validate_number("wall_dt", wall_dt, 0)


def create_rng(seed: int | None) -> np.random.Generator:
    """Validate `seed`, and return a random number generator seeded with it."""
    try:
        return np.random.Generator(np.random.SFC64(seed))
    except TypeError, ValueError:
        raise make_value_error("seed", "None or a non-negative integer", seed) from None
