"""Reusable ImGui widgets. A widget that edits a value returns the value that it shows after this frame."""

import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from imgui_bundle import icons_fontawesome_6 as icons
from imgui_bundle import imgui, imgui_ctx

from thruster_gl.app.studio import theme
from thruster_gl.app.studio.color_adjustment import HUE, GradientAdjuster, quantize_color
from thruster_gl.app.studio.slider_scale import SliderScale
from thruster_gl.app.studio.theme import em_to_pixels
from thruster_gl.core.datatypes import RGB

CTRL = imgui.Key.mod_ctrl.value
SHIFT = imgui.Key.mod_shift.value

_MODIFIER_KEYS = (imgui.Key.mod_ctrl, imgui.Key.mod_shift)
_DEFAULT_NEW_COLOR = (255, 160, 40)
_NUMBER_INPUT_WIDTH_EM = 4.2
_KEY_SPACING_EM = 0.8
_HSV_SLIDERS = (
    ("hue", 360, "Hue %.0f°"),
    ("saturation", 100, "Saturation %.0f%%"),
    ("brightness", 100, "Brightness %.0f%%"),
)
_SWATCH_FLAGS = (
    imgui.ColorEditFlags_.no_inputs
    | imgui.ColorEditFlags_.no_label
    | imgui.ColorEditFlags_.no_tooltip
    | imgui.ColorEditFlags_.no_options
)


class Label(NamedTuple):
    """The caption of a field.

    Attributes:
        text: The display name.
        key: The key in the file, which follows the name in a dimmer color.
        is_highlighted: Whether the name has the accent color.
    """

    text: str
    key: str = ""
    is_highlighted: bool = False

    @property
    def color(self) -> imgui.ImVec4:
        """The color of `text`."""
        return theme.ACCENT_COLOR if self.is_highlighted else theme.TEXT_COLOR


def to_complex(vector: imgui.ImVec2) -> complex:
    """Convert an ImGui vector to x + yj."""
    return complex(vector.x, vector.y)


def to_vec2(vector: complex) -> imgui.ImVec2:
    """Convert x + yj to an ImGui vector."""
    return imgui.ImVec2(vector.real, vector.imag)


def is_keyboard_available() -> bool:
    """Return whether unmodified keys are free for shortcuts: no text input, menu or dialog is active."""
    return not imgui.get_io().want_text_input and not imgui.is_popup_open("", imgui.PopupFlags_.any_popup)


def is_shortcut_pressed(key: imgui.Key, modifiers: int = 0) -> bool:
    """Return whether a shortcut was pressed, unless a dialog is open or a text input consumed it.

    On macOS, ImGui maps `CTRL` to the Command key.
    """
    is_pressed = imgui.shortcut(key.value | modifiers, imgui.InputFlags_.route_global)
    # ImGui misses a shortcut whose modifier is released in the same frame as its key is pressed.
    if released_modifiers := sum(
        modifier.value for modifier in _MODIFIER_KEYS if imgui.is_key_released(modifier)
    ):
        is_pressed = (
            imgui.is_key_pressed(key, False) and imgui.get_io().key_mods | released_modifiers == modifiers
        )
    return is_pressed and not imgui.internal.get_top_most_popup_modal()


def begin_labeled_cell(label: str) -> None:
    """Move to the next table cell, show `label`, and make the next widget fill the rest of the cell."""
    imgui.table_next_column()
    start_x = imgui.get_cursor_pos_x()
    imgui.align_text_to_frame_padding()
    imgui.text_disabled(label)
    imgui.same_line()
    imgui.set_cursor_pos_x(start_x + em_to_pixels(5.4))
    imgui.set_next_item_width(-em_to_pixels(0.6))


def begin_labeled_row(label: str) -> None:
    """Show `label`, and make the next widget fill the rest of the line."""
    imgui.align_text_to_frame_padding()
    imgui.text(label)
    imgui.same_line(em_to_pixels(5.4))
    imgui.set_next_item_width(-1)


