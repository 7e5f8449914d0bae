"""`Fleet.burst`: arguments, lifetime, randomness, time scaling, validation and limits."""

import copy
import itertools
import math

import arcade
import numpy as np
import pytest
from pytest import approx

from tests.helpers.effects import create_aged_burst
from tests.helpers.fleets import SHIP_TEXTURE, replace_style
from tests.helpers.images import (
    assert_images_close,
    get_brightness_centroid,
    get_image_difference,
    get_lit_mask,
    sum_brightness,
)
from tests.helpers.stepping import DT, simulate_seconds
from thruster_gl import Fleet, bursts, limits, trails
from thruster_gl.arcade import ThrusterList
from thruster_gl.config import registry

SPARKLESS_EXPLOSION = replace_style(
    bursts.EXPLOSION, sparks=0, smoke_particles="none", debris_particles="none"
)


@pytest.mark.parametrize("name", bursts.BY_NAME)
def test_burst_is_visible_from_creation_until_end_of_lifetime(renderer, name):
    flames = ThrusterList(1)
    lifetime = bursts.BY_NAME[name].seconds
    assert (
        flames.burst(
            (0, 0), style=replace_style(bursts.BY_NAME[name], smoke_particles="none", debris_particles="none")
        )
        is None
    )
    assert get_lit_mask(renderer.render_image(flames)).any()
    flames.update(0.7 * lifetime)
    assert get_lit_mask(renderer.render_image(flames)).any()
    flames.update(0.3001 * lifetime)
    assert sum_brightness(renderer.render_image(flames)) == 0
    assert len(flames.sparks) == 0
    assert len(flames) == 0


def test_burst_position_accepts_point_sprite_or_array(moderngl_renderer):
    def render_burst(position):
        return moderngl_renderer.render_image(create_aged_burst(0.2, position=position, radius=40))

    expected = render_burst((30, -20))
    assert get_brightness_centroid(expected) == approx((190, 100), abs=6)
    assert np.array_equal(render_burst(arcade.Vec2(30, -20)), expected)
    assert np.array_equal(render_burst(arcade.Sprite(SHIP_TEXTURE, 1, 30, -20)), expected)
    assert np.array_equal(render_burst(np.array([[30, -20]])), expected)
    assert not get_lit_mask(render_burst(np.zeros((0, 2)))).any()


def test_batched_bursts_match_individual_calls(moderngl_renderer):
    batch_arguments = {
        "position": [(-90, 0), (0, 40), (90, 0)],
        "radius": [10, 20, 30],
        "velocity": [(0, 50), (0, 0), (-40, 0)],
        "direction": [(0, 0), (0, 2), (-1, 1)],
        "color": ["#00ff00", None, "#4080ff"],
    }
    style = replace_style(
        SPARKLESS_EXPLOSION, streaks=0, sparks=48
    )  # one particle style keeps the random order
    flames = ThrusterList(1)
    for index in range(3):
        flames.burst(style=style, **{name: values[index] for name, values in batch_arguments.items()})
    expected = moderngl_renderer.render_image(simulate_seconds(flames, 0.2))
    actual = moderngl_renderer.render_image(create_aged_burst(0.2, style, **batch_arguments))
    assert_images_close(actual, expected, tolerance=0.05)


def test_bursts_differ_from_each_other_and_repeat_with_seed(moderngl_renderer):
    def render_four_explosions(seed):
        flames = ThrusterList(seed)
        images = []
        for _ in range(4):
            flames.burst((0, 0), style=SPARKLESS_EXPLOSION)
            flames.update(0.4)
            images.append(moderngl_renderer.render_image(flames))
            flames.update(1)
        return images

    seed_1_images = render_four_explosions(1)
    for first, second in itertools.combinations(seed_1_images + render_four_explosions(2), 2):
        assert get_image_difference(first, second) > 10
    assert np.array_equal(render_four_explosions(1), seed_1_images)


