"""Applies bloom, lighting and refraction to the bound framebuffer.

    instances -+-> emission (1/2) -> occlusion -+-> blur pyramid (1/4 and less) -+
               |    copies of the frame -+------+--------------------------------+-> composite -> frame
               +-> light (1/8), displacement (1/4) ------------------------------+

Only the copies of the frame and the composite are at full resolution.
"""

from collections.abc import Mapping
from itertools import pairwise
from typing import NamedTuple

from thruster_gl.core.validation import validate_number
from thruster_gl.limits import MAX_POST_EFFECT_STRENGTH
from thruster_gl.render import opengl
from thruster_gl.render.device import Device, TargetFormat
from thruster_gl.render.draw_list import DrawList
from thruster_gl.render.history import POST_EFFECTS, Call
from thruster_gl.render.pipeline import FrameUniforms
from thruster_gl.render.post.filters import BlurPyramid, Filter
from thruster_gl.render.renderer import FleetRenderer, get_frame_uniforms
from thruster_gl.render.targets import BUFFER_MARGIN, HostTarget, PixelRect, RenderTexture
from thruster_gl.render.view import ViewTransform
from thruster_gl.simulation.effect_kind import LAYERS, Layer, Output
from thruster_gl.simulation.simulation import Simulation

_MIN_ART_SCALE = 0.25
_MAX_ART_SCALE = 4.0
_RIM_WIDTH = 5.0  # of the lit edge of a sprite, in art pixels
_DITHER_AMPLITUDE = 0.9 / 255
_TEXEL_SIZES = {Output.EMISSION: 2, Output.DISPLACEMENT: 4, Output.LIGHT: 8}  # in framebuffer pixels
_MULTIPLY_COLOR_ADD_ALPHA = (opengl.ZERO, opengl.SRC_COLOR, opengl.ONE, opengl.ONE)

type _Sources = Mapping[Layer, tuple[DrawList, float]]
"""The draw list and the opacity of each layer that has anything to draw."""


class Strengths(NamedTuple):
    """The strength of each post effect. 0 skips it."""

    bloom: float
    lighting: float
    refraction: float


def validate_strengths(bloom: object, lighting: object, refraction: object) -> Strengths:
    """Validate the arguments of `draw_post_effects`."""
    return Strengths(
        validate_number("bloom", bloom, 0, MAX_POST_EFFECT_STRENGTH),
        validate_number("lighting", lighting, 0, MAX_POST_EFFECT_STRENGTH),
        validate_number("refraction", refraction, 0, MAX_POST_EFFECT_STRENGTH),
    )


class _Frame(NamedTuple):
    """What the passes of one call share."""

    host: HostTarget
    area: PixelRect  # the pixels of the host's target that may be read and written
    region: PixelRect  # the pixels that the buffers cover
    uniforms: FrameUniforms  # with the view of `region`
    art_scale: float  # pixels per art pixel, so that the image scales with the zoom and the pixel ratio


