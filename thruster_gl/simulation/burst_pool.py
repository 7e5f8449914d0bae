"""The bursts that have started: their vertex records, their motion and their particles."""

from typing import Any, NamedTuple

import numpy as np

from thruster_gl.config.burst import BurstStyle
from thruster_gl.config.flame import NO_TINT
from thruster_gl.config.registry import StyleRegistry
from thruster_gl.core.datatypes import IntArray
from thruster_gl.core.scalar_ops import split_high_low
from thruster_gl.core.table import Rows, Table, column, find_rows
from thruster_gl.limits import MAX_SPARKS, MAX_SPARKS_PER_THRUSTER
from thruster_gl.simulation.environment import MAX_TIME_STEP, Environment
from thruster_gl.simulation.flames import ALPHA_MASK, RGB_MASK
from thruster_gl.simulation.particle_pool import NO_OWNER
from thruster_gl.simulation.particle_spawner import SpawningPool
from thruster_gl.simulation.shader import ADDITIVE_PASS, OVERLAY_PASS, get_blended_passes
from thruster_gl.simulation.targets import NO_TARGET, TargetTable

_MAX_COUNT_SCALE = 10.0
_WIND_RAMP_AGES = (0.2, 0.6)  # the normalized ages between which a fireball's wind weight rises to 1

BLENDED_PASSES = OVERLAY_PASS | ADDITIVE_PASS
"""The blend passes of the shaders of bursts and shields."""
CIRCLE = 1 + 1j
"""The `semi_axes` of a circular shield."""


class BurstArguments(NamedTuple):
    """The validated arguments of `Fleet.burst`. Each is a number, or an array with one per burst."""

    offset: Any  # on the burst's target, or without one, from the world's origin
    radius: Any
    velocity: Any
    direction: Any  # a unit vector in world space, or 0 for all directions
    tint: Any  # a packed color, or NO_TINT
    facing: Any  # the direction of the target's nose, in its local space
    semi_axes: Any  # of a shield, in radii


