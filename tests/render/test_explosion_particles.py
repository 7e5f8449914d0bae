"""The course of an explosion: its lobes, its ring, and the streaks, smoke and debris that are particles."""

import numpy as np
import pytest
from pytest import approx

from tests.helpers.effects import WHITE, create_aged_burst
from tests.helpers.fleets import replace_style
from tests.helpers.images import get_lit_mask
from tests.helpers.stepping import simulate_seconds
from thruster_gl import BurstStyle, Fleet, ParticleStyle, particles
from thruster_gl.bursts import EXPLOSION, IMPACT

PIXEL_POSITIONS = (np.arange(320) - 159.5) + 1j * (119.5 - np.arange(240)[:, None])
FIREBALL_ONLY = replace_style(
    EXPLOSION, flash=0, ring=0, streaks=0, sparks=0, smoke_particles="none", debris_particles="none"
)
STREAKS_ONLY = replace_style(EXPLOSION, flash=0, ring=0, fireball=0, sparks=0)


def create_burst_after(seconds, style=EXPLOSION, radius=40, seed=1, gravity=(0, 0)):
    fleet = Fleet(seed)
    fleet.gravity = gravity
    fleet.burst((0, 0), radius, style)
    fleet.update(seconds)
    return fleet


@pytest.mark.parametrize(("radius", "visible_seconds", "end_seconds"), [(40, 1.4, 2.11), (200, 2.3, 3.5)])
def test_smoke_lingers_and_then_ends(moderngl_renderer, radius, visible_seconds, end_seconds):
    fleet = create_burst_after(visible_seconds, radius=radius)
    image = moderngl_renderer.render_image(fleet, zoom=40 / radius, background=WHITE)
    assert (image[..., 0] < 235).sum() > 1000
    assert len(fleet.sparks) == 0
    assert visible_seconds < EXPLOSION.get_total_seconds(radius) < end_seconds
    fleet.update(EXPLOSION.get_total_seconds(radius) - visible_seconds)
    assert fleet.particle_count == 0


def test_seconds_in_a_file_is_the_duration_at_every_radius():
    values = {"seconds": 2, "smoke_particles": "none", "debris_particles": "none"}
    assert BurstStyle.from_dict(values).get_total_seconds(200) == 2
    assert BurstStyle.from_dict(values).fireball_slowdown == 0
    assert BurstStyle.from_dict(values | {"fireball_slowdown": 0.5}).fireball_slowdown == 0.5


def test_larger_fireball_is_slower(moderngl_renderer):
    def find_last_fire(style, radius):
        fleet = create_burst_after(0, style, radius)
        while (moderngl_renderer.render_image(fleet, zoom=20 / radius)[..., 0] > 150).any():
            fleet.update(0.1)
        return fleet.time

    small, medium, large = (find_last_fire(FIREBALL_ONLY, radius) for radius in (10, 40, 200))
    assert 1.3 * small < medium <= 1 < large
    assert find_last_fire(replace_style(FIREBALL_ONLY, fireball_slowdown=0), 200) <= 1


