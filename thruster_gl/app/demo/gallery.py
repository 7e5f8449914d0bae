"""The gallery scene: every flame style at several heats, every trail and every burst."""

import math
from collections.abc import Mapping

import arcade
from arcade import Vec2, key
from pyglet.graphics import Batch

from thruster_gl import BurstStyle, TrailStyle, bursts, styles, trails
from thruster_gl.app.demo.hud import PRIMARY_TEXT_COLOR, SECONDARY_TEXT_COLOR, Gauge, create_label
from thruster_gl.app.demo.scene import SHIP_TEXTURE, StarfieldScene, StyleOverrides, add_custom_style
from thruster_gl.arcade import AttachedThruster, ThrusterList

# The layout, in world units.
FLAME_AREA = arcade.LRBT(170, 1070, 120, 870)  # Above the HUD's key bindings.
TRAIL_AREA = arcade.LRBT(1130, 1710, 390, 870)
BURST_AREA = arcade.LRBT(1130, 1710, 30, 290)
_VIEW_AREA = arcade.LRBT(0, 1760, 0, 990)
_HEADING_OFFSET = 60  # Above an area.
_SHIP_MARGIN = 40  # From a ship's center to the right edge of its cell.

_HEATS = (0, 30, 60, 80, 100)
_BOOST_THROTTLE = 1.6
_SHIP_SCALE = 0.5
_NOZZLE_OFFSET = 11  # World units behind a ship's center.

_TRAIL_THRUSTER_RADIUS = 12
_TRAIL_LENGTH = TRAIL_AREA.width - 2 * _SHIP_MARGIN
_WEAVE_AMPLITUDE = 16
_WEAVE_CYCLES_PER_TRAIL = 1.25
_WARM_UP_STEP_COUNT = 60

_BURST_RADIUS = 42
_BURST_REPEAT_DELAY = 0.3  # Seconds.


class _TrailExhibit:
    """A ship that weaves around `center`, at the speed that makes its trail `_TRAIL_LENGTH` long.

    It has its own `ThrusterList`, which is scrolled at that speed.
    """

    def __init__(self, style: TrailStyle, center: Vec2) -> None:
        self.flames = ThrusterList(seed=1)
        self.ship = arcade.Sprite(SHIP_TEXTURE, _SHIP_SCALE)
        self.engine = self.flames.add(
            radius=_TRAIL_THRUSTER_RADIUS, heat=45, style=styles.ROCKET, trail=style
        )
        self._center = center
        self._speed = max(_TRAIL_LENGTH / style.seconds - style.drift, 0)
        self._angular_frequency = math.tau * _WEAVE_CYCLES_PER_TRAIL / style.seconds
        self._move_ship(0)
        for _ in range(_WARM_UP_STEP_COUNT):
            self.update(style.seconds / _WARM_UP_STEP_COUNT)

    def update(self, dt: float) -> None:
        """Advance by `dt` seconds."""
        self._move_ship(self.flames.time + dt)
        self.flames.shift((-self._speed * dt, 0))
        self.flames.update(dt)

    def _move_ship(self, time: float) -> None:
        phase = self._angular_frequency * time
        velocity = Vec2(self._speed, _WEAVE_AMPLITUDE * self._angular_frequency * math.cos(phase))
        heading = math.atan2(velocity.y, velocity.x) if self._speed else 0.0
        position = self._center + Vec2(0, _WEAVE_AMPLITUDE * math.sin(phase))
        self.ship.position = position
        self.ship.angle = 90 - math.degrees(heading)
        self.engine.position = position - Vec2.from_heading(heading, _NOZZLE_OFFSET)
        self.engine.velocity = velocity
        self.engine.heading = heading


class _BurstExhibit:
    """A burst that repeats at `center`."""

    def __init__(self, style: BurstStyle, center: Vec2) -> None:
        self._style = style
        self._center = center
        self._next_start_time = 0.0

    def start_if_due(self, flames: ThrusterList) -> None:
        """Start the burst in `flames` if the previous one has ended."""
        if flames.time >= self._next_start_time:
            self._next_start_time = flames.time + self._style.seconds + _BURST_REPEAT_DELAY
            direction = None if self._style.fireball else (0, 1)
            flames.burst(self._center, _BURST_RADIUS, self._style, direction=direction)


