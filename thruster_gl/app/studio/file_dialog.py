"""A modal dialog in which the user selects a file to open or to write."""

import os
from pathlib import Path
from typing import NamedTuple

from imgui_bundle import icons_fontawesome_6 as icons
from imgui_bundle import imgui

from thruster_gl.app.studio import theme
from thruster_gl.app.studio.assets import RESOURCE_PREFIX, is_image_path
from thruster_gl.app.studio.session import CANCEL, FileRequest
from thruster_gl.app.studio.theme import em_to_pixels

_BUTTON_WIDTH_EM = 6


class _Entry(NamedTuple):
    """A row of the directory listing. `byte_count` is None for a directory."""

    name: str
    byte_count: int | None


class FileDialog:
    """The content of the dialog for one `FileRequest`.

    Attributes:
        request: The request that the dialog answers.
    """

    def __init__(self, request: FileRequest, directory: Path) -> None:
        self.request = request
        self._is_done = False
        self._file_name = request.default_name
        self._directory = directory
        self._entries: list[_Entry] = []
        self._error = ""
        self._needs_focus = True
        self._change_directory(directory)

    def show(self) -> bool:
        """Show the widgets in the current ImGui popup, and return whether the user has finished."""
        if imgui.button(f"{icons.ICON_FA_ARROW_UP}  Up"):
            self._change_directory(self._directory.parent)
        imgui.same_line()
        imgui.text_wrapped(_make_printable(str(self._directory)))
        self._show_entries()

        if self._needs_focus:
            self._needs_focus = False
            imgui.set_keyboard_focus_here()
        button_size = (em_to_pixels(_BUTTON_WIDTH_EM), 0)
        imgui.set_next_item_width(-2 * (button_size[0] + imgui.get_style().item_spacing.x))
        flags = imgui.InputTextFlags_.auto_select_all
        _, self._file_name = imgui.input_text_with_hint(
            "##file_name", "File name or path", self._file_name, flags
        )
        imgui.same_line()
        was_confirmed = imgui.button(
            "Save###confirm" if self.request.is_save else "Open###confirm", button_size
        )
        was_confirmed |= imgui.is_key_pressed(imgui.Key.enter, False) and not imgui.is_window_appearing()
        imgui.same_line()
        if imgui.button(CANCEL, button_size) or imgui.is_key_pressed(imgui.Key.escape, False):
            self._is_done = True
        elif was_confirmed:
            self._submit_name(self._file_name.strip())
        if self._error:
            imgui.text_colored(theme.ERROR_TEXT_COLOR, self._error)
        else:
            imgui.text_disabled("Showing " + " ".join(self.request.suffixes))
        return self._is_done

    def _show_entries(self) -> None:
        size = (0, -2 * imgui.get_frame_height_with_spacing())
        if not imgui.begin_table(
            "entries", 2, imgui.TableFlags_.scroll_y | imgui.TableFlags_.borders_outer_h, size
        ):
            return
        imgui.table_setup_column("Name", imgui.TableColumnFlags_.width_stretch)
        imgui.table_setup_column("Size", imgui.TableColumnFlags_.width_fixed, em_to_pixels(6))
        entries = self._entries
        clipper = imgui.ListClipper()
        clipper.begin(len(entries))
        while clipper.step():
            for entry in entries[clipper.display_start : clipper.display_end]:
                self._show_entry(entry)
        imgui.end_table()

    def _show_entry(self, entry: _Entry) -> None:
        """Show one row. A click selects it, and a double click opens it."""
        imgui.table_next_column()
        if entry.byte_count is None:
            icon = icons.ICON_FA_FOLDER
        else:
            icon = icons.ICON_FA_IMAGE if is_image_path(Path(entry.name)) else icons.ICON_FA_FILE_LINES
        flags = (
            imgui.SelectableFlags_.span_all_columns
            | imgui.SelectableFlags_.allow_double_click
            | imgui.SelectableFlags_.no_auto_close_popups
        )
        name = _make_printable(entry.name)
        if imgui.selectable(f"{icon}  {name}", name == self._file_name, flags)[0]:
            if imgui.is_mouse_double_clicked(imgui.MouseButton_.left):
                self._submit_name(entry.name)
            elif entry.byte_count is not None or not self.request.is_save:
                self._file_name = name
        imgui.table_next_column()
        if entry.byte_count is not None:
            imgui.text_disabled(
                f"{entry.byte_count / 1000:,.1f} kB" if entry.byte_count >= 1000 else f"{entry.byte_count} B"
            )

    def _submit_name(self, name: str) -> None:
        """Enter the directory that `name` specifies, or finish with that file."""
        self._needs_focus = True
        if not name:
            return
        is_resource = name.startswith(RESOURCE_PREFIX) and not self.request.is_save
        path = Path(name) if is_resource else self._directory / os.path.expanduser(name)
        if os.path.isdir(path):
            if name == self._file_name.strip():
                self._file_name = self.request.default_name
            self._change_directory(path.resolve())
        elif self.request.is_save or is_resource or os.path.isfile(path):
            needs_suffix = self.request.is_save and not path.suffix
            self.request.on_select(path.with_suffix(self.request.suffixes[0]) if needs_suffix else path)
            self._is_done = True
        else:
            self._error = f"{name} does not exist"

    def _change_directory(self, directory: Path) -> None:
        try:
            self._entries = _list_directory(directory, self.request.suffixes)
        except OSError as error:
            self._error = _make_printable(f"{directory}: {error.strerror}")
        else:
            self._directory = directory
            self._error = ""


def _list_directory(directory: Path, suffixes: tuple[str, ...]) -> list[_Entry]:
    """Return the subdirectories, and then the files that have one of `suffixes`. Hidden ones are omitted."""
    entries = []
    for path in directory.iterdir():
        if path.name.startswith("."):
            continue
        if os.path.isdir(path):
            entries.append(_Entry(path.name, None))
        elif path.suffix.lower() in suffixes and os.path.isfile(path):
            entries.append(_Entry(path.name, path.stat().st_size))
    return sorted(entries, key=lambda entry: (entry.byte_count is not None, entry.name.casefold()))


def _make_printable(text: str) -> str:
    """Replace the undecodable bytes of a file name, which ImGui rejects."""
    return text.encode(errors="replace").decode()
