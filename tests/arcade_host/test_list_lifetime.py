"""Flames are removed when the game discards their sprite list, and only then."""

import gc
from types import SimpleNamespace

import arcade
import pytest

from tests.helpers.fleets import NO_SPARKS
from tests.helpers.images import get_lit_mask
from tests.helpers.parameters import parametrize_named
from tests.helpers.sprites import (
    attach_individually,
    create_ship,
    create_ship_row,
    create_sprite_list,
    parametrize_attach_method,
)
from tests.helpers.stepping import DT, step_frames
from thruster_gl.arcade import ThrusterList

pytestmark = pytest.mark.usefixtures("window")

ACYCLIC_LEVEL_KINDS = ["plain", "spatial_hash", "second_list"]
CYCLIC_LEVEL_KINDS = ["own_list", "level", "leader", "callback", "physics"]


@pytest.fixture(autouse=True)
def gc_calls(monkeypatch):
    """Disable automatic garbage collection, and return a list with one item per `gc.collect()` call."""
    calls = []
    collect = gc.collect
    monkeypatch.setattr(gc, "collect", lambda: calls.append(collect()))
    gc.disable()
    yield calls
    gc.enable()


@pytest.fixture
def game():
    """A game whose player is in the lower half of the image. Enemy rows are in the upper half."""
    game = SimpleNamespace(flames=ThrusterList(0), player=create_ship(0, -40))
    game.players = create_sprite_list(game.player)
    game.player_thruster = game.flames.attach(game.player, style=NO_SPARKS)
    return game


def get_visible_flames(renderer, flames):
    """Return a set with "enemies" if the upper half of the image is lit, and "player" if the lower is."""
    lit_halves = get_lit_mask(renderer.render_image(flames)).reshape(2, -1).any(axis=1)
    return {name for name, is_lit in zip(("enemies", "player"), lit_halves, strict=True) if is_lit}


class Level:
    """Owns a row of enemies. `kind` selects the extra references to the list and its sprites."""

    def __init__(self, kind="plain"):
        self.enemies = create_ship_row(use_spatial_hash=kind == "spatial_hash")
        for enemy in self.enemies:
            if kind == "own_list":
                enemy.squad = self.enemies
            elif kind == "level":
                enemy.level = self
            elif kind == "leader":
                enemy.leader = self.enemies[0]
        if kind == "callback":
            self.on_cleared = self.__init__
        elif kind == "second_list":
            self.targets = create_sprite_list(*self.enemies)
        elif kind == "physics":
            self.physics = arcade.PymunkPhysicsEngine()
            self.physics.add_sprite_list(self.enemies)


@parametrize_attach_method
@pytest.mark.parametrize("is_drawn", [False, True])
@pytest.mark.parametrize("level_kind", ACYCLIC_LEVEL_KINDS)
def test_replaced_level_loses_its_thrusters(game, attach, level_kind, is_drawn):
    for _ in range(3):
        level = Level(level_kind)
        attach(game.flames, level.enemies)
        step_frames(game.flames, 6, draw=[game.players, level.enemies] if is_drawn else [])
        assert len(game.flames) == 6
        assert game.player_thruster.alive


@parametrize_attach_method
@pytest.mark.parametrize("level_kind", CYCLIC_LEVEL_KINDS)
def test_level_in_reference_cycle_is_hidden_and_later_removed(
    arcade_renderer, game, attach, level_kind, gc_calls
):
    level = Level(level_kind)
    attach(game.flames, level.enemies)
    step_frames(game.flames, 6, draw=[game.flames, game.players, level.enemies])
    del level
    step_frames(game.flames, 2, draw=[game.flames, game.players])
    assert get_visible_flames(arcade_renderer, game.flames) == {"player"}
    assert gc_calls == []
    gc.collect()
    game.flames.update(DT)
    assert len(game.flames) == 1


@parametrize_attach_method
@pytest.mark.parametrize("update_count", [0, 1, 30])
def test_replaced_list_loses_its_flames_at_next_update(arcade_renderer, game, attach, update_count):
    enemies = create_ship_row()
    attach(game.flames, enemies)
    step_frames(game.flames, update_count)
    assert get_visible_flames(arcade_renderer, game.flames) == {"player", "enemies"}
    enemies = arcade.SpriteList()
    game.flames.update(DT)
    assert len(game.flames) == 1
    assert get_visible_flames(arcade_renderer, game.flames) == {"player"}


@parametrize_attach_method
@pytest.mark.parametrize("is_drawn", [False, True])
@pytest.mark.parametrize("player_layer", ["Player", "Enemies"])
def test_player_keeps_one_flame_across_scenes(arcade_renderer, attach, player_layer, is_drawn):
    flames = ThrusterList(0)
    player = create_ship(0, -40)
    for scene_index, enemy_count in enumerate([4, 4, 0]):
        scene = arcade.Scene()
        scene.add_sprite_list("Enemies", sprite_list=create_ship_row(enemy_count, use_spatial_hash=True))
        attach(flames, scene["Enemies"], style=NO_SPARKS)
        scene.add_sprite(player_layer, player)
        if attach is not attach_individually and player_layer == "Player":
            attach(flames, scene["Player"], style=NO_SPARKS)
        elif attach is attach_individually and scene_index == 0:
            flames.attach(player, style=NO_SPARKS)
        for _ in range(5):
            player.center_x += 1
            step_frames(flames, 1, draw=[scene] if is_drawn else [])
            assert len(flames) == 1 + enemy_count
            assert "player" in get_visible_flames(arcade_renderer, flames)
    assert get_visible_flames(arcade_renderer, flames) == {"player"}


