"""The trails of a fleet: when a segment is committed, when a ribbon breaks, and when old segments expire."""

import math
from typing import override

import numpy as np

from thruster_gl.config.flame import NOISE_PERIOD
from thruster_gl.config.registry import NO_STYLE, StyleRegistry
from thruster_gl.config.trail import MAX_SEGMENTS_PER_SECOND, TrailStyle
from thruster_gl.core.datatypes import BoolArray, IntArray
from thruster_gl.core.ops import BatchIndex, Floats, MathOps
from thruster_gl.core.table import Rows, find_rows, index_to_rows, rows_to_index
from thruster_gl.core.velocity_estimator import MIN_TIME_STEP, MotionState, reset_estimate, update_estimate
from thruster_gl.simulation import trail_motion
from thruster_gl.simulation.effect_kind import Batch, EffectKind, Shader, ViewBounds
from thruster_gl.simulation.environment import Environment
from thruster_gl.simulation.flame_system import FlameSystem
from thruster_gl.simulation.flames import ThrusterTable
from thruster_gl.simulation.trail_segments import (
    MIRROR_COPY,
    NEW_END_JOINT,
    ActiveSegmentTable,
    RibbonState,
    SegmentTable,
    copy_thruster_settings,
    end_ribbon,
    extend_active_segment,
    start_next_segment,
    start_ribbon,
)
from thruster_gl.simulation.trail_shaders import SEGMENT_DTYPE, TRAIL_SHADERS, select_trail_shaders

