"""Trail ribbons: shape, color and continuity under curves, teleports, pauses and style changes."""

import cmath
import copy
import math
from itertools import pairwise

import arcade
import numpy as np
import pytest
from pytest import approx

from tests.helpers.effects import (
    GRAY_TRAIL,
    NO_FLAME,
    create_straight_trail,
    create_trail_thruster,
    move_along_path,
    sample_horizontal_path,
)
from tests.helpers.fleets import SHIP_TEXTURE, replace_style
from tests.helpers.images import (
    assert_images_close,
    get_brightness_centroid,
    get_image_difference,
    get_lit_bounds,
    get_lit_mask,
    sum_brightness,
)
from tests.helpers.memory import get_current_bytes, trace_memory
from tests.helpers.parameters import parametrize_named
from tests.helpers.stepping import DT, simulate_seconds, step_frames
from thruster_gl import Fleet, limits, trails
from thruster_gl.arcade import ThrusterList

UNIFORM_TRAIL = replace_style(GRAY_TRAIL, fade=0.1)
"""A trail whose brightness is nearly constant along its length."""


def sample_red_channel(image, positions):
    """Return the red channel at complex world `positions`, in a default image centered on the origin."""
    return image[(120 - positions.imag).astype(int), (160 + positions.real).astype(int), 0].astype(int)


def get_distances_from_circle(image, radius):
    """Return the distance of every lit pixel from a circle around the center of a default image."""
    rows, columns = get_lit_mask(image).nonzero()
    return np.abs(np.hypot(rows - 119.5, columns - 159.5) - radius)


def test_trail_follows_path_and_interpolates_width_and_color_by_age(renderer):
    style = replace_style(UNIFORM_TRAIL, width=(4, 1), colors=["#ff0000", "#0000ff"], softness=0)
    image = renderer.render_image(create_straight_trail(style))
    assert get_lit_bounds(image) == approx((20, 100, 320, 140), abs=4)
    for column, age in ((272, 0.1), (160, 0.5), (76, 0.8)):
        assert get_lit_mask(image)[:, column].sum() == approx(10 * (4 - 3 * age), abs=2)
        assert image[120, column, :3] == approx(np.array([1 - age, 0, age]) * 255 * (1 - age) ** 0.1, abs=6)


def test_trail_without_colors_keeps_flame_color_at_emission(moderngl_renderer):
    flames, thruster = create_trail_thruster(replace_style(UNIFORM_TRAIL, colors=()), color=(255, 0, 0))
    move_along_path(flames, thruster, sample_horizontal_path, end=-0.5)
    thruster.color = (0, 255, 0)
    move_along_path(flames, thruster, sample_horizontal_path, start=-0.5 + DT)
    red, green, _, _ = moderngl_renderer.render_image(flames)[120].T
    assert red[100] > 200
    assert green[100] < 40
    assert green[240] > 200
    assert red[240] < 40


@pytest.mark.parametrize("unit", [1, 0.5])
def test_trail_drifts_along_exhaust_direction(moderngl_renderer, unit):
    flames, _ = create_trail_thruster(replace_style(UNIFORM_TRAIL, drift=100), heading=math.pi / 2)
    flames.unit = unit
    _, bottom, _, _ = get_lit_bounds(moderngl_renderer.render_image(simulate_seconds(flames, 2)))
    assert bottom == approx(120 - 100 * unit, abs=3)


def test_trail_brightness_follows_throttle(moderngl_renderer):
    def measure_brightness(throttle):
        return sum_brightness(moderngl_renderer.render_image(create_straight_trail(throttle=throttle)))

    full_brightness = measure_brightness(1)
    assert measure_brightness(0) == 0
    assert measure_brightness(0.5) / full_brightness == approx(0.375, abs=0.03)
    assert measure_brightness(2) / full_brightness == approx(1.5, abs=0.03)


@pytest.mark.parametrize("radius", [60, 100])
def test_trail_of_fast_turn_is_smooth_at_any_frame_rate(renderer, radius):
    def sample_circle(time):
        return cmath.rect(radius, 3000 * time / radius)

    def render_at_frame_rate(frame_rate):
        flames, thruster = create_trail_thruster(
            replace_style(UNIFORM_TRAIL, seconds=0.9 * math.tau * radius / 3000)
        )
        return renderer.render_image(
            move_along_path(flames, thruster, sample_circle, -0.5, dt=1 / frame_rate)
        )

    images = [render_at_frame_rate(30), render_at_frame_rate(240)]
    assert_images_close(*images, tolerance=3)
    angles = np.linspace(-0.2, -4, 400)[:, None]
    cross_sections = (radius + np.arange(-12, 12, 0.1)) * np.exp(1j * angles)
    for image in images:
        section_brightness = sample_red_channel(image, cross_sections).sum(axis=1)
        assert section_brightness.max() < 1.25 * section_brightness.min()  # no gaps or overlaps at the joints
        assert get_distances_from_circle(image, radius).max() < 9  # no spikes


