"""The base classes of the demo's scenes, and the starfield that they share."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar

import arcade
import numpy as np

from thruster_gl import BurstStyle, FlameStyle, TrailStyle, styles
from thruster_gl.app.demo.hud import Gauge
from thruster_gl.app.sky import generate_stars
from thruster_gl.arcade import ShakeCamera, ThrusterList

SHIP_TEXTURE = ":resources:images/space_shooter/playerShip1_blue.png"

_STAR_WRAP_SCALE = 1.2  # Relative to the view, so that stars wrap off screen even during a shake.


@dataclass(frozen=True)
class StyleOverrides:
    """The styles from the command line. For each that is None, a scene uses its own."""

    flame: FlameStyle | None = None
    trail: TrailStyle | None = None
    burst: BurstStyle | None = None


class Scene(ABC):
    """One screen of the demo, with its own camera."""

    key_bindings: ClassVar[tuple[tuple[str, str], ...]]
    """Pairs of a key's name and its action, for the HUD."""

    def __init__(self) -> None:
        self.window = arcade.get_window()
        self.camera = ShakeCamera(position=(0, 0), seed=1)

    @abstractmethod
    def apply_styles(self, overrides: StyleOverrides) -> None:
        """Apply `overrides`. It is called before the first update, and whenever a style file changes."""

    @abstractmethod
    def on_key_press(self, symbol: int) -> None:
        """Handle a press of the key `symbol`."""

    @abstractmethod
    def update(self, wall_dt: float, held_keys: set[int]) -> None:
        """Advance by `wall_dt` seconds of real time, during which `held_keys` are down."""

    @abstractmethod
    def get_gauges(self) -> list[Gauge]:
        """Return the values to show in the HUD."""

    @abstractmethod
    def draw_world(self) -> None:
        """Draw the scene's content. The scene's camera is active."""

    def draw(self) -> None:
        """Draw the scene through its camera."""
        self.camera.match_window()
        with self.camera.activate():
            self.draw_world()


class StarfieldScene(Scene):
    """A scene that draws flames and ships over a starfield, with a selectable flame style.

    Attributes:
        flame_styles: The presets by name, and the user's style as "custom" if it is not a preset.
        style_name: The key of the selected style in `flame_styles`.
    """

    def __init__(self) -> None:
        super().__init__()
        self.flames = ThrusterList(seed=1)
        self.ships: arcade.SpriteList[arcade.Sprite] = arcade.SpriteList()
        self.flame_styles = dict(styles.BY_NAME)
        self.style_name = "classic"
        self.starfield = Starfield()

    @property
    def selected_style(self) -> FlameStyle:
        """The flame style that `style_name` names."""
        return self.flame_styles[self.style_name]

    def apply_styles(self, overrides: StyleOverrides) -> None:
        """Select the overriding flame style, or `CLASSIC`."""
        selected_style = overrides.flame or styles.CLASSIC
        self.flame_styles = add_custom_style(styles.BY_NAME, overrides.flame)
        self.style_name = next(name for name, style in self.flame_styles.items() if style == selected_style)

    def select_next_style(self) -> None:
        """Select the next flame style, in a cycle."""
        self.style_name = get_next_name(self.style_name, list(self.flame_styles))

    def draw_world(self) -> None:
        """Draw the stars, and the ships between the two layers of effects."""
        self.starfield.draw(self.camera)
        self.flames.draw(layer="back")
        self.ships.draw()
        self.flames.draw(layer="front")


class Starfield:
    """An infinite field of `star_count` stars per view, with parallax."""

    def __init__(self, star_count: int = 420) -> None:
        self._unit_positions, self._parallax_factors, colors = generate_stars(star_count)
        self._stars: arcade.SpriteList[arcade.Sprite] = arcade.SpriteList()
        texture = arcade.make_soft_circle_texture(16, (255, 255, 255, 255))
        for parallax_factor, color in zip(self._parallax_factors.tolist(), colors, strict=True):
            star = arcade.Sprite(texture, scale=0.15 + 0.22 * parallax_factor)
            star.color = color
            self._stars.append(star)

    def draw(self, camera: arcade.Camera2D) -> None:
        """Wrap the stars into the view of `camera`, and draw them."""
        center = np.array(camera.position)
        wrap_size = np.array([camera.width, camera.height]) * _STAR_WRAP_SCALE
        offsets = (self._unit_positions * wrap_size - center * self._parallax_factors[:, None]) % wrap_size
        positions = center + offsets - wrap_size / 2
        for star, (x, y) in zip(self._stars, positions.tolist(), strict=True):
            star.position = (x, y)
        self._stars.draw()


def add_custom_style[StyleT](presets: Mapping[str, StyleT], override: StyleT | None) -> dict[str, StyleT]:
    """Return a copy of `presets`, with `override` under the name "custom" if it is not one of them."""
    if override is None or override in presets.values():
        return dict(presets)
    return {**presets, "custom": override}


def get_next_name(name: str, names: Sequence[str]) -> str:
    """Return the element of `names` after `name`, wrapping at the end."""
    return names[(names.index(name) + 1) % len(names)]
