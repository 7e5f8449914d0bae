"""Atomic file replacement: a file is written completely or left unchanged."""

import errno
import os
import signal
import stat
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from secrets import token_hex
from typing import BinaryIO, NoReturn

_TERMINATION_SIGNALS = [
    number for number in signal.Signals if number.name in ("SIGTERM", "SIGHUP", "SIGQUIT", "SIGBREAK")
]
_WRITE_PERMISSION_BITS = stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH


@contextmanager
def write_atomically(path: Path) -> Iterator[BinaryIO]:
    """Open a temporary file that replaces `path` if the `with` block exits without an exception.

    An existing file keeps its mode and owner. If `path` is a symbolic link, its target is replaced.

    Args:
        path: The file to create or replace.

    Yields:
        The temporary file, open for binary writing.

    Raises:
        OSError: If the file cannot be written. The message names `path`. A read-only file is rejected
            before the block runs.
    """
    try:
        target = Path(os.path.realpath(path))
        target_stat = _stat_writable_file(target)
        temp_path = target.with_name(f".thruster-gl-{token_hex(6)}")
        with _raise_on_termination_signals(), ExitStack() as cleanup:
            cleanup.callback(temp_path.unlink, missing_ok=True)
            with temp_path.open("xb") as file:
                if target_stat is not None:
                    _copy_permissions(target_stat, temp_path)
                yield file
                file.flush()
                os.fsync(file.fileno())
            temp_path.replace(target)
    except OSError as error:
        raise OSError(f"cannot write {path}: {error.strerror or error}") from None


def _stat_writable_file(target: Path) -> os.stat_result | None:
    """Return the status of `target`, or None if it does not exist. Raise unless it is a writable file.

    `os.replace` needs write permission only on the parent directory, so the file's is checked here.
    """
    try:
        target_stat = target.stat()
    except FileNotFoundError:
        return None
    if not stat.S_ISREG(target_stat.st_mode):
        raise OSError(errno.EINVAL, "not a regular file")
    # `os.access` is always true for root, so the mode is checked too.
    if not (os.access(target, os.W_OK) and target_stat.st_mode & _WRITE_PERMISSION_BITS):
        raise OSError(errno.EACCES, "the file is read-only")
    return target_stat


def _copy_permissions(source_stat: os.stat_result, destination: Path) -> None:
    """Give `destination` the mode in `source_stat`, and its group and owner where that is permitted."""
    if hasattr(os, "chown"):
        with suppress(OSError):  # Any member of the group can set it. Only root can set the owner.
            os.chown(destination, -1, source_stat.st_gid)
            os.chown(destination, source_stat.st_uid, -1)
    if destination.stat().st_mode != source_stat.st_mode:  # On FAT all modes are equal and chmod fails.
        destination.chmod(stat.S_IMODE(source_stat.st_mode))


@contextmanager
def _raise_on_termination_signals() -> Iterator[None]:
    """Convert termination signals that have no handler to `SystemExit`, so that cleanup code runs."""

    def raise_system_exit(signal_number: int, frame: object) -> NoReturn:
        raise SystemExit(128 + signal_number)

    can_set_handlers = threading.current_thread() is threading.main_thread()
    with ExitStack() as cleanup:
        for signal_number in _TERMINATION_SIGNALS:
            if can_set_handlers and signal.getsignal(signal_number) == signal.SIG_DFL:
                signal.signal(signal_number, raise_system_exit)
                cleanup.callback(signal.signal, signal_number, signal.SIG_DFL)
        yield
