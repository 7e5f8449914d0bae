"""The editor for style files: the preview, the controls under it, and the inspector."""

from contextlib import suppress
from dataclasses import replace
from functools import partial

from imgui_bundle import icons_fontawesome_6 as icons
from imgui_bundle import imgui

from thruster_gl import FlameStyle, TrailStyle
from thruster_gl.app.preview import EngineMode, FlightPath, PreviewSpec
from thruster_gl.app.studio import widgets
from thruster_gl.app.studio.assets import DEFAULT_SHIP_IMAGE, StyleFileCache, load_image, resolve_image_path
from thruster_gl.app.studio.backgrounds import Size
from thruster_gl.app.studio.document import Document
from thruster_gl.app.studio.preview_camera import apply_wheel_steps
from thruster_gl.app.studio.session import Session
from thruster_gl.app.studio.style_draft import StyleDraft
from thruster_gl.app.studio.style_inspector import StyleInspector
from thruster_gl.app.studio.style_picker import StylePicker
from thruster_gl.app.studio.style_scene import StyleScene
from thruster_gl.app.studio.theme import em_to_pixels
from thruster_gl.app.studio.viewport import ShipPose, Viewport
from thruster_gl.app.studio.widgets import begin_labeled_cell, edit_choice, edit_slider
from thruster_gl.config.base import Style
from thruster_gl.config.layout import NO_STYLE, StyleReference, load_style_reference
from thruster_gl.simulation.flames import MAX_THROTTLE


