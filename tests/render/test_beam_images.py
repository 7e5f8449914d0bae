"""The image of a beam, through both GL backends."""

from dataclasses import replace

import numpy as np
import pytest
from pytest import approx

from tests.helpers.images import assert_images_close, get_lit_bounds, get_lit_mask, sum_brightness
from tests.helpers.stepping import DT, simulate_seconds, step_frames
from thruster_gl import beams
from thruster_gl.arcade import ThrusterList

SKY = (135, 200, 240, 255)
LASER = replace(beams.LASER, spark_rate=0)
PRESETS = [pytest.param(replace(style, spark_rate=0), id=name) for name, style in beams.BY_NAME.items()]
EXTREME_STYLE = replace(
    LASER, glow_width=0, end_width=2, turbulence=1, flicker=1, amplitude=1, arc_width=1, arc_distance=2,
    wavelength=6, flare_size=0, impact_size=3,
)  # fmt: skip


def create_beam(style=LASER, source=(-110, 0), target=(110, 0), width=8, seconds=0.3, **options):
    flames = ThrusterList(seed=1)
    beam = flames.add_beam(source, target, style, width, **options)
    return simulate_seconds(flames, seconds), beam


def test_laser_has_white_core_colored_fringe_and_stated_width(renderer):
    flames, beam = create_beam(width=20)
    flames.flicker_scale = 0
    column = renderer.render_image(flames)[:, 160, :3].astype(int)
    assert column[120].min() > 220
    assert column[112, 0] > 170 and column[112, 1:].max() < 70
    assert (column[:, 0] > 160).sum() == approx(20, abs=4)
    beam.color = (0, 90, 255)
    column = renderer.render_image(flames)[:, 160, :3].astype(int)
    assert column[120].min() > 200
    assert column[112, 2] > 170 and column[112, 0] < 60


@pytest.mark.parametrize("style", PRESETS)
def test_preset_is_connected_from_source_to_target_by_night_and_day(renderer, style):
    flames, _ = create_beam(style)
    assert (renderer.render_image(flames)[:, 50:270, :3].min(axis=2).max(axis=0) > 120).all()
    day_image = renderer.render_image(flames, background=SKY)
    assert (day_image[..., 3] == 255).all()
    darkening = (np.array(SKY[:3]) - day_image[:, 70:250, :3]).max(axis=(0, 2))
    assert darkening.min() > 35  # which additive light could not do


@pytest.mark.parametrize("style", [LASER, replace(beams.PLASMA, spark_rate=0), EXTREME_STYLE])
@pytest.mark.parametrize("length", [0, 40, 250])
def test_geometry_does_not_clip_image(moderngl_renderer, style, length):
    flames, _ = create_beam(style, (-length / 2, 0), (length / 2, 0), width=16)
    for _ in range(3):
        image = moderngl_renderer.render_image(step_frames(flames, 4), size=(480, 240))
        brightness = image[..., :3].max(axis=2)
        assert brightness.max() > 200
        is_black = brightness == 0
        borders_black = np.any([np.roll(is_black, step, axis) for step in (1, -1) for axis in (0, 1)], axis=0)
        assert brightness[borders_black].max() < 60


def test_beam_fades_in_and_out_and_fires_again(moderngl_renderer):
    flames, beam = create_beam(replace(LASER, fade_in=4 * DT, fade_out=6 * DT), seconds=0)
    flames.flicker_scale = 0

    def measure_frames(count):
        return [sum_brightness(moderngl_renderer.render_image(step_frames(flames, 1))) for _ in range(count)]

    fade_in = measure_frames(5)
    assert 0 < fade_in[0] < fade_in[1] < fade_in[2] < fade_in[3] == fade_in[4]
    beam.firing = False
    fade_out = measure_frames(7)
    assert np.diff([fade_in[-1], *fade_out[:6]]).max() < 0 == fade_out[-1]
    beam.firing = True
    assert measure_frames(5) == fade_in


def test_brief_beam_reaches_full_intensity(moderngl_renderer):
    steady_flames, _ = create_beam(replace(beams.PLASMA, spark_rate=0))
    brief_flames, _ = create_beam(replace(beams.PLASMA, spark_rate=0), duration=4 * DT, seconds=2 * DT)
    expected = sum_brightness(moderngl_renderer.render_image(steady_flames))
    assert sum_brightness(moderngl_renderer.render_image(brief_flames)) == approx(expected, rel=0.3)


@pytest.mark.parametrize("style", PRESETS)
def test_beam_moves_unless_paused_or_flicker_scale_is_zero(moderngl_renderer, style):
    flames, _ = create_beam(style)
    flames.update(30 * 86400)
    image = moderngl_renderer.render_image(flames)
    flames.update(0, wall_dt=1)
    assert np.array_equal(moderngl_renderer.render_image(flames), image)
    assert not np.array_equal(moderngl_renderer.render_image(step_frames(flames, 1)), image)
    flames.flicker_scale = 0
    image = moderngl_renderer.render_image(flames)
    assert np.array_equal(moderngl_renderer.render_image(step_frames(flames, 9)), image)


