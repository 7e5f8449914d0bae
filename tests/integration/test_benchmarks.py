"""The benchmarks run to their last row, and their baselines draw the same flames. No test judges a time."""

import importlib
import re
import sys

import arcade
import numpy as np
import pytest

from benchmarks import harness
from benchmarks.baselines.emitter_flames import EmitterFlames
from benchmarks.baselines.pooled_flames import PooledFlames
from benchmarks.flames import create_baseline_workload
from benchmarks.workloads import create_attach_workload
from tests.helpers.images import get_lit_mask, sum_brightness
from tests.helpers.subprocesses import PROJECT_ROOT, linux_only, run_python


def render_workload(window, workload):
    window.default_camera.use()
    for _ in range(20):
        window.clear()
        workload.prepare_frame()
        workload.run_frame()
    return np.array(arcade.get_image(components=3))


# Each command, and the start of its last row, which a time follows.
LAST_ROW_BY_COMMAND = {
    "attach_all --ships 2": "| 2 | 1 |",
    "battle --rockets 2 --explosions 1 --frames 2": "| battle |",
    "battle --post-effects --rockets 2 --explosions 1 --frames 1": "| 1,000 ships |",
    "beams --beams 2": "| 2 |",
    "camera": "ShakeCamera, all features",
    "effects --ships 2 --cases attach --explosions 3": "| 3 |",
    "flames --ships 20 --cases heat": "| 20 | `attach`, heat written |",
    "flight --ships 2": "| A delayed explosion on the sprite, once a second | immediate, at a point | 2 |",
    "game --ships 2 --rounds 1 --layers": "| 2 |",
    "particles --particles 20 --large 50": "| 50 |",
    "survey --ships 2 --tables interfaces ratios": "| sprites in no list / in a `SpriteList` |",
}


def assert_last_row_starts_with(output, expected):
    rows = [line for line in output.splitlines() if line.startswith(expected[0])]
    assert re.match(rf"{re.escape(expected)} +\d+\.\d+ ", rows[-1])


@pytest.mark.slow
@pytest.mark.parametrize("command", LAST_ROW_BY_COMMAND)
def test_benchmark_prints_last_row(window, monkeypatch, capsys, command):
    """It runs in this process with few frames, so an error or an exit status fails the test."""

    def measure_one_round(workloads, round_count, whole_frame=False):
        return harness.measure_frame_times(workloads, 1, whole_frame)

    name, *arguments = command.split()
    module = importlib.import_module(f"benchmarks.{name}")
    replacements = {"open_window": lambda: window, "measure_frame_times": measure_one_round, "FRAME_COUNT": 5}
    for attribute, value in replacements.items():
        monkeypatch.setattr(module, attribute, value, raising=False)
    monkeypatch.setattr(harness, "FRAMES_PER_ROUND", 2)
    monkeypatch.setattr(sys, "argv", [name, *arguments])
    window.default_camera.use()
    try:
        module.main()
    finally:
        window.default_camera.use()
    assert_last_row_starts_with(capsys.readouterr().out, LAST_ROW_BY_COMMAND[command])


@linux_only
@pytest.mark.slow
def test_soak_succeeds():
    """A soak this short has not reached its steady memory use, so it may grow more than a whole one."""
    result = run_python("-m", "benchmarks.soak", "--frames", 60, "--max-growth-mb", 30, cwd=PROJECT_ROOT)
    assert_last_row_starts_with(result.stdout, "| rasterized |")


def test_every_benchmark_is_tested():
    paths = (PROJECT_ROOT / "benchmarks").glob("*.py")
    expected = {path.stem for path in paths if "def main(" in path.read_text(encoding="utf-8")}
    assert {"soak", *(command.split()[0] for command in LAST_ROW_BY_COMMAND)} == expected


@pytest.mark.parametrize("baseline_class", [PooledFlames, EmitterFlames])
def test_flame_baseline_matches_library(window, baseline_class):
    expected = render_workload(window, create_attach_workload(30))
    actual = render_workload(window, create_baseline_workload(baseline_class, 30, writes_heat=False))
    # The sparks are random, so the two images can only agree approximately.
    assert sum_brightness(actual) == pytest.approx(sum_brightness(expected), rel=0.15)
    expected_mask = get_lit_mask(expected)
    assert (get_lit_mask(actual) & expected_mask).sum() > 0.75 * expected_mask.sum()
