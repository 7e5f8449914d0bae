"""The state and motion of particles. Their rotation, size and color are functions of age in the shaders."""

from collections.abc import Callable, Sequence
from operator import itemgetter
from typing import Any, ClassVar, override

import numpy as np

from thruster_gl.config.particle import ParticleStyle
from thruster_gl.config.registry import NO_STYLE, StyleRegistry
from thruster_gl.core.datatypes import Array, BoolArray, FloatArray, IntArray, VectorArray
from thruster_gl.core.ops import BatchIndex, Floats, MathOps
from thruster_gl.core.table import ARRAY_OPS, SCALAR_OPS, Table, column, get_trimmed_length
from thruster_gl.simulation.culling import MIN_CULL_COUNT, Culler, gather_records
from thruster_gl.simulation.effect_kind import Batch, EffectKind, Layer, ViewBounds
from thruster_gl.simulation.environment import MAX_TIME_STEP, CollisionPlane, Environment
from thruster_gl.simulation.flames import RGB_MASK
from thruster_gl.simulation.particle_atlas import TextureAtlas
from thruster_gl.simulation.shader import Output, Shader

NO_OWNER = -1
"""The owner of a particle that follows nothing."""

_MIN_DRAG = 1e-7  # per second: it has no visible effect, and the formulas can divide by it
_TANGENTIAL_RETENTION = 0.85
_SCATTER = 0.9  # the largest sideways speed that a bounce adds, as a fraction of the normal speed
_MIN_BLOCK_SIZE = 256
_MAX_BLOCK_SIZE = 8192
_MAX_AGING_RATE = 1e12  # so that float32 cannot overflow


def create_particle_shader(blend_passes: int, outputs: Output, *enabled_switches: str) -> Shader:
    """Return a variant of particle.vert and particle.frag."""
    switches = {name: name in enabled_switches for name in ("SPARKS", "PUFFS", "IMAGES", "EMISSION")}
    return Shader("particle", 4, blend_passes, outputs, switches)


def get_aging_rate(dt: float, wall_dt: float) -> float:
    """Return the seconds by which particles age in a second of game time."""
    return min(wall_dt / dt, _MAX_AGING_RATE)


def get_drag_integrals(drag: Any, time: Any, ops: MathOps) -> tuple[Floats, Floats, Floats]:
    """Return exp(-drag * t) at `time`, and its first and second integrals from 0.

    With these as `retention`, `first` and `second`, a particle under a constant acceleration `a` moves by
    `velocity * first + a * second`, and its velocity becomes `velocity * retention + a * first`.
    """
    if type(drag) is float and not drag:
        return 1.0, time, time * time / 2
    drag = drag + _MIN_DRAG
    change = ops.expm1(-drag * time)
    first = change / -drag
    return change + 1, first, (time - first) / drag


def _gather_by_style(values: Any, style_indices: IntArray) -> VectorArray:
    """Return each particle's value. The style index of a dead particle may be out of range."""
    return np.asarray(values, np.complex64).take(style_indices, mode="clip")


class SpawnSampler:
    """Yields `convert(uniform_samples, ops, *arguments)`, in a sequence that batch sizes do not affect.

    The values are computed in blocks, because a numpy call costs more than the values of one update.
    """

    def __init__(
        self, rng: np.random.Generator, value_count: int, convert: Callable[..., Sequence[Array]]
    ) -> None:
        self._rng = rng
        self._convert = convert
        self._uniform_samples = np.zeros((value_count, 0), np.float32)
        self._next_index = 0
        self._block: Sequence[Array] = ()
        self._block_arguments: object = None  # those for which `_block` holds all the samples, converted

    def take_samples(
        self, count: int, ops: MathOps, arguments: tuple[Any, ...], are_shared: bool
    ) -> Sequence[Any]:
        """Return the values of `count` particles. Unless `are_shared`, `arguments` may hold arrays."""
        start = self._next_index
        if start + count > self._uniform_samples.shape[1]:
            size = max(count, min(_MIN_BLOCK_SIZE + 32 * count, _MAX_BLOCK_SIZE))
            unused = self._uniform_samples[:, start:]
            new_samples = self._rng.random((size - unused.shape[1], len(unused)), np.float32).T
            self._uniform_samples = np.hstack([unused, new_samples]).copy("C")
            self._block_arguments = arguments if are_shared else None
            self._block = self._convert(self._uniform_samples, ARRAY_OPS, *arguments) if are_shared else ()
            start = 0
        self._next_index = end = start + count
        if are_shared and arguments == self._block_arguments:
            return [values[start:end] if ops is ARRAY_OPS else values.item(start) for values in self._block]
        samples = self._uniform_samples[:, start:end]
        return self._convert(samples if ops is ARRAY_OPS else samples[:, 0].tolist(), ops, *arguments)


