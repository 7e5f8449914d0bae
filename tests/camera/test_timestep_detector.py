"""A steady target and a smoothly scrolling background, under uneven frames and fixed timesteps."""

import cmath
import math

import arcade
import numpy as np
import pytest
from arcade.clock import GLOBAL_CLOCK, GLOBAL_FIXED_CLOCK
from pytest import approx

from tests.helpers.cameras import (
    FOLLOW_MODES,
    PointTarget,
    create_camera,
    follow_path,
    follow_positions,
    get_max_scroll_change,
    move_at_600,
)
from tests.helpers.stepping import DT
from thruster_gl import Camera
from thruster_gl.arcade import ShakeCamera

JUMP_STEPS = [0] * 5 + [speed * 1j for speed in range(19, -20, -1)] + [0] * 40


def make_time_steps(frame_rate, jitter, frame_count, seed=0):
    return (1 + jitter * np.random.default_rng(seed).uniform(-1, 1, frame_count)) / frame_rate


def follow_with_lerp(positions, time_steps):
    """Return the positions of a camera that only lerps toward the target, at the default `follow_rate`."""
    camera_positions = [0j]
    for position, dt in zip(positions, time_steps, strict=True):
        camera_positions.append(position + (camera_positions[-1] - position) * math.exp(-6 * dt))
    return np.array(camera_positions[1:])


def run_arcade_loop(camera, time_steps, on_fixed_update=None, on_update=None):
    """Drive the global clocks and the callbacks as a window does. Return the target and camera positions."""
    target_positions = []
    camera_positions = []
    for dt in time_steps.tolist():
        GLOBAL_CLOCK.tick(dt)
        while GLOBAL_FIXED_CLOCK.accumulated >= GLOBAL_FIXED_CLOCK.rate:
            GLOBAL_FIXED_CLOCK.tick(GLOBAL_FIXED_CLOCK.rate)
            if on_fixed_update:
                on_fixed_update()
        if on_update:
            on_update()
        camera.update(dt)
        target_positions.append(complex(*camera.target.position))
        camera_positions.append(complex(*camera.position))
    return np.array(target_positions), np.array(camera_positions)


@pytest.fixture
def arcade_camera(window):
    """A `ShakeCamera` with a target, and a fixed clock that is less than one tick behind the global clock."""
    while GLOBAL_FIXED_CLOCK.accumulated >= GLOBAL_FIXED_CLOCK.rate:
        GLOBAL_FIXED_CLOCK.tick(GLOBAL_FIXED_CLOCK.rate)
    GLOBAL_CLOCK.tick(GLOBAL_FIXED_CLOCK.rate * 0.9 - GLOBAL_FIXED_CLOCK.accumulated)
    return create_camera(ShakeCamera, target=PointTarget())


@pytest.mark.parametrize(("settings", "expected_offset"), FOLLOW_MODES)
@pytest.mark.parametrize(("tick_rate", "tolerance"), [(None, 0.1), (60, 1), (50, 2), (30, 2)])
def test_target_is_steady_under_uneven_frames(make_camera, settings, expected_offset, tick_rate, tolerance):
    time_steps = np.random.default_rng(0).choice([1 / 30, 1 / 60], 200)
    time_steps[150] = 0.1
    times, offsets = follow_path(make_camera(**settings), move_at_600, time_steps, tick_rate)
    assert np.abs(offsets[times > 2.5] - expected_offset).max() < tolerance


@pytest.mark.parametrize(("settings", "expected_offset"), FOLLOW_MODES)
@pytest.mark.parametrize("tick_rate", [30, 45, 50, 59, 60])
def test_fixed_timestep_target_is_steady(settings, expected_offset, tick_rate):
    rng = np.random.default_rng(tick_rate)
    for frame_rate, jitter in [(60, 0), (60, 0.1), (75, 0.02), (144, 0), (165, 0.1)]:
        time_steps = (1 + jitter * rng.uniform(-1, 1, 4 * frame_rate)) / frame_rate
        times, offsets = follow_path(create_camera(Camera, **settings), move_at_600, time_steps, tick_rate)
        assert np.ptp(offsets[times > 2].real) < 2
        assert offsets[-1] == approx(expected_offset, abs=2)


def test_circling_fixed_timestep_target_has_constant_lag(camera):
    times, offsets = follow_path(camera, lambda time: 400 * cmath.exp(1.5j * time) - 400, [1 / 144] * 500, 50)
    assert np.abs(offsets[times > 2]) == approx(600 / abs(6 + 1.5j), abs=1)


def test_target_that_ignores_dt_is_steady_through_long_frame(make_camera):
    ship = PointTarget()
    camera = make_camera(target=ship)
    time_steps = np.random.default_rng(0).normal(DT, 0.001, 300)
    time_steps[240] = 0.1
    offsets = []
    for frame_index, dt in enumerate(time_steps):
        ship.position = (10 * frame_index, 0)
        camera.update(dt)
        offsets.append(ship.position[0] - camera.position[0])
    assert np.ptp(offsets[180:]) < 2


@pytest.mark.parametrize("frame_rate", [144, 165])
def test_120_hz_target_is_steady_at_higher_frame_rates(camera, frame_rate):
    times, offsets = follow_path(camera, move_at_600, make_time_steps(frame_rate, 0.1, 600), 120)
    assert offsets[times > 2] == approx(100, abs=1)


