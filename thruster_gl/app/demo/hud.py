"""The demo's overlay: key bindings, gauges and the error banner. It is drawn without the scene's camera."""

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
_EMPTY_BAR_COLOR = (38, 45, 66)
_PANEL_COLOR = (8, 14, 32)
_MAX_PANEL_ALPHA = 225

# Layout, in pixels.
_MARGIN = 18
VALUE_COLUMN_X = _MARGIN + 62
_LINE_HEIGHT = 18
_GAUGE_HEIGHT = 20
_BAR_ROW_HEIGHT = 10
BAR_WIDTH = 150
BAR_HEIGHT = 4
PANEL_WIDTH = VALUE_COLUMN_X + BAR_WIDTH + _MARGIN + 20
_BANNER_LEFT = 300  # To the right of the gauges.
_BANNER_PADDING = 12
_TYPICAL_CHARACTER_WIDTH = 7

_MAX_ERROR_LENGTH = 600  # Characters.


class Gauge(NamedTuple):
    """A named value in the HUD. If `fraction` (0 to 1) is not None, a bar in `color` is drawn under it."""

    name: str
    text: str
    fraction: float | None = None
    color: RGB[int] = PRIMARY_TEXT_COLOR


class Hud:
    """Draws gauges at the top left of the window and key bindings at the bottom left.

    Args:
        key_bindings: Pairs of a key's name and its action.
    """

    def __init__(self, key_bindings: Sequence[tuple[str, str]]) -> None:
        self._batch = Batch()
        self._key_labels = []
        for line_index, (key_name, action) in enumerate(reversed(key_bindings)):
            y = _MARGIN + line_index * _LINE_HEIGHT
            key_label = create_label(key_name, _MARGIN, y, self._batch)
            action_label = create_label(action, VALUE_COLUMN_X, y, self._batch, SECONDARY_TEXT_COLOR)
            self._key_labels.append((key_label, action_label))
        self._gauge_labels: dict[str, tuple[arcade.Text, arcade.Text]] = {}

    def draw(self, gauges: Sequence[Gauge], daylight: float) -> None:
        """Draw the HUD.

        Args:
            gauges: The gauges, from top to bottom.
            daylight: The brightness of the background, from 0 to 1. It sets the opacity of the panels.
        """
        if daylight:
            self._draw_panels(gauges, round(_MAX_PANEL_ALPHA * daylight))
        y = arcade.get_window().height - _MARGIN - 10
        for gauge in gauges:
            if gauge.name not in self._gauge_labels:
                self._gauge_labels[gauge.name] = (
                    create_label(gauge.name, _MARGIN, y, self._batch, SECONDARY_TEXT_COLOR),
                    create_label("", VALUE_COLUMN_X, y, self._batch),
                )
            name_label, value_label = self._gauge_labels[gauge.name]
            name_label.y = y
            value_label.y = y
            value_label.text = gauge.text
            if gauge.fraction is not None:
                y -= _BAR_ROW_HEIGHT
                filled_width = BAR_WIDTH * min(gauge.fraction, 1)
                arcade.draw_lbwh_rectangle_filled(VALUE_COLUMN_X, y, BAR_WIDTH, BAR_HEIGHT, _EMPTY_BAR_COLOR)
                arcade.draw_lbwh_rectangle_filled(VALUE_COLUMN_X, y, filled_width, BAR_HEIGHT, gauge.color)
            y -= _GAUGE_HEIGHT
        self._batch.draw()

    def _draw_panels(self, gauges: Sequence[Gauge], alpha: int) -> None:
        """Draw dark panels behind the text, so that it is legible on a bright background."""
        color = (*_PANEL_COLOR, alpha)
        keys_height = len(self._key_labels) * _LINE_HEIGHT + _MARGIN + 8
        arcade.draw_lbwh_rectangle_filled(0, 0, PANEL_WIDTH, keys_height, color)
        bar_count = sum(1 for gauge in gauges if gauge.fraction is not None)
        gauges_height = len(gauges) * _GAUGE_HEIGHT + bar_count * _BAR_ROW_HEIGHT + _MARGIN + 6
        gauges_bottom = arcade.get_window().height - gauges_height
        arcade.draw_lbwh_rectangle_filled(0, gauges_bottom, PANEL_WIDTH, gauges_height, color)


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
        position = (left + _BANNER_PADDING, top - _BANNER_PADDING)
        if position != (label.x, label.y):
            label.position = position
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
