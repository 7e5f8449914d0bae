"""`ThrusterList.attach`: the nozzle transform, default sizes, velocity estimation and sprite lifetime."""

import gc
import math
import threading
import weakref

import arcade
import numpy as np
import pymunk
import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)
from pytest import approx

from tests.helpers.fleets import LONG_LIVED_SPARKS, SHIP_TEXTURE, create_attached_ship, replace_style
from tests.helpers.images import assert_images_close, get_lit_mask, sum_brightness
from tests.helpers.parameters import parametrize_named
from tests.helpers.sprites import get_heading_vector, move_sprite
from tests.helpers.stepping import DT, simulate_seconds, step_frames
from thruster_gl import styles
from thruster_gl.arcade import ThrusterList

pytestmark = pytest.mark.usefixtures("window")


@pytest.mark.parametrize(("facing", "degrees"), [("up", 90), ("right", 0), ("down", 270), ("left", 180)])
@pytest.mark.parametrize("angle", [0, 30, 90, 270])
def test_attach_points_flame_opposite_to_facing(arcade_renderer, facing, degrees, angle):
    ship = arcade.Sprite(SHIP_TEXTURE, center_x=10, center_y=-20, angle=angle)
    flames = ThrusterList(0)
    thruster = flames.attach(ship, facing=facing, style="classic", phase=0)
    unattached = ThrusterList(0)
    heading = math.radians(degrees - angle)
    unattached.add((10, -20), heading, radius=37.5, shield_radius=thruster.shield_radius, phase=0)
    expected = arcade_renderer.render_image(unattached)
    assert_images_close(arcade_renderer.render_image(flames), expected, tolerance=0.05)


@pytest.mark.parametrize(
    ("scale", "angle", "expected_position", "expected_heading"),
    [
        ((1, 1), 0, (10, -20), (1, 0)),
        ((2, 3), 0, (20, -60), (1, 0)),
        ((-1, 1), 0, (-10, -20), (-1, 0)),
        ((1, -1), 0, (10, 20), (1, 0)),
        ((-2, 2), 90, (-40, 20), (0, 1)),
    ],
)
def test_nozzle_rotates_scales_and_mirrors_with_sprite(scale, angle, expected_position, expected_heading):
    ship, flames, thruster = create_attached_ship(offset=(10, -20), angle=90)
    ship.scale = scale
    ship.angle = angle
    flames.update(0)
    assert thruster.position == approx(expected_position)
    assert get_heading_vector(thruster) == approx(expected_heading)
    assert thruster.radius == approx(min(99 * abs(scale[0]), 75 * abs(scale[1])) / 2)


@pytest.mark.parametrize(
    ("options", "radius", "shield_radius"),
    [
        ({}, 37.5, 3.5 * 37.5),
        ({"offset": (0, -30)}, 37.5, 3 * 37.5),
        ({"facing": "right"}, 37.5, 3.5 * 49.5),
        ({"size": 0.5}, 18.75, 3.5 * 18.75),
        ({"size": 2, "radius": 5, "shield_radius": 40}, 5, 40),
    ],
)
def test_radii_follow_sprite_size_unless_explicit(options, radius, shield_radius):
    ship, flames, thruster = create_attached_ship(**options)
    assert thruster.radius == approx(radius)
    assert thruster.shield_radius == approx(shield_radius)
    ship.scale = 2
    flames.update(DT)
    growth = 1 if "radius" in options else 2
    assert thruster.radius == approx(radius * growth)
    assert thruster.shield_radius == approx(shield_radius * growth)


@pytest.mark.parametrize("angle", [30, 45, 90, -90, 135, 180])
@pytest.mark.parametrize("size", [0.3, 1])
def test_steering_jets_at_nose_and_tail_have_similar_length(angle, size):
    ship, flames, nose_jet = create_attached_ship(offset=(-9, 28), angle=angle, size=size, style="rcs")
    tail_jet = flames.attach(ship, offset=(-47, -15), angle=angle, size=size, style="rcs")
    assert nose_jet.shield_radius == approx(tail_jet.shield_radius, rel=0.2)


def test_default_flame_extends_past_long_thin_sprite(arcade_renderer):
    missile = arcade.SpriteSolidColor(8, 80)
    flames = ThrusterList(0)
    flames.attach(missile)
    below_missile = arcade_renderer.render_image(flames)[120 + 40 :]
    assert get_lit_mask(below_missile).sum() > 200


def test_attach_options_have_documented_defaults():
    _ship, _flames, thruster = create_attached_ship()
    assert thruster.facing == "up"
    assert thruster.offset == (0, 0)
    assert thruster.angle == 0
    assert thruster.size == 1
    assert thruster.aim is None