@pytest.mark.parametrize("frame_rate", [30, 60, 240])
def test_trail_follows_path_at_start_of_fast_turn(moderngl_renderer, frame_rate):
    def sample_line_then_circle(time):
        return 3000 * time - 100j if time < 0 else -1j * cmath.rect(100, 30 * time)

    flames, thruster = create_trail_thruster(UNIFORM_TRAIL)
    move_along_path(flames, thruster, sample_line_then_circle, -0.5, 0.1, 1 / frame_rate)
    positions = np.array([sample_line_then_circle(time) for time in np.arange(-0.05, 0.095, 0.001)])
    assert sample_red_channel(moderngl_renderer.render_image(flames), positions).min() > 70


@pytest.mark.parametrize(
    ("tick_rate", "speed", "max_deviation"), [(30, 1500, 4), (60, 1500, 4), (10, 300, 7)]
)
def test_trail_has_no_loops_when_ticks_are_slower_than_frames(
    moderngl_renderer, tick_rate, speed, max_deviation
):
    flames, thruster = create_trail_thruster(replace_style(UNIFORM_TRAIL, width=(0.3, 0.3)))
    for frame in range(300):
        tick_time = frame * tick_rate // 144 / tick_rate
        position = cmath.rect(100, tick_time * speed / 100)
        thruster.position = (position.real, position.imag)
        flames.update(1 / 144)
    distances = get_distances_from_circle(moderngl_renderer.render_image(flames), 100)
    assert len(distances) > 500
    assert distances.max() < max_deviation


