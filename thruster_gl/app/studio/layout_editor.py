"""The editor for nozzle layouts: the preview with its handles, the test flight, and the inspector."""

import math
from contextlib import suppress

from imgui_bundle import icons_fontawesome_6 as icons
from imgui_bundle import imgui
from imgui_bundle.imgui import Key

from thruster_gl.app.studio import theme, widgets
from thruster_gl.app.studio.backgrounds import Size
from thruster_gl.app.studio.layout_commands import LayoutCommands
from thruster_gl.app.studio.layout_inspector import LayoutInspector
from thruster_gl.app.studio.layout_scene import FlightInput, LayoutScene
from thruster_gl.app.studio.nozzle_gizmo import NozzleGizmo
from thruster_gl.app.studio.preview_camera import apply_wheel_steps
from thruster_gl.app.studio.session import Session
from thruster_gl.app.studio.theme import em_to_pixels
from thruster_gl.app.studio.viewport import ShipPose, Viewport
from thruster_gl.app.studio.widgets import is_shortcut_pressed, to_complex, to_vec2

_NUDGE_DIRECTIONS = {Key.left_arrow: -1, Key.right_arrow: 1, Key.up_arrow: 1j, Key.down_arrow: -1j}
_ALL_MOUSE_BUTTONS = (
    imgui.ButtonFlags_.mouse_button_left
    | imgui.ButtonFlags_.mouse_button_right
    | imgui.ButtonFlags_.mouse_button_middle
)
_MIN_GRID_SPACING_EM = 5
_EMPTY_HINT = "Click on the ship to add a nozzle. Hold the button and drag to aim it."
_EDIT_HINT = "Click: add     Ring: move     Dot: rotate     Diamond: resize     M: mirror     Arrow keys: fly"
_FLIGHT_HINT = "Up, Down: thrust     Left, Right: turn     Shift+Left, Shift+Right: strafe     Esc: edit"


