"""`allocate_thrust` fires the nozzles that give the commanded force and turn."""

import cmath
import math

import arcade
import numpy as np
import pytest
from pytest import approx

from tests.helpers.fleets import SHIP_TEXTURE
from tests.helpers.stepping import DT
from thruster_gl.arcade import ThrusterList

# name: (offset, angle, size). At angle 90, the flame points left and pushes right.
TWIN_ENGINES = {"main_left": ((-17, -24), 0, 1), "main_right": ((17, -24), 0, 1)}
NOSE_JETS = {"nose_left": ((-9, 28), 90, 0.3), "nose_right": ((9, 28), -90, 0.3)}
TAIL_JETS = {"tail_left": ((-30, -28), 90, 0.3), "tail_right": ((30, -28), -90, 0.3)}
BRAKES = {"brake_left": ((-20, 5), 180, 0.4), "brake_right": ((20, 5), 180, 0.4)}
FIGHTER = TWIN_ENGINES | NOSE_JETS | TAIL_JETS | BRAKES


def create_ship(layout):
    ship = arcade.Sprite(SHIP_TEXTURE)
    flames = ThrusterList(0)
    thrusters = {
        name: flames.attach(ship, offset=offset, angle=angle, size=size)
        for name, (offset, angle, size) in layout.items()
    }
    return ship, flames, thrusters


def get_firing_throttles(layout, **commands):
    ship, flames, thrusters = create_ship(layout)
    flames.allocate_thrust(ship, **commands)
    return {name: thruster.throttle for name, thruster in thrusters.items() if thruster.throttle}


def get_net_effect(ship, thrusters, nose):
    """Return the forward force, rightward force and clockwise torque of all thrusters."""
    effect = np.zeros(3)
    for thruster in thrusters.values():
        force = cmath.rect(thruster.throttle * thruster.size, thruster.heading)
        lever_arm = (complex(*thruster.position) - complex(*ship.position)) / 43.5
        effect += [(force / nose).real, -(force / nose).imag, -(force * lever_arm.conjugate()).imag]
    return effect


@pytest.mark.parametrize(
    ("commands", "expected"),
    [
        ({}, {}),
        ({"forward": 1}, {"main_left": 1, "main_right": 1}),
        ({"forward": 7}, {"main_left": 1, "main_right": 1}),
        ({"forward": -0.5}, {"brake_left": 0.5, "brake_right": 0.5}),
        ({"strafe": 1}, {"nose_left": 1, "tail_left": 1}),
        ({"turn": 1}, {"nose_left": 1, "tail_right": 1}),
        ({"turn": -0.25}, {"nose_right": 0.25, "tail_left": 0.25}),
        ({"forward": 1, "turn": -1}, {"main_left": 1, "main_right": 1, "nose_right": 1, "tail_left": 1}),
        ({"forward": 1, "strafe": 1, "turn": 1}, {"main_left": 1, "main_right": 1, "nose_left": 1}),
    ],
    ids=str,
)
def test_fighter_fires_only_helpful_nozzles(commands, expected):
    assert get_firing_throttles(FIGHTER, **commands) == approx(expected, abs=0.02)


@pytest.mark.parametrize(
    ("layout", "commands", "expected"),
    [
        ({"main": ((0, -24), 0, 1)}, {"forward": -1, "strafe": 1, "turn": 1}, {}),
        ({"main": ((2, -24), 0, 1)}, {"turn": -1}, {}),
        ({"main": ((0, -24), 0, 1)} | NOSE_JETS, {"turn": 1}, {"nose_left": 1}),
        (TWIN_ENGINES, {"turn": 1}, {"main_left": 1}),
        (TWIN_ENGINES, {"forward": 1, "turn": 1}, {"main_left": 1, "main_right": 0.5}),
        (TWIN_ENGINES | NOSE_JETS | TAIL_JETS, {"turn": 1}, {"nose_left": 1, "tail_right": 1}),
        ({"near": ((-10, -24), 0, 1), "far": ((40, -24), 0, 1)}, {"forward": 1}, {"near": 1, "far": 0.25}),
        ({"empty": ((0, 0), 0, 0)}, {"forward": 1}, {}),
    ],
)
def test_incomplete_layout_does_what_it_can(layout, commands, expected):
    assert get_firing_throttles(layout, **commands) == approx(expected, abs=0.02)


@pytest.mark.parametrize("mirroring", ["none", "scale", "texture", "upside_down"])
@pytest.mark.parametrize("axis", range(3))
def test_commands_keep_their_meaning_on_mirrored_sprite(mirroring, axis):
    ship, flames, thrusters = create_ship(FIGHTER)
    ship.angle = 30
    if mirroring == "texture":
        ship.texture = ship.texture.flip_left_right()
    elif mirroring != "none":
        ship.scale = (-1, 1) if mirroring == "scale" else (1, -1)
    flames.allocate_thrust(ship, *np.eye(3)[axis])
    flames.update(DT)
    effect = get_net_effect(
        ship, thrusters, cmath.rect(-1 if mirroring == "upside_down" else 1, math.radians(60))
    )
    assert effect / effect[axis] == approx(np.eye(3)[axis], abs=0.03)
    assert effect[axis] > 0.3


@pytest.mark.parametrize("seed", range(10))
def test_random_layout_has_small_side_effects(seed):
    rng = np.random.default_rng(seed)
    layout = {
        index: (tuple(rng.uniform(-40, 40, 2)), 18 * index + rng.uniform(-9, 9), rng.uniform(0.3, 1))
        for index in range(20)
    }
    ship, flames, thrusters = create_ship(layout)
    for commands in np.concatenate([np.eye(3), -np.eye(3)]):
        flames.allocate_thrust(ship, *commands)
        effect = get_net_effect(ship, thrusters, 1j)
        assert effect @ commands > 0.99 * np.linalg.norm(effect) > 0
        assert max(thruster.throttle for thruster in thrusters.values()) == 1


@pytest.mark.parametrize("name", ["forward", "strafe", "turn"])
def test_invalid_command_changes_nothing(name):
    ship, flames, thrusters = create_ship(FIGHTER)
    with pytest.raises(ValueError, match=f"{name}.*nan"):
        flames.allocate_thrust(ship, **{name: math.nan})
    assert {thruster.throttle for thruster in thrusters.values()} == {1}


def test_nozzles_of_previous_list_are_ignored():
    flames = ThrusterList(0)
    enemies = arcade.SpriteList()
    allies = arcade.SpriteList()
    enemies.append(ship := arcade.Sprite(SHIP_TEXTURE))
    flames.attach_all(enemies, size=2)
    flames.attach_all(allies, offset=(20, -20))
    allies.append(enemies.pop())
    flames.allocate_thrust(ship, forward=1)
    assert [thruster.throttle for thruster in flames.thrusters_of(ship)] == [1]
