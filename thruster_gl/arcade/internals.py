"""Every use of Arcade's private attributes, and the hooks that observe sprites and sprite lists.

The private attributes are the ones that Arcade draws from. The properties around them cost four times as
much, and `BasicSprite` has no public angle. Nothing here changes their values.
tests/arcade_host/test_internals.py fails if a new version of Arcade changes what this module relies on.
"""

# ruff: noqa: SLF001

import sys
import weakref
from collections.abc import Callable, Iterable
from math import hypot
from typing import Any, cast

import numpy as np
from arcade import BasicSprite, SpriteList, Texture

from thruster_gl.core.datatypes import FloatArray, IntArray
from thruster_gl.core.scalar_ops import clip
from thruster_gl.core.validation import validate_number, validate_vec2
from thruster_gl.limits import MAX_MAGNITUDE

type AnySpriteList = SpriteList[Any]

_OBSERVER_ATTRIBUTE = "_thruster_gl_observer"
_INSTALLED_ATTRIBUTES = (_OBSERVER_ATTRIBUTE, "__reduce_ex__", "draw", "_update_all", "_update_texture")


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


def get_angle(sprite: BasicSprite) -> float:
    """Return the sprite's angle in degrees clockwise."""
    return sprite._angle


def read_sprite_transform(sprite: BasicSprite) -> tuple[complex, float, complex]:
    """Return the sprite's position, its angle in degrees clockwise and its scale, or raise `ValueError`."""
    try:
        x, y = sprite._position
        scale_x, scale_y = sprite._scale
        if hypot(x, y, sprite._angle, scale_x, scale_y) <= MAX_MAGNITUDE:
            return complex(x, y), sprite._angle, complex(scale_x, scale_y)
    except TypeError, ValueError, OverflowError:
        pass
    return (
        complex(*validate_vec2("position", sprite._position)),
        validate_number("a sprite's angle", sprite._angle),
        complex(*validate_vec2("a sprite's scale", sprite._scale)),
    )


def get_vertex_order(texture: Texture) -> tuple[int, ...]:
    """Return the image corners drawn at the upper left, upper right, lower left and lower right."""
    return tuple(texture._vertex_order)


def read_transforms[T: SpriteSnapshot](snapshots: Iterable[T], centers: Any, angles: Any) -> list[T]:
    """Read sprites one at a time.

    Args:
        snapshots: The sprites to read.
        centers: A flat memoryview that receives each sprite's x and y.
        angles: A memoryview that receives each sprite's angle, in degrees from 0 to 360.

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
                row = snapshot.row
                centers[2 * row] = x
                centers[2 * row + 1] = y
                angles[row] = angle % 360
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


class SpriteChanges:
    """The `id`s of the sprites that have changed since their subscriber last read them.

    Attributes:
        all_state: The sprites that must be read completely, as after joining or leaving a list.
        texture: The sprites with a new texture.
    """

    def __init__(self) -> None:
        self.all_state: set[int] = set()
        self.texture: set[int] = set()


class SpriteObserver(list[AnySpriteList]):
    """Replaces `sprite.sprite_lists`, which Arcade edits whenever the sprite joins or leaves a list.

    Attributes:
        was_listed: Whether the sprite has been in a list since the observer was installed.
        rejoin_count: The number of times that it has joined a list after leaving all of them.
        spawn_position: Its position when it last joined a list, or None if it had not moved since leaving
            one.
    """

    __slots__ = ("_leave_position", "_queues", "_sprite", "rejoin_count", "spawn_position", "was_listed")

    def __init__(self, sprite: BasicSprite) -> None:
        """Create an observer. Use `observe_sprite` instead."""
        super().__init__(sprite.sprite_lists)
        self.was_listed = bool(self)
        self.rejoin_count = 0
        self.spawn_position: tuple[float, ...] | None = tuple(sprite._position)
        self._leave_position: tuple[float, ...] | None = None
        self._sprite = weakref.ref(sprite)
        self._queues: list[weakref.ref[SpriteChanges]] = []

    def subscribe(self, queue: SpriteChanges) -> None:
        """Add the sprite's `id` to `queue`, which is held weakly, when its lists or texture change."""
        self._queues = _add_weak_reference(self._queues, queue)

    def notify_subscribers(self, is_texture_change: bool = False) -> None:
        """Add the sprite's `id` to every subscribed queue."""
        for reference in self._queues:
            if (queue := reference()) is not None:
                (queue.texture if is_texture_change else queue.all_state).add(id(self._sprite()))

    def append(self, sprites: AnySpriteList) -> None:
        """Record that the sprite has joined `sprites`."""
        if self.was_listed and not self:
            self.rejoin_count += 1
        super().append(sprites)
        position = self._get_position()
        self.spawn_position = None if position == self._leave_position else position
        self._leave_position = None
        self.was_listed = True
        self.notify_subscribers()

    def remove(self, sprites: AnySpriteList) -> None:
        """Record that the sprite has left `sprites`."""
        super().remove(sprites)
        self._leave_position = self._get_position()
        self.notify_subscribers()

    def _get_position(self) -> tuple[float, ...]:
        sprite = self._sprite()  # None in a finalizer, because the collector clears weak references first
        return () if sprite is None else tuple(sprite._position)

    def __del__(self) -> None:
        """Observe the sprite again if its `sprite_lists` was replaced, as by a second call of `__init__`."""
        if (sprite := self._sprite()) is not None and hasattr(sprite, "sprite_lists"):
            successor = observe_sprite(sprite)
            successor.was_listed |= self.was_listed
            successor.rejoin_count = self.rejoin_count
            successor._leave_position = self._leave_position
            successor._queues = self._queues
            successor.notify_subscribers()

    def __reduce__(self) -> tuple[object, ...]:
        """Pickle and copy the observer as the plain list that it replaces."""
        return list, (), None, iter(self)


