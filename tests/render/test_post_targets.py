"""Post effects in each kind of target and view."""

import warnings
from contextlib import closing

import arcade
import numpy as np
import pytest

from tests.helpers.effects import SKY_BLUE, TRANSPARENT, create_aged_burst, create_preset_scene
from tests.helpers.fleets import create_single_flame, replace_style
from tests.helpers.gl_calls import count_gl_calls
from tests.helpers.images import assert_images_close, get_max_difference
from tests.helpers.parameters import parametrize_named
from tests.helpers.post_frames import (
    ALL_PASSES,
    BLOOM_ONLY,
    GRAY,
    LIGHTING_ONLY,
    NIGHT,
    REFRACTION_ONLY,
    Frame,
    create_checkerboard,
    crop_box,
    render_change,
    render_frame,
)
from tests.helpers.renderers import BLACK
from tests.helpers.subprocesses import PROJECT_ROOT, linux_only, make_environment, run_python
from thruster_gl import Camera, bursts, styles, trails
from thruster_gl.arcade import ThrusterList
from thruster_gl.headless import Offscreen
from thruster_gl.headless.context import ContextThread
from thruster_gl.moderngl import Renderer
from thruster_gl.render import history, opengl

CHECKERED = Frame(create_checkerboard())
NO_REFRACTION = {"refraction": 0}


@pytest.fixture(scope="module")
def scene():
    return create_preset_scene()


def test_adapters_and_offscreen_render_same_image(arcade_renderer, moderngl_renderer, scene):
    expected = render_frame(arcade_renderer, scene, ALL_PASSES, backdrop=NIGHT)
    assert (
        get_max_difference(render_frame(moderngl_renderer, scene, ALL_PASSES, backdrop=NIGHT), expected) <= 1
    )
    with Offscreen((320, 240), NIGHT) as offscreen:
        assert get_max_difference(offscreen.render(scene, Camera(), post_effects=True), expected) <= 1
        assert get_max_difference(offscreen.render(scene, Camera()), expected) > 50
    assert (expected[..., 3] == 255).all()


@parametrize_named(
    "changes",
    {
        "multisampled": {"samples": 4},
        "float16": {"dtype": "f2"},
        "float32": pytest.param({"dtype": "f4"}, marks=pytest.mark.slow),
        "multisampled_float16": pytest.param({"dtype": "f2", "samples": 4}, marks=pytest.mark.slow),
    },
)
def test_target_format_does_not_change_image(renderer, scene, changes):
    actual = render_frame(renderer, scene, ALL_PASSES, CHECKERED, **changes)
    assert_images_close(actual.clip(0, 255).round(), render_frame(renderer, scene, ALL_PASSES, CHECKERED))
    assert (actual[..., 3] == 255).all()


def test_float_target_keeps_values_above_one(renderer, scene):
    frame = Frame((765, 0, 0, 255), dtype="f2")
    assert render_frame(renderer, scene, ALL_PASSES, frame)[-1, -1, 0] == pytest.approx(765)
    assert render_change(renderer, scene, NO_REFRACTION, frame).min() > -1


def test_transparent_target_is_premultiplied_and_equals_black_target(renderer, scene):
    image = render_frame(renderer, scene, ALL_PASSES, backdrop=TRANSPARENT)
    assert np.array_equal(image[..., :3], render_frame(renderer, scene, ALL_PASSES, backdrop=BLACK)[..., :3])
    assert (image[..., :3].max(axis=2) <= image[..., 3] + 1).all()
    is_bloom = render_frame(renderer, scene, None, backdrop=TRANSPARENT)[..., 3] == 0
    assert 0 < np.median(image[is_bloom][:, 3]) < 60


@pytest.mark.parametrize("samples", [0, 4])
def test_split_screen_pane_equals_separate_frame(renderer, scene, samples):
    box = (102, 38, 203, 151)
    render_frame(
        renderer, scene, ALL_PASSES, backdrop=(255, 0, 255, 255), size=(400, 300)
    )  # leaves stale texels
    backdrop = np.full((240, 320, 4), 255)
    crop_box(backdrop, box)[:] = GRAY
    image = render_frame(renderer, scene, {"refraction": 5}, backdrop=backdrop, viewport=box, samples=samples)
    expected = render_frame(renderer, scene, {"refraction": 5}, backdrop=GRAY, size=box[2:], samples=samples)
    assert_images_close(crop_box(image, box), expected, tolerance=0.1)
    assert get_max_difference(crop_box(image, box), expected) < 5
    crop_box(image, box)[:] = 255
    assert (image == 255).all()


