"""Hooks in Arcade's classes that record facts about observed sprites and lists, and mark sprites as dirty.

The hooks wrap methods of the classes, and the records are kept here by `id`. The game's objects are never
modified, so they copy and pickle as they otherwise would, and their bound methods keep them alive.
"""

# ruff: noqa: SLF001

import math
import weakref
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, wraps
from typing import Any

from arcade import BasicSprite, SpriteList
from arcade.types import Point2

from thruster_gl.arcade.internals import AnySpriteList
from thruster_gl.limits import MAX_MAGNITUDE


class SpriteQueue(dict[int, "SpriteObserver"]):
    """Sprites by `id`, in the order in which they were marked. Observers hold a queue weakly."""


type Subscribers = Sequence[weakref.ref[SpriteQueue]]


@dataclass(eq=False, slots=True)
class SpriteObserver:
    """The facts about one sprite. Its subscribers get it when its lists or its texture change.

    Attributes:
        key: The `id` of the sprite.
        was_listed: Whether the sprite has been in a list since observation began.
        leave_position: Where it left its last list, until it is known whether it has jumped since.
        is_exact: Whether any distance from `leave_position` is a jump. Otherwise, only a long one is.
        was_killed: Whether it left its last list through `kill`.
        join_position: Where it last joined a list, or None if it had not moved since leaving its last one.
        reuse_count: The number of times that it has jumped while it was in no list.
        read_count: The number of calls to `count_reuses`, which everything that reads these facts makes.
        end_position: Where it was before the last of those jumps.
    """

    reference: weakref.ref[BasicSprite]
    key: int
    was_listed: bool
    queues: Subscribers = ()
    leave_position: Point2 | None = None
    is_exact: bool = True
    was_killed: bool = False
    join_position: Point2 | None = None
    reuse_count: int = 0
    read_count: int = 0
    end_position: Point2 | None = None

    def count_reuses(self, sprite: BasicSprite) -> int:
        """Compare the sprite's position with `leave_position`, and return `reuse_count`."""
        self.read_count += 1
        if self.leave_position is not None:
            step = to_vector(sprite._position) - to_vector(self.leave_position)
            if not abs(step) <= (0 if self.is_exact else get_max_step(sprite)):
                self.reuse_count += 1
                self.end_position = self.leave_position
                self.leave_position = None
        return self.reuse_count

    def is_killed(self, sprite: BasicSprite) -> bool:
        """Return whether the sprite is in no list after having been in one."""
        return self.was_listed and not find_lists(sprite)

    def mark_dirty(self) -> None:
        """Add the sprite to every subscribed queue."""
        for reference in self.queues:
            if (queue := reference()) is not None:
                queue[self.key] = self


@dataclass(eq=False, slots=True)
class ListObserver:
    """The facts about one list. Its subscribers get the sprites that join it.

    Attributes:
        draw_count: The number of calls to its `draw`.
        departures: The observer, texture and read count of each sprite that has left it, by `id`. It is
            not dirty yet, and will not be if it rejoins unchanged and unread before `flush_departures`.
        rejoin_count: The number of times that a sprite has done so.
    """

    reference: weakref.ref[AnySpriteList]
    departures: dict[int, tuple[SpriteObserver, object, int]]
    draw_count: int = 0
    rejoin_count: int = 0
    queues: Subscribers = ()

    def flush_departures(self) -> None:
        """Mark the sprites that have left as dirty."""
        for observer, _, _ in self.departures.values():
            observer.mark_dirty()
        self.departures.clear()


_sprite_observers: dict[int, SpriteObserver] = {}
_list_observers: dict[int, ListObserver] = {}


def observe_sprite(sprite: BasicSprite) -> SpriteObserver:
    """Return the sprite's observer, which the first call creates."""
    if (observer := _sprite_observers.get(id(sprite))) is None:
        _install_hooks()
        key = id(sprite)
        reference = weakref.ref(sprite, lambda _: _sprite_observers.pop(key))
        observer = SpriteObserver(reference, key, was_listed=bool(sprite.sprite_lists))
        _sprite_observers[key] = observer
    return observer


def observe_list(sprites: AnySpriteList) -> ListObserver:
    """Return the list's observer, which the first call creates."""
    if (observer := _list_observers.get(id(sprites))) is None:
        _install_hooks()
        _install_draw_hook(next(base for base in type(sprites).__mro__ if "draw" in vars(base)))
        key = id(sprites)
        observer = ListObserver(weakref.ref(sprites, lambda _: _list_observers.pop(key)), {})
        _list_observers[key] = observer
    return observer


