"""Cuts an image into convex cells that have similar numbers of visible texels, by binary space partitioning.

Coordinates are in pattern space, in which the image is centered and has an area of 1.
"""

import cmath
import math
import random
from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from thruster_gl.config.texture import TextureData
from thruster_gl.core.datatypes import FloatArray

type Cut = tuple[float, float]
"""A half-plane: the angle of its outward normal, and the distance of its edge along that normal."""

MAX_CUTS = 8
"""The number of cuts around a cell in hull.vert."""

_NO_CUT = (0.0, 1000.0)
_SAMPLES_PER_CELL = 12

WHOLE_IMAGE = np.array([[-0.5, -0.5, 0.5, 0.5, 0, 0, 1, 1, *_NO_CUT * MAX_CUTS]], np.float32)
"""The only cell of a square image that is not cut."""


@lru_cache(64)
def create_cells(texture: TextureData, count: int, size: complex) -> FloatArray:
    """Return one row per cell of an image that has `size`, or no rows if the image is transparent.

    A row holds the minimum and the maximum of the cell's bounds, its centroid, `size`, and `MAX_CUTS` cuts.
    """
    height, width, _ = texture.texels.shape
    visible_texels = np.flatnonzero(texture.texels[..., 3])
    if not len(visible_texels):
        return WHOLE_IMAGE[:0]
    sample_count = _SAMPLES_PER_CELL * count
    jitter = np.random.default_rng(count).random((3, sample_count))
    strata = (np.arange(sample_count) + jitter[0]) * (len(visible_texels) / sample_count)
    y, x = np.divmod(visible_texels.take(strata.astype(np.intp), mode="clip"), width)
    samples = ((x + jitter[1]) / width - 0.5) * size.real + ((y + jitter[2]) / height - 0.5) * size.imag * 1j
    outline = [-size / 2, size.conjugate() / 2, size / 2, -size.conjugate() / 2]
    rows = []
    for polygon, centroid, cuts in _split_cell(outline, samples.tolist(), count, [], random.Random(count)):
        x_values = [point.real for point in polygon]
        y_values = [point.imag for point in polygon]
        bounds = (min(x_values), min(y_values), max(x_values), max(y_values))
        padded_cuts = sum(cuts + [_NO_CUT] * (MAX_CUTS - len(cuts)), ())
        rows.append((*bounds, centroid.real, centroid.imag, size.real, size.imag, *padded_cuts))
    return np.array(rows, np.float32)


def _split_cell(
    polygon: list[complex], samples: list[complex], count: int, cuts: list[Cut], rng: random.Random
) -> Iterator[tuple[list[complex], complex, list[Cut]]]:
    """Yield the outline, the centroid and the cuts of each of `count` parts of a cell."""
    centroid = sum(samples) / len(samples)
    if count == 1:
        yield polygon, centroid, cuts
        return
    # A cut roughly across the longest axis leaves compact parts.
    angle = cmath.phase(sum([(point - centroid) ** 2 for point in samples])) / 2 + rng.uniform(-0.55, 0.55)
    to_cut_space = cmath.rect(1, -angle)
    samples = sorted(samples, key=lambda point: (point * to_cut_space).real)
    near_count = count // 2
    far_count = count - near_count
    index = round(len(samples) * near_count / count * rng.uniform(0.75, 1.25))
    index = min(max(index, near_count), len(samples) - far_count)
    distance = ((samples[index - 1] + samples[index]) / 2 * to_cut_space).real
    for cut, part_samples, part_count in (
        ((angle, distance), samples[:index], near_count),
        ((angle + math.pi, -distance), samples[index:], far_count),
    ):
        yield from _split_cell(_clip_polygon(polygon, cut), part_samples, part_count, [*cuts, cut], rng)


def _clip_polygon(polygon: list[complex], cut: Cut) -> list[complex]:
    angle, distance = cut
    to_cut_space = cmath.rect(1, -angle)
    heights = [(point * to_cut_space).real - distance for point in polygon]
    clipped = []
    for index, (point, height) in enumerate(zip(polygon, heights, strict=True)):
        if (height <= 0) != (heights[index - 1] <= 0):
            clipped.append(point + (polygon[index - 1] - point) * height / (height - heights[index - 1]))
        if height <= 0:
            clipped.append(point)
    return clipped