@pytest.mark.parametrize("frame_rate", [60, 240])
@parametrize_named(("speed", "jitter"), {"stationary": (0, 0), "slow": (3, 0), "jittering": (0, 1)})
def test_trail_of_hovering_ship_is_steady_and_straight(moderngl_renderer, frame_rate, speed, jitter):
    flames, thruster = create_trail_thruster(replace_style(GRAY_TRAIL, drift=100))
    rng = np.random.default_rng(0)
    images = []
    for frame in range(round(1.3 * frame_rate)):
        thruster.position = rng.uniform(-jitter, jitter, 2) + np.array([speed * frame / frame_rate, 0])
        flames.update(1 / frame_rate)
        if frame > frame_rate and frame % (frame_rate // 60) == 0:
            images.append(moderngl_renderer.render_image(flames))
    brightnesses = [sum_brightness(image) for image in images]
    assert 0 < max(brightnesses) < 1.03 * min(brightnesses)
    for image in images:
        columns = image[:, 80:155, 0].astype(float)
        centerline = np.arange(240) @ columns / columns.sum(axis=0)
        assert np.abs(centerline - 119.5).max() < 0.75


@pytest.mark.parametrize("frame_rate", [30, 240])
def test_trail_has_no_spike_or_flicker_when_ship_reverses(moderngl_renderer, frame_rate):
    def sample_reversing_path(time):
        return 60 - 300 * abs(time)

    dt = 1 / frame_rate
    flames, thruster = create_trail_thruster(UNIFORM_TRAIL)
    move_along_path(flames, thruster, sample_reversing_path, -1.2, -0.1, dt)
    brightnesses = []
    for step in range(-3, 9):
        move_along_path(flames, thruster, sample_reversing_path, step / 30 + dt, (step + 1) / 30, dt)
        image = moderngl_renderer.render_image(flames)
        _, bottom, right, top = get_lit_bounds(image)
        assert right <= 228
        assert bottom >= 112
        assert top <= 128
        brightnesses.append(sum_brightness(image))
    for previous, current in pairwise(brightnesses):
        assert current == approx(previous, rel=0.1)


@pytest.mark.parametrize("ship_count", [1, 20])
@pytest.mark.parametrize("speed", [0, 100, 750])
def test_group_teleport_breaks_ribbon(moderngl_renderer, ship_count, speed):
    flames = ThrusterList(1)
    trail = replace_style(UNIFORM_TRAIL, drift=30)
    group = flames.add_many(np.zeros((ship_count, 2)), radius=10, style=NO_FLAME, trail=trail)
    for frame in range(-30, 10):
        x = speed * frame * DT
        group.position = (x, 0) if frame < 0 else (x + 900, 900)
        flames.update(DT)
    lit_mask = get_lit_mask(moderngl_renderer.render_image(flames, (450, 450), 0.2))
    assert lit_mask[200:].any()
    assert lit_mask[:40].any()
    assert not lit_mask[40:200].any()


@pytest.mark.parametrize("is_pooled", [False, True], ids=["screen_wrap", "respawn"])
def test_sprite_teleport_breaks_ribbon(moderngl_renderer, is_pooled):
    ship = arcade.Sprite(SHIP_TEXTURE, 0.3, angle=90)
    ships = arcade.SpriteList(lazy=True)
    ships.append(ship)
    flames = ThrusterList(1)
    flames.attach(ship, style=NO_FLAME, trail=UNIFORM_TRAIL)
    for frame in range(40):
        ship.position = (7 * frame, 80) if frame < 20 else (7 * frame - 280, -80)
        if is_pooled and frame == 15:
            ship.kill()
        if is_pooled and frame == 20:
            ships.append(ship)
        flames.update(DT)
    lit_mask = get_lit_mask(moderngl_renderer.render_image(flames))
    assert lit_mask[:60].any()
    assert lit_mask[180:].any()
    assert not lit_mask[60:180].any()


def test_trail_has_gap_where_thruster_was_off(moderngl_renderer):
    flames, thruster = create_trail_thruster(UNIFORM_TRAIL)
    for thrusting, start, end in ((True, -0.9, -0.6), (False, -0.6 + DT, -0.3), (True, -0.3 + DT, 0)):
        thruster.thrusting = thrusting
        move_along_path(flames, thruster, sample_horizontal_path, start, end)
    lit_centerline = get_lit_mask(moderngl_renderer.render_image(flames))[120]
    assert lit_centerline[55:130].all()
    assert not lit_centerline[140:212].any()
    assert lit_centerline[225:300].all()


@parametrize_named(
    "stop_emission",
    {
        "removed": lambda thruster: thruster.remove(),
        "not_thrusting": lambda thruster: setattr(thruster, "thrusting", False),
        "trail_none": lambda thruster: setattr(thruster, "trail", None),
        "teleported": lambda thruster: setattr(thruster, "position", (1e5, 0)),
    },
)
def test_emitted_trail_fades_out_after_emission_stops(renderer, stop_emission):
    flames, thruster = create_trail_thruster()
    flames.add_many(np.full((300, 2), 1e5))  # enough off-screen thrusters to enable culling
    image_before = renderer.render_image(move_along_path(flames, thruster, sample_horizontal_path))
    stop_emission(thruster)
    flames.update(1e-6)
    assert_images_close(renderer.render_image(flames), image_before, tolerance=0.1)
    simulate_seconds(flames, 0.5)
    relative_brightness = sum_brightness(renderer.render_image(flames)) / sum_brightness(image_before)
    assert relative_brightness == approx(0.5**1.8, abs=0.02)
    simulate_seconds(flames, 0.51)
    assert not get_lit_mask(renderer.render_image(flames)).any()


def test_trail_remains_after_sprite_is_removed(moderngl_renderer):
    ships = arcade.SpriteList(lazy=True)
    ships.append(arcade.Sprite(SHIP_TEXTURE, 0.3))
    flames = ThrusterList(1)
    flames.attach_all(ships, style=NO_FLAME, trail=GRAY_TRAIL)
    for frame in range(30):
        ships[0].center_y = 3 * frame
        flames.update(DT)
    brightness_before = sum_brightness(moderngl_renderer.render_image(flames))
    ships.pop()
    flames.update(DT)
    assert sum_brightness(moderngl_renderer.render_image(flames)) == approx(
        0.97 * brightness_before, rel=0.03
    )
    assert len(flames) == 0


def test_trail_freezes_at_zero_dt_and_ages_by_wall_dt(moderngl_renderer):
    flames = create_straight_trail(trails.SMOKE)
    image_before = moderngl_renderer.render_image(flames)
    step_frames(flames, 30, dt=0)
    assert np.array_equal(moderngl_renderer.render_image(flames), image_before)
    flames.update(0, wall_dt=1)
    assert 0 < sum_brightness(moderngl_renderer.render_image(flames)) < 0.5 * sum_brightness(image_before)


def test_trail_is_unchanged_in_slow_motion(moderngl_renderer):
    actual = moderngl_renderer.render_image(create_straight_trail(trails.GLOW, dt=DT / 10))
    assert_images_close(actual, moderngl_renderer.render_image(create_straight_trail(trails.GLOW)))


@pytest.mark.parametrize("count", [1, 12])
@pytest.mark.parametrize(("speed_before", "frame_time"), [(280, 0.5), (0, 0.5), (280, 0.31), (280, 0.8)])
def test_long_frame_leaves_no_gap(moderngl_renderer, count, speed_before, frame_time):
    flames = ThrusterList(1)
    group = flames.add_many(np.zeros((count, 2)), radius=10, style=NO_FLAME, trail=UNIFORM_TRAIL)
    x = 0
    for speed, dt in [(speed_before, DT)] * 30 + [(280, frame_time)] + [(280, DT)] * 5:
        x += speed * dt
        group.position = (x, 0)
        flames.update(dt)
    lit_centerline = get_lit_mask(moderngl_renderer.render_image(flames, (x - 150, 0)))[120]
    assert lit_centerline[310 - round(280 * (frame_time + 4 * DT)) : 310].all()


def test_long_frame_expires_trail_and_starts_new_ribbon(moderngl_renderer):
    def render_new_trail(flames, thruster):
        return moderngl_renderer.render_image(move_along_path(flames, thruster, sample_horizontal_path, -1.2))

    flames, thruster = create_trail_thruster()
    move_along_path(flames, thruster, sample_horizontal_path)
    thruster.position = (sample_horizontal_path(60), 0)
    flames.update(60)
    assert not get_lit_mask(moderngl_renderer.render_image(flames, (8000, 0), 0.015)).any()
    assert_images_close(render_new_trail(flames, thruster), render_new_trail(*create_trail_thruster()))


@pytest.mark.parametrize("trail", trails.BY_NAME)
def test_trail_renders_same_at_large_coordinates_and_time(renderer, trail):
    def render_sine_trail(coordinate, start_time):
        def sample_sine_path(time):
            return coordinate * (1 + 1j) + sample_horizontal_path(time) + 30j * math.sin(6 * time)

        flames, thruster = create_trail_thruster(trail)
        flames.update(start_time)
        move_along_path(flames, thruster, sample_sine_path)
        return renderer.render_image(flames, (coordinate, coordinate))

    assert_images_close(render_sine_trail(1e7, 30 * 86_400), render_sine_trail(0, 1), tolerance=0.2)


def test_shift_every_frame_extends_trail_of_stationary_ship(moderngl_renderer):
    flames, _ = create_trail_thruster(position=(140, 0))
    for _ in range(61):
        flames.shift((-280 * DT, 0))
        flames.update(DT)
    expected = moderngl_renderer.render_image(create_straight_trail())
    assert_images_close(moderngl_renderer.render_image(flames), expected, tolerance=0.1)


def test_origin_shift_does_not_break_ribbon(moderngl_renderer):
    flames, thruster = create_trail_thruster(trails.SMOKE)
    move_along_path(flames, thruster, lambda time: sample_horizontal_path(time) + 5000, end=-0.5)
    flames.shift((-5000, 0))
    move_along_path(flames, thruster, sample_horizontal_path, start=-0.5 + DT)
    expected = moderngl_renderer.render_image(create_straight_trail(trails.SMOKE))
    assert_images_close(moderngl_renderer.render_image(flames), expected, tolerance=0.1)


def test_style_change_continues_ribbon_without_gap_or_overlap(moderngl_renderer):
    flames, thruster = create_trail_thruster(replace_style(UNIFORM_TRAIL, colors="#800000"))
    move_along_path(flames, thruster, sample_horizontal_path, end=-0.5)
    thruster.trail = replace_style(UNIFORM_TRAIL, colors="#008000")
    move_along_path(flames, thruster, sample_horizontal_path, start=-0.5 + DT)
    red, green, _, _ = moderngl_renderer.render_image(flames)[120].T.astype(int)
    assert red[100] > 100
    assert green[100] == 0
    assert green[220] > 100
    assert red[220] == 0
    assert (red + green)[100:290].min() > 105
    assert (red + green).max() <= 128


def test_batched_trails_in_mixed_styles_match_individual_trails(moderngl_renderer):
    trail_styles = [replace_style(style, cover=0) for style in trails.BY_NAME.values()] * 3

    def render_trails(indices):
        indices = np.array(indices)
        flames = ThrusterList(1)
        group = flames.add_many(
            phase=indices, radius=2, style=NO_FLAME, trail=[trail_styles[index] for index in indices]
        )
        for frame in range(60):
            x = (6 * frame + 25 * indices) % 300 - 150
            y = 19 * indices - 105 + 3 * np.sin(frame / 3 + indices)
            group.position = np.column_stack([x, y])
            group.thrusting = (frame + 3 * indices) % 40 > 4
            flames.update(DT)
        return moderngl_renderer.render_image(flames)[..., :3].astype(int)

    expected = sum(render_trails([index]) for index in range(12))
    assert get_image_difference(render_trails(range(12)), expected) < 0.1


def test_trail_survives_deep_copy_and_restarts_on_reset(moderngl_renderer):
    fleet = Fleet(1)
    slow_smoke = replace_style(trails.SMOKE, plume_speed=0)
    move_along_path(fleet, fleet.add(style=NO_FLAME, trail=slow_smoke), sample_horizontal_path)
    copied_image = moderngl_renderer.render_image(simulate_seconds(copy.deepcopy(fleet), 0.2))
    assert np.array_equal(copied_image, moderngl_renderer.render_image(simulate_seconds(fleet, 0.2)))
    fleet.reset()
    assert not get_lit_mask(moderngl_renderer.render_image(fleet)).any()
    simulate_seconds(fleet, 0.3)
    assert get_brightness_centroid(moderngl_renderer.render_image(fleet)) == approx((290, 120), abs=6)


@parametrize_named(
    ("value", "pattern"),
    {
        "misspelled": ("smok", "'smok'.*'smoke'"),
        "flame_style": (NO_FLAME, "TrailStyle.*FlameStyle"),
        "number": (3, "trail.*3"),
    },
)
def test_invalid_trail_raises_and_keeps_state(value, pattern):
    flames, thruster = create_trail_thruster("Smoke")
    with pytest.raises((ValueError, TypeError), match=pattern):
        thruster.trail = value
    with pytest.raises((ValueError, TypeError), match=pattern):
        flames.add(trail=value)
    assert thruster.trail == trails.SMOKE
    assert len(flames) == 1
    assert flames.add().trail is None


def test_trail_point_limit_counts_only_live_thrusters():
    fleet = Fleet(0)
    longest_trail = replace_style(GRAY_TRAIL, seconds=60)
    group = fleet.add_many(np.zeros((limits.MAX_TRAIL_POINTS // 3600, 2)), trail=longest_trail)
    thruster = fleet.add()
    with pytest.raises(ValueError, match="MAX_TRAIL_POINTS"):
        thruster.trail = longest_trail
    assert thruster.trail is None
    group[0].remove()
    thruster.trail = longest_trail
    assert thruster.trail == longest_trail


@pytest.mark.slow
def test_memory_is_constant_under_trail_and_style_churn():
    with trace_memory():
        fleet = Fleet(0)
        groups = [fleet.add_many(np.zeros((20, 2)), trail="glow") for _ in range(10)]
        bytes_by_frame = []
        for frame in range(400):
            groups.pop(0).remove()
            groups.append(fleet.add_many(np.zeros((20, 2)), trail=replace_style(GRAY_TRAIL, drift=frame)))
            fleet.update(1 / 20)
            bytes_by_frame.append(get_current_bytes())
    assert max(bytes_by_frame[300:]) < 1.05 * max(bytes_by_frame[100:200])


@pytest.mark.slow
def test_trail_style_limit_counts_only_styles_in_use():
    fleet = Fleet(0)
    styles = [replace_style(GRAY_TRAIL, seconds=1 + index / 1e4) for index in range(limits.MAX_STYLES + 1)]
    pattern = r"trail styles.*4,097.*MAX_STYLES"
    with pytest.raises(ValueError, match=pattern):
        fleet.add_many(np.zeros((len(styles), 2)), trail=styles)
    group = fleet.add_many(np.zeros((limits.MAX_STYLES, 2)), trail=styles[1:])
    thruster = fleet.add(trail=styles[1])
    with pytest.raises(ValueError, match=pattern):
        fleet.add(trail=styles[0])
    with pytest.raises(ValueError, match=pattern):
        thruster.trail = styles[0]
    assert (len(fleet), thruster.trail) == (limits.MAX_STYLES + 1, styles[1])
    group[-1].trail = styles[0]
    assert group[-1].trail is styles[0]
