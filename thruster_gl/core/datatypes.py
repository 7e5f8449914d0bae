"""The types of the arguments that users pass, of the values that they read, and of internal arrays."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, Protocol, SupportsFloat

import numpy as np
from numpy.typing import NDArray

type Array = NDArray[Any]
"""A numpy array of any element type."""
type BoolArray = NDArray[np.bool_]
type IntArray = NDArray[np.integer]
type FloatArray = NDArray[np.floating]
type VectorArray = NDArray[np.complexfloating]
"""2D vectors, stored as complex numbers: x is the real part and y is the imaginary part."""

type RGB = tuple[int, int, int]
"""Red, green and blue, each from 0 to 255."""

type Scalar = float | np.floating | np.integer
type BoolLike = bool | np.bool_
type Vec2Like = Sequence[float] | Array
"""An (x, y) pair: a tuple, a list, an `arcade.Vec2` or an array."""
type ColorLike = Sequence[float] | str | Array
"""RGB or RGBA channels from 0 to 255, or a "#rrggbb" string."""
type OneOrMany[T] = T | Sequence[T] | Array
"""One value for every element of a batch, or a sequence with one value per element."""


class HasPosition(Protocol):
    """A sprite, or any other object with a `position`."""

    @property
    def position(self) -> Vec2Like:
        """The (x, y) position in world units."""


class Point(NamedTuple):
    """An (x, y) tuple with vector arithmetic, so that `thruster.position += step` works.

    Attributes:
        x: The horizontal component. Positive is right.
        y: The vertical component. Positive is up.
    """

    x: float
    y: float

    def __add__(self, other: Iterable[float]) -> Point:  # type: ignore[override]
        x, y = other
        return Point(self.x + x, self.y + y)

    def __sub__(self, other: Iterable[float]) -> Point:
        x, y = other
        return Point(self.x - x, self.y - y)

    def __mul__(self, factor: SupportsFloat) -> Point:  # type: ignore[override]
        return Point(self.x * float(factor), self.y * float(factor))

    def __truediv__(self, divisor: float) -> Point:
        return Point(self.x / divisor, self.y / divisor)

    def __neg__(self) -> Point:
        return Point(-self.x, -self.y)

    def __radd__(self, other: Iterable[float]) -> Point:
        return self.__add__(other)

    def __rmul__(self, factor: SupportsFloat) -> Point:  # type: ignore[override]
        return self.__mul__(factor)
