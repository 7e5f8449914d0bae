"""The property panel of a style, generated from its field specifications."""

from collections import defaultdict
from functools import partial
from pathlib import Path
from typing import assert_never

from imgui_bundle import icons_fontawesome_6 as icons
from imgui_bundle import imgui, imgui_ctx

from thruster_gl.app.studio import theme, widgets
from thruster_gl.app.studio.color_adjustment import GradientAdjuster
from thruster_gl.app.studio.document import Document
from thruster_gl.app.studio.session import Session
from thruster_gl.app.studio.slider_scale import SliderScale
from thruster_gl.app.studio.style_draft import StyleDraft
from thruster_gl.app.studio.theme import em_to_pixels
from thruster_gl.config.layout import NO_STYLE
from thruster_gl.config.validators import (
    BoolValidator,
    ChoiceValidator,
    CurveValidator,
    GradientValidator,
    NumberValidator,
    OptionalColorValidator,
    PairValidator,
    TextureValidator,
)

_LABEL_WIDTH_EM = 9.0
_HELP_HEIGHT_EM = 5.6
_INDENT_EM = 1.2
_SELECT_IMAGE = "Image..."


class StyleInspector:
    """Shows a widget for each field of the open style, with a search filter and a help area."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._document: Document[StyleDraft] = session.document
        self._gradient_adjusters = defaultdict[str, GradientAdjuster](GradientAdjuster)
        self._search_text = ""
        self._shows_only_changed = False
        self._help_field_name = ""
        self._validation_error = ""

    def show(self) -> None:
        """Show the panel for one frame, and apply its edits to the document."""
        self._show_base_selector()
        self._show_filters()
        with imgui_ctx.begin_child(
            f"{self._document.draft.kind} fields", imgui.ImVec2(0, -em_to_pixels(_HELP_HEIGHT_EM))
        ):
            sections = self._get_visible_sections()
            for title, field_names in sections.items():
                self._show_section(title, field_names)
            if not sections:
                imgui.text_disabled("No matching fields.")
        imgui.separator()
        with imgui_ctx.begin_child("help"):
            self._show_help()

    def _show_base_selector(self) -> None:
        draft = self._document.draft
        imgui.align_text_to_frame_padding()
        imgui.text(f"Base {draft.kind} preset")
        imgui.same_line(em_to_pixels(_LABEL_WIDTH_EM))
        imgui.set_next_item_width(-1)
        if imgui.begin_combo("##base", draft.base):
            for name in draft.style.presets:
                if imgui.selectable(name, name == draft.base)[0]:
                    self._session.change_base(StyleDraft.from_dict(type(draft.style), {"base": name}))
            imgui.end_combo()

    def _show_filters(self) -> None:
        if widgets.is_shortcut_pressed(imgui.Key.f, widgets.CTRL):
            imgui.internal.clear_active_id()  # An active text input would keep the keyboard focus.
            imgui.set_keyboard_focus_here()
        imgui.set_next_item_width(-em_to_pixels(9))
        hint = f"{icons.ICON_FA_MAGNIFYING_GLASS}  Search fields"
        flags = imgui.InputTextFlags_.auto_select_all
        _, self._search_text = imgui.input_text_with_hint("##search", hint, self._search_text, flags)
        imgui.same_line()
        _, self._shows_only_changed = imgui.checkbox("Only changed", self._shows_only_changed)

    def _get_visible_sections(self) -> dict[str, list[str]]:
        """Return the names of the fields that pass the filters, by section title."""
        changed_names = set(self._document.draft.overrides)
        if imgui.is_any_item_active():  # A slider must not vanish as it passes through the preset's value.
            changed_names.add(self._help_field_name)
        search_terms = self._search_text.lower().split()
        sections: dict[str, list[str]] = {}
        for name, spec in self._document.draft.style.get_field_specs().items():
            searchable_text = f"{name} {spec.label} {spec.section} {spec.description}".lower()
            matches_search = all(term in searchable_text for term in search_terms)
            if matches_search and (name in changed_names or not self._shows_only_changed):
                sections.setdefault(spec.section, []).append(name)
        return sections

    def _show_section(self, title: str, field_names: list[str]) -> None:
        if self._search_text or self._shows_only_changed:
            imgui.separator_text(title)
        elif not imgui.collapsing_header(title, imgui.TreeNodeFlags_.default_open):
            return
        # A new ID after an external change stops an active text input from restoring its old text.
        with imgui_ctx.push_id(f"#{self._document.revision}"):
            for name in field_names:
                with imgui_ctx.push_id(name):
                    self._show_field(name)
        imgui.spacing()

    def _show_field(self, name: str) -> None:
        draft = self._document.draft
        old_value = getattr(draft.style, name)
        preset_value = getattr(draft.preset, name)
        label = widgets.Label(draft.style.get_field_specs()[name].label, name, old_value != preset_value)
        button_size = (imgui.get_frame_height(), imgui.get_frame_height())
        spacing = em_to_pixels(0.2)
        width = imgui.get_content_region_avail().x - button_size[0] - spacing
        with imgui_ctx.begin_group():
            with imgui_ctx.begin_group():
                value = self._edit_field(label, width)
            was_edited = imgui.is_item_edited()
            imgui.same_line(width + spacing)
            if old_value == preset_value:
                imgui.dummy(button_size)
            else:
                with imgui_ctx.push_style_color(imgui.Col_.button, theme.TRANSPARENT):
                    if imgui.button(f"{icons.ICON_FA_ARROW_ROTATE_LEFT}##reset", button_size):
                        value = preset_value
                imgui.set_item_tooltip(f"Reset to the value of {draft.base}")

        is_hovered = imgui.is_item_hovered() and not imgui.is_any_item_active()
        if value != old_value or is_hovered or was_edited:
            if was_edited or name != self._help_field_name:
                self._validation_error = ""
            self._help_field_name = name
        if value != old_value:
            self._set_field(name, value)

    def _edit_field(self, label: widgets.Label, width: float) -> object:
        """Show the widgets for the field `label.key`, and return their value, which is not yet validated."""
        name = label.key
        style = self._document.draft.style
        validator = style.get_field_specs()[name].validator
        value = getattr(style, name)
        if isinstance(validator, NumberValidator):
            return widgets.edit_number(value, SliderScale.for_field(type(style), name), width, label)[0]
        widgets.show_label(label)
        if not isinstance(validator, PairValidator | GradientValidator):  # These need whole lines.
            imgui.same_line(0.55 * width)
            imgui.set_next_item_width(0.45 * width)
        match validator:
            case PairValidator():
                committed_pair = getattr(self._document.undo_stack.committed.style, name)
                scale = SliderScale.for_field(type(style), name)
                return _edit_pair(value, committed_pair, validator, scale, width)
            case BoolValidator():
                return imgui.checkbox("##checkbox", value)[1]
            case OptionalColorValidator():
                return widgets.edit_optional_color(value)
            case GradientValidator():
                colors = widgets.edit_color_list(value, validator.min_count, validator.max_count)
                return widgets.edit_gradient_hsv(colors, self._gradient_adjusters[name], width)
            case CurveValidator():
                return _edit_curve(
                    value, validator.max_count, SliderScale.for_field(type(style), name), width
                )
            case ChoiceValidator():
                return widgets.edit_choice("choice", value, validator.choices)
            case TextureValidator():
                return self._edit_texture(name, value)
            case _:
                assert_never(validator)

    def _edit_texture(self, name: str, texture: str | Path | None) -> object:
        """Show the file's name. The image that the user selects is applied in a later frame."""
        current = Path(texture or NO_STYLE).name
        choice = widgets.edit_choice("texture", current, [NO_STYLE, _SELECT_IMAGE])
        if choice == _SELECT_IMAGE:
            self._session.request_image("Select a texture", partial(self._set_field, name))
        return None if choice == NO_STYLE else texture

    def _set_field(self, name: str, value: object) -> None:
        """Apply an uncommitted edit. An invalid value also reverts the valid prefixes typed before it."""
        try:
            draft = self._document.draft.replace_fields({name: value})
        except ValueError as error:
            draft = self._document.undo_stack.committed
            self._validation_error = str(error)
        self._document.undo_stack.current = draft

    def _show_help(self) -> None:
        draft = self._document.draft
        name = self._help_field_name
        imgui.push_text_wrap_pos()
        if spec := draft.style.get_field_specs().get(name):
            preset_value = getattr(draft.preset, name)
            preset_text = f"; {preset_value:g} in {draft.base}" if type(preset_value) in (int, float) else ""
            imgui.text_colored(theme.ACCENT_COLOR, name)
            imgui.same_line()
            imgui.text_disabled(f" {spec.validator}{preset_text}")
            imgui.text(f"{spec.description}.".replace("`", ""))
            widgets.show_error_text(self._validation_error)
        else:
            imgui.text_disabled("Hover over a field for its description. Drag its slider, or type a value.")
        imgui.pop_text_wrap_pos()


