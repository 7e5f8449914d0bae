"""The manual's code runs, its links resolve, and its generated parts are current."""

import re
import shlex

import pytest

from scripts.make_reference import generate_pages
from tests.helpers.subprocesses import PROJECT_ROOT, make_environment, run_python
from thruster_gl import limits
from thruster_gl.app.cli import main

MANUAL_PAGES = [PROJECT_ROOT / "README.md", *sorted((PROJECT_ROOT / "docs").glob("*.md"))]
ALL_PAGES = [*MANUAL_PAGES, PROJECT_ROOT / "CHANGELOG.md", PROJECT_ROOT / "CONTRIBUTING.md"]

# `Window.run` would never return, so it is replaced by one frame.
PROGRAM_PREFIX = """
import pyglet; pyglet.options.audio = ("silent",)
import arcade
arcade.Window.run = lambda game: (game.on_key_press(0, 0), game.on_update(0.1), game.on_draw())
"""


def read_page(path):
    return (PROJECT_ROOT / path).read_text(encoding="utf-8")


def find_code_blocks(path, language):
    return re.findall(rf"^```{language}\n(.*?)^```", read_page(path), re.DOTALL | re.MULTILINE)


def find_render_commands(path):
    lines = "".join(find_code_blocks(path, "sh")).splitlines()
    return [shlex.split(line, comments=True)[1:] for line in lines if line.startswith("thruster-gl render")]


def save_toml_blocks(path, directory):
    """Write each TOML block of a page to the file that the preceding text names."""
    file_names = re.findall(r"as `(\S+\.toml)`:", read_page(path))
    for file_name, content in zip(file_names, find_code_blocks(path, "toml"), strict=True):
        (directory / file_name).write_text(content, encoding="utf-8")


def get_heading_anchors(path):
    """Return the anchors that GitHub generates for the headings of a page."""
    headings = re.findall(r"^#+ (.+)", read_page(path), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def parametrize_pages(paths):
    return pytest.mark.parametrize("path", paths, ids=lambda path: path.stem)


@pytest.mark.slow
@parametrize_pages([path for path in MANUAL_PAGES if find_code_blocks(path, "python")])
def test_python_blocks_run(display, tmp_path, path):
    save_toml_blocks(path, tmp_path)
    program = "\n".join([PROGRAM_PREFIX, *find_code_blocks(path, "python"), "print('finished')"])
    output = run_python("-c", program, cwd=tmp_path, env=make_environment(display)).stdout
    assert output.splitlines()[-1] == "finished"


@pytest.mark.slow
@pytest.mark.gpu
@parametrize_pages([path for path in MANUAL_PAGES if find_render_commands(path)])
def test_render_commands_write_their_output(tmp_path, monkeypatch, path):
    monkeypatch.chdir(tmp_path)
    save_toml_blocks(path, tmp_path)
    for arguments in find_render_commands(path):
        main(arguments)
        assert (tmp_path / arguments[1]).stat().st_size > 1000


@parametrize_pages(ALL_PAGES)
def test_relative_links_resolve(path):
    for link_path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", read_page(path)):
        target = path.parent / link_path if link_path else path
        assert target.exists()
        if anchor:
            assert anchor in get_heading_anchors(target)


def test_generated_pages_are_current():
    for path, expected in generate_pages().items():
        assert read_page(path) == expected, "run: python -m scripts.make_reference"


def test_limits_table_matches_limits_module():
    expected = {name: value for name, value in vars(limits).items() if name.startswith("MAX")}
    rows = re.findall(r"^\| `(MAX\w+)` \| ([\d,]+) ", read_page("docs/game.md"), re.MULTILINE)
    assert {name: int(value.replace(",", "")) for name, value in rows} == expected


def test_readme_program_is_the_minimal_example():
    (readme_program,) = find_code_blocks("README.md", "python")
    _, _, example_program = read_page("examples/minimal.py").split('"""')
    assert readme_program.split() == example_program.split()
