"""Draws a fleet in any moderngl context: pyglet's, pygame's, or a standalone one."""

from functools import partial

import moderngl

from thruster_gl.api.fleet import Fleet, prepare_for_render
from thruster_gl.camera.standalone import Camera
from thruster_gl.core.datatypes import Scalar
from thruster_gl.core.validation import make_value_error
from thruster_gl.render.device import Device
from thruster_gl.render.opengl import GLFunction, ResultType, wrap_function
from thruster_gl.render.post.processor import PostProcessor, validate_strengths
from thruster_gl.render.renderer import FleetRenderer, validate_layer
from thruster_gl.render.view import ViewTransform, create_camera_view
from thruster_gl.simulation.effect_kind import LAYERS, Layer

__all__ = ["Renderer"]

_RENDERER_ATTRIBUTE = "_thruster_gl_renderer"


class Renderer:
    """Draws fleets with moderngl.

    All renderers of a context share one set of GL objects, which are freed with the context. The first draw
    compiles every shader, so that no later one stalls.
    """

    _compiles_lazily = False

    def __init__(self, ctx: moderngl.Context) -> None:
        """Create a renderer.

        Args:
            ctx: The context to draw in.
        """
        if not isinstance(ctx, moderngl.Context):
            raise make_value_error("ctx", "a moderngl.Context (in Arcade, use ThrusterList)", ctx)
        self._ctx = ctx
        # The renderer refers to the context, so a weak dictionary would never release either of them.
        if not hasattr(ctx, _RENDERER_ATTRIBUTE):
            device = Device(ctx, partial(_load_function, ctx), partial(_get_framebuffer_size, ctx))
            fleet_renderer = FleetRenderer(device, compiles_lazily=self._compiles_lazily)
            post_processor = PostProcessor(fleet_renderer)
            setattr(ctx, _RENDERER_ATTRIBUTE, (fleet_renderer, post_processor))
        shared_objects: tuple[FleetRenderer, PostProcessor] = getattr(ctx, _RENDERER_ATTRIBUTE)
        self._fleet_renderer, self._post_processor = shared_objects

    def draw(self, fleet: Fleet, camera: Camera | None = None, *, layer: Layer | None = None) -> None:
        """Draw a fleet's effects into the viewport of the bound framebuffer.

        Afterward, blending is enabled with moderngl's default function, and depth testing and face culling
        are disabled.

        Args:
            fleet: The fleet to draw.
            camera: The view. With None, world units are pixels from the viewport's bottom left corner.
            layer: "back" for the effects under the ships, "front" for those over them, or None for both.
        """
        ctx = self._ctx
        layers = validate_layer(layer)
        view = self._create_view(camera)
        simulation = prepare_for_render(fleet)
        ctx.enable(ctx.BLEND)
        ctx.disable(ctx.DEPTH_TEST | ctx.CULL_FACE)
        ctx.blend_equation = (ctx.FUNC_ADD, ctx.FUNC_ADD)
        ctx.blend_func = (ctx.SRC_ALPHA, ctx.ONE_MINUS_SRC_ALPHA)
        if view is not None and not self._fleet_renderer.can_skip_draw(simulation, layers):
            self._fleet_renderer.draw(simulation, view, layers)

    def draw_post_effects(
        self,
        fleet: Fleet,
        camera: Camera | None = None,
        bloom: Scalar = 1,
        lighting: Scalar = 1,
        refraction: Scalar = 1,
        *,
        ambient_light: Scalar = 1,
    ) -> None:
        """Apply a fleet's bloom, light and refraction to what has been drawn, and restore the GL state.

        Call it after drawing the world and before the HUD. The first call compiles its shaders.

        Args:
            fleet: The fleet that was drawn.
            camera: The view that it was drawn with.
            bloom: The strength of the glow around the effects, from 0 to 10. 0 skips the pass.
            lighting: The strength of the light that flames and bursts cast, in the same range.
            refraction: The strength of heat haze and shock waves, in the same range.
            ambient_light: The brightness of what no effect lights, from 0 to 1. Effects stay bright.
        """
        strengths = validate_strengths(bloom, lighting, refraction, ambient_light)
        view = self._create_view(camera)
        simulation = prepare_for_render(fleet)
        if view is not None:
            self._post_processor.draw(simulation, view, strengths, dict.fromkeys(LAYERS, 1.0))

    def _create_view(self, camera: Camera | None) -> ViewTransform | None:
        if self._ctx.fbo is None:
            raise RuntimeError("no framebuffer is bound: call use() on one first")
        return create_camera_view(camera, self._ctx.viewport[2:])


def _get_framebuffer_size(ctx: moderngl.Context, name: int) -> tuple[int, int] | None:
    """Return the size of a framebuffer. That of the screen is unknown: moderngl does not see it resize."""
    return ctx.fbo.size if name and name == ctx.fbo.glo else None


def _load_function(ctx: moderngl.Context, name: str, result_type: ResultType) -> GLFunction:
    """Return a GL function from the loader that moderngl itself uses, to which it has no public accessor."""
    address = ctx.mglo._context.load_opengl_function(name)  # noqa: SLF001
    return wrap_function(address, result_type)