class PostProcessor:
    """Draws the post effects of any fleet in one context. It creates no GL object until its first draw."""

    def __init__(self, renderer: FleetRenderer) -> None:
        self._renderer = renderer
        self._device = renderer.device
        self._warm_variants: set[tuple[TargetFormat, bool]] = set()
        self._passes: _Passes | None = None

    def draw(
        self,
        simulation: Simulation,
        view: ViewTransform,
        strengths: Strengths,
        opacities: Mapping[Layer, float],
    ) -> None:
        """Apply a fleet's post effects to the viewport of the bound framebuffer, and restore the GL state."""
        renderer = self._renderer
        environment = simulation.environment
        simulation.has_post_effects = True
        if not environment.flicker_scale:
            strengths = strengths._replace(refraction=0.0)
        layers = [
            layer
            for layer in LAYERS
            if any(strengths) and opacities[layer] and simulation.get_visible_kinds(layer)
        ]
        target_format = self._device.read_target_format()
        variant = (target_format, bool(environment.pixel_size))
        needs_warm_up = not renderer.compiles_lazily and variant not in self._warm_variants
        if not layers and not needs_warm_up:
            return
        host = HostTarget(self._device, target_format)
        if host.area is None:
            return
        viewport_size = host.viewport.to_box()[2:]
        if view.viewport_size != viewport_size:  # moderngl's cache is stale if the host has called glViewport
            view = view._replace(viewport_size=viewport_size)
        uniforms = get_frame_uniforms(environment, view, 1.0)
        view = uniforms[0]
        art_scale = min(max(view.get_pixels_per_unit() * environment.unit, _MIN_ART_SCALE), _MAX_ART_SCALE)
        region = _get_buffer_region(host.area)
        frame = _Frame(
            host, host.area, region, (_fit_view(view, host.viewport, region), *uniforms[1:]), art_scale
        )

        with self._device:
            calls = renderer.history.begin_call(host, simulation, POST_EFFECTS)
            if not calls:
                return
            with host:
                passes = self._passes = self._passes or _Passes(self._device)
                if needs_warm_up:
                    renderer.upload_warm_up_batches(simulation)
                    passes.warm_up(frame, renderer.draw_lists, calls[-1])
                    self._warm_variants.add(variant)
                sources = {}
                for layer in layers:
                    draw_list = renderer.draw_lists[layer]
                    is_uploaded = draw_list.source == (simulation.frame_token, view, True)
                    if is_uploaded or renderer.upload_layer(simulation, view, layer):
                        sources[layer] = (draw_list, opacities[layer])
                    draw_list.source = None  # the fleet may change before another call that follows no draw
                if sources:
                    passes.draw_buffers(frame, strengths, sources, calls)
                    passes.draw_composite(frame, strengths, calls[-1])
            renderer.history.end_call(host, calls)


