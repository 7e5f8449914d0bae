"""Culls flames and sparks against the view's bounding circle.

Culling costs a gather of the remaining records, so it is done only when most of a large fleet is out of view.
"""

import numpy as np
from numpy.typing import NDArray

from thruster_gl.core import array_ops
from thruster_gl.core.datatypes import Array
from thruster_gl.core.table import Rows, rows_to_index
from thruster_gl.render.view import ViewTransform
from thruster_gl.simulation.flames import ThrusterTable
from thruster_gl.simulation.particle_pool import SparkPool
from thruster_gl.simulation.simulation import Simulation

MIN_CULL_COUNT = 200
"""A fleet with at most this many thrusters is never culled."""

_SAMPLE_COUNT = 100
_SAMPLE_INTERVAL = 0.25  # seconds
_MARGIN_PIXELS = 10.0  # for antialiasing, and the largest spark_min_pixels
_MARGIN_CELLS = 3.0  # that margin in `pixel_size` cells, plus the offset of the snapped origin
_MIN_VISIBLE_COLOR = 1 << 24  # the smallest packed color whose alpha is not 0


def get_cull_radius_if_worthwhile(simulation: Simulation, rows: Rows, view: ViewTransform) -> float | None:
    """Return the distance from the view's origin beyond which nothing is visible.

    Return None instead if most flames in a sample of `rows` are within that distance. Not culling is always
    correct, so that result is reused for up to `_SAMPLE_INTERVAL` seconds.
    """
    key = (view.x_axis, view.y_axis, simulation.time // _SAMPLE_INTERVAL)
    if simulation.unculled_view_key == key:
        return None
    cull_radius = view.get_bounding_radius(_MARGIN_PIXELS) + _MARGIN_CELLS * (simulation.pixel_size or 0.0)
    sample = rows[:: len(rows) // _SAMPLE_COUNT | 1]  # an odd stride, so that twin engines are both sampled
    visible_count = np.count_nonzero(
        _get_visibility_mask(simulation.thrusters, rows_to_index(sample), cull_radius)
    )
    if 2 * visible_count < len(sample):
        return cull_radius
    simulation.unculled_view_key = key
    return None


def find_visible_flames(
    thrusters: ThrusterTable, rows: Rows, cull_radius: float, extent_factor: float = 1.0
) -> Array:
    """Return those of `rows` whose flames may be in view, with extents multiplied by `extent_factor`."""
    index = rows_to_index(rows)
    return array_ops.select_rows(index, _get_visibility_mask(thrusters, index, cull_radius, extent_factor))


def find_visible_sparks(sparks: SparkPool, view_origin: complex, cull_radius: float) -> Array:
    """Return the rows of the sparks that may be in view.

    Each is tested by its own position, because a ship that wraps around the screen leaves its sparks behind.
    """
    count = sparks.row_count
    rounded_origin = np.complex64(view_origin)
    rounding_error = abs(view_origin - complex(rounded_origin))
    distance = np.abs(sparks.anchor[:count] - rounded_origin + sparks.offset[:count]) - sparks.size[:count]
    rows = np.flatnonzero((distance < cull_radius + rounding_error) & (sparks.life[:count] > 0))
    return np.asarray(rows[sparks.color[rows] >= _MIN_VISIBLE_COLOR])


def _get_visibility_mask(
    thrusters: ThrusterTable, index: slice | Array, cull_radius: float, extent_factor: float = 1.0
) -> NDArray[np.bool]:
    extents = thrusters.extent[index] * extent_factor
    return np.asarray(abs(thrusters.nozzle_position[index]) - extents < cull_radius)
