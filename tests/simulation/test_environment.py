"""Gravity, wind and the collision plane: their validation, and their effect on sparks and fireballs."""

import math

import numpy as np
import pytest
from pytest import approx

from tests.helpers.fleets import LONG_LIVED_SPARKS, replace_style
from tests.helpers.images import get_brightness_centroid
from tests.helpers.stepping import DT, simulate_seconds
from thruster_gl import Fleet, bursts, styles

STILL_SPARK = replace_style(
    bursts.IMPACT, seconds=9, sparks=1, spark_speed=(0, 0), spark_life=(1, 1), spark_drag=1
)


def test_environment_defaults_and_reads_back():
    fleet = Fleet(1)
    assert (fleet.gravity, fleet.wind_velocity, fleet.collision_plane) == ((0, 0), (0, 0), None)
    fleet.gravity = [0, -400]
    fleet.wind_velocity += (80, 0)
    fleet.collision_plane = np.array([(1, 2), (0, 5)])
    assert (fleet.gravity, fleet.wind_velocity) == ((0, -400), (80, 0))
    assert fleet.collision_plane == ((1, 2), (0, 1))


@pytest.mark.parametrize(
    ("name", "value", "pattern"),
    [
        ("gravity", (0, math.nan), "gravity.*nan"),
        ("gravity", -400, "gravity.*-400"),
        ("wind_velocity", (math.inf, 0), "wind_velocity.*inf"),
        ("wind_velocity", None, "wind_velocity.*None"),
        ("collision_plane", ((0, 0), (0, 0)), r"normal of collision_plane.*nonzero.*\(0, 0\)"),
        ("collision_plane", ((0, 0), (0, math.nan)), "normal of collision_plane.*nan"),
        ("collision_plane", (0, 1), "point of collision_plane.*0"),
        ("collision_plane", 40, "collision_plane.*40"),
    ],
)
def test_environment_rejects_invalid_value_and_keeps_state(name, value, pattern):
    fleet = Fleet(1)
    fleet.collision_plane = ((0, 3), (1, 0))
    expected = getattr(fleet, name)
    with pytest.raises(ValueError, match=pattern):
        setattr(fleet, name, value)
    assert getattr(fleet, name) == expected


@pytest.mark.parametrize("dt", [0.1, DT, 1 / 240])
def test_gravity_and_wind_move_spark_at_any_frame_rate(dt):
    fleet = Fleet(1)
    fleet.gravity = (0, -400)
    fleet.wind_velocity = (80, 0)
    fleet.burst((0, 0), style=STILL_SPARK)
    simulate_seconds(fleet, 0.5, dt)
    assert tuple(fleet.sparks.position[0]) == approx((40, -50), abs=0.01)
    assert tuple(fleet.sparks.velocity[0]) == approx((80, -200), abs=0.01)


def test_wind_moves_only_cooling_fireballs(moderngl_renderer):
    def get_displacement(style, age):
        fleet = Fleet(1)
        fleet.burst(
            (0, 0),
            20,
            replace_style(
                style, sparks=0, streaks=0, seconds=1, smoke_particles="none", debris_particles="none"
            ),
        )
        fleet.wind_velocity = (100, 0)
        windy_image = moderngl_renderer.render_image(simulate_seconds(fleet, age))
        fleet = Fleet(1)
        fleet.burst(
            (0, 0),
            20,
            replace_style(
                style, sparks=0, streaks=0, seconds=1, smoke_particles="none", debris_particles="none"
            ),
        )
        calm_image = moderngl_renderer.render_image(simulate_seconds(fleet, age))
        return get_brightness_centroid(windy_image) - get_brightness_centroid(calm_image)

    assert get_displacement(bursts.EXPLOSION, 0.15) == approx((0, 0), abs=0.01)
    assert get_displacement(replace_style(bursts.EXPLOSION, fireball_slowdown=0), 0.7) == approx(
        (30, 0), abs=2
    )
    assert get_displacement(bursts.SHIELD, 0.7) == approx((0, 0), abs=0.01)


def test_spark_bounces_lower_each_time_and_comes_to_rest():
    fleet = Fleet(1)
    fleet.gravity = (0, -400)
    fleet.collision_plane = ((0, 0), (0, 1))
    fleet.burst((0, 100), 10, STILL_SPARK)
    heights = np.array([simulate_seconds(fleet, DT).sparks.position[0, 1] for _ in range(240)])
    assert heights.min() >= 0
    assert 8 < heights[45:].max() < 40
    assert heights[200:].max() < 1


@pytest.mark.parametrize("origin", [0, 1e7 + 0.3])
@pytest.mark.parametrize("normal", [1j, -1, 0.6 + 0.8j])
@pytest.mark.parametrize("unit", [1, 1 / 32])
def test_sparks_stay_above_plane_and_spread_both_ways(origin, normal, unit):
    fleet = Fleet(1, unit)
    fleet.shift((origin / 3, 50))
    fleet.collision_plane = ((origin, origin), (normal.real, normal.imag))
    nozzle = complex(origin, origin) + 20 * unit * normal
    style = replace_style(LONG_LIVED_SPARKS, spark_rate=300)
    fleet.add((nozzle.real, nozzle.imag), np.angle(normal), shield_radius=100 * unit, style=style)
    fleet.burst((nozzle.real, nozzle.imag), 40 * unit)
    for _ in range(30):
        fleet.update(DT)
        positions = (fleet.sparks.position - origin) @ [1, 1j] / (normal * unit)
        assert positions.real.min() >= 0
    assert np.percentile(positions.imag, 25) < -15
    assert np.percentile(positions.imag, 75) > 15


def test_sparks_of_underground_nozzle_stay_underground():
    fleet = Fleet(1)
    fleet.collision_plane = ((0, 0), (0, 1))
    fleet.add((0, -200), math.pi / 2, style=styles.ROCKET)
    assert simulate_seconds(fleet, 1).sparks.position[:, 1].max() < -100