_MAX_FRAME_TIME = 0.3  # seconds: across a longer frame the path is unknown, so the ribbon breaks
_MIN_VISIBLE_COLOR = 1 << 24  # the smallest packed color whose alpha is not 0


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
        self._flames = flames
        self._thrusters = flames.thrusters
        self._environment = environment
        self._appearance_version: int | None = None  # of the flames, when their settings were last copied
        self._active = ActiveSegmentTable()
        self._committed = SegmentTable()
        self._rows_with_trail: Rows | None = None
        self._unattached_rows: Rows | None = None
        self._time_since_commit = 0.0

    def set_style(self, rows: int | BatchIndex, style: TrailStyle | list[TrailStyle | None] | None) -> None:
        """Set the trail style of thrusters. Existing segments keep their style, and a ribbon continues."""
        style_indices = self.styles.register_styles(style)
        if np.all(self._thrusters.trail_style_index[rows] == style_indices):
            return
        self._active.resize(max(self._active.row_count, self._thrusters.row_count))
        for active, index, ops in self._active.iter_batches(index_to_rows(rows)):
            thrusters = self._thrusters.get_view(ops)
            had_trail = thrusters.trail_style_index[index] != NO_STYLE
            nonempty_rows = ops.select_rows(
                index, had_trail & (active.new_time[index] > active.old_time[index])
            )
            if style is None:
                self._store_visible_segments(nonempty_rows)
            else:
                self._commit_segments(nonempty_rows)
            for new in ops.select_batches(index, ops.logical_not(had_trail)):
                noise_direction = ops.angle_to_vector(thrusters.phase[new] * 7 % math.tau)
                active.noise_offset[new] = noise_direction * (NOISE_PERIOD / 2)
                end_ribbon(
                    active, new, thrusters.position[new] - self._environment.world_shift, self.clock, ops
                )
            for new in ops.select_batches(index, ops.logical_not(had_trail | thrusters.is_attached[index])):
                reset_estimate(thrusters, new, thrusters.position[new], thrusters.velocity[new])
        self._thrusters.trail_style_index[rows] = style_indices
        self._active.style_index[rows] = style_indices
        self._rows_with_trail = None
        self._unattached_rows = None
        self._appearance_version = None

    def check_style_count(
        self, style: TrailStyle | list[TrailStyle | None] | None, replaced_rows: int | BatchIndex
    ) -> None:
        """Raise `ValueError` if `style` would exceed `MAX_STYLES`. A style counts until it has faded out."""

        def find_kept_indices() -> IntArray:
            self.reclaim_storage()
            is_kept = np.zeros(self._thrusters.row_count, bool)
            is_kept[rows_to_index(self._get_rows_with_trail())] = True
            is_kept[replaced_rows] = False
            committed_indices = self._committed.style_index[: self._committed.row_count].astype(np.intp)
            return np.concatenate(
                [committed_indices, self._thrusters.trail_style_index[: len(is_kept)][is_kept]]
            )

        self.styles.check_limit(style, find_kept_indices)

    def restart_ribbons(self, rows: int | Rows) -> None:
        """End the ribbons of `rows`, if any. The next ones start where the nozzles are now."""
        if self.styles.styles:
            for thrusters, index, ops in self._thrusters.iter_batches(index_to_rows(rows)):
                self._restart_at_nozzle(
                    ops.select_rows(index, thrusters.trail_style_index[index] != NO_STYLE)
                )

    @override
    def update(self, dt: float, wall_dt: float) -> None:
        if not self.styles.styles:
            return
        environment = self._environment
        previous_clock = self.clock
        self.clock += wall_dt
        self._time_since_commit += wall_dt
        if self._environment.wind_velocity or self._environment.gravity:
            self._move_with_air(wall_dt)
        if dt < MIN_TIME_STEP:
            return
        rows = self._get_rows_with_trail()
        if self._appearance_version != self._flames.appearance_version:
            self._apply_settings(rows, environment.unit)
        for thrusters, index, ops in self._thrusters.iter_batches(self._get_unattached_rows()):
            position = thrusters.position[index]
            update_estimate(thrusters, index, position, dt, environment.time, environment.origin_shift, ops)
        if wall_dt > _MAX_FRAME_TIME:
            self._restart_at_nozzle(rows)
        self._commit_due_segments(rows)

        for active, index, ops in self._active.iter_batches(rows):
            thrusters = self._thrusters.get_view(ops)
            position = thrusters.position[index] - self._environment.world_shift
            end = position
            end_time: Floats = self.clock
            if ops.any(is_interrupted := _is_interrupted(active, thrusters, index)):
                self._resolve_interruptions(ops.select_rows(index, is_interrupted), previous_clock)
                is_waiting = thrusters.motion_state[index] & MotionState.UNDECIDED != 0
                end = ops.where(is_waiting, active.old_position[index] + active.chord[index], position)
                end_time = ops.where(is_waiting, active.new_time[index], self.clock)
            active.nozzle_position[index] = position
            extend_active_segment(active, index, end, thrusters.exhaust_direction[index], end_time, ops)
            if ops.any(is_first := active.state[index] == RibbonState.STARTING):
                for first, row, row_ops in self._active.iter_batches(ops.select_rows(index, is_first)):
                    settings = self._get_emission_settings(row, row_ops)
                    trail_motion.update_first_point(first, row, settings, row_ops)

    @override
    def is_empty(self) -> bool:
        return not self.styles.styles

    @override
    def select_shaders(self) -> dict[Shader, int]:
        return select_trail_shaders(self.styles.styles.values())

    @override
    def create_batch(self, view: ViewBounds) -> Batch:
        committed_count = self._committed.row_count
        rows = self._get_rows_with_trail()
        self._append_segments(rows_to_index(rows), len(rows))
        count = self._committed.row_count
        if self._environment.collision_plane:
            self._committed.resize(2 * count)
            records = self._committed.opaque_views["segment"]
            records[count : 2 * count] = records[:count]
            self._committed.joints[count : 2 * count] |= MIRROR_COPY
            count *= 2
        self._committed.resize(committed_count)
        return Batch(
            count, (self._committed.byte_views["segment"],), self.styles.version, self.styles, self.clock
        )

    @override
    def reclaim_storage(self) -> None:
        """Remove expired segments and unused styles, and rebase the clock to 0."""
        if not self.styles.styles:
            return
        committed = self._committed
        active_index = rows_to_index(self._get_rows_with_trail())
        style_indices: IntArray = committed.style_index[: committed.row_count].astype(np.intp)
        expiry_time = committed.new_time[: committed.row_count] + self.styles.get_style(style_indices).seconds
        live_rows = np.flatnonzero(expiry_time > self.clock)
        committed.compact_rows(live_rows)
        self.styles.remove_unused_styles(
            np.concatenate([style_indices[live_rows], self._thrusters.trail_style_index[active_index]])
        )
        for table, index in ((committed, slice(committed.row_count)), (self._active, active_index)):
            table.old_time[index] -= self.clock
            table.new_time[index] -= self.clock
        self.clock = 0.0

    @override
    def reset(self) -> None:
        """Remove every segment. Each trail starts a new ribbon in the next update."""
        self._committed.resize(0)
        self._active.old_color[:] = 0
        self._active.new_color[:] = 0
        self._active.state[:] = RibbonState.EXTENDING
        self._appearance_version = None

    def _get_rows_with_trail(self) -> Rows:
        if self._rows_with_trail is None:
            style_indices = self._thrusters.trail_style_index[: self._thrusters.row_count]
            self._rows_with_trail = find_rows(style_indices != NO_STYLE)
        return self._rows_with_trail

    def _get_unattached_rows(self) -> Rows:
        """Return the rows with a trail whose velocity no sprite estimates."""
        if self._unattached_rows is None:
            row_count = self._thrusters.row_count
            has_trail = self._thrusters.trail_style_index[:row_count] != NO_STYLE
            self._unattached_rows = find_rows(has_trail & ~self._thrusters.is_attached[:row_count])
        return self._unattached_rows

    def _get_emission_settings(self, index: BatchIndex, ops: MathOps) -> trail_motion.EmissionSettings:
        thrusters = self._thrusters.get_view(ops)
        style = self.styles.get_style(thrusters.trail_style_index[index])
        has_flame = self._flames.styles.get_style(thrusters.flame_style_index[index]).has_flame
        air_velocity = trail_motion.get_air_velocity(self._environment, style)
        return trail_motion.EmissionSettings(
            style, has_flame & (style.drift > 0), self._environment.unit, air_velocity
        )

    def _move_with_air(self, dt: float) -> None:
        """Add `dt` seconds of wind and gravity to the position of every segment."""
        committed = self._committed
        style = self.styles.get_style(committed.style_index[: committed.row_count].astype(np.intp))
        committed.offset[: committed.row_count] += (
            trail_motion.get_air_velocity(self._environment, style) * dt
        )
        for active, index, ops in self._active.iter_batches(self._get_rows_with_trail()):
            style = self.styles.get_style(self._thrusters.get_view(ops).trail_style_index[index])
            step = trail_motion.get_air_velocity(self._environment, style) * dt
            active.offset[index] += step
            active.old_position[index] += step

    def _apply_settings(self, rows: Rows, unit: float) -> None:
        """Copy the thrusters' settings, and restart the ribbons of engines that started or stopped."""
        self._appearance_version = self._flames.appearance_version
        for active, index, ops in self._active.iter_batches(rows):
            copy_thruster_settings(active, self._thrusters.get_view(ops), index, unit, ops)
            is_visible = active.color[index] >= _MIN_VISIBLE_COLOR
            was_visible = active.new_color[index] >= _MIN_VISIBLE_COLOR
            has_toggled = (is_visible != was_visible) & (active.state[index] != RibbonState.ENDED)
            self._restart_at_nozzle(ops.select_rows(index, has_toggled))

    def _restart_at_nozzle(self, rows: Rows) -> None:
        self._store_visible_segments(rows)
        for active, index, ops in self._active.iter_batches(rows):
            position = self._thrusters.get_view(ops).position[index] - self._environment.world_shift
            end_ribbon(active, index, position, self.clock, ops)

    def _resolve_interruptions(self, rows: Rows, previous_clock: float) -> None:
        """End the ribbons that have teleported, and start new ones, unless their motion is undecided."""
        for active, index, ops in self._active.iter_batches(rows):
            thrusters = self._thrusters.get_view(ops)
            motion_state = thrusters.motion_state[index]
            for broken in ops.select_batches(index, motion_state & MotionState.TELEPORTED != 0):
                self._store_visible_segments(index_to_rows(broken))
                end_ribbon(active, broken, active.nozzle_position[broken], previous_clock, ops)
            is_decided = motion_state & MotionState.UNDECIDED == 0
            for starting in ops.select_batches(
                index, is_decided & (active.state[index] == RibbonState.ENDED)
            ):
                start_ribbon(active, starting, thrusters.exhaust_direction[starting])

    def _commit_due_segments(self, rows: Rows) -> None:
        """Commit the full segments, and all others at a shared interval, since one large batch is fastest."""
        commit_interval = 1 / self.styles.get_field_max("segments_per_second")
        if is_commit_time := self._time_since_commit > 0.999 * commit_interval:
            self._time_since_commit = 0.0
        for active, index, ops in self._active.iter_batches(rows):
            if ops.any(active.sideslip_factor[index] > 0):
                trail_motion.split_segments_on_yaw(active, index)
            if is_commit_time or ops.any(active.is_full[index]):
                duration = active.new_time[index] - active.old_time[index]
                is_due = active.is_full[index] | (is_commit_time & (duration > commit_interval / 3))
                is_due &= duration > 0.9 / MAX_SEGMENTS_PER_SECOND
                is_due &= ops.logical_not(_is_interrupted(active, self._thrusters.get_view(ops), index))
                self._commit_segments(ops.select_rows(index, is_due))

    def _commit_segments(self, rows: Rows) -> None:
        """Store the active segments of `rows`, and start the next segments of the same ribbons."""
        if len(rows) == self._active.row_count:
            rows = range(len(rows))
        for active, index, ops in self._active.iter_batches(rows):
            thrusters = self._thrusters.get_view(ops)
            position = thrusters.position[index] - self._environment.world_shift
            has_exhaust = self._get_emission_settings(index, ops).has_exhaust
            trail_motion.update_sideslip_factor(
                active, index, position, thrusters.exhaust_direction[index], has_exhaust, ops
            )
            active.joints[index] |= NEW_END_JOINT
        self._store_visible_segments(rows)
        for active, index, ops in self._active.iter_batches(rows):
            style = self.styles.get_style(self._thrusters.get_view(ops).trail_style_index[index])
            start_next_segment(active, index, style, ops)

    def _store_visible_segments(self, rows: Rows) -> None:
        """Copy the active segments of `rows` to the committed segments, except those that draw nothing."""
        for active, index, ops in self._active.iter_batches(rows):
            trail_motion.finish_segment(active, index, self._get_emission_settings(index, ops), ops)
            is_visible = active.old_color[index] >= _MIN_VISIBLE_COLOR
            has_duration = active.new_time[index] > active.old_time[index]
            for visible_index in ops.select_batches(index, is_visible & has_duration):
                self._append_segments(visible_index, ops.count_rows(visible_index))

    def _append_segments(self, active_index: BatchIndex, count: int) -> None:
        first_row = self._committed.row_count
        self._committed.resize(first_row + count)
        records = self._active.opaque_views["segment"][active_index]
        self._committed.opaque_views["segment"][first_row : first_row + count] = records


def _is_interrupted(active: ActiveSegmentTable, thrusters: ThrusterTable, index: BatchIndex) -> BoolArray:
    """Return whether the ribbon has ended, or its thruster may have teleported."""
    has_ended: BoolArray = active.state[index] == RibbonState.ENDED
    return has_ended | (thrusters.motion_state[index] != MotionState.CONTINUOUS)