@pytest.mark.parametrize("seed", range(3))
def test_fireball_outline_changes_as_its_lobes_ignite_and_erode(moderngl_renderer, seed):
    def get_shape(seconds):
        """Return the radius in each of 24 sectors, relative to the mean."""
        fleet = create_burst_after(seconds, replace_style(FIREBALL_ONLY, colors="#000000"), 200, seed)
        points = PIXEL_POSITIONS[
            moderngl_renderer.render_image(fleet, zoom=0.25, background=WHITE)[..., 0] < 128
        ]
        radii = np.zeros(24)
        np.maximum.at(radii, (np.angle(points, deg=True) // 15).astype(int), abs(points))
        return radii / radii.mean()

    assert np.std(get_shape(1.2) - get_shape(0.15)) > 0.12


@pytest.mark.parametrize("seed", range(3))
def test_ring_breaks_into_arcs(moderngl_renderer, seed):
    def count_lit_sectors(breakup):
        style = replace_style(STREAKS_ONLY, streaks=0, ring=1, ring_breakup=breakup)
        image = moderngl_renderer.render_image(create_aged_burst(0.2, style, seed))
        return len(set(np.angle(PIXEL_POSITIONS[image[..., 0] > 40], deg=True) // 5))

    assert count_lit_sectors(0) == 72
    assert 24 < count_lit_sectors(EXPLOSION.ring_breakup) < 66


def test_streaks_fall_as_far_as_sparks(moderngl_renderer):
    style = replace_style(STREAKS_ONLY, streak_reach=0, spark_speed=(0, 0), spark_start=0)
    sparks = create_burst_after(0.3, replace_style(style, sparks=1), gravity=(0, -2000)).sparks
    image = moderngl_renderer.render_image(create_burst_after(0.3, style, gravity=(0, -2000)))
    assert sparks.position[0, 1] < -60
    assert PIXEL_POSITIONS[get_lit_mask(image)].imag.min() == approx(sparks.position[0, 1], abs=3)


@pytest.mark.parametrize(
    ("seconds", "streak_time", "streak_reach"), [(1, 0.6, 2.5), (3, 0.2, 1.5), (0.2, 1, 2)]
)
def test_streak_keys_keep_their_units(moderngl_renderer, seconds, streak_time, streak_reach):
    style = replace_style(
        STREAKS_ONLY, streaks=96, seconds=seconds, streak_time=streak_time, streak_reach=streak_reach
    )
    fleet = create_burst_after(0.85 * seconds * streak_time, style)
    distances = abs(PIXEL_POSITIONS[get_lit_mask(moderngl_renderer.render_image(fleet))])
    assert distances.max() == approx(40 * streak_reach, rel=0.12)
    assert len(fleet.sparks) == 0
    fleet.update(0.151 * seconds * streak_time)
    assert fleet.particle_count == 0


@pytest.mark.parametrize("radius", [10, 40, 200])
@pytest.mark.parametrize(
    "keys", [{"fireball": 0}, {"fireball_size": 0}, {"base": "impact"}, {"base": "shield"}]
)
def test_file_without_fireball_ends_after_its_seconds(moderngl_renderer, keys, radius):
    style = BurstStyle.from_dict({"seconds": 0.5, **keys})
    fleet = create_burst_after(0, style, radius)
    assert fleet.particle_count == len(fleet.sparks) + style.streaks
    fleet.update(0.501)
    assert fleet.particle_count == 0
    assert moderngl_renderer.render_image(fleet, background=(9, 9, 9, 255))[..., :3].max() == 9


@pytest.mark.parametrize(
    ("value", "expected"), [("Embers", particles.EMBERS.count), (ParticleStyle(count=7), 7)]
)
def test_burst_emits_the_particle_style_that_it_names(value, expected):
    fleet = create_burst_after(0, replace_style(IMPACT, debris_particles=value))
    assert len(fleet.sparks) == IMPACT.sparks
    assert fleet.particle_count == IMPACT.sparks + IMPACT.streaks + expected


def test_burst_style_rejects_unknown_particles_and_lists_every_preset():
    with pytest.raises(ValueError, match=r"smoke_particles.*'smok'.*'smoke'"):
        BurstStyle(smoke_particles="smok")
    for name in particles.BY_NAME.keys() - {"plain"}:
        assert BurstStyle(smoke_particles=name).smoke_particles == name


def test_translucent_fireball_is_about_as_translucent_as_one_layer(moderngl_renderer):
    style = replace_style(FIREBALL_ONLY, colors="#ff0000", cover=0.5)
    image = moderngl_renderer.render_image(
        simulate_seconds(create_burst_after(0, style), 0.3), background=WHITE
    )
    assert image[abs(PIXEL_POSITIONS) < 35][:, 2].mean() == approx(128, abs=25)
