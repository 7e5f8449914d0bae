"""The image that each post effect produces. The view is 320 x 240, with the world's origin at its center."""

import colorsys

import numpy as np
import pytest
from pytest import approx

from tests.helpers.effects import (
    SKY_BLUE,
    WHITE,
    create_aged_burst,
    create_preset_scene,
    create_straight_trail,
)
from tests.helpers.fleets import NO_SPARKS, create_single_flame, replace_style
from tests.helpers.parameters import parametrize_named
from tests.helpers.post_frames import (
    ALL_PASSES,
    BLOOM_ONLY,
    GRAY,
    LIGHTING_ONLY,
    NIGHT,
    REFRACTION_ONLY,
    Frame,
    create_checkerboard,
    crop_box,
    render_change,
    render_frame,
)
from tests.helpers.stepping import simulate_seconds
from thruster_gl import bursts, styles, trails

ROCKET = replace_style(styles.ROCKET, spark_rate=0)
CHECKERED = Frame(create_checkerboard())
HULL_BOX = (240, 110, 20, 20)  # its center is three radii from a burst of radius 30

parametrize_pass = parametrize_named(
    "strengths", {"bloom": BLOOM_ONLY, "lighting": LIGHTING_ONLY, "refraction": REFRACTION_ONLY}
)


def create_flame(style=ROCKET, **fields):
    """Return a list with a flame that points left from the origin, and is about 70 units long."""
    return create_single_flame(**{"style": style, "radius": 14, "shield_radius": 40} | fields)[0]


def create_explosion(age=0.2, **overrides):
    return create_aged_burst(age, replace_style(bursts.EXPLOSION, **overrides), radius=30)


def get_hue_degrees(color):
    return 360 * colorsys.rgb_to_hsv(*color)[0]


def measure_hull_light(renderer, flames, backdrop=NIGHT):
    change = render_change(renderer, flames, LIGHTING_ONLY, backdrop=backdrop, hulls=[(HULL_BOX, GRAY)])
    return crop_box(change, HULL_BOX).mean(axis=(0, 1))


@parametrize_pass
@pytest.mark.parametrize("create_flames", [create_flame, create_explosion])
def test_each_pass_changes_frame_in_proportion_to_strength(renderer, create_flames, strengths):
    (name,) = {"bloom", "lighting", "refraction"} - strengths.keys()
    off, weak, default = (
        np.abs(render_change(renderer, create_flames(), strengths | options, CHECKERED))
        for options in ({name: 0}, {name: 0.3}, {})
    )
    assert not off.any()
    assert 0 < weak.sum() < 0.7 * default.sum()
    assert np.count_nonzero(default.max(axis=2) > 8) > 300


# Bloom


@pytest.mark.parametrize("color", [(255, 110, 20), (30, 90, 255), (40, 255, 80)])
def test_bloom_keeps_hue_of_flame(renderer, color):
    flames = create_flame(replace_style(ROCKET, core_alpha=0, second_alpha=0), color=color)
    plain = render_frame(renderer, flames, None)[..., :3]
    glowing = render_frame(renderer, flames, BLOOM_ONLY)[..., :3]
    is_flame = plain.max(axis=2) > 100
    for mask in (is_flame, ~plain.any(axis=2)):
        mean_color = glowing[mask].mean(axis=0)
        assert get_hue_degrees(mean_color) == approx(get_hue_degrees(color), abs=8)
        assert mean_color.min() < 0.25 * mean_color.max()


def test_bloom_leaves_bright_sprites_and_distant_background_unchanged(renderer):
    frame = Frame(NIGHT, [((560, 100, 40, 40), WHITE)], size=(640, 240), center=(220, 0))
    change = render_change(renderer, create_flame(), BLOOM_ONLY, frame)
    assert change.min() == 0
    assert change[:, :160].max() > 30
    assert not change[:, 300:].any()


def test_bloom_leaves_sprite_edges_sharp(renderer):
    frame = Frame(hulls=[((100, 150, 60, 30), (0, 160, 0, 255))])
    green = render_frame(renderer, create_flame(), BLOOM_ONLY, frame)[::-1, 130, 1]
    assert green[150] - green[149] > 140
    assert green[179] - green[180] > 150


@pytest.mark.parametrize("style", [trails.GLOW, bursts.IMPACT], ids=["trail", "sparks"])
def test_bloom_of_thin_effect_is_steady_as_camera_pans(renderer, style):
    flames = (
        create_straight_trail(style, radius=2.25) if style is trails.GLOW else create_aged_burst(0.1, style)
    )
    totals = [render_change(renderer, flames, BLOOM_ONLY, center=(0, y / 4)).sum() for y in range(0, 16, 3)]
    assert 0 < max(totals) < 1.2 * min(totals)


@pytest.mark.parametrize("distance", [56, 88, 120])
def test_bloom_of_burst_outside_view_equals_that_inside(renderer, distance):
    flames = create_explosion(streaks=0, sparks=0)
    actual = render_change(renderer, flames, BLOOM_ONLY, center=(160 + distance, 0))
    wide = render_change(renderer, flames, BLOOM_ONLY, center=(distance, 0), size=(640, 240))
    assert actual.sum() == approx(wide[:, 320:].sum(), rel=0.3)
    assert actual.any()


