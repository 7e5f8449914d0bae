"""The editor for style files: the preview, the controls under it, and the inspector."""

import cmath

from imgui_bundle import icons_fontawesome_6 as icons
from imgui_bundle import imgui

from thruster_gl import BurstStyle, FlameStyle, TrailStyle
from thruster_gl.app.preview import FlameParams, PreviewSpec
from thruster_gl.app.studio import widgets
from thruster_gl.app.studio.assets import DEFAULT_SHIP_IMAGE, StyleFileCache, load_image, resolve_image_path
from thruster_gl.app.studio.backgrounds import Size
from thruster_gl.app.studio.preview_camera import apply_wheel_steps
from thruster_gl.app.studio.session import Session
from thruster_gl.app.studio.style_draft import StyleDraft
from thruster_gl.app.studio.style_inspector import StyleInspector
from thruster_gl.app.studio.style_picker import StylePicker
from thruster_gl.app.studio.style_scene import EngineMode, FlightPath, StyleScene
from thruster_gl.app.studio.theme import em_to_pixels
from thruster_gl.app.studio.viewport import ShipPose, Viewport
from thruster_gl.app.studio.widgets import begin_labeled_cell, edit_choice, edit_slider
from thruster_gl.config.layout import NO_STYLE, StyleReference, load_style_reference
from thruster_gl.simulation.flames import MAX_THROTTLE


