"""Portability: driver warnings, buffer usage, precision, multiple windows and third-party internals."""

import ctypes
from contextlib import contextmanager

import moderngl
import numpy as np
import pytest

from tests.helpers.gl_calls import get_device
from tests.helpers.images import assert_images_close
from tests.helpers.stepping import DT, simulate_seconds
from tests.helpers.subprocesses import PROJECT_ROOT, linux_only, make_environment, run_python
from thruster_gl import bursts, styles, trails
from thruster_gl.arcade import ThrusterList
from thruster_gl.arcade.gl_backend import gl
from thruster_gl.moderngl import Renderer


def create_all_effects(coordinate=0.0):
    """Return a `ThrusterList` with every flame, trail and burst preset near (`coordinate`, `coordinate`)."""
    flames = ThrusterList(0)
    start_positions = np.array([(-60, 40 * row - 80) for row in range(len(styles.BY_NAME))]) + coordinate
    group = flames.add_many(
        start_positions, style=[*styles.BY_NAME], trail=[*trails.BY_NAME, None, None], heat=60
    )
    for frame in range(30):
        group.position = start_positions + np.array([4 * frame, 0])
        flames.update(DT)
    for name in bursts.BY_NAME:
        flames.burst((coordinate + 100, coordinate), 30, name, direction=(1, 0))
    return simulate_seconds(flames, 0.1)


@contextmanager
def capture_performance_warnings():
    """Yield a list that receives the driver's performance debug messages when the block exits."""
    messages = []
    gl.glDebugMessageControl(gl.GL_DONT_CARE, gl.GL_DONT_CARE, gl.GL_DONT_CARE, 0, None, False)
    gl.glDebugMessageControl(gl.GL_DONT_CARE, gl.GL_DEBUG_TYPE_PERFORMANCE, gl.GL_DONT_CARE, 0, None, True)
    gl.glEnable(gl.GL_DEBUG_OUTPUT)
    try:
        yield messages
    finally:
        gl.glDisable(gl.GL_DEBUG_OUTPUT)
        text = ctypes.create_string_buffer(4096)
        message_type = gl.GLenum()
        while gl.glGetDebugMessageLog(1, len(text), None, message_type, None, None, None, text):
            messages.append(text.value)


@pytest.mark.parametrize("backend", ["arcade", "moderngl"])
def test_draw_causes_no_mesa_performance_warning(arcade_renderer, backend):
    if b"Mesa" not in ctypes.string_at(gl.glGetString(gl.GL_VERSION)):
        pytest.skip("requires Mesa")
    flames = create_all_effects()
    with arcade_renderer.capture_frame(), arcade_renderer.create_camera().activate():
        moderngl.init_context()  # `create_context` requires GLX once any other test has created a context
        draw = ThrusterList.draw if backend == "arcade" else Renderer(moderngl.get_context()).draw
        with capture_performance_warnings() as draw_warnings:
            for _ in range(20):
                flames.update(DT)
                draw(flames)
    assert draw_warnings == []

    # Control: Mesa does warn when a static buffer is rewritten.
    with capture_performance_warnings() as control_warnings:
        buffer = arcade_renderer.ctx.buffer(reserve=64, usage="static")
        for _ in range(20):
            buffer.write(bytes(64))
    assert control_warnings


def test_instance_buffers_have_stream_usage(arcade_renderer, monkeypatch):
    usages = set()
    buffer_data = get_device().gl.buffer_data

    def upload_and_record_usage(*arguments):
        buffer_data(*arguments)
        usage = gl.GLint()
        gl.glGetBufferParameteriv(gl.GL_ARRAY_BUFFER, gl.GL_BUFFER_USAGE, usage)
        usages.add(usage.value)

    monkeypatch.setattr(get_device().gl, "buffer_data", upload_and_record_usage)
    arcade_renderer.render_image(create_all_effects())
    assert usages == {gl.GL_STREAM_DRAW}


def test_effects_render_same_at_large_coordinates(renderer):
    coordinate = 1e7 + 0.37
    actual = renderer.render_image(create_all_effects(coordinate), (coordinate, coordinate))
    assert_images_close(actual, renderer.render_image(create_all_effects()), tolerance=0.1)


TWO_WINDOWS_PROGRAM = """
from tests.helpers.arcade_setup import arcade
import numpy as np
from thruster_gl.arcade import ThrusterList

flames = ThrusterList(0)
flames.add((60, 30), heat=50)
windows = [arcade.Window(120, 60, antialiasing=False) for _ in range(2)]
images = []
for window in windows * 2:
    window.switch_to()
    window.clear()
    flames.draw()
    images.append(np.frombuffer(window.ctx.screen.read(), np.uint8))
assert images[0].any()
assert all(np.array_equal(image, images[0]) for image in images)
print("finished")
"""


@linux_only
@pytest.mark.slow
def test_list_draws_in_two_open_windows(display):
    result = run_python("-c", TWO_WINDOWS_PROGRAM, cwd=PROJECT_ROOT, env=make_environment(display))
    assert result.stdout.endswith("finished\n")


@linux_only
def test_pyglet_gl_functions_unwrap_to_ctypes_functions(window):
    """If this fails, rendering is still correct but slower: see arcade/gl_backend.py."""
    functions = vars(get_device().gl).values()
    assert len(functions) > 10
    for function in functions:
        assert isinstance(function, ctypes._CFuncPtr)
        assert function.errcheck is None
