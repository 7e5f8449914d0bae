"""Create and remove ships, trails and bursts under a memory limit, and report the worst frame.

python -m benchmarks.soak [--frames 100000] [--memory-limit-mb 2048]

It fails if resident memory or the number of GL objects grows. It runs only on Linux.
"""

import argparse
import gc
import random
import resource
import sys
from collections import deque
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from time import perf_counter

import arcade
import numpy as np

from benchmarks.harness import DT, SHIP_IMAGE, disable_rasterization, print_table_header, print_table_row
from thruster_gl import bursts, shakes, styles, trails
from thruster_gl.arcade import ShakeCamera, ThrusterList
from thruster_gl.arcade.gl_backend import gl

MAX_SHIPS = 40
MAX_GROUPS = 8
REPORT_COUNT = 10
RASTERIZATION_INTERVAL = 25  # frames; to rasterize every frame in software would take an hour
MAX_MEMORY_GROWTH_MB = 2  # between the peaks of the run's two halves; single samples vary by 6 MB


class SoakGame:
    """A game in which sprites, groups, styles, trails and bursts are constantly created and removed."""

    def __init__(self) -> None:
        self.window = arcade.Window(160, 90, antialiasing=False)
        self.camera = ShakeCamera(position=(0, 0), zoom=0.1, seed=0)
        self.flames = ThrusterList(seed=0)
        self.texture = arcade.load_texture(SHIP_IMAGE)
        self.random = random.Random(0)
        self.ships = arcade.SpriteList(lazy=True)
        self.groups = deque()

    def run_frame(self, frame_index: int, rasterize: bool) -> None:
        if frame_index % 3 == 0:
            self._spawn_ship()
            if len(self.ships) > MAX_SHIPS:
                self._destroy_ship()
        if frame_index % 20 == 0:
            self._replace_group()
        for ship in self.ships:
            ship.forward(3)
        self.flames.update(DT)
        self.camera.update(DT)
        self.window.clear()
        with self.camera.activate(), nullcontext() if rasterize else disable_rasterization():
            self.flames.draw()
        gl.glFinish()

    def _spawn_ship(self) -> None:
        """Add a ship with up to three nozzles, and with styles that no other ship has."""
        choice = self.random.choice
        uniform = self.random.uniform
        ship = arcade.Sprite(self.texture, 0.4, uniform(-900, 900), uniform(-500, 500), uniform(0, 360))
        self.ships.append(ship)
        style = replace(choice([*styles.BY_NAME.values()]), reach=uniform(0.5, 2))
        trail = replace(choice([*trails.BY_NAME.values()]), seconds=uniform(0.2, 3))
        for nozzle_index in range(choice([1, 2, 3])):
            offset = (20 * nozzle_index, 0)
            self.flames.attach(
                ship, offset=offset, heat=uniform(0, 100), style=style, trail=choice([trail, None])
            )

    def _destroy_ship(self) -> None:
        ship = self.random.choice(self.ships)
        style = replace(self.random.choice([*bursts.BY_NAME.values()]), seconds=self.random.uniform(0.2, 1))
        self.flames.burst(ship, 20, style, direction=(1, 0))
        ship.kill()
        self.camera.shake(*shakes.hull_hit(self.random.uniform(0, 1)))

    def _replace_group(self) -> None:
        """Add a group, change the trail of a random group, and remove the oldest one."""
        choice = self.random.choice
        positions = np.full((choice([1, 5, 20]), 2), self.random.uniform(-900, 900))
        self.groups.append(self.flames.add_many(positions, trail="glow"))
        choice(self.groups).trail = choice([*trails.BY_NAME, None])
        self.flames.burst(positions, radius=5)
        if len(self.groups) > MAX_GROUPS:
            self.groups.popleft().remove()


def measure_resident_megabytes() -> float:
    gc.collect()
    return int(Path("/proc/self/statm").read_text().split()[1]) * resource.getpagesize() / 1e6


def count_gl_objects() -> int:
    """Count the objects that the driver knows. It allocates the lowest free names first."""
    predicates = (gl.glIsBuffer, gl.glIsVertexArray, gl.glIsTexture, gl.glIsProgram, gl.glIsFramebuffer)
    return sum(1 for is_object in predicates for name in range(1, 2000) if is_object(name))


def print_frame_times(milliseconds: np.ndarray) -> None:
    """Print the median and worst frames. The first frame, which compiles shaders, has its own row."""
    frame_indices = np.arange(1, len(milliseconds))
    is_rasterized = frame_indices % RASTERIZATION_INTERVAL == 0
    print_table_header("frames", "median, ms", "worst, ms", "index of the worst", text_columns=[0])
    for label, indices in (
        ("first", np.array([0])),
        ("CPU only", frame_indices[~is_rasterized]),
        ("rasterized", frame_indices[is_rasterized]),
    ):
        worst_index = indices[milliseconds[indices].argmax()]
        median = np.median(milliseconds[indices])
        print_table_row(label, f"{median:.2f}", f"{milliseconds[worst_index]:.2f}", f"{worst_index:,}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--frames", type=int, default=100_000)
    parser.add_argument("--memory-limit-mb", type=int, default=2048, help="includes the driver's memory")
    parser.add_argument("--max-growth-mb", type=float, default=MAX_MEMORY_GROWTH_MB, help="of peak memory")
    args = parser.parse_args()
    if args.frames <= RASTERIZATION_INTERVAL:
        parser.error(f"--frames must be more than {RASTERIZATION_INTERVAL}, got {args.frames}")
    memory_limit = args.memory_limit_mb << 20
    resource.setrlimit(resource.RLIMIT_DATA, (memory_limit, memory_limit))

    game = SoakGame()
    milliseconds = np.full(args.frames, np.nan)  # filled now, so that it does not count as memory growth
    megabytes = []
    object_counts = []
    print_table_header("frames", "thrusters", "MB", "GL objects", "median, ms", "worst, ms")
    for frame_indices in np.array_split(np.arange(args.frames), REPORT_COUNT):
        for frame_index in frame_indices.tolist():
            start = perf_counter()
            game.run_frame(frame_index, rasterize=frame_index % RASTERIZATION_INTERVAL == 0)
            milliseconds[frame_index] = (perf_counter() - start) * 1e3
        megabytes.append(measure_resident_megabytes())
        object_counts.append(count_gl_objects())
        print_table_row(
            f"{frame_indices[-1] + 1:,}",
            str(len(game.flames)),
            f"{megabytes[-1]:.1f}",
            str(object_counts[-1]),
            f"{np.median(milliseconds[frame_indices]):.2f}",
            f"{milliseconds[frame_indices].max():.2f}",
        )
    print_frame_times(milliseconds)

    first_peak, second_peak = (half.max() for half in np.array_split(megabytes, 2))
    if second_peak > first_peak + args.max_growth_mb:
        sys.exit(f"Peak resident memory grew from {first_peak:.1f} MB to {second_peak:.1f} MB.")
    if object_counts[-1] > object_counts[0]:
        sys.exit(f"The number of GL objects grew from {object_counts[0]} to {object_counts[-1]}.")
    print("\nMemory and the number of GL objects did not grow.")


if __name__ == "__main__":
    main()
