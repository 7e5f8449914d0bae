"""The colors, fonts and spacing of the studio."""

from imgui_bundle import hello_imgui, imgui
from imgui_bundle.imgui import Col_, ImVec2, ImVec4


def _make_color(hex_rgb: int, alpha: float = 1.0) -> ImVec4:
    red, green, blue = (channel / 255 for channel in hex_rgb.to_bytes(3))
    return ImVec4(red, green, blue, alpha)


ACCENT_COLOR = _make_color(0xFFA94D)
TEXT_COLOR = _make_color(0xE3E7EF)
SECONDARY_TEXT_COLOR = _make_color(0x98A2B5)
ERROR_TEXT_COLOR = _make_color(0xFF8A80)
ERROR_BACKGROUND_COLOR = _make_color(0x5C1D1D, 0.95)
KEY_TEXT_COLOR = _make_color(0xFFFFFF, 0.62)
SELECTION_COLOR = _make_color(0x3DF08A)  # No flame preset is green.
TWIN_COLOR = _make_color(0x7CC4FF)
GUIDE_COLOR = _make_color(0xFFFFFF, 0.45)
SLIDER_TRACK_COLOR = _make_color(0x242936)
SLIDER_FILL_COLOR = _make_color(0x30497E)
HOVER_OVERLAY_COLOR = _make_color(0xFFFFFF, 0.07)
TRANSPARENT = _make_color(0x000000, 0)

_STYLE_SLOTS_BY_COLOR = {
    TEXT_COLOR: [Col_.text],
    SECONDARY_TEXT_COLOR: [Col_.text_disabled],
    ACCENT_COLOR: [Col_.check_mark, Col_.nav_cursor, Col_.plot_histogram],
    TRANSPARENT: [Col_.scrollbar_bg, Col_.slider_grab, Col_.slider_grab_active],
    SLIDER_FILL_COLOR: [Col_.text_selected_bg],
    _make_color(0x171A22): [Col_.window_bg],
    _make_color(0x20242F): [Col_.popup_bg],
    _make_color(0x2A303E): [Col_.frame_bg, Col_.button, Col_.header, Col_.title_bg, Col_.title_bg_active],
    _make_color(0x384155): [
        Col_.frame_bg_hovered,
        Col_.button_hovered,
        Col_.header_hovered,
        Col_.scrollbar_grab,
    ],
    _make_color(0x46536E): [Col_.frame_bg_active, Col_.button_active, Col_.header_active],
    _make_color(0x343B4B): [Col_.border, Col_.separator],
    _make_color(0x000000, 0.45): [Col_.modal_window_dim_bg],
}


def em_to_pixels(length: float) -> float:
    """Convert a multiple of the font size to ImGui pixels, so that layouts scale with the display's DPI."""
    return imgui.get_font_size() * length


def load_fonts() -> None:
    """Load the text font, and merge the icon font into it."""
    hello_imgui.load_font("fonts/Roboto/Roboto-Regular.ttf", 15)
    icon_params = hello_imgui.FontLoadingParams(merge_to_last_font=True)
    hello_imgui.load_font("fonts/Font_Awesome_6_Free-Solid-900.otf", 13, icon_params)


def apply_theme() -> None:
    """Set the colors and spacing of the current ImGui context."""
    style = imgui.get_style()
    dpi_scale = hello_imgui.dpi_window_size_factor()
    imgui.style_colors_dark()
    for color, slots in _STYLE_SLOTS_BY_COLOR.items():
        for slot in slots:
            style.set_color_(slot, color)
    style.window_padding = ImVec2(10, 10) * dpi_scale
    style.frame_padding = ImVec2(7, 4) * dpi_scale
    style.item_spacing = ImVec2(6, 5) * dpi_scale
    style.frame_rounding = style.grab_rounding = style.child_rounding = 4 * dpi_scale
    style.popup_rounding = style.window_rounding = 6 * dpi_scale
    style.grab_min_size = 1  # A slider shows its value as a fill, and its handle is transparent.
    style.scrollbar_size = 12 * dpi_scale
    style.frame_border_size = style.window_border_size = 0
