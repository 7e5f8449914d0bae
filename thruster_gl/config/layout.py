"""Nozzle layouts: the position, direction, size and styles of all nozzles of a ship, in a TOML file."""

import os
import re
import unicodedata
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, fields
from functools import cache
from pathlib import Path
from typing import Any, Literal, Self, cast

from thruster_gl.config.base import Style
from thruster_gl.config.flame import FlameStyle
from thruster_gl.config.particle import ParticleStyle
from thruster_gl.config.toml_file import read_toml
from thruster_gl.config.trail import TrailStyle
from thruster_gl.config.validators import NumberValidator, OptionalColorValidator, PairValidator, Validator
from thruster_gl.core.datatypes import RGB
from thruster_gl.core.validation import format_suggestion, make_limit_error, make_value_error, validate_choice
from thruster_gl.limits import MAX_LAYOUT_NOZZLES

type Facing = Literal["up", "right", "down", "left"]
type StyleReference = str | Path
"""A lowercase preset name, `NO_STYLE`, or the absolute path of a style file."""
type StyleLoader = Callable[[type[Style], Path], Style]

NO_STYLE = "none"
FACINGS: Mapping[str, Facing] = {"up": "up", "right": "right", "down": "down", "left": "left"}
FACING_VECTORS = {"up": 1j, "right": 1 + 0j, "down": -1j, "left": -1 + 0j}
"""The direction of a nose in its texture, by the value of `facing`."""
LAYOUT_KEYS = ("image", "facing", "nozzles")
NOZZLE_STYLE_CLASSES: Mapping[str, type[Style]] = {
    "style": FlameStyle,
    "trail": TrailStyle,
    "particles": ParticleStyle,
}
"""The class of each nozzle key that holds a `StyleReference`."""

_NOZZLE_VALIDATORS: Mapping[str, Validator] = {
    "offset": PairValidator(NumberValidator(-100_000, 100_000), ascending=False),
    "angle": NumberValidator(-360, 360),
    "size": NumberValidator(0, 1000),
    "heat": NumberValidator(0, 100),
    "color": OptionalColorValidator(),
}
_CONTROL_CHARACTER = re.compile(r"[\x00-\x1f]")
_KEY_SYNONYMS = {"position": "offset", "x": "offset", "y": "offset", "rotation": "angle", "scale": "size"}


@dataclass(frozen=True, kw_only=True)
class Nozzle:
    """One nozzle of a `NozzleLayout`. Apart from `name`, the attributes are arguments of `attach`."""

    name: str
    offset: tuple[float, float] | None
    angle: float
    size: float
    style: FlameStyle | None
    trail: TrailStyle | None
    particles: ParticleStyle | None = None
    heat: float = 0.0
    color: RGB | None = None

    def get_attach_options(self) -> Any:
        """Return every attribute except `name`, as a dictionary."""
        return {key: value for key, value in vars(self).items() if key != "name"}


@dataclass(frozen=True, kw_only=True)
class NozzleTable:
    """The validated keys of one `[[nozzles]]` table. Its style files have not been read."""

    name: str
    offset: tuple[float, float] | None = None
    angle: float = 0.0
    size: float = 1.0
    style: StyleReference = "standard"
    trail: StyleReference = NO_STYLE
    particles: StyleReference = NO_STYLE
    heat: float = 0.0
    color: RGB | None = None

    def load_nozzle(self, load_style: StyleLoader) -> Nozzle:
        """Resolve the style references. `load_style` is called for those that are paths."""
        values = {key: getattr(self, key) for key in NOZZLE_KEYS}
        try:
            for key, style_class in NOZZLE_STYLE_CLASSES.items():
                values[key] = load_style_reference(style_class, key, values[key], load_style)
        except ValueError as error:
            raise ValueError(f"nozzle {self.name!r}: {error}") from None
        return Nozzle(**values)


NOZZLE_KEYS = tuple(field.name for field in fields(NozzleTable))


@dataclass(frozen=True, kw_only=True)
class NozzleLayout:
    """The nozzles of one ship, for `ThrusterList.attach_layout`. Create it with `load`.

    Attributes:
        facing: The direction in which the ship's image points: "up", "right", "down" or "left".
        nozzles: The nozzles in file order. Each has the keys of its `[[nozzles]]` table as attributes.
    """

    facing: Facing = "up"
    nozzles: tuple[Nozzle, ...] = ()

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        """Read a layout file, and the style files that it names.

        Args:
            path: The TOML file. Paths in it are relative to its directory.

        Returns:
            The layout, which any number of ships can share.

        Raises:
            OSError: If `path` cannot be read.
            ValueError: If the layout or one of its style files is invalid. The message names the file, the
                nozzle and the key.
        """
        load_style_once = cast("StyleLoader", cache(_load_style_file))
        try:
            _, facing, tables = parse_layout(read_toml(path), Path(path).parent.resolve())
            return cls(facing=facing, nozzles=tuple(table.load_nozzle(load_style_once) for table in tables))
        except ValueError as error:
            raise ValueError(f"{os.fspath(path)}: {error}") from None