@pytest.mark.parametrize("style", beams.BY_NAME)
def test_image_is_same_far_from_origin_and_after_shift(renderer, style):
    flames, _ = create_beam(style, (-100.3, -40.2), (90.4, 50.1))
    expected = renderer.render_image(flames)
    distant_flames, _ = create_beam(style, (1e7 - 100.3, -1e7 - 40.2), (1e7 + 90.4, -1e7 + 50.1))
    assert_images_close(renderer.render_image(distant_flames, center=(1e7, -1e7)), expected, tolerance=0.2)
    flames.shift((3e6, 700))
    assert_images_close(renderer.render_image(flames, center=(3e6, 700)), expected, tolerance=0.2)


@pytest.mark.parametrize("scale", [1 / 32, 50])
def test_image_is_independent_of_world_units(moderngl_renderer, scale):
    expected = moderngl_renderer.render_image(create_beam("lightning")[0])
    flames, _ = create_beam("lightning", (-110 * scale, 0), (110 * scale, 0), 8 * scale)
    assert_images_close(moderngl_renderer.render_image(flames, zoom=1 / scale), expected, tolerance=0.2)


def test_beam_toward_distant_target_is_precise_at_source(renderer):
    style = replace(LASER, end_width=1)
    expected = renderer.render_image(create_beam(style, target=(-110 + 3e3, 1e3))[0])
    assert_images_close(
        renderer.render_image(create_beam(style, target=(3e9, 1e9))[0]), expected, tolerance=0.5
    )


def test_thin_beam_dims_without_gaps(moderngl_renderer):
    flames, beam = create_beam(target=(110, 9), width=0.5)
    flames.flicker_scale = 0
    column_sums = moderngl_renderer.render_image(flames)[:, 70:250, 0].sum(axis=0)
    assert column_sums.min() > 0.7 * column_sums.max() > 0
    beam.width = 0
    assert sum_brightness(moderngl_renderer.render_image(flames)) == 0


def test_pixel_size_fills_whole_cells(renderer):
    flames, _ = create_beam(replace(beams.LIGHTNING, color_steps=4), target=(100, 60))
    flames.pixel_size = 4
    image = renderer.render_image(flames)
    assert get_lit_mask(image)[:, 60:250].any(axis=0).all()
    assert np.array_equal(image, image[::4, ::4].repeat(4, axis=0).repeat(4, axis=1))


def test_nothing_is_drawn_below_collision_plane(renderer):
    flames, _ = create_beam("laser", (-100, 80), (100, -80), seconds=0)
    flames.collision_plane = ((0, 0), (0, 1))
    _, bottom, _, _ = get_lit_bounds(renderer.render_image(simulate_seconds(flames, 0.5)))
    assert bottom == 120


def test_beam_is_in_front_layer(arcade_renderer):
    flames, _ = create_beam("laser")
    for layer, expected in [("back", 0), ("front", sum_brightness(arcade_renderer.render_image(flames)))]:
        with arcade_renderer.capture_frame() as image, arcade_renderer.create_camera().activate():
            flames.draw(layer=layer)
        assert sum_brightness(image) == expected


@pytest.mark.parametrize("strengths", [(1, 0, 0), (0, 1, 0)], ids=["bloom", "lighting"])
def test_beam_blooms_and_lights_its_surroundings_in_its_color(arcade_renderer, strengths):
    flames, _ = create_beam(replace(LASER, glow_width=0), color=(0, 255, 0))
    background = (60, 60, 60, 255)
    assert tuple(arcade_renderer.render_image(flames, background=background)[106, 160]) == background
    for _ in range(2):  # the first frame with post effects may be approximate
        with (
            arcade_renderer.capture_frame(background=background) as image,
            arcade_renderer.create_camera().activate(),
        ):
            flames.draw()
            flames.draw_post_effects(*strengths)
    red, green, _, _ = image[106, 160].astype(int)
    assert green > 66 and green > red + 3
    assert image[106, 160, 1] > image[10, 160, 1]


def test_beam_turns_and_scales_with_camera(arcade_renderer):
    camera = arcade_renderer.create_camera((20, -10), zoom=2)
    camera.angle = 37
    flames, _ = create_beam(beams.PLASMA, (-30, 0), (60, 10), width=4)
    source, target = (camera.project(point) - (160, 120) for point in [(-30, 0), (60, 10)])
    expected = arcade_renderer.render_image(
        create_beam(replace(beams.PLASMA, spark_rate=0), source, target)[0]
    )
    flames.reset()  # removes the sparks
    image = arcade_renderer.render_with_camera(flames, camera)
    assert_images_close(image, expected, tolerance=0.2)


def test_transparent_target_holds_same_image(arcade_renderer):
    flames, _ = create_beam("lightning")
    image = arcade_renderer.render_image(flames, background=(0, 0, 0, 0))
    assert np.array_equal(image[..., :3], arcade_renderer.render_image(flames)[..., :3])
    assert (image[..., 3].astype(int) + 1 >= image[..., :3].max(axis=2)).all()
