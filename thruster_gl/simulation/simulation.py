"""The state of a fleet: adding and removing thrusters within the limits, and the order of an update."""

from collections.abc import Mapping
from typing import Protocol

import numpy as np

from thruster_gl.config.flame import FlameStyle
from thruster_gl.config.registry import NO_STYLE, StyleRegistry
from thruster_gl.config.trail import TrailStyle
from thruster_gl.core.datatypes import FloatArray, IntArray
from thruster_gl.core.ops import BatchIndex, MathOps
from thruster_gl.core.row_allocator import RowAllocator
from thruster_gl.core.table import DirtySet, Rows, index_to_rows, rows_to_index
from thruster_gl.core.validation import make_limit_error
from thruster_gl.limits import MAX_SPARKS, MAX_STYLES, MAX_THRUSTERS, MAX_TRAIL_POINTS
from thruster_gl.simulation import flames
from thruster_gl.simulation.burst_follower import BurstFollower
from thruster_gl.simulation.burst_pool import BurstPool
from thruster_gl.simulation.environment import Environment
from thruster_gl.simulation.flames import ThrusterTable
from thruster_gl.simulation.particle_pool import SparkPool
from thruster_gl.simulation.spark_emitter import SparkEmitter
from thruster_gl.simulation.trail_system import TrailSystem

type FlameStyles = FlameStyle | list[FlameStyle]
"""One style for all rows, or one per row."""
type TrailStyles = TrailStyle | list[TrailStyle | None] | None
"""One optional style for all rows, or one per row."""

_RECLAIM_INTERVAL = 0.25  # seconds
_MAX_RANDOM_PHASE = 100.0  # seconds
_FLOAT32_EPSILON = 2.0**-23  # a bulk read rounds the positions of sprites to float32


class ThrusterOwner(Protocol):
    """A subsystem that keeps data of its own for some thrusters, such as their sprites."""

    def update_transforms(self, dt: float, origin_shift: complex) -> None:
        """Estimate the velocities of its thrusters, and set their positions and directions."""

    def sync_position(self, row: int) -> complex:
        """Bring one thruster's transform up to date, and return the point whose velocity is estimated."""

    def on_visibility_changed(self, rows: Rows) -> None:
        """Apply new values of the `visible` attribute."""

    def reclaim_storage(self) -> None:
        """Shrink its storage after the thruster table has shrunk."""

    def remove_orphaned_thrusters(self) -> None:
        """Remove the thrusters whose sprites have been garbage collected."""

    def on_rows_removed(self, rows: Rows) -> None:
        """Discard the data of thrusters that have been removed."""


