"""Atomic file replacement."""

import os
import signal
import stat
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.helpers.subprocesses import posix_only
from thruster_gl.app.atomic_write import write_atomically


@pytest.fixture
def target_path(tmp_path):
    """An existing file. The teardown fails if a temporary file is left in its directory."""
    path = tmp_path / "target"
    path.write_text("old")
    yield path
    assert {child.name for child in tmp_path.iterdir()} <= {"target", "link"}


def write_new_content(path):
    with write_atomically(path) as file:
        file.write(b"new")


@pytest.mark.parametrize("error_class", [ValueError, OSError, KeyboardInterrupt])
def test_write_keeps_target_on_exception(target_path, error_class):
    with pytest.raises(error_class), write_atomically(target_path) as file:
        file.write(b"partial")
        raise error_class
    assert target_path.read_text() == "old"


@posix_only
@pytest.mark.parametrize("mode", [0o600, 0o664, 0o755], ids=oct)
def test_temp_file_inherits_target_mode(target_path, mode):
    target_path.chmod(mode)
    with write_atomically(target_path) as file:
        assert stat.S_IMODE(os.fstat(file.fileno()).st_mode) == mode
        file.write(b"new")
    assert target_path.read_text() == "new"
    assert stat.S_IMODE(target_path.stat().st_mode) == mode


def test_new_file_has_default_mode(target_path):
    default_mode = target_path.stat().st_mode
    target_path.unlink()
    write_new_content(target_path)
    assert target_path.read_text() == "new"
    assert target_path.stat().st_mode == default_mode


@posix_only
def test_write_preserves_ownership(target_path):
    """Root can assign any owner and group. Other users can assign one of their supplementary groups."""
    user_id = os.geteuid() or 1234
    group_ids = set(os.getgroups()) - {os.getegid()} if os.geteuid() else {5678}
    if not group_ids:
        pytest.skip("requires root or a supplementary group")
    group_id = min(group_ids)
    os.chown(target_path, user_id, group_id)
    write_new_content(target_path)
    assert target_path.stat().st_uid == user_id
    assert target_path.stat().st_gid == group_id


def test_write_rejects_read_only_target_before_block(target_path):
    target_path.chmod(0o444)
    with pytest.raises(OSError, match="target: the file is read-only"), write_atomically(target_path):
        pytest.fail("the block ran")
    assert target_path.read_text() == "old"


@posix_only
def test_write_follows_symlink(target_path):
    link_path = target_path.with_name("link")
    link_path.symlink_to(target_path.name)
    write_new_content(link_path)
    assert link_path.is_symlink()
    assert target_path.read_text() == "new"


def test_write_works_on_worker_thread(target_path):
    with ThreadPoolExecutor(1) as executor:
        executor.submit(write_new_content, target_path).result()
    assert target_path.read_text() == "new"


@pytest.mark.parametrize("handler", [signal.SIG_DFL, signal.SIG_IGN, print])
def test_write_restores_signal_handler(target_path, handler):
    original_handler = signal.signal(signal.SIGTERM, handler)
    write_new_content(target_path)
    assert signal.signal(signal.SIGTERM, original_handler) == handler
