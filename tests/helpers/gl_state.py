"""Read the real GL state, and set one that differs from the defaults."""

from contextlib import contextmanager

from thruster_gl.arcade.gl_backend import gl

GL_STATE_PARAMETERS = [
    gl.GL_BLEND,
    gl.GL_DEPTH_TEST,
    gl.GL_CULL_FACE,
    gl.GL_SCISSOR_TEST,
    gl.GL_BLEND_SRC_RGB,
    gl.GL_BLEND_DST_RGB,
    gl.GL_BLEND_SRC_ALPHA,
    gl.GL_BLEND_DST_ALPHA,
    gl.GL_BLEND_EQUATION_RGB,
    gl.GL_BLEND_EQUATION_ALPHA,
    gl.GL_CURRENT_PROGRAM,
    gl.GL_VERTEX_ARRAY_BINDING,
    gl.GL_ARRAY_BUFFER_BINDING,
    gl.GL_ACTIVE_TEXTURE,
    gl.GL_TEXTURE_BINDING_2D,
    gl.GL_DRAW_FRAMEBUFFER_BINDING,
    gl.GL_READ_FRAMEBUFFER_BINDING,
    gl.GL_READ_BUFFER,
    gl.GL_VIEWPORT,
    gl.GL_SCISSOR_BOX,
    gl.GL_PACK_ALIGNMENT,
    gl.GL_UNPACK_ALIGNMENT,
    gl.GL_UNPACK_ROW_LENGTH,
    gl.GL_UNPACK_SKIP_PIXELS,
    gl.GL_UNPACK_SKIP_ROWS,
    gl.GL_UNPACK_SWAP_BYTES,
    gl.GL_PIXEL_UNPACK_BUFFER_BINDING,
]


def read_gl_state(ctx):
    """Return the driver's values of `GL_STATE_PARAMETERS`, and the state that `ctx` has cached."""
    values = [(gl.GLint * 4)() for _ in GL_STATE_PARAMETERS]
    for name, value in zip(GL_STATE_PARAMETERS, values, strict=True):
        gl.glGetIntegerv(name, value)
    cached = ctx.blend_func, [ctx.is_enabled(flag) for flag in (ctx.BLEND, ctx.DEPTH_TEST, ctx.CULL_FACE)]
    return [value[:] for value in values], cached


@contextmanager
def use_nondefault_gl_state(ctx, flags):
    """Enable only `flags`, with blend, depth and cull settings that break any draw that inherits them."""
    with ctx.enabled_only(*flags):
        ctx.blend_func = ctx.DST_COLOR, ctx.ZERO, ctx.ZERO, ctx.SRC_ALPHA
        gl.glBlendEquation(gl.GL_FUNC_REVERSE_SUBTRACT)
        gl.glDepthFunc(gl.GL_NEVER)
        gl.glCullFace(gl.GL_FRONT_AND_BACK)
        try:
            yield
        finally:
            ctx.blend_func = ctx.BLEND_DEFAULT
            gl.glBlendEquation(gl.GL_FUNC_ADD)
            gl.glDepthFunc(gl.GL_LESS)
            gl.glCullFace(gl.GL_BACK)
