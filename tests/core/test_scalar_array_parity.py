"""Each kernel runs on scalars for a few rows and on arrays for more, with the same results."""

from typing import get_protocol_members

import arcade
import numpy as np
import pytest
from pytest import approx

from tests.helpers.fleets import SHIP_TEXTURE, replace_style
from tests.helpers.images import assert_images_close
from tests.helpers.stepping import DT
from thruster_gl import bursts, styles, trails
from thruster_gl.arcade import ThrusterList
from thruster_gl.core import scalar_ops, table
from thruster_gl.core.ops import MathOps

STYLES = [
    *styles.BY_NAME.values(),
    replace_style(max_sparks=3),
    replace_style(spark_drag=0.1, spool_up=0.2, idle=0.3),
]


def choose_option(rng, *options):
    return options[rng.integers(len(options))]


def create_random_attributes(rng, flame_styles):
    return {
        "radius": rng.uniform(4, 20),
        "shield_radius": choose_option(rng, None, rng.uniform(20, 90)),
        "heat": rng.uniform(-10, 110),
        "ideal_heat": choose_option(rng, 5, 60, 100),
        "rarity": choose_option(rng, "common", "epic", (255, 0, 9)),
        "color": choose_option(rng, None, None, (20, 250, 90)),
        "thrusting": rng.random() < 0.8,
        "throttle": choose_option(rng, 0.4, 1, 2),
        "phase": rng.uniform(0, 50),
        "style": choose_option(rng, *flame_styles),
    }


def set_random_attribute(rng, thruster, attributes):
    name = choose_option(rng, *attributes)
    setattr(thruster, name, attributes[name])
    return {name: attributes[name]}


def render_random_scene(seed, renderer):
    """Yield frames of sprites that move and teleport, while thrusters are added, changed and removed."""
    rng = np.random.default_rng(seed)
    flames = ThrusterList(seed)
    attachments = []
    for frame in range(90):
        if len(attachments) < 6 or rng.random() < 0.1:
            ship = arcade.Sprite(SHIP_TEXTURE, 0.3, *rng.uniform(-100, 100, 2))
            trail = choose_option(rng, None, *trails.BY_NAME)
            attachments.append(
                (ship, flames.attach(ship, trail=trail, **create_random_attributes(rng, STYLES)))
            )
        for ship, _ in attachments:
            ship.angle += 3
            ship.position = ship.center_x + 2, ship.center_y + np.sin(frame / 9)
        index = rng.integers(len(attachments))
        ship, thruster = attachments[index]
        set_random_attribute(rng, thruster, create_random_attributes(rng, STYLES))
        if rng.random() < 0.1:
            ship.position = tuple(rng.uniform(-100, 100, 2))
        elif rng.random() < 0.1:
            attachments.pop(index)[1].remove()
            flames.burst(ship, 20, list(bursts.BY_NAME)[frame % 3])
        flames.update(choose_option(rng, DT, DT, DT, 0, 0.05))
        if frame % 15 == 14:
            yield renderer.render_image(flames), len(flames.sparks), flames.sparks.position.sum(axis=0)


@pytest.mark.parametrize("seed", range(4))
def test_scalar_and_array_paths_render_same_frames(moderngl_renderer, monkeypatch, seed):
    monkeypatch.setattr(table, "MAX_SCALAR_ROWS", 10**9)
    scalar_frames = list(render_random_scene(seed, moderngl_renderer))
    monkeypatch.setattr(table, "MAX_SCALAR_ROWS", 0)
    array_frames = render_random_scene(seed, moderngl_renderer)
    for (image, spark_count, position_sum), expected in zip(array_frames, scalar_frames, strict=True):
        assert_images_close(image, expected[0], tolerance=0.05)
        assert spark_count == expected[1]
        assert position_sum == approx(expected[2], abs=0.05)


@pytest.mark.parametrize("final_count", [1, table.MAX_SCALAR_ROWS, table.MAX_SCALAR_ROWS + 1, 40])
@pytest.mark.parametrize("seed", range(3))
def test_modified_fleet_matches_new_fleet(moderngl_renderer, final_count, seed):
    rng = np.random.default_rng(seed)
    flames = ThrusterList(seed)
    states = {}

    def create_attributes():
        transform = {"position": tuple(rng.uniform(-100, 100, 2)), "heading": rng.uniform(-7, 7)}
        return transform | create_random_attributes(rng, styles.BY_NAME.values())

    for step in range(300):
        # The count crosses MAX_SCALAR_ROWS in both directions.
        target_count = final_count if step > 200 else [2 * final_count + 9, 1][step // 50 % 2]
        thruster = choose_option(rng, *states) if states else None
        if len(states) < target_count:
            attributes = create_attributes()
            states[flames.add(**attributes)] = attributes
        elif len(states) > target_count:
            thruster.remove()
            del states[thruster]
        else:
            states[thruster] |= set_random_attribute(rng, thruster, create_attributes())
        if rng.random() < 0.3:
            flames.update(choose_option(rng, 0, DT, 0.2))
        elif rng.random() < 0.05:
            moderngl_renderer.render_image(flames)
    flames.update(5)  # lets the engines finish spooling
    flames.reset()

    new_fleet = ThrusterList(seed)
    new_fleet.update(flames.time)
    for attributes in states.values():
        new_fleet.add(**attributes)
    assert len(flames) == len(new_fleet) == final_count
    difference = moderngl_renderer.render_image(flames).astype(int) - moderngl_renderer.render_image(
        new_fleet
    )
    assert np.abs(difference).max() <= 2


def test_scalar_ops_implements_protocol():
    """mypy checks `array_ops` against the protocol, but `scalar_ops` is cast to it."""
    assert get_protocol_members(MathOps) <= vars(scalar_ops).keys()
