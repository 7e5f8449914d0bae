"""Beams between points: their handles, lifetimes, sparks and limits."""

import copy
import math
from dataclasses import replace

import numpy as np
import pytest
from pytest import approx

from tests.helpers.stepping import DT, simulate_seconds, step_frames
from thruster_gl import Fleet, RemovedError, beams

ATTRIBUTE_NAMES = ("source", "target", "width", "color", "firing", "start_position", "end_position")


def read_attributes(beam):
    return {name: getattr(beam, name) for name in ATTRIBUTE_NAMES}


def test_attributes_read_back_without_update():
    beam = Fleet().add_beam(
        (1, 2), (30, 40), "Plasma", 5, offset=(1, 1), target_offset=(0, -8), color="#ff8000"
    )
    expected = [(1, 2), (30, 40), 5, (255, 128, 0), True, (2, 3), (30, 32)]
    assert list(read_attributes(beam).values()) == expected
    expected = [(5, 6), (70, 80), 2, None, False, (6, 7), (70, 72)]
    for name, value in zip(ATTRIBUTE_NAMES[:-2], expected, strict=False):
        setattr(beam, name, value)
    assert list(read_attributes(beam).values()) == expected
    with pytest.raises(AttributeError):
        beam.end_position = (0, 0)
    with pytest.raises(AttributeError):
        beam.fireing = True


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("source", (math.nan, 0)),
        ("target", None),
        ("target", [(0, 0), (1, 1)]),
        ("style", "lazer"),
        ("width", -1),
        ("offset", (1, 2, 3)),
        ("target_offset", (math.inf, 0)),
        ("color", "red"),
        ("duration", -1),
    ],
)
def test_invalid_value_names_parameter_and_changes_nothing(name, value):
    fleet = Fleet()
    with pytest.raises(ValueError, match=f"^{name} must be"):
        fleet.add_beam(**{"source": (0, 0), "target": (9, 0), name: value})
    assert step_frames(fleet, 20).particle_count == 0
    if name in ATTRIBUTE_NAMES:
        beam = fleet.add_beam((0, 0), (9, 0))
        expected = read_attributes(beam)
        with pytest.raises(ValueError, match=f"^{name} must be"):
            setattr(beam, name, value)
        assert read_attributes(beam) == expected


@pytest.mark.parametrize("name", ATTRIBUTE_NAMES)
def test_removed_beam_raises_on_access(name):
    beam = Fleet().add_beam((0, 0), (9, 0))
    value = getattr(beam, name)
    beam.remove()
    beam.remove()
    assert not beam.alive
    with pytest.raises(RemovedError, match=f"cannot access {name}"):
        getattr(beam, name)
    if not name.endswith("position"):
        with pytest.raises(RemovedError, match=f"cannot access {name}"):
            setattr(beam, name, value)


def test_handles_stay_valid_while_other_beams_are_added_and_removed():
    rng = np.random.default_rng(0)
    fleet = Fleet()
    live_beams = {}
    for frame_index in range(120):
        for _ in range(rng.integers(4)):
            x = rng.random()
            frame_count = rng.choice([math.inf, 1, 7, 30])
            style = replace(beams.LASER, light=x)
            beam = fleet.add_beam(
                (x, 0), (x, 9), style, duration=None if frame_count > 30 else frame_count * DT
            )
            live_beams[x] = (beam, frame_index + frame_count)
        fleet.update(DT)
        for x, (beam, end_frame) in list(live_beams.items()):
            assert beam.alive == (frame_index + 1 < end_frame)
            if beam.alive:
                assert (beam.start_position, beam.end_position) == ((x, 0), (x, 9))
            if not beam.alive or rng.random() < 0.03:
                live_beams.pop(x)[0].remove()
    assert len(live_beams) > 10


def test_duration_runs_on_game_time():
    fleet = Fleet()
    beam = fleet.add_beam((0, 0), (9, 0), duration=0.3)
    fleet.update(0, wall_dt=5)
    step_frames(fleet, 17)
    assert beam.alive
    fleet.update(DT)
    assert not beam.alive


def test_reset_removes_timed_beams_and_clear_removes_all():
    fleet = Fleet()
    timed_beam = fleet.add_beam((0, 0), (9, 0), duration=9)
    beam = fleet.add_beam((0, 0), (9, 0))
    step_frames(fleet, 20).reset()
    assert (timed_beam.alive, beam.alive, fleet.particle_count) == (False, True, 0)
    fleet.clear()
    assert not beam.alive


def test_shift_moves_points():
    fleet = Fleet()
    beam = fleet.add_beam((1, 2), (30, 40))
    fleet.shift((100, -100))
    assert (beam.source, beam.start_position, beam.end_position) == ((101, -98), (101, -98), (130, -60))


@pytest.mark.parametrize("beam_count", [1, 12])
@pytest.mark.parametrize(
    ("source", "target", "expected_end"),
    [((0, 40), (90, -20), (45, 10)), ((0, 40), (90, 20), (90, 20)), ((0, 0), (90, -20), (90, -20))],
)
def test_beam_ends_on_collision_plane(beam_count, source, target, expected_end):
    fleet = Fleet()
    fleet.collision_plane = ((0, 10), (0, 1))
    handles = [fleet.add_beam(source, target) for _ in range(beam_count)]
    assert handles[-1].end_position == approx(expected_end)


@pytest.mark.parametrize("beam_count", [1, 12])
def test_spark_count_is_independent_of_frame_rate(beam_count):
    counts = []
    for frame_rate in (30, 60, 144):
        fleet = Fleet(0)
        for index in range(beam_count):
            fleet.add_beam((0, 0), (90, 0), replace(beams.LASER, spark_rate=600, fade_in=0, light=index % 2))
        counts.append(simulate_seconds(fleet, 1 / 6, 1 / frame_rate).particle_count)
        assert len(fleet.sparks) == 0
    assert counts == approx([100 * beam_count] * 3, abs=beam_count)


def test_long_time_step_emits_few_sparks():
    fleet = Fleet(0)
    fleet.add_beam((0, 0), (90, 0))
    steady_count = simulate_seconds(fleet, 2).particle_count
    fleet.update(60)
    assert fleet.particle_count < 1.5 * steady_count


@pytest.mark.parametrize(("name", "value"), [("firing", False), ("width", 0), ("source", (0, -9))])
def test_beam_without_visible_impact_emits_no_sparks(name, value):
    fleet = Fleet(0)
    fleet.collision_plane = ((0, 0), (0, 1))
    beam = fleet.add_beam((0, 50), (90, -5))
    assert simulate_seconds(fleet, 0.3).particle_count > 0
    setattr(beam, name, value)
    assert simulate_seconds(fleet, 1.2).particle_count == 0
    assert beam.alive


def test_beam_limit_is_enforced(monkeypatch):
    monkeypatch.setattr("thruster_gl.simulation.beam_pool.MAX_BEAMS", 3)
    fleet = Fleet()
    handles = [fleet.add_beam((0, 0), (9, 0)) for _ in range(3)]
    with pytest.raises(ValueError, match=r"would be 4, which exceeds limits\.MAX_BEAMS"):
        fleet.add_beam((0, 0), (9, 0))
    handles[0].remove()
    assert fleet.add_beam((0, 0), (9, 0)).alive


def test_copied_fleet_has_independent_beams():
    fleet = Fleet()
    beam = fleet.add_beam((0, 0), (9, 0))
    copied_fleet, copied_beam = copy.deepcopy((fleet, beam))
    copied_beam.target = (5, 5)
    copied_fleet.update(DT)
    assert (beam.end_position, copied_beam.end_position) == ((9, 0), (5, 5))
