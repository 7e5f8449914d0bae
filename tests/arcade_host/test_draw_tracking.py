"""A flame is shown while one of its sprite's lists is drawn, unless `visible` overrides that."""

import arcade
import numpy as np
import pytest

from tests.helpers.images import get_lit_mask
from tests.helpers.sprites import create_ship, create_ship_row, create_sprite_list, parametrize_attach_method
from tests.helpers.stepping import DT, step_frames
from thruster_gl.arcade import ThrusterList

pytestmark = pytest.mark.usefixtures("window")


def run_frames(renderer, flames, frame_count, draw_sprites=lambda frame: None, view_count=1, is_paused=False):
    """Run frames as a game does, and return whether each view of each frame showed a flame."""
    results = []
    for frame in range(frame_count):
        if not is_paused:
            flames.update(DT)
        for _ in range(view_count):
            results.append(bool(get_lit_mask(renderer.render_image(flames, zoom=0.2, size=(64, 48))).any()))
        draw_sprites(frame)
    return results


@parametrize_attach_method
@pytest.mark.parametrize("has_collision_list", [False, True])
@pytest.mark.parametrize("is_paused", [False, True])
@pytest.mark.parametrize("view_count", [1, 3])
def test_flames_hide_within_three_frames_of_last_draw(
    arcade_renderer, attach, has_collision_list, is_paused, view_count
):
    flames = ThrusterList(0)
    room = create_ship_row()
    _collision_list = create_sprite_list(*room) if has_collision_list else None
    attach(flames, room)
    flames.update(DT)
    arcade_renderer.render_image(flames)
    assert all(run_frames(arcade_renderer, flames, 4, lambda frame: room.draw(), view_count)[view_count:])
    assert not any(
        run_frames(arcade_renderer, flames, 5, view_count=view_count, is_paused=is_paused)[2 * view_count :]
    )
    assert all(run_frames(arcade_renderer, flames, 3, lambda frame: room.draw(), view_count)[view_count:])
    assert not any(run_frames(arcade_renderer, flames, 4, view_count=view_count)[2 * view_count :])


@pytest.mark.parametrize("interval", [1, 4, 10, 10.4])
@pytest.mark.parametrize("view_count", [1, 4])
def test_low_draw_rate_does_not_flicker_after_second_draw(arcade_renderer, interval, view_count):
    flames = ThrusterList(0)
    ships = create_ship_row(1)
    flames.attach_all(ships)

    def draw_periodically(frame):
        if frame % interval < 1:
            ships.draw()

    results = run_frames(arcade_renderer, flames, 36, draw_periodically, view_count)
    assert all(results[12 * view_count :])


def test_gpu_collision_check_is_not_a_draw(arcade_renderer):
    flames = ThrusterList(0)
    ships = create_ship_row()
    flames.attach_all(ships)

    def check_collisions(frame):
        if frame == 1:
            arcade.check_for_collision_with_list(create_ship(), ships, method=2)

    assert all(run_frames(arcade_renderer, flames, 8, check_collisions))


@pytest.mark.parametrize("is_pool_visible", [False, True])
def test_sprite_moved_to_undrawn_list_follows_its_visible_attribute(arcade_renderer, is_pool_visible):
    flames = ThrusterList(0)
    ships = create_ship_row(1)
    pool = arcade.SpriteList(visible=is_pool_visible)
    flames.attach(ships[0])
    run_frames(arcade_renderer, flames, 2, lambda frame: ships.draw())
    pool.append(ships.pop())
    assert run_frames(arcade_renderer, flames, 4) == [is_pool_visible] * 4


@pytest.mark.parametrize("other_list_kind", [None, "never_drawn", "no_longer_drawn"])
@pytest.mark.parametrize("destination", ["new_list", "earlier_room"])
@pytest.mark.parametrize("is_paused", [False, True])
def test_sprite_that_changes_lists_has_no_gap(arcade_renderer, other_list_kind, destination, is_paused):
    flames = ThrusterList(0)
    ships = create_sprite_list(ship := create_ship())
    other_list = create_sprite_list(*[ship] * bool(other_list_kind))
    earlier_room = create_sprite_list(create_ship(9999))
    flames.attach(ship)
    flames.attach_all(earlier_room)
    earlier_room.draw()
    if other_list_kind == "no_longer_drawn":
        other_list.draw()
    run_frames(arcade_renderer, flames, 5, lambda frame: ships.draw())
    for _ in range(4):
        ships.clear()
        ships = arcade.SpriteList() if destination == "new_list" else earlier_room
        ships.append(ship)
        assert run_frames(arcade_renderer, flames, 1, is_paused=is_paused) == [True]
        ships.draw()


