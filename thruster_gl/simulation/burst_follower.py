"""Bursts on sprites: holds their targets weakly, and moves the bursts with them."""

import math
from typing import Any

import numpy as np

from thruster_gl.config.burst import BurstStyle
from thruster_gl.core.datatypes import HasPosition, IntArray
from thruster_gl.core.table import ARRAY_OPS
from thruster_gl.simulation.burst_pool import BurstPool
from thruster_gl.simulation.shield_bubbles import ShieldBubbles
from thruster_gl.simulation.targets import NO_TARGET, TargetTable, scale_vector

DEFAULT_BURST_RADIUS = 40.0


class BurstFollower:
    """Places the bursts that have a target.

    A burst has a target while it waits for its `delay`, for its whole life if its style follows the sprite,
    and until its first update if it has a velocity.
    """

    def __init__(self, bursts: BurstPool) -> None:
        """Create a follower for the rows of `bursts`."""
        self._bursts = bursts
        self._bubbles = ShieldBubbles(bursts)
        self.targets = TargetTable()

    def get_default_radius(self, source: HasPosition, style: BurstStyle) -> float:
        """Return the mean half size of the visible bounds, or for a shield, the radius that encloses them."""
        if (bounds := self.targets.reader.get_bounds(source)) is None:
            return DEFAULT_BURST_RADIUS
        _, _, scale = self.targets.reader.read_transform(source)
        center, size = (scale_vector(vector, scale) for vector in bounds)
        return abs(size) / 2 + abs(center) if style.ripple else (abs(size.real) + abs(size.imag)) / 4

    def add_burst(
        self,
        source: HasPosition,
        style: BurstStyle,
        offset: complex,
        radius: float,
        velocity: complex,
        direction: complex,
        tint: int,
        delay: float,
    ) -> None:
        """Start or schedule one burst at `offset` from a target."""
        pool = self._bursts
        follows = style.follows_sprite
        targets = self.targets.scalar_view
        target = self.targets.track_target(source)
        target_index = target if follows or delay or velocity else NO_TARGET
        direction = direction / (abs(direction) or 1)
        local_direction = direction * targets.rotation[target].conjugate()
        starts_bubble = style.is_bubble and not delay
        if starts_bubble and not self._bubbles.should_start_ripple(
            target_index, offset, radius, local_direction
        ):
            return

        row = pool.row_count
        position = targets.to_world_position(target, offset)
        values: tuple[Any, ...] = (position, radius, 0j if follows else velocity, direction, tint, delay)
        pool.add_bursts(None, style, *values)
        bursts = pool.scalar_view
        bursts.target_index[row] = target_index
        bursts.is_following[row] = follows
        bursts.local_offset[row] = offset
        bursts.local_direction[row] = local_direction
        bursts.rotation[row] = targets.rotation[target] if follows else 1
        # If the game has already moved the sprite in this frame, the update must not move the burst again.
        bursts.required_target_position[row] = math.nan if follows or delay else targets.position[target]
        if starts_bubble:
            self._bubbles.add_hit(row)

    def update(self, dt: float) -> None:
        """Move the bursts and their sparks, after the pool and the sparks have advanced by `dt` seconds."""
        pool = self._bursts
        started_rows = pool.start_due_bursts()
        if self.targets.row_count:
            self.targets.refresh_targets()
            rows = np.flatnonzero(
                (pool.target_index[: pool.row_count] != NO_TARGET) & ~pool.is_waiting[: pool.row_count]
            )
            self._place_bursts(rows)
            pool.target_index[rows[~pool.is_following[rows]]] = NO_TARGET
        pool.carry_sparks(dt)
        if started_rows is not None:
            is_bubble = pool.styles.get_field_column("is_bubble").take(pool.burst_style_index[started_rows])
            is_kept = ~is_bubble | (pool.target_index[started_rows] == NO_TARGET)
            is_kept[~is_kept] = [self._merge_started_hit(row) for row in started_rows[~is_kept].tolist()]
            pool.emit_sparks(started_rows[is_kept])

    def apply_shift(self, displacement: complex) -> None:
        """Keep the following bursts on their targets after `Fleet.shift`, and shift the dead targets."""
        pool = self._bursts
        if self.targets.row_count:
            pool.emit_pending_sparks()
            self.targets.shift(displacement)
            has_target = pool.target_index[: pool.row_count] != NO_TARGET
            self._place_bursts(np.flatnonzero(has_target & pool.is_following[: pool.row_count]))
            pool.carry_sparks(0.0)

    def reclaim_storage(self) -> None:
        """Forget the targets that no burst has. Call it after the pool's `reclaim_storage`."""
        self.targets.retain_rows(self._bursts.target_index[: self._bursts.row_count])
        self.targets.reclaim_storage()

    def _place_bursts(self, rows: IntArray) -> None:
        """Move the bursts in `rows` to their targets, and record each displacement in `step`."""
        pool = self._bursts
        target_rows = pool.target_index[rows]
        target_position, rotation = self.targets.position[target_rows], self.targets.rotation[target_rows]
        required_position = pool.required_target_position[rows]
        center = self.targets.to_world_position(target_rows, pool.local_offset[rows])
        age = np.where(pool.is_following[rows], 0.0, pool.clock - pool.start_time[rows])
        start = center - pool.world_shift - pool.velocity[rows] * age
        previous_start = pool.anchor[rows].astype(np.complex128) + pool.offset[rows]
        is_placed = np.isnan(required_position) | (required_position == target_position)
        start = np.where(is_placed, start, previous_start)
        pool.step[rows] = start - previous_start
        pool.anchor[rows], pool.offset[rows] = ARRAY_OPS.split_high_low(start)

        is_following = pool.is_following[rows]
        rows = rows[is_following]
        pool.rotation[rows] = rotation[is_following]
        pool.direction[rows] = pool.local_direction[rows] * rotation[is_following]

    def _merge_started_hit(self, row: int) -> bool:
        """Add a delayed hit to its bubble and return True, or end it if it starts no new ripple."""
        pool = self._bursts
        bursts = pool.scalar_view
        hit = (
            bursts.target_index[row],
            bursts.local_offset[row],
            bursts.radius[row],
            bursts.local_direction[row],
        )
        if self._bubbles.should_start_ripple(*hit):
            self._bubbles.add_hit(row)
            return True
        pool.end_burst(row)
        return False
