"""The zoom range and the pixel alignment that all previews share."""

from typing import Protocol

from thruster_gl import Camera

MIN_ZOOM = 0.02
MAX_ZOOM = 32.0

_ZOOM_PER_WHEEL_STEP = 1.15


class Zoomable(Protocol):
    """A scene whose zoom the user controls.

    Attributes:
        zoom: Pixels per world unit, or None to fit the content to the viewport.
    """

    zoom: float | None

    def fit_view(self) -> None:
        """Zoom to fit the current content."""


def clamp_zoom(zoom: float) -> float:
    """Limit `zoom` to the supported range."""
    return min(max(zoom, MIN_ZOOM), MAX_ZOOM)


def apply_wheel_steps(zoom: float, step_count: float) -> float:
    """Return the zoom after turning the mouse wheel by `step_count` steps."""
    return clamp_zoom(zoom * _ZOOM_PER_WHEEL_STEP**step_count)


def create_aligned_camera(center: complex, zoom: float, viewport_size: tuple[int, int]) -> Camera:
    """Return a camera within half a pixel of `center` that puts the world origin on a pixel boundary."""
    corner = center * zoom - complex(*viewport_size) / 2
    center += (complex(round(corner.real), round(corner.imag)) - corner) / zoom
    return Camera((center.real, center.imag), zoom)
