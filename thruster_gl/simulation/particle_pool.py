"""The particle pool that holds the sparks of one layer."""

from collections.abc import Mapping
from typing import Protocol, override

import numpy as np

from thruster_gl.config.base import SPARK_COVER_MASK
from thruster_gl.core.datatypes import BoolArray, FloatArray, IntArray, VectorArray
from thruster_gl.core.ops import BatchIndex
from thruster_gl.core.table import Table, column, get_trimmed_length
from thruster_gl.simulation.culling import Culler, gather_records
from thruster_gl.simulation.effect_kind import (
    EMISSIVE_PASSES,
    Batch,
    EffectKind,
    Layer,
    Shader,
    ViewBounds,
    get_emissive_passes,
)
from thruster_gl.simulation.environment import MAX_TIME_STEP, CollisionPlane, Environment
from thruster_gl.simulation.flames import RGB_MASK, ThrusterTable

NO_OWNER = -1
"""The owner of a burst's sparks, and of a removed thruster's."""

_RESTITUTION = 0.45  # the fraction of its normal speed that a spark keeps in a bounce
_TANGENTIAL_RETENTION = 0.85
_SCATTER = 0.9  # the largest sideways speed that a bounce adds, as a fraction of the normal speed

_SPARK = Shader("spark", 4, EMISSIVE_PASSES)
_STREAM_NAMES = ("offset", "life", "spawn")


class Emitter(Protocol):
    """A source of particles."""

    def flush(self) -> None:
        """Apply deferred calls, before the particles are read, drawn or advanced."""

    def emit_particles(self, dt: float, wall_dt: float) -> None:
        """Spawn the particles of an update, after the existing ones have moved and before any collide."""


class SparkTable(Table):
    """One row per spark. A dead spark keeps its row until a new one reuses it, so no frame moves any data.

    A spark's position is `anchor + offset + world_shift`. Two float32 vectors are as accurate as one float64
    vector far from the origin, and the GPU can read them. Its velocity is relative to the air.
    """

    offset = column(np.complex64)
    life = column(np.float32)  # seconds remaining
    velocity = column(np.complex64)
    drag = column(np.float32)  # the fraction of the speed that remains after one second
    owner = column(np.int32)  # a row of the thruster table, or NO_OWNER

    # The inputs of spark.vert that are set at spawn time
    anchor = column(np.complex64, "spawn")
    packed_style = column(np.uint32, "spawn")  # see `pack_spark_style`
    max_life = column(np.float32, "spawn")
    size = column(np.float32, "spawn")
    color = column(np.uint32, "spawn")  # its alpha follows the owner's opacity


