"""What `thruster_gl/arcade/internals.py` relies on. A failure here means that Arcade has changed."""

import copy
import weakref

import arcade
import numpy as np
import pytest
from pytest import approx

from tests.helpers.fleets import SHIP_TEXTURE
from tests.helpers.sprites import create_ship, create_ship_row, create_sprite_list
from thruster_gl.arcade import internals

pytestmark = pytest.mark.usefixtures("window")


def test_private_sprite_attributes_match_public_properties():
    sprite = arcade.Sprite(SHIP_TEXTURE, 2, 3, 4, angle=5)
    sprite.alpha = 51
    sprite.visible = False
    snapshot = internals.SpriteSnapshot(sprite)
    snapshot.row = 0
    snapshot.read_appearance(sprite)
    for name in ("width", "height", "texture", "visible", "color"):
        assert getattr(snapshot, name) == getattr(sprite, name)
    center = np.zeros(2)
    angle = np.zeros(1)
    assert internals.read_transforms([snapshot], center.data, angle.data) == []
    assert [*center, *angle] == [3, 4, 5]
    sprite.width = -99
    assert internals.read_sprite_transform(sprite) == (3 + 4j, 5, -1 + 2j)


def test_list_arrays_have_expected_layout():
    sprites = create_ship_row(3)
    sprite = sprites[1]
    sprite.position = (3, 4)
    sprite.depth = 9
    sprite.angle = 5
    sprite.color = (1, 2, 3, 51)
    slot = sprites.sprite_slot[sprite]
    sizes, colors = internals.read_list_appearance(sprites)
    assert internals.read_list_transforms(sprites, np.array([slot])).tolist() == [3, 4, 9, 5]
    assert np.frombuffer(sizes, np.complex64)[slot] == approx(complex(sprite.width, sprite.height))
    assert colors[4 * slot + 3] == 51


def test_list_opacity_and_storage_follow_public_api():
    sprites = create_ship_row(1)
    sprites.alpha = 102
    assert internals.get_list_opacity(sprites) == 0.4
    sprites.visible = False
    assert internals.get_list_opacity(sprites) == 0
    storage = internals.get_list_storage(sprites)
    sprites.extend(create_ship() for _ in range(300))
    assert internals.get_list_storage(sprites) is storage
    sprites.clear(deep=False)
    assert internals.get_list_storage(sprites) is not storage


def test_vertex_order_changes_with_flip():
    texture = create_ship().texture
    assert internals.get_vertex_order(texture) == (0, 1, 2, 3)
    assert internals.get_vertex_order(texture.flip_left_right()) == (1, 0, 3, 2)


@pytest.mark.parametrize("is_lazy", [False, True])
def test_observers_see_joins_leaves_and_textures(is_lazy):
    sprites = create_ship_row(1, lazy=is_lazy)
    joined = internals.JoinQueue()
    internals.observe_list(sprites).subscribe(joined)
    new_sprites = [create_ship() for _ in range(3)]
    sprites.append(new_sprites[0])
    sprites.insert(0, new_sprites[1])
    sprites[1] = new_sprites[2]
    assert [reference() for reference in joined.values()] == new_sprites

    sprite = new_sprites[0]
    changes = internals.SpriteChanges()
    internals.observe_sprite(sprite).subscribe(changes)
    sprite.texture = sprite.texture.flip_left_right()
    assert (changes.texture, changes.all_state) == ({id(sprite)}, set())
    sprite.kill()
    assert changes.all_state == {id(sprite)}
    assert type(copy.copy(sprite.sprite_lists)) is list


def test_list_observer_counts_draws_but_not_collision_checks():
    sprites = create_ship_row()
    observer = internals.observe_list(sprites)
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
