"""Fixtures for GL contexts and the X display, the markers that they imply, and hypothesis settings."""

import os
import shutil
import subprocess
import sys

import pytest
from hypothesis import HealthCheck, settings

if sys.platform == "linux":
    os.environ.setdefault("ARCADE_HEADLESS", "True")  # set it to an empty string to use a real window

from tests.helpers.arcade_setup import arcade

# isort: split
from tests.helpers.renderers import ArcadeRenderer, ModernGLRenderer

# Every run tries the same examples, stores none, and never fails because the machine is slow.
settings.register_profile(
    "deterministic",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("deterministic")

MARKER_BY_FIXTURE = {"window": "gpu", "moderngl_renderer": "gpu", "renderer": "gpu", "display": "gui"}


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        for fixture_name, marker in MARKER_BY_FIXTURE.items():
            if fixture_name in item.fixturenames:
                item.add_marker(marker)


@pytest.fixture(scope="session")
def window():
    """The hidden Arcade window that all tests share."""
    window = arcade.Window(1280, 720, antialiasing=False, visible=False)
    # Arcade's atlas fails if a texture is garbage collected while an equal one is being added, as one left by
    # an earlier test can be. A strong set keeps every texture alive.
    window.ctx.default_atlas._textures = set(window.ctx.default_atlas._textures)
    yield window
    window.close()


@pytest.fixture
def arcade_renderer(window):
    """A renderer that draws through arcade.gl."""
    yield ArcadeRenderer(window.ctx)
    window.default_camera.use()
    window.ctx.gc()


@pytest.fixture(scope="session")
def moderngl_renderer():
    """A renderer that draws through moderngl."""
    renderer = ModernGLRenderer()
    yield renderer
    renderer.close()


@pytest.fixture(params=["arcade", "moderngl"])
def renderer(request):
    """Each of the two renderers in turn."""
    return request.getfixturevalue(f"{request.param}_renderer")


@pytest.fixture(scope="session")
def display():
    """The name of a virtual X display."""
    if not shutil.which("Xvfb"):
        pytest.skip("requires Xvfb")
    command = ["Xvfb", "-displayfd", "1", "-noreset", "-nolisten", "tcp", "-screen", "0", "1280x720x24"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        yield f":{int(server.stdout.readline())}"
        server.terminate()
