"""The state of a fleet: adding and removing thrusters within the limits, and the order of an update."""

from collections.abc import Mapping
from typing import Any, Protocol

import numpy as np

from thruster_gl import limits
from thruster_gl.config.flame import FlameStyle
from thruster_gl.config.registry import NO_STYLE, StyleRegistry
from thruster_gl.core.datatypes import IntArray
from thruster_gl.core.ops import BatchIndex, MathOps
from thruster_gl.core.table import Rows, index_to_rows
from thruster_gl.core.validation import make_limit_error
from thruster_gl.simulation import flames
from thruster_gl.simulation.beam_pool import BeamPool
from thruster_gl.simulation.burst_pool import BurstPool
from thruster_gl.simulation.burst_system import BurstSystem
from thruster_gl.simulation.effect_kind import LAYERS, EffectKind, Layer
from thruster_gl.simulation.environment import Environment
from thruster_gl.simulation.flame_system import FlameSystem
from thruster_gl.simulation.flames import ThrusterTable
from thruster_gl.simulation.hull_pool import HullPool
from thruster_gl.simulation.particle_emitter import ParticleEmitter, ParticleStyles
from thruster_gl.simulation.particle_spawner import SpawningPool
from thruster_gl.simulation.spark_pool import SparkPool
from thruster_gl.simulation.targets import TargetTable
from thruster_gl.simulation.trail_system import TrailStyles, TrailSystem

type FlameStyles = FlameStyle | list[FlameStyle]
"""One style for all rows, or one per row."""

_RECLAIM_INTERVAL = 0.25  # seconds
_MAX_RANDOM_PHASE = 100.0  # seconds
_FLOAT32_EPSILON = 2.0**-23  # a bulk read rounds the positions of sprites to float32

_BUDGETS = {
    "flame": ("max_sparks", "MAX_SPARKS", "the total max_sparks of this fleet"),
    "trail": ("max_points", "MAX_TRAIL_POINTS", "the number of trail points in this fleet"),
    "particles": (
        "max_live_count",
        "MAX_PARTICLES",
        "the number of particles that the thrusters can sustain",
    ),
}
"""For each kind of style: a field whose sum over the thrusters is limited, the limit, and that sum's name."""


class ThrusterOwner(Protocol):
    """A subsystem that keeps data of its own for some thrusters, such as their sprites."""

    def update_transforms(self, dt: float, origin_shift: complex) -> None:
        """Estimate the velocities of its thrusters, and set their positions and directions."""

    def sync_position(self, row: int) -> complex:
        """Bring one thruster's transform up to date, and return the point whose velocity is estimated."""

    def on_visibility_changed(self, rows: Rows) -> None:
        """Apply new values of the `visible` attribute."""

    def reclaim_storage(self) -> None:
        """Shrink its storage after the thruster table has shrunk."""

    def remove_orphaned_thrusters(self) -> None:
        """Remove the thrusters whose sprites have been garbage collected."""

    def on_rows_removed(self, rows: Rows) -> None:
        """Discard the data of thrusters that have been removed."""


