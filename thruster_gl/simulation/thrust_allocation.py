"""Thrust allocation: converts forward, strafe and turn commands to one throttle per nozzle.

For each direction of each axis, the best throttles are computed once per nozzle layout, as a small quadratic
program. A command is a weighted sum of those solutions.
"""

import math
from functools import cache, lru_cache, partial
from itertools import combinations
from typing import NamedTuple, Self

import numpy as np

from thruster_gl.core.datatypes import FloatArray

_SIDE_EFFECT_PENALTY = 400.0  # the weight of the squared force or torque on the axes that are not commanded
_MIN_RELATIVE_EFFICIENCY = (
    0.85  # a combination of nozzles fires only if it is nearly as efficient as the mean
)
_MIN_USEFUL_RATIO = 0.25  # a direction is unavailable if its effect is less than this times its side effects
_MIN_THROTTLE = 0.04  # a smaller trim is not visible
_REGULARIZATION = 1e-3  # gives nozzles with the same effect the same throttle

type _Solution = list[tuple[int, float]]
"""The (nozzle index, throttle) pairs of the nozzles that fire."""


class NozzleForce(NamedTuple):
    """The effect of one nozzle at throttle 1. The torque is in force times the ship's radius."""

    forward: float
    right: float
    clockwise: float

    @classmethod
    def from_geometry(
        cls, lever_arm: complex, exhaust_direction: complex, nose: complex, thrust: float
    ) -> Self:
        """Create the force of a nozzle `lever_arm` ship radii from the center, given unit directions."""
        force = -exhaust_direction * thrust
        local_force = force * nose.conjugate()
        torque = (force * lever_arm.conjugate()).imag
        # Rounding lets a sprite that changes its scale keep its cached allocator.
        return cls(round(local_force.real, 5), round(-local_force.imag, 5), round(-torque, 5))


class ThrustAllocator:
    """Computes the throttles of one nozzle layout."""

    def __init__(self, forces: tuple[NozzleForce, ...]) -> None:
        """Create an allocator for nozzles with `forces`. Each direction is solved when it is first used."""
        self._nozzle_count = len(forces)
        self._get_solution = cache(partial(_solve_direction, np.array(forces).T))
        self._opposed_pairs = [
            (first, second, math.hypot(*forces[first]) / math.hypot(*forces[second]))
            for first, second in combinations(range(len(forces)), 2)
            if np.dot(forces[first], forces[second])
            < -0.999 * math.hypot(*forces[first]) * math.hypot(*forces[second])
        ]

    def get_throttles(self, commands: tuple[float, float, float]) -> list[float]:
        """Return each nozzle's throttle from 0 to 1, for (forward, strafe, turn) commands from -1 to 1."""
        terms = [
            (abs(command), self._get_solution(axis, command > 0))
            for axis, command in enumerate(commands)
            if command
        ]
        throttles = self._sum_solutions(terms)
        if max(throttles) > 1:
            # Only the axes that share a saturated nozzle are scaled down.
            terms = [
                (weight / max(1.0, *(throttles[nozzle] for nozzle, _ in solution)), solution)
                for weight, solution in terms
                if solution
            ]
            throttles = [min(throttle, 1.0) for throttle in self._sum_solutions(terms)]
        return throttles

    def _sum_solutions(self, terms: list[tuple[float, _Solution]]) -> list[float]:
        """Return the weighted sum of solutions, without the thrust that opposed nozzles would cancel."""
        throttles = [0.0] * self._nozzle_count
        for weight, solution in terms:
            for nozzle, throttle in solution:
                throttles[nozzle] += weight * throttle
        for first, second, thrust_ratio in self._opposed_pairs:
            if throttles[first] and throttles[second]:
                net_throttle = throttles[first] - throttles[second] / thrust_ratio
                throttles[first] = max(net_throttle, 0.0)
                throttles[second] = max(-net_throttle * thrust_ratio, 0.0)
        return throttles


get_thrust_allocator = lru_cache(256)(ThrustAllocator)


def _solve_direction(forces: FloatArray, axis: int, is_positive: bool) -> _Solution:
    """Return the throttles for a full command on one axis. `forces` has shape (3, nozzle count)."""
    forces = forces / (np.hypot(forces[0], forces[1]).max() or 1.0)
    thrust = np.hypot(forces[0], forces[1])
    effect = forces[axis] if is_positive else -forces[axis]
    side_effects = np.delete(forces, axis, axis=0)
    penalty = _SIDE_EFFECT_PENALTY * side_effects.T @ side_effects + np.diag(_REGULARIZATION * thrust)

    # The first solution is the strongest. The second drops the nozzles that waste thrust, such as a main
    # engine that would turn the ship only by firing against a braking jet.
    throttles = _maximize_quadratic(effect, penalty)
    if not throttles.any():
        return []
    mean_efficiency = (effect @ throttles) / (thrust @ throttles)
    throttles = _maximize_quadratic(effect - _MIN_RELATIVE_EFFICIENCY * mean_efficiency * thrust, penalty)

    # If the direction always has side effects, the penalty keeps its throttles small, so they are scaled up.
    throttles /= throttles.max() or 1.0
    throttles[throttles < _MIN_THROTTLE] = 0.0
    if effect @ throttles <= _MIN_USEFUL_RATIO * np.linalg.norm(side_effects @ throttles):
        return []
    return [(nozzle, throttle) for nozzle, throttle in enumerate(throttles.round(2).tolist()) if throttle]


def _maximize_quadratic(reward: FloatArray, penalty: FloatArray) -> FloatArray:
    """Maximize `reward @ x - x @ penalty @ x / 2` for `x` from 0 to 1, by the active-set method."""
    solution = np.zeros(len(reward))
    is_free = np.zeros(len(reward), bool)
    for _ in range(10 * len(reward)):
        gradient = reward - penalty @ solution
        gain = np.where(is_free, 0.0, np.where(solution == 0, gradient, -gradient))
        if gain.max() < 1e-9:
            break
        is_free[gain.argmax()] = True
        while len(free := np.flatnonzero(is_free)):
            # Step toward the optimum of the free variables, and fix the first one that reaches a bound.
            step = np.linalg.solve(penalty[free][:, free], (reward - penalty @ solution)[free])
            step_limits = np.where(step > 0, 1 - solution[free], solution[free]) / (abs(step) + 1e-300)
            solution[free] += min(step_limits.min(), 1.0) * step
            if step_limits.min() >= 1:
                break
            bounded = free[step_limits.argmin()]
            solution[bounded] = round(solution[bounded])
            is_free[bounded] = False
    return solution