class BurstPool(Table):
    """One row per burst, in drawing order. Its image is a function of its age, so few rows ever change.

    The `owner` of a particle is the row of its burst, if that moves.

    Attributes:
        styles: The styles of the bursts, including the delayed ones.
        clock: The current time. `remove_ended_bursts` rebases it to 0, so that float32 stays accurate.
        launches: For each burst with a velocity that has started on a target since the last update: its row,
            the target's row, and the target's position at that time.
    """

    burst_style_index = column(np.intp)
    step = column(np.complex64)  # a displacement that its particles have not received yet
    target_row = column(np.intp)  # of the target that it follows, or NO_TARGET
    local_offset = column(np.complex128)  # on that target

    # The inputs of burst_common.glsl
    anchor = column(np.complex64, "burst")
    offset = column(np.complex64, "burst")  # the burst starts at `anchor + offset + world_shift`
    velocity = column(np.complex64, "burst")
    rotation = column(np.complex64, "burst")  # from local to world space, as a unit vector
    local_direction = column(np.complex64, "burst")  # a unit vector, or 0 for all directions
    start_time = column(np.float32, "burst")
    time_scale = column(np.float32, "burst")  # multiplies the duration of the fireball
    radius = column(np.float32, "burst")
    detail_scale = column(np.float32, "burst")  # the radius over the style's `detail_radius`; at least 1
    seed = column(np.float32, "burst")
    color = column(np.uint32, "burst")  # opaque if it replaces the style's colors
    style_index = column(np.float32, "burst")

    def __init__(
        self,
        particles: SpawningPool,
        targets: TargetTable,
        environment: Environment,
        rng: np.random.Generator,
    ) -> None:
        super().__init__()
        self.styles = StyleRegistry[BurstStyle]()
        self.clock = 0.0
        self.launches: list[tuple[int, int, complex]] = []
        self.targets = targets
        self.environment = environment
        self.particles = particles
        self._rng = rng
        self._following_rows: Rows | None = ()  # None if it is out of date

    def get_normalized_age(self, rows: Any, time_ago: float = 0.0) -> Any:
        """Return the age that one burst or many had `time_ago`, as a fraction of `seconds`."""
        bursts, index, _ = self.get_batch(rows)
        style = self.styles.get_style(bursts.burst_style_index[index])
        return (self.clock - time_ago - bursts.start_time[index]) / style.seconds

    def get_blend_passes(self, *names: str) -> int:
        """Return the blend passes that the styles with any of these fields above 0 need."""
        styles = self.styles.styles.values()
        return get_blended_passes(OVERLAY_PASS, (s for name in names for s in styles if getattr(s, name)))

    def add_bursts(self, count: int | None, position: Any, velocity: Any) -> Any:
        """Add `count` rows from arrays, or for None one row from scalars. Return their index."""
        first_row = self.row_count
        self.resize(first_row + (1 if count is None else count))
        bursts, index, ops = self.get_batch(first_row if count is None else slice(first_row, self.row_count))
        bursts.anchor[index], bursts.offset[index] = ops.split_high_low(
            position - self.environment.world_shift
        )
        bursts.velocity[index] = velocity
        bursts.rotation[index] = 1
        bursts.step[index] = 0
        bursts.target_row[index] = NO_TARGET
        bursts.seed[index] = self._rng.random(count)
        return index

    def follow_target(self, row: int, target_row: int, local_offset: complex) -> complex:
        """Keep a burst at `local_offset` on a target from the next update on, and return its position now."""
        bursts = self.scalar_view
        if bursts.target_row[row] == NO_TARGET:
            self._following_rows = None
        bursts.target_row[row] = target_row
        bursts.local_offset[row] = local_offset
        bursts.rotation[row] = self.targets.scalar_view.rotation[target_row]
        position: complex = bursts.anchor[row] + bursts.offset[row]
        bursts.anchor[row], bursts.offset[row] = split_high_low(position)
        return position + self.environment.world_shift

    def start_bursts(
        self, rows: int | slice, style_index: int, arguments: BurstArguments, age: Any, origin: Any, axis: Any
    ) -> None:
        """Start new rows or restart a shield's, and emit their particles from `origin` along `axis`."""
        bursts, index, ops = self.get_batch(rows)
        _, radius, _, direction, tint, _, _ = arguments
        style, particles = self.styles.styles[style_index], self.particles
        detail_scale, time_scale = style.get_scales(radius / self.environment.unit, ops)
        bursts.burst_style_index[index] = style_index
        bursts.style_index[index] = style_index
        bursts.start_time[index] = self.clock - age
        bursts.radius[index] = radius
        bursts.detail_scale[index] = detail_scale
        bursts.time_scale[index] = time_scale
        bursts.local_direction[index] = direction / bursts.rotation[index]
        bursts.color[index] = (tint & RGB_MASK) + (tint != NO_TINT) * ALPHA_MASK

        # A call to `Fleet.burst` is checked only for the style's own counts.
        max_count = ops.count_rows(index) * style.particle_count * _MAX_COUNT_SCALE
        has_capacity = particles.row_count + particles.queued_count + max_count <= MAX_SPARKS
        count_scale = ops.minimum(detail_scale, _MAX_COUNT_SCALE if has_capacity else 1.0)
        velocity = bursts.velocity[index]
        is_moving = (velocity != 0) | (bursts.target_row[index] != NO_TARGET)
        owner = ops.where(is_moving, ops.get_row_numbers(index), NO_OWNER)
        for emission in style.emissions:
            count: Any = emission.style.count * count_scale**emission.count_exponent
            count = ops.truncate(ops.minimum(count, MAX_SPARKS_PER_THRUSTER) if emission.is_spark else count)
            particles.emit(
                emission.style, count, origin, radius, axis, 0j, tint if emission.is_tinted else NO_TINT,
                (radius > 0) * ALPHA_MASK, age, detail_scale**-emission.size_exponent,
                time_scale**emission.time_exponent, velocity, owner, emission.is_spark,
            )  # fmt: skip

    def advance(self, dt: float) -> None:
        """Age the bursts by `dt` seconds, and move them with their targets and with the wind."""
        self.clock += dt
        for row, target_row, position in self.launches:
            if self.targets.position[target_row] == position:  # the sprite had moved before the burst started
                self.step[row] = -self.velocity[row] * dt
                self.offset[row] += self.step[row]
        self.move_to_targets()
        self.launches.clear()
        if self.environment.wind_velocity and self.row_count:
            index = slice(self.row_count)
            weight = np.interp(
                self.get_normalized_age(index) / self.time_scale[index], _WIND_RAMP_AGES, (0, 1)
            )
            weight *= self.styles.get_style(self.burst_style_index[index]).fireball > 0
            weight[self.target_row[index] != NO_TARGET] = 0
            self.offset[index] += weight * (self.environment.wind_velocity * min(dt, MAX_TIME_STEP))

    def move_to_targets(self) -> None:
        """Move and rotate the following bursts with their targets, and add each `step` to its particles."""
        if self._following_rows is None:
            self._following_rows = find_rows(self.target_row[: self.row_count] != NO_TARGET)
        for bursts, index, ops in self.iter_batches(self._following_rows):
            targets = self.targets.get_view(ops)
            target_rows: Any = bursts.target_row[index]
            bursts.rotation[index] = targets.rotation[target_rows]
            position = targets.to_world_position(target_rows, bursts.local_offset[index])
            offset = position - self.environment.world_shift - bursts.anchor[index]
            bursts.step[index] = offset - bursts.offset[index]
            bursts.offset[index] = offset
            if not ops.all(is_alive := targets.is_alive[target_rows]):  # a shield ends with its target
                style = self.styles.get_style(bursts.burst_style_index[index])
                bursts.radius[index] *= is_alive | (style.ripple == 0)
        if len(self._following_rows) or self.launches:
            particles = self.particles
            rows = (particles.owner[: particles.row_count] != NO_OWNER).nonzero()[0]
            particles.offset[rows] += self.step.take(particles.owner[rows])
            self.step[: self.row_count] = 0

    def remove_ended_bursts(self) -> IntArray:
        """Remove the bursts that have ended, rebase the clock, and return each former row's number, or -1."""
        index = slice(self.row_count)
        age = self.get_normalized_age(index) if self.row_count else 0
        kept_rows = np.flatnonzero(age < np.maximum(self.time_scale[index], 1))
        new_rows = np.full(self.row_count + 1, NO_OWNER)  # NO_OWNER indexes the last
        new_rows[kept_rows] = np.arange(len(kept_rows))
        self.particles.flush()
        owner = self.particles.owner[: self.particles.row_count]
        owner[:] = new_rows.take(owner)
        self.start_time[index] -= self.clock
        self.compact_rows(kept_rows)
        self.clock = 0.0
        self.launches.clear()
        self._following_rows = None
        return new_rows
