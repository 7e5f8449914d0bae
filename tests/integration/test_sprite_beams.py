"""Beams on sprites: they follow both, end on the target's hit box or shield, and end with either."""

import gc
import math
import weakref

import arcade
import numpy as np
import pytest
from arcade.geometry import is_point_in_polygon
from arcade.hitbox import RotatableHitBox
from pytest import approx

from tests.helpers.images import sum_brightness
from tests.helpers.stepping import DT, simulate_seconds, step_frames
from thruster_gl import beams
from thruster_gl.arcade import ThrusterList

SHIP_IMAGE = ":resources:images/space_shooter/playerShip1_blue.png"
U_SHAPE = [(-50, -40), (50, -40), (50, 40), (30, 40), (30, 10), (-30, 10), (-30, 40), (-50, 40)]


def create_boxes(*positions):
    sprites = arcade.SpriteList(lazy=True)
    sprites.extend(arcade.SpriteSolidColor(40, 20, *position) for position in positions)
    return sprites


def test_ends_follow_sprites_and_offsets():
    ship, enemy = create_boxes((0, 0), (200, 0))
    flames = ThrusterList()
    beam = flames.add_beam(ship, enemy)
    assert (beam.source, beam.target) == (ship, enemy)
    assert (beam.start_position, beam.end_position) == ((0, 0), approx((180, 0)))
    beam = flames.add_beam(ship, enemy, offset=(0, 10), target_offset=(-5, 0))
    ship.position, ship.angle, ship.scale = (0, 50), 90, 2
    enemy.position, enemy.angle = (300, 45), 90
    flames.update(DT)
    assert (beam.start_position, beam.end_position) == (approx((20, 50)), approx((290, 50)))
    beam.target = arcade.Vec3(7, 8, 0)  # as `Camera2D.unproject` returns
    assert beam.end_position == (2, 8)


@pytest.mark.parametrize("starts_flipped", [False, True])
def test_offset_mirrors_with_texture(starts_flipped):
    ship = arcade.Sprite(SHIP_IMAGE)
    if starts_flipped:
        ship.texture = ship.texture.flip_left_right()
    flames = ThrusterList()
    beam = flames.add_beam(ship, (0, 300), offset=(20, 5))
    assert beam.start_position == approx((20, 5))
    ship.texture = ship.texture.flip_left_right()
    beam.source = ship
    flames.update(DT)
    assert beam.start_position == approx((-20, 5))


