"""Measure memory allocation."""

import tracemalloc
from contextlib import contextmanager


@contextmanager
def trace_memory():
    """Trace allocations inside the block, so that `get_current_bytes` and `get_peak_bytes` work there."""
    tracemalloc.start()
    try:
        yield
    finally:
        tracemalloc.stop()


def get_current_bytes():
    return tracemalloc.get_traced_memory()[0]


def get_peak_bytes():
    return tracemalloc.get_traced_memory()[1]
