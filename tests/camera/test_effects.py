"""Screen shake, rumble and zoom pulses."""

import math

import numpy as np
import pytest
from pytest import approx

from tests.helpers.cameras import get_view_corners
from tests.helpers.stepping import DT, simulate_seconds, step_frames
from thruster_gl import shakes


def record_shake_offsets(camera, frame_count, dt=DT):
    return np.array([step_frames(camera, 1, dt).shake_offset for _ in range(frame_count)])


def test_shake_presets_have_documented_values():
    assert shakes.SHIELD_BREAK == (11, 0.45)
    assert shakes.BOSS_DEATH == (24, 0.8)
    assert shakes.shield_hit(0.5) == approx((6.5, 0.24))
    assert shakes.hull_hit(0.25) == approx((8, 0.3))
    assert shakes.impact_telegraph(3) == (3, 0.15)
    assert shakes.hard_brake(7) == (7, 0.2)
    assert shakes.overheat(6, 0.5) == shakes.Shake(amp=3, dur=0.08)


def test_shake_presets_clamp_fraction():
    assert shakes.hull_hit(3) == shakes.hull_hit(1)
    assert shakes.hull_hit(-0.01) == shakes.hull_hit(0)


def test_shake_matches_reference_model_for_random_calls(camera):
    rng = np.random.default_rng(0)
    amplitude = remaining_time = 0
    duration = 1
    for _ in range(1000):
        new_amplitude = rng.uniform(0, 20)
        new_duration = rng.uniform(0, 1)
        is_stronger = new_amplitude * new_duration > amplitude * remaining_time
        assert camera.shake(new_amplitude, new_duration) == is_stronger
        if is_stronger:
            amplitude = new_amplitude
            duration = remaining_time = new_duration
        dt, wall_dt = rng.uniform(0.001, 0.3, 2)
        camera.update(dt, wall_dt)
        remaining_time = max(remaining_time - dt, 0)
        assert camera.shake_magnitude == approx(amplitude * remaining_time / duration)
        assert max(map(abs, camera.shake_offset)) <= camera.shake_magnitude


def test_shake_rejects_empty_and_equally_strong_shakes(camera):
    assert not camera.shake(9, 0)
    assert not camera.shake(0, 9)
    assert camera.shake(4, 1)
    assert not camera.shake(8, 0.5)


def test_shake_offset_is_uniform_white_noise(camera):
    camera.shake(10, 1e9)
    offsets = record_shake_offsets(camera, 3000)
    assert np.quantile(offsets, [0, 0.25, 0.5, 0.75, 1]) == approx([-10, -5, 0, 5, 10], abs=0.4)
    correlations = np.corrcoef([offsets[1:, 0], offsets[:-1, 0], offsets[1:, 1]])
    assert np.abs(correlations - np.eye(3)).max() < 0.06


def test_shake_offset_depends_only_on_seed(make_camera):
    def record_with_seed(seed):
        camera = make_camera(seed=seed)
        camera.shake(10, 1)
        return record_shake_offsets(camera, 9)

    assert np.array_equal(record_with_seed(1), record_with_seed(1))
    assert not np.array_equal(record_with_seed(1), record_with_seed(2))


def test_shake_freezes_at_zero_dt_and_ends_after_long_step(camera):
    camera.shake(*shakes.BOSS_DEATH)
    frozen_offset = record_shake_offsets(camera, 1)
    assert frozen_offset.all()
    assert (record_shake_offsets(camera, 5, dt=0) == frozen_offset).all()
    assert (record_shake_offsets(camera, 1, dt=60) == 0).all()


