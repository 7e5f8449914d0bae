"""`styles.STANDARD` on real sprites and on bright backgrounds."""

import arcade
import numpy as np
import pytest

from tests.helpers.effects import SKY_BLUE, WHITE
from tests.helpers.fleets import create_single_flame, replace_style
from tests.helpers.images import get_lit_mask
from thruster_gl import FlameStyle, styles
from thruster_gl.arcade import ThrusterList

SPRITE_IMAGES = [
    "space_shooter/playerShip1_blue.png",
    "space_shooter/playerShip3_orange.png",
    "space_shooter/laserRed01.png",
    "topdown_tanks/tankDark_barrel3.png",
    "alien/alienBlue_front.png",
]


def test_standard_differs_from_classic_only_in_outline_and_cover():
    specs = FlameStyle.get_field_specs()
    changed = {name for name in specs if getattr(styles.STANDARD, name) != getattr(styles.CLASSIC, name)}
    assert changed == {"base_taper", "softness", "bulge", "width", "cover"}


@pytest.mark.parametrize("heat", [0, 60, 100])
@pytest.mark.parametrize("image_name", SPRITE_IMAGES)
def test_standard_has_no_light_ahead_of_nozzle_and_no_flat_base(moderngl_renderer, image_name, heat):
    def measure_row_widths(style):
        sprite = arcade.Sprite(f":resources:images/{image_name}")
        flames = ThrusterList(0)
        nozzle_position = flames.attach(sprite, style=style, heat=heat).position
        return get_lit_mask(moderngl_renderer.render_image(flames, nozzle_position)).sum(axis=1)

    widths = measure_row_widths(styles.STANDARD)
    assert not widths[:120].any()
    assert widths[120] <= 0.25 * widths.max()
    classic_widths = measure_row_widths(styles.CLASSIC)
    assert classic_widths[120] == classic_widths.max()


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
