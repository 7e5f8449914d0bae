"""The handle that `add_beam` returns."""

from typing import Any, NoReturn

from thruster_gl.api.handles import RemovedError
from thruster_gl.api.properties import (
    BoolProperty,
    ColorProperty,
    Handle,
    NumberProperty,
    Property,
    TypedProperty,
    VectorProperty,
)
from thruster_gl.camera.target_tracker import PositionLike, get_position
from thruster_gl.core.datatypes import RGB, ColorLike, HasPosition, Point, Scalar
from thruster_gl.simulation.beam_pool import BeamPool, BeamSlot

_EndProperty = TypedProperty[PositionLike, Point | HasPosition | None, NoReturn]


class Beam(Handle):
    """A handle to one beam. The beam stays in its fleet even if the handle is discarded."""

    __slots__ = ("_pool", "_slot")

    source = _EndProperty("The point or the sprite that it starts at. None if that sprite was collected.")
    target = _EndProperty("The point or the sprite that it aims at. None if that sprite was collected.")
    start_position = VectorProperty[NoReturn]("The world position at which it starts.")
    end_position = VectorProperty[NoReturn]("The world position of its impact.")
    firing = BoolProperty("Whether it is on. After False it fades out, and can fire again.")
    width = NumberProperty[Scalar]("Its width without the glow, in world units.", minimum=0)
    color = ColorProperty[ColorLike | None, RGB | None]("A color that replaces the style's colors, or None.")

    def __init__(self, pool: BeamPool, slot: BeamSlot) -> None:
        """Create the handle of `slot`. Use `Fleet.add_beam` instead."""
        self._pool = pool
        self._slot = slot

    @property
    def alive(self) -> bool:
        """Whether the beam is still in its fleet, firing or not."""
        return self._slot.row is not None

    def remove(self) -> None:
        """Remove the beam at once. A second call does nothing."""
        if self._slot.row is not None:
            self._pool.remove_beams([self._slot.row])

    def _get_row(self, prop: Property) -> int:
        if self._slot.row is None:
            raise RemovedError(f"cannot access {prop.name}: this beam has been removed from its fleet")
        return self._slot.row

    def _read(self, prop: Property) -> object:
        row = self._get_row(prop)
        if prop.name in self._slot.offsets:
            end = self._pool.get_end(row, prop.name)
            return Point(end.real, end.imag) if isinstance(end, complex) else end
        if isinstance(prop, VectorProperty):
            self._pool.flush()
        return prop.decode(getattr(self._pool.scalar_view, prop.name)[row])

    def _write(self, prop: Property, value: Any) -> None:
        row = self._get_row(prop)
        if prop.name in self._slot.offsets:
            point = get_position(value, prop.name)
            self._pool.set_end(row, prop.name, value if hasattr(value, "position") else point)
        elif isinstance(prop, VectorProperty):
            raise AttributeError(f"{prop.name} is read-only: assign source or target")
        else:
            getattr(self._pool.scalar_view, prop.name)[row] = prop.encode(value)
        self._pool.dirty_rows.add(row)
