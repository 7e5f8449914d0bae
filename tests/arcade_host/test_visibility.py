"""Flame visibility and alpha, as set by sprite lists, by the `ThrusterList`, and by its `Scene` layer."""

import math

import arcade
import numpy as np
import pytest
from pytest import approx

from tests.helpers.fleets import create_attached_ship, replace_style
from tests.helpers.images import get_lit_mask, sum_brightness
from tests.helpers.parameters import parametrize_named
from tests.helpers.sprites import create_ship, create_sprite_list, parametrize_attach_method
from tests.helpers.stepping import DT, simulate_seconds, step_frames
from thruster_gl.arcade import ThrusterList

pytestmark = pytest.mark.usefixtures("window")

DIM_FLAME = replace_style(
    glow_alpha=0, main_alpha=0.3, core_alpha=0, second_alpha=0, flicker_amount=0, shimmer_amount=0
)
"""Constant and never saturated, so that its brightness is proportional to alpha."""


@pytest.fixture
def ship_and_flames():
    ship, flames, _ = create_attached_ship(style=replace_style(DIM_FLAME, spark_rate=0))
    return ship, flames


@parametrize_attach_method
@pytest.mark.parametrize("frame_count", [0, 8], ids=["paused", "running"])
def test_flames_and_sparks_follow_sprite_list_alpha_and_visibility(arcade_renderer, attach, frame_count):
    flames = ThrusterList(0)
    ships = create_sprite_list(create_ship())
    attach(flames, ships, style=DIM_FLAME, radius=30)
    simulate_seconds(flames, 0.3)

    def measure_brightness(**list_attributes):
        for name, value in list_attributes.items():
            setattr(ships, name, value)
        step_frames(flames, frame_count, dt=0, draw=[ships])
        return sum_brightness(arcade_renderer.render_image(flames))

    full_brightness = measure_brightness()
    assert measure_brightness(alpha=128) == approx(full_brightness / 2, rel=0.03)
    assert measure_brightness(color=(255, 0, 0, 64)) == approx(full_brightness / 4, rel=0.06)
    assert measure_brightness(alpha=0) == 0
    assert measure_brightness(alpha=255, visible=False) == 0
    assert measure_brightness(visible=True) == full_brightness
    assert measure_brightness(alpha=300) == full_brightness


def test_sprite_in_several_lists_uses_maximum_list_alpha(arcade_renderer, ship_and_flames):
    ship, flames = ship_and_flames
    full_brightness = sum_brightness(arcade_renderer.render_image(flames))
    hidden_list = create_sprite_list(ship)
    hidden_list.visible = False
    translucent_list = create_sprite_list()
    translucent_list.alpha = 128

    def measure_opacity():
        flames.update(DT)
        return sum_brightness(arcade_renderer.render_image(flames)) / full_brightness

    assert measure_opacity() == approx(0, abs=0.02)
    translucent_list.append(ship)
    assert measure_opacity() == approx(0.5, abs=0.02)
    ship.alpha = 128
    assert measure_opacity() == approx(0.25, abs=0.02)
    translucent_list.remove(ship)
    assert measure_opacity() == approx(0, abs=0.02)


def test_unhidden_scene_layer_shows_flames_before_next_update(arcade_renderer, ship_and_flames):
    ship, flames = ship_and_flames
    scene = arcade.Scene()
    scene.add_sprite("Enemies", ship)
    flames.attach(scene.add_sprite("Player", create_ship(9999)))
    step_frames(flames, 5, draw=[scene])
    scene["Enemies"].visible = False
    step_frames(flames, 10, draw=[scene])
    assert not get_lit_mask(arcade_renderer.render_image(flames)).any()
    scene["Enemies"].visible = True
    assert get_lit_mask(arcade_renderer.render_image(flames)).any()


@parametrize_attach_method
@pytest.mark.parametrize("is_respawned", [False, True])
def test_draw_hides_sprite_killed_after_update_without_side_effects(arcade_renderer, attach, is_respawned):
    def render_after_kill(draw_while_killed):
        flames = ThrusterList(0)
        ship = create_ship()
        ships = create_sprite_list(ship)
        attach(flames, ships, style=replace_style(spool_up=1))
        simulate_seconds(flames, 0.2)
        ship.kill()
        if draw_while_killed:
            assert not get_lit_mask(arcade_renderer.render_image(flames)).any()
        if is_respawned:
            ships.append(ship)
        return arcade_renderer.render_image(simulate_seconds(flames, 0.1))

    image = render_after_kill(draw_while_killed=True)
    assert np.array_equal(image, render_after_kill(draw_while_killed=False))
    assert get_lit_mask(image).any() == is_respawned


