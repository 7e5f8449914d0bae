"""A flame without Arcade: a pyglet window, drawn with moderngl. Press any key to shake the screen.

python examples/pyglet_moderngl.py
"""

import math

import moderngl
import pyglet

from thruster_gl import Camera, Fleet, shakes, styles
from thruster_gl.moderngl import Renderer

ORBIT_RADIUS = 220

window = pyglet.window.Window(1280, 720, "pyglet and moderngl", resizable=True)
ctx = moderngl.create_context()
renderer = Renderer(ctx)
camera = Camera()
fleet = Fleet()
engine = fleet.add(radius=40, heat=50, style=styles.ROCKET)


def update(dt):
    x = ORBIT_RADIUS * math.cos(fleet.time)
    y = ORBIT_RADIUS * math.sin(fleet.time)
    engine.position = (x, y)
    engine.velocity = (-y, x)
    engine.heading = fleet.time + math.pi / 2
    fleet.update(dt)
    camera.update(dt)


@window.event
def on_key_press(symbol, modifiers):
    camera.shake(*shakes.BOSS_DEATH)


@window.event
def on_draw():
    ctx.viewport = (0, 0, *window.get_framebuffer_size())  # moderngl does not detect a window resize
    ctx.clear()
    renderer.draw(fleet, camera)


pyglet.clock.schedule_interval(update, 1 / 60)
pyglet.app.run()
