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
        session = self._session
        prompt = session.prompt
        if prompt:
            self._file_dialog = None
        elif session.file_request:
            self._file_dialog = FileDialog(session.file_request, session.document.directory)
            session.file_request = None
        dialog = self._file_dialog

        # A size of 0 fits the content.
        if _begin_modal("###prompt", prompt.title if prompt else None, (30, 0)):
            if prompt and (choice := _show_prompt_content(prompt)):
                imgui.close_current_popup()
                session.answer_prompt(choice)
            imgui.end_popup()
        if _begin_modal("###file", dialog.request.title if dialog else None, (42, 30)):
            if dialog and dialog.show():
                imgui.close_current_popup()
                self._file_dialog = None
            imgui.end_popup()


def _begin_modal(popup_id: str, title: str | None, size_em: tuple[float, float]) -> bool:
    """Begin a modal popup that is open while `title` is not None, and return whether it must be ended."""
    if title and not imgui.is_popup_open(popup_id):
        imgui.open_popup(popup_id)
    position = (imgui.get_main_viewport().get_center().x, em_to_pixels(8))
    imgui.set_next_window_pos(position, imgui.Cond_.appearing, (0.5, 0))
    imgui.set_next_window_size(imgui.ImVec2(*size_em) * em_to_pixels(1))
    is_open, _ = imgui.begin_popup_modal(f"{title}{popup_id}", None, imgui.WindowFlags_.no_resize)
    if is_open and not title:
        imgui.close_current_popup()
    return is_open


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
