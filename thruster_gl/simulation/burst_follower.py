"""Bursts on sprites: holds their targets weakly, and moves the bursts with them."""

import math
import weakref
from collections.abc import Callable
from typing import Any

import numpy as np

from thruster_gl.config.burst import BurstStyle
from thruster_gl.core.datatypes import HasPosition, IntArray, VectorArray
from thruster_gl.core.table import ARRAY_OPS
from thruster_gl.core.validation import validate_vec2
from thruster_gl.simulation.burst_pool import NO_TARGET, BurstPool
from thruster_gl.simulation.shield_bubbles import ShieldBubbles

DEFAULT_BURST_RADIUS = 40.0


class BurstTarget:
    """An object that a burst is placed on. It is held weakly if its class allows that.

    Attributes:
        key: The `id` of the object.
        position: Its last known position.
        rotation: Its last known rotation, as a unit vector.
        scale: The world units per unit of a burst's `offset`, on each axis.
        is_alive: False once it has died. Its transform is then never read again.
    """

    def __init__(self, source: HasPosition) -> None:
        """Read the transform of `source`, or raise `ValueError` if that is invalid."""
        self.key = id(source)
        self.rotation = 1 + 0j
        self.scale = 1 + 1j
        self.is_alive = True
        self._get_source: Callable[[], HasPosition | None]
        try:
            self._get_source = weakref.ref(source)
        except TypeError:
            self._get_source = lambda: source
        self._read_transform(source)

    def get_default_radius(self, style: BurstStyle) -> float:
        """Return the radius of a burst that is given none."""
        return DEFAULT_BURST_RADIUS

    def start_tracking(self) -> None:
        """Prepare for calls to `refresh`."""

    def refresh(self) -> None:
        """Read the transform again. An object that was collected, or has an invalid transform, dies."""
        if self.is_alive:
            source = self._get_source()
            try:
                self.is_alive = source is not None and self._update_transform_if_alive(source)
            except ValueError:
                self.is_alive = False

    def _read_transform(self, source: HasPosition) -> None:
        self.position = complex(*validate_vec2("position", source.position))

    def _update_transform_if_alive(self, source: HasPosition) -> bool:
        """Read the transform of a tracked object, and return whether it is still alive."""
        self._read_transform(source)
        return True


class BurstFollower:
    """Places the bursts that have a target.

    A burst has a target while it waits for its `delay`, for its whole life if its style follows the sprite,
    and until its first update if it has a velocity.
    """

    def __init__(self, bursts: BurstPool) -> None:
        """Create a follower for the rows of `bursts`."""
        self._bursts = bursts
        self._bubbles = ShieldBubbles(bursts)
        self._targets: list[BurstTarget] = []
        self._index_by_key: dict[int, int] = {}

    def find_target(self, source: object) -> BurstTarget | None:
        """Return the live target of `source` with its current transform, or None if it has none."""
        if (index := self._index_by_key.get(id(source))) is None:
            return None
        target = self._targets[index]
        target.refresh()
        return target if target.is_alive else None

    def add_burst(
        self,
        target: BurstTarget,
        style: BurstStyle,
        offset: complex,
        radius: float,
        velocity: complex,
        direction: complex,
        tint: int,
        delay: float,
    ) -> None:
        """Start or schedule one burst at `offset` from a target whose transform has just been read."""
        pool = self._bursts
        follows = style.follows_sprite
        target_index = self._register_target(target) if follows or delay or velocity else NO_TARGET
        direction = direction / (abs(direction) or 1)
        local_direction = direction * target.rotation.conjugate()
        starts_bubble = style.is_bubble and not delay
        if starts_bubble and not self._bubbles.should_start_ripple(
            target_index, offset, radius, local_direction
        ):
            return

        row = pool.row_count
        position = target.position + scale_vector(offset, target.scale) * target.rotation
        values: tuple[Any, ...] = (position, radius, 0j if follows else velocity, direction, tint, delay)
        pool.add_bursts(None, style, *values)
        bursts = pool.scalar_view
        bursts.target_index[row] = target_index
        bursts.is_following[row] = follows
        bursts.local_offset[row] = offset
        bursts.local_direction[row] = local_direction
        bursts.rotation[row] = target.rotation if follows else 1
        # If the game has already moved the sprite in this frame, the update must not move the burst again.
        bursts.required_target_position[row] = math.nan if follows or delay else target.position
        if starts_bubble:
            self._bubbles.add_hit(row)

    def update(self, dt: float) -> None:
        """Move the bursts and their sparks, after the pool and the sparks have advanced by `dt` seconds."""
        pool = self._bursts
        started_rows = pool.start_due_bursts()
        if self._targets:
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
        if self._targets:
            pool.emit_pending_sparks()
            for target in self._targets:
                target.refresh()
                if not target.is_alive:
                    target.position += displacement
            has_target = pool.target_index[: pool.row_count] != NO_TARGET
            self._place_bursts(np.flatnonzero(has_target & pool.is_following[: pool.row_count]))
            pool.carry_sparks(0.0)

    def reclaim_storage(self) -> None:
        """Forget the targets that no burst has. Call it after the pool's `reclaim_storage`."""
        if self._targets:
            target_indices = self._bursts.target_index[: self._bursts.row_count]
            has_target = target_indices != NO_TARGET
            used, target_indices[has_target] = np.unique(target_indices[has_target], return_inverse=True)
            self._targets = [self._targets[index] for index in used.tolist()]
            self._index_by_key = {target.key: index for index, target in enumerate(self._targets)}

    def _register_target(self, target: BurstTarget) -> int:
        """Return the index of `target`, which is added if it is new."""
        index = self._index_by_key.get(target.key)
        if index is None or self._targets[index] is not target:
            target.start_tracking()
            index = len(self._targets)
            self._index_by_key[target.key] = index
            self._targets.append(target)
        return index

    def _place_bursts(self, rows: IntArray) -> None:
        """Move the bursts in `rows` to their targets, and record each displacement in `step`."""
        transforms: list[complex] = []
        for target in self._targets:
            target.refresh()
            transforms += (target.position, target.rotation, target.scale)
        pool = self._bursts
        target_position, rotation, scale = np.array(transforms).reshape(-1, 3)[pool.target_index[rows]].T
        required_position = pool.required_target_position[rows]
        center = target_position + scale_vector(pool.local_offset[rows], scale) * rotation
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


def scale_vector[T: (complex, VectorArray)](vector: T, scale: T) -> T:
    """Multiply each component of `vector` by the same component of `scale`."""
    scaled: T = vector.real * scale.real + 1j * (vector.imag * scale.imag)
    return scaled
