"""`cover`: how effects occlude a background that is not black, and their alpha on transparent targets."""

import numpy as np
import pytest
from pytest import approx

from tests.helpers.effects import (
    SKY_BLUE,
    TRANSPARENT,
    WHITE,
    create_aged_burst,
    create_preset_scene,
    create_straight_trail,
    create_trail_thruster,
    move_along_path,
)
from tests.helpers.fleets import create_flame_with_sparks, create_single_flame, replace_style
from tests.helpers.images import assert_images_close, get_lit_mask, get_max_difference
from tests.helpers.parameters import parametrize_named
from tests.helpers.stepping import simulate_seconds
from thruster_gl import bursts, styles, trails
from thruster_gl.arcade import ThrusterList

EMISSIVE_PRESETS = ["rocket", "ion", "afterburner", "rcs", "glow", *bursts.BY_NAME]


def create_effect(preset_name, **overrides):
    """Return a `ThrusterList` that shows one flame, trail or burst preset, with `overrides` in its style."""
    if preset_name in styles.BY_NAME:
        return create_flame_with_sparks(style=replace_style(styles.BY_NAME[preset_name], **overrides))
    if preset_name in trails.BY_NAME:
        return create_straight_trail(replace_style(trails.BY_NAME[preset_name], **overrides))
    style = replace_style(bursts.BY_NAME[preset_name], fireball=0, **overrides)  # its lobes hide each other
    return create_aged_burst(0.15 * style.seconds, style, direction=(1, 0))


def get_min_hsv_value(pixels):
    """Return the minimum, over `pixels`, of the brightest color channel."""
    return pixels[..., :3].max(axis=-1).min()


def test_only_classic_preset_has_zero_cover():
    presets = styles.BY_NAME | trails.BY_NAME | bursts.BY_NAME
    assert [name for name, style in presets.items() if style.cover == 0] == ["classic"]


@pytest.mark.parametrize("name", EMISSIVE_PRESETS)
def test_cover_has_no_effect_on_black_and_makes_effect_visible_on_white(renderer, name):
    covering = create_effect(name)
    additive = create_effect(name, cover=0)
    assert np.array_equal(renderer.render_image(covering), renderer.render_image(additive))
    assert renderer.render_image(additive, background=WHITE).min() == 255
    assert get_lit_mask(renderer.render_image(covering, background=WHITE), WHITE[:3]).sum() > 300


def test_cover_keeps_rocket_orange_on_blue_sky(renderer):
    def count_orange_pixels(style):
        flames, _ = create_single_flame(position=(100, 0), style=style)
        red, green, blue, _ = renderer.render_image(flames, background=SKY_BLUE).astype(int).T
        return np.count_nonzero((red > 220) & (red > green + 50) & (green > blue + 30))

    assert count_orange_pixels(styles.ROCKET) > 700
    assert count_orange_pixels(replace_style(styles.ROCKET, cover=0)) == 0


@pytest.mark.parametrize(("cover", "expected_blue"), [(0, 255), (0.25, 191), (0.5, 128), (1, 0)])
def test_cover_is_occluded_fraction_of_background(moderngl_renderer, cover, expected_blue):
    red_flash = replace_style(
        bursts.EXPLOSION, colors="#ff0000", fireball=0, sparks=0, streaks=0, cover=cover
    )
    image = moderngl_renderer.render_image(create_aged_burst(0, red_flash), background=WHITE)
    assert int(image[120, 160, 2]) == approx(expected_blue, abs=2)


@pytest.mark.parametrize("name", [name for name in EMISSIVE_PRESETS if name not in ("explosion", "shield")])
@pytest.mark.parametrize("gray_level", [40, 128, 255])
def test_emissive_effect_has_no_dark_pixels_on_gray(moderngl_renderer, name, gray_level):
    """An explosion's soot and a shield's interior darken the background by design, so they are excluded."""
    image = moderngl_renderer.render_image(
        create_effect(name), background=(gray_level, gray_level, gray_level, 255)
    )
    assert get_min_hsv_value(image) >= gray_level - 4


@pytest.mark.parametrize("age", [0, 0.4])
@parametrize_named("new_direction", {"reversal": -1, "corner": 1j, "hairpin": -1 + 1j})
def test_trail_has_no_dark_pixels_at_corners_or_ends(moderngl_renderer, age, new_direction):
    flames, thruster = create_trail_thruster(trails.GLOW, radius=30)
    move_along_path(flames, thruster, lambda time: 300 * time * (new_direction if time > 0 else 1), -0.3, 0.2)
    thruster.remove()
    simulate_seconds(flames, age)
    assert get_min_hsv_value(moderngl_renderer.render_image(flames, background=WHITE)) > 230


@parametrize_named(
    "options", {"explosion": {}, "shield": {"style": "shield", "radius": 60, "direction": (1, 0)}}
)
def test_burst_darkens_nothing_outside_its_body(moderngl_renderer, options):
    rows, columns = np.indices((240, 320))
    is_outside = np.hypot(rows - 119.5, columns - 159.5) > 62
    image = moderngl_renderer.render_image(create_aged_burst(0.1, **options), background=WHITE)
    assert get_min_hsv_value(image[is_outside]) >= 251


def test_overlapping_flames_saturate_to_white_in_any_order(renderer):
    def render_flames(indices):
        flames = ThrusterList(1)
        for index in indices:
            style = "afterburner" if index % 2 else "rocket"
            flames.add((40, 0), index * 0.2, radius=30, heat=60, phase=index, style=style)
        return renderer.render_image(flames, background=SKY_BLUE)

    def count_white_pixels(image):
        return np.count_nonzero(image[..., :3].min(axis=2) > 250)

    overlapping = render_flames([0, 1, 2, 3])
    assert get_max_difference(render_flames([2, 3, 1, 0]), overlapping) <= 2
    single_flame_count = count_white_pixels(render_flames([0]))
    assert single_flame_count > 0
    assert count_white_pixels(overlapping) > 2 * single_flame_count


def test_opaque_target_stays_opaque(renderer):
    assert renderer.render_image(create_preset_scene(), background=SKY_BLUE)[..., 3].min() == 255


@pytest.mark.parametrize("cover", [0, 0.5, 1])
def test_transparent_target_has_premultiplied_alpha(arcade_renderer, cover):
    flames = create_preset_scene(cover=cover)
    transparent = arcade_renderer.render_image(flames, background=TRANSPARENT)
    assert np.array_equal(transparent[..., :3], arcade_renderer.render_image(flames)[..., :3])
    assert (transparent[..., 3] >= transparent[..., :3].max(axis=2)).all()


@pytest.mark.parametrize("background", [SKY_BLUE, WHITE])
def test_composited_transparent_image_matches_direct_rendering(moderngl_renderer, background):
    flames = create_preset_scene()
    transparent = moderngl_renderer.render_image(flames, background=TRANSPARENT)
    alpha = transparent[..., 3:] / 255
    composited = np.rint(transparent[..., :3] * alpha + (1 - alpha) * background[:3]).astype(np.uint8)
    expected = moderngl_renderer.render_image(flames, background=background)
    assert_images_close(composited, expected, background[:3], tolerance=2)


def test_trail_joints_do_not_darken_transparent_image(moderngl_renderer):
    image = moderngl_renderer.render_image(create_straight_trail(trails.GLOW), background=TRANSPARENT)
    assert image[image[..., 3] > 50][:, 0].min() > 245
