"""The trails as an effect kind."""

from collections.abc import Mapping
from typing import override

import numpy as np

from thruster_gl.config.trail import TrailStyle
from thruster_gl.simulation.effect_kind import (
    ADDITIVE_PASS,
    ALPHA_PASS,
    EMISSIVE_PASSES,
    Batch,
    EffectKind,
    Output,
    Shader,
    ViewBounds,
    get_blended_passes,
    get_emissive_passes,
)
from thruster_gl.simulation.environment import Environment
from thruster_gl.simulation.flame_system import FlameSystem
from thruster_gl.simulation.trail_segments import SegmentTable
from thruster_gl.simulation.trail_system import TrailSystem


def _create_smoke_shader(is_stylized: bool) -> Shader:
    switches = {"EMISSIVE": False, "TURBULENT": True, "STYLIZED": is_stylized}
    return Shader("trail", 4, ALPHA_PASS | ADDITIVE_PASS, Output.FRAME, switches)


def _create_glow_shader(is_turbulent: bool) -> Shader:
    switches = {"EMISSIVE": True, "TURBULENT": is_turbulent, "STYLIZED": True}
    return Shader("trail", 4, EMISSIVE_PASSES, switches=switches)


def _pair_fields(dtype: np.dtype[np.void], **pair_names: str) -> np.dtype[np.void]:
    """Rename float fields, and extend each over the next float. A shader may have only 16 attributes."""
    fields = dict(dtype.fields or {})
    names = [pair_names.get(name, name) for name in fields]
    formats = [np.complex64 if name in pair_names else field[0] for name, field in fields.items()]
    return np.dtype({"names": names, "formats": formats, "offsets": [field[1] for field in fields.values()]})


_SMOKE = _create_smoke_shader(is_stylized=False)
_STYLIZED_SMOKE = _create_smoke_shader(is_stylized=True)
_GLOW = _create_glow_shader(is_turbulent=False)
_TURBULENT_GLOW = _create_glow_shader(is_turbulent=True)


class TrailKind(EffectKind):
    """Updates and draws a `TrailSystem`."""

    record_dtypes = (_pair_fields(SegmentTable.dtypes["segment"], old_time="times", old_radius="radii"),)
    style_class = TrailStyle
    shaders = (_SMOKE, _STYLIZED_SMOKE, _GLOW, _TURBULENT_GLOW)

    def __init__(self, trails: TrailSystem, flames: FlameSystem, environment: Environment) -> None:
        self._trails = trails
        self._flames = flames
        self._environment = environment
        self._appearance_version = 0

    @override
    def update(self, dt: float, wall_dt: float) -> None:
        if self._trails.styles.styles:
            self._trails.settings_dirty |= self._appearance_version != self._flames.appearance_version
            self._appearance_version = self._flames.appearance_version
            environment = self._environment
            self._trails.update(dt, wall_dt, environment.time, environment.origin_shift, environment.unit)

    @override
    def shift(self, displacement: complex) -> None:
        self._trails.world_shift += displacement

    @override
    def reset(self) -> None:
        self._trails.reset()

    @override
    def reclaim_storage(self) -> None:
        self._trails.reclaim_storage()

    @override
    def is_empty(self) -> bool:
        return not self._trails.styles.styles

    @override
    def create_batch(self, view: ViewBounds) -> Batch:
        trails = self._trails
        count, records = trails.get_segment_records()
        return Batch(count, (records,), trails.styles.version, trails.styles, trails.clock)

    @override
    def select_shaders(self) -> Mapping[Shader, int]:
        styles = self._trails.styles.styles.values()
        shaders = {}
        if smoke_styles := [style for style in styles if not style.glows]:
            is_stylized = any(style.core or style.color_steps for style in smoke_styles)
            shaders[_STYLIZED_SMOKE if is_stylized else _SMOKE] = get_blended_passes(ALPHA_PASS, smoke_styles)
        if glow_styles := [style for style in styles if style.glows]:
            shader = _TURBULENT_GLOW if any(style.turbulence for style in glow_styles) else _GLOW
            shaders[shader] = get_emissive_passes(any(style.cover for style in glow_styles))
        return shaders
