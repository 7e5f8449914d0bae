"""Random lists, scenes, pools and draws, compared in every frame with a model of the manual's rule."""

from dataclasses import dataclass

import arcade
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, rule, run_state_machine_as_test
from pytest import approx

from tests.helpers.fleets import NO_SPARKS
from tests.helpers.images import get_lit_mask
from tests.helpers.sprites import create_ship
from tests.helpers.stepping import DT
from thruster_gl.arcade import ThrusterList

SHIP_COUNT = 3
LIST_COUNT = 3
CELL_WIDTH = 16
ship_indices = st.integers(0, SHIP_COUNT - 1)
list_indices = st.integers(0, LIST_COUNT - 1)


@dataclass(eq=False)
class ListModel:
    sprites: arcade.SpriteList
    is_drawn: bool  # in the coming frames
    is_known: bool = False  # whether it has had a ship in any frame
    was_drawn: bool = False
    idle_frame_count: int = 0
    draw_interval: int = 1

    def end_frame(self):
        if self.is_drawn and self.is_known:
            self.draw_interval = self.idle_frame_count + 1 if self.was_drawn else 1
            self.was_drawn = True
        is_idle = self.was_drawn and not self.is_drawn and self.sprites.visible and len(self.sprites)
        self.idle_frame_count = self.idle_frame_count + 1 if is_idle else 0


def is_flame_expected(lists, was_listed, has_left_drawn_list, get_timeout):
    """The manual's rule. A list stops counting as drawn `get_timeout(model)` frames after its last draw."""
    if not lists:
        return not was_listed
    if not has_left_drawn_list and any(model.was_drawn for model in lists):
        lists = [model for model in lists if model.was_drawn and model.idle_frame_count <= get_timeout(model)]
    return any(model.sprites.visible for model in lists)


class VisibilityStateMachine(RuleBasedStateMachine):
    """Each ship has its own column of the image. List 0 is drawn through a `Scene`."""

    def __init__(self, renderer):
        super().__init__()
        self.renderer = renderer
        self.flames = ThrusterList(0)
        self.ships = [create_ship(CELL_WIDTH * (index - 1)) for index in range(SHIP_COUNT)]
        self.engines = [
            self.flames.attach(ship, style=NO_SPARKS, radius=3, shield_radius=12) for ship in self.ships
        ]
        self.lists = [ListModel(arcade.SpriteList(), is_drawn=index < 2) for index in range(LIST_COUNT)]
        self.listed_ships = set()
        self.previous_lists = {ship: [] for ship in self.ships}

    def add_ship(self, ship, model):
        if ship not in model.sprites:
            model.sprites.append(ship)
        self.listed_ships.add(ship)

    @initialize(indices=st.tuples(list_indices, list_indices))
    def populate_lists(self, indices):
        for ship, list_index in zip(self.ships, indices, strict=False):
            self.add_ship(ship, self.lists[list_index])
        self.run_frame()

    @rule(ship_index=ship_indices, list_index=list_indices, frame_count=st.integers(0, 2))
    def toggle_membership(self, ship_index, list_index, frame_count):
        ship, model = self.ships[ship_index], self.lists[list_index]
        if ship in model.sprites:
            model.sprites.remove(ship)
        else:
            self.add_ship(ship, model)
        self.run_frames(frame_count)

    @rule(ship_index=ship_indices, list_index=list_indices)
    def select_ship_temporarily(self, ship_index, list_index):
        self.toggle_membership(ship_index, list_index, 2)
        self.toggle_membership(ship_index, list_index, 2)

    @rule(ship_index=ship_indices, list_index=st.none() | list_indices, y=st.integers(-4, 4))
    def kill_or_reuse_ship(self, ship_index, list_index, y):
        ship = self.ships[ship_index]
        ship.kill()
        ship.center_y = y
        if list_index is not None:
            self.add_ship(ship, self.lists[list_index])

    @rule(list_index=list_indices, is_replaced=st.booleans(), frame_count=st.integers(1, 3))
    def rebuild_list_in_every_frame(self, list_index, is_replaced, frame_count):
        for _ in range(frame_count):
            model = self.lists[list_index]
            ships = list(model.sprites)
            model.sprites.clear()
            if is_replaced:
                self.lists[list_index] = ListModel(arcade.SpriteList(), model.is_drawn)
            self.lists[list_index].sprites.extend(reversed(ships))
            self.run_frame()

    @rule(list_index=list_indices, frame_count=st.integers(0, 4))
    def toggle_drawing(self, list_index, frame_count):
        self.lists[list_index].is_drawn ^= True
        self.run_frames(frame_count)

    @rule(list_index=list_indices)
    def toggle_visible(self, list_index):
        self.lists[list_index].sprites.visible ^= True
        self.run_frame()

    def run_frames(self, frame_count):
        for _ in range(frame_count):
            self.run_frame()

    @rule()
    def run_frame(self):
        for ship in self.ships:
            ship.center_y = (ship.center_y + 5) % 9 - 4
        self.flames.update(DT)
        image = self.renderer.render_image(self.flames, size=(SHIP_COUNT * CELL_WIDTH, 32))
        lit_cells = get_lit_mask(image).any(axis=0).reshape(SHIP_COUNT, -1).any(axis=1)
        for ship, engine, is_lit in zip(self.ships, self.engines, lit_cells, strict=True):
            self.check_flame(ship, is_lit)
            assert not is_lit or engine.position == approx(ship.position)
            self.previous_lists[ship] = [model for model in self.lists if ship in model.sprites]
        scene = arcade.Scene()
        scene.add_sprite_list("ships", sprite_list=self.lists[0].sprites)
        for model, drawable in zip(
            self.lists, [scene, *(model.sprites for model in self.lists[1:])], strict=True
        ):
            model.is_known |= len(model.sprites) > 0
            if model.is_drawn:
                (drawable if len(model.sprites) else model.sprites).draw()
            model.end_frame()

    def check_flame(self, ship, is_lit):
        lists = [model for model in self.lists if ship in model.sprites]
        left_lists = [model for model in self.previous_lists[ship] if model not in lists and model.was_drawn]

        def is_expected(get_timeout):
            has_left_drawn_list = any(
                model.sprites.visible and model.idle_frame_count <= get_timeout(model) for model in left_lists
            )
            return is_flame_expected(lists, ship in self.listed_ships, has_left_drawn_list, get_timeout)

        is_required = is_expected(lambda model: 0)
        is_allowed = is_expected(lambda model: 1.5 * model.draw_interval)
        assert is_required <= is_lit <= is_allowed


def test_flames_follow_visibility_rule_under_random_operations(arcade_renderer):
    run_state_machine_as_test(
        lambda: VisibilityStateMachine(arcade_renderer),
        settings=settings(max_examples=20, stateful_step_count=20),
    )
