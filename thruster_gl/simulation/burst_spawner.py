"""Starts bursts at points and on targets, at once or after a delay, within the limits."""

import math
from typing import Any

import numpy as np

from thruster_gl.config.burst import BurstStyle
from thruster_gl.core.datatypes import HasPosition, IntArray
from thruster_gl.core.table import Table, column, index_to_rows
from thruster_gl.core.validation import make_limit_error
from thruster_gl.limits import MAX_BURSTS, MAX_SPARKS
from thruster_gl.simulation.burst_pool import BurstArguments, BurstPool
from thruster_gl.simulation.burst_sparks import BurstSparkEmitter
from thruster_gl.simulation.shield_pool import ShieldPool
from thruster_gl.simulation.targets import NO_TARGET, TargetTable, scale_vector

_DEFAULT_RADIUS = 40.0
_START_TOLERANCE = 1e-9  # seconds, so that 18 steps of 1 / 60 reach a delay of 0.3


class _DelayQueue(Table):
    """The bursts that wait for their delay. Besides the first three, its columns are the `BurstArguments`."""

    start_time = column(np.float64)
    style_index = column(np.intp)
    target_row = column(np.intp)  # or NO_TARGET

    offset = column(np.complex128)
    radius = column(np.float64)
    velocity = column(np.complex128)
    direction = column(np.complex128)
    tint = column(np.int32)

    def get_arguments(self, rows: int | IntArray) -> BurstArguments:
        queue, index, _ = self.get_batch(rows)
        return BurstArguments(*(getattr(queue, name)[index] for name in BurstArguments._fields))


