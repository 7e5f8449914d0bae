"""The uploaded instances of one layer in one view, which `draw` and the post effects share."""

from collections.abc import Mapping, Sequence
from itertools import accumulate, islice
from typing import NamedTuple

from thruster_gl.render.device import Device, TargetFormat, get_blend_function
from thruster_gl.render.pipeline import FrameUniforms, Pipeline, PipelineCache, VertexArray
from thruster_gl.render.resources import InstanceBuffer, KindTextures
from thruster_gl.render.textures import TextureUnit
from thruster_gl.simulation.effect_kind import (
    BLEND_PASSES,
    MULTIPLY_PASS,
    Batch,
    EffectKind,
    Output,
    Shader,
)


class _BatchState(NamedTuple):
    """What the draws of a batch need. It does not keep the batch's fleet alive."""

    kind_class: type[EffectKind]
    shaders: Mapping[Shader, int]
    stream_offsets: list[int]
    style_texture: int
    image_texture: int


class _Draw(NamedTuple):
    blend_pass: int
    pipeline: Pipeline
    vertex_array: VertexArray
    batch_index: int
    state: _BatchState
    vertex_count: int


class DrawList:
    """Uploads batches once, and draws them into any output. Use it only inside `with device:`.

    Attributes:
        source: Identifies the frame and the view that were uploaded last. The renderer sets it.
    """

    def __init__(self, device: Device, pipelines: PipelineCache) -> None:
        self.source: object = None
        self._device = device
        self._pipelines = pipelines
        self._instance_buffer = InstanceBuffer(device)
        self._textures: dict[type[EffectKind], KindTextures] = {}
        self._vertex_arrays: dict[Pipeline, VertexArray] = {}
        self._counts_and_times: list[tuple[int, float]] = []
        # These are reused while only the instances change.
        self._state_key: object = None
        self._has_pixel_grid = False
        self._states: list[_BatchState] = []
        self._vertex_counts: dict[Shader, int] = {}
        self._draws: dict[Output, tuple[list[_Draw], set[TextureUnit]]] = {}

    def upload(self, kinds: Sequence[EffectKind], batches: Sequence[Batch], has_pixel_grid: bool) -> None:
        """Upload the batch of each of `kinds`."""
        stream_sizes = self._instance_buffer.upload(kinds, batches)
        self._counts_and_times = [(batch.instance_count, batch.time) for batch in batches]
        versions = [(batch.version, batch.image and batch.image.version) for batch in batches]
        key = (has_pixel_grid, stream_sizes, versions, list(map(type, kinds)))
        if key != self._state_key:
            self._set_states(kinds, batches, stream_sizes, [kind.select_shaders() for kind in kinds])
            self._has_pixel_grid = has_pixel_grid
            self._state_key = key

    def upload_warm_up_batches(self, kinds: Sequence[EffectKind], has_pixel_grid: bool) -> None:
        """Make `run` draw one invisible instance with every shader, in each of its blend passes.

        Linking is not enough: a driver generates machine code at the first draw with each blend function and
        target format.
        """
        batches = [
            Batch(1, [memoryview(bytearray(dtype.itemsize)) for dtype in kind.record_dtypes], None)
            for kind in kinds
        ]
        stream_sizes = self._instance_buffer.upload(kinds, batches)
        self._counts_and_times = [(1, 0.0)] * len(kinds)
        self._set_states(kinds, batches, stream_sizes, list(map(EffectKind.select_shaders, kinds)))
        self._has_pixel_grid = has_pixel_grid
        self.source = None

    def run(self, output: Output, uniforms: FrameUniforms, target_format: TargetFormat) -> None:
        """Draw the uploaded instances with the shaders of `output`, into the bound framebuffer."""
        if output not in self._draws:
            self._draws[output] = self._prepare_draws(output)
        draws, texture_units = self._draws[output]
        gl = self._device.gl
        for unit in texture_units:
            unit.save_bindings()
        try:
            current_blend_pass = 0
            for blend_pass, pipeline, vertex_array, batch_index, state, vertex_count in draws:
                if blend_pass != current_blend_pass:
                    gl.blend_func_separate(*get_blend_function(blend_pass, output, target_format))
                    current_blend_pass = blend_pass
                instance_count, time = self._counts_and_times[batch_index]
                pipeline.activate(uniforms, time, blend_pass, state.style_texture, state.image_texture)
                vertex_array.draw(vertex_count, instance_count)
        finally:
            for unit in texture_units:
                unit.restore_bindings()

    def _set_states(
        self,
        kinds: Sequence[EffectKind],
        batches: Sequence[Batch],
        stream_sizes: list[int],
        selections: Sequence[Mapping[Shader, int]],
    ) -> None:
        self._state_key = None  # in case of an exception, which leaves the states half updated
        self._draws = {}
        self._states = []
        all_offsets = accumulate(stream_sizes, initial=0)
        for kind, batch, shaders in zip(kinds, batches, selections, strict=True):
            kind_class = type(kind)
            if kind_class not in self._textures:
                self._textures[kind_class] = KindTextures(self._device, kind_class)
            offsets = list(islice(all_offsets, len(batch.streams)))
            textures = self._textures[kind_class].load_textures(batch)
            self._states.append(_BatchState(kind_class, shaders, offsets, *textures))
            for shader in shaders:
                self._vertex_counts[shader] = shader.vertex_count
                if shader.triangle_count_field and batch.styles:
                    triangle_count = batch.styles.get_field_max(shader.triangle_count_field)
                    self._vertex_counts[shader] = 3 * int(triangle_count)

    def _prepare_draws(self, output: Output) -> tuple[list[_Draw], set[TextureUnit]]:
        """Return the draws of `output` in order, and the texture units that they borrow from the host."""
        has_pixel_grid = self._has_pixel_grid and output in Output.FRAME | Output.EMISSION
        skipped_passes = 0 if output is Output.FRAME else MULTIPLY_PASS  # a buffer has no background
        self._instance_buffer.bind()
        draws = []
        for batch_index, state in enumerate(self._states):
            for shader, blend_passes in state.shaders.items():
                if output in shader.outputs:
                    pipeline = self._pipelines.get_pipeline(state.kind_class, shader, has_pixel_grid)
                    if pipeline not in self._vertex_arrays:
                        self._vertex_arrays[pipeline] = VertexArray(self._device, pipeline)
                    vertex_array = self._vertex_arrays[pipeline]
                    vertex_array.set_stream_offsets(state.stream_offsets)
                    draws += [
                        _Draw(
                            blend_pass,
                            pipeline,
                            vertex_array,
                            batch_index,
                            state,
                            self._vertex_counts[shader],
                        )
                        for blend_pass in BLEND_PASSES
                        if blend_pass & blend_passes & ~skipped_passes
                    ]
        draws.sort(key=lambda draw: draw.blend_pass)
        return draws, {unit for draw in draws for unit in draw.pipeline.texture_units}