def test_bloom_includes_glow_trail_and_excludes_smoke(renderer):
    assert render_change(renderer, create_straight_trail(trails.GLOW), BLOOM_ONLY).max() > 20
    assert not render_change(renderer, create_straight_trail(trails.SMOKE), BLOOM_ONLY).any()


# Lighting


def test_lighting_from_explosion_reaches_hull_three_radii_away(renderer):
    red, green, blue = measure_hull_light(renderer, create_explosion())
    assert red > 60
    assert red > green > blue >= 0
    assert measure_hull_light(renderer, create_explosion(), SKY_BLUE)[0] > 30


def test_lighting_fades_with_burst(renderer):
    levels = [measure_hull_light(renderer, create_explosion(age))[0] for age in (0.05, 0.3, 0.6, 0.95)]
    assert levels[0] > levels[1] > levels[2] > levels[3] == 0


def test_lighting_has_color_of_effect(renderer):
    for flames in (
        create_aged_burst(0.2, radius=30, color=(0, 80, 255)),
        create_flame(styles.ION, position=(60, 0)),
    ):
        red, _, blue = measure_hull_light(renderer, flames)
        assert blue > 10 + 3 * red


@pytest.mark.parametrize(("flicker_scale", "flickers"), [(1, True), (0, False)])
def test_lighting_flickers_with_flame(renderer, flicker_scale, flickers):
    flames = create_flame(NO_SPARKS, position=(50, 0), shield_radius=70)
    flames.flicker_scale = flicker_scale
    levels = [measure_hull_light(renderer, simulate_seconds(flames, 0.1))[0] for _ in range(5)]
    assert min(levels) > 0
    assert np.ptp(levels) > 2 if flickers else np.ptp(levels) == 0


def test_lighting_is_strongest_on_edge_that_faces_light(renderer):
    change = render_change(renderer, create_explosion(0.5), LIGHTING_ONLY, hulls=[(HULL_BOX, GRAY)])
    red = crop_box(change, HULL_BOX)[10, :, 0]
    assert red[3] > 1.5 * red[7]


def test_lighting_does_not_duplicate_thin_dark_line(renderer):
    line = ((270, 0, 2, 240), (0, 0, 0, 255))
    plain, lined = (
        render_frame(renderer, create_explosion(), LIGHTING_ONLY, backdrop=(60, 60, 60, 255), hulls=hulls)
        for hulls in ([], [line])
    )
    assert np.abs(lined - plain)[100:140, 273:].max() <= 1


def test_lighting_is_dithered(renderer):
    row = render_change(
        renderer, create_explosion(), LIGHTING_ONLY, backdrop=(24, 26, 36, 255), size=(640, 240)
    )
    red = row[120, 320:, 0]
    edges = np.flatnonzero(np.diff(red[: np.flatnonzero(red > 1).max()]))
    assert np.diff(edges).max() < 8


def test_lighting_leaves_black_space_black(renderer):
    flames = create_explosion()
    is_black = ~render_frame(renderer, flames, None)[..., :3].any(axis=2)
    assert is_black.mean() > 0.5
    assert not render_frame(renderer, flames, LIGHTING_ONLY)[is_black][:, :3].any()


def test_post_effects_do_not_wash_out_bright_sky(renderer):
    flames = create_explosion()
    is_sky = (render_frame(renderer, flames, None, backdrop=SKY_BLUE) == SKY_BLUE).all(axis=2)
    change = render_change(renderer, flames, {"refraction": 0}, backdrop=SKY_BLUE)[is_sky]
    assert change.mean() < 10
    assert np.percentile(change[:, 0], 99) < 60  # the sky is still blue, with red far below its 240


@pytest.mark.parametrize("style", styles.BY_NAME)
def test_post_effects_do_not_turn_own_hull_white(renderer, style):
    box = (150, 100, 50, 40)
    frame = Frame(NIGHT, [(box, (170, 170, 170, 255))])
    hull = crop_box(render_frame(renderer, create_flame(style, throttle=2), ALL_PASSES, frame), box)[..., :3]
    assert hull.mean() > 171
    assert hull.min(axis=2).mean() < 205


def test_lighting_from_many_bursts_keeps_its_hue(renderer):
    flames = create_explosion(0.1)
    flames.burst(np.zeros((50, 2)), 30, replace_style(bursts.EXPLOSION, sparks=0, fireball_size=0.2))
    red, _, blue = measure_hull_light(renderer, flames)
    assert 120 < red < 165  # the hull starts at 90, so it approaches 255 and does not clip
    assert blue < 50


# Refraction


def create_invisible_explosion(count):
    """Return bursts whose only visible part is a black ring, which adds no light."""
    style = replace_style(
        bursts.EXPLOSION, colors="#000000", flash=0, fireball=0, streaks=0, sparks=0, cover=0, haze=0.5
    )
    return create_aged_burst(0.2, style, position=np.zeros((count, 2)), radius=40)


