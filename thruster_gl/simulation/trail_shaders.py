"""The variants of the trail shader, and their vertex attributes."""

from collections.abc import Collection

import numpy as np

from thruster_gl.config.trail import TrailStyle
from thruster_gl.simulation.effect_kind import (
    ADDITIVE_PASS,
    ALPHA_PASS,
    EMISSIVE_PASSES,
    Output,
    Shader,
    get_blended_passes,
    get_emissive_passes,
)
from thruster_gl.simulation.trail_segments import SegmentTable

_SMOKE = Shader(
    "trail",
    4,
    ALPHA_PASS | ADDITIVE_PASS,
    Output.FRAME,
    {"EMISSIVE": False, "TURBULENT": True},
)
_GLOW = Shader("trail", 4, EMISSIVE_PASSES, switches={"EMISSIVE": True, "TURBULENT": False})
_TURBULENT_GLOW = Shader("trail", 4, EMISSIVE_PASSES, switches={"EMISSIVE": True, "TURBULENT": True})
TRAIL_SHADERS = (_SMOKE, _GLOW, _TURBULENT_GLOW)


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
        shaders[_SMOKE] = get_blended_passes(ALPHA_PASS, smoke_styles)
    if glow_styles := [style for style in styles if style.glows]:
        shader = _TURBULENT_GLOW if any(style.turbulence for style in glow_styles) else _GLOW
        shaders[shader] = get_emissive_passes(any(style.cover for style in glow_styles))
    return shaders
