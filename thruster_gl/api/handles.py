"""Views of a fleet's rows: the handles that `add` and `add_many` return, and the live sparks."""

from collections.abc import Iterator
from typing import overload

import numpy as np

from thruster_gl.api.properties import BatchHandle, Property
from thruster_gl.api.readonly_array import make_readonly_copy
from thruster_gl.api.thruster_attributes import ThrusterAttributes
from thruster_gl.core import array_ops
from thruster_gl.core.datatypes import Array, BoolArray, IntArray
from thruster_gl.core.ops import BatchIndex
from thruster_gl.core.validation import make_value_error
from thruster_gl.simulation.simulation import Simulation


class RemovedError(ValueError):
    """Raised when an attribute of a removed thruster is read or written."""


def _make_removed_error(name: str, subject: str) -> RemovedError:
    return RemovedError(f"cannot access {name}: {subject} has been removed from its fleet")


class Thruster(ThrusterAttributes):
    """A handle to one flame in a fleet. Each argument of `Fleet.add` is an attribute to read and set."""

    __slots__ = ("_generation", "_row", "_simulation")

    def __init__(self, simulation: Simulation, row: int, generation: int) -> None:
        """Create a handle that is valid while `row` has `generation`. Use `Fleet.add` instead."""
        self._simulation = simulation
        self._row = row
        self._generation = generation

    @property
    def alive(self) -> bool:
        """Whether the thruster is still in its fleet."""
        self._simulation.remove_orphaned_thrusters()
        return self._is_valid()

    def remove(self) -> None:
        """Remove the thruster from its fleet. A second call does nothing."""
        if self._is_valid():
            self._simulation.remove_thrusters(self._row)

    def reset_trail(self) -> None:
        """End the current ribbon after a teleport of any length, and do not count the jump as velocity."""
        if not self._is_valid():
            raise _make_removed_error("reset_trail", "this thruster")
        self._simulation.reset_trails(self._row)

    def _is_valid(self) -> bool:
        thrusters = self._simulation.thrusters
        return (
            self._row < thrusters.row_count
            and thrusters.scalar_view.generation[self._row] == self._generation
        )

    def _read(self, prop: Property) -> object:
        if not self._is_valid():
            raise _make_removed_error(prop.name, "this thruster")
        return prop.read_row(self._simulation, self._row)

    def _write(self, prop: Property, value: object) -> None:
        thrusters = self._simulation.thrusters  # inlines `_is_valid`, because games write in every frame
        if (
            self._row >= thrusters.row_count
            or thrusters.scalar_view.generation[self._row] != self._generation
        ):
            raise _make_removed_error(prop.name, "this thruster")
        prop.write_row(self._simulation, self._row, prop.encode(value))

    def __repr__(self) -> str:
        state = f"at {tuple(self.position)}, heat {self.heat:g}" if self.alive else "removed"
        return f"<{type(self).__name__} {state}>"


