"""The textures that the post effects render to, and the host's state that those passes change."""

import struct
from collections.abc import Sequence
from ctypes import c_float
from functools import lru_cache, partial
from typing import NamedTuple, Self

from thruster_gl.render import opengl
from thruster_gl.render.device import Device, StateQuery, TargetFormat, TextureFormat, generate_name

BUFFER_MARGIN = 192
"""How far the buffers extend beyond the view, in pixels, so that an effect outside it blooms into it."""

RGBA8_FORMAT = (opengl.RGBA8, opengl.RGBA, opengl.UNSIGNED_BYTE)

_HALF_FLOAT_FORMAT = (opengl.RGBA16F, opengl.RGBA, opengl.FLOAT)
_MAX_TEXEL_SIZE = 8  # of the buffers that effects are drawn into, in pixels
_TARGET_PARAMETERS = {
    opengl.VIEWPORT: 4,
    opengl.SCISSOR_BOX: 4,
    opengl.DRAW_FRAMEBUFFER_BINDING: 1,
    opengl.DRAW_BUFFER0: 1,
    opengl.READ_FRAMEBUFFER_BINDING: 1,
}
_TRANSPARENT_BLACK = (c_float * 4)()


class PixelRect(NamedTuple):
    """A rectangle in framebuffer pixels. `right` and `top` are exclusive."""

    left: int
    bottom: int
    right: int
    top: int

    @classmethod
    def from_box(cls, left: int, bottom: int, width: int, height: int) -> Self:
        """Create a rectangle from the form that `glViewport` and `glScissor` take."""
        return cls(left, bottom, left + width, bottom + height)

    def to_box(self) -> tuple[int, int, int, int]:
        """Return the left edge, the bottom edge, the width and the height."""
        return self.left, self.bottom, self.right - self.left, self.top - self.bottom

    def intersect(self, other: PixelRect) -> PixelRect:
        """Return the overlap with `other`, whose width or height is negative if there is none."""
        return PixelRect(
            *map(max, self[:2], other[:2], strict=True), *map(min, self[2:], other[2:], strict=True)
        )


