"""The bursts that have started: their vertex records, and their motion."""

from typing import Any, NamedTuple

import numpy as np

from thruster_gl.config.burst import BurstStyle
from thruster_gl.config.flame import NO_TINT
from thruster_gl.config.registry import StyleRegistry
from thruster_gl.core.datatypes import FloatArray, IntArray
from thruster_gl.core.ops import BatchIndex
from thruster_gl.core.table import Rows, Table, column, find_rows
from thruster_gl.simulation.environment import Environment
from thruster_gl.simulation.flames import ALPHA_MASK, RGB_MASK
from thruster_gl.simulation.targets import NO_TARGET, TargetTable

_GOLDEN_RATIO_FRACTION = 0.618033988749895  # its multiples modulo 1 are evenly distributed
_TIME_SCALE_RANGE = (0.6, 3.0)
_WIND_RAMP_AGES = (0.2, 0.6)  # the normalized ages between which a fireball's wind weight rises to 1

CIRCLE = 1 + 1j
"""The `semi_axes` of a circular shield."""


class BurstArguments(NamedTuple):
    """The validated arguments of `Fleet.burst`. Each is a number, or an array with one per burst."""

    offset: Any  # on the burst's target, or without one, from the world's origin
    radius: Any
    velocity: Any
    direction: Any  # a unit vector in world space, or 0 for all directions
    tint: Any  # a packed color, or NO_TINT
    facing: Any  # the direction of the target's nose, in its local space
    semi_axes: Any  # of a shield, in radii


