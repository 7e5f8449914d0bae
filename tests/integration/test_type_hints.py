"""The type hints of fleets and their handles, as strict mypy applies them to a game's code."""

import pytest

from tests.helpers.type_checking import get_rejected_lines

PRELUDE = """
from dataclasses import replace
from typing import assert_type
import arcade, numpy as np
from thruster_gl import FlameStyle, Fleet, LiveSparks, Point, RemovedError, Thruster, bursts, styles, trails
from thruster_gl.arcade import AttachedThruster, ThrusterList
ship = arcade.Sprite()
ships = arcade.SpriteList[arcade.Sprite]()
flames = ThrusterList(seed=1)
attached = flames.attach(ship)
thruster = flames.add()
group = flames.add_many(np.zeros((9, 2)))
enemies = flames.attach_all(ships)
"""
VALID_LINES = """
assert_type(attached.heat, float)
assert_type(attached.position, Point)
assert_type(attached.aim, float | None)
assert_type(attached.offset, Point)
assert_type(thruster.thrusting, bool)
assert_type(thruster.style, FlameStyle | None)
assert_type(flames.sparks, LiveSparks)
assert_type(group[0], Thruster)
assert_type(flames.thrusters_of(ship), list[AttachedThruster])
print(group.heat.mean(), group.position[:, 0], group[2:].throttle.shape, flames.sparks.position.shape)
flames.attach(ship, heat=50, facing="right", offset=(0, -9), style="rocket", trail=trails.SMOKE, aim=None)
flames.attach(arcade.BasicSprite(ship.texture), color=arcade.color.RED, velocity=arcade.Vec2(1, 2))
flames.attach_all(ships, style=replace(styles.ION, reach=2), rarity="epic", color="#ff0000")
flames.add(ship.position, 1, heat=np.float32(5), shield_radius=None, trail="glow")
flames.add_many([(0, 0), (1, 1)], heat=[1, 2], style=[styles.ION, "rcs"], thrusting=np.ones(2, bool))
flames.burst(ship, 30, bursts.SHIELD, direction=(1, 0))
flames.burst(np.zeros((9, 2)), radius=np.ones(9), style="impact")
attached.heat += 1
attached.throttle = thruster.throttle = group.throttle = enemies.throttle = 0.5
attached.velocity = attached.radius = attached.color = attached.trail = attached.offset = None
attached.style = group.style = enemies.style = "ion"
thruster.position = ship.position
group.position = np.zeros((9, 2))
group.heat = [1.0] * 9
flames.update(0.1, wall_dt=None)
flames.alpha = 128.0
flames.visible = False
flames.pixel_size = 4
arcade.Scene().add_sprite_list("flames", sprite_list=flames.layer)
"""
INVALID_LINES = """
flames.attach(ship, heet=50)
flames.attach(ship, heat="hot")
flames.attach(ship, facing="north")
flames.attach(ship, position=(0, 0))
flames.attach(ship, style=trails.SMOKE)
flames.attach(ships)
flames.attach_all(ship)
flames.attach_all(ships, trail=styles.ION)
flames.add(heet=50)
flames.add(heat="hot")
flames.add(position=5)
flames.add(offset=(0, 0))
flames.add_many(np.zeros((9, 2)), heet=50)
flames.add_many(np.zeros((9, 2)), heat="hot")
flames.burst((0, 0), style=styles.ION)
flames.burst((0, 0), radius="big")
flames.update("soon")
flames.draw(pixelated=True)
flames.visable = False
Fleet().attach(ship)
ThrusterList(sead=1)
attached.heet = 50
attached.heat = "hot"
attached.heat = [1, 2]
attached.ideal_heat.upper()
attached.facing = "north"
attached.position = (0, 0)
attached.heading = 1
attached.thrusting = "yes"
thruster.velocity = None
thruster.offset = (0, 0)
group.heat = "hot"
group.heet = 50
enemies.heat = "hot"
enemies.heet = 50
flames.sparks.life = np.zeros(1)
replace(styles.ION, reech=2)
"""


@pytest.mark.slow
def test_strict_mypy_rejects_exactly_the_invalid_lines(tmp_path):
    rejected_lines = get_rejected_lines(PRELUDE + VALID_LINES + INVALID_LINES, tmp_path)
    assert rejected_lines == set(INVALID_LINES.strip().splitlines())
