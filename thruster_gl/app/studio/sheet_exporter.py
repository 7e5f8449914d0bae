"""The Export command, which writes the previewed style as a sprite sheet on a background thread."""

import os
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path

from imgui_bundle import imgui

from thruster_gl.app import sprite_sheet
from thruster_gl.app.export import PNG_SUFFIX
from thruster_gl.app.preview import PreviewSpec
from thruster_gl.app.studio import widgets
from thruster_gl.app.studio.session import Action, FileRequest, Session
from thruster_gl.app.studio.theme import em_to_pixels


class SheetExporter:
    """The export settings, and the export that is in progress.

    Attributes:
        status: A short description of the latest export, or an empty string.
    """

    def __init__(self, session: Session) -> None:
        self.status = ""
        self._session = session
        self._frame_size = (256, 128)
        self._frame_count = sprite_sheet.DEFAULT_FPS
        self._duration = 0.0  # Of the effect for which the two settings above were chosen.
        self._has_post_effects = False
        self._executor = ThreadPoolExecutor(max_workers=1)
        self._pending_export: Future[str] | None = None

    @property
    def is_busy(self) -> bool:
        """Whether an export is in progress."""
        return self._pending_export is not None

    def show_settings(self, spec: PreviewSpec) -> None:
        """Show the settings in the current ImGui popup, with a button that asks for the file name."""
        imgui.separator_text("Sprite sheet: " + ("the whole effect" if spec.duration else "a seamless loop"))
        if self._duration != spec.duration:
            self._duration = spec.duration
            self._frame_size = sprite_sheet.get_default_frame_size(spec)
            self._frame_count = round((spec.duration or 1) * sprite_sheet.DEFAULT_FPS)
        width, height = self._frame_size
        self._frame_size = (_edit_count("Frame width", width, 32), _edit_count("Frame height", height, 32))
        self._frame_count = _edit_count("Frame count", self._frame_count, step=1)
        _, self._has_post_effects = imgui.checkbox("Include post effects", self._has_post_effects)
        try:
            width, height = sprite_sheet.compute_layout(self._frame_size, self._frame_count).sheet_size
        except ValueError as error:
            widgets.show_error_text(str(error))
            return
        imgui.text_disabled(f"A {width} x {height} PNG and a JSON file")
        if imgui.button("Export...", (-1, 0)):
            imgui.close_current_popup()
            self.request_path(replace(spec, post_effects=self._has_post_effects))

    def poll_export(self) -> None:
        """Report the result of an export that has finished. Call this every frame."""
        future = self._pending_export
        if future and future.done():
            self._pending_export = None
            try:
                self.status = future.result()
            except (OSError, RuntimeError, ValueError) as error:
                self.status = ""
                self._session.show_prompt("Export failed", str(error), {})

    def wait_for_export(self) -> None:
        """Block until the export that is in progress has finished, and raise its error if it failed."""
        if self._pending_export:
            self._pending_export.result()

    def request_path(self, spec: PreviewSpec) -> None:
        """Ask for a file name, and then export `spec` to it."""
        document = self._session.document
        default_name = f"{document.path.stem if document.path else document.draft.kind}_sheet{PNG_SUFFIX}"
        on_select = partial(self._confirm_path, spec)
        self._session.file_request = FileRequest(
            "Export a sprite sheet", (PNG_SUFFIX,), on_select, default_name
        )

    def _confirm_path(self, spec: PreviewSpec, path: Path) -> None:
        """Start the export, unless it would replace a file. Only an earlier sprite sheet can be replaced."""
        metadata_path = sprite_sheet.get_metadata_path(path)
        choices: dict[str, Action] = {"Choose another name": partial(self.request_path, spec)}
        try:
            sprite_sheet.check_metadata_path(path)
        except (OSError, ValueError) as error:
            self._session.show_prompt("Export failed", str(error), choices)
            return
        if os.path.lexists(metadata_path):
            choices["Replace"] = partial(self._start_export, spec, path)
            message = f"The sprite sheet {path.name} already exists in {path.parent}."
            self._session.show_prompt("Replace the files?", message, choices)
        elif os.path.lexists(path):
            message = f"{path.name} already exists, and is not part of a sprite sheet."
            self._session.show_prompt("Export failed", message, choices)
        else:
            self._start_export(spec, path)

    def _start_export(self, spec: PreviewSpec, path: Path) -> None:
        frame_size = self._frame_size
        frame_count = self._frame_count

        def export_sheet() -> str:
            sprite_sheet.write_sprite_sheet(path, spec, frame_size, frame_count=frame_count)
            return f"Exported {path.name} and {sprite_sheet.get_metadata_path(path).name}"

        self.status = f"Exporting {path.name}..."
        self._pending_export = self._executor.submit(export_sheet)


def _edit_count(label: str, value: int, step: int) -> int:
    """Show an input for a positive integer."""
    imgui.set_next_item_width(em_to_pixels(9))
    return max(imgui.input_int(label, value, step)[1], 1)
