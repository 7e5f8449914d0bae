"""The trails of a fleet: when a segment is committed, when a ribbon breaks, and when old segments expire."""

import math
from collections.abc import Callable
from typing import override

import numpy as np

from thruster_gl.config.flame import NOISE_PERIOD
from thruster_gl.config.registry import NO_STYLE, StyleRegistry
from thruster_gl.config.trail import MAX_SEGMENTS_PER_SECOND, TrailStyle
from thruster_gl.core.datatypes import Array, BoolArray, IntArray
from thruster_gl.core.ops import BatchIndex, Floats, MathOps
from thruster_gl.core.table import Rows, find_rows, index_to_rows, rows_to_index
from thruster_gl.core.velocity_estimator import MIN_TIME_STEP, MotionState, reset_estimate, update_estimate
from thruster_gl.simulation import trail_motion
from thruster_gl.simulation.effect_kind import Batch, EffectKind, ViewBounds
from thruster_gl.simulation.environment import Environment
from thruster_gl.simulation.flame_system import FlameSystem
from thruster_gl.simulation.flames import RGB_MASK
from thruster_gl.simulation.shader import Shader
from thruster_gl.simulation.trail_motion import Emission
from thruster_gl.simulation.trail_segments import MIRROR_COPY, ActiveSegmentTable, RibbonState, SegmentTable
from thruster_gl.simulation.trail_shaders import SEGMENT_DTYPE, TRAIL_SHADERS, select_trail_shaders

type TrailStyles = TrailStyle | list[TrailStyle | None] | None
"""One optional style for all rows, or one per row."""
type _Kernel = Callable[[ActiveSegmentTable, BatchIndex, MathOps], None]

_MAX_FRAME_TIME = 0.3  # seconds: a shorter frame never breaks a ribbon
_MIN_SEGMENT_TIME = 0.9 / MAX_SEGMENTS_PER_SECOND


