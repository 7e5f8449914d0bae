"""The editable form of a nozzle layout file."""

import itertools
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

from thruster_gl.app.studio.toml_writer import TableArray, TomlValues, encode_value
from thruster_gl.config.layout import (
    LAYOUT_KEYS,
    NOZZLE_KEYS,
    Facing,
    NozzleTable,
    get_default_nozzle_name,
    parse_image_reference,
    parse_layout,
    parse_nozzle_value,
)

create_nozzle_id = itertools.count().__next__
"""Returns an ID that no other nozzle in this process has."""


@dataclass(frozen=True, kw_only=True)
class NozzleDraft(NozzleTable):
    """A nozzle that is being edited.

    Attributes:
        id: Identifies the nozzle across edits, including renames. It is not saved.
    """

    id: int = field(default_factory=create_nozzle_id, compare=False)


@dataclass(frozen=True)
class LayoutDraft:
    """A nozzle layout that is being edited. Paths are absolute, so it can be saved to any directory.

    Attributes:
        image: The path of the ship's image, an Arcade resource name, or None.
        facing: The direction in which the image points.
        nozzles: The nozzles in file order. Their names are unique.
    """

    kind = "layout"

    image: str | Path | None = None
    facing: Facing = "up"
    nozzles: tuple[NozzleDraft, ...] = ()

    def get_nozzle(self, nozzle_id: int | None) -> NozzleDraft | None:
        """Return the nozzle that has the given ID, or None."""
        return next((nozzle for nozzle in self.nozzles if nozzle.id == nozzle_id), None)

    def replace_nozzle(self, new_nozzle: NozzleDraft) -> Self:
        """Return a copy in which `new_nozzle` replaces the nozzle that has the same ID."""
        nozzles = (new_nozzle if nozzle.id == new_nozzle.id else nozzle for nozzle in self.nozzles)
        return replace(self, nozzles=tuple(nozzles))

    def create_unique_name(self) -> str:
        """Return the first unused default name, counting from that of the next nozzle."""
        names = {nozzle.name for nozzle in self.nozzles}
        default_names = map(get_default_nozzle_name, itertools.count(len(names)))
        return next(name for name in default_names if name not in names)

    def parse_candidates(self, values: TomlValues, directory: Path) -> list[Self]:
        """Parse a layout. A nozzle keeps the ID that its name has in this draft."""
        image, facing, tables = parse_layout(values, directory)
        ids_by_name = {nozzle.name: nozzle.id for nozzle in self.nozzles}
        nozzles = [
            NozzleDraft(**vars(table), id=ids_by_name.get(table.name, create_nozzle_id())) for table in tables
        ]
        return [replace(self, image=image, facing=facing, nozzles=tuple(nozzles))]

    def create_fallback(self, values: TomlValues, directory: Path) -> Self:
        """Keep the image of an invalid layout, if it names one."""
        with suppress(ValueError):
            return replace(self, image=parse_image_reference(values.get("image"), directory))
        return self

    def encode(self, old_values: TomlValues, saved: Self, directory: Path) -> dict[str, object]:
        """Return the file's values. Each nozzle is written to the table that it was read from."""
        values: dict[str, object] = {}
        if self.image:
            is_same = (
                "image" in old_values and parse_image_reference(old_values["image"], directory) == self.image
            )
            values["image"] = old_values["image"] if is_same else encode_value(self.image, directory)
        # Without any key, the file would not be recognized as a layout.
        if "facing" in old_values or self.facing != LayoutDraft.facing or not old_values or not self.nozzles:
            values["facing"] = self.facing

        old_tables = old_values.get("nozzles", [])
        saved_ids = [nozzle.id for nozzle in saved.nozzles] if old_tables else []
        array = TableArray([], [])
        for index, nozzle in enumerate(self.nozzles):
            old_index = saved_ids.index(nozzle.id) if nozzle.id in saved_ids else None
            old_table = None if old_index is None else old_tables[old_index]
            array.tables.append(_encode_nozzle(nozzle, index, old_table, directory))
            array.old_indices.append(old_index)
        return values | {"nozzles": array}


def has_layout_keys(values: TomlValues) -> bool:
    """Return whether the keys of a TOML file identify it as a layout."""
    return any(key in values for key in LAYOUT_KEYS)


def _encode_nozzle(
    nozzle: NozzleDraft, index: int, old_table: TomlValues | None, directory: Path
) -> dict[str, object]:
    """Return the TOML values of the nozzle at `index`, whose `old_table` is None if it is new.

    A default value is written only if its key already exists. A new nozzle's name is always written.
    """
    defaults = NozzleTable(name="" if old_table is None else get_default_nozzle_name(index))
    old_table = old_table or {}
    values = {}
    for key in NOZZLE_KEYS:
        value = getattr(nozzle, key)
        if key in old_table and parse_nozzle_value(key, old_table[key], directory) == value:
            values[key] = old_table[key]
        elif value != getattr(defaults, key) or (key in old_table and value is not None):
            values[key] = encode_value(value, directory)
    return values
