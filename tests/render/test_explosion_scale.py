"""Large and overlapping explosions. Each test has a control with `detail_radius` or `cover` set to 0."""

import numpy as np
import pytest
from pytest import approx

from tests.helpers.effects import create_aged_burst
from tests.helpers.fleets import replace_style
from tests.helpers.images import get_lit_mask
from tests.helpers.stepping import simulate_seconds
from thruster_gl import Fleet, limits
from thruster_gl.arcade import ThrusterList
from thruster_gl.bursts import EXPLOSION
from thruster_gl.simulation import burst_pool

FIREBALL_ONLY = replace_style(
    EXPLOSION, flash=0, ring=0, streaks=0, sparks=0, smoke_particles="none", debris_particles="none"
)
STREAKS_ONLY = replace_style(EXPLOSION, flash=0, ring=0, fireball=0, sparks=0)
PIXEL_POSITIONS = (np.arange(320) - 159.5) + 1j * (119.5 - np.arange(240)[:, None])


@pytest.mark.parametrize("unit", [1, 1 / 32])
@pytest.mark.parametrize(("radius", "expected_count"), [(0, 48), (10, 48), (40, 48), (200, 240), (1e4, 480)])
def test_spark_count_grows_with_radius(radius, expected_count, unit):
    for positions, burst_count in (((0, 0), 1), ([(0, 0)] * 3, 3)):
        fleet = Fleet(0, unit)
        fleet.burst(positions, radius * unit)
        assert len(fleet.sparks) == burst_count * expected_count


def test_sparks_of_large_burst_stay_small():
    def get_largest_spark(radius, style):
        return create_aged_burst(0, style, radius=radius).sparks.size.max()

    assert get_largest_spark(400, EXPLOSION) < 1.7 * get_largest_spark(40, EXPLOSION)
    assert get_largest_spark(400, replace_style(EXPLOSION, detail_radius=0)) == approx(22, rel=0.1)


def test_extra_sparks_never_exceed_limits(monkeypatch):
    fleet = Fleet(0)
    fleet.burst((0, 0), 400, replace_style(EXPLOSION, sparks=5000))
    assert len(fleet.sparks) == limits.MAX_SPARKS_PER_THRUSTER
    monkeypatch.setattr(burst_pool, "MAX_SPARKS", limits.MAX_SPARKS_PER_THRUSTER + 100)
    fleet.burst((0, 0), 400)
    assert len(fleet.sparks) == limits.MAX_SPARKS_PER_THRUSTER + 48


def test_streaks_of_large_burst_stay_thin(renderer):
    def measure_area(style):
        return get_lit_mask(renderer.render_image(create_aged_burst(0.1, style, radius=400), zoom=0.2)).sum()

    assert 0 < measure_area(STREAKS_ONLY) < 0.5 * measure_area(replace_style(STREAKS_ONLY, detail_radius=0))


def test_large_fireball_has_finer_detail(renderer):
    def measure_roughness(style):
        green = renderer.render_image(create_aged_burst(0.35, style, radius=400), zoom=0.25)[..., 1].astype(
            int
        )
        return np.abs(green[:, 2:] - green[:, :-2])[abs(PIXEL_POSITIONS[:, 1:-1]) < 90].mean()

    style = replace_style(FIREBALL_ONLY, fireball_slowdown=0)
    assert measure_roughness(style) > 1.3 * measure_roughness(replace_style(style, detail_radius=0))


def test_fireball_outlines_vary(moderngl_renderer):
    sectors = np.floor(np.angle(PIXEL_POSITIONS, deg=True) / 10)

    def measure_variation(style):
        outlines = []
        for seed in range(10):
            is_inside = moderngl_renderer.render_image(create_aged_burst(0.3, style, seed))[..., 0] > 128
            outlines.append(
                [abs(PIXEL_POSITIONS[is_inside & (sectors == sector)]).max() for sector in range(-18, 18)]
            )
        return np.std(outlines, axis=0).mean() / np.mean(outlines)

    assert measure_variation(FIREBALL_ONLY) > 1.5 * measure_variation(
        replace_style(FIREBALL_ONLY, turbulence=0)
    )


@pytest.mark.parametrize("age", [0.05, 0.1, 0.2])
@pytest.mark.parametrize("spacing", [0, 25])
def test_six_overlapping_explosions_do_not_clip_to_white(renderer, spacing, age):
    def measure_white_fraction(style):
        flames = ThrusterList(0)
        flames.burst([(spacing * np.cos(index), spacing * np.sin(index)) for index in range(6)], 40, style)
        image = renderer.render_image(simulate_seconds(flames, age))
        return (image[abs(PIXEL_POSITIONS) < 45].min(axis=1) >= 245).mean()

    assert measure_white_fraction(EXPLOSION) < 0.3
    assert measure_white_fraction(replace_style(EXPLOSION, cover=0)) > 0.5
