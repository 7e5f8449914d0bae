"""Slow motion, pauses, rewinds, origin shifts, and velocity estimation for irregular sprite motion."""

import gc
import math

import numpy as np
import pytest
from arcade.clock import GLOBAL_CLOCK
from pytest import approx

from tests.helpers.fleets import create_attached_ship
from tests.helpers.images import assert_images_close
from tests.helpers.parameters import parametrize_named
from tests.helpers.sprites import create_ship, create_sprite_list, move_sprite
from tests.helpers.stepping import DT, simulate_seconds
from thruster_gl import Fleet
from thruster_gl.arcade import ThrusterList

pytestmark = pytest.mark.usefixtures("window")

SHIP_SPEED = 1300


@pytest.fixture
def clock():
    """Arcade's global clock, restored to normal speed afterward."""
    yield GLOBAL_CLOCK
    GLOBAL_CLOCK.set_tick_speed(1)
    GLOBAL_CLOCK.tick(DT)


def step_game(clock, ship, flames, frame_count, **update_options):
    """Tick `clock`, move `ship` up at `SHIP_SPEED` in scaled time, and update `flames`, once per frame."""
    for _ in range(frame_count):
        clock.tick(DT)
        ship.center_y += SHIP_SPEED * clock.delta_time
        flames.update(clock.delta_time, **update_options)


def test_slow_motion_keeps_spark_count_and_sparks_behind_ship(clock):
    ship, flames, thruster = create_attached_ship(style="rocket")
    step_game(clock, ship, flames, 60)
    normal_spark_count = len(flames.sparks)
    clock.set_tick_speed(0.1)
    for _ in range(30):
        step_game(clock, ship, flames, 10)
        assert len(flames.sparks) == approx(normal_spark_count, rel=0.25)
        assert flames.sparks.position[:, 1].max() < ship.center_y
    assert thruster.velocity == approx((0, SHIP_SPEED), abs=5)


@pytest.mark.parametrize("tick_speed", [0, -1])
def test_paused_or_reversed_clock_freezes_effects(arcade_renderer, clock, tick_speed):
    ship, flames, thruster = create_attached_ship(style="rocket", trail="smoke")
    step_game(clock, ship, flames, 30)
    flames.burst(ship)
    step_game(clock, ship, flames, 3)
    image_before = arcade_renderer.render_image(flames, ship.position)
    velocity_before = thruster.velocity
    time_before = flames.time
    clock.set_tick_speed(tick_speed)
    for _ in range(30):
        clock.tick(DT)
        flames.update(clock.delta_time)
    assert_images_close(arcade_renderer.render_image(flames, ship.position), image_before, tolerance=0)
    assert thruster.velocity == velocity_before
    assert flames.time == time_before


def test_flame_follows_sprite_during_and_after_rewind(clock):
    ship, flames, thruster = create_attached_ship(style="rocket")
    for tick_speed in (1, -1, 1):
        clock.tick(DT)
        clock.set_tick_speed(tick_speed)  # as in `on_update`, where delta_time still has the previous speed
        flames.update(clock.delta_time)
        step_game(clock, ship, flames, 40)
        assert thruster.position == approx(ship.position)
        assert np.abs(flames.sparks.velocity).max() < SHIP_SPEED
    assert thruster.velocity == approx((0, SHIP_SPEED), abs=30)


def test_update_rejects_negative_dt_when_clock_runs_forward():
    with pytest.raises(ValueError, match=r"dt.*-0\.1"):
        ThrusterList(0).update(-0.1)


def test_wall_dt_ages_sparks_while_clock_is_paused(clock):
    ship, flames, _ = create_attached_ship(style="rocket")
    step_game(clock, ship, flames, 30)
    assert len(flames.sparks) > 0
    clock.set_tick_speed(0)
    step_game(clock, ship, flames, 40, wall_dt=DT)
    assert len(flames.sparks) == 0


def record_velocities(path, start_time, frame_rate, ship_count):
    """Move ships to `x = path(time, frame)`; return the first's x velocities for 1 s from `start_time`."""
    flames = ThrusterList(0)
    ships = create_sprite_list(*(create_ship() for _ in range(ship_count)))
    thruster, *_ = flames.attach_all(ships)
    velocities = []
    for frame in range(round((start_time + 1) * frame_rate)):
        time = frame / frame_rate
        for ship in ships:
            ship.center_x = path(time, frame)
        flames.update(1 / frame_rate)
        if time >= start_time:
            velocities.append(thruster.velocity.x)
    return np.array(velocities)


