"""A sprite as the target of a burst."""

import cmath
from typing import cast, override

from arcade import BasicSprite

from thruster_gl.arcade.internals import observe_sprite, read_sprite_transform
from thruster_gl.arcade.sprite_geometry import CLOCKWISE_DEGREES_TO_RADIANS, get_texture_bounds
from thruster_gl.config.burst import BurstStyle
from thruster_gl.core.datatypes import HasPosition
from thruster_gl.simulation.burst_follower import BurstTarget, scale_vector


class SpriteTarget(BurstTarget):
    """A sprite, with or without thrusters. Tracking ends when it is killed, even if a pool reuses it."""

    @override
    def get_default_radius(self, style: BurstStyle) -> float:
        """Return the mean half size of the visible bounds, or for a shield, the radius that encloses them."""
        bounds = get_texture_bounds(cast("BasicSprite", self._get_source()).texture)
        size = scale_vector(bounds.size, self.scale)
        if style.ripple:
            return abs(size) / 2 + abs(scale_vector(bounds.center, self.scale))
        return (abs(size.real) + abs(size.imag)) / 4

    @override
    def start_tracking(self) -> None:
        observer = observe_sprite(cast("BasicSprite", self._get_source()))
        self._list_history = (observer.was_listed, observer.rejoin_count)

    @override
    def _read_transform(self, source: HasPosition) -> None:
        sprite = cast("BasicSprite", source)
        self.position, angle, self.scale = read_sprite_transform(sprite)
        self.rotation = cmath.rect(1, angle * CLOCKWISE_DEGREES_TO_RADIANS)

    @override
    def _update_transform_if_alive(self, source: HasPosition) -> bool:
        sprite = cast("BasicSprite", source)
        observer = observe_sprite(sprite)
        list_history = (observer.was_listed, observer.rejoin_count)
        is_killed = observer.was_listed and not observer
        if is_killed or list_history != self._list_history:
            self._list_history = list_history
            # A sprite that teleported was pooled or respawned. Otherwise it has only changed lists.
            position, _, _ = read_sprite_transform(sprite)
            if abs(position - self.position) > (abs(sprite.width) + abs(sprite.height)) / 2:
                return False
        self._read_transform(source)
        return not is_killed
