"""Draws a fleet's layers. In each: smoke, the occlusion of emissive effects, bursts, then the emitted light.

Occlusion multiplies and light adds, so those two blend passes are order independent and need no sorting.
"""

from collections.abc import Sequence
from operator import attrgetter

from thruster_gl.core.validation import validate_choice
from thruster_gl.render import opengl
from thruster_gl.render.device import Device, TargetFormat
from thruster_gl.render.draw_list import DrawList
from thruster_gl.render.history import FrameHistory
from thruster_gl.render.pipeline import PipelineCache, Uniforms
from thruster_gl.render.targets import BUFFER_MARGIN, TargetReader
from thruster_gl.render.view import ViewTransform
from thruster_gl.simulation.effect_kind import LAYERS, Layer, ViewBounds
from thruster_gl.simulation.environment import Environment
from thruster_gl.simulation.shader import Output
from thruster_gl.simulation.simulation import Simulation

_MARGIN_PIXELS = 10.0  # for antialiasing, and the largest spark_min_pixels
_MARGIN_CELLS = 3.0  # that margin in `pixel_size` cells, plus the offset of the snapped origin
_DRAW_LIST_COUNT = 4  # this many fleets can be drawn in turn without uploading their textures again
_LAYERS_BY_NAME: dict[str, Sequence[Layer]] = {layer: (layer,) for layer in LAYERS}

_get_view_settings = attrgetter("world_shift", "collision_plane", "pixel_size", "flicker_scale")


def validate_layer(layer: object) -> Sequence[Layer]:
    """Validate the argument `layer` of a draw, and return the layers that it selects."""
    return LAYERS if layer is None else validate_choice("layer", layer, _LAYERS_BY_NAME)


class FleetRenderer:
    """Draws any fleet in one context.

    Attributes:
        device: The context.
        compiles_lazily: Whether each shader is compiled at its first use, and not in the first draw.
        history: What the game has drawn over the fleets that have post effects.
    """

    def __init__(self, device: Device, *, compiles_lazily: bool = False) -> None:
        self.device = device
        self.compiles_lazily = compiles_lazily
        self.history = FrameHistory(device)
        self.pipelines = PipelineCache(device)
        self.target_reader = TargetReader(device)
        # By the ID of the fleet that used each one last, from the oldest assignment to the newest
        self._draw_lists = {index: DrawList(self.pipelines) for index in range(_DRAW_LIST_COUNT)}
        self._warm_variants: set[tuple[TargetFormat, bool]] = set()
        self._uniforms = Uniforms()
        self._view_inputs: object = None
        self._bounds = ViewBounds(0j, 0.0, includes_light=False)

    def can_skip_draw(self, simulation: Simulation, layers: Sequence[Layer]) -> bool:
        """Return whether `draw` would do nothing, which is cheaper to find out than the view."""
        return len(layers) == 1 and bool(self._warm_variants) and not simulation.get_visible_kinds(layers[0])

    def draw(
        self, simulation: Simulation, view: ViewTransform, layers: Sequence[Layer], opacity: float = 1.0
    ) -> None:
        """Draw a fleet's `layers` into the bound framebuffer, and restore the GL state."""
        device = self.device
        environment = simulation.environment
        has_post_effects = simulation.has_post_effects
        view_inputs = (view, opacity, has_post_effects, _get_view_settings(environment))
        if view_inputs != self._view_inputs:
            self._view_inputs = view_inputs
            self._bounds = get_view_bounds(simulation, view)
            self._uniforms.set_view(environment, snap_view(environment, view), opacity)
        host = self.target_reader.read_target() if has_post_effects else None
        target_format = host.format if host else device.read_target_format()
        is_float_target = target_format.component_type == opengl.FLOAT
        variant = (target_format, environment.pixel_size is None)
        with device:
            if variant not in self._warm_variants and not self.compiles_lazily:
                for draw_list in self.upload_warm_up_batches(simulation):
                    for layer in LAYERS:
                        draw_list.draw_layer(layer, Output.FRAME, self._uniforms, is_float_target)
                self._warm_variants.add(variant)
            draw_list = self.get_draw_list(simulation, view)
            draw_list.upload_layers(simulation, layers, self._bounds)
            layers = [layer for layer in layers if draw_list.uploads[layer]]
            calls = self.history.begin_call(host, simulation, layers) if host and layers else None
            for layer in layers:
                draw_list.draw_layer(layer, Output.FRAME, self._uniforms, is_float_target)
            if host and calls:
                self.history.end_call(host, calls)

    def get_draw_list(self, simulation: Simulation, view: ViewTransform) -> DrawList:
        """Return the fleet's draw list, without the uploads of another frame or view."""
        draw_lists = self._draw_lists
        draw_list = draw_lists.get(id(simulation))
        if draw_list is None:
            draw_list = draw_lists[id(simulation)] = draw_lists.pop(next(iter(draw_lists)))
        source = (simulation.frame_token, view, simulation.has_post_effects)
        if source != draw_list.source:
            draw_list.source = source
            draw_list.uploads = {}
        return draw_list

    def upload_warm_up_batches(self, simulation: Simulation) -> list[DrawList]:
        """Fill every draw list with an invisible instance for each shader, inside `with device:`."""
        for draw_list in self._draw_lists.values():
            draw_list.source = None
            draw_list.upload_layers(simulation, LAYERS, None)
        return list(self._draw_lists.values())


def snap_view(environment: Environment, view: ViewTransform) -> ViewTransform:
    """Return the view that the shaders get. With `pixel_size`, its origin is on the grid."""
    return view.snap_origin(environment.pixel_size) if environment.pixel_size else view


def get_view_bounds(simulation: Simulation, view: ViewTransform) -> ViewBounds:
    """Return the circle outside which a fleet's instances cannot affect `view`."""
    environment = simulation.environment
    radius = view.get_bounding_radius(_MARGIN_PIXELS + (BUFFER_MARGIN if simulation.has_post_effects else 0))
    radius += _MARGIN_CELLS * (environment.pixel_size or 0.0)
    return ViewBounds(snap_view(environment, view).origin, radius, simulation.has_post_effects)
