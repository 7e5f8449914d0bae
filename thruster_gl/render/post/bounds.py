"""Finds the pixels that the post effects of a frame can change, so that the passes are scissored or skipped.

Each instance is bounded by a circle. The radii are upper bounds on the geometry in the vertex shaders.
"""

import math
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from thruster_gl.core.datatypes import Array
from thruster_gl.render.passes import BURST_PASS, FLAME_PASS, SPARK_PASS, TRAIL_PASS, Batch, RenderPass
from thruster_gl.render.post.targets import PixelRect
from thruster_gl.render.view import ClipVector, ViewTransform
from thruster_gl.simulation.flames import RGB_MASK
from thruster_gl.simulation.simulation import Simulation

type _Circles = tuple[Array, Array, Array]
"""Complex centers relative to the view's origin, radii in world units, and whether each instance is drawn."""

_MARGIN_PIXELS = 24.0  # for the filtering of the light buffer, and the largest spark_min_pixels
_MARGIN_CELLS = 3.0  # with pixel_size


def find_affected_rect(
    simulation: Simulation, batches: Sequence[Batch], view: ViewTransform, bloom_radius: float
) -> PixelRect | None:
    """Return a rectangle around all that the post effects change, or None if no effect is in view.

    Args:
        simulation: The fleet.
        batches: Its instances.
        view: Its view. The rectangle is relative to the viewport.
        bloom_radius: How far bloom spreads, in pixels. With 0, sparks and trails are ignored.
    """
    width, height = view.viewport_size
    viewport = PixelRect(0, 0, width, height)
    projection = _get_projection(view[1:], simulation.pixel_size or 0.0)
    left = bottom = math.inf
    right = top = -math.inf
    batch_by_pass = {batch.render_pass: batch for batch in batches}
    for render_pass, get_circles in _CIRCLE_FUNCTIONS.items():
        batch = batch_by_pass.get(render_pass)
        if batch is None or (not bloom_radius and render_pass in (SPARK_PASS, TRAIL_PASS)):
            continue
        centers, radii, is_live = get_circles(simulation, batch, view.origin)
        if projection is None:  # in perspective, a circle may extend to the horizon
            if is_live.any():
                return viewport
            continue
        # How far each circle reaches from the center of the viewport: to the left, down, to the right and up.
        reaches = (projection.gradients * centers).real + (projection.scales * radii + projection.margins)
        is_visible = is_live & (reaches > -projection.half_sides).all(axis=0)
        extents = reaches.max(axis=1, where=is_visible, initial=-math.inf).tolist()
        left = min(left, width / 2 - extents[0] - bloom_radius)
        bottom = min(bottom, height / 2 - extents[1] - bloom_radius)
        right = max(right, width / 2 + extents[2] + bloom_radius)
        top = max(top, height / 2 + extents[3] + bloom_radius)
        if left <= 0 and bottom <= 0 and right >= width and top >= height:
            return viewport  # the remaining instances cannot add anything
    if left == math.inf:
        return None
    return PixelRect(
        int(max(left, 0)), int(max(bottom, 0)), math.ceil(min(right, width)), math.ceil(min(top, height))
    )


class _Projection(NamedTuple):
    """An affine view, as columns with a row for each of the directions left, down, right and up."""

    gradients: Array  # the real part of its product with a position is the distance in pixels
    scales: Array  # pixels per world unit
    margins: Array  # in pixels
    half_sides: Array  # from the center of the viewport to its edge, in pixels


@lru_cache(maxsize=8)
def _get_projection(
    view_fields: tuple[ClipVector, ClipVector, ClipVector, tuple[int, int]], pixel_size: float
) -> _Projection | None:
    """Return the projection of a view, given its fields except the origin, or None if it has perspective."""
    x_axis, y_axis, (_, _, clip_w), (width, height) = view_fields
    if x_axis[2] or y_axis[2]:
        return None
    rightward = complex(x_axis[0], -y_axis[0]) * width / (2 * clip_w)
    upward = complex(x_axis[1], -y_axis[1]) * height / (2 * clip_w)
    gradients = np.array([[-rightward], [-upward], [rightward], [upward]])
    scales = np.abs(gradients)
    margins = _MARGIN_PIXELS + _MARGIN_CELLS * pixel_size * scales
    return _Projection(gradients, scales, margins, np.array([[width / 2], [height / 2]] * 2))


