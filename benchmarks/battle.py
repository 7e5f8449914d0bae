"""Measure the fill cost of a battle, and the frames in which an effect first appears.

python -m benchmarks.battle [--rockets 30] [--explosions 10] [--radius 40] [--frames 120] [--image PNG]
                            [--post-effects]

Fill cost is the time to `glFinish`, divided by that of one full-screen sprite, which is drawn in turn with
it. Set MESA_SHADER_CACHE_DISABLE=true to time the first draw as it is on a player's first run.
"""

import argparse
from time import perf_counter

import arcade
import numpy as np
from PIL import Image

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
from thruster_gl import TrailStyle, bursts, styles, trails
from thruster_gl.arcade import ThrusterList
from thruster_gl.arcade.gl_backend import gl

ROCKET_SPEED = 300.0
TARGET_SPRITE_COUNT = 15
TARGET_POST_SPRITE_COUNT = 12


class Battle:
    """Rockets with smoke trails, and explosions at a constant rate."""

    def __init__(
        self,
        rocket_count: int,
        explosion_rate: int,
        explosion_radius: float,
        trail: TrailStyle | None = trails.SMOKE,
    ) -> None:
        self.flames = ThrusterList(seed=0)
        self._swarm = Swarm(rocket_count, with_sprites=False)
        self._swarm.speed[:] = ROCKET_SPEED
        self._rockets = self.flames.add_many(
            self._swarm.position,
            radius=SHIP_RADIUS,
            heat=self._swarm.heat,
            style=styles.ROCKET,
            trail=trail,
        )
        self._rng = np.random.default_rng(0)
        self._explosions_per_frame = explosion_rate * DT
        self._explosion_radius = explosion_radius
        self._spawn_accumulator = 0.0

    def update(self) -> None:
        self._swarm.move_ships()
        self._rockets.position = self._swarm.position
        self._rockets.heading = self._swarm.heading
        self._rockets.velocity = self._swarm.velocity
        self._spawn_accumulator += self._explosions_per_frame
        while self._spawn_accumulator >= 1:
            self._spawn_accumulator -= 1
            position = self._rng.uniform(0.1, 0.9, 2) * WINDOW_SIZE
            self.flames.burst(tuple(position), self._explosion_radius, bursts.EXPLOSION)
        self.flames.update(DT)

    def run_frame(self) -> None:
        self.update()
        self.flames.draw()

    def run_frame_with_post_effects(self) -> None:
        self.run_frame()
        self.flames.draw_post_effects()

    def advance_to_steady_state(self) -> None:
        seconds = max(trails.SMOKE.seconds, bursts.EXPLOSION.get_total_seconds(self._explosion_radius))
        for _ in range(round(seconds / DT) + FRAMES_PER_ROUND):
            self.update()


def create_full_screen_sprite() -> arcade.SpriteList:
    texels = np.random.default_rng(0).integers(0, 256, (256, 256, 4), np.uint8)
    sprite = arcade.Sprite(arcade.Texture(Image.fromarray(texels)))
    sprite.size = WINDOW_SIZE
    sprite.position = (WINDOW_SIZE[0] / 2, WINDOW_SIZE[1] / 2)
    sprites = arcade.SpriteList()
    sprites.append(sprite)
    return sprites


def time_frame(run_frame, clears: bool = True) -> float:
    """Return the seconds from the start of `run_frame` until its last pixel is drawn."""
    if clears:
        arcade.get_window().clear()
    gl.glFinish()
    start = perf_counter()
    run_frame()
    gl.glFinish()
    return perf_counter() - start


def measure_first_appearances() -> dict[str, float]:
    """Time the first draw, of an empty list, and the slowest frame after each effect is added."""
    flames = ThrusterList(seed=0)

    def run_frame() -> None:
        flames.update(DT)
        flames.draw()

    times = {"first draw": time_frame(run_frame)}
    additions = {f"first {name} flame": {"style": name} for name in styles.BY_NAME}
    additions |= {f"first {name} trail": {"trail": name} for name in trails.BY_NAME}
    for label, options in additions.items():
        thruster = flames.add((640, 360), radius=SHIP_RADIUS, **options)
        times[label] = max(time_frame(run_frame) for _ in range(5))
        thruster.remove()
    for name in bursts.BY_NAME:
        flames.burst((640, 360), 40, name)
        times[f"first {name} burst"] = max(time_frame(run_frame) for _ in range(5))
    return times


