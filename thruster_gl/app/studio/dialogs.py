"""Modal dialogs for the prompts and file requests of a session."""

from imgui_bundle import imgui

from thruster_gl.app.studio.file_dialog import FileDialog
from thruster_gl.app.studio.session import CANCEL, Prompt, Session
from thruster_gl.app.studio.theme import em_to_pixels


class Dialogs:
    """Shows the prompt or the file dialog that a session requests."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._file_dialog: FileDialog | None = None

    def show(self) -> None:
        """Show the current dialog for one frame. A prompt cancels an open file dialog."""
        prompt = self._session.prompt
        if prompt:
            self._file_dialog = None
        elif request := self._session.file_request:
            self._session.file_request = None
            self._file_dialog = FileDialog(request, self._session.document.directory)
        self._show_prompt(prompt)
        self._show_file_dialog()

    def _show_prompt(self, prompt: Prompt | None) -> None:
        if prompt and not imgui.is_popup_open("###prompt"):
            imgui.open_popup("###prompt")
        center_x = imgui.get_main_viewport().get_center().x
        # Above the ship.
        imgui.set_next_window_pos((center_x, em_to_pixels(8)), imgui.Cond_.always, (0.5, 0))
        imgui.set_next_window_size((em_to_pixels(30), 0))
        flags = imgui.WindowFlags_.no_resize | imgui.WindowFlags_.no_move
        is_open, _ = imgui.begin_popup_modal(f"{prompt.title if prompt else ''}###prompt", None, flags)
        if not is_open:
            return
        choice = _show_prompt_content(prompt) if prompt else None
        if choice or not prompt:
            imgui.close_current_popup()
        imgui.end_popup()
        if choice:
            self._session.answer_prompt(choice)

    def _show_file_dialog(self) -> None:
        dialog = self._file_dialog
        if dialog and not imgui.is_popup_open("###file"):
            imgui.open_popup("###file")
        imgui.set_next_window_pos(imgui.get_main_viewport().get_center(), imgui.Cond_.appearing, (0.5, 0.5))
        imgui.set_next_window_size((em_to_pixels(42), em_to_pixels(30)), imgui.Cond_.appearing)
        is_open, _ = imgui.begin_popup_modal(f"{dialog.request.title if dialog else ''}###file")
        if not is_open:
            return
        if dialog:
            dialog.show()
        if not dialog or dialog.is_done:
            imgui.close_current_popup()
            self._file_dialog = None
        imgui.end_popup()
        if dialog and dialog.selected_path:
            dialog.request.on_select(dialog.selected_path)


def _show_prompt_content(prompt: Prompt) -> str | None:
    """Show the message and the buttons, and return the choice that was made in this frame, if any."""
    imgui.text_wrapped(prompt.message)
    imgui.dummy((0, em_to_pixels(0.5)))
    selected_choice = None
    for choice in prompt.choices:
        width = max(em_to_pixels(6), imgui.calc_text_size(choice).x + em_to_pixels(1.5))
        if imgui.button(choice, (width, 0)):
            selected_choice = choice
        imgui.same_line()
    if not imgui.is_window_appearing():  # Ignore the key press that opened the prompt.
        if imgui.is_key_pressed(imgui.Key.enter, False):
            return next(iter(prompt.choices))
        if imgui.is_key_pressed(imgui.Key.escape, False) and CANCEL in prompt.choices:
            return CANCEL
    return selected_choice
