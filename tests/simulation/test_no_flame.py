"""`style=None` gives a trail with no flame and no sparks."""

import copy

import arcade
import pytest

from tests.helpers.fleets import SHIP_TEXTURE, create_attached_ship, replace_style
from tests.helpers.images import get_lit_mask
from tests.helpers.stepping import simulate_seconds
from thruster_gl import Fleet, styles
from thruster_gl.arcade import ThrusterList

CREATE_HANDLE = {
    "add": lambda flames, ships, **options: flames.add(**options),
    "add_many": lambda flames, ships, **options: flames.add_many([(0, 0)] * 20, **options)[3],
    "attach": lambda flames, ships, **options: flames.attach(ships[0], **options),
    "attach_all": lambda flames, ships, **options: flames.attach_all(ships, **options),
}


@pytest.mark.parametrize("method", CREATE_HANDLE)
def test_style_none_draws_only_the_trail(renderer, method):
    ships = arcade.SpriteList()
    ships.append(arcade.Sprite(SHIP_TEXTURE))
    flames = ThrusterList(1)
    handle = CREATE_HANDLE[method](flames, ships, style=None)
    assert handle.style is None
    assert not get_lit_mask(renderer.render_image(simulate_seconds(flames, 0.5))).any()
    assert len(flames.sparks) == 0

    handle.trail = "smoke"
    assert get_lit_mask(renderer.render_image(simulate_seconds(flames, 1))).any()


def test_style_none_can_be_set_and_unset(renderer):
    _ship, flames, engine = create_attached_ship()
    engine.style = None
    assert engine.style is None
    assert not get_lit_mask(renderer.render_image(simulate_seconds(flames, 0.5))).any()
    engine.style = "ion"
    assert engine.style is styles.ION
    assert get_lit_mask(renderer.render_image(flames)).any()


def test_style_none_mixes_with_other_styles_in_a_group():
    zero_length = replace_style(reach=0, overshoot=0, choke=0, spark_rate=0, max_sparks=0)
    expected = (None, styles.ION, zero_length) * 5
    group = Fleet(1).add_many([(0, 0)] * 15, style=expected)
    assert group.style == expected
    assert copy.deepcopy(group).style == expected


def test_allocate_thrust_skips_thrusters_without_a_flame():
    ship, flames, engine = create_attached_ship(offset=(0, -24))
    smoke = flames.attach(ship, offset=(30, 0), style=None, trail="smoke", throttle=0.7)
    for forward in (0, 1):
        flames.allocate_thrust(ship, forward=forward)
        assert (engine.throttle, smoke.throttle) == (forward, 0.7)
    engine.remove()
    flames.allocate_thrust(ship, forward=1)
    assert smoke.throttle == 0.7
