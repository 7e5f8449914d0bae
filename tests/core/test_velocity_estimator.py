"""Velocity estimation and teleport detection, for steady motion, rest and teleports."""

import cmath
import math
from typing import NamedTuple

import numpy as np
import pytest
from pytest import approx

from thruster_gl.core.velocity_estimator import (
    MotionState,
    VelocityEstimatorTable,
    reset_estimate,
    update_estimate,
)


class Sample(NamedTuple):
    time: float
    velocity: complex
    is_teleport: bool


def sample_path(path, seconds, frame_rate=60, threshold=10, start=0.0):
    """Return the estimate in each frame after `start`, for a point that is at `path(time)`."""
    table, index, ops = VelocityEstimatorTable().get_batch(0)
    table.teleport_threshold[index] = threshold
    reset_estimate(table, index, path(0), 0j)
    samples = []
    for frame in range(1, round(seconds * frame_rate) + 1):
        time = frame / frame_rate
        update_estimate(table, index, complex(path(time)), 1 / frame_rate, time, 0j, ops)
        is_teleport = (
            table.motion_state[index] & MotionState.UNDECIDED and table.long_step_time[index] == time
        )
        samples.append(Sample(time, table.estimated_velocity[index], bool(is_teleport)))
    return [sample for sample in samples if sample.time > start]


def count_teleports(samples):
    return sum(sample.is_teleport for sample in samples)


@pytest.mark.parametrize("threshold", [1, 40])
@pytest.mark.parametrize("frame_rate", [30, 60, 144])
@pytest.mark.parametrize("packet_rate", [8, 10, 20])
def test_network_updates_give_steady_velocity(packet_rate, frame_rate, threshold):
    def get_position(time):
        return 300j * math.floor(time * packet_rate + 1e-9) / packet_rate

    samples = sample_path(get_position, 3, frame_rate, threshold, start=0.7)
    assert count_teleports(samples) == 0
    assert max(abs(sample.velocity - 300j) for sample in samples) < 75


@pytest.mark.parametrize("frame_rate", [30, 60, 144])
@pytest.mark.parametrize("lost_packets", [{12}, {12, 14, 17}, {12, 13}], ids=str)
def test_step_after_lost_packet_is_not_teleport(lost_packets, frame_rate):
    def get_position(time):
        return 30 * max(set(range(math.floor(time * 10 + 1e-9) + 1)) - lost_packets)

    samples = sample_path(get_position, 3, frame_rate, threshold=4, start=0.7)
    assert count_teleports(samples) == 0
    assert np.mean([sample.velocity for sample in samples]) == approx(300, rel=0.05)


@pytest.mark.parametrize("destination", [0, 600j, 5000])
@pytest.mark.parametrize("delay", [0.1, 0.25, 1])
def test_respawn_after_stop_is_teleport(delay, destination):
    samples = sample_path(
        lambda time: 600 * min(time, 1) if time < 1 + delay else destination, 2.5, threshold=20
    )
    assert count_teleports(samples) == 1


@pytest.mark.parametrize("threshold", [1, 40])
@pytest.mark.parametrize("jitter", [8, 1, 8j])
def test_jitter_at_one_position_is_rest(jitter, threshold):
    def get_position(time):
        return 480 * time if time < 1 else 480 + jitter * (round(time * 60) % 2)

    samples = sample_path(get_position, 3, threshold=threshold, start=1.49)
    assert max(abs(sample.velocity) for sample in samples) < 0.025 * 480


@pytest.mark.parametrize("frame_rate", [30, 60, 240])
@pytest.mark.parametrize("radius", [60, 100, 300])
def test_tight_turn_is_not_teleport(frame_rate, radius):
    samples = sample_path(
        lambda time: cmath.rect(radius, 3000 * time / radius), 2, frame_rate, start=2.5 / frame_rate
    )
    assert count_teleports(samples) == 0


@pytest.mark.parametrize("frame_rate", [30, 60, 240])
def test_bounce_is_not_teleport(frame_rate):
    assert count_teleports(sample_path(lambda time: abs(2000 * (time - 1)), 2, frame_rate, start=0.1)) == 0


@pytest.mark.parametrize("seed", range(10))
def test_only_screen_wraps_are_teleports(seed):
    rng = np.random.default_rng(seed)
    speed = rng.uniform(50, 3000)
    frame_rate = int(rng.choice([30, 60, 144]))
    for sample in sample_path(lambda time: speed * time % 600, 4, frame_rate, start=0.6):
        assert sample.is_teleport == (speed * sample.time % 600 < speed / frame_rate)
        assert sample.velocity == approx(speed, rel=0.02)


def test_teleports_with_motion_between_them_are_not_one_motion():
    def get_position(time):
        return 900 * time + 200 * (time > 1) + 200 * (time > 1.09)

    samples = sample_path(get_position, 2, threshold=20, start=0.7)
    assert count_teleports(samples) == 2
    assert max(abs(sample.velocity - 900) for sample in samples) < 5


def test_wraps_at_corner_in_consecutive_frames_are_teleports():
    def get_position(time):
        return complex((1100 + 180 * time) % 1280, (537 + 180 * time) % 720)

    samples = sample_path(get_position, 2, threshold=40, start=0.7)
    assert count_teleports(samples) == 2
    assert max(abs(sample.velocity - (180 + 180j)) for sample in samples) < 5


@pytest.mark.parametrize("packet_rate", [2, 4, 5])
def test_rare_updates_keep_velocity_bounded(packet_rate):
    samples = sample_path(
        lambda time: 300 * math.floor(time * packet_rate) / packet_rate, 5, threshold=1, start=2
    )
    assert np.mean([abs(sample.velocity) for sample in samples]) < 330


@pytest.mark.parametrize("corner_count", [2, 3, 4, 6])
def test_repeated_teleports_give_no_velocity(corner_count):
    samples = sample_path(lambda time: cmath.rect(400, math.tau * math.floor(time * 5) / corner_count), 3)
    assert {sample.velocity for sample in samples} == {0}
