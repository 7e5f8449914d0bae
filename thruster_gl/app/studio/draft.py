"""The interface through which a document reads, merges and writes a file format."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any, Self

type TomlValues = Mapping[str, Any]


class Draft(ABC):
    """An immutable snapshot of a document's content. A subclass implements one file format.

    Where a method takes `directory`, relative paths in the file are relative to it.
    """

    @property
    @abstractmethod
    def kind(self) -> str:
        """The name of the content type for messages, such as "flame"."""

    @abstractmethod
    def parse_candidates(self, values: TomlValues, directory: Path) -> list[Self]:
        """Return every interpretation of a newer version of this draft's file, or raise `ValueError`."""

    @abstractmethod
    def create_fallback(self, values: TomlValues, directory: Path) -> Self:
        """Return the draft to display for a file that has been invalid since it was opened."""

    @abstractmethod
    def merge_changes(self, remote: Self, ancestor: Self) -> tuple[Self, set[str]]:
        """Do a three-way merge with `remote`.

        Returns:
            The merged draft, and the keys that the two sides changed to different values. Those keys keep
            the values of this draft.
        """

    @abstractmethod
    def copy_values(self, source: Self, keys: Collection[str]) -> Self:
        """Return a copy with the values of `source` for `keys`, which come from `merge_changes`."""

    @abstractmethod
    def update_toml(self, text: str, old_values: TomlValues, saved: Self, directory: Path) -> str:
        """Return `text` with the minimal edits that make it describe this draft.

        Args:
            text: The last valid text of the file, or an empty string.
            old_values: `text` parsed as TOML.
            saved: `text` parsed as a draft.
            directory: The directory of the file that will be written.
        """
