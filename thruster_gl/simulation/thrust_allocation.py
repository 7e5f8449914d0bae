"""Thrust allocation: converts forward, strafe and turn commands to one throttle per nozzle.

Commands are stored, and applied to all ships at once before a throttle is next used. A command is a weighted
sum of its layout's solutions for the six directions. Each one is computed when it is first needed.
"""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import chain
from typing import NamedTuple, Self

import numpy as np

from thruster_gl.config.flame import FlameStyle
from thruster_gl.config.registry import StyleRegistry
from thruster_gl.core.datatypes import FloatArray, Scalar
from thruster_gl.core.ops import BatchIndex
from thruster_gl.core.table import MAX_SCALAR_ROWS, DirtySet
from thruster_gl.core.validation import validate_number
from thruster_gl.simulation.flames import ThrusterTable
from thruster_gl.simulation.thrust_solver import DIRECTIONS, solve_directions

_UNSOLVED = 1e300  # the throttle of a direction until it is solved, so that any use of it saturates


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
        # Rounding lets a sprite that changes its scale keep its solutions.
        return cls(round(local_force.real, 5), round(-local_force.imag, 5), round(-torque, 5))


class _Layout:
    """The forces of a ship's nozzles, and their throttles for each direction."""

    def __init__(self, forces: tuple[NozzleForce, ...]) -> None:
        self.forces = forces
        self.solutions = np.full((1, len(DIRECTIONS), len(forces)), _UNSOLVED)


# Ships with equal nozzles share their solutions. Each ship keeps its layout, so an eviction costs nothing.
_get_layout = lru_cache(256)(_Layout)


class NozzleSet(NamedTuple):
    """The nozzles of one ship. It is valid while its `version` is that of the allocator."""

    rows: list[int]
    layout: _Layout
    version: object


class ThrustAllocator:
    """Sets the throttles of ships from their commands.

    Attributes:
        commands: The commands that have not been applied, by ship.
        version: An object that is replaced whenever a thruster may have gained or lost its flame.
    """

    def __init__(
        self, thrusters: ThrusterTable, styles: StyleRegistry[FlameStyle], dirty_rows: DirtySet
    ) -> None:
        self.commands: dict[int, tuple[NozzleSet, tuple[float, float, float]]] = {}
        self.version = object()
        self._thrusters = thrusters
        self._styles = styles
        self._dirty_rows = dirty_rows

    def create_nozzle_set(self, forces: Mapping[int, NozzleForce]) -> NozzleSet:
        """Return the nozzles among the thrusters that have `forces`, by row: those that have a flame."""
        rows = [row for row in forces if self._has_flame(row)]
        return NozzleSet(rows, _get_layout(tuple(forces[row] for row in rows)), self.version)

    def sync_throttles(self, rows: int | BatchIndex) -> None:
        """Apply the commands before the throttle of `rows` is read or written, if they may include it."""
        if self.commands and (not isinstance(rows, int) or self._has_flame(rows)):
            self.apply_commands()

    def apply_commands(self) -> None:
        """Write the throttles of all stored commands, in one batch per nozzle count."""
        batches = defaultdict(list)
        is_few = len(self.commands) <= MAX_SCALAR_ROWS
        for ship, command in self.commands.values():
            if ship.rows and not (is_few and self._write_unsaturated(ship, command)):
                batches[len(ship.rows)].append((ship.rows, ship.layout, command))
        self.commands.clear()
        for batch in batches.values():
            ship_rows, layouts, commands = zip(*batch, strict=True)
            weights = np.fromiter(chain.from_iterable(commands), float).reshape(-1, 3) @ DIRECTIONS.T
            throttles = _mix_solutions(layouts, np.maximum(weights, 0)).ravel()
            rows = np.fromiter(chain.from_iterable(ship_rows), np.intp)
            self._dirty_rows.mark_rows(rows[self._thrusters.throttle[rows] != throttles])
            self._thrusters.throttle[rows] = throttles

    def _write_unsaturated(self, ship: NozzleSet, command: tuple[float, float, float]) -> bool:
        """Write one ship's throttles without the cost of array calls, or return False if any exceeds 1."""
        weights = [max(sign * value, 0.0) for sign in (1, -1) for value in command]
        throttles = [
            max(math.sumprod(weights, values), 0.0) for values in ship.layout.solutions[0].T.tolist()
        ]
        if is_unsaturated := max(throttles) <= 1:
            column = self._thrusters.scalar_view.throttle
            for row, throttle in zip(ship.rows, throttles, strict=True):
                if column[row] != throttle:
                    column[row] = throttle
                    self._dirty_rows.add(row)
        return is_unsaturated

    def _has_flame(self, row: int) -> bool:
        return self._styles.styles[self._thrusters.scalar_view.flame_style_index[row]].has_flame


def clamp_command(name: str, command: Scalar) -> float:
    """Validate one axis of a command, and clamp it to the range from -1 to 1."""
    if type(command) in (float, int) and -1 <= command <= 1:
        return float(command)
    return min(max(validate_number(name, command), -1.0), 1.0)


def _mix_solutions(layouts: Sequence[_Layout], weights: FloatArray) -> FloatArray:
    """Return each ship's throttles from 0 to 1, given the weight of each of its directions."""
    solutions = np.concatenate([layout.solutions for layout in layouts])
    if np.count_nonzero(is_missing := weights * (solutions[..., 0] == _UNSOLVED)):
        problems = list({(layouts[ship], direction) for ship, direction in np.argwhere(is_missing).tolist()})
        forces = np.array([layout.forces for layout, _ in problems])
        results = solve_directions(forces, np.array([direction for _, direction in problems]))
        for (layout, direction), result in zip(problems, results, strict=True):
            layout.solutions[0, direction] = result
        return _mix_solutions(layouts, weights)
    throttles: FloatArray = np.einsum("sd,sdn->sn", weights, solutions)
    if np.count_nonzero(throttles > 1):  # only the axes that share a saturated nozzle are scaled down
        peaks: FloatArray = ((solutions > 0) * throttles[:, None]).max(axis=2, initial=1)
        throttles = np.einsum("sd,sdn->sn", weights / peaks, solutions).clip(max=1)
    return np.maximum(throttles, 0)
