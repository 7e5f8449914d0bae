"""Finds the best throttles for one direction of one axis, for many nozzle layouts at once.

The throttles maximize the commanded effect minus a penalty on the two other axes, which is a quadratic
program. Its dual has two variables for any number of nozzles. They are stored as one complex number.
"""

from functools import partial

import numpy as np

from thruster_gl.core.datatypes import FloatArray, IntArray, VectorArray
from thruster_gl.core.ops import EPSILON

_SIDE_EFFECT_PENALTY = 400.0  # the weight of the squared force or torque on the axes that are not commanded
_MIN_RELATIVE_EFFICIENCY = 0.85  # nozzles fire only in combinations that are nearly as efficient as the mean
_MIN_USEFUL_RATIO = 0.25  # a direction is unavailable if its effect is less than this times its side effects
_MAX_SURGE_RATIO = 0.1  # of the forward force to the effect of a strafe or a turn
_MIN_LATERAL_SINE = 0.6  # of the angle between a lateral jet and the nose
_MIN_THROTTLE = 0.04  # a smaller trim is not visible
_REGULARIZATION = 1e-3  # gives nozzles with the same effect the same throttle
_MIN_COLLINEAR_COSINE = 0.999
_MAX_ITERATION_COUNT = 40

DIRECTIONS = np.concatenate([np.eye(3), -np.eye(3)])
"""The (forward, right, clockwise) vector of each direction of each axis."""
_SIDE_AXES = np.array([[0, 1, 1j], [1, 0, 1j], [1, 1j, 0]] * 2)
_dot = partial(np.vecdot, keepdims=True)  # it conjugates its first argument


def solve_directions(forces: FloatArray, directions: IntArray) -> FloatArray:
    """Return the throttles of full commands, with shape (problem count, nozzle count).

    A throttle is negative if the nozzle's opposite fires, so that their thrust cancels in a sum of results.

    Args:
        forces: Each nozzle's `NozzleForce`, with shape (problem count, nozzle count, 3).
        directions: Each problem's index in `DIRECTIONS`.
    """
    thrust = np.hypot(forces[..., 0], forces[..., 1])
    unit_forces = forces / (thrust[..., None] + EPSILON)
    thrust /= thrust.max(axis=1, keepdims=True) + EPSILON
    efficiency = np.matvec(unit_forces, DIRECTIONS[directions])
    side_effects = np.matvec(unit_forces, _SIDE_AXES[directions])
    throttles = _select_throttles(efficiency, side_effects, thrust)

    # A strafe or a turn that also pushes the ship along its nose is left to the lateral jets, if they can.
    output = throttles * thrust
    surge = abs(np.vecdot(unit_forces[..., 0], output))
    rows = np.flatnonzero((surge > _MAX_SURGE_RATIO * np.vecdot(efficiency, output)) & (directions % 3 != 0))
    if len(rows):
        is_lateral = abs(unit_forces[rows, :, 1]) > _MIN_LATERAL_SINE
        lateral = _select_throttles(
            efficiency[rows] * is_lateral, side_effects[rows] * is_lateral, thrust[rows]
        )
        throttles[rows] = np.where(lateral.any(axis=1, keepdims=True), lateral, throttles[rows])

    unit_forces /= np.linalg.norm(unit_forces, axis=2, keepdims=True) + EPSILON
    cosines = unit_forces @ unit_forces.mT
    opposing_thrust = np.matvec(cosines < -_MIN_COLLINEAR_COSINE, throttles * thrust)
    throttles -= opposing_thrust / (np.matvec(cosines > _MIN_COLLINEAR_COSINE, thrust) + EPSILON)
    return throttles


def _select_throttles(efficiency: FloatArray, side_effects: VectorArray, thrust: FloatArray) -> FloatArray:
    """Return throttles whose maximum is 1, or zeros. The first two arguments are per unit of thrust."""
    # The first solution is the strongest. The second drops the nozzles that waste thrust, such as a main
    # engine that would turn the ship only by firing against a braking jet.
    output = _maximize_reward(efficiency, side_effects, thrust) * thrust
    mean_efficiency = _dot(efficiency, output) / (output.sum(axis=1, keepdims=True) + EPSILON)
    throttles = _maximize_reward(
        efficiency - _MIN_RELATIVE_EFFICIENCY * mean_efficiency, side_effects, thrust
    )

    # If the direction always has side effects, the penalty keeps its throttles small, so they are scaled up.
    throttles /= throttles.max(axis=1, keepdims=True) + EPSILON
    throttles = throttles.round(2) * (throttles >= _MIN_THROTTLE)
    output = throttles * thrust
    throttles *= _dot(efficiency, output) > _MIN_USEFUL_RATIO * abs(_dot(output, side_effects))
    return throttles


def _maximize_reward(reward: FloatArray, side_effects: VectorArray, thrust: FloatArray) -> FloatArray:
    """Return the throttles that maximize the total reward minus the penalty, by Newton's method on the dual.

    `reward` and `side_effects` are per unit of thrust.
    """
    multiplier = np.zeros((len(reward), 1), complex)
    unclipped = reward / _REGULARIZATION
    stiffness = thrust / _REGULARIZATION
    for _ in range(_MAX_ITERATION_COUNT):
        throttles = np.minimum(np.maximum(unclipped, 0), 1)
        residual = _dot(throttles * thrust, side_effects) - multiplier / _SIDE_EFFECT_PENALTY
        if abs(residual).max() < 1e-8:
            break
        # The Hessian maps a vector `v` to `trace_part * v + skew_part * v.conjugate()`.
        weighted = side_effects * ((throttles == unclipped) * stiffness / 2)
        trace_part = _dot(side_effects, weighted).real + 1 / _SIDE_EFFECT_PENALTY
        direction = trace_part * residual - _dot(side_effects.conjugate(), weighted) * residual.conjugate()
        direction /= abs(direction) + EPSILON
        rates = (side_effects * direction.conjugate()).real + EPSILON
        distance = _search_line(unclipped, rates, stiffness, (residual * direction.conjugate()).real)
        multiplier += distance * direction
        unclipped -= distance / _REGULARIZATION * rates
    return throttles * (thrust > 0)


def _search_line(
    unclipped: FloatArray, rates: FloatArray, stiffness: FloatArray, slope: FloatArray
) -> FloatArray:
    """Return the distance at which the dual's downward `slope` reaches 0.

    The slope is piecewise linear, with a knot wherever a throttle reaches 0 or 1.
    """
    max_distance = slope * _SIDE_EFFECT_PENALTY
    curvature_steps = stiffness * rates * abs(rates)
    knots = np.concatenate([(unclipped - 1) / rates, unclipped / rates, 0 * slope], axis=1) * _REGULARIZATION
    steps = np.concatenate([curvature_steps, -curvature_steps, 0 * slope], axis=1)
    knots = np.sort(np.minimum(np.maximum(knots, 0), max_distance) + 1j * steps)  # by the real part
    lengths = np.concatenate([knots.real[..., 1:], max_distance], axis=1) - knots.real
    curvatures = abs(knots.imag.cumsum(axis=1)) + 1 / _SIDE_EFFECT_PENALTY
    remaining_slopes = slope - (lengths * curvatures).cumsum(axis=1)
    distances = np.maximum(lengths + np.minimum(remaining_slopes, 0) / curvatures, 0)
    distance: FloatArray = distances.sum(axis=1, keepdims=True)
    return distance
