"""Observe the GL calls that the library makes in the Arcade window. The calls still reach the driver."""

from collections import Counter
from contextlib import contextmanager

from thruster_gl.arcade.gl_backend import get_backend


def get_device():
    return get_backend().renderer.device


def _clear_recorded_commands():
    """Make the renderer record its commands again, since they hold the functions."""
    backend = get_backend()
    for draw_list in backend.renderer._draw_lists.values():
        draw_list._plans.clear()
    if passes := backend.post_processor._passes:
        passes._pyramid._get_blur_commands.cache_clear()


@contextmanager
def count_gl_calls():
    """Yield a `Counter` of calls, keyed by the attribute names of `GLFunctions`."""
    functions = vars(get_device().gl)
    originals = dict(functions)
    counts = Counter()

    def wrap_function(name):
        def call_function(*arguments):
            counts[name] += 1
            return originals[name](*arguments)

        return call_function

    functions.update({name: wrap_function(name) for name in originals})
    _clear_recorded_commands()
    try:
        yield counts
    finally:
        functions.update(originals)
        _clear_recorded_commands()
