"""Descriptors for the attributes of a handle: how each type of value is validated, stored and read back.

A stored value is a validated value in the form that its column holds, such as a complex number for a vector.
"""

import math
from collections.abc import Callable, Sequence
from typing import Self, cast, overload, override

import numpy as np

from thruster_gl.api.readonly_array import make_readonly_copy
from thruster_gl.config.flame import NO_TINT, RARITY_TINTS
from thruster_gl.core import array_ops, scalar_ops
from thruster_gl.core.datatypes import RGB, Array, BoolLike, ColorLike, OneOrMany, Point, Scalar
from thruster_gl.core.ops import BatchIndex
from thruster_gl.core.validation import (
    is_number,
    validate_bool,
    validate_color,
    validate_number,
    validate_vec2,
)
from thruster_gl.limits import MAX_MAGNITUDE
from thruster_gl.simulation.simulation import Simulation

type Values = Sequence[object] | Array
"""One value per thruster, as a user gave them."""
type WriteCallback = Callable[[Simulation, int | BatchIndex], None]
"""Updates what derives from an attribute, given the rows that were written."""


class Handle:
    """The base of the objects that have properties. It decides which thrusters a property reads or writes."""

    __slots__ = ()

    def _read(self, prop: Property) -> object:
        raise NotImplementedError

    def _write(self, prop: Property, value: object) -> None:
        raise NotImplementedError


class BatchHandle(Handle):
    """A handle whose properties have one value per thruster."""

    __slots__ = ()


def _mark_dirty(simulation: Simulation, rows: int | BatchIndex) -> None:
    simulation.dirty_rows.mark_rows(rows)


class Property:
    """An attribute that is stored in the thruster table's column of the same name.

    Attributes:
        name: The attribute's name, which error messages use.
        default: The value of a thruster that is added without this argument.
        on_write: Called after a value has changed.
    """

    def __init__(
        self, doc: str, default: object = None, name: str = "", on_write: WriteCallback | None = _mark_dirty
    ) -> None:
        """Create a property. `name` is needed only outside a class body."""
        self.__doc__ = doc
        self.default = default
        self.on_write = on_write
        self.name = name

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def encode(self, value: object) -> object:
        """Validate one value, and return its stored value."""
        raise NotImplementedError

    def encode_each(self, values: Values) -> object:
        """Validate one value per thruster, and return their stored values."""
        return np.array([self.encode(value) for value in values])

    def encode_batch(self, value: object, count: int | None) -> object:
        """Validate one value, or one for each of `count` thrusters, and return what to store."""
        batch_size = None if count is None else self.get_batch_size(value)
        if batch_size is None:
            return self.encode(value)
        if batch_size != count:
            shape = getattr(value, "shape", (batch_size,))
            raise ValueError(f"{self.name} must be one value or {count} values, got shape {shape}")
        return self.encode_each(value)  # type: ignore[arg-type]

    def get_batch_size(self, value: object) -> int | None:
        """Return the number of per-thruster values in `value`, or None if it is a single value."""
        if isinstance(value, np.ndarray):
            return len(value) if value.ndim else None
        return len(value) if isinstance(value, list | tuple | range) else None

    def decode(self, stored: object) -> object:
        """Convert one stored value to the value that users read."""
        return stored

    def decode_each(self, stored: Array) -> object:
        """Convert an array of stored values to the values that users read."""
        return make_readonly_copy(stored)

    def read_row(self, simulation: Simulation, row: int) -> object:
        """Return the value of one thruster."""
        return self.decode(getattr(simulation.thrusters.scalar_view, self.name)[row])

    def read_rows(self, simulation: Simulation, index: BatchIndex) -> object:
        """Return the values of many thrusters."""
        return self.decode_each(getattr(simulation.thrusters, self.name)[index])

    def write_row(self, simulation: Simulation, row: int, stored: object) -> None:
        """Store a value for one thruster."""
        column = getattr(simulation.thrusters.scalar_view, self.name)
        if column[row] != stored:  # most games write the same value again in every frame
            column[row] = stored
            if self.on_write:
                self.on_write(simulation, row)

    def write_rows(self, simulation: Simulation, index: BatchIndex, stored: object) -> None:
        """Store one value, or one value each, for many thrusters."""
        getattr(simulation.thrusters, self.name)[index] = stored
        if self.on_write:
            self.on_write(simulation, index)


class TypedProperty[Input, Output, BatchOutput](Property):
    """A descriptor that accepts `Input`, and returns `Output` for one thruster or `BatchOutput` for many."""

    @overload
    def __get__(self, handle: None, owner: type) -> Self: ...
    @overload
    def __get__(self, handle: BatchHandle, owner: type) -> BatchOutput: ...
    @overload
    def __get__(self, handle: Handle, owner: type) -> Output: ...
    def __get__(self, handle: Handle | None, owner: type) -> object:
        return self if handle is None else handle._read(self)  # noqa: SLF001

    @overload
    def __set__(self, handle: BatchHandle, value: OneOrMany[Input]) -> None: ...
    @overload
    def __set__(self, handle: Handle, value: Input) -> None: ...
    def __set__(self, handle: Handle, value: object) -> None:
        handle._write(self, value)  # noqa: SLF001


