"""The pool of the particles that a `ParticleStyle` describes, and the kernel that spawns them."""

import math
from collections.abc import Mapping
from typing import Any, override

import numpy as np

from thruster_gl.config.flame import NO_TINT
from thruster_gl.config.particle import ParticleStyle
from thruster_gl.core import table
from thruster_gl.core.array_ops import enumerate_runs
from thruster_gl.core.datatypes import FloatArray, IntArray
from thruster_gl.core.ops import MathOps
from thruster_gl.core.table import ARRAY_OPS, SCALAR_OPS, Table, column
from thruster_gl.simulation.effect_kind import Layer
from thruster_gl.simulation.environment import MAX_TIME_STEP, Environment
from thruster_gl.simulation.flames import ALPHA_MASK
from thruster_gl.simulation.particle_pool import (
    NO_OWNER,
    ParticlePool,
    SpawnSampler,
    create_particle_shader,
    get_drag_integrals,
)
from thruster_gl.simulation.shader import (
    ADDITIVE_PASS,
    ALPHA_PASS,
    EMISSIVE_PASSES,
    Output,
    Shader,
    get_emissive_passes,
)

_MAX_BATCH_SIZE = 16_384  # particles, so that the temporary arrays stay small

_PUFFS = create_particle_shader(ALPHA_PASS | ADDITIVE_PASS, Output.FRAME, "PUFFS")
_IMAGES = create_particle_shader(ALPHA_PASS | EMISSIVE_PASSES, Output.FRAME, "IMAGES")
_EMISSION = create_particle_shader(ALPHA_PASS, Output.EMISSION, "PUFFS", "IMAGES", "EMISSION")


class _SourceQueue(Table):
    """One row per source that has not spawned yet. `emit` writes the columns in this order."""

    style_index = column(np.intp, "source")
    count = column(np.intp, "source")
    anchor = column(np.complex64, "source")
    offset = column(np.complex64, "source")
    axis = column(np.complex64, "source")  # the direction, times the radius
    half_spread = column(np.float32, "source")
    velocity = column(np.complex64, "source")
    size_scale = column(np.float32, "source")  # includes the radius
    lifetime_scale = column(np.float32, "source")
    color = column(np.uint32, "source")
    is_tinted = column(np.bool_, "source")
    carrier_velocity = column(np.complex64, "source")
    owner = column(np.int32, "source")
    is_spark = column(np.bool_, "source")
    age = column(np.float64, "source")
    age_step = column(np.float64, "source")
    offset_step = column(np.complex64, "source")
    angle_step = column(np.float32, "source")


def _convert_samples(samples: FloatArray, ops: MathOps, style: ParticleStyle, half_spread: Any) -> list[Any]:
    """Return the offset, velocity, lifetime, radius and variation for an emitter of radius 1 along +x."""
    values = ops.scale_to_ranges(style.spawn_ranges, samples)
    speed, life, size, deviation, squared_scatter, scatter_angle, variation = values
    # A narrow cone is densest on its axis, and a full circle is uniform.
    curvature = half_spread * (0.5 - half_spread / math.tau)
    outward = ops.make_rotation(deviation * (deviation * deviation * curvature + (half_spread - curvature)))
    offset = outward * style.start_distance + ops.make_rotation(scatter_angle) * squared_scatter**0.5
    return [offset, outward * speed, life, size, variation]


