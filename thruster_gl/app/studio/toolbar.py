"""The row of commands at the top of the window, and their shortcuts."""

from imgui_bundle import icons_fontawesome_6 as icons
from imgui_bundle import imgui
from imgui_bundle.imgui import Key

from thruster_gl.app.preview import PreviewSpec
from thruster_gl.app.studio import theme
from thruster_gl.app.studio.session import Session
from thruster_gl.app.studio.sheet_exporter import SheetExporter
from thruster_gl.app.studio.style_draft import StyleDraft
from thruster_gl.app.studio.theme import em_to_pixels
from thruster_gl.app.studio.widgets import CTRL, SHIFT, is_shortcut_pressed, show_button
from thruster_gl.config.base import STYLE_CLASSES


def show_toolbar(session: Session, exporter: SheetExporter, export_spec: PreviewSpec | None) -> None:
    """Show the command buttons and the document status, and handle the commands' shortcuts.

    `export_spec` is what the Export button writes, or None if the document cannot be exported.
    """
    undo_stack = session.document.undo_stack
    if _show_command(icons.ICON_FA_FILE, "New", Key.n):
        imgui.open_popup("new")
    _show_new_menu(session)
    if _show_command(icons.ICON_FA_FOLDER_OPEN, "Open", Key.o):
        session.open_file()
    if _show_command(icons.ICON_FA_FLOPPY_DISK, "Save", Key.s):
        session.save_file()
    if _show_command(icons.ICON_FA_COPY, "Save as", Key.s, with_shift=True):
        session.save_file_as()
    if export_spec:
        if _show_command(icons.ICON_FA_FILM, "Export", Key.e, is_enabled=not exporter.is_busy):
            imgui.open_popup("export")
        if _begin_menu("export", width_em=18):
            exporter.show_settings(export_spec)
            imgui.end_popup()
    imgui.same_line(0, em_to_pixels(1.2))
    if _show_command(icons.ICON_FA_ARROW_ROTATE_LEFT, "Undo", Key.z, is_enabled=undo_stack.can_undo):
        undo_stack.undo()
    if _show_command(
        icons.ICON_FA_ARROW_ROTATE_RIGHT, "Redo", Key.z, with_shift=True, is_enabled=undo_stack.can_redo
    ):
        undo_stack.redo()
    if is_shortcut_pressed(Key.y, CTRL):
        undo_stack.redo()
    if is_shortcut_pressed(Key.q, CTRL):
        session.request_quit()
    imgui.same_line(0, em_to_pixels(1.2))
    _show_document_status(session)
    imgui.same_line(0, em_to_pixels(1.2))
    imgui.text_disabled(exporter.status)


def _show_command(icon: str, label: str, key: Key, with_shift: bool = False, is_enabled: bool = True) -> bool:
    """Show a toolbar button, and return whether it was clicked or Ctrl+`key` was pressed."""
    modifier_names = "Cmd" if imgui.get_io().config_mac_osx_behaviors else "Ctrl"
    if with_shift:
        modifier_names += "+Shift"
    was_clicked = show_button(f"{icon}  {label}", f"{modifier_names}+{imgui.get_key_name(key)}", is_enabled)
    imgui.same_line()
    was_pressed = is_shortcut_pressed(key, CTRL | SHIFT if with_shift else CTRL)
    return is_enabled and (was_pressed or was_clicked)


def _begin_menu(popup_id: str, width_em: float) -> bool:
    """Begin a popup under the previous item, and return whether it is open."""
    imgui.set_next_window_pos((imgui.get_item_rect_min().x, imgui.get_item_rect_max().y + em_to_pixels(0.2)))
    imgui.set_next_window_size((em_to_pixels(width_em), 0))
    return imgui.begin_popup(popup_id)


def _show_new_menu(session: Session) -> None:
    """Show the popup of the New button, which must be the previous item."""
    if not _begin_menu("new", width_em=13):
        return
    imgui.separator_text("Nozzle layout")
    if imgui.selectable("From a ship's image...", False)[0]:
        session.open_file(images_only=True)
    for style_class in STYLE_CLASSES:
        imgui.separator_text(f"{style_class.kind.capitalize()} style")
        for name in style_class.presets:
            if imgui.selectable(f"{name}##{style_class.kind}", False)[0]:
                session.create_style(StyleDraft.from_dict(style_class, {"base": name}))
    imgui.end_popup()


def _show_document_status(session: Session) -> None:
    document = session.document
    imgui.text(document.name)
    if document.path:
        imgui.set_item_tooltip(str(document.path.absolute()))
    imgui.same_line(0, em_to_pixels(0.8))
    if document.has_unsaved_changes:
        imgui.text_colored(theme.ACCENT_COLOR, "unsaved changes")
    elif document.parse_error:
        imgui.text_colored(theme.ERROR_TEXT_COLOR, "invalid file")
    else:
        imgui.text_disabled("new" if document.is_new else "saved")