def measure_horizontal_displacement(renderer, flames):
    """Return how far to the right the frame is sampled along y = 0, using a backdrop that encodes x."""
    ramp = np.linspace(0.5, 319.5, 320)[None, :, None] * (1, 0, 0, 0) + (0, 0, 0, 255)
    return render_change(renderer, flames, REFRACTION_ONLY, backdrop=ramp, dtype="f4")[120, :, 0]


def test_refraction_of_burst_lies_on_its_ring(renderer):
    ring_profile = render_frame(
        renderer,
        create_aged_burst(
            0.2, replace_style(bursts.EXPLOSION, flash=0, fireball=0, streaks=0, sparks=0), radius=40
        ),
        None,
    )[120, 160:, 0]
    displacement = np.abs(measure_horizontal_displacement(renderer, create_invisible_explosion(1)))[160:]
    assert displacement.max() > 1
    assert np.average(np.arange(160), weights=displacement) == approx(ring_profile.argmax(), abs=4)
    assert not displacement[:50].any()


def test_refraction_of_overlapping_effects_adds(renderer):
    single, double = (
        measure_horizontal_displacement(renderer, create_invisible_explosion(count)) for count in (1, 2)
    )
    assert double == approx(2 * single, abs=0.05)
    assert single.any()


def test_refraction_of_flame_is_behind_nozzle_and_moves(renderer):
    flames = create_flame(replace_style(ROCKET, flicker_amount=0, shimmer_amount=0))
    first = render_change(renderer, flames, REFRACTION_ONLY, CHECKERED)
    second = render_change(renderer, simulate_seconds(flames, 0.1), REFRACTION_ONLY, CHECKERED)
    assert not first[:, 145:].any()
    beyond_tip = np.s_[:, 40:75]
    assert np.abs(first - second)[beyond_tip].max() > 20


@pytest.mark.parametrize("radius", [14, 60, 200])
def test_refraction_of_flame_is_a_few_pixels_at_any_size(renderer, radius):
    flames = create_flame(radius=radius, shield_radius=3 * radius, position=(7 * radius, 0))
    assert 0.3 < np.abs(measure_horizontal_displacement(renderer, flames)).max() < 4


def test_refraction_of_flame_does_not_bend_other_flame(renderer):
    flames = create_flame(radius=60, shield_radius=180, position=(420, 0))
    flames.add(
        (-20, 40), np.pi / 2, radius=8, shield_radius=40, style=replace_style(styles.ION, spark_rate=0)
    )
    is_flame = render_frame(renderer, flames, None)[..., :3].max(axis=2) > 60
    change = render_change(renderer, flames, REFRACTION_ONLY, CHECKERED)
    assert is_flame[:, :160].sum() > 200
    assert not change[is_flame].any()
    assert change[:, :160].any()


def test_refraction_stops_at_ground_and_lighting_does_not(renderer):
    flames = create_flame(heading=np.pi / 2, position=(0, 40))
    flames.burst((80, 10), 30)
    flames.collision_plane = ((0, 0), (0, 1))
    change = render_change(renderer, simulate_seconds(flames, 0.2), REFRACTION_ONLY, CHECKERED)
    assert change[:120].any()
    assert not change[120:].any()
    assert render_change(renderer, flames, LIGHTING_ONLY, CHECKERED)[125:].max() > 30


def test_refraction_is_off_at_flicker_scale_zero(renderer):
    flames = create_preset_scene()
    assert render_change(renderer, flames, REFRACTION_ONLY, CHECKERED).any()
    flames.flicker_scale = 0
    assert not render_change(renderer, flames, REFRACTION_ONLY, CHECKERED).any()


# Style fields


@pytest.mark.parametrize(
    ("field_name", "strengths"),
    [("light", LIGHTING_ONLY), ("light_size", LIGHTING_ONLY), ("haze", REFRACTION_ONLY)],
)
@pytest.mark.parametrize("style", [ROCKET, bursts.EXPLOSION], ids=["flame", "burst"])
def test_style_field_scales_its_pass(renderer, style, field_name, strengths):
    totals = []
    for factor in (0, 0.5, 1):
        override = {field_name: factor * getattr(style, field_name)}
        flames = (
            create_flame(replace_style(style, **override))
            if style is ROCKET
            else create_explosion(**override)
        )
        totals.append(np.abs(render_change(renderer, flames, strengths, CHECKERED)).sum())
    assert 0 == totals[0] < totals[1] < 0.8 * totals[2]


@pytest.mark.parametrize(
    "fields", [{"thrusting": False}, {"visible": False}, {"radius": 0}, {"shield_radius": 0}]
)
def test_flame_that_draws_nothing_changes_nothing(renderer, fields):
    flames = create_flame(**fields)
    flames.add((0, 5000))
    flames.burst((0, 0), 0)
    assert not render_change(renderer, simulate_seconds(flames, 0.1), ALL_PASSES, CHECKERED).any()
