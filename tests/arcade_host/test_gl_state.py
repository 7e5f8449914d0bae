"""Drawing inside an Arcade frame: GL state, the game's other drawing, cameras, framebuffers and windows."""

import itertools

import arcade
import numpy as np
import pytest
from arcade import LBWH, LRBT
from pytest import approx

from tests.helpers.fleets import (
    SHIP_TEXTURE,
    SPARKS_ONLY,
    create_flame_with_sparks,
    create_single_flame,
    replace_style,
)
from tests.helpers.gl_calls import get_device
from tests.helpers.gl_state import read_gl_state, use_nondefault_gl_state
from tests.helpers.images import assert_images_close, get_brightness_centroid, get_lit_mask, sum_brightness
from tests.helpers.stepping import DT
from tests.helpers.subprocesses import PROJECT_ROOT, linux_only, make_environment, run_python
from thruster_gl import styles
from thruster_gl.arcade import ShakeCamera
from thruster_gl.arcade.gl_backend import gl


@pytest.mark.parametrize("flags", [(), (gl.GL_BLEND,), (gl.GL_DEPTH_TEST, gl.GL_CULL_FACE)])
def test_draw_ignores_and_restores_host_gl_state(arcade_renderer, flags):
    flames = create_flame_with_sparks()
    text = arcade.Text("text", -999, 0)
    with (
        arcade_renderer.capture_frame() as image,
        arcade_renderer.create_camera().activate(),
        use_nondefault_gl_state(arcade_renderer.ctx, flags),
    ):
        text.draw()  # pyglet bypasses Arcade, whose cached state becomes stale
        state_before = read_gl_state(arcade_renderer.ctx)
        flames.draw()
        assert read_gl_state(arcade_renderer.ctx) == state_before
    assert np.array_equal(image, arcade_renderer.render_image(flames))


def test_state_guard_does_not_rebind_deleted_objects(arcade_renderer):
    """The garbage collector can delete the host's bound objects in the middle of a draw."""
    vertex_array = gl.GLuint()
    buffer = gl.GLuint()
    gl.glGenVertexArrays(1, vertex_array)
    gl.glGenBuffers(1, buffer)
    gl.glBindVertexArray(vertex_array)
    gl.glBindBuffer(gl.GL_ARRAY_BUFFER, buffer)
    with get_device():
        gl.glDeleteVertexArrays(1, vertex_array)
        gl.glDeleteBuffers(1, buffer)
    assert gl.glGetError() == gl.GL_NO_ERROR
    assert not gl.glIsBuffer(buffer)


def set_pending_gl_error():
    """Leave GL_INVALID_ENUM in the error queue, so that the next call that pyglet checks raises."""
    error_check = gl.glEnable.errcheck
    gl.glEnable.errcheck = lambda result, *_: result
    gl.glEnable(0)
    gl.glEnable.errcheck = error_check


def test_draw_restores_gl_state_after_exception(arcade_renderer):
    flames, _ = create_single_flame()
    expected = arcade_renderer.render_image(flames)
    with arcade_renderer.capture_frame():
        state_before = read_gl_state(arcade_renderer.ctx)
        set_pending_gl_error()
        with pytest.raises(gl.GLException):
            flames.draw()
        assert read_gl_state(arcade_renderer.ctx) == state_before
    assert np.array_equal(arcade_renderer.render_image(flames), expected)


def test_draw_does_not_affect_other_drawing_in_any_order(arcade_renderer):
    flames = create_flame_with_sparks(position=(120, 80), shield_radius=50, radius=10)
    shapes = arcade.shape_list.ShapeElementList()
    shapes.append(arcade.shape_list.create_rectangle_filled(-60, -60, 90, 50, (0, 200, 0, 120)))
    sprites = arcade.SpriteList()
    sprites.append(arcade.Sprite(SHIP_TEXTURE, center_x=-30, center_y=-50))
    text = arcade.Text("Score 12", -120, -70, font_size=24)
    host_draws = [
        text.draw,
        shapes.draw,
        sprites.draw,
        lambda: arcade.draw_circle_filled(0, -60, 30, (255, 0, 0)),
    ]

    def render_frame(draws):
        with (
            arcade_renderer.capture_frame(background=(0, 0, 255, 255)) as image,
            arcade_renderer.create_camera().activate(),
        ):
            for draw in draws:
                draw()
        return image

    render_frame(host_draws)  # the first draw fills the atlas, and softpipe rounds that frame differently
    for order in itertools.permutations(host_draws):
        without_flames = render_frame(order)
        for index in range(len(order) + 1):
            with_flames = render_frame([*order[:index], flames.draw, *order[index:]])
            # The flame is in the top 90 rows, and everything else is below them.
            assert np.array_equal(with_flames[90:], without_flames[90:])
            assert not np.array_equal(with_flames[:90], without_flames[:90])


