"""The passes that cover a whole target, and the blur pyramid of the bloom."""

import math
import struct
from functools import lru_cache

import numpy as np

from thruster_gl.render import opengl
from thruster_gl.render.device import BlendFunction, Command, Device, generate_name, run_commands
from thruster_gl.render.pipeline import Program
from thruster_gl.render.shader_builder import build_sources
from thruster_gl.render.targets import RenderTexture

_REPLACE = (opengl.ONE, opengl.ZERO, opengl.ONE, opengl.ZERO)
_ADD_COLOR_REPLACE_ALPHA = (opengl.ONE, opengl.ONE, opengl.ONE, opengl.ZERO)

_LEVEL_SCALES = (4, 8, 16, 32, 64, 128, 256)  # the side of a texel, in framebuffer pixels

# The weight of a level is interpolated from the log2 of its texel size in art pixels.
_WEIGHT_POSITIONS = (1, 2, 3, 4, 5, 6, 7)
_WEIGHTS = (0.02, 0.6, 0.8, 1.0, 1.25, 1.25, 0)

pack_vector = struct.Struct("4f").pack
"""Returns the bytes of one element of a filter's `arguments`."""


class Filter(Program):
    """A program that shades every pixel of the viewport. Use it only inside `with device:`."""

    def __init__(self, device: Device, name: str, has_pixel_grid: bool = False) -> None:
        super().__init__(device, build_sources(name, None, PIXEL_GRID=has_pixel_grid))
        self._device = device
        self._gl = device.gl
        self._vertex_array = generate_name(device.gl.gen_vertex_arrays)

    def activate(self, blend_function: BlendFunction = _REPLACE, **textures: int) -> None:
        """Bind the program, its vertex array and the textures of its samplers, and set the blend function."""
        self._gl.blend_func_separate(*blend_function)
        if textures:
            self._device.bind_textures(textures)
        self._gl.use_program(self.name)
        self._gl.bind_vertex_array(self._vertex_array)

    def draw(self, arguments: bytes) -> None:
        """Draw one triangle that covers the viewport."""
        self._gl.uniform_4fv(self.location, len(arguments) // 16, arguments)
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
        # `size` is only a part of the key.
        self._get_blur_commands = lru_cache(maxsize=8)(lambda weights, size: self._record_blur(weights))

    def draw(self, scene: int, emission: int, geometry: bytes, art_scale: float) -> None:
        """Fill the first level from two textures, given the pixels per art pixel."""
        weights = _get_level_weights(art_scale)
        levels = self.levels
        levels[0].bind_framebuffer()
        self._extract.activate(emission=emission, scene=scene)
        self._extract.draw(geometry + pack_vector(weights[0], 0, 0, 0))

        self._blur.activate()
        run_commands(self._get_blur_commands(weights, levels[0].size))

    def _record_blur(self, weights: tuple[float, ...]) -> list[Command]:
        levels = self.levels
        commands = []
        for index in range(1, len(weights)):
            commands += self._record_step(
                levels[index - 1], levels[index], weights[index] / weights[index - 1]
            )
        commands.append((self._gl.blend_func_separate, *_ADD_COLOR_REPLACE_ALPHA))
        for index in range(len(weights) - 1, 0, -1):
            commands += self._record_step(levels[index], levels[index - 1], 1.0)
        return commands

    def _record_step(self, source: RenderTexture, target: RenderTexture, gain: float) -> list[Command]:
        gl = self._gl
        return [
            (gl.bind_framebuffer, opengl.DRAW_FRAMEBUFFER, target.framebuffer),
            (gl.viewport, 0, 0, *target.size),
            (gl.bind_texture, opengl.TEXTURE_2D, source.texture),
            (
                gl.uniform_4fv,
                self._blur.location,
                1,
                pack_vector(*source.size, target.scale / source.scale, gain),
            ),
            (gl.draw_arrays_instanced, opengl.TRIANGLE_STRIP, 0, 3, 1),
        ]


@lru_cache(maxsize=8)
def _get_level_weights(art_scale: float) -> tuple[float, ...]:
    """Return the weight of each level in use, given the pixels per art pixel."""
    positions = [math.log2(scale / art_scale) for scale in _LEVEL_SCALES]
    weights = np.interp(positions, _WEIGHT_POSITIONS, _WEIGHTS).tolist()
    return tuple(weight for weight in weights if weight > 0.01)
