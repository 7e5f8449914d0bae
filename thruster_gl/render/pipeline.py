"""Compiled shaders, and the array that holds all of their uniforms."""

import struct
from ctypes import c_float
from functools import cached_property

from thruster_gl.core import scalar_ops
from thruster_gl.render import opengl
from thruster_gl.render.device import Device
from thruster_gl.render.noise_texture import generate_texels
from thruster_gl.render.shader_builder import build_sources, get_style_layout
from thruster_gl.render.view import ViewTransform
from thruster_gl.simulation.effect_kind import EffectKind, Shader
from thruster_gl.simulation.environment import Environment

SAMPLER_SLOTS = {
    "styles": 0,
    "noise_texture": 1,
    "image": 2,
    "scene": 0,
    "source": 0,
    "earlier_scene": 3,
    "sprites": 3,
    "emission": 3,
    "bloom": 1,
    "light": 2,
    "displacement": 4,
}
"""The slot of each sampler, for `Device.bind_textures`."""

# Indices in `PipelineCache.uniforms`, which shader_builder.py unpacks
GROUND_PIXELS_PER_UNIT = 7
OPACITY, VIEWPORT_WIDTH, VIEWPORT_HEIGHT, TIME, BLEND_PASS = range(19, 24)

_VIEW_UNIFORMS = struct.Struct("22f")


class Program:
    """A linked program whose only uniforms are samplers and the array of vec4s `arguments`.

    Attributes:
        name: The program's GL name.
        location: The location of `arguments`.
        samplers: The names of the samplers that it reads.
    """

    def __init__(self, device: Device, sources: tuple[str, str]) -> None:
        gl = device.gl
        self._host_program = device.create_program(*sources)
        self.name = self._host_program.glo
        self.location = gl.get_uniform_location(self.name, b"arguments")
        self.samplers = set()
        gl.use_program(self.name)
        for sampler, slot in SAMPLER_SLOTS.items():
            if (location := gl.get_uniform_location(self.name, sampler.encode())) >= 0:
                gl.uniform_1i(location, device.texture_unit - slot)
                self.samplers.add(sampler)


class PipelineCache:
    """The effect programs of one context, and what they share. Use it only inside `with device:`.

    Attributes:
        uniforms: The values of the next draw's uniforms.
    """

    def __init__(self, device: Device) -> None:
        self.device = device
        self.uniforms = (c_float * 24)()
        self._programs: dict[tuple[type[EffectKind], Shader, bool], Program] = {}

    @cached_property
    def noise_texture(self) -> int:
        """The name of the noise texture, which is generated at its first use."""
        texture = self.device.create_texture(opengl.LINEAR)
        self.device.write_texture(texture, generate_texels())
        return texture

    def get_program(self, kind_class: type[EffectKind], shader: Shader, has_pixel_grid: bool) -> Program:
        """Return the program of a kind's shader, compiling it if needed."""
        key = (kind_class, shader, has_pixel_grid)
        if key not in self._programs:
            layout = get_style_layout(kind_class)
            sources = build_sources(shader.name, layout, PIXEL_GRID=has_pixel_grid, **shader.switches)
            self._programs[key] = Program(self.device, sources)
        return self._programs[key]

    def set_view(self, environment: Environment, view: ViewTransform, opacity: float) -> None:
        """Set the uniforms that the draws of a call share."""
        origin, x_axis, y_axis, translation, viewport_size = view
        high, low = scalar_ops.split_high_low(origin - environment.world_shift)
        ground = (0.0, 0.0, 0.0, 0.0)
        if plane := environment.collision_plane:
            ground = (
                plane.normal.real,
                plane.normal.imag,
                plane.get_height(origin),
                view.get_pixels_per_unit(),
            )
        projection = (*x_axis, *y_axis, *translation)
        settings = (environment.pixel_size or 0.0, environment.flicker_scale, opacity, *viewport_size)
        _VIEW_UNIFORMS.pack_into(
            self.uniforms, 0, high.real, high.imag, low.real, low.imag, *ground, *projection, *settings
        )
