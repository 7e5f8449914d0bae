"""An independent implementation of the CLASSIC flame, written from the manual's formulas.

It imports nothing from the library, so tests can use it as an oracle.
"""

from math import ceil, cos, floor, sin

import numpy as np

OUTER_GRADIENT = [(255, 230, 140), (255, 160, 40), (255, 90, 20), (220, 30, 10), (150, 10, 10)]
CORE_GRADIENT = [(255, 255, 240), (255, 220, 140), (255, 120, 70)]
RARITY_TINTS = {"uncommon": (90, 255, 120), "rare": (80, 160, 255), "epic": (200, 100, 255)}
DEFAULT_TINT = (255, 200, 60)


def lerp_color(start_color, end_color, fraction):
    return [start + (end - start) * fraction for start, end in zip(start_color, end_color, strict=True)]


def sample_gradient(stops, position):
    """Interpolate `stops` at `position`, which runs from 0 to `len(stops) - 1`."""
    index = min(int(position), len(stops) - 2)
    return lerp_color(stops[index], stops[index + 1], position - index)


class ReferenceFlame:
    """The size and colors of one flame at `time`. The keywords are those of `Fleet.add`."""

    def __init__(
        self,
        time=0.0,
        *,
        position=(0, 0),
        heading=0.0,
        radius=16,
        shield_radius=None,
        heat=0,
        ideal_heat=60,
        rarity="common",
        phase=0.0,
    ):
        if shield_radius is None:
            shield_radius = 3 * radius
        heat_fraction = min(max(heat / 100, 0), 1)
        ideal_fraction = min(max(ideal_heat / 100, 0.1), 1)
        warmup = min(heat_fraction / ideal_fraction, 1)
        overheat = 0
        if heat_fraction > ideal_fraction:
            overheat = (heat_fraction - ideal_fraction) / (1 - ideal_fraction)
        flicker_time = time + phase

        flicker = 1 + 0.12 * sin(12 * flicker_time) + 0.06 * sin(12 * 1.7 * flicker_time + 2)
        self.length = shield_radius * (0.85 + 0.15 * warmup - 0.1 * overheat) * flicker
        self.half_width = min(radius, 0.24 * shield_radius * (1 + heat_fraction**2))
        self.secondary_length_scale = 0.8 * (1 + 0.10 * sin(18 * flicker_time + 2))
        self.outer_color = sample_gradient(OUTER_GRADIENT, 2 * (warmup + overheat))
        self.core_color = sample_gradient(CORE_GRADIENT, warmup + overheat)
        if heat_fraction < 0.3:
            tint = RARITY_TINTS.get(rarity.lower(), DEFAULT_TINT) if isinstance(rarity, str) else rarity
            self.outer_color = lerp_color(self.outer_color, tint, (0.3 - heat_fraction) / 0.3)
        self.position = position
        self.exhaust_direction = (-cos(heading), -sin(heading))

    def get_cones(self):
        """Return (length, half_width, color, base_alpha) for each of the four cones."""
        return [
            (self.length, 1.5 * self.half_width, self.outer_color, 0.18),
            (self.length, self.half_width, self.outer_color, 0.9),
            (0.45 * self.length, 0.5 * self.half_width, self.core_color, 1.0),
            (self.secondary_length_scale * self.length, 0.7 * self.half_width, self.outer_color, 0.5),
        ]


def get_pixel_span(center, radius, pixel_count):
    """Return the slice of the `pixel_count` pixels on one axis that are within `radius` of `center`."""
    start, stop = np.clip([floor(center - radius), ceil(center + radius)], 0, pixel_count)
    return slice(start, stop)


def rasterize_flames(flames, size, center, zoom, background=(0, 0, 0), samples=8):
    """Return an RGB image of `flames`, top row first, supersampled `samples` times along each axis."""
    width, height = size
    image = np.zeros((height, width, 3)) + background
    sample_offsets = (np.arange(samples) + 0.5) / samples
    for flame in flames:
        nozzle_column = width / 2 + (flame.position[0] - center[0]) * zoom
        nozzle_row = height / 2 - (flame.position[1] - center[1]) * zoom
        pixel_radius = zoom * max(max(length, half_width) for length, half_width, _, _ in flame.get_cones())
        columns = get_pixel_span(nozzle_column, pixel_radius, width)
        rows = get_pixel_span(nozzle_row, pixel_radius, height)

        # World offsets from the nozzle, with axes (row, column, vertical sample, horizontal sample).
        x = (np.arange(width)[None, columns, None, None] + sample_offsets - nozzle_column) / zoom
        y = (nozzle_row - np.arange(height)[rows, None, None, None] - sample_offsets[:, None]) / zoom
        direction_x, direction_y = flame.exhaust_direction
        axial_distance = x * direction_x + y * direction_y
        lateral_distance = abs(y * direction_x - x * direction_y)
        for length, half_width, color, alpha in flame.get_cones():
            fade = 1 - axial_distance / length
            intensity = np.where((axial_distance >= 0) & (lateral_distance <= half_width * fade), fade, 0)
            image[rows, columns] += intensity.mean(axis=(2, 3))[..., None] * alpha * color
    return np.minimum(np.rint(image), 255).astype(np.uint8)
