"""Compare `update` + `draw` of textured particles under gravity with `arcade.particles`.

python -m benchmarks.particles [--particles 100 1000 10000] [--large 100000 300000 1000000]

The library and Arcade alternate frame by frame. The large counts are measured for the library alone.
"""

import argparse
import random
import tracemalloc
from itertools import count

import arcade
from arcade.math import rand_vec_spread_deg
from arcade.particles import EmitInterval, Emitter, FadeParticle

from benchmarks.harness import (
    DT,
    FRAMES_PER_ROUND,
    WINDOW_SIZE,
    Workload,
    describe_environment,
    format_milliseconds,
    measure_frame_times,
    open_window,
    print_table_header,
    print_table_row,
)
from thruster_gl import ParticleStyle
from thruster_gl.arcade import ThrusterList

TEXTURE = ":resources:images/items/star.png"
POSITION = (WINDOW_SIZE[0] / 2, WINDOW_SIZE[1] / 2)
LIFETIME = (0.5, 1.5)  # its mean is 1 second, so the rate equals the number of live particles
SPEED = 240.0
GRAVITY = -300.0
RADIUS = 40.0
TARGET_RATIOS = {100: 4, 1000: 20, 10_000: 100}
WARMUP_ROUNDS = int(LIFETIME[1] / DT / FRAMES_PER_ROUND) + 1


def create_fountain(particle_count: int, uses_emit: bool) -> tuple[Workload, ThrusterList]:
    """Create particles that come from a thruster, or from one `emit` call per frame."""
    speed = (SPEED / RADIUS / 2, SPEED / RADIUS)
    style = ParticleStyle(texture=TEXTURE, rate=particle_count, lifetime=LIFETIME, speed=speed, blend="alpha")
    flames = ThrusterList(seed=0)
    flames.gravity = (0, GRAVITY)
    if not uses_emit:
        flames.add(POSITION, heading=-1.57, radius=RADIUS, style=None, particles=style)
    frame_indices = count()

    def run_frame() -> None:
        if uses_emit:
            frame_index = next(frame_indices)
            due_count = int((frame_index + 1) * particle_count * DT) - int(frame_index * particle_count * DT)
            flames.emit(POSITION, style, due_count, RADIUS, direction=(0, 1))
        flames.update(DT)
        flames.draw()

    return Workload(run_frame, lambda: None), flames


def create_arcade_fountain(particle_count: int) -> Workload:
    texture = arcade.load_texture(TEXTURE)

    def apply_gravity(particle: FadeParticle) -> None:
        particle.change_y += GRAVITY * DT * DT

    def create_particle(_: Emitter) -> FadeParticle:
        velocity = rand_vec_spread_deg(0, 15, random.uniform(SPEED / 2, SPEED) * DT)
        lifetime = random.uniform(*LIFETIME)
        return FadeParticle(texture, velocity, lifetime, scale=0.2, mutation_callback=apply_gravity)

    emitter = Emitter(POSITION, EmitInterval(1 / particle_count), create_particle)

    def run_frame() -> None:
        emitter.update(DT)
        emitter.draw()

    return Workload(run_frame, lambda: None)


def compare_with_arcade(particle_count: int) -> None:
    baseline = create_arcade_fountain(particle_count)
    round_count = min(max(20_000 // particle_count, 3), 51)
    for label, uses_emit in (("`particles=`", False), ("`emit`", True)):
        workload, _ = create_fountain(particle_count, uses_emit)
        measure_frame_times([workload] if uses_emit else [workload, baseline], WARMUP_ROUNDS)
        library_time, arcade_time = measure_frame_times([workload, baseline], round_count)
        target = f"{TARGET_RATIOS[particle_count]}x" if particle_count in TARGET_RATIOS else ""
        times = map(format_milliseconds, (library_time, arcade_time))
        print_table_row(f"{particle_count:,}", label, *times, f"{arcade_time / library_time:.1f}x", target)


def measure_large_count(particle_count: int) -> None:
    tracemalloc.start()
    workload, flames = create_fountain(particle_count, uses_emit=False)
    measure_frame_times([workload], WARMUP_ROUNDS)
    allocated_bytes, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    (seconds,) = measure_frame_times([workload], 5)
    live_count = flames.particle_count
    cells = (f"{seconds / live_count * 1e9:.1f}", f"{allocated_bytes / live_count:.0f}")
    print_table_row(f"{particle_count:,}", format_milliseconds(seconds), *cells)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--particles", type=int, nargs="*", default=list(TARGET_RATIOS))
    parser.add_argument("--large", type=int, nargs="*", default=[100_000, 300_000, 1_000_000])
    args = parser.parse_args()
    open_window()
    print(describe_environment())
    titles = ("live particles", "source", "CPU, ms", "`arcade.particles`", "ratio", "target")
    print_table_header(*titles, text_columns=[1])
    for particle_count in args.particles:
        compare_with_arcade(particle_count)
    print_table_header("live particles", "CPU, ms", "ns per particle", "bytes per particle")
    for particle_count in args.large:
        measure_large_count(particle_count)


if __name__ == "__main__":
    main()