@pytest.mark.parametrize("ship_count", [1, 11])
@pytest.mark.parametrize("frame_rate", [30, 60, 144])
@parametrize_named(
    "get_jitter",
    {
        "alternating_8": lambda frame: 8 * (frame % 2),
        "alternating_1": lambda frame: frame % 2,
        "pseudorandom": lambda frame: math.sin(frame**2),
        "none": lambda frame: 0,
    },
)
def test_velocity_estimate_is_near_zero_for_stopped_jittering_sprite(get_jitter, frame_rate, ship_count):
    def sample_path(time, frame):
        return 480 * time if time < 1 else 480 + get_jitter(frame)

    assert np.abs(record_velocities(sample_path, 1.5, frame_rate, ship_count)).max() < 0.04 * 480


@pytest.mark.parametrize("ship_count", [1, 11])
@pytest.mark.parametrize("frame_rate", [30, 60, 144])
@pytest.mark.parametrize("speed", [30, 300, 1500])
def test_velocity_estimate_handles_10_hz_position_updates(speed, frame_rate, ship_count):
    def sample_path(time, frame):
        return speed * math.floor(time * 10 + 1e-9) / 10

    assert record_velocities(sample_path, 0.6, frame_rate, ship_count) == approx(speed, rel=0.25)


@pytest.mark.parametrize("fleet_class", [Fleet, ThrusterList])
def test_shift_moves_sparks_trails_and_bursts_but_not_thrusters(moderngl_renderer, fleet_class):
    fleet = fleet_class(0)
    thruster = fleet.add((0, 0), style="rocket", trail="smoke")
    fleet.burst((-60, 40))
    for x in range(0, 60, 3):
        thruster.position = (x, 0)
        fleet.update(DT)
    image_before = moderngl_renderer.render_image(fleet)
    spark_positions = fleet.sparks.position
    fleet.shift((4000, -30))
    assert thruster.position == (57, 0)
    assert fleet.sparks.position == approx(spark_positions + np.array([4000, -30]))
    thruster.position = (4057, -30)
    assert_images_close(moderngl_renderer.render_image(fleet, (4000, -30)), image_before, tolerance=0.1)


@pytest.mark.parametrize("offset", [(-10_000, 0), (25, 10)], ids=str)
def test_shift_of_sprites_and_effects_leaves_image_unchanged(arcade_renderer, offset):
    def render_with_shift(offset):
        ship, flames, _ = create_attached_ship(style="rocket", trail="glow")
        move_sprite(ship, flames, (200, 0), 0.5)
        ship.position = (ship.center_x + offset[0], ship.center_y + offset[1])
        flames.shift(offset)
        move_sprite(ship, flames, (200, 0), 0.15)
        return arcade_renderer.render_image(flames, ship.position)

    assert_images_close(render_with_shift(offset), render_with_shift((0, 0)), tolerance=1)


@pytest.mark.parametrize("style", ["classic", "rocket"])
@pytest.mark.parametrize("ship_count", [2, 100])
@parametrize_named(
    "read_state",
    {
        "len": lambda renderer, flames, thruster: len(flames),
        "draw": lambda renderer, flames, thruster: renderer.render_image(flames),
        "attributes": lambda renderer, flames, thruster: (thruster.alive, thruster.shield_radius),
    },
)
def test_reads_and_draws_do_not_affect_simulation(arcade_renderer, read_state, ship_count, style):
    def simulate_sparks(should_read):
        flames = ThrusterList(3)
        ships = [create_ship(x) for x in range(ship_count)]
        thruster, *_ = [flames.attach(ship, style=style) for ship in ships]
        for heat in (20, 90):
            simulate_seconds(flames, 0.2)
            del ships[1:]
            thruster.heat = heat
            gc.collect(0)
            if should_read:
                read_state(arcade_renderer, flames, thruster)
            flames.add((5, 5), style=style)
        return simulate_seconds(flames, 0.2).sparks.position

    assert np.array_equal(simulate_sparks(should_read=True), simulate_sparks(should_read=False))
