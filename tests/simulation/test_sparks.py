"""Flame sparks: spawn distributions and rate, integration, eviction, visibility and rendering."""

import math

import numpy as np
import pytest
from pytest import approx

from tests.helpers.fleets import LONG_LIVED_SPARKS, SPARKS_ONLY, create_single_flame, replace_style
from tests.helpers.images import get_brightness_centroid, get_lit_mask, sum_brightness
from tests.helpers.parameters import parametrize_named
from tests.helpers.reference_model import ReferenceFlame
from tests.helpers.stepping import DT, simulate_seconds
from thruster_gl import Fleet

SPAWN_INTERVAL = 1 / 35 + 1e-9
"""An update of this length spawns one CLASSIC spark, at its very end."""


def spawn_spark_sample(unit=1.0, **fields):
    """Return 5,000 sparks of age 0, one from each of as many identical thrusters."""
    fleet = Fleet(3, unit)
    fleet.add_many(position=np.zeros((5000, 2)), phase=0, **fields)
    fleet.update(SPAWN_INTERVAL)
    return fleet.sparks


def assert_uniform(values, minimum, maximum):
    span = maximum - minimum
    quantiles = np.linspace(0, 1, 11)
    assert np.quantile(values, quantiles) == approx(minimum + quantiles * span, abs=0.025 * span)
    assert (values.min(), values.max()) == approx((minimum, maximum), abs=0.003 * span)


@pytest.mark.parametrize("unit", [1, 1 / 32])
def test_spawn_parameters_are_uniform_and_independent(unit):
    sparks = spawn_spark_sample(unit, heading=math.pi / 2, velocity=(50, 100), heat=40, shield_radius=80)
    flame_length = ReferenceFlame(SPAWN_INTERVAL, heat=40, shield_radius=80).length
    axial_fraction = -sparks.position[:, 1] / flame_length
    lateral_offset = sparks.position[:, 0] / (1 - axial_fraction)
    assert len(sparks) == 5000
    assert_uniform(axial_fraction, 0.3, 0.9)
    assert_uniform(lateral_offset, -3 * unit, 3 * unit)
    assert_uniform(sparks.velocity[:, 0] - 0.2 * 50, -20 * unit, 20 * unit)
    assert sparks.velocity[:, 1] == approx(0.2 * 100 - 10 * unit, rel=1e-5)
    assert_uniform(sparks.max_life, 0.1, 0.3)
    assert sparks.life == approx(sparks.max_life, abs=1e-6)
    assert_uniform(sparks.size, unit, 2.5 * unit)
    samples = [axial_fraction, lateral_offset, sparks.velocity[:, 0], sparks.life, sparks.size]
    assert np.abs(np.corrcoef(samples) - np.eye(5)).max() < 0.05


@pytest.mark.parametrize(("heat", "rarity"), [(0, "rare"), (45, "common"), (100, "epic")])
def test_spark_color_is_outer_color_plus_30(heat, rarity):
    expected = np.minimum(np.array(ReferenceFlame(heat=heat, rarity=rarity).outer_color) + 30, 255)
    assert np.abs(spawn_spark_sample(heat=heat, rarity=rarity).color - expected).max() <= 0.5


@pytest.mark.parametrize("frame_rate", [15, 30, 60, 144])
def test_spawn_rate_is_independent_of_frame_rate(frame_rate):
    fleet, _ = create_single_flame(style=LONG_LIVED_SPARKS)
    simulate_seconds(fleet, 10, 1 / frame_rate)
    assert len(fleet.sparks) == approx(350, abs=1)


@pytest.mark.parametrize(("spark_rate", "max_spawn_count"), [(35, 3), (10, 3), (700, 60)])
def test_spawn_accumulator_is_clamped_on_long_frame(spark_rate, max_spawn_count):
    fleet, _ = create_single_flame(style=replace_style(LONG_LIVED_SPARKS, spark_rate=spark_rate))
    fleet.update(60)
    assert len(fleet.sparks) == max_spawn_count
    fleet.update(0.5 / spark_rate)
    assert len(fleet.sparks) == max_spawn_count


