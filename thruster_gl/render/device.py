"""One OpenGL context: creates its objects, and saves and restores the host's state around a draw."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from ctypes import byref, c_int, c_uint, c_void_p, sizeof, string_at
from functools import cache
from itertools import accumulate, starmap
from operator import call
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from thruster_gl.render import opengl
from thruster_gl.render.opengl import FunctionLoader, GLFunction, GLFunctions
from thruster_gl.simulation.shader import ADDITIVE_PASS, ALPHA_PASS, MULTIPLY_PASS, OVERLAY_PASS, Output

type BlendFunction = tuple[int, int, int, int]
"""The arguments of `glBlendFuncSeparate`."""
type Command = tuple[Any, ...]
"""A function, followed by its arguments."""
type Texels = NDArray[np.float32] | NDArray[np.uint8]
type TextureFormat = tuple[int, int, int]
"""The internal format, the pixel format and the pixel type of `glTexImage2D`."""

_BLEND_FUNCTIONS = {
    ALPHA_PASS: (opengl.ONE, opengl.ONE_MINUS_SRC_ALPHA, opengl.ONE, opengl.ONE_MINUS_SRC_ALPHA),
    MULTIPLY_PASS: (opengl.ZERO, opengl.ONE_MINUS_SRC_COLOR, opengl.ONE, opengl.ONE),
    OVERLAY_PASS: (opengl.ONE, opengl.ONE_MINUS_SRC_ALPHA, opengl.ONE, opengl.ONE_MINUS_SRC_ALPHA),
    ADDITIVE_PASS: (opengl.ONE, opengl.ONE, opengl.ONE, opengl.ONE),
}

SAMPLER_SLOTS = {"styles": 0, "noise_texture": 1, "image": 2}  # of the effects
SAMPLER_SLOTS |= {"scene": 0, "bloom": 1, "light": 2, "emission": 3, "displacement": 4, "other_scene": 3}
"""How many units below `Device.texture_unit` each sampler reads. No program uses two that share a slot."""

_CAPABILITIES = {opengl.BLEND: True, opengl.DEPTH_TEST: False, opengl.CULL_FACE: False}  # while drawing
_DEFAULT_EQUATIONS = [opengl.FUNC_ADD, opengl.FUNC_ADD]

_DEFAULT_UNPACK_STATE = {
    opengl.UNPACK_ALIGNMENT: 4,
    opengl.UNPACK_ROW_LENGTH: 0,
    opengl.UNPACK_SKIP_PIXELS: 0,
    opengl.UNPACK_SKIP_ROWS: 0,
    opengl.UNPACK_SWAP_BYTES: 0,
}

_SAVED_PARAMETERS = (
    opengl.BLEND_SRC_RGB,
    opengl.BLEND_DST_RGB,
    opengl.BLEND_SRC_ALPHA,
    opengl.BLEND_DST_ALPHA,
    opengl.BLEND_EQUATION_RGB,
    opengl.BLEND_EQUATION_ALPHA,
    opengl.CURRENT_PROGRAM,
    opengl.VERTEX_ARRAY_BINDING,
    opengl.ARRAY_BUFFER_BINDING,
    opengl.ACTIVE_TEXTURE,
)


class TargetFormat(NamedTuple):
    """The properties of a framebuffer's color attachment for which a driver specializes shaders."""

    component_type: int
    red_bits: int
    alpha_bits: int
    sample_count: int


WINDOW_FORMAT = TargetFormat(0, 0, 0, 0)
"""Stands for the format of the default framebuffer, which never changes and so is not queried."""


def get_blend_function(blend_pass: int, output: Output, is_float_target: bool) -> BlendFunction:
    """Return the blend function of a blend pass."""
    blend_function = _BLEND_FUNCTIONS[blend_pass]
    if output is Output.EMISSION:  # its alpha belongs to post_occlusion.frag
        return (*blend_function[:2], opengl.ZERO, opengl.ONE)
    if is_float_target:
        # A float target does not clamp its alpha at 1, so alpha is composited instead of added.
        return (*blend_function[:2], opengl.ONE_MINUS_DST_ALPHA, opengl.ONE)
    return blend_function


def run_commands(commands: Iterable[Command]) -> None:
    """Call each function, in a loop that executes no bytecode."""
    deque(starmap(call, commands), 0)


class HostProgram(Protocol):
    """A linked program of `arcade.gl` or moderngl, which deletes the GL object when it is collected."""

    @property
    def glo(self) -> int:
        """The GL name."""


class HostContext(Protocol):
    """What the draw path uses of an `arcade.gl` or moderngl context."""

    @property
    def default_texture_unit(self) -> int:
        """The texture unit that the library binds textures to in order to modify them."""

    def program(self, *, vertex_shader: str, fragment_shader: str) -> HostProgram:
        """Compile and link a program."""


