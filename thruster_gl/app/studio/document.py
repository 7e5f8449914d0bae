"""The open file: its undo stack, saving, and reloading after external changes. It needs no window."""

import re
import time
from pathlib import Path
from typing import Any, Self

from thruster_gl.app.atomic_write import write_atomically
from thruster_gl.app.file_watcher import FileWatcher, read_file_content
from thruster_gl.app.studio.assets import Clock
from thruster_gl.app.studio.layout_draft import LayoutDraft, has_layout_keys
from thruster_gl.app.studio.style_draft import StyleDraft
from thruster_gl.app.studio.toml_writer import TomlValues, update_toml
from thruster_gl.config.toml_file import parse_toml

TOML_SUFFIX = ".toml"

_CONTROL_BYTE = re.compile(rb"[\x00-\x08\x0e-\x19]")


class UndoStack[StateT]:
    """Undo and redo of immutable states.

    Attributes:
        current: The latest state. Any number of assignments, such as those of one mouse drag, become a
            single undo step at the next `commit`.
    """

    def __init__(self, initial_state: StateT) -> None:
        self.current = initial_state
        self._undo_states = [initial_state]
        self._redo_states: list[StateT] = []

    @property
    def committed(self) -> StateT:
        """The state before the edit that is in progress."""
        return self._undo_states[-1]

    @property
    def can_undo(self) -> bool:
        """Whether `undo` would change `current`."""
        return len(self._undo_states) > 1 or self.current != self.committed

    @property
    def can_redo(self) -> bool:
        """Whether `redo` would change `current`."""
        return bool(self._redo_states) and self.current == self.committed

    def commit(self) -> None:
        """End the edit that is in progress, if there is one."""
        if self.current != self.committed:
            self._undo_states.append(self.current)
            self._redo_states.clear()

    def push(self, state: StateT) -> None:
        """Change to `state` as an undo step of its own."""
        self.commit()
        self.current = state
        self.commit()

    def undo(self) -> None:
        """Revert the latest step."""
        if self.can_undo:
            self.commit()
            self._redo_states.append(self._undo_states.pop())
            self.current = self.committed

    def redo(self) -> None:
        """Apply the latest reverted step again."""
        if self.can_redo:
            self._undo_states.append(self._redo_states.pop())
            self.current = self.committed


