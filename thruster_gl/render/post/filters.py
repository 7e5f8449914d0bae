"""The passes that cover a whole target: the program that runs one, and the blur pyramid of the bloom."""

import math
from ctypes import c_float
from functools import lru_cache

import numpy as np

from thruster_gl.render import opengl
from thruster_gl.render.device import Device
from thruster_gl.render.post.targets import RenderTexture
from thruster_gl.render.shader_builder import build_sources

FILTER_SAMPLERS = {
    "post_extract": ("scene", "emission"),
    "post_blur": ("source",),
    "post_composite": ("scene", "bloom", "light", "displacement", "emission"),
}
"""The samplers of each shader, in the order of their texture units."""

_LEVEL_SCALES = (4, 8, 16, 32, 64, 128, 256)  # the side of a texel, in framebuffer pixels

# The weight of a level is interpolated from the log2 of its texel size in art pixels.
_WEIGHT_POSITIONS = (1, 2, 3, 4, 5, 6, 7)
_WEIGHTS = (0.02, 0.6, 0.8, 1.0, 1.25, 1.25, 0)
_LEVEL_REACH = 4  # how far the filters spread a pixel, in texels of the coarsest level

_REPLACE = (opengl.ONE, opengl.ZERO, opengl.ONE, opengl.ZERO)
_ADD_COLOR_REPLACE_ALPHA = (opengl.ONE, opengl.ONE, opengl.ONE, opengl.ZERO)


class Filter:
    """A program that shades every pixel of the viewport. Use it only inside `with device:`."""

    def __init__(self, device: Device, name: str, has_pixel_grid: bool = False) -> None:
        """Compile the shader `name`, which is a key of `FILTER_SAMPLERS`."""
        self._gl = gl = device.gl
        self._host_program = device.create_program(*build_sources(name, None, PIXEL_GRID=has_pixel_grid))
        self._program = self._host_program.glo
        self._vertex_array = device.create_vertex_array()
        self._locations: dict[str, int] = {}
        self._vectors: dict[str, tuple[float, ...]] = {}
        gl.use_program(self._program)
        for unit, sampler_name in enumerate(FILTER_SAMPLERS[name]):
            gl.uniform_1i(self._get_location(sampler_name), unit)

    def activate(self, *textures: RenderTexture) -> None:
        """Bind the program, and bind `textures` to its samplers. Unit 0 is left active."""
        gl = self._gl
        gl.use_program(self._program)
        gl.bind_vertex_array(self._vertex_array)
        for unit in reversed(range(len(textures))):
            gl.active_texture(opengl.TEXTURE0 + unit)
            gl.bind_texture(opengl.TEXTURE_2D, textures[unit].texture)

    def set_vector(self, name: str, *components: float) -> None:
        """Set a vec4 uniform of the active program."""
        if components != self._vectors.get(name):
            self._gl.uniform_4f(self._get_location(name), *map(c_float, components))
            self._vectors[name] = components

    def set_float(self, name: str, value: float) -> None:
        """Set a float uniform of the active program."""
        self._gl.uniform_1f(self._get_location(name), c_float(value))

    def set_matrix(self, name: str, *elements: float) -> None:
        """Set a mat3 uniform of the active program, from its elements in column-major order."""
        self._gl.uniform_matrix_3fv(self._get_location(name), 1, False, (c_float * 9)(*elements))

    def draw(self) -> None:
        """Draw one triangle that covers the viewport."""
        self._gl.draw_arrays_instanced(opengl.TRIANGLE_STRIP, 0, 3, 1)

    def _get_location(self, name: str) -> int:
        if name not in self._locations:
            self._locations[name] = self._gl.get_uniform_location(self._program, name.encode())
        return self._locations[name]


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
        self,
        scene: RenderTexture,
        emission: RenderTexture,
        viewport_box: tuple[int, int, int, int],
        area: tuple[int, int, int, int],
        weights: tuple[float, ...],
    ) -> None:
        """Fill the first level.

        Args:
            scene: A copy of the frame, in framebuffer coordinates.
            emission: The effects' own light.
            viewport_box: The viewport's left edge, bottom edge, width and height.
            area: The left, bottom, right and top of the valid pixels in `scene`.
            weights: The result of `get_level_weights`.
        """
        gl = self._gl
        levels = self.levels[: len(weights)]
        gl.blend_func_separate(*_REPLACE)
        levels[0].bind_framebuffer()
        self._extract.activate(scene, emission)
        self._extract.set_vector("viewport", *viewport_box)
        self._extract.set_vector("scene_area", *area)
        self._extract.set_vector("gain", weights[0], weights[0], weights[0], 1)
        self._extract.draw()

        self._blur.activate()
        for index in range(1, len(levels)):
            self._resample_level(levels[index - 1], levels[index], weights[index] / weights[index - 1])
        gl.blend_func_separate(*_ADD_COLOR_REPLACE_ALPHA)
        for index in range(len(levels) - 1, 0, -1):
            self._resample_level(levels[index], levels[index - 1], 1.0)

    def _resample_level(self, source: RenderTexture, destination: RenderTexture, gain: float) -> None:
        destination.bind_framebuffer()
        self._gl.bind_texture(opengl.TEXTURE_2D, source.texture)
        self._blur.set_vector("packed_params", *source.size, destination.scale / source.scale, gain)
        self._blur.draw()


@lru_cache(maxsize=8)
def get_level_weights(art_scale: float) -> tuple[float, ...]:
    """Return the weight of each level in use, given the pixels per art pixel."""
    positions = [math.log2(scale / art_scale) for scale in _LEVEL_SCALES]
    weights = np.interp(positions, _WEIGHT_POSITIONS, _WEIGHTS).tolist()
    return tuple(weight for weight in weights if weight > 0.01)


def get_bloom_radius(art_scale: float) -> float:
    """Return the greatest distance that bloom spreads in pixels, given the pixels per art pixel."""
    return _LEVEL_REACH * _LEVEL_SCALES[len(get_level_weights(art_scale)) - 1]
