"""The battle's textures and its background. Ship and projectile textures face up."""

import itertools
import math
from collections.abc import Callable, Sequence
from functools import cache

import arcade
from arcade.types import RGB
from PIL import Image, ImageDraw

from thruster_gl.app import sky
from thruster_gl.app.demo.scene import Starfield

type _Polygon = tuple[RGB[int], list[tuple[float, float]]]

_LIGHT_PLATING = (226, 230, 238)
_PLATING = (158, 166, 182)
_DARK_PLATING = (82, 88, 106)
_WINDOW_COLOR = (52, 44, 72)
_KENNEY_DIRECTORY = ":resources:images/space_shooter"
_SUPERSAMPLING = 4
_DAY_TRANSITION_DURATION = 0.6  # Seconds.
_TILE_SCROLL_DISTANCE = 1400  # World units of camera motion per tile, at a parallax factor of 1.


class Sky:
    """The background: stars and a nebula at night, a blue gradient and clouds by day.

    Attributes:
        is_day: The state that `daylight` fades toward.
        daylight: 0 at night and 1 by day.
    """

    def __init__(self) -> None:
        self.is_day = False
        self.daylight = 0.0
        self._starfield = Starfield(260)
        self._nebula = _ParallaxLayer(_create_texture(sky.generate_nebula), parallax_factor=0.15)
        self._clouds = _ParallaxLayer(_create_texture(sky.generate_clouds), parallax_factor=0.4)

    def update(self, wall_dt: float) -> None:
        """Advance the fade between night and day by `wall_dt` seconds."""
        change = (wall_dt if self.is_day else -wall_dt) / _DAY_TRANSITION_DURATION
        self.daylight = min(max(self.daylight + change, 0), 1)

    def draw(self, camera: arcade.Camera2D) -> None:
        """Fill the view of `camera`."""
        if self.daylight < 1:
            self._nebula.draw(camera, opacity=1)
            self._starfield.draw(camera)
        if self.daylight > 0:
            padded_view = arcade.XYWH(*camera.position, 1.2 * camera.width, 1.3 * camera.height)
            gradient = _create_texture(sky.generate_day_gradient)
            arcade.draw_texture_rect(gradient, padded_view, alpha=round(255 * self.daylight))
            self._clouds.draw(camera, opacity=self.daylight)


class _ParallaxLayer:
    """A tiled texture. The lower its `parallax_factor`, the less it scrolls and zooms with the camera."""

    def __init__(self, texture: arcade.Texture, parallax_factor: float) -> None:
        self._parallax_factor = parallax_factor
        self._tiles: arcade.SpriteList[arcade.Sprite] = arcade.SpriteList()
        self._tiles.extend(arcade.Sprite(texture) for _ in range(9))

    def draw(self, camera: arcade.Camera2D, opacity: float) -> None:
        """Arrange 3 x 3 tiles around the view of `camera`, and draw them."""
        tile_size = max(camera.width, camera.height) * camera.zoom**self._parallax_factor
        center_x, center_y = (
            coordinate
            + math.remainder(-coordinate * self._parallax_factor / _TILE_SCROLL_DISTANCE, 1) * tile_size
            for coordinate in camera.position
        )
        for tile, (column, row) in zip(self._tiles, itertools.product((-1, 0, 1), repeat=2), strict=True):
            tile.size = (tile_size, tile_size)
            tile.position = (center_x + column * tile_size, center_y + row * tile_size)
        self._tiles.alpha_normalized = opacity
        self._tiles.draw()


@cache
def load_kenney_texture(name: str) -> arcade.Texture:
    """Load one of the space shooter images by Kenney that Arcade bundles, rotated to face up."""
    texture = arcade.load_texture(f"{_KENNEY_DIRECTORY}/{name}.png")
    is_horizontal_laser = texture.width > 3 * texture.height
    return texture.rotate_270() if is_horizontal_laser else texture


@cache
def create_missile_texture(color: RGB[int]) -> arcade.Texture:
    """Draw a 14 x 32 pixel missile whose fins and nose cone have `color`."""
    return _draw_symmetric_texture(
        (14, 32),
        [
            (color, [(0, 17), (7, 27), (7, 31), (0, 28)]),
            (color, [(0, 0), (2.5, 4), (3.5, 9), (0, 9)]),
            (_LIGHT_PLATING, [(0, 9), (3.5, 9), (3.5, 29), (0, 29)]),
        ],
    )


@cache
def create_capital_ship_texture(color: RGB[int]) -> arcade.Texture:
    """Draw a 140 x 300 pixel capital ship whose markings have `color`."""
    return _draw_symmetric_texture(
        (140, 300),
        [
            (_DARK_PLATING, [(0, 270), (14, 270), (12, 298), (0, 298)]),
            (_DARK_PLATING, [(26, 260), (54, 260), (51, 292), (29, 292)]),
            (_DARK_PLATING, [(0, 30), (30, 50), (44, 130), (62, 150), (62, 230), (0, 278)]),
            (
                _PLATING,
                [(8, 0), (20, 8), (36, 96), (36, 150), (50, 180), (56, 268), (0, 280), (0, 44), (8, 38)],
            ),
            (color, [(54, 120), (62, 132), (70, 190), (70, 252), (60, 262), (54, 180)]),
            (color, [(14, 20), (20, 24), (31, 92), (23, 86)]),
            (_LIGHT_PLATING, [(0, 56), (11, 64), (19, 150), (30, 196), (30, 250), (0, 262)]),
            (_DARK_PLATING, [(37, 204), (46, 204), (49, 254), (37, 257)]),
            (_DARK_PLATING, [(0, 92), (6, 94), (9, 102), (9, 116), (0, 120)]),
            (_DARK_PLATING, [(0, 142), (6, 144), (9, 152), (9, 166), (0, 170)]),
            (color, [(0, 188), (12, 194), (20, 214), (20, 240), (0, 248)]),
            (_WINDOW_COLOR, [(0, 198), (9, 202), (13, 214), (0, 210)]),
        ],
    )


def _draw_symmetric_texture(size: tuple[int, int], polygons: Sequence[_Polygon]) -> arcade.Texture:
    """Draw each polygon, shaded, and its mirror image. Vertices are in pixels from the top center."""
    image = Image.new("RGBA", (size[0] * _SUPERSAMPLING, size[1] * _SUPERSAMPLING))
    for color, vertices in polygons:
        for sign, brightness in ((-1, 1), (1, 0.8)):
            points = [((size[0] / 2 + sign * x) * _SUPERSAMPLING, y * _SUPERSAMPLING) for x, y in vertices]
            ImageDraw.Draw(image).polygon(points, tuple(round(brightness * channel) for channel in color))
    return arcade.Texture(image.reduce(_SUPERSAMPLING))


@cache
def _create_texture(generate_image: Callable[[], Image.Image]) -> arcade.Texture:
    return arcade.Texture(generate_image(), hit_box_algorithm=arcade.hitbox.algo_bounding_box)
