"""Measure the CPU time of a frame in a game that uses the library's features together.

python -m benchmarks.game [--ships 1 10 50 300] [--scene fighters] [--against GIT_REVISION]

Each ship has several nozzles, a trail and `allocate_thrust`, and fires missiles that have trails. Each
missile ends in a burst and a shield hit. The frame has post effects. With `--against`, that revision's
package runs the same game in a second process, and the two alternate every 60 frames.
"""

import argparse
import json
import math
import os
import random
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path
from time import perf_counter
from typing import NamedTuple

import arcade
import numpy as np

from benchmarks.harness import (
    DT,
    SHIP_IMAGE,
    WINDOW_SIZE,
    describe_environment,
    disable_rasterization,
    open_window,
    print_table_header,
    print_table_row,
)
from thruster_gl.arcade import ShakeCamera, ThrusterList

MISSILE_IMAGE = ":resources:images/space_shooter/laserRed01.png"
FRAMES_PER_ROUND = 60
WARMUP_ROUNDS = 4  # longer than any effect lasts
LIBRARY_STAGES = ("allocate", "burst", "update", "draw", "post")
STAGES = ("game", *LIBRARY_STAGES)


class Scene(NamedTuple):
    scale: float
    engine: dict
    jets: list[tuple[tuple[int, int], int]]  # the offset and the angle of each
    missile: dict
    missiles_per_second: int  # per ship
    burst: dict


SCENES = {
    "fighters": Scene(
        0.4,
        {"size": 0.6, "style": "rocket", "trail": "glow"},
        [((-9, 28), 90), ((9, 28), -90), ((-47, -20), 90), ((47, -20), -90)],
        {"style": "rocket", "trail": "smoke"},
        1,
        {"radius": 15},
    ),
    "cruisers": Scene(
        1.2,
        {"size": 0.8, "style": "afterburner", "trail": "contrail", "heat": 70},
        [((-30, 20), 90), ((30, 20), -90)],
        {"style": "ion", "trail": "glow", "color": "#50ff50"},
        3,
        {"radius": 50, "style": "impact", "direction": (1, 0)},
    ),
}


