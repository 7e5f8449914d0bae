"""Applies bloom, lighting and refraction to the bound framebuffer.

    instances -+-> emission (1/2) -+-> blur pyramid (1/4 and less) -+
               |          frame ---+--------------------------------+-> composite -> frame
               +-> light (1/8), displacement (1/4) -----------------+

Only the copy of the frame and the composite are at full resolution.
"""

from typing import NamedTuple

from thruster_gl.core.validation import validate_number
from thruster_gl.limits import MAX_POST_EFFECT_STRENGTH
from thruster_gl.render import opengl
from thruster_gl.render.device import Device, TargetFormat
from thruster_gl.render.passes import TRAIL_PASS, gather_batches
from thruster_gl.render.pipeline import FrameUniforms
from thruster_gl.render.post.bounds import find_affected_rect, get_flame_reach
from thruster_gl.render.post.filters import BlurPyramid, Filter, get_bloom_radius, get_level_weights
from thruster_gl.render.post.sources import Source, SourceRenderer
from thruster_gl.render.post.targets import HostTarget, PixelRect, RenderTexture
from thruster_gl.render.renderer import get_frame_uniforms
from thruster_gl.render.view import ViewTransform
from thruster_gl.simulation.simulation import Simulation

_MIN_ART_SCALE = 0.25
_MAX_ART_SCALE = 4.0
_RIM_WIDTH = 5.0  # of the lit edge of a sprite, in art pixels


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

    def __init__(self, device: Device, *, compiles_lazily: bool = False) -> None:
        """Create a processor. Unless `compiles_lazily`, its first draw compiles every shader."""
        self._device = device
        self._compiles_lazily = compiles_lazily
        self._warm_variants: set[tuple[TargetFormat, bool]] = set()
        self._passes: _Passes | None = None

    def draw(
        self, simulation: Simulation, view: ViewTransform, strengths: Strengths, opacity: float = 1.0
    ) -> None:
        """Apply a fleet's post effects to the viewport of the bound framebuffer, and restore the GL state."""
        host = HostTarget(self._device)
        if host.area is None:
            return
        viewport_size = host.viewport.to_box()[2:]
        if view.viewport_size != viewport_size:  # moderngl's cache is stale if the host has called glViewport
            view = view._replace(viewport_size=viewport_size)
        uniforms = get_frame_uniforms(simulation, view, opacity)
        view = uniforms[0]
        art_scale = min(max(view.get_pixels_per_unit() * simulation.unit, _MIN_ART_SCALE), _MAX_ART_SCALE)
        frame = _Frame(host, host.area, host.read_format(), uniforms, bool(simulation.pixel_size), art_scale)
        if (
            not self._compiles_lazily
            and (frame.target_format, frame.has_pixel_grid) not in self._warm_variants
        ):
            self._warm_up(frame)

        if not simulation.flicker_scale:
            strengths = strengths._replace(refraction=0.0)
        if not opacity or not any(strengths):
            return
        batches = gather_batches(simulation, view, get_flame_reach(simulation))
        trail_styles = simulation.trails.styles
        if trail_styles.styles and not trail_styles.get_field_max("glows"):  # smoke emits no light
            batches = [batch for batch in batches if batch.render_pass is not TRAIL_PASS]
        bloom_radius = get_bloom_radius(art_scale) if strengths.bloom else 0
        rect = find_affected_rect(simulation, batches, view, bloom_radius)
        if rect is None:
            return
        left, bottom, width, height = rect.to_box()
        rect = PixelRect.from_box(left + host.viewport.left, bottom + host.viewport.bottom, width, height)
        if scissor_box := rect.intersect(frame.area):
            with self._device, host:
                passes = self._get_passes()
                passes.sources.upload_batches(simulation, batches, frame.has_pixel_grid)
                passes.draw_buffers(frame, strengths)
                passes.draw_composite(frame, strengths, scissor_box)

    def _get_passes(self) -> _Passes:
        if self._passes is None:
            self._passes = _Passes(self._device)
        return self._passes

    def _warm_up(self, frame: _Frame) -> None:
        """Run every pass without changing the frame, so that the driver generates all of its machine code."""
        with self._device, frame.host:
            passes = self._get_passes()
            passes.sources.upload_warm_up_batches(frame.has_pixel_grid)
            passes.draw_buffers(frame, Strengths(1, 1, 1))
            passes.draw_composite(frame, Strengths(0, 0, 0), frame.area)
        self._warm_variants.add((frame.target_format, frame.has_pixel_grid))


class _Passes:
    """The GL objects of the post effects. Use it only inside `with device, host_target:`."""

    def __init__(self, device: Device) -> None:
        self.sources = SourceRenderer(device)
        self._device = device
        self._pyramid = BlurPyramid(device)
        self._composites: dict[bool, Filter] = {}
        self._scenes: dict[TargetFormat, RenderTexture] = {}
        self._viewport_size = (0, 0)

    def draw_buffers(self, frame: _Frame, strengths: Strengths) -> None:
        """Copy the frame, and draw the low-resolution buffers of the effects whose strength is not 0."""
        viewport_box = frame.host.viewport.to_box()
        if viewport_box[2:] != self._viewport_size:
            for target in (*self.sources.targets.values(), *self._pyramid.levels):
                target.resize(*viewport_box[2:])
            self._viewport_size = viewport_box[2:]
        if frame.target_format not in self._scenes:
            self._scenes[frame.target_format] = RenderTexture(self._device, 1, frame.target_format)
        scene = self._scenes[frame.target_format]
        scene.resize(frame.area.right, frame.area.top)
        frame.host.copy_pixels(frame.area, scene)

        if strengths.refraction:
            self.sources.draw_source(Source.DISPLACEMENT, frame.uniforms)
        if strengths.lighting:
            self.sources.draw_source(Source.LIGHT, frame.uniforms)
        if strengths.bloom or strengths.lighting:  # lighting needs the ambient brightness
            self.sources.draw_source(Source.EMISSION, frame.uniforms)
            emission = self.sources.targets[Source.EMISSION]
            self._pyramid.draw(scene, emission, viewport_box, frame.area, get_level_weights(frame.art_scale))

    def draw_composite(self, frame: _Frame, strengths: Strengths, scissor_box: PixelRect) -> None:
        """Resample the copy of the frame into the host's target, with its light and bloom."""
        if frame.has_pixel_grid not in self._composites:
            self._composites[frame.has_pixel_grid] = Filter(
                self._device, "post_composite", frame.has_pixel_grid
            )
        composite = self._composites[frame.has_pixel_grid]
        targets = self.sources.targets
        view, _, pixel_size = frame.uniforms[:3]
        frame.host.bind_framebuffer(scissor_box)
        composite.activate(
            self._scenes[frame.target_format],
            self._pyramid.levels[0],
            targets[Source.LIGHT],
            targets[Source.DISPLACEMENT],
            targets[Source.EMISSION],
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
