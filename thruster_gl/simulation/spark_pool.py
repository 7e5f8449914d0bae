"""The sparks of flames: spawns them, and keeps each thruster within its `max_sparks`."""

from collections.abc import Mapping
from operator import attrgetter
from typing import Any, override

import numpy as np

from thruster_gl.config.flame import NO_FLAME, FlameStyle
from thruster_gl.core.array_ops import enumerate_runs
from thruster_gl.core.datatypes import FloatArray, IntArray
from thruster_gl.core.ops import BatchIndex, Floats, MathOps
from thruster_gl.simulation.environment import Environment
from thruster_gl.simulation.flame_system import FlameSystem
from thruster_gl.simulation.flames import MAX_THROTTLE, RGB_MASK, ThrusterTable
from thruster_gl.simulation.particle_pool import (
    NO_OWNER,
    ParticlePool,
    SpawnSampler,
    create_particle_shader,
    get_aging_rate,
)
from thruster_gl.simulation.shader import EMISSIVE_PASSES, Output, Shader, get_emissive_passes

type _SpawnBatch = tuple[ThrusterTable, BatchIndex, FloatArray, MathOps]
"""Thrusters that spawn one spark each, with the number of spawn intervals since it was due."""

_REFERENCE_SPAWN_RATE = FlameStyle.spark_rate

_SPARK = create_particle_shader(EMISSIVE_PASSES, Output.FRAME | Output.EMISSION, "SPARKS")
_get_spark_style = attrgetter("spark_style")


def _convert_samples(samples: FloatArray, ops: MathOps, style: FlameStyle) -> list[Any]:
    """Return the axial fraction, lateral offset, velocity, lifetime and radius, for a flame along +x."""
    values = ops.scale_to_ranges(style.spark_ranges, samples)
    axial_fraction, lateral_offset, lateral_speed, life, size = values
    offset = ops.make_vector(0.0, lateral_offset * (1 - axial_fraction))
    return [axial_fraction, offset, ops.make_vector(style.spark_drift, lateral_speed), life, size]


