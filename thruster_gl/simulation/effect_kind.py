"""What the simulation and the renderer need from each kind of effect. It is plain data, and calls no GL.

docs/architecture.md has the recipe for a new kind.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import IntFlag, auto
from typing import Any, ClassVar, Literal, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from thruster_gl.config.base import Style
from thruster_gl.config.registry import StyleRegistry

type Layer = Literal["back", "front"]
"""A game draws its sprites between the two layers."""
LAYERS: tuple[Layer, ...] = ("back", "front")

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


class TextureImage(Protocol):
    """The image that a kind's shaders sample as `uniform sampler2D image`."""

    @property
    def texels(self) -> NDArray[np.uint8]:
        """Contiguous RGBA texels, with shape (height, width, 4)."""

    @property
    def version(self) -> object:
        """An object that is replaced whenever all of `texels` must be uploaded."""

    @property
    def written_rects(self) -> Sequence[tuple[int, int, int, int]]:
        """The left, bottom, width and height of each part that was written since `version` changed."""


class ViewBounds(NamedTuple):
    """A circle outside which nothing is visible.

    Attributes:
        origin: Its center, which the shaders subtract from positions.
        radius: Its radius in world units, which may be infinite.
        includes_light: Whether the batches are also drawn into the buffers of the post effects.
    """

    origin: complex
    radius: float
    includes_light: bool


class Batch(NamedTuple):
    """The instances of one kind in one view."""

    instance_count: int
    streams: Sequence[memoryview]  # the bytes of each vertex stream: at least `instance_count` records
    version: object  # changes whenever `styles` or the result of `select_shaders` does
    styles: StyleRegistry[Any] | None = None
    time: float = 0.0  # in seconds, on the clock of the records' time columns
    image: TextureImage | None = None


class EffectKind:
    """The base of each element of `Simulation.kinds`.

    Attributes:
        record_dtypes: One structured dtype per vertex stream. Each field is a vertex attribute.
        style_class: The class whose fields the vertex shaders read as `style.name`, or None.
        shaders: Every shader that it may use. The first draw compiles them all.
        layer: The layer in which it is drawn.
        on_usage_change: Called when `is_used` changes. The simulation sets it.
    """

    record_dtypes: ClassVar[Sequence[np.dtype[np.void]]]
    style_class: ClassVar[type[Style] | None] = None
    shaders: ClassVar[Sequence[Shader]]
    layer: Layer = "back"
    on_usage_change: Callable[[], None] | None = None
    _is_used = True

    @property
    def is_used(self) -> bool:
        """Whether frames call its methods. A kind may clear it while it has no instances."""
        return self._is_used

    @is_used.setter
    def is_used(self, is_used: bool) -> None:
        if is_used != self._is_used:
            self._is_used = is_used
            if self.on_usage_change:
                self.on_usage_change()

    def update(self, dt: float, wall_dt: float) -> None:
        """Spawn for `dt` seconds of game time, and age by `wall_dt` seconds."""

    def flush(self) -> None:
        """Apply the calls that were deferred to be batched, before a draw or a read. No time passes."""

    def shift(self, displacement: complex) -> None:
        """Apply `Fleet.shift`. Shaders add `Environment.world_shift` to a position that excludes it."""

    def reset(self) -> None:
        """Remove the transient instances."""

    def reclaim_storage(self) -> None:
        """Free the rows and styles that are no longer used. It is called four times a second."""

    def is_empty(self) -> bool:
        """Return, cheaply, whether there is certainly nothing to draw."""
        raise NotImplementedError

    def create_batch(self, view: ViewBounds) -> Batch:
        """Return the instances to draw. It is called only if the kind is not empty."""
        raise NotImplementedError

    def select_shaders(self) -> Mapping[Shader, int]:
        """Return the shaders that the instances need, in draw order, each with its blend passes."""
        return {shader: shader.blend_passes for shader in self.shaders}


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