def test_bursts_do_not_affect_flame_sparks_and_draws_affect_neither(moderngl_renderer):
    def simulate_sparks(bursts_per_frame, should_draw=False):
        """Return the sparks' complex positions, sorted by x, so that the flame's come last."""
        fleet = Fleet(1)
        fleet.add((1000, 0))
        for _ in range(12):
            for _ in range(bursts_per_frame):
                fleet.burst((0, 0), 4, "impact")
                if should_draw:
                    moderngl_renderer.render_image(fleet)
            fleet.update(DT)
        return np.sort_complex(fleet.sparks.position @ [1, 1j])

    flame_sparks = simulate_sparks(0)
    all_sparks = simulate_sparks(2)
    assert np.array_equal(all_sparks[-len(flame_sparks) :], flame_sparks)
    assert np.array_equal(simulate_sparks(2, should_draw=True), all_sparks)


def test_burst_radius_scales_image_without_detail_radius(moderngl_renderer):
    expected = moderngl_renderer.render_image(create_aged_burst(0.3, SPARKLESS_EXPLOSION))
    large_burst = create_aged_burst(0.3, replace_style(SPARKLESS_EXPLOSION, detail_radius=0), radius=400)
    assert_images_close(moderngl_renderer.render_image(large_burst, zoom=0.1), expected, tolerance=0.1)
    assert not get_lit_mask(moderngl_renderer.render_image(create_aged_burst(0.1, radius=0))).any()


def test_burst_velocity_translates_image(moderngl_renderer):
    expected = moderngl_renderer.render_image(create_aged_burst(0.3, SPARKLESS_EXPLOSION))
    moving_burst = create_aged_burst(0.3, SPARKLESS_EXPLOSION, velocity=(100, -50))
    assert_images_close(moderngl_renderer.render_image(moving_burst, (30, -15)), expected, tolerance=0.1)


def test_burst_color_tints_image(moderngl_renderer):
    image = moderngl_renderer.render_image(create_aged_burst(0.3, color=(0, 255, 0)))
    red, green, blue, _ = image.sum(axis=(0, 1))
    assert green > 3 * max(red, blue)


def test_burst_sparks_fill_spread_and_inherit_velocity():
    style = replace_style(bursts.IMPACT, sparks=2000, spread=60, spark_speed=(2, 5))
    flames = create_aged_burst(0, style, radius=10, direction=(0, 7), velocity=(300, 0))
    relative_velocities = flames.sparks.velocity @ [1, 1j] - 300
    angles = np.angle(relative_velocities, deg=True)
    speeds = np.abs(relative_velocities)
    assert len(flames.sparks) == 2000
    assert (angles.min(), angles.max()) == approx((60, 120), abs=0.5)
    assert (speeds.min(), speeds.max()) == approx((20, 50), abs=0.2)


def test_burst_is_unchanged_by_pause_shift_and_large_coordinates(renderer):
    flames = create_aged_burst(0.2)
    expected = renderer.render_image(flames)
    flames.update(0)
    flames.shift((1e7, -1e7))
    assert_images_close(renderer.render_image(flames, (1e7, -1e7)), expected, tolerance=0.05)
    distant_burst = create_aged_burst(0.2, position=(1e7, 1e7))
    assert_images_close(renderer.render_image(distant_burst, (1e7, 1e7)), expected, tolerance=0.05)


def test_burst_ages_by_wall_dt_after_30_days(renderer):
    flames = ThrusterList(1)
    flames.update(30 * 86_400)
    flames.burst((0, 0))
    for _ in range(12):
        flames.update(0, DT)
    expected = renderer.render_image(create_aged_burst(12 * DT))
    assert_images_close(renderer.render_image(flames), expected, tolerance=0.05)
    flames.update(60)
    assert not get_lit_mask(renderer.render_image(flames)).any()


def test_zero_flicker_scale_disables_flash(moderngl_renderer):
    flames = create_aged_burst(0, SPARKLESS_EXPLOSION)
    flames.flicker_scale = 0
    without_flash = create_aged_burst(0, replace_style(SPARKLESS_EXPLOSION, flash=0))
    assert np.array_equal(
        moderngl_renderer.render_image(flames), moderngl_renderer.render_image(without_flash)
    )


