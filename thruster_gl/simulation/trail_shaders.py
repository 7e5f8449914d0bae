"""The variants of the trail shader, and their vertex attributes."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from thruster_gl.config.trail import TrailStyle
from thruster_gl.simulation.shader import (
    ADDITIVE_PASS,
    ALPHA_PASS,
    EMISSIVE_PASSES,
    Output,
    Shader,
    get_blended_passes,
    get_emissive_passes,
)
from thruster_gl.simulation.trail_segments import SegmentTable

_SMOKE_SWITCHES = {"EMISSIVE": False, "TURBULENT": True, "STYLIZED": False}
_GLOW_SWITCHES = {"EMISSIVE": True, "TURBULENT": False, "STYLIZED": True}
_SMOKE = Shader("trail", 4, ALPHA_PASS | ADDITIVE_PASS, Output.FRAME, _SMOKE_SWITCHES)
_STYLIZED_SMOKE = replace(_SMOKE, switches=_SMOKE_SWITCHES | {"STYLIZED": True})
_GLOW = Shader("trail", 4, EMISSIVE_PASSES, switches=_GLOW_SWITCHES)
_TURBULENT_GLOW = replace(_GLOW, switches=_GLOW_SWITCHES | {"TURBULENT": True})
TRAIL_SHADERS = (_SMOKE, _STYLIZED_SMOKE, _GLOW, _TURBULENT_GLOW)


def _pair_fields(dtype: np.dtype[np.void], **pair_names: str) -> np.dtype[np.void]:
    """Rename float fields, and extend each over the next float. A shader may have only 16 attributes."""
    fields = dict(dtype.fields or {})
    names = [pair_names.get(name, name) for name in fields]
    formats = [np.complex64 if name in pair_names else field[0] for name, field in fields.items()]
    return np.dtype({"names": names, "formats": formats, "offsets": [field[1] for field in fields.values()]})


SEGMENT_DTYPE = _pair_fields(SegmentTable.dtypes["segment"], old_time="times", old_radius="radii")


def select_trail_shaders(styles: Collection[TrailStyle]) -> dict[Shader, int]:
    """Return the shaders that draw `styles`, each with its blend passes."""
    shaders = {}
    if smoke_styles := [style for style in styles if not style.glows]:
        is_stylized = any(style.core or style.color_steps for style in smoke_styles)
        shaders[_STYLIZED_SMOKE if is_stylized else _SMOKE] = get_blended_passes(ALPHA_PASS, smoke_styles)
    if glow_styles := [style for style in styles if style.glows]:
        shader = _TURBULENT_GLOW if any(style.turbulence for style in glow_styles) else _GLOW
        shaders[shader] = get_emissive_passes(any(style.cover for style in glow_styles))
    return shaders
