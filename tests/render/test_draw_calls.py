"""Drawing every kind of effect together: GL state, draw call counts, GL objects, cameras and alpha."""

import arcade
import numpy as np
import pytest

from tests.helpers.effects import SKY_BLUE, TRANSPARENT, create_preset_scene
from tests.helpers.fleets import create_single_flame
from tests.helpers.gl_calls import count_gl_calls
from tests.helpers.gl_state import read_gl_state, use_nondefault_gl_state
from tests.helpers.images import assert_images_close, get_lit_mask, sum_brightness
from tests.helpers.stepping import simulate_seconds
from thruster_gl import bursts, styles, trails
from thruster_gl.arcade import ThrusterList
from thruster_gl.arcade.gl_backend import gl


@pytest.fixture
def count_draw_calls(arcade_renderer):
    """A function that renders a `ThrusterList` and returns the number of draw calls, which must not be 0."""

    def count_draw_calls(flames):
        with count_gl_calls() as calls:
            arcade_renderer.render_image(flames)
        assert calls["draw_arrays_instanced"], "no draw call was intercepted"
        return calls["draw_arrays_instanced"]

    return count_draw_calls


def create_mixed_style_flames(count_per_preset):
    flames = ThrusterList(0)
    flames.add_many(radius=2, style=[*styles.BY_NAME.values()] * count_per_preset)
    return simulate_seconds(flames, 0.1)


@pytest.mark.parametrize("flags", [(), (gl.GL_BLEND, gl.GL_DEPTH_TEST, gl.GL_CULL_FACE)])
def test_effects_ignore_and_restore_host_gl_state(arcade_renderer, flags):
    flames = create_preset_scene()
    text = arcade.Text("text", -999, 0)
    with (
        arcade_renderer.capture_frame(background=SKY_BLUE) as image,
        arcade_renderer.create_camera().activate(),
        use_nondefault_gl_state(arcade_renderer.ctx, flags),
    ):
        text.draw()  # pyglet bypasses Arcade, whose cached state becomes stale
        state_before = read_gl_state(arcade_renderer.ctx)
        flames.draw()
        assert read_gl_state(arcade_renderer.ctx) == state_before
    assert np.array_equal(image, arcade_renderer.render_image(flames, background=SKY_BLUE))


@pytest.mark.parametrize("pixel_size", [None, 4])
def test_backends_render_same_image(arcade_renderer, moderngl_renderer, pixel_size):
    flames = create_preset_scene(pixel_size=pixel_size)
    arcade_image = arcade_renderer.render_image(flames, background=SKY_BLUE)
    moderngl_image = moderngl_renderer.render_image(flames, background=SKY_BLUE)
    assert_images_close(arcade_image, moderngl_image, SKY_BLUE[:3], tolerance=0.05)


def test_draw_call_count_is_independent_of_ship_count(count_draw_calls):
    def create_fleet(count_per_trail):
        flames = ThrusterList(0)
        ship_trails = [*trails.BY_NAME] * count_per_trail
        positions = np.zeros((len(ship_trails), 2))
        flames.add_many(positions, radius=1, style="rocket", trail=ship_trails)
        for name in bursts.BY_NAME:
            flames.burst(positions, 1, name)
        return simulate_seconds(flames, 0.2)

    assert count_draw_calls(create_fleet(200)) == count_draw_calls(create_fleet(1))


def test_draw_call_count_is_independent_of_style_count(count_draw_calls):
    single_style_flames, _ = create_single_flame(style=styles.ROCKET)
    expected = count_draw_calls(simulate_seconds(single_style_flames, 0.1))
    assert count_draw_calls(create_mixed_style_flames(100)) == expected


def test_unused_and_expired_effects_add_no_draw_calls(count_draw_calls):
    flames, thruster = create_single_flame(style=styles.CLASSIC)
    flame_only_count = count_draw_calls(simulate_seconds(flames, 0.5))
    assert flame_only_count <= 2  # one for the cones and one for the sparks
    thruster.trail = "glow"
    flames.burst((0, 0))
    assert count_draw_calls(simulate_seconds(flames, 0.1)) > flame_only_count
    thruster.trail = None
    assert count_draw_calls(simulate_seconds(flames, 3, 0.1)) == flame_only_count


def test_draw_of_new_list_creates_no_gl_objects(arcade_renderer):
    arcade_renderer.render_image(create_mixed_style_flames(100))
    program_count = arcade_renderer.ctx.stats.program[0]
    with count_gl_calls() as calls:
        for _ in range(20):
            arcade_renderer.render_image(create_mixed_style_flames(100))
    assert calls["draw_arrays_instanced"]
    assert not [name for name in calls if name.startswith("gen_")]
    assert arcade_renderer.ctx.stats.program[0] == program_count


def test_draw_does_not_affect_simulation(moderngl_renderer):
    drawn = create_preset_scene()
    undrawn = create_preset_scene()
    for _ in range(5):
        moderngl_renderer.render_image(simulate_seconds(drawn, 0.05))
        simulate_seconds(undrawn, 0.05)
    assert np.array_equal(moderngl_renderer.render_image(drawn), moderngl_renderer.render_image(undrawn))


def test_camera_rotation_rotates_image(arcade_renderer):
    flames = create_preset_scene()
    camera = arcade.Camera2D(arcade.LBWH(0, 0, 240, 320), position=(0, 0))
    camera.angle = 90
    rotated = arcade_renderer.render_with_camera(flames, camera, (240, 320))
    assert_images_close(np.rot90(rotated, -1), arcade_renderer.render_image(flames), tolerance=0.1)


def test_camera_zoom_scales_image(arcade_renderer):
    flames = create_preset_scene()
    zoomed = arcade_renderer.render_image(flames, zoom=2, size=(640, 480))
    downsampled = zoomed.reshape(240, 2, 320, 2, 4).mean(axis=(1, 3)).round().astype(np.uint8)
    assert_images_close(downsampled, arcade_renderer.render_image(flames), tolerance=3)


def test_thruster_list_alpha_fades_emission_and_cover(arcade_renderer):
    flames = create_preset_scene()
    full_brightness = sum_brightness(arcade_renderer.render_image(flames))
    flames.alpha = 64
    assert 0.2 < sum_brightness(arcade_renderer.render_image(flames)) / full_brightness < 0.45
    flames.alpha = 0
    assert not get_lit_mask(arcade_renderer.render_image(flames, background=SKY_BLUE), SKY_BLUE[:3]).any()
    assert not arcade_renderer.render_image(flames, background=TRANSPARENT).any()
