"""A trail covers all real motion from the spawn point on, and never crosses a teleport."""

import arcade
import numpy as np
import pytest
from pytest import approx

from tests.helpers.effects import GRAY_TRAIL, NO_FLAME
from tests.helpers.fleets import replace_style
from tests.helpers.images import get_lit_mask
from tests.helpers.sprites import create_ship, create_sprite_list, move_sprite
from tests.helpers.stepping import DT, step_frames
from thruster_gl import RemovedError, styles
from thruster_gl.arcade import ThrusterList
from thruster_gl.arcade.tracked_list import MIN_BULK_COUNT

pytestmark = pytest.mark.usefixtures("window")
TRAIL_ONLY = {"style": NO_FLAME, "trail": replace_style(GRAY_TRAIL, seconds=5), "radius": 6}


def create_shot(x=0, y=0):
    return arcade.Sprite(":resources:images/space_shooter/laserRed01.png", 0.5, x, y, angle=90)


def get_lit_x_ranges(renderer, flames):
    """Return the (start, end) world x of each lit run of columns between x = -200 and 1200."""
    lit_columns = get_lit_mask(renderer.render_image(flames, (500, 0), size=(1400, 40))).any(axis=0)
    return (np.flatnonzero(np.diff(lit_columns, prepend=False, append=False)) - 200).reshape(-1, 2)


@pytest.mark.parametrize("method", ["attach", "attach_all", "pooled", "add"])
@pytest.mark.parametrize(("speed", "frame_rate"), [(300, 60), (1200, 60), (2400, 60), (6000, 60), (1500, 30)])
def test_trail_of_fast_shot_starts_at_muzzle(moderngl_renderer, method, speed, frame_rate):
    flames = ThrusterList(0)
    shots = create_sprite_list()
    shot = create_shot(100)
    if method == "attach_all":
        flames.attach_all(shots, **TRAIL_ONLY)
    elif method == "add":
        thruster = flames.add((100, 0), **TRAIL_ONLY)
    elif method == "attach":
        flames.attach(shot, **TRAIL_ONLY)
    else:
        shot.position = (0, 5000)
        flames.attach(shot, **TRAIL_ONLY)
        shots.append(shot)
        shot.kill()
        step_frames(flames, 3)
        shot.position = (100, 0)
    shots.append(shot)
    for _ in range(6):
        shot.center_x += speed / frame_rate
        if method == "add":
            thruster.position = shot.position
        flames.update(1 / frame_rate)
    assert get_lit_x_ranges(moderngl_renderer, flames) == approx(np.array([[100, shot.center_x]]), abs=7)


