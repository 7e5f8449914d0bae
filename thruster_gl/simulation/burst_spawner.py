"""Starts bursts at points and on targets, at once or after a delay, within the limits."""

import math
from typing import Any

import numpy as np

from thruster_gl.config.burst import BurstStyle
from thruster_gl.core.datatypes import HasPosition, IntArray
from thruster_gl.core.table import Table, column
from thruster_gl.core.validation import make_limit_error
from thruster_gl.limits import MAX_BURSTS, MAX_SPARKS
from thruster_gl.simulation.burst_particles import BurstEmitter
from thruster_gl.simulation.burst_pool import CIRCLE, BurstArguments, BurstPool
from thruster_gl.simulation.particle_pool import NO_OWNER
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
    facing = column(np.complex128)
    semi_axes = column(np.complex128)

    def get_arguments(self, rows: int | IntArray) -> BurstArguments:
        queue, index, _ = self.get_batch(rows)
        return BurstArguments(*(getattr(queue, name)[index] for name in BurstArguments._fields))


class BurstSpawner:
    """Adds rows to the burst pool and to the shield pool.

    Attributes:
        queue: The delayed bursts.
        launches: For each burst with a velocity that has started on a target since the last update: its row,
            the target's row, the offset, and the target's position at that time.
    """

    def __init__(
        self, pool: BurstPool, shields: ShieldPool, emitter: BurstEmitter, targets: TargetTable
    ) -> None:
        self.queue = _DelayQueue()
        self.launches: list[tuple[int, int, complex, complex]] = []
        self._pool = pool
        self._shields = shields
        self._emitter = emitter
        self._targets = targets
        self._next_start_time = math.inf
        self._particle_count = 0  # of the styles in the pool and in the queue, one per burst

    def fit_to_source(
        self, source: HasPosition | None, style: BurstStyle, unit: float
    ) -> tuple[complex, float, complex]:
        """Return the local offset, the radius and the `semi_axes` of a burst that is given no radius."""
        reader = self._targets.reader
        if source is None or (bounds := reader.get_bounds(source)) is None:
            return 0j, _DEFAULT_RADIUS, CIRCLE
        center, size = bounds
        _, _, scale = reader.read_transform(source)
        width, height = abs(size.real * scale.real), abs(size.imag * scale.imag)
        if style.ripple and style.follows_sprite and width and height:
            # Of the ellipses through the corners of the bounds, this has about the same gap on all sides.
            ratio = math.sqrt(height / width)
            semi_axes = complex(width * math.sqrt(1 + ratio), height * math.sqrt(1 + 1 / ratio)) / 2
            radius = min(semi_axes.real, semi_axes.imag)
            return center, radius, semi_axes / radius
        if style.ripple:
            return 0j, math.hypot(width, height) / 2 + abs(scale_vector(center, scale)), CIRCLE
        return 0j, min((width + height) / 4, style.max_default_radius * unit or math.inf), CIRCLE

    def check_limits(self, count: int, style: BurstStyle) -> None:
        """Raise `ValueError` if `count` more bursts of `style` would exceed a limit."""
        self._pool.styles.check_limit(style, self.remove_ended_bursts)
        burst_count = self._pool.row_count + self.queue.row_count + count
        if burst_count > MAX_BURSTS or self._particle_count + count * style.particle_count > MAX_SPARKS:
            if (total := len(self.remove_ended_bursts()) + count) > MAX_BURSTS:
                raise make_limit_error("the number of bursts in this fleet", total, "MAX_BURSTS", MAX_BURSTS)
            if (total := self._particle_count + count * style.particle_count) > MAX_SPARKS:
                raise make_limit_error("the number of burst particles", total, "MAX_SPARKS", MAX_SPARKS)

    def add_bursts(
        self, count: int | None, source: Any, style: BurstStyle, arguments: BurstArguments, delay: Any
    ) -> None:
        """Start or schedule `count` bursts from arrays, or for None, one on an optional `source`."""
        target_row = NO_TARGET if source is None else self._targets.track_target(source)
        style_index = self._pool.styles.register_style(style)
        added_count = 1 if count is None else count
        self._particle_count += added_count * style.particle_count
        if delay if count is None else count and np.any(delay):
            index = slice(self.queue.row_count, self.queue.row_count + added_count)
            self.queue.resize(index.stop)
            values = {
                "start_time": self._pool.clock + delay,
                "style_index": style_index,
                "target_row": target_row,
            }
            for name, value in (values | arguments._asdict()).items():
                getattr(self.queue, name)[index] = value
            self._next_start_time = min(self._next_start_time, float(self.queue.start_time[index].min()))
            self.start_due_bursts()
        elif source is None:
            self._start_at_points(count, style_index, arguments, 0.0)
        else:
            owner = NO_OWNER
            if arguments.velocity and not style.follows_sprite:
                owner = self._pool.row_count
                self.launches.append(
                    (owner, target_row, arguments.offset, self._targets.position[target_row])
                )
            self._start_on_target(target_row, style_index, arguments, 0.0, owner)

    def correct_launches(self, dt: float) -> None:
        """Undo the first `dt` seconds of motion of each burst that started after its sprite had moved."""
        targets = self._targets.scalar_view
        for row, target_row, offset, position in self.launches:
            if targets.position[target_row] == position:
                center = targets.to_world_position(target_row, offset)
                self._pool.move_bursts(row, center - self._pool.scalar_view.velocity[row] * dt)
        self.launches.clear()

    def start_due_bursts(self) -> None:
        """Start the bursts whose delay has elapsed."""
        queue, clock = self.queue, self._pool.clock
        if self._next_start_time <= clock + _START_TOLERANCE:
            is_due = queue.start_time[: queue.row_count] <= clock + _START_TOLERANCE
            has_target = queue.target_row[: queue.row_count] != NO_TARGET
            age = np.maximum(clock - queue.start_time, 0)
            point_rows = np.flatnonzero(is_due & ~has_target)
            for style_index in np.unique(queue.style_index[point_rows]).tolist():
                rows = point_rows[queue.style_index[point_rows] == style_index]
                self._start_at_points(len(rows), style_index, queue.get_arguments(rows), age[rows])
            for row in np.flatnonzero(is_due & has_target).tolist():
                target_row, style_index = int(queue.target_row[row]), int(queue.style_index[row])
                self._start_on_target(target_row, style_index, queue.get_arguments(row), age.item(row))
            queue.compact_rows(np.flatnonzero(~is_due))
            self._next_start_time = float(queue.start_time[: queue.row_count].min(initial=math.inf))

    def remove_ended_bursts(self) -> IntArray:
        """Remove the bursts that have ended, rebase the clock, and return the others' style indices."""
        pool, queue = self._pool, self.queue
        self.launches.clear()
        queue.start_time[: queue.row_count] -= pool.clock
        self._next_start_time -= pool.clock
        new_rows = pool.remove_ended_bursts()
        self._emitter.remap_owners(new_rows)
        self._shields.remap_bursts(new_rows)
        style_indices = np.append(
            pool.burst_style_index[: pool.row_count], queue.style_index[: queue.row_count]
        )
        self._particle_count = pool.styles.sum_field("particle_count", style_indices)
        pool.styles.remove_unused_styles(style_indices)
        return style_indices

    def _start_at_points(
        self, count: int | None, style_index: int, arguments: BurstArguments, age: Any, owner: int = NO_OWNER
    ) -> None:
        pool = self._pool
        style = pool.styles.styles[style_index]
        rows = pool.add_bursts(count, arguments.offset, arguments.velocity)
        if style.points_forward:
            arguments = arguments._replace(
                direction=arguments.direction + (arguments.direction == 0) * arguments.facing
            )
        pool.start_bursts(rows, style_index, arguments, age)
        self._emitter.emit_particles(rows, style, arguments, age, owner)
        if style.ripple:
            self._shields.add_shields(rows, CIRCLE)

    def _start_on_target(
        self, target_row: int, style_index: int, arguments: BurstArguments, age: float, owner: int = NO_OWNER
    ) -> None:
        """Start one burst, or add a hit to the target's shield."""
        pool, shields, targets = self._pool, self._shields, self._targets.scalar_view
        style = pool.styles.styles[style_index]
        offset, radius, velocity, direction, tint, facing, semi_axes = arguments
        position, rotation = targets.to_world_position(target_row, offset), targets.rotation[target_row]
        if style.points_forward and not direction:
            facing = scale_vector(facing, targets.scale[target_row]) * rotation
            direction = facing / (abs(facing) or 1)
        if not style.follows_sprite:
            arguments = arguments._replace(offset=position - velocity * age, direction=direction)
            self._start_at_points(None, style_index, arguments, age, owner)
            return

        if style.ripple and not targets.is_alive[target_row]:
            return
        local_direction = direction / rotation
        shield_row = shields.find_shield(target_row, offset, radius) if style.ripple else None
        if shield_row is None:
            row = pool.add_bursts(None, position, 0j)
        elif shields.add_hit(shield_row, local_direction, pool.clock - age):
            row = shields.scalar_view.burst_row[shield_row]
            position = pool.get_start_position(row)  # the next update moves it with its particles
        else:
            return
        if direction:
            # The particles start from the circle of `radius` that touches the ellipse at the contact point.
            inverse_axes = complex(1 / semi_axes.real, 1 / semi_axes.imag)
            unit_position = scale_vector(local_direction, inverse_axes)
            normal = scale_vector(unit_position, inverse_axes)
            normal *= rotation / abs(normal)
            position += (direction / abs(unit_position) - normal) * radius
            direction = normal
        pool.follow_target(row, target_row, offset)
        pool.start_bursts(row, style_index, arguments._replace(direction=local_direction), age, rotation)
        self._emitter.emit_particles(
            row, style, BurstArguments(position, radius, 0j, direction, tint, facing, semi_axes), age, row
        )
        if style.ripple and shield_row is None:
            shields.add_shields(row, semi_axes)
