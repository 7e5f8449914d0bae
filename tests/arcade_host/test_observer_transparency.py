"""The observers on sprites and lists do not break what a game does with those objects."""

import gc
import pickle
from types import SimpleNamespace

import arcade
import numpy as np
import pytest

from tests.helpers.fleets import SHIP_TEXTURE
from tests.helpers.images import get_lit_mask
from tests.helpers.sprites import create_ship, create_ship_row, create_sprite_list, parametrize_attach_method
from tests.helpers.stepping import DT, step_frames
from thruster_gl.arcade import ThrusterList

pytestmark = pytest.mark.usefixtures("window")


class Squadron(arcade.SpriteList):
    def __getstate__(self):
        return vars(self) | {"version": 2}


@parametrize_attach_method
@pytest.mark.parametrize("list_class", [arcade.SpriteList, Squadron])
def test_pickle_of_observed_list_has_no_observer(attach, list_class):
    flames = ThrusterList(0)
    ships = list_class(lazy=True)
    ships.append(create_ship(3, 4))
    attach(flames, ships)
    flames.update(DT)
    data = pickle.dumps(ships)
    assert b"thruster_gl.arcade" not in data
    assert pickle.loads(pickle.dumps(ships[0])).position == (3, 4)

    loaded_ships = pickle.loads(data)
    flames.attach_all(loaded_ships)
    loaded_ships.append(create_ship())
    flames.attach_all(ships)
    ships.append(create_ship())
    flames.update(DT)
    assert [len(flames.thrusters_of(ship)) for ship in loaded_ships] == [1, 1]
    assert flames.thrusters_of(ships[1])


@parametrize_attach_method
@pytest.mark.parametrize("updates_while_pooled", [0, 2])
def test_reinitialized_pooled_sprite_is_still_observed(arcade_renderer, attach, updates_while_pooled):
    flames = ThrusterList(0)
    ships = create_sprite_list(ship := create_ship())
    attach(flames, ships, style="classic")

    def update_and_check_flame():
        flames.update(DT)
        return get_lit_mask(arcade_renderer.render_image(flames)).any()

    for _ in range(2):
        assert update_and_check_flame()
        ship.kill()
        ship.__init__(SHIP_TEXTURE, 0.3, 50, 0)
        assert not any(update_and_check_flame() for _ in range(updates_while_pooled))
        ships.append(ship)
    assert update_and_check_flame()
    ship.kill()
    assert not update_and_check_flame()


def test_stored_draw_method_keeps_its_list_and_flames(arcade_renderer):
    flames = ThrusterList(0)
    ships = create_ship_row()
    flames.attach_all(ships)
    expected = arcade_renderer.render_image(ships)
    drawable = SimpleNamespace(draw=ships.draw)
    del ships
    gc.collect()
    flames.update(DT)
    assert np.array_equal(arcade_renderer.render_image(drawable), expected)
    assert len(flames) == 5


def test_copy_of_observed_list_draws_itself(arcade_renderer):
    flames = ThrusterList(0)
    ships = Squadron()
    ships.append(create_ship())
    attribute_names = set(vars(ships))
    flames.attach_all(ships)
    assert set(vars(ships)) == attribute_names
    clone = Squadron()
    vars(clone).update(vars(ships))
    ships.visible = False
    assert get_lit_mask(arcade_renderer.render_image(clone)).any()


def test_list_with_own_draw_method_hides_flames_when_not_drawn(arcade_renderer):
    class CustomList(arcade.SpriteList):
        def draw(self, result):
            return result

    flames = ThrusterList(0)
    ships = CustomList()
    ships.append(create_ship())
    flames.attach_all(ships)
    assert ships.draw(result=7) == 7
    step_frames(flames, 3, draw=[flames])
    assert not get_lit_mask(arcade_renderer.render_image(flames)).any()


def test_finalizer_can_clear_observed_list():
    remaining_counts = []

    class Level:
        def __init__(self):
            self.cycle = self
            self.ships = create_ship_row()

        def __del__(self):
            self.ships.clear()
            remaining_counts.append(len(self.ships))

    flames = ThrusterList(0)
    flames.attach_all(Level().ships)
    gc.collect()
    flames.update(DT)
    assert remaining_counts == [0]
    assert len(flames) == 0


@pytest.mark.parametrize("is_detached", [False, True])
def test_removed_groups_retain_no_objects(is_detached):
    flames = ThrusterList(0)
    ships = create_ship_row(1)
    pool = [create_ship() for _ in range(500)]
    flames.attach_all(ships)
    flames.detach(ships)
    gc.collect()
    initial_count = len(gc.get_objects())
    for ship in pool:
        if is_detached:
            ships.append(ship)
            ship.kill()
        else:
            flames.attach_all(ships).remove()
        flames.update(DT)
    gc.collect()
    assert len(gc.get_objects()) - initial_count < len(pool) / 2
