"""Effects of all kinds start in a random order while the environment changes."""

import random

import numpy as np
import pytest

from tests.helpers.stepping import DT
from thruster_gl import Fleet, beams, bursts, particles


@pytest.mark.parametrize("seed", range(20))
def test_effects_stay_finite_and_end_in_any_order(seed):
    rng = random.Random(seed)
    fleet = Fleet(seed)
    actions = [
        lambda: fleet.emit((0, 50), rng.choice(list(particles.BY_NAME)), count=5),
        lambda: fleet.burst((0, 50), style=rng.choice(list(bursts.BY_NAME)), delay=rng.choice([0, 0.05])),
        lambda: fleet.add_beam((0, 50), (80, -10), rng.choice(list(beams.BY_NAME)), duration=0.2),
        lambda: setattr(fleet, "gravity", rng.choice([(0, 0), (0, -200)])),
        lambda: setattr(fleet, "wind_velocity", rng.choice([(0, 0), (40, 0)])),
        lambda: setattr(fleet, "collision_plane", rng.choice([None, ((0, 0), (0, 1))])),
        lambda: fleet.shift((3, 4)),
    ]
    for _ in range(30):
        rng.choice(actions)()
        fleet.update(rng.choice([0, DT, DT, 0.3]))
        assert np.isfinite(fleet.sparks.position).all()
    fleet.update(60)
    assert fleet.particle_count == 0
