"""The file commands of the studio, and the prompts that prevent data loss. It needs no window."""

import os
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from thruster_gl.app.studio.assets import (
    IMAGE_SUFFIXES,
    RESOURCE_PREFIX,
    find_sibling_image,
    is_image_path,
    load_image,
    resolve_image_path,
)
from thruster_gl.app.studio.document import TOML_SUFFIX, Document, validate_save_path
from thruster_gl.app.studio.layout_draft import LayoutDraft
from thruster_gl.app.studio.style_draft import DEFAULT_DRAFT, StyleDraft
from thruster_gl.config.base import STYLE_CLASSES
from thruster_gl.core.validation import format_suggestion, make_value_error

type Action = Callable[[], object]

CANCEL = "Cancel"


def do_nothing() -> None:
    """Serve as the action of a choice that only closes its prompt."""


class Prompt(NamedTuple):
    """A modal question.

    Attributes:
        title: The title of the dialog.
        message: The text of the dialog.
        choices: The action for each button label. The first is the default, and never loses data.
    """

    title: str
    message: str
    choices: dict[str, Action]


class FileRequest(NamedTuple):
    """A request that the window show a file dialog.

    Attributes:
        title: The title of the dialog.
        suffixes: The suffixes of the files to list. The first is appended to a new name that has none.
        on_select: Receives the path, unless the dialog is canceled.
        default_name: The initial file name for a file to write. Empty to select an existing file.
    """

    title: str
    suffixes: tuple[str, ...]
    on_select: Callable[[Path], object]
    default_name: str = ""

    @property
    def is_save(self) -> bool:
        """Whether the file is to be written."""
        return bool(self.default_name)


def open_document(name_or_path: str | None) -> Document[Any]:
    """Create the document for a preset name, a `.toml` file, an image, a `:resources:` name or None."""
    if name_or_path is None:
        return Document(DEFAULT_DRAFT)
    path = Path(name_or_path)
    if is_image_path(path) or name_or_path.startswith(RESOURCE_PREFIX):
        return _open_layout_for_image(_validate_image(path))
    if not path.is_file() and (presets := StyleDraft.find_candidates({"base": name_or_path})):
        return Document(presets[0])
    if not path.exists() and path.suffix.lower() != TOML_SUFFIX:
        preset_names = [name for style_class in STYLE_CLASSES for name in style_class.presets]
        error = make_value_error("FILE", f"a preset name, a {TOML_SUFFIX} file or an image", name_or_path)
        raise ValueError(f"{error}{format_suggestion(name_or_path, preset_names)}")
    return Document.open(path, DEFAULT_DRAFT)


def _validate_image(path: Path) -> str | Path:
    """Check that an image loads, and return its `:resources:` name or its absolute path."""
    is_resource = str(path).startswith(RESOURCE_PREFIX)
    image = path.as_posix() if is_resource else path.parent.resolve() / path.name
    load_image(resolve_image_path(image))
    return image


def _open_layout_for_image(image: str | Path) -> Document[LayoutDraft]:
    """Open the layout with the image's stem: beside it or, for a resource, in the working directory."""
    layout_path = (image if isinstance(image, Path) else Path(Path(image).name)).with_suffix(TOML_SUFFIX)
    document = Document.open(layout_path, LayoutDraft(image))
    draft = document.draft
    if (draft.image or find_sibling_image(layout_path)) != image and not document.parse_error:
        document.undo_stack.push(replace(draft, image=image))
    return document


