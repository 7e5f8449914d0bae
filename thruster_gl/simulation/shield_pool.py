"""The shields: each adds the ripples of its recent hits to a burst, which gives it a position and a style.

A hit restarts the burst. The shader draws the maximum of the ripples, so many hits are no brighter than one.
"""

import math
from collections.abc import Mapping
from typing import cast, override

import numpy as np

from thruster_gl.config.burst import BurstStyle
from thruster_gl.core.datatypes import IntArray, VectorArray
from thruster_gl.core.table import Table, column
from thruster_gl.simulation.burst_pool import BurstPool
from thruster_gl.simulation.culling import gather_records
from thruster_gl.simulation.effect_kind import (
    ADDITIVE_PASS,
    OVERLAY_PASS,
    Batch,
    EffectKind,
    Shader,
    ViewBounds,
    get_blended_passes,
)
from thruster_gl.simulation.targets import NO_TARGET, TargetTable

_MAX_HIT_COUNT = 4
_PER_HIT = cast("type[np.float32]", (np.float32, _MAX_HIT_COUNT))
_SAME_DIRECTION_TOLERANCE = 2 * math.sin(0.2)  # the distance between unit vectors 0.4 radians apart
_SAME_SHIELD_TOLERANCE = 0.2  # of the radius, for both the radius and the offset


_SHIELD = Shader("shield", 8, OVERLAY_PASS | ADDITIVE_PASS)


class _ShieldTable(Table):
    burst_row = column(np.intp)

    # The inputs of shield.vert, for the newest hits first
    hit_x = column(_PER_HIT, "shield")  # the burst's `local_direction`
    hit_y = column(_PER_HIT, "shield")
    hit_age = column(_PER_HIT, "shield")  # at `start_time`, as a fraction of the duration
    semi_axes = column(np.complex64, "shield")  # in radii of the burst; the shorter one is 1


