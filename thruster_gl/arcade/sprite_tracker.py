"""The state of each sprite that has thrusters or is followed by an effect."""

from collections import deque
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from arcade import BasicSprite

from thruster_gl.arcade.internals import SpriteSnapshot, has_current_size, is_discarded, read_sprite_transform
from thruster_gl.arcade.observers import SpriteQueue, observe_sprite
from thruster_gl.arcade.sprite_geometry import SpriteShape, get_texture_bounds, stabilize_bounds
from thruster_gl.arcade.sprite_list_tracker import SpriteListTracker, TrackedList
from thruster_gl.arcade.sprite_reader import ReadSource, SpriteReader
from thruster_gl.core.row_allocator import RowAllocator

if TYPE_CHECKING:
    from thruster_gl.arcade.attachments import Attachment


class SpriteState(SpriteSnapshot):
    """One tracked sprite. Calling it returns the sprite, or None after the sprite is collected.

    Attributes:
        attachments: Its thrusters, in the order of attaching.
        nozzles: Those thrusters, except the ones whose `attach_all` list it has left.
        allocation: A cache for thrust allocation. It becomes None when `nozzles` or their forces change.
        target_row: Its row in the table of followed objects, or None.
        ignores_lists: Whether one of its thrusters has `visible = True`.
        lists: The lists that contain it.
        transfer_frame: The last frame in which it left a list that was being drawn.
        source: Where its transform is read from, or None if it is not read.
        shape: Its last valid size and texture bounds.
        is_valid: Whether its transform is valid.
        is_killed: Whether it is in no list after having been in one.
        is_discarded: Whether the game can no longer reach it.
        reuse_count: The observer's count.
    """

    __slots__ = (
        "allocation",
        "attachments",
        "ignores_lists",
        "is_discarded",
        "is_killed",
        "is_valid",
        "lists",
        "nozzles",
        "observer",
        "reuse_count",
        "shape",
        "source",
        "target_row",
        "transfer_frame",
    )

    def initialize(self, sprite: BasicSprite, row: int) -> None:
        """Set the attributes. The constructor of a weak reference accepts no further arguments."""
        self.read_appearance(sprite)
        self.row = row
        self.observer = observe_sprite(sprite)
        self.attachments: list[Attachment] = []
        self.nozzles: list[Attachment] = []
        self.allocation: Any = None
        self.target_row: int | None = None
        self.ignores_lists = False
        self.lists: list[TrackedList] = []
        self.transfer_frame = -1
        self.source: ReadSource | None = None
        self.shape = SpriteShape(get_texture_bounds(sprite.texture), 0.0, 0.0)
        self.is_valid = False
        self.is_killed = False
        self.is_discarded = False
        self.reuse_count = 0


