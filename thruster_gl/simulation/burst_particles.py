"""Emits the particles of bursts, and keeps them in the reference frame of a burst that follows a target."""

from typing import Any

from thruster_gl.config.burst import BurstStyle
from thruster_gl.config.flame import NO_TINT
from thruster_gl.core.datatypes import IntArray
from thruster_gl.limits import MAX_SPARKS, MAX_SPARKS_PER_THRUSTER
from thruster_gl.simulation.burst_pool import BurstArguments, BurstPool
from thruster_gl.simulation.flames import ALPHA_MASK
from thruster_gl.simulation.particle_pool import NO_OWNER
from thruster_gl.simulation.particle_spawner import SpawningPool

_MAX_COUNT_SCALE = 10.0


class BurstEmitter:
    """The `owner` of a particle is the row of the burst that it moves with."""

    def __init__(self, bursts: BurstPool, particles: SpawningPool) -> None:
        self._bursts = bursts
        self._particles = particles

    def emit_particles(
        self, rows: int | slice, style: BurstStyle, arguments: BurstArguments, age: Any, owner: int
    ) -> None:
        """Queue the particles of bursts that have just started. Their `offset` is in world space."""
        bursts, index, ops = self._bursts.get_batch(rows)
        particles = self._particles
        position, radius, velocity, direction, tint, _, _ = arguments
        detail_scale, time_scale = bursts.detail_scale[index], bursts.time_scale[index]
        # A call to `Fleet.burst` is checked only for the style's own counts.
        max_count = ops.count_rows(index) * style.particle_count * _MAX_COUNT_SCALE
        has_capacity = particles.row_count + particles.queued_count + max_count <= MAX_SPARKS
        count_scale = ops.minimum(detail_scale, _MAX_COUNT_SCALE if has_capacity else 1.0)
        alpha_bits = (radius > 0) * ALPHA_MASK
        for (
            particle_style,
            count_exponent,
            size_exponent,
            time_exponent,
            is_spark,
            is_tinted,
        ) in style.emissions:
            count: Any = particle_style.count * count_scale**count_exponent
            count = ops.truncate(ops.minimum(count, MAX_SPARKS_PER_THRUSTER) if is_spark else count)
            particles.emit(
                particle_style, count, position, radius, direction, 0j, tint if is_tinted else NO_TINT,
                alpha_bits, age, detail_scale**-size_exponent, time_scale**time_exponent, velocity, owner,
                is_spark,
            )  # fmt: skip

    def apply_owner_motion(self) -> None:
        """Add each burst's `step` to its particles."""
        bursts, particles = self._bursts, self._particles
        particles.flush()
        rows = (particles.owner[: particles.row_count] != NO_OWNER).nonzero()[0]
        particles.offset[rows] += bursts.step.take(particles.owner[rows])
        bursts.step[: bursts.row_count] = 0

    def remap_owners(self, new_rows: IntArray) -> None:
        """Replace each owner with its element of `new_rows`."""
        self._particles.flush()
        owner = self._particles.owner[: self._particles.row_count]
        owner[:] = new_rows.take(owner)