def test_shake_restarted_every_frame_is_constant_and_yields_to_stronger_shake(camera):
    def simulate_overheat(frame_count):
        for _ in range(frame_count):
            camera.shake(*shakes.overheat(6, 0.5))
            camera.update(DT)
        return camera.shake_magnitude

    expected_magnitude = 3 * (1 - DT / 0.08)
    assert simulate_overheat(1) == approx(expected_magnitude)
    assert simulate_overheat(30) == approx(expected_magnitude)
    camera.shake(shakes.SHIELD_BREAK)
    assert simulate_overheat(6) == approx(11 * 0.35 / 0.45)
    assert simulate_overheat(60) == approx(expected_magnitude)


def test_shake_with_frequency_is_smooth_and_frame_rate_independent(make_camera):
    slow_camera = make_camera()
    fast_camera = make_camera()
    for camera in (slow_camera, fast_camera):
        camera.shake(10, 2, frequency=12)
    offsets = record_shake_offsets(fast_camera, 240, 1 / 240)
    assert record_shake_offsets(slow_camera, 30, 1 / 30) == approx(offsets[7::8], abs=1e-6)
    assert np.abs(np.diff(offsets, axis=0)).max() < 1.6
    assert 4 < np.abs(offsets).max() <= 10


def test_shake_with_direction_moves_along_it(camera):
    camera.shake(10, 1, direction=(-30, 40))
    assert record_shake_offsets(camera, 2, 0.25) == approx(np.outer([7.5, 5], [-0.6, 0.8]))


def test_shake_with_direction_and_frequency_oscillates_on_one_axis(camera):
    camera.shake(10, 1, direction=(1, 0), frequency=5)
    x_offsets, y_offsets = record_shake_offsets(camera, 30).T
    assert x_offsets.min() < -5
    assert x_offsets.max() > 5
    assert not y_offsets.any()


def test_shake_roll_decays_with_amplitude(camera):
    camera.shake(1, 10, roll=4)
    normalized_rolls = [step_frames(camera, 1).shake_roll / (4 * camera.shake_magnitude) for _ in range(500)]
    assert min(normalized_rolls) == approx(-1, abs=0.03)
    assert max(normalized_rolls) == approx(1, abs=0.03)
    assert simulate_seconds(camera, 2).shake_roll == 0


def test_shake_with_source_competes_at_attenuated_amplitude(camera):
    camera.position = (1000, 0)
    assert not camera.shake(99, 9, at=(1000, 400), reach=400)
    assert camera.shake(20, 1, at=(1000, 300), reach=400)
    assert camera.shake_magnitude == approx(5)
    assert not camera.shake(30, 1, at=(640, 0), reach=400)
    assert camera.shake(6, 1)


@pytest.mark.parametrize(
    "shake", [shakes.overheat(6, -0.1), shakes.overheat(-6, -0.1), shakes.hard_brake(-1), (-0.5, 1)]
)
def test_shake_treats_negative_amplitude_as_zero(camera, shake):
    assert not camera.shake(*shake)


def test_shake_ignores_zero_direction_and_negative_rumble(make_camera):
    camera = make_camera(rumble=-0.06)
    reference_camera = make_camera()
    camera.shake(5, 1, direction=(0, 0))
    reference_camera.shake(5, 1)
    assert np.array_equal(record_shake_offsets(camera, 9), record_shake_offsets(reference_camera, 9))


def test_rumble_adds_uniform_noise_to_active_shake(make_camera):
    rumbling_camera = make_camera(rumble=2)
    reference_camera = make_camera()
    centers = []
    for camera in (rumbling_camera, reference_camera):
        assert camera.shake(*shakes.hull_hit(1))
        centers.append([get_view_corners(step_frames(camera, 1)).mean() for _ in range(200)])
    rumble_offsets = np.subtract(*centers)
    for axis_offsets in (rumble_offsets.real, rumble_offsets.imag):
        assert axis_offsets.min() == approx(-2, abs=0.15)
        assert axis_offsets.max() == approx(2, abs=0.15)
        assert axis_offsets.std() == approx(2 / math.sqrt(3), abs=0.15)