def parse_layout(
    values: Mapping[str, object], directory: Path
) -> tuple[str | Path | None, Facing, list[NozzleTable]]:
    """Validate the keys of a layout file in `directory`, without reading any other file.

    Returns:
        The image (see `parse_image_reference`), the facing, and the nozzle tables.
    """
    _check_keys(values, LAYOUT_KEYS, NOZZLE_KEYS, "move it below a [[nozzles]] line")
    image = parse_image_reference(values["image"], directory) if "image" in values else None
    facing = validate_choice("facing", values.get("facing", "up"), FACINGS)
    raw_tables = values.get("nozzles", [])
    if not (isinstance(raw_tables, list) and all(isinstance(table, dict) for table in raw_tables)):
        raise ValueError("nozzles must be an array of tables: start each nozzle with the line [[nozzles]]")
    if len(raw_tables) > MAX_LAYOUT_NOZZLES:
        raise make_limit_error("the nozzle count", len(raw_tables), "MAX_LAYOUT_NOZZLES", MAX_LAYOUT_NOZZLES)

    tables: dict[str, NozzleTable] = {}
    for index, raw_table in enumerate(raw_tables):
        try:
            _check_keys(raw_table, NOZZLE_KEYS, LAYOUT_KEYS, "move it above the first [[nozzles]] line")
            parsed = {key: parse_nozzle_value(key, value, directory) for key, value in raw_table.items()}
            table = NozzleTable(**{"name": get_default_nozzle_name(index), **parsed})  # type: ignore[arg-type]
            if table.name in tables:
                first_number = list(tables).index(table.name) + 1
                raise ValueError(f"name {table.name!r} is already the name of nozzle {first_number}")
        except ValueError as error:
            name = f" ({raw_table['name']!r})" if isinstance(raw_table.get("name"), str) else ""
            raise ValueError(f"nozzle {index + 1}{name}: {error}") from None
        tables[table.name] = table
    return image, facing, list(tables.values())


def parse_nozzle_value(key: str, value: object, directory: Path) -> object:
    """Validate the TOML value of one of `NOZZLE_KEYS`, and return it as a `NozzleTable` stores it."""
    if key == "name":
        # A decomposed accent would not match the same name typed in the game's code.
        return unicodedata.normalize("NFC", _validate_text(key, value))
    if key in NOZZLE_STYLE_CLASSES:
        return _parse_style_reference(NOZZLE_STYLE_CLASSES[key], key, value, directory)
    return _NOZZLE_VALIDATORS[key](key, value)


def parse_image_reference(value: object, directory: Path) -> str | Path:
    """Return an Arcade resource name such as ":resources:ship.png" unchanged, or else an absolute path."""
    text = _validate_text("image", value)
    return text if text.startswith(":") else _resolve_path(text, directory)


def get_default_nozzle_name(index: int) -> str:
    """Return the name of an unnamed nozzle at the zero-based `index` in its file."""
    return f"nozzle_{index + 1}"


def load_style_reference[StyleT: Style](
    style_class: type[StyleT], key: str, reference: StyleReference, load_style: StyleLoader
) -> StyleT | None:
    """Return the style that `reference` names, or raise a `ValueError` that names `key`."""
    if isinstance(reference, str):
        return None if reference == NO_STYLE else style_class.resolve(key, reference)
    try:
        return cast(StyleT, load_style(style_class, reference))
    except OSError as error:
        raise ValueError(f"{key}: cannot read {reference}: {error.strerror}") from None
    except ValueError as error:
        raise ValueError(f"{key}: {error}") from None


def _parse_style_reference(
    style_class: type[Style], key: str, value: object, directory: Path
) -> StyleReference:
    names = [*style_class.presets, NO_STYLE]
    if isinstance(value, str):
        if value.strip().lower() in names:
            return value.strip().lower()
        if Path(value).suffix:
            return _resolve_path(_validate_text(key, value), directory)
    error = make_value_error(key, f"the path of a style file or one of {', '.join(names)}", value)
    raise ValueError(f"{error}{format_suggestion(str(value), names)}")


def _validate_text(key: str, value: object) -> str:
    """Validate a name or a path, and remove its leading and trailing whitespace."""
    if not (isinstance(value, str) and value.strip()) or _CONTROL_CHARACTER.search(value.strip()):
        raise make_value_error(key, "a non-empty string without control characters", value)
    if "\N{REPLACEMENT CHARACTER}" in value:
        raise ValueError(f"{key} {value!r} is not valid UTF-8: save the file as UTF-8")
    return value.strip()


def _check_keys(
    keys: Collection[str], known_keys: Collection[str], misplaced_keys: Collection[str], misplaced_hint: str
) -> None:
    """Raise `ValueError` for the first unknown key. `misplaced_keys` are valid elsewhere in the file."""
    for key in keys:
        if key in misplaced_keys:
            raise ValueError(f"unknown key {key!r} at this level: {misplaced_hint}")
        if key not in known_keys:
            suggestion = format_suggestion(_KEY_SYNONYMS.get(key, key), known_keys, min_similarity=0.7)
            raise ValueError(f"unknown key {key!r}{suggestion or '; the keys are ' + ', '.join(known_keys)}")


def _resolve_path(text: str, directory: Path) -> Path:
    """Return an absolute path. Backslashes are separators, so that a file written on Windows is portable."""
    return Path(os.path.normpath(directory / text.replace("\\", "/")))


def _load_style_file(style_class: type[Style], path: Path) -> Style:
    return style_class.load(path)
