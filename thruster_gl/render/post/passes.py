"""The passes of the post effects. Only the copies of the frame and the composite are at full resolution.

instances -+-> emission (1/2) -> occlusion -+-> blur pyramid (1/4 and less) -+
           |    copies of the frame -+------+--------------------------------+-> composite -> frame
           +-> light (1/8), displacement (1/4) ------------------------------+
"""

import struct
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from thruster_gl.render import opengl
from thruster_gl.render.draw_list import DrawList
from thruster_gl.render.history import Call
from thruster_gl.render.pipeline import (
    GROUND_PIXELS_PER_UNIT,
    OPACITY,
    SAMPLER_SLOTS,
    VIEWPORT_HEIGHT,
    VIEWPORT_WIDTH,
    PipelineCache,
)
from thruster_gl.render.post.filters import REPLACE, BlurPyramid, Filter, pack_vector
from thruster_gl.render.targets import HostTarget, PixelRect, RenderTexture
from thruster_gl.render.view import ViewTransform
from thruster_gl.simulation.effect_kind import LAYERS, Layer, Output
from thruster_gl.simulation.environment import Environment

_MIN_ART_SCALE = 0.25
_MAX_ART_SCALE = 4.0
_RIM_WIDTH = 5.0  # of the lit edge of a sprite, in art pixels
_DITHER_AMPLITUDE = 0.9 / 255
_MULTIPLY_COLOR_ADD_ALPHA = (opengl.ZERO, opengl.SRC_COLOR, opengl.ONE, opengl.ONE)
_ADD = (opengl.ONE, opengl.ONE, opengl.ONE, opengl.ONE)
_COMPOSITE_ARGUMENTS = struct.Struct("16f")

_SCENE, _EARLIER_SCENE, _SPRITES, _EMISSION, _BLOOM, _LIGHT, _DISPLACEMENT = map(
    SAMPLER_SLOTS.__getitem__,
    ("scene", "earlier_scene", "sprites", "emission", "bloom", "light", "displacement"),
)


class Strengths(NamedTuple):
    """The strength of each post effect. 0 skips it."""

    bloom: float
    lighting: float
    refraction: float
    darkness: float  # 1 - ambient_light


