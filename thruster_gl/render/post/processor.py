"""Applies bloom, lighting and refraction to the bound framebuffer."""

from collections.abc import Callable, Mapping

from thruster_gl.core.validation import validate_number
from thruster_gl.limits import MAX_POST_EFFECT_STRENGTH
from thruster_gl.render.device import TargetFormat
from thruster_gl.render.history import POST_EFFECTS
from thruster_gl.render.post.passes import Passes, Strengths
from thruster_gl.render.renderer import FleetRenderer, get_view_bounds, snap_view
from thruster_gl.render.view import ViewTransform
from thruster_gl.simulation.effect_kind import Layer
from thruster_gl.simulation.simulation import Simulation


def validate_strengths(
    bloom: object, lighting: object, refraction: object, ambient_light: object
) -> Strengths:
    """Validate the arguments of `draw_post_effects`."""
    return Strengths(
        validate_number("bloom", bloom, 0, MAX_POST_EFFECT_STRENGTH),
        validate_number("lighting", lighting, 0, MAX_POST_EFFECT_STRENGTH),
        validate_number("refraction", refraction, 0, MAX_POST_EFFECT_STRENGTH),
        1 - validate_number("ambient_light", ambient_light, 0, 1),
    )


class PostProcessor:
    """Draws the post effects of any fleet in one context. It creates no GL object until its first draw."""

    def __init__(self, renderer: FleetRenderer) -> None:
        self._renderer = renderer
        self._warm_variants: set[tuple[TargetFormat, bool]] = set()
        self._passes: Passes | None = None

    def draw(
        self,
        simulation: Simulation,
        view: ViewTransform,
        strengths: Strengths,
        opacities: Mapping[Layer, float],
        draw_emissive: Callable[[], None] | None = None,
    ) -> None:
        """Apply a fleet's post effects to the viewport of the bound framebuffer, and restore the GL state.

        `draw_emissive` draws the sprites that bloom too, into a transparent target.
        """
        renderer = self._renderer
        environment = simulation.environment
        simulation.has_post_effects = True
        if not environment.flicker_scale:
            strengths = strengths._replace(refraction=0.0)
        host = renderer.target_reader.read_target()
        if not host.is_drawable:
            return
        viewport_size = host.viewport.to_box()[2:]
        if view.viewport_size != viewport_size:  # moderngl's cache is stale if the host has called glViewport
            view = view._replace(viewport_size=viewport_size)
        variant = (host.format, bool(environment.pixel_size))
        needs_warm_up = variant not in self._warm_variants and not renderer.compiles_lazily
        uploads = renderer.get_draw_list(simulation, view).uploads
        layers = {
            layer: opacity
            for layer, opacity in opacities.items()
            if opacity and (uploads.get(layer) or simulation.get_visible_kinds(layer))
        }
        if not (needs_warm_up or strengths.darkness or ((layers or draw_emissive) and any(strengths))):
            return

        with renderer.device:
            calls = renderer.history.begin_call(host, simulation, POST_EFFECTS)
            if not calls:
                return
            with host:
                passes = self._passes = self._passes or Passes(renderer.pipelines)
                renderer.invalidate_uniforms()
                passes.begin_frame(host, environment, snap_view(environment, view), calls[-1])
                if needs_warm_up:
                    passes.warm_up(renderer.upload_warm_up_batches(simulation), calls[-1])
                    self._warm_variants.add(variant)
                draw_list = renderer.get_draw_list(simulation, view)
                if missing_layers := [layer for layer in layers if not draw_list.uploads.get(layer)]:
                    draw_list.upload_layers(simulation, missing_layers, get_view_bounds(simulation, view))
                draw_list.source = None  # the fleet may change before another call that follows no draw
                passes.draw_buffers(draw_list, layers, strengths, calls)
                if draw_emissive:
                    passes.draw_emissive_sprites(draw_emissive)
                passes.draw_composite(strengths)
            renderer.history.end_call(host, calls)
