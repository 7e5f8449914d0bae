"""Flashes and fragments: particles that show a sprite's own image, or one cell of it."""

import math
from typing import Any, NamedTuple, override
from weakref import WeakKeyDictionary

import numpy as np

from thruster_gl.config.particle import ParticleStyle
from thruster_gl.config.validators import IntegerValidator
from thruster_gl.core.datatypes import FloatArray, HasPosition, IntArray, VectorArray
from thruster_gl.core.scalar_ops import clip, pack_color
from thruster_gl.core.table import ARRAY_OPS, column
from thruster_gl.core.validation import make_limit_error, validate_color, validate_number, validate_vec2
from thruster_gl.limits import MAX_FRAGMENTS, MAX_FRAGMENTS_PER_SPRITE, MAX_MAGNITUDE
from thruster_gl.simulation.effect_kind import ALPHA_PASS, Output, Shader
from thruster_gl.simulation.environment import Environment
from thruster_gl.simulation.flames import RGB_MASK
from thruster_gl.simulation.fracture import WHOLE_IMAGE, create_cells
from thruster_gl.simulation.particle_pool import NO_OWNER, ParticlePool
from thruster_gl.simulation.targets import TargetImage, TargetTable, scale_vector

_VEC4: Any = (np.float32, 4)
_REFERENCE_RADIUS = 40.0  # in units. The fragments of a larger sprite are slower, and last longer
_MAX_PIXEL_ART_ALPHA_LEVELS = 8  # antialiased edges have many more

_validate_count = IntegerValidator(1, MAX_MAGNITUDE)
_styles = WeakKeyDictionary[Any, ParticleStyle]()


def _get_style(image: TargetImage) -> ParticleStyle:
    if image.data not in _styles:
        alpha_level_count = 256 - image.data.image.convert("RGBA").getchannel("A").histogram().count(0)
        is_pixel_art = alpha_level_count <= _MAX_PIXEL_ART_ALPHA_LEVELS
        _styles[image.data] = ParticleStyle(texture=image.data.image, pixelated=is_pixel_art, bounce=0.3)
    return _styles[image.data]


def _get_flips(image: TargetImage) -> complex:
    """Return 1 for each axis of the image, or -1 if it is flipped, or 0 if it is turned by a right angle."""
    return complex((image.x_axis / abs(image.x_axis or 1)).real, (image.y_axis / abs(image.y_axis or 1)).imag)


