"""Connects the draw path to Arcade: its active context, its camera matrices and pyglet's GL functions."""

import ctypes
import sys
from collections.abc import Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, cast

import arcade
import pyglet

from thruster_gl.core.validation import make_value_error
from thruster_gl.render import opengl
from thruster_gl.render.device import Device, HostContext
from thruster_gl.render.opengl import GLFunction, ResultType
from thruster_gl.render.post.processor import PostProcessor, Strengths
from thruster_gl.render.renderer import FleetRenderer
from thruster_gl.render.view import ViewTransform, create_matrix_view
from thruster_gl.simulation.effect_kind import Layer
from thruster_gl.simulation.simulation import Simulation

# Arcade 4 uses pyglet 3, which has moved both the GL functions and the current context.
if TYPE_CHECKING or pyglet.version.startswith("2."):
    from pyglet import gl
    from pyglet import gl as _pyglet_graphics
else:
    from pyglet.graphics.api import core as _pyglet_graphics
    from pyglet.graphics.api import gl

__all__ = ["ArcadeBackend", "draw_post_effects", "get_backend", "gl"]

_BACKEND_ATTRIBUTE = "_thruster_gl_backend"
_SPRITE_TEXTURE_UNITS = range(6)  # a SpriteList uses two, or six without geometry shaders


class ArcadeBackend:
    """The state that all lists share in one window.

    Attributes:
        renderer: The renderer of the window's context.
        post_processor: Its post effects.
    """

    def __init__(self, ctx: arcade.ArcadeContext) -> None:
        """Create the backend of `ctx`, which must be current."""
        # Arcade annotates `ctx.program` with an abstract class that lacks `glo`.
        self.renderer = FleetRenderer(
            Device(cast(HostContext, ctx), _load_function, self._get_framebuffer_size)
        )
        self.post_processor = PostProcessor(self.renderer)
        self._ctx = ctx
        self._gl = self.renderer.device.gl
        # Pyglet's debug_gl option
        self._checks_errors = getattr(gl.glGetIntegerv, "errcheck", None) is not None
        self._viewport = (ctypes.c_int * 4)()
        self._view_inputs: object = None
        self._view: ViewTransform | None = None

    def read_view(self) -> ViewTransform | None:
        """Return the transform of the active camera and viewport, or None if it shows no area.

        As a call through pyglet would, this raises a GL error that is pending, before any state is changed.
        """
        if self._checks_errors and (error_code := self._gl.get_error()):
            raise gl.GLException(f"OpenGL error {error_code:#06x} was pending before ThrusterList.draw")
        viewport = self._viewport
        self._gl.get_integerv(opengl.VIEWPORT, viewport)
        view_inputs = (self._ctx.projection_matrix, self._ctx.view_matrix, (viewport[2], viewport[3]))
        if view_inputs != self._view_inputs:
            self._view = create_matrix_view(*view_inputs)
            self._view_inputs = view_inputs
        return self._view

    def draw_sprites(self, sprite_lists: Sequence[arcade.SpriteList[Any]]) -> None:
        """Draw with premultiplied alpha inside `with device:`, and undo what Arcade does to the state."""
        ctx = self._ctx
        device = self.renderer.device
        blend_function = ctx.blend_func
        had_blending = ctx.is_enabled(ctx.BLEND)
        for unit in _SPRITE_TEXTURE_UNITS:
            self._gl.active_texture(opengl.TEXTURE0 + unit)
            device.borrow_active_unit(unit)
        try:
            for sprites in sprite_lists:
                sprites.draw(
                    blend_function=(ctx.SRC_ALPHA, ctx.ONE_MINUS_SRC_ALPHA, ctx.ONE, ctx.ONE_MINUS_SRC_ALPHA)
                )
        finally:
            ctx.blend_func = blend_function
            (ctx.enable if had_blending else ctx.disable)(ctx.BLEND)
            self._gl.enable(opengl.BLEND)

    def _get_framebuffer_size(self, name: int) -> tuple[int, int] | None:
        framebuffer = self._ctx.fbo
        return framebuffer.size if name == framebuffer.glo.value else None  # type: ignore[attr-defined]


def draw_post_effects(
    simulation: Simulation, strengths: Strengths, opacities: Mapping[Layer, float], emissive: object
) -> None:
    """Apply a fleet's post effects with the active window, camera and framebuffer."""
    sprite_lists = [emissive] if isinstance(emissive, arcade.SpriteList) else emissive
    if not isinstance(sprite_lists, list | tuple) or not all(
        isinstance(sprites, arcade.SpriteList) for sprites in sprite_lists
    ):
        raise make_value_error("emissive", "a list of SpriteLists", emissive)
    backend = get_backend()
    if view := backend.read_view():
        draw_emissive = partial(backend.draw_sprites, sprite_lists) if sprite_lists else None
        backend.post_processor.draw(simulation, view, strengths, opacities, draw_emissive)


def get_backend() -> ArcadeBackend:
    """Return the backend of the window whose context is current, creating it at the first call."""
    # It is stored on the context and refers to it, so a weak dictionary would never release either of them.
    gl_context = _pyglet_graphics.current_context
    backend: ArcadeBackend | None = getattr(gl_context, _BACKEND_ATTRIBUTE, None)
    if backend is None:
        windows = (window for window in pyglet.app.windows if isinstance(window, arcade.Window))
        window = (
            next((window for window in windows if window.context is gl_context), None) or arcade.get_window()
        )
        backend = ArcadeBackend(window.ctx)
        setattr(gl_context, _BACKEND_ATTRIBUTE, backend)
    return backend


def _load_function(name: str, result_type: ResultType) -> GLFunction:
    """Return a GL function of the current context, without the `glGetError` that pyglet calls after it."""
    if sys.platform == "win32":  # pyglet has only Python proxies for the functions newer than OpenGL 1.1
        library = ctypes.WinDLL("opengl32")
        library.wglGetProcAddress.restype = ctypes.c_ssize_t
        function = library.wglGetProcAddress(name.encode())
        if -1 <= function <= 3:  # the values by which drivers report failure, as for an OpenGL 1.1 function
            function = getattr(library, name)
    else:
        function = getattr(gl, name)
    return opengl.wrap_function(ctypes.cast(function, ctypes.c_void_p).value or 0, result_type)
