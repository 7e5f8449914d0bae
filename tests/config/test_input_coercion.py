"""Clamping and rejection of the imprecise values that gamepads, formulas and pasted text produce."""

import math

import numpy as np
import pytest

from tests.helpers.fleets import create_attached_ship, replace_style
from tests.helpers.parameters import parametrize_named
from tests.helpers.sprites import create_ship_row
from thruster_gl import Camera, FlameStyle, Fleet, shakes
from thruster_gl.arcade import ThrusterList

pytestmark = pytest.mark.usefixtures("window")


@pytest.mark.parametrize(("value", "expected"), [(-0.03, 0), (2.01, 2), (np.float32(-1), 0), (10**15, 2)])
def test_out_of_range_throttle_is_clamped(value, expected):
    flames = ThrusterList(0)
    ships = create_ship_row(1)
    assert flames.add(throttle=value).throttle == expected
    assert flames.add_many(throttle=[value, 1])[0].throttle == expected
    assert flames.attach(ships[0], throttle=value).throttle == expected
    assert flames.attach_all(ships, throttle=value).throttle == expected
    thruster = flames.add()
    thruster.throttle = value
    assert thruster.throttle == expected


@pytest.mark.parametrize("value", [math.nan, math.inf, "1", None, [1, math.nan]], ids=str)
def test_non_numeric_throttle_is_rejected(value):
    for handle in (Fleet(0).add(), Fleet(0).add_many(heat=[1, 2])):
        with pytest.raises(ValueError, match="throttle"):
            handle.throttle = value


def get_first_shake_offset(*arguments, **options):
    camera = Camera(seed=1)
    camera.shake(*arguments, **options)
    camera.update(0.01)
    return camera.shake_offset


def test_overheat_shake_with_negative_excess_has_no_effect():
    assert get_first_shake_offset(*shakes.overheat(6, -0.1)) == (0, 0)


def test_zero_shake_direction_means_no_direction():
    expected = get_first_shake_offset(5, 1)
    assert expected != (0, 0)
    assert get_first_shake_offset(5, 1, direction=(0, 0)) == expected


@parametrize_named(
    "call",
    {
        "add": lambda ship, flames, thruster: flames.add(color=(1.0, 0.5, 0.0)),
        "rarity": lambda ship, flames, thruster: flames.add(rarity=np.array([0.2, 0.5, 1], np.float32)),
        "assignment": lambda ship, flames, thruster: setattr(thruster, "color", (1, 0.5, 0, 1)),
        "attach": lambda ship, flames, thruster: flames.attach(ship, color=(1.0, 1.0, 1.0)),
        "add_many": lambda ship, flames, thruster: flames.add_many(
            color=np.array([[255, 0, 0], [0.1, 0.2, 0.3]])
        ),
        "burst": lambda ship, flames, thruster: flames.burst((0, 0), color=(1.0, 0.5, 0.0)),
        "style": lambda ship, flames, thruster: replace_style(outer_colors=[[1.0, 0.0, 0.0]] * 5),
    },
)
def test_normalized_float_color_is_rejected(call):
    ship, flames, thruster = create_attached_ship()
    with pytest.raises(ValueError, match="0 to 255"):
        call(ship, flames, thruster)
    assert len(flames) == 1
    assert thruster.color is None


@pytest.mark.parametrize("color", [(0.0, 0.0, 0.0), (1, 0, 0)], ids=str)
def test_black_and_dark_integer_colors_are_accepted(color):
    assert Fleet(0).add(color=color).color == color


def load_flame_style(directory, text):
    path = directory / "style.toml"
    path.write_text(text, encoding="utf-8")
    return FlameStyle.load(path)


def test_load_expands_single_color_list_to_gradient(tmp_path):
    assert load_flame_style(tmp_path, 'outer_colors = ["#ff0000"]').outer_colors == ((255, 0, 0),) * 5


def test_load_rejects_normalized_float_color(tmp_path):
    with pytest.raises(ValueError, match="0 to 255"):
        load_flame_style(tmp_path, "outer_colors = [[1.0, 0.0, 0.0]]")


@pytest.mark.parametrize(
    "text",
    [
        "reach =\N{NO-BREAK SPACE}2",
        "reach\N{NO-BREAK SPACE}= 2",
        "width = 1\r\n\N{NO-BREAK SPACE}reach = 2",
        "spark_life = [1,\N{NO-BREAK SPACE}2]",
        "reach = 2\N{NO-BREAK SPACE}",
    ],
)
def test_load_reports_non_ascii_whitespace(tmp_path, text):
    with pytest.raises(ValueError, match=r"(?i)no-break space"):
        load_flame_style(tmp_path, text)
