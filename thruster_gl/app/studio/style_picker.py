"""A drop-down list of the presets and the style files of one style class."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from imgui_bundle import imgui

from thruster_gl.app.studio.document import TOML_SUFFIX
from thruster_gl.app.studio.session import FileRequest, Session
from thruster_gl.config.base import Style
from thruster_gl.config.layout import NO_STYLE, StyleReference


class StylePicker:
    """Lists the presets, the valid style files next to the open document, and a file dialog."""

    def __init__(self, session: Session, style_class: type[Style]) -> None:
        self._session = session
        self._style_class = style_class
        self._paths: list[Path] = []

    def show(self, current: StyleReference, on_select: Callable[[StyleReference], object]) -> None:
        """Show the list. `on_select` is called in this frame, or later if the user browses for a file."""
        kind = self._style_class.kind
        if not imgui.begin_combo(f"##{kind}", Path(current).name, imgui.ComboFlags_.height_large):
            return
        if imgui.is_window_appearing():
            self._paths = self._find_style_files()
        references: list[StyleReference] = [NO_STYLE, *self._style_class.presets, *self._paths]
        for reference in references:
            if imgui.selectable(Path(reference).name, reference == current)[0]:
                on_select(reference)
        imgui.separator()
        if imgui.selectable("Browse...", False)[0]:
            self._session.file_request = FileRequest(f"Select a {kind} style", (TOML_SUFFIX,), on_select)
        imgui.end_combo()

    def _find_style_files(self) -> list[Path]:
        paths = []
        for path in sorted(self._session.document.directory.glob(f"*{TOML_SUFFIX}")):
            with suppress(OSError, ValueError):
                if path.is_file() and path.name.isprintable():
                    self._style_class.load(path)
                    paths.append(path)
        return paths
