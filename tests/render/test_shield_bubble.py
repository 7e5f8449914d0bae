"""Repeated hits on a sprite's shield are ripples on one bubble."""

import arcade
import numpy as np
import pytest

from tests.helpers.fleets import SHIP_TEXTURE, replace_style
from tests.helpers.images import assert_images_close, get_image_difference, sum_brightness
from tests.helpers.parameters import parametrize_named
from tests.helpers.stepping import DT, simulate_seconds
from thruster_gl import bursts
from thruster_gl.arcade import ThrusterList

SPARKLESS_SHIELD = replace_style(bursts.SHIELD, sparks=0)


def create_hit_shield(hits, angle=0, seconds=0.3):
    """Return a list that has run for `seconds` after a `burst` with each of `hits` on one sprite."""
    ship = arcade.Sprite(SHIP_TEXTURE)
    flames = ThrusterList(1)
    for options in hits:
        flames.burst(ship, **{"radius": 80, "style": SPARKLESS_SHIELD} | options)
    ship.angle = angle
    return simulate_seconds(flames, seconds)


@parametrize_named(
    "get_options",
    {
        "steady": lambda rng: {"direction": (0, 1)},
        "all_directions": lambda rng: {},
        "random": lambda rng: {"direction": rng.normal(size=2), "radius": rng.uniform(75, 85)},
        "delayed": lambda rng: {"direction": rng.normal(size=2), "delay": rng.uniform(0, 0.1)},
    },
)
@pytest.mark.parametrize("hits_per_frame", [1, 10])
def test_beam_never_saturates_shield(moderngl_renderer, get_options, hits_per_frame):
    rng = np.random.default_rng(0)
    ship = arcade.Sprite(SHIP_TEXTURE)
    flames = ThrusterList(1)
    for frame in range(90):
        for _ in range(hits_per_frame):
            flames.burst(ship, **{"radius": 80, "style": "shield"} | get_options(rng))
        flames.update(DT)
        if frame > 10 and frame % 7 == 0:
            interior = moderngl_renderer.render_image(flames)[70:170, 110:210, :3]
            assert (interior.min(axis=2) > 220).mean() < 0.15
            assert 10 < interior.mean() < 150


@pytest.mark.parametrize("delay", [0, 0.1, 0.3])
def test_two_hits_show_the_brighter_ripple_at_each_pixel(renderer, delay):
    hits = [{"direction": (1, 0)}, {"direction": (-1, 1), "delay": delay}]
    actual = renderer.render_image(create_hit_shield(hits, seconds=0.4))
    expected = np.maximum(*(renderer.render_image(create_hit_shield([hit], seconds=0.4)) for hit in hits))
    assert_images_close(actual, expected, tolerance=0.2)


def test_ripples_and_cells_rotate_with_sprite(moderngl_renderer):
    hits = [{"direction": (1, 0)}, {"direction": (-1, 1)}, {"delay": 0.1}]
    upright, rotated = (
        moderngl_renderer.render_image(create_hit_shield(hits, angle), size=(240, 240)) for angle in (0, 90)
    )
    assert_images_close(rotated, np.rot90(upright, -1), tolerance=0.2)
    assert get_image_difference(rotated, upright) > 10


def test_shields_of_different_radii_are_separate_bubbles(moderngl_renderer):
    outer, both = (
        moderngl_renderer.render_image(create_hit_shield(hits)) for hits in ([{}], [{}, {"radius": 40}])
    )
    assert np.array_equal(both[:60], outer[:60])
    assert sum_brightness(both) > 1.1 * sum_brightness(outer)


@pytest.mark.parametrize("delay", [0, 0.1])
@pytest.mark.parametrize("is_collected", [False, True])
def test_shield_ends_with_its_sprite(moderngl_renderer, delay, is_collected):
    ships = arcade.SpriteList(lazy=True)
    ships.append(arcade.Sprite(SHIP_TEXTURE))
    flames = ThrusterList(1)
    flames.burst(ships[0], style=SPARKLESS_SHIELD)
    flames.burst(ships[0], style=SPARKLESS_SHIELD, direction=(1, 0), delay=delay)
    assert sum_brightness(moderngl_renderer.render_image(simulate_seconds(flames, DT))) > 0
    references = [ships.pop()]
    if is_collected:
        references.clear()
    for _ in range(8):
        assert sum_brightness(moderngl_renderer.render_image(simulate_seconds(flames, DT))) == 0


def test_bubble_ends_after_last_hit(moderngl_renderer):
    hits = [{"delay": 0.2 * index} for index in range(6)]
    assert sum_brightness(moderngl_renderer.render_image(create_hit_shield(hits, seconds=1.6))) > 0
    assert sum_brightness(moderngl_renderer.render_image(create_hit_shield(hits, seconds=1.75))) == 0