def test_draw_stays_inside_each_split_screen_viewport(arcade_renderer):
    flames = create_flame_with_sparks(shield_radius=300)
    viewports = [(0, 0, 160, 160, 1), (160, 0, 160, 160, 3), (120, 180, 80, 60, 0.2)]
    with arcade_renderer.capture_frame() as image:
        for left, bottom, width, height, zoom in viewports:
            with ShakeCamera(LBWH(left, bottom, width, height), position=(-30, 0), zoom=zoom).activate():
                flames.draw()
    expected = np.zeros((240, 320, 4), np.uint8)
    for left, bottom, width, height, zoom in viewports:
        viewport_image = arcade_renderer.render_image(flames, (-30, 0), zoom, (width, height))
        expected[240 - bottom - height : 240 - bottom, left : left + width] = viewport_image
    assert np.abs(image[..., :3].astype(int) - expected[..., :3]).max() <= 2


@pytest.mark.parametrize("zoom", [0.25, 1, 4])
@pytest.mark.parametrize("angle", [0, 37])
@pytest.mark.parametrize("projection", [None, LRBT(-4, 4, -3, 3)], ids=["pixels", "8x6"])
def test_draw_matches_camera_projection_and_keeps_minimum_spark_size(
    arcade_renderer, zoom, angle, projection
):
    camera = arcade.Camera2D(LBWH(60, 30, 240, 180), position=(500, -200), projection=projection)
    camera.zoom = zoom
    camera.angle = angle
    nozzle = camera.unproject((210, 140)).xy
    units_per_pixel = camera.unproject((211, 140)).xy.distance(nozzle)
    assert camera.project(nozzle) == approx((210, 140))

    flames, _ = create_single_flame(
        position=nozzle, radius=24 * units_per_pixel, shield_radius=100 * units_per_pixel
    )
    screen_space_flames, _ = create_single_flame(position=(50, 20), heading=np.radians(angle))
    actual = arcade_renderer.render_with_camera(flames, camera)
    assert_images_close(actual, arcade_renderer.render_image(screen_space_flames), tolerance=0.1)

    flames, _ = create_single_flame(position=nozzle, shield_radius=0, style=SPARKS_ONLY)
    flames.unit = units_per_pixel / 100
    flames.update(1.001 / 35)  # spawns one spark, far smaller than a pixel
    spark_image = arcade_renderer.render_with_camera(flames, camera)
    assert get_brightness_centroid(spark_image) == approx((210, 140), abs=0.6)
    assert 1 <= get_lit_mask(spark_image).sum() <= 4


def test_draw_projects_flame_through_perspective_camera(arcade_renderer):
    camera = arcade.camera.PerspectiveProjector(viewport=LBWH(0, 0, 320, 240))
    camera.projection.aspect = 4 / 3
    camera.projection.far = 1000
    camera.view.position = (0, -120, 160)
    camera.view.forward = (0, 0.6, -0.8)
    camera.view.up = (0, 0.8, 0.6)
    flames, _ = create_single_flame(position=(40, 30), radius=3, shield_radius=10)
    image = arcade_renderer.render_with_camera(flames, camera)
    assert get_brightness_centroid(image) == approx(camera.project((37.6, 30, 0)), abs=1)


