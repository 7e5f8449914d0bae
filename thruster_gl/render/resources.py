"""The data that the shaders of one kind read: its vertex buffer, its style texture and its image."""

from collections.abc import Mapping, Sequence
from ctypes import c_char, c_float, c_int, c_ssize_t, c_void_p, memmove
from itertools import accumulate

import numpy as np

from thruster_gl.render import opengl
from thruster_gl.render.device import Device, generate_name
from thruster_gl.render.pipeline import Program
from thruster_gl.render.shader_builder import get_style_layout
from thruster_gl.simulation.effect_kind import Batch, EffectKind
from thruster_gl.simulation.particle_atlas import TextureAtlas
from thruster_gl.simulation.shader import Shader

MAX_JOINED_BYTES = 64 * 1024
"""Up to this size, joining the streams and uploading them with one call is faster than mapping the buffer."""

_VERTEX_FORMATS = {
    "float32": (1, opengl.FLOAT, False),
    "complex64": (2, opengl.FLOAT, False),
    "void128": (4, opengl.FLOAT, False),  # the subarray (float32, 4)
    "uint32": (4, opengl.UNSIGNED_BYTE, True),
}
"""For each column type: the attribute's component count, its component type, and whether it is normalized."""

_get_pointer = (c_char * 0).from_buffer


class KindResources:
    """The batch of one kind that was uploaded last. Use it only inside `with device:`.

    Attributes:
        instance_count: It is mutable, as is `time`, so that recorded commands read the current value.
        shaders: The batch's shaders in draw order, each with its blend passes.
        version: The version of the batch to which `shaders` and the style texture belong.
    """

    def __init__(self, device: Device, kind_class: type[EffectKind]) -> None:
        self.kind_class = kind_class
        self.instance_count = c_int()
        self.time = c_float()
        self.shaders: Mapping[Shader, int] = {}
        self.version = object()
        self._device = device
        self._buffer = generate_name(device.gl.gen_buffers)  # holds the streams, one after another
        self._stream_sizes: list[int] = []
        self._size = c_ssize_t()
        self._vertex_arrays: dict[Program, _VertexArray] = {}
        self._layout = layout = get_style_layout(kind_class)  # type: ignore[arg-type]
        self.style_texture = device.create_texture()
        style_shape = layout.get_texture_shape(1) if layout else (1, 1, 4)
        device.write_texture(self.style_texture, np.zeros(style_shape, np.float32))
        self.image_texture = device.create_texture(opengl.LINEAR)
        device.write_texture(self.image_texture, np.zeros((2, 2, 4), np.uint8))
        self._image_state = (object(), 0)  # its version, and its number of written rectangles

    def upload_batch(self, batch: Batch) -> None:
        """Upload the instances, and what has changed in the image.

        Storage is orphaned, so an upload never waits for an earlier draw. A stream is allocated its whole
        capacity: that seldom changes, and a driver recycles storage only if its size is the same.
        """
        gl = self._device.gl
        self.instance_count.value, streams, _, _, self.time.value, image = batch
        gl.bind_buffer(opengl.ARRAY_BUFFER, self._buffer)
        stream_sizes = [*map(len, streams)]
        if stream_sizes != self._stream_sizes:
            self._resize_buffer(stream_sizes)
        if self._size.value <= MAX_JOINED_BYTES:
            gl.buffer_data(opengl.ARRAY_BUFFER, self._size, b"".join(streams), opengl.STREAM_DRAW)
        else:
            self._write_mapped(streams)
        if image and (image.version, len(image.written_rects)) != self._image_state:
            self._upload_image(image)

    def set_shaders(self, batch: Batch, shaders: Mapping[Shader, int]) -> None:
        """Upload the styles of a new batch version, and store its shaders with their blend passes."""
        if self._layout and batch.styles:
            self._device.write_texture(self.style_texture, self._layout.pack_styles(batch.styles))
        self.shaders = shaders
        self.version = batch.version

    def get_vertex_array(self, program: Program) -> int:
        """Return the name of the vertex array that feeds `program`."""
        if program not in self._vertex_arrays:
            self._device.gl.bind_buffer(opengl.ARRAY_BUFFER, self._buffer)
            self._vertex_arrays[program] = _VertexArray(self._device, program, self.kind_class.record_dtypes)
            self._vertex_arrays[program].set_stream_sizes(self._stream_sizes)
        return self._vertex_arrays[program].name

    def _resize_buffer(self, stream_sizes: list[int]) -> None:
        self._size.value = sum(stream_sizes)
        if self._size.value > MAX_JOINED_BYTES:
            self._device.gl.buffer_data(opengl.ARRAY_BUFFER, self._size, None, opengl.STREAM_DRAW)
        if len(stream_sizes) > 1:
            for vertex_array in self._vertex_arrays.values():
                vertex_array.set_stream_sizes(stream_sizes)
        self._stream_sizes = stream_sizes

    def _write_mapped(self, streams: Sequence[memoryview]) -> None:
        """Copy only the records in use."""
        gl = self._device.gl
        access = opengl.MAP_WRITE_BIT | opengl.MAP_INVALIDATE_BUFFER_BIT
        address = gl.map_buffer_range(opengl.ARRAY_BUFFER, c_ssize_t(0), self._size, access)
        if not address:
            self._stream_sizes = []
            raise MemoryError(f"the OpenGL driver cannot map a vertex buffer of {self._size.value:,} bytes")
        try:
            for stream, dtype in zip(streams, self.kind_class.record_dtypes, strict=True):
                memmove(address, _get_pointer(stream), self.instance_count.value * dtype.itemsize)
                address += len(stream)
        finally:
            gl.unmap_buffer(opengl.ARRAY_BUFFER)

    def _upload_image(self, image: TextureAtlas) -> None:
        version, rect_count = self._image_state
        if image.version != version:
            self._device.write_texture(self.image_texture, image.texels)
        else:
            for left, bottom, width, height in image.written_rects[rect_count:]:
                texels = image.texels[bottom : bottom + height, left : left + width].copy()
                self._device.write_texture(self.image_texture, texels, (left, bottom))
        self._image_state = (image.version, len(image.written_rects))


