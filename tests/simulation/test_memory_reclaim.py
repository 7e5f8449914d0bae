"""After many thrusters or styles have been added and removed, a fleet costs no more than a new one."""

import numpy as np
import pytest

from tests.helpers.fleets import create_attached_ship, replace_style
from tests.helpers.images import assert_images_close
from tests.helpers.memory import get_current_bytes, get_peak_bytes, trace_memory
from tests.helpers.sprites import create_ship
from tests.helpers.stepping import DT, simulate_seconds, step_frames
from thruster_gl import Fleet, RemovedError, limits

pytestmark = pytest.mark.usefixtures("window")


def measure_update_allocation(fleet):
    """Return the peak bytes allocated by 6 updates. Their temporary arrays grow with the rows processed."""
    with trace_memory():
        step_frames(fleet, 6)
        return get_peak_bytes()


@pytest.mark.parametrize("survivor_index", [0, 1], ids=["first_row", "last_row"])
def test_update_skips_rows_of_100_000_removed_thrusters(arcade_renderer, survivor_index):
    row_count = 100_000
    ship, flames, first = create_attached_ship(heat=10)
    group = flames.add_many(position=np.zeros((row_count, 2)))
    thrusters = [first, flames.attach(ship, phase=0)]
    assert measure_update_allocation(flames) > row_count  # control: the measurement detects per-row work

    group.remove()
    thrusters[1 - survivor_index].remove()
    thrusters[survivor_index].heat = 60
    simulate_seconds(flames, 1)
    assert measure_update_allocation(flames) < row_count / 4
    assert len(flames.sparks) < 50

    _new_ship, new_flames, _ = create_attached_ship()
    simulate_seconds(new_flames, flames.time)
    new_flames.reset()
    flames.reset()
    expected = arcade_renderer.render_image(new_flames)
    assert_images_close(arcade_renderer.render_image(flames), expected, tolerance=0.05)


def test_removed_handles_raise_after_storage_is_reclaimed():
    fleet = Fleet(0)
    survivor = fleet.add(heat=5)
    group = fleet.add_many(position=np.zeros((20_000, 2)), style="rocket", trail="glow")
    handles = [group, group[-1], group[[5, 19_000]], group[-9:]]
    group[-1].thrusting = False  # so that one thruster is still spooling down when it is removed
    step_frames(fleet, 2)
    group.remove()
    simulate_seconds(fleet, 1)
    fleet.add_many(heat=np.arange(30), trail="glow")
    for handle in handles:
        handle.remove()
        assert not handle.alive
        with pytest.raises(RemovedError):
            handle.heat = 1
        with pytest.raises(RemovedError):
            _ = handle.heat
    simulate_seconds(fleet, 0.1)
    assert len(fleet) == 31
    assert survivor.heat == 5


@pytest.mark.slow
@pytest.mark.parametrize(
    ("round_count", "thrusters_per_round", "should_update"),
    [(1, 10_000, True), (100, 50, True), (100, 50, False)],
)
def test_detach_releases_memory(round_count, thrusters_per_round, should_update):
    _ship, flames, thruster = create_attached_ship()
    temporary_ship = create_ship()
    with trace_memory():
        for _ in range(round_count):
            for _ in range(thrusters_per_round):
                flames.attach(temporary_ship)
            if should_update:
                step_frames(flames, 2)
            flames.detach(temporary_ship)
        if should_update:
            simulate_seconds(flames, 1)
        retained_bytes = get_current_bytes()
    # An attached thruster takes about 1,500 bytes.
    assert retained_bytes < 50 * round_count * thrusters_per_round + 400_000
    assert len(flames) == 1
    assert thruster.heat == 60


@pytest.mark.slow
@pytest.mark.parametrize("dt", [DT, 0], ids=["running", "paused"])
def test_new_style_per_thruster_per_frame_stays_under_style_limit(arcade_renderer, dt):
    ship, flames, _ = create_attached_ship()
    thrusters = [flames.attach(ship) for _ in range(30)]
    for frame in range(limits.MAX_STYLES // 30 + 20):
        for index, thruster in enumerate(thrusters):
            reach = 1 + frame / 1000 + index / 100_000
            thruster.style = replace_style(spark_life=(3, 3), max_sparks=200, reach=reach)
        flames.update(dt)
    assert thrusters[7].style.reach == 1 + frame / 1000 + 7 / 100_000
    if dt > 0:
        assert len(flames.sparks) >= 2500
    else:
        assert len(flames.sparks) == 0
    assert arcade_renderer.render_image(flames)[..., :3].any()


@pytest.mark.slow
def test_styles_of_detached_thrusters_do_not_count_toward_limit():
    _ship, flames, thruster = create_attached_ship(style="ion")
    temporary_ship = create_ship()
    for index in range(limits.MAX_STYLES + 100):
        flames.detach(temporary_ship)
        flames.attach(temporary_ship, style=replace_style(reach=index / 1000))
    simulate_seconds(flames, 0.1)
    assert len(flames) == 2
    assert thruster.style.reach == 1.7
