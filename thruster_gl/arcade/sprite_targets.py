"""Feeds the states of sprites to the table of the objects that effects follow."""

from collections.abc import Iterable, Sequence
from typing import override

from arcade import BasicSprite

from thruster_gl.arcade.internals import read_sprite_transform
from thruster_gl.arcade.observers import get_max_step, to_vector
from thruster_gl.arcade.sprite_geometry import get_image_axes, get_texture_bounds
from thruster_gl.arcade.sprite_tracker import SpriteState, SpriteTracker
from thruster_gl.core.datatypes import HasPosition, IntArray
from thruster_gl.core.scalar_ops import pack_color
from thruster_gl.core.table import MAX_SCALAR_ROWS
from thruster_gl.simulation.targets import NO_TARGET, TargetReader, TargetTable


class SpriteTargetReader(TargetReader):
    """Reads sprites, with or without thrusters. A row dies when its sprite is killed, reused or discarded."""

    def __init__(self, tracker: SpriteTracker) -> None:
        self._tracker = tracker
        self._followed: dict[int, tuple[SpriteState, int]] = {}  # with its initial reuse count, by target row

    @override
    def read_transform(self, source: HasPosition) -> tuple[complex, complex, complex]:
        if not isinstance(source, BasicSprite):
            return super().read_transform(source)
        return read_sprite_transform(source)

    @override
    def get_bounds(self, source: HasPosition) -> tuple[complex, complex] | None:
        if not isinstance(source, BasicSprite):
            return None
        bounds = get_texture_bounds(source.texture)
        return bounds.center, bounds.size

    @override
    def get_hit_box(self, source: HasPosition) -> Sequence[Sequence[float]]:
        return source.hit_box.points if isinstance(source, BasicSprite) else ()

    @override
    def get_image(self, source: object) -> tuple[object, int]:
        if not isinstance(source, BasicSprite):
            return super().get_image(source)
        return source.texture.image_data, pack_color(source.color[:3])

    @override
    def start_tracking(self, row: int, source: HasPosition) -> int:
        if not isinstance(source, BasicSprite):
            return NO_TARGET
        state = self._tracker.track_sprite(source)
        state.target_row = row
        self._followed[row] = (state, state.reuse_count)
        return state.row

    @override
    def stop_tracking(self, row: int) -> None:
        if row in self._followed:
            state, _ = self._followed.pop(row)
            state.target_row = None
            self._tracker.released[state.row] = state

    @override
    def refresh_rows(self, targets: TargetTable, rows: Iterable[int], ends_killed: bool = True) -> None:
        for row in rows:
            state, reuse_count = self._followed.get(row, (None, 0))
            if state is not None and (sprite := state()) is not None:
                observer = state.observer
                is_reused = observer.count_reuses(sprite) != reuse_count
                if is_reused or state.is_discarded or (ends_killed and observer.is_killed(sprite)):
                    # It ends where it left its lists, unless the game had already moved it out of sight.
                    position = to_vector(observer.end_position if is_reused else observer.leave_position)
                    if abs(position - targets.position[row]) <= get_max_step(sprite):
                        targets.position[row] = position
                    targets.end_target(row)
                    continue
                targets.x_axis[row], targets.y_axis[row] = get_image_axes(sprite.texture)
                targets.image_id[row] = id(sprite.texture)
                targets.image_size[row] = complex(*sprite.texture.size)
                list_opacity = self._tracker.table.scalar_view.list_opacity[state.row]
                targets.opacity[row] = sprite.alpha / 255 * sprite.visible * list_opacity
            super().refresh_rows(targets, (row,))

    @override
    def update_rows(self, targets: TargetTable, rows: IntArray) -> None:
        if len(rows) <= MAX_SCALAR_ROWS:
            self.refresh_rows(targets, rows.tolist())
            return
        is_bulk = ~targets.needs_exact_read[rows] & (targets.host_row[rows] != NO_TARGET)
        self.refresh_rows(targets, rows[~is_bulk].tolist())
        rows = rows[is_bulk]
        sprite_rows = targets.host_row[rows]
        sprites = self._tracker.table
        targets.position[rows] = sprites.center[sprite_rows]
        targets.rotation[rows] = sprites.rotation[sprite_rows]
        targets.opacity[rows] = sprites.alpha[sprite_rows] * sprites.list_opacity[sprite_rows] / 255