class Simulation:
    """The thrusters and effects of one fleet. A `rows` argument is an `int` for one thruster.

    Attributes:
        kinds: Every kind of effect, in the order of an update, and of a blend pass within a layer.
        used_kinds: Those of them that are in use.
        frame_token: An object that is replaced in each update.
        has_post_effects: Whether post effects have ever been drawn for this fleet.
    """

    def __init__(self, rng: np.random.Generator) -> None:
        """Create an empty simulation that takes all its random numbers from `rng`."""
        self.owner: ThrusterOwner | None = None
        self.frame_token = object()
        self.has_post_effects = False
        self.environment = environment = Environment()

        self.flames = FlameSystem(environment)
        self.thrusters = self.flames.thrusters
        self.allocator = self.flames.allocator
        self.styles = self.flames.styles
        self.dirty_rows = self.flames.dirty_rows
        burst_rng, spark_rng = rng.spawn(2)
        self.sparks = SparkPool(self.flames, environment, spark_rng)
        self.particle_pools = {layer: SpawningPool(layer, environment, rng.spawn(1)[0]) for layer in LAYERS}
        self.particle_emitter = ParticleEmitter(self.thrusters, self.particle_pools)
        self.trails = TrailSystem(self.flames, environment)
        self.targets = TargetTable()
        self.bursts = BurstSystem(
            BurstPool(self.particle_pools["front"], self.targets, environment, burst_rng)
        )
        self.hulls = HullPool(self.targets, environment, rng.spawn(1)[0])
        self.beams = BeamPool(environment, self.targets, self.bursts.shields, self.particle_pools["front"])
        self.kinds: list[EffectKind] = []
        self.add_kinds(
            self.flames,
            self.sparks,
            self.trails,
            self.hulls,
            self.bursts.shields,
            self.bursts,
            self.beams,  # after the shields that they end on
            *self.particle_pools.values(),  # after every kind that calls `emit`
            self.particle_emitter,
        )

        self._rng = rng
        self._deferred_trail_resets: set[int] = set()
        self._time_until_reclaim = _RECLAIM_INTERVAL
        self._totals = dict.fromkeys(_BUDGETS, 0)
        self._registries: dict[str, StyleRegistry[Any]] = {
            "flame": self.styles,
            "trail": self.trails.styles,
            "particles": self.particle_emitter.styles,
        }

    def add_kinds(self, *kinds: EffectKind) -> None:
        """Append kinds of effect."""
        self.kinds += kinds
        for kind in kinds:
            kind.on_usage_change = self._find_used_kinds
        self._find_used_kinds()

    def _find_used_kinds(self) -> None:
        self.used_kinds = [kind for kind in self.kinds if kind.is_used]
        self._used_pools = [pool for pool in self.particle_pools.values() if pool.is_used]

    # Adding, changing and removing thrusters

    def add_thrusters(self, count: int | None, stored_values: Mapping[str, Any]) -> Any:
        """Add `count` thrusters and return their rows, or with None, add one and return its row."""
        values = dict(stored_values)
        style: FlameStyles = values.pop("style")
        trail: TrailStyles = values.pop("trail")
        particles: ParticleStyles = values.pop("particles")
        self._reserve_limits(1 if count is None else count, style, trail, particles)
        rows = self.allocator.allocate_row() if count is None else self.allocator.allocate_rows(count)
        thrusters, index, ops = self.thrusters.get_batch(rows)
        for name, value in values.items():
            getattr(thrusters, name)[index] = value
        thrusters.row_number[index] = rows
        thrusters.is_active[index] = True
        _reset_opacity(thrusters, index, ops)
        thrusters.trail_style_index[index] = NO_STYLE
        thrusters.particles_style_index[index] = NO_STYLE
        thrusters.min_shield_radius[index] = 0.0
        thrusters.spawn_accumulator[index] = 0.0
        thrusters.spark_alpha_bits[index] = flames.ALPHA_MASK  # as it usually stays, so no spark is rewritten
        # Set now, so that a draw before the first update shows the flame
        thrusters.current_throttle[index] = flames.get_target_throttle(thrusters, index)
        thrusters.flame_style_index[index] = self.styles.register_styles(style)
        self.apply_style_and_phase(rows)
        if "heading" in values:
            self.apply_heading(rows)
        self.sparks.limit_headroom(None if isinstance(style, list) else style)
        if trail is not None:
            self.trails.set_style(rows, trail)
        if particles is not None:
            self.particle_emitter.set_styles(rows, particles)
        return rows

    def remove_thrusters(self, rows: int | IntArray) -> None:
        """Remove live thrusters. Their trails remain, and their sparks follow the style's `sparks_linger`."""
        thrusters, index, ops = self.thrusters.get_batch(rows)
        self._update_totals(0, rows, flame=None, trail=None, particles=None)
        if self.trails.is_used and ops.any(thrusters.trail_style_index[index] != NO_STYLE):
            self.trails.set_style(rows, None)
        if self.particle_emitter.is_used:
            self.particle_emitter.set_styles(rows, None)
        flames.deactivate_thrusters(thrusters, index)
        if not ops.all(thrusters.sparks_linger[index]):
            self.flames.spark_opacity_version += 1
        self.allocator.free_rows(rows)
        if self.owner:
            self.owner.on_rows_removed(index_to_rows(rows))

    def remove_orphaned_thrusters(self) -> None:
        """Remove the thrusters whose sprites have been garbage collected."""
        if self.owner:
            self.owner.remove_orphaned_thrusters()

    def set_flame_style(self, rows: int | BatchIndex, style: FlameStyles) -> None:
        """Replace the flame style of thrusters."""
        self.styles.check_limit(style, lambda: self.flames.find_style_indices(rows))
        self._update_totals(len(index_to_rows(rows)), rows, flame=style)
        self.thrusters.flame_style_index[rows] = self.styles.register_styles(style)
        self.flames.thrust_allocator.version = object()
        self.apply_style_and_phase(rows)
        self.sparks.limit_headroom(None)

    def set_trail_style(self, rows: int | BatchIndex, trail: TrailStyles) -> None:
        """Replace the trail style of thrusters."""
        self.trails.check_style_count(trail, replaced_rows=rows)
        self._update_totals(len(index_to_rows(rows)), rows, trail=trail)
        self.trails.set_style(rows, trail)

    def set_particle_style(self, rows: int | BatchIndex, particles: ParticleStyles) -> None:
        """Replace the particle style of thrusters."""
        self.particle_emitter.check_styles(particles, replaced_rows=rows)
        self._update_totals(len(index_to_rows(rows)), rows, particles=particles)
        self.particle_emitter.set_styles(rows, particles)

    def apply_visibility(self, rows: int | BatchIndex) -> None:
        """Update the opacity of thrusters after a write to `visible`."""
        thrusters, index, ops = self.thrusters.get_batch(rows)
        _reset_opacity(thrusters, index, ops)
        if self.owner:
            self.owner.on_visibility_changed(index_to_rows(rows))
        self.dirty_rows.mark_rows(rows)

    def reset_trails(self, rows: int | IntArray) -> None:
        """End the ribbons of thrusters that have teleported, and exclude the teleport from their velocity.

        For a thruster that has not moved yet, the next update does so again.
        """
        thrusters = self.thrusters.scalar_view
        for row in map(int, index_to_rows(rows)):
            is_attached = thrusters.is_attached[row]
            position = (
                self.owner.sync_position(row) if self.owner and is_attached else thrusters.position[row]
            )
            if abs(position - thrusters.last_position[row]) <= abs(position) * _FLOAT32_EPSILON:
                self._deferred_trail_resets.add(row)
            thrusters.last_position[row] = position
        self.trails.restart_ribbons(rows)

    def apply_heading(self, rows: int | BatchIndex) -> None:
        """Update the exhaust direction of thrusters after a write to `heading`."""
        for thrusters, index, ops in self.thrusters.iter_batches(index_to_rows(rows)):
            thrusters.exhaust_direction[index] = -ops.angle_to_vector(thrusters.heading[index])

    def apply_style_and_phase(self, rows: int | BatchIndex) -> None:
        """Update the columns that derive from the style and `phase`. A NaN phase becomes a random one."""
        for thrusters, index, ops in self.thrusters.iter_batches(index_to_rows(rows)):
            for unset in ops.select_batches(index, ops.isnan(thrusters.phase[index])):
                sample = (
                    self._rng.random() if isinstance(unset, int) else self._rng.random(ops.count_rows(unset))
                )
                thrusters.phase[unset] = sample * _MAX_RANDOM_PHASE
            style_index = thrusters.flame_style_index[index]
            style = self.styles.get_style(style_index)
            thrusters.style_index[index] = style_index
            thrusters.sparks_linger[index] = style.sparks_linger
            flames.set_wave_phases(thrusters, index, style, ops)
        self.dirty_rows.mark_rows(rows)

    # Limits

    def check_thruster_count(self, added_count: int) -> None:
        """Raise `ValueError` if `added_count` more thrusters would exceed the limit."""
        if (total := self.allocator.live_count + added_count) > limits.MAX_THRUSTERS:
            raise make_limit_error("the number of thrusters", total, "MAX_THRUSTERS", limits.MAX_THRUSTERS)

    def _reserve_limits(
        self, count: int, style: FlameStyles, trail: TrailStyles, particles: ParticleStyles
    ) -> None:
        """Count new thrusters toward every limit, or raise `ValueError` and change nothing."""
        self.remove_orphaned_thrusters()
        if self.allocator.pending_free_count > 256 + self.allocator.live_count // 4:
            self.reclaim_storage()  # a paused game makes no update that would do it
        self.check_thruster_count(count)
        self.styles.check_limit(style, lambda: self.flames.find_style_indices(slice(0)))
        if particles is not None:
            self.particle_emitter.check_styles(particles, replaced_rows=slice(0))
        if trail is not None:
            self.trails.check_style_count(trail, replaced_rows=slice(0))
        self._update_totals(count, None, flame=style, trail=trail, particles=particles)

    def _update_totals(self, count: int, replaced_rows: int | BatchIndex | None, **styles: object) -> None:
        """Count `count` thrusters with `styles` in place of others, or only raise `ValueError`."""
        totals = self._totals.copy()
        for kind, style in styles.items():
            field, limit_name, quantity = _BUDGETS[kind]
            if replaced_rows is not None and totals[kind]:
                style_indices = getattr(self.thrusters, f"{kind}_style_index")[replaced_rows]
                totals[kind] -= self._registries[kind].sum_field(field, style_indices)
            if isinstance(style, list):
                totals[kind] += sum(getattr(item, field, 0) for item in style)
            else:
                totals[kind] += count * getattr(style, field, 0)
            if totals[kind] > (limit := getattr(limits, limit_name)):
                raise make_limit_error(quantity, totals[kind], limit_name, limit)
        self._totals = totals

    # The frame

    def update(self, dt: float, wall_dt: float) -> None:
        """Advance flames and spawning by `dt` seconds, and age sparks, trails and bursts by `wall_dt`."""
        environment = self.environment
        environment.time += dt
        self.frame_token = object()
        if self._deferred_trail_resets:
            self._apply_deferred_trail_resets()
        if self.owner:
            self.owner.update_transforms(dt, environment.origin_shift)
        self.targets.refresh_targets()
        for pool in self._used_pools:
            pool.flush()  # these particles started before this update
        for kind in self.used_kinds:
            kind.update(dt, wall_dt)
        if dt:
            environment.origin_shift = 0j
        self._time_until_reclaim -= max(dt, wall_dt)
        if self._time_until_reclaim <= 0:
            self.reclaim_storage()

    def flush(self) -> None:
        """Apply pending writes and calls without advancing time."""
        for kind in self.used_kinds:
            kind.flush()

    def get_visible_kinds(self, layer: Layer) -> list[EffectKind]:
        """Return the kinds of `layer` that may have something to draw."""
        return [kind for kind in self.used_kinds if kind.layer == layer and not kind.is_empty()]

    def shift_effects(self, displacement: complex) -> None:
        """Move everything but the thrusters."""
        self.environment.world_shift += displacement
        self.environment.origin_shift += displacement
        self.targets.shift(displacement)
        for kind in self.kinds:
            kind.shift(displacement)

    def reset_effects(self) -> None:
        """Remove everything but the thrusters."""
        self.thrusters.spawn_accumulator[:] = 0
        self.flush()  # so that the random sequence does not depend on whether particles were read
        for kind in reversed(self.kinds):  # particles first, because they refer to their emitters
            kind.reset()

    def reclaim_storage(self) -> None:
        """Free the rows and style indices that are no longer used."""
        self._time_until_reclaim = _RECLAIM_INTERVAL
        self.flush()
        if self.allocator.pending_free_count:
            self.sparks.clear_removed_owners()
            self.flames.reclaim_rows()
            if self.owner:
                self.owner.reclaim_storage()
        for kind in self.used_kinds:
            kind.reclaim_storage()
        self.targets.reclaim_storage()

    def _apply_deferred_trail_resets(self) -> None:
        rows = np.array(sorted(self._deferred_trail_resets), np.intp)
        self.reset_trails(rows[self.thrusters.generation.take(rows, mode="clip") != 0])
        self._deferred_trail_resets.clear()


def _reset_opacity(thrusters: ThrusterTable, index: BatchIndex, ops: MathOps) -> None:
    """Set `opacity` from `visible` alone. The owner then applies the alpha of sprites and lists."""
    thrusters.opacity[index] = ops.where(thrusters.visible[index] == 0, 0, 255)