def show_label(label: Label) -> None:
    """Show a field's caption as text, aligned with the captions inside sliders."""
    imgui.set_cursor_pos_x(imgui.get_cursor_pos_x() + imgui.get_style().frame_padding.x)
    imgui.align_text_to_frame_padding()
    imgui.text_colored(label.color, label.text)
    imgui.same_line(0, em_to_pixels(_KEY_SPACING_EM))
    imgui.text_colored(theme.KEY_TEXT_COLOR, label.key)


def show_error_text(message: str) -> None:
    """Show wrapped text in the error color."""
    with imgui_ctx.push_style_color(imgui.Col_.text, theme.ERROR_TEXT_COLOR):
        imgui.text_wrapped(message)


def show_button(label: str, tooltip: str, is_enabled: bool = True) -> bool:
    """Show a button with a tooltip, and return whether it was clicked."""
    imgui.begin_disabled(not is_enabled)
    was_clicked = imgui.button(label)
    imgui.set_item_tooltip(tooltip)
    imgui.end_disabled()
    return was_clicked


def edit_slider(
    widget_id: str,
    value: float,
    minimum: float,
    maximum: float,
    text_format: str,
    is_logarithmic: bool = False,
) -> float:
    """Show a slider with its value in the `printf` format `text_format`, which also sets the precision."""
    flags = imgui.SliderFlags_.always_clamp.value
    if is_logarithmic:
        flags |= imgui.SliderFlags_.logarithmic.value
        fraction = math.log(value / minimum) / math.log(maximum / minimum)
    else:
        fraction = (value - minimum) / (maximum - minimum)
    with _push_filled_slider_style(fraction):
        was_changed, new_value = imgui.slider_float(
            f"##{widget_id}", value, minimum, maximum, text_format, flags
        )
    return new_value if was_changed else value


def edit_pixel_size(pixel_size: float | None) -> int | None:
    """Show a table cell with a slider for `Fleet.pixel_size`."""
    begin_labeled_cell("Pixel size")
    return round(edit_slider("pixel_size", pixel_size or 0, 0, 8, "%.0f" if pixel_size else "off")) or None


def edit_choice[OptionT: str](widget_id: str, current: OptionT, options: Iterable[OptionT]) -> OptionT:
    """Show a drop-down list of `options`."""
    selected = current
    if imgui.begin_combo(f"##{widget_id}", str(current), imgui.ComboFlags_.height_largest):
        for option in options:
            if imgui.selectable(str(option), option == current)[0]:
                selected = option
        imgui.end_combo()
    return selected


def edit_number(value: float, scale: SliderScale, width: float, label: Label) -> tuple[float | str, bool]:
    """Show a slider that contains `label`, and a text input.

    Returns:
        The value, and whether the slider was dragged. Text that is not a number is returned as a string,
        so that the field's validator reports it.
    """
    input_width = em_to_pixels(_NUMBER_INPUT_WIDTH_EM)
    imgui.set_next_item_width(width - input_width - imgui.get_style().item_spacing.x)
    flags = imgui.SliderFlags_.no_input | imgui.SliderFlags_.no_round_to_format
    fraction = scale.value_to_fraction(value)
    with _push_filled_slider_style(fraction):
        was_dragged, fraction = imgui.slider_float("##slider", fraction, 0, 1, "", flags)
    _draw_label_on_item(label)
    imgui.same_line()
    imgui.set_next_item_width(input_width)
    was_typed, text = imgui.input_text("##input", f"{value:.12g}", imgui.InputTextFlags_.auto_select_all)
    if was_dragged:
        return scale.fraction_to_value(fraction), True
    if not was_typed:
        return value, False
    try:
        return float(text), False
    except ValueError:
        return text, False


def edit_color(color: RGB) -> RGB:
    """Show a swatch that opens a color picker."""
    was_changed, channels = imgui.color_edit3("##swatch", [channel / 255 for channel in color], _SWATCH_FLAGS)
    return quantize_color((channels[0], channels[1], channels[2])) if was_changed else color


def edit_list_length[T](items: tuple[T, ...], min_count: int, max_count: int, new_item: T) -> tuple[T, ...]:
    """Show buttons that append `new_item` and remove the last item. The cursor stays on their line."""
    button_size = (imgui.get_frame_height(), imgui.get_frame_height())
    new_items = items
    if len(items) < max_count:
        if imgui.button(f"{icons.ICON_FA_PLUS}###append", button_size):
            new_items = (*items, new_item)
        imgui.same_line(0, em_to_pixels(0.2))
    if len(items) > min_count:
        if imgui.button(f"{icons.ICON_FA_MINUS}###remove", button_size):
            new_items = items[:-1]
        imgui.same_line(0, em_to_pixels(0.2))
    return new_items


