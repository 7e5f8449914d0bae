"""The flames as an effect kind: recomputes the thrusters that were written to, and declares their shaders."""

from collections.abc import Iterator, Mapping
from typing import override

from thruster_gl.config.flame import FlameStyle
from thruster_gl.config.registry import StyleRegistry
from thruster_gl.core.datatypes import BoolArray, IntArray
from thruster_gl.core.ops import BatchIndex, MathOps
from thruster_gl.core.row_allocator import RowAllocator
from thruster_gl.core.table import DirtySet, Rows
from thruster_gl.simulation import flames
from thruster_gl.simulation.culling import Culler, gather_records
from thruster_gl.simulation.effect_kind import Batch, EffectKind, ViewBounds
from thruster_gl.simulation.environment import Environment
from thruster_gl.simulation.flames import ThrusterTable
from thruster_gl.simulation.shader import EMISSIVE_PASSES, Output, Shader, get_emissive_passes
from thruster_gl.simulation.thrust_allocation import ThrustAllocator

_PLAIN = Shader("flame", 3, EMISSIVE_PASSES, switches={"SHAPED": False, "TURBULENT": False})
_SHAPED = Shader("flame", 3, EMISSIVE_PASSES, switches={"SHAPED": True, "TURBULENT": False})
_TURBULENT = Shader("flame", 3, EMISSIVE_PASSES, switches={"SHAPED": True, "TURBULENT": True})
_SPLASH = Shader("flame_splash", 4, EMISSIVE_PASSES)
_LIGHT = Shader("post_flame_light", outputs=Output.LIGHT)
_HAZE = Shader("post_haze", outputs=Output.DISPLACEMENT)


