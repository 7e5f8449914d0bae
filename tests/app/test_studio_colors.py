"""Successive hue, saturation and brightness adjustments of a gradient."""

import numpy as np
import pytest

from thruster_gl.app.studio.color_adjustment import BRIGHTNESS, HUE, SATURATION, GradientAdjuster

GREENS = ((180, 255, 80), (110, 255, 60), (40, 230, 60), (20, 190, 90), (10, 150, 120))


@pytest.mark.parametrize("channel", [HUE, SATURATION, BRIGHTNESS])
@pytest.mark.parametrize("limit", [0, 1])
def test_adjustment_returns_from_limit(channel, limit):
    adjuster = GradientAdjuster()
    original_hsv = adjuster.get_hsv(GREENS)
    colors = adjuster.adjust_colors(GREENS, channel, limit)
    assert colors != GREENS
    assert adjuster.adjust_colors(colors, channel, original_hsv[channel]) == GREENS


def test_hue_that_is_set_while_gray_applies_when_saturation_returns():
    adjuster = GradientAdjuster()
    saturation = adjuster.get_hsv(GREENS)[SATURATION]
    colors = GREENS
    for channel, target in [(SATURATION, 0), (HUE, 0.6), (SATURATION, saturation)]:
        colors = adjuster.adjust_colors(colors, channel, target)
    assert colors == GradientAdjuster().adjust_colors(GREENS, HUE, 0.6)
    assert np.argmax(colors[2]) == 2


def test_edited_stop_starts_new_adjustment():
    adjuster = GradientAdjuster()
    edited = ((255, 0, 0), *adjuster.adjust_colors(GREENS, BRIGHTNESS, 0.5)[1:])
    assert adjuster.adjust_colors(edited, SATURATION, 1)[0] == (255, 0, 0)
