"""What the game draws over an effect hides its glow, shows no trace of it, and is not refracted."""

from functools import partial

import arcade
import numpy as np
import pytest

from tests.helpers.effects import WHITE
from tests.helpers.fleets import NO_SPARKS
from tests.helpers.images import get_max_difference
from tests.helpers.post_frames import (
    ALL_PASSES,
    BLOOM_ONLY,
    GRAY,
    NIGHT,
    REFRACTION_ONLY,
    crop_box,
    render_change,
    render_frame,
)
from tests.render.test_post_passes import CHECKERED, ROCKET, create_explosion, create_flame

FLAME_BOX = (50, 95, 130, 50)  # covers the flame of `create_flame`
BURST_BOX = (60, 20, 200, 200)  # covers the burst of `create_explosion`

parametrize_order = pytest.mark.parametrize("is_layered", [False, True], ids=["released", "layered"])


def draw_box(box, color=GRAY):
    """Draw a rectangle, given in the pixels of a 320 x 240 view that is centered on the origin."""
    left, bottom, width, height = box
    arcade.draw_lbwh_rectangle_filled(left - 160, bottom - 120, width, height, color)


def render_steps(arcade_renderer, *steps):
    """Return the second frame that calls `steps`. The first does not know that it will have post effects."""
    for _ in range(2):
        with (
            arcade_renderer.capture_frame(background=NIGHT) as image,
            arcade_renderer.create_camera().activate(),
        ):
            for step in steps:
                step()
    return image[..., :3].astype(int)


def bind_bloom(flames):
    return partial(flames.draw_post_effects, **BLOOM_ONLY)


@parametrize_order
@pytest.mark.parametrize("hull_color", [GRAY, (0, 0, 0, 255), (240, 150, 40, 255), WHITE])
@pytest.mark.parametrize("style", [NO_SPARKS, ROCKET], ids=["classic", "rocket"])
def test_flame_under_hull_gives_no_bloom(arcade_renderer, style, hull_color, is_layered):
    flames = create_flame(style)
    visible = render_change(arcade_renderer, flames, BLOOM_ONLY)
    covered = render_change(
        arcade_renderer, flames, BLOOM_ONLY, hulls=[(FLAME_BOX, hull_color)], is_layered=is_layered
    )
    max_fraction = 0.2 if hull_color == WHITE else 0.01  # white paint does not change a white core
    assert covered[:95].sum() <= max_fraction * visible[:95].sum()
    assert visible[:95].sum() > 1000


