"""Spawns the sparks of bursts, and keeps them in the reference frame of a burst that moves."""

import numpy as np

from thruster_gl.core.datatypes import IntArray
from thruster_gl.limits import MAX_SPARKS, MAX_SPARKS_PER_THRUSTER
from thruster_gl.simulation.burst_pool import DEBRIS_SIZE_EXPONENT, BurstPool
from thruster_gl.simulation.environment import Environment
from thruster_gl.simulation.particle_pool import NO_OWNER
from thruster_gl.simulation.particle_spawner import SpawningPool
from thruster_gl.simulation.targets import NO_TARGET

_MAX_SPARK_MULTIPLIER = 10.0


class BurstSparkEmitter:
    """The `owner` of a spark is the row of its burst if that moves.

    Attributes:
        pending_rows: The bursts that have started and have not spawned their sparks yet, oldest first.
    """

    def __init__(self, bursts: BurstPool, sparks: SpawningPool, environment: Environment) -> None:
        self.pending_rows: dict[int, None] = {}
        self._bursts = bursts
        self._sparks = sparks
        self._environment = environment

    def emit_pending_sparks(self) -> None:
        """Queue the sparks of `pending_rows` in the particle pool."""
        bursts = self._bursts.scalar_view
        for row in self.pending_rows:
            style = self._bursts.styles.styles[bursts.burst_style_index[row]]
            detail_scale = bursts.detail_scale[row]
            count = int(min(min(detail_scale, _MAX_SPARK_MULTIPLIER) * style.sparks, MAX_SPARKS_PER_THRUSTER))
            # A call to `Fleet.burst` is checked only for the style's own count.
            has_room = self._sparks.row_count + self._sparks.queued_count + count <= MAX_SPARKS
            self._sparks.emit(
                style.spark_style,
                count if has_room else style.sparks,
                bursts.anchor[row] + bursts.offset[row] + self._environment.world_shift,
                bursts.radius[row],
                bursts.local_direction[row] * bursts.rotation[row],
                tint=bursts.tint[row],
                age=self._bursts.clock - bursts.start_time[row],
                size_scale=detail_scale**-DEBRIS_SIZE_EXPONENT,
                carrier_velocity=bursts.velocity[row],
                owner=row if bursts.velocity[row] or bursts.target_row[row] != NO_TARGET else NO_OWNER,
                is_spark=True,
            )
        self.pending_rows.clear()

    def spawn_pending_sparks(self) -> None:
        """Spawn the sparks of `pending_rows` now."""
        self.emit_pending_sparks()
        self._sparks.flush()

    def apply_parent_motion(self) -> None:
        """Add each burst's `step` to its sparks."""
        bursts, sparks = self._bursts, self._sparks
        if len(rows := np.flatnonzero(sparks.owner[: sparks.row_count] != NO_OWNER)):
            sparks.offset[rows] += bursts.step[sparks.owner[rows]]
        bursts.step[: bursts.row_count] = 0

    def remap_owners(self, new_rows: IntArray) -> None:
        """Replace each owner with its element of `new_rows`."""
        owner = self._sparks.owner[: self._sparks.row_count]
        owner[:] = new_rows[owner]
