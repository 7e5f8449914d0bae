"""Draws a fleet: smoke, then the occlusion of every emissive effect, then bursts, then the emitted light.

Occlusion multiplies and light adds, so those two blend passes are order independent and need no sorting.
"""

from collections.abc import Sequence
from itertools import accumulate, islice

from thruster_gl.render.device import BLEND_PASSES, BlendFunction, Device, TargetFormat, get_blend_function
from thruster_gl.render.noise_texture import NoiseTexture
from thruster_gl.render.passes import (
    RENDER_PASSES,
    Batch,
    create_warm_up_batch,
    gather_batches,
)
from thruster_gl.render.pipeline import FrameUniforms, Pipeline
from thruster_gl.render.pipeline_cache import PipelineCache
from thruster_gl.render.resources import InstanceBuffer
from thruster_gl.render.view import ViewTransform
from thruster_gl.simulation.simulation import Simulation

type _Variant = tuple[TargetFormat, bool]
"""What shaders are specialized for: the format of the target, and whether there is a pixel grid."""

type _DrawList = list[tuple[int, BlendFunction, list[tuple[Pipeline, int]]]]
"""For each blend pass in use: its flag, its blend function, and each pipeline with the index of its batch."""


def get_frame_uniforms(simulation: Simulation, view: ViewTransform, opacity: float) -> FrameUniforms:
    """Return the uniforms of a frame. With `pixel_size`, the view's origin is snapped to the grid."""
    pixel_size = simulation.pixel_size or 0.0
    if pixel_size:
        view = view.snap_origin(pixel_size)
    plane = simulation.environment.collision_plane
    return view, simulation.sparks.world_shift, pixel_size, simulation.flicker_scale, opacity, plane


class FleetRenderer:
    """Draws any fleet in one context.

    Attributes:
        device: The context.
    """

    def __init__(self, device: Device, *, compiles_lazily: bool = False) -> None:
        """Create a renderer. Unless `compiles_lazily`, its first draw compiles every shader."""
        self.device = device
        self._compiles_lazily = compiles_lazily
        self._warm_variants: set[_Variant] = set()
        self._instance_buffer = InstanceBuffer(device)
        self._noise_texture = NoiseTexture(device)
        self._pipelines = PipelineCache(device)
        self._draw_list: _DrawList = []
        self._draw_list_key: object = None
        self._draw_list_reads_noise = False

    def draw(self, simulation: Simulation, view: ViewTransform, opacity: float = 1.0) -> None:
        """Draw a fleet's effects into the bound framebuffer, and restore the GL state."""
        uniforms = get_frame_uniforms(simulation, view, opacity)
        device = self.device
        variant = (device.read_target_format(), bool(simulation.pixel_size))
        if variant not in self._warm_variants and not self._compiles_lazily:
            self._warm_up(variant, uniforms)
        batches = gather_batches(simulation, uniforms[0])
        if not batches:
            return

        with device:
            stream_sizes = self._instance_buffer.upload(batches)
            key = (
                variant,
                simulation.environment.collision_plane is None,
                stream_sizes,
                [batch.version for batch in batches],
            )
            if key != self._draw_list_key:
                self._draw_list_key = None  # in case of an exception, which leaves the pipelines half updated
                self._draw_list = self._build_draw_list(simulation, batches, stream_sizes, variant)
                self._draw_list_reads_noise = any(
                    pipeline.reads_noise for _, _, draws in self._draw_list for pipeline, _ in draws
                )
                self._draw_list_key = key
            if self._draw_list_reads_noise:
                with self._noise_texture:
                    self._run_draw_list(batches, uniforms)
            else:
                self._run_draw_list(batches, uniforms)

    def _run_draw_list(self, batches: Sequence[Batch], uniforms: FrameUniforms) -> None:
        for blend_pass, blend_function, draws in self._draw_list:
            self.device.gl.blend_func_separate(*blend_function)
            for pipeline, batch_index in draws:
                pipeline.draw(batches[batch_index], uniforms, blend_pass)

    def _build_draw_list(
        self,
        simulation: Simulation,
        batches: Sequence[Batch],
        stream_sizes: list[int],
        variant: _Variant,
    ) -> _DrawList:
        """Select and prepare the pipelines of a frame. It is reused while only the instances change."""
        target_format, has_pixel_grid = variant
        all_offsets = accumulate(stream_sizes, initial=0)
        draws: dict[int, list[tuple[Pipeline, int]]] = {blend_pass: [] for blend_pass in BLEND_PASSES}
        for batch_index, batch in enumerate(batches):
            offsets = list(islice(all_offsets, len(batch.streams)))
            for shader, blend_passes in batch.render_pass.select_shaders(simulation).items():
                pipeline = self._pipelines.prepare_pipeline(shader, has_pixel_grid, batch, offsets)
                for blend_pass in BLEND_PASSES:
                    if blend_passes & blend_pass:
                        draws[blend_pass].append((pipeline, batch_index))
        return [
            (blend_pass, get_blend_function(blend_pass, target_format), draws[blend_pass])
            for blend_pass in BLEND_PASSES
            if draws[blend_pass]
        ]

    def _warm_up(self, variant: _Variant, uniforms: FrameUniforms) -> None:
        """Draw one invisible instance with every shader in each of its blend passes.

        Linking is not enough: a driver generates machine code at the first draw with each blend function and
        target format.
        """
        target_format, has_pixel_grid = variant
        self._draw_list_key = None
        with self.device, self._noise_texture:
            for render_pass in RENDER_PASSES:
                batch = create_warm_up_batch(render_pass)
                offsets = list(accumulate(self._instance_buffer.upload([batch])[:-1], initial=0))
                for shader in render_pass.shaders:
                    pipeline = self._pipelines.prepare_pipeline(shader, has_pixel_grid, batch, offsets)
                    for blend_pass in BLEND_PASSES:
                        if shader.blend_passes & blend_pass:
                            self.device.gl.blend_func_separate(*get_blend_function(blend_pass, target_format))
                            pipeline.draw(batch, uniforms, blend_pass)
        self._warm_variants.add(variant)