def _get_records(batch: Batch, stream_index: int = 0) -> Array:
    dtype = batch.render_pass.record_dtypes[stream_index]
    return np.frombuffer(batch.streams[stream_index], dtype, batch.instance_count)


def _to_view_relative(simulation: Simulation, anchors: Array, offsets: Array, origin: complex) -> Array:
    return np.asarray(anchors - np.complex128(origin - simulation.sparks.world_shift) + offsets)


def get_flame_reach(simulation: Simulation) -> float:
    """Return how far from its nozzle the light, the haze and the cones of a flame reach, in flame lengths."""
    get_max = simulation.styles.get_field_max
    return max(0.8 + get_max("light_size"), 2 * get_max("max_cone_length"))


def _get_flame_circles(simulation: Simulation, batch: Batch, origin: complex) -> _Circles:
    records = _get_records(batch)
    lengths = records["flame_length"]
    width_factor = 4 * simulation.styles.get_field_max("max_cone_width")
    radii = lengths * get_flame_reach(simulation) + records["half_width"] * width_factor
    return records["nozzle_position"], radii, (lengths > 0) & (records["outer_color"] > RGB_MASK)


def _get_burst_circles(simulation: Simulation, batch: Batch, origin: complex) -> _Circles:
    records = _get_records(batch)
    styles = simulation.bursts.styles
    style_indices = records["style_index"].astype(np.intp)
    ages = batch.time - records["start_time"]
    is_live = (ages < styles.get_field_column("seconds").take(style_indices)) & (records["radius"] > 0)
    radii = records["radius"] * styles.get_field_column("max_extent").take(style_indices)
    offsets = records["offset"] + records["velocity"] * ages
    return _to_view_relative(simulation, records["anchor"], offsets, origin), radii, is_live


def _get_spark_circles(simulation: Simulation, batch: Batch, origin: complex) -> _Circles:
    spawn_records = _get_records(batch, 2)
    centers = _to_view_relative(simulation, spawn_records["anchor"], _get_records(batch)["offset"], origin)
    is_live = (_get_records(batch, 1)["life"] > 0) & (spawn_records["color"] > RGB_MASK)
    return centers, spawn_records["size"], is_live


def _get_trail_circles(simulation: Simulation, batch: Batch, origin: complex) -> _Circles:
    records = _get_records(batch)
    styles = simulation.trails.styles
    style_indices = records["style_index"].astype(np.intp)
    old_ages = batch.time - records["times"].real
    old_displacements = records["old_drift"] * old_ages
    new_ages = batch.time - records["times"].imag
    chords = records["chord"] + records["new_drift"] * new_ages - old_displacements
    offsets = records["offset"] + old_displacements + chords / 2
    widths = np.maximum(records["radii"].real, records["radii"].imag)
    radii = np.abs(chords) + widths * styles.get_field_column("width").take(style_indices, axis=-1).max(0)
    radii += np.abs(records["old_impulse"]) * old_ages + np.abs(records["new_impulse"]) * new_ages
    if simulation.environment.collision_plane:  # a trail may spread any distance along the ground
        radii[:] = math.inf
    is_live = new_ages < styles.get_field_column("seconds").take(style_indices)
    is_live &= styles.get_field_column("glows").take(style_indices) & (records["old_color"] > RGB_MASK)
    return _to_view_relative(simulation, records["anchor"], offsets, origin), radii, is_live


# The passes with the largest and the fewest instances come first, since they often cover the whole viewport.
_CIRCLE_FUNCTIONS: dict[RenderPass, Callable[[Simulation, Batch, complex], _Circles]] = {
    FLAME_PASS: _get_flame_circles,
    BURST_PASS: _get_burst_circles,
    SPARK_PASS: _get_spark_circles,
    TRAIL_PASS: _get_trail_circles,
}
