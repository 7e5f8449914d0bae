"""The benchmarks run to their last row, and their baselines draw the same flames. No test judges a time."""

import re

import arcade
import numpy as np
import pytest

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


@linux_only
@pytest.mark.slow
@pytest.mark.parametrize(
    ("command", "last_row_start"),
    [
        ("flames --ships 20 --cases heat", "| 20 | `attach`, heat written |"),
        ("survey --ships 2 --tables interfaces ratios", "| sprites in no list / in a `SpriteList` |"),
        ("effects --ships 2 --cases attach --explosions 3", "| 3 |"),
        ("attach_all --ships 2", "| 2 | 1 |"),
        ("soak --frames 100", "| rasterized |"),
        ("battle --rockets 2 --explosions 1 --frames 3", "| battle |"),
        ("battle --post-effects --rockets 2 --explosions 1 --frames 2", "| 1,000 ships |"),
        (
            "flight --ships 2 --rounds 1",
            "| A delayed explosion on the sprite, once a second | immediate, at a point | 2 |",
        ),
    ],
    ids=["flames", "survey", "effects", "attach_all", "soak", "battle", "post_effects", "flight"],
)
def test_benchmark_prints_last_row(command, last_row_start):
    # A soak this short has not reached its steady memory use, so the exit status is not checked.
    result = run_python("-m", *f"benchmarks.{command}".split(), cwd=PROJECT_ROOT, check=False)
    assert "Traceback" not in result.stderr
    last_row = re.findall(r"^\|.*", result.stdout, re.MULTILINE)[-1]
    assert re.match(rf"{re.escape(last_row_start)} \d+\.\d+ \|", last_row)


@pytest.mark.parametrize("baseline_class", [PooledFlames, EmitterFlames])
def test_flame_baseline_matches_library(window, baseline_class):
    expected = render_workload(window, create_attach_workload(30))
    actual = render_workload(window, create_baseline_workload(baseline_class, 30, writes_heat=False))
    # The sparks are random, so the two images can only agree approximately.
    assert sum_brightness(actual) == pytest.approx(sum_brightness(expected), rel=0.15)
    expected_mask = get_lit_mask(expected)
    assert (get_lit_mask(actual) & expected_mask).sum() > 0.75 * expected_mask.sum()
