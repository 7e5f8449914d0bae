"""The render passes: each kind of effect's shaders and vertex format, and how its instances are gathered."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from thruster_gl.config.base import Style
from thruster_gl.config.burst import BurstStyle
from thruster_gl.config.flame import FlameStyle
from thruster_gl.config.registry import StyleRegistry
from thruster_gl.config.trail import TrailStyle
from thruster_gl.core.table import Rows, Table, get_byte_view
from thruster_gl.render import culling
from thruster_gl.render.device import ADDITIVE_PASS, ALPHA_PASS, MULTIPLY_PASS, OVERLAY_PASS
from thruster_gl.render.view import ViewTransform
from thruster_gl.simulation.burst_pool import BurstPool
from thruster_gl.simulation.flames import ThrusterTable
from thruster_gl.simulation.particle_pool import SparkPool
from thruster_gl.simulation.simulation import Simulation
from thruster_gl.simulation.trail_segments import SegmentTable

_EMISSIVE_PASSES = MULTIPLY_PASS | ADDITIVE_PASS


@dataclass(frozen=True)
class Shader:
    """A pair of shader files, compiled with a set of switches."""

    name: str  # of its .vert and .frag files
    vertex_count: int  # of an instance's triangle strip, unless `triangle_count_field` is set
    blend_passes: int  # the flags of every blend pass in which it can be used
    is_shaped: bool = False  # the value of SHAPED
    is_turbulent: bool = False  # the value of TURBULENT
    is_emissive: bool = False  # the value of EMISSIVE
    is_stylized: bool = True  # the value of STYLIZED
    triangle_count_field: str | None = None  # a style field: the number of separate triangles in an instance

    def get_switches(self) -> dict[str, bool]:
        """Return the compile-time constants, by name."""
        return {
            "SHAPED": self.is_shaped,
            "TURBULENT": self.is_turbulent,
            "EMISSIVE": self.is_emissive,
            "STYLIZED": self.is_stylized,
        }


@dataclass(frozen=True, eq=False)
class RenderPass:
    """A kind of effect."""

    record_dtypes: Sequence[np.dtype[np.void]]  # one per vertex stream; each field is a vertex attribute
    style_class: type[Style] | None
    shaders: Sequence[Shader]
    select_shaders: Callable[[Simulation], dict[Shader, int]]  # returns those in use, with their blend passes


@dataclass(slots=True)
class Batch:
    """The instances of one render pass in one frame."""

    render_pass: RenderPass
    instance_count: int
    streams: Sequence[memoryview]  # the bytes of each vertex stream: at least `instance_count` records
    version: object  # changes whenever `styles` or the result of `select_shaders` does
    styles: StyleRegistry[Any] | None = None
    time: float = 0.0  # in seconds, on the clock of the records' time columns


def gather_batches(simulation: Simulation, view: ViewTransform, extent_factor: float = 1.0) -> list[Batch]:
    """Return a batch for each render pass that has anything to draw.

    A flame is culled only if it is out of view with its extent multiplied by `extent_factor`.
    """
    batches = []

    thrusters = simulation.thrusters
    rows = simulation.allocator.get_rows_to_process()
    for table, index, _ in thrusters.iter_batches(rows):
        table.nozzle_position[index] = table.position[index] - view.origin
    cull_radius = None
    if len(rows) > culling.MIN_CULL_COUNT:
        cull_radius = culling.get_cull_radius_if_worthwhile(simulation, rows, view)
        if cull_radius is not None:
            rows = culling.find_visible_flames(thrusters, rows, cull_radius, extent_factor)
    if len(rows):
        records = (
            thrusters.byte_views["flame"] if type(rows) is range else _copy_rows(thrusters, "flame", rows)
        )
        batches.append(Batch(FLAME_PASS, len(rows), (records,), simulation.styles.version, simulation.styles))

    sparks = simulation.sparks
    if cull_radius is not None:
        rows = culling.find_visible_sparks(sparks, view.origin - sparks.world_shift, cull_radius)
        if len(rows):
            copies = [_copy_rows(sparks, name, rows) for name in ("offset", "life", "spawn")]
            batches.append(Batch(SPARK_PASS, len(rows), copies, sparks.has_cover))
    elif sparks.row_count:
        views = sparks.byte_views
        streams = (views["offset"], views["life"], views["spawn"])
        batches.append(Batch(SPARK_PASS, sparks.row_count, streams, sparks.has_cover))

    trails = simulation.trails
    if trails.styles.styles:
        count, records = trails.get_segment_records()
        if count:
            batches.append(
                Batch(TRAIL_PASS, count, (records,), trails.styles.version, trails.styles, trails.clock)
            )

    bursts = simulation.bursts
    if count := bursts.row_count:
        records = bursts.byte_views["burst"]
        batches.append(
            Batch(BURST_PASS, count, (records,), bursts.styles.version, bursts.styles, bursts.clock)
        )
    return batches


def create_warm_up_batch(render_pass: RenderPass) -> Batch:
    """Return a batch of one instance whose record is all zeros, and so invisible."""
    zeros = [memoryview(bytearray(dtype.itemsize)) for dtype in render_pass.record_dtypes]
    return Batch(render_pass, 1, zeros, None)


def _copy_rows(table: Table, storage_name: str, rows: Rows) -> memoryview:
    """Return the bytes of some rows, padded so that their size seldom changes between frames."""
    source = table.opaque_views[storage_name]
    size_step = 1 << max(len(rows).bit_length() - 4, 4)
    records = np.empty(len(rows) + -len(rows) % size_step, source.dtype)
    source.take(rows, out=records[: len(rows)], mode="clip")  # the default mode would copy twice
    return get_byte_view(records)


def _pair_fields(dtype: np.dtype[np.void], **pair_names: str) -> np.dtype[np.void]:
    """Rename float fields, and extend each over the next float. A shader may have only 16 attributes."""
    fields = dict(dtype.fields or {})
    names = [pair_names.get(name, name) for name in fields]
    formats = [np.complex64 if name in pair_names else field[0] for name, field in fields.items()]
    return np.dtype({"names": names, "formats": formats, "offsets": [field[1] for field in fields.values()]})


def _get_emissive_passes(has_cover: bool) -> int:
    return _EMISSIVE_PASSES if has_cover else ADDITIVE_PASS


def _get_blended_passes(own_pass: int, styles: Sequence[Style]) -> int:
    """Return the passes of an alpha-blended effect: `own_pass` for its cover, and additive for the rest."""
    blend_passes = 0
    if any(style.cover > 0 for style in styles):
        blend_passes |= own_pass
    if any(style.cover < 1 for style in styles):
        blend_passes |= ADDITIVE_PASS
    return blend_passes


def _select_flame_shaders(simulation: Simulation) -> dict[Shader, int]:
    get_max = simulation.styles.get_field_max
    if get_max("turbulence"):
        shader = _TURBULENT_FLAME
    elif get_max("is_shaped"):
        shader = _SHAPED_FLAME
    else:
        shader = _PLAIN_FLAME
    shaders = (shader, _FLAME_SPLASH) if simulation.environment.collision_plane else (shader,)
    return dict.fromkeys(shaders, _get_emissive_passes(get_max("cover") > 0))


def _select_spark_shaders(simulation: Simulation) -> dict[Shader, int]:
    return {_SPARK: _get_emissive_passes(simulation.sparks.has_cover)}


def _select_trail_shaders(simulation: Simulation) -> dict[Shader, int]:
    styles = simulation.trails.styles.styles.values()
    shaders = {}
    if smoke_styles := [style for style in styles if not style.glows]:
        is_stylized = any(style.core or style.color_steps for style in smoke_styles)
        shaders[_STYLIZED_SMOKE_TRAIL if is_stylized else _SMOKE_TRAIL] = _get_blended_passes(
            ALPHA_PASS, smoke_styles
        )
    if glow_styles := [style for style in styles if style.glows]:
        shader = _TURBULENT_GLOW_TRAIL if any(style.turbulence for style in glow_styles) else _GLOW_TRAIL
        shaders[shader] = _get_emissive_passes(any(style.cover for style in glow_styles))
    return shaders


def _select_burst_shaders(simulation: Simulation) -> dict[Shader, int]:
    styles = simulation.bursts.styles.styles.values()
    shaders = {}
    if shield_styles := [style for style in styles if style.ripple]:
        shaders[_SHIELD] = _get_blended_passes(OVERLAY_PASS, shield_styles)
    if blast_styles := [style for style in styles if style.fireball or style.flash or style.ring]:
        shaders[_BURST_LIGHT] = _get_blended_passes(OVERLAY_PASS, blast_styles)
    if fireball_styles := [style for style in styles if style.fireball]:
        shaders[_BURST_FIREBALL] = _get_blended_passes(OVERLAY_PASS, fireball_styles)
    if streak_styles := [style for style in styles if style.streaks]:
        shaders[_STREAKS] = _get_emissive_passes(any(style.cover for style in streak_styles))
    return shaders


_PLAIN_FLAME = Shader("flame", 3, _EMISSIVE_PASSES)
_SHAPED_FLAME = Shader("flame", 3, _EMISSIVE_PASSES, is_shaped=True)
_TURBULENT_FLAME = Shader("flame", 3, _EMISSIVE_PASSES, is_shaped=True, is_turbulent=True)
_FLAME_SPLASH = Shader("flame_splash", 4, _EMISSIVE_PASSES)
FLAME_PASS = RenderPass(
    [ThrusterTable.dtypes["flame"]],
    FlameStyle,
    [_PLAIN_FLAME, _SHAPED_FLAME, _TURBULENT_FLAME, _FLAME_SPLASH],
    _select_flame_shaders,
)

# Sparks have three vertex streams, so that the pool's contiguous columns are uploaded without interleaving.
_SPARK_RECORD_DTYPES = [
    np.dtype([("offset", SparkPool.dtypes["offset"])]),
    np.dtype([("life", SparkPool.dtypes["life"])]),
    SparkPool.dtypes["spawn"],
]
_SPARK = Shader("spark", 4, _EMISSIVE_PASSES)
SPARK_PASS = RenderPass(_SPARK_RECORD_DTYPES, None, [_SPARK], _select_spark_shaders)

_SMOKE_TRAIL = Shader("trail", 4, ALPHA_PASS | ADDITIVE_PASS, is_turbulent=True, is_stylized=False)
_STYLIZED_SMOKE_TRAIL = Shader("trail", 4, ALPHA_PASS | ADDITIVE_PASS, is_turbulent=True)
_GLOW_TRAIL = Shader("trail", 4, _EMISSIVE_PASSES, is_emissive=True)
_TURBULENT_GLOW_TRAIL = Shader("trail", 4, _EMISSIVE_PASSES, is_turbulent=True, is_emissive=True)
TRAIL_PASS = RenderPass(
    [_pair_fields(SegmentTable.dtypes["segment"], old_time="times", old_radius="radii")],
    TrailStyle,
    [_SMOKE_TRAIL, _STYLIZED_SMOKE_TRAIL, _GLOW_TRAIL, _TURBULENT_GLOW_TRAIL],
    _select_trail_shaders,
)

_BURST_SIDE_COUNT = 10  # SIDE_COUNT in burst.vert
_SHIELD = Shader("shield", 4, OVERLAY_PASS | ADDITIVE_PASS)
_BURST_LIGHT = Shader("burst", 2 * _BURST_SIDE_COUNT + 2, OVERLAY_PASS | ADDITIVE_PASS)
_BURST_FIREBALL = Shader("burst", _BURST_SIDE_COUNT, OVERLAY_PASS | ADDITIVE_PASS, is_turbulent=True)
_STREAKS = Shader("streak", 3, _EMISSIVE_PASSES, triangle_count_field="streaks")
BURST_PASS = RenderPass(
    [BurstPool.dtypes["burst"]],
    BurstStyle,
    [_SHIELD, _BURST_LIGHT, _BURST_FIREBALL, _STREAKS],
    _select_burst_shaders,
)

RENDER_PASSES = (FLAME_PASS, SPARK_PASS, TRAIL_PASS, BURST_PASS)
