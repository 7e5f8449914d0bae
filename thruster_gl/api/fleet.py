"""`Fleet`, the public interface of the simulation."""

import math
from collections.abc import Sequence
from typing import Any, Unpack, cast

from thruster_gl import beams, bursts, styles
from thruster_gl.api.beam import Beam
from thruster_gl.api.handles import LiveSparks, Thruster, ThrusterGroup
from thruster_gl.api.properties import NumberProperty, Property, VectorProperty
from thruster_gl.api.thruster_attributes import (
    DEFAULT_STORED_VALUES,
    PROPERTIES,
    GroupOptions,
    check_keywords,
)
from thruster_gl.camera.settings import Setting
from thruster_gl.camera.target_tracker import PositionLike
from thruster_gl.config.beam import BeamStyle
from thruster_gl.config.burst import BurstStyle
from thruster_gl.config.flame import NO_TINT, FlameStyle
from thruster_gl.config.layout import FACING_VECTORS
from thruster_gl.config.particle import ParticleStyle
from thruster_gl.config.trail import TrailStyle
from thruster_gl.config.validators import IntegerValidator
from thruster_gl.core.datatypes import BoolLike, ColorLike, HasPosition, OneOrMany, Point, Scalar, Vec2Like
from thruster_gl.core.validation import (
    create_rng,
    make_value_error,
    validate_choice,
    validate_number,
    validate_positive,
    validate_time_steps,
    validate_vec2,
)
from thruster_gl.limits import MAX_FLICKER_SCALE, MAX_MAGNITUDE
from thruster_gl.simulation.burst_pool import CIRCLE, BurstArguments
from thruster_gl.simulation.environment import CollisionPlane
from thruster_gl.simulation.particle_pool import ParticlePool
from thruster_gl.simulation.simulation import Simulation

# The arguments of `burst` that may be arrays, of which `emit` has the first five. Each has its default and
# the stored value of that, which needs no validation.
_EFFECT_ARGUMENTS: tuple[tuple[Property, object, object], ...] = (
    (PROPERTIES["position"], (0, 0), 0j),
    (PROPERTIES["radius"], 0, 0.0),
    (PROPERTIES["velocity"], (0, 0), 0j),
    (VectorProperty[Vec2Like]("", name="direction"), None, 0j),
    (PROPERTIES["color"], None, NO_TINT),
    (VectorProperty[Vec2Like]("", name="offset"), (0, 0), 0j),
    (NumberProperty[Scalar]("", minimum=0, name="delay"), 0.0, 0.0),
)
_validate_count = IntegerValidator(0, MAX_MAGNITUDE)


