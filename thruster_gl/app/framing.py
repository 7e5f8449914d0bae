"""Measures the extent of a flame, a trail or a burst, and fits a camera to it."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from thruster_gl import BurstStyle, Camera, FlameStyle, Fleet, TrailStyle
from thruster_gl.config.validators import FACTOR
from thruster_gl.core.table import ARRAY_OPS
from thruster_gl.headless import Offscreen
from thruster_gl.simulation.flames import get_flame_bounds
from thruster_gl.simulation.trail_motion import get_exhaust_speed

SHIP_RADIUS = 40
"""The radius of a preview's thruster and burst, in world units: about that of Arcade's bundled ships."""

MAX_SPEED = 10_000
"""The highest ship speed in a preview, in world units per second."""

_IMAGE_FILL_FRACTION = 0.88
_FLAME_WIDTH_FILL_FRACTION = 0.7  # Lower, to leave a margin for sparks.
_TRAIL_ASPECT_RATIO = 4  # The default trail length, in flame lengths or trail widths.
_BURST_ONSET_FRACTION = 0.25  # The fraction of its lifetime before a burst has its typical shape.
_MAX_BURST_RADIUS = 2 * FACTOR.maximum * SHIP_RADIUS  # No part of a burst reaches twice its nominal size.
_BLOOM_MARGIN = 40  # World units, within which the bright part of the bloom lies.
_SAMPLE_IMAGE_SIZE = 256
_MAX_NEGLIGIBLE_ALPHA = 4


class Extent(NamedTuple):
    """Distances from the nozzle or the burst's center, in world units, relative to the ship's heading."""

    backward: float
    forward: float
    lateral: float


class BurstSample(NamedTuple):
    """Measurements of a burst at one age. The sample with the highest `score` makes the best still image."""

    age: float
    extent: Extent
    score: float


def merge_extents(extents: Sequence[Extent]) -> Extent:
    """Return the smallest extent that contains all of `extents`."""
    return Extent(*map(max, zip(*extents, strict=True)))


def get_heading(image_size: tuple[int, int]) -> float:
    """Return the ship's heading in radians: right, or up if the image is taller than it is wide."""
    width, height = image_size
    return 0.0 if width >= height else math.pi / 2


def fit_camera(extents: Sequence[Extent], image_size: tuple[int, int], has_bloom: bool = False) -> Camera:
    """Create a camera that shows all of `extents`.

    Args:
        extents: The regions to show, around the world origin.
        image_size: Width and height in pixels.
        has_bloom: Whether to leave room for bloom around `extents`.

    Returns:
        A camera centered on the union of `extents`.
    """
    margin = _BLOOM_MARGIN if has_bloom else 0
    backward, forward, lateral = (distance + margin for distance in merge_extents(extents))
    heading = get_heading(image_size)
    center_offset = (forward - backward) / 2
    length_zoom = max(image_size) / max(backward + forward, 1)
    width_zoom = min(image_size) / max(2 * lateral, 1)
    position = (center_offset * math.cos(heading), center_offset * math.sin(heading))
    return Camera(position, _IMAGE_FILL_FRACTION * min(length_zoom, width_zoom))


def fade_margins(pixels: NDArray[np.uint8]) -> None:
    """Fade an RGBA image's alpha to 0 across the margins of `fit_camera`, so that bloom has no edge."""
    row_weights, column_weights = (
        np.minimum((1 - np.abs(np.linspace(-1, 1, side))) / (1 - _IMAGE_FILL_FRACTION), 1)
        for side in pixels.shape[:2]
    )
    pixels[..., 3] = np.rint(pixels[..., 3] * np.outer(row_weights, column_weights))


def get_flame_extent(style: FlameStyle, throttle: float) -> Extent:
    """Return the largest extent of a flame at any heat, so that all heats are shown at one scale."""
    thruster = Fleet().add(radius=SHIP_RADIUS, style=style, throttle=throttle)
    forward, backward, lateral = get_flame_bounds(
        thruster.radius, thruster.shield_radius, max(thruster.throttle, 1), style
    )
    return Extent(backward, forward, lateral * _IMAGE_FILL_FRACTION / _FLAME_WIDTH_FILL_FRACTION)


