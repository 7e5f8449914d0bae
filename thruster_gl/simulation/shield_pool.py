"""The shields: each adds the ripples of its recent hits to a burst, which gives it a position and a style.

A hit restarts the burst. The shader draws the maximum of the ripples, so many hits are no brighter than one.
"""

import math
from collections.abc import Mapping
from typing import cast, override

import numpy as np

from thruster_gl.config.burst import BurstStyle
from thruster_gl.core.datatypes import BoolArray
from thruster_gl.core.ops import BatchIndex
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


_SHIELD = Shader("shield", 4, OVERLAY_PASS | ADDITIVE_PASS)


class _ShieldTable(Table):
    burst_row = column(np.intp)

    # The inputs of shield.vert, for the newest hits first
    hit_x = column(_PER_HIT, "shield")  # the burst's `local_direction`
    hit_y = column(_PER_HIT, "shield")
    hit_age = column(_PER_HIT, "shield")  # at the burst's `start_time`
    hit_count = column(np.float32, "shield")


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
            age, duration = self._get_age_and_duration(row, self._bursts.clock)
            if difference <= tolerance and age < duration:
                return row
        return None

    def add_hit(self, row: int, local_direction: complex, time: float) -> bool:
        """Replace the oldest ripple with one that starts at `time`, and return whether it was replaced.

        It is not if a recent ripple came from the same direction, or if all ripples are recent. So a beam
        that hits in every frame gives evenly spaced ripples. The caller then restarts the shield's burst.
        """
        elapsed, duration = self._get_age_and_duration(row, time)
        count = int(self.hit_count[row])
        hit_x, hit_y, hit_age = self.hit_x[row].tolist(), self.hit_y[row].tolist(), self.hit_age[row].tolist()
        hit_age = [age + max(elapsed, 0.0) for age in hit_age]
        recent = [
            complex(hit_x[index], hit_y[index])
            for index in range(count)
            if hit_age[index] < duration / _MAX_HIT_COUNT
        ]
        if len(recent) == _MAX_HIT_COUNT or any(
            abs(hit - local_direction) < _SAME_DIRECTION_TOLERANCE for hit in recent
        ):
            return False
        self.hit_x[row] = [local_direction.real, *hit_x[:-1]]
        self.hit_y[row] = [local_direction.imag, *hit_y[:-1]]
        self.hit_age[row] = [0.0, *hit_age[:-1]]
        self.hit_count[row] = min(count + 1, _MAX_HIT_COUNT)
        return True

    def add_shields(self, burst_rows: int | BatchIndex) -> None:
        """Add a shield to each of `burst_rows`, which have just started. Their direction is its first hit."""
        bursts, burst_index, ops = self._bursts.get_batch(burst_rows)
        first_row = self.row_count
        self.resize(first_row + ops.count_rows(burst_index))
        is_scalar = isinstance(burst_rows, int)
        shields, index, _ = self.get_batch(first_row if is_scalar else slice(first_row, self.row_count))
        direction = bursts.local_direction[burst_index]
        shields.burst_row[index] = ops.get_row_numbers(burst_index)
        shields.hit_x[index, 0] = direction.real
        shields.hit_y[index, 0] = direction.imag
        shields.hit_age[index, 0] = 0.0
        shields.hit_count[index] = 1.0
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

    def keep_bursts(self, is_kept: BoolArray) -> None:
        """Remove the shields whose bursts have been removed. `is_kept` is a mask of the former burst rows."""
        self.compact_rows(is_kept[self.burst_row[: self.row_count]].nonzero()[0])
        burst_rows = self.burst_row[: self.row_count]
        burst_rows[:] = is_kept.cumsum()[burst_rows] - 1
        self._rows_by_target = {}
        for row, target_row in enumerate(self._bursts.target_row[burst_rows].tolist()):
            self._rows_by_target.setdefault(target_row, []).append(row)

    def _get_age_and_duration(self, row: int, time: float) -> tuple[float, float]:
        bursts, burst_row = self._bursts.scalar_view, self.scalar_view.burst_row[row]
        return time - bursts.start_time[burst_row], self._bursts.styles.styles[
            bursts.burst_style_index[burst_row]
        ].seconds
