"""The bursts as an effect kind. It starts them at points and on targets, at once or after a delay."""

import math
from collections.abc import Mapping
from typing import Any, override

import numpy as np

from thruster_gl.config.burst import BurstStyle
from thruster_gl.core.datatypes import HasPosition, IntArray
from thruster_gl.core.table import Table, column
from thruster_gl.core.validation import make_limit_error
from thruster_gl.limits import MAX_BURSTS, MAX_SPARKS
from thruster_gl.simulation.burst_pool import BLENDED_PASSES, CIRCLE, BurstArguments, BurstPool
from thruster_gl.simulation.effect_kind import Batch, EffectKind, ViewBounds
from thruster_gl.simulation.shader import ADDITIVE_PASS, Output, Shader
from thruster_gl.simulation.shield_pool import ShieldPool
from thruster_gl.simulation.targets import NO_TARGET, scale_vector

_DEFAULT_RADIUS = 40.0
_START_TOLERANCE = 1e-9  # seconds, so that 18 steps of 1 / 60 reach a delay of 0.3

_FLASH_AND_RING = Shader("burst", 10, BLENDED_PASSES)  # SIDE_COUNT in burst.vert
_FIREBALL = Shader("burst_fireball", 8 * 24, BLENDED_PASSES)  # MAX_LOBE_COUNT in burst_fireball.vert
_LIGHT = Shader("post_burst_light", outputs=Output.LIGHT)
_SHOCK_WAVE = Shader("post_shock_wave", outputs=Output.DISPLACEMENT)


class _DelayQueue(Table):
    """The bursts that wait for their delay. Besides the first three, its columns are the `BurstArguments`."""

    delay = column(np.float64)  # the seconds that remain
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