class ParticleStyleRegistry(StyleRegistry[ParticleStyle]):
    """The styles of a pool, whose field `texture_rect` is their texture's location in `atlas`."""

    def __init__(self) -> None:
        super().__init__()
        self.atlas = TextureAtlas()

    @override
    def get_field_column(self, name: str) -> Array:
        if name != "texture_rect":
            return super().get_field_column(name)
        rects = np.zeros((4, max(self.styles) + 1))
        for index, style in self.styles.items():
            if style.texture_data:
                rects[:, index] = self.atlas.get_rect(style.texture_data)
        return rects

    @override
    def _add_style(self, style: ParticleStyle) -> int:
        if style.texture_data:
            try:
                self.atlas.get_rect(style.texture_data)
            except ValueError:  # it may be full of the textures of removed styles
                styles = [style, *self.styles.values()]
                self.atlas.repack(other.texture_data for other in styles if other.texture_data)
        return super()._add_style(style)


class ParticlePool(Table, EffectKind):
    """One row per particle. A dead particle keeps its row until a new one reuses it, so no data ever moves.

    A position is `anchor + offset + world_shift`. Two float32 vectors are as accurate as one float64 vector
    far from the origin, and the GPU can read them. A velocity is relative to the air. A subclass spawns the
    particles, and declares the shaders.

    Attributes:
        stream_names: The columns and records that are uploaded, in the order of `record_dtypes`.
        styles: The styles of the live particles.
    """

    offset = column(np.complex64)
    velocity = column(np.complex64)
    life = column(np.float32)  # seconds remaining
    owner = column(np.int32)  # an index that the emitter defines, or NO_OWNER

    anchor = column(np.complex64, "spawn")
    max_life = column(np.float32, "spawn")
    size = column(np.float32, "spawn")
    color = column(np.uint32, "spawn")
    style_index = column(np.float32, "spawn")

    stream_names: ClassVar[tuple[str, ...]] = ("offset", "velocity", "life", "spawn")
    style_class = ParticleStyle

    def __init_subclass__(cls) -> None:
        """Derive `record_dtypes`. A column is a stream of its own, so that it is uploaded as it is."""
        super().__init_subclass__()
        dtypes = {name: cls.dtypes[name] for name in cls.stream_names}
        cls.record_dtypes = [
            dtype if dtype.names else np.dtype([(name, dtype)]) for name, dtype in dtypes.items()
        ]

    def __init__(self, layer: Layer, environment: Environment) -> None:
        super().__init__()
        self.layer = layer
        self.styles = ParticleStyleRegistry()
        self._environment = environment
        self._culler = Culler()
        self._get_streams = itemgetter(*self.stream_names)
        self._mapped_version: object = None
        self._mapped_indices = np.zeros(0, np.float32)

    def get_live_rows(self) -> IntArray:
        """Return the rows of the live particles."""
        return (self.life[: self.row_count] > 0).nonzero()[0]

    def allocate_particles(self, count: int) -> IntArray:
        """Return `count` rows for new particles, reusing those of dead ones first."""
        return self.allocate_rows((self.life[: self.row_count] <= 0).nonzero()[0], count)

    def find_style_indices(self) -> IntArray:
        """Return the style indices of the live particles and of the pool's emitters."""
        self.flush()
        return np.append(self.style_index[self.get_live_rows()], self._mapped_indices).astype(np.intp)

    def map_styles[T: Any](
        self, source: StyleRegistry[T], convert: Callable[[T], ParticleStyle | None]
    ) -> FloatArray:
        """Return the `style_index` of each style of the pool's emitters, by its index in `source`.

        The result maps `NO_STYLE`, and each style that `convert` returns None for, to `NO_STYLE`.
        """
        if source.version is not self._mapped_version:
            indices = self.styles.register_styles([convert(style) for style in source.styles.values()])
            self._mapped_indices = np.full(max(source.styles, default=0) + 2, NO_STYLE, np.float32)
            self._mapped_indices[list(source.styles)] = indices
            self._mapped_version = source.version
        return self._mapped_indices

    @override
    def update(self, dt: float, wall_dt: float) -> None:
        step = min(wall_dt, MAX_TIME_STEP)
        if self.row_count:
            self._advance(step)
        self._spawn_due_particles(dt, wall_dt)
        if self.row_count and (plane := self._environment.collision_plane):
            self._collide(plane, step)

    @override
    def reset(self) -> None:
        self.resize(0)

    @override
    def reclaim_storage(self) -> None:
        if len(self.styles.styles) > 1:
            self.styles.remove_unused_styles(self.find_style_indices())
        used_count = get_trimmed_length(self.life[: self.row_count] > 0) if self.row_count else 0
        if used_count * 1.1 + 4 < self.row_count or used_count == 0:
            self.resize(used_count)
            self.shrink_capacity()

    @override
    def is_empty(self) -> bool:
        return not self.row_count

    @override
    def create_batch(self, view: ViewBounds) -> Batch:
        count = self.row_count
        streams = self._get_streams(self.byte_views)
        if count > MIN_CULL_COUNT:
            rows = self._culler.cull_rows(range(count), view, self._find_visible)
            if isinstance(rows, np.ndarray):
                rows = rows[(self.life[rows] > 0) & (self.color[rows] > RGB_MASK)]
                count = len(rows)
                streams = [gather_records(self, name, rows) for name in self.stream_names]
        return Batch(count, streams, self.styles.version, self.styles, 0.0, self.styles.atlas)

    def _spawn_due_particles(self, dt: float, wall_dt: float) -> None:
        """Spawn the particles of an update, after the existing ones have moved and before any collide."""

    def _get_step_integrals(self, drag: FloatArray, dt: float, ops: MathOps) -> tuple[Floats, Floats, Floats]:
        return get_drag_integrals(drag, dt, ops)

    def _find_visible(self, index: BatchIndex, view: ViewBounds) -> BoolArray:
        origin = view.origin - self._environment.world_shift
        rounded_origin = np.complex64(origin)
        extent = self.size[index] * self.styles.get_field_max("max_size_factor")
        if stretch := self.styles.get_field_max("stretch"):
            extent += np.abs(self.velocity[index]) * stretch
        distance = np.abs(self.anchor[index] - rounded_origin + self.offset[index]) - extent
        is_visible: BoolArray = distance < view.radius + abs(origin - complex(rounded_origin))
        return is_visible

    def _advance(self, dt: float) -> None:
        """Age and move every particle by `dt` seconds. The coefficients are computed once per style."""
        count = self.row_count
        offset, velocity, life = self.offset[:count], self.velocity[:count], self.life[:count]
        gravity, wind_velocity = self._environment.gravity, self._environment.wind_velocity
        shared_motion = self.styles.get_shared_value("motion")
        drag, gravity_scale = shared_motion or self.styles.get_field_column("motion")
        factors: Sequence[Any] = self._get_step_integrals(
            drag, dt, SCALAR_OPS if shared_motion else ARRAY_OPS
        )
        retention, first, second = factors
        if not shared_motion:
            indices = self.style_index[:count].astype(np.intp)
            retention, first = _gather_by_style(retention, indices), _gather_by_style(first, indices)
        life -= dt
        offset += velocity * first
        velocity *= retention
        if gravity or wind_velocity:
            acceleration = gravity * gravity_scale
            displacement, change = acceleration * second + wind_velocity * dt, acceleration * factors[1]
            offset += displacement if shared_motion else _gather_by_style(displacement, indices)
            velocity += change if shared_motion else _gather_by_style(change, indices)

    def _collide(self, plane: CollisionPlane, dt: float) -> None:
        """Reflect the particles that have reached `plane` in the last `dt` seconds, or spawned beyond it."""
        count = self.row_count
        # Plane space: the real part is the height, and the imaginary part runs along the surface.
        to_plane_space = plane.normal.conjugate()
        point = plane.point - self._environment.world_shift
        rounded_point = np.complex64(point)
        anchor = self.anchor[:count] - rounded_point
        depth = self.size[:count] / 2 - ((anchor + self.offset[:count]) * to_plane_space).real
        depth += ((point - complex(rounded_point)) * to_plane_space).real
        rows = np.flatnonzero((depth > 0) & (self.life[:count] > 0))
        if len(rows):
            # The particles of an emitter that is underground stay there, and are not drawn.
            max_speed = abs(self.velocity[rows]) + abs(self._environment.wind_velocity)
            max_step = max_speed * dt + 1.5 * self.size[rows]
            rows = rows[((anchor[rows] * to_plane_space).real >= 0) | (depth[rows] <= max_step)]
            self._reflect(rows, depth[rows], plane.normal, dt)

    def _reflect(self, rows: IntArray, depth: FloatArray, normal: complex, dt: float) -> None:
        """Bounce particles that are `depth` below a surface, and scatter them along it."""
        velocity: VectorArray = self.velocity[rows] * normal.conjugate()
        style = self.styles.get_style(self.style_index[rows].astype(np.intp))
        impact_speed = np.maximum(-velocity.real, 0)
        # A particle that has fallen for at most two steps is at rest.
        resting_speed = 2 * dt * abs(self._environment.gravity * style.gravity_scale)
        bounce_speed = np.maximum(impact_speed - resting_speed, 0)
        # The low bits of the random size select the scatter, so a bounce needs no random numbers.
        scatter = (self.size[rows].view(np.uint32) * 2654435761 + rows * 40503) % 1021 / 510 - 1
        scatter = np.copysign(np.sqrt(abs(scatter)), scatter)
        # Any depth beyond one step is the part of a flame that the ground has deflected.
        deflection = np.maximum(depth - impact_speed * dt, 0)
        height = np.minimum(depth, bounce_speed * dt) * style.bounce
        self.offset[rows] += (depth + height + 1j * scatter * deflection) * normal
        restitution = np.minimum(style.bounce * (1.3 - 0.6 * abs(scatter)), 1)
        normal_speed = np.maximum(velocity.real, bounce_speed * restitution)
        friction = np.minimum((1 - _TANGENTIAL_RETENTION) * abs(velocity.imag), impact_speed)
        friction = np.copysign(friction, velocity.imag)
        tangential_speed = velocity.imag - friction + _SCATTER * scatter * bounce_speed
        self.velocity[rows] = (normal_speed + 1j * tangential_speed) * normal