class RenderTexture:
    """A framebuffer with one linearly filtered texture. Use it only inside `with device:`.

    The texture only grows, and a smaller viewport uses its bottom left corner. So the panes of a split screen
    share it without reallocating.

    Attributes:
        scale: The side of a texel, in framebuffer pixels.
        size: The width and height of the part in use, in texels.
        texture: The texture's GL name.
        framebuffer: The framebuffer's GL name.
    """

    def __init__(
        self, device: Device, scale: int, texture_format: TextureFormat = _HALF_FLOAT_FORMAT
    ) -> None:
        """Create the GL objects, with no storage yet."""
        self.scale = scale
        self.size = (0, 0)
        self.texture = device.create_texture(opengl.LINEAR)
        self._texture_format = texture_format
        self.framebuffer = generate_name(device.gl.gen_framebuffers)
        self._device = device
        self._gl = device.gl
        self._capacity = (0, 0)
        for parameter in (opengl.TEXTURE_WRAP_S, opengl.TEXTURE_WRAP_T):
            self._gl.tex_parameteri(opengl.TEXTURE_2D, parameter, opengl.CLAMP_TO_EDGE)

    def resize(self, pixel_width: int, pixel_height: int) -> None:
        """Cover this many framebuffer pixels. If the texture must grow, it is cleared and left bound."""
        self.size = width, height = -(-pixel_width // self.scale), -(-pixel_height // self.scale)
        if width > self._capacity[0] or height > self._capacity[1]:
            self._capacity = (
                max(self._capacity[0], _round_capacity(width)),
                max(self._capacity[1], _round_capacity(height)),
            )
            internal_format, *pixel_format = self._texture_format
            with self._device.bind_for_upload(self.texture):
                self._gl.tex_image_2d(
                    opengl.TEXTURE_2D, 0, internal_format, *self._capacity, 0, *pixel_format, None
                )
            self._gl.bind_framebuffer(opengl.DRAW_FRAMEBUFFER, self.framebuffer)
            self._gl.framebuffer_texture_2d(
                opengl.DRAW_FRAMEBUFFER, opengl.COLOR_ATTACHMENT0, opengl.TEXTURE_2D, self.texture, 0
            )
            self.clear()

    def bind_framebuffer(self) -> None:
        """Direct the following draws to the part in use."""
        self._gl.bind_framebuffer(opengl.DRAW_FRAMEBUFFER, self.framebuffer)
        self._gl.viewport(0, 0, *self.size)

    def clear(self) -> None:
        """Fill the framebuffer, which must be bound, with zeros."""
        self._gl.clear_bufferfv(opengl.COLOR, 0, _TRANSPARENT_BLACK)


class HostTarget:
    """The framebuffer, viewport and scissor box that the host has bound.

    Inside `with host_target:`, the scissor test and sRGB conversion are disabled. On exit they are restored,
    with the framebuffer binding and the viewport.

    Attributes:
        format: The result of `Device.read_target_format`.
        viewport: The viewport.
        view_key: Identifies the framebuffer and the viewport.
        area: The pixels that may be read and written: the viewport, within the framebuffer and the scissor
            box. It is empty unless `is_drawable`.
        region: The pixels that the low-resolution buffers cover: `area` with its margin.
        geometry: `region` and `area`, as the first arguments of post_sampling.glsl.
    """

    def __init__(
        self,
        device: Device,
        target_format: TargetFormat,
        values: Sequence[int],
        size: tuple[int, int] | None,
        capabilities: Sequence[int],
    ) -> None:
        """Create a target from the `values` of `_TARGET_PARAMETERS`, and the enabled `capabilities`."""
        self._device = device
        self._gl = device.gl
        self._framebuffer, self._draw_buffer, self._read_framebuffer = values[8:]
        self._capabilities = capabilities
        self.format = target_format
        self.viewport = PixelRect.from_box(*values[:4])
        self.view_key = (self._framebuffer, self.viewport, target_format)
        self.area = self.viewport.intersect(PixelRect(0, 0, *(size or self.viewport[2:])))
        if opengl.SCISSOR_TEST in capabilities:
            self.area = self.area.intersect(PixelRect.from_box(*values[4:8]))
        left, bottom, width, height = self.area.to_box()
        self.is_drawable = min(width, height) > 0 and self._draw_buffer != opengl.NONE
        padded_size = (side + -side % _MAX_TEXEL_SIZE + 2 * BUFFER_MARGIN for side in (width, height))
        self.region = PixelRect.from_box(left - BUFFER_MARGIN, bottom - BUFFER_MARGIN, *padded_size)
        self.geometry = struct.pack("8f", *self.region, *self.area)

    def __enter__(self) -> None:
        for capability in self._capabilities:
            self._gl.disable(capability)

    def __exit__(self, *exception: object) -> None:
        self.bind_rect(self.viewport)
        for capability in self._capabilities:
            self._gl.enable(capability)

    def read_bit_depths(self) -> tuple[int, int, int]:
        """Return the component type, the red bits and the alpha bits of the color buffer."""
        window_attachments = {opengl.FRONT: opengl.FRONT_LEFT, opengl.BACK: opengl.BACK_LEFT}
        attachment = self._draw_buffer
        if not self._device.is_gles:
            attachment = window_attachments.get(attachment, attachment)
        return self._device.read_attachment_format(attachment)[:3]

    def copy_pixels(self, destination: RenderTexture) -> None:
        """Copy `area` to the same coordinates of `destination`, outside `with host_target:`.

        A multisample resolve requires that the two formats and the two rectangles are identical.
        """
        gl = self._gl
        area = self.area
        framebuffer = self._framebuffer
        read_buffer = self._draw_buffer
        try:
            destination.resize(area.right, area.top)
            gl.bind_framebuffer(opengl.READ_FRAMEBUFFER, framebuffer)
            gl.bind_framebuffer(opengl.DRAW_FRAMEBUFFER, destination.framebuffer)
            read_buffer = self._device.read_integer(opengl.READ_BUFFER)
            if read_buffer != self._draw_buffer:
                gl.read_buffer(self._draw_buffer)
            if opengl.FRAMEBUFFER_SRGB in self._capabilities:
                gl.disable(opengl.FRAMEBUFFER_SRGB)
            gl.blit_framebuffer(*area, *area, opengl.COLOR_BUFFER_BIT, opengl.NEAREST)
        finally:
            if opengl.FRAMEBUFFER_SRGB in self._capabilities:
                gl.enable(opengl.FRAMEBUFFER_SRGB)
            if read_buffer != self._draw_buffer:
                gl.read_buffer(read_buffer)
            gl.bind_framebuffer(opengl.DRAW_FRAMEBUFFER, framebuffer)
            if self._read_framebuffer != framebuffer:  # a garbage collection may have deleted it
                is_alive = gl.is_framebuffer(self._read_framebuffer)
                gl.bind_framebuffer(opengl.READ_FRAMEBUFFER, self._read_framebuffer if is_alive else 0)

    def bind_rect(self, rect: PixelRect) -> None:
        """Direct the following draws to a part of the framebuffer."""
        self._gl.bind_framebuffer(opengl.DRAW_FRAMEBUFFER, self._framebuffer)
        self._gl.viewport(*rect.to_box())


class TargetReader:
    """Reads the host's target. It seldom changes, so recent ones are reused."""

    def __init__(self, device: Device) -> None:
        self._device = device
        self._query = StateQuery(device.gl, _TARGET_PARAMETERS)
        self._capabilities = [opengl.SCISSOR_TEST] + ([] if device.is_gles else [opengl.FRAMEBUFFER_SRGB])
        self._create_target = lru_cache(maxsize=8)(partial(HostTarget, device))

    def read_target(self) -> HostTarget:
        """Return the current target."""
        device = self._device
        values = tuple(self._query.read_values())
        size = device.get_framebuffer_size(values[8])
        capabilities = tuple(filter(device.gl.is_enabled, self._capabilities))
        return self._create_target(device.read_target_format(values[9]), values, size, capabilities)


def _round_capacity(texel_count: int) -> int:
    """Round a side up to a power of two.

    Texture coordinates are then exact, so the image does not depend on the capacity. Also, llvmpipe
    recompiles a shader whenever a side changes between being a power of two and not being one.
    """
    return 1 << (texel_count - 1).bit_length()