def test_scissor_box_limits_changes(renderer, scene):
    box = (30, 20, 150, 100)
    change = render_change(renderer, scene, ALL_PASSES, CHECKERED, scissor=box)
    assert crop_box(change, box).any(axis=2).mean() > 0.9
    crop_box(change, box)[:] = 0
    assert not change.any()


@pytest.mark.parametrize("excess", [200, 4000])
def test_viewport_beyond_framebuffer_gives_same_image(renderer, scene, excess):
    expected = render_frame(renderer, scene, ALL_PASSES, backdrop=SKY_BLUE)
    viewport = (-excess, -excess, 320 + 2 * excess, 240 + 2 * excess)
    with count_gl_calls() as counts:
        actual = render_frame(renderer, scene, ALL_PASSES, backdrop=SKY_BLUE, viewport=viewport)
    assert_images_close(actual, expected, tolerance=0.05)
    assert not counts["tex_image_2d"]


def test_resizing_and_back_gives_same_image(renderer, scene):
    expected = render_frame(renderer, scene, ALL_PASSES, CHECKERED)
    for size in [(1, 1), (800, 3), (3, 600), (513, 257)]:
        assert np.isfinite(render_frame(renderer, scene, ALL_PASSES, size=size, dtype="f2")).all()
    assert get_max_difference(render_frame(renderer, scene, ALL_PASSES, CHECKERED), expected) <= 1


@pytest.mark.parametrize("strengths", [BLOOM_ONLY, LIGHTING_ONLY])
def test_double_pixel_ratio_gives_same_picture(renderer, strengths):
    flames = create_aged_burst(0.2, radius=30)
    expected = render_change(renderer, flames, strengths, backdrop=GRAY)
    doubled = render_change(renderer, flames, strengths, backdrop=GRAY, size=(640, 480), zoom=2)
    actual = doubled.reshape(240, 2, 320, 2, 3).mean(axis=(1, 3))
    assert np.abs(actual - expected).sum() < 0.12 * expected.sum()


def test_unit_scales_post_effects_with_world(renderer):
    images = []
    for unit in (1, 1 / 32):
        flames = ThrusterList(1, unit)
        flames.add(radius=14 * unit, style=styles.ROCKET, phase=0)
        images.append(render_frame(renderer, flames, ALL_PASSES, CHECKERED, zoom=1 / unit))
    assert get_max_difference(*images) <= 2


def test_rotated_camera_rotates_image(arcade_renderer):
    flames, _ = create_single_flame(style=styles.ROCKET, position=(70, 30), radius=14, shield_radius=40)
    flames.burst((-40, -50), 20)
    flames.update(0.2)
    rows, columns = np.indices((256, 256)) - 127.5
    rings = (60 + 40 * np.sin(np.hypot(rows, columns) / 2))[..., None] * (1, 1, 1, 0) + (0, 0, 0, 255)
    images = []
    for angle in (0, 90):
        camera = arcade.Camera2D(arcade.LBWH(0, 0, 256, 256), position=(0, 0), zoom=1.3)
        camera.angle = angle
        with arcade_renderer.capture_frame((256, 256)) as image, camera.activate():
            arcade_renderer.ctx.fbo.color_attachments[0].write(rings.astype(np.uint8).tobytes())
            flames.draw()
            flames.draw_post_effects()
        images.append(image)
    assert_images_close(images[1], np.rot90(images[0]), tolerance=0.3)


def test_perspective_view_has_post_effects(arcade_renderer, scene):
    camera = arcade.camera.PerspectiveProjector(viewport=arcade.LBWH(0, 0, 320, 240))
    camera.projection.far = 2000
    camera.view.position = (0, -200, 200)
    camera.view.forward = (0, 0.5**0.5, -(0.5**0.5))
    camera.view.up = (0, 0.5**0.5, 0.5**0.5)
    images = []
    for bloom in (0, 1):
        with arcade_renderer.capture_frame() as image, camera.activate():
            scene.draw()
            scene.draw_post_effects(bloom, 0, 0)
        images.append(image)
    assert get_max_difference(*images) > 50


