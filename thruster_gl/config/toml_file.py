"""Reading of TOML files, with error messages that explain common syntax errors."""

import io
import os
import re
import tomllib
import unicodedata

from thruster_gl.limits import MAX_STYLE_FILE_BYTES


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
    # A byte that is not UTF-8 is harmless in a comment. In a key or a value, validation rejects it.
    text = io.TextIOWrapper(io.BytesIO(content), encoding="utf-8-sig", errors="replace").read()
    try:
        return tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise ValueError(f"not valid TOML in UTF-8: {error}{_get_syntax_hint(text, str(error))}") from None


def _get_syntax_hint(text: str, error_message: str) -> str:
    """Return advice to append to a TOML parser's `error_message`, or an empty string."""
    if location := re.search(r"line (\d+), column (\d+)", error_message):
        line = text.split("\n")[int(location[1]) - 1]
        character = line[int(location[2]) - 1 :][:1]
        # Text pasted from a web page has spaces, quotes and dashes that only look like ASCII.
        if not character.isascii() and character != "\N{REPLACEMENT CHARACTER}":
            name = unicodedata.name(character, "character").lower()
            return f"; that is a {name} (U+{ord(character):04X}): replace it with the ASCII character"
        if "Invalid statement" in error_message:
            return f"; remove {line[:40]!r}, or put # before it"
    return '; a name or "#rrggbb" needs quotes' if "Invalid value" in error_message else ""
