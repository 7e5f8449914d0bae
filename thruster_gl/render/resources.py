"""The data that shaders read: one vertex buffer for all instances, and a texture for each set of styles."""

from collections.abc import Sequence
from ctypes import c_char, c_ssize_t, memmove
from typing import Any

import numpy as np

from thruster_gl.config.registry import StyleRegistry
from thruster_gl.render import opengl
from thruster_gl.render.device import Device
from thruster_gl.render.passes import Batch
from thruster_gl.render.shader_builder import StyleLayout

MAX_JOINED_BYTES = 64 * 1024
"""Up to this size, joining the streams and uploading them with one call is faster than mapping the buffer."""

_CACHED_STYLE_SET_COUNT = 4

_get_pointer = (c_char * 0).from_buffer


class InstanceBuffer:
    """A vertex buffer that holds the streams of all batches of a frame, one after another."""

    def __init__(self, device: Device) -> None:
        """Create the buffer, with no storage yet."""
        self._gl = device.gl
        self._buffer = device.create_buffer()
        self._size = 0

    def upload(self, batches: Sequence[Batch]) -> list[int]:
        """Bind the buffer, upload the streams of `batches`, and return the size of each stream in bytes.

        The storage is orphaned, so the upload never waits for an earlier draw. Each stream is allocated
        its whole capacity: that seldom changes, and a driver recycles storage only if its size is the same.
        """
        gl = self._gl
        streams: list[memoryview] = []
        for batch in batches:
            streams += batch.streams
        sizes = list(map(len, streams))
        total_size = sum(sizes)
        gl.bind_buffer(opengl.ARRAY_BUFFER, self._buffer)
        if total_size <= MAX_JOINED_BYTES:
            gl.buffer_data(opengl.ARRAY_BUFFER, c_ssize_t(total_size), b"".join(streams), opengl.STREAM_DRAW)
        else:
            if total_size != self._size:
                gl.buffer_data(opengl.ARRAY_BUFFER, c_ssize_t(total_size), None, opengl.STREAM_DRAW)
            self._write_mapped(batches, total_size)
        self._size = total_size
        return sizes

    def _write_mapped(self, batches: Sequence[Batch], total_size: int) -> None:
        """Copy the records in use into the mapped buffer. With `glBufferData`, Mesa would clear it first."""
        access = opengl.MAP_WRITE_BIT | opengl.MAP_INVALIDATE_BUFFER_BIT
        address = self._gl.map_buffer_range(opengl.ARRAY_BUFFER, c_ssize_t(0), c_ssize_t(total_size), access)
        if not address:
            self._size = 0
            raise MemoryError(f"the OpenGL driver cannot map a vertex buffer of {total_size:,} bytes")
        try:
            for batch in batches:
                for stream, dtype in zip(batch.streams, batch.render_pass.record_dtypes, strict=True):
                    memmove(address, _get_pointer(stream), batch.instance_count * dtype.itemsize)
                    address += len(stream)
        finally:
            self._gl.unmap_buffer(opengl.ARRAY_BUFFER)


class StyleTextureCache:
    """The textures of the last few style sets of one render pass, so that fleets can be drawn in turn.

    Attributes:
        layout: The layout of a style in the textures.
    """

    def __init__(self, device: Device, layout: StyleLayout) -> None:
        """Create the textures, filled with zeros."""
        self.layout = layout
        self._device = device
        # Keyed by the version of a registry, from the least to the most recently used.
        self._textures = {object(): device.create_texture() for _ in range(_CACHED_STYLE_SET_COUNT)}
        for texture in self._textures.values():
            device.write_texture(texture, np.zeros(layout.get_texture_shape(1), np.float32))

    def load_texture(self, styles: StyleRegistry[Any] | None) -> int:
        """Return a texture that holds `styles`, uploading them if none does. None returns any texture."""
        oldest_version = next(iter(self._textures))
        if styles is None:
            return self._textures[oldest_version]
        if styles.version in self._textures:
            self._textures[styles.version] = self._textures.pop(styles.version)
        else:
            texels = self.layout.pack_styles(styles)
            self._device.write_texture(self._textures[oldest_version], texels)
            self._textures[styles.version] = self._textures.pop(oldest_version)
        return self._textures[styles.version]
