"""Derives a nozzle's local transform and default size from its settings and its sprite's texture."""

import cmath
import math
from functools import cache, lru_cache
from typing import NamedTuple
from weakref import WeakKeyDictionary

from arcade import Texture
from arcade.hitbox import BoundingHitBoxAlgorithm

from thruster_gl.arcade.internals import CLOCKWISE_DEGREES_TO_RADIANS, get_vertex_order
from thruster_gl.simulation.thrust_allocation import NozzleForce

type Orientation = tuple[int, ...]
"""A texture's flips and rotations: the image corner that is drawn at each of `_CORNERS`."""

FACING_VECTORS = {"up": 1j, "right": 1 + 0j, "down": -1j, "left": -1 + 0j}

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
        return TextureBounds(
            texture_size, _get_absolute_size(transform(self.size)), transform(self.center), orientation
        )


class SpriteShape(NamedTuple):
    """A sprite's texture bounds, and its size in world units. A negative size mirrors its nozzles."""

    bounds: TextureBounds
    width: float
    height: float


class NozzleSettings(NamedTuple):
    """The stored values of the attributes that only an attached thruster has."""

    facing: str = "up"
    offset: complex | None = None
    angle: float = 0.0
    size: float = 1.0
    aim: float | None = None
    radius: float | None = None
    velocity: complex | None = None


class NozzleGeometry(NamedTuple):
    """A nozzle in its sprite's local space: scaled and mirrored to world units, but not rotated."""

    offset: complex  # from the sprite's center
    exhaust_direction: complex  # in world space if the nozzle has an `aim`
    radius: float
    min_shield_radius: float
    force: NozzleForce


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
    settings: NozzleSettings, reference_orientation: Orientation, shape: SpriteShape
) -> NozzleGeometry:
    """Compute the geometry of a nozzle whose `settings` describe a texture in `reference_orientation`."""
    bounds, width, height = shape
    reorient = _get_reorientation(reference_orientation, bounds.orientation).transform_vector
    scale_x = width / (bounds.texture_size.real or 1)
    scale_y = height / (bounds.texture_size.imag or 1)
    scale = Matrix2(scale_x, scale_y * 1j).transform_vector
    mirror = Matrix2(math.copysign(1, scale_x), math.copysign(1, scale_y) * 1j).transform_vector

    offset = bounds.center if settings.offset is None else reorient(settings.offset)
    facing = FACING_VECTORS[settings.facing]
    nose = reorient(facing)
    exhaust_direction = mirror(reorient(-facing * _get_clockwise_rotation(settings.angle)))
    visible_size = _get_absolute_size(scale(bounds.size))
    default_radius = min(visible_size.real, visible_size.imag) / 2 * settings.size
    distance_to_tail = abs(_get_dot_product(nose, bounds.size)) / 2 + _get_dot_product(
        nose, offset - bounds.center
    )
    # A nozzle that points sideways or forward is assumed to be at the edge of the hull.
    distance_to_tail *= max(math.cos(math.radians(settings.angle)), 0.0) ** 4

    # The center of mass is assumed to be the center of the visible pixels.
    lever_arm = scale(offset - bounds.center) / ((visible_size.real + visible_size.imag) / 4 or 1)
    return NozzleGeometry(
        offset=scale(offset),
        exhaust_direction=exhaust_direction * _get_clockwise_rotation(settings.aim or 0.0),
        radius=default_radius if settings.radius is None else settings.radius,
        min_shield_radius=distance_to_tail * abs(scale(nose)) * _HULL_CLEARANCE * settings.size,
        force=NozzleForce.from_geometry(lever_arm, exhaust_direction, mirror(nose), settings.size),
    )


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


def _get_clockwise_rotation(degrees: float) -> complex:
    return cmath.rect(1, degrees * CLOCKWISE_DEGREES_TO_RADIANS)


def _get_dot_product(first: complex, second: complex) -> float:
    return (second * first.conjugate()).real


def _get_absolute_size(size: complex) -> complex:
    return complex(abs(size.real), abs(size.imag))
