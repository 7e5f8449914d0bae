"""Compiled shaders with their uniforms, and the vertex arrays that feed them."""

from collections.abc import Sequence
from ctypes import c_float, c_void_p
from functools import cached_property

from thruster_gl.core import scalar_ops
from thruster_gl.render import opengl
from thruster_gl.render.device import Device
from thruster_gl.render.noise_texture import generate_texels
from thruster_gl.render.shader_builder import build_sources, get_style_layout
from thruster_gl.render.textures import TextureUnit
from thruster_gl.render.view import ViewTransform
from thruster_gl.simulation.effect_kind import EffectKind, Shader
from thruster_gl.simulation.environment import CollisionPlane

type FrameUniforms = tuple[ViewTransform, complex, float, float, float, CollisionPlane | None]
"""The view, the world shift, `pixel_size` or 0, `flicker_scale`, the opacity, and the ground."""

_VERTEX_FORMATS = {
    "float32": (1, opengl.FLOAT, False),
    "complex64": (2, opengl.FLOAT, False),
    "void128": (4, opengl.FLOAT, False),  # the subarray (float32, 4)
    "uint32": (4, opengl.UNSIGNED_BYTE, True),
}
"""For each column type: the attribute's component count, its component type, and whether it is normalized."""

_UNIFORM_NAMES = (
    "world_to_clip",
    "viewport_size",
    "view_origin",
    "pixel_size",
    "flicker_scale",
    "opacity",
    "collision_plane",
    "time",
    "blend_pass",
    "styles",
    "noise_texture",
    "image",
)


class PipelineCache:
    """The pipelines of one context, and the textures that they share. Use it only inside `with device:`."""

    def __init__(self, device: Device) -> None:
        self.device = device
        self.noise_unit = TextureUnit(device, device.texture_unit - 1)
        self.image_unit = TextureUnit(device, device.texture_unit - 2)
        self._pipelines: dict[tuple[type[EffectKind], Shader, bool], Pipeline] = {}

    @cached_property
    def noise_texture(self) -> int:
        """The name of the noise texture, which is generated at its first use."""
        texture = self.device.create_texture(opengl.LINEAR)
        self.device.write_texture(texture, generate_texels())
        return texture

    def get_pipeline(self, kind_class: type[EffectKind], shader: Shader, has_pixel_grid: bool) -> Pipeline:
        """Return the pipeline of a kind's shader, compiling it if needed."""
        key = (kind_class, shader, has_pixel_grid)
        if key not in self._pipelines:
            self._pipelines[key] = Pipeline(self, *key)
        return self._pipelines[key]


