"""The arguments of `draw_post_effects`, its GL calls and objects, and the state that it restores."""

import arcade
import moderngl
import numpy as np
import pytest

from tests.helpers.effects import create_aged_burst, create_preset_scene
from tests.helpers.gl_calls import count_gl_calls, get_device
from tests.helpers.gl_state import read_gl_state, use_nondefault_gl_state
from tests.helpers.parameters import parametrize_named
from tests.helpers.post_frames import ALL_PASSES, GRAY, render_frame
from tests.helpers.stepping import DT
from tests.render.test_device import HOST_SETTINGS
from thruster_gl import Camera, Fleet, bursts, trails
from thruster_gl.arcade import ThrusterList
from thruster_gl.arcade.gl_backend import gl
from thruster_gl.headless import Offscreen
from thruster_gl.moderngl import Renderer

ALLOCATING_FUNCTIONS = (
    "gen_buffers",
    "gen_framebuffers",
    "gen_textures",
    "gen_vertex_arrays",
    "tex_image_2d",
)


def count_post_calls(arcade_renderer, flames, **strengths):
    """Return the GL calls of a `draw_post_effects` that is not the first."""
    with arcade_renderer.capture_frame(), arcade_renderer.create_camera().activate():
        flames.draw_post_effects(**strengths)
        with count_gl_calls() as counts:
            flames.draw_post_effects(**strengths)
    return counts


@pytest.mark.parametrize("name", ["bloom", "lighting", "refraction"])
@pytest.mark.parametrize("value", [-1, 11, float("nan"), float("inf"), None, "1", (1, 1)])
def test_invalid_strength_raises_error_that_names_it(renderer, name, value):
    with pytest.raises(ValueError, match=f"{name} must be a number from 0 to 10, got"):
        render_frame(renderer, ThrusterList(), {name: value})


def test_invalid_fleet_camera_and_flag_raise_errors_that_name_them(moderngl_renderer):
    def draw_with_invalid_arguments(ctx):
        ctx.simple_framebuffer((4, 4)).use()
        with pytest.raises(ValueError, match="fleet must be a Fleet"):
            Renderer(ctx).draw_post_effects(None)
        with pytest.raises(ValueError, match="camera must be"):
            Renderer(ctx).draw_post_effects(Fleet(), 1)

    moderngl_renderer.call_with_context(draw_with_invalid_arguments)
    with (
        Offscreen((4, 4)) as offscreen,
        pytest.raises(ValueError, match="post_effects must be True or False"),
    ):
        offscreen.render(Fleet(), post_effects="no")


@parametrize_named(
    ("create_flames", "options"),
    {
        "empty": (ThrusterList, {}),
        "burst_has_ended": (lambda: create_aged_burst(1, bursts.IMPACT), {}),
        "no_strength": (create_preset_scene, {"bloom": 0, "lighting": 0, "refraction": 0}),
    },
)
def test_passes_are_skipped_with_nothing_to_draw(arcade_renderer, create_flames, options):
    counts = count_post_calls(arcade_renderer, create_flames(), **options)
    assert all(name.startswith(("get_", "is_")) for name in counts)


@pytest.mark.parametrize("strengths", [{"refraction": 0}, {"lighting": 0}, {"bloom": 0, "lighting": 0}])
def test_zero_strength_skips_draw_calls(arcade_renderer, strengths):
    flames = create_preset_scene()
    all_count = count_post_calls(arcade_renderer, flames)["draw_arrays_instanced"]
    assert 0 < count_post_calls(arcade_renderer, flames, **strengths)["draw_arrays_instanced"] < all_count


def test_draw_call_count_is_independent_of_ship_count(arcade_renderer):
    draw_counts = []
    for ship_count in (1, 30, 1000):
        flames = ThrusterList(0)
        positions = np.random.default_rng(0).uniform(-100, 100, (ship_count, 2))
        flames.add_many(positions, radius=2, trail=trails.GLOW)
        flames.burst(positions, 1)
        flames.update(0.1)
        draw_counts.append(count_post_calls(arcade_renderer, flames)["draw_arrays_instanced"])
    assert draw_counts[0] == draw_counts[1] == draw_counts[2] > 0


