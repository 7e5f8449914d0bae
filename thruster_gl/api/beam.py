"""The handle that `add_beam` returns."""

from typing import cast

from thruster_gl.api.handles import RemovedError
from thruster_gl.api.properties import BoolProperty, ColorProperty, Handle, NumberProperty, Property
from thruster_gl.camera.target_tracker import PositionLike, get_position
from thruster_gl.config.beam import BeamStyle
from thruster_gl.core.datatypes import RGB, ColorLike, HasPosition, Point, Scalar, Vec2Like
from thruster_gl.core.validation import validate_vec2
from thruster_gl.simulation.beam_ends import BeamEnds
from thruster_gl.simulation.beam_pool import BeamPool, BeamSlot


class Beam(Handle):
    """A handle to one beam. The beam stays in its fleet even if the handle is discarded."""

    __slots__ = ("_offsets", "_pool", "_slot")

    firing = BoolProperty("Whether the beam is on. After False it fades out, and can fire again.")
    width = NumberProperty[Scalar]("The width of the beam without its glow, in world units.", minimum=0)
    color = ColorProperty[ColorLike | None, RGB | None]("A color that replaces the style's colors, or None.")

    def __init__(self, pool: BeamPool, slot: BeamSlot) -> None:
        """Create the handle of `slot`. Use `Fleet.add_beam` instead."""
        self._pool = pool
        self._slot = slot
        self._offsets: dict[BeamEnds, complex | None] = {}

    @property
    def alive(self) -> bool:
        """Whether the beam is still in its fleet, firing or not."""
        return self._slot.row is not None

    def remove(self) -> None:
        """Remove the beam at once. A second call does nothing."""
        if self._slot.row is not None:
            self._pool.remove_beams([self._slot.row])

    @property
    def source(self) -> Point | HasPosition | None:
        """The point or the sprite that the beam starts at. None after that sprite was garbage collected."""
        return self._read_end("source", self._pool.source_ends)

    @source.setter
    def source(self, source: PositionLike) -> None:
        self._write_end("source", self._pool.source_ends, source)

    @property
    def target(self) -> Point | HasPosition | None:
        """The point or the sprite that the beam aims at. None after that sprite was garbage collected."""
        return self._read_end("target", self._pool.target_ends)

    @target.setter
    def target(self, target: PositionLike) -> None:
        self._write_end("target", self._pool.target_ends, target)

    @property
    def offset(self) -> Point | None:
        """The position on `source` at which the beam starts, as in `add_beam`."""
        return self._read_offset("offset", self._pool.source_ends)

    @offset.setter
    def offset(self, offset: Vec2Like | None) -> None:
        self._write_offset("offset", self._pool.source_ends, offset)

    @property
    def target_offset(self) -> Point | None:
        """The position on `target` at which the beam aims, as in `add_beam`."""
        return self._read_offset("target_offset", self._pool.target_ends)

    @target_offset.setter
    def target_offset(self, offset: Vec2Like | None) -> None:
        self._write_offset("target_offset", self._pool.target_ends, offset)

    @property
    def style(self) -> BeamStyle:
        """The beam's style. Assign a `BeamStyle` or a preset's name."""
        return self._pool.styles.styles[self._pool.scalar_view.beam_style_index[self._get_row("style")]]

    @style.setter
    def style(self, style: BeamStyle | str) -> None:
        self._pool.set_style(self._get_row("style"), BeamStyle.resolve("style", style))

    @property
    def start_position(self) -> Point:
        """The world position at which the beam starts."""
        return self._read_point("start_position")

    @property
    def end_position(self) -> Point:
        """The world position of the impact: on the target's shield or hit box, on the ground, or as aimed."""
        return self._read_point("end_position")

    def _get_row(self, name: str) -> int:
        if self._slot.row is None:
            raise RemovedError(f"cannot access {name}: this beam has been removed from its fleet")
        return self._slot.row

    def _read(self, prop: Property) -> object:
        return prop.decode(getattr(self._pool.scalar_view, prop.name)[self._get_row(prop.name)])

    def _write(self, prop: Property, value: object) -> None:
        row = self._get_row(prop.name)
        getattr(self._pool.scalar_view, prop.name)[row] = prop.encode(value)
        self._pool.dirty_rows.add(row)

    def _read_point(self, name: str) -> Point:
        row = self._get_row(name)
        self._pool.flush()
        position = getattr(self._pool.scalar_view, name)[row]
        return Point(position.real, position.imag)

    def _read_end(self, name: str, ends: BeamEnds) -> Point | HasPosition | None:
        value = ends.get_end(self._get_row(name))
        return Point(value.real, value.imag) if isinstance(value, complex) else value

    def _write_end(self, name: str, ends: BeamEnds, value: PositionLike) -> None:
        row = self._get_row(name)
        point = get_position(value, name)
        end = cast("HasPosition", value) if hasattr(value, "position") else point
        ends.set_end(row, end, self._offsets[ends], is_new=False)
        self._pool.dirty_rows.add(row)

    def _read_offset(self, name: str, ends: BeamEnds) -> Point | None:
        self._get_row(name)
        offset = self._offsets[ends]
        return None if offset is None else Point(offset.real, offset.imag)

    def _write_offset(self, name: str, ends: BeamEnds, offset: Vec2Like | None) -> None:
        row = self._get_row(name)
        self._offsets[ends] = None if offset is None else complex(*validate_vec2(name, offset))
        if (end := ends.get_end(row)) is not None:
            ends.set_end(row, end, self._offsets[ends], is_new=True)
        self._pool.dirty_rows.add(row)
