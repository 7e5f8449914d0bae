"""The back and front layers, and a kind of effect from outside the package."""

import arcade
import numpy as np
import pytest

from tests.helpers.effects import SKY_BLUE, create_preset_scene
from tests.helpers.fleets import create_flame_with_sparks
from tests.helpers.gl_calls import count_gl_calls
from tests.helpers.images import get_lit_mask
from tests.helpers.renderers import BLACK, IMAGE_SIZE
from tests.helpers.stepping import simulate_seconds
from thruster_gl import Camera, Fleet
from thruster_gl.api.fleet import prepare_for_render
from thruster_gl.arcade import ThrusterList
from thruster_gl.core.table import Table, column
from thruster_gl.headless import Offscreen
from thruster_gl.moderngl import Renderer
from thruster_gl.simulation.effect_kind import Batch, EffectKind
from thruster_gl.simulation.shader import Shader

GRAY = (128, 128, 128, 255)


@pytest.fixture
def render_calls(arcade_renderer):
    """A function that returns the image which its arguments draw, called in order."""

    def render_calls(*draw_functions, background=BLACK):
        with (
            arcade_renderer.capture_frame(background=background) as image,
            arcade_renderer.create_camera().activate(),
        ):
            for draw in draw_functions:
                draw()
        return image

    return render_calls


def create_hull():
    hulls = arcade.SpriteList()
    hulls.append(arcade.SpriteSolidColor(*IMAGE_SIZE, color=GRAY))
    return hulls


def create_burst(**options):
    flames = ThrusterList(0)
    flames.burst((0, 0), 30, **options)
    return simulate_seconds(flames, 0.1)


def test_draw_equals_back_then_front(render_calls):
    flames = create_preset_scene()
    layered = render_calls(
        lambda: flames.draw(layer="back"), lambda: flames.draw(layer="front"), background=SKY_BLUE
    )
    assert np.array_equal(layered, render_calls(flames.draw, background=SKY_BLUE))


@pytest.mark.parametrize(
    ("create_flames", "layer", "other_layer"),
    [
        (create_flame_with_sparks, "back", "front"),
        (create_burst, "front", "back"),
        (lambda: create_burst(style="shield"), "front", "back"),
    ],
)
def test_effect_and_its_sparks_are_in_one_layer(render_calls, create_flames, layer, other_layer):
    flames = create_flames()
    assert len(flames.sparks)
    assert get_lit_mask(render_calls(lambda: flames.draw(layer=layer))).any()
    assert not get_lit_mask(render_calls(lambda: flames.draw(layer=other_layer))).any()


def test_empty_layer_makes_no_gl_call(render_calls):
    flames = create_flame_with_sparks()
    render_calls(flames.draw)
    with count_gl_calls() as calls:
        flames.draw(layer="front")
    assert not calls


def test_scene_draws_sprites_between_layers(render_calls):
    flames = create_preset_scene()
    hull = create_hull()
    scene = arcade.Scene()
    for name, sprites in {"back": flames.back_layer, "hull": hull, "front": flames.front_layer}.items():
        scene.add_sprite_list(name, sprite_list=sprites)
    expected = render_calls(hull.draw, lambda: flames.draw(layer="front"))
    assert get_lit_mask(expected, GRAY[:3]).any()
    assert np.array_equal(render_calls(scene.draw), expected)
    flames.front_layer.visible = False
    assert np.array_equal(render_calls(scene.draw), render_calls(hull.draw))


def test_moderngl_renderer_draws_selected_layer(moderngl_renderer):
    def count_lit_bytes(ctx):
        framebuffer = ctx.simple_framebuffer((64, 64))
        framebuffer.use()
        counts = []
        for layer in ("back", "front"):
            framebuffer.clear()
            Renderer(ctx).draw(create_burst(), Camera((0, 0)), layer=layer)
            counts.append(np.count_nonzero(np.frombuffer(framebuffer.read(), np.uint8)))
        return counts

    back_count, front_count = moderngl_renderer.call_with_context(count_lit_bytes)
    assert back_count == 0 < front_count


@pytest.mark.parametrize("layer", ["bakc", 0, ["back"]])
def test_invalid_layer_is_rejected(layer):
    with pytest.raises(ValueError, match="layer must be one of back, front"):
        ThrusterList().draw(layer=layer)


SQUARE_VERTEX_SHADER = """
#include "vertex_common.glsl"
in vec2 center;
void main() { write_vertex(to_view_relative(center, get_quad_corner() * 4.0), true); }
"""
SQUARE_FRAGMENT_SHADER = """
#include "fragment_common.glsl"
void main() { write_emissive(make_emissive(vec3(0.0, 1.0, 0.0)), 0.0, 0.0); }
"""


def test_kind_from_the_recipe_draws_blooms_shifts_and_resets(tmp_path):
    (tmp_path / "square.vert").write_text(SQUARE_VERTEX_SHADER)
    (tmp_path / "square.frag").write_text(SQUARE_FRAGMENT_SHADER)

    class SquareTable(Table):
        center = column(np.complex64, "square")

    class Squares(SquareTable, EffectKind):
        record_dtypes = (SquareTable.dtypes["square"],)
        shaders = (Shader(str(tmp_path / "square")),)
        layer = "front"

        def reset(self):
            self.resize(0)

        def is_empty(self):
            return not self.row_count

        def create_batch(self, view):
            return Batch(self.row_count, [self.byte_views["square"]], version=None)

    fleet = Fleet()
    squares = Squares()
    prepare_for_render(fleet).add_kinds(squares)
    squares.resize(1)
    squares.center[0] = 20 + 32j
    fleet.update(0.1)

    with Offscreen((64, 64)) as offscreen:
        expected = np.zeros((64, 64), bool)
        expected[28:36, 16:24] = True
        assert np.array_equal(get_lit_mask(offscreen.render(fleet)), expected)
        assert offscreen.render(fleet, post_effects=True)[32, 27, 1] > 5
        fleet.shift((10, 0))
        assert np.array_equal(get_lit_mask(offscreen.render(fleet)), np.roll(expected, 10, axis=1))
        fleet.reset()
        assert not get_lit_mask(offscreen.render(fleet, post_effects=True)).any()