class Document[DraftT: (LayoutDraft, StyleDraft)]:
    """A draft and its file, which other programs may change while it is open.

    A draft is an immutable snapshot of the content, which parses and encodes its own file format.
    A reload or an undo can change the class of the draft. `DraftT` holds for as long as `draft.kind` does.

    Attributes:
        undo_stack: The edit history.
        saved_draft: The last valid content of the file, or the initial draft if there has been none.
        parse_error: The reason why the file is currently invalid, or None.
        has_conflict: Whether the file has changed while there were unsaved changes. See `resolve_conflict`.
        candidate_drafts: The interpretations of a file whose kind is ambiguous. See `reset_draft`.
        revision: The number of times that the file has changed the draft.
    """

    def __init__(self, draft: DraftT, clock: Clock = time.monotonic) -> None:
        self.undo_stack: UndoStack[DraftT] = UndoStack(draft)
        self.saved_draft: DraftT = draft
        self.parse_error: str | None = None
        self.has_conflict = False
        self.candidate_drafts: list[DraftT] = []
        self.revision = 0
        self._valid_content: bytes | None = None
        self._watcher: FileWatcher | None = None
        self._clock = clock

    @classmethod
    def open(cls, path: Path, default_draft: DraftT, clock: Clock = time.monotonic) -> Self:
        """Open `path`. If it does not exist, start from `default_draft`; the first save creates the file.

        Raises:
            OSError: If the file cannot be read.
            ValueError: If `path` is not a regular file, or its directory does not exist.
        """
        if path.exists():
            if not path.is_file():
                raise ValueError(f"{path} is not a regular file")
            path.open("rb").close()  # Raises the operating system's error for an unreadable file.
        elif not path.parent.is_dir():
            raise ValueError(f"{path}: the directory {path.parent} does not exist")
        document = cls(default_draft, clock)
        document._watch_file(path)
        return document

    @property
    def draft(self) -> DraftT:
        """The current content, including unsaved changes."""
        return self.undo_stack.current

    @property
    def path(self) -> Path | None:
        """The path of the file, or None for an untitled document."""
        return self._watcher.path if self._watcher else None

    @property
    def directory(self) -> Path:
        """The absolute directory of the file, or the working directory for an untitled document."""
        return (self.path.parent if self.path else Path()).resolve()

    @property
    def name(self) -> str:
        """The name to display."""
        return self.path.name if self.path else f"Untitled {self.draft.kind}"

    @property
    def is_new(self) -> bool:
        """Whether the file is empty or has not been created yet."""
        return not self._valid_content and not self.parse_error

    @property
    def is_file_missing(self) -> bool:
        """Whether the file has been deleted, moved or made unreadable since it was loaded."""
        return self._valid_content is not None and self._watcher is not None and self._watcher.content is None

    @property
    def has_unsaved_changes(self) -> bool:
        """Whether closing the document would lose data."""
        return self.draft != self.saved_draft or self.is_file_missing

    def poll_file(self) -> None:
        """Load an external change once the file is stable. Call this every frame."""
        if self._watcher and self._watcher.poll():
            self._load_content(self._watcher.content)

    def sync_with_file(self) -> None:
        """Load any external change immediately. Call this before `save`, and handle errors and conflicts."""
        if self._watcher and read_file_content(self._watcher.path) != self._watcher.content:
            self._watch_file(self._watcher.path)

    def resolve_conflict(self, should_reload: bool) -> None:
        """Continue with the file's version or with the unsaved one. One undo then restores the other."""
        versions = [self.draft, self.saved_draft]
        for draft in versions if should_reload else reversed(versions):
            self.undo_stack.push(draft)
        self.has_conflict = False
        self.revision += 1

    def reset_draft(self, draft: DraftT) -> None:
        """Use `draft` as the interpretation of the file, and clear the undo stack."""
        self.saved_draft = draft
        self.candidate_drafts = []
        self.undo_stack = UndoStack(draft)
        self.revision += 1

    def save(self, path: Path) -> None:
        """Write the draft to `path`, with the comments of the current file, and watch `path` from now on.

        If this raises `OSError` or `ValueError`, neither the document nor any file has changed.
        """
        validate_save_path(path)
        directory = path.parent.resolve()
        content = self.encode_draft(directory)
        if self.draft.parse_candidates(parse_toml(content), directory) != [self.draft]:
            raise ValueError(
                f"cannot write {path}: the edited TOML would not load as the current {self.draft.kind}"
            )
        with write_atomically(path) as file:
            file.write(content)
        self._watcher = FileWatcher(path, self._clock)
        self._watcher.content = content  # An external save directly after this one must count as a change.
        self._valid_content = content
        self.saved_draft = self.draft
        self.parse_error = None
        self.has_conflict = False

    def encode_draft(self, directory: Path) -> bytes:
        """Return the content that `save` writes to a file in `directory`."""
        old_content = self._valid_content or b""
        return update_toml(
            old_content, self.draft.encode(parse_toml(old_content), self.saved_draft, directory)
        )

    def _watch_file(self, path: Path) -> None:
        self._watcher = FileWatcher(path, self._clock)
        self._load_content(self._watcher.content)

    def _load_content(self, content: bytes | None) -> None:
        """Parse a new version of the file. Show it, unless it is invalid or there are unsaved changes."""
        self.parse_error = None
        if content is None:
            return
        is_first_load = self._valid_content is None and not self.has_unsaved_changes
        parser: Any = self.saved_draft
        values: TomlValues = {}
        try:
            values = parse_toml(content)
            if has_layout_keys(values) and parser.kind != LayoutDraft.kind:
                parser = LayoutDraft()
            candidates = parser.parse_candidates(values, self.directory)
        except ValueError as error:
            self.parse_error = str(error)
            if is_first_load and values:
                self.reset_draft(parser.create_fallback(values, self.directory))
            return
        file_draft = next((draft for draft in candidates if draft.kind == parser.kind), candidates[0])
        if is_first_load:
            self.reset_draft(file_draft)
        elif self.draft in (self.saved_draft, file_draft):
            self.undo_stack.push(file_draft)
            self.has_conflict = False
            self.revision += 1
        elif file_draft != self.saved_draft:
            self.has_conflict = True
        self.candidate_drafts = candidates if is_first_load and values and len(candidates) > 1 else []
        self.saved_draft = file_draft
        self._valid_content = content


def validate_save_path(path: Path) -> None:
    """Raise `ValueError` unless `path` is a `.toml` file that does not exist yet, or that contains text."""
    if path.suffix.lower() != TOML_SUFFIX:
        raise ValueError(f"cannot write {path}: the file name must end with {TOML_SUFFIX}")
    content = read_file_content(path)
    if content is None and path.is_file():
        raise ValueError(f"cannot write {path}: the existing file is unreadable")
    if content and _CONTROL_BYTE.search(content):
        raise ValueError(f"cannot write {path}: the existing file is not UTF-8 text")
