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
from thruster_gl.simulation.thrust_solver import solve_directions

AXES = ("forward", "strafe", "turn")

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


@pytest.mark.parametrize("name", AXES)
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


WING_ENGINES = {"main_left": ((-40, -24), 0, 1), "main_right": ((40, -24), 0, 1)}
CANTED_JETS = {"nose_left": ((-9, 28), 65, 0.3), "nose_right": ((9, 28), -65, 0.3)}


@pytest.mark.parametrize(
    ("layout", "commands", "expected"),
    [
        (WING_ENGINES | NOSE_JETS, {"turn": -1}, {"nose_right": 1}),
        (WING_ENGINES | TAIL_JETS, {"turn": -1}, {"tail_left": 1}),
        (WING_ENGINES | CANTED_JETS, {"turn": 1}, {"nose_left": 1}),
        (WING_ENGINES | NOSE_JETS, {"strafe": 1}, {"nose_left": 1}),
        (
            WING_ENGINES | NOSE_JETS,
            {"forward": 1, "turn": 1},
            {"main_left": 1, "main_right": 1, "nose_left": 1},
        ),
        (WING_ENGINES | {"center": ((-20, 1), 90, 0.3)}, {"turn": 1}, {"main_left": 1}),
    ],
)
def test_lateral_jets_steer_where_side_effects_are_unavoidable(layout, commands, expected):
    assert get_firing_throttles(layout, **commands) == approx(expected, abs=0.02)


def test_shrinking_nozzle_keeps_valid_throttles():
    ship, flames, thrusters = create_ship(FIGHTER)
    for _ in range(40):
        thrusters["nose_left"].size *= 0.6
        thrusters["main_left"].size *= 0.5
        flames.allocate_thrust(ship, 1, 0.5, 1)
        assert all(0 <= thruster.throttle <= 1 for thruster in thrusters.values())
    assert thrusters["main_right"].throttle > 0


def test_gimbaled_ships_with_distinct_layouts_match_single_ships():
    rng = np.random.default_rng(0)
    flames = ThrusterList(0)
    nozzles = list(FIGHTER.values())
    layouts = [dict(enumerate(nozzles[: 1 + index % 8])) for index in range(300)]
    ships = [arcade.Sprite(SHIP_TEXTURE) for _ in layouts]
    for ship, layout in zip(ships, layouts, strict=True):
        for offset, angle, size in layout.values():
            flames.attach(ship, offset=offset, angle=angle, size=size)
    for _ in range(2):
        commands = rng.uniform(-1, 1, (len(ships), 3))
        for ship, layout, command in zip(ships, layouts, commands, strict=True):
            layout[0] = (layout[0][0], rng.uniform(-30, 30), layout[0][2])
            flames.thrusters_of(ship)[0].angle = layout[0][1]
            flames.allocate_thrust(ship, *command)
        flames.update(DT)
    for index in range(0, 40, 3):  # these layouts have been evicted from the cache, so they are solved again
        expected = get_firing_throttles(layouts[index], **dict(zip(AXES, commands[index], strict=True)))
        actual = dict(enumerate(thruster.throttle for thruster in flames.thrusters_of(ships[index])))
        assert {key: value for key, value in actual.items() if value} == approx(expected)


@pytest.mark.parametrize("seed", range(5))
def test_degenerate_layouts_give_valid_throttles(seed):
    rng = np.random.default_rng(seed)
    forces = rng.choice([0, 0, 1, -1, 1e-5, 1e-5, 1e9], (300, 1 + 2 * seed, 3))
    forces[..., 2] *= np.hypot(forces[..., 0], forces[..., 1])
    throttles = solve_directions(forces, rng.integers(0, 6, len(forces)))
    assert np.isfinite(throttles).all()
    assert throttles.max() == 1


def test_last_of_command_and_write_wins():
    ship, flames, thrusters = create_ship(TWIN_ENGINES)
    left, right = thrusters.values()
    flames.allocate_thrust(ship, forward=0.5)
    left.throttle = 1  # the value that it had before the command
    late = flames.attach(ship, throttle=0.7)
    flames.update(DT)
    assert (left.throttle, right.throttle, late.throttle) == (1, 0.5, 0.7)
    flames.allocate_thrust(ship, forward=1)
    late.remove()
    flames.allocate_thrust(ship, forward=0.25)
    assert (left.throttle, right.throttle) == (0.25, 0.25)


def test_group_write_after_command_wins():
    flames = ThrusterList(0)
    ships = arcade.SpriteList(lazy=True)
    group = flames.attach_all(ships)
    ships.extend(arcade.Sprite(SHIP_TEXTURE) for _ in range(2))
    flames.allocate_thrust(ships[0], forward=0.25)
    group.throttle = 2
    flames.update(DT)
    assert [flames.thrusters_of(ship)[0].throttle for ship in ships] == [2, 2]


def test_command_for_removed_nozzle_does_not_reach_the_next_thruster_in_its_row():
    ship, flames, thrusters = create_ship(TWIN_ENGINES)
    flames.allocate_thrust(ship, forward=0.5)
    for thruster in thrusters.values():
        thruster.remove()
    flames.add_many(np.zeros((400, 2))).remove()  # the next thruster reclaims the free rows
    assert flames.add().throttle == 1


def test_command_shows_in_a_draw_without_update(moderngl_renderer):
    ship, flames, _ = create_ship(TWIN_ENGINES)
    assert moderngl_renderer.render_image(flames)[..., :3].any()
    flames.allocate_thrust(ship)
    assert not moderngl_renderer.render_image(flames)[..., :3].any()
