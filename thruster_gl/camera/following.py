"""Target following, as a sequence of stages over one `CameraState`.

The gap from the camera to its goal obeys `gap' = velocity - follow_rate * gap`, solved exactly over a step.
"""

import math
from dataclasses import dataclass, field
from enum import Enum, auto

from thruster_gl.camera.framing import FIT_FRACTION, ease_zoom, get_group_box, set_goal, set_safe_area
from thruster_gl.camera.safe_area import SAFE_FRACTION
from thruster_gl.camera.state import CameraState
from thruster_gl.camera.timestep_detector import FixedTimestepDetector
from thruster_gl.camera.velocity_filter import VelocityFilter
from thruster_gl.camera.viewport import Bounds, clamp_to_bounds, clamp_view_to_bounds

_MIN_TIME_STEP = 1e-9  # seconds; a shorter step is a pause
_VELOCITY_TOLERANCE = 1.0  # half diagonals of the view per second: the largest continuous change of velocity
_POSITION_TOLERANCE = 0.02  # half diagonals of the view: the largest adjustment of `position` that is no cut
_ROUNDING_TOLERANCE = 1e-6


class FollowMode(Enum):
    """How the camera treats the primary target's safe area."""

    FOLLOWING = auto()  # the target is inside the area, and is kept there
    PANNING = auto()  # it may be outside the area, as a new target is, until the camera reaches it
    CUT = auto()  # for one update: the camera jumps, and the target ends inside the area


