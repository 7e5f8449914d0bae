"""The cameras' type hints accept valid programs and reject invalid ones."""

import pytest

from tests.helpers.type_checking import get_rejected_lines

PRELUDE = """
from typing import assert_type
import arcade, numpy as np
from thruster_gl import Camera, shakes
from thruster_gl.arcade import ShakeCamera
ship, ships = arcade.Sprite(), arcade.SpriteList[arcade.Sprite]()
standalone_camera = Camera(position=(0, 0), zoom=2, seed=1, size=(640, 480))
arcade_camera = ShakeCamera(arcade.LBWH(0, 0, 9, 9), position=ship.position, zoom=2, seed=1, scissor=None)
"""
VALID_LINES = """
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
INVALID_LINES = """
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
INVALID_CONSTRUCTOR_LINES = """
Camera(sise=(640, 480))
Camera(size=640)
ShakeCamera(zom=2)
ShakeCamera(seed="one")
ShakeCamera(scissor=5)
arcade_camera.activate(parallax="far")
"""


def repeat_for_both_cameras(lines):
    return "".join(lines.replace("camera.", f"{prefix}_camera.") for prefix in ("standalone", "arcade"))


@pytest.mark.slow
def test_strict_mypy_rejects_exactly_the_invalid_lines(tmp_path):
    invalid_source = repeat_for_both_cameras(INVALID_LINES) + INVALID_CONSTRUCTOR_LINES
    source = PRELUDE + repeat_for_both_cameras(VALID_LINES) + invalid_source
    assert get_rejected_lines(source, tmp_path) == set(invalid_source.splitlines()) - {""}
