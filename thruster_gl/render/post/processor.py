"""Applies bloom, lighting and refraction to the bound framebuffer.

    instances -+-> emission (1/2) -> occlusion -+-> blur pyramid (1/4 and less) -+
               |    copies of the frame -+------+--------------------------------+-> composite -> frame
               +-> light (1/8), displacement (1/4) ------------------------------+

Only the copies of the frame and the composite are at full resolution.
"""

import struct
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cache, lru_cache, partial
from itertools import pairwise
from typing import NamedTuple

from thruster_gl.core.validation import validate_number
from thruster_gl.limits import MAX_POST_EFFECT_STRENGTH
from thruster_gl.render import opengl
from thruster_gl.render.device import Device, TargetFormat
from thruster_gl.render.draw_list import DrawList
from thruster_gl.render.history import POST_EFFECTS, Call
from thruster_gl.render.pipeline import OPACITY, Uniforms
from thruster_gl.render.post.filters import BlurPyramid, Filter, pack_vector
from thruster_gl.render.renderer import FleetRenderer, get_view_bounds, snap_view
from thruster_gl.render.targets import BUFFER_MARGIN, RGBA8_FORMAT, HostTarget, PixelRect, RenderTexture
from thruster_gl.render.view import ClipVector, ViewTransform
from thruster_gl.simulation.effect_kind import LAYERS, Layer
from thruster_gl.simulation.environment import Environment
from thruster_gl.simulation.shader import Output
from thruster_gl.simulation.simulation import Simulation

_MIN_ART_SCALE = 0.25
_MAX_ART_SCALE = 4.0
_RIM_WIDTH = 5.0  # of the lit edge of a sprite, in art pixels
_DITHER_AMPLITUDE = 0.9 / 255
_MULTIPLY_COLOR_ADD_ALPHA = (opengl.ZERO, opengl.SRC_COLOR, opengl.ONE, opengl.ONE)
_ADD = (opengl.ONE, opengl.ONE, opengl.ONE, opengl.ONE)

type _Opacities = Mapping[Layer, float]


