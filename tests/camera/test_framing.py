"""The primary target stays in view, and the limit is approached smoothly."""

import cmath
import math

import arcade
import numpy as np
import pytest
from pytest import approx

from tests.helpers.cameras import (
    PointTarget,
    create_camera,
    follow_path,
    follow_positions,
    get_max_scroll_change,
    get_view_bounds,
    get_view_coordinates,
)
from tests.helpers.stepping import DT, simulate_seconds, step_frames
from thruster_gl import Camera
from thruster_gl.arcade import ShakeCamera


def get_edge_fraction(camera, target):
    """Return the target's distance from the view's center, as a fraction of the distance to the edge."""
    return np.abs(get_view_coordinates(camera, complex(*target.position))).max()


def move_target(target, step):
    target.position = (target.position[0] + step.real, target.position[1] + step.imag)


@pytest.mark.parametrize(
    ("settings", "steps"),
    [
        pytest.param({"lead": 0.3}, [1300 * DT] * 150, id="lookahead"),
        pytest.param({"lead": 0.3}, [5] * 60 + [100] * 3 + [5] * 60, id="dash"),
        pytest.param({"zoom": 4}, [600 * DT] * 150, id="lag"),
        pytest.param({}, [0] * 5 + [1200] + [0] * 30, id="teleport"),
        pytest.param({"dead_zone": (2000, 2000)}, [10] * 150, id="dead zone"),
        pytest.param({"follow_rate": 0.5}, [10] * 150, id="slow"),
    ],
)
@pytest.mark.parametrize("direction", [1, 1j, cmath.rect(1, 4)])
def test_target_stays_in_view(make_camera, settings, steps, direction):
    ship = PointTarget()
    camera = make_camera(target=ship, **settings)
    for step in steps:
        move_target(ship, step * direction)
        assert get_edge_fraction(step_frames(camera, 1), ship) < 0.951


@pytest.mark.parametrize("seed", range(8))
def test_primary_target_stays_in_view_under_random_motion_and_settings(make_camera, seed):
    rng = np.random.default_rng(seed)
    ships = [PointTarget(), PointTarget(50, 50)]
    camera = make_camera(target=ships if seed % 2 else ships[0], bounds=(-9e3, 9e3, -6e3, 6e3))
    is_arcade = isinstance(camera, ShakeCamera)
    if is_arcade and seed % 4 > 1:
        camera.projection = arcade.LRBT(-300, 980, -200, 520)
    step_frames(camera, 1)
    for frame_index in range(400):
        if frame_index % 20 == 0:
            velocities = rng.normal(0, rng.choice([0, 300, 3000]), (2, 2)) @ [1, 1j]
            camera.lead = rng.choice([None, 0, 0.3, 2])
            camera.dead_zone = rng.uniform(0, 1500, 2) if rng.random() < 0.3 else None
            camera.follow_rate = 10 ** rng.uniform(-0.5, 1.5)
            camera.fit = (rng.uniform(0.3, 1), 2) if seed >= 4 else None
            camera.zoom = rng.uniform(0.5, 5)
            if is_arcade:
                camera.angle = rng.uniform(0, 360)
        dt = rng.choice([1 / 144, DT, 0.1])
        for ship, velocity in zip(ships, velocities, strict=True):
            move_target(ship, velocity * dt + (rng.normal(0, 600) if rng.random() < 0.03 else 0))
            ship.position = tuple(np.clip(ship.position, -3000, 3000))
        camera.update(dt)
        assert get_edge_fraction(camera, ships[0]) < 0.951


@pytest.mark.parametrize(
    ("settings", "speed"), [({"zoom": 4}, 600), ({"lead": 0.3}, 1300), ({"lead": 1}, 700)]
)
@pytest.mark.parametrize("direction", [1j, -1j])
def test_limit_is_approached_smoothly(make_camera, settings, speed, direction):
    camera = make_camera(**settings)
    positions = np.cumsum(np.minimum(np.arange(240) / 15, 1) * speed * DT) * direction
    camera_positions = follow_positions(camera, positions)
    assert abs(positions[-1] - camera_positions[-1]) * camera.zoom > 320
    assert get_max_scroll_change(camera_positions) * camera.zoom < 4


