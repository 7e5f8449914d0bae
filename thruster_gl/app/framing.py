"""Measures the extent of a preview's effects over time, and fits a camera to it."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from thruster_gl import Camera, Fleet
from thruster_gl.app.effect_previews import Extent, merge_extents, to_point
from thruster_gl.app.preview import PreviewSimulation, PreviewSpec
from thruster_gl.headless import Offscreen

CROSSFADE_DURATION = 0.16
"""The seconds over which the end of a loop blends into its start."""

_IMAGE_FILL_FRACTION = 0.88
_MIN_SEARCH_RADIUS = 20  # In radii: twice the largest nominal size of a burst's parts.
_BLOOM_MARGIN = 40  # World units, within which the bright part of the bloom lies.
_LIFETIME_SAMPLE_COUNT = 24
_SAMPLE_IMAGE_SIZE = 256
_MAX_NEGLIGIBLE_ALPHA = 4


class Timeline(NamedTuple):
    """The times of `frame_count` frames, which are `time_step` seconds apart.

    Attributes:
        start_time: The time of the first frame. One-shot effects start at 0.
    """

    frame_count: int
    time_step: float
    start_time: float
    is_loop: bool = False

    @property
    def crossfade_count(self) -> int:
        """The number of final frames that blend into those before the first, to close a loop."""
        count = math.ceil(CROSSFADE_DURATION / self.time_step) if self.is_loop else 0
        return min(count, self.frame_count // 2)

    @property
    def times(self) -> list[float]:
        """The times of the `crossfade_count` frames before the first, and then of all frames."""
        indices = range(-self.crossfade_count, self.frame_count)
        return [self.start_time + index * self.time_step for index in indices]


class FrameSample(NamedTuple):
    """Measurements of one frame. The sample with the highest `score` makes the best still image."""

    time: float
    extent: Extent
    score: float = 0


def simulate_frames(spec: PreviewSpec, times: list[float], image_size: tuple[int, int]) -> Iterator[Fleet]:
    """Yield the fleet at each of `times`."""
    simulation = PreviewSimulation(replace(spec, forward=_get_forward(image_size)))
    simulation.restart(min(times[0], 0))
    for time in times:
        simulation.advance_to(time)
        yield simulation.fleet


def fit_camera(spec: PreviewSpec, measured_extents: Iterable[Extent], image_size: tuple[int, int]) -> Camera:
    """Return a camera that shows `measured_extents`, the exact extents of `spec`, and their bloom.

    The origin is a whole number of pixels from the center, for engines that draw at integer positions. With
    a `pixel_size`, each of its cells covers whole pixels.
    """
    speed = spec.get_speed()
    exact_extents = [preview.get_extent(speed) for preview in spec.previews if preview.has_exact_extent]
    margin = (_BLOOM_MARGIN if spec.post_effects else 0) + (spec.pixel_size or 0)
    extent = merge_extents([*exact_extents, *measured_extents])
    backward, forward, lateral = (side + margin for side in extent)
    zoom = min(max(image_size) / max(backward + forward, 1), min(image_size) / max(2 * lateral, 1))
    zoom *= _IMAGE_FILL_FRACTION
    grid_offset = 0j
    if spec.pixel_size and zoom * spec.pixel_size >= 1:
        zoom = math.floor(zoom * spec.pixel_size) / spec.pixel_size
        grid_offset = complex(*(side % 2 / 2 for side in image_size))
    center = round((forward - backward) / 2 * zoom) * _get_forward(image_size) + grid_offset
    return Camera(to_point(center / zoom), zoom)


def fade_margins(pixels: NDArray[np.uint8]) -> None:
    """Fade an RGBA image's alpha to 0 across the margins of `fit_camera`, so that bloom has no edge."""
    row_weights, column_weights = (
        np.minimum((1 - np.abs(np.linspace(-1, 1, side))) / (1 - _IMAGE_FILL_FRACTION), 1)
        for side in pixels.shape[:2]
    )
    pixels[..., 3] = np.rint(pixels[..., 3] * np.outer(row_weights, column_weights))


def sample_lifetime(spec: PreviewSpec, image_size: tuple[int, int]) -> list[FrameSample]:
    """Measure the one-shot effects, most densely at their start, or one second of continuous effects."""
    fractions = np.linspace(0, 1, _LIFETIME_SAMPLE_COUNT + 1)[1:] ** 1.5
    return sample_frames(spec, ((spec.duration or 1) * fractions).tolist(), image_size)


def sample_frames(spec: PreviewSpec, times: list[float], image_size: tuple[int, int]) -> list[FrameSample]:
    """Measure the frames at `times`. If all extents of `spec` are exact, return one empty sample.

    Only the shaders define an effect's shape, so this renders small images and measures their pixels: first
    zoomed out far enough for any effect, then zoomed in on the result.
    """
    if all(preview.has_exact_extent for preview in spec.previews):
        return [FrameSample(0, Extent(0, 0, 0))]
    min_view_radius = max(1.1 * max(measure_sparks(spec, times, image_size)), spec.radius)
    onset_duration = max(preview.onset_duration for preview in spec.previews)
    with Offscreen((_SAMPLE_IMAGE_SIZE, _SAMPLE_IMAGE_SIZE), background=(0, 0, 0, 0)) as offscreen:

        def sample_within(view_radius: float) -> Iterator[FrameSample]:
            camera = Camera(zoom=_SAMPLE_IMAGE_SIZE / 2 / max(view_radius, min_view_radius))
            for time, fleet in zip(times, simulate_frames(spec, times, image_size), strict=True):
                pixels = offscreen.render(fleet, camera)
                visible_indices = np.array((pixels[..., 3] > _MAX_NEGLIGIBLE_ALPHA).nonzero())
                down, right = (visible_indices + 0.5 - _SAMPLE_IMAGE_SIZE / 2) / camera.zoom
                score = _measure_detail(pixels) * min(time / onset_duration, 1)
                yield FrameSample(time, _get_point_extent(right - 1j * down, image_size), score)

        coarse_samples = sample_within(max(_MIN_SEARCH_RADIUS * spec.radius, 2 * max(spec.get_extent())))
        return list(sample_within(1.5 * max(max(sample.extent) for sample in coarse_samples)))


def measure_sparks(spec: PreviewSpec, times: list[float], image_size: tuple[int, int]) -> Extent:
    """Return the extent of the sparks in the frames at `times`."""
    fleets = simulate_frames(spec, times, image_size)
    return merge_extents(_get_point_extent(fleet.sparks.position @ (1, 1j), image_size) for fleet in fleets)


def _measure_detail(pixels: NDArray[np.uint8]) -> float:
    """Return the total variation of an image, which is higher for a fireball with sparks than for a flash."""
    brightness = pixels[..., 0].astype(np.int32) + pixels[..., 1] + pixels[..., 2]
    return float(sum(np.abs(np.diff(brightness * pixels[..., 3], axis=axis)).sum() for axis in (0, 1)))


def _get_forward(image_size: tuple[int, int]) -> complex:
    """Return the ship's heading as a unit vector: right, or up if the image is taller than it is wide."""
    width, height = image_size
    return 1 if width >= height else 1j


def _get_point_extent(world_positions: NDArray[np.complex128], image_size: tuple[int, int]) -> Extent:
    local_positions = world_positions / _get_forward(image_size)
    distances = (-local_positions.real, local_positions.real, np.abs(local_positions.imag))
    return Extent(*(float(side.max(initial=0)) for side in distances))