class StyleEditor:
    """Edits the session's document, which must hold a `StyleDraft` of a fixed kind."""

    def __init__(self, session: Session, viewport: Viewport) -> None:
        self._document: Document[StyleDraft] = session.document
        self._viewport = viewport
        self._inspector = StyleInspector(session)
        style = self._document.draft.style
        self._scene = StyleScene(style)
        self._base = self._document.draft.base
        self._ship_image = load_image(resolve_image_path(DEFAULT_SHIP_IMAGE))
        self._style_files = StyleFileCache()
        self._scene_errors: list[str] = []
        # The flame and the trail that are shown with the edited style, if that comes from a thruster.
        flame_name = "rocket" if self._scene.spec.previews[0].needs_flame else NO_STYLE
        self._companions: dict[type[Style], StyleReference] = {FlameStyle: flame_name, TrailStyle: NO_STYLE}
        self._companions.pop(type(style), None)
        self._pickers = {other: StylePicker(session, other) for other in self._companions}

    @property
    def errors(self) -> list[str]:
        """The reasons why the preview is incomplete."""
        return self._style_files.errors + self._scene_errors

    def update(self, dt: float) -> None:
        """Handle the keyboard, and advance the preview by `dt` seconds."""
        scene = self._scene
        if widgets.is_keyboard_available() and widgets.is_shortcut_pressed(imgui.Key.space):
            scene.is_paused = not scene.is_paused
        self._style_files.begin_frame()
        draft = self._document.draft
        if draft.base != self._base:
            self._base = draft.base
            scene.reset_for_preset(draft.style)
        companions = (
            load_style_reference(style_class, style_class.kind, reference, self._style_files.load_style)
            for style_class, reference in self._companions.items()
            if scene.spec.previews[0].thruster_attribute
        )
        style = draft.style
        with suppress(ValueError):  # A texture's file is missing or is being written.
            style = replace(style)  # Reads a texture again if its file has changed.
        try:
            scene.update([style, *filter(None, companions)], dt)
            self._scene_errors = []
        except ValueError as error:  # The style is valid, but exceeds a limit of the fleet.
            self._scene_errors = [str(error)]

    def create_preview_spec(self) -> PreviewSpec:
        """Return a copy of the preview for export: in straight flight, with the engine on."""
        spec = self._scene.spec
        speed = None if spec.flight_path is FlightPath.STATIONARY else spec.speed
        return replace(spec, speed=speed, flight_path=FlightPath.STRAIGHT, engine_mode=EngineMode.ON, seed=0)

    def show_preview(self, size: Size) -> None:
        """Show the preview at the ImGui cursor, and zoom it with the mouse wheel."""
        scene = self._scene
        simulation = scene.simulation
        rotation = simulation.forward * -1j * (scene.spec.previews[0].ship_scale or 1)  # The image faces up.
        pose = ShipPose(self._ship_image, simulation.position, rotation) if scene.shows_ship else None
        self._viewport.show(simulation.fleet, scene.create_camera(size), pose, size)
        if imgui.is_item_hovered() and (wheel_steps := imgui.get_io().mouse_wheel):
            scene.zoom = apply_wheel_steps(self._viewport.zoom, wheel_steps)

    def show_preview_controls(self) -> None:
        """Show the preview settings as cells of the current ImGui table."""
        scene = self._scene
        if scene.spec.previews[0].emits_once is not None:
            imgui.table_next_column()
            is_changed, scene.spec.emits_once = imgui.checkbox("Emit once", bool(scene.spec.emits_once))
            if is_changed:
                scene.fit_view()
        if scene.spec.duration:
            self._show_one_shot_controls()
        if scene.spec.previews[0].thruster_attribute:
            self._show_engine_controls()
            self._show_copy_button()
            self._show_flight_controls()
        self._show_playback_controls()
        imgui.table_next_row()
        self._viewport.show_view_controls(scene)
        scene.spec.pixel_size = widgets.edit_pixel_size(scene.spec.pixel_size)

    def show_panel(self) -> None:
        """Show the property panel."""
        self._inspector.show()

    def _show_engine_controls(self) -> None:
        spec = self._scene.spec
        begin_labeled_cell("Engine")
        spec.engine_mode = edit_choice("engine", spec.engine_mode, EngineMode)
        begin_labeled_cell("Heat")
        spec.heat = edit_slider("heat", spec.heat, 0, 100, "%.0f")
        begin_labeled_cell("Throttle")
        spec.throttle = edit_slider("throttle", spec.throttle, 0, MAX_THROTTLE, "%.2f")
        for style_class, picker in self._pickers.items():
            begin_labeled_cell(style_class.kind.capitalize())
            picker.show(self._companions[style_class], partial(self._select_companion, style_class))

    def _show_copy_button(self) -> None:
        """Show a button that copies the call which gives a game's ship the previewed style and heat."""
        spec = self._scene.spec
        class_name = type(self._document.draft.style).__name__
        argument = f'{spec.previews[0].thruster_attribute}={class_name}.load("{self._document.name}")'
        code = f"flames.attach(ship, {argument}, heat={spec.heat:g})"
        imgui.table_next_column()
        if widgets.show_button(f"{icons.ICON_FA_CLIPBOARD}  Copy code", code):
            imgui.set_clipboard_text(f"from thruster_gl import {class_name}\n\n{code}\n")

    def _select_companion(self, style_class: type[Style], reference: StyleReference) -> None:
        """Show another flame or trail. A trail is visible only if the ship moves."""
        self._companions[style_class] = reference
        spec = self._scene.spec
        if style_class is TrailStyle and reference != NO_STYLE and spec.flight_path is FlightPath.STATIONARY:
            spec.flight_path = FlightPath.LOOP
        self._scene.fit_view()

    def _show_flight_controls(self) -> None:
        scene = self._scene
        spec = scene.spec
        begin_labeled_cell("Flight path")
        flight_path = edit_choice("flight_path", spec.flight_path, FlightPath)
        if flight_path != spec.flight_path:
            spec.flight_path = flight_path
            scene.fit_view()
        begin_labeled_cell("Speed")
        imgui.begin_disabled(flight_path is FlightPath.STATIONARY)
        spec.speed = edit_slider("speed", spec.speed or 0, 10, 3000, "%.0f units/s", is_logarithmic=True)
        imgui.end_disabled()

    def _show_one_shot_controls(self) -> None:
        scene = self._scene
        begin_labeled_cell("Age")
        age = min(scene.simulation.time, scene.spec.duration)
        if (new_age := edit_slider("age", age, 0, scene.spec.duration, "%.2f s")) != age:
            scene.is_paused = True
            scene.seek_time(new_age)
        imgui.table_next_column()
        _, scene.spec.is_directional = imgui.checkbox("Directional", bool(scene.spec.is_directional))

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
        _, scene.shows_ship = imgui.checkbox("Ship", scene.shows_ship)
