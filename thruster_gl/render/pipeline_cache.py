"""The pipelines of one renderer, with the style textures that they share."""

from thruster_gl.render.device import Device
from thruster_gl.render.passes import Batch, RenderPass, Shader
from thruster_gl.render.pipeline import Pipeline
from thruster_gl.render.resources import StyleTextureCache
from thruster_gl.render.shader_builder import StyleLayout


class PipelineCache:
    """Compiles each shader at its first use. Use it only inside `with device:`."""

    def __init__(self, device: Device) -> None:
        self._device = device
        self._pipelines: dict[tuple[Shader, bool], Pipeline] = {}
        self._style_textures: dict[RenderPass, StyleTextureCache] = {}

    def prepare_pipeline(
        self, shader: Shader, has_pixel_grid: bool, batch: Batch, stream_offsets: list[int]
    ) -> Pipeline:
        """Return the pipeline of `shader`, compiling it if needed, with the styles and streams of `batch`."""
        render_pass = batch.render_pass
        if render_pass.style_class and render_pass not in self._style_textures:
            layout = StyleLayout(render_pass.style_class, [shader.name for shader in render_pass.shaders])
            self._style_textures[render_pass] = StyleTextureCache(self._device, layout)
        textures = self._style_textures.get(render_pass)
        pipeline = self._pipelines.get((shader, has_pixel_grid))
        if pipeline is None:
            style_layout = textures.layout if textures else None
            pipeline = Pipeline(self._device, shader, render_pass.record_dtypes, style_layout, has_pixel_grid)
            self._pipelines[shader, has_pixel_grid] = pipeline
        pipeline.set_stream_offsets(stream_offsets)
        if textures:
            pipeline.style_texture = textures.load_texture(batch.styles)
        if shader.triangle_count_field and batch.styles:
            pipeline.vertex_count = 3 * int(batch.styles.get_field_max(shader.triangle_count_field))
        return pipeline
