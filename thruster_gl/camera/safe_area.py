"""The part of the view that a followed target stays in, and the soft limit at its edge."""

import math
from typing import NamedTuple

from thruster_gl.camera.viewport import ViewRect

SAFE_FRACTION = 0.95  # of the view's half size: the limit for a target, including its radius
_MIN_SAFE_FRACTION = 0.5  # the limit for the center of a target that is too large for that
_SOFT_FRACTION = 0.65  # of the safe area: where the limit starts to slow a target down
_MAX_SOFT_FRACTION = 0.9  # the same, for a group or a large dead zone


class SafeArea(NamedTuple):
    """The rectangle around the view's center that the primary target's center must stay in.

    Its size is in world units, and `rotation` is the view's x axis. The offsets that its methods take and
    return are from the view's center, in world space.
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


def _limit_axis(
    previous: float, current: float, limit: float, free_extent: float, smoothing_factor: float
) -> float:
    """Return the coordinate `current`, with its outward motion since `previous` reduced near `limit`."""
    if current < 0:
        return -_limit_axis(-previous, -current, limit, free_extent, smoothing_factor)
    if previous > limit:
        return min(current, previous - (previous - limit) * smoothing_factor)
    soft_limit = min(max(limit * _SOFT_FRACTION, free_extent), limit * _MAX_SOFT_FRACTION)
    return limit_growth(previous, current, soft_limit, limit)


def limit_growth(previous: float, current: float, soft_limit: float, limit: float) -> float:
    """Return `current`, with its growth scaled by a gain from 1 at `soft_limit` to 0 at `limit`."""
    start = max(previous, soft_limit)
    if current <= start:
        return current
    return limit - (limit - start) * math.exp((start - current) / (limit - soft_limit))
