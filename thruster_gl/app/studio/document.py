"""The open file: its undo stack, saving, and merging of external changes. It needs no window."""

import re
import time
from pathlib import Path
from typing import Self

from thruster_gl.app.atomic_write import write_atomically
from thruster_gl.app.file_watcher import FileWatcher, read_file_content
from thruster_gl.app.studio.assets import Clock
from thruster_gl.app.studio.draft import Draft, TomlValues
from thruster_gl.app.studio.layout_draft import LayoutDraft, has_layout_keys
from thruster_gl.app.studio.toml_writer import edit_content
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


class Document:
    """A draft and its file, which other programs may change while it is open.

    Attributes:
        undo_stack: The edit history.
        saved_draft: The last valid content of the file, or the initial draft if there has been none.
        parse_error: The reason why the file is currently invalid, or None.
        conflicting_keys: Keys that have one unsaved value here and another new value in the file. See
            `resolve_conflicts`.
        candidate_drafts: The interpretations of a file whose kind is ambiguous. See `reset_draft`.
        revision: The number of times that the file has changed the draft.
    """

    def __init__(self, draft: Draft, clock: Clock = time.monotonic) -> None:
        self.undo_stack = UndoStack(draft)
        self.saved_draft = draft
        self.parse_error: str | None = None
        self.conflicting_keys: set[str] = set()
        self.candidate_drafts: list[Draft] = []
        self.revision = 0
        self._valid_content: bytes | None = None
        self._watcher: FileWatcher | None = None
        self._clock = clock

    @classmethod
    def open(cls, path: Path, default_draft: Draft, clock: Clock = time.monotonic) -> Self:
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
        document.undo_stack = UndoStack(document.draft)
        return document

    @property
    def draft(self) -> Draft:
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
        """Merge an external change once the file is stable. Call this every frame."""
        if self._watcher and self._watcher.poll():
            self._load_content(self._watcher.content)

    def sync_with_file(self) -> None:
        """Merge any external change immediately. Call this before `save`, and handle errors and conflicts."""
        if self._watcher and read_file_content(self._watcher.path) != self._watcher.content:
            self._watch_file(self._watcher.path)

    def resolve_conflicts(self, keep_local: bool) -> None:
        """Resolve `conflicting_keys` with the unsaved values if `keep_local` is true, or with the file's."""
        if not keep_local:
            self.undo_stack.push(self.draft.copy_values(self.saved_draft, self.conflicting_keys))
        self.conflicting_keys = set()

    def reset_draft(self, draft: Draft) -> None:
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
        old_content = self._valid_content or b""
        old_values = parse_toml(old_content)
        directory = path.parent.resolve()
        content = edit_content(
            old_content, lambda text: self.draft.update_toml(text, old_values, self.saved_draft, directory)
        )
        if not self._matches_draft(content, directory):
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
        self.conflicting_keys = set()

    def format_draft(self) -> str:
        """Return the draft as the text of a new file."""
        return self.draft.update_toml("", {}, self.saved_draft, self.directory)

    def _matches_draft(self, content: bytes, directory: Path) -> bool:
        """Return whether the current draft is the only interpretation of `content`."""
        try:
            return self.draft.parse_candidates(parse_toml(content), directory) == [self.draft]
        except ValueError:
            return False

    def _watch_file(self, path: Path) -> None:
        self._watcher = FileWatcher(path, self._clock)
        self._load_content(self._watcher.content)

    def _load_content(self, content: bytes | None) -> None:
        """Parse a new version of the file, and merge it into the draft or record its error."""
        self.parse_error = None
        if content is None:
            return
        is_first_load = self._valid_content is None and not self.has_unsaved_changes
        values: TomlValues = {}
        try:
            values = parse_toml(content)
            if has_layout_keys(values) and not (
                self.has_unsaved_changes or isinstance(self.draft, LayoutDraft)
            ):
                self.reset_draft(LayoutDraft())  # Drafts of different classes cannot be merged.
                self._valid_content = None
                is_first_load = True
            candidates = self.saved_draft.parse_candidates(values, self.directory)
        except ValueError as error:
            self.parse_error = str(error)
            if is_first_load:
                self.reset_draft(self.draft.create_fallback(values, self.directory) if values else self.draft)
            return
        is_ambiguous = is_first_load and bool(values) and len(candidates) > 1
        self.candidate_drafts = candidates if is_ambiguous else []
        same_kind_candidates = [draft for draft in candidates if draft.kind == self.saved_draft.kind]
        self._merge_remote_draft((same_kind_candidates or candidates)[0])
        self._valid_content = content
        if is_first_load and isinstance(self.draft, LayoutDraft):
            self.undo_stack = UndoStack(self.draft)

    def _merge_remote_draft(self, remote: Draft) -> None:
        """Merge the file's new content into the draft as one undo step, and update `conflicting_keys`."""
        merged = remote
        if self.draft != self.saved_draft:
            merged, new_conflicts = self.draft.merge_changes(remote, self.saved_draft)
            self.conflicting_keys |= new_conflicts
        if merged != self.draft:
            self.revision += 1
        self.undo_stack.push(merged)
        self.saved_draft = remote
        self.conflicting_keys = {
            key for key in self.conflicting_keys if merged.copy_values(remote, [key]) != merged
        }


def validate_save_path(path: Path) -> None:
    """Raise `ValueError` unless `path` is a `.toml` file that does not exist yet, or that contains text."""
    if path.suffix.lower() != TOML_SUFFIX:
        raise ValueError(f"cannot write {path}: the file name must end with {TOML_SUFFIX}")
    content = read_file_content(path)
    if content is None and path.is_file():
        raise ValueError(f"cannot write {path}: the existing file is unreadable")
    if content and _CONTROL_BYTE.search(content):
        raise ValueError(f"cannot write {path}: the existing file is not UTF-8 text")
