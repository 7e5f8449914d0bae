"""The interactive demo. Without a display it records a scripted tour instead."""

import os
import sys
from collections.abc import Sequence
from contextlib import redirect_stdout
from pathlib import Path

import pyglet

from thruster_gl.app.export import ANIMATION_SUFFIXES, validate_output_path
from thruster_gl.app.file_watcher import WatchedAsset
from thruster_gl.config.base import Style
from thruster_gl.render.opengl import CONTEXT_ERROR_HINT

_DEFAULT_RECORDING_PATH = Path("thruster_gl_tour.webp")
_WINDOW_SIZE = (1280, 720)
_RECORDING_SIZE = (960, 540)


def launch_demo(sources: Sequence[Style | WatchedAsset[Style]], recording_path: Path | None = None) -> None:
    """Run the demo until its window closes, or record the tour.

    Args:
        sources: Styles, or watchers of style files, that replace the scenes' own. At most one of each kind.
        recording_path: A `.gif` or `.webp` file for the tour. None opens a window if there is a display.
    """
    has_no_display = sys.platform == "linux" and not os.environ.get("DISPLAY")
    if recording_path is None and (has_no_display or os.environ.get("ARCADE_HEADLESS")):
        print("There is no display, so the demo records a tour.", file=sys.stderr)
        recording_path = _DEFAULT_RECORDING_PATH
    if recording_path:
        validate_output_path(recording_path, ANIMATION_SUFFIXES)
        if sys.platform == "linux":
            os.environ["ARCADE_HEADLESS"] = "True"
    pyglet.options.audio = ("silent",)

    try:
        # Importing Arcade reads the settings above and can need OpenGL. pyglet 3 prints to standard
        # output, which is reserved for the path of the recording.
        with redirect_stdout(sys.stderr):
            from thruster_gl.app.demo.recorder import record_tour
            from thruster_gl.app.demo.window import DemoWindow

            size = _RECORDING_SIZE if recording_path else _WINDOW_SIZE
            window = DemoWindow(sources, size, visible=not recording_path)
    except Exception as error:  # pyglet's exceptions have no common base class.
        hint = CONTEXT_ERROR_HINT
        if not recording_path:
            hint = f"pass --record {_DEFAULT_RECORDING_PATH} to run without a display, or {hint}"
        raise RuntimeError(f"cannot open a window ({error}): {hint}") from None

    if recording_path:
        record_tour(window, recording_path)
        print(recording_path)
    else:
        window.run()
