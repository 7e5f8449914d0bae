"""Compiled shaders, and the array that holds all of their uniforms."""

import struct
from collections.abc import Callable
from ctypes import c_float
from functools import cache, cached_property

from thruster_gl.core import scalar_ops
from thruster_gl.render import opengl
from thruster_gl.render.device import SAMPLER_SLOTS, Device
from thruster_gl.render.noise_texture import generate_texels
from thruster_gl.render.shader_builder import build_sources, get_style_layout
from thruster_gl.render.view import ViewTransform
from thruster_gl.simulation.effect_kind import EffectKind
from thruster_gl.simulation.environment import Environment
from thruster_gl.simulation.shader import Shader

OPACITY, TIME, BLEND_PASS = 19, 22, 23
"""Indices in `Uniforms.values`."""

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
        get_program: Returns the program of a kind's shader, with or without the pixel grid.
    """

    def __init__(self, device: Device) -> None:
        self.device = device
        self.get_program: Callable[..., Program] = cache(self._compile_program)

    @cached_property
    def noise_texture(self) -> int:
        """The name of the noise texture, which is generated at its first use."""
        texture = self.device.create_texture(opengl.LINEAR)
        self.device.write_texture(texture, generate_texels())
        return texture

    def _compile_program(self, kind_class: type[EffectKind], shader: Shader, has_pixel_grid: bool) -> Program:
        layout = get_style_layout(kind_class)  # type: ignore[arg-type]
        return Program(
            self.device, build_sources(shader.name, layout, PIXEL_GRID=has_pixel_grid, **shader.switches)
        )


class Uniforms:
    """The `arguments` of an effect's program, which shader_builder.py unpacks."""

    def __init__(self) -> None:
        self.values = (c_float * 24)()

    def set_resolution(self, width: int, height: int) -> None:
        """Change the size in pixels of the view, and with it the ground's pixels per unit."""
        self.values[7] *= width / self.values[20]
        self.values[20:22] = [width, height]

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
            self.values, 0, high.real, high.imag, low.real, low.imag, *ground, *projection, *settings
        )
