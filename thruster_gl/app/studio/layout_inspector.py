"""The property panel of a layout: the ship, the list of nozzles, and the keys of the selected one."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from imgui_bundle import icons_fontawesome_6 as icons
from imgui_bundle import imgui, imgui_ctx

from thruster_gl.app.studio import theme, widgets
from thruster_gl.app.studio.layout_commands import LayoutCommands
from thruster_gl.app.studio.layout_draft import NozzleDraft
from thruster_gl.app.studio.layout_scene import LayoutScene
from thruster_gl.app.studio.session import Session
from thruster_gl.app.studio.slider_scale import SliderScale
from thruster_gl.app.studio.style_picker import StylePicker
from thruster_gl.app.studio.theme import em_to_pixels
from thruster_gl.config.layout import FACINGS, NOZZLE_STYLE_CLASSES
from thruster_gl.config.validators import NumberValidator

_LIST_ROW_COUNT = 6
_SLIDER_LIMITS = {"angle": (-180, 180), "size": (0, 2), "heat": (0, 100)}


class LayoutInspector:
    """Shows the widgets for the open layout."""

    def __init__(self, session: Session, commands: LayoutCommands, scene: LayoutScene) -> None:
        self._session = session
        self._commands = commands
        self._scene = scene
        self._style_pickers = {
            key: StylePicker(session, style_class) for key, style_class in NOZZLE_STYLE_CLASSES.items()
        }
        self._validation_error = ""
        self._previous_selected_id: int | None = None

    def show(self) -> None:
        """Show the panel for one frame, and apply its edits to the document."""
        self._show_ship_section()
        imgui.separator_text("Nozzles")
        self._show_nozzle_buttons()
        self._show_nozzle_list()
        if self._commands.selected_id != self._previous_selected_id:
            self._previous_selected_id = self._commands.selected_id
            self._validation_error = ""
        if selected := self._commands.selected:
            imgui.separator_text("Selected nozzle")
            # A new ID after an external change stops an active text input from restoring its old text.
            with imgui_ctx.push_id(f"#{self._session.document.revision} {selected.id}"):
                self._show_nozzle_fields(selected)
        self._show_game_code()

    def _show_ship_section(self) -> None:
        draft = self._commands.draft
        widgets.begin_labeled_row("Image")
        width, height = self._scene.sprite.texture.size
        label = f"{icons.ICON_FA_IMAGE}  {self._scene.image_path.name}  ({width:g} x {height:g})###image_file"
        if imgui.button(label, (-1, 0)):
            self._session.request_image("Select the ship's image", self._set_image)
        imgui.set_item_tooltip("Select another image")
        widgets.begin_labeled_row("Facing")
        if (facing := widgets.edit_choice("facing", draft.facing, FACINGS.values())) != draft.facing:
            self._commands.set_draft(replace(draft, facing=facing))

    def _set_image(self, image: str | Path) -> None:
        self._commands.set_draft(replace(self._commands.draft, image=image))

    def _show_nozzle_buttons(self) -> None:
        commands = self._commands
        if widgets.show_button(f"{icons.ICON_FA_PLUS}  Add", "Or click on the ship", commands.can_add):
            commands.add_nozzle(commands.bounds_center)
        imgui.same_line()
        tooltip = "Add a mirror image across the ship's axis (M)"
        if widgets.show_button(f"{icons.ICON_FA_LEFT_RIGHT}  Mirror", tooltip, commands.can_mirror):
            commands.mirror_selected()
        imgui.same_line()
        if widgets.show_button(f"{icons.ICON_FA_TRASH}  Delete", "Delete", commands.selected is not None):
            commands.delete_selected()
        imgui.same_line(0, em_to_pixels(1))
        _, commands.edits_twin = imgui.checkbox("Symmetric edits", commands.edits_twin)
        imgui.set_item_tooltip("An edit also applies to the nozzle that is its exact mirror image")

    def _show_nozzle_list(self) -> None:
        height = imgui.get_text_line_height_with_spacing() * _LIST_ROW_COUNT
        with imgui_ctx.begin_child("nozzles", imgui.ImVec2(0, height)):
            for nozzle in self._commands.draft.nozzles:
                self._show_nozzle_row(nozzle)
            if not self._commands.draft.nozzles:
                imgui.text_disabled("Click on the ship to add the first nozzle.")

    def _show_nozzle_row(self, nozzle: NozzleDraft) -> None:
        """Show the name and the style, or the throttle during a test flight."""
        is_selected = nozzle.id == self._commands.selected_id
        with imgui_ctx.push_id(f"#{nozzle.id}"):
            if imgui.selectable(nozzle.name, is_selected)[0]:
                self._commands.selected_id = nozzle.id
        if is_selected and nozzle.id != self._previous_selected_id and not imgui.is_item_visible():
            imgui.set_scroll_here_y()
        imgui.same_line(em_to_pixels(13))
        engine = self._scene.engines.get(nozzle.id)
        if self._scene.is_flying and engine:
            imgui.progress_bar(engine.throttle, (-1, imgui.get_text_line_height()), "")
        else:
            imgui.text_disabled(f"{Path(nozzle.style).name}, size {nozzle.size:g}, {nozzle.angle:g}°")

    def _show_nozzle_fields(self, nozzle: NozzleDraft) -> None:
        widgets.begin_labeled_row("Name")
        was_typed, name = imgui.input_text("##name", nozzle.name, imgui.InputTextFlags_.auto_select_all)
        if was_typed:
            self._commands.revert_edit()  # The twin's name must not derive from a partly typed one.
            self._edit_key("name", name)
        for key, picker in self._style_pickers.items():
            widgets.begin_labeled_row(NOZZLE_STYLE_CLASSES[key].kind.capitalize())
            picker.show(getattr(nozzle, key), partial(self._edit_key, key))
        widgets.begin_labeled_row("Color")
        if (color := widgets.edit_optional_color(nozzle.color)) != nozzle.color:
            self._edit_key("color", color)

        x, y = self._commands.get_offset(nozzle)
        width, height = self._scene.sprite.texture.size
        if (new_x := _edit_number("x", "Offset X", x, -width / 2, width / 2)) != x:
            self._edit_key("offset", (new_x, y))
        if (new_y := _edit_number("y", "Offset Y", y, -height / 2, height / 2)) != y:
            self._edit_key("offset", (x, new_y))
        for key, limits in _SLIDER_LIMITS.items():
            if (value := _edit_number(key, key.capitalize(), getattr(nozzle, key), *limits)) != getattr(
                nozzle, key
            ):
                self._edit_key(key, value)
        if self._validation_error:
            widgets.show_error_text(self._validation_error)

    def _edit_key(self, key: str, value: object) -> None:
        """Edit the selected nozzle. An invalid value also reverts the valid prefixes typed before it."""
        try:
            self._commands.edit_selected(key, value)
        except ValueError as error:
            self._commands.revert_edit()
            self._validation_error = str(error)
        else:
            self._validation_error = ""

    def _show_game_code(self) -> None:
        """Show the lines that load the layout, at the bottom of the panel."""
        file_name = self._session.document.name
        code = f'layout = NozzleLayout.load("{file_name}")\nengines = flames.attach_layout(ship, layout)'
        if pixel_size := self._scene.flames.pixel_size:
            code += f"\nflames.pixel_size = {pixel_size:g}"
        height = imgui.calc_text_size(code).y + 2 * imgui.get_frame_height_with_spacing()
        imgui.set_cursor_pos_y(imgui.get_cursor_pos_y() + max(imgui.get_content_region_avail().y - height, 0))
        imgui.separator_text("In your game")
        imgui.text_colored(theme.SECONDARY_TEXT_COLOR, code)
        if widgets.show_button(f"{icons.ICON_FA_CLIPBOARD}  Copy code", "Copy these lines and their import"):
            imgui.set_clipboard_text(f"from thruster_gl import NozzleLayout\n\n{code}\n")


def _edit_number(widget_id: str, label: str, value: float, minimum: float, maximum: float) -> float | str:
    """Show a linear slider from `minimum` to `maximum`, and a text input that also accepts other values."""
    scale = SliderScale.create_linear(NumberValidator(minimum, maximum))
    with imgui_ctx.push_id(widget_id):
        return widgets.edit_number(
            value, scale, imgui.get_content_region_avail().x - 1, widgets.Label(label)
        )[0]
