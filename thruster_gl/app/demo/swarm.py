"""The swarm scene: thousands of thrusters that are moved as arrays, and their CPU time."""

from time import perf_counter

import numpy as np
from arcade import key
from numpy.typing import NDArray

from thruster_gl import limits
from thruster_gl.app.demo.hud import Gauge
from thruster_gl.app.demo.scene import StarfieldScene, StyleOverrides

_INITIAL_SHIP_COUNT = 4000
_MIN_SHIP_COUNT = 250
_MAX_SHIP_COUNT = 128_000
_SPIRAL_ARM_COUNT = 3
_WAVE_AMPLITUDE = 0.13  # Relative to the orbit's radius.
_TIMING_SMOOTHING_FACTOR = 0.1  # The weight of the latest frame in the displayed times.


class SwarmScene(StarfieldScene):
    """Thrusters on nested orbits that form spiral arms, like the density waves of a galaxy."""

    key_bindings = (("Up", "double the ship count"), ("Down", "halve the ship count"), ("F", "flame style"))

    def __init__(self) -> None:
        super().__init__()
        self._ship_count = _INITIAL_SHIP_COUNT
        self._update_time = 0.0  # Seconds spent in the library's update since the last draw.
        self._mean_library_time = 0.0
        self._mean_frame_time = 0.0

    def apply_styles(self, overrides: StyleOverrides) -> None:
        """Recreate the swarm with the selected flame style."""
        super().apply_styles(overrides)
        self._create_swarm(self._ship_count)

    def on_key_press(self, symbol: int) -> None:
        """Change the ship count or the flame style."""
        if symbol == key.UP:
            self._create_swarm(min(self._ship_count * 2, _MAX_SHIP_COUNT))
        elif symbol == key.DOWN:
            self._create_swarm(max(self._ship_count // 2, _MIN_SHIP_COUNT))
        elif symbol == key.F:
            self.select_next_style()
            self._create_swarm(self._ship_count)

    def update(self, wall_dt: float, held_keys: set[int]) -> None:
        """Compute every position and velocity as a complex number, and time the library's update."""
        angles = self._start_angles + self._angular_speeds * self.flames.time
        wave_phases = _SPIRAL_ARM_COUNT * (angles - self._orbit_rotations)
        radius_scales = 1 + _WAVE_AMPLITUDE * np.cos(wave_phases)
        radius_scale_slopes = -_WAVE_AMPLITUDE * _SPIRAL_ARM_COUNT * np.sin(wave_phases)
        circle_positions = np.exp(1j * angles) * self._orbit_radii * min(self.window.size)
        positions = circle_positions * radius_scales
        velocities = circle_positions * self._angular_speeds * (1j * radius_scales + radius_scale_slopes)
        headings = np.angle(velocities)

        start_time = perf_counter()
        self._thrusters.position = _view_as_vec2(positions)
        self._thrusters.velocity = _view_as_vec2(velocities)
        self._thrusters.heading = headings
        self.flames.update(wall_dt)
        self._update_time += perf_counter() - start_time

    def draw_world(self) -> None:
        """Draw the scene, and update the moving averages of the library's time and the frame time."""
        self.starfield.draw(self.camera)
        start_time = perf_counter()
        self.flames.draw()
        library_time = self._update_time + perf_counter() - start_time
        self._mean_library_time += (library_time - self._mean_library_time) * _TIMING_SMOOTHING_FACTOR
        self._mean_frame_time += (self.window.delta_time - self._mean_frame_time) * _TIMING_SMOOTHING_FACTOR
        self._update_time = 0.0

    def get_gauges(self) -> list[Gauge]:
        """Return the counts and the times."""
        return [
            Gauge("ships", f"{len(self.flames):,}"),
            Gauge("sparks", f"{len(self.flames.sparks):,}"),
            Gauge("style", self.style_name),
            Gauge("frame", f"{self._mean_frame_time * 1e3:.1f} ms"),
            Gauge("flames", f"{self._mean_library_time * 1e3:.1f} ms in update and draw"),
        ]

    def _create_swarm(self, requested_count: int) -> None:
        """Replace the swarm with `requested_count` thrusters, or as many as `limits.MAX_SPARKS` allows."""
        count = min(requested_count, limits.MAX_SPARKS // max(self.selected_style.max_sparks, 1))
        self._ship_count = count
        rng = np.random.default_rng(count)
        radial_fractions = rng.random(count) ** 0.6
        self._orbit_radii = 0.04 + 0.52 * radial_fractions  # Relative to the window's shorter side.
        self._start_angles = rng.uniform(0, 2 * np.pi, count)
        self._angular_speeds = 0.1 / self._orbit_radii**0.7
        self._orbit_rotations = -3.2 * radial_fractions
        ship_radius = 160 / count**0.5
        self.flames.clear()
        self.flames.unit = ship_radius / 16
        self._thrusters = self.flames.add_many(
            heat=np.clip(85 * radial_fractions + rng.normal(0, 8, count), 0, 100),
            radius=ship_radius,
            length=4 * ship_radius * self.selected_style.reach,
            rarity="rare",
            style=self.selected_style,
        )


def _view_as_vec2(vectors: NDArray[np.complex128]) -> NDArray[np.float64]:
    """Return a view of `n` complex numbers as an (n, 2) array."""
    return vectors.view(np.float64).reshape(-1, 2)
