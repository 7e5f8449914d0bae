"""The handles over the preview with which the user adds, moves, rotates and resizes nozzles.

Every handle is positioned from the nozzle's live thruster, so it is where a game would put the nozzle.
"""

import cmath
import math
from contextlib import suppress

from imgui_bundle import imgui, imgui_ctx

from thruster_gl.app.studio import theme
from thruster_gl.app.studio.layout_commands import LayoutCommands, normalize_angle
from thruster_gl.app.studio.layout_draft import NozzleDraft
from thruster_gl.app.studio.layout_scene import LayoutScene
from thruster_gl.app.studio.theme import em_to_pixels
from thruster_gl.app.studio.viewport import Viewport
from thruster_gl.app.studio.widgets import to_complex, to_vec2

_HANDLE_RADIUS_EM = 0.5
_HIT_RADIUS_EM = 0.7
_HANDLE_DISTANCE_EM = 4.2
_MIN_DRAG_SIZE = 0.01
_MIN_AIM_DISTANCE_EM = 1.2
_AXIS_SNAP_DISTANCE_EM = 0.3
_ADD_MARGIN_EM = 1.5
_ANGLE_SNAP_STEP = 45
_ANGLE_SNAP_TOLERANCE = 5
_OFFSET_STEP = 0.5  # Reaches the centers and the edges of the image's pixels.


