"""Bursts on sprites: following, `offset`, `delay`, dead sprites and the default radius."""

import gc
import math
import weakref
from types import SimpleNamespace

import arcade
import numpy as np
import pytest
from pytest import approx

from tests.helpers.effects import create_aged_burst
from tests.helpers.fleets import SHIP_TEXTURE, replace_style
from tests.helpers.images import assert_images_close, get_brightness_centroid
from tests.helpers.parameters import parametrize_named
from tests.helpers.stepping import DT, simulate_seconds
from thruster_gl import BurstStyle, Fleet, bursts
from thruster_gl.arcade import ThrusterList

SPARKLESS_SHIELD = replace_style(bursts.SHIELD, sparks=0)
MARKER = replace_style(bursts.EXPLOSION, seconds=9, sparks=1, spark_start=0, spark_speed=(0, 0))
"""A burst whose only spark stays at its center."""
FOLLOWING_MARKER = replace_style(MARKER, follows_sprite=True)


@pytest.fixture
def ships():
    ships = arcade.SpriteList(lazy=True)
    ships.append(arcade.Sprite(SHIP_TEXTURE))
    return ships


def get_marker_position(fleet):
    (position,) = fleet.sparks.position
    return tuple(position)


def move_sprite(flames, sprite, velocity, frame_count):
    for _ in range(frame_count):
        sprite.position = tuple(np.add(sprite.position, np.multiply(velocity, DT)).tolist())
        flames.update(DT)


@pytest.mark.parametrize("origin", [0, 1e7])
@pytest.mark.parametrize("has_thruster", [False, True])
def test_shield_follows_position_and_rotation(renderer, ships, origin, has_thruster):
    ship = ships[0]
    ship.position = (origin, origin)
    flames = ThrusterList(1)
    if has_thruster:
        flames.attach(ship, thrusting=False)
    style = replace_style(SPARKLESS_SHIELD, ripple_cells=0)
    flames.burst(ship, 60, style, velocity=(500, 0), direction=(0, 1))
    ship.angle = 90
    move_sprite(flames, ship, (-100, 200), 18)
    expected = renderer.render_image(create_aged_burst(0.3, style, radius=60, direction=(1, 0)))
    assert_images_close(renderer.render_image(flames, ship.position), expected, tolerance=0.1)


@pytest.mark.parametrize(("style", "expected"), [(MARKER, (0, 0)), (FOLLOWING_MARKER, (300, 0))])
def test_burst_and_its_sparks_follow_only_if_the_style_does(ships, style, expected):
    flames = ThrusterList(1)
    flames.burst(ships[0], style=style)
    move_sprite(flames, ships[0], (300, 0), 60)
    assert get_marker_position(flames) == approx(expected, abs=0.01)


def test_follows_sprite_is_on_only_for_styles_based_on_shield_or_muzzle():
    following = {name for name in bursts.BY_NAME if BurstStyle.from_dict({"base": name}).follows_sprite}
    assert following == {"shield", "muzzle"}
    assert not BurstStyle.from_dict({"ripple": 1}).follows_sprite


@pytest.mark.parametrize("order", ["move burst update", "burst move update", "move burst kill update"])
def test_burst_with_sprite_velocity_is_centered_after_update(renderer, ships, order):
    ship = ships[0]
    flames = ThrusterList(1)
    actions = {
        "move": lambda: setattr(ship, "center_x", 900 * DT),
        "burst": lambda: flames.burst(ship, 40, velocity=(900, 0)),
        "kill": ship.kill,
        "update": lambda: flames.update(DT),
    }
    for name in order.split():
        actions[name]()
    simulate_seconds(flames, 0.2 - DT)
    expected = renderer.render_image(create_aged_burst(0.2))
    assert_images_close(renderer.render_image(flames, (180, 0)), expected, tolerance=0.1)


@pytest.mark.parametrize("scale", [(1, 1), (2, 0.5), (-1, 1)])
def test_offset_matches_attach_when_the_burst_starts(ships, scale):
    ship = ships[0]
    flames = ThrusterList(1)
    engine = flames.attach(ship, offset=(20, -8), style=None)
    flames.burst(ship, style=MARKER, offset=(20, -8), delay=0.5)
    ship.angle = 70
    ship.scale = scale
    move_sprite(flames, ship, (300, 0), 30)
    expected = tuple(engine.position)
    move_sprite(flames, ship, (300, 0), 30)
    assert get_marker_position(flames) == approx(expected, abs=0.01)