class SparkPool(ParticlePool):
    """The sparks of all thrusters. A spark's `owner` is its thruster's row, whose opacity it follows."""

    shaders = (_SPARK,)

    def __init__(self, flames: FlameSystem, environment: Environment, rng: np.random.Generator) -> None:
        super().__init__("back", environment)
        self._flames = flames
        self._thrusters = flames.thrusters
        self._flame_styles = flames.styles
        self._sampler = SpawnSampler(rng, len(NO_FLAME.spark_ranges), _convert_samples)
        self._spark_opacity_version = 0
        self._time_until_count = 0.0  # no thruster can exceed `max_sparks` sooner, so no sparks need counting

    def limit_headroom(self, style: FlameStyle | None) -> None:
        """Record that a thruster with `style` has been added. None means that any thruster may be full."""
        seconds = 0.0 if style is None else float(_get_time_to_fill(style.max_sparks, style.spark_rate))
        self._time_until_count = min(self._time_until_count, seconds)

    def clear_removed_owners(self) -> None:
        """Set `NO_OWNER` on the sparks of removed thrusters, so that those thrusters' rows can be reused."""
        owner = self.owner[: self.row_count]
        np.putmask(owner, self._thrusters.generation.take(owner) == 0, NO_OWNER)

    @override
    def flush(self) -> None:
        if self._spark_opacity_version != self._flames.spark_opacity_version:
            self._spark_opacity_version = self._flames.spark_opacity_version
            color = self.color[: self.row_count]
            owner = self.owner[: self.row_count]
            owner_alpha = self._thrusters.spark_alpha_bits.take(owner)
            np.putmask(color, owner != NO_OWNER, (color & RGB_MASK) | owner_alpha)

    @override
    def select_shaders(self) -> Mapping[Shader, int]:
        return {_SPARK: get_emissive_passes(self.styles.get_field_max("cover") > 0)}

    @override
    def _get_step_integrals(self, drag: FloatArray, dt: float, ops: MathOps) -> tuple[Floats, Floats, Floats]:
        """Return the coefficients of an Euler step, which docs/flame.md specifies."""
        return ops.expm1(drag * -dt) + 1, dt, dt * dt / 2

    @override
    def _spawn_due_particles(self, dt: float, wall_dt: float) -> None:
        rows = self._flames.allocator.get_rows_to_process()
        max_spawns_per_row = self._flame_styles.get_field_max("spark_rate") * dt
        if not max_spawns_per_row or not len(rows):
            return
        self._time_until_count -= dt
        batches: list[_SpawnBatch] = []
        for thrusters, index, ops in self._thrusters.iter_batches(rows, max(max_spawns_per_row / 2, 1)):
            accumulator = thrusters.spawn_accumulator[index]
            accumulator += thrusters.spawn_rate[index] * dt
            thrusters.spawn_accumulator[index] = accumulator
            for due_index in ops.select_batches(index, accumulator >= 1):
                batches += self._take_due_spawns(thrusters, due_index, ops)
        if batches:
            if self._time_until_count <= 0:
                self._time_until_count = self._evict_sparks(batches)
            spark_style_indices = self.map_styles(self._flame_styles, _get_spark_style)
            aging_rate = get_aging_rate(dt, wall_dt)
            for batch in batches:
                self._spawn_sparks(*batch, spark_style_indices, aging_rate)

    def _take_due_spawns(
        self, thrusters: ThrusterTable, index: BatchIndex, ops: MathOps
    ) -> list[_SpawnBatch]:
        """Remove the integer part of each accumulator, and return that many spawns."""
        accumulator: FloatArray = thrusters.spawn_accumulator[index] - 1
        if not ops.any(accumulator >= 1):
            thrusters.spawn_accumulator[index] = accumulator
            return [(thrusters, index, accumulator, ops)]
        style = self._flame_styles.get_style(thrusters.flame_style_index[index])
        # The limit scales with the rate, so that it never applies to a frame of normal length.
        limit = style.spark_burst * ops.maximum(thrusters.spawn_rate[index] / _REFERENCE_SPAWN_RATE, 1.0)
        accumulator = ops.minimum(accumulator + 1, limit)
        count = ops.minimum(accumulator, style.max_sparks)
        thrusters.spawn_accumulator[index] = accumulator - ops.floor(accumulator)
        return [
            (thrusters, rows, thrusters.spawn_accumulator[rows] + younger_count, ops)
            for rows, younger_count in ops.repeat_rows(index, ops.truncate(count))
        ]

    def _spawn_sparks(
        self,
        thrusters: ThrusterTable,
        index: BatchIndex,
        interval_count: FloatArray,
        ops: MathOps,
        spark_style_indices: FloatArray,
        aging_rate: float,
    ) -> None:
        """Spawn one spark per row, where the nozzle was when it was due, and advance it to the present."""
        count = ops.count_rows(index)
        style_index = thrusters.flame_style_index[index]
        style = self._flame_styles.get_style(style_index)
        samples = self._sampler.take_samples(count, ops, (style,), isinstance(style, FlameStyle))
        axial_fraction, lateral_offset, velocity, life, size = samples
        age = ops.to_float32(interval_count / thrusters.spawn_rate[index])
        wall_age = age if aging_rate == 1 else age * aging_rate
        scale = thrusters.spark_scale[index]
        direction = thrusters.exhaust_direction[index]
        ship_velocity = ops.to_complex64(thrusters.velocity[index])
        scaled_direction = direction * scale
        velocity = velocity * scaled_direction + ship_velocity * style.spark_inherit

        world_shift = self._environment.world_shift
        nozzle = thrusters.position[index] - world_shift if world_shift else thrusters.position[index]
        anchor, offset = ops.split_high_low(nozzle)
        offset += direction * (axial_fraction * thrusters.flame_length[index])
        offset += lateral_offset * scaled_direction
        offset += ((velocity if aging_rate == 1 else velocity * aging_rate) - ship_velocity) * age

        new_rows = ops.to_index(self.allocate_particles(count))
        sparks = self.get_view(ops)
        sparks.anchor[new_rows] = anchor
        sparks.offset[new_rows] = offset
        sparks.velocity[new_rows] = velocity * ops.exp(wall_age * -style.spark_drag_rate)
        sparks.max_life[new_rows] = life
        sparks.life[new_rows] = life - wall_age
        sparks.size[new_rows] = size * scale
        sparks.color[new_rows] = thrusters.spark_color[index]
        sparks.style_index[new_rows] = ops.take(spark_style_indices, style_index)
        sparks.owner[new_rows] = thrusters.row_number[index]

    def _evict_sparks(self, batches: list[_SpawnBatch]) -> float:
        """Kill the sparks with the least life left of each thruster that `batches` would put over its limit.

        Returns:
            The number of seconds during which no thruster can exceed its `max_sparks`.
        """
        thrusters = self._thrusters
        row_count = thrusters.row_count
        style = self._flame_styles.get_style(thrusters.flame_style_index[:row_count])
        spark_count = self.row_count + sum(ops.count_rows(index) for _, index, _, ops in batches)
        if type(style.max_sparks) is int and (headroom := style.max_sparks - spark_count) > 1:
            # There is room even if one thruster owns every spark.
            return float(_get_time_to_fill(headroom, self._flame_styles.get_field_max("spark_rate")))

        owner = self.owner[: self.row_count]
        is_live = self.life[: self.row_count] > 0
        live_counts = np.bincount((owner - NO_OWNER) * is_live, minlength=row_count + 1)[1:]
        spawning_rows = np.hstack([ops.get_row_numbers(index) for _, index, _, ops in batches])
        excess = live_counts + np.bincount(spawning_rows, minlength=row_count) - style.max_sparks
        is_limited = (thrusters.generation[:row_count] != 0) & (style.max_sparks > 0)
        is_full = is_limited & (excess > 0)
        if len(full := np.flatnonzero(is_full)):
            rows = np.flatnonzero(is_live & (owner != NO_OWNER) & is_full.take(owner))
            sorted_rows = sort_by_owner_and_life(
                rows, owner[rows].astype(np.intp), self.life[rows], row_count
            )
            run_starts = live_counts[full].cumsum() - live_counts[full]
            self.life[sorted_rows[run_starts.repeat(excess[full]) + enumerate_runs(excess[full])]] = 0
        return float(
            np.min(
                _get_time_to_fill(-excess.astype(float), style.spark_rate), where=is_limited, initial=np.inf
            )
        )


def _get_time_to_fill(headroom: Floats, spark_rate: float) -> Floats:
    """Return the shortest time in which a thruster can spawn `headroom` sparks. One may be due already."""
    return (headroom - 1) / (spark_rate * MAX_THROTTLE + 1e-9)


def sort_by_owner_and_life(rows: IntArray, owners: IntArray, life: FloatArray, owner_count: int) -> IntArray:
    """Return the ascending spark `rows`, sorted by owner and then by positive float32 `life`.

    Sorting one packed 63-bit key is several times as fast as `argsort`, and positive floats sort in the order
    of their bit patterns. Above about 10,000 owners, the least significant bits of `life` are dropped.
    """
    row_bits = int(rows[-1]).bit_length()
    life_bits = min(63 - owner_count.bit_length() - row_bits, 31)
    keys = (owners << life_bits | life.view(np.int32) >> (31 - life_bits)) << row_bits | rows
    keys.sort()
    return keys & (1 << row_bits) - 1