class NozzleGizmo:
    """Shows the handles for one scene. Holding Alt disables snapping."""

    def __init__(self, commands: LayoutCommands, scene: LayoutScene, viewport: Viewport) -> None:
        self._commands = commands
        self._scene = scene
        self._viewport = viewport
        self._grab_offset = 0j  # From the mouse to the dragged handle, in screen pixels.
        self._grab_size = 0.0
        self._is_aiming_new_nozzle = False

    def show_handles(self) -> None:
        """Show the mirror axis and all handles. Call this before `handle_canvas_input`, to take priority."""
        self._draw_mirror_axis()
        selected = self._commands.selected
        twin = self._commands.find_twin()
        nozzles = self._commands.draft.nozzles
        if selected:
            self._show_selection_handles(selected)
        # Of overlapping handles, the first receives the mouse.
        for nozzle in sorted(nozzles, key=lambda nozzle: nozzle is not selected):
            color = theme.TWIN_COLOR if nozzle is twin else theme.TEXT_COLOR
            with imgui_ctx.push_id(nozzle.name):
                self._show_move_handle(nozzle, theme.SELECTION_COLOR if nozzle is selected else color)

    def handle_canvas_input(self) -> None:
        """Add a nozzle on a click on the ship, and aim it while the button is held.

        The previous ImGui item must be the button that covers the preview.
        """
        commands = self._commands
        position = self._viewport.screen_to_world(_get_mouse_position())
        can_add = imgui.is_item_hovered() and commands.can_add and self._is_near_image(position)
        if imgui.is_item_clicked():
            self._is_aiming_new_nozzle = can_add
            if can_add:
                commands.add_nozzle(self._snap_offset(position))
            else:
                commands.selected_id = None
        elif not imgui.is_item_active():
            self._is_aiming_new_nozzle = False
            if can_add:
                cursor = self._viewport.world_to_screen(complex(*self._snap_offset(position)))
                _draw_ring(cursor, em_to_pixels(_HANDLE_RADIUS_EM), theme.GUIDE_COLOR)
        elif self._is_aiming_new_nozzle and (selected := commands.selected):
            self._aim_nozzle(selected, _get_mouse_position())

    def _show_move_handle(self, nozzle: NozzleDraft, color: imgui.ImVec4) -> None:
        center, direction = self._get_screen_pose(nozzle)
        if (target := self._drag_handle("move", center)) is not None:
            self._edit_selected("offset", self._snap_offset(self._viewport.screen_to_world(target)))
        is_hovered = imgui.is_item_hovered()
        radius = em_to_pixels(_HANDLE_RADIUS_EM) * (1.25 if is_hovered else 1)
        if nozzle.id != self._commands.selected_id:
            _draw_line(center + direction * radius, center + direction * radius * 2.2, color)
        _draw_ring(center, radius, color)
        _draw_disc(center, 1.5, color)
        if imgui.is_item_activated():
            self._commands.selected_id = nozzle.id
        elif is_hovered and not imgui.is_item_active():
            imgui.set_tooltip(nozzle.name)

    def _show_selection_handles(self, nozzle: NozzleDraft) -> None:
        """Show the handle that rotates `nozzle`, and the one that scales it by its change of distance."""
        center, direction = self._get_screen_pose(nozzle)
        arm = direction * em_to_pixels(_HANDLE_DISTANCE_EM)
        if (target := self._drag_arm("rotate", center, arm, f"Rotate: {nozzle.angle:g}°")) is not None:
            self._aim_nozzle(nozzle, target)
        outward = center - self._viewport.world_to_screen(complex(*self._scene.bounds_center))
        arm *= 1j if (outward / arm).imag > 0 else -1j  # Points away from the hull, where other nozzles are.
        if (target := self._drag_arm("resize", center, arm, f"Resize: {nozzle.size:g}", 4)) is not None:
            size = round(self._grab_size * abs(target - center) / abs(arm), 2)
            self._edit_selected("size", max(size, _MIN_DRAG_SIZE))
        if imgui.is_item_activated():
            self._grab_size = max(nozzle.size, _MIN_DRAG_SIZE)

    def _drag_arm(
        self, widget_id: str, center: complex, arm: complex, tooltip: str, side_count: int = 0
    ) -> complex | None:
        """Show a handle at the end of a line from `center`, and return the result of `_drag_handle`."""
        target = self._drag_handle(widget_id, center + arm)
        handle = center + arm if target is None else target
        radius = em_to_pixels(_HANDLE_RADIUS_EM)
        _draw_line(center + cmath.rect(radius, cmath.phase(handle - center)), handle, theme.SELECTION_COLOR)
        _draw_disc(
            handle, radius * (1.2 if imgui.is_item_hovered() else 1), theme.SELECTION_COLOR, side_count
        )
        if imgui.is_item_hovered() or imgui.is_item_active():
            imgui.set_tooltip(tooltip)
        return target

    def _drag_handle(self, widget_id: str, center: complex) -> complex | None:
        """Show an invisible button at `center`. While it is dragged, return its target screen position."""
        half_size = em_to_pixels(_HIT_RADIUS_EM) * (1 + 1j)
        imgui.set_cursor_screen_pos(to_vec2(center - half_size))
        imgui.invisible_button(widget_id, to_vec2(2 * half_size))
        if imgui.is_item_hovered() or imgui.is_item_active():
            imgui.set_mouse_cursor(imgui.MouseCursor_.hand)
        if imgui.is_item_activated():
            self._grab_offset = center - _get_mouse_position()
        elif imgui.is_item_active() and imgui.is_mouse_dragging(imgui.MouseButton_.left, 2):
            return _get_mouse_position() + self._grab_offset
        return None

    def _aim_nozzle(self, nozzle: NozzleDraft, target: complex) -> None:
        """Rotate `nozzle` so that its exhaust points at the screen position `target`."""
        center, direction = self._get_screen_pose(nozzle)
        if abs(target - center) < em_to_pixels(_MIN_AIM_DISTANCE_EM):
            return
        # Screen y points down, so a positive phase is clockwise, like a nozzle's angle.
        angle = nozzle.angle + math.degrees(cmath.phase((target - center) / direction))
        snapped_angle = round(angle / _ANGLE_SNAP_STEP) * _ANGLE_SNAP_STEP
        should_snap = abs(snapped_angle - angle) <= _ANGLE_SNAP_TOLERANCE and not imgui.get_io().key_alt
        self._edit_selected("angle", normalize_angle(snapped_angle if should_snap else round(angle)))

    def _snap_offset(self, position: complex) -> tuple[float, float]:
        """Round a world position to half a pixel, and move it onto the mirror axis if it is close."""
        position = (
            complex(round(position.real / _OFFSET_STEP), round(position.imag / _OFFSET_STEP)) * _OFFSET_STEP
        )
        left = self._scene.forward * 1j
        axis_distance = ((position - complex(*self._scene.bounds_center)) / left).real
        is_near_axis = abs(axis_distance) * self._viewport.zoom <= em_to_pixels(_AXIS_SNAP_DISTANCE_EM)
        if is_near_axis and not imgui.get_io().key_alt:
            position -= left * axis_distance
        return position.real + 0.0, position.imag + 0.0  # Turns -0.0 into 0.0.

    def _edit_selected(self, key: str, value: object) -> None:
        with suppress(ValueError):  # A drag stops at the limit of the key's range.
            self._commands.edit_selected(key, value)

    def _is_near_image(self, position: complex) -> bool:
        margin = em_to_pixels(_ADD_MARGIN_EM) / self._viewport.zoom
        width, height = self._scene.sprite.texture.size
        return abs(position.real) <= width / 2 + margin and abs(position.imag) <= height / 2 + margin

    def _get_screen_pose(self, nozzle: NozzleDraft) -> tuple[complex, complex]:
        """Return the position of the nozzle and the unit vector along its exhaust, in screen space."""
        engine = self._scene.engines[nozzle.id]
        return self._viewport.world_to_screen(complex(*engine.position)), -cmath.rect(1, -engine.heading)

    def _draw_mirror_axis(self) -> None:
        """Draw a line along the ship's axis, with an arrowhead at the nose."""
        center = self._viewport.world_to_screen(complex(*self._scene.bounds_center))
        forward = self._scene.forward.conjugate()
        half_length = self._scene.ship_length * self._viewport.zoom / 2 + em_to_pixels(1)
        tip = center + forward * half_length
        _draw_line(center - forward * half_length, tip, theme.GUIDE_COLOR, thickness=1)
        for barb in (-1 + 0.7j, -1 - 0.7j):
            _draw_line(tip, tip + forward * barb * em_to_pixels(0.5), theme.GUIDE_COLOR, thickness=1)