def kill_and_move(ships, position, should_append=False):
    ship = ships.pop()
    ship.position = position
    if should_append:
        ships.append(ship)
    return ship


@pytest.mark.parametrize("style", [MARKER, FOLLOWING_MARKER])
@parametrize_named(
    "kill",
    {
        "killed": lambda ships: ships.pop(),
        "collected": lambda ships: ships.clear(),
        "parked": lambda ships: kill_and_move(ships, (-9000, 0)),
        "invalid": lambda ships: kill_and_move(ships, (math.nan, math.nan)),
        "respawned": lambda ships: kill_and_move(ships, (700, 0), should_append=True),
    },
)
def test_delayed_burst_of_dead_sprite_plays_at_last_position(ships, style, kill):
    flames = ThrusterList(1)
    flames.burst(ships[0], style=style, offset=(20, 0), delay=1)
    move_sprite(flames, ships[0], (300, 0), 20)
    ship = kill(ships)
    flames.update(DT)
    if ship is not None:
        ship.position = (0, 500)
    flames.shift((0, -7))
    assert get_marker_position(simulate_seconds(flames, 1)) == approx((120, -7), abs=0.01)


def test_burst_follows_sprite_into_another_list(ships):
    flames = ThrusterList(1)
    flames.burst(ships[0], style=FOLLOWING_MARKER)
    dying_ships = arcade.SpriteList(lazy=True)
    dying_ships.append(ships.pop())
    move_sprite(flames, dying_ships[0], (300, 0), 20)
    assert get_marker_position(flames) == approx((100, 0), abs=0.01)


def test_burst_does_not_keep_sprite_alive():
    ship = arcade.Sprite(SHIP_TEXTURE)
    reference = weakref.ref(ship)
    flames = ThrusterList(1)
    flames.burst(ship, style="shield")
    flames.burst(ship, delay=5)
    flames.update(DT)
    del ship
    gc.collect()
    assert reference() is None


def test_shift_leaves_following_burst_on_its_sprite(moderngl_renderer, ships):
    flames = ThrusterList(1)
    flames.burst(ships[0], style=SPARKLESS_SHIELD)
    flames.burst(ships[0], 0, FOLLOWING_MARKER)
    for _ in range(10):
        flames.update(DT)
        flames.shift((0, -9))
    assert get_brightness_centroid(moderngl_renderer.render_image(flames)) == approx((160, 120), abs=0.5)
    assert get_marker_position(flames) == approx((0, 0), abs=0.01)


@pytest.mark.parametrize("kind", ["namespace", "thruster"])
def test_fleet_burst_follows_any_object_with_a_position(kind):
    fleet = Fleet(1)
    target = SimpleNamespace(position=(0, 0)) if kind == "namespace" else fleet.add(style=None)
    fleet.burst(target, style=FOLLOWING_MARKER, offset=(0, 5))
    move_sprite(fleet, target, (300, 0), 20)
    if kind == "thruster":
        target.remove()
    assert get_marker_position(simulate_seconds(fleet, 0.5)) == approx((100, 5), abs=0.01)


@pytest.mark.parametrize(
    ("name", "radius"),
    [("explosion", 43.5), (replace_style(bursts.SHIELD, follows_sprite=False), math.hypot(99, 75) / 2)],
)
@pytest.mark.parametrize("scale", [0.5, -1.5])
def test_default_radius_comes_from_sprite(moderngl_renderer, name, radius, scale):
    actual = create_aged_burst(0.2, name, position=arcade.Sprite(SHIP_TEXTURE, scale))
    expected = create_aged_burst(0.2, name, radius=radius * abs(scale))
    assert_images_close(*map(moderngl_renderer.render_image, (actual, expected)), tolerance=0.1)


def test_beam_on_shield_emits_sparks_at_a_limited_rate(ships):
    flames = ThrusterList(1)
    for frame in range(120):
        flames.burst(ships[0], style="shield", direction=(0, 1), delay=0.1 * (frame % 2))
        flames.update(DT)
        assert 0 < len(flames.sparks) <= 4 * bursts.SHIELD.sparks
