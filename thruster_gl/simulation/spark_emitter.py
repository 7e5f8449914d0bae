"""Spawns the sparks of a fleet's thrusters, and keeps each thruster within its `max_sparks`."""

import numpy as np

from thruster_gl.config.flame import FlameStyle
from thruster_gl.core.array_ops import enumerate_runs
from thruster_gl.core.datatypes import FloatArray, IntArray
from thruster_gl.core.ops import BatchIndex, Floats, MathOps
from thruster_gl.simulation.flame_system import FlameSystem
from thruster_gl.simulation.flames import MAX_THROTTLE, ThrusterTable
from thruster_gl.simulation.particle_pool import NO_OWNER, SparkPool

type _SpawnBatch = tuple[ThrusterTable, BatchIndex, IntArray | int, MathOps]
"""Thrusters that spawn one spark each, with the number of their younger sparks in the same update."""

_MAX_AGING_RATE = 1e12  # wall seconds per simulation second, so that float32 cannot overflow
_REFERENCE_SPAWN_RATE = FlameStyle.spark_rate


class SparkEmitter:
    """Spawns the sparks of all thrusters."""

    def __init__(self, flames: FlameSystem, sparks: SparkPool, rng: np.random.Generator) -> None:
        self._flames = flames
        self._thrusters = flames.thrusters
        self._styles = flames.styles
        self._sparks = sparks
        self._rng = rng
        self._spark_opacity_version = 0
        self._time_until_count = 0.0  # no thruster can exceed `max_sparks` sooner, so no sparks need counting

    def limit_headroom(self, style: FlameStyle | None) -> None:
        """Record that a thruster with `style` has been added. None means that any thruster may be full."""
        seconds = 0.0 if style is None else float(_get_time_to_fill(style.max_sparks, style.spark_rate))
        self._time_until_count = min(self._time_until_count, seconds)

    def flush(self) -> None:
        """Apply any change of the thrusters' opacity to their live sparks."""
        if self._spark_opacity_version != self._flames.spark_opacity_version:
            self._spark_opacity_version = self._flames.spark_opacity_version
            self._sparks.copy_owner_opacity(self._thrusters)

    def emit_particles(self, dt: float, wall_dt: float) -> None:
        """Spawn the sparks that the thrusters emit in `dt` seconds."""
        rows = self._flames.allocator.get_rows_to_process()
        if not dt or not len(rows):
            return
        max_spawns_per_row = self._styles.get_field_max("spark_rate") * dt
        batches: list[_SpawnBatch] = []
        for thrusters, index, ops in self._thrusters.iter_batches(rows, max(max_spawns_per_row, 1)):
            accumulator = thrusters.spawn_accumulator[index]
            accumulator += thrusters.spawn_rate[index] * dt
            thrusters.spawn_accumulator[index] = accumulator
            for due_index in ops.select_batches(index, accumulator >= 1):
                batches += self._take_due_spawns(thrusters, due_index, ops)

        self._time_until_count -= dt
        if batches and self._time_until_count <= 0:
            self._time_until_count = self._evict_sparks(batches)
        for batch in batches:
            self._spawn_sparks(*batch, min(wall_dt / dt, _MAX_AGING_RATE))

    def _take_due_spawns(
        self, thrusters: ThrusterTable, index: BatchIndex, ops: MathOps
    ) -> list[_SpawnBatch]:
        """Remove the integer part of each accumulator, and return that many spawns."""
        accumulator: FloatArray = thrusters.spawn_accumulator[index]
        if not ops.any(accumulator >= 2):
            thrusters.spawn_accumulator[index] = accumulator - 1
            return [(thrusters, index, 0, ops)]
        style = self._styles.get_style(thrusters.flame_style_index[index])
        # The limit scales with the rate, so that it never applies to a frame of normal length.
        limit = style.spark_burst * ops.maximum(thrusters.spawn_rate[index] / _REFERENCE_SPAWN_RATE, 1.0)
        accumulator = ops.minimum(accumulator, limit)
        due_count = ops.floor(accumulator)
        thrusters.spawn_accumulator[index] = accumulator - due_count
        spawn_count = ops.truncate(ops.minimum(due_count, style.max_sparks))
        return [(thrusters, *batch, ops) for batch in ops.repeat_rows(index, spawn_count)]

    def _spawn_sparks(
        self,
        thrusters: ThrusterTable,
        index: BatchIndex,
        younger_count: IntArray | int,
        ops: MathOps,
        aging_rate: float,
    ) -> None:
        """Spawn one spark per row, where the nozzle was when it was due, and advance it to the present."""
        pool = self._sparks
        count = ops.count_rows(index)
        style = self._styles.get_style(thrusters.flame_style_index[index])
        samples = ops.scale_to_ranges(style.spark_ranges, ops.sample_uniform(self._rng, count))
        axial_fraction, lateral_offset, lateral_speed, life, size = samples
        age = ops.to_float32(
            (thrusters.spawn_accumulator[index] + younger_count) / thrusters.spawn_rate[index]
        )
        wall_age = age if aging_rate == 1 else age * aging_rate
        scale = thrusters.spark_scale[index]
        direction = thrusters.exhaust_direction[index]
        scaled_direction = direction * scale
        ship_velocity = ops.to_complex64(thrusters.velocity[index])
        velocity = ops.make_vector(style.spark_drift, lateral_speed) * scaled_direction
        velocity += ship_velocity * style.spark_inherit

        nozzle = (
            thrusters.position[index] - pool.world_shift if pool.world_shift else thrusters.position[index]
        )
        anchor, offset = ops.split_high_low(nozzle)
        offset += direction * ops.make_vector(
            axial_fraction * thrusters.flame_length[index], lateral_offset * (1 - axial_fraction) * scale
        )
        offset += velocity * wall_age - ship_velocity * age

        new_rows = ops.to_index(pool.allocate_sparks(count))
        sparks = pool.get_view(ops)
        sparks.anchor[new_rows] = anchor
        sparks.offset[new_rows] = offset
        sparks.velocity[new_rows] = velocity * ops.power(style.spark_drag, wall_age)
        sparks.max_life[new_rows] = life
        sparks.life[new_rows] = life - wall_age
        sparks.size[new_rows] = size * scale
        sparks.color[new_rows] = thrusters.spark_color[index]
        sparks.packed_style[new_rows] = style.packed_spark_style
        sparks.owner[new_rows] = thrusters.row_number[index]
        sparks.drag[new_rows] = style.spark_drag
        pool.has_cover |= self._styles.get_field_max("cover") > 0

    def _evict_sparks(self, batches: list[_SpawnBatch]) -> float:
        """Kill the sparks with the least life left of each thruster that `batches` would put over its limit.

        Returns:
            The number of seconds during which no thruster can exceed its `max_sparks`.
        """
        thrusters = self._thrusters
        sparks = self._sparks
        row_count = thrusters.row_count
        style = self._styles.get_style(thrusters.flame_style_index[:row_count])
        spawn_count = sum(ops.count_rows(index) for _, index, _, ops in batches)
        if (
            type(style.max_sparks) is int
            and (headroom := style.max_sparks - sparks.row_count - spawn_count) > 1
        ):
            # There is room even if one thruster owns every spark.
            return float(_get_time_to_fill(headroom, self._styles.get_field_max("spark_rate")))

        owner = sparks.owner[: sparks.row_count]
        is_live = sparks.life[: sparks.row_count] > 0
        live_counts = np.bincount((owner - NO_OWNER) * is_live, minlength=row_count + 1)[1:]
        spawning_rows = np.hstack([ops.get_row_numbers(index) for _, index, _, ops in batches])
        excess = live_counts + np.bincount(spawning_rows, minlength=row_count) - style.max_sparks
        is_limited = (thrusters.generation[:row_count] != 0) & (style.max_sparks > 0)
        is_full = is_limited & (excess > 0)
        if len(full := np.flatnonzero(is_full)):
            rows = np.flatnonzero(is_live & (owner != NO_OWNER) & is_full.take(owner))
            sorted_rows = sort_by_owner_and_life(
                rows, owner[rows].astype(np.intp), sparks.life[rows], row_count
            )
            run_starts = live_counts[full].cumsum() - live_counts[full]
            sparks.life[sorted_rows[run_starts.repeat(excess[full]) + enumerate_runs(excess[full])]] = 0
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
