"""Following one target: smoothing, cuts, lookahead and the dead zone."""

import math

import arcade
import numpy as np
import pytest
from pytest import approx

from tests.helpers.cameras import (
    FOLLOW_MODES,
    PointTarget,
    create_camera,
    follow_path,
    follow_positions,
    move_at_600,
)
from tests.helpers.stepping import DT, simulate_seconds, step_frames
from thruster_gl import Camera

FOLLOW_SETTINGS = [settings for settings, _ in FOLLOW_MODES]


@pytest.mark.parametrize("target", [(100, -50), arcade.Vec3(100, -50, 0), PointTarget(100, -50)])
def test_follow_rate_closes_gap_exponentially(camera, target):
    camera.target = target
    expected_position = np.array([100, -50]) * (1 - math.exp(-6 * 0.25))
    assert tuple(simulate_seconds(camera, 0.25).position) == approx(expected_position)
    camera.follow_rate = 2
    assert simulate_seconds(camera, 1).position[0] == approx(100 * (1 - math.exp(-1.5 - 2)))


@pytest.mark.parametrize(("settings", "moving_offset"), [*FOLLOW_MODES, ({"lead": 0}, 0)])
def test_start_and_stop_do_not_overshoot(make_camera, settings, moving_offset):
    camera = make_camera(**settings)
    times, offsets = follow_path(camera, lambda time: 600 * min(max(time - 0.5, 0), 3), [DT] * 400)
    resting_offset = 100 if "dead_zone" in settings else 0
    starting_offsets = offsets[times < 3.51].real
    stopping_offsets = offsets[times > 3.49].real
    assert starting_offsets[-1] == approx(moving_offset, abs=0.01)
    assert stopping_offsets[-1] == approx(resting_offset, abs=0.01)
    assert np.abs(np.diff(starting_offsets)).sum() == approx(abs(moving_offset), abs=0.1)
    assert np.abs(np.diff(stopping_offsets)).sum() == approx(abs(moving_offset - resting_offset), abs=0.1)


@pytest.mark.parametrize("settings", [*FOLLOW_SETTINGS, {"lead": 0.3, "dead_zone": (200, 100)}])
def test_camera_crosses_bounded_level_smoothly(make_camera, settings):
    camera = make_camera(bounds=(-100, 4000, -999, 999), **settings)
    times, offsets = follow_path(camera, lambda time: min(move_at_600(time), 3900), [DT] * 500)
    camera_positions = np.minimum(move_at_600(times), 3900) - offsets.real
    assert camera_positions[0] == approx(540, abs=0.1)
    assert camera_positions[-1] == approx(3360, abs=0.1)
    assert np.diff(camera_positions).min() >= 0
    assert np.abs(np.diff(camera_positions, 2)).max() < 2.5  # an instant start or stop would be 10


@pytest.mark.parametrize("settings", FOLLOW_SETTINGS)
@pytest.mark.parametrize("teleport", [-4000, 800j])
def test_cut_keeps_screen_position_of_wrapping_target(make_camera, settings, teleport):
    camera = make_camera(**settings)
    times, offsets = follow_path(camera, lambda time: 600 * time + (teleport if time > 3 else 0), [DT] * 240)
    assert offsets[times > 2.5] == approx(offsets[-1], abs=0.5)


@pytest.mark.parametrize(("pan_distance", "expected_offset"), [(300, 300 * math.exp(-0.1)), (4000, 608)])
def test_cut_during_pan_keeps_screen_position_within_safe_area(make_camera, pan_distance, expected_offset):
    camera = step_frames(make_camera(target=PointTarget()), 1)
    camera.target = ship = PointTarget(pan_distance)
    camera.update(DT)
    ship.position = (pan_distance + 5000, 0)
    assert ship.position[0] - step_frames(camera, 1).position[0] == approx(expected_offset)


