"""Drive the studio on an X display with real mouse and key events."""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pytest
from PIL import ImageGrab

from tests.helpers.images import FAILURE_DIRECTORY
from tests.helpers.subprocesses import make_environment, run_command

PROBE_SCRIPT = Path(__file__).with_name("studio_probe.py")
TIMEOUT = 60
SETTLE_FRAME_COUNT = 2


class StudioDriver:
    """A studio process. Widgets are addressed by the names that studio_probe.py reports."""

    def __init__(self, display, working_directory, *arguments):
        self._display = display
        self._state_directory = tempfile.TemporaryDirectory()
        self._state_path = Path(self._state_directory.name, "state.json")
        self.process = subprocess.Popen(
            [sys.executable, "-P", PROBE_SCRIPT, self._state_path, *arguments],
            cwd=working_directory,
            env=make_environment(display),
            stderr=subprocess.PIPE,
            text=True,
        )

    def focus_window(self):
        """Wait for the window, and move it to the origin so that its coordinates are the screen's."""
        self.wait_until(lambda: self._state_path.exists() and self.read_state()["frame"] > 3)
        search = ("search", "--sync", "--onlyvisible", "--name", "thruster_gl studio")
        self.send_input(*search, "windowmove", 0, 0, "windowfocus", "--sync", "mousemove", 0, 0)

    def close(self):
        self.process.kill()
        self.process.communicate()
        self._state_directory.cleanup()

    def read_state(self):
        return json.loads(self._state_path.read_text())

    def has_widget(self, name):
        return name in self.read_state()["widgets"]

    def has_text(self, text):
        return any(text in line for line in self.read_state()["text"])

    def get_rectangle(self, name):
        """Wait for a widget, and return its (left, top, right, bottom)."""
        return self.wait_until(lambda: self.read_state()["widgets"].get(name))

    def get_point(self, name, fraction=0.5):
        """Return the point at `fraction` of a widget's width and half of its height."""
        left, top, right, bottom = self.get_rectangle(name)
        return np.array([left + (right - left) * fraction, (top + bottom) / 2])

    def capture_screen(self):
        """Turn rasterization on until the next input, and return the screen's pixels."""
        self._state_path.with_suffix(".capture").touch()
        self.wait_until(lambda: self.read_state()["is_rasterized"])
        return np.array(ImageGrab.grab(xdisplay=self._display), np.int16)

    def capture_preview(self):
        left, top, right, bottom = map(round, self.get_rectangle("image"))
        return self.capture_screen()[top:bottom, left:right]

    def wait_until(self, condition):
        """Return the first truthy result of `condition`. On timeout, save a screenshot and fail."""
        deadline = time.monotonic() + TIMEOUT
        while not (result := condition()):
            assert self.process.poll() is None, self.process.stderr.read()
            if time.monotonic() > deadline:
                FAILURE_DIRECTORY.mkdir(exist_ok=True)
                self._state_path.with_suffix(".capture").touch()
                time.sleep(1)
                ImageGrab.grab(xdisplay=self._display).save(path := FAILURE_DIRECTORY / "studio.png")
                pytest.fail(f"the condition was false for {TIMEOUT} s: see {path}")
            time.sleep(0.01)
        return result

    def send_input(self, *arguments):
        """Run xdotool, and wait until the studio has exited, or has drawn the result of all events."""
        self._state_path.with_suffix(".capture").unlink(missing_ok=True)
        run_command("xdotool", *arguments, env=make_environment(self._display))
        sent_frame = self.read_state()["frame"]

        def is_processed():
            state = self.read_state()
            return state["frame"] >= max(sent_frame, state["last_input_frame"]) + SETTLE_FRAME_COUNT

        self.wait_until(lambda: self.process.poll() == 0 or is_processed())

    def click(self, target):
        """Click on `target`, a widget name or a point."""
        self.send_input(*self._get_move_command(target), "click", "--delay", 0, 1)

    def drag(self, start, end):
        self.send_input(*self._get_move_command(start), "mousedown", 1)
        self.send_input(*self._get_move_command(end))
        self.send_input("mouseup", 1)

    def press_keys(self, *keys):
        for key in keys:
            self.send_input("key", key)

    def submit_text(self, text):
        """Type into a text input that has just been focused, and so is fully selected, and press Return."""
        self.send_input("type", "--delay", 1, "--", text + "\r")

    def select_option(self, combo_name, option):
        self.click(combo_name)
        self.click(option)

    def search_fields(self, text):
        self.click("search")
        self.submit_text(text)

    def _get_move_command(self, target):
        x, y = self.get_point(target) if isinstance(target, str) else target
        return "mousemove", round(x), round(y)
