"""A standalone OpenGL context on a dedicated thread.

A thread has only one current context, so on the game's thread it would displace the window's context.
"""

import ctypes
import os
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import ExitStack, contextmanager, suppress
from queue import Empty, SimpleQueue
from typing import Any

import moderngl

from thruster_gl.render.opengl import CONTEXT_ERROR_HINT

type _Job = tuple[Callable[[], object], Future[Any]]

_MAX_EGL_DEVICE_COUNT = 17  # 16 GPUs and the software rasterizer
_default_context_lock = threading.Lock()
_driver_pid: int | None = None  # the process that created the first context

if sys.platform == "win32":
    from ctypes import wintypes

    _user32 = ctypes.WinDLL("user32")
    _PM_REMOVE = 1
    _MESSAGE_POLL_INTERVAL = 0.02  # seconds


class ContextThread:
    """A thread that owns a standalone context, `ctx`. Only functions that are passed to `call` may use it.

    This is not a `ThreadPoolExecutor`, because those reject work once the main script has ended.
    """

    def __init__(self) -> None:
        _check_driver_process()
        self._jobs: SimpleQueue[_Job | None] = SimpleQueue()
        self._is_stopped = False
        self._exit_stack = ExitStack()
        self._thread = threading.Thread(target=self._run_jobs, name="thruster_gl.Offscreen", daemon=True)
        self._thread.start()
        try:
            self.ctx = self.call(lambda: self._exit_stack.enter_context(_open_standalone_context()))
        except BaseException:
            self.close()
            raise

    def call[Result](self, function: Callable[[], Result]) -> Result:
        """Run `function` on the thread, and return its result or raise its exception."""
        _check_driver_process()
        if self._is_stopped or sys.is_finalizing():
            raise ValueError("this Offscreen is closed")
        future: Future[Result] = Future()
        self._jobs.put((function, future))
        if self._is_stopped and future.cancel():  # another thread closed it after the check above
            raise ValueError("this Offscreen is closed")
        return future.result()

    def stop(self) -> None:
        """Ask the thread to exit. This does not block, so a finalizer may call it on any thread."""
        self._is_stopped = True
        self._jobs.put(None)

    def close(self) -> None:
        """Stop the thread, and wait until it has freed the context."""
        self.stop()
        if not sys.is_finalizing():  # during finalization no other thread runs, so a join would block forever
            self._thread.join()

    def _run_jobs(self) -> None:
        with self._exit_stack:
            while self._run_next_job():
                pass

    def _run_next_job(self) -> bool:
        """Wait for a job and run it. Return False if the thread must exit.

        This is a separate method so that the idle thread holds no reference to its last job.
        """
        job = self._wait_for_job()
        if job is None:
            return False
        function, future = job
        if future.set_running_or_notify_cancel():
            try:
                future.set_result(function())
            except BaseException as error:
                future.set_exception(error)
        return True

    def _wait_for_job(self) -> _Job | None:
        if sys.platform == "win32":
            # Pump the messages of the context's hidden window, or a program that broadcasts one blocks.
            while True:
                _user32.PeekMessageW(ctypes.byref(wintypes.MSG()), None, 0, 0, _PM_REMOVE)
                with suppress(Empty):
                    return self._jobs.get(timeout=_MESSAGE_POLL_INTERVAL)
        return self._jobs.get()


@contextmanager
def _open_standalone_context() -> Iterator[moderngl.Context]:
    """Create a context that is current on the calling thread, and release it on exit."""
    store = moderngl._store  # type: ignore[attr-defined]  # noqa: SLF001
    with _default_context_lock:
        default_context = store.default_context
        ctx = _create_context()
        store.default_context = default_context  # which `moderngl.get_context()` returns to the game
    try:
        # EGL frees a context only after it is exited, and macOS can exit only a context that was entered.
        with ctx:
            yield ctx
    finally:
        ctx.release()


def _create_context() -> moderngl.Context:
    """Create a context on the first usable device. EGL also lists GPUs with no driver or no permission."""
    candidates: list[dict[str, Any]] = [{}]
    if sys.platform == "linux":
        candidates = [{"backend": "egl", "device_index": index} for index in range(_MAX_EGL_DEVICE_COUNT)]
    errors = []
    for settings in candidates:
        try:
            return moderngl.create_context(standalone=True, **settings)
        except Exception as error:  # glcontext raises plain Exceptions
            errors.append(error)
    raise RuntimeError(f"cannot create an OpenGL context ({errors[0]}): {CONTEXT_ERROR_HINT}")


def _check_driver_process() -> None:
    """Raise `RuntimeError` in a fork of the process that loaded the driver, whose threads it lacks."""
    global _driver_pid
    _driver_pid = _driver_pid or os.getpid()
    if _driver_pid != os.getpid():
        raise RuntimeError(
            "OpenGL cannot run in a process that was forked after OpenGL was initialized: "
            'start workers with multiprocessing.get_context("spawn")'
        )
