"""Compare trails and explosions with implementations in Arcade alone, alternating frame by frame.

python -m benchmarks.effects [--ships 1 1000 10000] [--cases attach arrays] [--explosions 1 200 2000]
"""

import argparse
import tracemalloc
from collections.abc import Callable
from functools import partial
from itertools import count, product
from random import Random

import numpy as np

from benchmarks.baselines.pooled_effects import PooledExplosions, PooledTrails
from benchmarks.baselines.pooled_flames import PooledFlames
from benchmarks.harness import (
    DT,
    FRAMES_PER_ROUND,
    SHIP_RADIUS,
    WINDOW_SIZE,
    Swarm,
    Workload,
    describe_environment,
    format_milliseconds,
    measure_frame_times,
    open_window,
    print_table_header,
    print_table_row,
)
from benchmarks.workloads import FLAME_SIZE, create_array_workload, create_attach_all_workload
from thruster_gl import bursts, trails
from thruster_gl.arcade import ThrusterList

CASES = {"attach": create_attach_all_workload, "arrays": create_array_workload}
WARMUP_ROUNDS = 11  # longer than the life of a trail or of an explosion's smoke
ROUNDS_PER_SECOND = round(1 / DT / FRAMES_PER_ROUND)
EXPLOSION_RADIUS = 40


def create_baseline_trail_workload(ship_count: int, is_static: bool) -> Workload:
    swarm = Swarm(ship_count)
    flames = PooledFlames()
    ribbons = PooledTrails(swarm.sprites, SHIP_RADIUS, is_static)
    for sprite, _, phase in swarm.iter_ships():
        flames.attach(sprite, heat=50, phase=phase, **FLAME_SIZE)

    def run_frame() -> None:
        flames.update(DT)
        ribbons.update(DT)
        ribbons.draw()
        flames.draw()

    return Workload(run_frame, swarm.move_ships)


def create_explosion_workload(live_count: int, use_baseline: bool = False) -> Workload:
    """Start explosions, one per call, at the steady rate that keeps `live_count` of them alive."""
    effects = PooledExplosions() if use_baseline else ThrusterList(seed=0)
    frame_indices = count()
    uniform = Random(0).uniform
    bursts_per_frame = live_count * DT / bursts.EXPLOSION.seconds
    positions: list[tuple[float, float]] = []

    def choose_positions() -> None:
        frame_index = next(frame_indices)
        new_count = int(frame_index * bursts_per_frame + 1) - int((frame_index - 1) * bursts_per_frame + 1)
        positions[:] = [(uniform(0, WINDOW_SIZE[0]), uniform(0, WINDOW_SIZE[1])) for _ in range(new_count)]

    def run_frame() -> None:
        for position in positions:
            effects.burst(position, EXPLOSION_RADIUS)
        effects.update(DT)
        effects.draw()

    return Workload(run_frame, choose_positions)


def measure_mean_frame_times(workloads: list[Workload], effect_count: int, whole_frame: bool) -> list[float]:
    """Return each workload's seconds per frame, averaged over a second, since an explosion's cost varies."""
    measure_frame_times(workloads, WARMUP_ROUNDS)
    second_count = 9 if effect_count < 100 else 1
    round_times = [
        [measure_frame_times(workloads, 1, whole_frame) for _ in range(ROUNDS_PER_SECOND)]
        for _ in range(second_count)
    ]
    return np.median(np.mean(round_times, axis=1), axis=0).tolist()


def measure_peak_kilobytes(create_workload: Callable[[], Workload]) -> float:
    """Return the peak memory that Python and numpy allocate to create and run a workload."""
    tracemalloc.start()
    measure_frame_times([create_workload()], WARMUP_ROUNDS)
    _, peak_bytes = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return peak_bytes / 1e3


def format_baseline_cells(baseline_times: list[float], library_time: float) -> list[str]:
    cells = []
    for baseline_time in baseline_times:
        cells += [format_milliseconds(baseline_time), f"{baseline_time / library_time:.1f}x"]
    return cells


def print_trail_table(
    ship_counts: list[int], cases: list[str], with_baseline: bool, whole_frame: bool
) -> None:
    titles = ["ships", "case", "with `GLOW`, ms", "without", "ratio", "kB per trail"]
    if with_baseline:
        titles += ["Arcade only", "ratio", "with a static trail", "ratio"]
    print_table_header(*titles, text_columns=[1])
    for ship_count, case in product(ship_counts, cases):
        create_plain = partial(CASES[case], ship_count)
        create_with_trail = partial(create_plain, trail=trails.GLOW)
        if with_baseline:
            # A baseline runs before each library workload, so that both start with equally cold caches.
            workloads = [
                create_with_trail(),
                create_baseline_trail_workload(ship_count, is_static=False),
                create_plain(),
                create_baseline_trail_workload(ship_count, is_static=True),
            ]
            times = measure_mean_frame_times(workloads, ship_count, whole_frame)
            trail_time, plain_time = times[0::2]
            baseline_times = times[1::2]
        else:
            workloads = [create_with_trail(), create_plain()]
            trail_time, plain_time = measure_mean_frame_times(workloads, ship_count, whole_frame)
            baseline_times = []
        kilobytes = measure_peak_kilobytes(create_with_trail) - measure_peak_kilobytes(create_plain)
        print_table_row(
            f"{ship_count:,}",
            case,
            format_milliseconds(trail_time),
            format_milliseconds(plain_time),
            f"{trail_time / plain_time:.2f}",
            f"{kilobytes / ship_count:.1f}",
            *format_baseline_cells(baseline_times, trail_time),
        )


def print_explosion_table(live_counts: list[int], with_baseline: bool, whole_frame: bool) -> None:
    titles = ["live explosions", "ms", "kB each"]
    if with_baseline:
        titles += ["`arcade.particles`", "ratio"]
    print_table_header(*titles)
    for live_count in live_counts:
        workloads = [create_explosion_workload(live_count)]
        if with_baseline:
            workloads.append(create_explosion_workload(live_count, use_baseline=True))
        library_time, *baseline_times = measure_mean_frame_times(workloads, live_count, whole_frame)
        kilobytes = measure_peak_kilobytes(partial(create_explosion_workload, live_count))
        print_table_row(
            f"{live_count:,}",
            format_milliseconds(library_time),
            f"{kilobytes / live_count:.1f}",
            *format_baseline_cells(baseline_times, library_time),
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--ships", type=int, nargs="*", default=[1, 1000, 10_000])
    parser.add_argument("--cases", nargs="+", default=list(CASES), choices=list(CASES))
    parser.add_argument("--explosions", type=int, nargs="*", default=[1, 200, 2000])
    parser.add_argument("--no-baseline", action="store_true", help="skip the baselines, which take minutes")
    parser.add_argument("--whole-frame", action="store_true", help="include rasterization in the times")
    args = parser.parse_args()
    open_window()
    print(describe_environment())
    if args.ships:
        print_trail_table(args.ships, args.cases, not args.no_baseline, args.whole_frame)
    if args.explosions:
        print_explosion_table(args.explosions, not args.no_baseline, args.whole_frame)


if __name__ == "__main__":
    main()
