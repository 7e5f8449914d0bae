"""The beams of a fleet: their fades, the positions of their ends, and the sparks at their impacts."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import override

import numpy as np

from thruster_gl.config.beam import BeamStyle
from thruster_gl.config.flame import NOISE_PERIOD
from thruster_gl.config.registry import StyleRegistry
from thruster_gl.core.datatypes import HasPosition, IntArray, VectorArray
from thruster_gl.core.ops import EPSILON, MathOps
from thruster_gl.core.table import DirtySet, Rows, Table, column, find_rows
from thruster_gl.core.validation import make_limit_error
from thruster_gl.limits import MAX_BEAMS
from thruster_gl.simulation.effect_kind import Batch, EffectKind, ViewBounds
from thruster_gl.simulation.environment import Environment
from thruster_gl.simulation.particle_spawner import SpawningPool
from thruster_gl.simulation.ray_cast import cast_at_ellipses, cast_at_polygons, get_polygon_edges
from thruster_gl.simulation.shader import EMISSIVE_PASSES, Output, Shader
from thruster_gl.simulation.shield_pool import ShieldPool
from thruster_gl.simulation.targets import NO_TARGET, TargetTable, scale_vector

_CLOCK_PERIOD = 1024.0  # seconds. The clock wraps, so that float32 stays accurate.
_MIN_LENGTH = 1e-9  # world units: a shorter beam has no direction
_TIME_TOLERANCE = 1e-9  # seconds, so that 18 steps of 1 / 60 reach a duration of 0.3
_MAX_SPAWN_TIME = 0.1  # seconds: a longer update emits no more sparks


@dataclass(slots=True)
class BeamSlot:
    """The identity of a beam, which its handle holds.

    Attributes:
        row: Its current row, or None after its removal.
        offsets: The offsets of its "source" and its "target", as the game gave them.
        hit_box: The points of its target's hit box when that was last read.
        edges: Their edges.
    """

    row: int | None
    offsets: dict[str, complex | None]
    edges: VectorArray
    hit_box: Sequence[Sequence[float]] = ()


class _BeamTable(Table):
    """An end is an offset on the image of a followed object, or with `NO_TARGET`, a world position."""

    source_row = column(np.intp)
    source_offset = column(np.complex128)
    target_row = column(np.intp)
    target_offset = column(np.complex128)
    start_position = column(np.complex128)
    end_position = column(np.complex128)
    firing = column(np.bool_)
    color = column(np.int64)  # a packed color, or NO_TINT
    beam_style_index = column(np.intp)
    remaining_time = column(np.float64)  # infinite without a duration
    max_fade_time = column(np.float64)  # so that a brief beam reaches its full intensity
    spawn_accumulator = column(np.float64)  # the sparks that are due, and a fraction of the next one

    # The inputs of beam_common.glsl
    start_anchor = column(np.complex64, "beam")
    start_offset = column(np.complex64, "beam")
    span = column(np.complex64, "beam")
    width = column(np.float32, "beam")
    intensity = column(np.float32, "beam")
    beam_opacity = column(np.float32, "beam")
    seed = column(np.float32, "beam")
    packed_color = column(np.uint32, "beam")
    style_index = column(np.float32, "beam")


class BeamPool(_BeamTable, EffectKind):
    """One row per beam, with no gaps. Beams run on game time, as flames do.

    Attributes:
        dirty_rows: The rows that were written since their ends were last computed.
    """

    record_dtypes = (_BeamTable.dtypes["beam"],)
    style_class = BeamStyle
    shaders = (Shader("beam", 12, EMISSIVE_PASSES), Shader("post_beam_light", outputs=Output.LIGHT))
    layer = "front"

    def __init__(
        self, environment: Environment, targets: TargetTable, shields: ShieldPool, particles: SpawningPool
    ) -> None:
        super().__init__()
        self.styles = StyleRegistry[BeamStyle]()
        self.dirty_rows = DirtySet()
        self.is_used = False
        self._slots: list[BeamSlot] = []
        self._environment = environment
        self._targets = targets
        self._shields = shields
        self._particles = particles
        self._clock = 0.0
        self._last_seed = 0

    def add_beam(self, style: BeamStyle, offsets: dict[str, complex | None], duration: float) -> BeamSlot:
        """Add a beam that starts to fade in. The caller sets its ends, its width and its color."""
        row = self.row_count
        if row >= MAX_BEAMS:
            raise make_limit_error("the number of beams in this fleet", row + 1, "MAX_BEAMS", MAX_BEAMS)
        self.styles.check_limit(style, lambda: self.beam_style_index[:row])
        self.is_used = True
        self._particles.is_used = True
        self.resize(row + 1)
        self._slots.append(BeamSlot(row, offsets, get_polygon_edges(())))
        self.style_index[row] = self.beam_style_index[row] = self.styles.register_style(style)
        self.source_row[row] = self.target_row[row] = NO_TARGET
        self.firing[row] = True
        self.remaining_time[row] = duration
        self.max_fade_time[row] = duration / 2
        self.intensity[row] = 0
        self.seed[row] = self._last_seed = (self._last_seed + 157) % NOISE_PERIOD
        return self._slots[row]

    def get_end(self, row: int, name: str) -> complex | HasPosition | None:
        """Return the point or the object of the end "source" or "target", or None if it was collected."""
        if (target_row := getattr(self.scalar_view, f"{name}_row")[row]) != NO_TARGET:
            return self._targets.get_source(target_row)
        return complex(getattr(self, f"{name}_offset")[row]) - (self._slots[row].offsets[name] or 0)

    def set_end(self, row: int, name: str, end: complex | HasPosition) -> None:
        """Assign the end "source" or "target". The same object keeps its offset, so that it follows flips."""
        target_rows = getattr(self.scalar_view, f"{name}_row")
        stored_offsets = getattr(self, f"{name}_offset")
        offset = self._slots[row].offsets[name]
        if isinstance(end, complex):
            target_rows[row] = NO_TARGET
            stored_offsets[row] = end + (offset or 0)
        elif (target_row := self._targets.track_target(end)) != target_rows[row]:
            if offset is None:
                offset, _ = self._targets.reader.get_bounds(end) or (0j, 0j)
            x_axis, y_axis = self._targets.x_axis[target_row], self._targets.y_axis[target_row]
            target_rows[row] = target_row
            stored_offsets[row] = complex((offset / x_axis).real, (offset / y_axis).real)

    def remove_beams(self, rows: Sequence[int]) -> None:
        """Remove the beams in the ascending `rows`. The last row moves into each gap."""
        for row in reversed(rows):
            self.row_count -= 1
            for array in self.opaque_views.values():
                array[row] = array[self.row_count]
            self._slots[-1].row = row
            self._slots[row].row = None
            self._slots[row] = self._slots[-1]
            self._slots.pop()
            self.dirty_rows.mark_all()

    @override
    def update(self, dt: float, wall_dt: float) -> None:
        if self.row_count:
            self._clock = (self._clock + dt * min(self._environment.flicker_scale, 1.0)) % _CLOCK_PERIOD
            self._fade_beams(dt)
            self.dirty_rows.clear()
            self._update_records(range(self.row_count))
            self._emit_sparks(min(dt, wall_dt, _MAX_SPAWN_TIME))

    @override
    def flush(self) -> None:
        if self.dirty_rows:
            self._update_records(self.dirty_rows.pop_rows(range(self.row_count)))

    @override
    def shift(self, displacement: complex) -> None:
        self.source_offset[self.source_row == NO_TARGET] += displacement
        self.target_offset[self.target_row == NO_TARGET] += displacement
        self.dirty_rows.mark_all()

    @override
    def reset(self) -> None:
        """Remove the beams that have a duration. The others are persistent, as thrusters are."""
        self.remove_beams(np.flatnonzero(self.remaining_time[: self.row_count] < math.inf).tolist())

    @override
    def reclaim_storage(self) -> None:
        self._targets.retain_rows(self.source_row[: self.row_count])
        self._targets.retain_rows(self.target_row[: self.row_count])
        self.styles.remove_unused_styles(self.beam_style_index[: self.row_count])

    @override
    def is_empty(self) -> bool:
        return not self.row_count

    @override
    def create_batch(self, view: ViewBounds) -> Batch:
        streams = (self.byte_views["beam"],)
        return Batch(self.row_count, streams, self.styles.version, self.styles, self._clock)

    def _fade_beams(self, dt: float) -> None:
        """Fade every beam in or out, and remove those that have ended."""
        ended_rows: list[int] = []
        for beams, index, ops in self.iter_batches(range(self.row_count)):
            style = self.styles.get_style(beams.beam_style_index[index])
            is_alive = self._targets.get_view(ops).is_alive
            source_row, target_row = beams.source_row[index], beams.target_row[index]
            has_source = is_alive[source_row] | (source_row == NO_TARGET)
            has_ends = has_source & (is_alive[target_row] | (target_row == NO_TARGET))
            fade_in = ops.minimum(style.fade_in, beams.max_fade_time[index]) + EPSILON
            fade_out = ops.minimum(style.fade_out, beams.max_fade_time[index]) + EPSILON
            change = ops.where(beams.firing[index] & has_ends, dt / fade_in, -dt / fade_out)
            remaining_time = beams.remaining_time[index] = beams.remaining_time[index] - dt
            intensity = ops.minimum(beams.intensity[index] + change, remaining_time / fade_out)
            has_expired = remaining_time < _TIME_TOLERANCE
            has_ended = has_expired | (ops.logical_not(has_ends) & (intensity <= 0))
            if ops.any(has_ended):
                # A shot that kills its target before its first update fades out from its full intensity.
                is_new = beams.firing[index] & (beams.intensity[index] == 0) & ops.logical_not(has_expired)
                intensity = ops.where(has_ended & is_new, 1.0, intensity)
                ended_rows.extend(map(int, ops.select_rows(index, has_ended & ops.logical_not(is_new))))
            beams.intensity[index] = ops.clip(intensity, 0.0, 1.0)
        self.remove_beams(ended_rows)

    def _update_records(self, rows: Rows) -> None:
        """Compute where the beams in `rows` start and end, and their other derived vertex attributes."""
        for beams, index, ops in self.iter_batches(rows, work_per_row=3):
            targets = self._targets.get_view(ops)
            source_row, target_row = beams.source_row[index], beams.target_row[index]
            start = _to_world(targets, source_row, beams.source_offset[index], ops)
            aim = _to_world(targets, target_row, beams.target_offset[index], ops)
            beams.start_position[index], beams.end_position[index] = start, aim
            if ops.any(is_aimed := (target_row != NO_TARGET) & (abs(aim - start) > _MIN_LENGTH)):
                self._end_on_targets(np.asarray(ops.select_rows(index, is_aimed)))
            span = beams.end_position[index] - start
            if plane := self._environment.collision_plane:
                start_height = ops.maximum(plane.get_height(start), 0.0)
                depth = ops.maximum(-plane.get_height(start + span), 0.0) * (start_height > 0)
                span = span * (1 - depth / (start_height + depth + EPSILON))
                beams.end_position[index] = start + span
            origin = self._environment.world_shift
            beams.start_anchor[index], beams.start_offset[index] = ops.split_high_low(start - origin)
            beams.span[index] = span
            beams.beam_opacity[index] = ops.where(source_row == NO_TARGET, 1.0, targets.opacity[source_row])
            beams.packed_color[index] = beams.color[index] & 0xFFFFFFFF

    def _end_on_targets(self, rows: IntArray) -> None:
        """Shorten the beams in `rows` to where they enter their target's shield or hit box."""
        targets = self._targets
        target_rows = self.target_row[rows]
        start = self.start_position[rows]
        span = self.end_position[rows] - start
        to_target_space = targets.rotation[target_rows].conjugate()
        local_start = (start - targets.position[target_rows]) * to_target_space
        local_span = span * to_target_space
        polygons = list(map(self._read_edges, rows.tolist(), target_rows.tolist(), strict=True))
        fraction = cast_at_polygons(polygons, targets.scale[target_rows], local_start, local_span)
        if not self._shields.is_empty():
            offsets, semi_axes = self._shields.get_ellipses(target_rows)
            shielded = np.flatnonzero(semi_axes.real * semi_axes.imag)
            local_start -= scale_vector(offsets, targets.scale[target_rows])
            entry = cast_at_ellipses(semi_axes[shielded], local_start[shielded], local_span[shielded])
            fraction[shielded] = np.minimum(fraction[shielded], entry)
        self.end_position[rows] = start + span * fraction

    def _read_edges(self, row: int, target_row: int) -> VectorArray:
        """Return the edges of a target's hit box. One that was collected keeps its last hit box."""
        slot = self._slots[row]
        source = self._targets.get_source(target_row)
        if source is not None and (hit_box := self._targets.reader.get_hit_box(source)) is not slot.hit_box:
            slot.hit_box = hit_box
            slot.edges = get_polygon_edges(hit_box)
        return slot.edges

    def _emit_sparks(self, dt: float) -> None:
        """Emit sparks from each visible impact, back toward the source."""
        plane = self._environment.collision_plane
        for style_index, style in self.styles.styles.items():
            rows = find_rows(self.beam_style_index[: self.row_count] == style_index)
            for beams, index, ops in self.iter_batches(rows):
                end, span, width = beams.end_position[index], beams.span[index], beams.width[index]
                is_visible = (width > 0) & (plane is None or plane.get_height(end - span) > 0)
                rate = style.spark_rate * beams.intensity[index] * beams.beam_opacity[index] * is_visible
                due = beams.spawn_accumulator[index] = beams.spawn_accumulator[index] % 1 + rate * dt
                if ops.any(due >= 1):
                    direction = -span / (abs(span) + EPSILON)
                    self._particles.emit(
                        style.spark_style, ops.truncate(due), end, width, direction, tint=beams.color[index]
                    )


def _to_world(targets: TargetTable, rows: IntArray, offset: VectorArray, ops: MathOps) -> VectorArray:
    """Return the world position of one end of each beam in a batch."""
    local_offset = offset.real * targets.x_axis[rows] + offset.imag * targets.y_axis[rows]
    return ops.where(rows == NO_TARGET, offset, targets.to_world_position(rows, local_offset))
