"""Compare `attach_all` on a list with `attach` on each of its sprites, alternating frame by frame.

python -m benchmarks.attach_all [--ships 1 30 1000]
"""

import argparse
from itertools import product

import arcade

from benchmarks.harness import (
    DT,
    Swarm,
    Workload,
    describe_environment,
    format_milliseconds,
    measure_frame_times,
    open_window,
    print_table_header,
    print_table_row,
)
from thruster_gl import styles
from thruster_gl.arcade import ThrusterList


def create_spawning_workload(ship_count: int, spawn_count: int, use_attach_all: bool) -> Workload:
    """Replace `spawn_count` ships before every frame. Attaching the new ships is timed."""
    swarm = Swarm(ship_count)
    flames = ThrusterList(seed=0)
    new_sprites = list(swarm.sprites)
    if use_attach_all:
        flames.attach_all(swarm.sprites, heat=50, style=styles.CLASSIC)

    def run_frame() -> None:
        if not use_attach_all:
            for sprite in new_sprites:
                flames.attach(sprite, heat=50, style=styles.CLASSIC)
        new_sprites.clear()
        flames.update(DT)
        flames.draw()

    def prepare_frame() -> None:
        for _ in range(spawn_count):
            removed_sprite = swarm.sprites.pop()
            swarm.sprites.append(arcade.Sprite(removed_sprite.texture, removed_sprite.scale))
            new_sprites.append(swarm.sprites[-1])
        swarm.move_ships()

    return Workload(run_frame, prepare_frame)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--ships", type=int, nargs="+", default=[1, 30, 1000])
    args = parser.parse_args()
    open_window()
    print(describe_environment())
    print_table_header("ships", "spawns per frame", "`attach_all`, ms", "`attach`, ms", "ratio")
    for ship_count, spawn_count in product(args.ships, (0, 1)):
        # The workload that is created first runs about 10% slower, whichever it is, so it is discarded.
        workloads = [
            create_spawning_workload(ship_count, spawn_count, use_attach_all)
            for use_attach_all in (False, True, False, False, True)
        ]
        measure_frame_times(workloads, 2)
        times = measure_frame_times(workloads, 21)
        attach_all_time = (times[1] + times[4]) / 2
        attach_time = (times[2] + times[3]) / 2
        print_table_row(
            f"{ship_count:,}",
            str(spawn_count),
            format_milliseconds(attach_all_time),
            format_milliseconds(attach_time),
            f"{attach_all_time / attach_time:.2f}",
        )


if __name__ == "__main__":
    main()
