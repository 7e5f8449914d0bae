"""What the simulation and the renderer need from each kind of effect. It is plain data, and calls no GL.

docs/architecture.md has the recipe for a new kind.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, ClassVar, Literal, NamedTuple

import numpy as np

from thruster_gl.config.base import Style
from thruster_gl.config.registry import StyleRegistry
from thruster_gl.simulation.particle_atlas import TextureAtlas
from thruster_gl.simulation.shader import Shader

type Layer = Literal["back", "front"]
"""A game draws its sprites between the two layers."""
LAYERS: tuple[Layer, ...] = ("back", "front")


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
    image: TextureAtlas | None = None  # which shaders sample as `uniform sampler2D image`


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
        """Whether frames call its methods. A kind may clear it while it has no instances.

        A change during an update applies from the next one.
        """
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
        return True

    def create_batch(self, view: ViewBounds) -> Batch:
        """Return the instances to draw. It is called only if the kind is not empty."""
        raise NotImplementedError

    def select_shaders(self) -> Mapping[Shader, int]:
        """Return the shaders that the instances need, in draw order, each with its blend passes."""
        return {shader: shader.blend_passes for shader in self.shaders}
