"""Polling watchers that detect when an editor saves a file. They need no window and no thread."""

import time
from collections.abc import Callable
from pathlib import Path

from thruster_gl.limits import MAX_STYLE_FILE_BYTES

POLL_INTERVAL = 0.25
"""Seconds between two reads of a watched file."""


def read_file_content(path: Path) -> bytes | None:
    """Return at most `MAX_STYLE_FILE_BYTES + 1` bytes of `path`, or None if it is not a readable file."""
    try:
        if not path.is_file():  # Opening a named pipe would block.
            return None
        with path.open("rb") as file:
            return file.read(MAX_STYLE_FILE_BYTES + 1)
    except OSError:
        return None


class FileWatcher:
    """Detects changes to the content of a file.

    It compares bytes, because two saves can have the same size and timestamp. A change is reported only
    when two consecutive reads are equal, so a partly written or briefly missing file is ignored.

    Args:
        path: The file to watch. It does not have to exist.
        clock: Returns the current time in seconds.
        read_content: Returns the bytes to compare, or None if the file is missing or unreadable.

    Attributes:
        content: The last stable content, or None if the file was missing or unreadable.
    """

    def __init__(
        self,
        path: Path,
        clock: Callable[[], float] = time.monotonic,
        read_content: Callable[[Path], bytes | None] = read_file_content,
    ) -> None:
        self.path = path
        self.content = read_content(path)
        self._read_content = read_content
        self._last_read_content = self.content
        self._clock = clock
        self._last_read_time = clock()

    def poll(self) -> bool:
        """Read the file if `POLL_INTERVAL` has elapsed, and return whether `content` changed."""
        if self._clock() - self._last_read_time < POLL_INTERVAL:
            return False
        self._last_read_time = self._clock()
        content = self._read_content(self.path)
        is_stable = content == self._last_read_content
        self._last_read_content = content
        if not is_stable or content == self.content:
            return False
        self.content = content
        return True


class WatchedAsset[ValueT](FileWatcher):
    """The last valid content of a file, reloaded when the file changes.

    Args:
        path: The file. It may be missing or invalid.
        load: Reads the file, or raises `OSError` or `ValueError`.
        clock: Returns the current time in seconds.
        read_content: As for `FileWatcher`.

    Attributes:
        value: The last result of `load`, or None if it has never succeeded.
        error: The reason why the last `load` failed, or None.
    """

    def __init__(
        self,
        path: Path,
        load: Callable[[Path], ValueT],
        clock: Callable[[], float] = time.monotonic,
        read_content: Callable[[Path], bytes | None] = read_file_content,
    ) -> None:
        super().__init__(path, clock, read_content)
        self.value: ValueT | None = None
        self._load = load
        self._reload_value()

    def poll(self) -> bool:
        """Reload the file if it has changed, and return whether `value` changed. Call this every frame."""
        previous_value = self.value
        if super().poll():
            self._reload_value()
        return self.value is not previous_value and self.value != previous_value

    def _reload_value(self) -> None:
        self.error: str | None = f"{self.path} is missing or unreadable"
        if self.content is not None:
            try:
                self.value = self._load(self.path)
                self.error = None
            except (OSError, ValueError) as error:
                self.error = str(error)
