"""The draw path under a host's GL settings, on float targets, and with each way of uploading."""

from contextlib import contextmanager

import moderngl
import numpy as np
import pytest
from PIL import Image

from tests.helpers.effects import SKY_BLUE, create_aged_burst, create_preset_scene
from tests.helpers.fleets import create_single_flame, replace_style
from tests.helpers.gl_calls import count_gl_calls
from tests.helpers.gl_state import read_gl_state
from tests.helpers.renderers import IMAGE_SIZE
from thruster_gl import Camera, ParticleStyle, bursts
from thruster_gl.api.fleet import prepare_for_render
from thruster_gl.arcade import ThrusterList, gl_backend
from thruster_gl.arcade.gl_backend import gl
from thruster_gl.moderngl import Renderer
from thruster_gl.render import resources
from thruster_gl.simulation.effect_kind import LAYERS


@contextmanager
def set_pixel_store(parameter, value):
    default = gl.GLint()
    gl.glGetIntegerv(parameter, default)
    gl.glPixelStorei(parameter, value)
    yield
    gl.glPixelStorei(parameter, default.value)


@contextmanager
def bind_unpack_buffer(ctx):
    buffer = ctx.buffer(reserve=16)
    gl.glBindBuffer(gl.GL_PIXEL_UNPACK_BUFFER, buffer.glo)
    yield
    gl.glBindBuffer(gl.GL_PIXEL_UNPACK_BUFFER, 0)


@contextmanager
def bind_samplers_and_textures(ctx):
    """Bind a clamping, mipmapped sampler to every unit, and a texture to every unit but the scratch unit."""
    texture = ctx.texture((1, 1))
    sampler = gl.GLuint()
    gl.glGenSamplers(1, sampler)
    gl.glSamplerParameteri(sampler, gl.GL_TEXTURE_MIN_FILTER, gl.GL_LINEAR_MIPMAP_LINEAR)
    gl.glSamplerParameteri(sampler, gl.GL_TEXTURE_WRAP_S, gl.GL_CLAMP_TO_EDGE)
    for unit in range(ctx.default_texture_unit + 1):
        gl.glBindSampler(unit, sampler)
    for unit in range(ctx.default_texture_unit):
        texture.use(unit)
    yield
    binding = gl.GLint()
    for unit in reversed(range(ctx.default_texture_unit + 1)):
        gl.glActiveTexture(gl.GL_TEXTURE0 + unit)
        gl.glGetIntegerv(gl.GL_SAMPLER_BINDING, binding)
        assert binding.value == sampler.value
        gl.glGetIntegerv(gl.GL_TEXTURE_BINDING_2D, binding)
        assert binding.value == texture.glo.value or unit == ctx.default_texture_unit
    gl.glDeleteSamplers(1, sampler)


HOST_SETTINGS = {
    "pack_alignment": lambda ctx: set_pixel_store(gl.GL_PACK_ALIGNMENT, 8),
    "unpack_alignment": lambda ctx: set_pixel_store(gl.GL_UNPACK_ALIGNMENT, 8),
    "row_length": lambda ctx: set_pixel_store(gl.GL_UNPACK_ROW_LENGTH, 7),
    "skip_pixels": lambda ctx: set_pixel_store(gl.GL_UNPACK_SKIP_PIXELS, 3),
    "skip_rows": lambda ctx: set_pixel_store(gl.GL_UNPACK_SKIP_ROWS, 1),
    "swap_bytes": lambda ctx: set_pixel_store(gl.GL_UNPACK_SWAP_BYTES, 1),
    "unpack_buffer": bind_unpack_buffer,
    "samplers": bind_samplers_and_textures,
}


def render_float_target(arcade_renderer, flames, background, dtype="f2"):
    ctx = arcade_renderer.ctx
    framebuffer = ctx.framebuffer(color_attachments=ctx.texture(IMAGE_SIZE, dtype=dtype))
    with framebuffer.activate(), arcade_renderer.create_camera().activate():
        framebuffer.clear(color=background)
        flames.draw()
    return np.frombuffer(framebuffer.read(components=4, dtype="f4"), np.float32).reshape(240, 320, 4)[::-1]


@pytest.mark.parametrize("setting", HOST_SETTINGS)
def test_draw_ignores_and_restores_host_texture_settings(arcade_renderer, setting):
    ctx = arcade_renderer.ctx
    with arcade_renderer.capture_frame() as image, arcade_renderer.create_camera().activate():
        gl.glActiveTexture(gl.GL_TEXTURE0)
        with HOST_SETTINGS[setting](ctx):
            state = read_gl_state(ctx)
            create_preset_scene().draw()  # a new list, so its styles are uploaded
            assert read_gl_state(ctx) == state
    assert np.array_equal(image, arcade_renderer.render_image(create_preset_scene()))


