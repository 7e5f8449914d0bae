"""The particle pool that holds all sparks of a fleet."""

from typing import override

import numpy as np

from thruster_gl.config.base import SPARK_COVER_MASK
from thruster_gl.core.datatypes import FloatArray, IntArray
from thruster_gl.core.ops import BatchIndex
from thruster_gl.core.table import Table, column, get_trimmed_length
from thruster_gl.simulation.flames import RGB_MASK, ThrusterTable

NO_OWNER = -1
"""The owner of a burst's sparks, and of a removed thruster's."""

_MAX_AGING_STEP = 1e4  # seconds: longer than any lifetime, and far from float32 overflow


class SparkPool(Table):
    """One row per spark. A dead spark keeps its row until a new one reuses it, so no frame moves any data.

    A spark's position is `anchor + offset + world_shift`. Two float32 vectors are as accurate as one float64
    vector far from the origin, and the GPU can read them.

    Attributes:
        world_shift: The sum of all calls to `Fleet.shift`.
        shared_drag: The drag of all sparks if they have the same, in which case `drag` is not maintained.
        has_cover: Whether any spark may occlude the background.
    """

    offset = column(np.complex64)
    life = column(np.float32)  # seconds remaining
    velocity = column(np.complex64)
    drag = column(np.float32)  # the fraction of the speed that remains after one second
    owner = column(np.int32)  # a row of the thruster table, or NO_OWNER

    # The inputs of spark.vert that are set at spawn time
    anchor = column(np.complex64, "spawn")
    packed_style = column(np.uint32, "spawn")  # see `pack_spark_style`
    max_life = column(np.float32, "spawn")
    size = column(np.float32, "spawn")
    color = column(np.uint32, "spawn")  # its alpha follows the owner's opacity

    def __init__(self) -> None:
        super().__init__()
        self.world_shift = 0j
        self.shared_drag: float | None = None
        self.has_cover = False

    @override
    def _create_views(self) -> None:
        super()._create_views()
        # Multiplying by a real number is several times as fast on the components as on complex numbers.
        self.offset_components = self.offset.view(np.float32)
        self.velocity_components = self.velocity.view(np.float32)

    def get_live_rows(self) -> IntArray:
        """Return the rows of the live sparks."""
        return np.flatnonzero(self.life[: self.row_count] > 0)

    def allocate_sparks(self, count: int) -> IntArray:
        """Return `count` rows for new sparks, reusing those of dead sparks first."""
        return self.allocate_rows((self.life[: self.row_count] <= 0).nonzero()[0], count)

    def set_drag(self, index: BatchIndex, drag: float | FloatArray, count: int) -> None:
        """Set the drag of the `count` new sparks at `index`."""
        if isinstance(drag, float) and (drag == self.shared_drag or count == self.row_count):
            self.shared_drag = drag
            return
        if self.shared_drag is not None:
            self.drag[:] = self.shared_drag
            self.shared_drag = None
        self.drag[index] = drag

    def advance(self, dt: float) -> None:
        """Age and move every spark by `dt` seconds."""
        dt = min(dt, _MAX_AGING_STEP)
        count = self.row_count
        life = self.life[:count]
        offset = self.offset_components[: 2 * count]
        velocity = self.velocity_components[: 2 * count]
        life -= dt
        offset += velocity * dt
        if self.shared_drag is None:
            self.velocity[:count] *= self.drag[:count] ** dt
        else:
            velocity *= self.shared_drag**dt

    def reclaim_storage(self) -> None:
        """Drop the dead rows at the end of the pool, and update `has_cover`."""
        used_count = get_trimmed_length(self.life[: self.row_count] > 0)
        if used_count * 1.1 + 4 < self.row_count or used_count == 0:
            self.resize(used_count)
            self.shrink_capacity()
        if self.has_cover:
            self.has_cover = bool((self.packed_style[self.get_live_rows()] & SPARK_COVER_MASK).any())

    def clear_removed_owners(self, thrusters: ThrusterTable) -> None:
        """Set `NO_OWNER` on the sparks of removed thrusters, so that those thrusters' rows can be reused."""
        owner = self.owner[: self.row_count]
        np.putmask(owner, thrusters.generation.take(owner) == 0, NO_OWNER)

    def copy_owner_opacity(self, thrusters: ThrusterTable) -> None:
        """Set each spark's alpha to the one that its owner spawns with."""
        color = self.color[: self.row_count]
        owner = self.owner[: self.row_count]
        owner_alpha = thrusters.spark_alpha_bits.take(owner)
        np.putmask(color, owner != NO_OWNER, (color & RGB_MASK) | owner_alpha)
