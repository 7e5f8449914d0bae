"""The CLASSIC flame's cones, compared with images from Chromium's canvas and with the reference model."""

import json

import numpy as np
import pytest
from PIL import Image
from pytest import approx

from tests.helpers.fleets import NO_SPARKS, create_single_flame, replace_style
from tests.helpers.images import (
    assert_images_close,
    get_lit_bounds,
    get_lit_mask,
    get_max_difference,
    sum_brightness,
)
from tests.helpers.reference_model import ReferenceFlame, rasterize_flames
from tests.helpers.renderers import IMAGE_SIZE
from tests.helpers.stepping import simulate_seconds
from tests.helpers.subprocesses import DATA_DIRECTORY
from thruster_gl.arcade import ThrusterList

REFERENCE_DIRECTORY = DATA_DIRECTORY / "reference_images"
REFERENCE_SCENES = json.loads((REFERENCE_DIRECTORY / "scenes.json").read_text())


def create_flames(thruster_specs, **shared_fields):
    """Return a `ThrusterList` with one thruster for each dict of `add` keywords in `thruster_specs`."""
    flames = ThrusterList(0)
    for fields in thruster_specs:
        flames.add(**fields, **shared_fields)
    return flames


def assert_matches_reference_model(
    renderer, thruster_specs, center=(0, 0), zoom=1, time=0.0, tolerance=1.0, samples=4
):
    flames = create_flames(thruster_specs, style=NO_SPARKS)
    flames.update(time)
    actual = renderer.render_image(flames, center, zoom)
    reference_flames = [ReferenceFlame(time, **fields) for fields in thruster_specs]
    expected = rasterize_flames(reference_flames, IMAGE_SIZE, center, zoom, samples=samples)
    assert_images_close(actual, expected, tolerance=tolerance)
    assert sum_brightness(actual) == approx(sum_brightness(expected), rel=0.01)


def generate_thruster_specs(seed, count, pixel_radius, center=(0, 0), zoom=1):
    """Return `add` keywords for `count` random thrusters that are visible at `center` and `zoom`."""
    rng = np.random.default_rng(seed)
    return [
        {
            "position": center + rng.uniform(-90, 90, 2) / zoom,
            "heading": rng.uniform(-7, 7),
            "radius": pixel_radius * rng.uniform(0.6, 1.4) / zoom,
            "shield_radius": pixel_radius * rng.uniform(2, 6) / zoom,
            "heat": rng.uniform(-10, 110),
            "ideal_heat": rng.uniform(0, 110),
            "rarity": str(rng.choice(["common", "uncommon", "rare", "epic"])),
            "phase": rng.uniform(0, 100),
        }
        for _ in range(count)
    ]


@pytest.mark.parametrize("name", REFERENCE_SCENES)
def test_flames_match_reference_image(renderer, name):
    scene = REFERENCE_SCENES[name]
    camera = scene["camera"]
    background = tuple(scene["background"])
    flames = create_flames(scene["thrusters"])
    actual = renderer.render_image(
        flames, camera["position"], camera["zoom"], tuple(scene["size"]), (*background, 255)
    )
    expected = np.array(Image.open(REFERENCE_DIRECTORY / f"{name}.png").convert("RGB"))
    assert_images_close(actual, expected, background)


@pytest.mark.parametrize(
    ("zoom", "center", "time"),
    [
        (1, (0, 0), 0),
        (0.25, (3, 4), 0.37),
        (80, (-9, 2), 7.99),
        (3, (2e7 + 0.3, -2e7), 8.01),
        (1, (0, 0), 2_592_000.1),
    ],
)
def test_random_flames_match_reference_model(renderer, zoom, center, time):
    thruster_specs = generate_thruster_specs(round(zoom * 4 + time), 3, 22, center, zoom)
    assert_matches_reference_model(renderer, thruster_specs, center, zoom, time)


def test_two_pixel_flames_match_reference_model(renderer):
    thruster_specs = generate_thruster_specs(seed=5, count=6, pixel_radius=2)
    assert_matches_reference_model(renderer, thruster_specs, tolerance=2.5, samples=8)


