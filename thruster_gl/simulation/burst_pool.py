"""The live bursts of a fleet, and the sparks that they emit."""

import math

import numpy as np

from thruster_gl.config.burst import BurstStyle
from thruster_gl.config.flame import NO_TINT
from thruster_gl.config.registry import StyleRegistry
from thruster_gl.core.array_ops import sample_uniform
from thruster_gl.core.datatypes import FloatArray, IntArray, VectorArray
from thruster_gl.core.ops import GRADIENT_STEPS
from thruster_gl.core.table import ARRAY_OPS, Table, column
from thruster_gl.core.validation import make_limit_error
from thruster_gl.limits import MAX_BURSTS, MAX_SPARKS, MAX_SPARKS_PER_THRUSTER, MAX_STYLES
from thruster_gl.simulation.flames import ALPHA_MASK, RGB_MASK
from thruster_gl.simulation.particle_pool import NO_OWNER, SparkPool
from thruster_gl.simulation.targets import NO_TARGET

_GOLDEN_RATIO_FRACTION = 0.618033988749895  # its multiples modulo 1 are evenly distributed
_EXPIRED_TIME = 1e4  # seconds: longer than any burst
_START_TOLERANCE = 1e-9  # seconds, so that 18 steps of 1 / 60 reach a delay of 0.3

_MAX_SPARK_MULTIPLIER = 10.0

DEBRIS_SIZE_EXPONENT = 0.8
"""The size of a burst's sparks and streaks is divided by its `detail_scale` to this power."""

PREVIOUS_HIT_COLUMNS = ("previous_hit_1", "previous_hit_2", "previous_hit_3")


class _CarriedSparkTable(Table):
    """The live sparks of the bursts that move."""

    spark_row = column(np.intp)
    burst_row = column(np.intp)
    drag = column(np.float32)