class Session:
    """The state of the studio that is independent of its window.

    Attributes:
        document: The open document.
        file_request: The file dialog that the window must show next, or None.
        should_quit: Whether the user has confirmed that the studio may exit.
    """

    def __init__(self, document: Document[Any]) -> None:
        self.document = document
        self.file_request: FileRequest | None = None
        self.should_quit = False
        self._command_prompt: Prompt | None = None

    @property
    def prompt(self) -> Prompt | None:
        """The prompt that must be answered before any other input, or None."""
        document = self.document
        if document.candidate_drafts:
            return Prompt(
                "Select the style type",
                f"{document.name} has no base key, and its keys are valid for more than one style type.",
                {
                    draft.kind.capitalize(): partial(document.reset_draft, draft)
                    for draft in document.candidate_drafts
                },
            )
        if document.has_conflict:
            return Prompt(
                "File changed on disk",
                f"{document.name} was changed by another program, and you have unsaved changes. "
                "Whichever version you choose, Undo restores the other.",
                {
                    "Keep my changes": partial(document.resolve_conflict, should_reload=False),
                    "Reload": partial(document.resolve_conflict, should_reload=True),
                },
            )
        return self._command_prompt

    def show_prompt(self, title: str, message: str, choices: dict[str, Action]) -> None:
        """Open a prompt with `choices` and a Cancel button."""
        self._command_prompt = Prompt(title, message, choices | {CANCEL: do_nothing})

    def answer_prompt(self, choice: str) -> None:
        """Close the current prompt, and run the action of the button labeled `choice`."""
        if prompt := self.prompt:
            if prompt is self._command_prompt:
                self._command_prompt = None
            prompt.choices[choice]()

    def change_base(self, preset: StyleDraft) -> None:
        """Change the base preset of the open style. If it has overrides, ask whether to keep them."""
        draft = self.document.draft
        push_draft = self.document.undo_stack.push
        if not draft.overrides:
            push_draft(preset)
            return
        self.show_prompt(
            f"Change base to {preset.base}",
            f"These fields differ from {draft.base}: {', '.join(draft.overrides)}.",
            {
                "Keep changes": partial(push_draft, preset.replace_fields(draft.overrides)),
                "Discard changes": partial(push_draft, preset),
            },
        )

    def create_style(self, preset: StyleDraft) -> None:
        """Replace the document with a new style. If the current file is missing or empty, keep its path."""

        def replace_document() -> None:
            path = self.document.path
            is_new_style = self.document.is_new and self.document.draft.kind != LayoutDraft.kind
            if path and is_new_style and path.parent.is_dir():
                self.document = Document.open(path, preset)
                self.document.undo_stack.push(preset)  # An empty file loads as the default preset.
            else:
                self.document = Document(preset)

        self._confirm_close(replace_document)

    def open_file(self, images_only: bool = False) -> None:
        """Replace the document with a file that the user selects. An image opens its nozzle layout."""
        title = (
            "Select the ship's image" if images_only else "Open a style, a nozzle layout or a ship's image"
        )
        suffixes = IMAGE_SUFFIXES if images_only else (TOML_SUFFIX, *IMAGE_SUFFIXES)
        self._confirm_close(partial(self._request_file, title, suffixes, self._open_path))

    def request_image(self, title: str, on_select: Callable[[str | Path], object]) -> None:
        """Let the user select an image. If it loads, `on_select` receives its path or `:resources:` name."""
        self._request_file(title, IMAGE_SUFFIXES, lambda path: on_select(_validate_image(path)))

    def request_quit(self) -> None:
        """Set `should_quit` once the user has saved or discarded any unsaved changes."""
        self._confirm_close(partial(setattr, self, "should_quit", True))

    def save_file(self, on_saved: Action = do_nothing) -> None:
        """Save the document to its own file, and then call `on_saved`."""
        if self.document.path:
            self._save_to_path(self.document.path, on_saved)
        else:
            self.save_file_as(on_saved)

    def save_file_as(self, on_saved: Action = do_nothing) -> None:
        """Save the document to a path that the user selects, and then call `on_saved`."""
        document = self.document
        default_name = f"{document.path.stem if document.path else document.draft.kind}{TOML_SUFFIX}"
        on_select = partial(self._save_to_path, on_saved=on_saved)
        self.file_request = FileRequest("Save as", (TOML_SUFFIX,), on_select, default_name)

    def _confirm_close(self, on_confirmed: Action) -> None:
        """Call `on_confirmed` once the document has no unsaved changes, or the user has discarded them."""
        document = self.document
        document.sync_with_file()
        if not document.has_unsaved_changes:
            on_confirmed()
            return
        reason = "no longer exists on disk" if document.is_file_missing else "has unsaved changes"
        self.show_prompt(
            "Save changes?",
            f"{document.name} {reason}.",
            {"Save": partial(self.save_file, on_confirmed), "Don't save": on_confirmed},
        )

    def _request_file(
        self, title: str, suffixes: tuple[str, ...], open_path: Callable[[Path], object]
    ) -> None:
        """Let the user select an existing file, and report the error if `open_path` cannot read it."""

        def select_path(path: Path) -> None:
            try:
                open_path(path)
            except (OSError, ValueError) as error:
                self.show_prompt("Open failed", str(error), {})

        self.file_request = FileRequest(title, suffixes, select_path)

    def _open_path(self, path: Path) -> None:
        if not is_image_path(path):
            path.stat()  # open_document would accept a missing file.
        self.document = open_document(str(path))

    def _save_to_path(self, path: Path, on_saved: Action, confirmed_warning: str | None = None) -> None:
        """Write `path`, unless that needs a decision. The user has accepted `confirmed_warning`."""
        document = self.document
        document.sync_with_file()
        is_own_file = document.path and os.path.realpath(document.path) == os.path.realpath(path)
        warning = None
        if is_own_file and document.parse_error:
            warning = f"{document.name} is invalid, and its latest edits will be lost: {document.parse_error}"
        elif not is_own_file and os.path.lexists(path):
            warning = f"{path.name} already exists in {path.parent}."
        retry = partial(self._save_to_path, path, on_saved, warning)
        choices: dict[str, Action] = {"Save as...": partial(self.save_file_as, on_saved)}
        try:
            validate_save_path(path)
            if warning and warning != confirmed_warning:
                self.show_prompt("Overwrite the file?", warning, choices | {"Overwrite": retry})
            elif self.prompt:  # The document's own prompt takes priority, so this one appears after it.
                self.show_prompt("Save now?", f"{document.name} has not been saved yet.", {"Save": retry})
            else:
                document.save(path)
                on_saved()
        except (OSError, ValueError) as error:
            self.show_prompt("Save failed", str(error), choices)