def test_attach_option_assignment_applies_before_next_update():
    _ship, _flames, thruster = create_attached_ship()
    thruster.facing = "right"
    thruster.offset = (3, 4)
    thruster.angle = 180
    thruster.size = 2
    assert thruster.position == approx((3, 4))
    assert get_heading_vector(thruster) == approx((-1, 0))
    assert thruster.radius == approx(75)


def test_aim_and_velocity_override_sprite_until_set_to_none():
    ship, flames, thruster = create_attached_ship(offset=(0, -20))
    sibling = flames.attach(ship)
    ship.angle = 180
    thruster.aim = 90
    thruster.velocity = (7, 8)
    simulate_seconds(flames, 0.5)
    assert thruster.position == approx((0, 20))
    assert get_heading_vector(thruster) == approx((1, 0))
    assert thruster.velocity == approx((7, 8))
    assert get_heading_vector(sibling) == approx((0, -1))
    assert sibling.velocity == approx((0, 0))

    thruster.aim = None
    thruster.velocity = None
    assert get_heading_vector(thruster) == approx((0, -1))
    assert thruster.velocity == approx((0, 0))


def assert_initial_state(flames, thruster):
    """Assert that the results of `create_attached_ship()` are unchanged."""
    assert len(flames) == 1
    assert flames.time == 0
    assert thruster.position == (0, 0)
    assert thruster.radius == 37.5


@pytest.mark.parametrize(
    ("name", "value", "error", "pattern"),
    [
        ("position", (1, 2), AttributeError, "position.*sprite"),
        ("heading", 1, AttributeError, "heading.*aim"),
        ("size", -1, ValueError, "size.*-1"),
    ],
)
def test_attached_thruster_rejects_invalid_assignment(name, value, error, pattern):
    _ship, flames, thruster = create_attached_ship()
    with pytest.raises(error, match=pattern):
        setattr(thruster, name, value)
    assert_initial_state(flames, thruster)


@parametrize_named(
    ("call", "error", "pattern"),
    {
        "facing": (lambda flames, ship: flames.attach(ship, facing="north"), ValueError, "facing.*north"),
        "heading": (lambda flames, ship: flames.attach(ship, heading=1), ValueError, "heading"),
        "misspelled": (lambda flames, ship: flames.attach(ship, heet=1), TypeError, "heet.*'heat'"),
        "non_sprite": (lambda flames, ship: flames.attach((1, 2)), ValueError, r"sprite.*\(1, 2\)"),
    },
)
def test_attach_rejects_invalid_argument(call, error, pattern):
    ship, flames, thruster = create_attached_ship()
    with pytest.raises(error, match=pattern):
        call(flames, ship)
    assert_initial_state(flames, thruster)


@pytest.mark.parametrize(
    ("name", "pattern"), [("center_x", "position.*nan"), ("angle", "angle.*nan"), ("width", "size.*nan")]
)
def test_update_rejects_nan_sprite_transform(name, pattern):
    ship, flames, thruster = create_attached_ship()
    setattr(ship, name, math.nan)
    with pytest.raises(ValueError, match=pattern):
        flames.update(1)
    assert_initial_state(flames, thruster)


@pytest.mark.parametrize("movement", ["change_x", "pymunk", "tuple", "list", "Vec2"])
def test_sparks_inherit_sprite_velocity(movement):
    style = replace_style(spark_jitter=0, spark_drift=0, spark_drag=1)
    ship, flames, thruster = create_attached_ship(style=style)
    if movement == "pymunk":
        physics = arcade.PymunkPhysicsEngine()
        physics.add_sprite(ship)
        physics.set_velocity(ship, (300, -120))
    elif movement == "change_x":
        ship.velocity = (5, -2)
    for _ in range(60):
        if movement == "pymunk":
            physics.step(DT)
        elif movement == "change_x":
            ship.update(DT)
        else:
            x = ship.center_x + 5
            y = ship.center_y - 2
            ship.position = {"tuple": (x, y), "list": [x, y], "Vec2": arcade.Vec2(x, y)}[movement]
        flames.update(DT)
    assert isinstance(ship.position, pymunk.Vec2d) == (movement == "pymunk")
    assert thruster.position == approx((300, -120), rel=0.02)
    assert thruster.velocity == approx((300, -120), rel=0.02)
    assert len(flames.sparks) > 0
    assert flames.sparks.velocity == approx(np.tile((60, -24), (len(flames.sparks), 1)), rel=0.01)