def test_sparks_age_by_wall_dt_and_spawn_by_dt():
    fleet, _ = create_single_flame(velocity=(300, 0))
    simulate_seconds(fleet, 1)
    life = fleet.sparks.life
    position = fleet.sparks.position
    velocity = fleet.sparks.velocity
    color = fleet.sparks.color
    fleet.update(0, wall_dt=0.08)
    survives = life > 0.08
    assert 0 < survives.sum() < len(life)
    assert fleet.sparks.life == approx(life[survives] - 0.08, abs=1e-6)
    assert fleet.sparks.position == approx((position + velocity * 0.08)[survives], abs=1e-4)
    assert fleet.sparks.velocity == approx(velocity[survives] * 0.5**0.08, rel=1e-5)
    assert np.array_equal(fleet.sparks.color, color[survives])
    assert fleet.time == approx(1)


def test_max_sparks_evicts_spark_with_least_remaining_life():
    fleet, _ = create_single_flame()  # max_sparks is 30
    fleet.add(position=(0, 1000), style=replace_style(max_sparks=4))
    for spawn_count in range(1, 60):
        lives_before = sorted(fleet.sparks.life[fleet.sparks.position[:, 1] < 500])
        fleet.update(SPAWN_INTERVAL, wall_dt=0)
        from_first_thruster = fleet.sparks.position[:, 1] < 500
        assert from_first_thruster.sum() == min(spawn_count, 30)
        assert (~from_first_thruster).sum() == min(spawn_count, 4)
        assert set(lives_before[-29:]) <= set(fleet.sparks.life[from_first_thruster])


def test_max_sparks_evicts_per_thruster_in_large_fleet():
    """Above 10,000 thrusters, eviction may treat nearly equal lives as equal."""
    thruster_count = 20_000
    fleet = Fleet(0)
    positions = np.column_stack([np.zeros(thruster_count), 100 * np.arange(thruster_count)])
    fleet.add_many(positions, style=replace_style(max_sparks=3))

    def get_sparks_by_thruster():
        owners = np.rint(fleet.sparks.position[:, 1] / 100).astype(int)
        assert (np.bincount(owners, minlength=thruster_count) == 3).all()
        identities = fleet.sparks.life + 1j * fleet.sparks.size  # two sparks may have the same life
        return identities[np.argsort(owners)].reshape(thruster_count, 3)

    for _ in range(3):
        fleet.update(SPAWN_INTERVAL, wall_dt=0)
    sparks_before = get_sparks_by_thruster()
    fleet.update(SPAWN_INTERVAL, wall_dt=0)
    is_kept = (sparks_before[:, :, None] == get_sparks_by_thruster()[:, None, :]).any(axis=2)
    assert (is_kept.sum(axis=1) == 2).all()
    assert sparks_before.real[~is_kept] == approx(sparks_before.real.min(axis=1), rel=0.01)


def test_sparks_of_fast_ship_are_spaced_evenly_along_path():
    style = replace_style(LONG_LIVED_SPARKS, spark_inherit=0, spark_drift=0)
    fleet, thruster = create_single_flame(velocity=(3000, 0), shield_radius=1, style=style)
    for _ in range(15):
        thruster.position += (200, 0)
        fleet.update(1 / 15)
    gaps = np.diff(np.sort(fleet.sparks.position[:, 0]))
    assert np.median(gaps) == approx(3000 / 35, abs=1)
    assert gaps.min() > 60
    assert gaps.max() < 130


def test_reset_clears_sparks_and_spawn_accumulators_only():
    fleet, thruster = create_single_flame(style=LONG_LIVED_SPARKS)
    fleet.update(2.9 / 35)
    fleet.reset()
    assert len(fleet.sparks) == 0
    assert len(fleet) == 1
    assert fleet.time == 2.9 / 35
    assert thruster.alive
    fleet.update(0.9 / 35)
    assert len(fleet.sparks) == 0


