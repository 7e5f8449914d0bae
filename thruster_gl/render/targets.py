"""The textures that the post effects render to, and the host's state that those passes change."""

from ctypes import c_float, c_int
from typing import NamedTuple, Self

from thruster_gl.render import opengl
from thruster_gl.render.device import Device, TargetFormat

type TextureFormat = tuple[int, int, int]
"""The internal format, the pixel format and the pixel type of `glTexImage2D`."""

TEXTURE_UNIT_COUNT = 5
"""The post effects sample the texture units from 0 up to this count."""

BUFFER_MARGIN = 192
"""How far the buffers extend beyond the view, in pixels, so that an effect outside it blooms into it."""

_HALF_FLOAT_FORMAT = (opengl.RGBA16F, opengl.RGBA, opengl.FLOAT)
_IntegerBox = c_int * 4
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

    def intersect(self, other: PixelRect) -> PixelRect | None:
        """Return the overlap with `other`, or None if it has no area."""
        left = max(self.left, other.left)
        bottom = max(self.bottom, other.bottom)
        right = min(self.right, other.right)
        top = min(self.top, other.top)
        return PixelRect(left, bottom, right, top) if left < right and bottom < top else None


class RenderTexture:
    """A framebuffer with one linearly filtered texture. Use it only inside `with device:`.

    The texture only grows, and a smaller viewport uses its bottom left corner. So the panes of a split screen
    share it without reallocating.

    Attributes:
        scale: The side of a texel, in framebuffer pixels.
        size: The width and height of the part in use, in texels.
        texture: The texture's GL name.
        texture_format: The format of its storage.
        framebuffer: The framebuffer's GL name.
    """

    def __init__(
        self, device: Device, scale: int, texture_format: TextureFormat = _HALF_FLOAT_FORMAT
    ) -> None:
        """Create the GL objects, with no storage yet."""
        self.scale = scale
        self.size = (0, 0)
        self.texture = device.create_texture(opengl.LINEAR)
        self.texture_format = texture_format
        self.framebuffer = device.create_framebuffer()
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
            self._device.allocate_texture(self.texture, self._capacity, *self.texture_format)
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
    """The framebuffer, viewport and scissor box that the host has bound, read when this object is created.

    Inside `with host_target:`, which belongs inside `with device:`, the scissor test and sRGB conversion are
    disabled, and the units that the post effects sample have no sampler object. On exit those are restored,
    with the framebuffer binding, the viewport and the units' textures.

    Attributes:
        format: The result of `Device.read_target_format`.
        viewport: The viewport.
        view_key: Identifies the framebuffer and the viewport.
        area: The pixels that may be read and written: the viewport, within the framebuffer and the scissor
            box. None if it is empty.
    """

    def __init__(self, device: Device, target_format: TargetFormat) -> None:
        """Read the state, and change none."""
        self._device = device
        self._gl = gl = device.gl
        self._framebuffer = device.read_integer(opengl.DRAW_FRAMEBUFFER_BINDING)
        self.viewport = _read_rect(device, opengl.VIEWPORT)
        self.format = target_format
        self.view_key = (self._framebuffer, self.viewport, target_format)
        size = device.get_framebuffer_size(self._framebuffer) or self.viewport[2:]
        self.area = self.viewport.intersect(PixelRect(0, 0, *size))
        self._has_scissor_test = gl.is_enabled(opengl.SCISSOR_TEST)
        if self.area and self._has_scissor_test:
            self.area = self.area.intersect(_read_rect(device, opengl.SCISSOR_BOX))
        self._has_srgb_conversion = not device.is_gles and gl.is_enabled(opengl.FRAMEBUFFER_SRGB)
        self._draw_buffer = device.read_integer(opengl.DRAW_BUFFER0)
        self._unit_bindings: list[tuple[int, int]] = []
        if self._draw_buffer == opengl.NONE:
            self.area = None

    def __enter__(self) -> None:
        """Save the bindings of the texture units, and set the state for drawing to a `RenderTexture`."""
        gl = self._gl
        read_integer = self._device.read_integer
        self._unit_bindings = []
        for unit in range(TEXTURE_UNIT_COUNT):
            gl.active_texture(opengl.TEXTURE0 + unit)
            sampler = read_integer(opengl.SAMPLER_BINDING)
            self._unit_bindings.append((read_integer(opengl.TEXTURE_BINDING_2D), sampler))
            if sampler:
                gl.bind_sampler(unit, 0)
        gl.active_texture(opengl.TEXTURE0 + self._device.texture_unit)
        gl.disable(opengl.SCISSOR_TEST)
        if self._has_srgb_conversion:
            gl.disable(opengl.FRAMEBUFFER_SRGB)

    def __exit__(self, *exception: object) -> None:
        """Restore the host's state."""
        gl = self._gl
        self.bind_framebuffer(self.viewport)
        if self._has_scissor_test:
            gl.enable(opengl.SCISSOR_TEST)
        if self._has_srgb_conversion:
            gl.enable(opengl.FRAMEBUFFER_SRGB)
        # A garbage collection during the passes may have deleted one of these, and binding it is an error.
        for unit, (texture, sampler) in enumerate(self._unit_bindings):
            gl.active_texture(opengl.TEXTURE0 + unit)
            gl.bind_texture(opengl.TEXTURE_2D, texture if texture and gl.is_texture(texture) else 0)
            if sampler and gl.is_sampler(sampler):
                gl.bind_sampler(unit, sampler)
        gl.active_texture(opengl.TEXTURE0 + self._device.texture_unit)

    def read_bit_depths(self) -> tuple[int, int, int]:
        """Return the component type, the red bits and the alpha bits of the color buffer."""
        window_attachments = {opengl.FRONT: opengl.FRONT_LEFT, opengl.BACK: opengl.BACK_LEFT}
        attachment = self._draw_buffer
        if not self._device.is_gles:
            attachment = window_attachments.get(attachment, attachment)
        return self._device.read_attachment_format(attachment)[:3]

    def copy_pixels(self, rect: PixelRect, destination: RenderTexture) -> None:
        """Copy `rect` to the same coordinates of `destination`, and leave the host's framebuffer bound.

        A multisample resolve requires that the two formats and the two rectangles are identical.
        """
        gl = self._gl
        read_integer = self._device.read_integer
        read_framebuffer = read_integer(opengl.READ_FRAMEBUFFER_BINDING)
        read_buffer = self._draw_buffer
        try:
            destination.resize(rect.right, rect.top)
            gl.bind_framebuffer(opengl.READ_FRAMEBUFFER, self._framebuffer)
            gl.bind_framebuffer(opengl.DRAW_FRAMEBUFFER, destination.framebuffer)
            read_buffer = read_integer(opengl.READ_BUFFER)
            if read_buffer != self._draw_buffer:
                gl.read_buffer(self._draw_buffer)
            if self._has_srgb_conversion:
                gl.disable(opengl.FRAMEBUFFER_SRGB)
            gl.blit_framebuffer(*rect, *rect, opengl.COLOR_BUFFER_BIT, opengl.NEAREST)
        finally:
            if self._has_srgb_conversion:
                gl.enable(opengl.FRAMEBUFFER_SRGB)
            if read_buffer != self._draw_buffer:
                gl.read_buffer(read_buffer)
            gl.bind_framebuffer(opengl.DRAW_FRAMEBUFFER, self._framebuffer)
            if read_framebuffer != self._framebuffer:
                is_alive = gl.is_framebuffer(read_framebuffer)
                gl.bind_framebuffer(opengl.READ_FRAMEBUFFER, read_framebuffer if is_alive else 0)

    def bind_framebuffer(self, viewport: PixelRect) -> None:
        """Direct the following draws to a rectangle of the host's framebuffer."""
        self._gl.bind_framebuffer(opengl.DRAW_FRAMEBUFFER, self._framebuffer)
        self._gl.viewport(*viewport.to_box())


def _read_rect(device: Device, parameter: int) -> PixelRect:
    box = _IntegerBox()
    device.gl.get_integerv(parameter, box)
    return PixelRect.from_box(*box[:])


def _round_capacity(texel_count: int) -> int:
    """Round a side up to a power of two.

    Texture coordinates are then exact, so the image does not depend on the capacity. Also, llvmpipe
    recompiles a shader whenever a side changes between being a power of two and not being one.
    """
    return 1 << (texel_count - 1).bit_length()