class BurstSystem(EffectKind):
    """Adds rows to a `BurstPool` and to its `shields`. It is updated before the pool of their particles."""

    record_dtypes = (BurstPool.dtypes["burst"],)
    style_class = BurstStyle
    shaders = (_FLASH_AND_RING, _FIREBALL, _LIGHT, _SHOCK_WAVE)
    layer = "front"

    def __init__(self, pool: BurstPool) -> None:
        self.is_used = False
        self.shields = ShieldPool(pool)
        self._pool = pool
        self._queue = _DelayQueue()
        self._particle_count = 0  # of the styles in the pool and in the queue, one per burst

    def fit_to_source(self, source: HasPosition | None, style: BurstStyle) -> tuple[complex, float, complex]:
        """Return the local offset, the radius and the `semi_axes` of a burst that is given no radius."""
        reader = self._pool.targets.reader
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
        max_radius = style.max_default_radius * self._pool.environment.unit or math.inf
        return 0j, min((width + height) / 4, max_radius), CIRCLE

    def check_limits(self, count: int, style: BurstStyle) -> None:
        """Raise `ValueError` if `count` more bursts of `style` would exceed a limit."""
        self._pool.styles.check_limit(style, self._remove_ended_bursts)
        burst_count = self._pool.row_count + self._queue.row_count + count
        if burst_count > MAX_BURSTS or self._particle_count + count * style.particle_count > MAX_SPARKS:
            if (total := len(self._remove_ended_bursts()) + count) > MAX_BURSTS:
                raise make_limit_error("the number of bursts in this fleet", total, "MAX_BURSTS", MAX_BURSTS)
            if (total := self._particle_count + count * style.particle_count) > MAX_SPARKS:
                raise make_limit_error("the number of burst particles", total, "MAX_SPARKS", MAX_SPARKS)

    def add_bursts(
        self, count: int | None, source: Any, style: BurstStyle, arguments: BurstArguments, delay: Any
    ) -> None:
        """Start or schedule `count` bursts from arrays, or for None, one on an optional `source`."""
        pool, queue = self._pool, self._queue
        target_row = NO_TARGET if source is None else pool.targets.track_target(source)
        style_index = pool.styles.register_style(style)
        added_count = 1 if count is None else count
        self._particle_count += added_count * style.particle_count
        self.is_used = True
        pool.particles.is_used = True
        if delay if count is None else np.any(delay):
            index = slice(queue.row_count, queue.row_count + added_count)
            queue.resize(index.stop)
            values = {"delay": delay, "style_index": style_index, "target_row": target_row}
            for name, value in (values | arguments._asdict()).items():
                getattr(queue, name)[index] = value
            if count:  # some of the delays may be 0
                self._start_due_bursts(0.0)
        elif source is None:
            self._start_at_points(count, style_index, arguments, 0.0)
        else:
            if arguments.velocity and not style.follows_sprite:
                pool.launches.append((pool.row_count, target_row, pool.targets.position[target_row]))
            self._start_on_target(target_row, style_index, arguments, 0.0)

    @override
    def update(self, dt: float, wall_dt: float) -> None:
        self._pool.advance(wall_dt)
        if self._queue.row_count:
            self._start_due_bursts(wall_dt)

    @override
    def shift(self, displacement: complex) -> None:
        queue = self._queue
        queue.offset[: queue.row_count][queue.target_row[: queue.row_count] == NO_TARGET] += displacement
        self._pool.move_to_targets()

    @override
    def reset(self) -> None:
        for table in (self._pool, self.shields, self._queue):
            table.resize(0)
        self._remove_ended_bursts()

    @override
    def reclaim_storage(self) -> None:
        self.is_used = len(self._remove_ended_bursts()) > 0
        for table in (self._pool, self._queue):
            self._pool.targets.retain_rows(table.target_row[: table.row_count])

    @override
    def is_empty(self) -> bool:
        return not self._pool.row_count

    @override
    def create_batch(self, view: ViewBounds) -> Batch:
        pool = self._pool
        return Batch(
            pool.row_count, (pool.byte_views["burst"],), pool.styles.version, pool.styles, pool.clock
        )

    @override
    def select_shaders(self) -> Mapping[Shader, int]:
        light_passes = self._pool.get_blend_passes("fireball", "flash", "ring")
        shaders = {_FLASH_AND_RING: light_passes, _FIREBALL: self._pool.get_blend_passes("fireball")}
        return shaders | {_LIGHT: ADDITIVE_PASS, _SHOCK_WAVE: ADDITIVE_PASS}

    def _remove_ended_bursts(self) -> IntArray:
        """Remove the bursts that have ended, and return the style indices of the others."""
        pool, queue = self._pool, self._queue
        self.shields.remap_bursts(pool.remove_ended_bursts())
        indices = np.append(pool.burst_style_index[: pool.row_count], queue.style_index[: queue.row_count])
        self._particle_count = pool.styles.sum_field("particle_count", indices)
        pool.styles.remove_unused_styles(indices)
        return indices

    def _start_due_bursts(self, dt: float) -> None:
        queue = self._queue
        delay = queue.delay[: queue.row_count]
        delay -= dt
        if (is_due := delay <= _START_TOLERANCE).any():
            has_target = queue.target_row[: queue.row_count] != NO_TARGET
            age = np.maximum(-delay, 0)
            point_rows = np.flatnonzero(is_due & ~has_target)
            for style_index in np.unique(queue.style_index[point_rows]).tolist():
                rows = point_rows[queue.style_index[point_rows] == style_index]
                self._start_at_points(len(rows), style_index, queue.get_arguments(rows), age[rows])
            for row in np.flatnonzero(is_due & has_target).tolist():
                target_row, style_index = int(queue.target_row[row]), int(queue.style_index[row])
                self._start_on_target(target_row, style_index, queue.get_arguments(row), age.item(row))
            queue.compact_rows(np.flatnonzero(~is_due))

    def _start_at_points(
        self, count: int | None, style_index: int, arguments: BurstArguments, age: Any
    ) -> None:
        style = self._pool.styles.styles[style_index]
        if style.points_forward:
            direction = arguments.direction + (arguments.direction == 0) * arguments.facing
            arguments = arguments._replace(direction=direction)
        rows = self._pool.add_bursts(count, arguments.offset, arguments.velocity)
        self._pool.start_bursts(rows, style_index, arguments, age, arguments.offset, arguments.direction)
        if style.ripple:
            self.shields.add_shields(rows, CIRCLE)

    def _start_on_target(
        self, target_row: int, style_index: int, arguments: BurstArguments, age: float
    ) -> None:
        """Start one burst, or add a hit to the target's shield."""
        pool, shields, targets = self._pool, self.shields, self._pool.targets.scalar_view
        style = pool.styles.styles[style_index]
        offset, radius, velocity, direction, _, facing, semi_axes = arguments
        rotation = targets.rotation[target_row]
        if style.points_forward and not direction:
            direction = scale_vector(facing, targets.scale[target_row]) * rotation
            direction /= abs(direction) or 1
            arguments = arguments._replace(direction=direction)
        if not style.follows_sprite:
            position = targets.to_world_position(target_row, offset) - velocity * age
            self._start_at_points(None, style_index, arguments._replace(offset=position), age)
            return

        shield_row = shields.find_shield(target_row, offset, radius, semi_axes) if style.ripple else None
        if shield_row is None and (targets.is_alive[target_row] or not style.ripple):
            row = pool.add_bursts(None, targets.to_world_position(target_row, offset), 0j)
        elif shield_row is not None and shields.add_hit(shield_row, direction / rotation, age):
            row = shields.scalar_view.burst_row[shield_row]
        else:
            return
        position = pool.follow_target(row, target_row, offset)
        if direction:
            # The particles start from the circle of `radius` that touches the ellipse at the contact point.
            inverse_axes = complex(1 / semi_axes.real, 1 / semi_axes.imag)
            unit_position = scale_vector(direction / rotation, inverse_axes)
            normal = scale_vector(unit_position, inverse_axes)
            normal *= rotation / abs(normal)
            position += (direction / abs(unit_position) - normal) * radius
            direction = normal
        pool.start_bursts(row, style_index, arguments, age, position, direction)
        if style.ripple and shield_row is None:
            shields.add_shields(row, semi_axes)
