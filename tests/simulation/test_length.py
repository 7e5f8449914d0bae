"""The attribute `length`, and its relation to `shield_radius`."""

import arcade
import numpy as np
import pytest

from tests.helpers.fleets import replace_style
from thruster_gl import Fleet, styles
from thruster_gl.api.fleet import prepare_for_render
from thruster_gl.arcade import ThrusterList


@pytest.mark.parametrize("style", styles.BY_NAME.values(), ids=list(styles.BY_NAME))
@pytest.mark.parametrize("count", [1, 20])
def test_length_is_the_drawn_length_at_ideal_heat(style, count):
    fleet = Fleet(0, flicker_scale=0)
    lengths = np.linspace(50, 400, count)
    group = fleet.add_many(length=lengths, heat=60, style=style, shield_radius=7)
    fleet.update(1)
    assert prepare_for_render(fleet).thrusters.flame_length[:count] == pytest.approx(lengths)
    assert np.array_equal(group.length, lengths)
    assert group.shield_radius == pytest.approx(lengths / (style.reach + style.overshoot))


def test_length_follows_shield_radius_until_it_is_set():
    thruster = Fleet().add(shield_radius=100, style="rocket")
    assert thruster.length == pytest.approx(180)
    thruster.length = 90
    assert thruster.shield_radius == pytest.approx(50)
    thruster.style = "classic"
    assert (thruster.length, thruster.shield_radius) == pytest.approx((90, 90))
    thruster.length = None
    assert (thruster.length, thruster.shield_radius) == pytest.approx((100, 100))


@pytest.mark.parametrize("style", [None, replace_style(reach=0, overshoot=0)])
def test_length_of_style_without_flame_is_zero(style):
    thruster = Fleet().add(length=200, style=style)
    assert (thruster.length, thruster.shield_radius) == (0, 48)


def test_sparks_scale_with_a_short_length():
    def get_spark_sizes(radius):
        fleet = Fleet(0)
        fleet.add(radius=radius, length=60, style="standard")
        fleet.update(0.08)
        return fleet.sparks.size

    assert len(get_spark_sizes(20))
    assert get_spark_sizes(300) == pytest.approx(get_spark_sizes(20))


def test_attached_length_ignores_sprite_scale_and_size():
    sprites = arcade.SpriteList(lazy=True)
    sprites.append(arcade.SpriteSolidColor(40, 40))
    flames = ThrusterList()
    group = flames.attach_all(sprites, length=200, size=0.5)
    sprites[0].scale = 3
    flames.update(0.1)
    assert [group.length, *(thruster.length for thruster in group)] == [200, 200]


@pytest.mark.parametrize("length", [-1, float("nan"), "long"])
def test_invalid_length_is_rejected(length):
    fleet = Fleet()
    with pytest.raises(ValueError, match="length must be"):
        fleet.add(length=length)
    assert not len(fleet)