@pytest.mark.slow
def test_first_moderngl_draw_ignores_host_texture_settings(arcade_renderer):
    ctx = arcade_renderer.ctx
    images = []
    for settings in (HOST_SETTINGS["skip_rows"], HOST_SETTINGS["pack_alignment"]):
        with arcade_renderer.capture_frame() as image, arcade_renderer.create_camera().activate():
            moderngl.init_context()
            with settings(ctx), bind_samplers_and_textures(ctx):
                Renderer(moderngl.get_context()).draw(create_preset_scene(), Camera())
        images.append(image)
    assert images[0][..., :3].any()
    assert np.array_equal(*images)


@pytest.mark.parametrize("dtype", ["f2", pytest.param("f4", marks=pytest.mark.slow)])
def test_opaque_float_target_keeps_alpha_of_one(arcade_renderer, dtype):
    image = render_float_target(arcade_renderer, create_preset_scene(), SKY_BLUE, dtype)
    assert (image[..., 3] == 1).all()
    assert image[..., :3].max() > 1


def test_transparent_float_target_has_alpha_of_at_most_one(arcade_renderer):
    flames = create_preset_scene()
    transparent = render_float_target(arcade_renderer, flames, (0, 0, 0, 0))
    assert 0.99 < transparent[..., 3].max() <= 1
    assert np.array_equal(
        transparent[..., :3], render_float_target(arcade_renderer, flames, (0, 0, 0, 255))[..., :3]
    )


@pytest.mark.parametrize("age", [0, 0.1])
@pytest.mark.parametrize("field", ["streak_reach", "flash_size", "fireball_size", "ring_size", "spread"])
def test_burst_part_of_size_zero_is_finite(arcade_renderer, field, age):
    flames = create_aged_burst(
        age, replace_style(bursts.EXPLOSION, **{field: 0}), position=(0.5, 0.5), direction=(1, 0)
    )
    assert np.isfinite(render_float_target(arcade_renderer, flames, SKY_BLUE)).all()


def test_mapped_upload_matches_joined_upload(renderer, monkeypatch):
    flames = create_preset_scene()
    monkeypatch.setattr(resources, "MAX_JOINED_BYTES", 10**9)
    joined = renderer.render_image(flames)
    monkeypatch.setattr(resources, "MAX_JOINED_BYTES", 0)
    assert np.array_equal(renderer.render_image(flames), joined)


def test_lists_drawn_in_random_order_keep_their_images(arcade_renderer):
    lists = [create_single_flame(style=replace_style(main_alpha=index / 7))[0] for index in range(7)]
    lists += [create_preset_scene(), create_preset_scene(cover=0), ThrusterList()]
    expected = [arcade_renderer.render_image(flames) for flames in lists]
    assert len({image.tobytes() for image in expected[:8]}) == 8
    for index in np.random.default_rng(0).integers(len(lists), size=60):
        assert np.array_equal(arcade_renderer.render_image(lists[index]), expected[index])


def test_two_lists_drawn_in_turn_upload_no_styles(arcade_renderer):
    lists = [create_single_flame(style=style)[0] for style in ("ion", "rocket")]
    for flames in lists:
        arcade_renderer.render_image(flames)
    with count_gl_calls() as calls:
        for flames in lists:
            arcade_renderer.render_image(flames)
    assert calls["draw_arrays_instanced"]
    assert not calls["tex_image_2d"]


@pytest.mark.slow
def test_draw_passes_arguments_that_match_gl_prototypes(arcade_renderer, monkeypatch):
    """On Windows, most functions are pyglet's own, which check their arguments and call `glGetError`."""
    flames = create_preset_scene()
    monkeypatch.setattr(gl_backend, "_load_function", lambda name, result_type: getattr(gl, name))
    backend = gl_backend.ArcadeBackend(arcade_renderer.ctx)
    for max_joined_bytes in (0, 10**9):
        monkeypatch.setattr(resources, "MAX_JOINED_BYTES", max_joined_bytes)
        with arcade_renderer.capture_frame() as image, arcade_renderer.create_camera().activate():
            backend.renderer.draw(prepare_for_render(flames), backend.read_view(), LAYERS)
        assert np.array_equal(image, arcade_renderer.render_image(flames))


def test_new_texture_uploads_only_its_part_of_atlas(arcade_renderer):
    def add_particle(flames, index):
        image = Image.new("RGBA", (9 if index == 0 else 3, 9), (255, 60 * index, 0, 255))
        flames.emit((40 * index, 0), ParticleStyle(texture=image, speed=(0, 0)), count=1)
        flames.update(0.01)

    drawn, undrawn = ThrusterList(0), ThrusterList(0)
    for index in range(3):
        add_particle(drawn, index)
        add_particle(undrawn, index)
        with count_gl_calls() as calls:
            image = arcade_renderer.render_image(drawn)
    assert calls["tex_sub_image_2d"] == 1
    assert image[:, 220:, :3].any()
    assert np.array_equal(image, arcade_renderer.render_image(undrawn))