class Strengths(NamedTuple):
    """The strength of each post effect. 0 skips it."""

    bloom: float
    lighting: float
    refraction: float
    darkness: float  # 1 - ambient_light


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
        self._passes: _Passes | None = None

    def draw(
        self,
        simulation: Simulation,
        view: ViewTransform,
        strengths: Strengths,
        opacities: _Opacities,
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
        variant = (host.format, environment.pixel_size is None)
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
                passes = self._passes = self._passes or _Passes(renderer.device)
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
                    passes.add_emissive_sprites(draw_emissive)
                passes.draw_composite(strengths)
            renderer.history.end_call(host, calls)


class _Passes:
    """The GL objects of the post effects. Use it only inside `with device, host_target:`."""

    def __init__(self, device: Device) -> None:
        self._gl = device.gl
        self._uniforms = Uniforms()
        self._emission = RenderTexture(device, 2)
        self._displacement = RenderTexture(device, 4)
        self._light = RenderTexture(device, 8)
        self._sprites = RenderTexture(device, 1, RGBA8_FORMAT)
        self._occlusion = Filter(device, "post_occlusion")
        self._pyramid = BlurPyramid(device)
        self._get_filter = cache(partial(Filter, device))
        self._region_size = (0, 0)

    def begin_frame(
        self, host: HostTarget, environment: Environment, view: ViewTransform, call: Call
    ) -> None:
        """Set what the passes of one call share."""
        assert call.before
        self._host = host
        self._scene = call.before.texture
        self._pixel_size = environment.pixel_size or 0.0
        self._view = view = ViewTransform(
            view.origin, *_fit_projection(view[1:4], host.viewport, host.region)
        )
        art_scale = view.get_pixels_per_unit() * environment.unit  # follows the zoom and the pixel ratio
        self._art_scale = min(max(art_scale, _MIN_ART_SCALE), _MAX_ART_SCALE)
        self._uniforms.set_view(environment, view, 1.0)
        if view.viewport_size != self._region_size:
            for target in (self._emission, self._displacement, self._light, *self._pyramid.levels):
                target.resize(*view.viewport_size)
            self._region_size = view.viewport_size

    def warm_up(self, draw_lists: Sequence[DrawList], call: Call) -> None:
        """Run every pass without changing the frame, so that the driver generates all of its machine code."""
        calls = [replace(call, steps=LAYERS, is_pending=True, after=call.before), call]
        for draw_list in draw_lists:
            self.draw_buffers(draw_list, dict.fromkeys(LAYERS, 1.0), Strengths(1, 1, 1, 0), calls)
        self._pyramid.draw(self._scene, self._emission.texture, self._host.geometry, self._art_scale)

    def draw_buffers(
        self, draw_list: DrawList, layers: _Opacities, strengths: Strengths, calls: Sequence[Call]
    ) -> None:
        """Draw the low-resolution buffers that `strengths` need."""
        if strengths.refraction:
            self._clear_buffer(self._displacement)
            self._draw_layers(draw_list, layers, Output.DISPLACEMENT)
        if strengths.lighting:
            self._clear_buffer(self._light)
            self._draw_layers(draw_list, layers, Output.LIGHT)

        # Replay the frame: add each layer's light, and attenuate it by what the game drew afterward.
        self._clear_buffer(self._emission)
        remaining = dict(layers)
        for call, next_call in pairwise(calls):
            if call.is_pending and call.simulation == calls[-1].simulation:
                drawn = {layer: remaining.pop(layer) for layer in layers if layer in call.steps}
                self._draw_layers(draw_list, drawn, Output.EMISSION)
            if len(remaining) < len(layers) and call.after and next_call.before:
                scenes = {"other_scene": call.after.texture, "scene": next_call.before.texture}
                self._occlusion.activate(_MULTIPLY_COLOR_ADD_ALPHA, **scenes)
                self._filter_emission(self._occlusion, pack_vector("front" not in remaining, 0, 0, 0))
        self._draw_layers(draw_list, remaining, Output.EMISSION)  # nothing is known to cover these

    def add_emissive_sprites(self, draw_sprites: Callable[[], None]) -> None:
        """Add to the emission what `draw_sprites` draws with the host's camera."""
        self._sprites.resize(*self._host.area[2:])
        self._clear_buffer(self._sprites)
        self._gl.viewport(*self._host.viewport.to_box())
        draw_sprites()
        self._emission.bind_framebuffer()
        emissive = self._get_filter("post_emissive")
        emissive.activate(_ADD, other_scene=self._sprites.texture, scene=self._scene)
        self._filter_emission(emissive)

    def draw_composite(self, strengths: Strengths) -> None:
        """Blur the emission, and resample the copy of the frame into the host's target with its effects."""
        host = self._host
        emission = self._emission.texture
        if strengths.bloom or strengths.lighting:  # lighting needs the ambient brightness
            self._pyramid.draw(self._scene, emission, host.geometry, self._art_scale)
        host.bind_rect(host.area)
        composite = self._get_filter("post_composite", bool(self._pixel_size))
        composite.activate(
            scene=self._scene,
            emission=emission,
            bloom=self._pyramid.levels[0].texture,
            light=self._light.texture,
            displacement=self._displacement.texture,
        )
        _, x_axis, y_axis, translation, _ = self._view
        dither = 0.0 if host.format.component_type == opengl.FLOAT else _DITHER_AMPLITUDE
        rim_width = _RIM_WIDTH * self._art_scale
        arguments = (*strengths, *x_axis, self._pixel_size, *y_axis, dither, *translation, rim_width)
        composite.draw(host.geometry + struct.pack("16f", *arguments))

    def _filter_emission(self, active_filter: Filter, arguments: bytes = b"") -> None:
        """Draw a filter into the emission, except its margin."""
        width, height = self._emission.size
        margin = BUFFER_MARGIN // self._emission.scale
        self._gl.viewport(margin, margin, width - 2 * margin, height - 2 * margin)
        active_filter.draw(self._host.geometry + arguments)
        self._gl.viewport(0, 0, width, height)

    def _clear_buffer(self, target: RenderTexture) -> None:
        target.bind_framebuffer()
        target.clear()
        self._uniforms.set_resolution(*target.size)

    def _draw_layers(self, draw_list: DrawList, layers: _Opacities, output: Output) -> None:
        for layer, opacity in layers.items():
            self._uniforms.values[OPACITY] = opacity
            draw_list.draw_layer(layer, output, self._uniforms)


@lru_cache(maxsize=8)
def _fit_projection(
    projection: tuple[ClipVector, ...], viewport: PixelRect, region: PixelRect
) -> tuple[ClipVector, ClipVector, ClipVector, tuple[int, int]]:
    """Return the fields of the view of `region`, except the origin, given those for `viewport`."""
    left, bottom, width, height = region.to_box()
    x_scale = (viewport.right - viewport.left) / width
    y_scale = (viewport.top - viewport.bottom) / height
    x_offset = (viewport.left + viewport.right - 2 * left) / width - 1
    y_offset = (viewport.bottom + viewport.top - 2 * bottom) / height - 1
    x_axis, y_axis, translation = [
        (x * x_scale + w * x_offset, y * y_scale + w * y_offset, w) for x, y, w in projection
    ]
    return x_axis, y_axis, translation, (width, height)
