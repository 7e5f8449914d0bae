"""Flashes and fragments: particles that show a sprite's own image, or one cell of it."""

import math
from typing import Any, override
from weakref import WeakKeyDictionary

import numpy as np

from thruster_gl.config.particle import ParticleStyle
from thruster_gl.config.validators import IntegerValidator
from thruster_gl.core.datatypes import FloatArray, HasPosition, IntArray, VectorArray
from thruster_gl.core.scalar_ops import clip, pack_color
from thruster_gl.core.table import ARRAY_OPS, column
from thruster_gl.core.validation import make_limit_error, validate_color, validate_number, validate_vec2
from thruster_gl.limits import MAX_FRAGMENTS, MAX_FRAGMENTS_PER_SPRITE
from thruster_gl.simulation.environment import Environment
from thruster_gl.simulation.flames import RGB_MASK
from thruster_gl.simulation.fracture import WHOLE_IMAGE, create_cells
from thruster_gl.simulation.particle_pool import NO_OWNER, ParticlePool
from thruster_gl.simulation.shader import ALPHA_PASS, Output, Shader
from thruster_gl.simulation.targets import TargetTable, scale_vector

_VEC4: Any = (np.float32, 4)
_REFERENCE_RADIUS = 40.0  # in units. The fragments of a larger sprite are slower, and last longer
_MAX_PIXEL_ART_ALPHA_LEVELS = 8  # antialiased edges have many more

_validate_count = IntegerValidator(1, MAX_FRAGMENTS_PER_SPRITE)
_styles = WeakKeyDictionary[Any, ParticleStyle]()


def _get_pose(targets: TargetTable, rows: Any) -> tuple[Any, Any, Any]:
    """Return the bottom and left edges of the targets' images in the world, and their flips.

    A flip is 1 or -1 for each axis of the image, or 0 if the image is turned by a right angle.
    """
    size = scale_vector(targets.image_size[rows], targets.scale[rows])
    x_axis = targets.x_axis[rows]
    y_axis = targets.y_axis[rows]
    rotation = targets.rotation[rows]
    flips = x_axis.real + 1j * y_axis.imag
    return scale_vector(x_axis, size) * rotation, scale_vector(y_axis, size) * rotation, flips