class ShieldPool(_ShieldTable, EffectKind):
    """One row per burst whose style has a ripple."""

    record_dtypes = (BurstPool.dtypes["burst"], _ShieldTable.dtypes["shield"])
    style_class = BurstStyle
    shaders = (_SHIELD,)
    layer = "front"

    def __init__(self, bursts: BurstPool, targets: TargetTable) -> None:
        super().__init__()
        self._bursts = bursts
        self._targets = targets
        self._rows_by_target: dict[int, list[int]] = {}

    def find_shield(self, target_row: int, local_offset: complex, radius: float) -> int | None:
        """Return the row of a target's visible shield with about this offset and radius, or None."""
        bursts = self._bursts.scalar_view
        tolerance = _SAME_SHIELD_TOLERANCE * radius
        for row in self._rows_by_target.get(target_row, ()):
            burst_row = self.scalar_view.burst_row[row]
            difference = max(
                abs(bursts.radius[burst_row] - radius), abs(bursts.local_offset[burst_row] - local_offset)
            )
            if difference <= tolerance and self._get_normalized_age(row, self._bursts.clock) < 1:
                return row
        return None

    def get_ellipses(self, target_rows: IntArray) -> tuple[VectorArray, VectorArray]:
        """Return the local offset and the semi-axes in world units of each target's largest shield, or 0."""
        bursts = self._bursts
        burst_rows = self.burst_row[: self.row_count]
        is_visible = (
            bursts.clock - bursts.start_time[burst_rows]
            < bursts.styles.get_field_column("seconds")[bursts.burst_style_index[burst_rows]]
        )
        rows = np.flatnonzero(is_visible & (bursts.target_row[burst_rows] != NO_TARGET))
        rows = rows[bursts.radius[burst_rows[rows]].argsort()]
        burst_rows = burst_rows[rows]
        ellipses = np.zeros((2, self._targets.row_count + 1), np.complex128)  # NO_TARGET indexes the last
        semi_axes = self.semi_axes[rows] * bursts.radius[burst_rows]
        ellipses[:, bursts.target_row[burst_rows]] = bursts.local_offset[burst_rows], semi_axes
        return ellipses[0, target_rows], ellipses[1, target_rows]

    def add_hit(self, row: int, local_direction: complex, time: float) -> bool:
        """Replace the oldest ripple with one that starts at `time`, and return whether it was replaced.

        It is not if a recent ripple came from the same direction, or if all ripples are recent. So a beam
        that hits in every frame gives evenly spaced ripples. The caller then restarts the shield's burst.
        """
        elapsed = max(self._get_normalized_age(row, time), 0.0)
        columns = zip(
            self.hit_x[row].tolist(), self.hit_y[row].tolist(), self.hit_age[row].tolist(), strict=True
        )
        hits = [(x, y, age + elapsed) for x, y, age in columns]
        distances = [abs(complex(x, y) - local_direction) for x, y, age in hits if age < 1 / _MAX_HIT_COUNT]
        if len(distances) == _MAX_HIT_COUNT or min(distances, default=math.inf) < _SAME_DIRECTION_TOLERANCE:
            return False
        hits = [(local_direction.real, local_direction.imag, 0.0), *hits[:-1]]
        self.hit_x[row], self.hit_y[row], self.hit_age[row] = zip(*hits, strict=True)
        return True

    def add_shields(self, burst_rows: int | slice, semi_axes: complex) -> None:
        """Add a shield to each of `burst_rows`, which have just started. Their direction is its first hit."""
        bursts, burst_index, ops = self._bursts.get_batch(burst_rows)
        first_row = self.row_count
        self.resize(first_row + ops.count_rows(burst_index))
        is_scalar = isinstance(burst_rows, int)
        shields, index, _ = self.get_batch(first_row if is_scalar else slice(first_row, self.row_count))
        direction = bursts.local_direction[burst_index]
        shields.burst_row[index] = ops.get_row_numbers(burst_index)
        shields.semi_axes[index] = semi_axes
        shields.hit_x[index, 0] = direction.real
        shields.hit_y[index, 0] = direction.imag
        self.hit_age[index] = (0, 1, 1, 1)  # the other ripples have ended
        if is_scalar:
            self._rows_by_target.setdefault(int(bursts.target_row[burst_index]), []).append(first_row)

    @override
    def update(self, dt: float, wall_dt: float) -> None:
        """End the shields whose targets have died."""
        for bursts, index, ops in self._bursts.iter_batches(self.burst_row[: self.row_count]):
            target_rows = bursts.target_row[index]
            bursts.radius[index] *= self._targets.get_view(ops).is_alive[target_rows] | (
                target_rows == NO_TARGET
            )

    @override
    def is_empty(self) -> bool:
        return not self.row_count

    @override
    def create_batch(self, view: ViewBounds) -> Batch:
        bursts = self._bursts
        streams = (
            gather_records(bursts, "burst", self.burst_row[: self.row_count]),
            self.byte_views["shield"],
        )
        return Batch(self.row_count, streams, bursts.styles.version, bursts.styles, bursts.clock)

    @override
    def select_shaders(self) -> Mapping[Shader, int]:
        styles = [style for style in self._bursts.styles.styles.values() if style.ripple]
        return {_SHIELD: get_blended_passes(OVERLAY_PASS, styles)}

    def remap_bursts(self, new_rows: IntArray) -> None:
        """Apply the result of `BurstPool.remove_ended_bursts`."""
        self.burst_row[: self.row_count] = new_rows[self.burst_row[: self.row_count]]
        self.compact_rows(np.flatnonzero(self.burst_row[: self.row_count] >= 0))
        self._rows_by_target = {}
        for row, target_row in enumerate(self._bursts.target_row[self.burst_row[: self.row_count]].tolist()):
            self._rows_by_target.setdefault(target_row, []).append(row)

    def _get_normalized_age(self, row: int, time: float) -> float:
        bursts, burst_row = self._bursts.scalar_view, self.scalar_view.burst_row[row]
        duration = self._bursts.styles.styles[bursts.burst_style_index[burst_row]].seconds
        return float(time - bursts.start_time[burst_row]) / duration
