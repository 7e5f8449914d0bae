"""The uploaded instances of one fleet in one view, which `draw` and the post effects share."""

from collections.abc import Collection
from typing import NamedTuple

from thruster_gl.render import opengl
from thruster_gl.render.device import BlendFunction, get_blend_function
from thruster_gl.render.pipeline import BLEND_PASS, TIME, PipelineCache, Uniforms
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
    textures: dict[str, int]  # by sampler, except the style texture
    vertex_array: int
    vertex_count: int


class DrawList:
    """Uploads batches once, and draws them into any output. Use it only inside `with device:`.

    Attributes:
        source: Identifies the frame and the view of `uploads`. The renderer sets it.
        uploads: The batches of each layer that has been uploaded for `source`.
    """

    def __init__(self, pipelines: PipelineCache) -> None:
        self.source: object = None
        self.uploads: dict[Layer, tuple[KindResources, ...]] = {}
        self._pipelines = pipelines
        self._gl = pipelines.device.gl
        self._resources: dict[tuple[int, type[EffectKind]], KindResources] = {}
        self._has_pixel_grid = False
        self._plans: dict[object, list[_Draw]] = {}  # reused while only the instances change

    def upload_layers(
        self, simulation: Simulation, layers: Collection[Layer], bounds: ViewBounds | None
    ) -> None:
        """Upload the batches of `layers`.

        Without `bounds`, this uploads one invisible instance for every shader and blend pass, as a warm-up.
        Linking is not enough: a driver generates machine code at the first draw with each blend function and
        target format.
        """
        uploads = self.uploads
        for layer in layers:
            uploads[layer] = ()
        for index, kind in enumerate(simulation.kinds):
            if bounds is None:
                batch = Batch(
                    1, [memoryview(bytearray(dtype.itemsize)) for dtype in kind.record_dtypes], object()
                )
            elif kind.is_used and kind.layer in layers and not kind.is_empty():
                batch = kind.create_batch(bounds)
            else:
                continue
            if batch.instance_count:
                key = (index, type(kind))
                if (resources := self._resources.get(key)) is None:
                    resources = self._resources[key] = KindResources(self._pipelines.device, type(kind))
                resources.upload_batch(batch)
                if batch.version != resources.version:
                    self._plans.clear()
                    shaders = kind.select_shaders() if bounds else EffectKind.select_shaders(kind)
                    resources.set_shaders(batch, shaders)
                uploads[kind.layer] += (resources,)
        self._has_pixel_grid = simulation.environment.pixel_size is not None

    def draw_layer(
        self, layer: Layer, output: Output, uniforms: Uniforms, is_float_target: bool = False
    ) -> None:
        """Draw the uploaded instances with the shaders of `output`."""
        key = (self.uploads[layer], output, is_float_target, self._has_pixel_grid)
        draws = self._plans.get(key)
        if draws is None:
            if len(self._plans) == _MAX_PLAN_COUNT:
                self._plans.clear()
            draws = self._plans[key] = self._plan_draws(*key)
        gl = self._gl
        values = uniforms.values
        current_pass = 0
        current_resources = current_textures = None
        for blend_pass, blend, program, location, resources, textures, vertex_array, vertex_count in draws:
            if blend_pass != current_pass:
                gl.blend_func_separate(*blend)
                values[BLEND_PASS] = current_pass = blend_pass
            if resources is not current_resources:
                gl.bind_texture(opengl.TEXTURE_2D, resources.style_texture)
                values[TIME] = resources.time
                current_resources = resources
            if textures and textures != current_textures:
                self._pipelines.device.bind_textures(current_textures := textures)
            gl.use_program(program)
            gl.uniform_4fv(location, 6, values)
            gl.bind_vertex_array(vertex_array)
            gl.draw_arrays_instanced(opengl.TRIANGLE_STRIP, 0, vertex_count, resources.instance_count)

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
                for shader, blend_passes in resources.shaders.items():
                    if output not in shader.outputs or not blend_pass & blend_passes:
                        continue
                    program = pipelines.get_program(resources.kind_class, shader, has_pixel_grid)
                    textures = {}
                    if "noise_texture" in program.samplers:
                        textures["noise_texture"] = pipelines.noise_texture
                    if "image" in program.samplers:
                        textures["image"] = resources.image_texture
                    geometry = (resources.get_vertex_array(program), shader.vertex_count)
                    draws.append(
                        _Draw(
                            blend_pass, blend, program.name, program.location, resources, textures, *geometry
                        )
                    )
        return draws
