"""The package renders a flame after each kind of installation, and in a PyInstaller build."""

import shutil
import site
import sysconfig
import venv
from pathlib import Path

import pytest

from tests.helpers.subprocesses import PROJECT_ROOT, make_environment, run_command, run_python

pytestmark = pytest.mark.slow

OFFSCREEN_PROGRAM = """
import thruster_gl
from thruster_gl.headless import Offscreen
fleet = thruster_gl.Fleet(0)
fleet.add((60, 30))
with Offscreen((80, 60)) as offscreen:
    print(offscreen.render(fleet)[..., :3].max(), thruster_gl.__file__)
"""
WINDOW_PROGRAM = """
import arcade
from thruster_gl.arcade import ThrusterList
arcade.Window(80, 60, antialiasing=False).clear()
flames = ThrusterList(0)
flames.add((60, 30))
flames.draw()
print(arcade.get_image(components=3).getextrema()[0][1])
"""
OFFLINE_PIP_OPTIONS = ("--no-deps", "--no-build-isolation", "--no-index")


@pytest.fixture
def project_copy(tmp_path):
    """A copy of the checkout, so that builds write nothing to the original."""
    ignore = shutil.ignore_patterns(".*", "__pycache__", "*.egg-info", "build", "dist", "tests", "docs")
    return Path(shutil.copytree(PROJECT_ROOT, tmp_path / "project", ignore=ignore))


def isolate_dependencies(site_directory, link_directory):
    """Return a directory with the contents of `site_directory` except a regular install of this package.

    That install would shadow an editable one, and would supply any files that a wheel lacks.
    """
    if not (site_directory / "thruster_gl").exists():
        return site_directory
    link_directory.mkdir()
    for entry in site_directory.iterdir():
        if not entry.name.startswith("thruster_gl"):
            (link_directory / entry.name).symlink_to(entry, target_is_directory=entry.is_dir())
    return link_directory


def create_virtual_environment(directory):
    """Create an environment that can import this one's dependencies, and return its scripts directory.

    It does not inherit an editable install of this package, because it processes only its own .pth files.
    """
    venv.create(directory)
    paths = sysconfig.get_paths("venv", {"base": directory, "platbase": directory})
    dependency_directories = [
        isolate_dependencies(Path(site_directory), directory / f"dependencies_{index}")
        for index, site_directory in enumerate(site.getsitepackages())
    ]
    Path(paths["purelib"], "dependencies.pth").write_text("\n".join(map(str, dependency_directories)))
    return paths["scripts"]


def prepare_install_arguments(method, project_directory, build_directory):
    """Build a wheel or a git repository if `method` needs one, and return the arguments of `pip install`."""
    if method == "wheel":
        run_python("-m", "pip", "wheel", *OFFLINE_PIP_OPTIONS, project_directory, cwd=build_directory)
        return list(build_directory.glob("*.whl"))
    if method == "git":
        for arguments in ("init", "add .", "-c user.name=test -c user.email=test@localhost commit -m test"):
            run_command("git", *arguments.split(), cwd=project_directory)
        return [f"git+{project_directory.as_uri()}"]
    return ["--editable", project_directory]


@pytest.mark.parametrize("method", ["wheel", "git", "editable"])
def test_installed_package_renders_inside_and_outside_checkout(tmp_path, project_copy, method):
    environment_directory = tmp_path / "env"
    scripts_directory = create_virtual_environment(environment_directory)
    python = shutil.which("python", path=scripts_directory)
    arguments = prepare_install_arguments(method, project_copy, tmp_path)
    run_command(
        python, "-m", "pip", "install", "--ignore-installed", *OFFLINE_PIP_OPTIONS, *arguments, cwd=tmp_path
    )

    output = run_command(python, "-c", OFFSCREEN_PROGRAM, cwd=tmp_path).stdout
    max_brightness, module_path = output.strip().split(maxsplit=1)
    assert max_brightness == "255"
    assert Path(module_path).is_relative_to(project_copy if method == "editable" else environment_directory)
    assert Path(module_path).with_name("py.typed").exists()
    assert run_command(python, "-c", OFFSCREEN_PROGRAM, cwd=project_copy).stdout.startswith("255")
    assert "render" in run_command(shutil.which("thruster-gl", path=scripts_directory), "--help").stdout


def test_frozen_game_renders_from_other_working_directory(tmp_path, display):
    (tmp_path / "game.py").write_text(WINDOW_PROGRAM + OFFSCREEN_PROGRAM)
    environment = make_environment(display)
    build = run_python("-m", "PyInstaller", "game.py", cwd=tmp_path, env=environment, check=False)
    if "ERROR: Python shared library" in build.stderr:
        pytest.skip("PyInstaller requires a Python with a shared library")
    assert build.returncode == 0, build.stderr
    output = run_command(tmp_path / "dist/game/game", cwd="/", env=environment).stdout
    window_brightness, offscreen_brightness, module_path = output.split()
    assert window_brightness == "255"
    assert offscreen_brightness == "255"
    assert Path(module_path).is_relative_to(tmp_path)