def test_trail_of_shot_on_fixed_timestep_starts_at_muzzle(moderngl_renderer):
    flames = ThrusterList(0)
    shot = create_shot()
    flames.attach(shot, **TRAIL_ONLY)
    for frame in range(20):
        shot.center_x = 80 * (frame * 60 // 144)
        flames.update(1 / 144)
    assert get_lit_x_ranges(moderngl_renderer, flames) == approx(np.array([[0, shot.center_x]]), abs=7)


@pytest.mark.parametrize("speed", [0, 300])
@pytest.mark.parametrize("dash_step", [35, 70, 200])
def test_two_frame_dash_leaves_no_gap(moderngl_renderer, speed, dash_step):
    flames = ThrusterList(0)
    ship = create_ship()
    flames.attach(ship, **TRAIL_ONLY)
    move_sprite(ship, flames, (speed, 0), 0.3)
    move_sprite(ship, flames, (dash_step / DT, 0), 2 * DT)
    move_sprite(ship, flames, (speed, 0), 0.3)
    assert get_lit_x_ranges(moderngl_renderer, flames) == approx(np.array([[0, ship.center_x]]), abs=7)


def test_sprite_positioned_after_attach_leaves_nothing_at_origin(moderngl_renderer):
    flames = ThrusterList(0)
    shot = create_shot()
    flames.attach(shot, **TRAIL_ONLY | {"trail": "glow"})
    shot.center_x = 800
    for _ in range(5):
        move_sprite(shot, flames, (600, 0), DT)
        assert (get_lit_x_ranges(moderngl_renderer, flames) > 780).all()


@pytest.mark.parametrize("method", ["attach", "attach_all"])
@pytest.mark.parametrize("is_positioned_first", [False, True])
def test_shot_refired_between_updates_starts_new_trail(moderngl_renderer, method, is_positioned_first):
    flames = ThrusterList(0)
    shots = create_sprite_list(shot := create_shot())
    getattr(flames, method)(shot if method == "attach" else shots, **TRAIL_ONLY)
    move_sprite(shot, flames, (1200, 0), 0.25)
    shot.kill()
    if is_positioned_first:
        shot.center_x += 57
    shots.append(shot)
    if not is_positioned_first:
        shot.center_x += 57
        flames.update(DT)
    move_sprite(shot, flames, (1200, 0), 0.25)
    assert get_lit_x_ranges(moderngl_renderer, flames) == approx(np.array([[0, 300], [357, 657]]), abs=7)


def test_reordering_sprite_keeps_trail_and_velocity(moderngl_renderer):
    flames = ThrusterList(0)
    ships = create_sprite_list(ship := create_ship())
    thruster = flames.attach(ship, **TRAIL_ONLY)
    for frame in range(60):
        ships.append(ships.pop())
        move_sprite(ship, flames, (min(frame * 10, 200), 0), DT)
    assert thruster.velocity == approx((200, 0), abs=5)
    assert len(get_lit_x_ranges(moderngl_renderer, flames)) == 1


@pytest.mark.parametrize("method", ["attach", "attach_all", "add", "add_many"])
@pytest.mark.parametrize("is_called_first", [False, True])
@pytest.mark.parametrize("distance", [25, 60, 100])
def test_reset_trail_breaks_ribbon_and_keeps_velocity(moderngl_renderer, method, is_called_first, distance):
    flames = ThrusterList(0)
    ships = create_sprite_list(ship := create_ship())
    arguments = {"attach": ship, "attach_all": ships, "add": (0, 0), "add_many": np.zeros((9, 2))}
    handle = getattr(flames, method)(arguments[method], **TRAIL_ONLY)
    for frame in range(61):
        if frame == 30 and is_called_first:
            handle.reset_trail()
        ship.center_x += distance if frame == 30 else 10
        if method.startswith("add"):
            handle.position = ship.position
        if frame == 30 and not is_called_first:
            handle.reset_trail()
        flames.update(DT)
        for thruster in flames.thrusters_of(ship) if frame >= 29 else []:
            assert 520 < thruster.velocity.x <= 600
    expected = np.array([[0, 300], [300 + distance, 600 + distance]])
    assert get_lit_x_ranges(moderngl_renderer, flames) == approx(expected, abs=7)
    handle.remove()
    with pytest.raises(RemovedError, match="reset_trail"):
        handle.reset_trail()


def test_origin_shift_keeps_trail_and_velocity_of_sprite(moderngl_renderer):
    flames = ThrusterList(0)
    ship = create_ship(5000)
    thruster = flames.attach(ship, **TRAIL_ONLY)
    move_sprite(ship, flames, (600, 0), 0.5)
    ship.center_x -= 5000
    flames.shift((-5000, 0))
    move_sprite(ship, flames, (600, 0), 0.5)
    assert thruster.velocity == approx((600, 0), abs=1)
    assert get_lit_x_ranges(moderngl_renderer, flames) == approx(np.array([[0, 600]]), abs=7)


@pytest.mark.parametrize("style", styles.BY_NAME)
def test_engine_turned_off_before_first_update_draws_nothing(moderngl_renderer, style):
    flames = ThrusterList(0)
    ship = create_ship()
    flames.attach(ship, style=style, trail="glow").thrusting = False
    for _ in range(3):
        assert not get_lit_mask(moderngl_renderer.render_image(flames)).any()
        flames.update(DT)


def test_reset_trail_before_teleport_breaks_ribbon_in_bulk_read(moderngl_renderer):
    flames = ThrusterList(0)
    ships = create_sprite_list(*(create_ship(0.1, 1000 * index) for index in range(MIN_BULK_COUNT)))
    group = flames.attach_all(ships, **TRAIL_ONLY)
    for frame in range(21):
        if frame == 10:
            group.reset_trail()
        ships.move(25 if frame == 10 else 10, 0)
        flames.update(DT)
    assert get_lit_x_ranges(moderngl_renderer, flames) == approx(np.array([[0, 100], [125, 225]]), abs=7)


@pytest.mark.parametrize("is_only_list", [False, True])
@pytest.mark.parametrize("frames_per_tick", [1, 3])
def test_list_rebuilt_in_every_tick_keeps_trail_and_velocity(
    moderngl_renderer, is_only_list, frames_per_tick
):
    flames = ThrusterList(0)
    rebuilt_list = create_sprite_list(shot := create_shot())
    _permanent_list = None if is_only_list else create_sprite_list(shot)
    thruster = flames.attach(shot, **TRAIL_ONLY)
    for _ in range(30):
        rebuilt_list.clear()
        rebuilt_list.append(shot)
        shot.center_x += 20
        step_frames(flames, frames_per_tick)
    assert thruster.velocity.x == approx(20 / (frames_per_tick * DT), rel=0.1)
    expected = np.array([[0, 600]])
    assert get_lit_x_ranges(moderngl_renderer, flames) == approx(expected, abs=7)


def test_two_teleports_in_same_direction_are_not_motion(moderngl_renderer):
    flames = ThrusterList(0)
    thruster = flames.attach(ship := create_ship(), **TRAIL_ONLY)
    for _ in range(2):
        ship.center_x += 200
        step_frames(flames, 15)
        assert thruster.velocity == (0, 0)
    assert all(end - start < 20 for start, end in get_lit_x_ranges(moderngl_renderer, flames))
