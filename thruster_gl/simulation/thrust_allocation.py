"""Thrust allocation: converts forward, strafe and turn commands to one throttle per nozzle.

Commands are stored, and applied to all ships at once before a throttle is next used. A command is a weighted
sum of its layout's solutions for the six directions. Each one is computed when it is first needed.
"""

import math
from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import chain
from typing import Any, NamedTuple, Self

import numpy as np

from thruster_gl.config.flame import FlameStyle
from thruster_gl.config.registry import StyleRegistry
from thruster_gl.core.datatypes import FloatArray
from thruster_gl.core.ops import BatchIndex
from thruster_gl.core.table import MAX_SCALAR_ROWS, DirtySet
from thruster_gl.core.validation import validate_number
from thruster_gl.simulation.flames import ThrusterTable
from thruster_gl.simulation.thrust_solver import DIRECTIONS, solve_directions

_PLAIN_TYPES = frozenset((float, int))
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


class _Batch:
    """The ships that have the same number of nozzles."""

    def __init__(self, ships: Sequence[NozzleSet], nozzle_count: int) -> None:
        indices = [index for index, ship in enumerate(ships) if len(ship.rows) == nozzle_count]
        self.indices = np.array(indices)
        self.rows = np.fromiter(chain.from_iterable(ships[index].rows for index in indices), np.intp)
        self._layouts = [ships[index].layout for index in indices]
        self._solutions = np.concatenate([layout.solutions for layout in self._layouts])

    def mix_solutions(self, weights: FloatArray) -> FloatArray:
        """Return each ship's throttles from 0 to 1, given the weight of each of its directions."""
        if np.count_nonzero(is_missing := weights * (self._solutions[..., 0] == _UNSOLVED)):
            missing = np.argwhere(is_missing).tolist()
            problems = list({(self._layouts[ship], direction) for ship, direction in missing})
            forces = np.array([layout.forces for layout, _ in problems])
            results = solve_directions(forces, np.array([direction for _, direction in problems]))
            for (layout, direction), result in zip(problems, results, strict=True):
                layout.solutions[0, direction] = result
            self._solutions = np.concatenate([layout.solutions for layout in self._layouts])
        throttles: FloatArray = np.einsum("sd,sdn->sn", weights, self._solutions)
        if np.count_nonzero(throttles > 1):  # only the axes that share a saturated nozzle are scaled down
            peaks: FloatArray = ((self._solutions > 0) * throttles[:, None]).max(axis=2, initial=1)
            throttles = np.einsum("sd,sdn->sn", weights / peaks, self._solutions).clip(max=1)
        return np.maximum(throttles, 0)


class ThrustAllocator:
    """Sets the throttles of ships from their commands.

    Attributes:
        commands: The commands that have not been applied, by ship.
        version: An object that is replaced whenever a thruster may have gained or lost its flame.
    """

    def __init__(
        self, thrusters: ThrusterTable, styles: StyleRegistry[FlameStyle], dirty_rows: DirtySet
    ) -> None:
        self.commands: dict[int, tuple[NozzleSet, Sequence[float]]] = {}
        self.version = object()
        self._batched_ships: tuple[NozzleSet, ...] = ()
        self._batches: list[_Batch] = []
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
        pending = list(self.commands.values())
        self.commands.clear()
        if len(pending) <= MAX_SCALAR_ROWS:
            pending = [
                (ship, command) for ship, command in pending if not self._write_unsaturated(ship, command)
            ]
        if not pending:
            return
        ships, commands = zip(*pending, strict=True)
        if ships != self._batched_ships:  # most games steer the same ships in every frame
            self._batched_ships = ships
            self._batches = [_Batch(ships, count) for count in {len(ship.rows) for ship in ships} - {0}]
        weights = np.maximum(
            np.fromiter(chain.from_iterable(commands), float).reshape(-1, 3) @ DIRECTIONS.T, 0
        )
        for batch in self._batches:
            throttles = batch.mix_solutions(weights[batch.indices]).ravel()
            self._dirty_rows.mark_rows(batch.rows[self._thrusters.throttle[batch.rows] != throttles])
            self._thrusters.throttle[batch.rows] = throttles

    def _write_unsaturated(self, ship: NozzleSet, command: Sequence[float]) -> bool:
        """Write one ship's throttles without the cost of array calls, or return False if any exceeds 1."""
        weights = [max(sign * value, 0.0) for sign in (1, -1) for value in command]
        throttles = [
            max(math.sumprod(weights, values), 0.0) for values in ship.layout.solutions[0].T.tolist()
        ]
        if is_unsaturated := max(throttles, default=0) <= 1:
            column = self._thrusters.scalar_view.throttle
            for row, throttle in zip(ship.rows, throttles, strict=True):
                if column[row] != throttle:
                    column[row] = throttle
                    self._dirty_rows.add(row)
        return is_unsaturated

    def _has_flame(self, row: int) -> bool:
        return self._styles.styles[self._thrusters.scalar_view.flame_style_index[row]].has_flame


def clamp_command(forward: Any, strafe: Any, turn: Any) -> Sequence[float]:
    """Validate a command, and clamp each axis to the range from -1 to 1."""
    is_plain = type(forward) in _PLAIN_TYPES and type(strafe) in _PLAIN_TYPES and type(turn) in _PLAIN_TYPES
    if is_plain and -1 <= forward <= 1 and -1 <= strafe <= 1 and -1 <= turn <= 1:
        return forward, strafe, turn
    axes = {"forward": forward, "strafe": strafe, "turn": turn}
    return [min(max(validate_number(name, value), -1.0), 1.0) for name, value in axes.items()]
