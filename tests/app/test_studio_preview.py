"""The studio's slider scales, and the scene that previews a style."""

from contextlib import nullcontext
from dataclasses import replace

import numpy as np
import pytest

from thruster_gl import ParticleStyle, bursts, styles, trails
from thruster_gl.app.preview import FlightPath
from thruster_gl.app.studio.color_adjustment import (
    BRIGHTNESS,
    HUE,
    SATURATION,
    get_gradient_hsv,
    set_gradient_hsv,
)
from thruster_gl.app.studio.preview_camera import MAX_ZOOM
from thruster_gl.app.studio.slider_scale import SliderScale
from thruster_gl.app.studio.style_draft import STYLE_CLASSES
from thruster_gl.app.studio.style_scene import StyleScene
from thruster_gl.config.validators import NumberValidator, PairValidator

VIEWPORT_SIZE = (320, 240)

parametrize_style_class = pytest.mark.parametrize("style_class", STYLE_CLASSES, ids=lambda cls: cls.kind)


def get_numeric_fields(style_class):
    specs = style_class.get_field_specs()
    return [
        name for name, spec in specs.items() if isinstance(spec.validator, NumberValidator | PairValidator)
    ]


def render_scene(renderer, scene):
    return renderer.render_with_camera(scene.simulation.fleet, scene.create_camera(VIEWPORT_SIZE)).astype(int)


@parametrize_style_class
def test_slider_scale_spans_range_and_resolves_presets(style_class):
    for name in get_numeric_fields(style_class):
        scale = SliderScale.for_field(style_class, name)
        fractions = np.linspace(0, 1, 151).tolist()
        values = [scale.validator(name, scale.fraction_to_value(fraction)) for fraction in fractions]
        assert values[0] == scale.validator.minimum, name
        assert values[-1] == scale.validator.maximum, name
        assert values == sorted(values), name
        preset_values = np.ravel([getattr(preset, name) for preset in style_class.presets.values()])
        tolerance = 0.1 * np.abs(preset_values).max()
        for preset_value in preset_values.tolist():
            assert min(abs(preset_value - value) for value in values) <= tolerance, name
            round_trip_value = scale.fraction_to_value(scale.value_to_fraction(preset_value))
            assert round_trip_value == pytest.approx(preset_value, abs=tolerance), name


@parametrize_style_class
@pytest.mark.parametrize("limit_name", ["minimum", "maximum"])
def test_scene_recovers_from_extreme_style(moderngl_renderer, style_class, limit_name):
    values = {}
    for name in get_numeric_fields(style_class):
        limit = getattr(SliderScale.for_field(style_class, name).validator, limit_name)
        is_pair = isinstance(style_class.get_field_specs()[name].validator, PairValidator)
        values[name] = (limit, limit) if is_pair else limit
    exceeds_limit = style_class is ParticleStyle and limit_name == "maximum"  # The editor shows the error.
    expectation = pytest.raises(ValueError, match="MAX_PARTICLES") if exceeds_limit else nullcontext()
    scene = StyleScene(style_class())
    for is_paused in (False, True):
        scene.is_paused = is_paused
        scene.spec.heat += 10
        with expectation:
            scene.update([style_class(**values)], 0.1)
    scene.update([style_class()], 0)
    assert render_scene(moderngl_renderer, scene)[..., :3].max() > 100


@pytest.mark.parametrize(
    "recolor_style",
    [
        lambda color: replace(styles.ROCKET, outer_colors=color, core_colors=color, spark_brighten=0),
        lambda color: replace(trails.SMOKE, colors=color),
        lambda color: replace(bursts.IMPACT, colors=color),
    ],
    ids=["flame", "trail", "burst"],
)
def test_edit_updates_whole_paused_scene(moderngl_renderer, recolor_style):
    red_style = recolor_style("#ff0000")
    scene = StyleScene(red_style)
    for _ in range(4):
        scene.update([red_style], 0.04)
    scene.is_paused = True
    pause_time = scene.simulation.time

    def count_red_pixels(style):
        scene.update([style], 0.04)
        image = render_scene(moderngl_renderer, scene)
        return (image[..., 0] > image[..., 2] + 20).sum()

    assert count_red_pixels(red_style) > 20
    assert count_red_pixels(recolor_style("#0000ff")) == 0
    assert scene.simulation.time == pytest.approx(pause_time)


@pytest.mark.parametrize("zoom", [None, 1, MAX_ZOOM])
def test_camera_keeps_looping_ship_in_view(zoom):
    scene = StyleScene(styles.ION)
    scene.spec.flight_path = FlightPath.LOOP
    scene.zoom = zoom
    x_positions = []
    for _ in range(120):
        scene.update([styles.ION], 0.05)
        camera = scene.create_camera(VIEWPORT_SIZE)
        position = scene.simulation.position
        offset = (position - complex(*camera.position)) * camera.zoom
        assert abs(offset.real) < VIEWPORT_SIZE[0] / 2
        assert abs(offset.imag) < VIEWPORT_SIZE[1] / 2
        x_positions.append(position.real)
    assert np.ptp(x_positions) > 800


def test_burst_repeats():
    scene = StyleScene(bursts.IMPACT)
    has_sparks = []
    for _ in range(60):
        scene.update([bursts.IMPACT], 0.05)
        has_sparks.append(len(scene.simulation.fleet.sparks) > 0)
    assert np.diff(has_sparks).sum() >= 4


def test_flame_is_previewed_with_selected_trail(moderngl_renderer):
    scene = StyleScene(styles.ION)
    scene.spec.flight_path = FlightPath.LOOP
    scene.update([styles.ION, replace(trails.GLOW, colors="#00ff00", core=0)], 0.01)
    image = render_scene(moderngl_renderer, scene)
    assert (image[..., 1] > image[..., 2] + 100).sum() > 100


@pytest.mark.parametrize("colors", [trails.SMOKE.colors, styles.ROCKET.outer_colors, ((90, 90, 90),)])
@pytest.mark.parametrize("channel", [SATURATION, BRIGHTNESS])
@pytest.mark.parametrize("target", [0, 0.3, 0.9, 1])
def test_gradient_adjustment_reaches_target(colors, channel, target):
    adjusted = set_gradient_hsv(colors, channel, target)
    assert get_gradient_hsv(adjusted)[channel] == pytest.approx(target, abs=0.01)


def test_gradient_adjustment_colors_gray_stops():
    saturated = set_gradient_hsv([(200, 200, 200), (100, 100, 100)], SATURATION, 1)
    assert set_gradient_hsv(saturated, HUE, 1 / 3) == ((0, 200, 0), (0, 100, 0))
