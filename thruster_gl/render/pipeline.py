"""One compiled shader with its vertex array and its uniforms."""

from collections.abc import Sequence
from ctypes import c_float, c_void_p

import numpy as np

from thruster_gl.core import scalar_ops
from thruster_gl.render import opengl
from thruster_gl.render.device import Device
from thruster_gl.render.passes import Batch, Shader
from thruster_gl.render.shader_builder import StyleLayout, build_sources
from thruster_gl.render.view import ViewTransform
from thruster_gl.simulation.environment import CollisionPlane

type FrameUniforms = tuple[ViewTransform, complex, float, float, float, CollisionPlane | None]
"""The view, the world shift, `pixel_size` or 0, `flicker_scale`, the opacity, and the ground."""

_VERTEX_FORMATS = {
    "float32": (1, opengl.FLOAT, False),
    "complex64": (2, opengl.FLOAT, False),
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
)


class Pipeline:
    """Draws batches with one shader. Use it only inside `with device:`.

    State is set only when it changes. The driver ignores the uniforms that the shader does not use.

    Attributes:
        style_texture: The texture to read styles from, or 0 if the shader reads none.
        vertex_count: The number of vertices to draw per instance.
        reads_noise: Whether the `NoiseTexture` must be bound.
    """

    def __init__(
        self,
        device: Device,
        shader: Shader,
        record_dtypes: Sequence[np.dtype[np.void]],
        style_layout: StyleLayout | None,
        has_pixel_grid: bool,
    ) -> None:
        """Compile `shader`, and bind each field of the records to the vertex attribute of the same name."""
        self.style_texture = 0
        self._gl = gl = device.gl
        self.vertex_count = shader.vertex_count
        self._primitive = opengl.TRIANGLES if shader.triangle_count_field else opengl.TRIANGLE_STRIP
        sources = build_sources(shader.name, style_layout, PIXEL_GRID=has_pixel_grid, **shader.get_switches())
        self._host_program = device.create_program(*sources)
        self._program = self._host_program.glo
        self._locations = {
            name: gl.get_uniform_location(self._program, name.encode()) for name in _UNIFORM_NAMES
        }
        gl.use_program(self._program)
        gl.uniform_1i(self._locations["styles"], device.texture_unit)
        gl.uniform_1i(self._locations["noise_texture"], device.noise_texture_unit)
        self.reads_noise = self._locations["noise_texture"] >= 0

        self._vertex_array = device.create_vertex_array()
        gl.bind_vertex_array(self._vertex_array)
        self._attributes = []
        for stream_index, record_dtype in enumerate(record_dtypes):
            for name, (dtype, field_offset, *_) in (record_dtype.fields or {}).items():
                location = gl.get_attrib_location(self._program, name.encode())
                if location >= 0:  # the driver removes unused attributes
                    gl.enable_vertex_attrib_array(location)
                    gl.vertex_attrib_divisor(location, 1)
                    attribute_format = (location, *_VERTEX_FORMATS[dtype.name], record_dtype.itemsize)
                    self._attributes.append((attribute_format, stream_index, field_offset))

        # The values that the GL objects hold
        self._stream_offsets: Sequence[int] = ()
        self._frame_uniforms: FrameUniforms | None = None
        self._uniforms_except_origin: object = None
        self._has_collision_plane = False
        self._time = 0.0
        self._blend_pass = 0

        # After five changes, Mesa treats a vertex array as dynamic and recompiles its vertex shader. Make
        # them now, with empty draws, so that a later frame does not stall.
        for offset in range(0, 24, 4):
            self.set_stream_offsets([offset] * len(record_dtypes))
            gl.draw_arrays_instanced(self._primitive, 0, self.vertex_count, 0)

    def set_stream_offsets(self, offsets: Sequence[int]) -> None:
        """Read each vertex stream from its offset, in bytes, in the bound array buffer."""
        if offsets != self._stream_offsets:
            self._gl.bind_vertex_array(self._vertex_array)
            for attribute_format, stream_index, field_offset in self._attributes:
                self._gl.vertex_attrib_pointer(
                    *attribute_format, c_void_p(offsets[stream_index] + field_offset)
                )
            self._stream_offsets = offsets

    def draw(self, batch: Batch, frame_uniforms: FrameUniforms, blend_pass: int) -> None:
        """Draw an uploaded batch in one blend pass. The caller sets the blend function."""
        gl = self._gl
        gl.use_program(self._program)
        if frame_uniforms != self._frame_uniforms:
            self._set_frame_uniforms(frame_uniforms)
        if batch.time != self._time:
            gl.uniform_1f(self._locations["time"], c_float(batch.time))
            self._time = batch.time
        if blend_pass != self._blend_pass:
            gl.uniform_1i(self._locations["blend_pass"], blend_pass)
            self._blend_pass = blend_pass
        if self.style_texture:
            gl.bind_texture(opengl.TEXTURE_2D, self.style_texture)
        gl.bind_vertex_array(self._vertex_array)
        gl.draw_arrays_instanced(self._primitive, 0, self.vertex_count, batch.instance_count)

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
