"""At the collision plane, flames fan out, and nothing is drawn below it."""

import cmath
import math

import numpy as np
import pytest

from tests.helpers.effects import SKY_BLUE, create_preset_scene
from tests.helpers.fleets import create_single_flame, replace_style
from tests.helpers.images import assert_images_close, get_lit_bounds, get_lit_mask, sum_brightness
from tests.helpers.renderers import IMAGE_SIZE
from tests.helpers.stepping import simulate_seconds
from thruster_gl import styles
from thruster_gl.simulation import culling


def get_pixel_heights(normal):
    """Return the height of each pixel's center above a plane through the center of the image."""
    width, height = IMAGE_SIZE
    rows, columns = np.indices((height, width)) + 0.5
    return (columns - width / 2) * normal.real + (height / 2 - rows) * normal.imag


def create_landing_flame(style=styles.ROCKET, height=25, heading=math.pi / 2, origin=0, scale=1):
    flames, thruster = create_single_flame(style=replace_style(style, spark_rate=0), heading=heading)
    thruster.position = (origin, origin + height * scale)
    thruster.radius = 12 * scale
    thruster.shield_radius = 100 * scale
    flames.collision_plane = ((origin, origin), (0, 1))
    return simulate_seconds(flames, 0.3)


@pytest.mark.parametrize("pixel_size", [None, 4])
@pytest.mark.parametrize("normal", [-1j, cmath.rect(1, 1.1), cmath.rect(1, 3.5)])
def test_nothing_is_drawn_below_plane(renderer, pixel_size, normal):
    flames = create_preset_scene(pixel_size=pixel_size)
    is_below = get_pixel_heights(normal) < 0
    assert get_lit_mask(renderer.render_image(flames))[is_below].any()
    flames.collision_plane = ((0, 0), (normal.real, normal.imag))
    image = renderer.render_image(flames, background=SKY_BLUE)
    assert (image[is_below] == SKY_BLUE).all()
    assert (image[~is_below] != SKY_BLUE).any()


def test_distant_or_removed_plane_changes_no_pixel(renderer):
    flames = create_preset_scene()
    expected = renderer.render_image(flames)
    flames.collision_plane = ((0, -900), (0, 1))
    assert np.array_equal(renderer.render_image(flames), expected)
    flames.collision_plane = ((0, 0), (0, 1))
    assert not np.array_equal(renderer.render_image(flames), expected)
    flames.collision_plane = None
    assert np.array_equal(renderer.render_image(flames), expected)


@pytest.mark.parametrize("name", ["classic", "standard", "rocket", "ion"])
def test_flame_fans_out_wider_as_it_descends(moderngl_renderer, name):
    widths = []
    for height in (200, 50, 15):
        image = moderngl_renderer.render_image(create_landing_flame(styles.BY_NAME[name], height), zoom=0.5)
        left, _, right, _ = get_lit_bounds(image)
        widths.append(right - left)
    assert widths[0] < widths[1] < widths[2]
    assert min(160 - left, right - 160) > 25


def test_slanted_flame_fans_out_in_its_direction(moderngl_renderer):
    image = moderngl_renderer.render_image(create_landing_flame(heading=math.radians(125)))
    assert sum_brightness(image[:, 210:]) > 3 * sum_brightness(image[:, :145])


@pytest.mark.parametrize(("origin", "scale"), [(1e7, 1), (0, 1 / 32)])
def test_fan_is_unchanged_by_origin_and_scale(renderer, origin, scale):
    flames = create_landing_flame(origin=origin, scale=scale)
    actual = renderer.render_image(flames, (origin, origin), zoom=1 / scale)
    assert_images_close(actual, renderer.render_image(create_landing_flame()), tolerance=0.1)


def test_underground_flame_has_no_fan(moderngl_renderer):
    assert sum_brightness(moderngl_renderer.render_image(create_landing_flame(height=-40))) == 0


@pytest.mark.parametrize("name", styles.BY_NAME)
def test_fan_lies_within_culling_extent(moderngl_renderer, name):
    flames = create_landing_flame(styles.BY_NAME[name], height=1, heading=math.radians(135))
    _, _, right, _ = get_lit_bounds(moderngl_renderer.render_image(flames, zoom=0.25))
    view = {"center": ((right - 160) * 4 - 20, 0), "zoom": 4, "size": (32, 32)}
    expected = moderngl_renderer.render_image(flames, **view)
    flames.add_many(position=np.full((2 * culling.MIN_CULL_COUNT, 2), 1e5), style=None)
    assert get_lit_mask(expected).any()
    assert np.array_equal(moderngl_renderer.render_image(flames, **view), expected)
