"""How a kind of effect declares its shaders: their blend passes, and what they draw into."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from enum import IntFlag, auto

from thruster_gl.config.base import Style

# The blend passes of a layer, as in blend_pass.glsl. They are bit flags, so one int holds a set of them.
ALPHA_PASS = 1
MULTIPLY_PASS = 2
OVERLAY_PASS = 4
ADDITIVE_PASS = 8
EMISSIVE_PASSES = MULTIPLY_PASS | ADDITIVE_PASS
BLEND_PASSES = (ALPHA_PASS, MULTIPLY_PASS, OVERLAY_PASS, ADDITIVE_PASS)
"""The blend passes in draw order."""


class Output(IntFlag):
    """What a shader draws into: the game's frame, or a buffer from which post effects are computed."""

    FRAME = auto()
    EMISSION = auto()  # the source of bloom
    LIGHT = auto()
    DISPLACEMENT = auto()


@dataclass(frozen=True, eq=False)
class Shader:
    """A pair of shader files, compiled with a set of switches."""

    name: str  # of its .vert and .frag files: in shaders/, or an absolute path
    vertex_count: int = 4  # of an instance's triangle strip
    blend_passes: int = ADDITIVE_PASS  # the flags of every blend pass in which it can be used
    outputs: Output = Output.FRAME | Output.EMISSION
    switches: Mapping[str, bool] = field(default_factory=dict)  # compile-time constants


def get_emissive_passes(has_cover: bool) -> int:
    """Return the blend passes of an effect that adds light, and may occlude the background."""
    return EMISSIVE_PASSES if has_cover else ADDITIVE_PASS


def get_blended_passes(own_pass: int, styles: Iterable[Style]) -> int:
    """Return the passes of an alpha-blended effect: `own_pass` for its cover, and additive for the rest."""
    blend_passes = 0
    for style in styles:
        if style.cover > 0:
            blend_passes |= own_pass
        if style.cover < 1:
            blend_passes |= ADDITIVE_PASS
    return blend_passes
