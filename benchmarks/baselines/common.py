"""Textures, and the `CLASSIC` formulas that depend on heat, shared by the baselines."""

import arcade
import numpy as np
from PIL import Image

type FloatRGB = tuple[float, float, float]

ADDITIVE_BLEND = (arcade.gl.SRC_ALPHA, arcade.gl.ONE)
OUTER_GRADIENT = [(255, 230, 140), (255, 160, 40), (255, 90, 20), (220, 30, 10), (150, 10, 10)]
CORE_GRADIENT = [(255, 255, 240), (255, 220, 140), (255, 120, 70)]
COLD_TINT = (255, 200, 60)
SPARK_TEXTURE_SIZE = 16


def create_white_texture(alpha: np.ndarray) -> arcade.Texture:
    """Create a white texture whose opacity is the 2D array `alpha`, clamped to 0..1."""
    pixels = np.full((*alpha.shape, 4), 255, np.uint8)
    pixels[..., 3] = np.rint(np.clip(alpha, 0, 1) * 255)
    return arcade.Texture(Image.fromarray(pixels), hit_box_algorithm=arcade.hitbox.algo_bounding_box)


def create_spark_texture() -> arcade.Texture:
    """Create an antialiased white disk."""
    radius = SPARK_TEXTURE_SIZE / 2
    offsets = np.mgrid[:SPARK_TEXTURE_SIZE, :SPARK_TEXTURE_SIZE] + 0.5 - radius
    return create_white_texture(radius - np.hypot(*offsets))


def sample_gradient(stops: list[FloatRGB], position: float) -> FloatRGB:
    """Interpolate between `stops`; `position` runs from 0 to `len(stops) - 1`."""
    index = min(int(position), len(stops) - 2)
    red, green, blue = stops[index]
    next_red, next_green, next_blue = stops[index + 1]
    fraction = position - index
    return (
        red + (next_red - red) * fraction,
        green + (next_green - green) * fraction,
        blue + (next_blue - blue) * fraction,
    )


def compute_appearance(heat: float, radius: float, shield_radius: float) -> tuple:
    """Return the length, width, outer RGB, core RGBA and spark color of a flame without flicker."""
    heat_fraction = heat / 100
    warmup_fraction = min(heat_fraction / 0.6, 1)
    overheat_fraction = max(heat_fraction - 0.6, 0) / 0.4
    gradient_position = warmup_fraction + overheat_fraction
    outer_color = sample_gradient(OUTER_GRADIENT, 2 * gradient_position)
    if heat_fraction < 0.3:
        outer_color = sample_gradient([outer_color, COLD_TINT], (0.3 - heat_fraction) / 0.3)
    red, green, blue = map(int, outer_color)
    return (
        shield_radius * (0.85 + 0.15 * warmup_fraction - 0.1 * overheat_fraction),
        2 * min(radius, 0.24 * shield_radius * (1 + heat_fraction * heat_fraction)),
        (red, green, blue),
        (*map(int, sample_gradient(CORE_GRADIENT, gradient_position)), 255),
        arcade.types.Color(min(red + 30, 255), min(green + 30, 255), min(blue + 30, 255)),
    )
