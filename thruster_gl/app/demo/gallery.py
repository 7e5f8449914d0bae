"""The gallery scene: every preset of every kind, with the flames at several heats."""

import cmath
import itertools
import math

import arcade
from arcade import Vec2, key
from pyglet.graphics import Batch

from thruster_gl import FlameStyle, styles
from thruster_gl.app.demo.battle.assets import Sky
from thruster_gl.app.demo.hud import Gauge, create_label
from thruster_gl.app.demo.scene import SHIP_TEXTURE, StarfieldScene, StyleOverrides, add_custom_style
from thruster_gl.app.effect_previews import PREVIEW_CLASSES, to_point
from thruster_gl.app.preview import PreviewSimulation, create_ship_spec
from thruster_gl.config.base import Style

# The layout, in world units.
FLAME_AREA = arcade.LRBT(150, 850, 210, 900)  # Above the HUD's key bindings.
EFFECT_AREA = arcade.LRBT(890, 1750, 10, 980)
_VIEW_AREA = arcade.LRBT(0, 1760, 0, 990)
_CAPTION_HEIGHT = 24

_HEATS = (0, 30, 60, 80, 100)
_BOOST_THROTTLE = 1.6
_FLAME_SCALE = 0.4
_EFFECT_COLUMN_COUNT = 4
_CAPTION_PANEL_COLOR = (10, 20, 45)


class GalleryScene(StarfieldScene):
    """Shows every preset, and the styles from the command line beside them."""

    key_bindings = (("Up", "boost"), ("Down", "zero throttle"), ("N", "night or day"), ("P", "post effects"))

    def __init__(self) -> None:
        super().__init__()
        self._batch = Batch()
        self._captions: list[tuple[arcade.Text, Vec2]] = []
        self._simulations: list[PreviewSimulation] = []
        self._throttle = 1.0
        self._sky = Sky()
        self._has_post_effects = False

    def apply_styles(self, overrides: StyleOverrides) -> None:
        """Rebuild the gallery, with an extra entry for each override that is not a preset."""
        super().apply_styles(overrides)
        self.flames.clear()
        self.ships.clear()
        self._batch = Batch()
        self._captions.clear()
        self._simulations.clear()
        self._create_flame_grid()
        styles_by_caption = {
            f"{kind}: {name}": style
            for style_class in PREVIEW_CLASSES
            if (kind := style_class.kind) != FlameStyle.kind
            for name, style in add_custom_style(style_class.presets, getattr(overrides, kind, None)).items()
        }
        cells = get_effect_cells(len(styles_by_caption))
        for (caption, style), cell in zip(styles_by_caption.items(), cells, strict=False):
            self._fill_cell(caption, style, cell)
        self.update(0, set())

    def on_key_press(self, symbol: int) -> None:
        """Toggle the daylight or the post effects."""
        if symbol == key.N:
            self._sky.is_day = not self._sky.is_day
        elif symbol == key.P:
            self._has_post_effects = not self._has_post_effects

    def update(self, wall_dt: float, held_keys: set[int]) -> None:
        """Set every throttle from `held_keys`, and update the effects."""
        self._throttle = 0 if key.DOWN in held_keys else _BOOST_THROTTLE if key.UP in held_keys else 1
        for simulation, sprite in zip(self._simulations, self.ships, strict=True):
            simulation.spec.throttle = self._throttle
            simulation.advance_ship(wall_dt)
            sprite.position = to_point(simulation.position)
            sprite.angle = 90 - math.degrees(cmath.phase(simulation.forward))
        self.flames.update(wall_dt)
        self._sky.update(wall_dt)

    def get_gauges(self) -> list[Gauge]:
        """Return the throttle."""
        return [Gauge("throttle", f"{self._throttle:g}")]

    def draw_world(self) -> None:
        """Draw the sky, and the ships between the two layers of effects."""
        self._sky.draw(self.camera)
        self.flames.draw(layer="back")
        self.ships.draw()
        self.flames.draw(layer="front")
        if self._has_post_effects:
            self.flames.draw_post_effects()

    def draw(self) -> None:
        """Fit the gallery to the window, and draw it with its captions."""
        window_width, window_height = self.window.size
        self.camera.zoom = min(window_width / _VIEW_AREA.width, window_height / _VIEW_AREA.height)
        self.camera.position = _VIEW_AREA.center
        super().draw()
        for label, world_position in self._captions:
            x, y = self.camera.project(world_position)
            label.position = (round(x), round(y))
            if self._sky.daylight:
                panel = arcade.XYWH(x, y, label.content_width + 10, label.content_height + 2)
                arcade.draw_rect_filled(panel, (*_CAPTION_PANEL_COLOR, round(150 * self._sky.daylight)))
        self._batch.draw()

    def _create_flame_grid(self) -> None:
        """Create one row for each flame style, and one column for each heat."""
        for heat, column in zip(_HEATS, split_area(FLAME_AREA, len(_HEATS)), strict=True):
            self._add_caption(f"heat {heat}", Vec2(column.x, column.top))
        rows = split_area(FLAME_AREA, 1, len(self.flame_styles))
        for (name, style), row in zip(self.flame_styles.items(), rows, strict=True):
            self._add_caption(name, Vec2(row.left / 2, row.y))
            for heat, cell in zip(_HEATS, split_area(row, len(_HEATS)), strict=True):
                self._add_preview(style, complex(cell.right, cell.y), _FLAME_SCALE).spec.heat = heat

    def _fill_cell(self, caption: str, style: Style, cell: arcade.Rect) -> None:
        self._add_caption(caption, Vec2(cell.x, cell.top - _CAPTION_HEIGHT / 2))
        backward, forward, lateral = create_ship_spec(style).get_extent()
        scale = min(cell.width / (backward + forward), (cell.height - _CAPTION_HEIGHT) / (2 * lateral))
        origin = complex(cell.x + scale * (backward - forward) / 2, cell.y - _CAPTION_HEIGHT / 2)
        self._add_preview(style, origin, scale)

    def _add_preview(self, style: Style, origin: complex, scale: float) -> PreviewSimulation:
        spec = create_ship_spec(style, scale)
        spec.origin = origin
        (preview,) = spec.previews
        if preview.needs_flame:
            spec.styles = [style, styles.ROCKET]
        simulation = PreviewSimulation(spec)
        simulation.populate_fleet(self.flames)
        self._simulations.append(simulation)
        self.ships.append(arcade.Sprite(SHIP_TEXTURE, scale * preview.ship_scale))
        return simulation

    def _add_caption(self, text: str, world_position: Vec2) -> None:
        label = create_label(text, 0, 0, self._batch, anchor_x="center", anchor_y="center")
        self._captions.append((label, world_position))


def get_effect_cells(count: int) -> list[arcade.Rect]:
    """Return the cells of a grid for at least `count` styles that are not flames."""
    return split_area(EFFECT_AREA, _EFFECT_COLUMN_COUNT, math.ceil(count / _EFFECT_COLUMN_COUNT))


def split_area(area: arcade.Rect, column_count: int = 1, row_count: int = 1) -> list[arcade.Rect]:
    """Divide `area` into equal cells, in reading order."""
    width, height = area.width / column_count, area.height / row_count
    cells = itertools.product(range(row_count), range(column_count))
    return [arcade.LBWH(area.left + x * width, area.top - (y + 1) * height, width, height) for y, x in cells]
