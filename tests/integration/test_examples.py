"""Every example runs in a real window."""

import numpy as np
import pytest
from PIL import Image

from tests.helpers.subprocesses import PROJECT_ROOT, make_environment, run_python

EXAMPLE_PATHS = sorted((PROJECT_ROOT / "examples").glob("*.py"))
DRIVER_PATH = PROJECT_ROOT / "tests/helpers/example_driver.py"
# tests/app/test_sprite_sheet.py runs the example that plays a sprite sheet.
OPENGL_EXAMPLE_PATHS = [path for path in EXAMPLE_PATHS if not path.stem.startswith("pygame")]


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


PYGAME_DRIVER = """
import runpy, sys, types, moderngl, pygame
from PIL import Image

def save_frame():
    frames.append(moderngl.get_context().screen.read())
    Image.frombytes("RGB", (800, 600), frames[-1]).save(f"{len(frames)}.png")
    if len(frames) > 1:
        pygame.event.post(pygame.Event(pygame.KEYDOWN if len(frames) == 2 else pygame.QUIT))

frames = []
pygame.display.flip = save_frame
pygame.Clock = lambda: types.SimpleNamespace(tick=lambda fps: 50)
runpy.run_path(sys.argv[1])
"""


@pytest.mark.slow
def test_pygame_example_draws_ship_between_layers(display, tmp_path):
    environment = make_environment(display, SDL_AUDIODRIVER="dummy")
    run_python(
        "-c", PYGAME_DRIVER, PROJECT_ROOT / "examples/pygame_renderer.py", cwd=tmp_path, env=environment
    )
    before_hit, after_hit = (np.array(Image.open(tmp_path / name))[300] for name in ("2.png", "3.png"))
    assert before_hit[470, 0] > 240  # The flame.
    assert before_hit[495, 0] < 220  # The hull, over the flame's base.
    assert before_hit[530, 0] < 200 < after_hit[530, 0]  # The hit, over the hull.