class LayoutEditor:
    """Edits the session's document, which must hold a `LayoutDraft`."""

    def __init__(self, session: Session, viewport: Viewport) -> None:
        self._document = session.document
        self._viewport = viewport
        self._scene = LayoutScene()
        self._commands = LayoutCommands(self._document)
        self._gizmo = NozzleGizmo(self._commands, self._scene, viewport)
        self._inspector = LayoutInspector(session, self._commands, self._scene)
        self._shows_handles = True

    @property
    def errors(self) -> list[str]:
        """The reasons why the preview is incomplete."""
        return self._scene.errors

    def update(self, dt: float) -> None:
        """Handle the keyboard, and advance the preview by `dt` seconds."""
        flight_input = FlightInput()
        if widgets.is_keyboard_available() and not imgui.is_any_item_active():
            self._handle_shortcuts()
            flight_input = _read_flight_input()
        if any(flight_input):
            self._scene.set_flying(True)
        self._scene.set_layout(self._commands.draft, self._document.path)
        self._commands.bounds_center = self._scene.bounds_center
        self._scene.update(dt, flight_input)

    def create_preview_spec(self) -> None:
        """Return None, because a layout cannot be exported."""

    def show_preview(self, size: Size) -> None:
        """Show the preview at the ImGui cursor, and handle the mouse over it. A hint is below it."""
        scene = self._scene
        size = (size[0], max(size[1] - round(imgui.get_text_line_height_with_spacing()), 1))
        top_left = to_complex(imgui.get_cursor_screen_pos())
        bottom_right = top_left + complex(*size)
        position = complex(*scene.sprite.position)
        ship = ShipPose(scene.sprite.texture.image, position, scene.rotation, is_pixelated=True)
        self._viewport.show(scene.flames, scene.create_camera(size), ship, size)

        is_editing = self._shows_handles and not scene.is_flying
        imgui.push_clip_rect(to_vec2(top_left), to_vec2(bottom_right), True)
        if is_editing:
            self._gizmo.show_handles()
        imgui.set_cursor_screen_pos(to_vec2(top_left))
        imgui.invisible_button("canvas", size, _ALL_MOUSE_BUTTONS)
        if is_editing:
            self._gizmo.handle_canvas_input()
        elif scene.is_flying:
            self._draw_flight_grid(top_left, bottom_right)
            scene.set_flying(not imgui.is_item_clicked())
        self._handle_zoom_and_pan(
            size, imgui.is_mouse_hovering_rect(to_vec2(top_left), to_vec2(bottom_right))
        )
        imgui.pop_clip_rect()
        imgui.text_disabled(_FLIGHT_HINT if scene.is_flying else _EDIT_HINT if scene.engines else _EMPTY_HINT)

    def show_preview_controls(self) -> None:
        """Show the preview settings as cells of the current ImGui table."""
        scene = self._scene
        imgui.table_next_column()
        label = (
            f"{icons.ICON_FA_PEN}  Back to editing"
            if scene.is_flying
            else f"{icons.ICON_FA_ROCKET}  Test flight"
        )
        if imgui.button(f"{label}###flight", (-em_to_pixels(0.6), 0)):
            scene.set_flying(not scene.is_flying)
        scene.flames.pixel_size = widgets.edit_pixel_size(scene.flames.pixel_size)
        imgui.table_next_column()
        _, self._shows_handles = imgui.checkbox("Handles", self._shows_handles)
        imgui.set_item_tooltip("H")
        imgui.table_next_row()
        self._viewport.show_view_controls(scene)

    def show_panel(self) -> None:
        """Show the property panel."""
        self._inspector.show()

    def _handle_shortcuts(self) -> None:
        commands = self._commands
        if imgui.is_key_pressed(Key.escape):
            if not self._scene.is_flying:
                commands.selected_id = None
            self._scene.set_flying(False)
        if is_shortcut_pressed(Key.h):
            self._shows_handles = not self._shows_handles
        if is_shortcut_pressed(Key.m):
            commands.mirror_selected()
        if is_shortcut_pressed(Key.delete) or is_shortcut_pressed(Key.backspace):
            commands.delete_selected()
        for key, direction in _NUDGE_DIRECTIONS.items():
            if imgui.get_io().key_ctrl and imgui.is_key_pressed(key) and (selected := commands.selected):
                offset = complex(*commands.get_offset(selected)) + direction
                with suppress(ValueError):  # The offset is at its limit.
                    commands.edit_selected("offset", (offset.real, offset.imag))

    def _handle_zoom_and_pan(self, size: Size, is_mouse_inside: bool) -> None:
        """Zoom around the mouse with the wheel, and pan with the right or middle button on the canvas."""
        scene = self._scene
        io = imgui.get_io()
        is_held = imgui.is_item_active() and not imgui.is_item_activated()
        if is_held and not imgui.is_mouse_down(imgui.MouseButton_.left):
            scene.pan -= to_complex(io.mouse_delta).conjugate() / self._viewport.zoom
        if io.mouse_wheel and is_mouse_inside and imgui.is_window_hovered():
            mouse_offset = self._viewport.screen_to_world(to_complex(io.mouse_pos))
            mouse_offset -= complex(*scene.create_camera(size).position)
            scene.zoom = apply_wheel_steps(self._viewport.zoom, io.mouse_wheel)
            if not scene.is_flying:
                scene.pan += mouse_offset * (1 - self._viewport.zoom / scene.zoom)

    def _draw_flight_grid(self, top_left: complex, bottom_right: complex) -> None:
        """Draw dots that are fixed in the world, because the camera follows the ship."""
        viewport = self._viewport
        spacing = 2 ** math.ceil(math.log2(em_to_pixels(_MIN_GRID_SPACING_EM) / viewport.zoom))
        first = viewport.screen_to_world(top_left) / spacing
        last = viewport.screen_to_world(bottom_right) / spacing
        ship_position = complex(*self._scene.sprite.position)
        draw_list = imgui.get_window_draw_list()
        color = imgui.get_color_u32(theme.GUIDE_COLOR)
        for column in range(math.ceil(first.real), math.ceil(last.real)):
            for row in range(math.ceil(last.imag), math.ceil(first.imag)):
                position = complex(column, row) * spacing
                if abs(position - ship_position) > 0.6 * self._scene.ship_length:
                    draw_list.add_circle_filled(to_vec2(viewport.world_to_screen(position)), 1.5, color)


def _read_flight_input() -> FlightInput:
    io = imgui.get_io()
    if io.key_ctrl:
        return FlightInput()
    forward = _read_key_axis(Key.down_arrow, Key.up_arrow)
    sideways = _read_key_axis(Key.left_arrow, Key.right_arrow)
    return FlightInput(forward, strafe=sideways) if io.key_shift else FlightInput(forward, turn=sideways)


def _read_key_axis(negative_key: Key, positive_key: Key) -> int:
    return int(imgui.is_key_down(positive_key)) - int(imgui.is_key_down(negative_key))
