"""The editable form of a nozzle layout file."""

import itertools
import os
from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self, override

from thruster_gl.app.studio.draft import Draft, TomlValues
from thruster_gl.app.studio.toml_writer import TableUpdate, simplify_number, update_table_array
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

_SHIP_KEYS = ("image", "facing")
_nozzle_ids = itertools.count()


def create_nozzle_id() -> int:
    """Return an ID that no other nozzle in this process has."""
    return next(_nozzle_ids)


@dataclass(frozen=True, kw_only=True)
class NozzleDraft(NozzleTable):
    """A nozzle that is being edited.

    Attributes:
        id: Identifies the nozzle across edits, including renames. It is not saved.
    """

    id: int = field(default_factory=create_nozzle_id, compare=False)


@dataclass(frozen=True)
class LayoutDraft(Draft):
    """A nozzle layout that is being edited. Paths are absolute, so it can be saved to any directory.

    Attributes:
        image: The path of the ship's image, an Arcade resource name, or None.
        facing: The direction in which the image points.
        nozzles: The nozzles in file order. Their names are unique.
    """

    image: str | Path | None = None
    facing: Facing = "up"
    nozzles: tuple[NozzleDraft, ...] = ()

    @property
    @override
    def kind(self) -> str:
        return "layout"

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

    @override
    def parse_candidates(self, values: TomlValues, directory: Path) -> list[Self]:
        image, facing, tables = parse_layout(values, directory)
        ids_by_name = {nozzle.name: nozzle.id for nozzle in self.nozzles}
        nozzles = [
            NozzleDraft(**vars(table), id=ids_by_name.get(table.name, create_nozzle_id())) for table in tables
        ]
        return [replace(self, image=image, facing=facing, nozzles=tuple(nozzles))]

    @override
    def create_fallback(self, values: TomlValues, directory: Path) -> Self:
        with suppress(ValueError):
            return replace(self, image=parse_image_reference(values.get("image"), directory))
        return self

    @override
    def merge_changes(self, remote: Self, ancestor: Self) -> tuple[Self, set[str]]:
        merged, conflicting_keys = _merge_fields(self, remote, ancestor, _SHIP_KEYS)
        nozzles = []
        for nozzle_id in _get_unique_ids(remote, self):
            local_nozzle = self.get_nozzle(nozzle_id)
            remote_nozzle = remote.get_nozzle(nozzle_id)
            ancestor_nozzle = ancestor.get_nozzle(nozzle_id)
            if local_nozzle and remote_nozzle and ancestor_nozzle:
                nozzle, keys = _merge_fields(local_nozzle, remote_nozzle, ancestor_nozzle, NOZZLE_KEYS)
                nozzles.append(nozzle)
                conflicting_keys |= {_format_conflict_key(nozzle, key) for key in keys}
            elif unpaired_nozzle := local_nozzle or remote_nozzle:
                is_added = ancestor_nozzle is None
                is_edited_and_deleted = not is_added and unpaired_nozzle != ancestor_nozzle
                if is_edited_and_deleted:
                    conflicting_keys.add(_format_conflict_key(unpaired_nozzle))
                if is_added or (is_edited_and_deleted and local_nozzle):
                    nozzles.append(unpaired_nozzle)
        return _rename_duplicates(replace(merged, nozzles=tuple(nozzles)), remote), conflicting_keys

    @override
    def copy_values(self, source: Self, keys: Collection[str]) -> Self:
        nozzles = []
        for nozzle_id in _get_unique_ids(source, self):
            local_nozzle = self.get_nozzle(nozzle_id)
            source_nozzle = source.get_nozzle(nozzle_id)
            if local_nozzle and source_nozzle:
                nozzle_keys = [key for key in NOZZLE_KEYS if _format_conflict_key(local_nozzle, key) in keys]
                nozzles.append(_copy_fields(source_nozzle, local_nozzle, nozzle_keys))
            elif local_nozzle and _format_conflict_key(local_nozzle) not in keys:
                nozzles.append(local_nozzle)
            elif source_nozzle and _format_conflict_key(source_nozzle) in keys:
                nozzles.append(source_nozzle)
        draft = _copy_fields(source, self, [key for key in _SHIP_KEYS if key in keys])
        return _rename_duplicates(replace(draft, nozzles=tuple(nozzles)), source)

    @override
    def update_toml(self, text: str, old_values: TomlValues, saved: Self, directory: Path) -> str:
        values: dict[str, object] = {}
        if self.image:
            is_same = (
                "image" in old_values and parse_image_reference(old_values["image"], directory) == self.image
            )
            values["image"] = old_values["image"] if is_same else _encode_value(self.image, directory)
        # Without any key, the file would not be recognized as a layout.
        if "facing" in old_values or self.facing != LayoutDraft.facing or not text or not self.nozzles:
            is_same = str(old_values.get("facing")).lower() == self.facing
            values["facing"] = old_values["facing"] if is_same else self.facing

        old_tables = old_values.get("nozzles", [])
        old_indices = {nozzle.id: index for index, nozzle in enumerate(saved.nozzles[: len(old_tables)])}
        updates = []
        for index, nozzle in enumerate(self.nozzles):
            old_index = old_indices.get(nozzle.id)
            old_table = None if old_index is None else old_tables[old_index]
            updates.append(TableUpdate(old_index, _encode_nozzle(nozzle, index, old_table, directory)))
        return update_table_array(text, values, "nozzles", updates)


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
            values[key] = _encode_value(value, directory)
    return values


