"""Observe the GL calls that the library makes in the Arcade window. The calls still reach the driver."""

from collections import Counter
from contextlib import contextmanager

from thruster_gl.arcade.gl_backend import get_backend


def get_device():
    return get_backend().renderer.device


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
    try:
        yield counts
    finally:
        functions.update(originals)
