"""The pool of the particles that a `ParticleStyle` describes, and the kernel that spawns them."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple, override

import numpy as np

from thruster_gl.config.flame import NO_TINT
from thruster_gl.config.particle import ParticleStyle
from thruster_gl.core.datatypes import FloatArray, IntArray
from thruster_gl.core.ops import BatchIndex, MathOps
from thruster_gl.core.table import ARRAY_OPS, Table, column
from thruster_gl.simulation.effect_kind import (
    ADDITIVE_PASS,
    ALPHA_PASS,
    EMISSIVE_PASSES,
    Layer,
    Output,
    Shader,
    get_emissive_passes,
)
from thruster_gl.simulation.environment import Environment
from thruster_gl.simulation.flames import ALPHA_MASK
from thruster_gl.simulation.particle_pool import NO_OWNER, ParticlePool, get_drag_integrals

_MAX_BATCH_SIZE = 16_384  # particles, so that the temporary arrays stay small


def _create_shader(blend_passes: int, output: Output, *, is_textured: bool) -> Shader:
    switches = {"SPARKS": False, "TEXTURED": is_textured, "EMISSION": output is Output.EMISSION}
    return Shader("particle", 4, blend_passes, output, switches)


_IMAGE = _create_shader(ALPHA_PASS | EMISSIVE_PASSES, Output.FRAME, is_textured=True)
_SMOKE = _create_shader(ALPHA_PASS, Output.FRAME, is_textured=False)  # a third faster
_EMISSION = _create_shader(ALPHA_PASS, Output.EMISSION, is_textured=True)


class ParticleSources(NamedTuple):
    """Where and how particles start. Each field is one value, or an array.

    Attributes:
        position: In world space, including `world_shift`.
        direction: A unit vector, or 0 for all directions.
        age: The seconds that have passed since they started.
        size_scale: Multiplies the sizes, but unlike `radius` not the speeds.
        carrier_velocity: A velocity on which drag does not act, and which does not turn a streak.
        is_spark: Whether they are in `Fleet.sparks`.
    """

    position: Any
    radius: Any
    direction: Any = 0j
    velocity: Any = 0j
    tint: Any = NO_TINT
    alpha_bits: Any = ALPHA_MASK
    age: Any = 0.0
    size_scale: Any = 1.0
    lifetime_scale: Any = 1.0
    carrier_velocity: Any = 0j
    owner: Any = NO_OWNER
    is_spark: Any = False


class _SourceQueue(Table):
    """The sources that have not spawned yet. Besides the first two, its columns are `ParticleSources`."""

    style_index = column(np.intp, "source")
    count = column(np.intp, "source")

    position = column(np.complex128, "source")
    radius = column(np.float32, "source")
    direction = column(np.complex64, "source")
    velocity = column(np.complex64, "source")
    tint = column(np.int32, "source")
    alpha_bits = column(np.uint32, "source")
    age = column(np.float64, "source")
    size_scale = column(np.float32, "source")
    lifetime_scale = column(np.float32, "source")
    carrier_velocity = column(np.complex64, "source")
    owner = column(np.int32, "source")
    is_spark = column(np.bool_, "source")


class SpawningPool(ParticlePool):
    """All particles of one layer, except the sparks of flames. Their motion is exact at any frame rate.

    Attributes:
        queued_count: The number of particles that `emit` has queued.
    """

    variation = column(np.uint32)  # three random bytes, and 255 in the last if the particle is tinted
    carrier_velocity = column(np.complex64)
    is_spark = column(np.bool_)

    stream_names = (*ParticlePool.stream_names, "variation")
    shaders = (_IMAGE, _SMOKE, _EMISSION)

    def __init__(self, layer: Layer, environment: Environment, rng: np.random.Generator) -> None:
        super().__init__(layer, environment)
        self.queued_count = 0
        self._rng = rng
        self._queue = _SourceQueue()
        self._has_carriers = False

    def emit(self, style: ParticleStyle, count: int | IntArray, *arguments: Any, **keywords: Any) -> None:
        """Queue `count` particles for each of `ParticleSources(*arguments, **keywords)`.

        There is one source, or one per element if `position` is an array. The queue is spawned in one batch
        by `flush`, or by `update` after the existing particles have moved.
        """
        sources = ParticleSources(*arguments, **keywords)
        style_index = self.styles.register_style(style)
        queue = self._queue
        first_row = queue.row_count
        if isinstance(sources.position, np.ndarray):
            queue.resize(first_row + len(sources.position))
            records = queue.storage["source"][first_row : queue.row_count]
            for name, value in {"style_index": style_index, "count": count, **sources._asdict()}.items():
                records[name] = value
            self.queued_count += int(records["count"].sum())
        else:
            queue.resize(first_row + 1)
            queue.storage["source"][first_row] = (style_index, count, *sources)
            self.queued_count += int(count)

    @override
    def flush(self) -> None:
        if not self._queue.row_count:
            return
        work_per_row = max(self.queued_count / self._queue.row_count, 1)
        for queue, index, ops in self._queue.iter_batches(range(self._queue.row_count), work_per_row):
            for source_rows, _ in ops.repeat_rows(index, queue.count[index]):
                new_rows = self.allocate_particles(ops.count_rows(source_rows))
                for start in range(0, len(new_rows), _MAX_BATCH_SIZE):
                    chunk = slice(start, start + _MAX_BATCH_SIZE)
                    rows = source_rows[chunk] if isinstance(source_rows, np.ndarray) else source_rows
                    sources = ParticleSources(
                        *[getattr(queue, name)[rows] for name in ParticleSources._fields]
                    )
                    self.spawn_particles(ops.to_index(new_rows[chunk]), queue.style_index[rows], sources, ops)
        self._queue.resize(0)
        self._queue.shrink_capacity()
        self.queued_count = 0

    @override
    def select_shaders(self) -> Mapping[Shader, int]:
        blend_passes = 0
        for style in self.styles.styles.values():
            if not style.is_alpha_blended:
                blend_passes |= get_emissive_passes(style.cover > 0)
            else:
                blend_passes |= ALPHA_PASS | (ADDITIVE_PASS if style.emission else 0)
        smoke_passes = 0 if self.styles.get_field_max("is_textured") else blend_passes & ALPHA_PASS
        return {_SMOKE: smoke_passes, _IMAGE: blend_passes & ~smoke_passes, _EMISSION: ALPHA_PASS}

    def spawn_particles(
        self, rows: BatchIndex, style_index: IntArray, sources: ParticleSources, ops: MathOps
    ) -> None:
        """Fill `rows` with one particle per element of `sources`, and advance each to its age."""
        environment = self._environment
        style = self.styles.get_style(style_index)
        samples = ops.sample_ranges(self._rng, style.spawn_ranges, ops.count_rows(rows))
        speed, life, size, deviation, squared_scatter, scatter_angle, random_bits = samples

        # A narrow cone is densest on its axis, and a full circle is uniform.
        is_omnidirectional = sources.direction == 0
        half_spread: FloatArray = ops.where(is_omnidirectional, math.pi, style.half_spread)
        angle = deviation * (
            half_spread - (1 - deviation * deviation) * half_spread * (0.5 - half_spread / math.tau)
        )
        outward = (
            ops.make_rotation(angle) * ops.where(is_omnidirectional, 1, sources.direction) * sources.radius
        )
        velocity = outward * speed + sources.velocity
        anchor, offset = ops.split_high_low(sources.position - environment.world_shift)
        if self.styles.get_field_max("start_distance"):
            offset += outward * style.start_distance
        if self.styles.get_field_max("spawn_radius"):
            offset += ops.make_rotation(scatter_angle) * (squared_scatter**0.5 * sources.radius)
        max_life = life * sources.lifetime_scale
        if ops.any(sources.age > 0):
            age = ops.minimum(sources.age, max_life)
            retention, first, second = get_drag_integrals(style.drag, age, ops)
            acceleration = environment.gravity * style.gravity_scale
            offset += velocity * first + acceleration * second
            offset += (sources.carrier_velocity + environment.wind_velocity) * age
            velocity = velocity * retention + acceleration * first

        particles = self.get_view(ops)
        is_tinted = sources.tint != NO_TINT
        particles.anchor[rows] = anchor
        particles.offset[rows] = offset
        particles.velocity[rows] = velocity
        particles.max_life[rows] = max_life
        particles.life[rows] = max_life - sources.age
        particles.size[rows] = size * sources.radius * sources.size_scale
        particles.color[rows] = ops.where(is_tinted, sources.tint, style.packed_color) | sources.alpha_bits
        particles.variation[rows] = ops.truncate(random_bits) | ops.where(is_tinted, ALPHA_MASK, 0)
        particles.style_index[rows] = style_index
        particles.carrier_velocity[rows] = sources.carrier_velocity
        particles.owner[rows] = sources.owner
        particles.is_spark[rows] = sources.is_spark
        self._has_carriers = self._has_carriers or ARRAY_OPS.any(np.asarray(sources.carrier_velocity))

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
