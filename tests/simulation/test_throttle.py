"""Throttle, spooling, idle flames and `flicker_scale`."""

import numpy as np
import pytest
from pytest import approx

from tests.helpers.fleets import LONG_LIVED_SPARKS, NO_SPARKS, create_single_flame, replace_style
from tests.helpers.images import sum_brightness
from tests.helpers.stepping import simulate_seconds
from thruster_gl import styles

MAIN_CONE_ONLY = replace_style(NO_SPARKS, core_alpha=0, second_alpha=0, glow_alpha=0)


def create_steady_flame(**style_overrides):
    """Return a `ThrusterList` without flicker, and its thruster, which draws only the main cone."""
    style = replace_style(MAIN_CONE_ONLY, **style_overrides)
    flames, thruster = create_single_flame(position=(150, 0), style=style)
    flames.flicker_scale = 0
    return flames, thruster


@pytest.fixture
def measure_relative_length(moderngl_renderer):
    """A function that returns a steady flame's length as a fraction of its length at throttle 1.

    At a fixed width, a cone's total brightness is proportional to its length.
    """
    reference_flames, _ = create_steady_flame()
    full_brightness = sum_brightness(moderngl_renderer.render_image(reference_flames))
    return lambda flames: sum_brightness(moderngl_renderer.render_image(flames)) / full_brightness


@pytest.mark.parametrize("throttle", [0, 0.4, 1, 2])
def test_throttle_scales_flame_length(measure_relative_length, throttle):
    flames, thruster = create_steady_flame()
    thruster.throttle = throttle
    assert measure_relative_length(flames) == approx(throttle, abs=0.01)


@pytest.mark.parametrize("throttle", [0, 0.4, 1, 2])
def test_throttle_scales_spark_rate(throttle):
    flames, _ = create_single_flame(style=LONG_LIVED_SPARKS, throttle=throttle)
    simulate_seconds(flames, 4)
    assert len(flames.sparks) == approx(140 * throttle, abs=1)


@pytest.mark.parametrize("frame_rate", [20, 100])
def test_spooling_ramps_length_over_configured_durations(measure_relative_length, frame_rate):
    flames, thruster = create_steady_flame(spool_up=0.4, spool_down=1.0)
    flames.update(0)
    thruster.thrusting = False
    assert measure_relative_length(flames) == approx(1, abs=0.01)
    for thrusting, seconds, expected in [(False, 0.25, 0.75), (False, 1, 0), (True, 0.1, 0.25), (True, 1, 1)]:
        thruster.thrusting = thrusting
        simulate_seconds(flames, seconds, 1 / frame_rate)
        assert measure_relative_length(flames) == approx(expected, abs=0.01)


def test_idle_flame_is_visible_without_sparks_until_removed(measure_relative_length):
    flames, thruster = create_steady_flame(idle=0.2, spark_rate=35)
    thruster.thrusting = False
    simulate_seconds(flames, 1)
    assert len(flames.sparks) == 0
    assert measure_relative_length(flames) == approx(0.2, abs=0.01)
    thruster.remove()
    assert measure_relative_length(flames) == 0


@pytest.mark.parametrize("name", styles.BY_NAME)
def test_zero_flicker_scale_makes_flame_static(renderer, name):
    flames, _ = create_single_flame(style=replace_style(styles.BY_NAME[name], spark_rate=0))

    def is_static():
        image_before = renderer.render_image(flames)
        simulate_seconds(flames, 0.1)
        return np.array_equal(renderer.render_image(flames), image_before)

    assert not is_static()
    flames.flicker_scale = 0
    assert is_static()


def test_flicker_larger_than_flame_spawns_no_spark_ahead_of_nozzle():
    style = replace_style(LONG_LIVED_SPARKS, flicker_amount=0.5, shimmer_amount=0.5)
    flames, _ = create_single_flame(style=style)
    flames.flicker_scale = 4
    simulate_seconds(flames, 2)
    assert flames.sparks.position[:, 0].max() <= 0