def test_rumble_freezes_at_zero_dt_and_obeys_shake_scale(make_camera):
    camera = step_frames(make_camera(rumble=2), 1)
    frozen_offset = camera.shake_offset
    camera.update(0, DT)
    assert camera.shake_offset == frozen_offset != (0, 0)
    camera.shake_scale = 0
    assert camera.shake_offset == (0, 0)
    assert tuple(camera.position) == (0, 0)


def test_zoom_pulse_matches_reference_model_for_random_calls(camera):
    rng = np.random.default_rng(0)
    peak = duration = 1
    remaining_time = 0
    for _ in range(1000):
        new_peak = rng.uniform(0.5, 1.5)
        new_duration = rng.uniform(0, 1)
        is_stronger = abs(1 - new_peak) * new_duration > abs(1 - peak) * remaining_time
        assert camera.zoom_pulse(new_peak, new_duration) == is_stronger
        if is_stronger:
            peak = new_peak
            duration = remaining_time = new_duration
        dt, wall_dt = rng.uniform(0.001, 0.3, 2)
        camera.update(dt, wall_dt)
        remaining_time = max(remaining_time - wall_dt, 0)
        assert camera.zoom_factor == approx(peak + (1 - peak) * (1 - remaining_time / duration))


def test_zoom_pulse_rejects_empty_and_equally_strong_pulses(camera):
    assert not camera.zoom_pulse(2, 0)
    assert not camera.zoom_pulse(1, 9)
    assert camera.zoom_pulse(1.5, 1)
    assert not camera.zoom_pulse(0.5, 1)


@pytest.mark.parametrize(
    ("easing", "value_at_quarter"),
    [("linear", 0.25), ("ease_in", 1 / 16), ("ease_out", 7 / 16), ("ease_in_out", 5 / 32), (math.sqrt, 0.5)],
)
def test_zoom_pulse_eases_back_on_wall_time(camera, easing, value_at_quarter):
    camera.zoom_pulse(1.4, 2, easing)
    assert camera.zoom_factor == 1.4
    camera.update(0, 0.5)
    assert camera.zoom_factor == approx(1.4 - 0.4 * value_at_quarter)
    camera.update(0, 1.5)
    assert camera.zoom_factor == 1


@pytest.mark.parametrize(
    ("easing", "error_type"),
    [
        (lambda progress: 0 if progress < 0.5 else 1 / 0, ZeroDivisionError),
        (lambda progress: math.nan if progress else 0, ValueError),
    ],
)
def test_zoom_pulse_ends_when_easing_raises(camera, easing, error_type):
    camera.zoom_pulse(2, 1, easing)
    with pytest.raises(error_type):
        camera.update(0.6)
    camera.update(DT)
    assert camera.zoom_factor == 1


def test_reset_ends_only_shake_and_pulse(make_camera):
    camera = make_camera(target=(5, 5), shake_scale=0.5)
    camera.shake(9, 9, roll=3)
    camera.zoom_pulse(2, 9)
    position = simulate_seconds(camera, 0.1).position
    camera.reset()
    assert camera.shake_offset == (0, 0)
    assert camera.shake_roll == 0
    assert camera.shake_magnitude == 0
    assert camera.zoom_factor == 1
    assert camera.position == position
    assert camera.target == (5, 5)
    assert camera.shake_scale == 0.5


def test_accessibility_scales_apply_immediately(camera):
    camera.shake(10, 1, roll=5)
    camera.zoom_pulse(1.4, 1)
    camera.update(DT, 0)
    offset = camera.shake_offset
    roll = camera.shake_roll
    camera.shake_scale = camera.zoom_scale = 0.5
    assert camera.shake_offset == approx(offset / 2)
    assert camera.shake_roll == approx(roll / 2)
    assert camera.zoom_factor == approx(1.2)
    camera.shake_scale = camera.zoom_scale = 0
    assert camera.shake_offset == (0, 0)
    assert camera.shake_roll == 0
    assert camera.zoom_factor == 1
