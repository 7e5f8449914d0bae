"""The simulation that previews a layout, through the same sprite and `attach_layout` calls as a game."""

import cmath
import math
import time
from pathlib import Path
from typing import NamedTuple

import arcade
from PIL import Image

from thruster_gl import Camera, NozzleLayout
from thruster_gl.app.studio.assets import (
    DEFAULT_SHIP_IMAGE,
    Clock,
    StyleFileCache,
    find_sibling_image,
    resolve_image_path,
    watch_image,
)
from thruster_gl.app.studio.layout_draft import LayoutDraft
from thruster_gl.app.studio.preview_camera import clamp_zoom, create_aligned_camera
from thruster_gl.arcade import AttachedThruster, ThrusterList
from thruster_gl.config.layout import Facing

_FORWARD_VECTORS: dict[Facing, complex] = {"up": 1j, "right": 1, "down": -1j, "left": -1}
_FIT_FRACTION = 0.56  # The fraction of the viewport that the ship fills at the automatic zoom.
_FLIGHT_ZOOM_FACTOR = 0.6
_TAIL_MARGIN = 0.2  # How far the view is centered behind the ship, in ship lengths.
_TRAIL_SPEED = 3.0  # The airspeed that shows the trails of a stationary ship, in ship lengths per second.
_ACCELERATION = 6.0  # Ship lengths per second squared.
_LINEAR_DAMPING = 1.2  # Per second.
_TURN_SPEED = 170.0  # Degrees per second.


class FlightInput(NamedTuple):
    """The arguments of `ThrusterList.allocate_thrust`."""

    forward: float = 0
    strafe: float = 0
    turn: float = 0


class LayoutScene:
    """A sprite with the layout's nozzles. It is at the origin with all nozzles firing, or in a test flight.

    Attributes:
        flames: The list to draw.
        sprite: The ship.
        ship_length: The longer side of the visible part of the image, in pixels.
        bounds_center: The default offset for the sprite's image.
        engines: The thruster of each nozzle, by nozzle ID.
        zoom: Pixels per world unit, or None to fit the ship to the viewport.
        pan: The offset of the view from its default position, in world units.
        is_flying: Whether a test flight is in progress.
    """

    def __init__(self, clock: Clock = time.monotonic) -> None:
        self.flames = ThrusterList(seed=0)
        self.engines: dict[int, AttachedThruster] = {}
        self.zoom: float | None = None
        self.pan = 0j
        self.is_flying = False
        self._clock = clock
        self._layout = NozzleLayout()
        self._velocity = 0j
        self._style_files = StyleFileCache(clock)
        self._image_asset = watch_image(resolve_image_path(DEFAULT_SHIP_IMAGE), clock)
        assert self._image_asset.value
        self._create_sprite(self._image_asset.value)

    @property
    def errors(self) -> list[str]:
        """The reasons why the image or style files cannot be loaded."""
        image_error = self._image_asset.error
        return [image_error, *self._style_files.errors] if image_error else self._style_files.errors

    @property
    def image_path(self) -> Path:
        """The path of the layout's image."""
        return self._image_asset.path

    @property
    def forward(self) -> complex:
        """The unit vector along the ship's nose, in world space."""
        return _FORWARD_VECTORS[self._layout.facing] * self.rotation

    @property
    def rotation(self) -> complex:
        """The sprite's counterclockwise rotation, as a unit complex number."""
        return cmath.rect(1, -math.radians(self.sprite.angle))

    def set_layout(self, draft: LayoutDraft, layout_path: Path | None) -> None:
        """Show `draft`, and reload the files that it names if they have changed. Call this every frame."""
        image = draft.image or (layout_path and find_sibling_image(layout_path)) or DEFAULT_SHIP_IMAGE
        if (image_path := resolve_image_path(image)) != self._image_asset.path:
            self._image_asset = watch_image(image_path, self._clock)
        self._image_asset.poll()
        if self._image_asset.value and self._image_asset.value is not self.sprite.texture.image:
            self._create_sprite(self._image_asset.value)

        self._style_files.begin_frame()
        nozzles = tuple(nozzle.load_nozzle(self._style_files.load_style) for nozzle in draft.nozzles)
        layout = NozzleLayout(facing=draft.facing, nozzles=nozzles)
        nozzle_ids = [nozzle.id for nozzle in draft.nozzles]
        if layout != self._layout or nozzle_ids != list(self.engines):
            self._layout = layout
            self.flames.detach(self.sprite)
            handles = self.flames.attach_layout(self.sprite, layout)
            self.engines = dict(zip(nozzle_ids, handles.values(), strict=True))
            for nozzle_id, engine in self.engines.items():
                engine.phase = nozzle_id  # A random phase would jump at every step of a drag.

    def fit_view(self) -> None:
        """Reset the zoom and the pan."""
        self.zoom = None
        self.pan = 0j

    def set_flying(self, is_flying: bool) -> None:
        """Start a test flight, or end it and return the ship to the origin."""
        if self.is_flying and not is_flying:
            self.sprite.position = (0, 0)
            self.sprite.angle = 0
            self._velocity = 0j
            self.flames.update(0)
            self.flames.reset()
        self.is_flying = is_flying

    def update(self, dt: float, flight_input: FlightInput) -> None:
        """Advance by `dt` seconds. `flight_input` applies only during a test flight."""
        if self.is_flying:
            self._move_ship(dt, flight_input)
            if self.engines:
                self.flames.allocate_thrust(self.sprite, **flight_input._asdict())
            velocity = self._velocity
        else:
            has_trail = any(nozzle.trail for nozzle in self._layout.nozzles)
            velocity = self.forward * _TRAIL_SPEED * self.ship_length if has_trail else 0j
            self.flames.shift((-velocity.real * dt, -velocity.imag * dt))
        for engine in self.engines.values():
            engine.velocity = (velocity.real, velocity.imag)
            if not self.is_flying:
                engine.throttle = 1
        self.flames.update(dt)

    def create_camera(self, viewport_size: tuple[int, int]) -> Camera:
        """Return a camera that follows the ship."""
        fit_zoom = _FIT_FRACTION * min(viewport_size) / self.ship_length
        if fit_zoom > 1:
            fit_zoom = round(fit_zoom)  # An integer zoom shows every image pixel at the same size.
        if self.is_flying:
            return Camera(self.sprite.position, self.zoom or clamp_zoom(fit_zoom * _FLIGHT_ZOOM_FACTOR))
        center = complex(*self.bounds_center) - self.forward * _TAIL_MARGIN * self.ship_length + self.pan
        return create_aligned_camera(center, self.zoom or clamp_zoom(fit_zoom), viewport_size)

    def _create_sprite(self, image: Image.Image) -> None:
        self.set_flying(False)
        self.flames.clear()
        self.engines = {}
        self.sprite = arcade.Sprite(arcade.Texture(image))
        left, top, right, bottom = image.getbbox() or (0, 0, *image.size)
        self.ship_length = max(right - left, bottom - top)
        default_engine = self.flames.attach(self.sprite)
        self.bounds_center: tuple[float, float] = (default_engine.offset.x, default_engine.offset.y)
        default_engine.remove()

    def _move_ship(self, dt: float, flight_input: FlightInput) -> None:
        thrust = self.forward * complex(flight_input.forward, -flight_input.strafe)
        self._velocity += thrust * _ACCELERATION * self.ship_length * dt
        self._velocity *= math.exp(-_LINEAR_DAMPING * dt)
        position = complex(*self.sprite.position) + self._velocity * dt
        self.sprite.position = (position.real, position.imag)
        self.sprite.angle += flight_input.turn * _TURN_SPEED * dt