def edit_color_list(colors: Sequence[RGB], min_count: int, max_count: int) -> tuple[RGB, ...]:
    """Show a row of swatches, with buttons to add and remove the last one."""
    new_colors = []
    for index, color in enumerate(colors):
        with imgui_ctx.push_id(str(index)):
            new_colors.append(edit_color(color))
        imgui.same_line(0, em_to_pixels(0.2))
    result = edit_list_length(
        tuple(new_colors), min_count, max_count, colors[-1] if colors else _DEFAULT_NEW_COLOR
    )
    imgui.align_text_to_frame_padding()
    imgui.text_disabled("" if colors else " none")
    return result


def edit_optional_color(color: RGB | None) -> RGB | None:
    """Show a swatch with a button that removes it, or a button that adds one."""
    return next(iter(edit_color_list([color] if color else [], min_count=0, max_count=1)), None)


def edit_gradient_hsv(colors: tuple[RGB, ...], adjuster: GradientAdjuster, width: float) -> tuple[RGB, ...]:
    """Show hue, saturation and brightness sliders that adjust all colors together."""
    if not colors:
        return colors
    spacing = em_to_pixels(0.2)
    for channel, (name, maximum, text_format) in enumerate(_HSV_SLIDERS):
        if channel:
            imgui.same_line(0, spacing)
        imgui.set_next_item_width((width - 2 * spacing) / 3)
        value = round(adjuster.get_hsv(colors)[channel] * maximum)
        limit = maximum - 1 if channel == HUE else maximum  # 360 degrees would wrap around to 0.
        if (new_value := edit_slider(name, value, 0, limit, text_format)) != value:
            colors = adjuster.adjust_colors(colors, channel, new_value / maximum)
    return colors


@contextmanager
def _push_filled_slider_style(fraction: float) -> Iterator[None]:
    """Draw a bar that is filled to `fraction`, under the slider that the block shows."""
    top_left = imgui.get_cursor_screen_pos()
    size = imgui.ImVec2(imgui.calc_item_width(), imgui.get_frame_height())
    fill_size = imgui.ImVec2(size.x * min(max(fraction, 0), 1), size.y)
    rounding = imgui.get_style().frame_rounding
    draw_list = imgui.get_window_draw_list()
    draw_list.add_rect_filled(
        top_left, top_left + size, imgui.get_color_u32(theme.SLIDER_TRACK_COLOR), rounding
    )
    draw_list.push_clip_rect(top_left, top_left + fill_size, True)
    draw_list.add_rect_filled(
        top_left, top_left + size, imgui.get_color_u32(theme.SLIDER_FILL_COLOR), rounding
    )
    draw_list.pop_clip_rect()
    with (
        imgui_ctx.push_style_color(imgui.Col_.frame_bg, theme.TRANSPARENT),
        imgui_ctx.push_style_color(imgui.Col_.frame_bg_hovered, theme.HOVER_OVERLAY_COLOR),
        imgui_ctx.push_style_color(imgui.Col_.frame_bg_active, theme.HOVER_OVERLAY_COLOR),
    ):
        yield


def _draw_label_on_item(label: Label) -> None:
    """Draw `label` inside the previous widget, at its left edge."""
    position = imgui.get_item_rect_min() + imgui.get_style().frame_padding
    key_offset = imgui.ImVec2(imgui.calc_text_size(label.text).x + em_to_pixels(_KEY_SPACING_EM), 0)
    draw_list = imgui.get_window_draw_list()
    draw_list.push_clip_rect(imgui.get_item_rect_min(), imgui.get_item_rect_max(), True)
    draw_list.add_text(position, imgui.get_color_u32(label.color), label.text)
    draw_list.add_text(position + key_offset, imgui.get_color_u32(theme.KEY_TEXT_COLOR), label.key)
    draw_list.pop_clip_rect()