@pytest.mark.parametrize("physics_rate", [30, 45, 50, 60])
@pytest.mark.parametrize("frame_rate", [60, 75, 120, 144, 165])
def test_velocity_estimate_handles_fixed_timestep_pause_and_stop(physics_rate, frame_rate):
    ship, flames, thruster = create_attached_ship()
    for frame in range(1, 2 * frame_rate):
        time = frame / frame_rate
        ship.center_x = 400 * math.floor(time * physics_rate) / physics_rate
        flames.update(1 / frame_rate)
        if time >= 0.3:
            assert thruster.velocity == approx((400, 0), rel=0.25)

    velocity_before_pause = thruster.velocity
    step_frames(flames, 20, dt=0)
    assert thruster.velocity == velocity_before_pause

    simulate_seconds(flames, 0.8)
    assert thruster.velocity == approx((0, 0), abs=4)


@pytest.mark.parametrize(("physics_rate", "frame_rate"), [(30, 60), (60, 60), (50, 75), (60, 144)])
@pytest.mark.parametrize("jitter", [0.006, 0.1])
def test_velocity_estimate_handles_frame_jitter_and_oscillation(physics_rate, frame_rate, jitter):
    ship, flames, thruster = create_attached_ship()
    frames = np.arange(1, 10 * frame_rate)
    times = (frames + np.random.default_rng(0).uniform(-jitter, jitter, len(frames))) / frame_rate
    for time in times:
        ship.position = (400 * math.floor(time * physics_rate) / physics_rate, 3 * math.sin(4 * time))
        flames.update(time - flames.time)
        if time >= 0.3:
            assert thruster.velocity.x == approx(400, rel=0.25)


@pytest.mark.parametrize(("screen_height", "frame_rate"), [(640, 15), (600, 15), (320, 30)])
def test_velocity_estimate_ignores_frequent_screen_wraps(screen_height, frame_rate):
    ship, flames, thruster = create_attached_ship()
    for frame in range(60):
        ship.center_y = (ship.center_y + 3000 / frame_rate) % screen_height
        flames.update(1 / frame_rate)
        min_speed = 2400 if frame > 20 else 0
        assert min_speed <= thruster.velocity.y <= 3000.01


def test_attach_accepts_falsy_sprite_with_numpy_attributes():
    class FalsySprite(arcade.Sprite):
        def __len__(self):
            return 0

    ship = FalsySprite(SHIP_TEXTURE)
    flames = ThrusterList(0)
    thruster = flames.attach(ship)
    ship.scale = np.float64(2)
    ship.angle = np.float32(90)
    ship.center_x = np.int64(7)
    flames.update(DT)
    assert thruster.radius == approx(75)
    assert thruster.position == approx((7, 0))
    assert get_heading_vector(thruster) == approx((1, 0))


@pytest.mark.parametrize("speed", [0, 300])
@pytest.mark.parametrize("teleport_frames", [[0], [0, 1], [0, 3], [0, 6]], ids=str)
def test_teleport_affects_neither_velocity_nor_spark_positions(speed, teleport_frames):
    ship, flames, thruster = create_attached_ship(style=LONG_LIVED_SPARKS)
    move_sprite(ship, flames, (speed, 0), 0.5)
    for frame in range(30):
        if frame in teleport_frames:
            ship.center_x -= 5000
        move_sprite(ship, flames, (speed, 0), DT)
        assert thruster.velocity == approx((speed, 0), abs=30)
    assert np.abs(flames.sparks.velocity).max() < 0.2 * speed + 30
    offsets_from_destinations = (flames.sparks.position[:, 0] + 2500) % 5000 - 2500
    assert np.abs(offsets_from_destinations).max() < speed + 50


def test_killed_sprite_has_no_flame_until_added_to_list(arcade_renderer):
    ship, flames, thruster = create_attached_ship(style=styles.ROCKET)
    ships = arcade.SpriteList()
    ships.append(ship)
    move_sprite(ship, flames, (200, 0), 0.5)
    ship.kill()
    flames.update(DT)
    simulate_seconds(flames, 0.7)
    assert not get_lit_mask(arcade_renderer.render_image(flames)).any()

    thruster.heat = 90
    ship.position = (-50, 60)
    ships.append(ship)
    simulate_seconds(flames, 0.1)
    assert get_lit_mask(arcade_renderer.render_image(flames)).any()
    assert thruster.alive
    assert thruster.position == (-50, 60)
    assert thruster.velocity == (0, 0)


