"""Writes values into an existing TOML file with tomlkit, and keeps its comments, key order and encoding."""

import os
import re
from codecs import BOM_UTF8
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from difflib import SequenceMatcher
from pathlib import Path
from typing import Any, NamedTuple

import tomlkit
from tomlkit.container import Container
from tomlkit.items import AoT, Array, Comment, Null, Whitespace

type TomlValues = Mapping[str, Any]

_LINE_ENDING = re.compile(r"\r\n?|\n")
_STRING_OR_COMMENT = re.compile(r""""(?:[^"\\\n]|\\.)*"|'[^'\n]*'|(#.*)""")


class TableArray(NamedTuple):
    """The value of an array of tables.

    Attributes:
        tables: The keys and values of each table.
        old_indices: The index that each table has in the old file, or None if it is new.
    """

    tables: list[dict[str, object]]
    old_indices: list[int | None]


def update_toml(content: bytes, values: Mapping[str, object]) -> bytes:
    """Return the file `content`, changed so that it defines exactly `values`.

    A line whose comment would be deleted is kept as a comment. Comments may be in any 8-bit encoding.
    """
    byte_order_mark = BOM_UTF8 if content.startswith(BOM_UTF8) else b""
    raw_text = content.removeprefix(byte_order_mark).decode(errors="surrogateescape")
    old_text = _LINE_ENDING.sub("\n", raw_text)
    document = tomlkit.parse(old_text.removesuffix("\n") + "\n" if old_text else "")
    _attach_headings(document)
    _update_container(document, values)
    line_ending = next(iter(_LINE_ENDING.findall(raw_text)), "\n")
    new_text = line_ending.join([*_restore_comments(old_text, document.as_string()), ""])
    return byte_order_mark + new_text.encode(errors="surrogateescape")


def encode_value(value: object, directory: Path) -> Any:
    """Convert a validated value to its TOML form, for a file in `directory`."""
    match value:
        case Path():
            with suppress(ValueError):  # On Windows, a path on another drive has no relative form.
                value = Path(os.path.relpath(value, directory))
            return value.as_posix()
        case (int(red), int(green), int(blue)):  # The numbers of every other sequence are floats.
            return f"#{red:02x}{green:02x}{blue:02x}"
        case tuple() | None:
            return [encode_value(element, directory) for element in value or ()]
        case float() if value.is_integer():
            return int(value)
    return value


def _update_container(container: Container, values: Mapping[str, object]) -> None:
    for key in container.keys() - values.keys():
        del container[key]
    old_values = container.unwrap()
    for key, value in values.items():
        old_value = old_values.get(key)
        if isinstance(value, TableArray):
            if value.tables != (old_value or []):
                _update_table_array(container, key, value)
        elif isinstance(value, list) and isinstance(old_value, list) and len(value) == len(old_value):
            _update_array(container[key], value)
        elif value != old_value:
            container[key] = value


def _update_array(array: Array, elements: list[object]) -> None:
    """Replace only the elements that differ, which keeps the array's line breaks and comments."""
    for index, element in enumerate(elements):
        if str(array.unwrap()[index]).lower() != str(element).lower():  # Hexadecimal colors ignore case.
            array[index] = element


def _update_table_array(container: Container, key: str, array: TableArray) -> None:
    """Replace `container[key]`, which must be the last key. Inline tables become `[[key]]` sections."""
    old_array = container.pop(key, None)
    old_tables = old_array.body if isinstance(old_array, AoT) else []
    tables = []
    for values, old_index in zip(array.tables, array.old_indices, strict=True):
        table = tomlkit.table() if old_index is None or not old_tables else old_tables[old_index]
        _update_container(table.value, values)
        tables.append(table)
    if tables:
        container[key] = AoT(tables)


def _attach_headings(document: Container) -> None:
    """Attach the comments directly above each `[[table]]` to it. tomlkit leaves them in the previous one."""
    tables = [table for item in document.values() if isinstance(item, AoT) for table in item.body]
    bodies = [document.body, *(table.value.body for table in tables)]
    for body, table in zip(bodies, tables, strict=False):
        index = len(body) - (2 if body is document.body else 1)  # The document ends with the array itself.
        for item_type in (Comment, Whitespace):
            while index >= 0 and isinstance(body[index][1], item_type):
                table.trivia.indent = body[index][1].as_string() + table.trivia.indent
                body[index] = (None, Null())
                index -= 1


def _restore_comments(old_text: str, new_text: str) -> list[str]:
    """Return the lines of `new_text`, and as comments the lines of `old_text` whose comments it lacks."""
    lost_comments = Counter(_find_comments(old_text)) - Counter(_find_comments(new_text))
    old_lines, new_lines = (text.removesuffix("\n").split("\n") for text in (old_text, new_text))
    lines = []
    opcodes = SequenceMatcher(None, old_lines, new_lines, autojunk=False).get_opcodes()
    for tag, old_start, old_end, new_start, new_end in opcodes:
        for line in old_lines[old_start:old_end] if tag != "equal" else []:
            if any(lost_comments[comment] for comment in _find_comments(line)):
                lost_comments.subtract(_find_comments(line))
                lines.append(line if line.lstrip().startswith("#") else f"# {line}")
        lines += new_lines[new_start:new_end]
    return lines


def _find_comments(text: str) -> list[str]:
    return [comment.rstrip() for comment in _STRING_OR_COMMENT.findall(text) if comment]
