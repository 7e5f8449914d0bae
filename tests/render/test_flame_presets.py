"""The flame presets and their shape parameters. Most tests have a control with the parameter set to 0."""

from itertools import pairwise

import numpy as np
import pytest
from pytest import approx

from tests.helpers.fleets import create_single_flame, replace_style
from tests.helpers.images import (
    assert_images_close,
    get_image_difference,
    get_lit_bounds,
    get_lit_mask,
    sum_brightness,
)
from tests.helpers.stepping import step_frames
from thruster_gl import FlameStyle, styles
from thruster_gl.arcade import ThrusterList

FLICKER_FREE_ROCKET = replace_style(styles.ROCKET, flicker_amount=0, shimmer_amount=0, second_amount=0)


@pytest.fixture
def render_flame(moderngl_renderer):
    """A function that renders one large flame without sparks, pointing left from column 290, as RGB ints."""

    def render_flame(style, time=0.0, **fields):
        flames, _ = create_single_flame(
            position=(130, 0), radius=40, style=replace_style(style, spark_rate=0), **fields
        )
        flames.update(time)
        return moderngl_renderer.render_image(flames)[..., :3].astype(int)

    return render_flame


def test_classic_equals_default_style():
    assert FlameStyle() == styles.CLASSIC


def test_rocket_turbulence_breaks_symmetry(render_flame):
    def measure_asymmetry(style):
        image = render_flame(style)
        return get_image_difference(image, image[::-1])

    assert measure_asymmetry(styles.ROCKET) > 8
    assert measure_asymmetry(replace_style(styles.ROCKET, turbulence=0)) < 0.5


def test_ion_has_soft_edges(render_flame):
    def measure_max_gradient(style):
        return np.abs(np.diff(render_flame(style, shield_radius=300)[:, 100, 2])).max()

    assert measure_max_gradient(styles.ION) < 35
    assert measure_max_gradient(replace_style(styles.ION, softness=0)) > 60


def test_ion_is_blue(render_flame):
    red, _, blue = render_flame(styles.ION).sum(axis=(0, 1))
    assert blue > 2 * red


def test_afterburner_has_shock_diamonds(render_flame):
    def count_brightness_peaks(style):
        gradient_from_nozzle = np.diff(render_flame(style)[120, :290, 1][::-1])
        is_rising = np.convolve(gradient_from_nozzle, np.ones(8)) > 15
        return np.count_nonzero(is_rising[1:] & ~is_rising[:-1])

    assert count_brightness_peaks(styles.AFTERBURNER) >= 4
    assert count_brightness_peaks(replace_style(styles.AFTERBURNER, diamonds=0)) == 0


def test_rcs_bulges_instead_of_tapering(render_flame):
    def measure_width_ratio(style):
        """Return the width 40 pixels from the nozzle divided by the width at the nozzle."""
        widths = get_lit_mask(render_flame(replace_style(style, turbulence=0))).sum(axis=0)
        return widths[250] / widths[288]

    assert measure_width_ratio(styles.RCS) > 0.9
    assert measure_width_ratio(replace_style(styles.RCS, bulge=0)) < 0.65


def test_rcs_is_white_and_shorter_than_classic(render_flame):
    image = render_flame(styles.RCS)
    channel_sums = image.sum(axis=(0, 1))
    assert channel_sums.min() > 0.8 * channel_sums.max()
    assert get_lit_bounds(image)[0] > get_lit_bounds(render_flame(styles.CLASSIC))[0]


def test_rcs_spools_down_within_four_frames(moderngl_renderer):
    flames, thruster = create_single_flame(style=replace_style(styles.RCS, spark_rate=0))
    step_frames(flames, 1)
    thruster.thrusting = False
    step_frames(flames, 1)
    assert get_lit_mask(moderngl_renderer.render_image(flames)).any()
    step_frames(flames, 3)
    assert not get_lit_mask(moderngl_renderer.render_image(flames)).any()


@pytest.mark.parametrize("name", ["rocket", "ion", "afterburner", "rcs"])
def test_preset_responds_to_heat_and_throttle(render_flame, name):
    style = styles.BY_NAME[name]
    assert get_image_difference(render_flame(style, heat=0), render_flame(style, heat=100)) > 10
    assert sum_brightness(render_flame(style, throttle=0.5)) < 0.6 * sum_brightness(render_flame(style))


@pytest.mark.slow
@pytest.mark.parametrize("start_time", [0, 7.9, 30 * 86_400 - 0.1])
def test_turbulence_is_continuous_at_any_time(render_flame, start_time):
    frames = [render_flame(FLICKER_FREE_ROCKET, start_time + step / 200) for step in range(40)]
    differences = [get_image_difference(previous, current) for previous, current in pairwise(frames)]
    assert min(differences) > 0.3
    assert max(differences) < 2.5 * min(differences)


def test_turbulence_scrolls_away_from_nozzle(render_flame):
    def isolate_turbulence(time):
        image = render_flame(FLICKER_FREE_ROCKET, time)
        return image - image[::-1]

    before = isolate_turbulence(1)
    after = isolate_turbulence(1.02)
    best_shift = min(range(-15, 16), key=lambda shift: np.abs(np.roll(before, shift, axis=1) - after).sum())
    assert best_shift == approx(-0.02 * FLICKER_FREE_ROCKET.turbulence_speed * 180, abs=3)


def test_mixed_styles_match_individual_flames(renderer):
    mixed_flames = ThrusterList(1)
    individual_images = []
    for row, style in enumerate(styles.BY_NAME.values()):
        fields = {
            "position": (100, row * 48 - 96),
            "radius": 10,
            "shield_radius": 70,
            "heat": 40,
            "phase": row,
        }
        mixed_flames.add(style=style, **fields)
        flames, _ = create_single_flame(style=style, **fields)
        individual_images.append(renderer.render_image(flames))
    expected = np.sum(individual_images, axis=0).astype(np.uint8)
    assert_images_close(renderer.render_image(mixed_flames), expected, tolerance=0.05)


@pytest.mark.parametrize("seed", range(12))
def test_shaped_flame_is_not_clipped_by_its_geometry(moderngl_renderer, seed):
    """With softness 1, a bright pixel next to a black one means that the bounding geometry is too small."""
    rng = np.random.default_rng(seed)
    shape = {name: rng.choice([0, 0.4, 1]) for name in ("bulge", "turbulence", "diamonds")}
    secondary_cone_only = {
        "glow_alpha": 0,
        "main_alpha": 0,
        "core_alpha": 0,
        "second_alpha": 1,
        "second_length": 1,
    }
    style = replace_style(
        softness=1,
        rounded_base=rng.uniform(0.6, 2),
        second_width=1,
        turbulence_detail=2,
        **shape,
        **secondary_cone_only,
    )
    flames, _ = create_single_flame(position=(70, 0), radius=45, shield_radius=150, phase=seed, style=style)
    red = moderngl_renderer.render_image(flames)[..., 0]
    neighbors_of_black = np.concatenate([red[1:][red[:-1] == 0], red[:-1][red[1:] == 0]])
    assert neighbors_of_black.max() < 12
