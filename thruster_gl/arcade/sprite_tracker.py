"""The state of each sprite that has thrusters or is followed by an effect."""

from collections import deque
from collections.abc import Iterable
from contextlib import suppress
from itertools import count
from typing import TYPE_CHECKING, Any

from arcade import BasicSprite

from thruster_gl.arcade import internals, observers
from thruster_gl.arcade.sprite_geometry import get_texture_bounds, stabilize_bounds
from thruster_gl.arcade.tracked_list import SpriteTable, TrackedList
from thruster_gl.core.row_allocator import RowAllocator

if TYPE_CHECKING:
    from thruster_gl.arcade.attachments import Attachment

_RECLAIM_INTERVAL = 16  # updates. Meanwhile, a pooled sprite can get its state back


class SpriteState(internals.SpriteSnapshot):
    """One tracked sprite. Calling it returns the sprite, or None after the sprite is collected.

    Attributes:
        attachments: Its thrusters by row, in the order of attaching.
        allocation: A cache for thrust allocation. It becomes None when `nozzles` or their forces change.
        target_row: Its row in the table of followed objects, or None.
        lists: The lists that contain it.
        source: The list that it is read from in bulk, or None.
        shape: Its last valid texture bounds, width and height. A negative size mirrors its nozzles.
        transfer_frame: The first frame after it left a drawn list, or None once that frame has passed.
        is_killed: Whether it is in no list after having been in one.
        is_discarded: Whether the game can no longer reach it.
        reuse_count: The observer's count.
    """

    def initialize(self, sprite: BasicSprite, row: int) -> None:
        """Set the attributes. The constructor of a weak reference accepts no further arguments."""
        self.read_appearance(sprite)
        self.row = row
        self.observer = observers.observe_sprite(sprite)
        self.attachments: dict[int, Attachment] = {}
        self.allocation: Any = None
        self.target_row: int | None = None
        self.lists: list[TrackedList] = []
        self.source: TrackedList | None = None
        self.shape = (get_texture_bounds(sprite.texture), 0.0, 0.0)
        self.transfer_frame: int | None = None
        self.is_killed = False
        self.is_discarded = False
        self.reuse_count = 0

    @property
    def nozzles(self) -> list[Attachment]:
        """Its thrusters, except those whose `attach_all` list it has left."""
        return [attachment for attachment in self.attachments.values() if not attachment.has_left_group()]


