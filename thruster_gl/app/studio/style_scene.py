"""The playback state and the camera of the style editor's preview."""

from collections.abc import Sequence
from dataclasses import replace

from thruster_gl import Camera
from thruster_gl.app.effect_previews import Extent
from thruster_gl.app.preview import PreviewSimulation, PreviewSpec, create_ship_spec
from thruster_gl.app.studio.preview_camera import clamp_zoom, create_aligned_camera
from thruster_gl.config.base import Style

_FIT_FRACTION = 0.8  # The fraction of the viewport that the content fills at the automatic zoom.


class StyleScene:
    """Simulates a style, and simulates the recent past again when an edit cannot apply to live effects.

    Attributes:
        spec: The preview settings, which are not saved. Its first style is the edited one.
        is_paused: Whether time is stopped.
        time_scale: Simulated seconds per real second.
        zoom: Pixels per world unit, or None to fit the content to the viewport.
    """

    def __init__(self, style: Style) -> None:
        self.spec = create_ship_spec(style)
        self.simulation = PreviewSimulation(self.spec)
        self.is_paused = False
        self.time_scale = 1.0
        self.reset_for_preset(style)
        self._simulated_spec: PreviewSpec
        self.seek_time(0)

    def fit_view(self) -> None:
        """Zoom to fit the current style. Later edits keep this zoom, so that a longer flame looks longer."""
        self.zoom: float | None = None
        self._fitted_extent: Extent | None = None

    def reset_for_preset(self, style: Style) -> None:
        """Reset the view and the settings that depend on the base preset."""
        self.fit_view()
        preview = PreviewSpec([style]).previews[0]
        self.spec.is_directional = preview.is_directional
        self.spec.emits_once = preview.emits_once
        self.shows_ship = preview.ship_scale > 0

    def update(self, styles: Sequence[Style], dt: float) -> None:
        """Switch to `styles`, and advance by `dt` seconds."""
        spec, previous_spec, time = self.spec, self._simulated_spec, self.simulation.time
        spec.styles = styles
        edited_previews = [preview for preview in spec.previews if preview.style not in previous_spec.styles]
        if (
            (self.is_paused and spec != previous_spec)
            or not all(preview.applies_edits_live for preview in edited_previews)
            or (len(styles), spec.flight_path) != (len(previous_spec.styles), previous_spec.flight_path)
            or spec.emits_once != previous_spec.emits_once
        ):
            self.seek_time(min(time, spec.period) if spec.duration else time)
        self.simulation.fleet.pixel_size = spec.pixel_size
        if not self.is_paused:
            if spec.duration and time + dt >= spec.period:
                spec.seed += 1
                self.seek_time(0)
            self.simulation.advance_to(self.simulation.time + dt * self.time_scale)
        self._simulated_spec = replace(spec)

    def seek_time(self, time: float) -> None:
        """Jump to `time` seconds, which is the age of a one-shot effect."""
        self.simulation.restart(time)
        self._simulated_spec = replace(self.spec)

    def create_camera(self, viewport_size: tuple[int, int]) -> Camera:
        """Return a camera that shows the content, with the world origin on a pixel boundary."""
        backward, forward, lateral = self._fitted_extent = self._fitted_extent or self.spec.get_extent()
        width, height = viewport_size
        fit_zoom = _FIT_FRACTION * min(width / (backward + forward), height / (2 * lateral))
        zoom = self.zoom or clamp_zoom(fit_zoom)
        # When the content no longer fits, the center moves toward the ship.
        center = complex(forward - backward) / 2
        center += (self.simulation.position - center) * max(1 - fit_zoom / zoom, 0)
        return create_aligned_camera(center, zoom, viewport_size)
