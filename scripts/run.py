"""Install what the project needs, then run the demo or the tests.

python3 scripts/run.py demo [arguments of the demo]
python3 scripts/run.py test [arguments of pytest]

Python packages go into .venv in the repository. The script uses the Python version that is named in
.python-version if that version is installed.
"""

# This file must run on Python 3.9, so that it can tell the user which version is required.
from __future__ import annotations

import os
import re
import shutil
import subprocess
import sys
import tempfile
import venv
from ctypes.util import find_library
from importlib.util import find_spec
from pathlib import Path

PROJECT_ROOT = Path(__file__).resolve().parent.parent
VENV_DIRECTORY = PROJECT_ROOT / ".venv"
VENV_PYTHON = VENV_DIRECTORY / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
INCOMPLETE_MARKER = VENV_DIRECTORY / "install-incomplete"
CURRENT_VERSION = f"{sys.version_info.major}.{sys.version_info.minor}"

# Arcade 3.3 pins pymunk 6.9, which has no wheel for Python 3.14. This version needs only wheels.
ARCADE_PREVIEW_VERSION = "4.0.0.dev8"

# Each library or program, and the Debian packages that provide it.
SYSTEM_LIBRARIES = {"EGL": "libegl1", "GL": "libgl1 libgl1-mesa-dri", "fontconfig": "libfontconfig1"}
TEST_PROGRAMS = {
    "Xvfb": "xvfb",
    "xauth": "xauth",  # for xvfb-run
    "xdotool": "xdotool",
    "glslangValidator": "glslang-tools",
    "git": "git",
    "objdump": "binutils",  # for PyInstaller
}

# An empty extension module, built as pip builds a dependency: with the same compiler and headers.
PROBE_SOURCE = "#include <Python.h>\nPyMODINIT_FUNC PyInit_probe(void) { return NULL; }\n"
PROBE_SETUP = "from setuptools import Extension, setup; setup(ext_modules=[Extension('probe', ['probe.c'])])"


def run_command(*command: object, cwd: Path | None = None) -> int:
    """Run `command` and return its exit status."""
    return subprocess.call([str(argument) for argument in command], cwd=cwd)


def run_pip_install(*arguments: object) -> int:
    return run_command(VENV_PYTHON, "-m", "pip", "install", "--disable-pip-version-check", *arguments)


def exit_on_failure(status: int) -> None:
    if status != 0:
        sys.exit(status)


def get_python_version(executable: Path | str) -> str | None:
    """Return the version of `executable`, such as "3.14", or None if it does not run."""
    command = [str(executable), "-c", "import sys; print('%d.%d' % sys.version_info[:2])"]
    try:
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip()
    except (OSError, subprocess.CalledProcessError):
        return None


def find_preferred_python() -> str | None:
    """Return the interpreter that .python-version names, if it works and is not the current version."""
    version = (PROJECT_ROOT / ".python-version").read_text().strip()
    executable = shutil.which(f"python{version}")
    if version != CURRENT_VERSION and executable and get_python_version(executable) == version:
        return executable
    return None


def check_python_version() -> None:
    """Exit if this interpreter is older than `requires-python` in pyproject.toml."""
    pyproject = (PROJECT_ROOT / "pyproject.toml").read_text(encoding="utf-8")
    major, minor = re.search(r'requires-python = ">=(\d+)\.(\d+)"', pyproject).groups()
    if sys.version_info < (int(major), int(minor)):
        sys.exit(f"thruster_gl needs Python {major}.{minor} or later, but this is Python {CURRENT_VERSION}.")


def install_system_packages(for_tests: bool) -> None:
    """Install the missing Debian packages; or, without apt-get or root, exit with the command to run."""
    missing = [packages for name, packages in SYSTEM_LIBRARIES.items() if not find_library(name)]
    if for_tests:
        missing += [packages for name, packages in TEST_PROGRAMS.items() if not shutil.which(name)]
    if not find_spec("ensurepip"):
        missing.append(f"python{CURRENT_VERSION}-venv")
    if not missing:
        return
    command = f"apt-get install -y --no-install-recommends {' '.join(missing)}"
    if os.geteuid() != 0 or not shutil.which("apt-get"):
        advice = "Install these packages, or your distribution's equivalents, and run this script again:"
        sys.exit(f"{advice}\n\n    sudo {command}")
    exit_on_failure(run_command("apt-get", "update"))
    exit_on_failure(run_command("env", "DEBIAN_FRONTEND=noninteractive", *command.split()))