class SpriteTracker:
    """The tracked sprites of one `ThrusterList`, and their lists. It holds both weakly.

    Attributes:
        lists: The lists, by their observers.
        frame: The number of the current frame. Only frames in which the flames are drawn count.
        states: The states, by the `id` of their sprites.
        dirty: The sprites that the observers have marked.
        collected: The states whose sprites have been collected. Any thread may append to it.
        changed: The states that have been derived since the last update, by row.
        released: The states that have lost a user since the last `reclaim_storage`, by row.
    """

    def __init__(self) -> None:
        self.table = SpriteTable()
        self.lists: dict[observers.ListObserver, TrackedList] = {}
        self.frame = 0
        self.states: dict[int, SpriteState] = {}
        self.dirty = observers.SpriteQueue()
        self.collected = deque[SpriteState]()
        self.changed: dict[int, SpriteState] = {}
        self.released: dict[int, SpriteState] = {}
        self._individual: dict[int, SpriteState] = {}  # the sprites that are read one at a time, by row
        self._update_counter = count(1)  # of the updates that have had released states
        self._draws_since_update = 0
        self._draws_per_frame = 1
        self._allocator = RowAllocator(self.table)

    def track_list(self, sprites: internals.AnySpriteList) -> TrackedList:
        """Return the state of `sprites`, and start tracking it if necessary."""
        if (observer := observers.observe_list(sprites)) not in self.lists:
            self.lists[observer] = TrackedList(observer, self.table, self.frame)
        return self.lists[observer]

    def track_sprite(self, sprite: BasicSprite) -> SpriteState:
        """Return the sprite's current state. It is kept for as long as it has a thruster or a target row."""
        state = self.states.get(id(sprite))
        if state is None or state() is not sprite:
            state = SpriteState(sprite, self.collected.append)
            state.initialize(sprite, self._allocator.allocate_row())
            observers.subscribe_queue(state.observer, self.dirty)
            self.states[id(sprite)] = state
        elif not state.is_killed and self.is_current(state, sprite) and not self.read_individually([state]):
            self.changed[state.row] = state
            return state
        else:
            state.observer.mark_dirty()  # so that its other thrusters are derived too
        self.derive_state(state)
        return state

    def is_current(self, state: SpriteState, sprite: BasicSprite) -> bool:
        """Return whether `state` still has the lists and the shape of its sprite."""
        has_same_lists = id(sprite) not in self.dirty and len(sprite.sprite_lists) == len(state.lists)
        return has_same_lists and state() is sprite and state.has_same_shape(sprite)

    def reclaim_storage(self) -> None:
        """Stop tracking the sprites that nothing uses any longer, and shrink the storage."""
        for state in self.released.values():
            if not state.attachments and state.target_row is None:
                self._set_lists(state, [])
                self._set_source(state, None)
                self.changed.pop(state.row, None)
                self._allocator.free_rows(state.row)
                if self.states.get(state.observer.key) is state:
                    del self.states[state.observer.key]
        self.released = {}
        self._allocator.reclaim_rows()
        if self.table.shrink_capacity():
            self.states = dict(self.states)  # a dict never shrinks in place
            self._individual = dict(self._individual)

    def begin_draw(self) -> Iterable[SpriteState]:
        """Count a draw of the flames, and derive and return the states that have changed.

        Layers and split screens draw several times per frame. The draws between two updates are therefore one
        frame, and while the game does not update, the same number of draws is another.
        """
        if self._draws_since_update and self._draws_since_update % self._draws_per_frame == 0:
            self.frame += 1
        self._draws_since_update += 1
        changed_lists = [tracked for tracked in self.lists.values() if tracked.poll_list(self.frame)]
        return self._derive_dirty_states(changed_lists) if changed_lists or self.dirty else ()

    def begin_update(self) -> None:
        """Read every transform, and derive the states of the sprites that have changed in any other way."""
        if self.released and next(self._update_counter) % _RECLAIM_INTERVAL == 0:
            self.reclaim_storage()
        if self._draws_since_update:
            self._draws_per_frame = self._draws_since_update
            self._draws_since_update = 0
            self.frame += 1
        changed_lists = []
        for tracked in self.lists.values():
            is_discarded = internals.is_discarded(tracked.reference)
            if tracked.poll_list(self.frame) or is_discarded != tracked.is_discarded:
                tracked.is_discarded = is_discarded
                changed_lists.append(tracked)
        if changed_lists or self.dirty:
            self._derive_dirty_states(changed_lists)

        states = list(self._individual.values())
        for tracked in self.lists.values():
            if tracked.is_bulk and (sprites := tracked.reference()) is not None:
                states += tracked.read_arrays(sprites)
        for state in self.read_individually(states) if states else ():
            self.derive_state(state)

    def read_individually(self, states: Iterable[SpriteState]) -> list[SpriteState]:
        """Read the transforms of `states`, and return those that must be derived again."""
        views = self.table.byte_views
        return internals.read_transforms(states, views["center"].cast("d"), views["rotation"].cast("d"))

    def _derive_dirty_states(self, changed_lists: list[TrackedList]) -> Iterable[SpriteState]:
        """Derive and return the states of the dirty sprites, and of the members of `changed_lists`."""
        states = {row: state for tracked in changed_lists for row, state in tracked.members.items()}
        states |= {state.row: state for state in map(self.states.get, self.dirty) if state is not None}
        self.dirty.clear()
        self.lists = {key: tracked for key, tracked in self.lists.items() if key.reference() is not None}
        for state in states.values():
            self.derive_state(state)
        return states.values()

    def derive_state(self, state: SpriteState) -> None:
        """Derive a sprite's whole state from its present lists and attributes, and the observer's facts."""
        self.changed[state.row] = state
        self._set_lists(state, list(map(self.track_list, observers.find_lists(state()))))
        in_discarded_lists = bool(state.lists) and all(tracked.is_discarded for tracked in state.lists)
        state.is_discarded = in_discarded_lists and internals.is_discarded(state)
        if (sprite := state()) is None:
            self._set_source(state, None)
            return
        state.is_killed = state.observer.was_listed and not state.lists
        state.reuse_count = state.observer.count_reuses(sprite)
        table = self.table.scalar_view
        row = state.row
        table.list_opacity[row] = self._get_list_opacity(state)
        with suppress(ValueError):  # the update raises it if the sprite has a live thruster
            table.center[row], table.rotation[row], _ = internals.read_sprite_transform(sprite)
            bounds, _, _ = state.shape
            if sprite.texture is not state.texture:
                bounds = stabilize_bounds(bounds, get_texture_bounds(sprite.texture))
            state.read_appearance(sprite)
            state.shape = (bounds, state.width, state.height)
            table.size[row] = complex(state.width, state.height)
            table.alpha[row] = state.color[3] if state.visible else 0

        for tracked in state.lists:
            if tracked.is_bulk and (slot := internals.find_slot(tracked.reference(), sprite)) is not None:
                table.slot[row] = slot
                tracked.appearance = None
                self._set_source(state, tracked)
                return
        self._set_source(state, None)
        if not state.is_killed or any(attachment.ignores_lists for attachment in state.attachments.values()):
            self._individual[row] = state

    def _get_list_opacity(self, state: SpriteState) -> float:
        """Apply the manual's visibility rule."""
        lists = state.lists
        if state.transfer_frame is not None and state.transfer_frame >= self.frame:
            # Flames are drawn before sprites, so it is not yet known which list has taken over.
            self.dirty[state.observer.key] = state.observer
        else:
            state.transfer_frame = None
            if any(tracked.observer.draw_count for tracked in lists):  # the others may be only for collisions
                lists = [tracked for tracked in lists if tracked.is_drawn]
        return min(max([0.0, *(tracked.opacity for tracked in lists)]), 1.0) if state.lists else 1.0

    def _set_lists(self, state: SpriteState, lists: list[TrackedList]) -> None:
        if lists != state.lists:
            for tracked in state.lists:
                tracked.members.pop(state.row, None)
                if tracked not in lists and tracked.is_shown():
                    state.transfer_frame = self.frame + 1 if self._draws_since_update else self.frame
            for tracked in lists:
                tracked.members[state.row] = state
            state.lists = lists
            state.allocation = None

    def _set_source(self, state: SpriteState, source: TrackedList | None) -> None:
        self._individual.pop(state.row, None)
        if source is not state.source:
            for tracked in filter(None, (source, state.source)):
                tracked.read_index = None
            state.source = source
            self.table.scalar_view.source_id[state.row] = id(source)