class HullPool(ParticlePool):
    """A flash is one particle, whose `owner` is the target that it follows. Fragments have no owner."""

    # The values of `create_cells`. For a flash, the cell is the whole image.
    bounds = column(_VEC4, "cell")
    pivot_and_size = column(_VEC4, "cell")
    cuts0 = column(_VEC4, "cell")
    cuts1 = column(_VEC4, "cell")
    cuts2 = column(_VEC4, "cell")
    cuts3 = column(_VEC4, "cell")

    x_axis = column(np.complex64, "pose")  # from pattern space to the world, at birth
    y_axis = column(np.complex64, "pose")
    motion = column(_VEC4, "pose")  # the rates of spin and of tumbling (0 for a flash), and the flips

    image_id = column(np.int64)  # of a flash's target, when its image was read

    stream_names = ("offset", "life", "spawn", "cell", "pose")
    shaders = tuple(
        Shader("hull", 4, ALPHA_PASS, output, {"EMISSION": output is Output.EMISSION})
        for output in (Output.FRAME, Output.EMISSION)
    )

    def __init__(self, targets: TargetTable, environment: Environment, rng: np.random.Generator) -> None:
        super().__init__("front", environment)
        self.is_used = False
        self._targets = targets
        self._rng = rng
        self._queue: list[tuple[tuple[complex, ...], FloatArray]] = []  # each sprite's values and cells
        self._queued_count = 0
        self._flashes: dict[int, tuple[int, float]] = {}  # the queued color and duration, by target row

    def add_flash(self, sprite: HasPosition, color: object, duration: object) -> None:
        """Validate the arguments of `flash`, and queue a flash that replaces any other on the sprite."""
        flash = (pack_color(validate_color("color", color)[:3]), validate_number("duration", duration, 0))
        self._register_image(sprite)
        self._flashes[self._targets.track_target(sprite)] = flash

    def add_fragments(self, sprite: HasPosition, fragment_count: object, velocity: object) -> None:
        """Validate the arguments of `shatter`, and queue the fragments of the sprite as it is now."""
        count = _validate_count("fragment_count", fragment_count)
        added_velocity = complex(*validate_vec2("velocity", velocity))
        if self.row_count + self._queued_count + count > MAX_FRAGMENTS:
            total = len(self.get_live_rows()) + self._queued_count + count
            if total > MAX_FRAGMENTS:
                raise make_limit_error("the number of fragments", total, "MAX_FRAGMENTS", MAX_FRAGMENTS)
        style_index, tint = self._register_image(sprite)
        row = self._targets.track_target(sprite)
        targets = self._targets.scalar_view
        x_axis, y_axis, flips = _get_pose(targets, row)
        if x_axis and y_axis and (alpha := round(255 * targets.opacity[row])):
            # The pattern has about the sprite's aspect ratio, in steps so that it can be cached.
            width = 2 ** (clip(round(2 * math.log2(abs(x_axis / y_axis))), -12, 12) / 4)
            cells = create_cells(self.styles.styles[style_index].texture_data, count, width + 1j / width)
            position = targets.position[row] - self._environment.world_shift
            pose = (position, x_axis / width, y_axis * width, flips)
            self._queue.append(((*pose, added_velocity, tint | alpha << 24, style_index), cells))
            self._queued_count += len(cells)

    @override
    def flush(self) -> None:
        if self._queue:
            self._spawn_fragments()
        if self._flashes:
            self._spawn_flashes(age=0.0)
            self._follow_targets()

    @override
    def update(self, dt: float, wall_dt: float) -> None:
        if self._queue:
            self._spawn_fragments()
        super().update(dt, wall_dt)
        if self._flashes:
            self._spawn_flashes(age=wall_dt)
        self._follow_targets()

    @override
    def is_empty(self) -> bool:
        return not (self.row_count or self._queue or self._flashes)

    @override
    def shift(self, displacement: complex) -> None:
        self._follow_targets()

    @override
    def reclaim_storage(self) -> None:
        super().reclaim_storage()
        self._targets.retain_rows(self.owner[self._get_flash_rows()])

    def _register_image(self, sprite: object) -> tuple[int, int]:
        """Return the index of a style that has the sprite's image as its texture, and the sprite's tint."""
        data, tint = self._targets.reader.get_image(sprite)
        if data not in _styles:
            alpha_level_count = 256 - data.image.convert("RGBA").getchannel("A").histogram().count(0)
            is_pixel_art = alpha_level_count <= _MAX_PIXEL_ART_ALPHA_LEVELS
            _styles[data] = ParticleStyle(texture=data.image, pixelated=is_pixel_art, bounce=0.3)
        self.is_used = True
        self.styles.check_limit(_styles[data], self.find_style_indices)
        return self.styles.register_style(_styles[data]), tint

    def _get_flash_rows(self) -> IntArray:
        return ((self.owner[: self.row_count] != NO_OWNER) & (self.life[: self.row_count] > 0)).nonzero()[0]

    def _write_cells(self, rows: IntArray, cells: FloatArray) -> None:
        self.storage["cell"].view(np.float32).reshape(self.capacity, -1)[rows] = cells

    def _spawn_fragments(self) -> None:
        shatterings, patterns = zip(*self._queue, strict=True)
        self._queue.clear()
        self._queued_count = 0
        cells = np.concatenate(patterns)
        sources = np.array(shatterings).repeat([len(pattern) for pattern in patterns], axis=0)
        position, x_axis, y_axis, flips, velocity, color, style_index = sources.T
        rows = self.allocate_particles(len(cells))
        self._write_cells(rows, cells)
        offset = cells[:, 4] * x_axis + cells[:, 5] * y_axis
        radius = np.sqrt(abs(x_axis) * abs(y_axis)) / 2
        pace = np.clip((_REFERENCE_RADIUS * self._environment.unit / radius) ** 0.35, 0.4, 1.5)
        speed, turn, lifetime, spin, tumble = self._rng.uniform(-1, 1, (len(rows), 5)).T
        outward: VectorArray = offset + offset / (abs(offset) + 0.1 * radius) * radius / 2
        self.anchor[rows], self.offset[rows] = ARRAY_OPS.split_high_low(position)
        self.offset[rows] += offset
        self.velocity[rows] = velocity + outward * pace * (1.3 + 0.5 * speed + 0.4j * turn)
        self.life[rows] = self.max_life[rows] = (1.6 + 0.3 * lifetime) / pace
        extents = (cells[:, 2] - cells[:, 0]) * abs(x_axis) + (cells[:, 3] - cells[:, 1]) * abs(y_axis)
        self.size[rows] = extents / 3
        self.color[rows] = color.real
        self.style_index[rows] = style_index.real
        self.owner[rows] = NO_OWNER
        self.x_axis[rows] = x_axis
        self.y_axis[rows] = y_axis
        self.motion[rows] = np.transpose([5 * pace * spin, 4 * pace * tumble, flips.real, flips.imag])

    def _spawn_flashes(self, age: float) -> None:
        target_rows = list(self._flashes)
        colors, durations = zip(*self._flashes.values(), strict=True)
        self._flashes.clear()
        old_rows = self._get_flash_rows()
        self.life[old_rows[np.isin(self.owner[old_rows], target_rows, kind="table")]] = 0
        rows = self.allocate_particles(len(target_rows))
        self._write_cells(rows, WHOLE_IMAGE)
        self.owner[rows] = target_rows
        self.color[rows] = colors
        self.max_life[rows] = durations
        self.life[rows] = np.subtract(durations, age)
        self.image_id[rows] = 0

    def _follow_targets(self) -> None:
        """Give each flash the image, transform and opacity of its target, or end it with the target."""
        if not len(rows := self._get_flash_rows()):
            return
        targets = self._targets
        owners = self.owner[rows]
        self.life[rows] *= targets.is_alive[owners]
        for row in rows[self.image_id[rows] != targets.image_id[owners]].tolist():
            try:
                self.style_index[row], _ = self._register_image(targets.get_source(self.owner[row]))
            except ValueError:  # the sprite has been collected, or its new texture exceeds a limit
                self.life[row] = 0
        self.image_id[rows] = targets.image_id[owners]
        x_axis, y_axis, flips = _get_pose(targets, owners)
        self.motion.view(np.complex64)[rows] = np.outer(flips, (0, 1))
        self.x_axis[rows] = x_axis
        self.y_axis[rows] = y_axis
        self.size[rows] = (abs(x_axis) + abs(y_axis)) / 4
        self.velocity[rows] = 0
        position = targets.position[owners] - self._environment.world_shift
        self.anchor[rows], self.offset[rows] = ARRAY_OPS.split_high_low(position)
        self.color[rows] = (
            self.color[rows] & RGB_MASK | (255 * targets.opacity[owners]).astype(np.uint32) << 24
        )
