"""Edits TOML text in place, preserving comments, key order, spacing, line endings and the byte order mark."""

import io
import re
from codecs import BOM_UTF8
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import NamedTuple

import tomlkit
from tomlkit.items import Array, Item, Key

_STRING_OR_COMMENT = re.compile(r""""(?:[^"\\\n]|\\.)*"|'[^'\n]*'|(#.*)""")
_TABLE_HEADER = re.compile(r"""\s*\[\[\s*["']?\w+["']?\s*\]\]""")


class TableUpdate(NamedTuple):
    """The new content of one element of an array of tables.

    Attributes:
        old_index: The index that the table has in the old text, or None if it is new.
        values: All of its keys and values.
    """

    old_index: int | None
    values: Mapping[str, object]


class _Section(NamedTuple):
    """The text of one table. `header` includes the blank lines and comments directly above it."""

    header: str
    body: str


def edit_content(content: bytes, edit_text: Callable[[str], str]) -> bytes:
    """Apply a text edit to the bytes of a file, and restore its byte order mark and line endings.

    Args:
        content: The current bytes of the file. Comments may be in any 8-bit encoding.
        edit_text: Receives and returns text in which every line ends with a line feed.
    """
    byte_order_mark = BOM_UTF8 if content.startswith(BOM_UTF8) else b""
    old_text = content.removeprefix(byte_order_mark).decode(errors="surrogateescape")
    old_lines = io.StringIO(old_text, newline="").readlines()
    new_text = edit_text("".join(line.rstrip("\r\n") + "\n" for line in old_lines))
    return byte_order_mark + _restore_line_endings(new_text, old_lines).encode(errors="surrogateescape")


def update_keys(text: str, values: Mapping[str, object], leading_keys: Collection[str] = ()) -> str:
    """Return `text` changed so that it defines exactly `values`.

    A statement whose value is unchanged is kept verbatim. If replacing or removing a statement would
    delete a comment, the old statement is kept as a comment.

    Args:
        text: Key-value statements and comments, without table headers.
        values: The value for each key, as `tomllib` would return it.
        leading_keys: Keys that are inserted before the first statement. Other new keys are appended.
    """
    document = tomlkit.parse(text)
    statements: list[str] = []
    first_key_index = None
    for key, item in document.body:
        if key is None:
            statements.append(item.as_string())
            continue
        if first_key_index is None:
            first_key_index = len(statements)
        statements.append(_update_statement(key, item, values))

    if first_key_index is None:
        first_key_index = len(statements)
    new_values = {name: value for name, value in values.items() if name not in document}
    leading_values = {name: new_values.pop(name) for name in leading_keys if name in new_values}
    statements.insert(first_key_index, tomlkit.dumps(leading_values))
    return "".join(statements) + tomlkit.dumps(new_values)


def update_table_array(
    text: str, values: Mapping[str, object], array_name: str, tables: Sequence[TableUpdate]
) -> str:
    """Return `text` changed so that it defines exactly `values` and one array of tables.

    Each table is edited as by `update_keys`. A removed table that has comments is kept as a comment. An
    array of inline tables is converted to `[[array_name]]` sections if it changes.
    """
    preamble, sections = _split_sections(text)
    table_values = [dict(table.values) for table in tables]
    if not sections and tomlkit.parse(text).unwrap().get(array_name) == table_values:
        return update_keys(text, {**values, array_name: table_values})

    kept_indices = {table.old_index for table in tables}
    removed_indices = deque(index for index in range(len(sections)) if index not in kept_indices)
    parts = [update_keys(preamble, values)]
    for table in tables:
        section = _Section(f"\n[[{array_name}]]\n", "")
        if sections and table.old_index is not None:
            section = sections[table.old_index]
            while removed_indices and removed_indices[0] < table.old_index:
                parts.append(_format_removed_section(sections[removed_indices.popleft()]))
        parts.append(section.header + update_keys(section.body, table.values, leading_keys=["name"]))
    parts += [_format_removed_section(sections[index]) for index in removed_indices]
    return "".join(parts)


def simplify_number(value: object) -> object:
    """Convert a float with no fractional part to an int, so that it is written as `2` and not `2.0`."""
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _split_sections(text: str) -> tuple[str, list[_Section]]:
    """Split `text` into the part before the first `[[table]]`, and the section of each table."""
    headers = [""]
    bodies: list[list[str]] = [[]]
    for line in io.StringIO(text):
        if not _TABLE_HEADER.match(line):
            bodies[-1].append(line)
            continue
        header_lines = [line]
        while bodies[-1] and bodies[-1][-1].lstrip().startswith("#"):
            header_lines.append(bodies[-1].pop())
        while bodies[-1] and bodies[-1][-1].isspace():
            header_lines.append(bodies[-1].pop())
        headers.append("".join(reversed(header_lines)))
        bodies.append([])
    preamble, *sections = (
        _Section(header, "".join(body)) for header, body in zip(headers, bodies, strict=True)
    )
    return preamble.body, sections


def _format_removed_section(section: _Section) -> str:
    text = section.header + section.body
    return _comment_out_lines(text) if _find_comments(text) else ""


def _update_statement(key: Key, item: Item, values: Mapping[str, object]) -> str:
    """Return the text that replaces one key-value statement."""
    old_statement = _format_statement(key, item, item.as_string())
    if key.key not in values:
        new_statement = ""
    elif item.unwrap() == values[key.key]:
        new_statement = old_statement
    else:
        new_statement = _format_statement(key, item, _format_value(item, values[key.key]))
    if _find_comments(new_statement) != _find_comments(old_statement):
        return _comment_out_lines(old_statement) + new_statement
    return new_statement


def _format_statement(key: Key, item: Item, value_text: str) -> str:
    trivia = item.trivia
    assignment = f"{key.as_string()}{key.sep}{value_text}"
    return f"{trivia.indent}{assignment}{trivia.comment_ws}{trivia.comment}{trivia.trail}"


def _format_value(old_item: Item, value: object) -> str:
    """Return `value` as TOML. An array of unchanged length keeps the layout and comments of `old_item`."""
    if not (isinstance(old_item, Array) and isinstance(value, list) and len(old_item) == len(value)):
        return str(tomlkit.item(value).as_string())
    for index, (old_element, new_element) in enumerate(zip(old_item.unwrap(), value, strict=True)):
        if str(old_element).lower() != str(new_element):  # Hexadecimal colors are case-insensitive.
            old_item[index] = new_element
    return old_item.as_string()


def _find_comments(text: str) -> list[str]:
    return [comment for comment in _STRING_OR_COMMENT.findall(text) if comment]


def _comment_out_lines(text: str) -> str:
    return re.sub(r"(?m)^(?=[^#\n])", "# ", text)


def _restore_line_endings(text: str, old_lines: list[str]) -> str:
    """Give each unchanged line its original ending, and each new line the most common ending."""
    endings_by_line: defaultdict[str, deque[str]] = defaultdict(deque)
    ending_counts = Counter[str]()
    for old_line in old_lines:
        line = old_line.rstrip("\r\n")
        if ending := old_line.removeprefix(line):
            endings_by_line[line].append(ending)
            ending_counts[ending] += 1
    default_ending = max(ending_counts, key=ending_counts.__getitem__, default="\n")

    new_lines = []
    for line in text.split("\n")[:-1]:
        endings = endings_by_line[line]
        new_lines.append(line + (endings.popleft() if endings else default_ending))
    has_final_newline = not old_lines or old_lines[-1].endswith(("\r", "\n"))
    new_text = "".join(new_lines)
    return new_text if has_final_newline else new_text.rstrip("\r\n")
