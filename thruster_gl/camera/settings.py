"""The descriptor of a camera's settings, and the validators that only the camera needs."""

import math
from collections.abc import Callable, Iterable
from operator import attrgetter
from typing import TYPE_CHECKING, Any, Protocol, cast

from thruster_gl.camera.viewport import Bounds
from thruster_gl.core.datatypes import Vec2Like
from thruster_gl.core.validation import make_value_error, validate_number, validate_positive, validate_vec2


class _HasEdges(Protocol):
    @property
    def lrbt(self) -> tuple[float, float, float, float]: ...


type BoundsLike = _HasEdges | tuple[float, float, float, float] | list[float] | list[int]


class Setting[Input, Output](property):
    """A property that validates an `Input`, and stores the result at the dotted `path` from the camera."""

    def __init__(self, path: str, validate: Callable[[str, Any], object], optional: bool = False) -> None:
        component_name, _, attribute_name = path.rpartition(".")

        def write_value(camera: object, value: object) -> None:
            stored = None if optional and value is None else validate(self.__name__, value)
            setattr(getattr(camera, component_name) if component_name else camera, attribute_name, stored)

        super().__init__(attrgetter(path), write_value, doc="")

    if TYPE_CHECKING:

        def __get__(self, camera: object, owner: type | None = None) -> Output: ...  # type: ignore[override]
        def __set__(self, camera: object, value: Input) -> None: ...


PairSetting = Setting[Vec2Like | None, tuple[float, float] | None]


def get_settings(*classes: type) -> dict[str, property]:
    """Return the settings that `classes` declare, by name."""
    return {name: item for cls in classes for name, item in vars(cls).items() if isinstance(item, Setting)}


def validate_zoom_range(name: str, value: Vec2Like) -> tuple[float, float]:
    """Validate a (min_zoom, max_zoom) pair."""
    try:
        min_zoom, max_zoom = (validate_positive(name, zoom) for zoom in value)
        return min_zoom, validate_number(name, max_zoom, min_zoom)
    except TypeError, ValueError:
        raise make_value_error(name, "(min_zoom, max_zoom) with 0 < min_zoom <= max_zoom", value) from None


def validate_bounds(name: str, value: BoundsLike) -> Bounds:
    """Validate a `Rect` or (left, right, bottom, top)."""
    edges = cast("Iterable[object]", getattr(value, "lrbt", value))
    try:
        left, right, bottom, top = (validate_number(name, edge) for edge in edges)
    except TypeError, ValueError:
        raise make_value_error(name, "a Rect, or finite numbers (left, right, bottom, top)", edges) from None
    if left > right or bottom > top:
        raise make_value_error(name, "(left, right, bottom, top) with left <= right and bottom <= top", edges)
    return Bounds(left, right, bottom, top)


def validate_direction(name: str, value: Vec2Like) -> tuple[float, float] | None:
    """Validate and normalize a vector. Return None for a zero vector, as from a centered joystick."""
    x, y = validate_vec2(name, value)
    length = math.hypot(x, y)
    return (x / length, y / length) if length else None
