"""The demo's window, which runs one scene at a time and reloads style files."""

from collections.abc import Sequence
from typing import Any

import arcade
from arcade import key

from thruster_gl.app.demo.battle.scene import BattleScene
from thruster_gl.app.demo.flight import FlightScene
from thruster_gl.app.demo.gallery import GalleryScene
from thruster_gl.app.demo.hud import ErrorBanner, Gauge, Panel, SceneTabs
from thruster_gl.app.demo.scene import Scene, StyleOverrides, get_next_name
from thruster_gl.app.demo.swarm import SwarmScene
from thruster_gl.app.file_watcher import WatchedAsset
from thruster_gl.config.base import Style

BACKGROUND_COLOR = (4, 6, 14, 255)

_SCENE_CLASSES: dict[str, type[Scene]] = {
    "Battle": BattleScene,
    "Classic": FlightScene,
    "Gallery": GalleryScene,
    "Swarm": SwarmScene,
}
_GLOBAL_KEY_BINDINGS = (("Tab", "next scene"), ("Esc", "quit"))
_MAX_TIME_STEP = 0.1  # Seconds.


class DemoWindow(arcade.Window):
    """Forwards events to the current scene, and draws the HUD over it.

    Args:
        sources: Styles, or watchers of style files, that replace the scenes' own. At most one of each kind.
            With any, the demo opens on the Classic scene, which shows them up close.
        size: Width and height in pixels.
        visible: False for recording.
    """

    def __init__(
        self, sources: Sequence[Style | WatchedAsset[Style]], size: tuple[int, int], visible: bool = True
    ) -> None:
        # The shaders antialias their own edges, and MSAA is slow on a software rasterizer.
        super().__init__(*size, "thruster_gl", resizable=True, antialiasing=False, visible=visible)
        self.background_color = BACKGROUND_COLOR
        self._presets = [source for source in sources if isinstance(source, Style)]
        self._watchers = [source for source in sources if isinstance(source, WatchedAsset)]
        self._error_banner = ErrorBanner()
        self._held_keys: set[int] = set()
        self._scene_tabs = SceneTabs(list(_SCENE_CLASSES))
        self.start_scene("Classic" if sources else "Battle")

    def on_key_press(self, symbol: int, modifiers: int) -> None:
        """Handle Escape and Tab, and forward other keys to the scene."""
        self._held_keys.add(symbol)
        if symbol == key.ESCAPE:
            self.close()
        elif symbol == key.TAB:
            self.start_scene(get_next_name(self._scene_name, list(_SCENE_CLASSES)))
        else:
            self.scene.on_key_press(symbol)

    def on_key_release(self, symbol: int, modifiers: int) -> None:
        """Mark the key as released."""
        self._held_keys.discard(symbol)

    def on_deactivate(self) -> None:
        """Mark all keys as released, because their release events will go to another window."""
        self._held_keys.clear()

    def on_update(self, delta_time: float) -> None:
        """Apply changed style files and update the scene."""
        for watcher in self._watchers:
            if watcher.poll():
                self._apply_styles()
        self.scene.update(min(delta_time, _MAX_TIME_STEP), self._held_keys)

    def on_draw(self) -> None:
        """Clear the window, and draw the scene unless the window is minimized."""
        self.clear()
        if min(self.size) > 1:
            self.draw_scene()

    def draw_scene(self) -> None:
        """Draw the scene, the HUD and the error banner into the active framebuffer."""
        self.scene.draw()
        self._gauge_panel.draw(self.scene.get_gauges(), is_at_top=True)
        key_bindings = (*self.scene.key_bindings, *_GLOBAL_KEY_BINDINGS)
        self._key_panel.draw([Gauge(name, action) for name, action in key_bindings], is_at_top=False)
        self._scene_tabs.draw(self._scene_name)
        self._error_banner.draw([watcher.error for watcher in self._watchers if watcher.error])

    def start_scene(self, name: str) -> None:
        """Replace the current scene with a new one."""
        self._scene_name = name
        self.scene = _SCENE_CLASSES[name]()
        self._gauge_panel = Panel()
        self._key_panel = Panel()
        self._apply_styles()

    def _apply_styles(self) -> None:
        styles: list[Any] = [*self._presets, *(watcher.value for watcher in self._watchers if watcher.value)]
        self.scene.apply_styles(StyleOverrides(**{style.kind: style for style in styles}))
