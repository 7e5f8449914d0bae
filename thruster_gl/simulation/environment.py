"""What all effects of a fleet share: the clock, the comfort and pixel-art settings, and the forces."""

from dataclasses import dataclass
from typing import Any, NamedTuple

MAX_TIME_STEP = 1e4
"""Seconds: longer than any lifetime, and far from float32 overflow."""


class CollisionPlane(NamedTuple):
    """A line in world space. Effects exist only on the side that the unit `normal` points to."""

    point: complex
    normal: complex

    def get_height(self, position: Any) -> Any:
        """Return the signed distance of a `position`, or of an array of them, above the plane."""
        return ((position - self.point) * self.normal.conjugate()).real


@dataclass(slots=True)
class Environment:
    """The shared state. `Fleet` documents the attributes that it has too.

    Attributes:
        world_shift: The sum of all calls to `Fleet.shift`.
        origin_shift: The sum of those since game time last advanced.
    """

    time: float = 0.0
    unit: float = 1.0
    flicker_scale: float = 1.0
    pixel_size: float | None = None
    gravity: complex = 0j
    wind_velocity: complex = 0j
    collision_plane: CollisionPlane | None = None
    world_shift: complex = 0j
    origin_shift: complex = 0j