class BurstPool(Table):
    """One row per live burst. A burst's image is a function of its age, so an update changes few rows.

    Positions exclude `world_shift`. A burst that waits for its delay has the `start_time` of one that has
    ended.

    Attributes:
        styles: The styles of the live bursts.
        clock: The current time. `reclaim_storage` rebases it to 0, so that float32 stays accurate.
        unit: The fleet's `unit`, which scales `detail_radius`.
        compaction_count: Increases whenever rows may have moved.
    """

    burst_style_index = column(np.intp)
    tint = column(np.int32)  # a packed color, or NO_TINT
    spark_count = column(np.float64)  # a whole number
    is_waiting = column(np.bool_)
    scheduled_time = column(np.float64)  # when a waiting burst starts

    # Set by `BurstFollower`
    target_index = column(np.intp)  # or NO_TARGET
    is_following = column(np.bool_)
    is_bubble = column(np.bool_)
    local_offset = column(np.complex128)
    local_direction = column(np.complex64)
    required_target_position = column(np.complex128)  # it is placed only if its target is there; NaN for any
    step = column(np.complex64)  # a displacement that its sparks have not received yet

    # The inputs of burst.vert
    anchor = column(np.complex64, "burst")
    offset = column(np.complex64, "burst")  # the burst starts at `anchor + offset`
    velocity = column(np.complex64, "burst")
    direction = column(np.complex64, "burst")  # a unit vector, or 0 for all directions
    start_time = column(np.float32, "burst")
    radius = column(np.float32, "burst")
    detail_scale = column(np.float32, "burst")  # the radius over the style's `detail_radius`; at least 1
    seed = column(np.float32, "burst")
    color = column(np.uint32, "burst")  # opaque if it replaces the style's colors
    style_index = column(np.float32, "burst")
    rotation = column(np.complex64, "burst")  # of a shield, as a unit vector
    # On a shield: its local angle, and its age at `start_time`
    previous_hit_1 = column(np.complex64, "burst")
    previous_hit_2 = column(np.complex64, "burst")
    previous_hit_3 = column(np.complex64, "burst")

    def __init__(self, sparks: SparkPool, rng: np.random.Generator) -> None:
        """Create an empty pool whose bursts emit into `sparks`."""
        super().__init__()
        self.styles = StyleRegistry[BurstStyle]()
        self.clock = 0.0
        self.unit = 1.0
        self.compaction_count = 0
        self._sparks = sparks
        self._rng = rng
        self._last_seed = rng.random()
        self._first_pending_row = 0  # bursts from this row on have not emitted their sparks yet
        self._total_spark_count = 0
        self._next_scheduled_time = math.inf
        self._carried_sparks = _CarriedSparkTable()

    @property
    def world_shift(self) -> complex:
        """The sum of all calls to `Fleet.shift`."""
        return self._sparks.world_shift

    def check_limits(self, count: int, style: BurstStyle) -> None:
        """Raise `ValueError` if `count` more bursts of `style` would exceed a limit."""
        if self._get_limit_error(count, style):
            self.reclaim_storage()
            if error := self._get_limit_error(count, style):
                raise error

    def add_bursts(
        self,
        count: int | None,
        style: BurstStyle,
        position: VectorArray,
        radius: FloatArray,
        velocity: VectorArray,
        direction: VectorArray,
        tint: IntArray,
        delay: FloatArray,
    ) -> None:
        """Start or schedule `count` bursts from arrays, or if `count` is None, one burst from scalars."""
        first_row = self.row_count
        style_index = self.styles.register_style(style)
        self.resize(first_row + (1 if count is None else count))
        added_count = self.row_count - first_row
        bursts, index, ops = self.get_batch(first_row if count is None else slice(first_row, self.row_count))
        bursts.anchor[index], bursts.offset[index] = ops.split_high_low(position - self.world_shift)
        bursts.velocity[index] = velocity
        bursts.direction[index] = direction / ops.where(direction == 0, 1.0, abs(direction))
        bursts.start_time[index] = ops.where(delay > 0, -_EXPIRED_TIME, self.clock)
        bursts.is_waiting[index] = delay > 0
        if np.any(delay) if count is not None else delay:
            bursts.scheduled_time[index] = self.clock + delay
            self._next_scheduled_time = min(self._next_scheduled_time, self.clock + float(np.min(delay)))
        bursts.target_index[index] = NO_TARGET
        bursts.is_following[index] = False
        bursts.is_bubble[index] = False
        bursts.step[index] = 0j
        if style.ripple:
            bursts.rotation[index] = 1
            for name in PREVIOUS_HIT_COLUMNS:
                getattr(bursts, name)[index] = complex(0, _EXPIRED_TIME)
        bursts.radius[index] = radius
        bursts.burst_style_index[index] = style_index
        bursts.style_index[index] = style_index
        bursts.tint[index] = tint
        bursts.color[index] = (tint & RGB_MASK) + (tint != NO_TINT) * ALPHA_MASK
        sequence_number = ops.get_row_numbers(index) - first_row + 1
        bursts.seed[index] = (self._last_seed + sequence_number * _GOLDEN_RATIO_FRACTION) % 1
        self._last_seed = (self._last_seed + added_count * _GOLDEN_RATIO_FRACTION) % 1

        detail_radius = max(style.detail_radius * self.unit, 1e-12) if style.detail_radius else math.inf
        bursts.detail_scale[index] = ops.maximum(radius / detail_radius, 1.0)
        multiplier = ops.minimum(bursts.detail_scale[index], _MAX_SPARK_MULTIPLIER)
        bursts.spark_count[index] = ops.minimum(multiplier * style.sparks, MAX_SPARKS_PER_THRUSTER) // 1
        spark_count = int(bursts.spark_count[index] if count is None else bursts.spark_count[index].sum())
        if self._total_spark_count + spark_count > MAX_SPARKS:  # `check_limits` counts only the style's own
            bursts.spark_count[index] = style.sparks
            spark_count = added_count * style.sparks
        self._total_spark_count += spark_count

    def emit_pending_sparks(self) -> None:
        """Spawn the sparks of all bursts added since the last call, in one batch."""
        if self._first_pending_row < self.row_count:
            rows = np.arange(self._first_pending_row, self.row_count)
            self._first_pending_row = self.row_count
            self.emit_sparks(rows[~self.is_waiting[rows]])

    def emit_sparks(self, rows: IntArray) -> None:
        """Spawn the sparks of the bursts in `rows`, which have started."""
        rows = rows.repeat(self.spark_count[rows].astype(np.intp))
        if len(rows):
            self._spawn_sparks(rows)

    def start_due_bursts(self) -> IntArray | None:
        """Start the bursts whose delay has elapsed and return their rows, or None if there are none."""
        if self.clock + _START_TOLERANCE < self._next_scheduled_time:
            return None
        rows = np.flatnonzero(self.is_waiting[: self.row_count])
        scheduled_time = self.scheduled_time[rows]
        is_due = scheduled_time <= self.clock + _START_TOLERANCE
        self._next_scheduled_time = float(scheduled_time[~is_due].min(initial=math.inf))
        rows = rows[is_due]
        self.is_waiting[rows] = False
        self.start_time[rows] = np.minimum(scheduled_time[is_due], self.clock)
        return rows

    def end_burst(self, row: int) -> None:
        """Stop drawing a burst. Its sparks remain."""
        if row >= self._first_pending_row:
            self.emit_pending_sparks()
        self.scalar_view.start_time[row] = -_EXPIRED_TIME
        self.scalar_view.is_bubble[row] = False

    def carry_sparks(self, dt: float) -> None:
        """Keep sparks with their bursts: apply each `step`, and undo `dt` seconds of drag on its velocity."""
        carried = self._carried_sparks
        if carried.row_count:
            is_live = self._sparks.life[carried.spark_row[: carried.row_count]] > 0
            if not ARRAY_OPS.all(is_live):
                carried.compact_rows(is_live.nonzero()[0])
            spark_rows = carried.spark_row[: carried.row_count]
            burst_rows = carried.burst_row[: carried.row_count]
            self._sparks.offset[spark_rows] += self.step[burst_rows]
            lost_fraction = 1 - carried.drag[: carried.row_count] ** dt
            self._sparks.velocity[spark_rows] += self.velocity[burst_rows] * lost_fraction
        self.step[: self.row_count] = 0

    def advance(self, dt: float) -> None:
        """Advance the clock by `dt` seconds."""
        self.emit_pending_sparks()
        self.clock += dt

    def reclaim_storage(self) -> None:
        """Remove the bursts that have ended, and rebase the clock to 0."""
        if self.row_count:
            self.emit_pending_sparks()
            start_time = self.start_time[: self.row_count]
            start_time -= self.clock
            duration = self.styles.get_style(self.burst_style_index[: self.row_count]).seconds
            self.scheduled_time[: self.row_count] -= self.clock
            self._next_scheduled_time -= self.clock
            is_kept = (-start_time < duration) | self.is_waiting[: self.row_count]
            carrier_rows = self._carried_sparks.burst_row[: self._carried_sparks.row_count]
            is_kept[carrier_rows] = True
            carrier_rows[:] = is_kept.cumsum()[carrier_rows] - 1
            self.compact_rows(np.flatnonzero(is_kept))
            self._update_totals()

    def reset(self) -> None:
        """Remove every burst. Call it before the spark pool is reset."""
        self.emit_pending_sparks()  # so that the random sequence does not depend on whether they were read
        self.resize(0)
        self._carried_sparks.resize(0)
        self._next_scheduled_time = math.inf
        self._update_totals()

    def _get_limit_error(self, count: int, style: BurstStyle) -> ValueError | None:
        if (burst_count := self.row_count + count) > MAX_BURSTS:
            return make_limit_error(
                "the number of bursts in this fleet", burst_count, "MAX_BURSTS", MAX_BURSTS
            )
        if (spark_count := self._total_spark_count + count * style.sparks) > MAX_SPARKS:
            return make_limit_error(
                "the number of burst sparks in this fleet", spark_count, "MAX_SPARKS", MAX_SPARKS
            )
        if len(self.styles.styles) >= MAX_STYLES and style not in self.styles:
            quantity = "the number of burst styles in this fleet"
            return make_limit_error(quantity, MAX_STYLES + 1, "MAX_STYLES", MAX_STYLES)
        return None

    def _update_totals(self) -> None:
        style_indices = self.burst_style_index[: self.row_count]
        self.clock = 0.0
        self.compaction_count += 1
        self._first_pending_row = self.row_count
        self._total_spark_count = int(self.spark_count[: self.row_count].sum())
        self.styles.remove_unused_styles(style_indices)

    def _spawn_sparks(self, burst_rows: IntArray) -> None:
        """Spawn one spark for each element of `burst_rows`."""
        ops = ARRAY_OPS
        sparks = self._sparks
        style = self.styles.get_style(self.burst_style_index[burst_rows])
        new_rows = sparks.allocate_sparks(len(burst_rows))
        samples = sample_uniform(self._rng, len(burst_rows))
        radius = self.radius[burst_rows]
        direction = self.direction[burst_rows]

        is_omnidirectional = direction == 0
        deviation = 2 * samples[0] - 1
        # Densest on the axis
        cone_angle = deviation * (1 + deviation * deviation) * (style.spread * math.pi / 720)
        angle = ops.where(is_omnidirectional, deviation * math.pi, cone_angle)
        outward = ops.angle_to_vector(angle) * ops.where(is_omnidirectional, 1, direction) * radius

        speed, life, size = ops.scale_to_ranges(style.spark_ranges, samples[1:4])
        sparks.anchor[new_rows] = self.anchor[burst_rows]
        sparks.offset[new_rows] = self.offset[burst_rows] + outward * style.spark_start
        sparks.velocity[new_rows] = outward * speed + self.velocity[burst_rows]
        sparks.max_life[new_rows] = life * style.seconds
        sparks.life[new_rows] = life * style.seconds
        sparks.size[new_rows] = size * radius / self.detail_scale[burst_rows] ** DEBRIS_SIZE_EXPONENT

        color = ops.sample_gradient(style.spark_colors, ops.truncate(samples[4] * GRADIENT_STEPS + 0.5))
        tint = self.tint[burst_rows]
        if ops.any(is_tinted := tint != NO_TINT):
            color = ops.where(is_tinted, ops.brighten_color(ops.unpack_color(tint), 90 * samples[4]), color)
        sparks.color[new_rows] = ops.pack_color(color) | np.where(radius > 0, ALPHA_MASK, 0)
        sparks.packed_style[new_rows] = style.packed_spark_style
        sparks.owner[new_rows] = NO_OWNER
        sparks.set_drag(new_rows, style.spark_drag, len(new_rows))
        sparks.has_cover |= self.styles.get_field_max("cover") > 0
        self._track_sparks(new_rows, burst_rows, style.spark_drag)

    def _track_sparks(self, spark_rows: IntArray, burst_rows: IntArray, drag: float) -> None:
        """Advance new sparks to the age of their bursts, and record those whose bursts move."""
        sparks = self._sparks
        age = np.float32(self.clock) - self.start_time[burst_rows]
        if ARRAY_OPS.any(age > 0):  # a delay has elapsed within the update
            sparks.life[spark_rows] -= age
            sparks.offset[spark_rows] += sparks.velocity[spark_rows] * np.minimum(age, _EXPIRED_TIME)
        is_carried = (self.velocity[burst_rows] != 0) | (self.target_index[burst_rows] != NO_TARGET)
        if ARRAY_OPS.any(is_carried):
            is_carried &= sparks.life[spark_rows] > 0
            carried = self._carried_sparks
            index = slice(carried.row_count, carried.row_count + int(np.count_nonzero(is_carried)))
            carried.resize(index.stop)
            carried.spark_row[index] = spark_rows[is_carried]
            carried.burst_row[index] = burst_rows[is_carried]
            carried.drag[index] = np.broadcast_to(drag, is_carried.shape)[is_carried]