def is_venv_reusable() -> bool:
    """Return whether .venv runs this version of Python, and has no unfinished installation."""
    return not INCOMPLETE_MARKER.exists() and get_python_version(VENV_PYTHON) == CURRENT_VERSION


def can_compile_extensions(python: Path | str) -> bool:
    """Return whether `python`, which must have setuptools, can build a C extension module."""
    with tempfile.TemporaryDirectory() as directory:
        Path(directory, "probe.c").write_text(PROBE_SOURCE)
        command = [str(python), "-c", PROBE_SETUP, "build_ext"]
        return subprocess.run(command, cwd=directory, capture_output=True).returncode == 0


def install_requirement(requirement: str) -> int:
    """Install `requirement`, with the Arcade preview if no compiler works. Return pip's exit status."""
    status = run_pip_install("--editable", requirement)
    if status <= 0:  # success, or a signal
        return status
    if run_pip_install("--quiet", "setuptools") != 0 or can_compile_extensions(VENV_PYTHON):
        return status  # the cause is not the compiler, and pip has reported it
    print(
        "\nArcade 3.3 needs a C compiler for its dependencies, and no working one was found.\n"
        f"Installing the Arcade {ARCADE_PREVIEW_VERSION} preview instead, which needs none.\n"
        f"To use Arcade 3.3, install a compiler and Python's headers, and delete {VENV_DIRECTORY}.\n",
        flush=True,
    )
    preview = f"arcade=={ARCADE_PREVIEW_VERSION}"
    return run_pip_install("--quiet", "--prefer-binary", "--editable", requirement, preview)


def install_project(extras: str) -> None:
    """Install the project with `extras`, such as "[test]", into .venv, unless it is up to date there."""
    stamp_path = VENV_DIRECTORY / f"installed{extras}"
    # An editable installation refers to the project by path, so it is outdated if the project has moved.
    stamp = os.fsencode(PROJECT_ROOT) + b"\n" + (PROJECT_ROOT / "pyproject.toml").read_bytes()
    if not is_venv_reusable():
        if VENV_DIRECTORY.exists():
            print(
                f"Recreating {VENV_DIRECTORY}: it is incomplete, or not Python {CURRENT_VERSION}.", flush=True
            )
        venv.create(VENV_DIRECTORY, clear=True, symlinks=os.name != "nt")
    elif stamp_path.exists() and stamp_path.read_bytes() == stamp:
        return
    INCOMPLETE_MARKER.touch()
    exit_on_failure(run_command(VENV_PYTHON, "-m", "ensurepip", "--default-pip"))
    status = install_requirement(f"{PROJECT_ROOT}{extras}")
    if status >= 0:  # pip ran to its end, so even a failure has left no partly installed package
        INCOMPLETE_MARKER.unlink()
    exit_on_failure(status)
    stamp_path.write_bytes(stamp)


def main(task: str = "", *arguments: str) -> int:
    """Set up the project and run `task`. Return the task's exit status."""
    if task not in ("demo", "test"):
        sys.exit(__doc__)
    if preferred_python := find_preferred_python():
        return run_command(preferred_python, __file__, task, *arguments)
    check_python_version()
    if sys.platform == "linux":
        install_system_packages(for_tests=task == "test")
    if task == "demo":
        install_project("")
        return run_command(VENV_PYTHON, PROJECT_ROOT / "demo.py", *arguments)
    install_project("[test]")
    # Each worker needs about 1 GB of memory, so their number is limited.
    parallel_options = "--numprocesses=auto", "--maxprocesses=4", "--dist=worksteal"
    return run_command(VENV_PYTHON, "-m", "pytest", *parallel_options, *arguments, cwd=PROJECT_ROOT)


if __name__ == "__main__":
    try:
        sys.exit(main(*sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)  # the shell's status for Ctrl+C