class ThrusterGroup(ThrusterAttributes, BatchHandle):
    """A handle to many flames. Set an attribute to one value for all, or to an array with one value each.

    Indexing with an integer returns a `Thruster`. A slice, a mask or a list of indices returns a smaller
    group.
    """

    __slots__ = ("_generation", "_index", "_rows", "_simulation", "_validated_at")

    def __init__(self, simulation: Simulation, rows: IntArray, generation: int) -> None:
        """Create a handle that is valid while all `rows` have `generation`. Use `Fleet.add_many` instead."""
        self._simulation = simulation
        self._rows = rows
        self._generation = generation
        is_contiguous = len(rows) and (np.diff(rows) == 1).all()
        self._index: BatchIndex = slice(int(rows[0]), int(rows[-1]) + 1) if is_contiguous else rows
        self._validated_at = -1  # the allocator's `free_call_count` when all rows were last found valid

    @property
    def alive(self) -> bool:
        """Whether all of the group's thrusters are still in their fleet."""
        free_call_count = self._simulation.allocator.free_call_count
        if self._validated_at != free_call_count and self._get_valid_mask().all():
            self._validated_at = free_call_count
        return self._validated_at == free_call_count

    def remove(self) -> None:
        """Remove the group's remaining thrusters from their fleet. A second call does nothing."""
        self._simulation.remove_thrusters(self._rows[self._get_valid_mask()])

    def reset_trail(self) -> None:
        """End the current ribbons after a teleport of any length."""
        if not self.alive:
            raise _make_removed_error("reset_trail", "a thruster of this group")
        self._simulation.reset_trails(self._rows)

    def _get_valid_mask(self) -> BoolArray:
        thrusters = self._simulation.thrusters
        has_generation: BoolArray = thrusters.generation.take(self._rows, mode="clip") == self._generation
        return (self._rows < thrusters.row_count) & has_generation

    def _read(self, prop: Property) -> object:
        if not self.alive:
            raise _make_removed_error(prop.name, "a thruster of this group")
        return prop.read_rows(self._simulation, self._index)

    def _write(self, prop: Property, value: object) -> None:
        if not self.alive:
            raise _make_removed_error(prop.name, "a thruster of this group")
        prop.write_rows(self._simulation, self._index, prop.encode_batch(value, len(self._rows)))

    def __len__(self) -> int:
        """Return the number of thrusters."""
        return len(self._rows)

    @overload
    def __getitem__(self, index: int) -> Thruster: ...
    @overload
    def __getitem__(self, index: slice | Array | list[int]) -> ThrusterGroup: ...
    def __getitem__(self, index: int | slice | Array | list[int]) -> Thruster | ThrusterGroup:
        """Return one thruster, or a group of the selected thrusters."""
        rows = self._rows[index]
        if rows.ndim == 0:
            return Thruster(self._simulation, int(rows), self._generation)
        if len(np.unique(rows)) < len(rows):
            raise make_value_error("the index of a group", "free of duplicates", index)
        return ThrusterGroup(self._simulation, rows, self._generation)

    def __iter__(self) -> Iterator[Thruster]:
        """Iterate over a handle to each thruster."""
        return (Thruster(self._simulation, row, self._generation) for row in self._rows.tolist())

    def __repr__(self) -> str:
        return f"<ThrusterGroup of {len(self)}>"


class LiveSparks:
    """A fleet's live sparks, including hidden ones. Each array is a read-only copy, one row per spark."""

    __slots__ = ("_simulation",)

    def __init__(self, simulation: Simulation) -> None:
        """Create a view of the sparks of `simulation`. Use `Fleet.sparks` instead."""
        self._simulation = simulation

    def __len__(self) -> int:
        """Return the number of live sparks."""
        return len(self._gather_column("life"))

    @property
    def position(self) -> Array:
        """The positions in world units, with shape (n, 2)."""
        anchor = self._gather_column("anchor").astype(np.complex128)
        world_shift = self._simulation.environment.world_shift
        return make_readonly_copy(anchor + self._gather_column("offset") + world_shift)

    @property
    def velocity(self) -> Array:
        """The velocities in world units per second, with shape (n, 2)."""
        wind_velocity = self._simulation.environment.wind_velocity
        return make_readonly_copy(self._gather_column("velocity") + wind_velocity)

    @property
    def life(self) -> Array:
        """The remaining lifetimes, in seconds."""
        return make_readonly_copy(self._gather_column("life"))

    @property
    def max_life(self) -> Array:
        """The total lifetimes, in seconds."""
        return make_readonly_copy(self._gather_column("max_life"))

    @property
    def size(self) -> Array:
        """The initial radii, in world units."""
        return make_readonly_copy(self._gather_column("size"))

    @property
    def color(self) -> Array:
        """The RGB colors from 0 to 255, with shape (n, 3)."""
        return make_readonly_copy(array_ops.unpack_color(self._gather_column("color")).T)

    def _gather_column(self, name: str) -> Array:
        simulation = self._simulation
        simulation.flush()
        flame_sparks = getattr(simulation.sparks, name)[simulation.sparks.get_live_rows()]
        pool = simulation.particle_pools["front"]
        rows = pool.get_live_rows()
        rows = rows[pool.is_spark[rows]]
        burst_sparks = getattr(pool, name)[rows] + (pool.carrier_velocity[rows] if name == "velocity" else 0)
        return np.concatenate([flame_sparks, burst_sparks])
