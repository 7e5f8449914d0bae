"""The motion of a trail's points after they have left the nozzle.

A point's velocity is `drift + impulse * exp(-age / time constant)`, which trail_motion.glsl integrates, plus
the velocity of the air, which is added to the stored positions in each update.

In nose-first flight, exhaust stops in the air at once, and the impulse is 0. Otherwise the ship would pass
through its own trail, so a point keeps the ship's velocity: for good in backward flight, and otherwise for a
while. Both are set when a segment ends, from the path of the last few segments. Unlike the ship's estimated
velocity, that is exact from the first frame, on the trails' clock, and while the world scrolls.
"""

import math
from typing import NamedTuple

from thruster_gl.config.trail import TrailStyle
from thruster_gl.core.datatypes import BoolArray, FloatArray, VectorArray
from thruster_gl.core.ops import EPSILON, BatchIndex, Floats, MathOps
from thruster_gl.simulation.environment import Environment
from thruster_gl.simulation.trail_segments import NEW_END_JOINT, ActiveSegmentTable, RibbonState

_PATH_TIME_CONSTANT = 0.08  # seconds
_MAX_SEGMENT_YAW = 0.1  # radians by which the exhaust of a slipping ship may turn within a segment
_SETTLING_TIME = 0.15  # seconds: the terminal velocity of smoke is gravity times this
_MIN_SLIP = 0.2  # the sine of the largest angle between the nose and the path that is nose-first flight
_FULL_SLIP = 0.55
_SLIP_RELEASE_TIME = 0.8  # seconds of nose-first flight until the sideslip factor has fallen to 0
_JITTER_FRACTION = 0.3  # of the style's drift: this much of the ship's speed is ignored
_JET_GAIN = 1.7  # the extra speed along the flame, as a multiple of the ship's backward and sideways speed
_MIN_STEP = 0.01  # world units: a shorter first step may be the rounding of a position to float32
_JET_RISE_TIME = 0.5  # seconds for that speed to rise by `drift`: more than the impulse's time constant
_JET_RISE_ANGLE = 0.5  # radians of yaw within which that speed may rise from 0


class Emission(NamedTuple):
    """The present state of some thrusters and their environment."""

    position: VectorArray  # of the nozzle
    direction: VectorArray  # of the exhaust
    style: TrailStyle
    has_exhaust: BoolArray | bool  # whether there is a flame and a drift; if not, a trail only marks the path
    environment: Environment


def get_air_velocity(environment: Environment, style: TrailStyle) -> VectorArray | complex:
    """Return the velocity that wind and gravity give to an old point."""
    if not environment.gravity:
        return environment.wind_velocity
    return environment.wind_velocity + environment.gravity * _SETTLING_TIME * style.gravity_scale


def finish_segment(active: ActiveSegmentTable, index: BatchIndex, emission: Emission, ops: MathOps) -> None:
    """Add a full segment to the recent path, and set the velocity of its new end.

    The sideslip is that of the nozzle's step in this update. A single step has no lag, so a ship that turns
    as its path does has no sideslip, however sharp the turn. The factor falls slowly, so that a spinning
    ship's trail has no kink where the nose passes its direction of travel.
    """
    duration = active.get_duration(index) + 1e-9
    # The path joins the segments' mean positions, in which the stair steps of a fixed timestep average out.
    mean_displacement = active.displacement_integral[index] / duration
    decay = _PATH_TIME_CONSTANT / (_PATH_TIME_CONSTANT + duration)
    half_duration = duration / 2
    path_vector = active.path_vector[index] + mean_displacement
    path_time = active.path_time[index] + half_duration
    active.path_vector[index] = path_vector * decay + active.displacement[index] - mean_displacement
    active.path_time[index] = path_time * decay + half_duration

    step = ops.to_complex64(emission.position - active.nozzle_position[index])
    held_factor = active.sideslip_factor[index] - duration / _SLIP_RELEASE_TIME * (step != 0)
    factor = ops.maximum(_get_sideslip_factor(step, emission.direction, ops), held_factor)
    factor *= emission.has_exhaust
    active.sideslip_factor[index] = factor
    active.joints[index] |= NEW_END_JOINT
    direction = active.new_direction[index]
    velocity = path_vector / path_time
    max_jet_speed: Floats = 0.0
    if ops.any(factor > 0):
        # The turn angle was estimated for ends that move in parallel.
        yaw = abs(direction - active.old_direction[index])
        active.turn_angle[index] *= ops.maximum(1 - 2 * yaw * factor / _MAX_SEGMENT_YAW, 0.0)
        # A point must not overtake an older one that left in the same direction, or the trail has a hook.
        rise = emission.style.drift * emission.environment.unit * duration / _JET_RISE_TIME
        max_jet_speed = active.jet_speed[index] + rise + _JET_GAIN * abs(velocity) * yaw / _JET_RISE_ANGLE
    _set_point_velocity(active, index, velocity, direction, max_jet_speed, emission, ops)


def has_diverging_ends(active: ActiveSegmentTable, index: BatchIndex) -> BoolArray:
    """Return whether a ship in sideslip has turned so far that its segment must end."""
    yaw = abs(active.new_direction[index] - active.old_direction[index])
    is_diverging: BoolArray = yaw * active.sideslip_factor[index] > _MAX_SEGMENT_YAW
    return is_diverging


