"""The moving ships that every benchmark uses, and the timing loop."""

import platform
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path
from time import perf_counter
from typing import NamedTuple

import arcade
import numpy as np

from thruster_gl.arcade.gl_backend import gl

WINDOW_SIZE = (1280, 720)
DT = 1 / 60
SHIP_IMAGE = ":resources:images/space_shooter/playerShip1_blue.png"
SHIP_RADIUS = 12.0
FLAME_LENGTH = 36.0
FRAMES_PER_ROUND = 12  # a `CLASSIC` flame spawns a spark in exactly 7 of every 12 frames


class Workload(NamedTuple):
    """One implementation of a scene.

    Attributes:
        run_frame: The work to time.
        prepare_frame: The game's own work, which runs before each frame and is not timed.
    """

    run_frame: Callable[[], object]
    prepare_frame: Callable[[], object]


def open_window() -> arcade.Window:
    return arcade.Window(*WINDOW_SIZE, antialiasing=False, vsync=False)


def describe_environment() -> str:
    """Return one line that names the CPU, the GL renderer and the package versions."""
    cpuinfo = Path("/proc/cpuinfo")
    lines = cpuinfo.read_text().splitlines() if cpuinfo.exists() else []
    models = [line.partition(": ")[2] for line in lines if line.startswith("model name")]
    cpu = f"{models[0]}, {len(models)} cores" if models else platform.processor()
    versions = f"Python {platform.python_version()}, numpy {np.__version__}, Arcade {arcade.__version__}"
    return f"{cpu}; {arcade.get_window().ctx.info.RENDERER}; {versions}"


def print_table_header(*titles: str, text_columns: Sequence[int] = ()) -> None:
    """Start a Markdown table. Columns are right-aligned, except those whose index is in `text_columns`."""
    print()
    print_table_row(*titles)
    print("|" + "".join("---|" if index in text_columns else "---:|" for index in range(len(titles))))


def print_table_row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def format_milliseconds(seconds: float) -> str:
    return f"{seconds * 1e3:.3f}"


class Swarm:
    """Ships with mixed heats that fly, turn and wrap around the world.

    Args:
        ship_count: The number of ships, which is also the random seed.
        with_sprites: Whether each ship also has a sprite, in `sprites`.
        in_sprite_list: Whether `sprites` is a `SpriteList`, which is never drawn, or a plain list.
        screen_count: The area of the world, in screens.
    """

    def __init__(
        self,
        ship_count: int,
        *,
        with_sprites: bool = True,
        in_sprite_list: bool = True,
        screen_count: float = 1.0,
    ) -> None:
        rng = np.random.default_rng(ship_count)
        self.world_size = np.array(WINDOW_SIZE) * screen_count**0.5
        self.position = rng.uniform(0, self.world_size, (ship_count, 2))
        self.heading = rng.uniform(0, 2 * np.pi, ship_count)
        self.turn_rate = rng.uniform(-2, 2, ship_count)
        self.speed = rng.uniform(60, 240, (ship_count, 1))
        self.heat = rng.uniform(0, 100, ship_count)
        self.phase = rng.uniform(0, 10, ship_count)
        self.sprites = arcade.SpriteList(lazy=True) if in_sprite_list else []
        if with_sprites:
            texture = arcade.load_texture(SHIP_IMAGE)
            scale = 2 * SHIP_RADIUS / texture.height
            self.sprites.extend(arcade.Sprite(texture, scale) for _ in range(ship_count))
        self.move_ships()

    def move_ships(self) -> None:
        """Advance the arrays and the sprites by one frame."""
        self.heading = self.heading + self.turn_rate * DT
        self.velocity = self.speed * np.column_stack([np.cos(self.heading), np.sin(self.heading)])
        self.position = (self.position + self.velocity * DT) % self.world_size
        if self.sprites:
            angles = 90 - np.degrees(self.heading)
            for sprite, position, angle, velocity in zip(
                self.sprites, self.position.tolist(), angles.tolist(), self.velocity.tolist(), strict=True
            ):
                sprite.position = tuple(position)
                sprite.angle = angle
                sprite.velocity = tuple(velocity)

    def iter_ships(self) -> Iterator[tuple[arcade.Sprite, float, float]]:
        """Yield each ship's sprite, heat and flicker phase."""
        return zip(self.sprites, self.heat.tolist(), self.phase.tolist(), strict=True)


@contextmanager
def disable_rasterization() -> Iterator[None]:
    """Make the driver discard draw calls, by a conditional render on a query that passed no samples."""
    query = gl.GLuint()
    gl.glGenQueries(1, query)
    gl.glBeginQuery(gl.GL_SAMPLES_PASSED, query)
    gl.glEndQuery(gl.GL_SAMPLES_PASSED)
    gl.glFinish()
    gl.glBeginConditionalRender(query, gl.GL_QUERY_WAIT)
    try:
        yield
    finally:
        gl.glEndConditionalRender()
        gl.glDeleteQueries(1, query)


def measure_frame_times(
    workloads: Sequence[Workload], round_count: int, whole_frame: bool = False
) -> list[float]:
    """Time workloads that alternate frame by frame, so that each runs with cold caches, as in a game.

    Args:
        workloads: The workloads, in the order in which they run.
        round_count: The number of rounds of `FRAMES_PER_ROUND` frames.
        whole_frame: False measures CPU time alone. True includes rasterization, up to `glFinish`,
            but not clearing the screen.

    Returns:
        For each workload, the mean seconds per frame of its median round.
    """
    round_times = np.zeros((round_count, len(workloads)))
    with nullcontext() if whole_frame else disable_rasterization():
        for frame_index in range(round_count * FRAMES_PER_ROUND):
            for workload_index, (run_frame, prepare_frame) in enumerate(workloads):
                prepare_frame()
                if whole_frame:
                    arcade.get_window().clear()
                    gl.glFinish()
                start = perf_counter()
                run_frame()
                if whole_frame:
                    gl.glFinish()
                elapsed = perf_counter() - start
                round_times[frame_index // FRAMES_PER_ROUND, workload_index] += elapsed
    return (np.median(round_times, axis=0) / FRAMES_PER_ROUND).tolist()
