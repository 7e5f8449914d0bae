"""Run a windowed program for 30 ticks with scripted keys, save its last frame, and print its spark count.

Usage: python example_driver.py PROGRAM.py OUTPUT.png
"""

import gc
import runpy
import sys

import pyglet
from PIL import Image
from pyglet.window import key

from thruster_gl import Fleet

KEY_PRESSES_BY_TICK = {1: [key.UP], 15: [key.SPACE, key.A], 20: [key.RIGHT]}
LAST_TICK = 30

program_path, output_path = sys.argv[1:]
tick_count = 0


def read_framebuffer(size):
    from thruster_gl.arcade.gl_backend import gl  # deferred, because a program may run without Arcade

    pixels = (gl.GLubyte * (4 * size[0] * size[1]))()
    gl.glReadPixels(0, 0, *size, gl.GL_RGBA, gl.GL_UNSIGNED_BYTE, pixels)
    return Image.frombytes("RGB", size, pixels, "raw", "RGBX", 0, -1)


def count_live_sparks():
    fleets = [instance for instance in gc.get_objects() if issubclass(type(instance), Fleet)]
    return sum(len(fleet.sparks) for fleet in fleets)


def on_tick(dt):
    global tick_count
    tick_count += 1
    (window,) = pyglet.app.windows
    for symbol in KEY_PRESSES_BY_TICK.get(tick_count, []):
        window.dispatch_event("on_key_press", symbol, 0)
    if tick_count == LAST_TICK:
        window.switch_to()
        pyglet.event.EventDispatcher.dispatch_event(window, "on_draw")  # bypasses the window's event queue
        read_framebuffer(window.get_framebuffer_size()).save(output_path)
        print(count_live_sparks())
        pyglet.app.exit()


pyglet.options.audio = ("silent",)
pyglet.clock.schedule_interval(on_tick, 1 / 60)
runpy.run_path(program_path, run_name="__main__")
