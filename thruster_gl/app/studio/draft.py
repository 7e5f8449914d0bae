"""The interface through which a document reads and writes a file format."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, Protocol, Self

type TomlValues = Mapping[str, Any]


class Draft(Protocol):
    """An immutable snapshot of a document's content. Paths in a file are relative to `directory`."""

    @property
    def kind(self) -> str:
        """The name of the content type, such as "flame" or "layout"."""

    def parse_candidates(self, values: TomlValues, directory: Path) -> list[Self]:
        """Return every interpretation of a newer version of this draft's file, or raise `ValueError`."""

    def create_fallback(self, values: TomlValues, directory: Path) -> Self:
        """Return the draft to display for a file that has been invalid since it was opened."""

    def encode(self, old_values: TomlValues, saved: Self, directory: Path) -> dict[str, object]:
        """Return the values for `update_toml`. Those that are unchanged keep the notation of `old_values`.

        `old_values` are those of the last valid file, or empty, and `saved` is that file as a draft.
        """