@pytest.mark.parametrize("beam_count", [1, 40])
def test_beam_ends_where_it_first_enters_hit_box(beam_count):
    rng = np.random.default_rng(beam_count)
    flames = ThrusterList()
    enemies = arcade.SpriteList(lazy=True)
    enemies.extend(arcade.Sprite(SHIP_IMAGE) for _ in range(beam_count))
    handles = [flames.add_beam((0, 0), enemy, target_offset=(0, 0)) for enemy in enemies]
    for round_index in range(80 // beam_count):
        for index, (enemy, beam) in enumerate(zip(enemies, handles, strict=True)):
            if (index + round_index) % 3 == 1:
                enemy.hit_box = RotatableHitBox(
                    U_SHAPE, position=enemy.position, angle=enemy.angle, scale=enemy.scale
                )
            enemy.position = tuple(rng.uniform(-500, 500, 2))
            enemy.angle = rng.uniform(0, 360)
            enemy.scale = tuple(rng.uniform(0.3, 2, 2) * rng.choice([-1, 1], 2))
            beam.source = tuple(enemy.position + 200 * np.array(arcade.Vec2.from_heading(rng.uniform(0, 7))))
        flames.update(DT)
        for enemy, beam in zip(enemies, handles, strict=True):
            outline = enemy.hit_box.get_adjusted_points()
            start, end = np.array([beam.start_position, beam.end_position])
            assert is_point_in_polygon(*(start + (end - start) * 1.0002), outline)
            for fraction in np.linspace(0.4, 0.9998, 12):
                assert not is_point_in_polygon(*(start + (end - start) * fraction), outline)


@pytest.mark.parametrize(
    ("source", "target_offset", "expected_end"),
    [
        ((5, 5), None, (0, 0)),
        ((0, 0), None, (0, 0)),
        ((-90, 30), (0, 30), (0, 30)),
        ((-90, 0), (-30, 0), (-30, 0)),
    ],
    ids=["from inside", "zero length", "past the hit box", "short of the hit box"],
)
def test_beam_that_does_not_enter_hit_box_ends_as_aimed(source, target_offset, expected_end):
    (enemy,) = create_boxes((0, 0))
    beam = ThrusterList().add_beam(source, enemy, target_offset=target_offset)
    assert beam.end_position == approx(expected_end)


@pytest.mark.parametrize("radius", [60, None])
def test_beam_ends_on_shield_while_it_shows(radius):
    sprites = create_boxes((200, 0), (200, 300))
    flames = ThrusterList()
    side_beam, top_beam, other_beam = (
        flames.add_beam(source, sprites[index])
        for source, index in [((0, 0), 0), ((200, 150), 0), ((0, 300), 1)]
    )
    flames.burst(sprites[0], radius, "shield")
    flames.update(DT)
    semi_axes = (200 - side_beam.end_position.x, top_beam.end_position.y)
    if radius:
        assert semi_axes == approx((radius, radius))
    else:
        assert 40 > semi_axes[0] > semi_axes[1] + 5 > 15
    assert other_beam.end_position == approx((180, 300))
    top_beam.source = (200, 12)  # inside the shield
    assert top_beam.end_position == approx((200, 10))
    simulate_seconds(flames, 1)
    assert side_beam.end_position == approx((180, 0))


@pytest.mark.parametrize("index", [0, 1], ids=["source", "target"])
@pytest.mark.parametrize("event", ["killed", "discarded", "reused"])
def test_beam_fades_out_in_place_and_is_removed_with_its_sprite(index, event):
    sprites = create_boxes((0, 0), (200, 0))
    flames = ThrusterList()
    beam = flames.add_beam(*sprites)
    simulate_seconds(flames, 0.2)
    sprite = sprites[index]
    reference = weakref.ref(sprite)
    sprite.kill()
    if event == "reused":
        sprite.position = (900, 900)
        sprites.append(sprite)
    elif event == "discarded":
        del sprite
        gc.collect(0)
        assert reference() is None
    step_frames(flames, 3)
    assert (beam.start_position, beam.end_position) == ((0, 0), approx((180, 0)))
    simulate_seconds(flames, beams.LASER.fade_out)
    assert not beam.alive


@pytest.mark.parametrize("beam_count", [1, 40])
@pytest.mark.parametrize("dt", [0, DT], ids=["hit_stop", "running"])
def test_beam_is_visible_if_target_is_killed_before_first_update(arcade_renderer, beam_count, dt):
    ship, enemy = _sprites = create_boxes((-100, 0), (100, 0))
    flames = ThrusterList(seed=0)
    shots = [flames.add_beam(ship, enemy, duration=0.3) for _ in range(beam_count)]
    enemy.kill()
    flames.update(dt)
    assert all(shot.alive for shot in shots)
    assert sum_brightness(arcade_renderer.render_image(flames)) > 0
    simulate_seconds(flames, 0.2)
    assert not any(shot.alive for shot in shots)


def test_beam_survives_if_target_is_replaced_while_it_fades():
    ship, first_enemy, second_enemy = sprites = create_boxes((0, 0), (200, 0), (0, 200))
    flames = ThrusterList()
    beam = flames.add_beam(ship, first_enemy)
    simulate_seconds(flames, 0.2)
    first_enemy.kill()
    step_frames(flames, 2)
    beam.target = second_enemy
    for _ in range(40):
        sprites.clear()
        sprites.extend([ship, second_enemy])
        flames.update(DT)
    assert beam.end_position == approx((0, 190))


def test_beam_is_precise_far_from_origin():
    ship, enemy = _sprites = create_boxes((1e7 + 0.3, 1e7), (1e7 + 200.3, 1e7))
    flames = ThrusterList()
    beam = flames.add_beam(ship, enemy)
    flames.update(DT)
    assert beam.end_position == approx((1e7 + 180.3, 1e7), abs=1e-3)


def test_beam_fades_and_hides_with_its_source(arcade_renderer):
    ship, enemy = _sprites = create_boxes((-100, 0), (100, 0))
    flames = ThrusterList(seed=0, flicker_scale=0)
    flames.add_beam(ship, enemy)
    opaque_brightness = sum_brightness(arcade_renderer.render_image(simulate_seconds(flames, 0.2)))
    ship.alpha = 128
    brightness = sum_brightness(arcade_renderer.render_image(step_frames(flames, 1)))
    assert brightness == approx(opaque_brightness / 2, rel=0.2)
    ship.visible = False
    assert sum_brightness(arcade_renderer.render_image(simulate_seconds(flames, 1))) == 0


@pytest.mark.parametrize("beam_count", [1, 12])
@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("scale", 0),
        ("scale", (1, 0)),
        ("scale", 1e6),
        ("hit_box", RotatableHitBox([])),
        ("center_x", math.nan),
    ],
)
def test_degenerate_target_gives_finite_end(arcade_renderer, beam_count, name, value):
    sprites = create_boxes(*[(90, 30 * index) for index in range(beam_count)])
    flames = ThrusterList()
    handles = [flames.add_beam((0, 0), sprite, width=1e12, duration=9) for sprite in sprites]
    flames.burst(sprites[0], 0, "shield")
    step_frames(flames, 4)
    setattr(sprites[0], name, value)
    arcade_renderer.render_image(step_frames(flames, 2), size=(8, 8))
    assert np.isfinite([beam.end_position for beam in handles]).all()
