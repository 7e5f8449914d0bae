"""Draws a fleet's layers. In each: smoke, the occlusion of emissive effects, bursts, then the emitted light.

Occlusion multiplies and light adds, so those two blend passes are order independent and need no sorting.
"""

from collections.abc import Sequence

from thruster_gl.core.validation import validate_choice
from thruster_gl.render.device import Device, TargetFormat
from thruster_gl.render.draw_list import DrawList
from thruster_gl.render.history import FrameHistory
from thruster_gl.render.pipeline import FrameUniforms, PipelineCache
from thruster_gl.render.targets import BUFFER_MARGIN, HostTarget
from thruster_gl.render.view import ViewTransform
from thruster_gl.simulation.effect_kind import LAYERS, Batch, EffectKind, Layer, Output, ViewBounds
from thruster_gl.simulation.environment import Environment
from thruster_gl.simulation.simulation import Simulation

_MARGIN_PIXELS = 10.0  # for antialiasing, and the largest spark_min_pixels
_MARGIN_CELLS = 3.0  # that margin in `pixel_size` cells, plus the offset of the snapped origin
_LAYERS_BY_NAME: dict[str, Sequence[Layer]] = {layer: (layer,) for layer in LAYERS}


def validate_layer(layer: object) -> Sequence[Layer]:
    """Validate the argument `layer` of a draw, and return the layers that it selects."""
    return LAYERS if layer is None else validate_choice("layer", layer, _LAYERS_BY_NAME)


def get_frame_uniforms(environment: Environment, view: ViewTransform, opacity: float) -> FrameUniforms:
    """Return the uniforms of a frame. With `pixel_size`, the view's origin is snapped to the grid."""
    pixel_size = environment.pixel_size or 0.0
    if pixel_size:
        view = view.snap_origin(pixel_size)
    plane = environment.collision_plane
    return view, environment.world_shift, pixel_size, environment.flicker_scale, opacity, plane


class FleetRenderer:
    """Draws any fleet in one context.

    Attributes:
        device: The context.
        compiles_lazily: Whether each shader is compiled at its first use, and not in the first draw.
        draw_lists: The instances that were uploaded last for each layer.
        history: What the game has drawn over the fleets that have post effects.
    """

    def __init__(self, device: Device, *, compiles_lazily: bool = False) -> None:
        self.device = device
        self.compiles_lazily = compiles_lazily
        self.history = FrameHistory(device)
        pipelines = PipelineCache(device)
        self.draw_lists = {layer: DrawList(device, pipelines) for layer in LAYERS}
        self._warm_variants: set[tuple[TargetFormat, bool]] = set()
        self._bounded_view: object = None
        self._bounding_radius = 0.0

    def can_skip_draw(self, simulation: Simulation, layers: Sequence[Layer]) -> bool:
        """Return whether `draw` would do nothing, which is cheaper to find out than the view."""
        return len(layers) == 1 and bool(self._warm_variants) and not simulation.get_visible_kinds(layers[0])

    def draw(
        self, simulation: Simulation, view: ViewTransform, layers: Sequence[Layer], opacity: float = 1.0
    ) -> None:
        """Draw a fleet's `layers` into the bound framebuffer, and restore the GL state."""
        uniforms = get_frame_uniforms(simulation.environment, view, opacity)
        target_format = self.device.read_target_format()
        has_pixel_grid = bool(simulation.environment.pixel_size)
        with self.device:
            if (target_format, has_pixel_grid) not in self._warm_variants and not self.compiles_lazily:
                self.upload_warm_up_batches(simulation)
                for draw_list in self.draw_lists.values():
                    draw_list.run(Output.FRAME, uniforms, target_format)
                self._warm_variants.add((target_format, has_pixel_grid))
            layers = [layer for layer in layers if self.upload_layer(simulation, uniforms[0], layer)]
            calls = None
            if layers and simulation.has_post_effects:
                host = HostTarget(self.device, target_format)
                calls = self.history.begin_call(host, simulation, layers)
            for layer in layers:
                self.draw_lists[layer].run(Output.FRAME, uniforms, target_format)
            if calls:
                self.history.end_call(host, calls)

    def upload_layer(self, simulation: Simulation, view: ViewTransform, layer: Layer) -> bool:
        """Fill a layer's draw list inside `with device:`, and return whether it has anything to draw."""
        draw_list = self.draw_lists[layer]
        draw_list.source = None
        kinds: list[EffectKind] = []
        batches: list[Batch] = []
        if visible_kinds := simulation.get_visible_kinds(layer):
            bounds = self._get_view_bounds(simulation, view)
            for kind in visible_kinds:
                batch = kind.create_batch(bounds)
                if batch.instance_count:
                    kinds.append(kind)
                    batches.append(batch)
        if batches:
            draw_list.upload(kinds, batches, bool(simulation.environment.pixel_size))
            draw_list.source = (simulation.frame_token, view, simulation.has_post_effects)
        return bool(batches)

    def upload_warm_up_batches(self, simulation: Simulation) -> None:
        """Fill both draw lists, inside `with device:`, with an invisible instance for every shader."""
        for layer, draw_list in self.draw_lists.items():
            kinds = [kind for kind in simulation.kinds if kind.layer == layer]
            draw_list.upload_warm_up_batches(kinds, bool(simulation.environment.pixel_size))

    def _get_view_bounds(self, simulation: Simulation, view: ViewTransform) -> ViewBounds:
        margin = _MARGIN_PIXELS + (BUFFER_MARGIN if simulation.has_post_effects else 0)
        if (view, margin) != self._bounded_view:
            self._bounding_radius = view.get_bounding_radius(margin)
            self._bounded_view = (view, margin)
        radius = self._bounding_radius + _MARGIN_CELLS * (simulation.environment.pixel_size or 0.0)
        return ViewBounds(view.origin, radius, simulation.has_post_effects)