class Fleet:
    """A collection of flames, particles, trails, bursts and beams that are updated and drawn together."""

    __slots__ = ("__weakref__", "_environment", "_simulation")

    def __init__(
        self,
        seed: int | None = None,
        unit: float = 1.0,
        *,
        flicker_scale: float = 1.0,
        pixel_size: float | None = None,
    ) -> None:
        """Create an empty fleet.

        Args:
            seed: The random seed. The same seed and the same calls give the same frames. None is a random
                seed.
            unit: The size of one pixel of art in world units, such as `1 / 32` for a world measured in
                32-pixel tiles. It scales the sparks of `CLASSIC`, and the drift of trails.
            flicker_scale: A comfort setting that multiplies flicker, turbulence and flashes, from 0 to 4.
            pixel_size: The cell size of a pixel-art grid in world units, or None for smooth effects.
        """
        self._simulation = Simulation(create_rng(seed))
        self._environment = self._simulation.environment
        self.unit = unit
        self.flicker_scale = flicker_scale
        self.pixel_size = pixel_size

    def add(
        self,
        position: Vec2Like = (0, 0),
        heading: Scalar = 0.0,
        velocity: Vec2Like = (0, 0),
        radius: Scalar = 16,
        shield_radius: Scalar | None = None,
        heat: Scalar = 0,
        ideal_heat: Scalar = 60,
        rarity: ColorLike = "common",
        color: ColorLike | None = None,
        thrusting: BoolLike = True,
        throttle: Scalar = 1.0,
        phase: Scalar | None = None,
        style: FlameStyle | str | None = styles.CLASSIC,
        trail: TrailStyle | str | None = None,
        visible: BoolLike | None = None,
        *,
        length: Scalar | None = None,
        particles: ParticleStyle | str | None = None,
    ) -> Thruster:
        """Add one thruster, whose position and heading the game sets.

        Args:
            position: The center of the flame's base, in world units with y up.
            heading: The direction of the ship's nose, in radians counterclockwise from +x.
            velocity: The ship's velocity in world units per second, part of which the sparks inherit.
            radius: The ship's radius, in world units.
            shield_radius: The size that the style's length and width multiply. None selects 3 times `radius`.
            heat: Controls the color, length and width, from 0 to 100.
            ideal_heat: The heat at which the flame is longest.
            rarity: The tint of a cold flame: "common", "uncommon", "rare", "epic" or a color.
            color: A team color that replaces the outer color, or None.
            thrusting: Whether the engine is on.
            throttle: Multiplies the length and the spark rate, from 0 to 2.
            phase: The time offset of the flicker, in seconds. None selects a random one.
            style: A `FlameStyle`, a preset's name, or None for a trail with no flame and no sparks.
            trail: A `TrailStyle`, a preset's name, or None for no trail.
            visible: False hides the flame, its sparks and new parts of its trail.
            length: The flame's length in world units, at throttle 1 and the ideal heat. It overrides
                `shield_radius`.
            particles: A `ParticleStyle` or a preset's name, for particles that leave the nozzle, or None.

        Returns:
            A handle with one attribute per argument.
        """
        arguments = locals()  # each property is a parameter
        values = {name: prop.encode(arguments[name]) for name, prop in PROPERTIES.items()}
        row = self._simulation.add_thrusters(None, values)
        return Thruster(self._simulation, row, self._simulation.allocator.last_generation)

    def add_many(
        self,
        position: OneOrMany[Vec2Like] = (0, 0),
        heading: OneOrMany[Scalar] = 0.0,
        **fields: Unpack[GroupOptions],
    ) -> ThrusterGroup:
        """Add many thrusters. Each argument is one value for all, or a sequence with one value per thruster.

        Args:
            position: The centers of the flames' bases in world units, usually as an array of shape (n, 2).
            heading: The directions of the ships' noses, in radians counterclockwise from +x.
            **fields: Any other argument of `add`.

        Returns:
            A handle that reads and writes the attributes of all the thrusters as arrays.
        """
        check_keywords(fields, PROPERTIES)
        arguments = {"position": position, "heading": heading, **fields}
        batch_sizes = (PROPERTIES[name].get_batch_size(value) for name, value in arguments.items())
        count = next((size for size in batch_sizes if size is not None), None)
        if count is None:
            raise make_value_error(
                "position", "an (n, 2) array, unless another argument is an array", position
            )
        self._simulation.check_thruster_count(count)
        values = DEFAULT_STORED_VALUES | {
            name: PROPERTIES[name].encode_batch(value, count) for name, value in arguments.items()
        }
        rows = self._simulation.add_thrusters(count, values)
        return ThrusterGroup(self._simulation, rows, self._simulation.allocator.last_generation)

    def burst(
        self,
        position: OneOrMany[Vec2Like] | HasPosition,
        radius: OneOrMany[Scalar] | None = None,
        style: BurstStyle | str = bursts.EXPLOSION,
        velocity: OneOrMany[Vec2Like] = (0, 0),
        direction: OneOrMany[Vec2Like] | None = None,
        color: OneOrMany[ColorLike | None] = None,
        *,
        offset: OneOrMany[Vec2Like] = (0, 0),
        delay: OneOrMany[Scalar] = 0.0,
        facing: str = "up",
    ) -> None:
        """Start an explosion, an impact, a shield ripple or a muzzle flash. It ends by itself.

        Args:
            position: A point, or a sprite, which is held by a weak reference. An array of shape (n, 2) starts
                n bursts, and the other numeric arguments may then be arrays too.
            radius: The radius of the fireball or the shield, in world units. None derives it from the
                sprite's size, fits a shield to the sprite as an ellipse, and is 40 for a point.
            style: A `BurstStyle` or a preset's name.
            velocity: The velocity of the whole burst, in world units per second. A burst that follows its
                sprite ignores it.
            direction: An (x, y) vector of any length, in world space: the direction of the sparks, or the
                side of a shield that was hit. None or (0, 0) means all directions.
            color: A color whose shades replace the style's colors, or None.
            offset: The position on the sprite, in texture pixels from the center of the unrotated texture,
                with y up. For a point, it is in world units.
            delay: The time until the burst starts, in seconds. It starts where its sprite is then, or where
                the sprite died.
            facing: The direction of the nose in the sprite's texture: "up", "right", "down" or "left". A
                style with `points_forward`, such as "muzzle", uses it if `direction` is None.
        """
        point = getattr(position, "position", position)
        count = PROPERTIES["position"].get_batch_size(point)
        style = BurstStyle.resolve("style", style)
        spawner = self._simulation.bursts
        spawner.check_limits(1 if count is None else count, style)
        source = cast("HasPosition", position) if count is None and point is not position else None
        center, semi_axes = 0j, CIRCLE
        if radius is None:
            center, radius, semi_axes = spawner.fit_to_source(source, style)
        arguments = (point, radius, velocity, direction, color, offset, delay)
        origin, *values, local_offset, start_delay = _encode_arguments(arguments, count)
        local_offset = local_offset + (origin if source is None else center)
        values += validate_choice("facing", facing, FACING_VECTORS), semi_axes
        spawner.add_bursts(count, source, style, BurstArguments(local_offset, *values), start_delay)

    def emit(
        self,
        position: OneOrMany[Vec2Like] | HasPosition,
        style: ParticleStyle | str,
        count: int | None = None,
        radius: OneOrMany[Scalar] | None = None,
        direction: OneOrMany[Vec2Like] | None = None,
        velocity: OneOrMany[Vec2Like] = (0, 0),
        color: OneOrMany[ColorLike | None] = None,
    ) -> None:
        """Emit particles once.

        Args:
            position: A point, a sprite, or an array of shape (n, 2). With an array, the arguments after
                `count` may be arrays too.
            style: A `ParticleStyle` or a preset's name.
            count: The number of particles per point. None selects the style's `count`.
            radius: Multiplies the style's sizes and speeds, in world units. None derives it from the sprite's
                size, and is 40 for a point.
            direction: The axis of the style's `spread`, as an (x, y) vector of any length. None or (0, 0)
                means all directions.
            velocity: Added to each particle's initial velocity, in world units per second.
            color: A color whose shades replace the style's colors, or None.
        """
        simulation = self._simulation
        point = getattr(position, "position", position)
        point_count = PROPERTIES["position"].get_batch_size(point)
        style = ParticleStyle.resolve("style", style)
        count = style.count if count is None else _validate_count("count", count)
        if radius is None:
            source = cast("HasPosition", position) if point_count is None and point is not position else None
            _, radius, _ = simulation.bursts.fit_to_source(source, bursts.EXPLOSION)
        arguments = (point, radius, velocity, direction, color)
        center, scale, added_velocity, axis, tint = _encode_arguments(arguments, point_count)
        simulation.particle_emitter.check_emission(style, count * (1 if point_count is None else point_count))
        simulation.particle_pools[style.layer].emit(style, count, center, scale, axis, added_velocity, tint)

    def add_beam(
        self,
        source: PositionLike,
        target: PositionLike,
        style: BeamStyle | str = beams.LASER,
        width: Scalar = 8,
        offset: Vec2Like | None = None,
        target_offset: Vec2Like | None = None,
        color: ColorLike | None = None,
        duration: Scalar | None = None,
    ) -> Beam:
        """Add a beam. It follows its sprites, and ends when either is killed or discarded.

        Args:
            source: A point, or a sprite, which is held by a weak reference.
            target: A point or a sprite. The beam ends where it enters the sprite's shield or hit box.
            style: A `BeamStyle` or a preset's name.
            width: The width without the glow, in world units. Flares, sparks and light scale with it.
            offset: The start on the source, in texture pixels from the center of the unrotated texture, with
                y up. None is the center of the visible pixels. For a point, it is in world units.
            target_offset: The position on the target that the beam aims at, in the same units.
            color: A color that replaces the style's colors, or None.
            duration: The game time in seconds until the beam has faded out and is removed, or None.

        Returns:
            A handle to the new beam.
        """
        seconds = math.inf if duration is None else validate_number("duration", duration, 0)
        offsets = {
            "source": None if offset is None else complex(*validate_vec2("offset", offset)),
            "target": None
            if target_offset is None
            else complex(*validate_vec2("target_offset", target_offset)),
        }
        pool = self._simulation.beams
        beam = Beam(pool, pool.add_beam(BeamStyle.resolve("style", style), offsets, seconds))
        try:
            beam.source, beam.target, beam.width, beam.color = source, target, width, color
        except BaseException:
            beam.remove()
            raise
        return beam

    def update(self, dt: float, wall_dt: float | None = None) -> None:
        """Advance the simulation.

        Args:
            dt: The elapsed game time, in seconds.
            wall_dt: The elapsed real time, in seconds. If it is given, particles, trails and bursts age by
                it, and so keep their speed during slow motion.
        """
        self._simulation.update(*validate_time_steps(dt, wall_dt))

    def shift(self, offset: Vec2Like) -> None:
        """Move all existing particles, trails, bursts and the points of beams, but no thrusters.

        Call it once when the game moves its origin, or in every frame if the world scrolls past fixed ships.

        Args:
            offset: The (x, y) displacement, in world units.
        """
        self._simulation.shift_effects(complex(*validate_vec2("offset", offset)))

    def reset(self) -> None:
        """Remove all effects except the thrusters, and the beams without a `duration`. `time` is kept."""
        self._simulation.reset_effects()

    def clear(self) -> None:
        """Remove all thrusters and all other effects."""
        self._simulation.remove_thrusters(self._simulation.thrusters.generation.nonzero()[0])
        self._simulation.beams.remove_beams(range(self._simulation.beams.row_count))
        self.reset()
        self._simulation.reclaim_storage()

    def __len__(self) -> int:
        """Return the number of thrusters."""
        self._simulation.remove_orphaned_thrusters()
        return self._simulation.allocator.live_count

    @property
    def time(self) -> float:
        """The total game time passed to `update`, in seconds."""
        return self._environment.time

    @property
    def sparks(self) -> LiveSparks:
        """The live sparks, to count with `len` or to read as arrays."""
        return LiveSparks(self._simulation)

    @property
    def particle_count(self) -> int:
        """The number of live particles of every kind, sparks included."""
        self._simulation.flush()
        pools = [kind for kind in self._simulation.kinds if isinstance(kind, ParticlePool)]
        return sum(len(pool.get_live_rows()) for pool in pools)

    @property
    def unit(self) -> float:
        """World units per art pixel. It scales the sparks of `CLASSIC`, and trail drift."""
        return self._environment.unit

    @unit.setter
    def unit(self, unit: float) -> None:
        self._environment.unit = validate_positive("unit", unit)
        self._simulation.dirty_rows.mark_all()

    @property
    def flicker_scale(self) -> float:
        """A comfort setting that multiplies flicker, turbulence and flashes, from 0 to 4. 0 disables them."""
        return self._environment.flicker_scale

    @flicker_scale.setter
    def flicker_scale(self, scale: float) -> None:
        self._environment.flicker_scale = validate_number("flicker_scale", scale, 0, MAX_FLICKER_SCALE)
        self._simulation.dirty_rows.mark_all()

    pixel_size = Setting[float | None, float | None](
        "_environment.pixel_size", validate_positive, optional=True
    )
    """The cell size in world units of a pixel-art grid with a corner at the origin, or None."""

    @property
    def gravity(self) -> Point:
        """The acceleration of particles and trails, in world units per second squared; (0, 0) by default."""
        return _to_point(self._environment.gravity)

    @gravity.setter
    def gravity(self, acceleration: Vec2Like) -> None:
        self._environment.gravity = complex(*validate_vec2("gravity", acceleration))

    @property
    def wind_velocity(self) -> Point:
        """The velocity of the air in world units per second. It carries particles, trails and fireballs."""
        return _to_point(self._environment.wind_velocity)

    @wind_velocity.setter
    def wind_velocity(self, velocity: Vec2Like) -> None:
        self._environment.wind_velocity = complex(*validate_vec2("wind_velocity", velocity))

    @property
    def collision_plane(self) -> tuple[Point, Point] | None:
        """The ground as (point, normal), or None. It deflects effects, and nothing is drawn below it.

        The normal points away from the ground. It may have any length, and reads back as a unit vector.
        """
        plane = self._environment.collision_plane
        return None if plane is None else (_to_point(plane.point), _to_point(plane.normal))

    @collision_plane.setter
    def collision_plane(self, plane: Sequence[Vec2Like] | None) -> None:
        self._environment.collision_plane = None if plane is None else _validate_plane(plane)