class BurstSpawner:
    """Adds rows to the burst pool and to the shield pool.

    Attributes:
        queue: The delayed bursts.
    """

    def __init__(
        self, pool: BurstPool, shields: ShieldPool, emitter: BurstSparkEmitter, targets: TargetTable
    ) -> None:
        self.queue = _DelayQueue()
        self._pool = pool
        self._shields = shields
        self._emitter = emitter
        self._targets = targets
        self._next_start_time = math.inf
        self._spark_count = 0  # of the styles in the pool and in the queue, one per burst
        # For each burst with a velocity that has started on a target since the last update: its row, the
        # target's row, the offset, and the target's position at that time
        self._launches: list[tuple[int, int, complex, complex]] = []

    def get_default_radius(self, source: HasPosition | None, style: BurstStyle) -> float:
        """Return the mean half size of the visible bounds, or for a shield, the radius that encloses them."""
        reader = self._targets.reader
        if source is None or (bounds := reader.get_bounds(source)) is None:
            return _DEFAULT_RADIUS
        _, _, scale = reader.read_transform(source)
        center, size = (scale_vector(vector, scale) for vector in bounds)
        return abs(size) / 2 + abs(center) if style.ripple else (abs(size.real) + abs(size.imag)) / 4

    def check_limits(self, count: int, style: BurstStyle) -> None:
        """Raise `ValueError` if `count` more bursts of `style` would exceed a limit."""
        self._pool.styles.check_limit(style, self.remove_ended_bursts)
        if (
            self._pool.row_count + self.queue.row_count + count > MAX_BURSTS
            or self._spark_count + count * style.sparks > MAX_SPARKS
        ):
            if (total := len(self.remove_ended_bursts()) + count) > MAX_BURSTS:
                raise make_limit_error("the number of bursts in this fleet", total, "MAX_BURSTS", MAX_BURSTS)
            if (total := self._spark_count + count * style.sparks) > MAX_SPARKS:
                raise make_limit_error("the number of burst sparks", total, "MAX_SPARKS", MAX_SPARKS)

    def add_bursts(
        self, count: int | None, source: Any, style: BurstStyle, arguments: BurstArguments, delay: Any
    ) -> None:
        """Start or schedule `count` bursts from arrays, or for None, one on an optional `source`."""
        target_row = NO_TARGET if source is None else self._targets.track_target(source)
        style_index = self._pool.styles.register_style(style)
        clock = self._pool.clock
        added_count = 1 if count is None else count
        self._spark_count += added_count * style.sparks
        if delay if count is None else count and np.any(delay):
            index = slice(self.queue.row_count, self.queue.row_count + added_count)
            self.queue.resize(index.stop)
            values = {"start_time": clock + delay, "style_index": style_index, "target_row": target_row}
            for name, value in (values | arguments._asdict()).items():
                getattr(self.queue, name)[index] = value
            self._next_start_time = min(self._next_start_time, float(self.queue.start_time[index].min()))
            self.start_due_bursts()
        elif source is None:
            self._start_at_points(count, style_index, arguments, clock)
        else:
            if arguments.velocity and not style.follows_sprite:
                position = self._targets.position[target_row]
                self._launches.append((self._pool.row_count, target_row, arguments.offset, position))
            self._start_on_target(target_row, style_index, arguments, clock)

    def correct_launches(self, dt: float) -> None:
        """Undo the first `dt` seconds of motion of each burst that started after its sprite had moved."""
        targets = self._targets.scalar_view
        for row, target_row, offset, position in self._launches:
            if targets.position[target_row] == position:
                center = targets.to_world_position(target_row, offset)
                self._pool.move_bursts(row, center - self._pool.scalar_view.velocity[row] * dt)
        self._launches.clear()

    def start_due_bursts(self) -> None:
        """Start the bursts whose delay has elapsed."""
        queue, clock = self.queue, self._pool.clock
        if self._next_start_time <= clock + _START_TOLERANCE:
            is_due = queue.start_time[: queue.row_count] <= clock + _START_TOLERANCE
            has_target = queue.target_row[: queue.row_count] != NO_TARGET
            start_time = np.minimum(queue.start_time, clock)
            if len(rows := np.flatnonzero(is_due & ~has_target)):
                arguments = queue.get_arguments(rows)
                self._start_at_points(len(rows), queue.style_index[rows], arguments, start_time[rows])
            for row in np.flatnonzero(is_due & has_target).tolist():
                target_row, style_index = int(queue.target_row[row]), int(queue.style_index[row])
                self._start_on_target(target_row, style_index, queue.get_arguments(row), start_time.item(row))
            queue.compact_rows(np.flatnonzero(~is_due))
            self._next_start_time = float(queue.start_time[: queue.row_count].min(initial=math.inf))

    def remove_ended_bursts(self) -> IntArray:
        """Remove the bursts that have ended, rebase the clock, and return the others' style indices."""
        pool, queue = self._pool, self.queue
        self._emitter.spawn_pending_sparks()
        self._launches.clear()
        queue.start_time[: queue.row_count] -= pool.clock
        self._next_start_time -= pool.clock
        new_rows = pool.remove_ended_bursts()
        self._emitter.remap_owners(new_rows)
        self._shields.remap_bursts(new_rows)
        style_indices = np.append(
            pool.burst_style_index[: pool.row_count], queue.style_index[: queue.row_count]
        )
        self._spark_count = pool.styles.sum_field("sparks", style_indices)
        pool.styles.remove_unused_styles(style_indices)
        return style_indices

    def _start_at_points(
        self, count: int | None, style_index: int | IntArray, arguments: BurstArguments, start_time: Any
    ) -> None:
        rows = self._pool.add_bursts(count, arguments.offset, arguments.velocity)
        self._pool.start_bursts(rows, style_index, arguments, start_time)
        self._emitter.pending_rows |= dict.fromkeys(index_to_rows(rows))
        _, index, ops = self._pool.get_batch(rows)
        ripple = self._pool.styles.get_style(style_index).ripple
        for shield_rows in ops.select_batches(index, ripple * self._pool.get_view(ops).radius[index] > 0):
            self._shields.add_shields(shield_rows)

    def _start_on_target(
        self, target_row: int, style_index: int, arguments: BurstArguments, start_time: float
    ) -> None:
        """Start one burst, or add a hit to the target's shield."""
        pool, shields, targets = self._pool, self._shields, self._targets.scalar_view
        style = pool.styles.styles[style_index]
        offset, radius, velocity, direction, _ = arguments
        position = targets.to_world_position(target_row, offset)
        if not style.follows_sprite:
            position -= velocity * (pool.clock - start_time)
            self._start_at_points(None, style_index, arguments._replace(offset=position), start_time)
            return

        rotation = targets.rotation[target_row]
        if style.ripple and not targets.is_alive[target_row]:
            return
        shield_row = shields.find_shield(target_row, offset, radius) if style.ripple else None
        if shield_row is None:
            row = pool.add_bursts(None, position, 0j)
        elif shields.add_hit(shield_row, direction / (abs(direction) or 1) / rotation, start_time):
            row = shields.scalar_view.burst_row[shield_row]
            if row in self._emitter.pending_rows:
                self._emitter.spawn_pending_sparks()
        else:
            return
        pool.follow_target(row, target_row, offset)
        pool.start_bursts(row, style_index, arguments, start_time, rotation)
        self._emitter.pending_rows[row] = None
        if style.ripple and shield_row is None:
            shields.add_shields(row)
