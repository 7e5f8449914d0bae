"""`styles.STANDARD` on real sprites and on bright backgrounds."""

import arcade
import numpy as np
import pytest

from tests.helpers.effects import SKY_BLUE, WHITE
from tests.helpers.fleets import create_single_flame, replace_style
from tests.helpers.images import get_image_difference, get_lit_bounds, get_lit_mask
from tests.helpers.stepping import simulate_seconds
from thruster_gl import FlameStyle, styles
from thruster_gl.arcade import ThrusterList

SPRITE_IMAGES = [
    "space_shooter/playerShip1_blue.png",
    "space_shooter/playerShip3_orange.png",
    "space_shooter/laserRed01.png",
    "topdown_tanks/tankDark_barrel3.png",
    "alien/alienBlue_front.png",
]


def test_standard_has_heat_colors_flicker_and_length_of_classic():
    specs = FlameStyle.get_field_specs()
    names = [name for name in specs if specs[name].section in ("Color", "Flicker")]
    for name in [*names, "reach", "overshoot", "choke"]:
        assert getattr(styles.STANDARD, name) == getattr(styles.CLASSIC, name)


@pytest.mark.parametrize(
    ("keys", "expected_size"),
    [({}, 0.75 * 8 / 37.5), ({"spark_size": [3, 3]}, 3), ({"spark_jitter": 5}, 0.75)],
)
def test_standard_sparks_scale_with_radius_unless_file_sets_their_distances(keys, expected_size):
    flames, _ = create_single_flame(radius=8, style=FlameStyle.from_dict({"base": "standard", **keys}))
    sizes = [size for _ in range(60) for size in simulate_seconds(flames, 0.1, 0.1).sparks.size]
    assert max(sizes) == pytest.approx(expected_size, rel=0.03)


def test_standard_has_moving_detail(moderngl_renderer):
    still = replace_style(styles.STANDARD, flicker_amount=0, shimmer_amount=0, second_amount=0, spark_rate=0)
    flames, _ = create_single_flame(style=still)
    first_image = moderngl_renderer.render_image(flames)
    assert (
        2
        < get_image_difference(moderngl_renderer.render_image(simulate_seconds(flames, 0.2)), first_image)
        < 20
    )


@pytest.mark.parametrize("name", [name for name in styles.BY_NAME if name != "classic"])
def test_sparks_are_soft_stretched_and_cooling(moderngl_renderer, name):
    hidden_cones = dict.fromkeys(["glow_alpha", "main_alpha", "core_alpha", "second_alpha", "diamonds"], 0)
    style = replace_style(styles.BY_NAME[name], **hidden_cones, spark_life=(1, 1), spark_jitter=0)
    flames, _ = create_single_flame(radius=37.5, color=(255, 120, 0), style=style)
    flames.update(1.001 / style.spark_rate)
    green_ratios = []
    for _ in range(2):
        image = moderngl_renderer.render_image(flames, flames.sparks.position[0], zoom=8)
        left, bottom, right, top = get_lit_bounds(image)
        assert right - left > 2 * (top - bottom)
        assert np.median(image[get_lit_mask(image), 0]) < 0.5 * image[..., 0].max()
        green_ratios.append(image[..., 1].sum() / image[..., 0].sum())
        flames.update(0, wall_dt=0.6)
    assert green_ratios[1] < 0.8 * green_ratios[0]


@pytest.mark.parametrize("heat", [0, 60, 100])
@pytest.mark.parametrize("image_name", SPRITE_IMAGES)
def test_standard_has_no_light_ahead_of_nozzle_and_is_as_wide_as_nozzle(moderngl_renderer, image_name, heat):
    def measure_row_widths(style):
        sprite = arcade.Sprite(f":resources:images/{image_name}")
        flames = ThrusterList(0)
        nozzle_position = flames.attach(sprite, style=style, heat=heat).position
        return get_lit_mask(moderngl_renderer.render_image(flames, nozzle_position)).sum(axis=1)

    widths = measure_row_widths(styles.STANDARD)
    assert not widths[:120].any()
    assert widths[120:125].max() >= 0.8 * widths.max()


@pytest.mark.parametrize("background", [SKY_BLUE, WHITE])
def test_standard_is_orange_on_bright_background(renderer, background):
    def count_orange_pixels(style):
        flames, _ = create_single_flame(style=style)
        red, green, blue, _ = renderer.render_image(flames, background=background).astype(int).T
        return np.count_nonzero((red > 220) & (red > green + 50) & (green > blue + 30))

    assert count_orange_pixels(styles.STANDARD) > 300
    assert count_orange_pixels(styles.CLASSIC) == 0


@pytest.mark.parametrize("glow_length", [0.5, 1, 2])
@pytest.mark.parametrize("base_taper", [0.1, 0.33])
def test_base_taper_moves_widest_point_and_starts_at_nozzle(renderer, base_taper, glow_length):
    flames, _ = create_single_flame(
        style=replace_style(base_taper=base_taper, glow_length=glow_length, glow_alpha=1)
    )
    widths = get_lit_mask(renderer.render_image(flames)).sum(axis=0)
    flame_length = 100 * (1 + 0.06 * np.sin(2))
    assert not widths[160:].any()
    assert widths[159] > 0
    assert 160 - np.flatnonzero(widths == widths.max()).mean() == pytest.approx(
        base_taper * flame_length, abs=4
    )
