"""Following a group: membership and the auto zoom."""

import gc
import math
import weakref

import arcade
import pytest
from pytest import approx

from tests.helpers.cameras import PointTarget, create_camera, get_view_bounds
from tests.helpers.stepping import DT, simulate_seconds, step_frames
from thruster_gl.arcade import ShakeCamera


def create_sprite_list(*positions):
    sprites = arcade.SpriteList(lazy=True)
    sprites.extend(arcade.SpriteSolidColor(40, 40, *position) for position in positions)
    return sprites


@pytest.mark.parametrize(
    "settings", [{}, {"lead": 0.3, "dead_zone": (100, 100)}, {"bounds": (-3e3, 3e3, -3e3, 3e3)}]
)
def test_fit_keeps_separating_group_in_view(make_camera, settings):
    group = create_sprite_list((0, 0), (50, 0))
    first, second = group
    camera = make_camera(target=group, fit=(0.25, 1), **settings)
    for _ in range(120):
        first.center_x -= 22
        second.center_y += 12
        left, right, bottom, top = get_view_bounds(step_frames(camera, 1))
        assert all(left < sprite.left and sprite.right < right for sprite in group)
        assert all(bottom < sprite.bottom and sprite.top < top for sprite in group)
    assert 0.25 < camera.zoom < 0.5
    first.position = second.position = (0, 0)
    assert simulate_seconds(camera, 3).zoom == approx(1)
    first.position = (0, 2900)
    second.position = (0, -2900)
    assert simulate_seconds(camera, 3).zoom == approx(0.25)


def test_fit_accounts_for_camera_rotation(window):
    camera = create_camera(ShakeCamera, target=[(-900, 0), (900, 0)], fit=(0.1, 1), angle=90)
    assert simulate_seconds(camera, 3).zoom == approx(0.8 * 720 / 1800)


@pytest.mark.parametrize("make_group", [lambda sprites: sprites, list, tuple])
def test_group_drops_killed_members_and_camera_stops_when_empty(make_camera, make_group):
    sprites = create_sprite_list((100, 0), (1100, 300))
    first, second = sprites
    camera = simulate_seconds(make_camera(target=make_group(sprites), lead=0.3), 4)
    assert tuple(camera.position) == approx((600, 150))
    assert camera.zoom == 1
    second.kill()
    second.position = (math.nan, 0)
    position = simulate_seconds(camera, 0.5).position
    assert position[0] == approx(100 + 500 * math.exp(-3))
    first.kill()
    assert simulate_seconds(camera, 1).position == position
    sprites.append(first)
    assert simulate_seconds(camera, 4).position[0] == approx(100)


def test_group_respawning_far_away_cuts(make_camera):
    sprites = create_sprite_list((0, 0), (100, 0))
    camera = simulate_seconds(make_camera(target=sprites, lead=0.3), 3)
    sprites.clear()
    simulate_seconds(camera, 0.5)
    sprites.append(arcade.SpriteSolidColor(40, 40, 4000, 0))
    assert tuple(step_frames(camera, 1).position) == approx((4000, 0))


def test_group_does_not_keep_members_alive(camera):
    retained = PointTarget(100)
    discarded = PointTarget(500)
    discarded_reference = weakref.ref(discarded)
    camera.target = [retained, discarded]
    camera.update(DT)
    del discarded
    gc.collect()
    assert discarded_reference() is None
    assert simulate_seconds(camera, 4).position[0] == approx(100)
    assert camera.target == [retained]


def test_group_includes_members_added_later(make_camera):
    second = PointTarget(300)
    third = PointTarget(700)
    ships = {"first": PointTarget(100)}
    camera = step_frames(make_camera(target=ships.values()), 1)
    ships["second"] = second
    assert simulate_seconds(camera, 4).position[0] == approx(200)
    camera.target = [second]
    step_frames(camera, 1).target.append(third)
    assert simulate_seconds(camera, 4).position[0] == approx(500)
