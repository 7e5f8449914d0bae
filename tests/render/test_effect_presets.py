"""The visual features of each trail and burst preset. Most tests have a control with the feature disabled."""

import numpy as np
import pytest
from pytest import approx

from tests.helpers.effects import (
    SKY_BLUE,
    WHITE,
    create_aged_burst,
    create_trail_thruster,
    move_along_path,
    sample_horizontal_path,
)
from tests.helpers.fleets import replace_style
from tests.helpers.images import get_image_difference, get_lit_bounds, get_lit_mask, sum_brightness
from tests.helpers.renderers import BLACK
from thruster_gl import BurstStyle, TrailStyle
from thruster_gl.bursts import EXPLOSION, IMPACT, SHIELD
from thruster_gl.config.validators import NumberValidator, PairValidator
from thruster_gl.trails import CONTRAIL, GLOW, SMOKE

PIXEL_POSITIONS = (np.arange(320) - 159.5) + 1j * (119.5 - np.arange(240)[:, None])
"""The complex world position of each pixel of a default image."""

PIXEL_RADII = np.abs(PIXEL_POSITIONS)
FIREBALL_ONLY = replace_style(
    EXPLOSION, flash=0, ring=0, streaks=0, sparks=0, smoke_particles="none", debris_particles="none"
)


@pytest.fixture
def render_trail(renderer):
    """A function that renders two seconds of trail along row 120, with the nozzle at column 300."""

    def render_trail(style, background=BLACK, **fields):
        flames, thruster = create_trail_thruster(style, **fields)
        move_along_path(flames, thruster, lambda time: sample_horizontal_path(time / 2), start=-2)
        return renderer.render_image(flames, background=background)[..., :3].astype(int)

    return render_trail


@pytest.fixture
def render_burst(renderer):
    """A function that renders one burst of a given age at the center of the image."""

    def render_burst(age, style, background=BLACK, **options):
        flames = create_aged_burst(age, style, **options)
        return renderer.render_image(flames, background=background)[..., :3].astype(int)

    return render_burst


def test_default_styles_equal_glow_and_explosion():
    assert TrailStyle() == GLOW
    assert BurstStyle() == EXPLOSION


def test_glow_uses_flame_color(render_trail):
    def measure_green_ratio(style):
        red, green, blue = render_trail(style, color=(0, 255, 0)).sum(axis=(0, 1))
        return green / (red + blue)

    assert measure_green_ratio(GLOW) > 5
    assert measure_green_ratio(replace_style(GLOW, colors="#ffffff")) < 1


def test_glow_has_soft_edges(render_trail):
    def measure_max_gradient(style):
        return np.abs(np.diff(render_trail(style, radius=40)[:, 200, 0])).max()

    assert measure_max_gradient(GLOW) < 30
    assert measure_max_gradient(replace_style(GLOW, softness=0)) > 60


def test_glow_is_symmetric_with_bright_core(render_trail):
    image = render_trail(GLOW)
    assert get_image_difference(image, image[::-1]) < 0.5
    assert image[120, 280, 1] > 1.8 * render_trail(replace_style(GLOW, core=0))[120, 280, 1]


def test_smoke_widens_with_age(render_trail):
    def measure_width_ratio(style):
        widths = get_lit_mask(render_trail(style)).sum(axis=0)
        return widths[90:160].mean() / widths[260:290].mean()

    assert measure_width_ratio(SMOKE) > 2
    assert measure_width_ratio(replace_style(SMOKE, width=(1.7, 1.7))) < 1.2


def test_smoke_turbulence_breaks_symmetry(render_trail):
    def measure_asymmetry(style):
        old_section = render_trail(style)[110:130, 40:140, 0]
        return np.abs(old_section - old_section[::-1]).mean()

    assert measure_asymmetry(SMOKE) > 5
    assert measure_asymmetry(replace_style(SMOKE, turbulence=0)) < 0.5


def test_smoke_is_gray_and_visible_on_black_and_white(render_trail):
    on_black = render_trail(SMOKE)
    assert np.ptp(on_black, axis=2).max() < 8
    assert np.percentile(on_black[120, 150:280], 20) > 80
    assert np.percentile(render_trail(SMOKE, WHITE)[120, 150:280], 80) < 225
    assert render_trail(replace_style(SMOKE, cover=0), WHITE).min() == 255