@pytest.mark.parametrize("pixel_ratio", [1.25, 2])
def test_draw_uses_full_resolution_at_high_pixel_ratio(arcade_renderer, pixel_ratio):
    flames = create_flame_with_sparks()
    size = (round(320 * pixel_ratio), round(240 * pixel_ratio))
    with arcade_renderer.capture_frame(size) as image, arcade_renderer.create_camera().activate():
        gl.glViewport(0, 0, *size)  # as Arcade does for a window with this pixel ratio
        gl.glScissor(0, 0, *size)
        flames.draw()
    expected = arcade_renderer.render_image(flames, zoom=pixel_ratio, size=size)
    assert_images_close(image, expected, tolerance=0.1)


@pytest.mark.parametrize("size", [(800, 0), (0, 0), (1, 1)])
def test_draw_recovers_from_degenerate_viewport(arcade_renderer, size):
    flames = create_flame_with_sparks()
    camera = arcade_renderer.create_camera()
    expected = arcade_renderer.render_with_camera(flames, camera)
    camera.update_values(LBWH(0, 0, *size))
    camera.update(DT)
    arcade_renderer.render_with_camera(flames, camera)
    camera.update_values(LBWH(0, 0, 320, 240))
    assert np.array_equal(arcade_renderer.render_with_camera(flames, camera), expected)


@pytest.mark.parametrize("heading", [0.4, 2, 4.1])
def test_draw_is_unaffected_by_msaa(arcade_renderer, heading):
    flames = create_flame_with_sparks(heading=heading, radius=30)
    ctx = arcade_renderer.ctx
    multisampled = ctx.framebuffer(color_attachments=ctx.texture((320, 240), samples=4))
    with multisampled.activate(), arcade_renderer.create_camera().activate():
        multisampled.clear(color=(0, 0, 0, 255))
        flames.draw()
    with arcade_renderer.capture_frame() as resolved:
        ctx.copy_framebuffer(multisampled, ctx.active_framebuffer, depth=False)
    assert np.abs(resolved.astype(int) - arcade_renderer.render_image(flames)).max() <= 2


def test_draw_keeps_opaque_target_opaque_and_premultiplies_transparent_target(arcade_renderer):
    flames = create_flame_with_sparks(heat=90)
    opaque = arcade_renderer.render_image(flames)
    transparent = arcade_renderer.render_image(flames, background=(0, 0, 0, 0))
    assert (opaque[..., 3] == 255).all()
    assert np.array_equal(transparent[..., :3], opaque[..., :3])
    assert np.array_equal(transparent[..., 3], transparent[..., :3].max(axis=2))


def test_alternating_lists_keep_their_own_styles(arcade_renderer):
    ion_flames, _ = create_single_flame(style=styles.ION)
    dim_flames, _ = create_single_flame(style=replace_style(main_alpha=0.1))
    ion_brightness = sum_brightness(arcade_renderer.render_image(ion_flames))
    assert sum_brightness(arcade_renderer.render_image(dim_flames)) != ion_brightness
    assert sum_brightness(arcade_renderer.render_image(ion_flames)) == ion_brightness


TWO_WINDOWS_PROGRAM = """
from tests.helpers.arcade_setup import arcade
import numpy as np
from thruster_gl.arcade import ThrusterList
from thruster_gl.headless import Offscreen

flames = ThrusterList(0)
flames.add((60, 30), heat=50)
for _ in range(2):
    window = arcade.Window(120, 60, antialiasing=False)
    small = Offscreen((120, 60))
    large = Offscreen((200, 100))
    for operation in (lambda: small.render(flames), lambda: large.render(flames), large.close, lambda: None):
        operation()
        window.clear()
        flames.draw()
        image = np.array(arcade.get_image(), int)[..., :3]
        assert image.any()
        assert np.abs(image - small.render(flames)[..., :3]).max() <= 2
    window.close()
print("finished")
"""


@linux_only
@pytest.mark.slow
@pytest.mark.parametrize("mode", ["headless", pytest.param("windowed", marks=pytest.mark.gui)])
def test_list_created_before_window_draws_in_successive_windows_and_offscreens(request, mode):
    if mode == "windowed":
        environment = make_environment(request.getfixturevalue("display"))
    else:
        environment = make_environment(ARCADE_HEADLESS="True")
    result = run_python("-c", TWO_WINDOWS_PROGRAM, cwd=PROJECT_ROOT, env=environment)
    assert result.stdout.endswith("finished\n")