def observe_sprite(sprite: BasicSprite) -> SpriteObserver:
    """Return the sprite's observer, which is installed by the first call."""
    if not isinstance(sprite.sprite_lists, SpriteObserver):
        sprite.sprite_lists = SpriteObserver(sprite)
    return sprite.sprite_lists


# Sprite lists


class JoinQueue(dict[int, weakref.ref[BasicSprite]]):
    """The sprites that have joined a list, by `id`, in the order of joining."""


class ListObserver:
    """Wraps three methods of one `SpriteList` instance, to observe its draws, new sprites and new textures.

    Attributes:
        draw_count: The number of calls to the list's `draw`.
    """

    def __init__(self, sprites: AnySpriteList) -> None:
        """Install the wrappers. Use `observe_list` instead."""
        self.draw_count = 0
        self._queues: list[weakref.ref[JoinQueue]] = []
        self._sprites = weakref.ref(sprites)
        self._instance_overrides = {
            name: value for name, value in vars(sprites).items() if name in _INSTALLED_ATTRIBUTES
        }
        _wrap_method(sprites, "draw", self._on_draw)
        _wrap_method(sprites, "_update_all", self._on_sprite_added)
        _wrap_method(sprites, "_update_texture", self._on_texture_changed)
        vars(sprites)["__reduce_ex__"] = self._reduce_list

    def subscribe(self, queue: JoinQueue) -> None:
        """Add each sprite that joins the list to `queue`, which is held weakly."""
        self._queues = _add_weak_reference(self._queues, queue)

    def _reduce_list(self, protocol: int) -> object:
        """Pickle the list with the attributes that it would have without the observer."""
        sprites = cast("AnySpriteList", self._sprites())
        attributes = vars(sprites)
        sprites.__dict__ = {
            name: value for name, value in attributes.items() if name not in _INSTALLED_ATTRIBUTES
        } | self._instance_overrides
        try:
            return sprites.__reduce_ex__(protocol)
        finally:
            sprites.__dict__ = attributes

    def _on_draw(self, *arguments: object) -> None:
        self.draw_count += 1

    def _on_sprite_added(self, sprite: BasicSprite) -> None:
        for reference in self._queues:
            if (queue := reference()) is not None:
                observe_sprite(sprite)
                queue[id(sprite)] = weakref.ref(sprite)

    def _on_texture_changed(self, sprite: BasicSprite) -> None:
        if isinstance(sprite.sprite_lists, SpriteObserver):  # a lazy list's arrays do not show the change
            sprite.sprite_lists.notify_subscribers(is_texture_change=True)


def observe_list(sprites: AnySpriteList) -> ListObserver:
    """Return the list's observer, which is installed by the first call."""
    attributes = vars(sprites)
    if _OBSERVER_ATTRIBUTE not in attributes:
        attributes[_OBSERVER_ATTRIBUTE] = ListObserver(sprites)
    return cast("ListObserver", attributes[_OBSERVER_ATTRIBUTE])


def _wrap_method(sprites: AnySpriteList, name: str, hook: Callable[..., None]) -> None:
    """Call `hook` with the positional arguments of each call to a method, without a reference cycle."""
    reference = weakref.ref(sprites)
    instance_override = vars(sprites).get(name)

    def call_with_hook(*arguments: object, **options: object) -> object:
        hook(*arguments)
        if instance_override:
            return instance_override(*arguments, **options)
        instance = reference()
        return None if instance is None else getattr(type(instance), name)(instance, *arguments, **options)

    setattr(sprites, name, call_with_hook)


def _add_weak_reference[T](references: list[weakref.ref[T]], target: T) -> list[weakref.ref[T]]:
    """Return the live `references` to other objects, followed by one to `target`."""
    if references and references[-1]() is target:
        return references
    others = [other for other in references if other() is not None and other() is not target]
    return [*others, weakref.ref(target)]


def get_list_opacity(sprites: AnySpriteList) -> float:
    """Return the list's alpha from 0 to 1, or 0 if it is not `visible`."""
    return clip(sprites._color[3], 0.0, 1.0) if sprites._visible else 0.0


def get_list_storage(sprites: AnySpriteList) -> object:
    """Return an object that `SpriteList.clear` replaces. `clear(deep=False)` notifies no sprite."""
    return sprites._sprite_pos_angle_data


def has_current_size(sprites: AnySpriteList, slot: int, sprite: BasicSprite) -> bool:
    """Return whether the list's arrays have the sprite's size. A lazy list ignores new textures."""
    sizes = sprites._sprite_size_data
    return hypot(sizes[2 * slot] - sprite._width, sizes[2 * slot + 1] - sprite._height) <= 1e-6 * abs(
        sprite._width
    )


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
    if isinstance(target, SpriteList):
        internal_count = len(target.sprite_list)
    else:
        internal_count = 0
        for sprites in target.sprite_lists:
            if target in sprites.sprite_slot:
                internal_count += 2  # an element of `sprite_list`, and a key of `sprite_slot`
            if sprites.spatial_hash and (buckets := sprites.spatial_hash.buckets_for_sprite.get(target)):
                internal_count += 1 + len(buckets)
    unshared = object()  # how many references a local variable counts as depends on the Python version
    return sys.getrefcount(target) - sys.getrefcount(unshared) <= internal_count