class SpawningPool(ParticlePool):
    """All particles of one layer, except the sparks of flames. Their motion is exact at any frame rate.

    Attributes:
        queued_count: The number of particles that `emit` has queued.
    """

    variation = column(np.float32)  # a random fraction, plus 1 if the particle is tinted
    carrier_velocity = column(np.complex64)
    is_spark = column(np.bool_)

    stream_names = (*ParticlePool.stream_names, "variation")
    shaders = (_PUFFS, _IMAGES, _EMISSION)

    def __init__(self, layer: Layer, environment: Environment, rng: np.random.Generator) -> None:
        super().__init__(layer, environment)
        self.is_used = False
        self.queued_count = 0
        self._sampler = SpawnSampler(rng, len(ParticleStyle().spawn_ranges), _convert_samples)
        self._queue = _SourceQueue()
        self._has_carriers = False
        self._has_steps = False  # whether any source in the queue has them

    def emit(
        self,
        style: ParticleStyle,
        count: Any,
        position: Any,
        radius: Any,
        direction: Any = 0j,
        velocity: Any = 0j,
        tint: Any = NO_TINT,
        alpha_bits: Any = ALPHA_MASK,
        age: Any = 0.0,
        size_scale: Any = 1.0,
        lifetime_scale: Any = 1.0,
        carrier_velocity: Any = 0j,
        owner: Any = NO_OWNER,
        is_spark: bool = False,
        steps: tuple[Any, Any, Any] | None = None,
        style_index: Any = None,
    ) -> None:
        """Queue `count` particles for one source, or for each element of an array `position`.

        The queue is spawned in one batch by `flush`, or by `update` after the existing particles have moved.
        With an array `position`, the other arguments may have one element per source too. `direction` is a
        unit vector, or 0 for all directions. `size_scale` multiplies sizes, but unlike `radius` not speeds.
        Drag does not act on `carrier_velocity`, and it does not turn a streak. `is_spark` puts the particles
        in `Fleet.sparks`. `steps` are the changes in age, position and angle from each particle of a source
        to the next. With `style_index` from `map_styles`, `style` may be a proxy for several styles.
        """
        ops = ARRAY_OPS if isinstance(position, np.ndarray) else SCALAR_OPS
        is_omnidirectional = direction == 0
        is_tinted = tint != NO_TINT
        values = (
            self.styles.register_style(style) if style_index is None else style_index,
            count,
            *ops.split_high_low(position - self._environment.world_shift),
            ops.where(is_omnidirectional, 1, direction) * radius,
            ops.where(is_omnidirectional, math.pi, style.half_spread),
            velocity,
            size_scale * radius,
            lifetime_scale,
            ops.where(is_tinted, tint, style.packed_color) | alpha_bits,
            is_tinted,
            carrier_velocity,
            owner,
            is_spark,
            age,
            *(steps or (0.0, 0j, 0.0)),
        )
        queue = self._queue
        first_row = queue.row_count
        if ops is SCALAR_OPS:
            queue.resize(first_row + 1)
            queue.storage["source"][first_row] = values
            self.queued_count += count
        else:
            queue.resize(first_row + len(position))
            records = queue.storage["source"][first_row : queue.row_count]
            for name, value in zip(records.dtype.names or (), values, strict=True):
                records[name] = value
            self.queued_count += int(records["count"].sum())
        self._has_carriers = self._has_carriers or ops.any(carrier_velocity != 0)
        self.is_used = True
        self._has_steps |= steps is not None

    @override
    def flush(self) -> None:
        queue = self._queue
        if not queue.row_count:
            return
        new_rows = self.allocate_particles(self.queued_count)
        if len(new_rows) <= table.MAX_SCALAR_ROWS:
            rows = iter(new_rows.tolist())
            for source in range(queue.row_count):
                for number in range(queue.scalar_view.count[source]):
                    self._spawn_particles(next(rows), source, number, SCALAR_OPS)
        else:
            # A single source is not repeated for each particle: numpy broadcasts its values.
            counts = queue.count[: queue.row_count]
            sources = np.arange(len(counts)).repeat(counts) if len(counts) > 1 else None
            numbers = np.arange(len(new_rows)) if sources is None else enumerate_runs(counts)
            for start in range(0, len(new_rows), _MAX_BATCH_SIZE):
                batch = slice(start, start + _MAX_BATCH_SIZE)
                batch_sources = 0 if sources is None else sources[batch]
                self._spawn_particles(new_rows[batch], batch_sources, numbers[batch], ARRAY_OPS)
        queue.resize(0)
        queue.shrink_capacity()
        self._has_steps = False
        self.queued_count = 0

    @override
    def select_shaders(self) -> Mapping[Shader, int]:
        shaders = {_PUFFS: 0, _IMAGES: 0, _EMISSION: ALPHA_PASS}
        for style in self.styles.styles.values():
            if style.shape != "puff" or style.texture_data:
                shaders[_IMAGES] |= (
                    ALPHA_PASS if style.is_alpha_blended else get_emissive_passes(style.cover > 0)
                )
            else:
                adds_light = style.emission or not style.is_alpha_blended
                shaders[_PUFFS] |= ALPHA_PASS | (ADDITIVE_PASS if adds_light else 0)
        return shaders

    def _spawn_particles(self, rows: Any, sources: Any, number: Any, ops: MathOps) -> None:
        """Fill `rows` with the particles that have the index `number` in `sources`, advanced to their age."""
        queue, index, source_ops = self._queue.get_batch(sources)
        style_index = queue.style_index[index]
        style = self.styles.get_style(style_index)
        offset, velocity, life, size, variation = self._sampler.take_samples(
            ops.count_rows(rows), ops, (style, queue.half_spread[index]), source_ops is SCALAR_OPS
        )
        axis = queue.axis[index]
        origin = queue.offset[index]
        age: FloatArray = queue.age[index]
        if self._has_steps:
            age = age + number * queue.age_step[index]
            origin = origin + number * queue.offset_step[index]
            if source_ops.any(queue.angle_step[index] != 0):
                axis = axis * ops.make_rotation(number * queue.angle_step[index])
        offset = offset * axis + origin
        velocity = velocity * axis + queue.velocity[index]
        max_life = life = life * queue.lifetime_scale[index]
        carrier_velocity = queue.carrier_velocity[index]
        if self._has_steps or source_ops.any(age > 0):
            life = max_life - age
            age = ops.minimum(age, MAX_TIME_STEP)
            retention, first, second = get_drag_integrals(style.drag, age, ops)
            acceleration = self._environment.gravity * style.gravity_scale
            drift_velocity = carrier_velocity + self._environment.wind_velocity
            offset = offset + velocity * first + acceleration * second + drift_velocity * age
            velocity = velocity * retention + acceleration * first

        particles = self.get_view(ops)
        particles.anchor[rows] = queue.anchor[index]
        particles.offset[rows] = offset
        particles.velocity[rows] = velocity
        particles.max_life[rows] = max_life
        particles.life[rows] = life
        particles.size[rows] = size * queue.size_scale[index]
        particles.color[rows] = queue.color[index]
        particles.variation[rows] = variation + queue.is_tinted[index]
        particles.style_index[rows] = style_index
        particles.carrier_velocity[rows] = carrier_velocity
        particles.owner[rows] = queue.owner[index]
        particles.is_spark[rows] = queue.is_spark[index]

    @override
    def _spawn_due_particles(self, dt: float, wall_dt: float) -> None:
        self.flush()

    @override
    def _advance(self, dt: float) -> None:
        super()._advance(dt)
        if self._has_carriers:
            self.offset[: self.row_count] += self.carrier_velocity[: self.row_count] * dt

    @override
    def _reflect(self, rows: IntArray, depth: FloatArray, normal: complex, dt: float) -> None:
        self.velocity[rows] += self.carrier_velocity[rows]
        self.carrier_velocity[rows] = 0
        super()._reflect(rows, depth, normal, dt)