def test_killed_hidden_sprite_keeps_sparks_hidden(arcade_renderer):
    ship, flames, _ = create_attached_ship(style="rocket")
    ships = create_sprite_list(ship)
    ships.visible = False
    simulate_seconds(flames, 0.3)
    ship.kill()
    flames.update(DT)
    assert not get_lit_mask(arcade_renderer.render_image(flames)).any()
    assert len(flames.sparks) > 0


@pytest.mark.parametrize("options", [{}, {"style": "rocket", "trail": "glow"}, {"radius": 30}], ids=str)
@pytest.mark.parametrize("scale", [0, (0, 1), (1, -0.0)], ids=str)
def test_sprite_with_zero_scale_draws_nothing(arcade_renderer, options, scale):
    ship = create_ship()
    ship.scale = scale
    flames = ThrusterList(0)
    flames.attach(ship, **options)
    simulate_seconds(flames, 0.2)
    assert not get_lit_mask(arcade_renderer.render_image(flames)).any()
    ship.scale = 1
    flames.update(DT)
    assert get_lit_mask(arcade_renderer.render_image(flames)).any()


@parametrize_attach_method
@pytest.mark.parametrize("other_ship_count", [0, 20])
@pytest.mark.parametrize(
    ("name", "value"),
    [("center_x", math.nan), ("position", (math.inf, -1e30)), ("angle", math.nan), ("scale", math.nan)],
    ids=str,
)
def test_killed_sprite_may_have_non_finite_transform(arcade_renderer, attach, other_ship_count, name, value):
    flames = ThrusterList(0)
    ship = create_ship()
    ships = create_sprite_list(ship, *(create_ship(9999) for _ in range(other_ship_count)))
    attach(flames, ships)
    simulate_seconds(flames, 0.1)
    ship.kill()
    setattr(ship, name, value)
    simulate_seconds(flames, 0.1)
    assert not get_lit_mask(arcade_renderer.render_image(flames)).any()

    ship.position = (3, 4)
    ship.angle = 0
    ship.scale = 1
    ships.append(ship)
    simulate_seconds(flames, 0.1)
    assert get_lit_mask(arcade_renderer.render_image(flames)).any()
    thruster = flames.thrusters_of(ship)[0]
    assert thruster.position == (3, 4)
    assert thruster.velocity == (0, 0)


@pytest.mark.parametrize("owner_name", ["thruster_list", "layer"])
def test_thruster_list_and_layer_control_alpha_and_visibility(arcade_renderer, ship_and_flames, owner_name):
    _ship, flames = ship_and_flames
    owner = flames.layer if owner_name == "layer" else flames
    full_brightness = sum_brightness(arcade_renderer.render_image(flames.layer))
    assert owner.visible is True
    assert owner.alpha == 255
    owner.alpha = 128
    assert sum_brightness(arcade_renderer.render_image(flames.layer)) == approx(full_brightness / 2, rel=0.03)
    owner.visible = False
    assert not get_lit_mask(arcade_renderer.render_image(flames.layer)).any()


def test_thruster_list_alpha_is_clamped_and_hides_trails_and_bursts(arcade_renderer):
    ship, flames, _ = create_attached_ship(style="rocket", trail="smoke")
    flames.burst(ship)
    simulate_seconds(flames, 0.2)
    flames.alpha = -20
    image = arcade_renderer.render_image(flames, background=(90, 90, 90, 255))
    assert not get_lit_mask(image, (90, 90, 90)).any()
    flames.alpha = 1000.5
    with pytest.raises(ValueError, match=r"alpha.*nan"):
        flames.alpha = math.nan
    assert flames.alpha == 255


def test_layer_draws_in_scene_order_and_ignores_scene_update(arcade_renderer, ship_and_flames):
    ship, flames = ship_and_flames
    scene = arcade.Scene()
    scene.add_sprite("Ground", arcade.SpriteSolidColor(200, 200, color=(0, 0, 90)))
    scene.add_sprite("Player", ship)
    scene.add_sprite_list_before("flames", "Player", sprite_list=flames.layer)
    scene.update(DT)
    scene.update_animation(DT)
    with arcade_renderer.capture_frame() as expected, arcade_renderer.create_camera().activate():
        scene.draw(["Ground"])
        flames.draw()
        scene.draw(["Player"])
    assert np.array_equal(arcade_renderer.render_image(scene), expected)
    assert flames.time == 0
    assert len(flames.layer) == 0
    assert flames.layer is scene["flames"]


@parametrize_named(
    "call", {"draw": lambda scene: scene.draw(), "update_animation": lambda scene: scene.update_animation(DT)}
)
def test_thruster_list_added_to_scene_raises_error_naming_layer(call):
    scene = arcade.Scene()
    scene.add_sprite_list("flames", sprite_list=ThrusterList(0))
    with pytest.raises(TypeError, match=r"flames\.layer"):
        call(scene)
