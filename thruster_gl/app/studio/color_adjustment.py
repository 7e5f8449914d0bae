"""Hue, saturation and brightness adjustments of a whole gradient."""

import colorsys
from collections.abc import Sequence

from thruster_gl.core.datatypes import RGB

HUE = 0
SATURATION = 1
BRIGHTNESS = 2


class GradientAdjuster:
    """Applies successive adjustments of one gradient to its original colors.

    A gray or black result has no hues left to adjust, and rounding errors would accumulate in any other.
    """

    def __init__(self) -> None:
        self._sources: dict[tuple[RGB, ...], tuple[tuple[RGB, ...], dict[int, float]]] = {}

    def get_hsv(self, colors: tuple[RGB, ...]) -> list[float]:
        """Return the hue, saturation and brightness that were set for `colors`, or else that they have."""
        original_colors, targets = self._sources.get(colors, (colors, {}))
        return [
            targets.get(channel, value) for channel, value in enumerate(get_gradient_hsv(original_colors))
        ]

    def adjust_colors(self, colors: tuple[RGB, ...], channel: int, target: float) -> tuple[RGB, ...]:
        """Return `colors` with `channel` set to `target`, from 0 to 1."""
        original_colors, targets = self._sources.get(colors, (colors, {}))
        targets = targets | {channel: target}
        colors = original_colors
        for item in sorted(targets.items(), reverse=True):  # Black has no saturation, and gray has no hue.
            colors = set_gradient_hsv(colors, *item)
        self._sources[colors] = (original_colors, targets)
        return colors


def quantize_color(channels: tuple[float, float, float]) -> RGB:
    """Convert channels from the range 0 to 1 to integers from 0 to 255."""
    red, green, blue = (min(max(round(255 * channel), 0), 255) for channel in channels)
    return red, green, blue


def get_gradient_hsv(colors: Sequence[RGB]) -> tuple[float, float, float]:
    """Return the hue of the most colorful stop, and the mean saturation and brightness, from 0 to 1."""
    _, saturations, brightnesses = zip(*map(_convert_to_hsv, colors), strict=True)
    hue, _, _ = _convert_to_hsv(max(colors, key=lambda color: max(color) - min(color)))
    return hue, sum(saturations) / len(colors), sum(brightnesses) / len(colors)


def set_gradient_hsv(colors: Sequence[RGB], channel: int, target: float) -> tuple[RGB, ...]:
    """Adjust all stops so that `get_gradient_hsv(colors)[channel]` becomes `target`.

    Hues rotate together. Saturation and brightness are interpolated toward 0 or 1, which keeps the order of
    the stops' values and also works for gray and black. A gray stop takes the gradient's hue.
    """
    gradient_hsv = get_gradient_hsv(colors)
    current = gradient_hsv[channel]
    new_colors = []
    for color in colors:
        hsv = list(_convert_to_hsv(color))
        if hsv[SATURATION] == 0:
            hsv[HUE] = gradient_hsv[HUE]
        if channel == HUE:
            hsv[HUE] = (hsv[HUE] + target - current) % 1
        elif target < current:
            hsv[channel] *= target / current
        elif target > current:
            hsv[channel] += (1 - hsv[channel]) * (target - current) / (1 - current)
        new_colors.append(quantize_color(colorsys.hsv_to_rgb(*hsv)))
    return tuple(new_colors)


def _convert_to_hsv(color: RGB) -> tuple[float, float, float]:
    return colorsys.rgb_to_hsv(*(channel / 255 for channel in color))
