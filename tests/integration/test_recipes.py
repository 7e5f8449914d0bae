"""Each recipe of docs/recipes.md has the effect that the page describes."""

import re
import runpy
from types import SimpleNamespace

import arcade
import numpy as np
import pytest
from pytest import approx

from tests.helpers.images import get_brightness_centroid, get_lit_bounds, get_lit_mask
from tests.helpers.stepping import DT
from tests.helpers.subprocesses import PROJECT_ROOT

PAGE_TEXT = (PROJECT_ROOT / "docs/recipes.md").read_text(encoding="utf-8")
CODE_BY_HEADING = dict(
    re.findall(r"^#+ (.+?)\n.*?^```python\n(.*?)^```", PAGE_TEXT, re.DOTALL | re.MULTILINE)
)


@pytest.fixture
def load_recipe(window, tmp_path):
    """Run the page's common code and one recipe in the shared window, and return their variables."""

    def load_recipe(heading):
        program_path = tmp_path / "recipe.py"
        program = CODE_BY_HEADING["Recipes"] + CODE_BY_HEADING[heading]
        program_path.write_text(program.replace("arcade.Window()", "arcade.get_window()"), encoding="utf-8")
        return SimpleNamespace(**runpy.run_path(program_path))

    window.default_camera.use()
    yield load_recipe
    window.default_camera.use()


def render_recipe(game, update_count=30):
    """Call the recipe's `on_update` repeatedly, and return the image that its `on_draw` produces."""
    for _ in range(update_count):
        game.on_update(DT)
    game.on_draw()
    return np.array(arcade.get_image(components=3)).astype(int)


def render_without_recipe(game):
    game.window.clear()
    game.flames.draw()
    game.ships.draw()
    return np.array(arcade.get_image(components=3)).astype(int)


def test_death_recipe_burns_then_breaks_ship_apart(load_recipe, monkeypatch):
    scheduled = []
    monkeypatch.setattr(arcade, "schedule_once", lambda callback, delay: scheduled.append((callback, delay)))
    game = load_recipe("A capital ship's death")
    hull = np.s_[325:375, 595:685]
    intact_image = render_recipe(game, update_count=1)
    game.on_key_press(0, 0)
    ((destroy_ship, delay),) = scheduled
    burning_image = render_recipe(game, round(delay / DT))
    assert ((intact_image - burning_image)[hull][..., 2] > 80).sum() > 500  # fire hides the blue paint
    destroy_ship(delay)
    image = render_recipe(game, update_count=40)
    assert not game.ships
    assert (image[..., 2] > image[..., 0] + 60).sum() > 100  # fragments of the blue hull


def test_hit_stop_recipe_freezes_effects_but_not_shake(load_recipe):
    game = load_recipe("Hit stop")
    game.on_key_press(0, 0)
    shake_offsets = set()
    for _ in range(5):
        game.on_update(DT)
        shake_offsets.add(tuple(game.camera.shake_offset))
    assert game.flames.time == 0
    assert len(shake_offsets) == 5
    for _ in range(3):
        game.on_update(DT)
    assert game.flames.time > 0


def test_pixel_art_recipe_draws_blocks_of_four_pixels(load_recipe):
    below_ship = render_recipe(load_recipe("Pixel art"))[424:]
    assert get_lit_mask(below_ship).sum() > 2000
    assert np.array_equal(below_ship, below_ship[::4, ::4].repeat(4, 0).repeat(4, 1))


def test_resize_recipe_keeps_ship_centered(load_recipe, window, monkeypatch):
    game = load_recipe("A resized window")
    offset_before = get_brightness_centroid(render_recipe(game)) - (640, 360)
    monkeypatch.setattr(window, "get_size", lambda: (800, 500))  # a headless window cannot be resized
    game.on_resize(800, 500)
    offset_after = get_brightness_centroid(render_recipe(game, update_count=0)) - (400, 250)
    assert offset_after == approx(offset_before, abs=0.5)


def test_pool_recipe_has_one_flame_per_active_missile(load_recipe):
    game = load_recipe("Object pools")
    for _ in range(30):
        game.on_key_press(0, 0)
        for _ in range(10):
            game.on_update(DT)
        assert len(game.missiles) > 0
        assert len(game.flames) == 1 + len(game.missiles)
    *_, top_while_firing = get_lit_bounds(render_recipe(game, update_count=0))
    *_, top_after_smoke_faded = get_lit_bounds(render_recipe(game, update_count=400))
    assert top_while_firing == 720
    assert top_after_smoke_faded < 400


def test_scrolling_recipe_moves_trail_but_not_ship(load_recipe):
    game = load_recipe("A scrolling shooter")
    _, bottom, _, _ = get_lit_bounds(render_recipe(game, update_count=60))
    assert bottom < 10
    assert game.engine.position == (640, 360)


def test_front_flame_recipe_brightens_wing(load_recipe):
    game = load_recipe("A flame on top of its ship")
    wing_pixel = (372, 640 + 36)
    with_flame = render_recipe(game)[wing_pixel].sum()
    without_flame = render_without_recipe(game)[wing_pixel].sum()
    assert without_flame > 170  # the pixel is on the wing
    assert with_flame > without_flame + 30