class NumberProperty[Input](TypedProperty[Input, float, Array]):
    """A number from `minimum` to `maximum`."""

    def __init__(
        self,
        doc: str,
        default: float | None = None,
        minimum: float = -MAX_MAGNITUDE,
        maximum: float = MAX_MAGNITUDE,
        name: str = "",
        on_write: WriteCallback = _mark_dirty,
    ) -> None:
        super().__init__(doc, default, name, on_write)
        self.minimum = float(minimum)
        self.maximum = float(maximum)

    @override
    def encode(self, value: object) -> float:
        if type(value) is float and self.minimum <= value <= self.maximum:
            return value
        return validate_number(self.name, value, self.minimum, self.maximum)

    @override
    def encode_each(self, values: Values) -> object:
        array = _to_valid_array(values, (), self.minimum, self.maximum)
        return super().encode_each(values) if array is None else array


class OptionalNumberProperty(NumberProperty[Scalar | None]):
    """A number or None, which is stored as NaN."""

    @override
    def encode(self, value: object) -> float:
        return math.nan if value is None else super().encode(value)


class BoolProperty(TypedProperty[BoolLike, bool, Array]):
    """A boolean."""

    @override
    def encode(self, value: object) -> bool:
        return validate_bool(self.name, value)

    @override
    def encode_each(self, values: Values) -> object:
        array = _to_valid_array(values, (), -MAX_MAGNITUDE, MAX_MAGNITUDE)
        return super().encode_each(values) if array is None else array != 0


class _TupleProperty[Input, Output, BatchOutput](TypedProperty[Input, Output, BatchOutput]):
    """A property whose single value may itself be a sequence of numbers."""

    @override
    def get_batch_size(self, value: object) -> int | None:
        if isinstance(value, np.ndarray) and value.ndim > 1:
            return len(value)
        length = super().get_batch_size(value)
        return None if length and is_number(cast("Values", value)[0]) else length


class VectorProperty[Input](_TupleProperty[Input, Point, Array]):
    """An (x, y) pair, which is stored as a complex number."""

    @override
    def encode(self, value: object) -> complex:
        return complex(*validate_vec2(self.name, value))

    @override
    def encode_each(self, values: Values) -> object:
        array = _to_valid_array(values, (2,), -MAX_MAGNITUDE, MAX_MAGNITUDE)
        if array is None:
            return super().encode_each(values)
        return np.ascontiguousarray(array, float).view(np.complex128)[:, 0]

    @override
    def decode(self, stored: object) -> Point:
        vector = cast("complex", stored)
        return Point(vector.real, vector.imag)


class ColorProperty[Input, Output](_TupleProperty[Input, Output, tuple[Output, ...]]):
    """A color or None, which is stored as a packed color or `NO_TINT`."""

    @override
    def encode(self, value: object) -> int:
        return NO_TINT if value is None else scalar_ops.pack_color(validate_color(self.name, value)[:3])

    @override
    def encode_each(self, values: Values) -> object:
        array = _to_valid_array(values, (3,), 0, 255)
        if array is None or (array.dtype.kind == "f" and array.max(axis=1).min() <= 1):
            return super().encode_each(values)
        return array_ops.pack_color(array.T)

    @override
    def decode(self, stored: object) -> object:
        return None if stored == NO_TINT else scalar_ops.unpack_color(cast("int", stored))

    @override
    def decode_each(self, stored: Array) -> object:
        return map_distinct_values(self.decode, stored)


class RarityProperty(ColorProperty[ColorLike, str | RGB]):
    """A rarity's name or a color."""

    _NAMED_FLAG = 1 << 24  # distinguishes a name from the same color given as numbers

    @override
    def encode(self, value: object) -> int:
        if isinstance(value, str) and not value.startswith("#"):
            tint = RARITY_TINTS.get(value.lower())
            return scalar_ops.pack_color(tint) | self._NAMED_FLAG if tint else NO_TINT
        return super().encode(value)

    @override
    def decode(self, stored: object) -> object:
        return next((name for name in RARITY_TINTS if self.encode(name) == stored), super().decode(stored))


def _to_valid_array(
    values: Values, element_shape: tuple[int, ...], minimum: float, maximum: float
) -> Array | None:
    """Return `values` as a numeric array, or None if any is invalid. Validating each then reports which."""
    try:
        array = np.asarray(values)
    except ValueError:
        return None
    if array.dtype.kind not in "biuf" or array.shape[1:] != element_shape or not array.size:
        return None
    is_in_range = minimum <= array.item(array.argmin()) and array.item(array.argmax()) <= maximum
    return array if is_in_range else None


def map_distinct_values(function: Callable[[int], object], values: Array) -> tuple[object, ...]:
    """Return `function(value)` for each of `values`, calling it once per distinct value."""
    distinct_values, inverse = np.unique(values, return_inverse=True)
    results = [function(value) for value in distinct_values.tolist()]
    return tuple(map(results.__getitem__, inverse.tolist()))