class _VertexArray:
    """Binds each field of the records in the bound buffer to the vertex attribute of the same name."""

    def __init__(self, device: Device, program: Program, record_dtypes: Sequence[np.dtype[np.void]]) -> None:
        self._gl = gl = device.gl
        self.name = generate_name(gl.gen_vertex_arrays)
        gl.bind_vertex_array(self.name)
        self._attributes = []
        for stream_index, record_dtype in enumerate(record_dtypes):
            for name, (dtype, field_offset, *_) in (record_dtype.fields or {}).items():
                location = gl.get_attrib_location(program.name, name.encode())
                if location >= 0:  # the driver removes unused attributes
                    gl.enable_vertex_attrib_array(location)
                    gl.vertex_attrib_divisor(location, 1)
                    attribute_format = (location, *_VERTEX_FORMATS[dtype.name], record_dtype.itemsize)
                    self._attributes.append((attribute_format, stream_index, field_offset))
        if len(record_dtypes) > 1:
            # After five changes, Mesa treats a vertex array as dynamic and recompiles its vertex shader. Make
            # them now, with empty draws, so that a later frame does not stall.
            gl.use_program(program.name)
            for size in range(0, 24, 4):
                self.set_stream_sizes([size] * len(record_dtypes))
                gl.draw_arrays_instanced(opengl.TRIANGLE_STRIP, 0, 3, 0)

    def set_stream_sizes(self, stream_sizes: Sequence[int]) -> None:
        offsets = list(accumulate(stream_sizes, initial=0))
        self._gl.bind_vertex_array(self.name)
        for attribute_format, stream_index, field_offset in self._attributes:
            self._gl.vertex_attrib_pointer(*attribute_format, c_void_p(offsets[stream_index] + field_offset))
