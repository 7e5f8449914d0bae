"""`ThrusterList`, the fleet for Arcade games."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from functools import partial
from typing import Any, Never, NoReturn, Unpack, overload, override

from arcade import BasicSprite, SpriteList
from arcade.clock import GLOBAL_CLOCK

from thruster_gl.api.fleet import Fleet, prepare_for_render
from thruster_gl.arcade import gl_backend
from thruster_gl.arcade.handles import AttachedGroup, AttachedThruster, AttachOptions, encode_options
from thruster_gl.arcade.sprite_sync import SpriteSynchronizer
from thruster_gl.arcade.sprite_targets import SpriteTargetReader
from thruster_gl.config.layout import NozzleLayout
from thruster_gl.core.datatypes import ColorLike, Scalar, Vec2Like
from thruster_gl.core.validation import make_value_error, validate_bool, validate_number, validate_time_steps
from thruster_gl.render.post.processor import validate_strengths
from thruster_gl.render.renderer import validate_layer
from thruster_gl.simulation.effect_kind import LAYERS, Layer
from thruster_gl.simulation.thrust_allocation import clamp_command

_SCENE_HINT = "To draw flames in a Scene, add `flames.layer` to it"


class ThrusterList(Fleet):
    """A `Fleet` that attaches flames to sprites and draws itself. It needs no window until the first draw."""

    __slots__ = ("_alpha", "_scene_layers", "_synchronizer", "_visible")

    def __init__(
        self,
        seed: int | None = None,
        unit: float = 1.0,
        *,
        flicker_scale: float = 1.0,
        pixel_size: float | None = None,
    ) -> None:
        """Create an empty list.

        Args:
            seed: The random seed. The same seed and the same calls give the same frames. None is a random
                seed.
            unit: The size of one art pixel in world units, such as `1 / 32` for a world measured in 32-pixel
                tiles. It scales the sparks of `CLASSIC`, and the drift of trails.
            flicker_scale: A comfort setting that multiplies flicker, turbulence and flashes, from 0 to 4.
            pixel_size: The cell size of a pixel-art grid in world units, or None for smooth effects.
        """
        super().__init__(seed, unit, flicker_scale=flicker_scale, pixel_size=pixel_size)
        self._synchronizer = SpriteSynchronizer(self._simulation)
        self._simulation.targets.reader = SpriteTargetReader(self._synchronizer.tracker)
        self._scene_layers: dict[Sequence[Layer], _SceneLayer] = {}
        self._visible = True
        self._alpha = 255

    def attach(self, sprite: BasicSprite, **options: Unpack[AttachOptions]) -> AttachedThruster:
        """Add a flame that follows a sprite's position, angle, scale, alpha and visibility.

        Call it once for each nozzle. After the sprite has been in a `SpriteList`, it has no flame while it is
        in none.

        Args:
            sprite: The sprite. It is held by a weak reference, and read now and in each `update`.
            **options: Any attribute of `AttachedThruster` except `position` and `heading`. `style`
                defaults to `styles.STANDARD`.

        Returns:
            A handle to the new thruster.
        """
        return self._synchronizer.attach_sprite(sprite, encode_options(options)).handle

    def attach_all(self, sprites: SpriteList[Any], **options: Unpack[AttachOptions]) -> AttachedGroup:
        """Give every current and future sprite of a list a flame, for as long as it is in the list.

        Call it once for each nozzle.

        Args:
            sprites: The list. It is held by a weak reference. A sprite that joins it gets its flame in the
                next `update`.
            **options: The same options as for `attach`.

        Returns:
            A handle that sets an attribute on all of these thrusters.
        """
        if not isinstance(sprites, SpriteList):
            raise make_value_error("sprites", "an arcade.SpriteList", sprites)
        return self._synchronizer.attach_list(sprites, encode_options(options))

    @overload
    def attach_layout(
        self, sprites: BasicSprite, layout: NozzleLayout, **options: Unpack[AttachOptions]
    ) -> dict[str, AttachedThruster]: ...

    @overload
    def attach_layout[SpriteT: BasicSprite](
        self, sprites: SpriteList[SpriteT], layout: NozzleLayout, **options: Unpack[AttachOptions]
    ) -> dict[str, AttachedGroup]: ...

    def attach_layout[SpriteT: BasicSprite](
        self,
        sprites: BasicSprite | SpriteList[SpriteT],
        layout: NozzleLayout,
        **options: Unpack[AttachOptions],
    ) -> Mapping[str, AttachedThruster | AttachedGroup]:
        """Attach every nozzle of a layout. If that fails for one of them, none stays attached.

        Args:
            sprites: A sprite, as for `attach`, or a `SpriteList`, as for `attach_all`.
            layout: The result of `NozzleLayout.load`.
            options: As for `attach`. They apply to every nozzle, and override the layout's values.

        Returns:
            The `AttachedThruster` of each nozzle by name, or for a `SpriteList`, its `AttachedGroup`.
        """
        if not isinstance(sprites, BasicSprite | SpriteList):
            raise make_value_error("sprites", "an arcade.Sprite or an arcade.SpriteList", sprites)
        if not isinstance(layout, NozzleLayout):
            raise make_value_error("layout", "the result of NozzleLayout.load(path)", layout)
        handles: dict[str, AttachedThruster | AttachedGroup] = {}
        attach: Any = self.attach_all if isinstance(sprites, SpriteList) else self.attach
        with ExitStack() as rollback:
            for nozzle in layout.nozzles:
                nozzle_options = {"facing": layout.facing} | nozzle.get_attach_options() | options
                handles[nozzle.name] = attach(sprites, **nozzle_options)
                rollback.callback(handles[nozzle.name].remove)
            rollback.pop_all()
        return handles

    def detach(self, sprites: BasicSprite | SpriteList[Any]) -> None:
        """Remove the thrusters of a sprite, or of all sprites in a list. A second call does nothing.

        Args:
            sprites: A sprite, or a list. For a list, its `attach_all` groups are removed too.
        """
        if isinstance(sprites, SpriteList):
            self._synchronizer.remove_groups(sprites)
        for sprite in sprites if isinstance(sprites, SpriteList | list | tuple) else [sprites]:
            for thruster in self.thrusters_of(sprite):
                thruster.remove()

    def thrusters_of(self, sprite: BasicSprite) -> list[AttachedThruster]:
        """Return the thrusters of a sprite.

        Args:
            sprite: Any sprite.

        Returns:
            Its thrusters in this list, in the order in which they were attached.
        """
        state = self._synchronizer.get_state(sprite)
        return [attachment.handle for attachment in state.nozzles] if state else []

    def allocate_thrust(
        self, sprite: BasicSprite, forward: Scalar = 0, strafe: Scalar = 0, turn: Scalar = 0
    ) -> None:
        """Set the `throttle` of every nozzle on a sprite, so that together they give a force and a turn.

        Each nozzle's effect follows from its `offset`, `angle` and `size`. A nozzle that does not help gets
        0. A thruster with `style=None` is not a nozzle, and keeps its throttle. This does not move the
        sprite. Commands outside -1 to 1 are clamped.

        Args:
            sprite: A sprite with attached thrusters.
            forward: The thrust toward the nose, from -1 to 1.
            strafe: The thrust toward the ship's right, from -1 to 1.
            turn: The clockwise torque, from -1 to 1.
        """
        command = clamp_command(forward, strafe, turn)
        tracker = self._synchronizer.tracker
        state = tracker.states.get(id(sprite))
        if (state and tracker.is_current(state, sprite)) or (state := self._synchronizer.get_state(sprite)):
            allocator = self._simulation.flames.thrust_allocator
            if state.allocation is None or state.allocation.version is not allocator.version:
                forces = {attachment.row: attachment.force for attachment in state.nozzles}
                state.allocation = allocator.create_nozzle_set(forces)
            allocator.commands[id(sprite)] = (state.allocation, command)

    def flash(self, sprite: BasicSprite, color: ColorLike = "#ffffff", duration: Scalar = 0.12) -> None:
        """Cover a sprite with its silhouette, which follows it and fades out. The sprite is not changed.

        Args:
            sprite: Any sprite. The flash replaces any other on it, and ends if it is killed.
            color: RGB channels from 0 to 255, or "#rrggbb".
            duration: The time to fade out, in seconds.
        """
        self._simulation.hulls.add_flash(sprite, color, duration)

    def shatter(self, sprite: BasicSprite, fragment_count: int = 12, velocity: Vec2Like = (0, 0)) -> None:
        """Break a sprite's image into fragments, which tumble, cool and fade out. The sprite is not changed.

        Args:
            sprite: Any sprite. Kill it afterward.
            fragment_count: The number of fragments, from 1 to 256.
            velocity: Added to the velocity of every fragment, in world units per second.
        """
        self._simulation.hulls.add_fragments(sprite, fragment_count, velocity)

    @override
    def update(self, dt: float, wall_dt: float | None = None) -> None:
        """Read the sprites and advance the simulation. Call it after moving the sprites.

        While Arcade's clock runs backward, all effects are paused.

        Args:
            dt: The elapsed game time, in seconds.
            wall_dt: The elapsed real time, in seconds. If it is given, particles, trails and bursts age by
                it, and so keep their speed during slow motion.
        """
        dt = validate_number("dt", dt)
        if dt < 0 and (GLOBAL_CLOCK.speed < 0 or GLOBAL_CLOCK.delta_time < 0):
            dt = 0.0
        if dt < 0 or wall_dt is not None:
            dt, wall_dt = validate_time_steps(dt, wall_dt)
        self._synchronizer.read_sprites()
        self._simulation.update(dt, dt if wall_dt is None else wall_dt)

    def draw(self, *, layer: Layer | None = None, **scene_options: Never) -> None:
        """Draw the effects with the active camera, and restore the GL state.

        Args:
            layer: "back" draws flames and trails, before the ships. "front" draws bursts, beams, flashes and
                fragments, after them. A particle style names its layer. None draws both.
            **scene_options: Not accepted. A `Scene` passes them if it is given the list, and not a layer.
        """
        if scene_options:
            raise TypeError(f"ThrusterList.draw takes no options but layer. {_SCENE_HINT}")
        self._draw_layers(validate_layer(layer), 1.0)

    def draw_post_effects(
        self,
        bloom: Scalar = 1,
        lighting: Scalar = 1,
        refraction: Scalar = 1,
        *,
        ambient_light: Scalar = 1,
        emissive: Sequence[SpriteList[Any]] = (),
    ) -> None:
        """Apply the effects' bloom, light and refraction to what has been drawn, and restore the GL state.

        Call it after drawing the world and before the HUD, with the camera that `draw` used. It follows
        `visible` and `alpha`, and those of the `Scene` layers. The first call compiles its shaders.

        Args:
            bloom: The strength of the glow around the effects, from 0 to 10. 0 skips the pass.
            lighting: The strength of the light that flames, bursts and beams cast, in the same range.
            refraction: The strength of heat haze and shock waves, in the same range.
            ambient_light: The brightness of what no effect lights, from 0 to 1. Effects stay bright.
            emissive: Lists that were drawn with the same camera, and whose sprites bloom and stay bright too.
        """
        strengths = validate_strengths(bloom, lighting, refraction, ambient_light)
        opacities = dict.fromkeys(LAYERS, self._alpha / 255 if self._visible else 0.0)
        for layers, scene_layer in self._scene_layers.items():
            for layer in layers:
                opacities[layer] *= scene_layer.alpha_normalized if scene_layer.visible else 0.0
        gl_backend.draw_post_effects(prepare_for_render(self), strengths, opacities, emissive)

    def update_animation(self, *arguments: Never, **options: Never) -> NoReturn:
        """Raise an error. Only a `Scene` calls this, if it was given the list instead of its `layer`."""
        raise TypeError(f"a ThrusterList is not a SpriteList. {_SCENE_HINT}")

    @override
    def clear(self) -> None:
        """Remove all thrusters and all other effects, and all `attach_all` groups."""
        self._synchronizer.remove_groups()
        super().clear()

    @property
    def layer(self) -> SpriteList[BasicSprite]:
        """An empty `SpriteList` for a `Scene`. It draws both layers, but does not update them."""
        return self._get_scene_layer(LAYERS)

    @property
    def back_layer(self) -> SpriteList[BasicSprite]:
        """Like `layer`, but it draws only the back layer. Add it to a `Scene` before the ships."""
        return self._get_scene_layer(("back",))

    @property
    def front_layer(self) -> SpriteList[BasicSprite]:
        """Like `layer`, but it draws only the front layer. Add it to a `Scene` after the ships."""
        return self._get_scene_layer(("front",))

    @property
    def visible(self) -> bool:
        """Whether `draw` draws anything."""
        return self._visible

    @visible.setter
    def visible(self, visible: bool) -> None:
        self._visible = validate_bool("visible", visible)

    @property
    def alpha(self) -> int:
        """The opacity of all effects. It is clamped to the range 0 to 255."""
        return self._alpha

    @alpha.setter
    def alpha(self, alpha: float) -> None:
        self._alpha = int(min(max(validate_number("alpha", alpha), 0), 255))

    def _get_scene_layer(self, layers: Sequence[Layer]) -> _SceneLayer:
        if layers not in self._scene_layers:
            self._scene_layers[layers] = _SceneLayer(partial(self._draw_layers, layers))
        return self._scene_layers[layers]

    def _draw_layers(self, layers: Sequence[Layer], opacity: float) -> None:
        self._synchronizer.prepare_draw()
        if self._visible:
            backend = gl_backend.get_backend()
            if not backend.renderer.can_skip_draw(self._simulation, layers) and (view := backend.read_view()):
                backend.renderer.draw(prepare_for_render(self), view, layers, opacity * self._alpha / 255)


class _SceneLayer(SpriteList[BasicSprite]):
    """Represents the effects among the lists of a `Scene`. Its `visible` and `alpha` apply to them."""

    def __init__(self, draw_effects: Callable[[float], None]) -> None:
        super().__init__(lazy=True)
        self._draw_effects = draw_effects

    @override
    def draw(self, **options: Any) -> None:
        if self.visible:
            self._draw_effects(self.alpha_normalized)
            if len(self):
                super().draw(**options)