class StyleEditor:
    """Edits the session's document, which must hold a `StyleDraft` of a fixed kind."""

    def __init__(self, session: Session, viewport: Viewport) -> None:
        self._document = session.document
        self._viewport = viewport
        self._inspector = StyleInspector(session)
        self._scene = StyleScene(self._draft.style)
        self._base = self._draft.base
        self._ship_image = load_image(resolve_image_path(DEFAULT_SHIP_IMAGE))
        self._style_files = StyleFileCache()
        self._flame_picker = StylePicker(session, FlameStyle, allows_none=False)
        self._trail_picker = StylePicker(session, TrailStyle, allows_none=True)
        self._flame_reference: StyleReference = "rocket"
        self._trail_reference: StyleReference = NO_STYLE

    @property
    def is_animating(self) -> bool:
        """Whether the preview changes without input."""
        return not self._scene.is_paused

    @property
    def errors(self) -> list[str]:
        """The reasons why the preview is incomplete."""
        return self._style_files.errors

    def update(self, dt: float) -> None:
        """Handle the keyboard, and advance the preview by `dt` seconds."""
        scene = self._scene
        if widgets.is_keyboard_available() and widgets.is_shortcut_pressed(imgui.Key.space):
            scene.is_paused = not scene.is_paused
        self._style_files.begin_frame()
        load_style = self._style_files.load_style
        flame = load_style_reference(FlameStyle, "flame", self._flame_reference, load_style)
        scene.settings.flame = flame or scene.settings.flame
        scene.settings.trail = load_style_reference(TrailStyle, "trail", self._trail_reference, load_style)
        draft = self._draft
        if draft.base != self._base:
            self._base = draft.base
            scene.reset_for_preset(draft.style)
        scene.update(draft.style, dt)

    def create_preview_spec(self) -> PreviewSpec:
        """Return the previewed styles, heat, throttle and speed, for export."""
        style = self._draft.style
        settings = self._scene.settings
        if isinstance(style, BurstStyle):
            return PreviewSpec(burst=style)
        flame = style if isinstance(style, FlameStyle) else settings.flame
        trail = style if isinstance(style, TrailStyle) else settings.trail
        speed = None if settings.flight_path is FlightPath.STATIONARY else settings.speed
        return PreviewSpec(FlameParams(flame, settings.heat, settings.throttle), trail, speed=speed)

    def show_preview(self, size: Size) -> None:
        """Show the preview at the ImGui cursor, and zoom it with the mouse wheel."""
        scene = self._scene
        position, velocity = scene.get_ship_motion()
        rotation = cmath.rect(1, cmath.phase(velocity)) * -1j  # The image faces up.
        ship = ShipPose(self._ship_image, position, rotation) if scene.settings.shows_ship else None
        self._viewport.show(scene.fleet, scene.create_camera(size), ship, size)
        if imgui.is_item_hovered() and (wheel_steps := imgui.get_io().mouse_wheel):
            scene.zoom = apply_wheel_steps(self._viewport.zoom, wheel_steps)

    def show_preview_controls(self) -> None:
        """Show the preview settings as cells of the current ImGui table."""
        scene = self._scene
        if isinstance(scene.style, BurstStyle):
            self._show_burst_controls(scene.style)
        else:
            self._show_engine_controls()
            imgui.table_next_row()
            self._show_flight_controls()
        self._show_playback_controls()
        imgui.table_next_row()
        self._viewport.show_view_controls(scene)
        begin_labeled_cell("Pixel size")
        pixel_size = scene.settings.pixel_size
        scene.settings.pixel_size = round(
            edit_slider("pixel_size", pixel_size, 0, 8, "%.0f" if pixel_size else "off")
        )

    def show_panel(self) -> None:
        """Show the property panel."""
        self._inspector.show()

    @property
    def _draft(self) -> StyleDraft:
        draft = self._document.draft
        assert isinstance(draft, StyleDraft)
        return draft

    def _show_engine_controls(self) -> None:
        settings = self._scene.settings
        begin_labeled_cell("Engine")
        settings.engine_mode = edit_choice("engine", settings.engine_mode, EngineMode)
        begin_labeled_cell("Heat")
        settings.heat = edit_slider("heat", settings.heat, 0, 100, "%.0f")
        begin_labeled_cell("Throttle")
        settings.throttle = edit_slider("throttle", settings.throttle, 0, MAX_THROTTLE, "%.2f")
        if isinstance(self._scene.style, TrailStyle):
            begin_labeled_cell("Flame")
            self._flame_picker.show(self._flame_reference, self._select_flame)
        else:
            begin_labeled_cell("Trail")
            self._trail_picker.show(self._trail_reference, self._select_trail)

    def _select_flame(self, reference: StyleReference) -> None:
        self._flame_reference = reference

    def _select_trail(self, reference: StyleReference) -> None:
        """Preview the flame with a trail, which is visible only if the ship moves."""
        self._trail_reference = reference
        if reference != NO_STYLE and self._scene.settings.flight_path is FlightPath.STATIONARY:
            self._scene.settings.flight_path = FlightPath.LOOP
            self._scene.fit_view()

    def _show_flight_controls(self) -> None:
        scene = self._scene
        settings = scene.settings
        begin_labeled_cell("Flight path")
        flight_path = edit_choice("flight_path", settings.flight_path, FlightPath)
        if flight_path != settings.flight_path:
            settings.flight_path = flight_path
            scene.fit_view()
        begin_labeled_cell("Speed")
        imgui.begin_disabled(flight_path is FlightPath.STATIONARY)
        settings.speed = edit_slider("speed", settings.speed, 10, 3000, "%.0f units/s", is_logarithmic=True)
        imgui.end_disabled()

    def _show_burst_controls(self, style: BurstStyle) -> None:
        scene = self._scene
        begin_labeled_cell("Age")
        age = min(scene.time, style.seconds)
        if (new_age := edit_slider("age", age, 0, style.seconds, "%.2f s")) != age:
            scene.is_paused = True
            scene.seek_time(new_age)
        imgui.table_next_column()
        _, scene.settings.is_directional = imgui.checkbox("Directional", scene.settings.is_directional)

    def _show_playback_controls(self) -> None:
        scene = self._scene
        begin_labeled_cell("Time scale")
        scene.time_scale = edit_slider("time_scale", scene.time_scale, 0.05, 1, "%.2f x", is_logarithmic=True)
        imgui.table_next_column()
        label = f"{icons.ICON_FA_PLAY}  Play" if scene.is_paused else f"{icons.ICON_FA_PAUSE}  Pause"
        if imgui.button(f"{label}###pause", (em_to_pixels(5.5), 0)):
            scene.is_paused = not scene.is_paused
        imgui.set_item_tooltip("Space")
        imgui.same_line()
        _, scene.settings.shows_ship = imgui.checkbox("Ship", scene.settings.shows_ship)
