"""How a burst fits its sprite: a shield's ellipse, an impact's size and a muzzle flash's direction."""

import cmath
import math

import arcade
import numpy as np
import pytest
from pytest import approx

from tests.helpers.effects import create_aged_burst
from tests.helpers.fleets import replace_style
from tests.helpers.images import assert_images_close, get_brightness_centroid
from tests.helpers.stepping import DT, simulate_seconds
from thruster_gl import Fleet, bursts
from thruster_gl.arcade import ThrusterList

SPARKLESS_SHIELD = replace_style(bursts.SHIELD, sparks=0)
PIXEL_POSITIONS = (np.arange(320) - 159.5) + 1j * (119.5 - np.arange(240)[:, None])
ZOOM = 0.25


def create_hull(width=200, height=640, angle=0):
    return arcade.SpriteSolidColor(width, height, angle=angle)


def find_rim_distance(image, direction):
    """Return the world distance along `direction` of the brightest pixel that is not near the center."""
    local = PIXEL_POSITIONS / direction
    is_on_ray = (abs(local.imag) < 0.75) & (local.real > 5)
    return local.real[is_on_ray][image[..., :3].sum(axis=2)[is_on_ray].argmax()] / ZOOM


@pytest.mark.parametrize(
    ("width", "height", "angle"), [(200, 640, 0), (200, 640, 60), (700, 100, 0), (300, 300, 10)]
)
def test_default_shield_is_close_ellipse_around_hull(moderngl_renderer, width, height, angle):
    hull = create_hull(width, height, angle)
    flames = create_aged_burst(0, SPARKLESS_SHIELD, position=hull)
    image = moderngl_renderer.render_image(flames, zoom=ZOOM)
    rotation = cmath.rect(1, -math.radians(angle))
    corner = complex(width, height) / 2
    assert 0 < find_rim_distance(image, rotation) - width / 2 < 85
    assert 0 < find_rim_distance(image, 1j * rotation) - height / 2 < 85
    assert find_rim_distance(image, corner / abs(corner) * rotation) == approx(abs(corner), abs=12)


def test_shield_with_radius_is_circle(moderngl_renderer):
    hull = create_hull()
    flames = create_aged_burst(0, SPARKLESS_SHIELD, position=hull, radius=400)
    image = moderngl_renderer.render_image(flames, zoom=ZOOM)
    assert [find_rim_distance(image, direction) for direction in (1, 1j)] == approx([400, 400], abs=5)


def test_circular_shield_does_not_merge_into_ellipse_of_same_width(moderngl_renderer):
    hull = create_hull()
    flames = create_aged_burst(0.3, SPARKLESS_SHIELD, position=hull)
    flames.burst(hull, 170, SPARKLESS_SHIELD)
    assert find_rim_distance(moderngl_renderer.render_image(flames, zoom=ZOOM), 1j) == approx(170, abs=5)


@pytest.mark.parametrize("direction", [1, 1j, -0.6 + 0.8j])
def test_contact_point_is_small_and_emits_the_sparks_under_beam(moderngl_renderer, direction):
    hull = create_hull(angle=20)
    flames, sparks = ThrusterList(1), ThrusterList(1)
    options = {"direction": (direction.real, direction.imag)}
    for _ in range(40):
        flames.burst(hull, style=SPARKLESS_SHIELD, **options)
        flames.update(DT)
    image = moderngl_renderer.render_image(flames, zoom=ZOOM)
    contact_point = find_rim_distance(image, direction) * direction
    white_positions = PIXEL_POSITIONS[image[..., 0] > 170] / ZOOM
    assert len(white_positions)
    assert abs(white_positions - contact_point).max() < 45

    sparks.burst(hull, style=replace_style(bursts.SHIELD, spread=0), **options)
    assert abs(sparks.sparks.position @ [1, 1j] - contact_point).max() < 12


@pytest.mark.parametrize("unit", [1, 0.5])
def test_default_impact_does_not_grow_with_its_victim(unit):
    def get_spark_speed(hull, radius=None):
        flames = ThrusterList(1, unit)
        flames.burst(hull, radius, "impact")
        return abs(flames.sparks.velocity).max()

    assert get_spark_speed(create_hull()) == get_spark_speed(create_hull(60, 50))
    assert get_spark_speed(create_hull()) == get_spark_speed(
        create_hull(), bursts.IMPACT.max_default_radius * unit
    )
    assert get_spark_speed(create_hull(16, 16)) == get_spark_speed(create_hull(), 8)


@pytest.mark.parametrize("delay", [0, 0.1])
@pytest.mark.parametrize(
    ("facing", "angle", "scale_x", "expected"),
    [("up", 0, 1, 1j), ("up", 90, 1, 1), ("right", 90, 1, -1j), ("right", 0, -1, -1), ("down", 180, 1, 1j)],
)
def test_muzzle_flash_points_along_nose(moderngl_renderer, facing, angle, scale_x, expected, delay):
    ship = create_hull(80, 80)
    ship.scale_x = scale_x
    flames = ThrusterList(1)
    flames.burst(ship, style="muzzle", facing=facing, delay=delay)
    ship.angle = angle
    x, y = get_brightness_centroid(moderngl_renderer.render_image(simulate_seconds(flames, delay + DT)))
    forward = complex(x - 160, y - 120) / expected
    assert forward.real > 10
    assert abs(forward.imag) < 0.2 * forward.real


def test_direction_overrides_facing_and_point_faces_in_world_space(moderngl_renderer):
    expected = create_aged_burst(DT, "muzzle", direction=(-1, 0), facing="up")
    actual = create_aged_burst(DT, "muzzle", facing="left")
    assert_images_close(*map(moderngl_renderer.render_image, (actual, expected)), tolerance=0.01)


def test_burst_rejects_unknown_facing():
    with pytest.raises(ValueError, match=r"facing.*'upp'.*'up'"):
        Fleet().burst((0, 0), style="muzzle", facing="upp")
