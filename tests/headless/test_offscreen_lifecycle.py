"""`Offscreen` with processes, threads, interpreter shutdown, EGL devices and other GL contexts."""

import ctypes
import sys
import textwrap
from concurrent.futures import ThreadPoolExecutor

import moderngl
import numpy as np
import pytest

from tests.helpers.fleets import create_single_flame
from tests.helpers.parameters import parametrize_named
from tests.helpers.subprocesses import linux_only, make_environment, run_python
from thruster_gl.headless import Offscreen

SCRIPT_PRELUDE = """
import atexit, multiprocessing, threading
from thruster_gl import Fleet

def create_offscreen():
    from thruster_gl.headless import Offscreen
    return Offscreen((80, 60))

def render_max_brightness(offscreen=None):
    fleet = Fleet(0)
    fleet.add((60, 30))
    return (offscreen or create_offscreen()).render(fleet)[..., :3].max()

def run_in_worker(start_method, function=render_max_brightness):
    with multiprocessing.get_context(start_method).Pool(1) as pool:
        try:
            return pool.apply_async(function).get(timeout=60)
        except RuntimeError as error:
            return error

if __name__ == "__main__":
"""


def run_script(directory, main_source, **variables):
    """Run `SCRIPT_PRELUDE` with `main_source` as its main block, and return the last line of its output."""
    path = directory / "main.py"
    path.write_text(SCRIPT_PRELUDE + textwrap.indent(textwrap.dedent(main_source), "    "))
    result = run_python(path, env=make_environment(**variables))
    assert "Traceback" not in result.stderr
    return result.stdout.splitlines()[-1]


@linux_only
@pytest.mark.slow
@parametrize_named(
    "main_source",
    {
        "after_offscreen": """
            render_max_brightness()
            print(run_in_worker("fork"))
        """,
        "inherited_offscreen": """
            inherited = create_offscreen()
            def render_inherited():
                return render_max_brightness(inherited)
            print(run_in_worker("fork", render_inherited))
        """,
    },
)
def test_fork_after_gl_initialization_raises_error_naming_spawn(tmp_path, main_source):
    assert '"spawn"' in run_script(tmp_path, main_source, ARCADE_HEADLESS="True")


@linux_only
def test_worker_forked_before_gl_initialization_renders(tmp_path):
    main_source = """
        import thruster_gl.headless
        print(run_in_worker("fork"))
    """
    assert run_script(tmp_path, main_source) == "255"


@pytest.mark.slow
def test_spawned_worker_renders(tmp_path):
    main_source = """
        render_max_brightness()
        print(run_in_worker("spawn"))
    """
    assert run_script(tmp_path, main_source) == "255"


def test_thread_renders_after_main_thread_exits(tmp_path):
    main_source = """
        existing = create_offscreen()
        def render_after_main_thread():
            threading.main_thread().join()
            print(render_max_brightness(existing), render_max_brightness())
        threading.Thread(target=render_after_main_thread).start()
    """
    assert run_script(tmp_path, main_source) == "255 255"


def test_atexit_handler_renders(tmp_path):
    main_source = """
        atexit.register(lambda: print(render_max_brightness(existing)))
        existing = create_offscreen()
    """
    assert run_script(tmp_path, main_source) == "255"


@pytest.mark.gpu
def test_offscreen_is_thread_safe():
    fleets = [create_single_flame(position=(20 * index, 30))[0] for index in range(1, 5)]
    with Offscreen((120, 60)) as offscreen, ThreadPoolExecutor(4) as executor:
        expected = [offscreen.render(fleet) for fleet in fleets]
        assert np.array_equal(list(executor.map(offscreen.render, fleets * 5)), expected * 5)


@pytest.mark.gpu
def test_context_is_entered_before_exit_and_release(monkeypatch):
    """On macOS, `__exit__` without `__enter__` restores an uninitialized context pointer."""
    calls = []

    def record_calls(method_name):
        method = getattr(moderngl.Context, method_name)

        def record_call(*arguments):
            calls.append(method_name)
            return method(*arguments)

        monkeypatch.setattr(moderngl.Context, method_name, record_call)

    expected_calls = ["__enter__", "__exit__", "release"]
    for method_name in expected_calls:
        record_calls(method_name)
    Offscreen((8, 8)).close()
    assert calls == expected_calls


@linux_only
@pytest.mark.gpu
def test_offscreen_skips_failing_egl_devices(monkeypatch):
    create_context = moderngl.create_context

    def create_context_with_two_failing_devices(device_index, **settings):
        return create_context(device_index=99 if device_index < 2 else device_index - 2, **settings)

    monkeypatch.setattr(moderngl, "create_context", create_context_with_two_failing_devices)
    flames, _ = create_single_flame(position=(60, 30))
    with Offscreen((80, 60)) as offscreen:
        assert offscreen.render(flames)[..., :3].max() == 255


@pytest.mark.gpu
def test_offscreen_preserves_moderngl_default_context(monkeypatch):
    hint = "moderngl no longer stores its default context in _store: see thruster_gl/headless/context.py"
    assert hasattr(getattr(moderngl, "_store", None), "default_context"), hint
    host_context = object()
    monkeypatch.setattr(moderngl._store, "default_context", host_context)
    assert moderngl.get_context() is host_context, hint
    with Offscreen((8, 8)):
        assert moderngl.get_context() is host_context
    assert moderngl.get_context() is host_context


@pytest.mark.gpu
@pytest.mark.skipif(sys.platform != "win32", reason="requires Windows")
def test_hidden_window_processes_messages():
    """A window that ignores messages blocks every program that broadcasts one. CI has no Windows runner."""
    user32 = ctypes.WinDLL("user32")
    user32.FindWindowW.restype = ctypes.c_void_p
    with Offscreen((8, 8)):
        window_handle = ctypes.c_void_p(user32.FindWindowW("glcontext", None))
        assert window_handle
        assert user32.SendMessageTimeoutW(window_handle, 0, None, None, 0, 10_000, None)
