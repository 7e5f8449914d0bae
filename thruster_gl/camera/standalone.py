"""The camera for `Renderer` and `Offscreen`, which does not depend on Arcade."""

from thruster_gl.camera import serialization
from thruster_gl.camera.controller import CameraController
from thruster_gl.camera.pickle_migration import migrate_version_1
from thruster_gl.camera.settings import PairSetting, Setting, get_settings
from thruster_gl.camera.target_tracker import TargetTracker
from thruster_gl.camera.viewport import ViewRect
from thruster_gl.core.datatypes import Point, Vec2Like
from thruster_gl.core.validation import validate_number, validate_positive, validate_size, validate_vec2

_DEFAULT_SIZE = (1280, 720)  # used for following while `size` is None


class Camera(CameraController):
    """A 2D camera with target following, screen shake and zoom pulses, for use without Arcade.

    It can be pickled and copied.
    """

    __slots__ = ("_position", "_size", "_zoom")

    position = Setting[Vec2Like, Point]("_position", lambda name, value: Point(*validate_vec2(name, value)))
    """The world position of the view's center, without shake."""
    zoom = Setting[float, float]("_zoom", validate_positive)
    """Pixels per world unit, without zoom pulses."""
    size = PairSetting("_size", validate_size, optional=True)
    """The view's (width, height) in pixels. `bounds` and `fit` require it. None assumes 1280 x 720."""

    def __init__(
        self,
        position: Vec2Like = (0, 0),
        zoom: float = 1.0,
        seed: int | None = None,
        size: Vec2Like | None = None,
    ) -> None:
        """Create a camera.

        Args:
            position: The world position of the view's center.
            zoom: Pixels per world unit.
            seed: The random seed. Equal seeds produce equal shakes.
            size: The view's (width, height) in pixels. `bounds` and `fit` require it.
        """
        super().__init__(seed)
        self.position = position
        self.zoom = zoom
        self.size = size

    def shown(self, size: tuple[int, int], parallax: float = 1.0) -> tuple[complex, float, float]:
        """Return the view transform to draw with, including all effects.

        Args:
            size: The viewport's (width, height) in pixels.
            parallax: The multiplier of the position and the shake offset, for a background layer.

        Returns:
            The center's world position as `x + yj`, pixels per world unit, and the roll in degrees clockwise.
        """
        parallax = validate_number("parallax", parallax)
        center, zoom = self._get_rendered_transform(ViewRect(complex(*size) / 2), size, parallax)
        return center, zoom, self.shake_roll

    def __getstate__(self) -> serialization.State:
        """Return the state as a versioned dict that contains no instance of an internal class."""
        settings = {name: item.__get__(self) for name, item in _SETTINGS.items()}
        return {
            "version": serialization.VERSION,
            "settings": serialization.encode_settings(settings),
            **serialization.encode_components(self._shake, self._rumble, self._pulse, self._follower),
            "tracker": self._tracker.get_state(),
            "snap_bias": self._snap_bias,
            "subclass_attributes": serialization.get_subclass_attributes(
                super().__getstate__(), (*Camera.__slots__, *CameraController.__slots__)
            ),
        }

    def __setstate__(self, state: object) -> None:
        """Restore the state that this or an earlier release pickled."""
        if not isinstance(state, dict):
            state = migrate_version_1(serialization.get_subclass_attributes(state, camera_slots=()))
        elif state.get("version") != serialization.VERSION:
            raise ValueError(
                f"the pickled Camera has format version {state.get('version')}, but this release of "
                f"thruster_gl reads versions up to {serialization.VERSION}: upgrade thruster_gl"
            )
        CameraController.__init__(self, seed=0)
        for name, value in state["subclass_attributes"].items():
            object.__setattr__(self, name, value)
        self._shake, self._rumble, self._pulse, self._follower = serialization.decode_components(state)
        self._tracker = TargetTracker.from_state(state["tracker"])
        self._snap_bias = state["snap_bias"]
        for name, value in state["settings"].items():
            _SETTINGS[name].__set__(self, value)  # a subclass's override must not run a second time

    def _get_transform(self) -> tuple[complex, float]:
        return complex(*self.position), self.zoom

    def _set_transform(self, position: complex, zoom: float) -> None:
        self.position = (position.real, position.imag)
        self.zoom = zoom

    def _get_view_rect(self) -> ViewRect:
        return ViewRect(complex(*(self.size or _DEFAULT_SIZE)) / 2)

    def _get_resolution(self) -> tuple[int, int]:
        width, height = self.size or _DEFAULT_SIZE
        return round(width), round(height)

    def _advance(self, dt: float, wall_dt: float) -> None:
        if self.size is None and (self.bounds or self.fit):
            setting_name = "bounds" if self.bounds else "fit"
            raise ValueError(
                f"{setting_name} requires the view's size: set size to (width, height) in pixels"
            )
        super()._advance(dt, wall_dt)


_SETTINGS = get_settings(CameraController, Camera)
Camera.__module__ = "thruster_gl"  # a pickle then names the public import path
