"""The demo's overlay: key bindings, gauges, scene names and the error banner. It ignores the camera."""

import textwrap
from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

import arcade
from arcade.types import RGB
from pyglet.graphics import Batch

PRIMARY_TEXT_COLOR = (232, 237, 247)
SECONDARY_TEXT_COLOR = (140, 152, 178)
ERROR_BANNER_COLOR = (150, 24, 32)
_PANEL_COLOR = (8, 12, 26, 190)
CURRENT_TAB_COLOR = (48, 73, 126)

# Layout, in pixels.
_MARGIN = 18
VALUE_COLUMN_X = _MARGIN + 62
_LINE_HEIGHT = 20
BAR_WIDTH = 150
BAR_HEIGHT = 3
PANEL_WIDTH = VALUE_COLUMN_X + BAR_WIDTH + _MARGIN + 20
_TAB_WIDTH = 72
_TAB_HEIGHT = 26
_BANNER_LEFT = 300  # To the right of the gauges.
_BANNER_PADDING = 12
_TYPICAL_CHARACTER_WIDTH = 7

_MAX_ERROR_LENGTH = 600  # Characters.


class Gauge(NamedTuple):
    """A named value in the HUD. Under it is a bar in `color`, whose length is `fraction`, from 0 to 1."""

    name: str
    text: str
    fraction: float = 0
    color: RGB[int] = PRIMARY_TEXT_COLOR


class Panel:
    """Draws gauges on a dark background, at the left edge of the window."""

    def __init__(self) -> None:
        self._batch = Batch()
        self._labels: dict[str, tuple[arcade.Text, arcade.Text]] = {}

    def draw(self, gauges: Sequence[Gauge], is_at_top: bool) -> None:
        """Draw `gauges` from top to bottom. Their names must be the same in every call."""
        height = len(gauges) * _LINE_HEIGHT + _MARGIN
        top = arcade.get_window().height if is_at_top else height
        arcade.draw_lbwh_rectangle_filled(0, top - height, PANEL_WIDTH, height, _PANEL_COLOR)
        for index, gauge in enumerate(gauges, start=1):
            if gauge.name not in self._labels:
                self._labels[gauge.name] = (
                    create_label(gauge.name, _MARGIN, 0, self._batch),
                    create_label("", VALUE_COLUMN_X, 0, self._batch, SECONDARY_TEXT_COLOR),
                )
            name_label, value_label = self._labels[gauge.name]
            y = top - index * _LINE_HEIGHT - BAR_HEIGHT
            name_label.y = y
            value_label.y = y
            value_label.text = gauge.text
            filled_width = BAR_WIDTH * min(gauge.fraction, 1)
            arcade.draw_lbwh_rectangle_filled(
                VALUE_COLUMN_X, y - 2 * BAR_HEIGHT, filled_width, BAR_HEIGHT, gauge.color
            )
        self._batch.draw()


class SceneTabs:
    """Shows the scenes' `names` at the bottom right of the window."""

    def __init__(self, names: Sequence[str]) -> None:
        self._batch = Batch()
        self._labels = [
            create_label(name, 0, _TAB_HEIGHT // 2, self._batch, anchor_x="center", anchor_y="center")
            for name in names
        ]

    def draw(self, current_name: str) -> None:
        """Draw the names, and highlight `current_name`."""
        for index, label in enumerate(self._labels, start=-len(self._labels)):
            left = arcade.get_window().width + index * _TAB_WIDTH
            label.x = left + _TAB_WIDTH // 2
            color = CURRENT_TAB_COLOR if label.text == current_name else _PANEL_COLOR
            arcade.draw_lbwh_rectangle_filled(left, 0, _TAB_WIDTH, _TAB_HEIGHT, color)
        self._batch.draw()


class ErrorBanner:
    """Shows the errors in style files at the top of the window."""

    def __init__(self) -> None:
        self._batch = Batch()
        self._label = create_label("", 0, 0, self._batch, anchor_y="top", multiline=True, width=1)

    def draw(self, errors: Sequence[str]) -> None:
        """Draw the banner if there are any `errors`."""
        if not errors:
            return
        label = self._label
        right, top = arcade.get_window().size
        left = min(_BANNER_LEFT, right // 3)
        text_width = max(right - left - 2 * _BANNER_PADDING, 100)
        # A label wraps only at spaces, so it cannot break a long path.
        column_count = text_width // _TYPICAL_CHARACTER_WIDTH
        lines = [line for error in errors for line in textwrap.wrap(error[:_MAX_ERROR_LENGTH], column_count)]
        label.text = "\n".join([*lines, "Showing the last valid style."])
        label.position = (left + _BANNER_PADDING, top - _BANNER_PADDING)
        label.width = text_width
        bottom = top - label.content_height - 2 * _BANNER_PADDING
        arcade.draw_lrbt_rectangle_filled(left, right, bottom, top, ERROR_BANNER_COLOR)
        self._batch.draw()


def create_label(
    text: str, x: float, y: float, batch: Batch, color: RGB[int] = PRIMARY_TEXT_COLOR, **options: Any
) -> arcade.Text:
    """Create a label in the HUD's font at (`x`, `y`) pixels. `options` are passed to `arcade.Text`."""
    return arcade.Text(text, x, y, color, font_size=10.5, font_name=_load_font(), batch=batch, **options)


@cache
def _load_font() -> str:
    """Load the HUD's font and return its family name."""
    arcade.load_font(":resources:fonts/ttf/Liberation/Liberation_Sans_Regular.ttf")
    return "Liberation Sans"
