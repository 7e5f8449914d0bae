"""Run a windowed program for 30 ticks with scripted keys, save its last frame, and print its spark count.

The clock is simulated, so the result does not depend on the machine's speed.

Usage: python example_driver.py PROGRAM.py OUTPUT.png
"""

import gc
import runpy
import sys
from functools import partial

import pyglet
from PIL import Image
from pyglet.window import key

from thruster_gl import Fleet

KEY_PRESSES_BY_TICK = {1: [key.UP], 15: [key.SPACE, key.A], 20: [key.RIGHT]}
LAST_TICK = 30

program_path, output_path = sys.argv[1:]
time = 0.0


def read_framebuffer(size):
    from thruster_gl.arcade.gl_backend import gl  # deferred, because a program may run without Arcade

    pixels = (gl.GLubyte * (4 * size[0] * size[1]))()
    gl.glReadPixels(0, 0, *size, gl.GL_RGBA, gl.GL_UNSIGNED_BYTE, pixels)
    return Image.frombytes("RGB", size, pixels, "raw", "RGBX", 0, -1)


def count_live_sparks():
    fleets = [instance for instance in gc.get_objects() if issubclass(type(instance), Fleet)]
    return sum(len(fleet.sparks) for fleet in fleets)


def run_ticks(*arguments, **options):
    """Replace the event loop. Arcade draws in each tick, but only the last frame is rasterized."""
    global time
    from thruster_gl.arcade.gl_backend import gl

    (window,) = pyglet.app.windows
    window.dispatch_events()
    window.flip = lambda: None
    window.dispatch_event = partial(pyglet.event.EventDispatcher.dispatch_event, window)  # Not queued.
    query = gl.GLuint()
    gl.glGenQueries(1, query)
    gl.glBeginQuery(gl.GL_SAMPLES_PASSED, query)
    gl.glEndQuery(gl.GL_SAMPLES_PASSED)
    gl.glBeginConditionalRender(query, gl.GL_QUERY_WAIT)
    for tick in range(LAST_TICK + 1):
        for symbol in KEY_PRESSES_BY_TICK.get(tick, []):
            window.dispatch_event("on_key_press", symbol, 0)
        time += 1.001 / 60
        pyglet.clock.tick()
    gl.glEndConditionalRender()
    window.dispatch_event("on_draw")
    read_framebuffer(window.get_framebuffer_size()).save(output_path, compress_level=0)
    print(count_live_sparks())


pyglet.options.audio = ("silent",)
pyglet.clock.get_default().time = lambda: time
pyglet.clock.get_default().next_ts = 0
pyglet.app.run = run_ticks
runpy.run_path(program_path, run_name="__main__")