def _edit_curve(
    curve: tuple[float, ...], max_count: int, scale: SliderScale, width: float
) -> tuple[float | str, ...]:
    """Show buttons that add and remove the last point, and a slider for each point."""
    curve = widgets.edit_list_length(curve, 1, max_count, curve[-1])
    imgui.new_line()
    points = []
    imgui.indent(em_to_pixels(_INDENT_EM))
    for index, point in enumerate(curve):
        label = widgets.Label(f"At {index / max(len(curve) - 1, 1):.0%}")
        with imgui_ctx.push_id(str(index)):
            points.append(widgets.edit_number(point, scale, width - em_to_pixels(_INDENT_EM), label)[0])
    imgui.unindent(em_to_pixels(_INDENT_EM))
    return tuple(points)


def _edit_pair(
    pair: tuple[float, float],
    committed_pair: tuple[float, float],
    validator: PairValidator,
    scale: SliderScale,
    width: float,
) -> tuple[float | str, ...]:
    """Show a slider for each element. In an ascending pair, dragging one past the other moves both."""
    elements: list[float | str] = list(pair)
    indent = em_to_pixels(_INDENT_EM)
    imgui.indent(indent)
    for index, clamp_other in enumerate((max, min)):
        label = widgets.Label(validator.labels[index].capitalize())
        with imgui_ctx.push_id(validator.labels[index]):
            element, was_dragged = widgets.edit_number(pair[index], scale, width - indent, label)
        if element != pair[index]:
            elements[index] = element
        if was_dragged and validator.ascending:
            elements[1 - index] = clamp_other(committed_pair[1 - index], float(element))
    imgui.unindent(indent)
    return tuple(elements)