def _get_mouse_position() -> complex:
    return to_complex(imgui.get_mouse_pos())


def _get_outline_color(color: imgui.ImVec4) -> int:
    """Return the dark color that keeps a shape visible over a flame or a white hull."""
    return imgui.get_color_u32(imgui.ImVec4(0, 0, 0, 0.7 * color.w))


def _draw_line(start: complex, end: complex, color: imgui.ImVec4, thickness: float = 2) -> None:
    draw_list = imgui.get_window_draw_list()
    half_pixel = 0.5 + 0.5j  # ImGui adds this to the ends of a line.
    ends = (to_vec2(start - half_pixel), to_vec2(end - half_pixel))
    draw_list.add_line(*ends, _get_outline_color(color), thickness + 2)
    draw_list.add_line(*ends, imgui.get_color_u32(color), thickness)


def _draw_ring(center: complex, radius: float, color: imgui.ImVec4) -> None:
    draw_list = imgui.get_window_draw_list()
    draw_list.add_circle(to_vec2(center), radius, _get_outline_color(color), thickness=4)
    draw_list.add_circle(to_vec2(center), radius, imgui.get_color_u32(color), thickness=2)


def _draw_disc(center: complex, radius: float, color: imgui.ImVec4, side_count: int = 0) -> None:
    """Draw a filled circle, or a regular polygon if `side_count` is not 0."""
    draw_list = imgui.get_window_draw_list()
    draw_list.add_circle_filled(to_vec2(center), radius + 1.5, _get_outline_color(color), side_count)
    draw_list.add_circle_filled(to_vec2(center), radius, imgui.get_color_u32(color), side_count)
