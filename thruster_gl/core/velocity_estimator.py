"""Estimates velocity from position samples, and detects teleports.

The velocity is the output of two cascaded low-pass filters. One would leave the ripple that fixed timesteps
and network updates cause.

A step longer than `teleport_threshold` is a long step. It is motion if the recent motion predicts it, or if
it continues the previous long steps. Otherwise it is a teleport, which the filters skip. The first step of a
fast shot looks like a teleport, so the next step can still confirm it as motion.
"""

import math
from enum import IntEnum

import numpy as np

from thruster_gl.core.datatypes import Array, VectorArray
from thruster_gl.core.ops import EPSILON, BatchIndex, MathOps
from thruster_gl.core.table import Table, column

MIN_TIME_STEP = 1e-9
"""Seconds. A shorter step is a pause, which leaves the estimate unchanged."""
MAX_CONFIRMATION_TIME = 0.11
"""Seconds for the next step to show that a long step was motion, and not a teleport."""

_FILTER_TIME_CONSTANT = 0.08  # seconds
_MAX_TICK_TIME = 0.04  # seconds of physics that a frame may contain in addition to its own dt
_MAX_STEP_INTERVAL = 0.35  # seconds between two long steps of one motion, as after lost network packets
_MAX_STEP_RATIO = 3.5  # between their lengths
_MAX_FRAME_TIME = 0.08  # seconds; a longer frame has a larger threshold, and continues only straight steps
_MAX_STRAIGHT_TURN = 0.7  # radians between two steps
_MAX_TURN = 1.9
_MAX_LINEAR_STEP = 64  # in teleport thresholds; longer steps count as motion only if there are three


class MotionState(IntEnum):
    """How a point reached its position in the latest update. The values are bit flags."""

    CONTINUOUS = 0
    UNDECIDED = 1  # by a long step that the next step may confirm as motion
    TELEPORTED = 2  # its previous position was the destination of a teleport. It may also be UNDECIDED again


_UNDECIDED = MotionState.UNDECIDED.value  # arithmetic on the member is slow


class VelocityEstimatorTable(Table):
    """The state of one estimate per row."""

    last_position = column(np.complex128)
    teleport_threshold = column(np.float32)
    step = column(np.complex64)  # the filters' input in the current update
    first_stage_velocity = column(np.complex64)
    estimated_velocity = column(np.complex64)
    motion_state = column(np.int8)  # a `MotionState`

    # The most recent long step
    long_step = column(np.complex128)
    long_step_end = column(np.complex128)
    long_step_time = column(np.float64)
    long_step_is_teleport = column(np.bool_)
    long_step_is_similar = column(np.bool_)  # to the one before it


def reset_estimate(
    table: VelocityEstimatorTable,
    index: int | BatchIndex,
    position: VectorArray | complex,
    velocity: VectorArray | complex,
) -> None:
    """Restart the estimates at `position` with `velocity`, and reset the step history."""
    table.last_position[index] = position
    table.first_stage_velocity[index] = velocity
    table.estimated_velocity[index] = velocity
    table.long_step_time[index] = -math.inf
    table.motion_state[index] = MotionState.CONTINUOUS


def update_estimate(
    table: VelocityEstimatorTable,
    index: BatchIndex,
    position: VectorArray,
    dt: float,
    time: float,
    origin_shift: complex,
    ops: MathOps,
) -> None:
    """Add the samples `position`, which are taken at `time`, `dt` seconds after the previous ones.

    `origin_shift` is the displacement that the game may have added to every position since then.
    """
    step = ops.to_complex64(position - table.last_position[index])
    table.last_position[index] = position
    state: Array = table.motion_state[index]
    if ops.any(state):
        # UNDECIDED becomes TELEPORTED at the timeout, or at the next step unless that confirms it.
        for view, row, _ in table.iter_batches(ops.select_rows(index, state)):
            is_decided = view.last_position[row] != view.long_step_end[row]
            is_decided |= view.long_step_time[row] <= time - MAX_CONFIRMATION_TIME
            view.motion_state[row] = (view.motion_state[row] & _UNDECIDED) << is_decided
    if ops.any(is_long := abs(step) > table.teleport_threshold[index]):
        table.step[index] = step
        for long_table, long_index, long_ops in table.iter_batches(ops.select_rows(index, is_long)):
            _classify_long_steps(long_table, long_index, dt, time, origin_shift, long_ops)
        step = table.step[index]

    weight = -math.expm1(-dt / _FILTER_TIME_CONSTANT)
    first_stage = table.first_stage_velocity[index]
    first_stage *= 1 - weight
    first_stage += step * (weight / dt)
    velocity = table.estimated_velocity[index]
    velocity *= 1 - weight
    velocity += first_stage * weight
    table.first_stage_velocity[index] = first_stage
    table.estimated_velocity[index] = velocity


def _classify_long_steps(
    table: VelocityEstimatorTable,
    index: BatchIndex,
    dt: float,
    time: float,
    origin_shift: complex,
    ops: MathOps,
) -> None:
    """Mark the teleports as undecided, and replace each one's `step` with the predicted step."""
    position = table.last_position[index]
    velocity: VectorArray = table.estimated_velocity[index]
    step: VectorArray = table.step[index]
    if origin_shift:
        step = ops.where(abs(step - origin_shift) < abs(step), step - origin_shift, step)
    interval = time - table.long_step_time[index]
    is_recent = interval < _MAX_STEP_INTERVAL
    was_teleport = table.long_step_is_teleport[index]
    reversal_tolerance = 2 * abs(table.long_step[index]) * (is_recent & ops.logical_not(was_teleport))
    tolerance = ops.maximum(abs(velocity) * (1.5 * dt + _MAX_TICK_TIME), reversal_tolerance)
    threshold = table.teleport_threshold[index] * max(dt / _MAX_FRAME_TIME, 1)
    is_teleport = abs(step - velocity * dt) > threshold + tolerance

    is_similar = is_teleport & is_recent
    if ops.any(is_similar):
        ratio = step / (table.long_step[index] + EPSILON)
        turn = abs(ops.get_angle(ratio))
        is_straight = turn < _MAX_STRAIGHT_TURN
        is_similar &= abs(position - step - table.long_step_end[index]) < abs(step) / 4
        is_similar &= (abs(ratio) < _MAX_STEP_RATIO) & (abs(ratio) > 1 / _MAX_STEP_RATIO)
        is_similar &= is_straight | ((turn < _MAX_TURN) & (interval < _MAX_FRAME_TIME))
        is_linear_motion = is_straight & (abs(step) < _MAX_LINEAR_STEP * table.teleport_threshold[index])
        is_linear_motion &= (interval < MAX_CONFIRMATION_TIME + dt) | ops.logical_not(was_teleport)
        is_continuation = is_similar & (is_linear_motion | table.long_step_is_similar[index])
        is_teleport &= ops.logical_not(is_continuation)
        if ops.any(is_confirmed := is_continuation & was_teleport):
            velocity = ops.where(is_confirmed, step / ops.maximum(interval, dt), velocity)
            first_stage = ops.where(is_confirmed, velocity, table.first_stage_velocity[index])
            table.first_stage_velocity[index] = first_stage
            table.estimated_velocity[index] = velocity
            table.motion_state[index] *= ops.logical_not(is_confirmed)

    table.step[index] = ops.where(is_teleport, velocity * dt, step)
    table.motion_state[index] |= is_teleport * _UNDECIDED
    table.long_step[index] = step
    table.long_step_end[index] = position
    table.long_step_time[index] = time
    table.long_step_is_teleport[index] = is_teleport
    table.long_step_is_similar[index] = is_similar