def _encode_value(value: object, directory: Path) -> object:
    if isinstance(value, Path):
        with suppress(ValueError):  # On Windows, a path on another drive has no relative form.
            return Path(os.path.relpath(value, directory)).as_posix()
        return value.as_posix()
    if isinstance(value, tuple):
        return [simplify_number(element) for element in value]
    return simplify_number(value)


def _get_unique_ids(*drafts: LayoutDraft) -> list[int]:
    """Return the nozzle IDs of all `drafts`, in the order of their first occurrence."""
    return list(dict.fromkeys(nozzle.id for draft in drafts for nozzle in draft.nozzles))


def _format_conflict_key(nozzle: NozzleDraft, key: str | None = None) -> str:
    """Return the name of a conflict on one key of `nozzle`, or on its deletion if `key` is None."""
    return f"{nozzle.name}.{key}" if key else f"{nozzle.name} (deleted on one side)"


def _copy_fields[T: LayoutDraft | NozzleDraft](source: T, destination: T, keys: Iterable[str]) -> T:
    return replace(destination, **{key: getattr(source, key) for key in keys})


def _merge_fields[T: LayoutDraft | NozzleDraft](
    local: T, remote: T, ancestor: T, keys: Iterable[str]
) -> tuple[T, set[str]]:
    """Return `remote` with the local edits of `keys` applied, and the keys whose edits conflict."""
    edited_keys = [key for key in keys if getattr(local, key) != getattr(ancestor, key)]
    conflicting_keys = {
        key
        for key in edited_keys
        if getattr(remote, key) not in (getattr(local, key), getattr(ancestor, key))
    }
    return _copy_fields(local, remote, edited_keys), conflicting_keys


def _rename_duplicates[T: LayoutDraft](draft: T, remote: LayoutDraft) -> T:
    """Make the names in `draft` unique. The nozzle that has a name in `remote` keeps it."""
    remote_names = {nozzle.id: nozzle.name for nozzle in remote.nozzles}
    used_names = set()
    for nozzle in sorted(draft.nozzles, key=lambda nozzle: remote_names.get(nozzle.id) != nozzle.name):
        if nozzle.name in used_names:
            draft = draft.replace_nozzle(replace(nozzle, name=draft.create_unique_name()))
        used_names.add(nozzle.name)
    return draft