def test_overlapping_smoke_does_not_exceed_its_color(renderer):
    def measure_max_brightness(style):
        flames, thruster = create_trail_thruster(replace_style(style, colors="#646464", turbulence=0))
        move_along_path(flames, thruster, lambda time: 40 * np.exp(15j * time), start=-2)
        return int(renderer.render_image(flames)[..., :3].max())

    assert measure_max_brightness(SMOKE) == approx(0x64, abs=4)
    assert measure_max_brightness(replace_style(SMOKE, glows=True)) > 180


def test_contrail_is_long_and_thin(render_trail):
    image = render_trail(CONTRAIL)
    assert get_lit_mask(image).sum(axis=0).max() <= 8
    assert get_lit_bounds(image)[0] < 5
    assert get_lit_bounds(render_trail(replace_style(CONTRAIL, seconds=1)))[0] > 100


def test_contrail_is_white_on_sky(render_trail):
    def measure_darkest_channel(style):
        return render_trail(style, SKY_BLUE)[119:121, 200:270].mean(axis=(0, 1)).min()

    assert measure_darkest_channel(CONTRAIL) > 190
    assert measure_darkest_channel(replace_style(CONTRAIL, colors=())) < 150


def test_explosion_starts_with_brief_flash(render_burst):
    without_flash = replace_style(EXPLOSION, flash=0)
    assert sum_brightness(render_burst(0, EXPLOSION)) > 2 * sum_brightness(render_burst(0, without_flash))
    assert np.array_equal(render_burst(0.2, EXPLOSION), render_burst(0.2, without_flash))


def test_fireball_cools_from_yellow_through_orange_to_dark(render_burst):
    def measure_center_color(age):
        return render_burst(age, FIREBALL_ONLY)[PIXEL_RADII < 25].mean(axis=0)

    _, green, _ = measure_center_color(0.05)
    assert green > 200

    red, green, _ = measure_center_color(0.4)
    assert red > 200
    assert 70 < green < 200

    red, green, _ = measure_center_color(0.8)
    assert red < 100
    assert green < 70

    assert not render_burst(0.4, replace_style(FIREBALL_ONLY, fireball=0)).any()


def test_fireball_grows_and_then_becomes_transparent(render_burst):
    def render_blue_on_white(age):
        return render_burst(age, FIREBALL_ONLY, WHITE)[..., 2]

    early_area = (render_blue_on_white(0.05) < 128).sum()
    assert early_area > 0
    assert (render_blue_on_white(0.5) < 128).sum() > 2 * early_area
    assert render_blue_on_white(0.9).min() > 200


def test_fireball_turbulence_adds_detail(render_burst):
    def measure_roughness(style):
        green = render_burst(0.3, style)[..., 1]
        return np.abs(np.diff(green, 2))[PIXEL_RADII[:, 1:-1] < 35].mean()

    assert measure_roughness(FIREBALL_ONLY) > 2 * measure_roughness(
        replace_style(FIREBALL_ONLY, turbulence=0)
    )


@pytest.mark.parametrize("seed", range(5))
def test_fireball_without_turbulence_is_round(render_burst, seed):
    mask = render_burst(0.3, replace_style(FIREBALL_ONLY, turbulence=0), seed=seed)[..., 0] > 128
    bounding_circle_area = np.pi * PIXEL_RADII[mask].max() ** 2
    assert mask.sum() / bounding_circle_area > 0.65  # a square fills 0.64


def test_explosion_ring_expands(render_burst):
    def measure_ring_radius(age, style):
        """Return the radius of the largest circle that is lit along 90% of its circumference."""
        red = render_burst(age, style)[..., 0]
        rounded_radii = np.rint(PIXEL_RADII)
        return next(
            radius for radius in range(118, 0, -1) if np.percentile(red[rounded_radii == radius], 10) > 30
        )

    whole_ring = replace_style(EXPLOSION, ring_breakup=0)
    ring_radius = measure_ring_radius(0.25, whole_ring)
    assert ring_radius > 90
    assert ring_radius > measure_ring_radius(0.15, whole_ring) + 10
    assert measure_ring_radius(0.25, replace_style(EXPLOSION, ring=0)) < 70