def test_flame_follows_sprite_alpha_and_visibility(arcade_renderer):
    style = replace_style(glow_alpha=0, main_alpha=0.3, core_alpha=0, second_alpha=0)
    ship, flames, _ = create_attached_ship(style=style)
    simulate_seconds(flames, 0.5)

    def measure_brightness(**sprite_attributes):
        for name, value in sprite_attributes.items():
            setattr(ship, name, value)
        flames.update(0)
        return sum_brightness(arcade_renderer.render_image(flames))

    full_brightness = measure_brightness()
    assert measure_brightness(alpha=128) == approx(full_brightness / 2, rel=0.02)
    assert measure_brightness(alpha=0) == 0
    assert measure_brightness(alpha=255, visible=False) == 0
    assert measure_brightness(visible=True) == full_brightness


def test_sprite_collected_on_other_thread_removes_its_thrusters(arcade_renderer):
    ship, flames, thruster = create_attached_ship()
    flames.attach(ship)
    simulate_seconds(flames, 0.2)
    ship.reference_cycle = ship
    ship_reference = weakref.ref(ship)
    del ship
    collector = threading.Thread(target=gc.collect)
    collector.start()
    collector.join()
    assert not get_lit_mask(arcade_renderer.render_image(flames)).any()
    assert ship_reference() is None
    assert not thruster.alive
    assert len(flames) == 0


class AttachStateMachine(RuleBasedStateMachine):
    """Attaches, removes, moves and discards in any order; every nozzle must stay on its own sprite.

    Rules take indices, not sprites, because hypothesis keeps its arguments alive.
    """

    indices = st.integers(0, 11)
    coordinates = st.floats(-99, 99)

    def __init__(self, renderer):
        super().__init__()
        self.renderer = renderer
        self.flames = ThrusterList(0)
        self.unattached = self.flames.add(position=(1, 2), heading=3)
        self.ships = {}
        self.attachments = {}  # thruster -> (key in self.ships, offset along x)

    def get_ship_key(self, index):
        return list(self.ships)[index % len(self.ships)]

    @rule(keys=st.lists(indices, min_size=1, max_size=4), offset=st.integers(0, 400))
    def attach_thrusters(self, keys, offset):
        for key in keys:
            if key not in self.ships:
                self.ships[key] = arcade.Sprite(SHIP_TEXTURE, center_x=key)
            thruster = self.flames.attach(self.ships[key], offset=(offset, 0))
            self.attachments[thruster] = (key, offset)

    @precondition(lambda self: self.ships)
    @rule(index=indices)
    def discard_ship(self, index):
        discarded_key = self.get_ship_key(index)
        del self.ships[discarded_key]
        for thruster, (key, _) in list(self.attachments.items()):
            if key == discarded_key:
                del self.attachments[thruster]

    @precondition(lambda self: self.attachments)
    @rule(index=indices)
    def remove_thruster(self, index):
        thruster = list(self.attachments)[index % len(self.attachments)]
        del self.attachments[thruster]
        thruster.remove()

    @precondition(lambda self: self.ships)
    @rule(index=indices, position=st.tuples(coordinates, coordinates), scale=st.floats(0.5, 2))
    def transform_ship(self, index, position, scale):
        ship = self.ships[self.get_ship_key(index)]
        ship.position = position
        ship.scale = scale

    @rule()
    def draw_flames(self):
        self.renderer.render_image(self.flames, size=(16, 16))

    @rule(dt=st.sampled_from([0, DT, 0.3]))
    def update_flames(self, dt):
        self.flames.update(dt)
        for thruster, (key, offset) in self.attachments.items():
            ship = self.ships[key]
            assert thruster.position == approx((ship.center_x + offset * ship.scale_x, ship.center_y))
        assert np.isfinite(self.flames.sparks.position).all()

    @invariant()
    def check_thruster_count(self):
        assert len(self.flames) == len(self.attachments) + 1

    @invariant()
    def check_unattached_thruster(self):
        assert self.unattached.position == (1, 2)
        assert self.unattached.heading == 3


@pytest.mark.slow
def test_nozzles_stay_on_their_sprites_under_random_operations(arcade_renderer):
    run_state_machine_as_test(
        lambda: AttachStateMachine(arcade_renderer),
        settings=settings(max_examples=25, stateful_step_count=100),
    )


def test_attach_defaults_to_standard_and_add_to_classic():
    sprites = arcade.SpriteList(lazy=True)
    sprites.append(arcade.Sprite(SHIP_TEXTURE))
    flames = ThrusterList()
    flames.attach(sprites[0])
    flames.attach_all(sprites)
    assert [thruster.style for thruster in flames.thrusters_of(sprites[0])] == [styles.STANDARD] * 2
    assert flames.add().style == styles.CLASSIC
