"""Trails leave along the flame, and are moved by inheritance, wind, gravity and the ground."""

import cmath
import math

import numpy as np
import pytest
from pytest import approx

from tests.helpers.effects import GRAY_TRAIL, NO_FLAME, create_trail_thruster, move_along_path
from tests.helpers.fleets import create_attached_ship, replace_style
from tests.helpers.images import (
    assert_images_close,
    get_brightness_centroid,
    get_lit_bounds,
    get_lit_mask,
    sum_brightness,
)
from tests.helpers.stepping import DT, simulate_seconds
from thruster_gl import trails
from thruster_gl.arcade import ThrusterList

JET_TRAIL = replace_style(GRAY_TRAIL, drift=40)


def fly_nose_up(trail, path, seconds=1.5, dt=DT, count=1, scale=1, style=NO_FLAME, **environment):
    """Return a list whose thrusters have followed `path(time)` until time 0, with their flames down."""
    flames = ThrusterList(1, unit=scale)
    for name, value in environment.items():
        setattr(flames, name, value)
    positions = [complex(path(frame * dt)) * scale for frame in range(-round(seconds / dt), 1)]
    spacing = np.arange(count)[:, None] * [1e4, 0]
    start = spacing + np.array([positions[0].real, positions[0].imag])
    group = flames.add_many(start, math.pi / 2, radius=10 * scale, style=style, trail=trail, phase=0)
    for position in positions[1:]:
        group.position = spacing + np.array([position.real, position.imag])
        flames.update(dt)
    return flames


@pytest.mark.parametrize("trail", ["glow", "smoke", "contrail"])
@pytest.mark.parametrize("seconds", [0.05, 0.4, 2])
@pytest.mark.parametrize(
    "path",
    [
        lambda time: -600j * time,
        lambda time: -20j * time,
        lambda time: -50j * time + 100j * time * time,
        lambda time: (150 - 300j) * time,
        lambda time: -300j * math.floor(time * 60 + 0.01) / 60,
    ],
    ids=["fast", "slow", "braking", "slanted", "fixed_timestep"],
)
def test_retro_burn_shows_nothing_ahead_of_nose(moderngl_renderer, trail, seconds, path):
    image = moderngl_renderer.render_image(fly_nose_up(trail, path, seconds, dt=1 / 144), zoom=0.5)
    assert not get_lit_mask(image)[:112].any()
    assert seconds < 0.1 or get_lit_mask(image)[125:].any()


def test_retro_burn_of_sprite_shows_nothing_ahead_of_nose(renderer):
    ship, flames, _ = create_attached_ship(trail="smoke", offset=(0, -24), size=0.5)
    for frame in range(90):
        ship.center_y -= (400 - 4 * frame) * DT
        flames.update(DT)
    assert get_lit_bounds(renderer.render_image(flames, ship.position))[3] < 120


@pytest.mark.parametrize("count", [1, 20])
@pytest.mark.parametrize("speed", [-150, 300])
def test_sideways_trail_leaves_along_flame_and_curves_away(moderngl_renderer, speed, count):
    image = moderngl_renderer.render_image(fly_nose_up(JET_TRAIL, lambda time: speed * time, count=count))
    near_x, far_x = (get_brightness_centroid(image[row : row + 1])[0] - 160 for row in (145, 205))
    assert abs(near_x) < 4
    assert far_x * np.sign(speed) < -10


@pytest.mark.parametrize(
    "path",
    [lambda time: 280 * time, lambda time: 90 * cmath.exp(3j * time)],
    ids=["straight", "circle"],
)
def test_nose_first_trail_has_only_its_drift(moderngl_renderer, path):
    def render_trail(style):
        return moderngl_renderer.render_image(
            move_along_path(*create_trail_thruster(JET_TRAIL, style=style), path)
        )

    assert_images_close(render_trail(NO_FLAME), render_trail(None), tolerance=0.01)