def _encode_arguments(arguments: tuple[object, ...], count: int | None) -> list[Any]:
    """Validate the first of `_EFFECT_ARGUMENTS` for `count` points or for one, and normalize `direction`."""
    values: list[Any] = [
        stored if value is default else prop.encode_batch(value, count)
        for (prop, default, stored), value in zip(_EFFECT_ARGUMENTS, arguments, strict=False)
    ]
    values[3] = values[3] / (abs(values[3]) + (values[3] == 0))
    return values


def _to_point(vector: complex) -> Point:
    return Point(vector.real, vector.imag)


def _validate_plane(plane: Sequence[Vec2Like]) -> CollisionPlane:
    try:
        point, normal = plane
    except TypeError, ValueError:
        raise make_value_error("collision_plane", "a pair (point, normal) or None", plane) from None
    position = complex(*validate_vec2("the point of collision_plane", point))
    direction = complex(*validate_vec2("the normal of collision_plane", normal))
    if not direction:
        raise make_value_error("the normal of collision_plane", "a nonzero vector", normal)
    return CollisionPlane(position, direction / abs(direction))


def prepare_for_render(fleet: Fleet) -> Simulation:
    """Validate the argument `fleet`, apply its pending writes, and return its simulation."""
    if not isinstance(fleet, Fleet):
        raise make_value_error("fleet", "a Fleet", fleet)
    simulation = fleet._simulation  # noqa: SLF001
    simulation.remove_orphaned_thrusters()
    simulation.flush()
    return simulation