class TrailSystem(EffectKind):
    """Emits and stores the segments of all trails. Stored positions exclude `Environment.world_shift`.

    Attributes:
        styles: The styles of the thrusters' trails and of the committed segments.
        clock: The current time. `reclaim_storage` rebases it to 0, so that float32 stays accurate.
    """

    record_dtypes = (SEGMENT_DTYPE,)
    style_class = TrailStyle
    shaders = TRAIL_SHADERS

    def __init__(self, flames: FlameSystem, environment: Environment) -> None:
        self.styles = StyleRegistry[TrailStyle]()
        self.clock = 0.0
        self.is_used = False
        self._flames = flames
        self._thrusters = flames.thrusters
        self._environment = environment
        self._appearance_version: int | None = None  # of the flames, when their settings were last copied
        self._active = ActiveSegmentTable()
        self._committed = SegmentTable()
        self._rows: tuple[Rows, Rows] | None = None
        self._previous_clock = 0.0
        # It starts between two frames, where rounding does not matter.
        self._commit_clock = 0.5 / MAX_SEGMENTS_PER_SECOND

    def set_style(self, rows: int | BatchIndex, style: TrailStyles) -> None:
        """Set the trail style of thrusters. Existing segments keep their style, and a ribbon continues."""
        style_indices = self.styles.register_styles(style)
        self.is_used = True
        thrusters, index, ops = self._thrusters.get_batch(rows)
        old_indices = thrusters.trail_style_index[index]
        if ops.all(old_indices == style_indices):
            return
        self._active.resize(max(self._active.row_count, self._thrusters.row_count))
        self._run(self._change_style if style else self._store_segments, index, old_indices != NO_STYLE, ops)
        self._run(self._add_trails, index, old_indices == NO_STYLE, ops)
        thrusters.trail_style_index[index] = style_indices
        self._active.get_view(ops).style_index[index] = style_indices
        self._rows = None
        self._appearance_version = None

    def check_style_count(self, style: TrailStyles, replaced_rows: int | BatchIndex) -> None:
        """Raise `ValueError` if `style` would exceed `MAX_STYLES`. A style counts until it has faded out."""

        def find_kept_indices() -> IntArray:
            self.reclaim_storage()
            active_indices = self._thrusters.trail_style_index[: self._thrusters.row_count]
            return np.concatenate([self._get_committed_indices(), np.delete(active_indices, replaced_rows)])

        self.styles.check_limit(style, find_kept_indices)

    def restart_ribbons(self, rows: int | Rows) -> None:
        """End the ribbons of `rows`, if any. The next ones start where the nozzles are now."""
        for thrusters, index, ops in self._thrusters.iter_batches(index_to_rows(rows)):
            self._run(self._restart_at_nozzle, index, thrusters.trail_style_index[index] != NO_STYLE, ops)

    @override
    def update(self, dt: float, wall_dt: float) -> None:
        if not self.styles.styles:
            return
        environment = self._environment
        self._previous_clock = self.clock
        self.clock += wall_dt
        if environment.wind_velocity or environment.gravity:
            self._move_with_air(wall_dt)
        if dt < MIN_TIME_STEP:
            return
        rows, unattached_rows = self._get_rows()
        has_new_settings = self._appearance_version != self._flames.appearance_version
        self._appearance_version = self._flames.appearance_version
        for thrusters, index, ops in self._thrusters.iter_batches(unattached_rows):
            if has_new_settings:
                radius = thrusters.radius[index]
                threshold = ops.minimum(8 * radius, 2 * radius + 30 * environment.unit)
                thrusters.teleport_threshold[index] = threshold
            position = thrusters.position[index]
            update_estimate(thrusters, index, position, dt, environment.time, environment.origin_shift, ops)

        # Segments that are not full are committed at shared times, since one large batch is fastest.
        start = self._commit_clock
        end = start + min(wall_dt, _MAX_FRAME_TIME)
        self._commit_clock = end
        max_rate = self.styles.get_field_max("segments_per_second")
        for active, index, ops in self._active.iter_batches(rows):
            if wall_dt > _MAX_FRAME_TIME:  # the path is unknown, so it is drawn only if it closes a gap
                has_expired = self._get_style(index, ops).seconds <= wall_dt
                has_ended = active.state[index] == RibbonState.ENDED
                self._run(self._restart_at_nozzle, index, has_ended | has_expired, ops)
            if has_new_settings:
                self._copy_settings(active, index, ops)
            is_full = self._extend_ribbons(active, index, ops)
            sideslip_factor: Array = active.sideslip_factor[index]
            if ops.any(sideslip_factor):
                is_full |= trail_motion.has_diverging_ends(active, index)
            if int(end * max_rate) > start * max_rate:
                rate = self._get_style(index, ops).segments_per_second
                is_full |= (end * rate // 1 > start * rate) & (active.get_duration(index) * rate > 0.2)
            self._run(_mark_full, index, is_full, ops)

    @override
    def is_empty(self) -> bool:
        return not self.styles.styles

    @override
    def select_shaders(self) -> dict[Shader, int]:
        return select_trail_shaders(self.styles.styles.values())

    @override
    def create_batch(self, view: ViewBounds) -> Batch:
        segments = self._committed
        committed_count = segments.row_count
        rows, _ = self._get_rows()
        self._append_segments(rows_to_index(rows), len(rows))
        count = segments.row_count
        if self._environment.collision_plane:
            segments.resize(2 * count)
            records = segments.opaque_views["segment"]
            records[count : 2 * count] = records[:count]
            segments.joints[count : 2 * count] |= MIRROR_COPY
            count *= 2
        segments.resize(committed_count)
        return Batch(count, (segments.byte_views["segment"],), self.styles.version, self.styles, self.clock)

    @override
    def reclaim_storage(self) -> None:
        """Remove expired segments and unused styles, and rebase the clock to 0."""
        if not self.styles.styles:
            return
        committed = self._committed
        style_indices = self._get_committed_indices()
        expiry_time = committed.new_time[: committed.row_count] + self.styles.get_style(style_indices).seconds
        live_rows = np.flatnonzero(expiry_time > self.clock)
        committed.compact_rows(live_rows)
        active_indices = self._thrusters.trail_style_index[: self._thrusters.row_count]
        self.styles.remove_unused_styles(np.concatenate([style_indices[live_rows], active_indices]))
        for table in (committed, self._active):
            table.old_time[: table.row_count] -= self.clock
            table.new_time[: table.row_count] -= self.clock
        self.clock = 0.0

    @override
    def reset(self) -> None:
        """Remove every segment. Each trail starts a new ribbon in the next update."""
        self._committed.resize(0)
        self._active.old_color[:] = 0
        self._active.new_color[:] = 0
        self._active.state[:] = RibbonState.EXTENDING
        self._appearance_version = None

    def _get_rows(self) -> tuple[Rows, Rows]:
        """Return the rows with a trail, and those among them whose velocity no sprite estimates."""
        if self._rows is None:
            row_count = self._thrusters.row_count
            has_trail = self._thrusters.trail_style_index[:row_count] != NO_STYLE
            self._rows = find_rows(has_trail), find_rows(has_trail & ~self._thrusters.is_attached[:row_count])
        return self._rows

    def _get_committed_indices(self) -> IntArray:
        return self._committed.style_index[: self._committed.row_count].astype(np.intp)

    def _get_style(self, index: BatchIndex, ops: MathOps) -> TrailStyle:
        return self.styles.get_style(self._thrusters.get_view(ops).trail_style_index[index])

    def _get_emission(self, index: BatchIndex, ops: MathOps) -> Emission:
        thrusters = self._thrusters.get_view(ops)
        style = self._get_style(index, ops)
        has_flame = self._flames.styles.get_style(thrusters.flame_style_index[index]).has_flame
        position = thrusters.position[index] - self._environment.world_shift
        direction = thrusters.exhaust_direction[index]
        return Emission(position, direction, style, has_flame & (style.drift > 0), self._environment)

    def _move_with_air(self, dt: float) -> None:
        """Add `dt` seconds of wind and gravity to the position of every segment."""
        style = self.styles.get_style(self._get_committed_indices())
        step = trail_motion.get_air_velocity(self._environment, style) * dt
        self._committed.offset[: self._committed.row_count] += step
        for active, index, ops in self._active.iter_batches(self._get_rows()[0]):
            step = trail_motion.get_air_velocity(self._environment, self._get_style(index, ops)) * dt
            active.offset[index] += step
            active.lag[index] -= step

    def _append_segments(self, active_index: BatchIndex, count: int) -> None:
        first_row = self._committed.row_count
        self._committed.resize(first_row + count)
        records = self._active.opaque_views["segment"][active_index]
        self._committed.opaque_views["segment"][first_row : first_row + count] = records

    # The kernels

    def _run(self, kernel: _Kernel, index: BatchIndex, condition: BoolArray, ops: MathOps) -> None:
        """Run `kernel` on the rows where `condition` is true, as scalar batches if they are few."""
        if ops.any(condition):
            rows = index_to_rows(index) if ops.all(condition) else ops.select_rows(index, condition)
            for batch in self._active.iter_batches(rows):
                kernel(*batch)

    def _add_trails(self, active: ActiveSegmentTable, index: BatchIndex, ops: MathOps) -> None:
        thrusters = self._thrusters.get_view(ops)
        noise_direction = ops.angle_to_vector(thrusters.phase[index] * 7 % math.tau)
        active.noise_offset[index] = noise_direction * (NOISE_PERIOD / 2)
        active.end_ribbon(index, thrusters.position[index] - self._environment.world_shift, self.clock, ops)
        for row in ops.select_batches(index, ops.logical_not(thrusters.is_attached[index])):
            reset_estimate(thrusters, row, thrusters.position[row], thrusters.velocity[row])

    def _change_style(self, active: ActiveSegmentTable, index: BatchIndex, ops: MathOps) -> None:
        _mark_full(active, index, ops)
        self._run(self._commit_segments, index, active.state[index] == RibbonState.FULL, ops)

    def _copy_settings(self, active: ActiveSegmentTable, index: BatchIndex, ops: MathOps) -> None:
        """Set the new end's width and color, and restart the ribbons of engines that started or stopped."""
        thrusters = self._thrusters.get_view(ops)
        throttle = thrusters.current_throttle[index]
        alpha_bits = ops.truncate(ops.minimum(throttle, 1.0) * thrusters.opacity[index]) << 24
        if ops.any(has_toggled := (alpha_bits > 0) != (active.new_color[index] > RGB_MASK)):
            has_toggled &= active.state[index] != RibbonState.ENDED
            self._run(self._restart_at_nozzle, index, has_toggled, ops)
        active.new_color[index] = thrusters.outer_color[index] & RGB_MASK | alpha_bits
        active.new_radius[index] = ops.to_float32(thrusters.radius[index] * (0.5 + 0.5 * throttle))

    def _extend_ribbons(self, active: ActiveSegmentTable, index: BatchIndex, ops: MathOps) -> BoolArray:
        """Extend the active segments to their nozzles, and return which ones are full."""
        thrusters = self._thrusters.get_view(ops)
        position = thrusters.position[index] - self._environment.world_shift
        motion_state: Array = thrusters.motion_state[index]
        if is_interrupted := ops.any(motion_state):
            self._run(self._restart_after_teleport, index, motion_state >= MotionState.TELEPORTED, ops)
        state: Array = active.state[index]
        if has_transitions := ops.any(state):
            if ops.any(is_full := state == RibbonState.FULL):
                self._run(self._commit_segments, index, is_full & ops.logical_not(motion_state), ops)
            self._run(self._start_ribbons, index, state == RibbonState.ENDED, ops)
        displacement = ops.to_complex64(position - active.start_position[index])
        time: Floats = self.clock
        if is_interrupted:
            is_waiting: Array = motion_state & MotionState.UNDECIDED
            displacement = ops.where(is_waiting, active.displacement[index], displacement)
            time = ops.where(is_waiting, active.new_time[index], time)
        active.new_time[index] = time
        active.nozzle_position[index] = position
        active.new_direction[index] = thrusters.exhaust_direction[index]
        is_full = active.extend(index, displacement, self.clock - self._previous_clock, ops)
        if has_transitions:
            self._run(self._update_first_points, index, active.state[index] == RibbonState.STARTING, ops)
        return is_full

    def _restart_after_teleport(self, active: ActiveSegmentTable, index: BatchIndex, ops: MathOps) -> None:
        self._store_segments(active, index, ops)
        active.end_ribbon(index, active.nozzle_position[index], self._previous_clock, ops)

    def _restart_at_nozzle(self, active: ActiveSegmentTable, index: BatchIndex, ops: MathOps) -> None:
        self._store_segments(active, index, ops)
        position = self._thrusters.get_view(ops).position[index] - self._environment.world_shift
        active.end_ribbon(index, position, self.clock, ops)

    def _start_ribbons(self, active: ActiveSegmentTable, index: BatchIndex, ops: MathOps) -> None:
        thrusters = self._thrusters.get_view(ops)
        is_decided = thrusters.motion_state[index] & MotionState.UNDECIDED == 0
        prewarm_speed = self._get_style(index, ops).prewarm_speed
        for row in ops.select_batches(index, is_decided & (prewarm_speed == 0)):
            active.start_ribbon(row, thrusters.exhaust_direction[row], self._environment.unit)
        for row in ops.select_batches(
            index, (prewarm_speed > 0) & (active.state[index] == RibbonState.ENDED)
        ):
            dt = self.clock - self._previous_clock
            trail_motion.prewarm_ribbon(active, row, self._get_emission(row, ops), self.clock, dt, ops)

    def _update_first_points(self, active: ActiveSegmentTable, index: BatchIndex, ops: MathOps) -> None:
        trail_motion.update_first_point(active, index, self._get_emission(index, ops), ops)

    def _commit_segments(self, active: ActiveSegmentTable, index: BatchIndex, ops: MathOps) -> None:
        """Store full segments, and start the next segments of the same ribbons."""
        emission = self._get_emission(index, ops)
        trail_motion.finish_segment(active, index, emission, ops)
        self._store_segments(active, index, ops)
        active.start_next_segment(index, emission.style, self._environment.unit, ops)

    def _store_segments(self, active: ActiveSegmentTable, index: BatchIndex, ops: MathOps) -> None:
        """Copy active segments to the committed segments, except those that draw nothing."""
        is_visible = (active.old_color[index] > RGB_MASK) & (active.get_duration(index) > 0)
        for visible in ops.select_batches(index, is_visible):
            self._append_segments(visible, ops.count_rows(visible))


def _mark_full(active: ActiveSegmentTable, index: BatchIndex, ops: MathOps) -> None:
    is_due = (active.state[index] < RibbonState.FULL) & (active.get_duration(index) > _MIN_SEGMENT_TIME)
    for due in ops.select_batches(index, is_due):
        active.fit_arc(due, ops)
