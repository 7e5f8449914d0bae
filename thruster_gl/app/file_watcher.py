"""Polling watchers that detect when an editor saves a file. They need no window and no thread."""

import time
from collections.abc import Callable
from pathlib import Path

from thruster_gl.config.base import Style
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


class StyleWatcher[StyleT: Style](FileWatcher):
    """Reloads a style whenever its file changes.

    If the file is invalid at first, the constructor raises the error of `Style.load`.

    Attributes:
        style: The last valid style in the file.
        error: A one-line message that names the file while it is invalid, and None otherwise.
    """

    def __init__(
        self, path: Path, style_class: type[StyleT], clock: Callable[[], float] = time.monotonic
    ) -> None:
        super().__init__(path, clock)
        self.style = style_class.load(path)
        self.error: str | None = None

    def poll(self) -> bool:
        """Reload the style if the file changed, and return whether `style` changed."""
        if not super().poll():
            return False
        previous_style = self.style
        self.error = None
        try:
            self.style = type(previous_style).load(self.path)
        except OSError as error:
            self.error = f"{self.path}: {error.strerror}"
        except ValueError as error:
            self.error = str(error)
        return self.style != previous_style
