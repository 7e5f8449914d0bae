"""View geometry: the view rectangle and level bounds.

Points and sizes are complex numbers, so that a rotation is a multiplication.
"""

import cmath
import math
from typing import NamedTuple

_SIZE_TOLERANCE = 1 + 1e-9  # a view of exactly the level's size still fits, despite rounding errors


class Bounds(NamedTuple):
    """An axis-aligned rectangle, in world units."""

    left: float
    right: float
    bottom: float
    top: float


UNBOUNDED = Bounds(-math.inf, math.inf, -math.inf, math.inf)


class ViewRect(NamedTuple):
    """The rectangle that a camera shows, relative to the camera's position.

    Attributes:
        half_size: Half the width and height, at zoom 1.
        center_offset: The vector from the camera's position to the center, at zoom 1 and before rotation.
        rotation: The view's x axis, as a unit vector in world space.
    """

    half_size: complex
    center_offset: complex = 0j
    rotation: complex = 1 + 0j

    @property
    def has_area(self) -> bool:
        """False if the width or the height is 0, as in a minimized window."""
        return self.half_size.real > 0 and self.half_size.imag > 0

    def get_world_center_offset(self, zoom: float) -> complex:
        """Return the vector from the camera's position to the view's center, in world space."""
        return self.center_offset * self.rotation / zoom

    def get_world_half_extent(self, zoom: float) -> complex:
        """Return half the size of the view's axis-aligned bounding box, in world units."""
        cosine = abs(self.rotation.real)
        sine = abs(self.rotation.imag)
        half_width = self.half_size.real
        half_height = self.half_size.imag
        return (
            complex(cosine * half_width + sine * half_height, sine * half_width + cosine * half_height) / zoom
        )

    def contains(self, offset: complex, zoom: float) -> bool:
        """Return whether the world-space `offset` from the center is in view, or the view has no area."""
        local = offset / self.rotation * zoom
        half_size = self.half_size
        return (abs(local.real) <= half_size.real and abs(local.imag) <= half_size.imag) or not self.has_area

    def rotate(self, degrees: float) -> ViewRect:
        """Return this rectangle rotated clockwise by `degrees`."""
        if not degrees:
            return self
        return ViewRect(self.half_size, self.center_offset, self.rotation * make_clockwise_rotation(degrees))


def make_clockwise_rotation(degrees: float) -> complex:
    """Return the unit complex number that rotates a vector clockwise by `degrees`."""
    return cmath.rect(1, -math.radians(degrees))


def get_position_bounds(bounds: Bounds, view: ViewRect, zoom: float) -> Bounds:
    """Return the range of camera positions that keep the view inside `bounds`.

    On an axis where the view is larger than `bounds`, the range is the one position that centers it.
    """
    half_extent = view.get_world_half_extent(zoom)
    offset = view.get_world_center_offset(zoom)
    left = bounds.left - offset.real + half_extent.real
    right = bounds.right - offset.real - half_extent.real
    bottom = bounds.bottom - offset.imag + half_extent.imag
    top = bounds.top - offset.imag - half_extent.imag
    if left > right:
        left = right = (left + right) / 2
    if bottom > top:
        bottom = top = (bottom + top) / 2
    return Bounds(left, right, bottom, top)


def get_active_bounds(bounds: Bounds, view: ViewRect, zoom: float) -> Bounds:
    """Return `bounds`, unbounded on each axis where the view is larger, so that it can shake there."""
    view_size = 2 * view.get_world_half_extent(zoom)
    horizontal = bounds if view_size.real <= (bounds.right - bounds.left) * _SIZE_TOLERANCE else UNBOUNDED
    vertical = bounds if view_size.imag <= (bounds.top - bounds.bottom) * _SIZE_TOLERANCE else UNBOUNDED
    return Bounds(horizontal.left, horizontal.right, vertical.bottom, vertical.top)


def get_min_zooms(
    bounds: Bounds, view: ViewRect, max_roll: float = 0.0, clearance: float = 0.0
) -> tuple[float, float]:
    """Return, for the x and the y axis, the smallest zoom at which the view fits inside `bounds`.

    It must fit under an additional rotation of up to `max_roll` degrees, and move by `clearance` world units.
    """
    half_extent = view.get_world_half_extent(1)
    half_width = half_extent.real
    half_height = half_extent.imag
    if max_roll:
        roll_radians = abs(math.radians(max_roll))
        half_width = min(half_width + half_extent.imag * roll_radians, abs(view.half_size))
        half_height = min(half_height + half_extent.real * roll_radians, abs(view.half_size))
    level_width = bounds.right - bounds.left
    level_height = bounds.top - bounds.bottom
    return (
        2 * half_width / max(level_width - clearance, level_width / 2) if level_width else 0.0,
        2 * half_height / max(level_height - clearance, level_height / 2) if level_height else 0.0,
    )


def clamp_to_bounds(point: complex, bounds: Bounds) -> complex:
    """Return the point inside `bounds` that is closest to `point`."""
    left, right, bottom, top = bounds
    if left <= point.real <= right and bottom <= point.imag <= top:
        return point
    return complex(min(max(point.real, left), right), min(max(point.imag, bottom), top))


def clamp_view_to_bounds(position: complex, bounds: Bounds | None, view: ViewRect, zoom: float) -> complex:
    """Return the camera position closest to `position` that keeps the view inside optional `bounds`."""
    return clamp_to_bounds(position, get_position_bounds(bounds, view, zoom)) if bounds else position


def reflect_into_bounds(point: complex, bounds: Bounds) -> complex:
    """Return `point` reflected off the edges. Clamping would cancel most of a shake in a corner."""
    return complex(
        _reflect_into_interval(point.real, bounds.left, bounds.right),
        _reflect_into_interval(point.imag, bounds.bottom, bounds.top),
    )


def _reflect_into_interval(value: float, low: float, high: float) -> float:
    if low <= value <= high:
        return value
    period = 2 * (high - low)
    phase = (value - low) % period if period else 0.0
    return low + min(phase, period - phase)
