"""The table of the objects that effects follow."""

import numpy as np
import pytest

from thruster_gl.simulation.targets import NO_TARGET, TargetTable


class Body:
    def __init__(self, x):
        self.position = (x, 0)


@pytest.mark.parametrize("seed", range(4))
def test_retained_rows_keep_their_sources_and_other_rows_are_reused(seed):
    rng = np.random.default_rng(seed)
    targets = TargetTable()
    bodies = {}
    for _ in range(30):
        for body in [Body(x) for x in rng.uniform(-9, 9, rng.integers(6)).tolist()]:
            row = targets.track_target(body)
            assert bodies.setdefault(row, body) is body
        bodies = {row: body for row, body in bodies.items() if rng.random() < 0.7}
        targets.retain_rows(np.array([*bodies, NO_TARGET]))
        targets.reclaim_storage()
        for body in bodies.values():
            body.position = (body.position[0], rng.random())
        targets.refresh_targets()
        assert set(np.flatnonzero(targets.is_alive)) == set(bodies)
        for row, body in bodies.items():
            assert targets.position[row] == complex(*body.position)
            assert targets.track_target(body) == row
    assert targets.row_count < 20


def test_collected_source_leaves_its_last_position_and_shifts():
    targets = TargetTable()
    row = targets.track_target(Body(5))
    targets.shift(2j)
    assert (targets.is_alive[row], targets.position[row]) == (False, 5 + 2j)
    assert targets.track_target(Body(7)) != row
