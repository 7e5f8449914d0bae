"""The demo as a subprocess: under real key events, and without a display."""

import subprocess
import sys
import time

import numpy as np
import pytest
from PIL import Image, ImageGrab, ImageSequence

from tests.helpers.subprocesses import PROJECT_ROOT, linux_only, make_environment, run_command, run_python
from thruster_gl.app.demo import flight, hud
from thruster_gl.app.demo.battle.entities import BLUE_TEAM
from thruster_gl.app.demo.recorder import TOUR_STEPS
from thruster_gl.app.demo.window import BACKGROUND_COLOR

pytestmark = [linux_only, pytest.mark.slow]

DEMO_PATH = PROJECT_ROOT / "demo.py"
RUN_DEMO_STATEMENT = f"import runpy; runpy.run_path({str(DEMO_PATH)!r})"
TIMEOUT = 60
RED, GREEN, BLUE = range(3)


class DemoProcess:
    """Runs the demo on an X display. On exit it kills the demo, and fails if that printed a traceback."""

    def __init__(self, display, *arguments):
        self.display = display
        command = [sys.executable, DEMO_PATH, *arguments]
        self.process = subprocess.Popen(command, env=make_environment(display), stderr=subprocess.PIPE)

    def __enter__(self):
        return self

    def __exit__(self, *exception_info):
        self.process.kill()
        assert b"Traceback" not in self.process.communicate()[1]

    def run_xdotool(self, *arguments):
        run_command("xdotool", *arguments, env=make_environment(self.display))

    def wait_until(self, condition):
        """Return the first screenshot for which `condition(screenshot)` is true."""
        deadline = time.monotonic() + TIMEOUT
        while not condition(screenshot := np.array(ImageGrab.grab(xdisplay=self.display), int)):
            assert self.process.poll() is None, "the demo exited"
            assert time.monotonic() < deadline, f"no screenshot met the condition within {TIMEOUT} seconds"
            time.sleep(0.03)
        return screenshot


def count_pixels(image, color):
    return (image == color).all(axis=2).sum()


def get_bar_fraction(image, bar_color):
    return count_pixels(image[:, : hud.PANEL_WIDTH], bar_color) / (hud.BAR_WIDTH * hud.BAR_HEIGHT)


def get_fire_mask(image):
    return (image[..., RED] > 90) & (image[..., RED] > 3 * image[..., BLUE])


def count_dominant_pixels(image, channel):
    """Return the number of pixels in which `channel` clearly exceeds the other two."""
    return (image[..., channel] > 60 + np.delete(image, channel, axis=2).max(axis=2)).sum()


def has_error_banner(image):
    """Return whether there is a banner with bright text on it."""
    rows, columns = (image == hud.ERROR_BANNER_COLOR).all(axis=2).nonzero()
    if len(rows) < 10_000:
        return False
    return image[rows.min() : rows.max(), columns.min() : columns.max()].min(axis=2).max() > 180