def test_far_from_origin_gives_same_image(renderer, scene):
    coordinate = 1e7 + 0.37
    flames = create_preset_scene(center=complex(coordinate, coordinate))
    actual = render_frame(renderer, flames, ALL_PASSES, CHECKERED, center=(coordinate, coordinate))
    assert_images_close(actual, render_frame(renderer, scene, ALL_PASSES, CHECKERED), tolerance=0.2)


@pytest.mark.parametrize("strengths", [BLOOM_ONLY, LIGHTING_ONLY, REFRACTION_ONLY])
def test_pixel_size_keeps_cells_uniform(renderer, strengths):
    flames = create_preset_scene(pixel_size=2)
    image = render_frame(renderer, flames, strengths, CHECKERED, zoom=2, center=(-60, -30))
    assert np.array_equal(image, image[::4, ::4].repeat(4, 0).repeat(4, 1))
    assert (
        get_max_difference(image, render_frame(renderer, flames, None, CHECKERED, zoom=2, center=(-60, -30)))
        > 20
    )


def render_list(arcade_renderer, flames, draw_effects, strengths):
    with arcade_renderer.capture_frame() as image, arcade_renderer.create_camera().activate():
        arcade_renderer.ctx.fbo.color_attachments[0].write(CHECKERED.backdrop.tobytes())
        draw_effects()
        if strengths is not None:
            flames.draw_post_effects(**strengths)
    return image.astype(int)


@pytest.mark.parametrize("uses_layer", [False, True])
@pytest.mark.parametrize("strengths", [BLOOM_ONLY, LIGHTING_ONLY, REFRACTION_ONLY])
def test_alpha_and_visible_of_list_apply(arcade_renderer, strengths, uses_layer):
    flames = create_preset_scene()
    owner = flames.layer if uses_layer else flames
    totals = []
    for owner.visible, owner.alpha in [(False, 255), (True, 0), (True, 128), (True, 255)]:
        plain, processed = (
            render_list(arcade_renderer, flames, owner.draw, options) for options in (None, strengths)
        )
        totals.append(np.abs(processed - plain).sum())
    assert 0 == totals[0] == totals[1] < totals[2] < 0.85 * totals[3]


def test_light_of_culled_fleet_reaches_into_view(renderer):
    style = replace_style(styles.ROCKET, light_size=12, spark_rate=0)
    flames, _ = create_single_flame(style=style, position=(800, 0), shield_radius=80)
    expected = render_change(renderer, flames, LIGHTING_ONLY, backdrop=GRAY)
    flames.add_many(np.full((400, 2), 1e5), style=style)
    assert expected.max() > 10
    assert np.array_equal(render_change(renderer, flames, LIGHTING_ONLY, backdrop=GRAY), expected)


WINDOW_PROGRAM = """
import sys
from tests.helpers.arcade_setup import arcade
import numpy as np
from tests.helpers.effects import create_preset_scene
from thruster_gl.arcade.gl_backend import gl

flames = create_preset_scene()
window = arcade.Window(320, 240, antialiasing=True, resizable=True)
sample_count = gl.GLint()
gl.glGetIntegerv(gl.GL_SAMPLES, sample_count)
assert sample_count.value > 1

def render_window():
    window.clear((60, 60, 60))
    with arcade.Camera2D(position=(0, 0)).activate():
        flames.draw()
        flames.draw_post_effects()
    return np.array(arcade.get_image())

first_image = render_window()
window.set_size(500, 300)
window.flip()
window.dispatch_events()
np.savez(sys.argv[1], first_image, render_window())
"""


@linux_only
@pytest.mark.slow
def test_multisampled_window_matches_framebuffer(display, arcade_renderer, scene, tmp_path):
    run_python("-c", WINDOW_PROGRAM, tmp_path / "images", cwd=PROJECT_ROOT, env=make_environment(display))
    for image, size in zip(np.load(tmp_path / "images.npz").values(), [(320, 240), (500, 300)], strict=True):
        assert_images_close(
            image, render_frame(arcade_renderer, scene, ALL_PASSES, backdrop=(60, 60, 60, 255), size=size)
        )


