"""The geometry of a trail: a ribbon of circular arcs, which are long in straight flight and short in a turn.

    nozzle o========o-----------o-----------o-----------o
           new  old
           active segment   committed segments, oldest last

Each update extends the active segment to the nozzle. When it is committed, the next one starts at its new
end.
"""

from enum import IntEnum

import numpy as np

from thruster_gl.config.flame import NOISE_PERIOD
from thruster_gl.config.trail import TrailStyle
from thruster_gl.core.datatypes import FloatArray, VectorArray
from thruster_gl.core.ops import EPSILON, BatchIndex, Floats, MathOps
from thruster_gl.core.table import Table, column
from thruster_gl.simulation.flames import RGB_MASK, ThrusterTable

OLD_END_JOINT = 0x00FF
NEW_END_JOINT = 0xFF00
MIRROR_COPY = 0xFF0000
"""Set in `joints` of the copy of a segment that spreads the other way along the ground."""

_REVERSAL_ANGLE = 2.2  # radians between two chords: more is a bounce, which is drawn as a corner
_MAX_TURN_INCREASE = 1.0  # radians by which a segment may turn more than the previous one
_MAX_SEGMENT_TURN = 0.33  # radians
_TANGENT_CONTINUITY_WEIGHT = 0.55  # see `_estimate_turn_angle`


class RibbonState(IntEnum):
    """The state of a thruster's current ribbon."""

    EXTENDING = 0
    STARTING = 1  # the velocity of its first point may still change
    ENDED = 2  # the next ribbon starts at `old_position`


class SegmentTable(Table):
    """The inputs of trail.vert. A segment has an old end and a new end. Times are on the trails' clock."""

    anchor = column(np.complex64, "segment")
    offset = column(np.complex64, "segment")  # the old end was emitted at `anchor + offset`
    chord = column(np.complex64, "segment")  # from there to where the new end was emitted
    old_drift = column(np.complex64, "segment")
    new_drift = column(np.complex64, "segment")
    old_impulse = column(np.complex64, "segment")
    new_impulse = column(np.complex64, "segment")
    noise_offset = column(np.complex64, "segment")  # the noise coordinates of the old end
    old_time = column(np.float32, "segment")
    new_time = column(np.float32, "segment")
    old_radius = column(np.float32, "segment")
    new_radius = column(np.float32, "segment")
    old_color = column(np.uint32, "segment")  # alpha is the intensity
    new_color = column(np.uint32, "segment")
    turn_angle = column(np.float32, "segment")  # radians by which the path turns along the segment
    joints = column(np.uint32, "segment")  # the ends that meet another segment; the others get a round cap
    style_index = column(np.float32, "segment")


class ActiveSegmentTable(SegmentTable):
    """Each thruster's active segment, in the same row as the thruster."""

    old_position = column(np.complex128)
    nozzle_position = column(np.complex128)  # in the previous update
    state = column(np.int8)  # a `RibbonState`
    segment_vector = column(np.complex64)  # from the old end, which has drifted, to the new end
    segment_length = column(np.float32)
    is_full = column(np.bool_)  # whether it is long or curved enough to commit
    previous_vector = column(np.complex64)
    previous_length = column(np.float32)
    previous_turn_angle = column(np.float32)

    # The inputs of `trail_motion`
    start_position = column(np.complex128)  # of the nozzle, at `old_time`
    displacement = column(np.complex64)  # of the nozzle, from `old_time` to `new_time`
    displacement_integral = column(np.complex64)  # over that time
    old_direction = column(np.complex64)  # of the exhaust
    new_direction = column(np.complex64)
    path_vector = column(np.complex64)  # decaying sums over the previous segments
    path_time = column(np.float32)
    sideslip_factor = column(np.float32)  # 0 in nose-first flight, and 1 in sideways or backward flight

    # Derived from the thruster by `copy_thruster_settings`
    radius = column(np.float32)
    color = column(np.uint32)
    max_length = column(np.float32)  # a longer arc could deviate visibly from the path


def copy_thruster_settings(
    active: ActiveSegmentTable, thrusters: ThrusterTable, index: BatchIndex, unit: float, ops: MathOps
) -> None:
    """Derive the width from the radius and throttle, and the intensity from the throttle and opacity."""
    radius = thrusters.radius[index]
    throttle = thrusters.current_throttle[index]
    intensity = ops.to_uint32(ops.minimum(throttle, 1.0) * (radius > 0) * thrusters.opacity[index])
    active.radius[index] = radius * (0.5 + 0.5 * throttle)
    active.color[index] = thrusters.outer_color[index] & RGB_MASK | intensity << 24
    default_threshold = ops.minimum(8 * radius, 2 * radius + 30 * unit)
    thrusters.teleport_threshold[index] = ops.where(
        thrusters.is_attached[index], thrusters.teleport_threshold[index], default_threshold
    )
    active.max_length[index] = 3 * radius + max(15 * unit, 1e-20)