class BurstPool(Table):
    """One row per burst, in drawing order. Its image is a function of its age, so few rows ever change.

    Attributes:
        styles: The styles of the bursts, including the delayed ones.
        clock: The current time. `remove_ended_bursts` rebases it to 0, so that float32 stays accurate.
    """

    burst_style_index = column(np.intp)
    step = column(np.complex64)  # a displacement that its particles have not received yet
    target_row = column(np.intp)  # of the target that it follows, or NO_TARGET
    local_offset = column(np.complex128)  # on that target

    # The inputs of burst_common.glsl
    anchor = column(np.complex64, "burst")
    offset = column(np.complex64, "burst")  # the burst starts at `anchor + offset + world_shift`
    velocity = column(np.complex64, "burst")
    rotation = column(np.complex64, "burst")  # from local to world space, as a unit vector
    local_direction = column(np.complex64, "burst")  # a unit vector, or 0 for all directions
    start_time = column(np.float32, "burst")
    time_scale = column(np.float32, "burst")  # multiplies the duration of the fireball
    radius = column(np.float32, "burst")
    detail_scale = column(np.float32, "burst")  # the radius over the style's `detail_radius`; at least 1
    seed = column(np.float32, "burst")
    color = column(np.uint32, "burst")  # opaque if it replaces the style's colors
    style_index = column(np.float32, "burst")

    def __init__(self, targets: TargetTable, environment: Environment, first_seed: float) -> None:
        super().__init__()
        self.styles = StyleRegistry[BurstStyle]()
        self.clock = 0.0
        self._environment = environment
        self._targets = targets
        self._last_seed = first_seed
        self._following_rows: Rows | None = ()  # None if it is out of date

    def add_bursts(self, count: int | None, position: Any, velocity: Any) -> Any:
        """Add `count` rows from arrays, or for None one row from scalars. Return their index."""
        first_row = self.row_count
        self.resize(first_row + (1 if count is None else count))
        rows = first_row if count is None else slice(first_row, self.row_count)
        bursts, index, ops = self.get_batch(rows)
        bursts.anchor[index], bursts.offset[index] = ops.split_high_low(
            position - self._environment.world_shift
        )
        bursts.velocity[index] = velocity
        bursts.step[index] = 0
        bursts.target_row[index] = NO_TARGET
        sequence_number = ops.get_row_numbers(index) - first_row + 1
        bursts.seed[index] = (self._last_seed + sequence_number * _GOLDEN_RATIO_FRACTION) % 1
        self._last_seed = (self._last_seed + (self.row_count - first_row) * _GOLDEN_RATIO_FRACTION) % 1
        return rows

    def start_bursts(
        self,
        rows: int | slice,
        style_index: int,
        arguments: BurstArguments,
        age: float | FloatArray,
        rotation: complex = 1,
    ) -> None:
        """Start new rows, or restart a shield's. Here the `direction` of `arguments` is in local space."""
        bursts, index, ops = self.get_batch(rows)
        radius, direction, tint = arguments.radius, arguments.direction, arguments.tint
        bursts.burst_style_index[index] = style_index
        bursts.style_index[index] = style_index
        bursts.start_time[index] = self.clock - age
        bursts.radius[index] = radius
        bursts.rotation[index] = rotation
        bursts.local_direction[index] = direction
        bursts.color[index] = (tint & RGB_MASK) + (tint != NO_TINT) * ALPHA_MASK
        style = self.styles.styles[style_index]
        size = (
            radius / max(style.detail_radius * self._environment.unit, 1e-12) if style.detail_radius else 1.0
        )
        bursts.detail_scale[index] = ops.maximum(size, 1.0)
        bursts.time_scale[index] = (
            ops.clip(size**style.fireball_slowdown, *_TIME_SCALE_RANGE)
            if style.fireball and style.fireball_size
            else 1.0
        )

    def get_start_position(self, row: int) -> complex:
        """Return the world position of a burst at its `start_time`."""
        return complex(
            self.scalar_view.anchor[row] + self.scalar_view.offset[row] + self._environment.world_shift
        )

    def follow_target(self, row: int, target_row: int, local_offset: complex) -> None:
        """Keep a burst at `local_offset` on a target from now on."""
        bursts = self.scalar_view
        if bursts.target_row[row] == NO_TARGET:
            self._following_rows = None
        bursts.target_row[row] = target_row
        bursts.local_offset[row] = local_offset

    def move_to_targets(self) -> bool:
        """Move and rotate the following bursts with their targets, and return whether there are any."""
        if self._following_rows is None:
            self._following_rows = find_rows(self.target_row[: self.row_count] != NO_TARGET)
        for bursts, index, ops in self.iter_batches(self._following_rows):
            targets = self._targets.get_view(ops)
            target_rows: Any = bursts.target_row[index]
            bursts.rotation[index] = targets.rotation[target_rows]
            self.move_bursts(index, targets.to_world_position(target_rows, bursts.local_offset[index]))
        return len(self._following_rows) > 0

    def move_bursts(self, rows: int | BatchIndex, position: Any) -> None:
        """Set the world position of bursts at their `start_time`, and record the displacement in `step`."""
        bursts, index, ops = self.get_batch(rows)
        position = position - self._environment.world_shift
        bursts.step[index] = position - bursts.anchor[index] - bursts.offset[index]
        bursts.anchor[index], bursts.offset[index] = ops.split_high_low(position)

    def apply_wind(self, displacement: complex) -> None:
        """Move the fireballs that have cooled with the air."""
        index = slice(self.row_count)
        style = self.styles.get_style(self.burst_style_index[index])
        normalized_age = (self.clock - self.start_time[index]) / (style.seconds * self.time_scale[index])
        weight = np.interp(normalized_age, _WIND_RAMP_AGES, (0.0, 1.0)) * (style.fireball > 0)
        weight[self.target_row[index] != NO_TARGET] = 0
        self.offset[index] += weight * displacement

    def remove_ended_bursts(self) -> IntArray:
        """Remove the bursts that have ended, and rebase the clock to 0.

        Returns:
            The new number of each former row, or -1 if it was removed. The index -1 gives -1 too.
        """
        start_time = self.start_time[: self.row_count]
        start_time -= self.clock
        seconds = self.styles.get_field_column("seconds")[self.burst_style_index[: self.row_count]]
        kept_rows = np.flatnonzero(-start_time < seconds * np.maximum(self.time_scale[: self.row_count], 1))
        new_rows = np.full(self.row_count + 1, -1)
        new_rows[kept_rows] = np.arange(len(kept_rows))
        self.compact_rows(kept_rows)
        self.clock = 0.0
        self._following_rows = None
        return new_rows