def get_key_name_mask(image, threshold=215):
    """Return a mask of the text in the HUD's column of key names."""
    return image[len(image) // 2 :, : hud.VALUE_COLUMN_X].min(axis=2) > threshold


def save_by_rename(path, text):
    """Write a temporary file and rename it to `path`, as many editors do."""
    path.with_suffix(".new").write_text(text)
    path.with_suffix(".new").replace(path)


def test_demo_responds_to_keys(display):
    world = np.s_[:-30, hud.PANEL_WIDTH :]
    with DemoProcess(display) as demo:
        demo.run_xdotool(
            "search", "--sync", "--name", "thruster_gl", "windowmove", 0, 0, "mousemove", 640, 20
        )
        demo.wait_until(lambda image: get_bar_fraction(image, BLUE_TEAM.color))  # It opens on the battle.
        demo.run_xdotool("key", "n")
        demo.wait_until(lambda image: np.median(image[..., BLUE]) > 190)
        demo.run_xdotool("key", "Tab")
        demo.wait_until(lambda image: get_bar_fraction(image, flight.HEAT_BAR_COLOR) > 0.5)  # The autopilot.
        demo.run_xdotool("key", "p")
        idle = demo.wait_until(lambda image: not get_bar_fraction(image, flight.HEAT_BAR_COLOR))

        demo.run_xdotool("keydown", "Up")
        overheated = demo.wait_until(
            lambda image: (
                get_bar_fraction(image, flight.OVERHEAT_BAR_COLOR) > 0.99
                and get_bar_fraction(image, flight.SHAKE_BAR_COLOR) > 0.02
            )
        )
        flame_pixels = np.argwhere(get_fire_mask(overheated[world]))
        hull_pixels = np.argwhere(overheated[world].min(axis=2) > 190)
        assert len(flame_pixels) > 2000 + get_fire_mask(idle[world]).sum()
        assert np.linalg.norm(flame_pixels.mean(axis=0) - np.median(hull_pixels, axis=0)) > 40

        demo.run_xdotool("keyup", "Up", "key", "t", "4")
        shaken = demo.wait_until(lambda image: get_bar_fraction(image, flight.SHAKE_BAR_COLOR) > 0.5)
        unmoved_text = get_key_name_mask(shaken) & get_key_name_mask(idle)
        assert unmoved_text.sum() > 0.95 * get_key_name_mask(idle).sum()  # A star can overlap a letter.

        demo.run_xdotool("key", "Tab")
        gallery = demo.wait_until(lambda image: tuple(image[-2, -100]) == hud.CURRENT_TAB_COLOR)
        demo.run_xdotool("key", "Tab")
        demo.wait_until(lambda image: get_fire_mask(image).sum() > 4 * get_fire_mask(gallery).sum())
        demo.run_xdotool("key", "Escape")
        assert demo.process.wait(30) == 0


@pytest.mark.parametrize(
    "template",
    [
        'base = "rocket"\nouter_colors = "{color}"\ncore_colors = "{color}"',
        'colors = "{color}"\nwidth = [2, 2]\ncore = 0',
        'colors = "{color}"\nflash = 0',
    ],
    ids=["flame", "trail", "burst"],
)
def test_demo_reloads_style_file_and_shows_errors(display, tmp_path, template):
    path = tmp_path / "custom.toml"
    save_by_rename(path, template.format(color="#00ff00"))
    with DemoProcess(display, "--style", path) as demo:
        demo.wait_until(lambda image: count_dominant_pixels(image, GREEN) > 500)
        save_by_rename(path, "color = invalid")
        demo.wait_until(lambda image: has_error_banner(image) and count_dominant_pixels(image, GREEN) > 500)
        save_by_rename(path, template.format(color="#0000ff"))
        demo.wait_until(
            lambda image: (
                not has_error_banner(image)
                and count_dominant_pixels(image, BLUE) > 1500
                and count_dominant_pixels(image, GREEN) < 150
            )
        )


def read_frames(path):
    with Image.open(path) as animation:
        return [np.array(frame.convert("RGB"), int) for frame in ImageSequence.Iterator(animation)]


def test_demo_records_tour_without_display(tmp_path):
    """To be quick, it stops the recording after two frames."""
    truncate_recording = (
        "from itertools import islice; from thruster_gl.app import export; write = export.write_frames; "
        "export.write_frames = lambda path, frames, *arguments: write(path, islice(frames, 2), *arguments)"
    )
    result = run_python("-c", f"{truncate_recording}; {RUN_DEMO_STATEMENT}", cwd=tmp_path)
    assert "no display" in result.stderr
    frame = read_frames(tmp_path / result.stdout.strip())[-1]
    # A 16-bit framebuffer cannot represent this color, which shows between the nebula's clouds.
    assert np.percentile(frame, 10, axis=(0, 1)).tolist() == pytest.approx(BACKGROUND_COLOR[:3], abs=2)
    assert get_key_name_mask(frame, threshold=180).sum() > 50


def test_tour_shows_every_scene(tmp_path):
    """It simulates the whole tour, but to be quick it draws one frame per second."""
    reduce_frame_rate = (
        "import pyglet; pyglet.options.audio = ('silent',); "
        "from thruster_gl.app.demo import recorder; recorder.TICKS_PER_FRAME = recorder.TICKS_PER_SECOND"
    )
    path = tmp_path / "tour.webp"
    program = f"{reduce_frame_rate}; {RUN_DEMO_STATEMENT}"
    run_python(
        "-c", program, "--style", "rocket", "--record", path, env=make_environment(ARCADE_HEADLESS="True")
    )
    frames = read_frames(path)
    assert len(frames) == np.ceil(sum(step.duration for step in TOUR_STEPS))
    night, day, flight_frame, gallery, swarm = (frames[second] for second in (2, 6, 14, 18, -1))

    assert get_fire_mask(flight_frame).sum() > 1000
    assert np.median(night) < 50
    assert get_fire_mask(night).sum() > 1000  # The red team.
    assert (night[..., BLUE] > night[..., RED] + 120).sum() > 500  # The blue team.
    assert np.median(day[..., BLUE]) > 190
    assert get_fire_mask(gallery).sum() > 250
    assert get_fire_mask(swarm).sum() > 4 * get_fire_mask(gallery).sum()


@pytest.mark.parametrize(
    ("environment", "expected_hint"),
    [
        (make_environment("invalid"), "pass --record"),
        (make_environment(__EGL_VENDOR_LIBRARY_FILENAMES="none.json"), "libegl1"),
    ],
    ids=["invalid display", "no EGL"],
)
def test_demo_reports_missing_gl(tmp_path, environment, expected_hint):
    result = run_python(DEMO_PATH, cwd=tmp_path, env=environment, check=False)
    assert result.returncode == 1
    assert "Traceback" not in result.stderr
    assert expected_hint in result.stderr.splitlines()[-1]