@parametrize_attach_method
def test_referenced_sprite_keeps_its_flame_after_undrawn_list_is_discarded(arcade_renderer, attach):
    flames = ThrusterList(0)
    player = create_ship(0, -40)
    attach(flames, create_sprite_list(player, create_ship(0, 60)))
    step_frames(flames, 10)
    assert len(flames) == 1
    assert get_visible_flames(arcade_renderer, flames) == {"player"}


def test_list_owned_by_discarded_sprite_is_hidden(arcade_renderer, game):
    bosses = create_ship_row(1)
    bosses[0].missiles = create_ship_row(3)
    game.flames.attach_all(bosses)
    game.flames.attach_all(bosses[0].missiles)
    step_frames(game.flames, 10, draw=[game.flames, game.players, bosses, bosses[0].missiles])
    del bosses
    step_frames(game.flames, 2, draw=[game.flames, game.players])
    assert get_visible_flames(arcade_renderer, game.flames) == {"player"}


def test_list_reachable_only_through_member_keeps_its_flames(arcade_renderer, game):
    leader = Level("own_list").enemies[0]
    game.flames.attach_all(leader.squad)
    for _ in range(10):
        game.flames.update(DT)
        leader.squad.draw()  # step_frames would hold a second reference to the list
    assert len(game.flames) == 6
    assert get_visible_flames(arcade_renderer, game.flames) == {"player", "enemies"}


@parametrize_attach_method
def test_referenced_sprite_loses_its_flame_after_drawn_list_is_discarded(arcade_renderer, game, attach):
    enemies = create_ship_row()
    attach(game.flames, enemies)
    game.missile_target = enemies[2]
    step_frames(game.flames, 5, draw=[game.flames, game.players, enemies])
    del enemies
    step_frames(game.flames, 2, draw=[game.flames, game.players])
    assert get_visible_flames(arcade_renderer, game.flames) == {"player"}


@parametrize_attach_method
def test_retained_list_shows_flames_only_while_drawn(arcade_renderer, game, attach):
    room = create_ship_row()
    other_flames = ThrusterList(0)
    attach(game.flames, room)
    attach(other_flames, room)  # two ThrusterLists that track one list must not interfere
    other_flames.update(DT)
    for is_drawn in (True, False, True):
        expected = {"player", "enemies"} if is_drawn else {"player"}
        for frame in range(12):
            game.flames.update(DT)
            other_flames.update(DT)
            visible_flames = get_visible_flames(arcade_renderer, game.flames)
            game.players.draw()
            if is_drawn:
                room.draw()
            assert frame < 2 or visible_flames == expected


def test_flames_stay_visible_without_draws_and_on_never_drawn_list(arcade_renderer, game):
    collision_list = create_ship_row()
    game.flames.attach_all(collision_list)
    for _ in range(4):
        step_frames(game.flames, 5, draw=[game.players])
        step_frames(game.flames, 20)
        assert get_visible_flames(arcade_renderer, game.flames) == {"player", "enemies"}


def test_list_tracking_does_not_change_sprite_rendering(arcade_renderer):
    def render_frames(is_tracked):
        flames = ThrusterList(0)
        ships = create_ship_row()
        flames.attach_all(ships if is_tracked else create_ship_row())

        def render_frame():
            step_frames(flames, 2)
            with arcade_renderer.capture_frame() as image, arcade_renderer.create_camera().activate():
                ships.draw()
            return image.tobytes()

        yield render_frame()
        ships[0].center_y += 99
        yield render_frame()
        ships.reverse()
        yield render_frame()
        ships.pop()
        yield render_frame()
        yield render_frame()

    assert list(render_frames(is_tracked=True)) == list(render_frames(is_tracked=False))


@parametrize_attach_method
@pytest.mark.parametrize("is_pooled", [False, True])
@parametrize_named(
    "empty_list",
    {
        "clear": lambda ships: ships.clear(),
        "shallow_clear": lambda ships: ships.clear(deep=False),
        "kill": lambda ships: [ship.kill() for ship in list(ships)],
        "pop": lambda ships: [ships.pop() for _ in range(len(ships))],
    },
)
def test_emptied_list_has_no_flames(arcade_renderer, game, attach, empty_list, is_pooled):
    ships = create_ship_row()
    game.pool = list(ships) if is_pooled else []
    attach(game.flames, ships)
    step_frames(game.flames, 5)
    empty_list(ships)
    game.flames.update(DT)
    assert get_visible_flames(arcade_renderer, game.flames) == {"player"}


def test_cleared_list_loses_its_flames_when_a_new_list_gets_its_address(arcade_renderer, game):
    ships = create_ship_row()
    game.pool = list(ships)
    attach_individually(game.flames, ships)
    game.flames.update(DT)
    ships.clear()
    del ships
    game.flames.attach_all(ships := arcade.SpriteList())
    game.flames.update(DT)
    assert len(ships) == 0
    assert get_visible_flames(arcade_renderer, game.flames) == {"player"}


def test_update_never_calls_gc_collect_during_normal_play(game, gc_calls):
    enemies = create_ship_row()
    missiles = arcade.SpriteList()
    game.flames.attach_all(enemies)
    game.flames.attach_all(missiles)
    for frame in range(120):
        missiles.append(create_ship())
        missiles[-1].targets = enemies if frame % 3 else None
        if len(missiles) > 7:
            missiles[0].kill()
        step_frames(game.flames, 1, draw=[game.players, enemies, missiles])
    assert len(game.flames) == 13
    assert gc_calls == []
