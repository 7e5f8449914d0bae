"""`ThrusterList.attach_layout`."""

from dataclasses import replace

import pytest

from tests.helpers.arcade_setup import arcade
from tests.helpers.subprocesses import DATA_DIRECTORY
from thruster_gl import NozzleLayout, styles, trails
from thruster_gl.arcade import AttachedGroup, ThrusterList

LAYOUT = NozzleLayout.load(DATA_DIRECTORY / "layout_files/every_key_v1.toml")


def create_ship():
    image = ":resources:images/space_shooter/playerShip1_orange.png"
    return arcade.Sprite(image, scale=2, center_x=100, center_y=50, angle=90)


def create_ship_list():
    ships = arcade.SpriteList(lazy=True)
    ships.extend([create_ship(), create_ship()])
    return ships


def test_attach_layout_returns_thrusters_by_name():
    ship = create_ship()
    flames = ThrusterList()
    engines = flames.attach_layout(ship, LAYOUT)
    assert list(engines) == ["main", "from_files", "smoke_only", "nozzle_4"]
    assert list(engines.values()) == flames.thrusters_of(ship)
    main = engines["main"]
    assert main.position == pytest.approx((100 + 2 * 17.5, 50 + 2 * 24))
    assert main.facing == "right"
    assert main.angle == -12.5
    assert main.size == 0.5
    assert main.style == styles.ION
    assert main.trail == trails.GLOW
    assert engines["smoke_only"].style is None


def test_attach_layout_defaults_match_attach():
    ship = create_ship()
    flames = ThrusterList()
    actual = flames.attach_layout(ship, LAYOUT)["nozzle_4"]
    expected = flames.attach(ship, facing="right")
    for name in ("position", "heading", "radius", "shield_radius", "style", "trail"):
        assert getattr(actual, name) == getattr(expected, name), name


def test_attach_layout_options_apply_to_every_nozzle():
    ship = create_ship()
    flames = ThrusterList()
    engines = flames.attach_layout(ship, LAYOUT, heat=70, style="rocket")
    assert {(engine.heat, engine.style) for engine in engines.values()} == {(70, styles.ROCKET)}


def test_attach_layout_to_list_returns_groups():
    ships = create_ship_list()
    flames = ThrusterList()
    groups = flames.attach_layout(ships, LAYOUT)
    assert isinstance(groups["main"], AttachedGroup)
    ships.append(create_ship())
    flames.update(1 / 60)
    assert len(flames) == 3 * len(LAYOUT.nozzles)
    assert flames.thrusters_of(ships[2])[0].offset == (-24, 17.5)


@pytest.mark.parametrize("create_target", [create_ship, create_ship_list])
def test_attach_layout_rolls_back_on_error(create_target):
    target = create_target()
    other_ship = create_ship()
    flames = ThrusterList()
    existing = flames.attach(other_ship)
    invalid_nozzle = replace(LAYOUT.nozzles[0], name="invalid", size=-1)
    with pytest.raises(ValueError, match="size"):
        flames.attach_layout(target, replace(LAYOUT, nozzles=(*LAYOUT.nozzles, invalid_nozzle)))
    flames.update(1 / 60)
    assert len(flames) == 1
    assert existing.alive


@pytest.mark.parametrize("layout", [LAYOUT, NozzleLayout()], ids=["full", "empty"])
def test_attach_layout_rejects_invalid_target(layout):
    with pytest.raises(ValueError, match=r"sprites must be an arcade\.Sprite or"):
        ThrusterList().attach_layout([create_ship()], layout)


def test_attach_layout_rejects_path():
    with pytest.raises(ValueError, match=r"layout must be .*NozzleLayout\.load"):
        ThrusterList().attach_layout(create_ship(), "fighter.toml")