@pytest.mark.parametrize(("frame_rate", "jitter"), [(60, 0), (60, 0.02), (60, 0.1), (75, 0), (100, 0.02)])
@pytest.mark.parametrize("ticks_per_leg", [37, 60])
@pytest.mark.parametrize("tick_step", [7.5, 3 - 4j])
def test_scroll_is_as_smooth_as_lerp_when_ticks_outnumber_frames(
    make_camera, frame_rate, jitter, ticks_per_leg, tick_step
):
    time_steps = make_time_steps(frame_rate, jitter, 300)
    tick_positions = np.cumsum([0, *([tick_step] * ticks_per_leg + [-tick_step] * ticks_per_leg) * 10])
    positions = tick_positions[(np.cumsum(time_steps) * 120 + 1e-9).astype(int)]
    lerp_change = get_max_scroll_change(follow_with_lerp(positions, time_steps))
    assert get_max_scroll_change(follow_positions(make_camera(), positions, time_steps)) < 1.1 * lerp_change


@pytest.mark.parametrize("frame_rate", [30, 60, 144])
@pytest.mark.parametrize(
    "steps",
    [
        pytest.param(JUMP_STEPS * 3, id="standing jumps"),
        pytest.param([5] * 60 + JUMP_STEPS + [-5] * 60 + [0] * 30, id="walk and jump"),
        pytest.param(([8] * 30 + [0] + [-8] * 30 + [0]) * 4, id="reversals"),
        pytest.param([8] * 40 + [0] + [8] * 70 + [0] * 40, id="one still frame"),
        pytest.param(([8] * 20 + [0] * 3) * 8, id="key taps"),
        pytest.param([4] * 60 + [8] * 60 + [4] * 60, id="sprint"),
    ],
)
def test_scroll_is_as_smooth_as_lerp_for_target_moved_every_update(make_camera, frame_rate, steps):
    positions = np.cumsum(steps) * 60 / frame_rate
    time_steps = [1 / frame_rate] * len(steps)
    lerp_change = get_max_scroll_change(follow_with_lerp(positions, time_steps))
    camera = make_camera(zoom=0.8)
    assert get_max_scroll_change(follow_positions(camera, positions, time_steps)) < 1.1 * lerp_change


@pytest.mark.parametrize(("frame_rate", "jitter"), [(60, 0), (60, 0.1), (144, 0.05)])
def test_platformer_jump_scrolls_as_smoothly_as_lerp(arcade_camera, frame_rate, jitter):
    player = arcade.SpriteSolidColor(40, 60, 0, 0)
    floor = arcade.SpriteList(lazy=True)
    floor.append(arcade.SpriteSolidColor(400, 20, 0, -40))
    engine = arcade.PhysicsEnginePlatformer(player, walls=floor, gravity_constant=1)
    arcade_camera.target = player

    def jump_repeatedly():
        if engine.can_jump(1) and abs(arcade_camera.position[1]) < 5:
            player.change_y = 20
        engine.update()

    time_steps = make_time_steps(frame_rate, jitter, 300)
    positions, camera_positions = run_arcade_loop(arcade_camera, time_steps, on_update=jump_repeatedly)
    assert positions.imag.max() > 180
    lerp_change = get_max_scroll_change(follow_with_lerp(positions, time_steps))
    assert get_max_scroll_change(camera_positions) < 1.1 * lerp_change


@pytest.mark.parametrize(("frame_rate", "jitter"), [(60, 0.01), (60, 0.1), (60.1, 0), (75, 0.02), (144, 0.1)])
@pytest.mark.parametrize("seed", range(3))
def test_fixed_clock_target_has_exact_lag_while_accelerating(arcade_camera, frame_rate, jitter, seed):
    ship = arcade_camera.target
    tick_positions = [0.0]

    def move_ship():
        tick_positions.append(tick_positions[-1] + 8 + 3 * math.sin(len(tick_positions) / 20))
        ship.position = (tick_positions[-1], 0)

    time_steps = make_time_steps(frame_rate, jitter, round(12 * frame_rate), seed)
    positions, camera_positions = run_arcade_loop(arcade_camera, time_steps, on_fixed_update=move_ship)
    updated_every_tick = follow_positions(create_camera(Camera), tick_positions)
    expected = np.interp(positions.real, tick_positions, updated_every_tick.real)
    assert np.abs(camera_positions - expected)[np.cumsum(time_steps) > 1].max() < 1


def test_fixed_clock_target_that_stops_does_not_freeze_camera(arcade_camera):
    ship = arcade_camera.target

    def move_ship():
        ship.position = (min(ship.position[0] + 10, 600), 0)

    positions, camera_positions = run_arcade_loop(arcade_camera, np.full(300, 1 / 144), move_ship)
    stop_index = np.argmax(positions.real == 600)
    assert np.diff(camera_positions.real)[stop_index + 3 :].min() > 0


def test_update_in_fixed_update_is_independent_of_frame_times(arcade_camera):
    ship = arcade_camera.target
    tick_positions = []
    camera_positions = []
    for dt in make_time_steps(75, 0.2, 200).tolist():
        GLOBAL_CLOCK.tick(dt)
        while GLOBAL_FIXED_CLOCK.accumulated >= GLOBAL_FIXED_CLOCK.rate:
            GLOBAL_FIXED_CLOCK.tick(GLOBAL_FIXED_CLOCK.rate)
            tick_positions.append(100 * math.sin(len(tick_positions) / 10))
            ship.position = (tick_positions[-1], 0)
            arcade_camera.update(GLOBAL_FIXED_CLOCK.rate)
            camera_positions.append(complex(*arcade_camera.position))
    assert camera_positions == approx(follow_positions(create_camera(Camera), tick_positions), abs=1e-9)
