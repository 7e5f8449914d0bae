"""What `internals.py` and `observers.py` rely on. A failure here means that Arcade has changed."""

import tomllib
import weakref
from pathlib import Path
from runpy import run_path

import arcade
import pytest
from packaging.requirements import Requirement

from tests.helpers.sprites import create_ship, create_ship_row, create_sprite_list
from thruster_gl.arcade import internals, observers

pytestmark = pytest.mark.usefixtures("window")


@pytest.mark.parametrize(
    ("owner", "name"),
    [
        (arcade.SpriteList, "_update_all"),
        (arcade.SpriteList, "_update_texture"),
        (arcade.BasicSprite, "_unregister_sprite_list"),
        (None, "_sprite_pos_angle_data"),
        (None, "_sprite_size_data"),
        (None, "_sprite_color_data"),
        (None, "_visible"),
    ],
)
def test_import_names_supported_versions_if_arcade_lacks_an_attribute(monkeypatch, owner, name):
    append = arcade.SpriteList.append
    if owner:
        monkeypatch.delattr(owner, name)
    else:
        monkeypatch.setattr(
            arcade.SpriteList, "append", lambda self, sprite: (append(self, sprite), delattr(self, name))
        )
    with pytest.raises(ImportError, match=rf"Arcade {arcade.__version__}.*arcade>=3\.3\.3,<4\.1"):
        run_path(internals.__file__)


def test_dependency_has_the_supported_range():
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text())["project"]
    assert internals.SUPPORTED_ARCADE in project["dependencies"]
    assert Requirement(internals.SUPPORTED_ARCADE).specifier.contains("4.0.0.dev8", prereleases=True)


def test_only_clear_replaces_list_storage():
    sprites = create_ship_row(1)
    sprites.alpha = 102
    opacity, storage = internals.read_list_state(sprites)
    assert opacity == 0.4
    sprites.extend(create_ship() for _ in range(300))
    assert internals.read_list_state(sprites)[1] is storage
    sprites.clear(deep=False)
    assert internals.read_list_state(sprites)[1] is not storage


@pytest.mark.parametrize("is_lazy", [False, True])
def test_observers_see_joins_leaves_and_textures(is_lazy):
    sprites = create_ship_row(1, lazy=is_lazy)
    queue = observers.SpriteQueue()
    observers.subscribe_queue(observers.observe_list(sprites), queue)
    new_sprites = [create_ship() for _ in range(3)]
    sprites.append(new_sprites[0])
    sprites.insert(0, new_sprites[1])
    sprites[1] = new_sprites[2]
    assert [observer.reference() for observer in queue.values()] == new_sprites

    sprite = new_sprites[0]
    observers.subscribe_queue(observers.observe_sprite(sprite), queue)
    for change in (lambda: setattr(sprite, "texture", sprite.texture.flip_left_right()), sprite.kill):
        queue.clear()
        change()
        observers.observe_list(sprites).flush_departures()
        assert list(queue) == [id(sprite)]


def test_list_observer_counts_draws_but_not_collision_checks():
    sprites = create_ship_row()
    observer = observers.observe_list(sprites)
    scene = arcade.Scene()
    scene.add_sprite_list("ships", sprite_list=sprites)
    sprites.draw(pixelated=True)
    scene.draw()
    arcade.check_for_collision_with_list(create_ship(), sprites, method=2)
    assert observer.draw_count == 2


@pytest.mark.parametrize("use_spatial_hash", [False, True])
def test_is_discarded_counts_arcade_references(use_spatial_hash):
    sprites = create_ship_row(use_spatial_hash=use_spatial_hash)
    other_sprites = create_sprite_list(*sprites)
    held_sprite = sprites[0]
    assert not internals.is_discarded(weakref.ref(held_sprite))
    sprite_reference = weakref.ref(other_sprites[1])
    assert internals.is_discarded(sprite_reference)
    reference = weakref.ref(sprites)
    assert not internals.is_discarded(reference)
    del sprites
    assert internals.is_discarded(reference)