class FlameSystem(EffectKind):
    """The flames of all thrusters.

    A write to a thruster only marks its row as dirty. The values derived from it are recomputed by the next
    `update`, or by `flush` before a read or a draw.

    Attributes:
        dirty_rows: The rows in which any attribute may have changed.
        heat_dirty_rows: The rows in which only the heat may have changed.
        throttle_dirty_rows: The rows in which only `throttle` or `thrusting` may have changed.
        appearance_version: Increases whenever any flame's size, color, throttle or opacity may have changed.
        spark_opacity_version: Increases whenever the opacity of any thruster's sparks has changed.
    """

    record_dtypes = (ThrusterTable.dtypes["flame"],)
    style_class = FlameStyle
    shaders = (_PLAIN, _SHAPED, _TURBULENT, _SPLASH, _LIGHT, _HAZE)

    def __init__(self, environment: Environment) -> None:
        self.thrusters = ThrusterTable()
        self.allocator = RowAllocator(self.thrusters)
        self.styles = StyleRegistry[FlameStyle]()
        self.dirty_rows = DirtySet()
        self.heat_dirty_rows = DirtySet()
        self.throttle_dirty_rows = DirtySet()
        self.thrust_allocator = ThrustAllocator(self.thrusters, self.styles, self.throttle_dirty_rows)
        self.appearance_version = 0
        self.spark_opacity_version = 0
        self._environment = environment
        self._culler = Culler()
        self._spooling_rows = DirtySet()  # to recompute in the next update, even without a write
        self._started_generation = 0  # of the newest thruster that has been updated

    @override
    def update(self, dt: float, wall_dt: float) -> None:
        if self.thrust_allocator.commands:
            self.thrust_allocator.apply_commands()
        rows = self.allocator.get_rows_to_process()
        if self.dirty_rows:
            self._update_settings(rows)
        if self.heat_dirty_rows:
            self._update_heat(rows)
        if self.throttle_dirty_rows or self._spooling_rows:
            self.throttle_dirty_rows |= self._spooling_rows
            self._spooling_rows.clear()
            self._update_throttle(rows, dt)
            self._started_generation = self.allocator.last_generation
        if self.styles.get_field_max("has_flame"):
            self._update_flicker(rows)

    @override
    def flush(self) -> None:
        if self.thrust_allocator.commands:
            self.thrust_allocator.apply_commands()
        if self.dirty_rows:
            self._update_settings(self.allocator.get_rows_to_process())
        if self.heat_dirty_rows:
            self._update_flicker(self._update_heat(self.allocator.get_rows_to_process()))
        if self.throttle_dirty_rows:
            self._spooling_rows |= self.throttle_dirty_rows
            self._update_flicker(self._update_throttle(self.allocator.get_rows_to_process(), None))

    def find_style_indices(self, excluded_rows: int | BatchIndex) -> IntArray:
        """Return the style index of each thruster that is not in `excluded_rows`."""
        self.reclaim_storage()
        is_included = self.thrusters.generation != 0
        is_included[excluded_rows] = False
        indices: IntArray = self.thrusters.flame_style_index[is_included]
        return indices

    def reclaim_rows(self) -> None:
        """Make the rows of removed thrusters available. No other table may refer to them any longer."""
        self.allocator.reclaim_rows()
        if self.thrusters.shrink_capacity():
            self._spooling_rows.mark_all()  # it may hold rows that no longer exist

    @override
    def reclaim_storage(self) -> None:
        thrusters = self.thrusters
        if len(self.styles.styles) > 1 and self.allocator.live_count:
            is_free = thrusters.generation == 0
            used_indices = thrusters.flame_style_index[~is_free]
            if self.styles.remove_unused_styles(used_indices):
                # Free rows are processed too, so they need a valid style.
                thrusters.flame_style_index[is_free] = used_indices[0]
                thrusters.style_index[is_free] = used_indices[0]

    @override
    def is_empty(self) -> bool:
        return not self.allocator.live_count or not self.styles.get_field_max("has_flame")

    @override
    def create_batch(self, view: ViewBounds) -> Batch:
        rows = self.allocator.get_rows_to_process()
        for thrusters, index, _ in self.thrusters.iter_batches(rows):
            thrusters.nozzle_position[index] = thrusters.position[index] - view.origin
        rows = self._culler.cull_rows(rows, view, self._find_visible)
        version = (self.styles.version, self._environment.collision_plane is None)
        return Batch(len(rows), (gather_records(self.thrusters, "flame", rows),), version, self.styles)

    @override
    def select_shaders(self) -> Mapping[Shader, int]:
        get_max = self.styles.get_field_max
        if get_max("turbulence"):
            shader = _TURBULENT
        elif get_max("is_shaped"):
            shader = _SHAPED
        else:
            shader = _PLAIN
        visible_shaders = (shader, _SPLASH) if self._environment.collision_plane else (shader,)
        shaders = dict.fromkeys(visible_shaders, get_emissive_passes(get_max("cover") > 0))
        return shaders | {_LIGHT: _LIGHT.blend_passes, _HAZE: _HAZE.blend_passes}

    def _find_visible(self, index: BatchIndex, view: ViewBounds) -> BoolArray:
        thrusters = self.thrusters
        get_max = self.styles.get_field_max
        reach = get_max("max_length_factor")
        if view.includes_light:
            reach = max(reach, 0.8 + get_max("light_size"), 2 * get_max("max_cone_length"))
        length = thrusters.flame_length[index]
        extent = length * reach + thrusters.half_width[index] * (4 * get_max("max_cone_width"))
        is_near: BoolArray = abs(thrusters.nozzle_position[index]) - extent < view.radius
        return is_near & (length > 0) & (thrusters.alpha_bits[index] > 0)

    def _iter_batches(self, rows: Rows) -> Iterator[tuple[ThrusterTable, BatchIndex, FlameStyle, MathOps]]:
        for thrusters, index, ops in self.thrusters.iter_batches(rows):
            yield thrusters, index, self.styles.get_style(thrusters.flame_style_index[index]), ops

    def _update_settings(self, all_rows: Rows) -> None:
        self.heat_dirty_rows |= self.dirty_rows
        self.throttle_dirty_rows |= self.dirty_rows
        for thrusters, index, style, ops in self._iter_batches(self.dirty_rows.pop_rows(all_rows)):
            flames.update_settings(thrusters, index, self._environment.unit, style, ops)

    def _update_heat(self, all_rows: Rows) -> Rows:
        rows = self.heat_dirty_rows.pop_rows(all_rows)
        for batch in self._iter_batches(rows):
            flames.update_heat_appearance(*batch)
        self.appearance_version += 1
        return rows

    def _update_throttle(self, all_rows: Rows, dt: float | None) -> Rows:
        """Spool the dirty throttles for `dt` seconds. With None, show a write without storing its result."""
        rows = self.throttle_dirty_rows.pop_rows(all_rows)
        for thrusters, index, style, ops in self._iter_batches(rows):
            target = flames.get_target_throttle(thrusters, index)
            throttle = flames.get_spooled_throttle(thrusters, index, target, dt or 0.0, ops)
            if self._started_generation != self.allocator.last_generation:
                # An engine that is turned off before its first update does not spool down.
                is_new = thrusters.generation[index] > self._started_generation
                throttle = ops.where(is_new, ops.minimum(throttle, target), throttle)
            if dt is not None:
                thrusters.current_throttle[index] = throttle
                self._spooling_rows.mark_rows(ops.select_rows(index, throttle != target))
            if flames.update_throttle_appearance(thrusters, index, throttle, style, ops):
                self.spark_opacity_version += 1
        self.appearance_version += 1
        return rows

    def _update_flicker(self, rows: Rows) -> None:
        environment = self._environment
        for thrusters, index, ops in self.thrusters.iter_batches(rows):
            style_indices = thrusters.flame_style_index[index]
            style = self.styles.get_style(style_indices)
            angles = flames.get_wave_angles(self.styles, style, style_indices, environment.time)
            flames.update_flicker(thrusters, index, angles, environment.flicker_scale, style, ops)