class SparkPool(SparkTable, EffectKind):
    """The sparks of one layer.

    Attributes:
        emitters: The sources that `update` calls.
        has_cover: Whether any spark may occlude the background.
    """

    # The contiguous columns are streams of their own, so that they are uploaded without interleaving.
    record_dtypes = (
        np.dtype([("offset", SparkTable.dtypes["offset"])]),
        np.dtype([("life", SparkTable.dtypes["life"])]),
        SparkTable.dtypes["spawn"],
    )
    shaders = (_SPARK,)

    def __init__(self, layer: Layer, environment: Environment) -> None:
        super().__init__()
        self.layer = layer
        self.emitters: list[Emitter] = []
        self._environment = environment
        self._culler = Culler()
        self.has_cover = False

    @property
    def world_shift(self) -> complex:
        """The sum of all calls to `Fleet.shift`."""
        return self._environment.world_shift

    def get_live_rows(self) -> IntArray:
        """Return the rows of the live sparks."""
        return np.flatnonzero(self.life[: self.row_count] > 0)

    def allocate_sparks(self, count: int) -> IntArray:
        """Return `count` rows for new sparks, reusing those of dead sparks first."""
        return self.allocate_rows((self.life[: self.row_count] <= 0).nonzero()[0], count)

    @override
    def update(self, dt: float, wall_dt: float) -> None:
        self.flush()
        if self.row_count:
            self._advance(min(wall_dt, MAX_TIME_STEP))
        for emitter in self.emitters:
            emitter.emit_particles(dt, wall_dt)
        if self.row_count and (plane := self._environment.collision_plane):
            self._bounce(plane, wall_dt)

    @override
    def flush(self) -> None:
        for emitter in self.emitters:
            emitter.flush()

    @override
    def reset(self) -> None:
        self.flush()  # so that the random sequence does not depend on whether the sparks were read
        self.resize(0)

    @override
    def is_empty(self) -> bool:
        return not self.row_count

    @override
    def create_batch(self, view: ViewBounds) -> Batch:
        rows = self._culler.cull_rows(range(self.row_count), view, self._find_visible)
        if isinstance(rows, np.ndarray):
            rows = rows[(self.life[rows] > 0) & (self.color[rows] > RGB_MASK)]
        return Batch(len(rows), [gather_records(self, name, rows) for name in _STREAM_NAMES], self.has_cover)

    @override
    def select_shaders(self) -> Mapping[Shader, int]:
        return {_SPARK: get_emissive_passes(self.has_cover)}

    def _find_visible(self, index: BatchIndex, view: ViewBounds) -> BoolArray:
        origin = view.origin - self.world_shift
        rounded_origin = np.complex64(origin)
        rounding_error = abs(origin - complex(rounded_origin))
        distance = np.abs(self.anchor[index] - rounded_origin + self.offset[index]) - self.size[index]
        is_visible: BoolArray = distance < view.radius + rounding_error
        return is_visible

    def _advance(self, dt: float) -> None:
        """Age and move every spark by `dt` seconds."""
        count = self.row_count
        life = self.life[:count]
        offset = self.offset[:count]
        velocity = self.velocity[:count]
        life -= dt
        offset += velocity * dt
        velocity *= self.drag[:count] ** dt
        gravity = self._environment.gravity
        wind_velocity = self._environment.wind_velocity
        if gravity or wind_velocity:
            offset += (wind_velocity + gravity * dt / 2) * dt
            velocity += gravity * dt

    @override
    def reclaim_storage(self) -> None:
        used_count = get_trimmed_length(self.life[: self.row_count] > 0)
        if used_count * 1.1 + 4 < self.row_count or used_count == 0:
            self.resize(used_count)
            self.shrink_capacity()
        if self.has_cover:
            self.has_cover = bool((self.packed_style[self.get_live_rows()] & SPARK_COVER_MASK).any())

    def clear_removed_owners(self, thrusters: ThrusterTable) -> None:
        """Set `NO_OWNER` on the sparks of removed thrusters, so that those thrusters' rows can be reused."""
        owner = self.owner[: self.row_count]
        np.putmask(owner, thrusters.generation.take(owner) == 0, NO_OWNER)

    def copy_owner_opacity(self, thrusters: ThrusterTable) -> None:
        """Set each spark's alpha to the one that its owner spawns with."""
        color = self.color[: self.row_count]
        owner = self.owner[: self.row_count]
        owner_alpha = thrusters.spark_alpha_bits.take(owner)
        np.putmask(color, owner != NO_OWNER, (color & RGB_MASK) | owner_alpha)

    def _bounce(self, plane: CollisionPlane, dt: float) -> None:
        """Reflect the sparks that have crossed `plane` in the last `dt` seconds, or spawned beyond it."""
        count = self.row_count
        # Plane space: the real part is the height, and the imaginary part runs along the surface.
        to_plane_space = plane.normal.conjugate()
        point = plane.point - self.world_shift
        rounded_point = np.complex64(point)
        anchor = self.anchor[:count] - rounded_point
        height = ((anchor + self.offset[:count]) * to_plane_space).real
        height -= ((point - complex(rounded_point)) * to_plane_space).real
        rows = np.flatnonzero((height < 0) & (self.life[:count] > 0))
        if len(rows):
            # The sparks of an emitter that is underground stay there, and are not drawn.
            max_speed = abs(self.velocity[rows]) + abs(self._environment.wind_velocity)
            max_step = max_speed * dt + self.size[rows]
            rows = rows[((anchor[rows] * to_plane_space).real >= 0) | (-height[rows] <= max_step)]
            _reflect_sparks(self, rows, -height[rows], plane.normal, dt)


def _reflect_sparks(sparks: SparkPool, rows: IntArray, depth: FloatArray, normal: complex, dt: float) -> None:
    """Bounce sparks that are `depth` below a surface, and scatter them along it."""
    velocity: VectorArray = sparks.velocity[rows] * normal.conjugate()
    impact_speed = np.maximum(-velocity.real, 0)
    # The low bits of a spark's random size select its scatter, so a bounce needs no random numbers.
    scatter = (sparks.size[rows].view(np.uint32) * 2654435761 + rows * 40503) % 1021 / 510 - 1
    scatter = np.copysign(np.sqrt(abs(scatter)), scatter)
    crossed_depth = np.minimum(depth, impact_speed * dt)
    # Any further depth is the part of a flame that the ground has deflected.
    height = crossed_depth * _RESTITUTION + sparks.size[rows] / 2
    sparks.offset[rows] += (depth + height + 1j * scatter * (depth - crossed_depth)) * normal
    normal_speed = np.maximum(velocity.real, impact_speed * _RESTITUTION * (1.3 - 0.6 * abs(scatter)))
    friction = np.minimum((1 - _TANGENTIAL_RETENTION) * abs(velocity.imag), impact_speed)
    tangential_speed = (
        velocity.imag - np.copysign(friction, velocity.imag) + _SCATTER * scatter * impact_speed
    )
    sparks.velocity[rows] = (normal_speed + 1j * tangential_speed) * normal
