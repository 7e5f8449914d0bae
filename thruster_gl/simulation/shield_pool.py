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
from thruster_gl.simulation.burst_pool import BLENDED_PASSES, BurstPool
from thruster_gl.simulation.culling import gather_records
from thruster_gl.simulation.effect_kind import Batch, EffectKind, ViewBounds
from thruster_gl.simulation.shader import Shader
from thruster_gl.simulation.targets import NO_TARGET

_MAX_HIT_COUNT = 4
_PER_HIT = cast("type[np.float32]", (np.float32, _MAX_HIT_COUNT))
_SAME_DIRECTION_TOLERANCE = 2 * math.sin(0.2)  # the distance between unit vectors 0.4 radians apart
_TOLERANCE = 0.2  # of the radius: how much the size and the offset of the hits on one shield may differ

_SHIELD = Shader("shield", 8, BLENDED_PASSES)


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

    def __init__(self, bursts: BurstPool) -> None:
        super().__init__()
        self._bursts = bursts
        self.is_used = False
        self._rows_by_target: dict[int, list[int]] = {}

    def find_shield(self, target_row: int, offset: complex, radius: float, semi_axes: complex) -> int | None:
        """Return the row of a target's visible shield with about this offset and shape, or None."""
        bursts, shields = self._bursts.scalar_view, self.scalar_view
        for row in self._rows_by_target.get(target_row, ()):
            burst_row = shields.burst_row[row]
            size_change = bursts.radius[burst_row] * shields.semi_axes[row] - radius * semi_axes
            change = max(abs(size_change / semi_axes), abs(bursts.local_offset[burst_row] - offset))
            if change <= _TOLERANCE * radius and self._bursts.get_normalized_age(burst_row) < 1:
                return row
        return None

    def get_ellipses(self, target_rows: IntArray) -> tuple[VectorArray, VectorArray]:
        """Return the local offset and the semi-axes in world units of each target's largest shield, or 0."""
        bursts = self._bursts
        burst_rows = self.burst_row[: self.row_count]
        is_visible = bursts.get_normalized_age(burst_rows) < 1
        rows = np.flatnonzero(is_visible & (bursts.target_row[burst_rows] != NO_TARGET))
        rows = rows[bursts.radius[burst_rows[rows]].argsort()]
        burst_rows = burst_rows[rows]
        ellipses = np.zeros((2, bursts.targets.row_count + 1), np.complex128)  # NO_TARGET indexes the last
        semi_axes = self.semi_axes[rows] * bursts.radius[burst_rows]
        ellipses[:, bursts.target_row[burst_rows]] = bursts.local_offset[burst_rows], semi_axes
        return ellipses[0, target_rows], ellipses[1, target_rows]

    def add_hit(self, row: int, local_direction: complex, time_ago: float) -> bool:
        """Replace the oldest ripple with one that started `time_ago`, and return whether it was replaced.

        It is not if a recent ripple came from the same direction, or if all ripples are recent. So a beam
        that hits in every frame gives evenly spaced ripples. The caller then restarts the shield's burst.
        """
        elapsed = max(self._bursts.get_normalized_age(self.scalar_view.burst_row[row], time_ago), 0.0)
        hit_x, hit_y, hit_age = self.hit_x[row].tolist(), self.hit_y[row].tolist(), self.hit_age[row].tolist()
        hits = [(x, y, age + elapsed) for x, y, age in zip(hit_x, hit_y, hit_age, strict=True)]
        distances = [abs(complex(x, y) - local_direction) for x, y, age in hits if age < 1 / _MAX_HIT_COUNT]
        if len(distances) == _MAX_HIT_COUNT or min(distances, default=math.inf) < _SAME_DIRECTION_TOLERANCE:
            return False
        hits = [(local_direction.real, local_direction.imag, 0.0), *hits[:-1]]
        self.hit_x[row], self.hit_y[row], self.hit_age[row] = zip(*hits, strict=True)
        return True

    def add_shields(self, burst_rows: int | slice, semi_axes: complex) -> None:
        """Add a shield to each of `burst_rows`, which have just started. Their direction is its first hit."""
        bursts, burst_index, ops = self._bursts.get_batch(burst_rows)
        self.is_used = True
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
    def is_empty(self) -> bool:
        return not self.row_count

    @override
    def create_batch(self, view: ViewBounds) -> Batch:
        bursts = self._bursts
        burst_records = gather_records(bursts, "burst", self.burst_row[: self.row_count])
        streams = (burst_records, self.byte_views["shield"])
        return Batch(self.row_count, streams, bursts.styles.version, bursts.styles, bursts.clock)

    @override
    def select_shaders(self) -> Mapping[Shader, int]:
        return {_SHIELD: self._bursts.get_blend_passes("ripple")}

    def remap_bursts(self, new_rows: IntArray) -> None:
        """Apply the result of `BurstPool.remove_ended_bursts`."""
        self.burst_row[: self.row_count] = new_rows[self.burst_row[: self.row_count]]
        self.compact_rows(np.flatnonzero(self.burst_row[: self.row_count] >= 0))
        self._rows_by_target = {}
        for row, target_row in enumerate(self._bursts.target_row[self.burst_row[: self.row_count]].tolist()):
            self._rows_by_target.setdefault(target_row, []).append(row)
