"""The type hints of fleets, handles and cameras, as strict mypy applies them to a game's code."""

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
beam = flames.add_beam(ship, (0, 9), "plasma", 4, offset=(0, 36), color="#ff0000", duration=1)
from thruster_gl import Camera, shakes
from thruster_gl.arcade import ShakeCamera
standalone_camera = Camera(position=(0, 0), zoom=2, seed=1, size=(640, 480))
arcade_camera = ShakeCamera(arcade.LBWH(0, 0, 9, 9), position=ship.position, zoom=2, seed=1, scissor=None)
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
assert_type((beam.end_position, beam.width, beam.firing), tuple[Point, float, bool])
beam.source, beam.target, beam.color = (0, 0), ship, None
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
flames.add_beam(ship, ships)
flames.add_beam(ship, ship, styles.ION)
beam.end_position = Point(0, 0)
Camera(sise=(640, 480))
Camera(size=640)
ShakeCamera(zom=2)
ShakeCamera(seed="one")
ShakeCamera(scissor=5)
arcade_camera.activate(parallax="far")
"""
VALID_CAMERA_LINES = """
assert_type((camera.zoom, camera.lead, camera.shake_offset.x), tuple[float, float | None, float])
camera.target = ship
camera.target = ships
camera.target = [ship, ship]
camera.target = [(1, 2), (3.5, 4)]
camera.target = arcade.Camera2D().unproject((1, 2))
camera.target = np.zeros(2)
camera.target = camera.lead = camera.dead_zone = camera.bounds = camera.fit = None
camera.bounds = arcade.LRBT(0, 4000, 0, 2000)
camera.bounds = (0, 4000, 0, 2000)
camera.dead_zone, camera.fit = (200, 100), (0.25, 1)
camera.lead = camera.rumble = camera.follow_rate = camera.shake_scale = camera.zoom_scale = camera.zoom = 1
camera.pixel_snap = True
camera.position = ship.position
camera.shake(*shakes.hull_hit(0.3), direction=arcade.Vec2(1, 0), at=ship, reach=900, real_time=True)
camera.shake(shakes.BOSS_DEATH)
camera.zoom_pulse(1.2, 0.3, "ease_out")
camera.zoom_pulse(1.2, 0.3, lambda t: t * t)
"""
INVALID_CAMERA_LINES = """
camera.leed = 0.3
camera.lead = "far"
camera.dead_zone = 200
camera.bounds = (0, 4000)
camera.target = "ship"
camera.target = 5
camera.fit = True
camera.pixel_snap = "yes"
camera.rumble = None
camera.position = 5
camera.zoom = "2"
camera.zoom_factor = 2
camera.shake(8, 0.2, realtime=True)
camera.shake(8, 0.2, direction=90)
camera.zoom_pulse(1.2, 0.3, "ease_inn")
camera.update("soon")
print(camera.shake_ofset)
"""


def repeat_for_both_cameras(lines):
    return "".join(lines.replace("camera.", f"{prefix}_camera.") for prefix in ("standalone", "arcade"))


@pytest.mark.slow
def test_strict_mypy_rejects_exactly_the_invalid_lines(tmp_path):
    valid_source = PRELUDE + VALID_LINES + repeat_for_both_cameras(VALID_CAMERA_LINES)
    invalid_source = INVALID_LINES + repeat_for_both_cameras(INVALID_CAMERA_LINES)
    rejected_lines = get_rejected_lines(valid_source + invalid_source, tmp_path)
    assert rejected_lines == set(invalid_source.splitlines()) - {""}
