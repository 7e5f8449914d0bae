"""Framing a target or a group: the camera's goal, and the auto zoom."""

import math
from typing import NamedTuple

from thruster_gl.camera.safe_area import SAFE_FRACTION, get_safe_area, limit_growth
from thruster_gl.camera.state import CameraState
from thruster_gl.camera.target_tracker import get_size
from thruster_gl.camera.viewport import get_min_zooms

FIT_FRACTION = 0.8  # of the view: the size of a group at which the auto zoom settles
_MIN_FILL_FRACTION = 1e-12


def set_goal(state: CameraState, fit: tuple[float, float] | None) -> None:
    """Set the zoom range, which `bounds` may narrow, and the position that frames the target."""
    sample = state.sample
    state.center = sample.center  # an off-center projection offsets the target, unless a group is fitted
    min_zoom = state.zoom
    if fit and state.view.has_area:
        min_zoom, max_zoom = fit
        if state.bounds:
            min_zoom = min(max(min_zoom, *get_min_zooms(state.bounds, state.view)), max_zoom)
        state.zoom_range = (min_zoom, max_zoom)
        state.center -= state.view.get_world_center_offset(state.zoom)
    set_safe_area(state, min_zoom)
    state.goal = state.center
    state.goal_step = sample.displacement
    if len(sample.members) > 1:
        inner_area = state.safe_area.get_inner_area()
        offset = state.primary - state.center
        shift = inner_area.get_excess(offset)
        state.goal += shift
        state.goal_step += shift - inner_area.get_excess(
            offset - sample.primary_displacement + state.goal_step
        )


def set_safe_area(state: CameraState, zoom: float) -> None:
    """Set `primary`, and the primary target's safe area in a view at `zoom`."""
    state.primary = state.sample.positions[0] - state.view.get_world_center_offset(state.zoom)
    state.safe_area = get_safe_area(state.view, zoom, abs(get_size(state.sample.members[0])) / 2)


class GroupBox(NamedTuple):
    """A group's bounding box, including its members' sizes, along the view's axes and around its center."""

    left: float
    right: float
    bottom: float
    top: float

    def get_fill_fraction(self, state: CameraState, offset: complex) -> float:
        """Return the fraction of the view that the box needs at zoom 1, if the view is `offset` from it."""
        local = offset / state.view.rotation
        x_fraction = max(self.right - local.real, local.real - self.left) / state.view.half_size.real
        y_fraction = max(self.top - local.imag, local.imag - self.bottom) / state.view.half_size.imag
        return max(x_fraction, y_fraction, _MIN_FILL_FRACTION)


def get_group_box(state: CameraState) -> GroupBox:
    """Return the box that contains every member at any rotation of that member."""
    left = right = bottom = top = 0.0
    for member, position in zip(state.sample.members, state.sample.positions, strict=True):
        offset = (position - state.sample.center) / state.view.rotation
        radius = abs(get_size(member)) / 2
        left = min(left, offset.real - radius)
        right = max(right, offset.real + radius)
        bottom = min(bottom, offset.imag - radius)
        top = max(top, offset.imag + radius)
    return GroupBox(left, right, bottom, top)


def ease_zoom(state: CameraState, goal_zoom: float, fill_fraction: float, previous_fill: float) -> float:
    """Return the zoom after one step toward `goal_zoom`.

    `fill_fraction` is the fraction of the view that the group needs at zoom 1. If the group was inside the
    safe area, filling `previous_fill` of the view, it approaches that area's edge asymptotically.
    """
    zoom = state.zoom * math.pow(
        goal_zoom / state.zoom, state.smoothing_factor
    )  # zoom is perceived as a ratio
    if previous_fill > SAFE_FRACTION:
        return zoom
    soft_limit = min(max(fill_fraction * goal_zoom, FIT_FRACTION), 0.99 * SAFE_FRACTION)
    return limit_growth(previous_fill, fill_fraction * zoom, soft_limit, SAFE_FRACTION) / fill_fraction