def extend_active_segment(
    active: ActiveSegmentTable,
    index: BatchIndex,
    position: VectorArray,
    direction: VectorArray,
    time: Floats,
    ops: MathOps,
) -> None:
    """Move the new end to `position`, which emits a point along `direction` at `time`."""
    max_length = active.max_length[index]
    chord = ops.to_complex64(position - active.old_position[index])
    # A very short chord is followed only in part, so that a ship that jitters leaves a straight trail.
    chord = chord * ops.minimum(7 * abs(chord) / max_length, 1)
    active.chord[index] = chord
    displacement = ops.to_complex64(position - active.start_position[index])
    previous_time = ops.to_float32(active.new_time[index])
    active.new_time[index] = time
    time = active.new_time[index]
    time_step = time - previous_time
    active.displacement_integral[index] += (active.displacement[index] + displacement) * (time_step / 2)
    active.displacement[index] = displacement
    active.new_direction[index] = direction
    active.new_radius[index] = active.radius[index]
    active.new_color[index] = active.color[index]

    vector = chord - active.old_drift[index] * (time - active.old_time[index])
    length = abs(vector)
    turn_angle = _estimate_turn_angle(active, index, vector, length, ops)
    is_curved = (abs(turn_angle) > _MAX_SEGMENT_TURN) & (4 * length > max_length)  # a shorter bend is jitter
    active.segment_vector[index] = vector
    active.segment_length[index] = length
    active.turn_angle[index] = turn_angle
    active.is_full[index] = (length > max_length) | is_curved


def _estimate_turn_angle(
    active: ActiveSegmentTable, index: BatchIndex, vector: VectorArray, length: FloatArray, ops: MathOps
) -> FloatArray:
    """Return the angle in radians by which the path turns along a segment, so that a fast turn is round.

    On a circle, the angle between two consecutive chords is half the sum of their turn angles. That gives two
    estimates, which are blended. Dividing the sum in proportion to length leaves a kink where a turn begins.
    Subtracting the previous segment's turn keeps the tangent continuous, but never damps an error.
    """
    previous_length = active.previous_length[index]
    previous_turn = active.previous_turn_angle[index]
    chord_angle = ops.get_angle(vector * active.previous_vector[index].conjugate() + EPSILON)
    previous_fraction = previous_length / (length + previous_length + EPSILON)
    weight = _TANGENT_CONTINUITY_WEIGHT
    estimate = chord_angle * (2 - 2 * (1 - weight) * previous_fraction) - weight * previous_turn

    # A corner is not an arc, and a much shorter segment does not predict the tangent of a long one.
    chord_magnitude = abs(chord_angle)
    limit = ops.minimum(2 * chord_magnitude, abs(previous_turn) + _MAX_TURN_INCREASE)
    limit = ops.minimum(limit, 8 * previous_fraction) * (chord_magnitude < _REVERSAL_ANGLE)
    return ops.clip(estimate, -limit, limit)


def start_next_segment(
    active: ActiveSegmentTable, index: BatchIndex, style: TrailStyle, ops: MathOps
) -> None:
    """Replace the active segment with one of zero length that continues from its new end."""
    vector = active.segment_vector[index]
    cells_per_unit = 1 / ops.maximum(active.new_radius[index] * style.billow_size, 1e-9)
    noise_offset = active.noise_offset[index] + vector * cells_per_unit
    active.noise_offset[index] = ops.make_vector(
        noise_offset.real % NOISE_PERIOD, noise_offset.imag % NOISE_PERIOD
    )
    active.previous_vector[index] = vector
    active.previous_length[index] = active.segment_length[index]
    active.previous_turn_angle[index] = active.turn_angle[index]
    active.joints[index] = OLD_END_JOINT
    active.state[index] = RibbonState.EXTENDING
    _collapse_segment(active, index, active.old_position[index] + active.chord[index], ops)


def end_ribbon(
    active: ActiveSegmentTable, index: BatchIndex, position: VectorArray, time: float, ops: MathOps
) -> None:
    """Replace the active segment with an invisible one, where a ribbon will start at `time`."""
    active.previous_vector[index] = 0
    active.previous_length[index] = 0
    active.previous_turn_angle[index] = 0
    active.joints[index] = 0
    active.state[index] = RibbonState.ENDED
    active.new_time[index] = time
    active.new_color[index] = 0
    active.nozzle_position[index] = position
    active.start_position[index] = position
    active.displacement[index] = 0
    active.displacement_integral[index] = 0
    active.path_vector[index] = 0
    active.sideslip_factor[index] = 0
    active.path_time[index] = 0
    _collapse_segment(active, index, position, ops)


def start_ribbon(active: ActiveSegmentTable, index: BatchIndex, direction: VectorArray) -> None:
    """Make the segment that `end_ribbon` left visible, with the thruster's current settings."""
    active.old_direction[index] = direction
    active.old_radius[index] = active.radius[index]
    active.old_color[index] = active.color[index]
    active.state[index] = RibbonState.STARTING


def _collapse_segment(
    active: ActiveSegmentTable, index: BatchIndex, position: VectorArray, ops: MathOps
) -> None:
    """Move both ends to `position`, and give the old end the attributes of the new end."""
    active.old_position[index] = position
    active.anchor[index], active.offset[index] = ops.split_high_low(position)
    active.chord[index] = 0j
    active.is_full[index] = False
    active.old_time[index] = active.new_time[index]
    active.old_drift[index] = active.new_drift[index]
    active.old_impulse[index] = active.new_impulse[index]
    active.old_direction[index] = active.new_direction[index]
    active.old_radius[index] = active.new_radius[index]
    active.old_color[index] = active.new_color[index]
