"""The data that the shaders of one kind read: its vertex buffers, its style texture and its image."""

from collections.abc import Mapping
from ctypes import c_char, c_ssize_t, c_void_p, memmove

import numpy as np

from thruster_gl.render import opengl
from thruster_gl.render.device import Device
from thruster_gl.render.pipeline import Program
from thruster_gl.render.shader_builder import get_style_layout
from thruster_gl.simulation.effect_kind import Batch, EffectKind, Shader, TextureImage

MAX_UNMAPPED_BYTES = 16 * 1024
"""Up to this size, uploading a whole stream is faster than mapping its buffer to copy the records in use."""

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
        shaders: The batch's shaders in draw order, each with its blend passes and its vertex count.
        version: The version of the batch to which `shaders` and the style texture belong.
    """

    def __init__(self, device: Device, kind_class: type[EffectKind]) -> None:
        self.kind_class = kind_class
        self.instance_count = 0
        self.time = 0.0
        self.shaders: dict[Shader, tuple[int, int]] = {}
        self.version = object()
        self._device = device
        self._buffers = [device.create_buffer() for _ in kind_class.record_dtypes]
        self._buffer_sizes = dict.fromkeys(self._buffers, 0)
        self._vertex_arrays: dict[Program, int] = {}
        self._layout = layout = get_style_layout(kind_class)
        self.style_texture = device.create_texture()
        style_shape = layout.get_texture_shape(1) if layout else (1, 1, 4)
        device.write_texture(self.style_texture, np.zeros(style_shape, np.float32))
        self.image_texture = device.create_texture(opengl.LINEAR)
        device.write_texture(self.image_texture, np.zeros((2, 2, 4), np.uint8))
        self._image_version = object()
        self._rect_count = 0

    def upload_batch(self, batch: Batch) -> None:
        """Upload the instances, and what has changed in the image.

        Storage is orphaned, so an upload never waits for an earlier draw. A stream is allocated its whole
        capacity: that seldom changes, and a driver recycles storage only if its size is the same.
        """
        gl = self._device.gl
        self.instance_count, streams, _, _, self.time, image = batch
        for index, buffer in enumerate(self._buffers):
            stream = streams[index]
            size = len(stream)
            gl.bind_buffer(opengl.ARRAY_BUFFER, buffer)
            if size <= MAX_UNMAPPED_BYTES:
                gl.buffer_data(opengl.ARRAY_BUFFER, c_ssize_t(size), stream.tobytes(), opengl.STREAM_DRAW)
            else:
                if size != self._buffer_sizes[buffer]:
                    gl.buffer_data(opengl.ARRAY_BUFFER, c_ssize_t(size), None, opengl.STREAM_DRAW)
                self._write_mapped(stream, self.kind_class.record_dtypes[index].itemsize)
            self._buffer_sizes[buffer] = size
        if image:
            self._upload_image(image)

    def set_shaders(self, batch: Batch, shaders: Mapping[Shader, int]) -> None:
        """Upload the styles of a new batch version, and store its shaders with their blend passes."""
        if self._layout and batch.styles:
            self._device.write_texture(self.style_texture, self._layout.pack_styles(batch.styles))
        self.shaders = {}
        for shader, blend_passes in shaders.items():
            vertex_count = shader.vertex_count
            if shader.triangle_count_field and batch.styles:
                vertex_count = 3 * int(batch.styles.get_field_max(shader.triangle_count_field))
            self.shaders[shader] = (blend_passes, vertex_count)
        self.version = batch.version

    def get_vertex_array(self, program: Program) -> int:
        """Return a vertex array that binds each field of the records to the attribute of the same name."""
        if program not in self._vertex_arrays:
            gl = self._device.gl
            vertex_array = self._device.create_vertex_array()
            gl.bind_vertex_array(vertex_array)
            for buffer, record_dtype in zip(self._buffers, self.kind_class.record_dtypes, strict=True):
                gl.bind_buffer(opengl.ARRAY_BUFFER, buffer)
                for name, (dtype, offset, *_) in (record_dtype.fields or {}).items():
                    location = gl.get_attrib_location(program.name, name.encode())
                    if location >= 0:  # the driver removes unused attributes
                        gl.enable_vertex_attrib_array(location)
                        gl.vertex_attrib_divisor(location, 1)
                        attribute_format = (*_VERTEX_FORMATS[dtype.name], record_dtype.itemsize)
                        gl.vertex_attrib_pointer(location, *attribute_format, c_void_p(offset))
            self._vertex_arrays[program] = vertex_array
        return self._vertex_arrays[program]

    def _write_mapped(self, stream: memoryview, record_size: int) -> None:
        gl = self._device.gl
        access = opengl.MAP_WRITE_BIT | opengl.MAP_INVALIDATE_BUFFER_BIT
        address = gl.map_buffer_range(opengl.ARRAY_BUFFER, c_ssize_t(0), c_ssize_t(len(stream)), access)
        if not address:
            raise MemoryError(f"the OpenGL driver cannot map a vertex buffer of {len(stream):,} bytes")
        try:
            memmove(address, _get_pointer(stream), self.instance_count * record_size)
        finally:
            gl.unmap_buffer(opengl.ARRAY_BUFFER)

    def _upload_image(self, image: TextureImage) -> None:
        if image.version != self._image_version:
            self._device.write_texture(self.image_texture, image.texels)
            self._image_version = image.version
        else:
            for left, bottom, width, height in getattr(image, "written_rects", ())[self._rect_count :]:
                texels = image.texels[bottom : bottom + height, left : left + width].copy()
                self._device.write_texture(self.image_texture, texels, (left, bottom))
        self._rect_count = len(getattr(image, "written_rects", ()))
