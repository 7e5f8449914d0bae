"""Reading of TOML files, with error messages that explain common syntax errors."""

import io
import os
import re
import tomllib
import unicodedata

from thruster_gl.limits import MAX_STYLE_FILE_BYTES

_BACKSLASH_HINT = "in double quotes, a backslash starts an escape sequence: use / in a path, or single quotes"
_MAX_HINT_LINE_LENGTH = 200  # Some patterns take quadratic time.
_CONTROL_CHARACTER = re.compile(r"[\x00-\x1f]")
_STRING_OR_COMMENT = re.compile(r"""'[^']*'|"[^"]*"|#.*""")

# The first pattern that matches a line with a syntax error, without its strings and comment, gives the hint.
_HINTS_BY_PATTERN = {
    r"^\s*\w+\s*:": "write = between a key and its value, not a colon",
    r"(?<!\w)\.\d|\d\.(?!\w)": "a number needs a digit on both sides of its decimal point, as in 0.5 or 1.0",
    r"=.*\(": "write a list in square brackets, not in parentheses",
    r"=\s*[-+]?[\d.]+,": "write a decimal point, not a comma, and write a list in square brackets",
    r"=.*(?<![\w.])0\d": "a number cannot have a leading zero",
    r"=\s*[-+]?[\d.]+\s*[a-z%/*]": "write a plain number, with no unit or arithmetic",
    r"=\s*(True|False|TRUE|FALSE)\b": "write true or false in lowercase",
    r"=\s*(None|null|nil)\b": "TOML has no null value: remove the key",
    r"=.*(?<![\w.])[A-Za-z:]": 'a name, a path or "#rrggbb" needs quotes',
    r"=\s*\[?$": 'a value is missing; "#rrggbb" needs quotes, because # starts a comment',
}


def read_toml(path: str | os.PathLike[str]) -> dict[str, object]:
    """Read the file at `path` and parse it with `parse_toml`."""
    with open(path, "rb") as file:
        return parse_toml(file.read(MAX_STYLE_FILE_BYTES + 1))


def parse_toml(content: bytes) -> dict[str, object]:
    """Parse a UTF-8 TOML document, or raise `ValueError`."""
    if len(content) > MAX_STYLE_FILE_BYTES:
        raise ValueError(
            f"the file size exceeds limits.MAX_STYLE_FILE_BYTES ({MAX_STYLE_FILE_BYTES:,} bytes)"
        )
    if b"\0" in content[:8]:  # Both encodings have a zero byte in each ASCII character.
        raise ValueError("the file is binary, or is encoded as UTF-16 or UTF-32: save it as text in UTF-8")
    # A byte that is not UTF-8 is harmless in a comment. In a key or a value, validation rejects it.
    text = io.TextIOWrapper(io.BytesIO(content), encoding="utf-8-sig", errors="replace").read()
    try:
        values = tomllib.loads(text)
        _check_escape_sequences("", values)
    except tomllib.TOMLDecodeError as error:
        hint = _get_syntax_hint(text.split("\n")[error.lineno - 1], error)
        raise ValueError(f"not valid TOML: {error}{hint and '; '}{hint}") from None
    except RecursionError:
        raise ValueError("not valid TOML: the values are nested too deeply") from None
    return values


def _check_escape_sequences(key: str, value: object) -> None:
    """Reject a string in which a Windows path's backslash has become a control character."""
    if isinstance(value, dict | list):
        for item_key, item in value.items() if isinstance(value, dict) else ((key, item) for item in value):
            _check_escape_sequences(item_key, item)
    elif isinstance(value, str) and _CONTROL_CHARACTER.search(value.strip(" \t\r\n")):
        raise ValueError(f"{key} reads as {value!r}; {_BACKSLASH_HINT}")


def _get_syntax_hint(line: str, error: tomllib.TOMLDecodeError) -> str:
    """Return the likely cause of the `error` in `line`, or an empty string."""
    character = line[error.colno - 1 : error.colno]
    # Text pasted from a web page has spaces, quotes and dashes that only look like ASCII.
    if not character.isascii() and character != "\N{REPLACEMENT CHARACTER}":
        name = unicodedata.name(character, "character").lower()
        return f"that is a {name} (U+{ord(character):04X}): replace it with the ASCII character"
    if "Invalid statement" in error.msg:
        return f"remove {line[:40]!r}, or put # before it"
    line = line[:_MAX_HINT_LINE_LENGTH]
    if re.match(r'[^#]*"[^"]*\\', line):
        return _BACKSLASH_HINT
    if error.msg.startswith("Cannot"):
        return "the key is given twice"
    code = _STRING_OR_COMMENT.sub(lambda match: "" if match[0][0] == "#" else '""', line)
    return next((hint for pattern, hint in _HINTS_BY_PATTERN.items() if re.search(pattern, code)), "")