class StateQuery:
    """Reads several integer parameters of the GL state, with as little overhead as possible."""

    def __init__(self, gl: GLFunctions, value_counts: Mapping[int, int]) -> None:
        """Create a query, given the number of values of each parameter."""
        results = (c_int * sum(value_counts.values()))()
        offsets = accumulate(value_counts.values(), initial=0)
        self._gl = gl
        self._results = memoryview(results).cast("B").cast("i")  # faster to read than a ctypes array
        self._parameters = list(value_counts)
        self._pointers = [
            byref(c_int.from_buffer(results, next(offsets) * sizeof(c_int))) for _ in value_counts
        ]

    def read_values(self) -> list[int]:
        """Return the values of all parameters, one after another."""
        any(map(self._gl.get_integerv, self._parameters, self._pointers))  # noqa: B912 (a loop in C)
        return self._results.tolist()


class Device:
    """An OpenGL context that is shared with a host. The objects that it creates last as long as the context.

    Inside `with device:`, blending is enabled with the equation `FUNC_ADD`, depth testing and face culling
    are disabled, and `texture_unit` is active. On exit the host's state is restored. That state is read from
    the driver, and not from the host's cache: Arcade's cache is stale after pyglet has drawn text.

    Attributes:
        gl: The context's functions.
        texture_unit: The host library's scratch unit. Its binding is not restored.
        is_gles: Whether the context is OpenGL ES.
        get_framebuffer_size: Returns the size of the bound framebuffer, given its GL name, or None if the
            host does not know it. OpenGL has no such query for a window.
    """

    def __init__(
        self,
        ctx: HostContext,
        load_function: FunctionLoader,
        get_framebuffer_size: Callable[[int], tuple[int, int] | None],
    ) -> None:
        """Load the functions of `ctx`, which must be current."""
        self.get_framebuffer_size = get_framebuffer_size
        self.gl = GLFunctions(load_function)
        self.texture_unit = ctx.default_texture_unit
        self.is_gles = string_at(self.gl.get_string(opengl.VERSION)).startswith(b"OpenGL ES")
        self._ctx = ctx
        self._integer = c_int()
        self._integer_pointer = byref(self._integer)
        self._state_query = StateQuery(self.gl, dict.fromkeys(_SAVED_PARAMETERS, 1))
        self._unit_query = StateQuery(self.gl, {opengl.TEXTURE_BINDING_2D: 1, opengl.SAMPLER_BINDING: 1})
        self._saved_units: dict[int, list[int]] = {}  # the host's texture and sampler
        self._saved_state: list[int] = []
        self._toggled_capabilities: list[tuple[int, bool]] = []

    def __enter__(self) -> None:
        """Save the host's state, and set the state for drawing."""
        gl = self.gl
        self._saved_state = saved_state = self._state_query.read_values()
        self._toggled_capabilities = _find_toggles(*map(gl.is_enabled, _CAPABILITIES))
        for capability, is_needed in self._toggled_capabilities:
            (gl.enable if is_needed else gl.disable)(capability)
        if saved_state[4:6] != _DEFAULT_EQUATIONS:
            gl.blend_equation_separate(*_DEFAULT_EQUATIONS)
        gl.active_texture(opengl.TEXTURE0 + self.texture_unit)

    def __exit__(self, *exception: object) -> None:
        """Restore the host's state."""
        gl = self.gl
        for capability, was_needed in self._toggled_capabilities:
            (gl.disable if was_needed else gl.enable)(capability)
        state = self._saved_state
        program, vertex_array, buffer, texture_unit = state[6:]
        gl.blend_func_separate(*state[:4])
        if state[4:6] != _DEFAULT_EQUATIONS:
            gl.blend_equation_separate(*state[4:6])
        # A garbage collection during the draw may have deleted one of these, and binding it is an error.
        gl.use_program(program if program and gl.is_program(program) else 0)
        gl.bind_vertex_array(vertex_array if vertex_array and gl.is_vertex_array(vertex_array) else 0)
        gl.bind_buffer(opengl.ARRAY_BUFFER, buffer if buffer and gl.is_buffer(buffer) else 0)
        while self._saved_units:
            unit, (texture, sampler) = self._saved_units.popitem()
            gl.active_texture(opengl.TEXTURE0 + unit)
            gl.bind_texture(opengl.TEXTURE_2D, texture if texture and gl.is_texture(texture) else 0)
            if sampler and gl.is_sampler(sampler):
                gl.bind_sampler(unit, sampler)
        gl.active_texture(texture_unit)

    def bind_textures(self, textures: Mapping[str, int]) -> None:
        """Bind a texture to each of these samplers."""
        gl = self.gl
        for sampler_name, texture in textures.items():
            unit = self.texture_unit - SAMPLER_SLOTS[sampler_name]
            gl.active_texture(opengl.TEXTURE0 + unit)
            if unit not in self._saved_units:
                self.borrow_active_unit(unit)
            gl.bind_texture(opengl.TEXTURE_2D, texture)
        gl.active_texture(opengl.TEXTURE0 + self.texture_unit)

    def borrow_active_unit(self, unit: int) -> None:
        """Unbind the sampler object of the active texture unit, and restore the unit's bindings on exit."""
        _, sampler = self._saved_units[unit] = self._unit_query.read_values()
        if sampler:
            self.gl.bind_sampler(unit, 0)

    def read_integer(self, parameter: int) -> int:
        """Return a single value of the GL state."""
        self.gl.get_integerv(parameter, self._integer_pointer)
        return self._integer.value

    def read_target_format(self, attachment: int | None = None) -> TargetFormat:
        """Return the format of the color attachment that is being drawn to, reading `attachment` if None."""
        attachment = attachment or self.read_integer(opengl.DRAW_BUFFER0)
        if attachment < opengl.COLOR_ATTACHMENT0:
            return WINDOW_FORMAT
        return self.read_attachment_format(attachment)

    def read_attachment_format(self, attachment: int) -> TargetFormat:
        """Return the format of a color attachment of the framebuffer that is being drawn to."""
        return TargetFormat(
            self._read_attachment_parameter(attachment, opengl.FRAMEBUFFER_ATTACHMENT_COMPONENT_TYPE),
            self._read_attachment_parameter(attachment, opengl.FRAMEBUFFER_ATTACHMENT_RED_SIZE),
            self._read_attachment_parameter(attachment, opengl.FRAMEBUFFER_ATTACHMENT_ALPHA_SIZE),
            self.read_integer(opengl.SAMPLES),
        )

    def create_program(self, vertex_source: str, fragment_source: str) -> HostProgram:
        """Compile and link a program with the host library, which adapts `#version` and reports errors."""
        return self._ctx.program(vertex_shader=vertex_source, fragment_shader=fragment_source)

    def create_texture(self, filter_mode: int = opengl.NEAREST) -> int:
        """Return the name of a new repeating 2D texture, with no storage yet. It is left bound."""
        texture = generate_name(self.gl.gen_textures)
        self.gl.bind_texture(opengl.TEXTURE_2D, texture)
        self.gl.tex_parameteri(opengl.TEXTURE_2D, opengl.TEXTURE_MIN_FILTER, filter_mode)
        self.gl.tex_parameteri(opengl.TEXTURE_2D, opengl.TEXTURE_MAG_FILTER, filter_mode)
        # With only one level, the texture is complete even if the host has bound a sampler that uses mipmaps.
        self.gl.tex_parameteri(opengl.TEXTURE_2D, opengl.TEXTURE_MAX_LEVEL, 0)
        return texture

    def write_texture(self, texture: int, texels: Texels, corner: tuple[int, int] | None = None) -> None:
        """Replace a texture, or its part at `corner`, with contiguous (height, width, 4) `texels`."""
        is_float = texels.dtype == np.float32
        size = texels.shape[1::-1]
        source = (
            opengl.RGBA,
            opengl.FLOAT if is_float else opengl.UNSIGNED_BYTE,
            c_void_p(texels.ctypes.data),
        )
        with self.bind_for_upload(texture):
            if corner:
                self.gl.tex_sub_image_2d(opengl.TEXTURE_2D, 0, *corner, *size, *source)
            else:
                internal_format = opengl.RGBA32F if is_float else opengl.RGBA8
                self.gl.tex_image_2d(opengl.TEXTURE_2D, 0, internal_format, *size, 0, *source)

    @contextmanager
    def bind_for_upload(self, texture: int) -> Iterator[None]:
        """Bind a texture, and make uploads read tightly packed client memory until the block exits."""
        gl = self.gl
        gl.bind_texture(opengl.TEXTURE_2D, texture)
        default_state = dict(_DEFAULT_UNPACK_STATE)
        if self.is_gles:
            del default_state[opengl.UNPACK_SWAP_BYTES]
        saved_state = {parameter: self.read_integer(parameter) for parameter in default_state}
        saved_buffer = self.read_integer(opengl.PIXEL_UNPACK_BUFFER_BINDING)
        try:
            gl.bind_buffer(opengl.PIXEL_UNPACK_BUFFER, 0)
            for parameter, value in default_state.items():
                gl.pixel_storei(parameter, value)
            yield
        finally:
            for parameter, value in saved_state.items():
                gl.pixel_storei(parameter, value)
            gl.bind_buffer(opengl.PIXEL_UNPACK_BUFFER, saved_buffer if gl.is_buffer(saved_buffer) else 0)

    def _read_attachment_parameter(self, attachment: int, parameter: int) -> int:
        get_parameter = self.gl.get_framebuffer_attachment_parameteriv
        get_parameter(opengl.DRAW_FRAMEBUFFER, attachment, parameter, self._integer_pointer)
        return self._integer.value


@cache
def _find_toggles(*states: int) -> list[tuple[int, bool]]:
    """Return the items of `_CAPABILITIES` that differ from `states`."""
    return [item for item, state in zip(_CAPABILITIES.items(), states, strict=True) if item[1] != state]


def generate_name(generate: GLFunction) -> int:
    """Call a `glGen*` function for one object, and return its name."""
    name = c_uint()
    generate(1, byref(name))
    return name.value