@pytest.mark.parametrize("zoom", [0.05, 1, 6])
@pytest.mark.parametrize("normalized_age", [0.0, 0.6])
def test_spark_renders_as_disk_that_shrinks_and_fades(renderer, zoom, normalized_age):
    fleet, _ = create_single_flame(style=SPARKS_ONLY, shield_radius=20)
    fleet.update(SPAWN_INTERVAL)
    sparks = fleet.sparks
    fleet.update(0, wall_dt=normalized_age * sparks.max_life[0])
    radius = max(0.5, sparks.size[0] * zoom * (1 - 0.5 * normalized_age))
    expected_color = sparks.color[0] * (1 - normalized_age)
    image = renderer.render_image(fleet, zoom=zoom)
    assert get_brightness_centroid(image) - (160, 120) == approx(sparks.position[0] * zoom, abs=0.25)
    expected_brightness = math.pi * radius**2 * expected_color.sum()
    assert sum_brightness(image) == approx(expected_brightness, rel=0.3 if radius < 1 else 0.05)
    if radius > 2:
        assert image.max(axis=(0, 1))[:3] == approx(expected_color, abs=1)


@pytest.mark.parametrize("sparks_linger", [False, True])
@parametrize_named(
    "stop_thruster",
    {
        "thrusting": lambda thruster: setattr(thruster, "thrusting", 0),
        "throttle": lambda thruster: setattr(thruster, "throttle", 0),
        "remove": lambda thruster: thruster.remove(),
    },
)
def test_stopped_thruster_spawns_nothing_and_its_sparks_keep_aging(renderer, stop_thruster, sparks_linger):
    fleet, thruster = create_single_flame(style=replace_style(sparks_linger=sparks_linger))
    life = simulate_seconds(fleet, 1).sparks.life
    stop_thruster(thruster)
    assert get_lit_mask(renderer.render_image(fleet)).any() == sparks_linger
    fleet.update(0.05)
    assert fleet.sparks.life == approx(life[life > 0.05] - 0.05, abs=1e-6)
    simulate_seconds(fleet, 0.3)
    assert len(fleet.sparks) == 0


def test_hidden_sparks_reappear_only_with_their_own_thruster(renderer):
    fleet, thruster = create_single_flame(style=SPARKS_ONLY)
    image_before = renderer.render_image(simulate_seconds(fleet, 1))
    thruster.thrusting = False
    assert not get_lit_mask(renderer.render_image(fleet)).any()
    thruster.thrusting = True
    assert np.array_equal(renderer.render_image(fleet), image_before)
    thruster.remove()
    fleet.add(style=SPARKS_ONLY)
    assert not get_lit_mask(renderer.render_image(fleet)).any()


def test_seed_determines_frames_regardless_of_draw_count(renderer):
    def render_last_frame(seed, draws_per_frame):
        fleet, thruster = create_single_flame(seed, phase=None)
        for frame in range(20):
            thruster.heat = frame * 5
            fleet.update(DT)
            for _ in range(draws_per_frame):
                renderer.render_image(fleet)
        return renderer.render_image(fleet)

    expected = render_last_frame(seed=1, draws_per_frame=0)
    assert np.array_equal(render_last_frame(seed=1, draws_per_frame=1), expected)
    assert np.array_equal(render_last_frame(seed=1, draws_per_frame=3), expected)
    assert not np.array_equal(render_last_frame(seed=2, draws_per_frame=0), expected)


def test_sparks_render_same_at_large_coordinates(renderer):
    def render_at(position):
        fleet, _ = create_single_flame(position=position)
        return renderer.render_image(simulate_seconds(fleet, 1), position, zoom=2).astype(int)

    assert np.abs(render_at((1e7 + 0.37, -2e7)) - render_at((0, 0))).max() <= 2
