"""The OpenGL constants and functions that the draw path uses.

Functions are called through ctypes, with no `glGetError` and no argument conversion, because call overhead
dominates a one-ship frame. So an `int` argument is passed as a C `int`, and any other type must be wrapped:
`c_ssize_t` for a buffer size, `c_void_p` for an offset, `c_float` for a float.
"""

import ctypes
import sys
from collections.abc import Callable
from ctypes import c_int, c_ubyte, c_void_p

type GLFunction = Callable[..., int]

type ResultType = type[c_int] | type[c_ubyte] | type[c_void_p] | None

type FunctionLoader = Callable[[str, ResultType], GLFunction]
"""Returns a function of the current context, given its name, such as "glEnable", and its result type."""

CONTEXT_ERROR_HINT = (
    "install EGL and Mesa (on Debian: sudo apt-get install libegl1 libgl1 libgl1-mesa-dri libfontconfig1)"
    if sys.platform == "linux"
    else "install a graphics driver with OpenGL 3.3"
)
"""What a user can do when no OpenGL context can be created."""

# Capabilities
BLEND = 0x0BE2
CULL_FACE = 0x0B44
DEPTH_TEST = 0x0B71
FRAMEBUFFER_SRGB = 0x8DB9
SCISSOR_TEST = 0x0C11

# Blend factors and equations
ZERO = 0
ONE = 1
SRC_COLOR = 0x0300
ONE_MINUS_SRC_COLOR = 0x0301
ONE_MINUS_SRC_ALPHA = 0x0303
ONE_MINUS_DST_ALPHA = 0x0305
FUNC_ADD = 0x8006

# State queries
ACTIVE_TEXTURE = 0x84E0
ARRAY_BUFFER_BINDING = 0x8894
BLEND_DST_ALPHA = 0x80CA
BLEND_DST_RGB = 0x80C8
BLEND_EQUATION_ALPHA = 0x883D
BLEND_EQUATION_RGB = 0x8009
BLEND_SRC_ALPHA = 0x80CB
BLEND_SRC_RGB = 0x80C9
CURRENT_PROGRAM = 0x8B8D
SAMPLER_BINDING = 0x8919
DRAW_FRAMEBUFFER_BINDING = 0x8CA6
READ_BUFFER = 0x0C02
READ_FRAMEBUFFER_BINDING = 0x8CAA
SCISSOR_BOX = 0x0C10
TEXTURE_BINDING_2D = 0x8069
VERSION = 0x1F02
VERTEX_ARRAY_BINDING = 0x85B5
VIEWPORT = 0x0BA2

# Framebuffers
NONE = 0
BACK = 0x0405
BACK_LEFT = 0x0402
FRONT = 0x0404
FRONT_LEFT = 0x0400
COLOR = 0x1800
COLOR_BUFFER_BIT = 0x4000
COLOR_ATTACHMENT0 = 0x8CE0
DRAW_BUFFER0 = 0x8825
DRAW_FRAMEBUFFER = 0x8CA9
FRAMEBUFFER_ATTACHMENT_ALPHA_SIZE = 0x8215
FRAMEBUFFER_ATTACHMENT_COMPONENT_TYPE = 0x8211
FRAMEBUFFER_ATTACHMENT_RED_SIZE = 0x8212
READ_FRAMEBUFFER = 0x8CA8
SAMPLES = 0x80A9
UNSIGNED_NORMALIZED = 0x8C17

# Pixel transfer
PIXEL_UNPACK_BUFFER = 0x88EC
PIXEL_UNPACK_BUFFER_BINDING = 0x88EF
UNPACK_ALIGNMENT = 0x0CF5
UNPACK_ROW_LENGTH = 0x0CF2
UNPACK_SKIP_PIXELS = 0x0CF4
UNPACK_SKIP_ROWS = 0x0CF3
UNPACK_SWAP_BYTES = 0x0CF0

# Buffers and vertex formats
ARRAY_BUFFER = 0x8892
MAP_WRITE_BIT = 0x2
MAP_INVALIDATE_BUFFER_BIT = 0x8
STREAM_DRAW = 0x88E0
FLOAT = 0x1406
UNSIGNED_BYTE = 0x1401
TRIANGLE_STRIP = 5

