"""scripts/run.py, on a copy of the project. Virtual environments and compilers are real; pip is simulated."""

import ast
import re
import runpy
import shutil
import sys
import sysconfig
from types import SimpleNamespace

import pytest

from tests.helpers.subprocesses import PROJECT_ROOT, make_environment, posix_only, run_python

PREVIEW_REQUIREMENT = "arcade==4.0.0.dev8"


@pytest.fixture
def project_root(tmp_path):
    (tmp_path / "scripts").mkdir()
    for name in ("scripts/run.py", "pyproject.toml", ".python-version"):
        shutil.copy(PROJECT_ROOT / name, tmp_path / name)
    return tmp_path


@pytest.fixture
def installer(project_root):
    """The script's `install_project`, with a pip that records its arguments and runs `on_install`."""
    script = runpy.run_path(project_root / "scripts/run.py")["main"].__globals__
    installer = SimpleNamespace(
        install=lambda: script["install_project"](""),
        pip_calls=[],
        on_install=lambda arguments: 0,
        has_compiler=True,
        venv=script["VENV_DIRECTORY"],
        venv_python=script["VENV_PYTHON"],
    )

    def run_pip_install(*arguments):
        installer.pip_calls.append(arguments)
        return installer.on_install(arguments)

    script["run_pip_install"] = run_pip_install
    script["run_command"] = lambda *command: 0  # ensurepip
    script["can_compile_extensions"] = lambda python: installer.has_compiler
    return installer


def fail_to_build_arcade_3(arguments):
    return 1 if "--editable" in arguments and PREVIEW_REQUIREMENT not in arguments else 0


def fail_always(arguments):
    return 1


def interrupt(arguments):
    raise KeyboardInterrupt


def test_script_parses_on_python_3_9():
    tree = ast.parse((PROJECT_ROOT / "scripts/run.py").read_text(encoding="utf-8"), feature_version=(3, 9))
    assert ast.unparse(tree.body[1]) == "from __future__ import annotations"


@posix_only
@pytest.mark.parametrize("has_broken_shim", [False, True])
def test_old_python_gets_one_line(project_root, has_broken_shim):
    (project_root / ".python-version").write_text("3.99\n")
    (project_root / "pyproject.toml").write_text('requires-python = ">=3.99"\n')
    if has_broken_shim:  # as pyenv leaves for a version that is not selected
        (project_root / "python3.99").write_text("#!/bin/sh\nexit 127\n")
        (project_root / "python3.99").chmod(0o755)
    environment = make_environment(PATH=str(project_root))
    result = run_python(project_root / "scripts/run.py", "demo", env=environment, check=False)
    version = sysconfig.get_python_version()
    assert result.returncode == 1
    assert result.stderr == f"thruster_gl needs Python 3.99 or later, but this is Python {version}.\n"
    assert not (project_root / ".venv").exists()


def test_install_runs_pip_only_when_pyproject_changes(installer, project_root):
    installer.install()
    (installer.venv / "user_package").touch()
    installer.install()
    assert installer.pip_calls == [("--editable", str(project_root))]

    (project_root / "pyproject.toml").write_text("# changed")
    installer.install()
    assert len(installer.pip_calls) == 2
    assert (installer.venv / "user_package").exists()


def test_install_without_compiler_uses_arcade_preview(installer, capsys):
    installer.has_compiler = False
    installer.on_install = fail_to_build_arcade_3
    installer.install()
    assert PREVIEW_REQUIREMENT in installer.pip_calls[-1]
    assert "Installing the Arcade 4.0.0.dev8 preview instead" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("has_compiler", "on_install"),
    [(True, fail_to_build_arcade_3), (False, fail_always)],
    ids=["compiler_works", "index_unreachable"],
)
def test_install_reports_other_failures_without_fallback(installer, capsys, has_compiler, on_install):
    installer.has_compiler = has_compiler
    installer.on_install = on_install
    with pytest.raises(SystemExit, match="1"):
        installer.install()
    assert not any(PREVIEW_REQUIREMENT in arguments for arguments in installer.pip_calls)
    assert "preview" not in capsys.readouterr().out


def test_install_retries_failed_attempt_in_same_venv(installer):
    installer.on_install = fail_always
    with pytest.raises(SystemExit):
        installer.install()
    (installer.venv / "user_package").touch()
    installer.on_install = lambda arguments: 0
    installer.install()
    assert (installer.venv / "user_package").exists()
    assert (installer.venv / "installed").exists()


@pytest.mark.parametrize(
    ("on_install", "error"),
    [(lambda arguments: -9, SystemExit), (interrupt, KeyboardInterrupt)],
    ids=["killed", "ctrl_c"],
)
def test_install_recreates_venv_after_interrupted_attempt(installer, on_install, error):
    installer.on_install = on_install
    with pytest.raises(error):
        installer.install()
    (installer.venv / "partial_package").touch()
    installer.on_install = lambda arguments: 0
    installer.install()
    assert not (installer.venv / "partial_package").exists()
    assert (installer.venv / "installed").exists()


@posix_only
@pytest.mark.parametrize("interpreter", ["#!/bin/sh\necho 3.12\n", "#!/uninstalled/python\n"])
def test_install_recreates_venv_of_another_python(installer, interpreter):
    installer.install()
    installer.venv_python.unlink()
    installer.venv_python.write_text(interpreter)
    installer.venv_python.chmod(0o755)
    installer.install()
    assert len(installer.pip_calls) == 2
    assert installer.venv_python.samefile(sys.executable)


@posix_only
@pytest.mark.slow
@pytest.mark.parametrize(("compiler", "expected"), [("cc", True), ("false", False), ("uninstalled", False)])
def test_compiler_probe_builds_an_extension(monkeypatch, compiler, expected):
    if expected and not shutil.which(compiler):
        pytest.skip("requires a C compiler")
    monkeypatch.setenv("CC", compiler)
    script = runpy.run_path(PROJECT_ROOT / "scripts/run.py")
    assert script["can_compile_extensions"](sys.executable) is expected


def test_first_install_command_of_readme_needs_no_compiler():
    version = runpy.run_path(PROJECT_ROOT / "scripts/run.py")["ARCADE_PREVIEW_VERSION"]
    command = re.search(r"pip install.*", (PROJECT_ROOT / "README.md").read_text(encoding="utf-8"))[0]
    assert {"--prefer-binary", f"arcade=={version}"} <= set(command.split())