@pytest.mark.parametrize(
    "fields",
    [
        *({"heat": heat} for heat in (-50, 0, 15, 30, 45, 60, 80, 100, 1e9)),
        *({"heat": heat, "ideal_heat": ideal_heat} for heat in (5, 25, 100) for ideal_heat in (0, 20, 100)),
        *(
            {"heat": 10, "rarity": rarity}
            for rarity in ("uncommon", "RARE", "Epic", "mythic", (10, 200, 250))
        ),
        {"heat": 100, "radius": 9},
        {"heat": 50, "shield_radius": None},
    ],
    ids=str,
)
def test_heat_rarity_and_width_clamp_match_reference_model(moderngl_renderer, fields):
    defaults = {"position": (80, 0), "radius": 60, "shield_radius": 150, "phase": 0}
    assert_matches_reference_model(moderngl_renderer, [defaults | fields])


def test_backends_render_same_flames(arcade_renderer, moderngl_renderer):
    flames = create_flames(generate_thruster_specs(seed=1, count=10, pixel_radius=20))
    simulate_seconds(flames, 0.5)
    assert (
        get_max_difference(arcade_renderer.render_image(flames), moderngl_renderer.render_image(flames)) <= 2
    )


def test_flame_adds_to_background_and_saturates(renderer):
    flames, _ = create_single_flame()
    background = (10, 60, 200, 255)
    expected = np.minimum(renderer.render_image(flames).astype(int) + background, 255)
    assert get_max_difference(renderer.render_image(flames, background=background), expected) <= 2


@pytest.mark.parametrize(
    "fields", [{"radius": 0}, {"shield_radius": 0}, {"thrusting": False}, {"throttle": 0}], ids=str
)
def test_zero_size_or_inactive_flame_draws_nothing(renderer, fields):
    flames, _ = create_single_flame(**fields)
    assert not get_lit_mask(renderer.render_image(flames)).any()
    simulate_seconds(flames, 0.3)
    assert np.isfinite(flames.sparks.position).all()


def test_attribute_assignment_is_rendered_without_update(renderer):
    flames, thruster = create_single_flame(heat=0)
    renderer.render_image(flames)
    changes = {"heat": 90, "position": (30, 20), "heading": 1, "radius": 12, "phase": 0.2, "throttle": 1.2}
    for name, value in changes.items():
        setattr(thruster, name, value)
    expected_flames, _ = create_single_flame(**changes)
    assert np.array_equal(renderer.render_image(flames), renderer.render_image(expected_flames))


@pytest.mark.parametrize("heat", [0, 60, 100])
def test_color_overrides_outer_gradient_and_rarity_tint(moderngl_renderer, heat):
    style = replace_style(core_alpha=0)
    flames, _ = create_single_flame(heat=heat, color=(0, 200, 0), rarity="epic", style=style)
    assert moderngl_renderer.render_image(flames)[..., :3].max(axis=(0, 1)).tolist() == [0, 255, 0]


@pytest.mark.parametrize(("common_tint", "lit_channels"), [(None, [1]), ((0, 0, 200), [2])])
def test_cold_flame_uses_common_tint_of_style(moderngl_renderer, common_tint, lit_channels):
    style = replace_style(outer_colors=(0, 200, 0), core_alpha=0, common_tint=common_tint)
    flames, _ = create_single_flame(heat=0, style=style)
    channel_maxima = moderngl_renderer.render_image(flames)[..., :3].max(axis=(0, 1))
    assert np.flatnonzero(channel_maxima).tolist() == lit_channels


def test_rounded_base_extends_ahead_of_nozzle(renderer):
    def render_flame(rounded_base):
        flames, _ = create_single_flame(style=replace_style(rounded_base=rounded_base))
        return renderer.render_image(flames)

    flat = render_flame(0)
    rounded = render_flame(1)
    assert get_lit_bounds(flat)[2] == 160
    assert get_lit_bounds(rounded)[2] == approx(160 + 1.5 * 24, abs=1)
    assert_images_close(rounded[:, :159], flat[:, :159], tolerance=0.3)