def subscribe_queue(observer: SpriteObserver | ListObserver, queue: SpriteQueue) -> None:
    """Add `queue` to the observer's subscribers, unless it is one."""
    others = [other for other in observer.queues if other() is not None and other() is not queue]
    observer.queues = [*others, weakref.ref(queue)]


def find_lists(sprite: BasicSprite | None) -> list[AnySpriteList]:
    """Return the lists that contain `sprite`. `clear(deep=False)` leaves `sprite_lists` out of date."""
    candidates = () if sprite is None else sprite.sprite_lists
    return [sprites for sprites in candidates if sprite in sprites.sprite_slot]


def to_vector(position: Any) -> complex:
    """Convert a sprite's position to a vector, which is NaN if the position is None or invalid."""
    try:
        return complex(*position) if math.hypot(*position) <= MAX_MAGNITUDE else math.nan
    except TypeError, OverflowError:
        return math.nan


def get_max_step(sprite: BasicSprite) -> float:
    """Return the longest distance that counts as one tick of motion of a sprite that changes its lists."""
    return abs(sprite._width) + abs(sprite._height)


def _install_draw_hook(list_class: Any) -> None:
    draw: Callable[..., object] = list_class.draw
    if hasattr(draw, "counts_draws"):
        return

    @wraps(draw)
    def count_draw(self: AnySpriteList, *arguments: object, **options: object) -> object:
        if (observer := _list_observers.get(id(self))) is not None:
            observer.draw_count += 1
        return draw(self, *arguments, **options)

    vars(count_draw)["counts_draws"] = True
    list_class.draw = count_draw


@cache
def _install_hooks() -> None:
    update_all = SpriteList._update_all
    update_texture = SpriteList._update_texture
    unregister = BasicSprite._unregister_sprite_list
    kill = BasicSprite.kill

    def record_join(self: AnySpriteList, sprite: BasicSprite) -> None:
        update_all(self, sprite)
        observer = _sprite_observers.get(id(sprite))
        if (list_observer := _list_observers.get(id(self))) is not None:
            for reference in list_observer.queues:
                if (queue := reference()) is not None:
                    observer = observer or observe_sprite(sprite)
                    queue[observer.key] = observer
        if observer is None:
            return
        has_moved = sprite._position != observer.leave_position
        observer.join_position = sprite._position if has_moved else None
        if has_moved and observer.leave_position is not None:
            observer.count_reuses(sprite)
        observer.is_exact = False
        if not observer.was_killed:  # a pool may position a killed sprite after it has added it
            observer.leave_position = None
        observer.was_listed = True
        departure = list_observer and list_observer.departures.pop(observer.key, None)
        if departure == (observer, sprite._texture, observer.read_count) and observer.leave_position is None:
            list_observer.rejoin_count += 1  # type: ignore[union-attr]
        else:
            observer.mark_dirty()

    def record_leave(self: BasicSprite, new_list: AnySpriteList) -> None:
        unregister(self, new_list)
        if (observer := _sprite_observers.get(id(self))) is not None:
            if not self.sprite_lists:
                observer.leave_position = self._position
                # `remove` and `pop` have already shortened `sprite_list`, and `clear` has not. A game that
                # refills a list may move its sprites meanwhile.
                observer.is_exact = len(new_list.sprite_list) < len(new_list.sprite_slot)
                observer.was_killed = False
            if (list_observer := _list_observers.get(id(new_list))) is not None:  # if not, it is dirty
                list_observer.departures[observer.key] = (observer, self._texture, observer.read_count)

    def record_texture(self: AnySpriteList, sprite: BasicSprite) -> None:
        update_texture(self, sprite)
        if (observer := _sprite_observers.get(id(sprite))) is not None:
            observer.mark_dirty()

    def record_kill(self: BasicSprite) -> None:
        kill(self)
        if (observer := _sprite_observers.get(id(self))) is not None:
            observer.was_killed = True

    SpriteList._update_all = record_join  # type: ignore[method-assign]
    SpriteList._update_texture = record_texture  # type: ignore[method-assign]
    BasicSprite._unregister_sprite_list = record_leave  # type: ignore[method-assign]
    BasicSprite.kill = wraps(kill)(record_kill)  # type: ignore[method-assign]
