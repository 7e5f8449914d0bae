"""Keeping targets in view: the safe area, the camera's goal, and the zoom limit for a group."""

import math
from typing import NamedTuple

from thruster_gl.camera.target_tracker import TargetSample, get_size
from thruster_gl.camera.viewport import Bounds, ViewRect, clamp_to_bounds, get_min_zooms

FIT_FRACTION = 0.8  # of the view: the size of a group at which the auto zoom settles
SAFE_FRACTION = 0.95  # of the view's half size: the limit for a target, including its radius
_MIN_SAFE_FRACTION = 0.5  # the limit for the center of a target that is too large for that
_SOFT_FRACTION = 0.65  # of the safe area: where the limit starts to slow a target down
_MAX_SOFT_FRACTION = 0.9  # the same, for a group or a large dead zone
_MIN_FILL_FRACTION = 1e-12


class SafeArea(NamedTuple):
    """The rectangle around the view's center that the primary target's center must stay in.

    The offsets that its methods take and return are from the view's center, in world space.

    Attributes:
        half_width: In world units.
        half_height: In world units.
        rotation: The view's x axis, as a unit vector in world space.
    """

    half_width: float
    half_height: float
    rotation: complex

    def get_excess(self, offset: complex) -> complex:
        """Return the part of `offset` that extends outside the area, which is exactly 0 inside it."""
        local = offset / self.rotation
        if abs(local.real) <= self.half_width and abs(local.imag) <= self.half_height:
            return 0j
        x = min(max(local.real, -self.half_width), self.half_width)
        y = min(max(local.imag, -self.half_height), self.half_height)
        return (local - complex(x, y)) * self.rotation

    def get_inner_area(self) -> SafeArea:
        """Return the area inside which a group's primary target is never slowed down."""
        scale = _MAX_SOFT_FRACTION
        return SafeArea(self.half_width * scale, self.half_height * scale, self.rotation)

    def get_soft_excess(
        self, previous_offset: complex, offset: complex, free_size: complex, smoothing_factor: float
    ) -> complex:
        """Return the camera displacement that makes a target approach the area's edge asymptotically.

        It is 0 for a target that is not moving outward, so a steady lag or lookahead is unaffected, and
        inside the central rectangle of `free_size` world units. A target that was already outside the area
        closes `smoothing_factor` of its distance to the edge.
        """
        local = offset / self.rotation
        if max(abs(local.real) / self.half_width, abs(local.imag) / self.half_height) <= _SOFT_FRACTION:
            return 0j
        previous = previous_offset / self.rotation
        free_extent = ViewRect(free_size / 2, 0j, self.rotation).get_world_half_extent(1)
        x = _limit_axis(previous.real, local.real, self.half_width, free_extent.real, smoothing_factor)
        y = _limit_axis(previous.imag, local.imag, self.half_height, free_extent.imag, smoothing_factor)
        return (local - complex(x, y)) * self.rotation


def get_safe_area(view: ViewRect, zoom: float, radius: float) -> SafeArea:
    """Return the safe area for a target of `radius` world units. A view without area imposes no limit."""
    if not view.has_area:
        return SafeArea(math.inf, math.inf, view.rotation)
    half_size = view.half_size / zoom
    return SafeArea(
        max(half_size.real * SAFE_FRACTION - radius, half_size.real * _MIN_SAFE_FRACTION),
        max(half_size.imag * SAFE_FRACTION - radius, half_size.imag * _MIN_SAFE_FRACTION),
        view.rotation,
    )


def get_radius(member: object) -> float:
    """Return the radius of a circle that contains `member` at any rotation, or 0 if it has no size."""
    return abs(get_size(member)) / 2


class Goal(NamedTuple):
    """What one update aims for. The primary target is the target itself, or a group's first live member.

    Attributes:
        position: The camera position to move toward: `center`, shifted to keep the primary target in view.
        step: How far `position` has moved since the previous update.
        center: The camera position that centers the target or the group.
        reachable_center: The closest position to `center` that `bounds` allow.
        primary: The camera position that centers the primary target in the view.
        radius: The primary target's radius, in world units.
        area: The primary target's safe area, at the smallest zoom that the camera can choose.
        zoom_range: The range of the auto zoom, or None if there is none.
    """

    position: complex
    step: complex
    center: complex
    reachable_center: complex
    primary: complex
    radius: float
    area: SafeArea
    zoom_range: tuple[float, float] | None