class Game:
    """The game, and the time of each of its stages."""

    def __init__(self, scene: Scene, ship_count: int, uses_layers: bool) -> None:
        self.scene = scene
        self.uses_layers = uses_layers
        self.rng = random.Random(1)
        self.frame_index = 0
        self.missile_texture = arcade.load_texture(MISSILE_IMAGE)
        self.flames = ThrusterList(seed=1)
        self.camera = ShakeCamera()
        self.ships = arcade.SpriteList()
        self.missiles = arcade.SpriteList()
        ship_texture = arcade.load_texture(SHIP_IMAGE)
        for _ in range(ship_count):
            x, y, angle = (self.rng.uniform(0, limit) for limit in (*WINDOW_SIZE, 360))
            ship = arcade.Sprite(ship_texture, scene.scale, x, y, angle)
            self.ships.append(ship)
            self.flames.attach(ship, offset=(0, -24), **scene.engine)
            for offset, angle in scene.jets:
                self.flames.attach(ship, offset=offset, angle=angle, size=0.4, style="rcs")
        self.flames.attach_all(self.missiles, **scene.missile)
        self.camera.target = self.ships[0]
        self.stage_times = dict.fromkeys(STAGES, 0.0)
        self.stage_start = 0.0

    def run_round(self) -> list[float]:
        """Return the mean seconds per frame of each of `STAGES`."""
        self.stage_times = dict.fromkeys(STAGES, 0.0)
        for _ in range(FRAMES_PER_ROUND):
            self.run_frame()
        return [seconds / FRAMES_PER_ROUND for seconds in self.stage_times.values()]

    def end_stage(self, name: str) -> None:
        self.stage_times[name] += perf_counter() - self.stage_start
        self.stage_start = perf_counter()

    def run_frame(self) -> None:
        flames = self.flames
        self.stage_start = perf_counter()
        expired_missiles = self.move_sprites()
        self.end_stage("game")
        for index, ship in enumerate(self.ships):
            forward = 0.5 + 0.5 * math.sin(0.05 * self.frame_index + index)
            flames.allocate_thrust(ship, forward=forward, turn=math.sin(0.07 * self.frame_index + index))
        self.end_stage("allocate")
        for missile in expired_missiles:
            flames.burst(missile.position, **self.scene.burst)
            flames.burst(self.rng.choice(self.ships), style="shield", direction=(0, 1))
        self.end_stage("burst")
        flames.update(DT)
        self.end_stage("update")
        self.camera.update(DT)
        self.camera.use()
        self.end_stage("game")
        if self.uses_layers:
            flames.draw(layer="back")
        else:
            flames.draw()
        self.end_stage("draw")
        self.ships.draw()
        self.missiles.draw()
        self.end_stage("game")
        if self.uses_layers:
            flames.draw(layer="front")
            self.end_stage("draw")
        flames.draw_post_effects()
        self.end_stage("post")
        self.frame_index += 1

    def move_sprites(self) -> list[arcade.Sprite]:
        """Move all sprites, fire new missiles, and return the missiles that are one second old."""
        width, height = WINDOW_SIZE
        for sprite in (*self.ships, *self.missiles):
            sprite.angle += 1
            x, y = sprite.position
            sprite.position = (
                (x + 3 * math.sin(sprite.radians)) % width,
                (y + 3 * math.cos(sprite.radians)) % height,
            )
        rate = len(self.ships) * self.scene.missiles_per_second
        for _ in range((self.frame_index + 1) * rate // 60 - self.frame_index * rate // 60):
            ship = self.rng.choice(self.ships)
            self.missiles.append(
                arcade.Sprite(self.missile_texture, self.scene.scale, *ship.position, ship.angle)
            )
        return [self.missiles.pop(0) for _ in range(len(self.missiles) - rate)]


def serve_rounds() -> None:
    """For each line of standard input, run a round of the game that it names, and print its stage times."""
    open_window()
    current_request = None
    with disable_rasterization():
        for request in sys.stdin:
            if request != current_request:
                scene_name, ship_count, uses_layers = json.loads(request)
                game = Game(SCENES[scene_name], ship_count, uses_layers)
                current_request = request
            print("times", json.dumps(game.run_round()), flush=True)


def start_worker(stack: ExitStack, revision: str | None) -> subprocess.Popen:
    """Start a process that serves rounds with the package of a git revision, or with None, of this tree."""
    environment = dict(os.environ)
    root = Path(__file__).parent.parent
    if revision:
        directory = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        archive = subprocess.check_output(["git", "archive", revision, "thruster_gl", "shaders"], cwd=root)
        subprocess.run(["tar", "x"], input=archive, cwd=directory, check=True)
        (directory / "shaders").rename(directory / "thruster_gl_shaders")
        root, environment["PYTHONPATH"] = directory, str(root)
    command = [sys.executable, "-m", "benchmarks.game", "--worker"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    return stack.enter_context(subprocess.Popen(command, cwd=root, env=environment, **pipes))


def request_round(worker: subprocess.Popen, *request: object) -> list[float]:
    print(json.dumps(request), file=worker.stdin, flush=True)
    reply = next(line for line in worker.stdout if line.startswith("times"))  # pyglet 3 prints too
    return json.loads(reply.removeprefix("times"))


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--ships", type=int, nargs="+", default=[1, 10, 50, 300], help="ship counts")
    parser.add_argument("--scene", choices=list(SCENES), default="fighters")
    parser.add_argument("--layers", action="store_true", help="draw the sprites between the two layers")
    parser.add_argument("--rounds", type=int, default=15, help="the number of timed rounds")
    parser.add_argument("--against", metavar="GIT_REVISION", help="also time this revision's package")
    parser.add_argument("--worker", action="store_true", help=argparse.SUPPRESS)
    return parser.parse_args()


def main() -> None:
    args = parse_arguments()
    if args.worker:
        serve_rounds()
        return
    open_window()
    print(describe_environment())
    comparison_titles = [f"{args.against}, ms", "speedup"] if args.against else []
    print_table_header("ships", "library, ms", *LIBRARY_STAGES, "the game itself", *comparison_titles)
    with ExitStack() as stack:
        workers = {start_worker(stack, None): args.layers}
        if args.against:
            workers[start_worker(stack, args.against)] = False
        for ship_count in args.ships:
            rounds = [
                [request_round(worker, args.scene, ship_count, layers) for worker, layers in workers.items()]
                for _ in range(WARMUP_ROUNDS + args.rounds)
            ]
            milliseconds = 1e3 * np.array(rounds[WARMUP_ROUNDS:])
            game_time, *stage_times = np.median(milliseconds[:, 0], axis=0)
            totals = np.median(milliseconds[..., 1:].sum(axis=-1), axis=0)
            cells = [f"{value:.2f}" for value in (totals[0], *stage_times, game_time)]
            if args.against:
                cells += [f"{totals[1]:.2f}", f"{totals[1] / totals[0]:.2f}x"]
            print_table_row(str(ship_count), *cells)


if __name__ == "__main__":
    main()
