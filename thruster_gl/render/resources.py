"""The data that shaders read: one vertex buffer for all instances, and the textures of each kind."""

from collections.abc import Callable, Sequence
from ctypes import c_char, c_ssize_t, memmove

import numpy as np
from numpy.typing import NDArray

from thruster_gl.render import opengl
from thruster_gl.render.device import Device
from thruster_gl.render.shader_builder import get_style_layout
from thruster_gl.simulation.effect_kind import Batch, EffectKind

type _Texels = NDArray[np.float32] | NDArray[np.uint8]

MAX_JOINED_BYTES = 64 * 1024
"""Up to this size, joining the streams and uploading them with one call is faster than mapping the buffer."""

_CACHED_TEXTURE_COUNT = 4

_get_pointer = (c_char * 0).from_buffer


class InstanceBuffer:
    """A vertex buffer that holds the streams of all batches of a layer, one after another."""

    def __init__(self, device: Device) -> None:
        """Create the buffer, with no storage yet."""
        self._gl = device.gl
        self._buffer = device.create_buffer()
        self._size = 0

    def bind(self) -> None:
        """Bind the buffer as the source of vertex attributes."""
        self._gl.bind_buffer(opengl.ARRAY_BUFFER, self._buffer)

    def upload(self, kinds: Sequence[EffectKind], batches: Sequence[Batch]) -> list[int]:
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
        self.bind()
        if total_size <= MAX_JOINED_BYTES:
            gl.buffer_data(opengl.ARRAY_BUFFER, c_ssize_t(total_size), b"".join(streams), opengl.STREAM_DRAW)
        else:
            if total_size != self._size:
                gl.buffer_data(opengl.ARRAY_BUFFER, c_ssize_t(total_size), None, opengl.STREAM_DRAW)
            self._write_mapped(kinds, batches, total_size)
        self._size = total_size
        return sizes

    def _write_mapped(self, kinds: Sequence[EffectKind], batches: Sequence[Batch], total_size: int) -> None:
        """Copy the records in use into the mapped buffer. With `glBufferData`, Mesa would clear it first."""
        access = opengl.MAP_WRITE_BIT | opengl.MAP_INVALIDATE_BUFFER_BIT
        address = self._gl.map_buffer_range(opengl.ARRAY_BUFFER, c_ssize_t(0), c_ssize_t(total_size), access)
        if not address:
            self._size = 0
            raise MemoryError(f"the OpenGL driver cannot map a vertex buffer of {total_size:,} bytes")
        try:
            for kind, batch in zip(kinds, batches, strict=True):
                for stream, dtype in zip(batch.streams, kind.record_dtypes, strict=True):
                    memmove(address, _get_pointer(stream), batch.instance_count * dtype.itemsize)
                    address += len(stream)
        finally:
            self._gl.unmap_buffer(opengl.ARRAY_BUFFER)


class _TextureCache:
    """The last few versions of a texture, so that fleets can be drawn in turn."""

    def __init__(self, device: Device, blank_texels: _Texels, filter_mode: int) -> None:
        self._device = device
        # Keyed by version, from the least to the most recently used.
        self._textures = {object(): device.create_texture(filter_mode) for _ in range(_CACHED_TEXTURE_COUNT)}
        for texture in self._textures.values():
            device.write_texture(texture, blank_texels)

    def get_any_texture(self) -> int:
        return next(iter(self._textures.values()))

    def load_texture(self, version: object, get_texels: Callable[[], _Texels]) -> int:
        """Return the texture of `version`, uploading its texels if there is none."""
        if version in self._textures:
            self._textures[version] = self._textures.pop(version)
        else:
            oldest_version = next(iter(self._textures))
            self._device.write_texture(self._textures[oldest_version], get_texels())
            self._textures[version] = self._textures.pop(oldest_version)
        return self._textures[version]


class KindTextures:
    """The style texture and the image of one kind of effect, in one layer."""

    def __init__(self, device: Device, kind_class: type[EffectKind]) -> None:
        self._layout = get_style_layout(kind_class)
        shape = self._layout.get_texture_shape(1) if self._layout else (1, 1, 4)
        self._style_textures = _TextureCache(device, np.zeros(shape, np.float32), opengl.NEAREST)
        self._images = _TextureCache(device, np.zeros((2, 2, 4), np.uint8), opengl.LINEAR)

    def load_textures(self, batch: Batch) -> tuple[int, int]:
        """Return the style texture and the image texture of `batch`, uploading them if they have changed."""
        layout = self._layout
        style_texture = self._style_textures.get_any_texture() if layout else 0
        image_texture = self._images.get_any_texture()
        if layout and (styles := batch.styles):
            style_texture = self._style_textures.load_texture(
                styles.version, lambda: layout.pack_styles(styles)
            )
        if image := batch.image:
            image_texture = self._images.load_texture(image.version, lambda: image.texels)
        return style_texture, image_texture
