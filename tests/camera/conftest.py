"""Fixtures that run a test once with each camera class."""

from functools import partial

import pytest

from tests.helpers.cameras import create_camera
from thruster_gl import Camera
from thruster_gl.arcade import ShakeCamera


@pytest.fixture(params=[Camera, ShakeCamera])
def make_camera(request, window):
    """`create_camera` with its camera class already bound."""
    return partial(create_camera, request.param)


@pytest.fixture
def camera(make_camera):
    """A 1280 x 720 camera at the origin, with default settings."""
    return make_camera()
