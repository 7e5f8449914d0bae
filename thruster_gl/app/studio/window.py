"""The studio window: the main loop, the toolbar, and the layout of the editor's panes."""

import signal
import sys
from typing import TYPE_CHECKING, Any

from imgui_bundle import hello_imgui, imgui, imgui_ctx, immapp
from imgui_bundle import icons_fontawesome_6 as icons
from imgui_bundle.imgui import Key

from thruster_gl.app.studio import theme
from thruster_gl.app.studio.dialogs import Dialogs
from thruster_gl.app.studio.document import Document
from thruster_gl.app.studio.layout_draft import LayoutDraft
from thruster_gl.app.studio.session import Session
from thruster_gl.app.studio.sheet_exporter import SheetExporter
from thruster_gl.app.studio.style_editor import StyleEditor
from thruster_gl.app.studio.theme import em_to_pixels
from thruster_gl.app.studio.toolbar import show_toolbar
from thruster_gl.app.studio.viewport import Viewport
from thruster_gl.render.opengl import CONTEXT_ERROR_HINT

if TYPE_CHECKING:
    from thruster_gl.app.studio.layout_editor import LayoutEditor

type Editor = StyleEditor | LayoutEditor

_MAX_TIME_STEP = 0.1
_PANEL_WIDTH_EM = 28.0
_MIN_FOUR_COLUMN_WIDTH_EM = 46
_FIXED_WINDOW_FLAGS = (
    imgui.WindowFlags_.no_decoration
    | imgui.WindowFlags_.no_move
    | imgui.WindowFlags_.no_scroll_with_mouse
    | imgui.WindowFlags_.no_bring_to_front_on_focus
)


