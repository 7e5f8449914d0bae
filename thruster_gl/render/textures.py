"""The texture units that a draw borrows from the host."""

from thruster_gl.render import opengl
from thruster_gl.render.device import Device


class TextureUnit:
    """A unit whose texture and sampler are the host's. Use it only inside `with device:`.

    Attributes:
        index: The unit's number.
    """

    def __init__(self, device: Device, index: int) -> None:
        self.index = index
        self._device = device
        self._bound_texture = 0
        self._saved_texture = 0
        self._saved_sampler = 0

    def save_bindings(self) -> None:
        """Save the host's bindings, and unbind its sampler."""
        device = self._device
        gl = device.gl
        gl.active_texture(opengl.TEXTURE0 + self.index)
        self._saved_texture = self._bound_texture = device.read_integer(opengl.TEXTURE_BINDING_2D)
        self._saved_sampler = device.read_integer(opengl.SAMPLER_BINDING)
        if self._saved_sampler:
            gl.bind_sampler(self.index, 0)
        gl.active_texture(opengl.TEXTURE0 + device.texture_unit)

    def bind_texture(self, texture: int) -> None:
        """Bind a texture, between `save_bindings` and `restore_bindings`."""
        if texture != self._bound_texture:
            gl = self._device.gl
            gl.active_texture(opengl.TEXTURE0 + self.index)
            gl.bind_texture(opengl.TEXTURE_2D, texture)
            gl.active_texture(opengl.TEXTURE0 + self._device.texture_unit)
            self._bound_texture = texture

    def restore_bindings(self) -> None:
        """Restore the host's bindings, except those that a garbage collection has deleted."""
        gl = self._device.gl
        self.bind_texture(self._saved_texture if gl.is_texture(self._saved_texture) else 0)
        if self._saved_sampler and gl.is_sampler(self._saved_sampler):
            gl.bind_sampler(self.index, self._saved_sampler)
