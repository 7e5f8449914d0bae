"""Emits the `particles` of thrusters, and keeps a fleet's particles within the limits."""

from collections.abc import Mapping
from typing import override

import numpy as np

from thruster_gl.config.particle import ParticleStyle
from thruster_gl.config.registry import NO_STYLE, StyleRegistry
from thruster_gl.core.datatypes import FloatArray, IntArray
from thruster_gl.core.ops import EPSILON, BatchIndex, MathOps
from thruster_gl.core.table import Rows, find_rows
from thruster_gl.core.validation import make_limit_error
from thruster_gl.limits import MAX_PARTICLES
from thruster_gl.simulation.effect_kind import EffectKind, Layer
from thruster_gl.simulation.flames import ThrusterTable
from thruster_gl.simulation.particle_pool import get_aging_rate
from thruster_gl.simulation.particle_spawner import SpawningPool

type ParticleStyles = ParticleStyle | list[ParticleStyle | None] | None
"""One optional style for all rows, or one per row."""


class ParticleEmitter(EffectKind):
    """Spawns into `pools`, so it is updated after them. It draws nothing itself.

    Attributes:
        styles: The styles of the thrusters.
    """

    record_dtypes = ()
    shaders = ()

    def __init__(self, thrusters: ThrusterTable, pools: Mapping[Layer, SpawningPool]) -> None:
        self.styles = StyleRegistry[ParticleStyle]()
        self.is_used = False
        self._thrusters = thrusters
        self._pools = pools
        self._rows: dict[SpawningPool, Rows] | None = {}  # of the emitting thrusters; None after a change

    def check_emission(self, style: ParticleStyle, count: int) -> None:
        """Raise `ValueError` if `count` more particles of `style` would exceed a limit."""
        pool = self._pools[style.layer]
        pool.styles.check_limit(style, pool.find_style_indices)
        if (total := self._count_particles(count)) > MAX_PARTICLES:
            raise make_limit_error("the number of particles", total, "MAX_PARTICLES", MAX_PARTICLES)

    def check_styles(self, styles: ParticleStyles, replaced_rows: int | BatchIndex) -> None:
        """Raise `ValueError` if `styles`, in place of others, are too many, or their textures do not fit."""
        self.styles.check_limit(styles, lambda: np.delete(self._get_style_indices(), replaced_rows))
        for style in styles if isinstance(styles, list) else [styles]:
            if style and style.texture_data:
                self._pools[style.layer].styles.register_style(style)

    def set_styles(self, rows: int | BatchIndex, styles: ParticleStyles) -> None:
        """Replace the styles of thrusters, after `check_styles`."""
        self._thrusters.particles_style_index[rows] = self.styles.register_styles(styles)
        self._thrusters.particle_direction[rows] = 0j
        self._rows = None
        self.is_used = True

    @override
    def update(self, dt: float, wall_dt: float) -> None:
        if not dt or not self.styles.styles:
            return
        # They pile up without limit while the wall clock stands still.
        if wall_dt < dt and self._count_particles(0) > MAX_PARTICLES:
            return
        if self._rows is None:
            indices = self._get_style_indices()
            self._rows = {
                pool: find_rows(self._map_styles(pool)[indices] != NO_STYLE) for pool in self._pools.values()
            }
        for pool, rows in self._rows.items():
            for batch in self._thrusters.iter_batches(rows):
                self._emit_particles(pool, batch, dt, wall_dt)
            pool.flush()

    @override
    def reset(self) -> None:
        self._thrusters.particle_accumulator[:] = 0

    @override
    def reclaim_storage(self) -> None:
        if self.styles.styles and self.styles.remove_unused_styles(self._get_style_indices()):
            for pool in self._pools.values():
                self._map_styles(pool)

    def _get_style_indices(self) -> IntArray:
        return self._thrusters.particles_style_index[: self._thrusters.row_count]

    def _count_particles(self, added_count: int) -> int:
        """Return `added_count` plus the live particles, or an upper bound that is within the limit."""
        pools = self._pools.values()
        total = added_count + sum([pool.row_count + pool.queued_count for pool in pools])
        if total > MAX_PARTICLES:
            total -= sum(pool.row_count - len(pool.get_live_rows()) for pool in pools)
        return total

    def _map_styles(self, pool: SpawningPool) -> FloatArray:
        return pool.map_styles(self.styles, lambda style: style if style.layer == pool.layer else None)

    def _emit_particles(
        self, pool: SpawningPool, batch: tuple[ThrusterTable, BatchIndex, MathOps], dt: float, wall_dt: float
    ) -> None:
        """Spawn each particle where the nozzle was, and along the direction that it had, when it was due."""
        thrusters, index, ops = batch
        style_index = thrusters.particles_style_index[index]
        style = self.styles.get_style(style_index)
        rate = thrusters.current_throttle[index] * style.rate * (thrusters.opacity[index] > 0)
        accumulator: FloatArray = thrusters.particle_accumulator[index] + rate * dt
        due_count = ops.floor(accumulator + 1e-9)
        accumulator = ops.maximum(accumulator - due_count, 0.0)
        thrusters.particle_accumulator[index] = accumulator
        direction = thrusters.exhaust_direction[index]
        if ops.any(due_count > 0):
            aging_rate = get_aging_rate(dt, wall_dt)
            # After a long update, most of those that were due have already died.
            count = ops.minimum(due_count, rate * style.max_lifetime / max(aging_rate, 1) + 1)
            interval = ops.minimum(1 / (rate + EPSILON), dt)
            age = ops.minimum(accumulator / (rate + EPSILON), dt)  # of the youngest
            turn = thrusters.particle_direction[index] * direction.conjugate()
            turn_rate = ops.get_angle(turn + EPSILON) / dt
            velocity = thrusters.velocity[index]
            pool.emit(
                style,
                ops.truncate(count),
                thrusters.position[index] - velocity * age,
                thrusters.radius[index],
                direction * ops.make_rotation(turn_rate * age),
                tint=thrusters.color[index],
                alpha_bits=thrusters.alpha_bits[index],
                age=age * aging_rate,
                carrier_velocity=velocity * style.inherit_velocity,
                steps=(interval * aging_rate, -velocity * interval, turn_rate * interval),
                style_index=ops.take(self._map_styles(pool), style_index),
            )
        thrusters.particle_direction[index] = direction
