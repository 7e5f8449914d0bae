"""The transform from world space to clip space.

The view's origin stays in float64, and is subtracted from positions before they become float32.
"""

import cmath
import math
from collections.abc import Sequence
from typing import NamedTuple

from thruster_gl.camera.standalone import Camera
from thruster_gl.core.validation import make_value_error

type ClipVector = tuple[float, float, float]
"""The x, y and w of a vector in clip space."""

_MAX_ORIGIN_DISTANCE = 1e30  # within the range of float32


class ViewTransform(NamedTuple):
    """A projection of the plane z = 0.

    Attributes:
        origin: The world position at the center of the view, or the grid point nearest to it.
        x_axis: The change in clip space per world unit of x.
        y_axis: The change in clip space per world unit of y.
        translation: The clip-space position of `origin`.
        viewport_size: The width and height, in pixels.
    """

    origin: complex
    x_axis: ClipVector
    y_axis: ClipVector
    translation: ClipVector
    viewport_size: tuple[int, int]

    def snap_origin(self, cell_size: float) -> ViewTransform:
        """Return the same projection, with its origin at the nearest point of a grid of `cell_size`."""
        step_x = -math.remainder(self.origin.real, cell_size)
        step_y = -math.remainder(self.origin.imag, cell_size)
        components = zip(self.translation, self.x_axis, self.y_axis, strict=True)
        x, y, w = (start + step_x * per_x + step_y * per_y for start, per_x, per_y in components)
        return self._replace(origin=self.origin + complex(step_x, step_y), translation=(x, y, w))

    def get_pixels_per_unit(self) -> float:
        """Return the scale of the projection at `origin`."""
        determinant = self.x_axis[0] * self.y_axis[1] - self.y_axis[0] * self.x_axis[1]
        return math.sqrt(abs(determinant) * math.prod(self.viewport_size)) / (
            2 * abs(self.translation[2]) or 1.0
        )

    def get_bounding_radius(self, margin: float) -> float:
        """Return the radius in world units of a circle that contains the view, padded by `margin` pixels."""
        x_per_x, y_per_x, w_per_x = self.x_axis
        x_per_y, y_per_y, w_per_y = self.y_axis
        if w_per_x or w_per_y:  # a perspective view may extend to the horizon
            return math.inf
        determinant = x_per_x * y_per_y - x_per_y * y_per_x
        diagonal = max(
            math.hypot(y_per_y - x_per_y, x_per_x - y_per_x), math.hypot(y_per_y + x_per_y, x_per_x + y_per_x)
        )
        return diagonal * abs(self.translation[2] / determinant) * (1 + 2 * margin / min(self.viewport_size))


def create_matrix_view(
    projection: Sequence[float], view: Sequence[float], viewport_size: tuple[int, int]
) -> ViewTransform | None:
    """Return the transform of two column-major 4 x 4 matrices, or None if it shows no area."""
    x_per_x, y_per_x, w_per_x = x_axis = _project_column(projection, *view[0:4])
    x_per_y, y_per_y, w_per_y = y_axis = _project_column(projection, *view[4:8])
    x, y, w = _project_column(projection, *view[12:16])
    determinant = x_per_x * y_per_y - x_per_y * y_per_x
    if not determinant or min(viewport_size) <= 0:
        return None
    origin = complex(x_per_y * y - y_per_y * x, y_per_x * x - x_per_x * y) / determinant
    if not abs(origin) < _MAX_ORIGIN_DISTANCE:  # also rejects NaN
        return None
    translation = (0.0, 0.0, w + w_per_x * origin.real + w_per_y * origin.imag)
    return ViewTransform(origin, x_axis, y_axis, translation, viewport_size)


def create_camera_view(camera: Camera | None, viewport_size: tuple[int, int]) -> ViewTransform | None:
    """Return the transform of a camera, or None if the viewport has no area.

    With no camera, world units are pixels from the bottom left corner.
    """
    width, height = viewport_size
    if camera is None:
        origin = complex(width, height) / 2
        scaled_rotation = complex(1)
    elif isinstance(camera, Camera):
        origin, zoom, roll = camera.shown(viewport_size)
        scaled_rotation = cmath.rect(zoom, math.radians(roll))
    else:
        raise make_value_error("camera", "a thruster_gl.Camera or None", camera)
    if min(viewport_size) <= 0:
        return None
    cosine = 2 * scaled_rotation.real
    sine = 2 * scaled_rotation.imag
    x_axis = (cosine / width, sine / height, 0.0)
    y_axis = (-sine / width, cosine / height, 0.0)
    return ViewTransform(origin, x_axis, y_axis, (0.0, 0.0, 1.0), viewport_size)


def _project_column(matrix: Sequence[float], x: float, y: float, z: float, w: float) -> ClipVector:
    """Multiply a column vector by `matrix`, and drop the z of the result."""
    return (
        matrix[0] * x + matrix[4] * y + matrix[8] * z + matrix[12] * w,
        matrix[1] * x + matrix[5] * y + matrix[9] * z + matrix[13] * w,
        matrix[3] * x + matrix[7] * y + matrix[11] * z + matrix[15] * w,
    )