def get_trail_extent(style: TrailStyle, speed: float) -> Extent:
    """Return the extent of the trail of a ship that moves at `speed` world units per second."""
    separation_speed = np.array([speed * (1 - style.velocity_inheritance)])
    exhaust_speed = get_exhaust_speed(style, np.full(1, SHIP_RADIUS, float), separation_speed, 1.0, ARRAY_OPS)
    length = (separation_speed + exhaust_speed).item() * style.seconds
    nozzle_half_width = style.width[0] * SHIP_RADIUS / 2
    max_half_width = max(style.width) * SHIP_RADIUS / 2
    return Extent(
        max(length, 0), max(-length, nozzle_half_width), max_half_width * (1 + style.turbulence / 2)
    )


def measure_spark_extent(fleets: Iterable[Fleet], heading: float) -> Extent:
    """Return the extent of the sparks in all of `fleets`, for a ship whose heading is `heading` radians."""
    extents = [_get_point_extent(fleet.sparks.position @ (1, 1j), heading) for fleet in fleets]
    return merge_extents(extents)


def get_default_speed(flame_extent: Extent, trail: TrailStyle) -> float:
    """Return the ship speed, in world units per second, at which `trail` extends well past the flame."""
    length = _TRAIL_ASPECT_RATIO * max(flame_extent.backward, max(trail.width) * SHIP_RADIUS, SHIP_RADIUS)
    return min(max(length / trail.seconds - trail.drift, 0), MAX_SPEED)


def sample_burst(
    style: BurstStyle, heading: float, simulate_burst: Callable[[], Iterator[Fleet]]
) -> list[BurstSample]:
    """Measure a burst over its lifetime.

    Only the shader defines a burst's shape, so this renders small images and measures their pixels: first
    zoomed out far enough for any burst, then zoomed in on the result.

    Args:
        style: The burst's style.
        heading: The ship's heading in radians.
        simulate_burst: Starts the burst at the origin at time 0, and yields its fleet at each sample time.
            Every call must give the same sequence.

    Returns:
        One sample for each fleet that `simulate_burst` yields.
    """
    max_spark_distance = max(np.abs(fleet.sparks.position).max(initial=0) for fleet in simulate_burst())
    with Offscreen((_SAMPLE_IMAGE_SIZE, _SAMPLE_IMAGE_SIZE), background=(0, 0, 0, 0)) as offscreen:

        def sample_within(view_radius: float) -> list[BurstSample]:
            zoom = _SAMPLE_IMAGE_SIZE / 2 / max(view_radius, 1.1 * max_spark_distance, SHIP_RADIUS)
            camera = Camera(zoom=zoom)
            samples = []
            for fleet in simulate_burst():
                pixels = offscreen.render(fleet, camera)
                onset_weight = min(fleet.time / style.seconds / _BURST_ONSET_FRACTION, 1)
                score = _measure_detail(pixels) * onset_weight
                samples.append(BurstSample(fleet.time, _measure_extent(pixels, zoom, heading), score))
            return samples

        coarse_samples = sample_within(_MAX_BURST_RADIUS)
        return sample_within(1.5 * max(max(sample.extent) for sample in coarse_samples))


def _measure_detail(pixels: NDArray[np.uint8]) -> float:
    """Return the total variation of an image, which is higher for a fireball with sparks than for a flash."""
    premultiplied = pixels[..., :3] * (pixels[..., 3:] / 255)
    return float(sum(np.abs(np.diff(premultiplied, axis=axis)).sum() for axis in (0, 1)))


def _measure_extent(pixels: NDArray[np.uint8], zoom: float, heading: float) -> Extent:
    """Return the extent of the visible pixels in a sample image that is centered on the origin."""
    visible_indices = np.array((pixels[..., 3] > _MAX_NEGLIGIBLE_ALPHA).nonzero())
    down, right = (visible_indices + 0.5 - _SAMPLE_IMAGE_SIZE / 2) / zoom
    return _get_point_extent(right - 1j * down, heading)


def _get_point_extent(world_positions: NDArray[np.complex128], heading: float) -> Extent:
    """Return the extent of points that are given as complex numbers."""
    local_positions = world_positions * np.exp(-1j * heading)
    return Extent(
        backward=float((-local_positions.real).max(initial=0)),
        forward=float(local_positions.real.max(initial=0)),
        lateral=float(np.abs(local_positions.imag).max(initial=0)),
    )