@pytest.mark.parametrize("turn", [1j, -1])
@pytest.mark.parametrize("turn_frame", range(30, 38))
def test_nose_first_trail_is_not_thrown_by_a_sudden_turn(moderngl_renderer, turn, turn_frame):
    def render_trail(style):
        flames, thruster = create_trail_thruster(JET_TRAIL, style=style)
        for frame in range(55):
            step = 3 * (turn if frame >= turn_frame else 1 + 0j)
            thruster.position += (step.real, step.imag)
            thruster.heading = cmath.phase(step)
            flames.update(DT)
        return moderngl_renderer.render_image(flames)

    assert_images_close(render_trail(NO_FLAME), render_trail(None), tolerance=0.01)


def trace_centerline(image, start, step_length=8):
    """Return points along the brightest ridge of `image`, as x + yj in pixels, from `start` to the left."""
    points = [start + step_length, start]
    turns = np.exp(1j * np.linspace(-1.2, 1.2, 241))
    while True:
        candidates = points[-1] + (points[-1] - points[-2]) * turns
        weights = image[candidates.imag.astype(int), candidates.real.astype(int), 0].astype(float)
        if weights.max() < 60:
            return np.array(points[2:])
        step = candidates @ weights / weights.sum() - points[-1]
        points.append(points[-1] + step * (step_length / abs(step)))


def test_trail_of_spinning_ship_is_a_smooth_spiral(moderngl_renderer):
    flames, thruster = create_trail_thruster(replace_style(JET_TRAIL, fade=0.1, width=(0.4, 0.4)))
    for time in np.arange(-90, 1) * DT:
        thruster.position = (150 * time, 0)
        thruster.heading = 0.6 + 4 * time
        flames.update(DT)
    steps = np.diff(trace_centerline(moderngl_renderer.render_image(flames, size=(800, 800)), 400 + 400j))
    turn_angles = np.angle(steps[1:] / steps[:-1])
    assert len(turn_angles) > 40
    assert turn_angles.max() < 0.4  # no corners
    assert turn_angles[-30:].min() > -0.1  # the outer arc turns only one way


@pytest.mark.parametrize(("trail", "dt"), [("glow", 1 / 30), ("glow", 1 / 144), ("contrail", DT)])
@pytest.mark.parametrize(
    "get_offset",
    [
        lambda time: 250 * time,
        lambda time: -120 * time,
        lambda time: 300 * time * time,
        lambda time: (150 - 200j) * time,
        lambda time: (200 + 100j) * time,
    ],
    ids=["right", "left", "accelerating", "backward", "forward"],
)
def test_exhaust_does_not_overtake_older_exhaust(moderngl_renderer, trail, dt, get_offset):
    end = get_offset(0.7)
    flames = fly_nose_up(trail, lambda time: get_offset(max(time + 0.7, 0)) - end, dt=dt)
    image = moderngl_renderer.render_image(flames, size=(400, 400))
    columns = np.linspace(-0.05 * end.real, -0.9 * end.real, 18).astype(int)  # from new to old
    heights = np.array([get_brightness_centroid(image[:, [200 + x]])[1] - 200 for x in columns])
    distances = columns * end.imag / end.real - heights
    assert distances[-1] > 8
    assert (np.maximum.accumulate(distances) - distances).max() < 2


def test_speed_far_below_the_drift_does_not_lengthen_trail(moderngl_renderer):
    flames = fly_nose_up(JET_TRAIL, lambda time: -11j * time)
    assert get_lit_bounds(moderngl_renderer.render_image(flames))[1] == approx(120 - 40 + 11, abs=2)


@pytest.mark.parametrize("tick_rate", [30, 50, 60])
def test_vacuum_trail_is_straight_with_fixed_timestep(moderngl_renderer, tick_rate):
    vacuum_trail = replace_style(JET_TRAIL, drift=110, velocity_inheritance=1)
    flames = fly_nose_up(
        vacuum_trail, lambda time: 120 * math.floor(time * tick_rate) / tick_rate, dt=1 / 144
    )
    image = moderngl_renderer.render_image(flames)
    centerline = [get_brightness_centroid(image[row : row + 1])[0] for row in range(125, 215)]
    assert np.ptp(centerline) < 1.5 * 120 / tick_rate


