"""The uploaded instances of one fleet in one view, which `draw` and the post effects share."""

from typing import NamedTuple

from thruster_gl.render import opengl
from thruster_gl.render.device import BlendFunction, get_blend_function
from thruster_gl.render.pipeline import BLEND_PASS, SAMPLER_SLOTS, TIME, PipelineCache
from thruster_gl.render.resources import KindResources
from thruster_gl.simulation.effect_kind import (
    BLEND_PASSES,
    MULTIPLY_PASS,
    Batch,
    EffectKind,
    Layer,
    Output,
    ViewBounds,
)
from thruster_gl.simulation.simulation import Simulation

_MAX_PLAN_COUNT = 256


class _Draw(NamedTuple):
    blend_pass: int
    blend_function: BlendFunction
    program: int
    location: int
    resources: KindResources
    textures: dict[int, int]  # by slot, except the style texture
    vertex_array: int
    primitive: int
    vertex_count: int


class DrawList:
    """Uploads batches once, and draws them into any output. Use it only inside `with device:`.

    Attributes:
        sources: For each layer, what identifies the frame and the view of its upload. The renderer sets it.
    """

    def __init__(self, pipelines: PipelineCache) -> None:
        self.sources: dict[Layer, object] = {}
        self._pipelines = pipelines
        self._gl = pipelines.device.gl
        self._resources: dict[tuple[int, type[EffectKind]], KindResources] = {}
        self._uploads: dict[Layer, tuple[KindResources, ...]] = {}
        self._has_pixel_grid = False
        self._plans: dict[object, list[_Draw]] = {}  # reused while only the instances change

    def upload_layer(self, simulation: Simulation, layer: Layer, bounds: ViewBounds | None) -> bool:
        """Upload the batches of a layer, and return whether there are any.

        Without `bounds`, this uploads one invisible instance for every shader and blend pass, as a warm-up.
        Linking is not enough: a driver generates machine code at the first draw with each blend function and
        target format.
        """
        uploads = []
        for index, kind in enumerate(simulation.kinds):
            if kind.layer != layer or (bounds and kind.is_empty()):
                continue
            batch = kind.create_batch(bounds) if bounds else _create_warm_up_batch(kind)
            if batch.instance_count:
                key = (index, type(kind))
                if key not in self._resources:
                    self._resources[key] = KindResources(self._pipelines.device, type(kind))
                resources = self._resources[key]
                resources.upload_batch(batch)
                if batch.version != resources.version:
                    self._plans.clear()
                    shaders = kind.select_shaders() if bounds else EffectKind.select_shaders(kind)
                    resources.set_shaders(batch, shaders)
                uploads.append(resources)
        self._uploads[layer] = tuple(uploads)
        self._has_pixel_grid = bool(simulation.environment.pixel_size)
        return bool(uploads)

    def draw_layer(self, layer: Layer, output: Output, is_float_target: bool = False) -> None:
        """Draw the uploaded instances with the shaders of `output`, and `PipelineCache.uniforms`."""
        key = (self._uploads[layer], output, is_float_target, self._has_pixel_grid)
        draws = self._plans.get(key)
        if draws is None:
            if len(self._plans) == _MAX_PLAN_COUNT:
                self._plans.clear()
            draws = self._plans[key] = self._plan_draws(*key)
        gl = self._gl
        uniforms = self._pipelines.uniforms
        current_pass = 0
        current_resources = None
        for (
            blend_pass,
            blend,
            program,
            location,
            resources,
            textures,
            vertex_array,
            primitive,
            count,
        ) in draws:
            if blend_pass != current_pass:
                gl.blend_func_separate(*blend)
                uniforms[BLEND_PASS] = current_pass = blend_pass
            if resources is not current_resources:
                gl.bind_texture(opengl.TEXTURE_2D, resources.style_texture)
                uniforms[TIME] = resources.time
                current_resources = resources
            if textures:
                self._pipelines.device.bind_textures(textures)
            gl.use_program(program)
            gl.uniform_4fv(location, 6, uniforms)
            gl.bind_vertex_array(vertex_array)
            gl.draw_arrays_instanced(primitive, 0, count, resources.instance_count)

    def _plan_draws(
        self, uploads: tuple[KindResources, ...], output: Output, is_float_target: bool, has_pixel_grid: bool
    ) -> list[_Draw]:
        has_pixel_grid &= output in Output.FRAME | Output.EMISSION
        pipelines = self._pipelines
        draws = []
        for blend_pass in BLEND_PASSES:
            if blend_pass == MULTIPLY_PASS and output is not Output.FRAME:  # a buffer has no background
                continue
            blend = get_blend_function(blend_pass, output, is_float_target)
            for resources in uploads:
                for shader, (blend_passes, vertex_count) in resources.shaders.items():
                    if output not in shader.outputs or not blend_pass & blend_passes:
                        continue
                    program = pipelines.get_program(resources.kind_class, shader, has_pixel_grid)
                    textures = {}
                    if "noise_texture" in program.samplers:
                        textures[SAMPLER_SLOTS["noise_texture"]] = pipelines.noise_texture
                    if "image" in program.samplers:
                        textures[SAMPLER_SLOTS["image"]] = resources.image_texture
                    primitive = opengl.TRIANGLES if shader.triangle_count_field else opengl.TRIANGLE_STRIP
                    geometry = (resources.get_vertex_array(program), primitive, vertex_count)
                    draws.append(
                        _Draw(
                            blend_pass, blend, program.name, program.location, resources, textures, *geometry
                        )
                    )
        return draws


def _create_warm_up_batch(kind: EffectKind) -> Batch:
    return Batch(1, [memoryview(bytearray(dtype.itemsize)) for dtype in kind.record_dtypes], object())
