"""Fixtures for the tests of the demo's scenes."""

import numpy as np
import pytest

from thruster_gl.app.demo.recorder import FrameCapture


@pytest.fixture
def capture_pixels(window):
    """A function that calls `draw` and returns the RGB pixels that it drew, top row first."""
    capture = FrameCapture(window)
    yield lambda draw: np.array(capture.capture_frame(draw), int)
    window.default_camera.use()
