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
from thruster_gl.core.datatypes import BoolArray, FloatArray, VectorArray
from thruster_gl.core.ops import EPSILON, BatchIndex, MathOps
from thruster_gl.core.table import Table, column

OLD_END_JOINT = 0x00FF
NEW_END_JOINT = 0xFF00
MIRROR_COPY = 0xFF0000
"""Set in `joints` of the copy of a segment that spreads the other way along the ground."""

_REVERSAL_ANGLE = 2.2  # radians between two chords: more is a bounce, which is drawn as a corner
_MAX_TURN_INCREASE = 1.0  # radians by which a segment may turn more than the previous one
_MAX_PREDICTED_TURN = 0.33  # radians
_TANGENT_CONTINUITY_WEIGHT = 0.55  # see `fit_arc`
_NOISE_MATCH_AGE = 0.6  # seconds
_MAX_FOCAL_SUM = 1.02  # in maximum lengths; see `extend`


class RibbonState(IntEnum):
    """The state of a thruster's current ribbon."""

    EXTENDING = 0
    STARTING = 1  # the velocity of its first point may still change
    FULL = 2  # its active segment is committed in the next update
    ENDED = 3  # the next ribbon starts in the next update whose motion is decided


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

    state = column(np.int8)  # a `RibbonState`
    nozzle_position = column(np.complex128)  # in the previous update
    start_position = column(np.complex128)  # of the nozzle, at `old_time`
    displacement = column(np.complex64)  # of the nozzle, from `old_time` to `new_time`
    lag = column(np.complex64)  # from where the old end was emitted to `start_position`
    max_length = column(np.float32)  # a longer arc could deviate visibly from the path
    expected_chord = column(np.complex64)  # at that length, if the path stays straight
    previous_vector = column(np.complex64)  # from the previous segment's drifted old end to its new end
    previous_turn_angle = column(np.float32)

    # The inputs of `trail_motion`
    displacement_integral = column(np.complex64)  # from `old_time` to `new_time`
    old_direction = column(np.complex64)  # of the exhaust
    new_direction = column(np.complex64)
    path_vector = column(np.complex64)  # decaying sums over the previous segments
    path_time = column(np.float32)
    sideslip_factor = column(np.float32)  # 0 in nose-first flight, and 1 in sideways or backward flight
    jet_speed = column(np.float32)  # the part of the old end's impulse that is along the flame

    def get_duration(self, index: BatchIndex) -> FloatArray:
        """Return the seconds between the emission of the two ends."""
        return self.new_time[index] - self.old_time[index]

    def extend(self, index: BatchIndex, displacement: VectorArray, dt: float, ops: MathOps) -> BoolArray:
        """Move the new end to `displacement` after a step of `dt`, and return whether the segment is full.

        A segment is full when its chord leaves a narrow ellipse, whose foci are the ends of `expected_chord`.
        """
        self.displacement_integral[index] += (self.displacement[index] + displacement) * (dt / 2)
        self.displacement[index] = displacement
        chord = displacement + self.lag[index]
        length = abs(chord)
        max_length = self.max_length[index]
        # A very short chord is followed only in part, so that a ship that jitters leaves a straight trail.
        chord *= ops.minimum(length * 8 / max_length, 1)
        self.chord[index] = chord
        is_full: BoolArray = (
            abs(chord) + abs(chord - self.expected_chord[index]) > _MAX_FOCAL_SUM * max_length
        )
        return is_full

    def fit_arc(self, index: BatchIndex, ops: MathOps) -> None:
        """Set the angle by which the path turns along a full segment, so that a fast turn is round.

        On a circle, the angle between two consecutive chords is half the sum of their turn angles. That gives
        two estimates, which are blended. Dividing the sum in proportion to length leaves a kink where a turn
        begins. Subtracting the previous turn keeps the tangent continuous, but never damps an error.
        """
        vector = self.chord[index] - self.old_drift[index] * self.get_duration(index)
        previous_vector = self.previous_vector[index]
        previous_length = abs(previous_vector)
        previous_turn = self.previous_turn_angle[index]
        chord_angle = ops.get_angle(vector * previous_vector.conjugate() + EPSILON)
        previous_fraction = previous_length / (abs(vector) + previous_length + EPSILON)
        weight = _TANGENT_CONTINUITY_WEIGHT
        estimate = chord_angle * (2 - 2 * (1 - weight) * previous_fraction) - weight * previous_turn

        # A corner is not an arc, and a much shorter segment does not predict the tangent of a long one.
        chord_magnitude = abs(chord_angle)
        limit = ops.minimum(2 * chord_magnitude, abs(previous_turn) + _MAX_TURN_INCREASE)
        limit = ops.minimum(limit, 16 * previous_fraction**2) * (chord_magnitude < _REVERSAL_ANGLE)
        self.turn_angle[index] = ops.clip(estimate, -limit, limit)
        self.previous_vector[index] = vector
        self.state[index] = RibbonState.FULL

    def start_next_segment(self, index: BatchIndex, style: TrailStyle, unit: float, ops: MathOps) -> None:
        """Replace a full segment with one of zero length that continues from its new end."""
        cell_size = self.new_radius[index] * style.billow_size + 1e-9
        # Ends that diverge stretch the segment. Its neighbor would repeat its noise unless that is counted.
        stretch = (self.new_drift[index] - self.old_drift[index]) * self.sideslip_factor[index]
        vector = self.previous_vector[index] + stretch * _NOISE_MATCH_AGE
        noise_offset = self.noise_offset[index] + vector / cell_size
        self.noise_offset[index] = ops.make_vector(
            noise_offset.real % NOISE_PERIOD, noise_offset.imag % NOISE_PERIOD
        )
        displacement = self.displacement[index]
        chord = self.chord[index]
        turn_angle = self.turn_angle[index]
        self.previous_turn_angle[index] = turn_angle
        # Until the next segment is full, it is drawn with this turn.
        self.turn_angle[index] = ops.clip(turn_angle, -_MAX_PREDICTED_TURN, _MAX_PREDICTED_TURN)
        self.joints[index] = OLD_END_JOINT
        self.state[index] = RibbonState.EXTENDING
        self.old_time[index] = self.new_time[index]
        lag = self.lag[index] + displacement - chord
        self._collapse(index, self.start_position[index] + displacement, lag, ops)
        self._start_segment(index, unit)
        self.set_tangent(index, chord * ops.make_rotation(turn_angle / 2))

    def end_ribbon(self, index: BatchIndex, position: VectorArray, time: float, ops: MathOps) -> None:
        """Replace the active segment with an invisible one, where a ribbon will start at `time`."""
        self.state[index] = RibbonState.ENDED
        self.old_time[index] = time
        self.new_time[index] = time
        self.old_color[index] = 0
        self.joints[index] = 0
        self.turn_angle[index] = 0
        self.max_length[index] = 1
        self.nozzle_position[index] = position
        self.previous_vector[index] = 0j
        self.previous_turn_angle[index] = 0
        self.path_vector[index] = 0j
        self.path_time[index] = 0
        self.sideslip_factor[index] = 0
        self._collapse(index, position, 0 * position, ops)

    def start_ribbon(self, index: BatchIndex, direction: VectorArray, unit: float) -> None:
        """Make the segment that `end_ribbon` left visible, with its exhaust along `direction`."""
        self.state[index] = RibbonState.STARTING
        self.new_direction[index] = direction
        self.expected_chord[index] = 0j
        self._start_segment(index, unit)

    def set_tangent(self, index: BatchIndex, tangent: VectorArray) -> None:
        """Expect the path to continue along `tangent`, which may have any length."""
        self.expected_chord[index] = tangent / (abs(tangent) + EPSILON) * self.max_length[index]

    def _collapse(self, index: BatchIndex, position: VectorArray, lag: VectorArray, ops: MathOps) -> None:
        """Move both ends to `lag` behind the nozzle's `position`."""
        self.start_position[index] = position
        self.lag[index] = lag
        self.anchor[index], self.offset[index] = ops.split_high_low(position - lag)
        self.chord[index] = 0j
        self.displacement[index] = 0j
        self.displacement_integral[index] = 0j

    def _start_segment(self, index: BatchIndex, unit: float) -> None:
        """Give the old end the attributes of the new end."""
        radius = self.new_radius[index]
        self.max_length[index] = 2 * radius + max(24 * unit, 1e-15)
        self.old_radius[index] = radius
        self.old_color[index] = self.new_color[index]
        self.old_direction[index] = self.new_direction[index]
        self.old_drift[index] = self.new_drift[index]
        self.old_impulse[index] = self.new_impulse[index]