class Passes:
    """The GL objects of the post effects. Use it only inside `with device, host_target:`."""

    def __init__(self, pipelines: PipelineCache) -> None:
        self._pipelines = pipelines
        self._device = device = pipelines.device
        self._emission = RenderTexture(device, 2)
        self._displacement = RenderTexture(device, 4)
        self._light = RenderTexture(device, 8)
        self._sprites = RenderTexture(device, 1, (opengl.RGBA8, opengl.RGBA, opengl.UNSIGNED_BYTE))
        self._sprites.resize(2, 2)
        self._emissive = Filter(device, "post_emissive")
        self._occlusion = Filter(device, "post_occlusion")
        self._pyramid = BlurPyramid(device)
        self._composites: dict[bool, Filter] = {}
        self._region_size = (0, 0)

    def begin_frame(
        self, host: HostTarget, environment: Environment, view: ViewTransform, call: Call
    ) -> None:
        """Set what the passes of one call share."""
        assert call.before
        self._host = host
        self._scene = call.before.texture
        self._pixel_size = environment.pixel_size or 0.0
        # In pixels per art pixel, so that the image scales with the zoom and the pixel ratio
        self._art_scale = min(
            max(view.get_pixels_per_unit() * environment.unit, _MIN_ART_SCALE), _MAX_ART_SCALE
        )
        self._view = view = _fit_view(view, host.viewport, host.region)
        self._pipelines.set_view(environment, view, 1.0)
        if view.viewport_size != self._region_size:
            for target in (self._emission, self._displacement, self._light, *self._pyramid.levels):
                target.resize(*view.viewport_size)
            self._region_size = view.viewport_size

    def warm_up(self, draw_lists: Iterable[DrawList], call: Call) -> None:
        """Run every pass without changing the frame, so that the driver generates all of its machine code."""
        calls = [replace(call, steps=LAYERS, is_pending=True, after=call.before), call]
        for draw_list in draw_lists:
            self.draw_buffers(draw_list, dict.fromkeys(LAYERS, 1.0), Strengths(1, 1, 1, 0), calls)
        self._add_sprites()
        self._pyramid.draw(self._host.geometry, self._art_scale)

    def draw_buffers(
        self, draw_list: DrawList, layers: Mapping[Layer, float], strengths: Strengths, calls: Sequence[Call]
    ) -> None:
        """Draw the low-resolution buffers that `strengths` need, from `layers` at their opacities."""
        if strengths.refraction:
            self._clear_buffer(self._displacement)
            self._draw_layers(draw_list, layers, Output.DISPLACEMENT)
        if strengths.lighting:
            self._clear_buffer(self._light)
            self._draw_layers(draw_list, layers, Output.LIGHT)
        self._draw_emission(draw_list, layers, calls)

    def draw_emissive_sprites(self, draw_sprites: Callable[[], None]) -> None:
        """Add to the emission what `draw_sprites` draws with the host's camera."""
        self._sprites.resize(*self._host.area[2:])
        self._clear_buffer(self._sprites)
        self._device.gl.viewport(*self._host.viewport.to_box())
        draw_sprites()
        self._add_sprites()

    def draw_composite(self, strengths: Strengths) -> None:
        """Blur the emission, and resample the copy of the frame into the host's target with its effects."""
        host = self._host
        if strengths.bloom or strengths.lighting:  # lighting needs the ambient brightness
            self._device.bind_textures({_EMISSION: self._emission.texture, _SCENE: self._scene})
            self._pyramid.draw(host.geometry, self._art_scale)
        has_pixel_grid = bool(self._pixel_size)
        if has_pixel_grid not in self._composites:
            self._composites[has_pixel_grid] = Filter(self._device, "post_composite", has_pixel_grid)
        composite = self._composites[has_pixel_grid]
        host.bind_area()
        self._device.bind_textures(
            {
                _EMISSION: self._emission.texture,
                _BLOOM: self._pyramid.levels[0].texture,
                _LIGHT: self._light.texture,
                _DISPLACEMENT: self._displacement.texture,
                _SCENE: self._scene,
            }
        )
        _, x_axis, y_axis, translation, _ = self._view
        dither = 0.0 if host.format.component_type == opengl.FLOAT else _DITHER_AMPLITUDE
        rim_width = _RIM_WIDTH * self._art_scale
        arguments = _COMPOSITE_ARGUMENTS.pack(
            *strengths, *x_axis, self._pixel_size, *y_axis, dither, *translation, rim_width
        )
        self._device.gl.blend_func_separate(*REPLACE)
        composite.activate()
        composite.draw(host.geometry + arguments)

    def _draw_emission(
        self, draw_list: DrawList, layers: Mapping[Layer, float], calls: Sequence[Call]
    ) -> None:
        """Replay the frame: add each layer's light, and attenuate it by what the game drew afterward."""
        self._clear_buffer(self._emission)
        remaining = dict(layers)
        for call, next_call in pairwise(calls):
            if call.is_pending and call.simulation == calls[-1].simulation:
                drawn = {layer: remaining.pop(layer) for layer in layers if layer in call.steps}
                self._draw_layers(draw_list, drawn, Output.EMISSION)
            if len(remaining) < len(layers) and call.after and next_call.before:
                self._device.gl.blend_func_separate(*_MULTIPLY_COLOR_ADD_ALPHA)
                self._device.bind_textures(
                    {_EARLIER_SCENE: call.after.texture, _SCENE: next_call.before.texture}
                )
                self._occlusion.activate()
                self._occlusion.draw(self._host.geometry + pack_vector("front" not in remaining, 0, 0, 0))
        self._draw_layers(draw_list, remaining, Output.EMISSION)  # nothing is known to cover these

    def _add_sprites(self) -> None:
        self._emission.bind_framebuffer()
        self._device.gl.blend_func_separate(*_ADD)
        self._device.bind_textures({_SPRITES: self._sprites.texture, _SCENE: self._scene})
        self._emissive.activate()
        self._emissive.draw(self._host.geometry)

    def _clear_buffer(self, target: RenderTexture) -> None:
        target.bind_framebuffer()
        target.clear()
        uniforms = self._pipelines.uniforms
        uniforms[GROUND_PIXELS_PER_UNIT] *= target.size[0] / uniforms[VIEWPORT_WIDTH]
        uniforms[VIEWPORT_WIDTH], uniforms[VIEWPORT_HEIGHT] = target.size

    def _draw_layers(self, draw_list: DrawList, layers: Mapping[Layer, float], output: Output) -> None:
        for layer, opacity in layers.items():
            self._pipelines.uniforms[OPACITY] = opacity
            draw_list.draw_layer(layer, output)


def _fit_view(view: ViewTransform, viewport: PixelRect, region: PixelRect) -> ViewTransform:
    """Return the view that shows in `region` what `view` would show there if `viewport` had no edges."""
    left, bottom, width, height = region.to_box()
    x_scale = view.viewport_size[0] / width
    y_scale = view.viewport_size[1] / height
    x_offset = (viewport.left + viewport.right - 2 * left) / width - 1
    y_offset = (viewport.bottom + viewport.top - 2 * bottom) / height - 1
    x_axis, y_axis, translation = [
        (x * x_scale + w * x_offset, y * y_scale + w * y_offset, w) for x, y, w in view[1:4]
    ]
    return ViewTransform(view.origin, x_axis, y_axis, translation, (width, height))
