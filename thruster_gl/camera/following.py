"""Target following: exponential smoothing, lookahead, the dead zone, cuts and pans.

The gap from the camera to its goal obeys `gap' = velocity - follow_rate * gap`, solved exactly over a step.
"""

import math
from dataclasses import dataclass, field

from thruster_gl.camera.framing import (
    FIT_FRACTION,
    SAFE_FRACTION,
    Goal,
    GroupBox,
    get_goal,
    get_group_box,
    get_safe_area,
    get_zoom_range,
    limit_zoom,
)
from thruster_gl.camera.target_tracker import TargetSample
from thruster_gl.camera.timestep_detector import FixedTimestepDetector
from thruster_gl.camera.velocity_filter import VelocityFilter
from thruster_gl.camera.viewport import (
    UNBOUNDED,
    Bounds,
    ViewRect,
    clamp_to_bounds,
    clamp_view_to_bounds,
    ease_toward_bounds,
    get_position_bounds,
)

_MIN_TIME_STEP = 1e-9  # seconds; a shorter step is a pause
_VELOCITY_TOLERANCE = 1.0  # half diagonals of the view per second: the largest continuous change of velocity
_POSITION_TOLERANCE = 0.02  # half diagonals of the view: the largest adjustment of `position` that is no cut
_ROUNDING_TOLERANCE = 1e-6


