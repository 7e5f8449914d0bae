"""Reads Arcade's private attributes, and checks on import that the installed Arcade has them.

The private attributes are the ones that Arcade draws from. The properties around them cost four times as
much, and `BasicSprite` has no public angle. Only this module and `observers.py` use private attributes.
"""

# ruff: noqa: SLF001

import cmath
import sys
import weakref
from collections.abc import Iterable
from contextlib import suppress
from math import cos, hypot, radians, sin
from typing import Any

import arcade
import numpy as np
from arcade import BasicSprite, SpriteList, Texture

from thruster_gl.core.datatypes import FloatArray, IntArray
from thruster_gl.core.validation import make_value_error, validate_number, validate_vec2
from thruster_gl.limits import MAX_MAGNITUDE

type AnySpriteList = SpriteList[Any]

SUPPORTED_ARCADE = "arcade>=3.3.3,<4.1"


# Sprites


class SpriteSnapshot(weakref.ref[BasicSprite]):
    """A weak reference to a sprite, with its size, texture and color as they were last read.

    Attributes:
        row: The row of the transform arrays that `read_transforms` writes.
    """

    __slots__ = ("color", "height", "row", "texture", "visible", "width")

    row: int

    def read_appearance(self, sprite: BasicSprite) -> None:
        """Copy the attributes of `sprite`."""
        self.width = sprite._width
        self.height = sprite._height
        self.texture = sprite._texture
        self.color = sprite._color
        self.visible = sprite._visible

    def has_same_shape(self, sprite: BasicSprite) -> bool:
        """Return whether `sprite` still has the size and the texture of the snapshot."""
        has_same_size = sprite._width is self.width and sprite._height is self.height
        return has_same_size and sprite._texture is self.texture


def read_sprite_transform(sprite: BasicSprite) -> tuple[complex, complex, complex]:
    """Return the sprite's position, its rotation as a unit vector and its scale, or raise `ValueError`."""
    try:
        x, y = sprite._position
        if hypot(x, y, sprite._angle, sprite._width, sprite._height) <= MAX_MAGNITUDE:
            rotation = cmath.rect(1, radians(-sprite._angle % 360))
            return complex(x, y), rotation, complex(*sprite._scale)
    except TypeError, ValueError, OverflowError:
        pass
    validate_number("a sprite's angle", sprite._angle)
    validate_vec2("a sprite's size", (sprite._width, sprite._height))
    expected = f"a pair (x, y) of numbers within {MAX_MAGNITUDE:g} of the origin"
    raise make_value_error("a sprite's position", expected, sprite._position)


def get_vertex_order(texture: Texture) -> tuple[int, ...]:
    """Return the image corners drawn at the upper left, upper right, lower left and lower right."""
    return tuple(texture._vertex_order)


def read_transforms[T: SpriteSnapshot](snapshots: Iterable[T], centers: Any, rotations: Any) -> list[T]:
    """Read sprites one at a time.

    Args:
        snapshots: The sprites to read.
        centers: A flat memoryview that receives each sprite's x and y.
        rotations: One that receives the x and y of its rotation, as a unit vector.

    Returns:
        The snapshots that are out of date, or whose transform is invalid and was not written.
    """
    changed = []
    for snapshot in snapshots:
        if (sprite := snapshot()) is None:
            continue
        try:
            x, y = sprite._position
            angle = sprite._angle
            if hypot(x, y, angle) <= MAX_MAGNITUDE:
                index = 2 * snapshot.row
                centers[index] = x
                centers[index + 1] = y
                angle = radians(-angle % 360)
                rotations[index] = cos(angle)
                rotations[index + 1] = sin(angle)
                if (
                    sprite._width is snapshot.width
                    and sprite._height is snapshot.height
                    and sprite._texture is snapshot.texture
                    and sprite._visible is snapshot.visible
                    and sprite._color is snapshot.color
                ):
                    continue
        except TypeError, ValueError, OverflowError:
            pass
        changed.append(snapshot)
    return changed


# Sprite lists


def read_list_state(sprites: AnySpriteList) -> tuple[float, object]:
    """Return the list's alpha from 0, or 0 if it is not `visible`, and an object that `clear` replaces."""
    return sprites._color[3] if sprites._visible else 0.0, sprites._sprite_pos_angle_data


def find_slot(sprites: Any, sprite: BasicSprite) -> int | None:
    """Return the sprite's slot in the list's arrays, or None if its size there is out of date."""
    slot: int = sprites.sprite_slot[sprite]
    size = complex(*sprites._sprite_size_data[2 * slot : 2 * slot + 2])
    return slot if cmath.isclose(size, complex(sprite._width, sprite._height), rel_tol=1e-6) else None


def read_list_transforms(sprites: AnySpriteList, slots: IntArray) -> FloatArray:
    """Return the float32 x, y, depth and angle of each sprite in `slots`, as one flat array.

    The result is a copy, because a lasting view would block the growth of the list's array.
    """
    return np.frombuffer(sprites._sprite_pos_angle_data, np.complex128).take(slots).view(np.float32)


def read_list_appearance(sprites: AnySpriteList) -> tuple[bytes, bytes]:
    """Return every slot's float32 width and height, and its RGBA bytes, with alpha 0 if it is invisible."""
    return sprites._sprite_size_data.tobytes(), sprites._sprite_color_data.tobytes()


def is_discarded(reference: weakref.ref[AnySpriteList] | weakref.ref[BasicSprite]) -> bool:
    """Return whether only its sprites refer to a list, or only its lists refer to a sprite.

    A list and its sprites form a reference cycle, so Python frees a discarded list only in a full garbage
    collection, which can be minutes away. The caller must hold no strong reference to the object.
    """
    target = reference()
    if target is None:
        return True
    if isinstance(target, BasicSprite):
        internal_count = 0
        for sprites in target.sprite_lists:
            if target in sprites.sprite_slot:
                internal_count += 2  # an element of `sprite_list`, and a key of `sprite_slot`
            if sprites.spatial_hash and (buckets := sprites.spatial_hash.buckets_for_sprite.get(target)):
                internal_count += 1 + len(buckets)
    else:
        internal_count = len(target.sprite_list)
    unshared = object()  # how many references a local variable counts as depends on the Python version
    return sys.getrefcount(target) - sys.getrefcount(unshared) <= internal_count


def _can_read_arcade() -> bool:
    """Return whether a sprite in a list reads back as expected, and the hooked methods exist."""
    with suppress(AttributeError, LookupError, TypeError, ValueError):
        sprite = arcade.Sprite(Texture.create_empty("thruster_gl", (1, 2)), 3, 4, 5, angle=6)
        sprites = SpriteList[BasicSprite](lazy=True)
        sprites.append(sprite)
        SpriteSnapshot(sprite).read_appearance(sprite)
        return (
            all(map(callable, (sprites._update_all, sprites._update_texture, sprite._unregister_sprite_list)))
            and read_sprite_transform(sprite)[::2] == (4 + 5j, 3 + 3j)
            and find_slot(sprites, sprite) == 0
            and read_list_transforms(sprites, np.array([0])).tolist() == [4, 5, 0, 6]
            and read_list_appearance(sprites)[1][:5] == bytes([255, 255, 255, 255, 0])
            and (read_list_state(sprites)[0], get_vertex_order(sprite.texture)) == (1, (0, 1, 2, 3))
        )
    return False


if not _can_read_arcade():
    raise ImportError(
        f"thruster_gl cannot read the sprites of Arcade {arcade.__version__}. It supports Arcade 3.3.3 to "
        f'4.0: upgrade thruster_gl, or run pip install "{SUPPORTED_ARCADE}"'
    )
