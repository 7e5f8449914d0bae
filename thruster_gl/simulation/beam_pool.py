"""The beams of a fleet: their fades, the positions of their ends, and the sparks at their impacts."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import override

import numpy as np

from thruster_gl.config.beam import BeamStyle
from thruster_gl.config.flame import NOISE_PERIOD
from thruster_gl.config.registry import StyleRegistry
from thruster_gl.core.datatypes import IntArray, VectorArray
from thruster_gl.core.ops import EPSILON
from thruster_gl.core.table import DirtySet, Rows, Table, column, find_rows
from thruster_gl.core.validation import make_limit_error
from thruster_gl.limits import MAX_BEAMS
from thruster_gl.simulation.beam_ends import BeamEnds
from thruster_gl.simulation.effect_kind import (
    ADDITIVE_PASS,
    EMISSIVE_PASSES,
    Batch,
    EffectKind,
    Output,
    Shader,
    ViewBounds,
    get_emissive_passes,
)
from thruster_gl.simulation.environment import Environment
from thruster_gl.simulation.particle_spawner import SpawningPool
from thruster_gl.simulation.ray_cast import cast_at_ellipses, cast_at_polygons, get_polygon_edges
from thruster_gl.simulation.shield_pool import ShieldPool
from thruster_gl.simulation.targets import NO_TARGET, TargetTable, scale_vector

_BEAM = Shader("beam", 12, EMISSIVE_PASSES)
_LIGHT = Shader("post_beam_light", outputs=Output.LIGHT)
_CLOCK_PERIOD = 8.0  # seconds: the shaders' functions of `time` repeat after this
_MIN_LENGTH = 1e-9  # world units: a shorter beam has no direction
_TIME_TOLERANCE = 1e-9  # seconds, so that 18 steps of 1 / 60 reach a duration of 0.3
_MAX_SPAWN_TIME = 0.1  # seconds: a longer update emits no more sparks
_NO_EDGES = get_polygon_edges(())


@dataclass(slots=True)
class BeamSlot:
    """The identity of a beam, which its handle holds.

    Attributes:
        row: Its current row, or None after its removal.
        hit_box: The points of its target's hit box when that was last read.
        edges: Their edges.
    """

    row: int | None
    hit_box: Sequence[Sequence[float]]
    edges: VectorArray


class _BeamTable(Table):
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
    end_anchor = column(np.complex64, "beam")
    end_offset = column(np.complex64, "beam")
    width = column(np.float32, "beam")
    intensity = column(np.float32, "beam")
    beam_opacity = column(np.float32, "beam")
    scroll_phase = column(np.float32, "beam")
    strike_phase = column(np.float32, "beam")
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
    shaders = (_BEAM, _LIGHT)
    layer = "front"

    def __init__(
        self,
        environment: Environment,
        targets: TargetTable,
        shields: ShieldPool,
        particles: SpawningPool,
        rng: np.random.Generator,
    ) -> None:
        super().__init__()
        self.styles = StyleRegistry[BeamStyle]()
        self.source_ends = BeamEnds(targets)
        self.target_ends = BeamEnds(targets)
        self._targets = targets
        self.dirty_rows = DirtySet()
        self._slots: list[BeamSlot] = []
        self._environment = environment
        self._shields = shields
        self._particles = particles
        self._rng = rng
        self._clock = 0.0
        self.is_used = False

    def add_beam(self, duration: float) -> BeamSlot:
        """Add a beam that starts to fade in. The caller sets its ends, style, width and color."""
        row = self.row_count
        if row >= MAX_BEAMS:
            raise make_limit_error("the number of beams in this fleet", row + 1, "MAX_BEAMS", MAX_BEAMS)
        self.is_used = True
        for table in (self, self.source_ends, self.target_ends):
            table.resize(row + 1)
        self._slots.append(BeamSlot(row, (), _NO_EDGES))
        self.source_ends.target_row[row] = self.target_ends.target_row[row] = NO_TARGET
        beams = self.scalar_view
        beams.firing[row] = True
        beams.remaining_time[row] = duration
        beams.max_fade_time[row] = duration / 2
        beams.intensity[row] = 0.0
        random_value = self._rng.random()
        beams.seed[row] = random_value * NOISE_PERIOD // 1
        beams.scroll_phase[row] = beams.strike_phase[row] = random_value * NOISE_PERIOD
        beams.spawn_accumulator[row] = random_value
        return self._slots[row]

    def set_style(self, row: int, style: BeamStyle) -> None:
        """Set the style of one beam, or raise `ValueError` if it would exceed `MAX_STYLES`."""
        self.styles.check_limit(style, lambda: np.delete(self.beam_style_index[: self.row_count], row))
        self.style_index[row] = self.beam_style_index[row] = self.styles.register_style(style)

    def remove_beams(self, rows: Sequence[int]) -> None:
        """Remove the beams in the ascending `rows`. The last row moves into each gap."""
        for row in reversed(rows):
            for table in (self, self.source_ends, self.target_ends):
                table.row_count -= 1
                for array in table.opaque_views.values():
                    array[row] = array[table.row_count]
            self._slots[-1].row = row
            self._slots[row].row = None
            self._slots[row] = self._slots[-1]
            self._slots.pop()
            self.dirty_rows.mark_all()

    @override
    def update(self, dt: float, wall_dt: float) -> None:
        if self.row_count:
            self._advance_beams(dt)
            self.dirty_rows.clear()
            self._update_records(range(self.row_count))
            self._emit_sparks(min(dt, _MAX_SPAWN_TIME))

    @override
    def flush(self) -> None:
        if self.dirty_rows:
            self._update_records(self.dirty_rows.pop_rows(range(self.row_count)))

    @override
    def shift(self, displacement: complex) -> None:
        self.source_ends.point += displacement
        self.target_ends.point += displacement
        self.dirty_rows.mark_all()

    @override
    def reset(self) -> None:
        """Remove the beams that have a duration. The others are persistent, as thrusters are."""
        self.remove_beams(np.flatnonzero(self.remaining_time[: self.row_count] < math.inf).tolist())

    @override
    def reclaim_storage(self) -> None:
        self._targets.retain_rows(self.source_ends.target_row[: self.row_count])
        self._targets.retain_rows(self.target_ends.target_row[: self.row_count])
        self.styles.remove_unused_styles(self.beam_style_index[: self.row_count])

    @override
    def is_empty(self) -> bool:
        return not self.row_count

    @override
    def create_batch(self, view: ViewBounds) -> Batch:
        return Batch(
            self.row_count, (self.byte_views["beam"],), self.styles.version, self.styles, self._clock
        )

    @override
    def select_shaders(self) -> Mapping[Shader, int]:
        return {_BEAM: get_emissive_passes(self.styles.get_field_max("cover") > 0), _LIGHT: ADDITIVE_PASS}

    def _advance_beams(self, dt: float) -> None:
        """Fade and animate every beam, and remove those that have ended."""
        animation_time = dt * min(self._environment.flicker_scale, 1.0)
        self._clock = (self._clock + animation_time) % _CLOCK_PERIOD
        ended_rows: list[int] = []
        for beams, index, ops in self.iter_batches(range(self.row_count)):
            style = self.styles.get_style(beams.beam_style_index[index])
            scroll = style.scroll_speed / style.wavelength * animation_time
            beams.scroll_phase[index] = (beams.scroll_phase[index] + scroll) % NOISE_PERIOD
            beams.strike_phase[index] = (
                beams.strike_phase[index] + style.strike_rate * animation_time
            ) % NOISE_PERIOD

            has_ends = self.source_ends.find_alive(index, ops) & self.target_ends.find_alive(index, ops)
            fade_in = ops.minimum(style.fade_in, beams.max_fade_time[index]) + EPSILON
            fade_out = ops.minimum(style.fade_out, beams.max_fade_time[index]) + EPSILON
            change = ops.where(beams.firing[index] & has_ends, dt / fade_in, -dt / fade_out)
            remaining_time = beams.remaining_time[index] = beams.remaining_time[index] - dt
            intensity = ops.clip(
                ops.minimum(beams.intensity[index] + change, remaining_time / fade_out), 0.0, 1.0
            )
            beams.intensity[index] = intensity
            has_ended = (remaining_time < _TIME_TOLERANCE) | (ops.logical_not(has_ends) & (intensity == 0))
            if ops.any(has_ended):
                ended_rows.extend(map(int, ops.select_rows(index, has_ended)))
        self.remove_beams(ended_rows)

    def _update_records(self, rows: Rows) -> None:
        """Compute where the beams in `rows` start and end, and their other derived vertex attributes."""
        environment = self._environment
        for beams, index, ops in self.iter_batches(rows, work_per_row=3):
            start = beams.start_position[index] = self.source_ends.get_positions(index, ops)
            beams.end_position[index] = self.target_ends.get_positions(index, ops)
            source_row = self.source_ends.get_view(ops).target_row[index]
            target_row = self.target_ends.get_view(ops).target_row[index]
            is_aimed = (target_row != NO_TARGET) & (abs(beams.end_position[index] - start) > _MIN_LENGTH)
            if ops.any(is_aimed):
                self._end_on_targets(np.asarray(ops.select_rows(index, is_aimed)))
            end = beams.end_position[index]
            if plane := environment.collision_plane:
                start_height = ops.maximum(plane.get_height(start), 0.0)
                depth = ops.maximum(-plane.get_height(end), 0.0) * (start_height > 0)
                end = beams.end_position[index] = end + (start - end) * (
                    depth / (start_height + depth + EPSILON)
                )

            beams.start_anchor[index], beams.start_offset[index] = ops.split_high_low(
                start - environment.world_shift
            )
            beams.end_anchor[index], beams.end_offset[index] = ops.split_high_low(
                end - environment.world_shift
            )
            beams.beam_opacity[index] = ops.where(
                source_row == NO_TARGET, 1.0, self._targets.get_view(ops).opacity[source_row]
            )
            beams.packed_color[index] = beams.color[index] & 0xFFFFFFFF

    def _end_on_targets(self, rows: IntArray) -> None:
        """Shorten the beams in `rows` to where they enter their target's shield or hit box."""
        targets = self._targets
        target_rows = self.target_ends.target_row[rows]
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
            shield_fraction = cast_at_ellipses(
                semi_axes[shielded], local_start[shielded], local_span[shielded]
            )
            fraction[shielded] = np.minimum(fraction[shielded], shield_fraction)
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
        for beams, index, _ in self.iter_batches(range(self.row_count)):
            rate = self.styles.get_style(beams.beam_style_index[index]).spark_rate * (beams.width[index] > 0)
            if plane:
                rate = rate * (plane.get_height(beams.start_position[index]) > 0)
            spawn_count = rate * dt * beams.intensity[index] * beams.beam_opacity[index]
            beams.spawn_accumulator[index] = beams.spawn_accumulator[index] % 1 + spawn_count
        is_due = self.spawn_accumulator[: self.row_count] >= 1
        for style_index, style in self.styles.styles.items():
            rows = find_rows(is_due & (self.beam_style_index[: self.row_count] == style_index))
            for beams, index, ops in self.iter_batches(rows):
                end = beams.end_position[index]
                backward = beams.start_position[index] - end
                direction = backward / (abs(backward) + EPSILON)
                count = ops.truncate(beams.spawn_accumulator[index])
                self._particles.emit(
                    style.spark_style, count, end, beams.width[index], direction, tint=beams.color[index]
                )
