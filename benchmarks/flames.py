"""Compare `update` + `draw` of `CLASSIC` flames with two implementations in Arcade alone.

python -m benchmarks.flames [--ships 1 30 100 1000 10000] [--cases heat attach arrays unlisted]

With neither option, it measures the cases that have a target ratio. The library and one baseline
alternate frame by frame, so each ratio comes from a separate pair.
"""

import argparse
from functools import partial
from itertools import count, product
from typing import NamedTuple

import arcade

from benchmarks.baselines.emitter_flames import EmitterFlames
from benchmarks.baselines.pooled_flames import PooledFlames
from benchmarks.harness import (
    DT,
    SHIP_IMAGE,
    Swarm,
    Workload,
    describe_environment,
    format_milliseconds,
    measure_frame_times,
    open_window,
    print_table_header,
    print_table_row,
)
from benchmarks.workloads import (
    FLAME_SIZE,
    create_array_workload,
    create_attach_workload,
    get_frame_heat,
    write_heat,
)
from thruster_gl import styles
from thruster_gl.arcade import ThrusterList

CASES = {  # name: (label, workload factory)
    "heat": ("`attach`, heat written", partial(create_attach_workload, write_handles=write_heat)),
    "attach": ("`attach`", create_attach_workload),
    "arrays": ("arrays", create_array_workload),
    "unlisted": ("`attach`, sprites in no list", partial(create_attach_workload, in_sprite_list=False)),
}
DEFAULT_CASES = ["heat", "attach", "arrays"]
DEFAULT_SHIP_COUNTS = [1, 30, 100, 1000, 10_000]
TARGET_RATIOS = {  # (ship count, case): CPU time of `PooledFlames` divided by the library's
    (1, "heat"): 2,
    (30, "heat"): 6,
    (100, "attach"): 15,
    (1000, "attach"): 80,
    (1000, "arrays"): 100,
    (10_000, "attach"): 250,
    (10_000, "arrays"): 320,
}
WARMUP_ROUNDS = 2  # longer than a spark's life
MAX_WHOLE_FRAME_ROUNDS = 15


class Comparison(NamedTuple):
    """The seconds per frame of the library and of a baseline."""

    library: float
    baseline: float

    def format_cells(self) -> list[str]:
        ratio = self.baseline / self.library
        return [format_milliseconds(self.library), format_milliseconds(self.baseline), f"{ratio:.1f}x"]


def create_baseline_workload(baseline_class: type, ship_count: int, writes_heat: bool) -> Workload:
    swarm = Swarm(ship_count)
    baseline = baseline_class()
    for sprite, heat, phase in swarm.iter_ships():
        baseline.attach(sprite, heat=heat, phase=phase, **FLAME_SIZE)
    frame_indices = count()

    def run_frame() -> None:
        if writes_heat:
            heat = get_frame_heat(next(frame_indices))
            for flame in baseline.flames:
                flame.set_heat(heat)
        baseline.update(DT)
        baseline.draw()

    return Workload(run_frame, swarm.move_ships)


def compare_with_baseline(
    baseline_class: type, ship_count: int, case: str, round_count: int, whole_frame: bool = False
) -> Comparison:
    _, create_workload = CASES[case]
    workloads = [
        create_workload(ship_count),
        create_baseline_workload(baseline_class, ship_count, writes_heat=case == "heat"),
    ]
    measure_frame_times(workloads, WARMUP_ROUNDS)
    return Comparison(*measure_frame_times(workloads, round_count, whole_frame))


def measure_attach_cost(ship_count: int = 100, batch_size: int = 12) -> Comparison:
    """Compare one `attach` + `remove` with creating a sprite, adding it to a list and killing it."""
    swarm = Swarm(ship_count)
    flames = ThrusterList(seed=0)
    flames.attach_all(swarm.sprites, style=styles.CLASSIC)
    texture = arcade.load_texture(SHIP_IMAGE)
    missiles = arcade.SpriteList()
    pool = arcade.SpriteList()
    pool.extend(arcade.Sprite(texture) for _ in range(batch_size))

    def attach_and_remove_thrusters() -> None:
        for thruster in [flames.attach(sprite, heat=50, style=styles.CLASSIC) for sprite in pool]:
            thruster.remove()

    def create_and_kill_sprites() -> None:
        for _ in range(batch_size):
            missiles.append(arcade.Sprite(texture, center_x=5, center_y=5))
        for sprite in list(missiles):
            sprite.kill()

    workloads = [
        Workload(attach_and_remove_thrusters, partial(flames.update, DT)),
        Workload(create_and_kill_sprites, swarm.move_ships),
    ]
    return Comparison(*(seconds / batch_size for seconds in measure_frame_times(workloads, 31)))


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--ships", type=int, nargs="+", help="ship counts to measure")
    parser.add_argument("--cases", nargs="+", choices=list(CASES), help="cases to measure")
    parser.add_argument("--no-particles", action="store_true", help="skip the slow arcade.particles baseline")
    parser.add_argument("--whole-frame", action="store_true", help="also time frames with rasterization")
    return parser.parse_args()


def main() -> None:
    args = parse_arguments()
    if args.ships or args.cases:
        rows = list(product(args.ships or DEFAULT_SHIP_COUNTS, args.cases or DEFAULT_CASES))
    else:
        rows = list(TARGET_RATIOS)
    open_window()
    print(describe_environment())
    titles = ["ships", "case", "CPU, ms", "Arcade only", "ratio", "target"]
    if not args.no_particles:
        titles += ["`arcade.particles`", "ratio"]
    if args.whole_frame:
        titles += ["whole frame, ms", "Arcade only", "ratio"]
    print_table_header(*titles, text_columns=[1])

    for ship_count, case in rows:
        round_count = min(max(3000 // ship_count, 3), 101)
        comparison = compare_with_baseline(PooledFlames, ship_count, case, round_count)
        target_ratio = TARGET_RATIOS.get((ship_count, case))
        cells = [*comparison.format_cells(), f"{target_ratio}x" if target_ratio else ""]
        if not args.no_particles:
            comparison = compare_with_baseline(EmitterFlames, ship_count, case, round_count // 3)
            cells += comparison.format_cells()[1:]
        if args.whole_frame:
            round_count = min(round_count, MAX_WHOLE_FRAME_ROUNDS)
            comparison = compare_with_baseline(PooledFlames, ship_count, case, round_count, whole_frame=True)
            cells += comparison.format_cells()
        label, _ = CASES[case]
        print_table_row(f"{ship_count:,}", label, *cells)

    attach_time, sprite_time = measure_attach_cost()
    ratio = attach_time / sprite_time
    print(f"\n`attach` + `remove`: {attach_time * 1e6:.0f} µs, {ratio:.1f} times the sprite's own cost")


if __name__ == "__main__":
    main()
