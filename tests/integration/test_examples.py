"""Every example runs in a real window."""

import numpy as np
import pytest
from PIL import Image

from tests.helpers.subprocesses import PROJECT_ROOT, make_environment, run_python

EXAMPLE_PATHS = sorted((PROJECT_ROOT / "examples").glob("*.py"))
DRIVER_PATH = PROJECT_ROOT / "tests/helpers/example_driver.py"
# tests/app/test_sprite_sheet.py runs the pygame example.
OPENGL_EXAMPLE_PATHS = [path for path in EXAMPLE_PATHS if path.stem != "pygame_sprite_sheet"]


@pytest.mark.parametrize("example_path", EXAMPLE_PATHS, ids=lambda path: path.stem)
def test_example_states_its_command(example_path):
    assert f"python examples/{example_path.name}" in example_path.read_text(encoding="utf-8")


@pytest.mark.slow
@pytest.mark.parametrize("example_path", OPENGL_EXAMPLE_PATHS, ids=lambda path: path.stem)
def test_example_emits_sparks_and_draws(display, tmp_path, example_path):
    frame_path = tmp_path / "frame.png"
    result = run_python(DRIVER_PATH, example_path, frame_path, env=make_environment(display))
    spark_count = int(result.stdout)
    frame = np.array(Image.open(frame_path).convert("RGB"))
    assert spark_count > 0
    assert (frame.max(axis=2) > 100).sum() > 1000
