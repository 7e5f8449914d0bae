"""Three of Arcade's example games, with flames added and none of their own lines changed."""

import importlib.util
import random
from pathlib import Path

import arcade
import numpy as np
import pytest
from arcade.examples import asteroid_smasher
from pytest import approx

from tests.helpers.images import get_brightness_centroid, get_lit_bounds, get_lit_mask, get_max_difference
from tests.helpers.stepping import DT
from thruster_gl import shakes
from thruster_gl.arcade import ShakeCamera, ThrusterList

# Each key is a line of an example's source, and its value is the lines to insert after it.
IMPORT_INSERTION = {"import arcade": ["from thruster_gl.arcade import ThrusterList"]}
SLIME_INVADERS_INSERTIONS = IMPORT_INSERTION | {
    "self.enemy_list = arcade.SpriteList()": [
        "self.flames = ThrusterList(seed=0)",
        'self.flames.attach_all(self.enemy_list, style="rocket", heat=50, size=0.6)',
    ],
    "self.clear()": ["self.flames.draw()"],
    "self.process_player_bullets()": ["self.flames.update(delta_time)"],
}
PLATFORMER_INSERTIONS = IMPORT_INSERTION | {
    'self.scene.add_sprite("Player", self.player_sprite)': [
        "self.flames = ThrusterList(seed=0)",
        'self.thruster = self.flames.attach(self.player_sprite, offset=(-24, -25), size=0.5, style="rocket")',
        'self.scene.add_sprite_list_before("flames", "Player", sprite_list=self.flames.layer)',
    ],
    "self.camera.position = self.player_sprite.position": [
        "self.thruster.thrusting = self.up_pressed",
        "self.flames.update(delta_time)",
    ],
}


def create_patched_game(example_path, insertions, directory):
    """Write a copy of an Arcade example with `insertions` to `directory`, and return its `GameView()`."""
    source = (Path(arcade.__file__).parent / "examples" / example_path).read_text("utf-8")
    pending_insertions = dict(insertions)
    lines = []
    for line in source.splitlines():
        indentation = line.removesuffix(line.lstrip())
        lines.append(line)
        lines.extend(indentation + inserted for inserted in pending_insertions.pop(line.strip(), []))
    assert not pending_insertions
    patched_path = directory / "game.py"
    patched_path.write_text("\n".join(lines), "utf-8")
    spec = importlib.util.spec_from_file_location("game", patched_path)
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module.GameView()


def read_window():
    return np.array(arcade.get_image(components=3))


def step_game(game, frame_count):
    """Run `frame_count` frames and return the last image. Only the last 4 are drawn, to save time."""
    for frame in range(frame_count):
        game.on_update(DT)
        if frame >= frame_count - 4:
            game.on_draw()
    return read_window()


def render_flames_only(window, flames, camera):
    window.clear(color=(0, 0, 0, 255))
    with camera.activate():
        flames.draw()
    return read_window()


@pytest.fixture(autouse=True)
def _restore_window_state(window):
    background_color = window.background_color
    window.default_camera.use()
    yield
    window.background_color = background_color
    window.default_camera.use()


@pytest.fixture
def slime_invaders(window, monkeypatch, tmp_path):
    for name in ("set_mouse_visible", "set_mouse_cursor_visible"):  # a headless window has no mouse
        monkeypatch.setattr(window, name, lambda visible: None, raising=False)
    random.seed(1)
    game = create_patched_game("slime_invaders.py", SLIME_INVADERS_INSERTIONS, tmp_path)
    game.reset()
    game.player_sprite.center_x = -999  # off screen, where no bullet can end the game
    return game


@pytest.mark.slow
def test_slime_invaders_flames_match_enemies_across_levels(window, slime_invaders):
    game = slime_invaders

    def assert_one_flame_per_enemy():
        lit_mask = get_lit_mask(render_flames_only(window, game.flames, window.default_camera))[::-1]
        for enemy in game.enemy_list:
            x = round(enemy.center_x)
            bottom = round(enemy.bottom)
            assert lit_mask[bottom - 10, x]
            lit_mask[bottom - 130 : round(enemy.top), x - 40 : x + 40] = False
        assert lit_mask.sum() <= 5 * len(game.enemy_list)  # only a few spark pixels remain
        assert len(game.flames) == len(game.enemy_list)

    step_game(game, 100)
    assert_one_flame_per_enemy()

    for enemy in game.enemy_list[1:]:
        enemy.remove_from_sprite_lists()
    step_game(game, 45)
    assert_one_flame_per_enemy()

    game.enemy_list[0].kill()  # the game starts the next level
    step_game(game, 45)
    assert len(game.enemy_list) == 35
    assert_one_flame_per_enemy()

    game.reset()
    step_game(game, 45)
    assert_one_flame_per_enemy()


