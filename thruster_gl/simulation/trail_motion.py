"""The motion of a trail's points after they have left the nozzle.

A point's velocity is `drift + impulse * exp(-age / time constant)`, which trail_motion.glsl integrates, plus
the velocity of the air, which is added to the stored positions in each update.

In nose-first flight, exhaust stops in the air at once, and the impulse is 0. Otherwise the ship would pass
through its own trail, so a point keeps the ship's backward speed for good, and its sideways speed for a
while. Both are set when a segment ends, from the path of the last few segments. Unlike the ship's estimated
velocity, that is exact from the first frame, on the trails' clock, and while the world scrolls.
"""

from typing import NamedTuple

from thruster_gl.config.trail import TrailStyle
from thruster_gl.core.datatypes import BoolArray, FloatArray, VectorArray
from thruster_gl.core.ops import EPSILON, BatchIndex, MathOps
from thruster_gl.simulation.environment import Environment
from thruster_gl.simulation.trail_segments import ActiveSegmentTable, RibbonState

_PATH_TIME_CONSTANT = 0.08  # seconds
_MAX_SEGMENT_YAW = 0.1  # radians by which the exhaust of a slipping ship may turn within a segment
_SETTLING_TIME = 0.15  # seconds: the terminal velocity of smoke is gravity times this
_MIN_SLIP = 0.2  # the sine of the largest angle between the nose and the path that is nose-first flight
_FULL_SLIP = 0.55
_SLIP_RELEASE_TIME = 0.8  # seconds of nose-first flight until the sideslip factor has fallen to 0
_JITTER_FRACTION = 0.3  # of the style's drift: this much of the ship's speed is ignored
_JET_GAIN = 1.7  # the extra speed along the flame, as a multiple of the ship's backward and sideways speed


class EmissionSettings(NamedTuple):
    """What the velocity of a new point depends on, apart from the nozzle's path."""

    style: TrailStyle
    has_exhaust: BoolArray | bool  # whether there is a flame and a drift; if not, a trail only marks the path
    unit: float
    air_velocity: VectorArray | complex


def get_air_velocity(environment: Environment, style: TrailStyle) -> VectorArray | complex:
    """Return the velocity that wind and gravity give to an old point."""
    if not environment.gravity:
        return environment.wind_velocity
    return environment.wind_velocity + environment.gravity * _SETTLING_TIME * style.gravity_scale


def update_sideslip_factor(
    active: ActiveSegmentTable,
    index: BatchIndex,
    position: VectorArray,
    direction: VectorArray,
    has_exhaust: BoolArray | bool,
    ops: MathOps,
) -> None:
    """Update `sideslip_factor` from the nozzle's step to `position`, and its exhaust `direction` there.

    A single step has no lag, so a ship that turns as its path does has no slip, however sharp the turn. The
    factor falls slowly, so that a spinning ship's trail has no kink where the nose passes its direction of
    travel.
    """
    step = ops.to_complex64(position - active.start_position[index]) - active.displacement[index]
    release = (active.new_time[index] - active.old_time[index]) / _SLIP_RELEASE_TIME
    held_factor = active.sideslip_factor[index] - ops.where(step == 0, 0.0, release)
    factor = ops.maximum(_get_sideslip_factor(step, direction, ops), held_factor) * has_exhaust
    active.sideslip_factor[index] = factor
    # The turn angle was estimated for ends that move in parallel.
    yaw = abs(active.new_direction[index] - active.old_direction[index]) * factor
    active.turn_angle[index] *= ops.maximum(1 - 2 * yaw / _MAX_SEGMENT_YAW, 0.0)


def split_segments_on_yaw(active: ActiveSegmentTable, index: BatchIndex) -> None:
    """Mark as full the segments of slipping ships that have turned, because their ends will diverge."""
    yaw = abs(active.new_direction[index] - active.old_direction[index]) * active.sideslip_factor[index]
    active.is_full[index] |= yaw > _MAX_SEGMENT_YAW