@pytest.mark.parametrize(("zoom", "expected_x"), [(0.5, 700 * -math.expm1(-0.1)), (1, 700)])
def test_cut_threshold_depends_on_view_size(make_camera, zoom, expected_x):
    ship = PointTarget()
    camera = simulate_seconds(make_camera(zoom=zoom, target=ship), 0.1)
    ship.position = (700, 0)
    assert step_frames(camera, 1).position[0] == approx(expected_x)


def test_teleport_before_first_update_cuts(make_camera):
    ship = PointTarget()
    camera = make_camera(target=ship)
    ship.position = (4000, 0)
    assert tuple(step_frames(camera, 1).position) == approx((4000, 0))


def test_short_teleport_pans_and_adds_no_lookahead(make_camera):
    camera = make_camera(lead=0.3)
    times, offsets = follow_path(camera, lambda time: 600 * time + (500 if time > 3 else 0), [DT] * 330)
    assert offsets[times > 2.9].real.max() > 250
    assert offsets[times > 2.9].real.min() == approx(-180, abs=0.1)


@pytest.mark.parametrize("lead", [None, 0.3])
@pytest.mark.parametrize(
    ("old_target", "new_target"),
    [(PointTarget(), PointTarget(4000)), ((0, 0), (4000, 0)), (PointTarget(), [PointTarget(4000)])],
)
def test_changing_target_pans(make_camera, lead, old_target, new_target):
    camera = simulate_seconds(make_camera(lead=lead, target=old_target), 0.1)
    camera.target = new_target
    assert simulate_seconds(camera, 0.5).position[0] == approx(4000 * -math.expm1(-3))


def test_lead_settles_ahead_of_target_and_freezes_at_zero_dt(make_camera):
    camera = make_camera(lead=0.3)
    _, offsets = follow_path(camera, lambda time: (1200 + 500j) * time, [DT] * 180)
    assert offsets[-1] == approx(-360 - 150j, abs=0.1)
    position = camera.position
    camera.update(0, 1)
    assert camera.position == position


@pytest.mark.parametrize("lead", [None, 0.3])
def test_dead_zone_ignores_motion_inside_it(make_camera, lead):
    camera = make_camera(dead_zone=(200, 100), lead=lead, zoom=2)
    follow_path(camera, lambda time: 99 * math.sin(5 * time) + 49j * math.sin(7 * time), [DT] * 120)
    assert tuple(camera.position) == (0, 0)
    camera.target = (30, -250)
    assert tuple(simulate_seconds(camera, 3).position) == approx((0, -200), abs=0.01)


@pytest.mark.parametrize("lead", [None, 0, 0.3])
@pytest.mark.parametrize("frame_rate", [30, 60, 144])
@pytest.mark.parametrize("velocity", [0, 600, -300j])
@pytest.mark.parametrize("teleport", [60, -60, 45j, 150 + 100j])
def test_short_teleport_decays_at_follow_rate(lead, frame_rate, velocity, teleport):
    times = np.arange(4 * frame_rate) / frame_rate
    time_steps = [1 / frame_rate] * len(times)
    is_after = times >= 3
    steady_path = velocity * times
    steady_scroll = follow_positions(create_camera(Camera, lead=lead), steady_path, time_steps)
    path = steady_path + np.where(is_after, teleport, 0)
    scroll = follow_positions(create_camera(Camera, lead=lead), path, time_steps)
    expected_pan = teleport * -np.expm1(-6 * (times[is_after] - 3 + 1 / frame_rate))
    assert (scroll - steady_scroll)[is_after] == approx(expected_pan, abs=0.01)