# Textures
TEXTURE0 = 0x84C0
TEXTURE_2D = 0x0DE1
TEXTURE_MAG_FILTER = 0x2800
TEXTURE_MAX_LEVEL = 0x813D
TEXTURE_MIN_FILTER = 0x2801
LINEAR = 0x2601
NEAREST = 0x2600
RGBA = 0x1908
RGBA8 = 0x8058
RGBA32F = 0x8814
TEXTURE_WRAP_S = 0x2802
TEXTURE_WRAP_T = 0x2803
CLAMP_TO_EDGE = 0x812F

# Formats of render targets
R11F_G11F_B10F = 0x8C3A
RGB = 0x1907
RGB565 = 0x8D62
RGB8 = 0x8051
RGB10_A2 = 0x8059
RGB16F = 0x881B
RGB32F = 0x8815
RGBA16 = 0x805B
RGBA16F = 0x881A
UNSIGNED_INT_2_10_10_10_REV = 0x8368
UNSIGNED_SHORT = 0x1403


def wrap_function(address: int, result_type: ResultType) -> GLFunction:
    """Return a callable for the GL function at `address`.

    Like moderngl's calls, it keeps the GIL, since releasing that costs more than most GL calls do.
    """
    return ctypes.PYFUNCTYPE(result_type)(address)


class GLFunctions:
    """The functions of one context. `glBindBuffer` is `bind_buffer`, and so on."""

    def __init__(self, load: FunctionLoader) -> None:
        """Load every function with `load`."""
        self.get_integerv = load("glGetIntegerv", None)
        self.get_error = load("glGetError", c_int)
        self.get_string = load("glGetString", c_void_p)
        self.get_framebuffer_attachment_parameteriv = load("glGetFramebufferAttachmentParameteriv", None)
        self.is_enabled = load("glIsEnabled", c_ubyte)
        self.enable = load("glEnable", None)
        self.disable = load("glDisable", None)
        self.blend_func_separate = load("glBlendFuncSeparate", None)
        self.blend_equation_separate = load("glBlendEquationSeparate", None)

        self.is_program = load("glIsProgram", c_ubyte)
        self.use_program = load("glUseProgram", None)
        self.get_attrib_location = load("glGetAttribLocation", c_int)
        self.get_uniform_location = load("glGetUniformLocation", c_int)
        self.uniform_1i = load("glUniform1i", None)
        self.uniform_4fv = load("glUniform4fv", None)

        self.gen_buffers = load("glGenBuffers", None)
        self.is_buffer = load("glIsBuffer", c_ubyte)
        self.bind_buffer = load("glBindBuffer", None)
        self.buffer_data = load("glBufferData", None)
        self.map_buffer_range = load("glMapBufferRange", c_void_p)
        self.unmap_buffer = load("glUnmapBuffer", c_ubyte)

        self.gen_vertex_arrays = load("glGenVertexArrays", None)
        self.is_vertex_array = load("glIsVertexArray", c_ubyte)
        self.bind_vertex_array = load("glBindVertexArray", None)
        self.enable_vertex_attrib_array = load("glEnableVertexAttribArray", None)
        self.vertex_attrib_pointer = load("glVertexAttribPointer", None)
        self.vertex_attrib_divisor = load("glVertexAttribDivisor", None)
        self.draw_arrays_instanced = load("glDrawArraysInstanced", None)

        self.gen_textures = load("glGenTextures", None)
        self.is_texture = load("glIsTexture", c_ubyte)
        self.is_sampler = load("glIsSampler", c_ubyte)
        self.bind_sampler = load("glBindSampler", None)
        self.active_texture = load("glActiveTexture", None)
        self.bind_texture = load("glBindTexture", None)
        self.tex_parameteri = load("glTexParameteri", None)
        self.pixel_storei = load("glPixelStorei", None)
        self.tex_image_2d = load("glTexImage2D", None)
        self.tex_sub_image_2d = load("glTexSubImage2D", None)

        self.gen_framebuffers = load("glGenFramebuffers", None)
        self.is_framebuffer = load("glIsFramebuffer", c_ubyte)
        self.bind_framebuffer = load("glBindFramebuffer", None)
        self.framebuffer_texture_2d = load("glFramebufferTexture2D", None)
        self.blit_framebuffer = load("glBlitFramebuffer", None)
        self.read_buffer = load("glReadBuffer", None)
        self.clear_bufferfv = load("glClearBufferfv", None)
        self.viewport = load("glViewport", None)
