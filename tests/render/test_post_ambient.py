"""`ambient_light` and `emissive`."""

from functools import partial

import arcade
import numpy as np
import pytest

from tests.helpers.effects import TRANSPARENT
from tests.helpers.gl_state import read_gl_state
from tests.helpers.images import get_max_difference
from tests.helpers.post_frames import GRAY, crop_box, render_frame
from tests.render.test_device import HOST_SETTINGS
from tests.render.test_post_occlusion import FLAME_BOX, draw_box, render_steps
from tests.render.test_post_passes import create_explosion, create_flame
from thruster_gl import Camera
from thruster_gl.arcade import ThrusterList
from thruster_gl.headless import Offscreen

FLOOR = (200, 160, 120, 255)
DARK = {"ambient_light": 0.15}


def create_lasers(color=(255, 40, 40)):
    lasers = arcade.SpriteList()
    lasers.append(arcade.SpriteSolidColor(60, 5, -40, 0, color))
    return lasers


@pytest.mark.parametrize("strengths", [{}, {"bloom": 0, "lighting": 0, "refraction": 0}])
@pytest.mark.parametrize("ambient_light", [0, 0.25])
def test_ambient_light_scales_frame_without_effects(renderer, strengths, ambient_light):
    image = render_frame(
        renderer, ThrusterList(), strengths | {"ambient_light": ambient_light}, backdrop=FLOOR
    )
    assert (image == np.multiply(FLOOR, (ambient_light,) * 3 + (1,))).all()


@pytest.mark.parametrize("create_flames", [create_flame, create_explosion])
def test_effects_stay_bright_and_light_dark_level(renderer, create_flames):
    flames = create_flames()
    alone = render_frame(renderer, flames, None)[..., :3]
    image = render_frame(renderer, flames, DARK | {"refraction": 0}, backdrop=GRAY)[..., :3]
    is_effect = alone.max(axis=2) > 100
    assert image[is_effect].max(axis=1).mean() > 0.95 * alone[is_effect].max(axis=1).mean()
    unlit = render_frame(renderer, flames, DARK | {"lighting": 0, "bloom": 0}, backdrop=GRAY)[..., :3]
    nearby = np.s_[85:95, 105:115]
    assert image[nearby][..., 0].mean() > 1.5 * 0.15 * GRAY[0]
    assert unlit[0, -1, 0] == pytest.approx(0.15 * GRAY[0], abs=1)


def test_hidden_flame_is_as_dark_as_its_hull(renderer):
    image = render_frame(renderer, create_flame(), DARK | {"lighting": 0}, hulls=[(FLAME_BOX, GRAY)])
    assert np.ptp(crop_box(image, FLAME_BOX)[..., :3]) <= 1


def test_ambient_light_keeps_transparent_pixels(renderer):
    image = render_frame(renderer, ThrusterList(), DARK, backdrop=TRANSPARENT, hulls=[(FLAME_BOX, FLOOR)])
    assert (crop_box(image, FLAME_BOX)[..., 3] == 255).all()
    assert np.count_nonzero(image[..., 3]) == FLAME_BOX[2] * FLAME_BOX[3]


def test_offscreen_applies_ambient_light(moderngl_renderer):
    flames = create_flame()
    with Offscreen((320, 240), FLOOR) as offscreen:
        image = offscreen.render(flames, Camera(), **DARK)
        with pytest.raises(ValueError, match="ambient_light must be a number from 0 to 1"):
            offscreen.render(flames, ambient_light=2)
    assert get_max_difference(image, render_frame(moderngl_renderer, flames, DARK, backdrop=FLOOR)) <= 1


@pytest.mark.parametrize(
    "options",
    [{"ambient_light": value} for value in (-0.1, 1.1, float("nan"), None)]
    + [{"emissive": value} for value in (None, "lasers", [arcade.Sprite()])],
)
def test_invalid_option_raises_error_that_names_it(options):
    with pytest.raises(ValueError, match=f"{next(iter(options))} must be"):
        ThrusterList().draw_post_effects(**options)


def test_emissive_sprites_bloom_in_their_color_and_stay_bright(arcade_renderer):
    lasers = create_lasers()
    plain, emissive = (
        render_steps(
            arcade_renderer, lasers.draw, partial(ThrusterList().draw_post_effects, emissive=lists, **DARK)
        )
        for lists in ([], [lasers])
    )
    assert plain[120, 120, 0] < 45
    assert emissive[120, 120, 0] > 240
    red, green, _ = (emissive - plain)[112, 120]
    assert red > 15 + 3 * green


@pytest.mark.parametrize("is_covered", [False, True])
def test_hidden_emissive_sprite_changes_nothing(arcade_renderer, is_covered):
    lasers = create_lasers()
    lasers.visible = is_covered
    steps = (lasers.draw, partial(draw_box, FLAME_BOX)) if is_covered else (lasers.draw,)
    images = [
        render_steps(
            arcade_renderer, *steps, partial(ThrusterList().draw_post_effects, emissive=lists, **DARK)
        )
        for lists in ([], [lasers])
    ]
    assert np.array_equal(*images)


def test_emissive_sprites_follow_viewport_and_zoom(arcade_renderer):
    lasers = create_lasers()
    camera = arcade.Camera2D(arcade.LBWH(101, 51, 200, 160), position=(-40, 0), zoom=1.5)
    post = partial(ThrusterList().draw_post_effects, emissive=[lasers])
    glow = render_steps(arcade_renderer, camera.use, lasers.draw, post)[::-1, :, 0] - 10
    rows, columns = np.indices(glow.shape) + 0.5
    assert (np.average(columns, weights=glow), np.average(rows, weights=glow)) == pytest.approx(
        (201, 131), abs=1
    )


@pytest.mark.parametrize("has_blending", [False, True])
def test_emissive_sprites_leave_gl_state_unchanged(arcade_renderer, has_blending):
    ctx = arcade_renderer.ctx
    lasers = create_lasers()
    with arcade_renderer.capture_frame(), arcade_renderer.create_camera().activate():
        lasers.draw()
        with ctx.enabled_only(*[ctx.BLEND] * has_blending), HOST_SETTINGS["samplers"](ctx):
            expected_state = read_gl_state(ctx)
            create_flame().draw_post_effects(emissive=[lasers])
            assert read_gl_state(ctx) == expected_state
