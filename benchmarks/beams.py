"""Measure the CPU time of beams between moving ships, compared with as many attached rockets with trails.

python -m benchmarks.beams [--beams 1 100 200 10000] [--rounds 10]

Each time is `update` plus `draw`. For points, it includes assigning both ends of every beam.
"""

import argparse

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
from thruster_gl import beams
from thruster_gl.arcade import ThrusterList

WARM_UP_FRAMES = 70  # until the trails have their full length


def create_workload(flames: ThrusterList, swarm: Swarm, assign_ends=lambda: None) -> Workload:
    def run_frame() -> None:
        assign_ends()
        flames.update(DT)
        flames.draw()

    for _ in range(WARM_UP_FRAMES):
        swarm.move_ships()
        flames.update(DT)
    return Workload(run_frame, swarm.move_ships)


def create_rocket_workload(count: int) -> Workload:
    swarm = Swarm(count)
    flames = ThrusterList(seed=0)
    for sprite in swarm.sprites:
        flames.attach(sprite, style="rocket", trail="smoke")
    return create_workload(flames, swarm)


def create_sprite_workload(count: int) -> Workload:
    """Each beam has a source and a target of its own, and the presets alternate."""
    swarm = Swarm(2 * count)
    flames = ThrusterList(seed=0)
    styles = list(beams.BY_NAME)
    for index in range(count):
        flames.add_beam(swarm.sprites[index], swarm.sprites[count + index], styles[index % len(styles)], 4)
    return create_workload(flames, swarm)


def create_point_workload(count: int) -> Workload:
    swarm = Swarm(2 * count, with_sprites=False)
    flames = ThrusterList(seed=0)
    handles = [flames.add_beam((0, 0), (0, 0), width=4) for _ in range(count)]

    def assign_ends() -> None:
        for beam, (source, target) in zip(handles, swarm.position.reshape(-1, 2, 2).tolist(), strict=True):
            beam.source = source
            beam.target = target

    return create_workload(flames, swarm, assign_ends)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--beams", type=int, nargs="+", default=[1, 100, 200, 10_000])
    parser.add_argument("--rounds", type=int, default=10)
    arguments = parser.parse_args()
    open_window()
    print(describe_environment())
    print_table_header("Count", "Rockets, ms", "Beams on sprites, ms", "Ratio", "Beams on points, ms")
    for count in arguments.beams:
        workloads = [
            create_rocket_workload(count),
            create_sprite_workload(count),
            create_point_workload(count),
        ]
        rocket_time, sprite_time, point_time = measure_frame_times(workloads, arguments.rounds)
        print_table_row(
            f"{count:,}",
            format_milliseconds(rocket_time),
            format_milliseconds(sprite_time),
            f"{sprite_time / rocket_time:.2f}",
            format_milliseconds(point_time),
        )


if __name__ == "__main__":
    main()