def update_first_point(
    active: ActiveSegmentTable, index: BatchIndex, emission: Emission, ops: MathOps
) -> None:
    """Set the velocity of a ribbon's first point, which has no earlier path, from its segment so far."""
    duration = active.get_duration(index) + 1e-9
    step = active.displacement[index]
    step = step * (abs(step) > _MIN_STEP * emission.environment.unit)
    active.set_tangent(index, step)
    direction = active.old_direction[index]
    factor = _get_sideslip_factor(step, direction + active.new_direction[index], ops) * emission.has_exhaust
    active.sideslip_factor[index] = factor
    _set_point_velocity(active, index, step / duration, direction, math.inf, emission, ops)
    active.old_drift[index] = active.new_drift[index]
    active.old_impulse[index] = active.new_impulse[index]
    is_starting = (factor + emission.style.velocity_inheritance > 0) | (step == 0)
    active.state[index] = ops.where(is_starting, RibbonState.STARTING, RibbonState.EXTENDING)


def prewarm_ribbon(
    active: ActiveSegmentTable, index: BatchIndex, emission: Emission, time: float, dt: float, ops: MathOps
) -> None:
    """Start a ribbon one lifetime before `time`, on the line of the nozzle's step in the last `dt` seconds.

    The ribbon of a nozzle that has not moved stays `ENDED`, so it is prewarmed again in the next update.
    """
    style = emission.style
    unit = emission.environment.unit
    step = emission.position - active.nozzle_position[index]
    is_at_rest = abs(step) <= _MIN_STEP * unit
    max_speed = style.prewarm_speed * unit
    velocity = ops.where(is_at_rest, -emission.direction * max_speed, step / (dt + 1e-9))
    displacement = velocity * (style.seconds * max_speed / ops.maximum(abs(velocity), max_speed))
    active.end_ribbon(index, emission.position - displacement, time - style.seconds, ops)
    active.start_ribbon(index, emission.direction, unit)
    active.new_time[index] = time
    active.extend(index, displacement, style.seconds - 2 * dt, ops)  # the update's own step adds the rest
    update_first_point(active, index, emission, ops)
    active.state[index] = ops.where(is_at_rest, RibbonState.ENDED, RibbonState.EXTENDING)


def _get_sideslip_factor(step: VectorArray, direction: VectorArray, ops: MathOps) -> FloatArray:
    """Return 0 if `step` is opposite to the exhaust `direction`, and 1 if it is sideways or along it."""
    alignment = step * direction.conjugate()
    slip = (abs(alignment.imag) + ops.maximum(alignment.real, 0.0)) / (abs(alignment) + EPSILON)
    return ops.clip((slip - _MIN_SLIP) / (_FULL_SLIP - _MIN_SLIP), 0.0, 1.0)


def _set_point_velocity(
    active: ActiveSegmentTable,
    index: BatchIndex,
    velocity: VectorArray,
    direction: VectorArray,
    max_jet_speed: Floats,
    emission: Emission,
    ops: MathOps,
) -> None:
    """Set the drift and the impulse of the new end, which leaves a nozzle at `velocity` along `direction`."""
    style = emission.style
    unit = emission.environment.unit
    drift = velocity * style.velocity_inheritance
    velocity = velocity - drift
    speed = abs(velocity)
    factor = active.sideslip_factor[index]
    impulse: VectorArray | complex = -get_air_velocity(emission.environment, style)
    jet_speed: Floats = 0.0
    separation_speed = speed  # at which the ship leaves its trail behind
    if ops.any(factor > 0):
        slip_speed = ops.maximum(speed - _JITTER_FRACTION * style.drift * unit, 0.0) * factor
        travel_direction = velocity / (speed + EPSILON)
        alignment = travel_direction * direction.conjugate()
        backward = ops.maximum(alignment.real, 0.0)
        forward = backward - alignment.real
        jet_speed = slip_speed * (_JET_GAIN * abs(ops.make_vector(backward, alignment.imag)) + forward)
        jet_speed = ops.minimum(jet_speed, max_jet_speed)
        lasting_speed = slip_speed * (backward * (2 - backward))
        drift += travel_direction * lasting_speed
        impulse = impulse + travel_direction * (slip_speed - lasting_speed) + direction * jet_speed
        separation_speed = speed * (1 - factor) + slip_speed * forward

    exhaust_speed = get_exhaust_speed(style, active.new_radius[index], separation_speed, unit, ops)
    active.new_drift[index] = drift + direction * exhaust_speed
    active.new_impulse[index] = impulse
    active.jet_speed[index] = jet_speed


def get_exhaust_speed(
    style: TrailStyle, radius: FloatArray, separation_speed: FloatArray, unit: float, ops: MathOps
) -> FloatArray:
    """Return a point's lasting speed along the flame: `drift`, or more if its ship is nearly at rest."""
    plume_speed = style.plume_speed * radius
    drift = style.drift * unit
    return ops.where(plume_speed > 0, ops.maximum(drift, plume_speed - 2 * separation_speed), drift)
