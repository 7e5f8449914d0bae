"""Slow motion, pauses and reversal of Arcade's global clock."""

import time

import pytest
from arcade.clock import GLOBAL_CLOCK
from pytest import approx

from tests.helpers.cameras import create_camera
from tests.helpers.stepping import DT
from thruster_gl.arcade import ShakeCamera


@pytest.fixture
def camera(window):
    """A `ShakeCamera`. The global clock's speed is restored afterward."""
    yield create_camera(ShakeCamera)
    GLOBAL_CLOCK.set_tick_speed(1)
    GLOBAL_CLOCK.tick(0)


def run_frame(camera, new_speed=None, dt=DT):
    """Tick the clock as a window does, then optionally change its speed as `on_update` may."""
    GLOBAL_CLOCK.tick(dt)
    if new_speed is not None:
        GLOBAL_CLOCK.set_tick_speed(new_speed)
    camera.update(GLOBAL_CLOCK.delta_time)


def test_wall_dt_defaults_to_unscaled_time(camera):
    camera.zoom_pulse(2, 100)
    GLOBAL_CLOCK.set_tick_speed(0.25)
    camera.update(1)
    assert camera.zoom_factor == approx(1.96)
    GLOBAL_CLOCK.set_tick_speed(0)
    time.sleep(0.05)
    camera.update(0)
    assert camera.zoom_factor < 1.9596


@pytest.mark.parametrize("dt", [1 / 30, 1 / 144])
@pytest.mark.parametrize(("old_speed", "new_speed"), [(1, 0.05), (0.05, 1), (1, 4), (0.5, 0.05)])
@pytest.mark.parametrize("changes_before_tick", [True, False])
def test_zoom_pulse_duration_is_unaffected_by_speed_change(
    camera, dt, old_speed, new_speed, changes_before_tick
):
    GLOBAL_CLOCK.set_tick_speed(old_speed)
    for _ in range(3):
        run_frame(camera, dt=dt)
    camera.zoom_pulse(1.2, 0.3)
    if changes_before_tick:  # as in on_key_press
        GLOBAL_CLOCK.set_tick_speed(new_speed)
    for frame_count in range(1, 6):
        run_frame(camera, new_speed, dt)
        assert camera.zoom_factor == approx(1.2 - 0.2 * frame_count * dt / 0.3)


def test_camera_freezes_while_clock_is_reversed(camera):
    camera.target = (500, 0)
    camera.rumble = 2
    camera.shake(9, 1, real_time=True)
    camera.zoom_pulse(2, 1)
    run_frame(camera, new_speed=-1)
    frozen_state = (camera.position, camera.shake_offset, camera.zoom_factor)
    for new_speed in (-1, -0.5, 1):
        run_frame(camera, new_speed)
        assert (camera.position, camera.shake_offset, camera.zoom_factor) == frozen_state
    with pytest.raises(ValueError, match=r"dt.*-0\.1"):
        camera.update(-0.1)
    run_frame(camera)
    assert camera.zoom_factor == approx(2 - 2 * DT)


@pytest.mark.parametrize(("real_time", "distinct_offset_count", "magnitude"), [(True, 6, 4), (False, 1, 8)])
def test_only_real_time_shake_advances_during_hit_stop(
    make_camera, real_time, distinct_offset_count, magnitude
):
    camera = make_camera()
    camera.shake(8, 0.2, real_time=real_time)
    offsets = set()
    for _ in range(6):
        camera.update(0, DT)
        offsets.add(camera.shake_offset)
    assert len(offsets) == distinct_offset_count
    assert camera.shake_magnitude == approx(magnitude)


def test_wall_dt_defaults_to_frame_time_during_hit_stop(camera):
    camera.shake(8, 0.2, real_time=True)
    for _ in range(6):
        GLOBAL_CLOCK.tick(DT)
        camera.update(0)
    assert camera.shake_magnitude == approx(4)
    run_frame(camera, new_speed=0)
    previous_magnitude = camera.shake_magnitude
    run_frame(camera)
    assert camera.shake_magnitude < previous_magnitude
