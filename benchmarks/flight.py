"""Measure each flight feature beside the same scene without it.

python -m benchmarks.flight [--ships 1 1000] [--features shield ground] [--whole-frame]

The two scenes alternate frame by frame. A frame is the feature's calls, `update` and `draw`.
"""

import argparse
from collections.abc import Callable
from typing import Any, NamedTuple

import arcade

from benchmarks.harness import (
    DT,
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
from thruster_gl.arcade import ThrusterList

WARM_UP_ROUND_COUNT = 10  # a smoke trail reaches its full length
STEERING_NOZZLES = [((0, -24), 0), ((-9, 28), 90), ((9, 28), -90), ((-47, -20), 90), ((47, -20), -90)]
SMOKE = {"trail": "smoke"}

type ShipAction = Callable[[ThrusterList, arcade.Sprite, int], object]
"""Runs for each ship in each frame. The number counts frames, with a different start for each ship."""


class Scene(NamedTuple):
    """The `attach` options of each nozzle of a ship, the list's attributes, and what each ship does."""

    nozzles: list[dict[str, Any]]
    settings: dict[str, object] | None = None
    ship_action: ShipAction | None = None


class Feature(NamedTuple):
    description: str
    scene: Scene
    plain_description: str
    plain_scene: Scene


def get_turn_command(frame_index: int) -> int:
    """Return -1, 0 or 1, for half a second each."""
    return frame_index // 30 % 3 - 1


def allocate_thrust(flames: ThrusterList, ship: arcade.Sprite, frame_index: int) -> None:
    flames.allocate_thrust(ship, forward=1, turn=get_turn_command(frame_index))


def set_throttles(flames: ThrusterList, ship: arcade.Sprite, frame_index: int) -> None:
    turn = get_turn_command(frame_index)
    throttles = (1.0, max(turn, 0.0), max(-turn, 0.0), max(-turn, 0.0), max(turn, 0.0))
    for thruster, throttle in zip(flames.thrusters_of(ship), throttles, strict=True):
        thruster.throttle = throttle


def create_burst_action(interval: int, on_sprite: bool, **options: Any) -> ShipAction:
    """Return an action that starts a burst every `interval` frames, on the sprite or at its position."""

    def start_burst(flames: ThrusterList, ship: arcade.Sprite, frame_index: int) -> None:
        if frame_index % interval == 0:
            flames.burst(ship if on_sprite else ship.position, 16, direction=(1, 0), **options)

    return start_burst


STEERING = [{"offset": offset, "angle": angle} for offset, angle in STEERING_NOZZLES]
FEATURES = {
    "steering": Feature(
        "`allocate_thrust` for 5 nozzles",
        Scene(STEERING, ship_action=allocate_thrust),
        "setting 5 throttles",
        Scene(STEERING, ship_action=set_throttles),
    ),
    "slip": Feature("Smoke in sideways flight", Scene([SMOKE | {"angle": 90}]), "nose first", Scene([SMOKE])),
    "forces": Feature(
        "Gravity and wind, with smoke",
        Scene([SMOKE], {"gravity": (0, -400), "wind_velocity": (80, 0)}),
        "neither",
        Scene([SMOKE]),
    ),
    "ground": Feature(
        "`collision_plane`, with smoke",
        Scene([SMOKE], {"collision_plane": ((0, WINDOW_SIZE[1] / 20), (0, 1))}),
        "no plane",
        Scene([SMOKE]),
    ),
    "no_flame": Feature(
        "Smoke with `style=None`", Scene([SMOKE | {"style": None}]), "with a flame", Scene([SMOKE])
    ),
    "shield": Feature(
        "A following shield, hit once a second",
        Scene([{}], ship_action=create_burst_action(60, True, style="shield")),
        "at a point",
        Scene([{}], ship_action=create_burst_action(60, False, style="shield")),
    ),
    "beam": Feature(
        "A following shield, hit in every frame",
        Scene([{}], ship_action=create_burst_action(1, True, style="shield")),
        "hit 6 times a second",
        Scene([{}], ship_action=create_burst_action(10, True, style="shield")),
    ),
    "delay": Feature(
        "A delayed explosion on the sprite, once a second",
        Scene([{}], ship_action=create_burst_action(60, True, delay=0.5, offset=(20, 0))),
        "immediate, at a point",
        Scene([{}], ship_action=create_burst_action(60, False)),
    ),
}


def create_workload(scene: Scene, ship_count: int) -> Workload:
    swarm = Swarm(ship_count)
    flames = ThrusterList(1)
    for name, value in (scene.settings or {}).items():
        setattr(flames, name, value)
    for options in scene.nozzles:
        flames.attach_all(swarm.sprites, **options)

    def run_frame() -> None:
        if action := scene.ship_action:
            for frame_index, ship in enumerate(swarm.sprites, round(flames.time / DT)):
                action(flames, ship, frame_index)
        flames.update(DT)
        flames.draw()

    return Workload(run_frame, swarm.move_ships)


def main() -> None:
    """Print the time per frame of each feature and of its plain scene."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--ships", type=int, nargs="+", default=[1, 1000])
    parser.add_argument("--features", nargs="+", choices=FEATURES, default=list(FEATURES))
    parser.add_argument("--rounds", type=int, default=15)
    parser.add_argument("--whole-frame", action="store_true", help="include rasterization")
    args = parser.parse_args()
    open_window()
    print(describe_environment())
    print_table_header("feature", "plain scene", "ships", "ms", "plain ms", "ratio", text_columns=(0, 1))
    for feature in map(FEATURES.__getitem__, args.features):
        for ship_count in args.ships:
            workloads = [create_workload(scene, ship_count) for scene in (feature.scene, feature.plain_scene)]
            measure_frame_times(workloads, WARM_UP_ROUND_COUNT)
            time, plain_time = measure_frame_times(workloads, args.rounds, args.whole_frame)
            print_table_row(
                feature.description,
                feature.plain_description,
                f"{ship_count:,}",
                format_milliseconds(time),
                format_milliseconds(plain_time),
                f"{time / plain_time:.2f}",
            )


if __name__ == "__main__":
    main()