class _Shattering(NamedTuple):
    """What the fragments of one sprite share."""

    position: complex  # without the world shift
    velocity: complex
    x_axis: complex
    y_axis: complex
    flips: complex
    color: int
    style_index: int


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
    motion = column(_VEC4, "pose")  # the rates of spin and of tumbling, 0 for a flash; and `_get_flips`

    image_id = column(np.int64)  # of a flash's target, when its image was read
    image_x_axis = column(np.complex64)
    image_y_axis = column(np.complex64)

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
        self._queue: list[tuple[_Shattering, FloatArray]] = []
        self._queued_count = 0
        self._flashes: dict[int, tuple[int, float]] = {}  # the queued color and duration, by target row

    def add_flash(self, sprite: HasPosition, color: object, duration: object) -> None:
        """Validate the arguments of `flash`, and queue a flash that replaces any other on the sprite."""
        flash = (pack_color(validate_color("color", color)[:3]), validate_number("duration", duration, 0))
        self._register_image(self._targets.reader.get_image(sprite))
        self._flashes[self._targets.track_target(sprite)] = flash

    def add_fragments(self, sprite: HasPosition, fragment_count: object, velocity: object) -> None:
        """Validate the arguments of `shatter`, and queue the fragments of the sprite as it is now."""
        count = _validate_count("fragment_count", fragment_count)
        added_velocity = complex(*validate_vec2("velocity", velocity))
        if count > MAX_FRAGMENTS_PER_SPRITE:
            raise make_limit_error(
                "fragment_count", count, "MAX_FRAGMENTS_PER_SPRITE", MAX_FRAGMENTS_PER_SPRITE
            )
        if self.row_count + self._queued_count + count > MAX_FRAGMENTS:
            total = len(self.get_live_rows()) + self._queued_count + count
            if total > MAX_FRAGMENTS:
                raise make_limit_error("the number of fragments", total, "MAX_FRAGMENTS", MAX_FRAGMENTS)
        image = self._targets.reader.get_image(sprite)
        target_row = self._targets.track_target(sprite)
        targets = self._targets.scalar_view
        x_axis, y_axis = self._to_world_axes(targets, target_row, image.x_axis, image.y_axis)
        alpha = round(255 * targets.opacity[target_row])
        if x_axis and y_axis and alpha:
            # The pattern has about the sprite's aspect ratio, in steps so that it can be cached.
            width = 2 ** (clip(round(2 * math.log2(abs(x_axis / y_axis))), -12, 12) / 4)
            style_index = self._register_image(image)
            cells = create_cells(
                self.styles.styles[style_index].texture_data, count, complex(width, 1 / width)
            )
            position = targets.position[target_row] - self._environment.world_shift
            color = image.tint | alpha << 24
            shattering = _Shattering(
                position,
                added_velocity,
                x_axis / width,
                y_axis * width,
                _get_flips(image),
                color,
                style_index,
            )
            self._queue.append((shattering, cells))
            self._queued_count += len(cells)

    @override
    def flush(self) -> None:
        if self._queue:
            self._spawn_fragments()
        if self._flashes:
            self._spawn_flashes()
            self._follow_targets()

    @override
    def update(self, dt: float, wall_dt: float) -> None:
        self.flush()
        if self.row_count:
            super().update(dt, wall_dt)
            self._follow_targets()

    @override
    def is_empty(self) -> bool:
        return not (self.row_count or self._queue or self._flashes)

    @override
    def shift(self, displacement: complex) -> None:
        self._follow_targets()

    @override
    def reset(self) -> None:
        self.flush()
        super().reset()

    @override
    def reclaim_storage(self) -> None:
        super().reclaim_storage()
        self._targets.retain_rows(self.owner[self._get_flash_rows()])

    def _register_image(self, image: TargetImage) -> int:
        self.is_used = True
        style = _get_style(image)
        self.styles.check_limit(style, self.find_style_indices)
        return self.styles.register_style(style)

    def _get_flash_rows(self) -> IntArray:
        return ((self.owner[: self.row_count] != NO_OWNER) & (self.life[: self.row_count] > 0)).nonzero()[0]

    def _write_cells(self, rows: IntArray, cells: FloatArray) -> None:
        self.storage["cell"].view(np.float32).reshape(self.capacity, -1)[rows] = cells

    def _to_world_axes(self, targets: TargetTable, rows: Any, *axes: Any) -> list[Any]:
        return [scale_vector(axis, targets.scale[rows]) * targets.rotation[rows] for axis in axes]

    def _spawn_fragments(self) -> None:
        shatterings, patterns = zip(*self._queue, strict=True)
        self._queue.clear()
        self._queued_count = 0
        cells = np.concatenate(patterns)
        sources = np.array(shatterings).repeat([len(pattern) for pattern in patterns], axis=0)
        position, velocity, x_axis, y_axis, flips, color, style_index = sources.T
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

    def _spawn_flashes(self) -> None:
        target_rows = list(self._flashes)
        colors, durations = zip(*self._flashes.values(), strict=True)
        self._flashes.clear()
        old_rows = self._get_flash_rows()
        self.life[old_rows[np.isin(self.owner[old_rows], target_rows, kind="table")]] = 0
        rows = self.allocate_particles(len(target_rows))
        self._write_cells(rows, WHOLE_IMAGE)
        self.owner[rows] = target_rows
        self.color[rows] = colors
        self.life[rows] = self.max_life[rows] = durations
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
                image = targets.reader.get_image(targets.get_source(self.owner[row]))
                self.style_index[row] = self._register_image(image)
                self.image_x_axis[row] = image.x_axis
                self.image_y_axis[row] = image.y_axis
                flips = _get_flips(image)
                self.motion[row] = (0, 0, flips.real, flips.imag)
            except ValueError:  # the sprite has been collected, or its new texture exceeds a limit
                self.life[row] = 0
        self.image_id[rows] = targets.image_id[owners]
        x_axis, y_axis = self._to_world_axes(
            targets, owners, self.image_x_axis[rows], self.image_y_axis[rows]
        )
        self.x_axis[rows] = x_axis
        self.y_axis[rows] = y_axis
        self.size[rows] = (abs(x_axis) + abs(y_axis)) / 4
        self.velocity[rows] = 0
        position = targets.position[owners] - self._environment.world_shift
        self.anchor[rows], self.offset[rows] = ARRAY_OPS.split_high_low(position)
        self.color[rows] = (
            self.color[rows] & RGB_MASK | (255 * targets.opacity[owners]).astype(np.uint32) << 24
        )