class StudioWindow:
    """The application window for one session."""

    def __init__(self, document: Document[Any]) -> None:
        self._session = Session(document)
        self._dialogs = Dialogs(self._session)
        self._viewport: Viewport | None = None  # Created once there is a GL context.
        self._exporter = SheetExporter(self._session)
        self._active_widget_id = 0
        self._editor: Editor | None = None
        self._editor_key: tuple[Document[Any], str] | None = None
        self._controls_height = 0.0  # Measured in the previous frame.

    def run(self) -> None:
        """Run the main loop. If it ends abnormally, print any unsaved changes to stderr."""
        signal.signal(signal.SIGINT, self._handle_interrupt)
        try:
            immapp.run(self._create_runner_params())
        except Exception as error:
            if self._viewport:
                raise
            hint = f"check the display, or {CONTEXT_ERROR_HINT}"
            raise RuntimeError(f"cannot open a window ({error}): {hint}") from None
        finally:
            document = self._session.document
            if document.has_unsaved_changes and not self._session.should_quit:
                text = document.encode_draft(document.directory).decode(errors="replace")
                print(f"Unsaved content of {document.name}:\n{text}", file=sys.stderr)
        self._exporter.wait_for_export()

    def _create_runner_params(self) -> hello_imgui.RunnerParams:
        params = hello_imgui.RunnerParams()
        params.app_window_params.window_title = "thruster_gl studio"
        params.app_window_params.window_geometry.size = (1280, 720)
        params.imgui_window_params.default_imgui_window_type = (
            hello_imgui.DefaultImGuiWindowType.no_default_window
        )
        params.ini_disable = True
        params.fps_idling.fps_max = 60
        params.fps_idling.enable_idling = False
        params.callbacks.load_additional_fonts = theme.load_fonts
        params.callbacks.setup_imgui_style = theme.apply_theme
        params.callbacks.post_init = self._initialize_context
        params.callbacks.show_gui = self._show_frame
        params.callbacks.confirm_exit = self._confirm_exit
        return params

    def _initialize_context(self) -> None:
        self._viewport = Viewport(self._session)
        # Keyboard navigation would consume Space and the arrow keys.
        imgui.get_io().config_flags &= ~imgui.ConfigFlags_.nav_enable_keyboard.value

    def _confirm_exit(self) -> bool:
        self._session.request_quit()
        return self._session.should_quit

    def _handle_interrupt(self, *_: object) -> None:
        """Treat SIGINT as a quit request, or exit immediately if a prompt is already open."""
        if self._session.prompt:
            raise KeyboardInterrupt
        self._session.request_quit()

    def _show_frame(self) -> None:
        session = self._session
        session.document.poll_file()
        self._exporter.poll_export()
        screen = imgui.get_main_viewport()
        imgui.set_next_window_pos(screen.work_pos)
        imgui.set_next_window_size(screen.work_size)
        with imgui_ctx.begin("studio", None, _FIXED_WINDOW_FLAGS):
            show_toolbar(session, self._exporter, self._get_editor().create_preview_spec())
            imgui.spacing()
            editor = self._get_editor()  # A command may have replaced the document.
            editor.update(min(imgui.get_io().delta_time, _MAX_TIME_STEP))
            preview_size = imgui.ImVec2(-em_to_pixels(_PANEL_WIDTH_EM), 0)
            with imgui_ctx.begin_child("preview", preview_size, 0, _FIXED_WINDOW_FLAGS):
                self._show_preview_pane(editor)
            imgui.same_line(0, em_to_pixels(0.8))
            with imgui_ctx.begin_child("panel"):
                editor.show_panel()
            if imgui.is_key_pressed(Key.escape) and not imgui.get_io().want_text_input:
                imgui.internal.close_popups_except_modals()
        self._dialogs.show()

        self._commit_finished_edit()
        hello_imgui.get_runner_params().app_shall_exit = session.should_quit

    def _commit_finished_edit(self) -> None:
        """End the undo step unless a widget is still being dragged or typed in."""
        active_widget_id = imgui.internal.get_active_id()
        if not active_widget_id or self._active_widget_id not in (0, active_widget_id):
            self._session.document.undo_stack.commit()
        self._active_widget_id = active_widget_id

    def _get_editor(self) -> Editor:
        """Return the editor for the open document. A new document or a new kind gets a new editor."""
        assert self._viewport
        document = self._session.document
        key = (document, document.draft.kind)
        if self._editor is None or key != self._editor_key:
            create_editor = _create_layout_editor if document.draft.kind == LayoutDraft.kind else StyleEditor
            self._editor = create_editor(self._session, self._viewport)
            self._editor_key = key
        return self._editor

    def _show_preview_pane(self, editor: Editor) -> None:
        available = imgui.get_content_region_avail()
        editor.show_preview((max(int(available.x), 1), max(int(available.y - self._controls_height), 1)))
        controls_top = imgui.get_cursor_pos_y()
        imgui.spacing()
        column_count = 4 if available.x > em_to_pixels(_MIN_FOUR_COLUMN_WIDTH_EM) else 2
        if imgui.begin_table("preview controls", column_count, imgui.TableFlags_.sizing_stretch_same):
            editor.show_preview_controls()
            imgui.end_table()
        self._controls_height = imgui.get_cursor_pos_y() - controls_top
        if errors := _get_document_errors(self._session.document) + editor.errors:
            _show_error_banner("\n".join(errors))


def _create_layout_editor(session: Session, viewport: Viewport) -> Editor:
    """Import Arcade, which only layouts need, and create their editor."""
    import pyglet

    pyglet.options.audio = ("silent",)
    from thruster_gl.app.studio.layout_editor import LayoutEditor

    return LayoutEditor(session, viewport)


def _get_document_errors(document: Document[Any]) -> list[str]:
    if document.parse_error:
        return [
            f"{document.name}: {document.parse_error}",
            "The file will be reloaded when the error is fixed.",
        ]
    if document.is_file_missing:
        return [f"{document.name} is missing or unreadable. Save to recreate it."]
    return []


def _show_error_banner(message: str) -> None:
    """Show `message` over the top of the current ImGui window."""
    margin = em_to_pixels(0.7)
    imgui.set_cursor_pos((margin, margin))
    flags = imgui.ChildFlags_.auto_resize_y | imgui.ChildFlags_.always_use_window_padding
    with (
        imgui_ctx.push_style_color(imgui.Col_.child_bg, theme.ERROR_BACKGROUND_COLOR),
        imgui_ctx.begin_child("error banner", imgui.ImVec2(-margin, 0), flags),
    ):
        imgui.text_wrapped(f"{icons.ICON_FA_TRIANGLE_EXCLAMATION}  {message}")
