"""Reloading of style files."""

import os

import pytest

from tests.helpers.stepping import DT
from thruster_gl import FlameStyle
from thruster_gl.app.file_watcher import WatchedAsset


class WatcherDriver:
    """A style file, and a `WatchedAsset` of it whose clock advances only in `poll_for`."""

    def __init__(self, path):
        self.path = path
        self.time = 0.0
        path.write_text("reach = 1\n")
        self.watcher = WatchedAsset(path, FlameStyle.load, lambda: self.time)

    def set_content(self, text):
        """Write `text` to the file, or delete the file if `text` is None."""
        if text is None:
            self.path.unlink()
        else:
            self.path.write_text(text)

    def poll_for(self, seconds):
        """Poll once per frame, and return each new `reach` value and each new error message."""
        events = []
        for _ in range(round(seconds / DT)):
            self.time += DT
            previous_error = self.watcher.error
            if self.watcher.poll():
                events.append(self.watcher.value.reach)
            if self.watcher.error not in (None, previous_error):
                events.append(self.watcher.error)
        return events


@pytest.fixture
def driver(tmp_path):
    return WatcherDriver(tmp_path / "jet.toml")


def test_watcher_detects_save_with_same_size_and_timestamp(driver):
    old_stat = driver.path.stat()
    driver.set_content("reach = 2\n")
    os.utime(driver.path, ns=(old_stat.st_atime_ns, old_stat.st_mtime_ns))
    assert driver.poll_for(0.6) == [2]
    assert driver.poll_for(2) == []


@pytest.mark.parametrize("start_time", [0, 0.1, 0.2])
@pytest.mark.parametrize("transient_content", [None, "", "reach = 2", "reach ="])
def test_watcher_ignores_transient_content(driver, transient_content, start_time):
    driver.poll_for(start_time)
    driver.set_content(transient_content)
    assert driver.poll_for(0.2) == []
    temp_path = driver.path.with_suffix(".tmp")
    temp_path.write_text("reach = 2.5\n")
    temp_path.replace(driver.path)
    assert driver.poll_for(0.6) == [2.5]


@pytest.mark.parametrize(
    ("invalid_content", "expected_message"),
    [("raech = 2", "did you mean 'reach'"), (None, "missing or unreadable")],
)
def test_watcher_keeps_last_valid_style(driver, invalid_content, expected_message):
    driver.set_content(invalid_content)
    (error,) = driver.poll_for(0.6)
    assert expected_message in error
    assert "jet.toml" in error
    assert driver.watcher.value.reach == 1
    driver.set_content("reach = 1\n")
    assert driver.poll_for(0.6) == []
    assert driver.watcher.error is None