def test_trail_without_flame_stays_on_the_path(moderngl_renderer):
    flames = fly_nose_up(JET_TRAIL, lambda time: -150j * time, style=None)
    _, bottom, _, top = get_lit_bounds(moderngl_renderer.render_image(flames))
    assert (bottom, top) == approx((112, 228), abs=4)


@pytest.mark.parametrize("velocity", [400, 300j, -200 - 500j])
def test_full_inheritance_looks_the_same_at_any_velocity(moderngl_renderer, velocity):
    vacuum_trail = replace_style(JET_TRAIL, drift=100, velocity_inheritance=1)
    expected = moderngl_renderer.render_image(fly_nose_up(vacuum_trail, lambda time: 0))
    actual = moderngl_renderer.render_image(fly_nose_up(vacuum_trail, lambda time: velocity * time))
    assert_images_close(actual, expected)


@pytest.mark.parametrize("scale", [0.3, 1])
def test_smoke_of_sprite_at_rest_is_a_plume(moderngl_renderer, scale):
    ship, flames, _ = create_attached_ship(style=None, trail="smoke")
    ship.scale = scale
    image = moderngl_renderer.render_image(simulate_seconds(flames, 2), zoom=0.5 / scale)
    assert image[170:].max(axis=1)[:, 0].min() > 60  # from 100 to 240 texture pixels behind the center


@pytest.mark.parametrize(
    ("environment", "gravity_scale", "expected"),
    [
        ({"wind_velocity": (80, 0)}, 1, (1, 0)),
        ({"wind_velocity": (0, 120)}, 1, (0, 1)),
        ({"gravity": (-400, 0)}, 1, (-1, 0)),
        ({"gravity": (-400, 0)}, -1, (1, 0)),
        ({"gravity": (-400, 0)}, 0, (0, 0)),
    ],
)
def test_wind_and_gravity_move_smoke(moderngl_renderer, environment, gravity_scale, expected):
    smoke = replace_style(trails.SMOKE, gravity_scale=gravity_scale, turbulence=0)
    centroids = [
        get_brightness_centroid(moderngl_renderer.render_image(fly_nose_up(smoke, lambda time: 0, **options)))
        for options in (environment, {})
    ]
    assert tuple(np.sign(np.trunc((centroids[0] - centroids[1]) / 10))) == expected


def test_wind_change_moves_existing_smoke_without_a_jump(moderngl_renderer):
    flames, thruster = create_trail_thruster(replace_style(JET_TRAIL, seconds=60))
    simulate_seconds(flames, 1)
    thruster.remove()
    before = get_brightness_centroid(moderngl_renderer.render_image(flames))
    flames.wind_velocity = (0, 60)
    after = get_brightness_centroid(moderngl_renderer.render_image(simulate_seconds(flames, 0.1)))
    assert after - before == approx((-4, 6), abs=0.2)


@pytest.mark.parametrize("pixel_size", [None, 2])
def test_smoke_spreads_both_ways_along_the_ground(renderer, pixel_size):
    flames = fly_nose_up(
        "smoke", lambda time: 15j, 2, collision_plane=((0, 0), (0, 1)), pixel_size=pixel_size
    )
    image = renderer.render_image(flames)
    left, bottom, right, _ = get_lit_bounds(image)
    assert min(160 - left, right - 160) > 90
    assert bottom == 120
    assert sum_brightness(image[:, :160]) == approx(sum_brightness(image[:, 160:]), rel=0.3)


@pytest.mark.parametrize(("origin", "scale"), [(1e7, 1), (0, 1 / 32)])
def test_trail_motion_is_unchanged_by_origin_shift_and_unit(moderngl_renderer, origin, scale):
    def render_trail(origin, scale):
        flames = fly_nose_up(
            JET_TRAIL,
            lambda time: complex(origin, origin) + 70j + (90 - 30j) * time,
            scale=scale,
            wind_velocity=(30 * scale, 0),
            collision_plane=((origin, origin), (0.2, 1)),
        )
        flames.shift((-origin, -origin))
        flames.collision_plane = ((0, 0), (0.2, 1))
        return moderngl_renderer.render_image(flames, zoom=1 / scale)

    assert_images_close(render_trail(origin, scale), render_trail(0, 1), tolerance=0.3)
