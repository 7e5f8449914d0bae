"""Spawns the sparks of bursts, and keeps them in the reference frame of a burst that moves."""

import math

import numpy as np

from thruster_gl.config.flame import NO_TINT
from thruster_gl.core.array_ops import sample_uniform
from thruster_gl.core.datatypes import IntArray
from thruster_gl.core.ops import GRADIENT_STEPS
from thruster_gl.core.table import ARRAY_OPS
from thruster_gl.limits import MAX_SPARKS, MAX_SPARKS_PER_THRUSTER
from thruster_gl.simulation.burst_pool import DEBRIS_SIZE_EXPONENT, BurstPool
from thruster_gl.simulation.flames import ALPHA_MASK
from thruster_gl.simulation.particle_pool import NO_OWNER, SparkPool
from thruster_gl.simulation.targets import NO_TARGET

_MAX_SPARK_MULTIPLIER = 10.0


class BurstSparkEmitter:
    """The `owner` of a spark is the row of its burst if that moves.

    Attributes:
        pending_rows: The bursts that have started and have not spawned their sparks yet, oldest first.
    """

    def __init__(self, bursts: BurstPool, sparks: SparkPool, rng: np.random.Generator) -> None:
        self.pending_rows: dict[int, None] = {}
        self._bursts = bursts
        self._sparks = sparks
        self._rng = rng

    def emit_pending_sparks(self) -> None:
        """Spawn the sparks of `pending_rows`, in one batch."""
        if self.pending_rows:
            rows = np.array(list(self.pending_rows))
            self.pending_rows = {}
            style_count = self._bursts.styles.get_field_column("sparks")[self._bursts.burst_style_index[rows]]
            multiplier = np.minimum(self._bursts.detail_scale[rows], _MAX_SPARK_MULTIPLIER)
            count = np.minimum(multiplier * style_count, MAX_SPARKS_PER_THRUSTER).astype(np.intp)
            # A call to `Fleet.burst` is checked only for the style's own count.
            rows = rows.repeat(count if self._sparks.row_count + count.sum() <= MAX_SPARKS else style_count)
            if len(rows):
                self._spawn_sparks(rows)

    def apply_parent_motion(self, dt: float) -> None:
        """Add each burst's `step` to its sparks, and undo `dt` seconds of drag on the burst's velocity."""
        bursts, sparks = self._bursts, self._sparks
        if len(rows := np.flatnonzero(sparks.owner[: sparks.row_count] != NO_OWNER)):
            parent_rows = sparks.owner[rows]
            drag = bursts.styles.get_style(bursts.burst_style_index[parent_rows]).spark_drag
            sparks.offset[rows] += bursts.step[parent_rows]
            sparks.velocity[rows] += bursts.velocity[parent_rows] * (1 - drag**dt)
        bursts.step[: bursts.row_count] = 0

    def remap_owners(self, new_rows: IntArray) -> None:
        """Replace each owner with its element of `new_rows`."""
        owner = self._sparks.owner[: self._sparks.row_count]
        owner[:] = new_rows[owner]

    def _spawn_sparks(self, burst_rows: IntArray) -> None:
        """Spawn one spark for each element of `burst_rows`."""
        ops = ARRAY_OPS
        bursts, sparks = self._bursts, self._sparks
        style = bursts.styles.get_style(bursts.burst_style_index[burst_rows])
        new_rows = sparks.allocate_sparks(len(burst_rows))
        samples = sample_uniform(self._rng, len(burst_rows))
        radius = bursts.radius[burst_rows]
        direction = bursts.local_direction[burst_rows] * bursts.rotation[burst_rows]

        is_omnidirectional = direction == 0
        deviation = 2 * samples[0] - 1
        # Densest on the axis
        cone_angle = deviation * (1 + deviation * deviation) * (style.spread * math.pi / 720)
        angle = ops.where(is_omnidirectional, deviation * math.pi, cone_angle)
        outward = ops.angle_to_vector(angle) * ops.where(is_omnidirectional, 1, direction) * radius

        speed, life, size = ops.scale_to_ranges(style.spark_ranges, samples[1:4])
        velocity = outward * speed + bursts.velocity[burst_rows]
        max_life = life * style.seconds
        # It is positive if a delay has elapsed within the update.
        age = np.minimum(np.float32(bursts.clock) - bursts.start_time[burst_rows], max_life)
        sparks.anchor[new_rows] = bursts.anchor[burst_rows]
        sparks.offset[new_rows] = bursts.offset[burst_rows] + outward * style.spark_start + velocity * age
        sparks.velocity[new_rows] = velocity
        sparks.max_life[new_rows] = max_life
        sparks.life[new_rows] = max_life - age
        sparks.size[new_rows] = size * radius / bursts.detail_scale[burst_rows] ** DEBRIS_SIZE_EXPONENT

        color = ops.sample_gradient(style.spark_colors, ops.truncate(samples[4] * GRADIENT_STEPS + 0.5))
        tint = bursts.tint[burst_rows]
        if ops.any(is_tinted := tint != NO_TINT):
            color = ops.where(is_tinted, ops.brighten_color(ops.unpack_color(tint), 90 * samples[4]), color)
        sparks.color[new_rows] = ops.pack_color(color) | np.where(radius > 0, ALPHA_MASK, 0)
        sparks.packed_style[new_rows] = style.packed_spark_style
        is_moving = (bursts.velocity[burst_rows] != 0) | (bursts.target_row[burst_rows] != NO_TARGET)
        sparks.owner[new_rows] = np.where(is_moving, burst_rows, NO_OWNER)
        sparks.drag[new_rows] = style.spark_drag
        sparks.has_cover |= bursts.styles.get_field_max("cover") > 0
