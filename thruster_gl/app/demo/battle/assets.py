"""The battle's textures and its background. Ship and projectile textures face up."""

import itertools
import math
from collections.abc import Callable
from functools import cache

import arcade
from arcade.types import RGB
from PIL import Image, ImageDraw

from thruster_gl.app import sky
from thruster_gl.app.demo.scene import Starfield

_KENNEY_DIRECTORY = ":resources:images/space_shooter"
_SUPERSAMPLING_FACTOR = 4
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
    image = Image.new("RGBA", (14 * _SUPERSAMPLING_FACTOR, 32 * _SUPERSAMPLING_FACTOR), (*color, 0))
    polygons: list[tuple[RGB[int], list[tuple[float, float]]]] = [
        (color, [(7, 17), (14, 27), (14, 31), (7, 28), (0, 31), (0, 27)]),
        (color, [(7, 0), (9.5, 4), (10.5, 9), (3.5, 9), (4.5, 4)]),
        ((240, 242, 246), [(3.5, 9), (7, 9), (7, 29), (3.5, 29)]),
        ((185, 192, 204), [(7, 9), (10.5, 9), (10.5, 29), (7, 29)]),
    ]
    for fill_color, vertices in polygons:
        scaled_vertices = [(x * _SUPERSAMPLING_FACTOR, y * _SUPERSAMPLING_FACTOR) for x, y in vertices]
        ImageDraw.Draw(image).polygon(scaled_vertices, fill_color)
    return arcade.Texture(image.reduce(_SUPERSAMPLING_FACTOR))


@cache
def _create_texture(generate_image: Callable[[], Image.Image]) -> arcade.Texture:
    return arcade.Texture(generate_image(), hit_box_algorithm=arcade.hitbox.algo_bounding_box)