@dataclass(slots=True)
class TargetFollower:
    """The settings of target following, and its memory between updates.

    Attributes:
        last_position: The result of the previous update, or None if the camera has never had a target.
        last_distance: How far the previous update moved the camera.
        group_fill: The fraction of the view that a fitted group filled in the previous update.
    """

    follow_rate: float = 6.0
    dead_zone: tuple[float, float] | None = None
    lookahead_time: float | None = None
    zoom_range: tuple[float, float] | None = None
    lookahead_offset: complex = 0j
    last_position: complex | None = None
    last_distance: float = 0.0
    mode: FollowMode = FollowMode.PANNING
    group_fill: float = math.inf
    velocity_filter: VelocityFilter = field(default_factory=VelocityFilter)
    timestep_detector: FixedTimestepDetector = field(default_factory=FixedTimestepDetector)

    def follow_target(self, state: CameraState, dt: float, host_time: float | None) -> None:
        """Advance the position and the zoom of `state` by `dt` seconds.

        `host_time` is how far the host's fixed clock advanced in this frame, or None if that is unknown.
        """
        if state.sample.membership_changed or not self.follow_rate:
            self._start_pan(restart_motion=state.sample.is_new or not self.follow_rate)
        if self.last_position is not None and state.position != self.last_position:
            self._handle_assigned_position(state, jump=state.position - self.last_position)
        start_position = clamp_view_to_bounds(state.position, state.bounds, state.view, state.zoom)
        state.position = start_position
        if self.follow_rate:
            set_goal(state, self.zoom_range)
            self._plan_cut(state)
            if self.mode is not FollowMode.CUT:
                self._plan_smooth_move(state, dt, host_time)
        if state.smoothing_factor:
            if state.zoom_range:
                self._move_and_zoom(state, *state.zoom_range)
            else:
                state.move_within_bounds(state.zoom)
            self._keep_target_in_view(state)
        self.last_position = state.position
        self.last_distance = abs(state.position - start_position)

    def _start_pan(self, restart_motion: bool) -> None:
        """Suspend the guarantee that targets are in view. With `restart_motion`, forget their velocity."""
        self.mode = FollowMode.PANNING
        self.group_fill = math.inf
        if restart_motion:
            self.velocity_filter = VelocityFilter()
            self.timestep_detector = FixedTimestepDetector()

    def _handle_assigned_position(self, state: CameraState, jump: complex) -> None:
        """React to a `position` that the game has moved by `jump` since the previous update."""
        sample = state.sample
        tolerance = self.last_distance + _POSITION_TOLERANCE * state.view_radius
        is_on_target = state.position in (sample.center, sample.center - sample.displacement)
        if abs(jump) <= tolerance and not is_on_target:  # an adjustment, such as rounding or clamping
            self.mode = FollowMode.PANNING
        elif abs(sample.displacement - jump) <= tolerance and not is_on_target:  # a shift of the world origin
            sample.displacement -= jump
            sample.primary_displacement -= jump
        else:
            self._start_pan(restart_motion=True)
            self.lookahead_offset = sample.displacement = sample.primary_displacement = 0j

    def _plan_cut(self, state: CameraState) -> None:
        """Cut to a first target that is out of view, or along with a target that has teleported away."""
        view = state.view
        gap = state.goal - state.position
        if self.last_position is None:
            view_center = state.position + view.get_world_center_offset(state.zoom)
            is_cut = not all(
                view.contains(point - view_center, state.zoom) for point in state.sample.positions
            )
        else:
            is_near = view.contains(state.goal_step, state.zoom) or view.contains(gap, state.zoom)
            is_cut = not (is_near or state.sample.point_reassigned)
        if is_cut:
            self.mode = FollowMode.CUT
            state.displacement = gap if self.last_position is None else state.goal_step
            state.smoothing_factor = 1.0

    def _plan_smooth_move(self, state: CameraState, dt: float, host_time: float | None) -> None:
        """Plan the move toward the goal, unless no time has passed for the target."""
        sample = state.sample
        if dt < _MIN_TIME_STEP:
            if sample.point_reassigned:
                self._start_pan(restart_motion=False)
            return
        elapsed = self.timestep_detector.get_elapsed_time(sample.displacement, dt, host_time)
        state.smoothing_factor = -math.expm1(-self.follow_rate * elapsed)
        if state.smoothing_factor:
            is_jump = self._plan_tracking(state, elapsed)
            is_new_point = is_jump and sample.point_reassigned  # and not the same point in motion
            if is_new_point:
                self._start_pan(restart_motion=False)
            self._plan_lookahead(state)
            self._plan_soft_limit(state, 0j if is_new_point else sample.primary_displacement)

    def _plan_tracking(self, state: CameraState, elapsed: float) -> bool:
        """Close part of the gap and match the goal's motion. Return whether its step was a discontinuity."""
        step = state.goal_step
        gap = state.goal - state.position + self.lookahead_offset
        has_lookahead = self.lookahead_time is not None
        if self.dead_zone:
            previous_gap = self._apply_dead_zone(gap - step)
            gap = self._apply_dead_zone(gap)
            step = _clamp_toward_zero(gap - previous_gap, gap) if has_lookahead else gap - previous_gap
        is_jump = self.velocity_filter.update(step, elapsed, _VELOCITY_TOLERANCE * state.view_radius)
        motion = self.velocity_filter.velocity * elapsed
        if has_lookahead:
            if self.dead_zone:  # the camera accelerates gradually when the target leaves the zone
                motion = _clamp_toward_zero(motion, self.velocity_filter.smoothed_velocity * elapsed)
            matched_motion = motion  # a camera that lagged and then caught up would have to overshoot
        else:
            matched_motion = motion * (1 - state.smoothing_factor / (self.follow_rate * elapsed))
        state.displacement = (gap - motion) * state.smoothing_factor + matched_motion
        return is_jump

    def _plan_lookahead(self, state: CameraState) -> None:
        """Ease the lookahead toward `lookahead_time * velocity`, limited to the safe area."""
        goal_offset = (self.lookahead_time or 0.0) * self.velocity_filter.smoothed_velocity
        if goal_offset:
            goal_offset -= state.safe_area.get_excess(goal_offset)
        change = (goal_offset - self.lookahead_offset) * state.smoothing_factor
        self.lookahead_offset += change
        state.displacement += change

    def _plan_soft_limit(self, state: CameraState, primary_step: complex) -> None:
        """Speed up, so that a primary target that moves outward approaches its safe area's edge gradually."""
        if state.zoom_range and self.group_fill > SAFE_FRACTION:  # the zoom will not keep it in view
            set_safe_area(state, state.zoom)
        free_size = complex(*self.dead_zone or ())
        if len(state.sample.members) > 1:  # the goal may place it anywhere in the inner area
            free_size = (2 + 2j) * state.view_radius
        offset = state.primary - state.position
        state.displacement += state.safe_area.get_soft_excess(
            offset - primary_step, offset - state.displacement, free_size, state.smoothing_factor
        )

    def _move_and_zoom(self, state: CameraState, min_zoom: float, max_zoom: float) -> None:
        """Apply the planned move, and ease the zoom until the group fills `FIT_FRACTION` of the view."""
        # Beyond the dead zone, the goal zoom depends on the predicted offset from the group's center. The
        # actual offset depends on the zoom near `bounds`, and that feedback would oscillate.
        offset = state.position - state.center
        predicted_offset = self.lookahead_offset + offset - self._apply_dead_zone(offset)
        if self.lookahead_time is None:
            predicted_offset -= self.velocity_filter.smoothed_velocity / self.follow_rate
        box = get_group_box(state)
        goal_zoom = min(
            max(FIT_FRACTION / box.get_fill_fraction(state, predicted_offset), min_zoom), max_zoom
        )
        state.move_within_bounds(min(state.zoom, goal_zoom))  # an edge moves inward as the view zooms out

        # Where `bounds` displace the view, they move it over the level, which hides no member.
        reachable_center = clamp_view_to_bounds(state.center, state.bounds, state.view, state.zoom)
        fill_fraction = box.get_fill_fraction(state, state.position - reachable_center)
        state.zoom = min(max(ease_zoom(state, goal_zoom, fill_fraction, self.group_fill), min_zoom), max_zoom)
        self.group_fill = fill_fraction * state.zoom - _ROUNDING_TOLERANCE
        set_safe_area(state, state.zoom)

    def _keep_target_in_view(self, state: CameraState) -> None:
        """Enforce the safe area and then `bounds`, and choose the next update's mode."""
        if self.mode is not FollowMode.PANNING:
            state.position += state.safe_area.get_excess(state.primary - state.position)
        state.position = clamp_view_to_bounds(state.position, state.bounds, state.view, state.zoom)
        is_outside = abs(state.safe_area.get_excess(state.primary - state.position)) > _ROUNDING_TOLERANCE
        self.mode = FollowMode.PANNING if is_outside else FollowMode.FOLLOWING

    def _apply_dead_zone(self, gap: complex) -> complex:
        """Return the part of `gap` that extends outside the dead zone."""
        if self.dead_zone is None:
            return gap
        width, height = self.dead_zone
        return gap - clamp_to_bounds(gap, Bounds(-width / 2, width / 2, -height / 2, height / 2))


def _clamp_toward_zero(vector: complex, limit: complex) -> complex:
    """Clamp each component of `vector` between 0 and that component of `limit`."""
    x = min(vector.real, limit.real, key=abs) if vector.real * limit.real > 0 else 0.0
    y = min(vector.imag, limit.imag, key=abs) if vector.imag * limit.imag > 0 else 0.0
    return complex(x, y)