@pytest.mark.parametrize("lead", [None, 0.3])
def test_network_updates_scroll_smoothly(make_camera, lead):
    path = 60.0 * (np.arange(300) // 6)
    scroll = np.diff(follow_positions(make_camera(lead=lead), path).real)[120:]
    assert scroll.min() > 5
    assert scroll.max() < 15


@pytest.mark.parametrize("settings", FOLLOW_SETTINGS)
@pytest.mark.parametrize("position", [(5000, 3000), (0, -400), (700, 0)])
@pytest.mark.parametrize("dt", [0, DT])
def test_first_update_cuts_to_first_target_if_out_of_view(make_camera, settings, position, dt):
    camera = step_frames(make_camera(**settings), 3)
    camera.target = PointTarget(*position)
    assert tuple(step_frames(camera, 1, dt).position) == approx(position)
    assert tuple(step_frames(camera, 30).position) == approx(position)


def test_first_update_fits_group_that_is_out_of_view(make_camera):
    camera = step_frames(make_camera(target=[(0, 0), (2048, 0)], fit=(0.25, 1)), 1)
    assert tuple(camera.position) == approx((1024, 0))
    assert camera.zoom == approx(0.5)


def test_target_assigned_after_none_pans(make_camera):
    camera = step_frames(make_camera(target=PointTarget()), 1)
    camera.target = None
    step_frames(camera, 5).target = PointTarget(4000)
    assert simulate_seconds(camera, 0.5).position[0] == approx(4000 * -math.expm1(-3))


@pytest.mark.parametrize("settings", [*FOLLOW_SETTINGS, {"lead": 0}, {"follow_rate": 2}])
@pytest.mark.parametrize("velocity", [600, -900j, 40])
@pytest.mark.parametrize("respawn_offset", [-3000, 200j, 0])
@pytest.mark.parametrize("delay_frames", [0, 1])
def test_assigning_position_discards_velocity(make_camera, settings, velocity, respawn_offset, delay_frames):
    camera = make_camera(**settings)
    follow_path(camera, lambda time: velocity * time, [DT] * 120)
    ship = camera.target
    ship.position = (ship.position[0] + respawn_offset.real, ship.position[1] + respawn_offset.imag)
    step_frames(camera, delay_frames)
    camera.position = ship.position
    for _ in range(30):
        assert tuple(step_frames(camera, 1).position) == approx(ship.position, abs=1e-6)


def test_assigning_distant_position_pans_back_to_target(make_camera):
    camera = step_frames(make_camera(target=PointTarget()), 5)
    camera.position = (4000, 0)
    assert simulate_seconds(camera, 0.5).position[0] == approx(4000 * math.exp(-3))


@pytest.mark.parametrize(("settings", "expected_offset"), FOLLOW_MODES)
def test_rounding_position_every_frame_keeps_velocity(make_camera, settings, expected_offset):
    ship = PointTarget()
    camera = make_camera(target=ship, **settings)
    for frame_index in range(180):
        ship.position = (10 * frame_index + 0.3, 0)
        camera.position = (round(step_frames(camera, 1).position[0]), 0)
    assert ship.position[0] - camera.position[0] == approx(expected_offset, abs=6)


@pytest.mark.parametrize(("settings", "expected_offset"), FOLLOW_MODES)
def test_shifting_target_and_camera_together_keeps_velocity(make_camera, settings, expected_offset):
    camera = make_camera(**settings)
    follow_path(camera, move_at_600, [DT] * 180)
    ship = camera.target
    ship.position = (ship.position[0] - 5000, 0)
    camera.position = (camera.position[0] - 5000, 0)
    for _ in range(30):
        ship.position = (ship.position[0] + 10, 0)
        assert ship.position[0] - step_frames(camera, 1).position[0] == approx(expected_offset, abs=0.1)


def test_enabling_follow_rate_pans(make_camera):
    ship = PointTarget()
    camera = step_frames(make_camera(target=ship), 5)
    camera.follow_rate = 0
    ship.position = (4000, 0)
    assert tuple(step_frames(camera, 5).position) == (0, 0)
    camera.follow_rate = 6
    assert simulate_seconds(camera, 0.5).position[0] == approx(4000 * -math.expm1(-3))


@pytest.mark.parametrize("settings", FOLLOW_SETTINGS)
def test_assigning_position_with_new_target_discards_velocity(make_camera, settings):
    camera = make_camera(**settings)
    follow_path(camera, move_at_600, [DT] * 120)
    camera.target = PointTarget(-3000, 200)
    camera.position = (-3000, 200)
    for _ in range(30):
        assert tuple(step_frames(camera, 1).position) == approx((-3000, 200), abs=1e-6)