@dataclass(slots=True)
class TargetFollower:
    """Computes the camera's position and zoom from samples of its target.

    Attributes:
        last_position: The result of the previous update, or None if the camera has never had a target.
        last_distance: How far the previous update moved the camera.
        is_panning: The primary target is outside the safe area for a valid reason, such as being new.
        group_fill: The fraction of the view that a fitted group filled in the previous update.
    """

    follow_rate: float = 6.0
    dead_zone: tuple[float, float] | None = None
    lookahead_time: float | None = None
    zoom_range: tuple[float, float] | None = None
    lookahead_offset: complex = 0j
    last_position: complex | None = None
    last_distance: float = 0.0
    is_panning: bool = True
    group_fill: float = math.inf
    velocity_filter: VelocityFilter = field(default_factory=VelocityFilter)
    timestep_detector: FixedTimestepDetector = field(default_factory=FixedTimestepDetector)

    def follow_target(
        self,
        sample: TargetSample,
        position: complex,
        zoom: float,
        view: ViewRect,
        bounds: Bounds | None,
        dt: float,
        host_time: float | None,
    ) -> tuple[complex, float]:
        """Return the camera's position and zoom after `dt` seconds.

        `host_time` is how far the host's fixed clock advanced in this frame, or None if that is unknown.
        """
        if sample.membership_changed or not self.follow_rate:
            self._start_pan(restart_motion=sample.is_new or not self.follow_rate)
        if self.last_position is not None and position != self.last_position:
            view_radius = abs(view.half_size) / zoom
            sample = self._handle_assigned_position(
                sample, position, position - self.last_position, view_radius
            )
        position_bounds = get_position_bounds(bounds, view, zoom) if bounds else UNBOUNDED
        position = start_position = clamp_to_bounds(position, position_bounds)
        if self.follow_rate:
            zoom_range = get_zoom_range(self.zoom_range, view, bounds)
            goal = get_goal(sample, view, zoom, zoom_range, position_bounds)
            displacement, smoothing_factor = self._compute_move(
                sample, goal, position, zoom, view, dt, host_time
            )
            if smoothing_factor:
                position, zoom = self._apply_move(
                    sample, goal, position, zoom, view, bounds, displacement, smoothing_factor
                )
        self.last_position = position
        self.last_distance = abs(position - start_position)
        return position, zoom

    def _start_pan(self, restart_motion: bool) -> None:
        """Suspend the guarantee that targets are in view. With `restart_motion`, forget their velocity."""
        self.is_panning = True
        self.group_fill = math.inf
        if restart_motion:
            self.velocity_filter = VelocityFilter()
            self.timestep_detector = FixedTimestepDetector()

    def _handle_assigned_position(
        self, sample: TargetSample, position: complex, jump: complex, view_radius: float
    ) -> TargetSample:
        """React to a `position` that the game moved by `jump`, and return the sample to follow."""
        tolerance = self.last_distance + _POSITION_TOLERANCE * view_radius
        is_on_target = position in (sample.center, sample.center - sample.displacement)
        if abs(jump) <= tolerance and not is_on_target:  # an adjustment, such as rounding or clamping
            self.is_panning = True
            return sample
        if abs(sample.displacement - jump) <= tolerance and not is_on_target:  # a shift of the world origin
            return sample._replace(
                displacement=sample.displacement - jump,
                primary_displacement=sample.primary_displacement - jump,
            )
        self._start_pan(restart_motion=True)
        self.lookahead_offset = 0j
        return sample._replace(displacement=0j, primary_displacement=0j)

    def _compute_move(
        self,
        sample: TargetSample,
        goal: Goal,
        position: complex,
        zoom: float,
        view: ViewRect,
        dt: float,
        host_time: float | None,
    ) -> tuple[complex, float]:
        """Return the camera's displacement, and the fraction of a constant gap that it closes: 1 in a cut."""
        gap = goal.position - position
        if self.last_position is None:
            view_center = position + view.get_world_center_offset(zoom)
            if not all(view.contains(point - view_center, zoom) for point in sample.positions):
                return gap, 1.0
        elif not (view.contains(goal.step, zoom) or view.contains(gap, zoom) or sample.point_reassigned):
            return self._compute_cut(gap, goal.step), 1.0

        elapsed = 0.0
        if dt >= _MIN_TIME_STEP:
            elapsed = self.timestep_detector.get_elapsed_time(sample.displacement, dt, host_time)
        elif sample.point_reassigned:
            self._start_pan(restart_motion=False)
        smoothing_factor = -math.expm1(-self.follow_rate * elapsed)
        if not smoothing_factor:
            return 0j, 0.0

        view_radius = abs(view.half_size) / zoom
        displacement, is_jump = self._compute_smoothed_move(gap, goal, elapsed, smoothing_factor, view_radius)
        offset = goal.primary - position
        previous_offset = offset - sample.primary_displacement
        if is_jump and sample.point_reassigned:  # a different point, not the same one in motion
            self._start_pan(restart_motion=False)
            previous_offset = offset
        area = goal.area
        if goal.zoom_range and self.group_fill > SAFE_FRACTION:  # the zoom will not keep it in view
            area = get_safe_area(view, zoom, goal.radius)
        free_size = complex(*self.dead_zone or ())
        if len(sample.members) > 1:  # the goal may place it anywhere in the inner area
            free_size = 2 * complex(view_radius, view_radius)
        displacement += area.get_soft_excess(
            previous_offset, offset - displacement, free_size, smoothing_factor
        )
        return displacement, smoothing_factor

    def _compute_cut(self, gap: complex, step: complex) -> complex:
        """Return the displacement of a cut. It preserves the lag, and so the target's screen position."""
        previous_gap = self._apply_dead_zone(gap - step + self.lookahead_offset)
        max_lag = abs(self.velocity_filter.velocity) / self.follow_rate
        if abs(previous_gap) <= max_lag:
            return step
        return step + previous_gap * (1 - max_lag / abs(previous_gap))

    def _compute_smoothed_move(
        self, gap: complex, goal: Goal, elapsed: float, smoothing_factor: float, view_radius: float
    ) -> tuple[complex, bool]:
        """Return the camera's displacement, and whether the goal's step was a discontinuity."""
        step = goal.step
        gap += self.lookahead_offset
        has_lookahead = self.lookahead_time is not None
        if self.dead_zone:
            previous_gap = self._apply_dead_zone(gap - step)
            gap = self._apply_dead_zone(gap)
            step = _clamp_toward_zero(gap - previous_gap, gap) if has_lookahead else gap - previous_gap
        velocity_filter = self.velocity_filter
        is_jump = velocity_filter.update(step, elapsed, _VELOCITY_TOLERANCE * view_radius)
        motion = velocity_filter.velocity * elapsed

        if has_lookahead:
            if self.dead_zone:  # the camera accelerates gradually when the target leaves the zone
                motion = _clamp_toward_zero(motion, velocity_filter.smoothed_velocity * elapsed)
            matched_motion = motion  # a camera that lagged and then caught up would have to overshoot
        else:
            matched_motion = motion * (1 - smoothing_factor / (self.follow_rate * elapsed))

        lookahead_goal = (self.lookahead_time or 0.0) * velocity_filter.smoothed_velocity
        if lookahead_goal:
            lookahead_goal -= goal.area.get_excess(lookahead_goal)
        lookahead_change = (lookahead_goal - self.lookahead_offset) * smoothing_factor
        self.lookahead_offset += lookahead_change
        return (gap - motion) * smoothing_factor + matched_motion + lookahead_change, is_jump

    def _apply_move(
        self,
        sample: TargetSample,
        goal: Goal,
        position: complex,
        zoom: float,
        view: ViewRect,
        bounds: Bounds | None,
        displacement: complex,
        smoothing_factor: float,
    ) -> tuple[complex, float]:
        """Return the position and zoom after `displacement`, the auto zoom, the safe area and `bounds`."""
        zoom_range = goal.zoom_range
        goal_zoom = zoom
        if zoom_range:
            box = get_group_box(sample, view)
            goal_zoom = self._get_goal_zoom(box, position - goal.center, view, zoom_range)
        if bounds:  # easing toward the goal zoom's range avoids a collision with an edge that moves inward
            goal_bounds = get_position_bounds(bounds, view, min(zoom, goal_zoom))
            displacement = ease_toward_bounds(position, displacement, goal_bounds, smoothing_factor)
        position += displacement

        primary = goal.primary
        area = goal.area
        if zoom_range:
            # Where `bounds` displace the view, they move it over the level, which hides no member.
            offset = position - goal.reachable_center
            fill_fraction = box.get_fill_fraction(offset, view)
            zoom *= math.pow(goal_zoom / zoom, smoothing_factor)  # geometric, as zoom is perceived
            if self.group_fill <= SAFE_FRACTION:
                zoom = limit_zoom(zoom, goal_zoom, fill_fraction, self.group_fill)
            zoom = min(max(zoom, zoom_range[0]), zoom_range[1])
            self.group_fill = fill_fraction * zoom - _ROUNDING_TOLERANCE
            primary = sample.positions[0] - view.get_world_center_offset(zoom)
            area = get_safe_area(view, zoom, goal.radius)

        if not self.is_panning:
            position += area.get_excess(primary - position)
        position = clamp_view_to_bounds(position, bounds, view, zoom)
        self.is_panning = abs(area.get_excess(primary - position)) > _ROUNDING_TOLERANCE
        return position, zoom

    def _get_goal_zoom(
        self, box: GroupBox, offset: complex, view: ViewRect, zoom_range: tuple[float, float]
    ) -> float:
        """Return the zoom at which the group fills `FIT_FRACTION` of a view that is `offset` from its center.

        Beyond the dead zone it uses the predicted offset. The actual one depends on the zoom near `bounds`,
        and that feedback would oscillate.
        """
        predicted_offset = self.lookahead_offset + offset - self._apply_dead_zone(offset)
        if self.lookahead_time is None:
            predicted_offset -= self.velocity_filter.smoothed_velocity / self.follow_rate
        min_zoom, max_zoom = zoom_range
        return min(max(FIT_FRACTION / box.get_fill_fraction(predicted_offset, view), min_zoom), max_zoom)

    def _apply_dead_zone(self, gap: complex) -> complex:
        """Return the part of `gap` that extends outside the dead zone."""
        if self.dead_zone is None:
            return gap
        width, height = self.dead_zone
        x = gap.real - math.copysign(width / 2, gap.real) if abs(gap.real) > width / 2 else 0.0
        y = gap.imag - math.copysign(height / 2, gap.imag) if abs(gap.imag) > height / 2 else 0.0
        return complex(x, y)


def _clamp_toward_zero(vector: complex, limit: complex) -> complex:
    """Clamp each component of `vector` between 0 and that component of `limit`."""
    x = min(vector.real, limit.real, key=abs) if vector.real * limit.real > 0 else 0.0
    y = min(vector.imag, limit.imag, key=abs) if vector.imag * limit.imag > 0 else 0.0
    return complex(x, y)
