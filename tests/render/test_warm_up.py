"""The first draw compiles every shader. llvmpipe writes a file to its disk cache for each compilation."""

import pytest

from tests.helpers.subprocesses import PROJECT_ROOT, linux_only, make_environment, run_python

PROGRAM = """
import os, sys, time
from pathlib import Path
from tests.helpers.arcade_setup import arcade
import moderngl
import numpy as np
from tests.helpers.effects import create_preset_scene
from tests.helpers.fleets import create_flame_with_sparks, replace_style
from PIL import Image
from thruster_gl import ParticleStyle, beams, particles, trails
from thruster_gl.arcade import ThrusterList
from thruster_gl.headless import Offscreen
from thruster_gl.moderngl import Renderer

def count_cache_files():
    counts = []
    while len(counts) < 5 or counts[-5] != counts[-1]:  # a background thread writes them
        time.sleep(0.1)
        counts.append(len(list(Path(os.environ["MESA_SHADER_CACHE_DIR"]).rglob("??/*"))))
    return counts[-1]

if sys.argv[1] == "arcade":
    window = arcade.Window(600, 600)
    arcade.Camera2D(arcade.LBWH(0, 0, 100, 100), position=(0, 0), zoom=0.3).use()
    def draw(flames):
        flames.draw(layer="back")
        flames.draw(layer="front")
        flames.draw_post_effects()
elif sys.argv[1] == "moderngl":
    ctx = moderngl.create_context(standalone=True, backend="egl")
    ctx.simple_framebuffer((320, 240), samples=4).use()
    draw = Renderer(ctx).draw
else:
    draw = Offscreen((320, 240)).render

draw(ThrusterList())
first_count = count_cache_files()
if sys.argv[1] == "offscreen":  # the control: one compilation is enough
    draw(create_flame_with_sparks())
    print(first_count, count_cache_files())
    sys.exit()
many_styles = ThrusterList(0)
many_styles.add_many(np.zeros((300, 2)), style=[replace_style(reach=index / 300) for index in range(300)])
many_styles.add(trail=trails.GLOW)
many_styles.update(0.1)
scenes = [create_flame_with_sparks(), create_preset_scene(), create_preset_scene(cover=0.5), many_styles]
for flames in scenes * 3:
    draw(flames)
    flames.collision_plane = ((-20, 0), (1, 1))
    draw(flames)
if sys.argv[1] == "arcade":
    for size in [(256, 256), (300, 200), (600, 600)]:
        with arcade.Camera2D(arcade.LBWH(0, 0, *size), position=(0, 0), zoom=size[0] / 300).activate():
            scenes[1].draw_post_effects(refraction=0, ambient_light=0.5)
weapons = ThrusterList(0)
for name in particles.BY_NAME:
    weapons.emit((0, 0), name)
for name in beams.BY_NAME:
    weapons.add_beam((0, 0), (50, 50), name)
ship = arcade.SpriteSolidColor(30, 20)
weapons.flash(ship)
weapons.shatter(ship)
for side in (3, 5, 100, 700):  # the atlas grows
    weapons.emit((0, 0), ParticleStyle(texture=Image.new("RGBA", (side, side), "red")))
    weapons.update(0.02)
    draw(weapons)
growing_fleet = create_preset_scene()
for _ in range(8):  # each size moves the vertex streams in their buffer
    growing_fleet.add_many(np.zeros((len(growing_fleet), 2)), style="rocket")
    draw(growing_fleet)
print(first_count, count_cache_files())
"""


@linux_only
@pytest.mark.slow
@pytest.mark.parametrize(
    ("backend", "is_lazy"),
    [("arcade", False), ("moderngl", False), ("offscreen", True)],
)
def test_draws_after_first_compile_nothing_unless_lazy(window, tmp_path, backend, is_lazy):
    if "llvmpipe" not in window.ctx.info.RENDERER:
        pytest.skip("requires llvmpipe")
    environment = make_environment(
        ARCADE_HEADLESS="True", MESA_SHADER_CACHE_DIR=str(tmp_path), MESA_SHADER_CACHE_DISABLE="false"
    )
    result = run_python("-c", PROGRAM, backend, cwd=PROJECT_ROOT, env=environment)
    first_count, final_count = map(int, result.stdout.split()[-2:])
    assert final_count > 0
    assert (final_count > first_count) == is_lazy