@pytest.mark.parametrize(("enabled", "disabled"), [("sparks", "streaks"), ("streaks", "sparks")])
def test_explosion_debris_travels_beyond_fireball(render_burst, enabled, disabled):
    def measure_outer_brightness(style):
        return render_burst(0.35, style)[PIXEL_RADII > 80].max()

    style = replace_style(EXPLOSION, ring=0, fireball_size=1, debris_particles="none", **{disabled: 0})
    assert measure_outer_brightness(style) > 100
    assert measure_outer_brightness(replace_style(style, **{enabled: 0})) < 100


@pytest.mark.parametrize("direction", [1, 1j, -0.6 - 0.8j])
def test_impact_emits_along_direction(render_burst, direction):
    def measure_forward_fraction(style):
        image = render_burst(0.15, style, radius=30, direction=(direction.real, direction.imag))
        return image[np.abs(np.angle(PIXEL_POSITIONS / direction)) < 0.7].sum() / image.sum()

    assert measure_forward_fraction(IMPACT) > 0.7
    assert measure_forward_fraction(replace_style(IMPACT, spread=360)) < 0.45


@pytest.mark.parametrize("age", [0, 0.15, 0.3, 0.5])
def test_shield_is_circle_brightest_toward_direction(render_burst, age):
    style = replace_style(SHIELD, sparks=0)
    upward = render_burst(age, style, radius=80, direction=(0, 3))
    assert upward[np.abs(PIXEL_RADII - 80) < 1][:, 2].min() > 30
    assert not upward[PIXEL_RADII > 115].any()
    assert sum_brightness(upward[:120]) > 1.3 * sum_brightness(upward[120:])

    undirected = render_burst(age, style, radius=80, direction=None)
    assert sum_brightness(undirected[:120]) == approx(sum_brightness(undirected[120:]), rel=0.02)
    assert not render_burst(age, replace_style(style, ripple=0), radius=80).any()


def test_shield_wave_travels_away_from_impact_point(render_burst):
    def find_wavefront_column(age):
        style = replace_style(SHIELD, sparks=0, ripple_cells=0)
        image = render_burst(age, style, radius=80, direction=(1, 0))
        return 90 + np.diff(image[120, 90:225, 2]).argmax()

    columns = [find_wavefront_column(age) for age in (0.1, 0.2, 0.3)]
    assert columns[0] < 210
    assert np.diff(columns).max() < -20


def generate_extreme_style(preset, rng):
    """Return `preset` without cover, and with each numeric field at its minimum, default or maximum."""
    overrides = {}
    for name, spec in preset.get_field_specs().items():
        validator = spec.validator
        if isinstance(validator, NumberValidator):
            overrides[name] = rng.choice(
                [validator.minimum, spec.default, spec.default, min(validator.maximum, 100)]
            )
        elif isinstance(validator, PairValidator):
            candidates = [validator.element.minimum, *spec.default, validator.element.maximum]
            overrides[name] = sorted(rng.choice(candidates, 2).tolist())
    return replace_style(preset, **overrides | {"cover": 0, "seconds": 1})


@pytest.mark.parametrize("seed", range(10))
def test_extreme_styles_and_sizes_produce_no_nan_pixels(moderngl_renderer, seed):
    """With cover 0 the effects only add light, so a pixel darker than the background comes from a NaN."""
    rng = np.random.default_rng(seed)
    flames, thruster = create_trail_thruster(
        generate_extreme_style(SMOKE, rng), radius=rng.choice([1e-6, 5, 40])
    )
    for radius in (1e-6, 30, 1e6):
        style = generate_extreme_style(EXPLOSION, rng)
        flames.burst((0.5, 0.5), radius, style, direction=rng.choice([0, 1e-30, 1], 2))
    move_along_path(flames, thruster, lambda time: 50 * np.exp(9j * time), start=-0.2)
    assert moderngl_renderer.render_image(flames, background=(90, 90, 90, 255)).min() >= 90
