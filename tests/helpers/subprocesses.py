"""Run programs in subprocesses, with the environment that a user would have."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

PROJECT_ROOT = Path(__file__).parent.parent.parent
DATA_DIRECTORY = PROJECT_ROOT / "tests" / "data"

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="requires Linux")
posix_only = pytest.mark.skipif(os.name != "posix", reason="requires POSIX")


def make_environment(display=None, **variables):
    """Return `os.environ` without the test run's own variables, plus `display` and `variables`."""
    excluded = ("DISPLAY", "ARCADE_HEADLESS", "PYTHONPATH", "PYTHONDONTWRITEBYTECODE")
    environment = {name: value for name, value in os.environ.items() if name not in excluded}
    if display:
        environment["DISPLAY"] = display
    return environment | variables


def run_command(*command, cwd=None, env=None, check=True):
    """Run `command` and return its `CompletedProcess`. With `check`, a nonzero exit status fails the test."""
    arguments = [str(argument) for argument in command]
    result = subprocess.run(
        arguments, cwd=cwd, env=env or make_environment(), capture_output=True, text=True, timeout=600
    )
    if check:
        assert result.returncode == 0, result.stdout + result.stderr
    return result


def run_python(*arguments, **options):
    """Run the current interpreter with `arguments`. The options are those of `run_command`."""
    return run_command(sys.executable, *arguments, **options)
