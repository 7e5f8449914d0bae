"""Measure the CPU time of `update` + `use`, compared with Arcade's `Camera2D` and `ScreenShake2D`.

python -m benchmarks.camera

The cases alternate frame by frame in a random order, and each has an active shake.
"""

import random
from collections.abc import Callable
from statistics import median
from time import perf_counter

import arcade
from arcade.camera.grips import ScreenShake2D

from benchmarks.harness import open_window
from thruster_gl.arcade import ShakeCamera

DT = 1 / 60
FRAME_COUNT = 6000

type FrameFunction = Callable[[], None]


def create_arcade_case() -> FrameFunction:
    """Return a function that runs one frame of Arcade's own camera and shake."""
    camera = arcade.Camera2D()
    shake = ScreenShake2D(camera.view_data, max_amplitude=10, falloff_time=FRAME_COUNT * DT)
    shake.start()

    def run_frame() -> None:
        shake.update(DT)
        shake.update_camera()
        camera.use()
        shake.readjust_camera()

    return run_frame


def create_shake_camera_case(parallax: float = 1.0, **settings: object) -> FrameFunction:
    """Return a function that runs one frame of a `ShakeCamera` with the attributes in `settings`."""
    camera = ShakeCamera()
    camera.shake(10, FRAME_COUNT * DT)
    for name, value in settings.items():
        setattr(camera, name, value)

    def run_frame() -> None:
        camera.update(DT)
        camera.use(parallax=parallax)

    return run_frame


def main() -> None:
    """Print the median frame time of each case."""
    open_window()
    ships = arcade.SpriteList()
    ships.extend(arcade.SpriteSolidColor(40, 40, 500, y) for y in (300, 900))
    cases = {
        "Camera2D with ScreenShake2D": create_arcade_case(),
        "ShakeCamera": create_shake_camera_case(),
        "ShakeCamera, parallax": create_shake_camera_case(parallax=0.3),
        "ShakeCamera, following a sprite": create_shake_camera_case(target=ships[0]),
        "ShakeCamera, all features": create_shake_camera_case(
            target=ships,
            lead=0.3,
            dead_zone=(200, 100),
            bounds=(0, 1e5, 0, 2000),
            fit=(0.25, 1),
            pixel_snap=True,
            rumble=2,
        ),
    }
    frame_times: dict[str, list[float]] = {name: [] for name in cases}
    for _ in range(FRAME_COUNT):
        ships.move(10, 0)
        for name in random.sample(list(cases), len(cases)):
            start_time = perf_counter()
            cases[name]()
            frame_times[name].append(perf_counter() - start_time)
    for name, times in frame_times.items():
        print(f"{name:32} {median(times) * 1e6:5.1f} µs")


if __name__ == "__main__":
    main()
