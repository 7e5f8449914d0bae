"""The battle's ships and projectiles. They are plain Arcade sprites that do not use thruster_gl."""

import math
from typing import ClassVar, NamedTuple

import arcade
from arcade import Vec2
from arcade.types import RGB

from thruster_gl.app.demo.battle.assets import (
    create_capital_ship_texture,
    create_missile_texture,
    load_kenney_texture,
)

_STEERING_GAIN = 4  # Degrees per second for each degree of bearing.
_TURN_RESPONSE_RATE = 8  # Per second.
_SPEED_RESPONSE_RATE = 2  # Per second.


class Team(NamedTuple):
    """The name and appearance of one side."""

    name: str
    color: RGB[int]
    ship_texture_name: str
    bolt_texture_name: str


BLUE_TEAM = Team("blue", (54, 187, 245), "playerShip1_blue", "laserBlue01")
RED_TEAM = Team("red", (255, 96, 48), "playerShip3_orange", "laserRed01")


class Entity(arcade.Sprite):
    """A sprite that moves in the direction that it faces.

    Attributes:
        speed: World units per second.
        turn_rate: Degrees per second, clockwise.
        age: Seconds since it was created.
    """

    max_speed: ClassVar[float]
    max_turn_rate: ClassVar[float] = 0

    def __init__(self, texture: arcade.Texture, scale: float, team: Team, center: Vec2, angle: float) -> None:
        super().__init__(texture, scale, *center, angle)
        self.team = team
        self.speed = self.max_speed
        self.turn_rate = 0.0
        self.age = 0.0

    @property
    def center(self) -> Vec2:
        """The position, as a vector."""
        return Vec2(*self.position)

    @property
    def forward_vector(self) -> Vec2:
        """The unit vector in the direction that it faces."""
        return Vec2(math.sin(self.radians), math.cos(self.radians))

    @property
    def linear_velocity(self) -> Vec2:
        """The velocity in world units per second."""
        return self.forward_vector * self.speed

    def get_relative_bearing(self, direction: Vec2) -> float:
        """Return the clockwise angle from `forward_vector` to `direction`, from -180 to 180 degrees."""
        return math.remainder(math.degrees(math.atan2(*direction)) - self.angle, 360)

    def steer(self, direction: Vec2, speed_fraction: float, dt: float) -> None:
        """Turn smoothly toward `direction`, and accelerate toward `speed_fraction` of `max_speed`."""
        target_turn_rate = _STEERING_GAIN * self.get_relative_bearing(direction)
        target_turn_rate = min(max(target_turn_rate, -self.max_turn_rate), self.max_turn_rate)
        self.turn_rate += (target_turn_rate - self.turn_rate) * -math.expm1(-_TURN_RESPONSE_RATE * dt)
        self.speed += (speed_fraction * self.max_speed - self.speed) * -math.expm1(-_SPEED_RESPONSE_RATE * dt)

    def integrate_motion(self, dt: float) -> None:
        """Advance the age, the angle and the position by `dt` seconds."""
        self.age += dt
        self.angle += self.turn_rate * dt
        self.position = self.center + self.linear_velocity * dt


class Ship(Entity):
    """A fighter with a shield, a gun and missiles.

    Attributes:
        shield: The shield's remaining hit points.
        hull: The hull's remaining hit points.
        gun_ready_age: The `age` after which the gun can fire.
        missiles_ready_age: The `age` after which missiles can be launched.
    """

    max_speed = 330
    max_turn_rate = 115
    MAX_SHIELD = 4
    MAX_HULL = 3

    def __init__(self, team: Team, center: Vec2, angle: float, missiles_ready_age: float) -> None:
        super().__init__(load_kenney_texture(team.ship_texture_name), 0.66, team, center, angle)
        self.shield = self.MAX_SHIELD
        self.hull = self.MAX_HULL
        self.gun_ready_age = 0.0
        self.missiles_ready_age = missiles_ready_age

    def is_hit_at(self, point: Vec2) -> bool:
        """Return whether `point` is in the ellipse of the shield or, once that has no charge, of the hull."""
        semi_axes = Vec2(*self.size) * (0.7 if self.shield > 0 else 0.45)
        return ((point - self.center).rotate(self.radians) / semi_axes).length() < 1


class CapitalShip(Ship):
    """A large, slow ship with beams that deal `damage` hit points in each shot.

    Attributes:
        destruction_age: The `age` at which it breaks apart. It is infinite while the hull has hit points.
    """

    max_turn_rate = 12
    MAX_SHIELD = 8
    MAX_HULL = 10
    damage = 1

    def __init__(self, team: Team, center: Vec2, angle: float) -> None:
        super().__init__(team, center, angle, missiles_ready_age=math.inf)
        self.texture = create_capital_ship_texture(team.color)
        self.scale = 1
        self.destruction_age = math.inf


class Projectile(Entity):
    """An entity that deals `damage` hit points, and expires after `lifetime` seconds."""

    damage: ClassVar[int]
    lifetime: ClassVar[float]


class Bolt(Projectile):
    """A laser shot that leaves the nose of `ship` and flies straight."""

    max_speed = 1100
    damage = 1
    lifetime = 0.7

    def __init__(self, ship: Ship) -> None:
        muzzle = ship.center + ship.forward_vector * ship.height / 2
        super().__init__(load_kenney_texture(ship.team.bolt_texture_name), 0.7, ship.team, muzzle, ship.angle)


class Missile(Projectile):
    """A homing missile that leaves `ship` at `launch_angle` degrees clockwise from its nose."""

    max_speed = 520
    max_turn_rate = 190
    damage = 2
    lifetime = 3.0

    def __init__(self, ship: Ship, launch_angle: float) -> None:
        texture = create_missile_texture(ship.team.color)
        super().__init__(texture, 0.9, ship.team, ship.center, ship.angle + launch_angle)
        self.speed = ship.speed