class GalleryScene(StarfieldScene):
    """Shows every preset, and the styles from the command line beside them."""

    key_bindings = (("Up", "boost"), ("Down", "zero throttle"))

    def __init__(self) -> None:
        super().__init__()
        self._batch = Batch()
        self._captions: list[tuple[arcade.Text, Vec2]] = []
        self._engines: list[AttachedThruster] = []
        self._trail_exhibits: list[_TrailExhibit] = []
        self._burst_exhibits: list[_BurstExhibit] = []
        self._throttle = 1.0

    def apply_styles(self, overrides: StyleOverrides) -> None:
        """Rebuild the gallery, with an extra entry for each override that is not a preset."""
        super().apply_styles(overrides)
        self.flames.clear()
        self.ships.clear()
        self._batch = Batch()
        self._captions.clear()
        for title, area in (("Flames", FLAME_AREA), ("Trails", TRAIL_AREA), ("Bursts", BURST_AREA)):
            self._add_caption(title, Vec2(area.x, area.top + _HEADING_OFFSET), is_heading=True)
        self._create_flame_grid()
        self._create_trail_exhibits(add_custom_style(trails.BY_NAME, overrides.trail))
        self._create_burst_exhibits(add_custom_style(bursts.BY_NAME, overrides.burst))

    def on_key_press(self, symbol: int) -> None:
        """Do nothing: this scene's keys act while they are held."""

    def update(self, wall_dt: float, held_keys: set[int]) -> None:
        """Set every throttle from `held_keys`, and update the effects."""
        if key.DOWN in held_keys:
            self._throttle = 0.0
        elif key.UP in held_keys:
            self._throttle = _BOOST_THROTTLE
        else:
            self._throttle = 1.0
        for engine in self._engines:
            engine.throttle = self._throttle
        for trail_exhibit in self._trail_exhibits:
            trail_exhibit.engine.throttle = self._throttle
            trail_exhibit.update(wall_dt)
        for burst_exhibit in self._burst_exhibits:
            burst_exhibit.start_if_due(self.flames)
        self.flames.update(wall_dt)

    def get_gauges(self) -> list[Gauge]:
        """Return the throttle."""
        return [Gauge("throttle", f"{self._throttle:g}")]

    def draw_flames(self) -> None:
        """Draw the trails, the flames and the bursts."""
        for trail_exhibit in self._trail_exhibits:
            trail_exhibit.flames.draw()
        super().draw_flames()

    def draw(self) -> None:
        """Fit the gallery to the window, and draw it with its captions."""
        window_width, window_height = self.window.size
        self.camera.zoom = min(window_width / _VIEW_AREA.width, window_height / _VIEW_AREA.height)
        self.camera.position = _VIEW_AREA.center
        super().draw()
        for label, world_position in self._captions:
            x, y = self.camera.project(world_position)
            label.position = (round(x), round(y))
        self._batch.draw()

    def _create_flame_grid(self) -> None:
        """Create one row for each flame style, and one column for each heat."""
        self._engines.clear()
        for heat, column in zip(_HEATS, split_columns(FLAME_AREA, len(_HEATS)), strict=True):
            self._add_caption(f"heat {heat}", Vec2(column.x, column.top + 10))
        rows = split_rows(FLAME_AREA, len(self.flame_styles))
        for (name, style), row in zip(self.flame_styles.items(), rows, strict=True):
            self._add_caption(name, Vec2(row.left / 2, row.y))
            for heat, cell in zip(_HEATS, split_columns(row, len(_HEATS)), strict=True):
                ship = arcade.Sprite(SHIP_TEXTURE, _SHIP_SCALE, cell.right - _SHIP_MARGIN, cell.y, angle=90)
                self.ships.append(ship)
                offset = (0, -_NOZZLE_OFFSET / _SHIP_SCALE)
                self._engines.append(self.flames.attach(ship, offset=offset, heat=heat, style=style))

    def _create_trail_exhibits(self, trail_styles: Mapping[str, TrailStyle]) -> None:
        self._trail_exhibits.clear()
        rows = split_rows(TRAIL_AREA, len(trail_styles))
        for (name, style), row in zip(trail_styles.items(), rows, strict=True):
            self._add_caption(name, Vec2(row.x, row.top - 20))
            exhibit = _TrailExhibit(style, Vec2(row.right - _SHIP_MARGIN, row.y - 10))
            self._trail_exhibits.append(exhibit)
            self.ships.append(exhibit.ship)

    def _create_burst_exhibits(self, burst_styles: Mapping[str, BurstStyle]) -> None:
        self._burst_exhibits.clear()
        columns = split_columns(BURST_AREA, len(burst_styles))
        for (name, style), column in zip(burst_styles.items(), columns, strict=True):
            self._add_caption(name, Vec2(column.x, column.top + 10))
            center = Vec2(column.x, column.y - 20)
            self._burst_exhibits.append(_BurstExhibit(style, center))
            if style.ripple:  # A shield needs a ship inside it.
                self.ships.append(arcade.Sprite(SHIP_TEXTURE, _SHIP_SCALE, *center))

    def _add_caption(self, text: str, world_position: Vec2, is_heading: bool = False) -> None:
        color = PRIMARY_TEXT_COLOR if is_heading else SECONDARY_TEXT_COLOR
        label = create_label(text, 0, 0, self._batch, color, anchor_x="center", anchor_y="center")
        self._captions.append((label, world_position))


def split_rows(area: arcade.Rect, count: int) -> list[arcade.Rect]:
    """Divide `area` into `count` equal rows, from top to bottom."""
    height = area.height / count
    return [
        arcade.LBWH(area.left, area.top - (index + 1) * height, area.width, height) for index in range(count)
    ]


def split_columns(area: arcade.Rect, count: int) -> list[arcade.Rect]:
    """Divide `area` into `count` equal columns, from left to right."""
    width = area.width / count
    return [arcade.LBWH(area.left + index * width, area.bottom, width, area.height) for index in range(count)]