def print_fill_cost(label: str, battle: Battle, frame_count: int) -> None:
    sprites = create_full_screen_sprite()
    battle.advance_to_steady_state()
    time_frame(sprites.draw)
    times = np.array([(time_frame(battle.run_frame), time_frame(sprites.draw)) for _ in range(frame_count)])
    frame_time, sprite_time = np.median(times, axis=0)
    workloads = [Workload(battle.run_frame, lambda: None), Workload(sprites.draw, lambda: None)]
    cpu_time, _ = measure_frame_times(workloads, 5)
    cells = map(format_milliseconds, (frame_time, times[:, 0].max(), cpu_time, sprite_time))
    print_table_row(label, *cells, f"{frame_time / sprite_time:.1f}")


def print_post_effect_cost(label: str, battle: Battle, frame_count: int) -> None:
    """Print what `draw_post_effects` adds to a frame, in CPU time and in fill cost."""
    sprites = create_full_screen_sprite()
    battle.advance_to_steady_state()
    time_frame(battle.run_frame_with_post_effects)
    times = []
    for _ in range(frame_count):
        sprite_time = time_frame(sprites.draw)
        time_frame(battle.run_frame)
        times.append((time_frame(battle.flames.draw_post_effects, clears=False), sprite_time))
    post_time, sprite_time = np.median(times, axis=0)
    frames = (battle.run_frame, battle.run_frame_with_post_effects)
    workloads = [Workload(run_frame, sprites.draw) for run_frame in frames]
    plain_cpu_time, post_cpu_time = measure_frame_times(workloads, 7)
    print_table_row(
        label,
        *map(format_milliseconds, (plain_cpu_time, post_cpu_time)),
        f"{post_cpu_time / plain_cpu_time:.2f}",
        *map(format_milliseconds, (post_time, max(times)[0])),
        f"{post_time / sprite_time:.1f}",
    )


def print_post_effect_costs(battle: Battle, frame_count: int) -> None:
    first_call_time = time_frame(ThrusterList().draw_post_effects)
    titles = ("CPU without, ms", "CPU with", "ratio", "added median, ms", "added worst", "added sprites")
    print_table_header("post effects", *titles, text_columns=[0])
    print_post_effect_cost("battle", battle, frame_count)
    print_post_effect_cost("1 ship", Battle(1, 0, 0, trail=None), frame_count)
    print_post_effect_cost("1,000 ships", Battle(1000, 0, 0, trail=None), frame_count)
    print(f"\nThe first call took {format_milliseconds(first_call_time)} ms.")
    print(
        f"The targets for the default battle are a ratio of 2 and {TARGET_POST_SPRITE_COUNT} added sprites."
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--rockets", type=int, default=30, help="rockets with smoke")
    parser.add_argument("--explosions", type=int, default=10, help="explosions per second")
    parser.add_argument("--radius", type=float, default=40, help="the radius of an explosion")
    parser.add_argument("--frames", type=int, default=120, help="frames to time")
    parser.add_argument("--image", metavar="PNG", help="save a frame of the battle")
    parser.add_argument("--post-effects", action="store_true", help="measure draw_post_effects instead")
    args = parser.parse_args()
    open_window()
    print(describe_environment())
    if args.post_effects:
        print_post_effect_costs(Battle(args.rockets, args.explosions, args.radius), args.frames)
        return

    print_table_header("frame", "ms", text_columns=[0])
    for label, seconds in measure_first_appearances().items():
        print_table_row(label, format_milliseconds(seconds))

    titles = ("median frame, ms", "worst frame", "CPU", "one sprite", "sprites")
    print_table_header("scene", *titles, text_columns=[0])
    print_fill_cost("rockets", Battle(args.rockets, 0, args.radius), args.frames)
    print_fill_cost("explosions", Battle(0, args.explosions, args.radius), args.frames)
    battle = Battle(args.rockets, args.explosions, args.radius)
    print_fill_cost("battle", battle, args.frames)
    print(f"\nThe target for the default battle is at most {TARGET_SPRITE_COUNT} sprites.")
    if args.image:
        time_frame(battle.run_frame)
        arcade.get_image(components=3).save(args.image)


if __name__ == "__main__":
    main()