@pytest.mark.parametrize("samples", [0, 4])
@pytest.mark.parametrize(("create_flames", "box"), [(create_flame, FLAME_BOX), (create_explosion, BURST_BOX)])
def test_hidden_effect_leaves_no_silhouette(renderer, create_flames, box, samples):
    image = render_frame(renderer, create_flames(), ALL_PASSES, hulls=[(box, GRAY)], samples=samples)
    hull = crop_box(image, box)[12:-12, 12:-12, 0]  # without the lit rim
    for profile in (hull[len(hull) // 2], hull[:, hull.shape[1] // 2]):
        peak_index = profile.argmax()
        for slope in (profile[peak_index:], profile[peak_index::-1]):
            assert (slope - np.minimum.accumulate(slope)).max() <= 2
    assert hull.max() > 110


@parametrize_order
def test_haze_does_not_move_sprite(renderer, is_layered):
    box = (61, 107, 22, 25)
    options = {"hulls": [(box, (0, 200, 0, 255))], "is_layered": is_layered}
    image = render_frame(renderer, create_flame(), REFRACTION_ONLY | {"refraction": 3}, CHECKERED, **options)
    is_hull = image[..., 1] > image[..., 0] + 2
    assert (crop_box(image, box) == (0, 200, 0, 255)).all()
    assert is_hull.sum() == box[2] * box[3]
    assert render_change(renderer, create_flame(), REFRACTION_ONLY, CHECKERED, **options).any()


@parametrize_order
def test_shock_wave_moves_only_sprites_behind_it(renderer, is_layered):
    stripes = [((x, 100, 2, 40), (0, 200, 0, 255)) for x in range(180, 260, 4)]
    frame = {"hulls": [((178, 98, 84, 44), GRAY), *stripes], "is_layered": is_layered}
    change = render_change(renderer, create_explosion(), REFRACTION_ONLY, **frame)
    assert crop_box(change, (178, 98, 84, 44)).any() == is_layered


def test_burst_over_hull_blooms_as_it_does_over_backdrop(renderer):
    flames = create_explosion()
    expected = render_frame(renderer, flames, ALL_PASSES, backdrop=GRAY)
    flames.add((0, 0), radius=0)  # so that the back layer is drawn
    actual = render_frame(renderer, flames, ALL_PASSES, hulls=[((0, 0, 320, 240), GRAY)], is_layered=True)
    assert get_max_difference(actual, expected) <= 1


def test_front_layer_does_not_hide_back_layer(renderer):
    flames = create_flame()
    flames.burst((-30, 0), 20, "shield")
    flames.update(0.1)
    layered, released = (
        render_frame(renderer, flames, ALL_PASSES, is_layered=flag) for flag in (True, False)
    )
    assert get_max_difference(layered, released) <= 1


@pytest.mark.parametrize("create_flames", [create_flame, create_explosion])
@pytest.mark.parametrize("color", [(0, 0, 0), (40, 60, 120)])
def test_translucent_overlay_dims_glow(arcade_renderer, create_flames, color):
    flames = create_flames()
    totals = []
    for alpha in (0, 60, 128, 255):
        steps = flames.draw, partial(draw_box, (0, 0, 320, 240), (*color, alpha))
        change = render_steps(arcade_renderer, *steps, bind_bloom(flames)) - render_steps(
            arcade_renderer, *steps
        )
        totals.append(change.sum())
    assert totals[0] > totals[1] > totals[2] > totals[3] == 0
    assert 0.2 < totals[2] / totals[0] < 0.7


def test_lists_hide_nothing_of_each_other(arcade_renderer):
    hidden, visible = create_flame(), create_flame(position=(0, 70), color=(40, 90, 255))
    glow = create_flame(position=(10, 65))
    hull = partial(draw_box, FLAME_BOX)
    lists = hidden, visible, glow
    steps = [hidden.draw, visible.draw, hull, glow.draw]
    expected = render_steps(arcade_renderer, hull, visible.draw, glow.draw, *map(bind_bloom, lists[1:]))
    assert get_max_difference(render_steps(arcade_renderer, *steps, *map(bind_bloom, lists)), expected) <= 2
    only_glow = render_steps(arcade_renderer, *steps, bind_bloom(glow))
    assert get_max_difference(only_glow, expected) > 20


def test_scene_layers_equal_direct_calls(arcade_renderer):
    flames = create_flame()
    flames.burst((-20, 10), 15)
    flames.update(0.1)
    hull = arcade.SpriteSolidColor(60, 40, -20, 0, GRAY)
    scene = arcade.Scene()
    scene.add_sprite_list("back", sprite_list=flames.back_layer)
    scene.add_sprite("ships", hull)
    scene.add_sprite_list("front", sprite_list=flames.front_layer)
    steps = partial(flames.draw, layer="back"), scene["ships"].draw, partial(flames.draw, layer="front")
    expected = render_steps(arcade_renderer, *steps, flames.draw_post_effects)
    assert np.array_equal(render_steps(arcade_renderer, scene.draw, flames.draw_post_effects), expected)


@pytest.mark.parametrize("is_interleaved", [False, True])
def test_each_pane_has_its_own_occlusion(arcade_renderer, is_interleaved):
    flames = create_flame()
    left, right = (arcade.Camera2D(arcade.LBWH(x, 0, 160, 240), position=(-30, 0)).use for x in (0, 160))
    hull = partial(draw_box, FLAME_BOX)
    bloom = bind_bloom(flames)
    steps = [left, flames.draw, hull, bloom, right, flames.draw, bloom]
    if is_interleaved:
        steps = [left, flames.draw, right, flames.draw, left, hull, bloom, right, bloom]
    expected = render_steps(arcade_renderer, left, hull, right, flames.draw, bloom)
    assert get_max_difference(render_steps(arcade_renderer, *steps), expected) <= 1


def test_minimap_leaves_occlusion_of_main_view_intact(arcade_renderer):
    flames = create_flame()
    main = arcade_renderer.create_camera().use
    minimap = arcade.Camera2D(arcade.LBWH(260, 200, 60, 40), position=(0, 0), zoom=0.1).use
    steps = main, flames.draw, partial(draw_box, FLAME_BOX), minimap, flames.draw, main
    change = render_steps(arcade_renderer, *steps, bind_bloom(flames)) - render_steps(arcade_renderer, *steps)
    assert not change.any()
