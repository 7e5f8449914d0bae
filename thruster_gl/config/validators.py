"""Validators for the fields of a style.

A validator is called with a field's name and value, and returns the value to store or raises `ValueError`.
`str(validator)` describes the accepted values. Files are typed, so unlike a thruster's attributes, a field
does not accept a boolean as a number or a number as a boolean.
"""

import os
from dataclasses import dataclass
from typing import cast

from thruster_gl.core.datatypes import RGB
from thruster_gl.core.validation import (
    describe_range,
    is_number,
    make_value_error,
    validate_choice,
    validate_color,
    validate_number,
)


@dataclass(frozen=True)
class NumberValidator:
    """Accepts a number from `minimum` to `maximum`."""

    minimum: float
    maximum: float

    def __call__(self, name: str, value: object) -> float:
        """Return `value` as a float, or raise a `ValueError` that names the field `name`."""
        if isinstance(value, bool):
            raise make_value_error(name, describe_range(self.minimum, self.maximum), value)
        return validate_number(name, value, self.minimum, self.maximum)

    def __str__(self) -> str:
        """Describe the accepted values."""
        return f"{self.minimum:,.10g} to {self.maximum:,.10g}"


class IntegerValidator(NumberValidator):
    """Accepts an integer from `minimum` to `maximum`."""

    def __call__(self, name: str, value: object) -> int:
        """Return `value` as an integer, or raise a `ValueError` that names the field `name`."""
        number = super().__call__(name, value)
        if not number.is_integer():
            raise make_value_error(name, f"an integer from {self.minimum:g} to {self.maximum:g}", value)
        return int(number)


@dataclass(frozen=True)
class PairValidator:
    """Accepts two numbers.

    Attributes:
        element: The validator of each number.
        ascending: Whether the first number must not exceed the second.
        labels: The names of the two numbers in a user interface.
    """

    element: NumberValidator
    ascending: bool = True
    labels: tuple[str, str] = ("min", "max")

    def __call__(self, name: str, value: object) -> tuple[float, float]:
        """Return `value` as a tuple of two floats, or raise a `ValueError` that names the field `name`."""
        if isinstance(value, list | tuple) and len(value) == 2:
            first, second = (self.element(name, number) for number in value)
            if first <= second or not self.ascending:
                return first, second
        expected = "a pair of numbers in ascending order" if self.ascending else "a pair of numbers"
        raise make_value_error(name, expected, value)

    def __str__(self) -> str:
        """Describe the accepted values."""
        return f"a pair, {self.element}"


@dataclass(frozen=True)
class BoolValidator:
    """Accepts a boolean."""

    def __call__(self, name: str, value: object) -> bool:
        """Return `value` unchanged, or raise a `ValueError` that names the field `name`."""
        if not isinstance(value, bool):
            raise make_value_error(name, str(self), value)
        return value

    def __str__(self) -> str:
        """Describe the accepted values."""
        return "true or false"


@dataclass(frozen=True)
class OptionalColorValidator:
    """Accepts a color or None. TOML has no null value, so an empty list means None."""

    def __call__(self, name: str, value: object) -> RGB | None:
        """Return `value` as RGB or None, or raise a `ValueError` that names the field `name`."""
        return None if _is_empty(value) else _validate_rgb(name, value)

    def __str__(self) -> str:
        """Describe the accepted values."""
        return "a color, or none"


@dataclass(frozen=True)
class GradientValidator:
    """Accepts a list of `min_count` to `max_count` colors, or one color, which is used for every stop."""

    min_count: int
    max_count: int

    def __call__(self, name: str, value: object) -> tuple[RGB, ...]:
        """Return `value` as a tuple of RGB colors, or raise a `ValueError` that names the field `name`."""
        if self.min_count == 0 and _is_empty(value):
            return ()
        is_color_list = isinstance(value, list | tuple) and not all(map(is_number, value))
        colors = cast("list[object]", value) if is_color_list else [value]
        if len(colors) == 1:
            return (_validate_rgb(name, colors[0]),) * max(self.min_count, 1)
        if not self.min_count <= len(colors) <= self.max_count:
            raise make_value_error(name, str(self), value)
        return tuple(_validate_rgb(name, color) for color in colors)

    def __str__(self) -> str:
        """Describe the accepted values."""
        if self.min_count == self.max_count:
            return f"{self.max_count} colors, or 1"
        return f"{self.min_count} to {self.max_count} colors"


@dataclass(frozen=True)
class CurveValidator:
    """Accepts a list of 1 to `max_count` evenly spaced values, or one number."""

    element: NumberValidator
    max_count: int

    def __call__(self, name: str, value: object) -> tuple[float, ...]:
        """Return `value` as a tuple of floats, or raise a `ValueError` that names the field `name`."""
        values = value if isinstance(value, list | tuple) else [value]
        if not 1 <= len(values) <= self.max_count:
            raise make_value_error(name, str(self), value)
        return tuple(self.element(name, number) for number in values)

    def __str__(self) -> str:
        return f"1 to {self.max_count} numbers, {self.element}"


@dataclass(frozen=True)
class ChoiceValidator:
    """Accepts one of `choices`, in any letter case."""

    choices: tuple[str, ...]

    def __call__(self, name: str, value: object) -> str:
        """Return `value` in lowercase, or raise a `ValueError` that names the field `name`."""
        return validate_choice(name, value, {choice: choice for choice in self.choices})

    def __str__(self) -> str:
        return ", ".join(f'"{choice}"' for choice in self.choices)


@dataclass(frozen=True)
class TextureValidator:
    """Accepts what identifies a texture, without loading it. An empty list means None."""

    def __call__(self, name: str, value: object) -> object:
        """Return `value` or None, or raise a `ValueError` that names the field `name`."""
        if _is_empty(value):
            return None
        if not isinstance(value, str | os.PathLike) and not hasattr(value, "getbands"):
            raise make_value_error(name, str(self), value)
        return value

    def __str__(self) -> str:
        return 'a path, a ":resources:" name, a PIL image, or none'


type Validator = (
    NumberValidator
    | PairValidator
    | BoolValidator
    | OptionalColorValidator
    | GradientValidator
    | CurveValidator
    | ChoiceValidator
    | TextureValidator
)

FRACTION = NumberValidator(0, 1)
FACTOR = NumberValidator(0, 10)
_CHANNEL = IntegerValidator(0, 255)


def _is_empty(value: object) -> bool:
    return value is None or (isinstance(value, list | tuple) and not value)


def _validate_rgb(name: str, value: object) -> RGB:
    """Validate a color whose channels are integers, and discard its alpha."""
    red, green, blue, _ = validate_color(name, value)
    if not isinstance(value, str):
        for channel in cast("list[object]", value):
            _CHANNEL(f"each channel of {name}", channel)
    return red, green, blue
