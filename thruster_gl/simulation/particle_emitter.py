"""Emits the `particles` of thrusters, and keeps a fleet's particles within the limits."""

from collections.abc import Mapping
from typing import override

from thruster_gl.config.particle import ParticleStyle
from thruster_gl.config.registry import NO_STYLE, StyleRegistry
from thruster_gl.core.datatypes import FloatArray, IntArray
from thruster_gl.core.ops import EPSILON, BatchIndex, MathOps
from thruster_gl.core.table import Rows, find_rows
from thruster_gl.core.validation import make_limit_error
from thruster_gl.limits import MAX_PARTICLES
from thruster_gl.simulation.effect_kind import EffectKind, Layer
from thruster_gl.simulation.flames import MAX_THROTTLE, ThrusterTable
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
        self._steady_count = 0  # the sum over the thrusters
        self._rows: dict[Layer, Rows] | None = {}  # of the thrusters that emit; None after a change

    def check_emission(self, style: ParticleStyle, count: int) -> None:
        """Raise `ValueError` if `count` more particles of `style` would exceed a limit."""
        pool = self._pools[style.layer]
        pool.styles.check_limit(style, pool.find_style_indices)
        if (total := self._count_particles(count)) > MAX_PARTICLES:
            raise make_limit_error(
                "the number of particles in this fleet", total, "MAX_PARTICLES", MAX_PARTICLES
            )

    def check_styles(self, styles: ParticleStyles, count: int, replaced_rows: int | BatchIndex) -> None:
        """Raise `ValueError` if `count` thrusters with `styles`, in place of others, would exceed a limit."""
        self.styles.check_limit(styles, lambda: self._find_style_indices(replaced_rows))
        style_list = styles if isinstance(styles, list) else [styles]
        added = sum(style.steady_count for style in style_list if style) * (count // max(len(style_list), 1))
        replaced = self._sum_steady_counts(replaced_rows)
        if (total := int((self._steady_count + added - replaced) * MAX_THROTTLE)) > MAX_PARTICLES:
            quantity = "the number of particles that this fleet's thrusters can keep alive"
            raise make_limit_error(quantity, total, "MAX_PARTICLES", MAX_PARTICLES)
        for style in {id(style): style for style in style_list if style and style.texture_data}.values():
            self._pools[style.layer].styles.register_style(style)  # its texture may not fit

    def set_styles(self, rows: int | BatchIndex, styles: ParticleStyles) -> None:
        """Replace the styles of thrusters, after `check_styles`."""
        thrusters, index, _ = self._thrusters.get_batch(rows)
        new_indices = self.styles.register_styles(styles)
        self._steady_count -= self._sum_steady_counts(rows)
        thrusters.particles_style_index[index] = new_indices
        self._steady_count += self._sum_steady_counts(rows)
        thrusters.particle_direction[index] = 0j
        self._rows = None
        self.is_used = True

    @override
    def update(self, dt: float, wall_dt: float) -> None:
        if not dt or not self.styles.styles:
            return
        if self._rows is None:
            style_indices = self._find_style_indices(slice(0))
            masks = {
                layer: self._map_styles(pool)[style_indices] != NO_STYLE
                for layer, pool in self._pools.items()
            }
            self._rows = {layer: find_rows(mask) for layer, mask in masks.items() if mask.any()}
        # They pile up without limit while the wall clock stands still.
        if wall_dt < dt and self._count_particles(self._steady_count) > MAX_PARTICLES:
            return
        for layer, rows in self._rows.items():
            for batch in self._thrusters.iter_batches(rows):
                self._emit_particles(self._pools[layer], *batch, dt, get_aging_rate(dt, wall_dt))
            self._pools[layer].flush()

    @override
    def reset(self) -> None:
        self._thrusters.particle_accumulator[:] = 0

    @override
    def reclaim_storage(self) -> None:
        if self.styles.styles and self.styles.remove_unused_styles(self._find_style_indices(slice(0))):
            for pool in self._pools.values():
                self._map_styles(pool)

    @override
    def is_empty(self) -> bool:
        return True

    def _find_style_indices(self, excluded_rows: int | BatchIndex) -> IntArray:
        """Return the style index of each row. It is `NO_STYLE` for `excluded_rows` and for free rows."""
        style_indices = self._thrusters.particles_style_index[: self._thrusters.row_count].copy()
        style_indices[excluded_rows] = NO_STYLE
        return style_indices

    def _sum_steady_counts(self, rows: int | BatchIndex) -> int:
        thrusters, index, _ = self._thrusters.get_batch(rows)
        style_indices = thrusters.particles_style_index[index]
        return self.styles.sum_field("steady_count", style_indices) if self.styles.styles else 0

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
        self,
        pool: SpawningPool,
        thrusters: ThrusterTable,
        index: BatchIndex,
        ops: MathOps,
        dt: float,
        aging_rate: float,
    ) -> None:
        """Spawn each particle where the nozzle was, and along the direction that it had, when it was due."""
        style_index = thrusters.particles_style_index[index]
        style = self.styles.get_style(style_index)
        rate = thrusters.current_throttle[index] * style.rate * (thrusters.opacity[index] > 0)
        accumulator: FloatArray = thrusters.particle_accumulator[index] + rate * dt
        due_count = ops.floor(accumulator + 1e-9)
        accumulator = ops.maximum(accumulator - due_count, 0.0)
        thrusters.particle_accumulator[index] = accumulator
        direction = thrusters.exhaust_direction[index]
        if ops.any(due_count > 0):
            # After a long update, most of those that were due have already died.
            count = ops.minimum(due_count, rate * style.max_lifetime / max(aging_rate, 1) + 1)
            interval = ops.minimum(1 / (rate + EPSILON), dt)
            age = ops.minimum(accumulator / (rate + EPSILON), dt)  # of the youngest
            turn_rate = (
                ops.get_angle(thrusters.particle_direction[index] * direction.conjugate() + EPSILON) / dt
            )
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