@pytest.mark.parametrize("is_draw_stored", [False, True])
def test_leaving_drawn_selection_list_keeps_flame(arcade_renderer, is_draw_stored):
    ships = create_sprite_list(ship := create_ship())
    draw_ships = ships.draw if is_draw_stored else lambda: arcade.draw_sprite(ship)
    flames = ThrusterList(0)
    flames.attach(ship)
    selection = arcade.SpriteList()
    for change_selection in (selection.append, selection.remove):
        change_selection(ship)
        assert all(run_frames(arcade_renderer, flames, 4, lambda frame: (draw_ships(), selection.draw())))


@pytest.mark.parametrize("hidden_frame_count", [10, 15, 40, 200])
def test_single_draw_after_absence_hides_within_half_a_second(arcade_renderer, hidden_frame_count):
    flames = ThrusterList(0)
    room = create_ship_row(1)
    flames.attach_all(room)
    for frame_count in (hidden_frame_count, hidden_frame_count, 29):
        room.draw()
        flames.visible = False  # counts the frames without rendering them
        step_frames(flames, frame_count, draw=[flames])
        flames.visible = True
    assert run_frames(arcade_renderer, flames, 1) == [False]


@pytest.mark.parametrize("order", ["back ships front", "front ships back", "ships back front"])
@pytest.mark.parametrize("is_paused", [False, True])
def test_layers_of_one_frame_count_as_one_frame(arcade_renderer, order, is_paused):
    flames = ThrusterList(0)
    ships = create_ship_row(1)
    flames.attach_all(ships)
    results = []
    for frame in range(10):
        if not is_paused or frame < 2:
            flames.update(DT)
        for name in order.split():
            if name == "back":
                results.append(get_lit_mask(arcade_renderer.render_image(flames.back_layer)).any())
            elif name == "front":
                flames.draw(layer="front")
            elif frame < 6:
                ships.draw()
    assert results[:7] + results[8:] == [True] * 7 + [False] * 2


def test_sprite_listed_and_killed_before_first_update_has_no_flame(arcade_renderer):
    flames = ThrusterList(0)
    ship = create_ship()
    flames.attach(ship)
    create_sprite_list(ship)
    ship.kill()
    assert run_frames(arcade_renderer, flames, 1) == [False]


@pytest.mark.parametrize("is_removed_from_list", [False, True])
def test_visible_true_ignores_lists_but_not_sprite(arcade_renderer, is_removed_from_list):
    flames = ThrusterList(0)
    ships = create_sprite_list(ship := create_ship())
    thruster = flames.attach(ship)
    run_frames(arcade_renderer, flames, 2, lambda frame: ships.draw())
    if is_removed_from_list:
        ship.kill()
    assert not run_frames(arcade_renderer, flames, 4)[-1]
    thruster.visible = True
    assert all(run_frames(arcade_renderer, flames, 4))
    ship.visible = False
    assert not any(run_frames(arcade_renderer, flames, 1))
    ship.visible = True
    thruster.visible = None
    assert not any(run_frames(arcade_renderer, flames, 1))


@pytest.mark.parametrize("handle_kind", ["add", "add_many", "attach", "attach_all"])
def test_visible_false_hides_flame_and_sparks_of_any_handle(arcade_renderer, handle_kind):
    flames = ThrusterList(0)
    ships = create_ship_row(20)
    arguments = {"add": (0, 0), "add_many": np.zeros((20, 2)), "attach": ships[3], "attach_all": ships}
    handle = getattr(flames, handle_kind)(arguments[handle_kind], style="rocket")
    assert handle.visible in (None, (None,) * 20)
    step_frames(flames, 10)
    for visible in (False, None, False, True):
        handle.visible = visible
        assert get_lit_mask(arcade_renderer.render_image(flames)).any() == (visible is not False)
        assert run_frames(arcade_renderer, flames, 1) == [visible is not False]
    with pytest.raises(ValueError, match=r"visible.*'no'"):
        handle.visible = "no"


def test_list_that_is_not_drawn_while_empty_shows_first_flame(arcade_renderer):
    flames = ThrusterList(0)
    shots = create_ship_row()
    flames.attach_all(shots)
    run_frames(arcade_renderer, flames, 3, lambda frame: shots.draw())
    shots.clear()
    run_frames(arcade_renderer, flames, 6)
    shots.append(create_ship())
    assert all(run_frames(arcade_renderer, flames, 2, lambda frame: shots.draw()))