@pytest.fixture
def platformer(window, tmp_path):
    game = create_patched_game("platform_tutorial/20_views.py", PLATFORMER_INSERTIONS, tmp_path)
    game.setup()
    return game


@pytest.mark.parametrize(("key", "nozzle_x"), [(arcade.key.RIGHT, -24), (arcade.key.LEFT, 24)])
def test_platformer_jetpack_mirrors_and_draws_behind_player(window, platformer, key, nozzle_x):
    platformer.player_sprite.center_x = 250
    step_game(platformer, 60)
    assert not get_lit_mask(render_flames_only(window, platformer.flames, platformer.camera)).any()

    platformer.on_key_press(key, 0)
    platformer.on_key_press(arcade.key.UP, 0)
    with_flames = step_game(platformer, 14)
    flames_only = render_flames_only(window, platformer.flames, platformer.camera)
    assert get_brightness_centroid(flames_only) - (640, 360) == approx((nozzle_x, -55), abs=10)

    platformer.scene["flames"].visible = False
    platformer.on_draw()
    without_flames = read_window()
    flame_mask = get_lit_mask(flames_only)
    assert get_max_difference(with_flames[flame_mask], without_flames[flame_mask]) > 100
    player_body = np.s_[340:385, 630:650]
    assert np.array_equal(with_flames[player_body], without_flames[player_body])


class AsteroidSmasherWithEffects(asteroid_smasher.GameView):
    """Asteroid Smasher with an engine flame, and a screen shake for each hit."""

    def start_new_game(self):
        super().start_new_game()
        self.flames = ThrusterList(seed=0)
        self.world_camera = ShakeCamera(seed=0)
        self.thruster = self.flames.attach(self.player_sprite, heat=60)

    def split_asteroid(self, asteroid):
        super().split_asteroid(asteroid)
        self.world_camera.shake(*shakes.hull_hit(asteroid.type / 4))

    def on_update(self, dt):
        super().on_update(dt)
        self.thruster.thrusting = self.player_sprite.thrust > 0
        self.flames.update(dt)
        self.world_camera.update(dt)

    def on_draw(self):
        self.clear()
        with self.world_camera.activate():
            self.flames.draw()
            for sprites in (self.asteroid_list, self.bullet_list, self.player_sprite_list):
                sprites.draw()
        for hud_element in (self.ship_life_list, self.text_score, self.text_asteroid_count):
            hud_element.draw()


@pytest.fixture
def smasher(window):
    """Asteroid Smasher with no asteroids, and the thrust key held."""
    random.seed(1)
    game = AsteroidSmasherWithEffects()
    game.start_new_game()
    game.asteroid_list.clear()
    step_game(game, 240)  # until the ship has faded in
    game.on_key_press(arcade.key.UP, 0)
    return game


def test_asteroid_smasher_flame_draws_behind_hull(window, smasher):
    frame = step_game(smasher, 20)
    ship = smasher.player_sprite
    window.clear(color=(0, 0, 0, 0))
    arcade.draw_sprite(ship, pixelated=False)
    hull_image = np.array(arcade.get_image())
    is_opaque = hull_image[..., 3] == 255
    assert is_opaque.sum() > 400
    assert get_max_difference(frame[is_opaque], hull_image[is_opaque, :3]) <= 2
    hud_height = 120
    flame_bottom = get_lit_bounds(frame[:-hud_height])[1] + hud_height
    assert flame_bottom < ship.bottom - 20


def test_asteroid_smasher_collision_shakes_world_but_not_hud(smasher):
    smasher.start_new_game()
    asteroid = smasher.asteroid_list[0]
    smasher.asteroid_list.clear()
    smasher.asteroid_list.append(asteroid)
    smasher.player_sprite.respawning = 0
    asteroid.position = smasher.player_sprite.position
    hud_region = np.s_[620:, :200]
    first_hud = step_game(smasher, 1)[hud_region]
    second_hud = step_game(smasher, 1)[hud_region]
    assert smasher.world_camera.shake_offset != (0, 0)
    assert get_lit_mask(first_hud).any()
    assert np.array_equal(first_hud, second_hud)


def test_asteroid_smasher_wrap_and_restart_leave_no_stray_effects(window, smasher):
    for _ in range(600):
        smasher.on_update(DT)
        if smasher.player_sprite.center_y <= 100:
            break
    else:
        pytest.fail("the ship did not wrap from the top of the screen to the bottom")
    for _ in range(10):
        step_game(smasher, 1)
        middle_rows = render_flames_only(window, smasher.flames, window.default_camera)[260:560]
        assert not get_lit_mask(middle_rows).any()
    smasher.on_key_press(arcade.key.R, 0)
    step_game(smasher, 1)
    assert not get_lit_mask(render_flames_only(window, smasher.flames, window.default_camera)).any()
