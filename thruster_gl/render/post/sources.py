"""Draws a fleet's instances into the three low-resolution buffers from which the post effects are computed.

- Emission: the effects themselves, with their own shaders, and without smoke.
- Light: an analytic point light for each flame and burst.
- Displacement: the heat haze of each flame and the shock wave of each burst, in pixels.
"""

from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import replace
from enum import Enum
from itertools import accumulate, islice

from thruster_gl.config.burst import BurstStyle
from thruster_gl.config.flame import FlameStyle
from thruster_gl.render.device import (
    ADDITIVE_PASS,
    BLEND_PASSES,
    MULTIPLY_PASS,
    Device,
    get_blend_function,
)
from thruster_gl.render.noise_texture import NoiseTexture
from thruster_gl.render.passes import (
    BURST_PASS,
    FLAME_PASS,
    RENDER_PASSES,
    TRAIL_PASS,
    Batch,
    RenderPass,
    Shader,
    create_warm_up_batch,
)
from thruster_gl.render.pipeline import FrameUniforms, Pipeline
from thruster_gl.render.pipeline_cache import PipelineCache
from thruster_gl.render.post.targets import HALF_FLOAT_FORMAT, RenderTexture
from thruster_gl.render.resources import InstanceBuffer
from thruster_gl.render.view import ViewTransform
from thruster_gl.simulation.simulation import Simulation


class Source(Enum):
    """A buffer. The value is the side of its texels, in framebuffer pixels."""

    EMISSION = 2
    DISPLACEMENT = 4
    LIGHT = 8


def _create_render_pass(
    effect_pass: RenderPass, style_class: type[FlameStyle | BurstStyle], shader_name: str
) -> RenderPass:
    """Return a render pass that adds one quad for each record of `effect_pass`."""
    shader = Shader(shader_name, 4, ADDITIVE_PASS)
    return RenderPass(effect_pass.record_dtypes, style_class, [shader], lambda _: {shader: ADDITIVE_PASS})


SOURCE_PASSES = {
    Source.EMISSION: {render_pass: render_pass for render_pass in RENDER_PASSES},
    Source.DISPLACEMENT: {
        FLAME_PASS: _create_render_pass(FLAME_PASS, FlameStyle, "post_haze"),
        BURST_PASS: _create_render_pass(BURST_PASS, BurstStyle, "post_shock_wave"),
    },
    Source.LIGHT: {
        FLAME_PASS: _create_render_pass(FLAME_PASS, FlameStyle, "post_flame_light"),
        BURST_PASS: _create_render_pass(BURST_PASS, BurstStyle, "post_burst_light"),
    },
}
"""For each buffer, the render pass that draws the instances of each kind of effect into it."""

type _Draw = tuple[int, Pipeline, int]
"""A blend pass, a pipeline, and the index of its batch."""


class SourceRenderer:
    """Draws the buffers. Use it only inside `with device:`.

    It has its own pipelines, so that it does not invalidate the state that those of `FleetRenderer` have
    cached.

    Attributes:
        targets: The texture of each buffer.
    """

    def __init__(self, device: Device) -> None:
        """Create the textures. Each shader is compiled at its first use."""
        self.targets = {source: RenderTexture(device, source.value) for source in Source}
        self._gl = device.gl
        self._instance_buffer = InstanceBuffer(device)
        self._noise_texture = NoiseTexture(device)
        self._pipelines = PipelineCache(device)
        self._batches: Sequence[Batch] = ()
        self._draws: dict[Source, list[_Draw]] = {}
        self._draws_key: object = None

    def upload_batches(self, simulation: Simulation, batches: Sequence[Batch], has_pixel_grid: bool) -> None:
        """Upload the instances that `draw_source` draws."""
        stream_sizes = self._instance_buffer.upload(batches)
        key = (
            has_pixel_grid,
            not simulation.environment.collision_plane,
            stream_sizes,
            [batch.version for batch in batches],
        )
        if key != self._draws_key:
            self._prepare_draws(simulation, batches, stream_sizes, has_pixel_grid)
            self._draws_key = key
        self._batches = batches

    def upload_warm_up_batches(self, has_pixel_grid: bool) -> None:
        """Make `draw_source` draw one invisible instance with every shader in each of its blend passes."""
        self._batches = [create_warm_up_batch(render_pass) for render_pass in RENDER_PASSES]
        stream_sizes = self._instance_buffer.upload(self._batches)
        self._prepare_draws(None, self._batches, stream_sizes, has_pixel_grid)

    def draw_source(self, source: Source, uniforms: FrameUniforms) -> None:
        """Clear a buffer, and draw the uploaded instances into it."""
        target = self.targets[source]
        target.clear()
        uniforms = (_fit_view(uniforms[0], target), *uniforms[1:])
        current_blend_pass = 0
        with self._noise_texture if source is Source.EMISSION else nullcontext():
            for blend_pass, pipeline, batch_index in self._draws[source]:
                if blend_pass != current_blend_pass:
                    self._gl.blend_func_separate(*get_blend_function(blend_pass, HALF_FLOAT_FORMAT))
                    current_blend_pass = blend_pass
                pipeline.draw(self._batches[batch_index], uniforms, blend_pass)

    def _prepare_draws(
        self,
        simulation: Simulation | None,
        batches: Sequence[Batch],
        stream_sizes: list[int],
        has_pixel_grid: bool,
    ) -> None:
        """Prepare the pipelines of the shaders that `simulation` uses, or with None, of all shaders."""
        self._draws_key = None
        self._draws = {source: [] for source in Source}
        all_offsets = accumulate(stream_sizes, initial=0)
        for batch_index, batch in enumerate(batches):
            offsets = list(islice(all_offsets, len(batch.streams)))
            for source, render_passes in SOURCE_PASSES.items():
                if render_pass := render_passes.get(batch.render_pass):
                    source_batch = replace(batch, render_pass=render_pass)
                    uses_grid = has_pixel_grid and source is Source.EMISSION
                    for shader, blend_pass in _select_draws(render_pass, simulation):
                        pipeline = self._pipelines.prepare_pipeline(shader, uses_grid, source_batch, offsets)
                        self._draws[source].append((blend_pass, pipeline, batch_index))
        self._draws[Source.EMISSION].sort(key=lambda draw: BLEND_PASSES.index(draw[0]))


def _select_draws(render_pass: RenderPass, simulation: Simulation | None) -> list[tuple[Shader, int]]:
    """Return each shader with each blend pass in which it emits light. Smoke trails emit none."""
    if simulation is None:
        shaders = {shader: shader.blend_passes for shader in render_pass.shaders}
    else:
        shaders = render_pass.select_shaders(simulation)
    return [
        (shader, blend_pass)
        for shader, blend_passes in shaders.items()
        if shader.is_emissive or render_pass is not TRAIL_PASS
        for blend_pass in BLEND_PASSES
        if blend_passes & blend_pass & ~MULTIPLY_PASS
    ]


def _fit_view(view: ViewTransform, target: RenderTexture) -> ViewTransform:
    """Return the view for `target`, whose last texels may extend beyond the right and top of the viewport."""
    x_fraction = view.viewport_size[0] / (target.size[0] * target.scale)
    y_fraction = view.viewport_size[1] / (target.size[1] * target.scale)
    x_axis, y_axis, translation = (
        ((x + w) * x_fraction - w, (y + w) * y_fraction - w, w)
        for x, y, w in (view.x_axis, view.y_axis, view.translation)
    )
    return ViewTransform(view.origin, x_axis, y_axis, translation, target.size)
