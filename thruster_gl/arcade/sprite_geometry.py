"""Derives a nozzle's local transform and default size from its settings and its sprite's texture."""

import cmath
import math
from functools import cache, lru_cache
from typing import NamedTuple
from weakref import WeakKeyDictionary

from arcade import Texture
from arcade.hitbox import BoundingHitBoxAlgorithm

from thruster_gl.arcade.internals import get_vertex_order
from thruster_gl.core.datatypes import FACING_VECTORS

type Orientation = tuple[int, ...]
"""A texture's flips and rotations: the image corner that is drawn at each of `_CORNERS`."""


_CORNERS = (-1 + 1j, 1 + 1j, -1 - 1j, 1 - 1j)
_DEFAULT_ORIENTATION = (0, 1, 2, 3)
_MAX_ANIMATION_CHANGE = 0.25  # of the bounds' diagonal: limbs move the outline by less between frames
_HULL_CLEARANCE = 3.5  # shield radius per unit of hull behind the nozzle, so that the core is visible


class Matrix2(NamedTuple):
    """A linear transform of the plane, given by the images of the x and y unit vectors."""

    x_axis: complex
    y_axis: complex

    def transform_vector(self, vector: complex) -> complex:
        """Return the image of `vector`."""
        return vector.real * self.x_axis + vector.imag * self.y_axis


class TextureBounds(NamedTuple):
    """The bounding box of a texture's visible pixels, in texture pixels. Sizes are `width + height * 1j`."""

    texture_size: complex
    size: complex
    center: complex  # relative to the texture's center
    orientation: Orientation

    def reorient_bounds(self, orientation: Orientation) -> TextureBounds:
        """Return the bounds of the same image in another orientation."""
        transform = _get_reorientation(self.orientation, orientation).transform_vector
        texture_size = _get_absolute_size(transform(self.texture_size))
        size = _get_absolute_size(transform(self.size))
        return TextureBounds(texture_size, size, transform(self.center), orientation)


class NozzleSettings(NamedTuple):
    """The stored values of the attributes that only an attached thruster has."""

    facing: str = "up"
    offset: complex | None = None
    angle: float = 0.0
    size: float = 1.0
    aim: float | None = None
    radius: float | None = None
    velocity: complex | None = None


_bounds_cache = WeakKeyDictionary[Texture, TextureBounds]()


def get_texture_bounds(texture: Texture) -> TextureBounds:
    """Return the bounds of the visible pixels of `texture`."""
    if (bounds := _bounds_cache.get(texture)) is None:
        bounds = _measure_texture(texture)
        _bounds_cache[texture] = bounds
    return bounds


@lru_cache(1024)
def stabilize_bounds(previous: TextureBounds, current: TextureBounds) -> TextureBounds:
    """Keep the `previous` bounds if `current` is a similar animation frame, to avoid a pulsing flame."""
    kept = previous.reorient_bounds(current.orientation)
    change = abs(current.center - kept.center) + abs(current.size - kept.size) / 2
    is_similar = current.texture_size == kept.texture_size and change < _MAX_ANIMATION_CHANGE * abs(kept.size)
    return kept if is_similar else current


@lru_cache(1024)
def get_nozzle_geometry(
    settings: NozzleSettings, reference_orientation: Orientation, bounds: TextureBounds
) -> tuple[complex, complex, complex, complex, float]:
    """Compute the geometry of a nozzle whose `settings` describe a texture in `reference_orientation`.

    Returns:
        In texture pixels: its offset from the texture's center and from the center of the visible bounds, the
        directions of its exhaust and of the ship's nose, and its minimum `shield_radius`.
    """
    reorient = _get_reorientation(reference_orientation, bounds.orientation).transform_vector
    offset = bounds.center if settings.offset is None else reorient(settings.offset)
    lever_arm = offset - bounds.center
    facing = FACING_VECTORS[settings.facing]
    nose = reorient(facing)
    distance_to_tail = abs((bounds.size / nose).real) / 2 + (lever_arm / nose).real
    # A nozzle that points sideways or forward is assumed to be at the edge of the hull.
    distance_to_tail *= max(math.cos(math.radians(settings.angle)), 0.0) ** 4
    direction = reorient(-facing * get_clockwise_rotation(settings.angle))
    return offset, lever_arm, direction, nose, distance_to_tail * _HULL_CLEARANCE * settings.size


def get_image_axes(texture: Texture) -> Matrix2:
    """Return the flips and rotations with which `texture` shows its image."""
    return _get_reorientation(_DEFAULT_ORIENTATION, get_vertex_order(texture))


@cache
def _get_reorientation(source: Orientation, target: Orientation) -> Matrix2:
    """Return the transform that maps a point of an image in one orientation to the same point in another."""
    upper_left, upper_right, lower_left, _ = (_CORNERS[target.index(corner)] for corner in source)
    return Matrix2((upper_right - upper_left) / 2, (upper_left - lower_left) / 2)


def _measure_texture(texture: Texture) -> TextureBounds:
    texture_size = complex(*texture.size)
    orientation = get_vertex_order(texture)
    points = texture.hit_box_points
    # A bounding-box hit box includes the transparent margins, so the image is measured instead.
    if not points or isinstance(texture.hit_box_algorithm, BoundingHitBoxAlgorithm):
        width, height = texture.image.size
        left, top, right, bottom = texture.image.getbbox() or (0, 0, width, height)
        reorient = get_image_axes(texture).transform_vector
        corners = (
            reorient(complex(x / width - 0.5, 0.5 - y / height)) for x, y in ((left, top), (right, bottom))
        )
        points = [(corner.real * texture_size.real, corner.imag * texture_size.imag) for corner in corners]
    x_values, y_values = zip(*points, strict=True)
    minimum = complex(min(x_values), min(y_values))
    maximum = complex(max(x_values), max(y_values))
    return TextureBounds(texture_size, maximum - minimum, (minimum + maximum) / 2, orientation)


def get_clockwise_rotation(degrees: float) -> complex:
    """Return the unit vector that rotates a vector by `degrees` clockwise."""
    return cmath.rect(1, math.radians(-degrees))


def _get_absolute_size(size: complex) -> complex:
    return complex(abs(size.real), abs(size.imag))