OFFSCREEN_PROGRAM = """
import sys
import numpy as np
from tests.helpers.effects import create_preset_scene
from thruster_gl import Camera
from thruster_gl.headless import Offscreen

offscreen = Offscreen((160, 120), (60, 60, 60))
np.save(sys.argv[1], offscreen.render(create_preset_scene(), Camera(zoom=0.5), post_effects=True))
"""


@linux_only
@pytest.mark.slow
def test_softpipe_with_opengl_3_3_renders_same_image(arcade_renderer, scene, tmp_path):
    environment = make_environment(
        ARCADE_HEADLESS="True",
        LIBGL_ALWAYS_SOFTWARE="1",
        GALLIUM_DRIVER="softpipe",
        MESA_GL_VERSION_OVERRIDE="3.3",
    )
    run_python("-c", OFFSCREEN_PROGRAM, tmp_path / "image", cwd=PROJECT_ROOT, env=environment)
    expected = render_frame(
        arcade_renderer, scene, ALL_PASSES, backdrop=(60, 60, 60, 255), size=(160, 120), zoom=0.5
    )
    assert_images_close(np.load(tmp_path / "image.npy"), expected)


def render_multisampled_rgb565(ctx, flames):
    """Return the frame before and after its post effects, in a new renderer."""
    target = ctx.framebuffer(ctx.texture((64, 48), 3, samples=4, internal_format=opengl.RGB565))
    resolved = ctx.framebuffer(ctx.texture((64, 48), 3, internal_format=opengl.RGB565))
    renderer = Renderer(ctx)
    images = []
    for draw in (renderer.draw, renderer.draw_post_effects, renderer.draw_post_effects):
        target.use()
        draw(flames, Camera())
        assert ctx.error == "GL_NO_ERROR"
        ctx.copy_framebuffer(resolved, target)
        images.append(np.frombuffer(resolved.read(), np.uint8).astype(int))
    return images[0], images[-1]


@pytest.mark.parametrize("has_working_format", [True, False])
def test_failed_copy_tries_next_format_or_leaves_frame_intact(
    moderngl_renderer, monkeypatch, has_working_format
):
    formats = dict.fromkeys(history._TEXTURE_FORMATS, (0, opengl.RGBA, opengl.UNSIGNED_BYTE))  # a GL error
    if has_working_format:
        formats[None] = (opengl.RGBA8, opengl.RGBA, opengl.UNSIGNED_BYTE)
    monkeypatch.setattr(history, "_TEXTURE_FORMATS", formats)
    flames = create_aged_burst(0.1, radius=8)
    with closing(ContextThread()) as thread, warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        monkeypatch.setattr(Renderer, "_compiles_lazily", True)
        before, after = thread.call(lambda: render_multisampled_rgb565(thread.ctx, flames))
    assert after.sum() > 1.2 * before.sum() if has_working_format else np.array_equal(after, before)
    assert ["5 red bits" in str(warning.message) for warning in caught] == [True] * (not has_working_format)


@pytest.mark.parametrize(("seed", "pixel_size"), list(enumerate([None, 1e-3, 50])))
def test_extreme_sizes_and_strengths_give_finite_pixels(renderer, seed, pixel_size):
    rng = np.random.default_rng(seed)
    flames = ThrusterList(seed, flicker_scale=4, pixel_size=pixel_size)
    for radius in [0, 1e-9, 1e-2, 10, 1e4, 1e7]:
        for style in styles.BY_NAME.values():
            offset = tuple(radius * rng.uniform(-3, 3, 2))
            flames.add(
                offset,
                rng.uniform(0, 7),
                radius=radius,
                style=replace_style(style, light=4, haze=4),
                trail=trails.GLOW,
            )
        for name in bursts.BY_NAME:
            flames.burst(tuple(radius * rng.uniform(-1, 1, 2)), radius, name)
    flames.update(0.1)
    frame = Frame(GRAY, size=(64, 48), dtype="f2")
    for zoom in (1e-6, 1, 1e4):
        for strengths in ({"bloom": 10, "lighting": 10, "refraction": 10}, BLOOM_ONLY, REFRACTION_ONLY):
            assert np.isfinite(render_frame(renderer, flames, strengths, frame, zoom=zoom)).all()
