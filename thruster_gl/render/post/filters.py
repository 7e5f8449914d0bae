"""The passes that cover a whole target: the program that runs one, and the blur pyramid of the bloom."""

import math
from array import array
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from thruster_gl.render import opengl
from thruster_gl.render.device import Device
from thruster_gl.render.shader_builder import build_sources
from thruster_gl.render.targets import RenderTexture

REPLACE = (opengl.ONE, opengl.ZERO, opengl.ONE, opengl.ZERO)
"""The blend function that has the effect of no blending."""

_ADD_COLOR_REPLACE_ALPHA = (opengl.ONE, opengl.ONE, opengl.ONE, opengl.ZERO)

_FILTER_SAMPLERS = {  # in the order of their texture units
    "post_occlusion": ("scene", "earlier_scene"),
    "post_extract": ("scene", "emission"),
    "post_blur": ("source",),
    "post_composite": ("scene", "emission", "bloom", "light", "displacement"),
}

_LEVEL_SCALES = (4, 8, 16, 32, 64, 128, 256)  # the side of a texel, in framebuffer pixels

# The weight of a level is interpolated from the log2 of its texel size in art pixels.
_WEIGHT_POSITIONS = (1, 2, 3, 4, 5, 6, 7)
_WEIGHTS = (0.02, 0.6, 0.8, 1.0, 1.25, 1.25, 0)


class Filter:
    """A program that shades every pixel of the viewport. Use it only inside `with device:`."""

    def __init__(self, device: Device, name: str, has_pixel_grid: bool = False) -> None:
        """Compile the shader `name`, which is a key of `_FILTER_SAMPLERS`."""
        self._gl = gl = device.gl
        self._host_program = device.create_program(*build_sources(name, None, PIXEL_GRID=has_pixel_grid))
        self._program = self._host_program.glo
        self._vertex_array = device.create_vertex_array()
        self._location = gl.get_uniform_location(self._program, b"arguments")
        gl.use_program(self._program)
        for unit, sampler_name in enumerate(_FILTER_SAMPLERS[name]):
            gl.uniform_1i(gl.get_uniform_location(self._program, sampler_name.encode()), unit)

    def activate(self, *textures: RenderTexture) -> None:
        """Bind the program, and bind `textures` to its samplers. Unit 0 is left active."""
        gl = self._gl
        gl.use_program(self._program)
        gl.bind_vertex_array(self._vertex_array)
        for unit in reversed(range(len(textures))):
            gl.active_texture(opengl.TEXTURE0 + unit)
            gl.bind_texture(opengl.TEXTURE_2D, textures[unit].texture)

    def draw(self, arguments: Sequence[float]) -> None:
        """Set the shader's array of vec4s `arguments`, and draw one triangle that covers the viewport."""
        self._gl.uniform_4fv(self._location, len(arguments) // 4, array("f", arguments).tobytes())
        self._gl.draw_arrays_instanced(opengl.TRIANGLE_STRIP, 0, 3, 1)


class BlurPyramid:
    """Blurs the visible emission into bloom, and the rest of the scene into its ambient brightness.

    Each level is downsampled from the previous one, and scaled by its weight. Then each is upsampled and
    added to the previous one. Alpha is replaced instead, so it ends as the smoothed alpha of the coarsest
    level.

    Attributes:
        levels: The textures, from the finest, which receives the result, to the coarsest.
    """

    def __init__(self, device: Device) -> None:
        """Create the textures and compile the shaders, inside `with device:`."""
        self.levels = [RenderTexture(device, scale) for scale in _LEVEL_SCALES]
        self._gl = device.gl
        self._extract = Filter(device, "post_extract")
        self._blur = Filter(device, "post_blur")

    def draw(
        self, scene: RenderTexture, emission: RenderTexture, geometry: Sequence[float], art_scale: float
    ) -> None:
        """Fill the first level.

        Args:
            scene: A copy of the frame.
            emission: The effects' own light.
            geometry: The arguments of post_sampling.glsl.
            art_scale: The pixels per art pixel.
        """
        gl = self._gl
        weights = _get_level_weights(art_scale)
        levels = self.levels[: len(weights)]
        gl.blend_func_separate(*REPLACE)
        levels[0].bind_framebuffer()
        self._extract.activate(scene, emission)
        self._extract.draw((*geometry, weights[0], 0, 0, 0))

        self._blur.activate()
        for index in range(1, len(levels)):
            self._resample_level(levels[index - 1], levels[index], weights[index] / weights[index - 1])
        gl.blend_func_separate(*_ADD_COLOR_REPLACE_ALPHA)
        for index in range(len(levels) - 1, 0, -1):
            self._resample_level(levels[index], levels[index - 1], 1.0)

    def _resample_level(self, source: RenderTexture, destination: RenderTexture, gain: float) -> None:
        destination.bind_framebuffer()
        self._gl.bind_texture(opengl.TEXTURE_2D, source.texture)
        self._blur.draw((*source.size, destination.scale / source.scale, gain))


@lru_cache(maxsize=8)
def _get_level_weights(art_scale: float) -> tuple[float, ...]:
    """Return the weight of each level in use, given the pixels per art pixel."""
    positions = [math.log2(scale / art_scale) for scale in _LEVEL_SCALES]
    weights = np.interp(positions, _WEIGHT_POSITIONS, _WEIGHTS).tolist()
    return tuple(weight for weight in weights if weight > 0.01)
