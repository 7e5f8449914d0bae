"""Gravity, wind and the collision plane, and their effect on sparks and fireballs."""

from typing import NamedTuple

import numpy as np

from thruster_gl.core.datatypes import FloatArray, IntArray, VectorArray
from thruster_gl.simulation.burst_pool import BurstPool
from thruster_gl.simulation.particle_pool import SparkPool

_MAX_TIME_STEP = 1e4  # seconds: longer than any lifetime, and far from float32 overflow
_RESTITUTION = 0.45  # the fraction of its normal speed that a spark keeps in a bounce
_TANGENTIAL_RETENTION = 0.85
_SCATTER = 0.9  # the largest sideways speed that a bounce adds, as a fraction of the normal speed
_WIND_RAMP_AGES = (0.2, 0.6)  # the normalized ages between which a fireball's wind weight rises to 1


class CollisionPlane(NamedTuple):
    """A line in world space. Effects exist only on the side that the unit `normal` points to."""

    point: complex
    normal: complex

    def get_height(self, position: complex) -> float:
        """Return the signed distance of `position` above the plane."""
        return ((position - self.point) * self.normal.conjugate()).real


class Environment:
    """The forces on a fleet's effects.

    Attributes:
        gravity: The acceleration, in world units per second squared.
        wind_velocity: The velocity of the air, in world units per second.
        collision_plane: The ground, or None.
    """

    def __init__(self) -> None:
        self.gravity = 0j
        self.wind_velocity = 0j
        self.collision_plane: CollisionPlane | None = None

    def integrate_forces(self, sparks: SparkPool, bursts: BurstPool, dt: float) -> None:
        """Apply `dt` seconds of gravity and wind. A spark's stored velocity is relative to the air."""
        dt = min(dt, _MAX_TIME_STEP)
        sparks.offset[: sparks.row_count] += (self.wind_velocity + self.gravity * dt / 2) * dt
        if self.gravity:
            sparks.velocity[: sparks.row_count] += self.gravity * dt
        if self.wind_velocity and bursts.row_count:
            self._move_fireballs(bursts, dt)

    def _move_fireballs(self, bursts: BurstPool, dt: float) -> None:
        index = slice(bursts.row_count)
        style = bursts.styles.get_style(bursts.burst_style_index[index])
        normalized_age = (bursts.clock - bursts.start_time[index]) / style.seconds
        weight = np.interp(normalized_age, _WIND_RAMP_AGES, (0.0, 1.0)) * (style.fireball > 0)
        weight[bursts.is_waiting[index] | bursts.is_following[index]] = 0
        bursts.offset[index] += weight * (self.wind_velocity * dt)

    def bounce_sparks(self, sparks: SparkPool, plane: CollisionPlane, dt: float) -> None:
        """Reflect the sparks that have crossed `plane` in the last `dt` seconds, or spawned beyond it."""
        count = sparks.row_count
        # Plane space: the real part is the height, and the imaginary part runs along the surface.
        to_plane_space = plane.normal.conjugate()
        point = plane.point - sparks.world_shift
        rounded_point = np.complex64(point)
        anchor = sparks.anchor[:count] - rounded_point
        height = ((anchor + sparks.offset[:count]) * to_plane_space).real
        height -= ((point - complex(rounded_point)) * to_plane_space).real
        rows = np.flatnonzero((height < 0) & (sparks.life[:count] > 0))
        if len(rows):
            # The sparks of an emitter that is underground stay there, and are not drawn.
            max_step = (abs(sparks.velocity[rows]) + abs(self.wind_velocity)) * dt + sparks.size[rows]
            rows = rows[((anchor[rows] * to_plane_space).real >= 0) | (-height[rows] <= max_step)]
            _reflect_sparks(sparks, rows, -height[rows], plane.normal, dt)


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
