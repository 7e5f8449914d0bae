"""Reading a list's arrays gives the same flames as reading each sprite."""

import math
import random

import arcade
import numpy as np
import pytest
from pytest import approx

from tests.helpers.fleets import NO_SPARKS
from tests.helpers.images import assert_images_close
from tests.helpers.sprites import create_ship_row, parametrize_attach_method
from tests.helpers.stepping import DT, step_frames
from thruster_gl.arcade import ThrusterList, tracked_list

pytestmark = pytest.mark.usefixtures("window")
TEXTURE_NAMES = ["playerShip1_blue.png", "laserRed01.png", "meteorGrey_small1.png"]


def run_random_game(seed, is_lazy, renderer, sprite_count=tracked_list.MIN_BULK_COUNT - 7):
    """Yield every thruster's state after each frame of random list operations, and an image at intervals."""
    rng = random.Random(seed)
    textures = [arcade.load_texture(f":resources:images/space_shooter/{name}") for name in TEXTURE_NAMES]
    textures.append(textures[0].flip_top_bottom())
    flames = ThrusterList(seed)
    ships = arcade.SpriteList(lazy=is_lazy)
    flames.attach_all(ships, offset=(5, -9), style=NO_SPARKS, phase=0)
    pool = []

    def get_ship():
        if pool and rng.random() < 0.5:
            return pool.pop()
        ship = arcade.Sprite(rng.choice(textures), 0.25, rng.uniform(-150, 150), rng.uniform(-110, 110))
        if rng.random() < 0.2:
            flames.attach(ship, angle=90, style=NO_SPARKS, phase=0)
        return ship

    def replace_ship():
        index = rng.randrange(len(ships))
        ship = ships[index]
        ships[index] = get_ship()
        pool.append(ship)

    def set_attribute(name, *values):
        for ship in rng.sample(list(ships), min(len(ships), 4)):
            setattr(ship, name, rng.choice(values))

    operations = [
        lambda: ships.insert(rng.randrange(len(ships)), get_ship()),
        lambda: pool.append(ships.pop(rng.choice([-1, -2, 0]))),
        lambda: ships.sort(key=lambda ship: rng.random()),
        ships.reverse,
        replace_ship,
        lambda: set_attribute("texture", *textures),
        lambda: set_attribute("scale", 0.25, 0.5, (-0.25, 0.25)),
        lambda: set_attribute("width", 24.75, 2.25),
        lambda: set_attribute("alpha", 0, 100, 255),
        lambda: set_attribute("visible", False, True),
        lambda: set_attribute("center_x", 0.1, 1e7 + 0.25),
    ]
    for frame in range(60):
        if frame in (20, 45):
            ships.clear(deep=frame == 20)
        while len(ships) < (270 if 10 <= frame < 13 else sprite_count):
            ships.append(get_ship())
        for operation in rng.choices(operations, k=5):
            operation()
        for ship in ships:
            ship.position = (ship.center_x + 1.3, ship.center_y - 0.7)
            ship.angle += 7.1
        flames.update(DT)
        thrusters = [thruster for ship in ships for thruster in flames.thrusters_of(ship)]
        states = [(*item.position, *item.velocity, math.cos(item.heading), item.radius) for item in thrusters]
        yield (
            np.array(states),
            renderer.render_image(flames, zoom=0.5, size=(160, 120)) if frame % 4 == 3 else None,
        )


@pytest.mark.parametrize("is_lazy", [False, True])
@pytest.mark.parametrize("seed", range(3))
def test_bulk_read_matches_individual_reads(arcade_renderer, monkeypatch, seed, is_lazy):
    bulk_frames = list(run_random_game(seed, is_lazy, arcade_renderer))
    monkeypatch.setattr(tracked_list, "MIN_BULK_COUNT", math.inf)
    individual_frames = run_random_game(seed, is_lazy, arcade_renderer)
    for (states, image), (expected_states, expected_image) in zip(
        bulk_frames, individual_frames, strict=True
    ):
        assert np.abs(states - expected_states).max() < 0.01
        if image is not None:
            assert_images_close(image, expected_image, tolerance=0.02)


@parametrize_attach_method
def test_bulk_read_is_exact_far_from_origin(attach):
    flames = ThrusterList(0)
    ships = create_ship_row(50, y=1e7)
    attach(flames, ships)
    for _ in range(90):
        ships.move(0, 0.3)
        flames.update(DT)
    (thruster,) = flames.thrusters_of(ships[5])
    assert thruster.position.y == approx(1e7 + 27, abs=1e-3)
    assert thruster.velocity == approx((0, 18), abs=1e-3)


@pytest.mark.parametrize("name", ["center_x", "angle", "width"])
def test_bulk_read_rejects_nan_and_recovers(name):
    flames = ThrusterList(0)
    ships = create_ship_row(50)
    flames.attach_all(ships)
    flames.update(DT)
    setattr(ships[7], name, math.nan)
    ships[9].scale = 2
    for _ in range(2):
        with pytest.raises(ValueError, match=r"sprite.*nan"):
            flames.update(DT)
    setattr(ships[7], name, 5)
    step_frames(flames, 2)
    assert np.isfinite(flames.sparks.position).all()
    assert flames.thrusters_of(ships[9])[0].radius == 75