def test_new_lists_and_alternating_viewports_allocate_nothing(arcade_renderer):
    scene = create_preset_scene()
    viewports = [(0, 0, 160, 240), (160, 0, 160, 200), (250, 190, 70, 50)]
    for viewport in viewports:
        render_frame(arcade_renderer, scene, ALL_PASSES, viewport=viewport)
    with count_gl_calls() as counts:
        for viewport in viewports * 2:
            scene.update(DT)
            render_frame(arcade_renderer, scene, ALL_PASSES, viewport=viewport)
    assert counts["blit_framebuffer"] == 12
    assert not any(counts[name] for name in ALLOCATING_FUNCTIONS)

    with count_gl_calls() as counts:
        for side in range(100, 400, 30):
            render_frame(arcade_renderer, create_aged_burst(0.1, radius=5), ALL_PASSES, size=(side, side))
    assert not any(name.startswith("gen_") for name in counts)


def test_list_without_post_effects_copies_nothing(arcade_renderer):
    with arcade_renderer.capture_frame(), arcade_renderer.create_camera().activate():
        other_flames = create_preset_scene()
        other_flames.draw_post_effects()
        other_flames.draw()
        with count_gl_calls() as counts:
            create_preset_scene().draw()
    assert counts["draw_arrays_instanced"]
    assert not counts["blit_framebuffer"]


def test_copies_of_frame_are_bounded_without_further_post_effects(arcade_renderer):
    lists = create_aged_burst(0.1, radius=3), create_aged_burst(0.1, radius=3)
    with arcade_renderer.capture_frame():
        for flames in lists:
            flames.draw_post_effects()
        for _ in range(2):
            with count_gl_calls() as counts:
                for width in [*range(20, 50), *[50] * 30]:
                    with arcade.Camera2D(arcade.LBWH(0, 0, width, 20)).activate():
                        for flames in lists:
                            flames.draw()
    assert counts["blit_framebuffer"]
    assert not counts["gen_textures"]


def test_first_call_restores_every_texture_unit(arcade_renderer):
    with arcade_renderer.capture_frame(), HOST_SETTINGS["samplers"](arcade_renderer.ctx):  # checks on exit
        moderngl.init_context()
        Renderer(moderngl.get_context()).draw_post_effects(create_preset_scene(), Camera())


def test_draw_alone_creates_no_post_effect_object(arcade_renderer):
    with arcade_renderer.capture_frame():
        moderngl.init_context()
        renderer = Renderer(moderngl.get_context())
        renderer.draw(create_preset_scene(), Camera())
    assert renderer._post_processor._passes is None


def test_post_effects_do_not_change_simulation(arcade_renderer):
    scenes = create_preset_scene(), create_preset_scene()
    render_frame(arcade_renderer, scenes[0], ALL_PASSES)
    for flames in scenes:
        flames.update(0.1)
    assert np.array_equal(*(arcade_renderer.render_image(flames) for flames in scenes))


@pytest.mark.parametrize("flag_names", [(), ("BLEND", "DEPTH_TEST", "CULL_FACE")])
@pytest.mark.parametrize("setting_name", ["samplers", "unpack_buffer", "skip_rows"])
def test_host_state_is_ignored_and_restored(arcade_renderer, flag_names, setting_name):
    ctx = arcade_renderer.ctx
    flames = create_preset_scene()
    with arcade_renderer.capture_frame(background=GRAY) as image, arcade_renderer.create_camera().activate():
        flames.draw()
        flags = [getattr(ctx, name) for name in flag_names]
        with use_nondefault_gl_state(ctx, flags), HOST_SETTINGS[setting_name](ctx):
            gl.glReadBuffer(gl.GL_NONE)
            gl.glActiveTexture(gl.GL_TEXTURE1)
            expected_state = read_gl_state(ctx)
            flames.draw_post_effects()
            actual_state = read_gl_state(ctx)
    assert actual_state == expected_state
    assert np.array_equal(image, render_frame(arcade_renderer, flames, ALL_PASSES, backdrop=GRAY))


@pytest.mark.parametrize("has_scissor_test", [False, True])
def test_host_state_is_restored_after_exception(arcade_renderer, monkeypatch, has_scissor_test):
    def raise_error(*_):
        raise KeyboardInterrupt

    ctx = arcade_renderer.ctx
    flames = create_preset_scene()
    with arcade_renderer.capture_frame(), arcade_renderer.create_camera().activate():
        flames.draw_post_effects()
        if not has_scissor_test:
            gl.glDisable(gl.GL_SCISSOR_TEST)
        gl.glActiveTexture(gl.GL_TEXTURE0)
        expected_state = read_gl_state(ctx)
        monkeypatch.setattr(get_device().gl, "draw_arrays_instanced", raise_error)
        with pytest.raises(KeyboardInterrupt):
            flames.draw_post_effects()
        actual_state = read_gl_state(ctx)
        gl.glEnable(gl.GL_SCISSOR_TEST)
    assert actual_state == expected_state