def test_bursts_survive_deep_copy_and_end_on_reset(moderngl_renderer):
    fleet = Fleet(1)
    fleet.burst((0, 0))
    copied_image = moderngl_renderer.render_image(simulate_seconds(copy.deepcopy(fleet), 0.2))
    assert np.array_equal(copied_image, moderngl_renderer.render_image(simulate_seconds(fleet, 0.2)))
    fleet.reset()
    assert not get_lit_mask(moderngl_renderer.render_image(fleet)).any()


@pytest.mark.parametrize(
    ("arguments", "pattern"),
    [
        ({"position": (math.nan, 0)}, "position.*nan"),
        ({"position": [(0, 0), (math.inf, 0)]}, "position.*inf"),
        ({"position": (1, 2, 3)}, "position"),
        ({"position": None}, "position.*None"),
        ({"radius": -1}, "radius.*-1"),
        ({"position": np.zeros((3, 2)), "radius": [1, 2]}, "radius"),
        ({"delay": -0.5}, "delay.*-0.5"),
        ({"delay": math.nan}, "delay.*nan"),
        ({"position": np.zeros((2, 2)), "delay": [0, math.inf]}, "delay.*inf"),
        ({"offset": (math.nan, 0)}, "offset.*nan"),
        ({"position": arcade.Sprite(SHIP_TEXTURE), "offset": 3}, "offset.*3"),
        ({"position": arcade.Sprite(SHIP_TEXTURE, angle=math.nan)}, "angle.*nan"),
        ({"velocity": 5}, "velocity.*5"),
        ({"direction": 90}, "direction.*90"),
        ({"color": (1.0, 0.5, 0.0)}, "color.*255"),
        ({"style": "explosoin"}, "explosoin.*'explosion'"),
        ({"style": trails.SMOKE}, "BurstStyle.*TrailStyle"),
        ({"position": np.broadcast_to(0.0, (10**10, 2))}, "MAX_BURSTS"),
        (
            {"position": np.zeros((5001, 2)), "style": replace_style(bursts.IMPACT, sparks=10_000)},
            "MAX_SPARKS",
        ),
    ],
)
def test_burst_rejects_invalid_argument_and_keeps_state(moderngl_renderer, arguments, pattern):
    def render_after_next_burst(flames):
        flames.burst((50, 0))
        return moderngl_renderer.render_image(simulate_seconds(flames, 0.1))

    flames = create_aged_burst(0.1)
    with pytest.raises((ValueError, TypeError), match=pattern):
        flames.burst(**{"position": (0, 0)} | arguments)
    expected = render_after_next_burst(create_aged_burst(0.1))
    assert_images_close(render_after_next_burst(flames), expected, tolerance=0.01)


def test_burst_limit_counts_only_live_bursts():
    fleet = Fleet(0)
    short_style = replace_style(SPARKLESS_EXPLOSION, seconds=0.05)
    for _ in range(2):
        fleet.burst(np.zeros((limits.MAX_BURSTS, 2)), style=short_style)
        with pytest.raises(ValueError, match=r"100,001.*MAX_BURSTS"):
            fleet.burst((0, 0))
        fleet.update(0.06)


@pytest.mark.parametrize("name", bursts.BY_NAME)
@pytest.mark.parametrize("dt", [1 / 20, DT])
def test_moving_burst_carries_its_sparks(name, dt):
    def get_spark_positions(velocity):
        fleet = Fleet(1)
        fleet.burst((0, 0), style=name, velocity=velocity)
        fleet.update(dt)
        fleet.burst((0, 0), style=SPARKLESS_EXPLOSION, velocity=(0, -900))
        return simulate_seconds(fleet, 0.3 - dt, dt).sparks.position

    assert get_spark_positions((600, 0)) == approx(get_spark_positions((0, 0)) + np.array([180, 0]), abs=0.01)


