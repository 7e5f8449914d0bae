"""Reads the sprites that effects follow."""

import cmath
from collections.abc import Iterable
from typing import override

from arcade import BasicSprite

from thruster_gl.arcade.internals import observe_sprite, read_sprite_transform
from thruster_gl.arcade.sprite_geometry import CLOCKWISE_DEGREES_TO_RADIANS, get_texture_bounds
from thruster_gl.core.datatypes import HasPosition
from thruster_gl.simulation.targets import TargetReader, TargetTable, Transform


class SpriteTargetReader(TargetReader):
    """Reads sprites, with or without thrusters. A row dies when its sprite is killed, even if reused."""

    def __init__(self) -> None:
        self._list_histories: dict[int, tuple[bool, int]] = {}

    @override
    def read_transform(self, source: HasPosition) -> Transform:
        if not isinstance(source, BasicSprite):
            return super().read_transform(source)
        position, angle, scale = read_sprite_transform(source)
        return position, cmath.rect(1, angle * CLOCKWISE_DEGREES_TO_RADIANS), scale

    @override
    def get_bounds(self, source: HasPosition) -> tuple[complex, complex] | None:
        if not isinstance(source, BasicSprite):
            return None
        bounds = get_texture_bounds(source.texture)
        return bounds.center, bounds.size

    @override
    def start_tracking(self, row: int, source: HasPosition) -> None:
        if isinstance(source, BasicSprite):
            observer = observe_sprite(source)
            self._list_histories[row] = (observer.was_listed, observer.rejoin_count)

    @override
    def refresh_rows(self, targets: TargetTable, rows: Iterable[int]) -> None:
        for row in rows:
            sprite = targets.get_source(row)
            previous_position = targets.scalar_view.position[row]
            previous_transform = (previous_position, targets.rotation[row], targets.scale[row])
            super().refresh_rows(targets, (row,))
            if isinstance(sprite, BasicSprite):
                observer = observe_sprite(sprite)
                list_history = (observer.was_listed, observer.rejoin_count)
                is_killed = observer.was_listed and not observer
                if is_killed or list_history != self._list_histories[row]:
                    self._list_histories[row] = list_history
                    # A sprite that teleported was pooled or respawned. Otherwise it has only changed lists.
                    distance = abs(targets.scalar_view.position[row] - previous_position)
                    if distance > (abs(sprite.width) + abs(sprite.height)) / 2:
                        targets.set_transform(row, previous_transform)
                        is_killed = True
                    targets.is_alive[row] &= not is_killed