class Pipeline:
    """A linked program. Uniforms are set only when they change, and the driver ignores the unused ones.

    Attributes:
        program: The program's GL name.
        primitive: The primitive type of its draws.
        record_dtypes: The record of each vertex stream.
        texture_units: The units whose bindings must be saved while it draws.
    """

    def __init__(
        self, cache: PipelineCache, kind_class: type[EffectKind], shader: Shader, has_pixel_grid: bool
    ) -> None:
        device = cache.device
        self._gl = gl = device.gl
        self._cache = cache
        layout = get_style_layout(kind_class)
        sources = build_sources(shader.name, layout, PIXEL_GRID=has_pixel_grid, **shader.switches)
        self._host_program = device.create_program(*sources)
        self.program = self._host_program.glo
        self.primitive = opengl.TRIANGLES if shader.triangle_count_field else opengl.TRIANGLE_STRIP
        self.record_dtypes = kind_class.record_dtypes
        self._locations = {
            name: gl.get_uniform_location(self.program, name.encode()) for name in _UNIFORM_NAMES
        }
        gl.use_program(self.program)
        gl.uniform_1i(self._locations["styles"], device.texture_unit)
        units = {"noise_texture": cache.noise_unit, "image": cache.image_unit}
        for name, unit in units.items():
            gl.uniform_1i(self._locations[name], unit.index)
        self.texture_units = [unit for name, unit in units.items() if self._locations[name] >= 0]
        self._noise_texture = cache.noise_texture if cache.noise_unit in self.texture_units else 0
        self._reads_image = cache.image_unit in self.texture_units

        # The values that the program holds
        self._frame_uniforms: FrameUniforms | None = None
        self._uniforms_except_origin: object = None
        self._has_collision_plane = False
        self._time = 0.0
        self._blend_pass = 0

    def activate(
        self,
        frame_uniforms: FrameUniforms,
        time: float,
        blend_pass: int,
        style_texture: int,
        image_texture: int,
    ) -> None:
        """Use the program, and set its uniforms and textures."""
        gl = self._gl
        gl.use_program(self.program)
        if frame_uniforms != self._frame_uniforms:
            self._set_frame_uniforms(frame_uniforms)
        if time != self._time:
            gl.uniform_1f(self._locations["time"], c_float(time))
            self._time = time
        if blend_pass != self._blend_pass:
            gl.uniform_1i(self._locations["blend_pass"], blend_pass)
            self._blend_pass = blend_pass
        if style_texture:
            gl.bind_texture(opengl.TEXTURE_2D, style_texture)
        if self._noise_texture:
            self._cache.noise_unit.bind_texture(self._noise_texture)
        if self._reads_image:
            self._cache.image_unit.bind_texture(image_texture)

    def _set_frame_uniforms(self, frame_uniforms: FrameUniforms) -> None:
        gl = self._gl
        locations = self._locations
        view, world_shift, pixel_size, flicker_scale, opacity, plane = frame_uniforms
        if plane or self._has_collision_plane:
            self._set_collision_plane(plane, view)
        if locations["view_origin"] >= 0:
            high, low = scalar_ops.split_high_low(view.origin - world_shift)
            gl.uniform_4f(locations["view_origin"], *map(c_float, (high.real, high.imag, low.real, low.imag)))
        uniforms_except_origin = (view[1:], pixel_size, flicker_scale, opacity)
        if uniforms_except_origin != self._uniforms_except_origin:  # panning changes only `view_origin`
            world_to_clip = (c_float * 9)(*view.x_axis, *view.y_axis, *view.translation)
            gl.uniform_matrix_3fv(locations["world_to_clip"], 1, False, world_to_clip)
            gl.uniform_2f(locations["viewport_size"], *map(c_float, view.viewport_size))
            gl.uniform_1f(locations["pixel_size"], c_float(pixel_size))
            gl.uniform_1f(locations["flicker_scale"], c_float(flicker_scale))
            gl.uniform_1f(locations["opacity"], c_float(opacity))
            self._uniforms_except_origin = uniforms_except_origin
        self._frame_uniforms = frame_uniforms

    def _set_collision_plane(self, plane: CollisionPlane | None, view: ViewTransform) -> None:
        values = (0.0, 0.0, 0.0, 0.0)
        if plane:
            height = plane.get_height(view.origin)
            values = (plane.normal.real, plane.normal.imag, height, view.get_pixels_per_unit())
        self._gl.uniform_4f(self._locations["collision_plane"], *map(c_float, values))
        self._has_collision_plane = plane is not None


class VertexArray:
    """Binds each field of a pipeline's records to the vertex attribute of the same name."""

    def __init__(self, device: Device, pipeline: Pipeline) -> None:
        """Create a vertex array that reads the bound array buffer."""
        self._gl = gl = device.gl
        self._primitive = pipeline.primitive
        self._vertex_array = device.create_vertex_array()
        self._stream_offsets: Sequence[int] = ()
        gl.bind_vertex_array(self._vertex_array)
        self._attributes = []
        for stream_index, record_dtype in enumerate(pipeline.record_dtypes):
            for name, (dtype, field_offset, *_) in (record_dtype.fields or {}).items():
                location = gl.get_attrib_location(pipeline.program, name.encode())
                if location >= 0:  # the driver removes unused attributes
                    gl.enable_vertex_attrib_array(location)
                    gl.vertex_attrib_divisor(location, 1)
                    attribute_format = (location, *_VERTEX_FORMATS[dtype.name], record_dtype.itemsize)
                    self._attributes.append((attribute_format, stream_index, field_offset))

        # After five changes, Mesa treats a vertex array as dynamic and recompiles its vertex shader. Make
        # them now, with empty draws, so that a later frame does not stall.
        gl.use_program(pipeline.program)
        for offset in range(0, 24, 4):
            self.set_stream_offsets([offset] * len(pipeline.record_dtypes))
            self.draw(3, 0)

    def set_stream_offsets(self, offsets: Sequence[int]) -> None:
        """Read each vertex stream from its offset, in bytes, in the bound array buffer."""
        if offsets != self._stream_offsets:
            self._gl.bind_vertex_array(self._vertex_array)
            for attribute_format, stream_index, field_offset in self._attributes:
                self._gl.vertex_attrib_pointer(
                    *attribute_format, c_void_p(offsets[stream_index] + field_offset)
                )
            self._stream_offsets = offsets

    def draw(self, vertex_count: int, instance_count: int) -> None:
        """Draw with the active pipeline."""
        self._gl.bind_vertex_array(self._vertex_array)
        self._gl.draw_arrays_instanced(self._primitive, 0, vertex_count, instance_count)
