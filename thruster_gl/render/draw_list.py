"""The uploaded instances of one fleet in one view, which `draw` and the post effects share."""

from collections.abc import Collection, Iterator
from itertools import product
from operator import setitem

from thruster_gl.render import opengl
from thruster_gl.render.device import Command, get_blend_function, run_commands
from thruster_gl.render.pipeline import BLEND_PASS, TIME, PipelineCache, Uniforms
from thruster_gl.render.resources import KindResources
from thruster_gl.simulation.effect_kind import Batch, EffectKind, Layer, ViewBounds
from thruster_gl.simulation.shader import BLEND_PASSES, MULTIPLY_PASS, Output
from thruster_gl.simulation.simulation import Simulation

_MAX_PLAN_COUNT = 256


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
        self._resources: dict[tuple[type[EffectKind], Layer], KindResources] = {}
        self._has_pixel_grid = False
        self._plans: dict[object, list[Command]] = {}  # reused while only the instances change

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
        for kind in simulation.used_kinds if bounds else simulation.kinds:
            if bounds is None:
                batch = Batch(
                    1, [memoryview(bytearray(dtype.itemsize)) for dtype in kind.record_dtypes], object()
                )
            elif kind.layer in layers and not kind.is_empty():
                batch = kind.create_batch(bounds)
            else:
                continue
            if batch.instance_count:
                key = (type(kind), kind.layer)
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
        key = (self.uploads[layer], output, uniforms, is_float_target, self._has_pixel_grid)
        if (commands := self._plans.get(key)) is None:
            if len(self._plans) == _MAX_PLAN_COUNT:
                self._plans.clear()
            commands = self._plans[key] = list(self._record_draws(*key))
        run_commands(commands)

    def _record_draws(
        self,
        uploads: tuple[KindResources, ...],
        output: Output,
        uniforms: Uniforms,
        is_float_target: bool,
        has_pixel_grid: bool,
    ) -> Iterator[Command]:
        """Yield the commands that draw `uploads`, without those that would set a state to what it is."""
        gl = self._gl
        state: dict[object, Command] = {}
        has_pixel_grid &= output in Output.FRAME | Output.EMISSION
        skipped_pass = 0 if output is Output.FRAME else MULTIPLY_PASS  # a buffer has no background
        for blend_pass, resources in product(BLEND_PASSES, uploads):
            for shader, blend_passes in resources.shaders.items():
                if output not in shader.outputs or not blend_pass & blend_passes & ~skipped_pass:
                    continue
                program = self._pipelines.get_program(resources.kind_class, shader, has_pixel_grid)
                settings: dict[object, Command] = {
                    "blend": (
                        gl.blend_func_separate,
                        *get_blend_function(blend_pass, output, is_float_target),
                    ),
                    "pass": (setitem, uniforms.values, BLEND_PASS, blend_pass),
                    "time": (setitem, uniforms.values, TIME, resources.time),
                    "styles": (gl.bind_texture, opengl.TEXTURE_2D, resources.style_texture),
                    "program": (gl.use_program, program.name),
                    "vertices": (gl.bind_vertex_array, resources.get_vertex_array(program)),
                }
                bind_textures = self._pipelines.device.bind_textures
                if "noise_texture" in program.samplers:
                    settings["noise"] = (bind_textures, {"noise_texture": self._pipelines.noise_texture})
                if "image" in program.samplers:
                    settings["image"] = (bind_textures, {"image": resources.image_texture})
                yield from (command for name, command in settings.items() if command != state.get(name))
                state |= settings
                yield gl.uniform_4fv, program.location, 6, uniforms.values
                yield (
                    gl.draw_arrays_instanced,
                    opengl.TRIANGLE_STRIP,
                    0,
                    shader.vertex_count,
                    resources.instance_count,
                )
