"""The arrays that users read. They are copies, so they reject writes that would otherwise be lost."""

from collections.abc import Callable
from typing import Any

import numpy as np

from thruster_gl.core.datatypes import Array


def _make_augmented_operator(name: str) -> Callable[[Any, Any], Any]:
    """Return the method `__i{name}__`, which returns a new array if it is called on a root array."""

    def operate(self: ReadOnlyArray, other: object) -> object:
        return getattr(np.ndarray, f"__{name}__" if self.is_root_array else f"__i{name}__")(self, other)

    return operate


class ReadOnlyArray(np.ndarray):
    """An array on which `+=` creates a new array, so that `group.position += step` reaches the setter.

    Attributes:
        is_root_array: False for a row or a slice. No setter receives those, so `+=` raises on them.
    """

    is_root_array = False

    __iadd__ = _make_augmented_operator("add")
    __isub__ = _make_augmented_operator("sub")
    __imul__ = _make_augmented_operator("mul")
    __itruediv__ = _make_augmented_operator("truediv")
    __ifloordiv__ = _make_augmented_operator("floordiv")
    __imod__ = _make_augmented_operator("mod")
    __ipow__ = _make_augmented_operator("pow")
    __iand__ = _make_augmented_operator("and")
    __ior__ = _make_augmented_operator("or")
    __ixor__ = _make_augmented_operator("xor")

    def __setitem__(self, index: Any, value: Any) -> None:
        """Raise an error that explains how to write the attribute, unless this is a writable copy."""
        _check_writable(self)
        super().__setitem__(index, value)

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, /, *inputs: Any, **options: object) -> Any:
        """Apply `ufunc` to plain arrays, so that its result is a plain array."""
        if method == "at":  # `np.add.at` and the like ignore the read-only flag
            _check_writable(inputs[0])
        plain_options = {name: _to_plain_array(value) for name, value in options.items()}
        return getattr(ufunc, method)(*map(_to_plain_array, inputs), **plain_options)

    def __repr__(self) -> str:
        return repr(np.asarray(self))


def _check_writable(array: Array) -> None:
    if not array.flags.writeable:
        raise ValueError(
            "this array is a read-only copy: assign the whole attribute (jets.heat = values), "
            "or one thruster's (jets[3].heat = 5)"
        )


def _to_plain_array(value: object) -> object:
    if isinstance(value, tuple):
        return tuple(map(_to_plain_array, value))
    return np.asarray(value) if isinstance(value, ReadOnlyArray) else value


def make_readonly_copy(values: Array) -> Array:
    """Copy `values` for a user: complex numbers become (x, y) rows, and other numbers become float64."""
    if values.dtype.kind == "c":
        copy = values.astype(np.complex128).view(float).reshape(-1, 2)
    else:
        copy = values.astype(bool if values.dtype == bool else float)
    copy.flags.writeable = False
    result = copy.view(ReadOnlyArray)
    result.is_root_array = True
    return result