class _Passes:
    """The GL objects of the post effects. Use it only inside `with device, host_target:`."""

    def __init__(self, device: Device) -> None:
        self._buffers = {output: RenderTexture(device, size) for output, size in _TEXEL_SIZES.items()}
        self._device = device
        self._occlusion = Filter(device, "post_occlusion")
        self._pyramid = BlurPyramid(device)
        self._composites: dict[bool, Filter] = {}
        self._region_size = (0, 0)

    def warm_up(self, frame: _Frame, draw_lists: Mapping[Layer, DrawList], call: Call) -> None:
        """Run every pass without changing the frame, so that the driver generates all of its machine code."""
        sources = {layer: (draw_list, 1.0) for layer, draw_list in draw_lists.items()}
        draw_call = Call(call.simulation, LAYERS, is_pending=True, after=call.before)
        self.draw_buffers(frame, Strengths(1, 1, 1), sources, [draw_call, call])
        self.draw_composite(frame, Strengths(0, 0, 0), call)
        self._device.gl.active_texture(opengl.TEXTURE0 + self._device.texture_unit)

    def draw_buffers(self, frame: _Frame, strengths: Strengths, sources: _Sources, calls: list[Call]) -> None:
        """Draw the low-resolution buffers of the effects whose strength is not 0."""
        region_size = frame.region.to_box()[2:]
        if region_size != self._region_size:
            for target in (*self._buffers.values(), *self._pyramid.levels):
                target.resize(*region_size)
            self._region_size = region_size
        for output, strength in (
            (Output.DISPLACEMENT, strengths.refraction),
            (Output.LIGHT, strengths.lighting),
        ):
            if strength:
                self._clear_buffer(output)
                for source in sources.values():
                    self._draw_layer(frame, output, *source)
        self._draw_emission(frame, sources, calls)
        if strengths.bloom or strengths.lighting:  # lighting needs the ambient brightness
            scene = calls[-1].before
            assert scene
            geometry = (*frame.region, *frame.area)
            self._pyramid.draw(scene, self._buffers[Output.EMISSION], geometry, frame.art_scale)

    def draw_composite(self, frame: _Frame, strengths: Strengths, call: Call) -> None:
        """Resample the copy of the frame into the host's target, with its light and bloom."""
        view, _, pixel_size = frame.uniforms[:3]
        has_pixel_grid = bool(pixel_size)
        if has_pixel_grid not in self._composites:
            self._composites[has_pixel_grid] = Filter(self._device, "post_composite", has_pixel_grid)
        composite = self._composites[has_pixel_grid]
        buffers = self._buffers
        frame.host.bind_framebuffer(frame.area)
        assert call.before
        composite.activate(
            call.before,
            buffers[Output.EMISSION],
            self._pyramid.levels[0],
            buffers[Output.LIGHT],
            buffers[Output.DISPLACEMENT],
        )
        dither = 0.0 if frame.host.format.component_type == opengl.FLOAT else _DITHER_AMPLITUDE
        self._device.gl.disable(opengl.BLEND)
        try:
            composite.draw(
                (
                    *(*frame.region, *frame.area),
                    *(*strengths, _RIM_WIDTH * frame.art_scale),
                    *(*view.x_axis, pixel_size, *view.y_axis, dither, *view.translation, 0),
                )
            )
        finally:
            self._device.gl.enable(opengl.BLEND)

    def _draw_emission(self, frame: _Frame, sources: _Sources, calls: list[Call]) -> None:
        """Replay the frame: add each layer's light, and attenuate it by what the game drew afterward."""
        gl = self._device.gl
        self._clear_buffer(Output.EMISSION)
        remaining = dict(sources)
        has_started = False
        for call, next_call in pairwise(calls):
            if call.is_pending and call.simulation == calls[-1].simulation:
                has_started = True
                for layer in LAYERS:
                    if layer in call.steps and layer in remaining:
                        self._draw_layer(frame, Output.EMISSION, *remaining.pop(layer))
            if has_started and call.after and next_call.before:
                gl.blend_func_separate(*_MULTIPLY_COLOR_ADD_ALPHA)
                self._occlusion.activate(next_call.before, call.after)
                self._occlusion.draw((*frame.region, *frame.area, "front" not in remaining, 0, 0, 0))
                gl.active_texture(opengl.TEXTURE0 + self._device.texture_unit)
        for source in remaining.values():  # nothing is known to cover a draw that was not recorded
            self._draw_layer(frame, Output.EMISSION, *source)

    def _clear_buffer(self, output: Output) -> None:
        self._buffers[output].bind_framebuffer()
        self._buffers[output].clear()

    def _draw_layer(self, frame: _Frame, output: Output, draw_list: DrawList, opacity: float) -> None:
        view, world_shift, pixel_size, flicker_scale, _, plane = frame.uniforms
        view = view._replace(viewport_size=self._buffers[output].size)
        draw_list.run(
            output, (view, world_shift, pixel_size, flicker_scale, opacity, plane), frame.host.format
        )


def _get_buffer_region(area: PixelRect) -> PixelRect:
    """Return `area` with its margin, rounded up to a whole number of texels of each buffer."""
    left, bottom, width, height = area.to_box()
    right = left + width + -width % _TEXEL_SIZES[Output.LIGHT]
    top = bottom + height + -height % _TEXEL_SIZES[Output.LIGHT]
    return PixelRect(left - BUFFER_MARGIN, bottom - BUFFER_MARGIN, right + BUFFER_MARGIN, top + BUFFER_MARGIN)


def _fit_view(view: ViewTransform, viewport: PixelRect, region: PixelRect) -> ViewTransform:
    """Return the view that shows in `region` what `view` would show there if `viewport` had no edges."""
    left, bottom, width, height = region.to_box()
    x_scale = view.viewport_size[0] / width
    y_scale = view.viewport_size[1] / height
    x_offset = (viewport.left + viewport.right - 2 * left) / width - 1
    y_offset = (viewport.bottom + viewport.top - 2 * bottom) / height - 1
    x_axis, y_axis, translation = (
        (x * x_scale + w * x_offset, y * y_scale + w * y_offset, w)
        for x, y, w in (view.x_axis, view.y_axis, view.translation)
    )
    return ViewTransform(view.origin, x_axis, y_axis, translation, (width, height))