def get_goal(
    sample: TargetSample,
    view: ViewRect,
    zoom: float,
    zoom_range: tuple[float, float] | None,
    position_bounds: Bounds,
) -> Goal:
    """Return the goal for `sample`. `position_bounds` is the range of valid camera positions at `zoom`."""
    center_offset = view.get_world_center_offset(zoom)
    # A fitted group is centered in the view. Otherwise an off-center projection offsets the target.
    center = sample.center - center_offset if zoom_range else sample.center
    primary = sample.positions[0] - center_offset
    radius = get_radius(sample.members[0])
    area = get_safe_area(view, zoom_range[0] if zoom_range else zoom, radius)
    position = center
    step = sample.displacement
    if len(sample.members) > 1:
        inner_area = area.get_inner_area()
        shift = inner_area.get_excess(primary - center)
        previous_shift = inner_area.get_excess((primary - sample.primary_displacement) - (center - step))
        position += shift
        step += shift - previous_shift
    reachable_center = clamp_to_bounds(center, position_bounds)
    return Goal(position, step, center, reachable_center, primary, radius, area, zoom_range)


def get_zoom_range(
    fit: tuple[float, float] | None, view: ViewRect, bounds: Bounds | None
) -> tuple[float, float] | None:
    """Return `fit` with its minimum raised as far as `bounds` require, or None if there is no auto zoom."""
    if not (fit and view.has_area):
        return None
    min_zoom, max_zoom = fit
    if bounds:
        min_zoom = min(max(min_zoom, *get_min_zooms(bounds, view)), max_zoom)
    return min_zoom, max_zoom


class GroupBox(NamedTuple):
    """A group's bounding box, including its members' sizes, along the view's axes and around its center."""

    left: float
    right: float
    bottom: float
    top: float

    def get_fill_fraction(self, offset: complex, view: ViewRect) -> float:
        """Return the fraction of the view that the box needs at zoom 1, if the view is `offset` from it."""
        local = offset / view.rotation
        x_fraction = max(self.right - local.real, local.real - self.left) / view.half_size.real
        y_fraction = max(self.top - local.imag, local.imag - self.bottom) / view.half_size.imag
        return max(x_fraction, y_fraction, _MIN_FILL_FRACTION)


def get_group_box(sample: TargetSample, view: ViewRect) -> GroupBox:
    """Return the bounding box of the members of `sample`."""
    left = right = bottom = top = 0.0
    for member, position in zip(sample.members, sample.positions, strict=True):
        offset = (position - sample.center) / view.rotation
        radius = get_radius(member)
        left = min(left, offset.real - radius)
        right = max(right, offset.real + radius)
        bottom = min(bottom, offset.imag - radius)
        top = max(top, offset.imag + radius)
    return GroupBox(left, right, bottom, top)


def limit_zoom(zoom: float, goal_zoom: float, fill_fraction: float, previous_fill: float) -> float:
    """Return `zoom`, reduced so that a group that outgrows the easing approaches the edge asymptotically.

    Args:
        zoom: The zoom after easing toward `goal_zoom`.
        goal_zoom: The zoom at which the group would settle. The fill at this zoom is not limited.
        fill_fraction: The fraction of the view that the group needs at zoom 1.
        previous_fill: The fraction that it filled in the previous update.
    """
    fill = fill_fraction * zoom
    soft_limit = min(max(fill_fraction * goal_zoom, FIT_FRACTION), 0.99 * SAFE_FRACTION)
    return zoom * (_limit_growth(previous_fill, fill, soft_limit, SAFE_FRACTION) / fill)


def _limit_axis(
    previous: float, current: float, limit: float, free_extent: float, smoothing_factor: float
) -> float:
    """Return the coordinate `current`, with its outward motion since `previous` reduced near `limit`."""
    if current < 0:
        return -_limit_axis(-previous, -current, limit, free_extent, smoothing_factor)
    if previous > limit:
        return min(current, previous - (previous - limit) * smoothing_factor)
    soft_limit = min(max(limit * _SOFT_FRACTION, free_extent), limit * _MAX_SOFT_FRACTION)
    return _limit_growth(previous, current, soft_limit, limit)


def _limit_growth(previous: float, current: float, soft_limit: float, limit: float) -> float:
    """Return `current`, with its growth scaled by a gain from 1 at `soft_limit` to 0 at `limit`."""
    start = max(previous, soft_limit)
    if current <= start:
        return current
    return limit - (limit - start) * math.exp((start - current) / (limit - soft_limit))
