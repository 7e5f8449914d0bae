"""`pixel_size` (snapping to a world-space grid) and `color_steps` (posterization)."""

import math

import numpy as np
import pytest

from tests.helpers.effects import SKY_BLUE, create_aged_burst, create_preset_scene, create_straight_trail
from tests.helpers.fleets import create_single_flame, replace_style
from tests.helpers.images import assert_images_close, get_image_difference, get_lit_mask, sum_brightness
from tests.helpers.parameters import parametrize_named
from thruster_gl import Fleet, bursts, styles, trails


def is_on_grid(image, cell_size, left=0, top=0):
    """Return whether every complete cell has one color. The grid starts at pixel (`left`, `top`)."""
    image = image[top:, left:]
    row_count = image.shape[0] // cell_size
    column_count = image.shape[1] // cell_size
    cropped = image[: row_count * cell_size, : column_count * cell_size]
    cells = cropped.reshape(row_count, cell_size, column_count, cell_size, 4)
    return np.ptp(cells, axis=(1, 3)).max() <= 1


@pytest.mark.parametrize("color_steps", [0, 4])
def test_pixel_size_snaps_every_effect_to_grid(renderer, color_steps):
    def render_scene(pixel_size):
        flames = create_preset_scene(pixel_size=pixel_size, color_steps=color_steps)
        return renderer.render_image(flames, background=SKY_BLUE)

    assert is_on_grid(render_scene(4), 4)
    assert not is_on_grid(render_scene(None), 4)


@pytest.mark.parametrize("coordinate", [0, 10_000_000])
def test_pixel_grid_is_fixed_in_world_space(renderer, coordinate):
    flames = create_preset_scene(pixel_size=5, center=coordinate * (1 + 1j))
    image = renderer.render_image(flames, (coordinate + 1.5, coordinate + 2), zoom=2)
    assert get_lit_mask(image).any()
    assert is_on_grid(image, 10, left=7, top=4)


def test_camera_pan_translates_pixelated_image(moderngl_renderer):
    flames = create_preset_scene(pixel_size=4)
    panned = moderngl_renderer.render_image(flames, (3, 0))
    assert_images_close(panned[:, :-3], moderngl_renderer.render_image(flames)[:, 3:], tolerance=0.1)


def test_pixel_size_preserves_shape_and_brightness(moderngl_renderer):
    flames = create_preset_scene()
    smooth = moderngl_renderer.render_image(flames)
    flames.pixel_size = 4
    pixelated = moderngl_renderer.render_image(flames)
    assert 0.9 < sum_brightness(pixelated) / sum_brightness(smooth) < 1.15
    downsampled = smooth.reshape(60, 4, 80, 4, 4).mean(axis=(1, 3))
    assert get_image_difference(pixelated[::4, ::4], downsampled) < 16
    flames.pixel_size = None
    assert np.array_equal(moderngl_renderer.render_image(flames), smooth)


@parametrize_named(
    ("style", "create_scene"),
    {
        "flame": (styles.ROCKET, lambda style: create_single_flame(style=style)[0]),
        "glow": (trails.GLOW, create_straight_trail),
        "smoke": (trails.SMOKE, create_straight_trail),
        "fireball": (
            replace_style(
                bursts.EXPLOSION, sparks=0, streaks=0, smoke_particles="none", debris_particles="none"
            ),
            lambda style: create_aged_burst(0.4, style),
        ),
        "sparks": (
            replace_style(bursts.IMPACT, flash=0, ring=0, streaks=0),
            lambda style: create_aged_burst(0.2, style),
        ),
    },
)
def test_color_steps_reduces_color_count(renderer, style, create_scene):
    def count_colors(color_steps):
        image = renderer.render_image(create_scene(replace_style(style, color_steps=color_steps)))
        return len(np.unique(image[get_lit_mask(image)], axis=0))

    posterized_count = count_colors(3)
    assert 1 < posterized_count < 32
    assert count_colors(0) > 5 * posterized_count


def test_color_steps_preserves_hue_of_faint_pixels(moderngl_renderer):
    def get_posterized_channels(style):
        image = moderngl_renderer.render_image(create_straight_trail(replace_style(style, color_steps=4)))
        return image[get_lit_mask(image)].T.astype(int)

    red, green, blue, _ = get_posterized_channels(replace_style(trails.GLOW, colors="#ff8000", core=0))
    assert np.abs(red - 2 * green).max() <= 3
    assert not blue.any()
    red, _, blue, _ = get_posterized_channels(trails.SMOKE)
    assert np.array_equal(red, blue)


def test_pixel_size_defaults_to_none():
    assert Fleet(0).pixel_size is None


@pytest.mark.parametrize("value", [0, -4, math.nan, math.inf, "4", (4, 4)])
def test_invalid_pixel_size_raises_and_keeps_previous_value(value):
    fleet = Fleet(0, pixel_size=2)
    with pytest.raises((ValueError, TypeError), match="pixel_size"):
        fleet.pixel_size = value
    assert fleet.pixel_size == 2
