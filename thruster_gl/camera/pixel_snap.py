"""Alignment of the rendered view with screen pixels.

Rounding the camera's position on its own would make a target at a constant distance alternate between two
pixels, because the rasterizer rounds the target separately. A sub-pixel bias makes both round together.
"""

import math

from thruster_gl.camera.state import CameraState
from thruster_gl.camera.target_tracker import get_size
from thruster_gl.camera.viewport import Bounds, ViewRect, clamp_to_bounds

_OUT_OF_BOUNDS_PENALTY = 1e4
_MAX_BIAS = 0.75  # pixels; the part above 0.5 is hysteresis
_MAX_BIAS_CHANGE = 0.25  # pixels per update
_TIE_BREAK = 1e-3  # pixels: a target exactly between two pixels always rounds the same way


def update_snap_bias(
    bias: complex, state: CameraState, step: complex, resolution: tuple[int, int]
) -> complex:
    """Return the next world-space offset to add before snapping, for a camera that has moved by `step`."""
    view = state.view
    sample = state.sample
    if not (view.has_area and min(resolution) > 0):
        return 0j
    pixel_size, corner = _get_pixel_grid(state.position, view, state.zoom, resolution)
    offset = sample.positions[0] / view.rotation - corner
    size = get_size(sample.members[0])
    bias /= view.rotation
    step /= view.rotation
    target_step = sample.primary_displacement / view.rotation
    x = _update_axis_bias(bias.real, offset.real, size.real, step.real, target_step.real, pixel_size.real)
    y = _update_axis_bias(bias.imag, offset.imag, size.imag, step.imag, target_step.imag, pixel_size.imag)
    return complex(x, y) * view.rotation


def snap_to_pixels(
    position: complex, view: ViewRect, zoom: float, resolution: tuple[int, int], position_bounds: Bounds
) -> complex:
    """Return the closest camera position that aligns the view with the pixel grid through the world origin.

    `resolution` is the viewport's size in pixels. `position_bounds` takes precedence over the alignment.
    """
    if not (view.has_area and min(resolution) > 0):
        return position
    pixel_size, corner = _get_pixel_grid(position, view, zoom, resolution)
    error = complex(
        math.remainder(corner.real, pixel_size.real), math.remainder(corner.imag, pixel_size.imag)
    )
    closest = position - error * view.rotation
    if clamp_to_bounds(closest, position_bounds) == closest:
        return closest
    candidates = [
        closest + complex(x, y) * view.rotation
        for x in (0, math.copysign(pixel_size.real, error.real))
        for y in (0, math.copysign(pixel_size.imag, error.imag))
    ]

    def get_cost(candidate: complex) -> float:
        overflow = abs(candidate - clamp_to_bounds(candidate, position_bounds))
        return abs(candidate - position) + _OUT_OF_BOUNDS_PENALTY * overflow

    return clamp_to_bounds(min(candidates, key=get_cost), position_bounds)


def _get_pixel_grid(
    position: complex, view: ViewRect, zoom: float, resolution: tuple[int, int]
) -> tuple[complex, complex]:
    """Return a pixel's size and the view's bottom left corner, in world units along the view's axes."""
    size = 2 * view.half_size / zoom
    corner = position / view.rotation + (view.center_offset - view.half_size) / zoom
    return complex(size.real / resolution[0], size.imag / resolution[1]), corner


def _update_axis_bias(
    bias: float, offset: float, size: float, camera_step: float, target_step: float, pixel_size: float
) -> float:
    """Move `bias` toward the sub-pixel part of the target's `offset` from the view's corner.

    It moves no farther than the camera did, so the background never scrolls backward or on its own.
    """
    goal = 0.0
    if abs(target_step) > _TIE_BREAK * pixel_size:
        is_size_odd = abs(size / pixel_size % 2 - 1) < 0.01  # its edges are then half a pixel off its center
        offset += (0.5 - _TIE_BREAK if is_size_odd else -_TIE_BREAK) * pixel_size
        goal = bias + math.remainder(offset - bias, pixel_size)
        if abs(goal) > _MAX_BIAS * pixel_size:
            goal = math.remainder(offset, pixel_size)
    max_change = min(abs(camera_step), _MAX_BIAS_CHANGE * pixel_size)
    return min(max(goal, bias - max_change), bias + max_change)