def finish_segment(
    active: ActiveSegmentTable, index: BatchIndex, settings: EmissionSettings, ops: MathOps
) -> None:
    """Add the active segment to the recent path, and set the velocity of its new end."""
    duration = active.new_time[index] - active.old_time[index]
    # The path joins the segments' mean positions, in which the stair steps of a fixed timestep average out.
    mean_displacement = active.displacement_integral[index] / (duration + 1e-9)
    decay = _PATH_TIME_CONSTANT / (_PATH_TIME_CONSTANT + duration)
    path_vector = active.path_vector[index] + mean_displacement
    path_time = active.path_time[index] + duration / 2
    displacement = active.displacement[index]
    active.path_vector[index] = path_vector * decay + displacement - mean_displacement
    active.path_time[index] = path_time * decay + duration / 2
    active.start_position[index] += displacement
    active.displacement[index] = 0
    active.displacement_integral[index] = 0

    active.new_drift[index], active.new_impulse[index] = _get_point_velocity(
        active, index, path_vector / (path_time + 1e-9), active.new_direction[index], settings, ops
    )


def update_first_point(
    active: ActiveSegmentTable, index: BatchIndex, settings: EmissionSettings, ops: MathOps
) -> None:
    """Set the velocity of a ribbon's first point, which has no earlier path, from its segment so far."""
    duration = active.new_time[index] - active.old_time[index]
    step = active.displacement[index]
    direction = active.old_direction[index]
    active.sideslip_factor[index] = (
        _get_sideslip_factor(step, direction + active.new_direction[index], ops) * settings.has_exhaust
    )
    drift, impulse = _get_point_velocity(active, index, step / (duration + 1e-9), direction, settings, ops)
    active.old_drift[index] = drift
    active.new_drift[index] = drift
    active.old_impulse[index] = impulse
    active.new_impulse[index] = impulse
    depends_on_velocity = active.sideslip_factor[index] + settings.style.velocity_inheritance > 0
    is_starting = depends_on_velocity | (step == 0)
    active.state[index] = ops.where(is_starting, RibbonState.STARTING, RibbonState.EXTENDING)


def _get_sideslip_factor(step: VectorArray, direction: VectorArray, ops: MathOps) -> FloatArray:
    """Return 0 if `step` is opposite to the exhaust `direction`, and 1 if it is sideways or along it."""
    alignment = step * direction.conjugate()
    slip = (abs(alignment.imag) + ops.maximum(alignment.real, 0.0)) / (abs(alignment) + EPSILON)
    return ops.clip((slip - _MIN_SLIP) / (_FULL_SLIP - _MIN_SLIP), 0.0, 1.0)


def _get_point_velocity(
    active: ActiveSegmentTable,
    index: BatchIndex,
    velocity: VectorArray,
    direction: VectorArray,
    settings: EmissionSettings,
    ops: MathOps,
) -> tuple[VectorArray, VectorArray | complex]:
    """Return the drift and the impulse of a point that leaves along `direction`, given `velocity`."""
    style = settings.style
    inherited_velocity = velocity * style.velocity_inheritance
    velocity = velocity - inherited_velocity
    speed = abs(velocity)
    sideslip_factor = active.sideslip_factor[index]
    impulse: VectorArray | complex = -settings.air_velocity
    backward_speed: FloatArray | float = 0.0
    separation_speed = speed  # at which the ship leaves its trail behind
    if ops.any(sideslip_factor > 0):
        jitter_speed = _JITTER_FRACTION * style.drift * settings.unit
        significant_fraction = ops.maximum(speed - jitter_speed, 0.0) / (speed + EPSILON)
        slip_velocity = velocity * direction.conjugate() * (sideslip_factor * significant_fraction)
        backward_speed = ops.maximum(slip_velocity.real, 0.0)
        jet_speed = _JET_GAIN * abs(ops.make_vector(backward_speed, slip_velocity.imag))
        impulse = impulse + direction * ops.make_vector(jet_speed, slip_velocity.imag)
        separation_speed = speed * (1 - sideslip_factor) + backward_speed - slip_velocity.real

    exhaust_speed = get_exhaust_speed(style, active.new_radius[index], separation_speed, settings.unit, ops)
    return direction * (exhaust_speed + backward_speed) + inherited_velocity, impulse


def get_exhaust_speed(
    style: TrailStyle, radius: FloatArray, separation_speed: FloatArray, unit: float, ops: MathOps
) -> FloatArray | float:
    """Return a point's lasting speed along the flame: `drift`, or more if its ship is nearly at rest."""
    plume_speed = style.plume_speed * radius
    if not ops.any(has_plume := plume_speed > 0):
        return style.drift * unit
    boosted_speed = ops.maximum(style.drift * unit, plume_speed - 2 * separation_speed)
    return ops.where(has_plume, boosted_speed, style.drift * unit)
