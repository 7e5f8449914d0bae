"""The battle's textures and its background. Ship and projectile textures face up."""

import itertools
import math
from functools import cache

import arcade
import numpy as np
from arcade.types import RGB
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from thruster_gl.app.demo.scene import Starfield

type _ScalarField = NDArray[np.float64]

_KENNEY_DIRECTORY = ":resources:images/space_shooter"
_SUPERSAMPLING_FACTOR = 4
_NOISE_SIZE = 512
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
        self._nebula = _ParallaxLayer(_create_nebula_texture(), parallax_factor=0.15)
        self._clouds = _ParallaxLayer(_create_cloud_texture(), parallax_factor=0.4)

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
            arcade.draw_texture_rect(_create_sky_texture(), padded_view, alpha=round(255 * self.daylight))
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
def _create_nebula_texture() -> arcade.Texture:
    density = _generate_noise(seed=3, smoothness=1.75)
    hue = _generate_noise(seed=4, smoothness=2.4)
    alpha = 0.42 * _smoothstep((density + 1.2) / 4)
    return _create_gradient_texture((30, 70, 150), (110, 40, 130), 0.5 + 0.4 * hue, alpha)


@cache
def _create_sky_texture() -> arcade.Texture:
    row_fractions = np.linspace(0, 1, 256)[:, None].repeat(4, axis=1)
    return _create_gradient_texture(
        (28, 88, 176), (122, 186, 236), row_fractions, np.ones_like(row_fractions)
    )


@cache
def _create_cloud_texture() -> arcade.Texture:
    density = _generate_noise(seed=8, smoothness=2.0, min_frequency=3)
    slope_toward_sun = density - np.roll(density, (5, 3), axis=(0, 1))
    alpha = 0.6 * _smoothstep((density + 0.1) / 2.2)
    return _create_gradient_texture((190, 208, 235), (255, 255, 255), 0.65 + slope_toward_sun, alpha)


def _generate_noise(seed: int, smoothness: float, min_frequency: int = 2) -> _ScalarField:
    """Return tileable noise with mean 0 and standard deviation 1.

    Above `min_frequency`, in cycles per tile, its amplitude falls as `frequency ** -smoothness`.
    """
    frequencies = np.fft.fftfreq(_NOISE_SIZE, 1 / _NOISE_SIZE)
    spectrum = np.fft.fft2(np.random.default_rng(seed).normal(size=(_NOISE_SIZE, _NOISE_SIZE)))
    attenuation = np.hypot(frequencies[:, None], frequencies).clip(min_frequency) ** smoothness
    noise = np.fft.ifft2(spectrum / attenuation).real
    return np.asarray((noise - noise.mean()) / noise.std())


def _smoothstep(values: _ScalarField) -> _ScalarField:
    clamped = values.clip(0, 1)
    return np.asarray(clamped * clamped * (3 - 2 * clamped))


def _create_gradient_texture(
    start_color: RGB[int], end_color: RGB[int], fractions: _ScalarField, alpha: _ScalarField
) -> arcade.Texture:
    """Create a texture that interpolates two colors by `fractions`. Both arrays are from 0 to 1."""
    colors = start_color + np.subtract(end_color, start_color) * fractions.clip(0, 1)[..., None]
    image = Image.fromarray(np.dstack([colors, alpha * 255]).round().astype(np.uint8))
    return arcade.Texture(image, hit_box_algorithm=arcade.hitbox.algo_bounding_box)
