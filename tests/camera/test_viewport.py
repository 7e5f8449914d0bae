"""The area that the camera shows under `bounds`."""

import arcade
import numpy as np
import pytest
from pytest import approx

from tests.helpers.cameras import PointTarget, get_bounds_overflow, get_view_bounds, get_view_corners
from tests.helpers.stepping import DT, simulate_seconds, step_frames
from thruster_gl import Camera, shakes
from thruster_gl.arcade import ShakeCamera

LEVEL_BOUNDS = arcade.LRBT(0, 4000, 0, 2000)


def resize_camera(camera, size):
    if isinstance(camera, Camera):
        camera.size = size
    else:
        camera.update_values(arcade.LBWH(40, 10, *size))


@pytest.mark.parametrize("bounds", [LEVEL_BOUNDS, (0, 1280, 0, 720)])
@pytest.mark.parametrize(("roll", "pulse_factor"), [(0, 1), (5, 1), (5, 0.6)])
def test_bounds_contain_shake_in_corner_without_canceling_it(make_camera, bounds, roll, pulse_factor):
    camera = simulate_seconds(make_camera(bounds=bounds, target=(0, 0)), 1)
    camera.shake(*shakes.BOSS_DEATH, roll=roll)
    camera.zoom_pulse(pulse_factor, 0.5)
    centers = []
    for _ in range(24):
        camera.update(DT)
        centers.append(get_view_corners(camera).mean())
        assert get_bounds_overflow(camera) < 1e-6
        assert centers[-1] == approx(complex(*camera.position) + complex(*camera.shake_offset))
        assert tuple(camera.position) == (640, 360)
        assert camera.zoom == 1
    assert np.std(np.real(centers)) > 3
    assert np.std(np.imag(centers)) > 3
    assert get_view_bounds(simulate_seconds(camera, 1)) == approx([0, 1280, 0, 720], abs=1e-6)


def test_bounds_smaller_than_view_are_centered(make_camera):
    camera = simulate_seconds(make_camera(bounds=(100, 500, 0, 2000), target=(9000, 9000)), 4)
    assert tuple(camera.position) == approx((300, 1640))
    assert camera.zoom_factor == approx(1)


def test_bounds_apply_before_next_update_and_after_resize(make_camera):
    camera = make_camera(bounds=LEVEL_BOUNDS, position=(-500, 5000))
    assert get_view_bounds(camera) == approx([0, 1280, 1280, 2000], abs=1e-6)
    for size in [(800, 0), (1, 1), (1600, 900)]:
        resize_camera(step_frames(camera, 1), size)
    assert get_bounds_overflow(camera) == approx(0, abs=1e-6)


def test_bounds_limit_minimum_zoom_of_fit(make_camera):
    camera = make_camera(bounds=LEVEL_BOUNDS, target=[(0, 0), (4000, 2000)], fit=(0.1, 1))
    assert simulate_seconds(camera, 4).zoom == approx(720 / 2000)
    assert get_bounds_overflow(camera) == approx(0, abs=1e-6)


@pytest.mark.parametrize("seed", range(6))
def test_bounds_contain_view_under_random_settings(make_camera, seed):
    rng = np.random.default_rng(seed)
    uniform = rng.uniform
    ships = [PointTarget(), PointTarget(), PointTarget()]
    camera = make_camera(bounds=LEVEL_BOUNDS, seed=seed)
    if isinstance(camera, ShakeCamera) and seed % 2:
        camera.projection = arcade.LRBT(-200, 1080, -100, 620)
        camera.angle = uniform(0, 360)

    def choose_or_disable(value, disabled=None):
        return value if rng.random() < 0.7 else disabled

    def choose_target():
        return [ships[0], ships[: rng.integers(4)], uniform(-9e3, 9e3, 2)][rng.integers(3)]

    value_generators = {
        "target": lambda: choose_or_disable(choose_target()),
        "lead": lambda: choose_or_disable(uniform(0, 2)),
        "dead_zone": lambda: choose_or_disable(uniform(0, 900, 2)),
        "follow_rate": lambda: choose_or_disable(10 ** uniform(-1, 3), 0),
        "pixel_snap": lambda: rng.random() < 0.5,
        "rumble": lambda: choose_or_disable(uniform(0, 30), 0),
        "shake_scale": lambda: uniform(0, 3),
        "zoom_scale": lambda: uniform(0, 3),
        "position": lambda: tuple(uniform(-9e3, 9e3, 2).tolist()),
        "zoom": lambda: uniform(0.8, 3),
        "fit": lambda: choose_or_disable((uniform(0.05, 1), uniform(1, 3))),
    }
    for _ in range(400):
        name = rng.choice(list(value_generators))
        setattr(camera, name, value_generators[name]())
        if name == "fit":
            camera.zoom = 1
            resize_camera(camera, rng.integers(1, 1100, 2).tolist())
        if rng.random() < 0.1:
            camera.shake(10 ** uniform(0, 3), uniform(0, 1), roll=uniform(-90, 90), real_time=seed > 2)
            camera.zoom_pulse(uniform(0.1, 2), uniform(0, 1))
        for ship in ships:
            ship.position = ship.position + rng.normal(0, rng.choice([0, 20, 20, 2000]), 2)
        camera.update(rng.choice([0, 1e-7, DT, DT, 0.1, 60]), DT)
        assert get_bounds_overflow(camera) < 1e-4  # also fails for NaN
