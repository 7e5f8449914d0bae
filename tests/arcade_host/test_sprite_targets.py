"""Effects follow a sprite through changes of its lists, until it is killed, reused or discarded."""

import arcade
import numpy as np
import pytest
from pytest import approx

from tests.helpers.fleets import replace_style
from tests.helpers.parameters import parametrize_named
from tests.helpers.sprites import create_sprite_list
from tests.helpers.stepping import DT, simulate_seconds, step_frames
from thruster_gl import bursts
from thruster_gl.arcade import ThrusterList

MARKER = replace_style(bursts.EXPLOSION, seconds=9, sparks=1, spark_start=0, spark_speed=(0, 0))
"""A burst whose only spark stays at its center."""
FOLLOWING_MARKER = replace_style(MARKER, follows_sprite=True)

parametrize_ship_count = pytest.mark.parametrize("ship_count", [1, 40], ids=["individual", "bulk"])


def create_ships(count):
    return create_sprite_list(*(arcade.SpriteSolidColor(20, 20, 0, 100 * index) for index in range(count)))


def get_marker_positions(flames):
    return flames.sparks.position[np.argsort(flames.sparks.position[:, 1])]


@parametrize_ship_count
@parametrize_named(
    ("order", "step"),
    {
        "moved_first": ("move clear add", 90),
        "moved_last": ("clear add move", 90),
        "moved_while_cleared": ("clear move add", 20),
        "removed_individually": ("remove add move", 90),
        "killed": ("kill add move", 20),
        "new_list": ("move clear replace add", 90),
    },
)
def test_burst_follows_sprite_in_refilled_list(ship_count, order, step):
    flames = ThrusterList(1)
    ships = create_ships(ship_count)
    members = list(ships)
    for ship in members:
        flames.burst(ship, style=FOLLOWING_MARKER)
    for _ in range(5):
        for action in order.split():
            if action == "clear":
                ships.clear()
            elif action == "replace":
                ships = arcade.SpriteList()
            elif action == "add":
                members.reverse()
                ships.extend(members)
            for ship in members:
                if action == "move":
                    ship.center_x += step
                elif action == "remove":
                    ships.remove(ship)
                elif action == "kill":
                    ship.kill()
        flames.update(2 * DT)
    expected = [(5 * step, 100 * index) for index in range(ship_count)]
    assert get_marker_positions(flames) == approx(np.array(expected), abs=0.01)


@parametrize_ship_count
@parametrize_named(
    ("order", "distance"),
    {
        "killed_nearby": ("kill move add", 3),
        "removed_nearby": ("remove move add", 3),
        "through_pool_list": ("kill move add remove add", 3),
        "positioned_last": ("kill add move", 60),
        "cleared": ("clear move add", 60),
    },
)
def test_delayed_burst_of_sprite_reused_in_one_tick_starts_at_old_position(ship_count, order, distance):
    flames = ThrusterList(1)
    ships = create_ships(ship_count)
    for ship in ships:
        flames.burst(ship, style=MARKER, delay=0.1)
    step_frames(flames, 2)
    ship = ships[0]
    ship.center_x = 7
    actions = {
        "kill": ship.kill,
        "remove": lambda: ships.remove(ship),
        "clear": ships.clear,
        "move": lambda: setattr(ship, "center_x", 7 + distance),
        "add": lambda: ships.append(ship),
    }
    for name in order.split():
        actions[name]()
    assert get_marker_positions(simulate_seconds(flames, 0.1))[0] == approx((7, 0), abs=0.01)


def test_burst_started_on_pooled_sprite_before_it_is_added_follows_it():
    flames = ThrusterList(1)
    ships = create_ships(1)
    flames.attach_all(ships, style=None)
    ship = ships.pop()
    flames.update(DT)
    ship.center_x = 500
    flames.burst(ship, style=FOLLOWING_MARKER)
    ships.append(ship)
    for _ in range(3):
        ship.center_x += 90
        flames.update(DT)
    assert get_marker_positions(flames)[0] == approx((770, 0), abs=0.01)


@parametrize_ship_count
def test_burst_follows_rotation_and_scale(ship_count):
    flames = ThrusterList(1)
    ships = create_ships(ship_count)
    for ship in ships:
        flames.burst(ship, style=FOLLOWING_MARKER, offset=(0, 5))
    step_frames(flames, 2)
    ships[0].scale = 2
    step_frames(flames, 2)
    ships[0].angle = 90
    assert get_marker_positions(step_frames(flames, 1))[0] == approx((10, 0), abs=0.01)
