"""Where line segments enter polygons and ellipses. Each result is a fraction of the segment, or 1 for a miss.

A segment that starts inside its shape does not enter it.
"""

from collections.abc import Sequence

import numpy as np

from thruster_gl.core.datatypes import FloatArray, VectorArray
from thruster_gl.simulation.targets import scale_vector


def get_polygon_edges(points: Sequence[Sequence[float]]) -> VectorArray:
    """Return the two vertices of each edge, with shape (edge count, 2). No points give one empty edge."""
    vertices = [complex(x, y) for x, y in points] or [0j]
    return np.array([vertices, vertices[1:] + vertices[:1]]).T


def cast_at_polygons(
    polygons: list[VectorArray], scale: VectorArray, start: VectorArray, span: VectorArray
) -> FloatArray:
    """Cast from `start` to `start + span` at the edges of each polygon, which are multiplied by `scale`."""
    edge_counts = np.fromiter(map(len, polygons), np.intp, len(polygons))
    first_edges = edge_counts.cumsum() - edge_counts
    scale, start, span = np.array([scale, start, span]).repeat(edge_counts, axis=1)
    # In this space, each segment runs from 0 to 1 along the real axis.
    tail, head = (scale_vector(np.concatenate(polygons).T, scale) - start) / span
    is_crossing = (tail.imag > 0) != (head.imag > 0)
    fraction = (tail.conjugate() * head).imag / np.where(is_crossing, head.imag - tail.imag, 1)
    is_crossing &= fraction >= 0
    is_inside = np.logical_xor.reduceat(is_crossing, first_edges)
    nearest = np.minimum.reduceat(np.where(is_crossing, fraction, 1), first_edges)
    entry: FloatArray = np.where(is_inside, 1, np.minimum(nearest, 1))
    return entry


def cast_at_ellipses(semi_axes: VectorArray, start: VectorArray, span: VectorArray) -> FloatArray:
    """Cast from `start` to `start + span` at ellipses around the origin. Both semi-axes must be positive."""
    inverse_axes = 1 / semi_axes.real + 1j / semi_axes.imag
    span = scale_vector(span, inverse_axes)
    center = -scale_vector(start, inverse_axes) / span  # of a circle of radius 1 / abs(span)
    squared_half_chord = abs(span) ** -2 - center.imag**2
    fraction = center.real - np.sqrt(np.maximum(squared_half_chord, 0))
    return np.where((squared_half_chord > 0) & (fraction >= 0), np.minimum(fraction, 1), 1)
