"""Applies bloom, lighting and refraction to the bound framebuffer.

    instances -+-> emission (1/2) -+-> blur pyramid (1/4 and less) -+
               |          frame ---+--------------------------------+-> composite -> frame
               +-> light (1/8), displacement (1/4) -----------------+

Only the copy of the frame and the composite are at full resolution.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from thruster_gl.core.validation import validate_number
from thruster_gl.limits import MAX_POST_EFFECT_STRENGTH
from thruster_gl.render import opengl
from thruster_gl.render.device import Device, TargetFormat
from thruster_gl.render.draw_list import DrawList
from thruster_gl.render.pipeline import FrameUniforms
from thruster_gl.render.post.filters import BlurPyramid, Filter, get_level_weights
from thruster_gl.render.post.targets import HALF_FLOAT_FORMAT, HostTarget, PixelRect, RenderTexture
from thruster_gl.render.renderer import FleetRenderer, get_frame_uniforms
from thruster_gl.render.view import ViewTransform
from thruster_gl.simulation.effect_kind import Layer, Output
from thruster_gl.simulation.simulation import Simulation

_MIN_ART_SCALE = 0.25
_MAX_ART_SCALE = 4.0
_RIM_WIDTH = 5.0  # of the lit edge of a sprite, in art pixels
_TEXEL_SIZES = {Output.EMISSION: 2, Output.DISPLACEMENT: 4, Output.LIGHT: 8}  # in framebuffer pixels

type _Sources = Sequence[tuple[DrawList, float]]
"""The layers that have anything to draw, each with its opacity."""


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
    target_format: TargetFormat
    uniforms: FrameUniforms
    has_pixel_grid: bool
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
        environment = simulation.environment
        simulation.has_post_effects = True
        host = HostTarget(self._device)
        if host.area is None:
            return
        viewport_size = host.viewport.to_box()[2:]
        if view.viewport_size != viewport_size:  # moderngl's cache is stale if the host has called glViewport
            view = view._replace(viewport_size=viewport_size)
        uniforms = get_frame_uniforms(environment, view, 1.0)
        view = uniforms[0]
        art_scale = min(max(view.get_pixels_per_unit() * environment.unit, _MIN_ART_SCALE), _MAX_ART_SCALE)
        frame = _Frame(host, host.area, host.read_format(), uniforms, bool(environment.pixel_size), art_scale)
        if (
            not self._renderer.compiles_lazily
            and (frame.target_format, frame.has_pixel_grid) not in self._warm_variants
        ):
            self._warm_up(simulation, frame)

        if not environment.flicker_scale:
            strengths = strengths._replace(refraction=0.0)
        layers = [
            layer for layer, opacity in opacities.items() if opacity and simulation.get_visible_kinds(layer)
        ]
        if not layers or not any(strengths):
            return
        with self._device, host:
            sources = []
            for layer in layers:
                draw_list = self._renderer.draw_lists[layer]
                is_uploaded = draw_list.source == (simulation.frame_token, view, True)
                if is_uploaded or self._renderer.upload_layer(simulation, view, layer):
                    sources.append((draw_list, opacities[layer]))
                draw_list.source = None  # the fleet may change before another call that follows no draw
            passes = self._get_passes()
            passes.draw_buffers(frame, strengths, sources)
            passes.draw_composite(frame, strengths, frame.area)

    def _get_passes(self) -> _Passes:
        if self._passes is None:
            self._passes = _Passes(self._device)
        return self._passes

    def _warm_up(self, simulation: Simulation, frame: _Frame) -> None:
        """Run every pass without changing the frame, so that the driver generates all of its machine code."""
        with self._device, frame.host:
            passes = self._get_passes()
            self._renderer.upload_warm_up_batches(simulation)
            sources = [(draw_list, 1.0) for draw_list in self._renderer.draw_lists.values()]
            passes.draw_buffers(frame, Strengths(1, 1, 1), sources)
            passes.draw_composite(frame, Strengths(0, 0, 0), frame.area)
        self._warm_variants.add((frame.target_format, frame.has_pixel_grid))


class _Passes:
    """The GL objects of the post effects. Use it only inside `with device, host_target:`."""

    def __init__(self, device: Device) -> None:
        self._buffers = {output: RenderTexture(device, size) for output, size in _TEXEL_SIZES.items()}
        self._device = device
        self._pyramid = BlurPyramid(device)
        self._composites: dict[bool, Filter] = {}
        self._scenes: dict[TargetFormat, RenderTexture] = {}
        self._viewport_size = (0, 0)

    def draw_buffers(self, frame: _Frame, strengths: Strengths, sources: _Sources) -> None:
        """Copy the frame, and draw the low-resolution buffers of the effects whose strength is not 0."""
        viewport_box = frame.host.viewport.to_box()
        if viewport_box[2:] != self._viewport_size:
            for target in (*self._buffers.values(), *self._pyramid.levels):
                target.resize(*viewport_box[2:])
            self._viewport_size = viewport_box[2:]
        if frame.target_format not in self._scenes:
            self._scenes[frame.target_format] = RenderTexture(self._device, 1, frame.target_format)
        scene = self._scenes[frame.target_format]
        scene.resize(frame.area.right, frame.area.top)
        frame.host.copy_pixels(frame.area, scene)

        if strengths.refraction:
            self._draw_buffer(Output.DISPLACEMENT, frame.uniforms, sources)
        if strengths.lighting:
            self._draw_buffer(Output.LIGHT, frame.uniforms, sources)
        if strengths.bloom or strengths.lighting:  # lighting needs the ambient brightness
            self._draw_buffer(Output.EMISSION, frame.uniforms, sources)
            emission = self._buffers[Output.EMISSION]
            self._pyramid.draw(scene, emission, viewport_box, frame.area, get_level_weights(frame.art_scale))

    def draw_composite(self, frame: _Frame, strengths: Strengths, scissor_box: PixelRect) -> None:
        """Resample the copy of the frame into the host's target, with its light and bloom."""
        if frame.has_pixel_grid not in self._composites:
            self._composites[frame.has_pixel_grid] = Filter(
                self._device, "post_composite", frame.has_pixel_grid
            )
        composite = self._composites[frame.has_pixel_grid]
        targets = self._buffers
        view, _, pixel_size = frame.uniforms[:3]
        frame.host.bind_framebuffer(scissor_box)
        composite.activate(
            self._scenes[frame.target_format],
            self._pyramid.levels[0],
            targets[Output.LIGHT],
            targets[Output.DISPLACEMENT],
            targets[Output.EMISSION],
        )
        composite.set_vector("viewport", *frame.host.viewport.to_box())
        composite.set_vector("scene_area", *frame.area)
        composite.set_vector("packed_params", *strengths, _RIM_WIDTH * frame.art_scale)
        if frame.has_pixel_grid:
            composite.set_float("pixel_size", pixel_size)
            composite.set_matrix("world_to_clip", *view.x_axis, *view.y_axis, *view.translation)
        self._device.gl.disable(opengl.BLEND)
        try:
            composite.draw()
        finally:
            self._device.gl.enable(opengl.BLEND)

    def _draw_buffer(self, output: Output, uniforms: FrameUniforms, sources: _Sources) -> None:
        target = self._buffers[output]
        target.clear()
        view, world_shift, pixel_size, flicker_scale, _, plane = uniforms
        view = _fit_view(view, target)
        for draw_list, opacity in sources:
            draw_list.run(
                output, (view, world_shift, pixel_size, flicker_scale, opacity, plane), HALF_FLOAT_FORMAT
            )


def _fit_view(view: ViewTransform, target: RenderTexture) -> ViewTransform:
    """Return the view for `target`, whose last texels may extend beyond the right and top of the viewport."""
    x_fraction = view.viewport_size[0] / (target.size[0] * target.scale)
    y_fraction = view.viewport_size[1] / (target.size[1] * target.scale)
    x_axis, y_axis, translation = (
        ((x + w) * x_fraction - w, (y + w) * y_fraction - w, w)
        for x, y, w in (view.x_axis, view.y_axis, view.translation)
    )
    return ViewTransform(view.origin, x_axis, y_axis, translation, target.size)
