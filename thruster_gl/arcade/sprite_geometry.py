"""Derives a nozzle's local transform and default size from its settings and its sprite's texture."""

import cmath
import math
from functools import cache, lru_cache
from typing import NamedTuple
from weakref import WeakKeyDictionary

from arcade import Texture
from arcade.hitbox import BoundingHitBoxAlgorithm

from thruster_gl.arcade.internals import get_vertex_order
from thruster_gl.config.layout import FACING_VECTORS
from thruster_gl.simulation.targets import scale_vector
from thruster_gl.simulation.thrust_allocation import NozzleForce

type Orientation = tuple[int, ...]
"""A texture's flips and rotations: the image corner that is drawn at each of `_CORNERS`."""


_CORNERS = (-1 + 1j, 1 + 1j, -1 - 1j, 1 - 1j)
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


@lru_cache(256)  # all enemies of a wave have the same result
def get_nozzle_geometry(
    settings: NozzleSettings, orientation: Orientation, bounds: TextureBounds, width: float, height: float
) -> tuple[complex, complex, float, float, NozzleForce]:
    """Compute a nozzle on an unrotated sprite of this size. `settings` describe a texture in `orientation`.

    Returns:
        In world units: its offset, exhaust direction, default radius, minimum `shield_radius` and force.
    """
    offset, lever_arm, direction, nose, clearance = _get_unscaled_nozzle(settings, orientation, bounds)
    scale = complex(width / (bounds.texture_size.real or 1), height / (bounds.texture_size.imag or 1))
    mirror = complex(math.copysign(1, width), math.copysign(1, height))
    direction = scale_vector(direction, mirror)
    half_size = _get_absolute_size(scale_vector(bounds.size, scale)) / 2
    lever_arm = scale_vector(lever_arm, scale) / ((half_size.real + half_size.imag) / 2 or 1)
    force = NozzleForce.from_geometry(lever_arm, direction, scale_vector(nose, mirror), settings.size)
    direction *= _get_clockwise_rotation(settings.aim or 0.0)
    radius = min(half_size.real, half_size.imag) * settings.size
    min_shield_radius = clearance * abs(scale_vector(nose, scale))
    return scale_vector(offset, scale), direction, radius, min_shield_radius, force


@lru_cache(1024)  # for sprites whose scale changes in every frame
def _get_unscaled_nozzle(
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
    direction = reorient(-facing * _get_clockwise_rotation(settings.angle))
    return offset, lever_arm, direction, nose, distance_to_tail * _HULL_CLEARANCE * settings.size


def get_image_axes(texture: Texture) -> Matrix2:
    """Return the flips and rotations with which `texture` shows its image."""
    return _get_reorientation((0, 1, 2, 3), get_vertex_order(texture))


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


def _get_clockwise_rotation(degrees: float) -> complex:
    return cmath.rect(1, math.radians(-degrees))


def _get_absolute_size(size: complex) -> complex:
    return complex(abs(size.real), abs(size.imag))