class Simulation:
    """The thrusters, sparks, trails and bursts of one fleet.

    A write to a thruster only adds its row to `dirty_rows`. The values derived from it are recomputed by the
    next `update`, or by `flush_dirty_rows` before a read or a draw. A `rows` argument is an `int` for one
    thruster.
    """

    def __init__(self, rng: np.random.Generator) -> None:
        """Create an empty simulation that takes all its random numbers from `rng`."""
        self.time = 0.0
        self.unit = 1.0
        self.flicker_scale = 1.0
        self.pixel_size: float | None = None
        self.owner: ThrusterOwner | None = None
        self.unculled_view_key: object = None  # a cache of render/culling.py

        self.thrusters = ThrusterTable()
        self.allocator = RowAllocator(self.thrusters)
        self.dirty_rows = DirtySet()
        self.heat_dirty_rows = DirtySet()  # rows in which only the heat may have changed
        self.styles = StyleRegistry[FlameStyle]()
        self.sparks = SparkPool()
        self.environment = Environment()
        self.trails = TrailSystem(self.thrusters, self.styles, self.environment)
        self.bursts = BurstPool(self.sparks, rng.spawn(1)[0])
        self.burst_follower = BurstFollower(self.bursts)

        self._rng = rng
        self._emitter = SparkEmitter(self.thrusters, self.styles, self.sparks, rng.spawn(1)[0])
        # To recompute in the next update, even if they are not written again
        self._spooling_rows = DirtySet()
        self._started_generation = 0  # of the newest thruster that has been updated
        self._origin_shift = 0j  # since the last update
        self._deferred_trail_resets: set[int] = set()
        self._spark_opacity_dirty = False
        self._time_until_reclaim = _RECLAIM_INTERVAL
        self._total_max_sparks = 0
        self._total_trail_points = 0

    # Adding, changing and removing thrusters

    def add_thruster(self, values: Mapping[str, object], style: FlameStyle, trail: TrailStyle | None) -> int:
        """Add one thruster with `values` by column name, and return its row."""
        self._reserve_limits(1, style, trail)
        row = self.allocator.allocate_row()
        self._initialize_rows(row, values, style, trail)
        return row

    def add_thrusters(
        self, count: int, values: Mapping[str, object], style: FlameStyles, trail: TrailStyles
    ) -> IntArray:
        """Add `count` thrusters with `values` by column name, and return their rows."""
        self._reserve_limits(count, style, trail)
        rows = self.allocator.allocate_rows(count)
        self._initialize_rows(rows, values, style, trail)
        return rows

    def remove_thrusters(self, rows: int | IntArray) -> None:
        """Remove live thrusters. Their trails remain, and their sparks follow the style's `sparks_linger`."""
        thrusters, index, _ = self.thrusters.get_batch(rows)
        self._total_max_sparks -= self.styles.sum_field("max_sparks", thrusters.flame_style_index[index])
        if self._total_trail_points and np.any(thrusters.trail_style_index[index] != NO_STYLE):
            self.set_trail_style(rows, None)
        flames.deactivate_thrusters(thrusters, index)
        self._spark_opacity_dirty = True
        self.allocator.free_rows(rows)
        if self.owner:
            self.owner.on_rows_removed(index_to_rows(rows))

    def remove_orphaned_thrusters(self) -> None:
        """Remove the thrusters whose sprites have been garbage collected."""
        if self.owner:
            self.owner.remove_orphaned_thrusters()

    def set_flame_style(self, rows: int | BatchIndex, style: FlameStyles) -> None:
        """Replace the flame style of thrusters."""
        self._check_style_count(style, replaced_rows=rows)
        replaced = self.styles.sum_field("max_sparks", self.thrusters.flame_style_index[rows])
        self._total_max_sparks = self._get_total_max_sparks(style, len(index_to_rows(rows)), replaced)
        self.thrusters.flame_style_index[rows] = self.styles.register_styles(style)
        self.apply_style_and_phase(rows)
        self._emitter.limit_headroom(None)

    def has_flame(self, row: int) -> bool:
        """Return whether a thruster has a flame style, and not `style = None`."""
        return self.styles.styles[self.thrusters.scalar_view.flame_style_index[row]].has_flame

    def set_trail_style(self, rows: int | BatchIndex, trail: TrailStyles) -> None:
        """Replace the trail style of thrusters."""
        self.trails.check_style_count(trail, replaced_rows=rows)
        replaced = self.trails.styles.sum_field("max_points", self.thrusters.trail_style_index[rows])
        self._total_trail_points = self._get_total_trail_points(trail, len(index_to_rows(rows)), replaced)
        self.trails.set_style(rows, trail)

    def apply_visibility(self, rows: int | BatchIndex) -> None:
        """Update the opacity of thrusters after a write to `visible`."""
        thrusters, index, ops = self.thrusters.get_batch(rows)
        _reset_opacity(thrusters, index, ops)
        if self.owner:
            self.owner.on_visibility_changed(index_to_rows(rows))
        self.dirty_rows.mark_rows(rows)

    def reset_trails(self, rows: int | IntArray) -> None:
        """End the ribbons of thrusters that have teleported, and exclude the teleport from their velocity.

        For a thruster that has not moved yet, the next update does so again.
        """
        thrusters = self.thrusters.scalar_view
        for row in map(int, index_to_rows(rows)):
            is_attached = thrusters.is_attached[row]
            position = (
                self.owner.sync_position(row) if self.owner and is_attached else thrusters.position[row]
            )
            if abs(position - thrusters.last_position[row]) <= abs(position) * _FLOAT32_EPSILON:
                self._deferred_trail_resets.add(row)
            thrusters.last_position[row] = position
        self.trails.restart_ribbons(rows)

    def apply_heading(self, rows: int | BatchIndex) -> None:
        """Update the exhaust direction of thrusters after a write to `heading`."""
        for thrusters, index, ops in self.thrusters.iter_batches(index_to_rows(rows)):
            thrusters.exhaust_direction[index] = -ops.angle_to_vector(thrusters.heading[index])

    def apply_style_and_phase(self, rows: int | BatchIndex) -> None:
        """Update the columns that derive from the style and `phase`. A NaN phase becomes a random one."""
        for thrusters, index, ops in self.thrusters.iter_batches(index_to_rows(rows)):
            for unset in ops.select_batches(index, ops.isnan(thrusters.phase[index])):
                sample = (
                    self._rng.random() if isinstance(unset, int) else self._rng.random(ops.count_rows(unset))
                )
                thrusters.phase[unset] = sample * _MAX_RANDOM_PHASE
            style_index = thrusters.flame_style_index[index]
            style = self.styles.get_style(style_index)
            thrusters.style_index[index] = style_index
            thrusters.sparks_linger[index] = style.sparks_linger
            flames.set_wave_phases(thrusters, index, style, ops)
        self.dirty_rows.mark_rows(rows)

    def _initialize_rows(
        self, rows: int | IntArray, values: Mapping[str, object], style: FlameStyles, trail: TrailStyles
    ) -> None:
        thrusters, index, ops = self.thrusters.get_batch(rows)
        for name, value in values.items():
            getattr(thrusters, name)[index] = value
        thrusters.row_number[index] = rows
        thrusters.is_active[index] = True
        _reset_opacity(thrusters, index, ops)
        thrusters.trail_style_index[index] = NO_STYLE
        thrusters.min_shield_radius[index] = 0.0
        thrusters.spawn_accumulator[index] = 0.0
        # Set now, so that a draw before the first update shows the flame
        thrusters.current_throttle[index] = flames.get_target_throttle(thrusters, index)
        thrusters.flame_style_index[index] = self.styles.register_styles(style)
        self.apply_style_and_phase(rows)
        if "heading" in values:
            self.apply_heading(rows)
        self._emitter.limit_headroom(None if isinstance(style, list) else style)
        if trail is not None:
            self.trails.set_style(rows, trail)

    # Limits

    def check_thruster_count(self, added_count: int) -> None:
        """Raise `ValueError` if `added_count` more thrusters would exceed the limit."""
        if (total := self.allocator.live_count + added_count) > MAX_THRUSTERS:
            raise make_limit_error(
                "the number of thrusters in this fleet", total, "MAX_THRUSTERS", MAX_THRUSTERS
            )

    def _reserve_limits(self, count: int, style: FlameStyles, trail: TrailStyles) -> None:
        """Count new thrusters toward every limit, or raise `ValueError` and change nothing."""
        self.remove_orphaned_thrusters()
        if self.allocator.pending_free_count > 256 + self.allocator.live_count // 4:
            self.reclaim_storage()  # a paused game makes no update that would do it
        self.check_thruster_count(count)
        if count + len(self.styles.styles) > MAX_STYLES:
            self._check_style_count(style, replaced_rows=slice(0))
        total_max_sparks = self._get_total_max_sparks(style, count)
        if trail is not None:
            self.trails.check_style_count(trail, replaced_rows=slice(0))
            self._total_trail_points = self._get_total_trail_points(trail, count)
        self._total_max_sparks = total_max_sparks

    def _get_total_max_sparks(self, style: FlameStyles, count: int, replaced: int = 0) -> int:
        total = self._total_max_sparks + _sum_style_field("max_sparks", style, count) - replaced
        if total > MAX_SPARKS:
            raise make_limit_error("the total max_sparks of this fleet", total, "MAX_SPARKS", MAX_SPARKS)
        return total

    def _get_total_trail_points(self, trail: TrailStyles, count: int, replaced: int = 0) -> int:
        total = self._total_trail_points + _sum_style_field("max_points", trail, count) - replaced
        if total > MAX_TRAIL_POINTS:
            quantity = "the number of trail points in this fleet"
            raise make_limit_error(quantity, total, "MAX_TRAIL_POINTS", MAX_TRAIL_POINTS)
        return total

    def _check_style_count(self, style: FlameStyles, replaced_rows: int | BatchIndex) -> None:
        added = {id(item): item for item in style}.values() if isinstance(style, list) else [style]
        if len(self.styles.styles) + len(added) > MAX_STYLES:
            self._remove_unused_styles()
            is_kept = self.thrusters.generation != 0
            is_kept[replaced_rows] = False
            total = self.styles.count_distinct_styles(self.thrusters.flame_style_index[is_kept], added)
            if total > MAX_STYLES:
                raise make_limit_error(
                    "the number of flame styles in this fleet", total, "MAX_STYLES", MAX_STYLES
                )

    # The frame

    def update(self, dt: float, wall_dt: float) -> None:
        """Advance flames and spawning by `dt` seconds, and age sparks, trails and bursts by `wall_dt`."""
        self.time += dt
        if self._deferred_trail_resets:
            self._apply_deferred_trail_resets()
        if self.owner:
            self.owner.update_transforms(dt, self._origin_shift)
        rows = self.allocator.get_rows_to_process()
        if self.dirty_rows or self._spooling_rows:
            self._update_dirty_rows(rows, dt)
            self._started_generation = self.allocator.last_generation
            self.trails.settings_dirty = True
        if self.heat_dirty_rows:
            self._update_heat_dirty_rows(rows)
        self._update_flicker(rows)
        if self.bursts.row_count:
            self.bursts.advance(wall_dt)
        if self.sparks.row_count:
            self.sparks.advance(wall_dt)
        if self.bursts.row_count:
            self.burst_follower.update(wall_dt)
        environment = self.environment
        if environment.gravity or environment.wind_velocity:
            environment.integrate_forces(self.sparks, self.bursts, wall_dt)
        if dt and len(rows):
            self._emitter.emit(rows, dt, wall_dt)
        if environment.collision_plane and self.sparks.row_count:
            environment.bounce_sparks(self.sparks, environment.collision_plane, wall_dt)
        if self.trails.styles.styles:
            self.trails.update(dt, wall_dt, self.time, self._origin_shift, self.unit)
        if dt:
            self._origin_shift = 0j
        self._time_until_reclaim -= max(dt, wall_dt)
        if self._time_until_reclaim <= 0:
            self.reclaim_storage()

    def flush_dirty_rows(self) -> None:
        """Apply pending writes without advancing time. The next update recomputes the same rows again."""
        if self.dirty_rows:
            self._spooling_rows |= self.dirty_rows
            rows = self.dirty_rows.pop_rows(self.allocator.get_rows_to_process())
            for thrusters, index, ops in self.thrusters.iter_batches(rows):
                style = self.styles.get_style(thrusters.flame_style_index[index])
                throttle = flames.get_spooled_throttle(
                    thrusters, index, 0.0, self._started_generation, style, ops
                )
                self._update_appearance(thrusters, index, throttle, style, ops)
            self._update_flicker(rows)
        if self.heat_dirty_rows:
            self._update_flicker(self._update_heat_dirty_rows(self.allocator.get_rows_to_process()))
        if self.bursts.row_count:
            self.bursts.emit_pending_sparks()
        if self._spark_opacity_dirty:
            self._spark_opacity_dirty = False
            self.sparks.copy_owner_opacity(self.thrusters)

    def shift_effects(self, displacement: complex) -> None:
        """Move all sparks, trail segments and bursts."""
        self.sparks.world_shift += displacement
        self.trails.world_shift += displacement
        self._origin_shift += displacement
        self.burst_follower.apply_shift(displacement)

    def reset_effects(self) -> None:
        """Remove all sparks, trail segments and bursts."""
        self.bursts.reset()
        self.sparks.resize(0)
        self.thrusters.spawn_accumulator[:] = 0
        self.trails.reset()

    def reclaim_storage(self) -> None:
        """Free the rows and style indices that are no longer used."""
        self._time_until_reclaim = _RECLAIM_INTERVAL
        self.flush_dirty_rows()
        if self.allocator.pending_free_count:
            self.sparks.clear_removed_owners(self.thrusters)
            self.allocator.reclaim_rows()
            if self.owner:
                self.owner.reclaim_storage()
            if self.thrusters.shrink_capacity():
                self._spooling_rows.mark_all()  # it may hold rows that no longer exist
        self._remove_unused_styles()
        self.sparks.reclaim_storage()
        self.trails.reclaim_storage()
        self.bursts.reclaim_storage()
        self.burst_follower.reclaim_storage()

    def _apply_deferred_trail_resets(self) -> None:
        rows = np.array(sorted(self._deferred_trail_resets), np.intp)
        self.reset_trails(rows[self.thrusters.generation.take(rows, mode="clip") != 0])
        self._deferred_trail_resets.clear()

    def _update_dirty_rows(self, all_rows: Rows, dt: float) -> None:
        self.dirty_rows |= self._spooling_rows
        self._spooling_rows.clear()
        for thrusters, index, ops in self.thrusters.iter_batches(self.dirty_rows.pop_rows(all_rows)):
            style = self.styles.get_style(thrusters.flame_style_index[index])
            throttle: FloatArray = thrusters.current_throttle[index]
            target = flames.get_target_throttle(thrusters, index)
            if ops.any(throttle != target):
                throttle = flames.get_spooled_throttle(
                    thrusters, index, dt, self._started_generation, style, ops
                )
                thrusters.current_throttle[index] = throttle
                self._spooling_rows.mark_rows(ops.select_rows(index, throttle != target))
            self._update_appearance(thrusters, index, throttle, style, ops)

    def _update_appearance(
        self,
        thrusters: ThrusterTable,
        index: BatchIndex,
        throttle: FloatArray,
        style: FlameStyle,
        ops: MathOps,
    ) -> None:
        self._spark_opacity_dirty |= flames.update_base_appearance(
            thrusters, index, throttle, self.unit, style, ops
        )
        flames.update_heat_response(thrusters, index, style, ops)
        flames.update_heat_appearance(thrusters, index, style, ops)

    def _update_heat_dirty_rows(self, all_rows: Rows) -> Rows:
        rows = self.heat_dirty_rows.pop_rows(all_rows)
        for thrusters, index, ops in self.thrusters.iter_batches(rows):
            flames.update_heat_appearance(
                thrusters, index, self.styles.get_style(thrusters.flame_style_index[index]), ops
            )
        self.trails.settings_dirty = True
        return rows

    def _update_flicker(self, rows: Rows) -> None:
        for thrusters, index, ops in self.thrusters.iter_batches(rows):
            style_indices = thrusters.flame_style_index[index]
            style = self.styles.get_style(style_indices)
            angles = flames.get_wave_angles(self.styles, style, style_indices, self.time)
            flames.update_flicker(thrusters, index, angles, self.flicker_scale, style, ops)

    def _remove_unused_styles(self) -> None:
        thrusters = self.thrusters
        if len(self.styles.styles) > 1 and self.allocator.live_count:
            index = rows_to_index(self.allocator.get_rows_to_process())
            used_indices = thrusters.flame_style_index[index][thrusters.generation[index] != 0]
            if self.styles.remove_unused_styles(used_indices):
                is_free = thrusters.generation == 0  # free rows are processed too, so they need a valid style
                thrusters.flame_style_index[is_free] = used_indices[0]
                thrusters.style_index[is_free] = used_indices[0]


def _reset_opacity(thrusters: ThrusterTable, index: BatchIndex, ops: MathOps) -> None:
    """Set `opacity` from `visible` alone. The owner then applies the alpha of sprites and lists."""
    thrusters.opacity[index] = ops.where(thrusters.visible[index] == 0, 0, 255)


def _sum_style_field(name: str, style: FlameStyles | TrailStyles, count: int) -> int:
    """Sum a field over `count` thrusters with one style, or over a list of styles. None counts as 0."""
    if isinstance(style, list):
        return sum(getattr(item, name, 0) for item in style)
    return count * int(getattr(style, name, 0))