def test_limit_does_not_change_steady_offset_inside_it(make_camera):
    _, offsets = follow_path(make_camera(zoom=3), lambda time: 600j * time, [DT] * 400)
    assert offsets[-1] == approx(100j, abs=0.01)


def test_limit_allows_free_motion_in_large_dead_zone(make_camera):
    camera = make_camera(dead_zone=(1000, 600))
    follow_path(camera, lambda time: 499 * math.sin(2 * time) + 299j * math.sin(3 * time), [DT] * 240)
    assert tuple(camera.position) == (0, 0)


def test_whole_sprite_stays_in_view(make_camera):
    sprite = arcade.SpriteSolidColor(96, 128)
    camera = make_camera(target=sprite, zoom=2)
    for _ in range(90):
        sprite.center_y -= 25
        _, _, bottom, _ = get_view_bounds(step_frames(camera, 1))
        assert sprite.bottom > bottom


def test_point_assigned_every_frame_stays_in_view(make_camera):
    ship = PointTarget()
    camera = make_camera(zoom=4)
    for _ in range(120):
        move_target(ship, 10j)
        camera.target = ship.position
        assert get_edge_fraction(step_frames(camera, 1), ship) < 0.951


def test_pan_reaches_target_that_outruns_follow_rate(make_camera):
    camera = step_frames(make_camera(target=PointTarget()), 1)
    camera.target = ship = PointTarget(3000)
    for _ in range(120):
        move_target(ship, 100)
        camera.update(DT)
    assert get_edge_fraction(camera, ship) < 0.951


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"fit": (0.5, 1)},
        {"fit": (0.5, 1), "lead": 0.3},
        {"fit": (0.1, 1), "bounds": (-900, 9e3, -700, 700)},
    ],
)
@pytest.mark.parametrize("boss_joins_later", [False, True])
def test_first_member_stays_in_view_when_group_does_not_fit(make_camera, settings, boss_joins_later):
    player = PointTarget()
    boss = PointTarget(6000 if boss_joins_later else 100)
    group = [player] if boss_joins_later else [player, boss]
    camera = step_frames(make_camera(target=group, **settings), 5)
    group[1:] = [boss]
    for frame_index in range(180):
        move_target(player, 8 * math.sin(frame_index / 10))
        boss.position = (min(boss.position[0] + 40, 6000), 0)
        assert get_edge_fraction(step_frames(camera, 1), player) < 0.951
    assert get_edge_fraction(camera, boss) > 1
    assert camera.position[0] > player.position[0] + 300


@pytest.mark.parametrize(
    ("start_positions", "velocities"),
    [
        pytest.param((1500 + 700j, 1600 + 700j), (0, 600), id="along the floor"),
        pytest.param((900 + 2000j, 900 + 2100j), (0, 400j), id="along the wall"),
        pytest.param((2600 + 2000j, 2700 + 2000j), (-600, 0), id="toward the wall"),
        pytest.param((300 + 300j, 400 + 400j), (0, 600 + 300j), id="out of a corner"),
        pytest.param((2000 + 600j, 2100 + 600j), (-450, 450), id="symmetric"),
    ],
)
def test_fit_near_bounds_scrolls_smoothly(start_positions, velocities):
    ships = [PointTarget(position.real, position.imag) for position in start_positions]
    camera = create_camera(Camera, target=ships, fit=(0.25, 1), bounds=(0, 8000, 0, 4000))
    simulate_seconds(camera, 3)
    camera_positions = []
    for frame_index in range(330):
        for ship, velocity in zip(ships, velocities, strict=True):
            move_target(ship, velocity * DT if frame_index < 240 else 0)
        camera_positions.append(complex(*step_frames(camera, 1).position))
        assert max(get_edge_fraction(camera, ship) for ship in ships) < 1
    assert get_max_scroll_change(camera_positions) < 1.2  # a lerp after a target at this speed gives 1