def test_moving_burst_does_not_carry_later_sparks_in_the_same_rows():
    fleet = Fleet(1)
    fleet.burst((0, 0), style=replace_style(bursts.EXPLOSION, spark_life=(0.05, 0.1)), velocity=(9000, 0))
    simulate_seconds(fleet, 0.15)
    fleet.burst((0, 0), 1)
    assert np.abs(simulate_seconds(fleet, 0.4).sparks.position).max() < 5


@pytest.mark.parametrize("seed", range(8))
def test_reading_sparks_between_calls_changes_nothing(seed):
    def simulate_sparks(should_read):
        rng = np.random.default_rng(seed)
        flames = ThrusterList(1)
        ship = arcade.Sprite(SHIP_TEXTURE)
        for action in rng.choice(
            ["burst", "update", "shift", "reset", "clear"], 80, p=[0.5, 0.3, 0.1, 0.05, 0.05]
        ):
            vector = rng.uniform(-9, 9, 2)
            if action == "burst":
                name = str(rng.choice(list(bursts.BY_NAME)))
                flames.burst(ship, None, name, vector * rng.integers(2), vector, delay=0.05 * rng.integers(2))
            elif action == "update":
                ship.position = tuple(vector)
                flames.update(0.03)
            elif action == "shift":
                flames.shift(vector)
            else:
                getattr(flames, action)()
            if should_read:
                len(flames.sparks)
        flames.burst(ship)
        return np.sort_complex(simulate_seconds(flames, 0.1).sparks.position @ [1, 1j])

    assert simulate_sparks(True) == approx(simulate_sparks(False), abs=1e-3)


@pytest.mark.parametrize("dt", [0.1, DT, 1 / 144])
def test_delayed_burst_matches_a_later_call(renderer, dt):
    flames = ThrusterList(1)
    flames.burst((-10, 0), style=SPARKLESS_EXPLOSION, velocity=(100, 0), offset=(10, 0), delay=0.75)
    simulate_seconds(flames, 0.5, dt)
    assert not get_lit_mask(renderer.render_image(flames)).any()
    actual = renderer.render_image(simulate_seconds(flames, 0.5, dt))
    expected = renderer.render_image(create_aged_burst(0.25, SPARKLESS_EXPLOSION, velocity=(100, 0)))
    assert_images_close(actual, expected, tolerance=0.1)


def test_delayed_bursts_emit_sparks_when_they_start():
    fleet = Fleet(1)
    style = replace_style(bursts.EXPLOSION, seconds=9, sparks=10)
    fleet.burst(np.zeros((3, 2)), style=style, delay=[0.3, 0, 1])
    spark_counts = [len(simulate_seconds(fleet, seconds).sparks) for seconds in (0.3 - DT, DT, 0.7 - DT, DT)]
    assert spark_counts == [10, 20, 20, 30]


@pytest.mark.parametrize("cancel", [Fleet.reset, Fleet.clear, lambda fleet: fleet.update(60)])
def test_delayed_burst_is_canceled_by_reset_and_skipped_by_long_update(moderngl_renderer, cancel):
    fleet = Fleet(1)
    fleet.burst((0, 0), delay=0.2)
    cancel(fleet)
    assert len(fleet.sparks) == 0
    assert not get_lit_mask(moderngl_renderer.render_image(simulate_seconds(fleet, 0.3))).any()


def test_burst_style_limit_counts_only_styles_in_use(monkeypatch):
    monkeypatch.setattr(registry, "MAX_STYLES", 8)
    fleet = Fleet(0)
    styles = [replace_style(SPARKLESS_EXPLOSION, seconds=1 + index / 1e4) for index in range(8)]
    for style in styles:
        fleet.burst((0, 0), style=style, delay=1)
    with pytest.raises(ValueError, match=r"burst styles.*9.*MAX_STYLES"):
        fleet.burst((0, 0))
    fleet.burst((0, 0), style=styles[0])
    fleet.update(3)
    fleet.burst((0, 0))
    assert len(fleet.sparks) == bursts.EXPLOSION.sparks
