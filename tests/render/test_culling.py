"""View culling skips distant flames and sparks, and never changes a pixel."""

import numpy as np
import pytest
from arcade import LBWH, Camera2D

from tests.helpers.fleets import NO_SPARKS, SPARKS_ONLY, replace_style
from tests.helpers.images import get_lit_mask
from tests.helpers.parameters import parametrize_named
from tests.helpers.stepping import simulate_seconds
from thruster_gl import styles
from thruster_gl.api.fleet import prepare_for_render
from thruster_gl.arcade import ThrusterList
from thruster_gl.simulation import culling
from thruster_gl.simulation.effect_kind import ViewBounds

# Culling tests against the circle through the view's corners, so too small a margin is visible only there.
VIEW_SIZE = (64, 48)
CORNERS = np.array([(32, 24), (-32, 24), (-32, -24), (32, -24)])
CORNER_DIRECTIONS = CORNERS / 40
OUTWARD_HEADINGS = np.arctan2(CORNERS[:, 1], CORNERS[:, 0])  # with these, flames point into the view

STATIC_SPARKS = replace_style(
    SPARKS_ONLY, spark_spread=0, spark_jitter=0, spark_drift=0, spark_shrink=0, spark_life=(9, 9)
)
MAX_FLICKER = replace_style(
    NO_SPARKS, flicker_amount=0.5, shimmer_amount=0.5, second_amount=0.5, second_length=1
)


def create_culled_flames(**options):
    """Return a `ThrusterList` with enough distant thrusters to enable culling."""
    flames = ThrusterList(0, **options)
    flames.add_many(position=np.full((2 * culling.MIN_CULL_COUNT, 2), 1e5))
    return flames


def assert_culling_changes_nothing(render):
    """Assert that `render()` returns the same nonempty image with culling enabled and disabled."""
    culled = render()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(culling, "MIN_CULL_COUNT", 10**9)
        unculled = render()
    assert get_lit_mask(unculled).any()
    assert np.array_equal(culled, unculled)


def test_culling_submits_only_nearby_instances():
    flames = create_culled_flames()
    flames.add_many(position=[(32, 24)] * 3, radius=5)
    simulate_seconds(flames, 0.5)
    nearby_spark_count = np.count_nonzero(flames.sparks.position[:, 0] < 1e4)
    kinds = prepare_for_render(flames).get_visible_kinds("back")
    flame_batch, spark_batch = (kind.create_batch(ViewBounds(32 + 24j, 50, False)) for kind in kinds)
    assert flame_batch.instance_count == 3
    assert nearby_spark_count > 0
    assert spark_batch.instance_count == nearby_spark_count


@parametrize_named(
    ("style", "rotation", "radius", "shield_radius", "distance"),
    {
        "long": (NO_SPARKS, 0, 24, 100, 60),
        "long_glow": (replace_style(NO_SPARKS, glow_length=8, glow_alpha=1), 0, 4, 100, 600),
        "flicker_peak": (MAX_FLICKER, 0, 4, 100, 800),
        "wide": (replace_style(NO_SPARKS, width=10, glow_width=9, glow_alpha=1), np.pi / 2, 30, 10, 200),
        "rounded_base": (replace_style(NO_SPARKS, width=10, rounded_base=2), np.pi, 80, 100, 30),
    },
)
def test_culling_keeps_visible_flame_with_off_screen_nozzle(
    moderngl_renderer, style, rotation, radius, shield_radius, distance
):
    flames = create_culled_flames(flicker_scale=4 if style is MAX_FLICKER else 1)
    flames.add_many(
        position=np.tile(CORNERS + CORNER_DIRECTIONS * distance, (10, 1)),
        heading=np.tile(OUTWARD_HEADINGS + rotation, 10),
        radius=radius,
        shield_radius=shield_radius,
        heat=60,
        style=style,
    )
    assert_culling_changes_nothing(lambda: moderngl_renderer.render_image(flames, size=VIEW_SIZE))


@parametrize_named(
    ("style_overrides", "pixel_size", "distance"),
    {
        "large": ({"spark_size": (40, 40)}, None, 30),
        "minimum_pixel_radius": ({"spark_size": (0, 0), "spark_min_pixels": 8}, None, 5),
        "coarse_pixel_grid": ({"spark_size": (0, 0)}, 60, 25),
    },
)
def test_culling_keeps_visible_spark_with_off_screen_center(
    moderngl_renderer, style_overrides, pixel_size, distance
):
    flames = create_culled_flames(pixel_size=pixel_size)
    style = replace_style(STATIC_SPARKS, **style_overrides)
    flames.add_many(position=CORNERS + CORNER_DIRECTIONS * distance, shield_radius=0, style=style)
    simulate_seconds(flames, 0.1)
    assert_culling_changes_nothing(lambda: moderngl_renderer.render_image(flames, size=VIEW_SIZE))


@pytest.mark.parametrize("coordinate", [0, 1e7 + 0.4, 3e9 + 120])
def test_culling_keeps_shifted_sparks_of_distant_thruster(moderngl_renderer, coordinate):
    flames = create_culled_flames()
    group = flames.add_many(position=CORNERS * 0.9 + coordinate - 500, shield_radius=0, style=STATIC_SPARKS)
    simulate_seconds(flames, 0.1)
    flames.shift((500, 500))
    group.position = (1e5, 1e5)
    assert_culling_changes_nothing(
        lambda: moderngl_renderer.render_image(flames, (coordinate, coordinate), size=VIEW_SIZE)
    )


@pytest.mark.parametrize("seed", range(4))
def test_culling_preserves_image_of_random_fleet_and_camera(arcade_renderer, seed):
    rng = np.random.default_rng(seed)
    flames = ThrusterList(seed)
    flames.add_many(
        position=rng.normal(0, 1500, (1000, 2)),
        heading=rng.uniform(0, 7, 1000),
        radius=rng.uniform(1, 40, 1000),
        thrusting=rng.random(1000) < 0.8,
        style=([*styles.BY_NAME.values()] * 200)[:1000],
    )
    camera = Camera2D(LBWH(0, 0, 320, 240), position=(0, 0), zoom=rng.uniform(0.2, 0.6))
    camera.angle = rng.uniform(0, 360)
    simulate_seconds(flames, 0.2)
    assert_culling_changes_nothing(lambda: arcade_renderer.render_with_camera(flames, camera))