class SpriteTracker:
    """The tracked sprites of one `ThrusterList`. It holds sprites and lists weakly.

    Attributes:
        states: The states, by the `id` of their sprites.
        dirty: The sprites whose states must be derived again.
        collected: The states whose sprites have been collected. Any thread may append to it.
        changed: The states that have been derived since the last update, by row.
    """

    def __init__(self) -> None:
        self.list_tracker = SpriteListTracker()
        self.reader = SpriteReader()
        self.table = self.reader.table
        self.states: dict[int, SpriteState] = {}
        self.dirty = SpriteQueue()
        self.collected = deque[SpriteState]()
        self.changed: dict[int, SpriteState] = {}
        self._touched = SpriteQueue()  # filled by the observers
        self._allocator = RowAllocator(self.table)

    def track_sprite(self, sprite: BasicSprite) -> SpriteState:
        """Return the sprite's state, which is marked as dirty. Call `release_state` after using it."""
        state = self.states.get(id(sprite))
        if state is None or state() is not sprite:
            state = SpriteState(sprite, self.collected.append)
            state.initialize(sprite, self._allocator.allocate_row())
            state.observer.subscribe(self._touched)
            self.table.scalar_view.center[state.row] = 0j
            self.states[id(sprite)] = state
        self.mark_dirty(state)
        return state

    def release_state(self, state: SpriteState) -> None:
        """Stop tracking the sprite, unless a thruster or an effect still uses its state."""
        if not state.attachments and state.target_row is None:
            self._set_lists(state, [])
            self.reader.clear_source(state)
            self.changed.pop(state.row, None)
            if self.states.get(state.observer.key) is state:
                del self.states[state.observer.key]
            self._allocator.free_rows(state.row)
            if self._allocator.pending_free_count > 256 + self._allocator.live_count // 4:
                self.reclaim_storage()

    def reclaim_storage(self) -> None:
        """Make the rows of released states available, and shrink the storage."""
        self._allocator.reclaim_rows()
        if self.table.shrink_capacity():
            self.states = dict(self.states)  # a dict never shrinks in place

    def mark_dirty(self, state: SpriteState) -> None:
        """Make the next `derive_dirty_states` derive `state`."""
        self.dirty[state.observer.key] = state.observer

    def is_dirty(self, sprite: BasicSprite, state: SpriteState) -> bool:
        """Return whether the sprite's lists or its shape may differ from those of its state."""
        return id(sprite) in self._touched or id(sprite) in self.dirty or not state.has_same_shape(sprite)

    def derive_dirty_states(self, changed_lists: list[TrackedList]) -> list[SpriteState]:
        """Derive and return the states of the dirty sprites, and of the members of `changed_lists`."""
        for tracked in changed_lists:
            for state in tracked.members.values():
                self.mark_dirty(state)
        if self._touched:
            self._filter_touched_sprites()
        states = [self.states[key] for key in self.dirty if key in self.states]
        self.dirty.clear()
        for state in states:
            self.derive_state(state)
        return states

    def derive_state(self, state: SpriteState) -> None:
        """Derive a sprite's whole state from its present lists and attributes, and the observer's facts."""
        self.changed[state.row] = state
        # Evaluated first, because it counts the references to the sprite
        may_be_discarded = state.lists and all(tracked.is_discarded for tracked in state.lists)
        is_unreachable = bool(may_be_discarded) and is_discarded(state)
        if (sprite := state()) is None:
            state.is_discarded = True
            return
        # `clear(deep=False)` leaves `sprite_lists` stale
        containers = [sprites for sprites in sprite.sprite_lists if sprite in sprites.sprite_slot]
        self._set_lists(state, list(map(self.list_tracker.track_list, containers)))
        state.is_discarded = is_unreachable and all(tracked.is_discarded for tracked in state.lists)
        state.is_killed = state.observer.was_listed and not containers
        state.reuse_count = state.observer.count_reuses(sprite)

        table = self.table.scalar_view
        row = state.row
        table.list_opacity[row] = self._get_list_opacity(state)
        state.is_valid = False
        with suppress(ValueError):
            table.center[row], table.angle[row], _ = read_sprite_transform(sprite)
            state.is_valid = True
            bounds = state.shape.bounds
            if sprite.texture is not state.texture:
                bounds = stabilize_bounds(bounds, get_texture_bounds(sprite.texture))
            state.read_appearance(sprite)
            state.shape = SpriteShape(bounds, state.width, state.height)
            table.size[row] = complex(state.width, state.height)
            table.alpha[row] = state.color[3] if state.visible else 0

        if state.is_killed and not state.ignores_lists:
            self.reader.clear_source(state)
        elif not state.is_valid:
            self.reader.clear_source(state)
            self.mark_dirty(state)
        elif containers and has_current_size(containers[0], containers[0].sprite_slot[sprite], sprite):
            table.slot[row] = containers[0].sprite_slot[sprite]
            self.reader.set_source(state, state.lists[0])
        else:
            self.reader.set_source(state, None)

    def _get_list_opacity(self, state: SpriteState) -> float:
        """Apply the manual's visibility rule."""
        drawn_lists = [tracked for tracked in state.lists if tracked.observer.draw_count]
        opacity = 0.0 if state.lists else 1.0
        for tracked in state.lists:
            # A list that has never been drawn may exist only for collisions.
            is_shown = not tracked.is_stale and (tracked in drawn_lists or not drawn_lists)
            if not is_shown and state.transfer_frame == self.list_tracker.frame:
                is_shown = True  # flames are drawn first, so it is not yet known which list took over
                self.mark_dirty(state)
            if is_shown:
                opacity = max(opacity, tracked.opacity)
        return min(opacity, 1.0)

    def _set_lists(self, state: SpriteState, lists: list[TrackedList]) -> None:
        if lists != state.lists:
            for tracked in state.lists:
                tracked.members.pop(state.row, None)
                if (
                    tracked.observer.draw_count
                    and tracked.opacity
                    and not tracked.is_stale
                    and tracked not in lists
                ):
                    state.transfer_frame = self.list_tracker.frame
            for tracked in lists:
                tracked.members[state.row] = state
            state.lists = lists

    def _filter_touched_sprites(self) -> None:
        """Mark the touched sprites as dirty, except those that have only got a new slot in the same list."""
        slots = self.table.scalar_view.slot
        for key, observer in self._touched.items():
            state = self.states.get(key)
            if state is None or (sprite := state()) is None:
                continue
            if (
                observer.leave_position is None
                and observer.reuse_count == state.reuse_count
                and sprite.sprite_lists == [tracked.observer() for tracked in state.lists]
                and state.lists
                and state.source is not None
                and state.has_same_shape(sprite)
                and (slot := sprite.sprite_lists[0].sprite_slot.get(sprite)) is not None
            ):
                slots[state.row] = slot
                state.source.appearance = None
            else:
                self.dirty[key] = observer
        self._touched.clear()
