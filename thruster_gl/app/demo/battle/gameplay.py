"""The battle's game logic: spawning, steering behaviors, weapons and damage. It does not use thruster_gl."""

import random
from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from arcade import SpriteList, Vec2

from thruster_gl.app.demo.battle.entities import (
    BLUE_TEAM,
    RED_TEAM,
    Bolt,
    CapitalShip,
    Entity,
    Missile,
    Projectile,
    Ship,
    Team,
)

TEAM_SIZES = {BLUE_TEAM: 4, RED_TEAM: 3}  # The red team's count includes its capital ship.
CAPITAL_DEATH_DURATION = 1.7  # Seconds from the loss of its hull to its final explosion.

# Distances are in world units, angles in degrees and times in seconds.
_FORMATION_OFFSETS = ((0, 0), (20, 190), (20, -190), (240, 90))  # Behind the leader, and along y.
_ARENA_HALF_SIZE = Vec2(300, 110)  # Ships outside this ellipse turn back.
_SEPARATION_MARGIN = 60
_SEPARATION_LOOKAHEAD_TIME = 0.7
_MAX_PURSUIT_BEARING = 50
_GUN_RANGE = 520
_MAX_GUN_BEARING = 9
_GUN_COOLDOWN = 0.4
_MISSILE_COOLDOWN_RANGE = (2.6, 3.8)
_MISSILE_LAUNCH_ANGLE = 60
_MISSILE_HOMING_DELAY = 0.25
_BEAM_RANGE = 650
_BEAM_COOLDOWN = 0.85


class HitResult(Enum):
    """What a hit did to a ship. `CRITICAL_HIT` dooms a capital ship, and `LAST_KILL` ends the round."""

    SHIELD_HIT = auto()
    HULL_HIT = auto()
    CRITICAL_HIT = auto()
    KILL = auto()
    LAST_KILL = auto()


class HitEvent(NamedTuple):
    """A hit on `ship` by a projectile or a capital ship. For an expired projectile, the rest is None."""

    source: Projectile | CapitalShip
    ship: Ship | None = None
    result: HitResult | None = None


class Battle:
    """Two teams of computer-controlled ships. The same `seed` and time steps give the same battle."""

    def __init__(self, seed: int) -> None:
        self.ships: SpriteList[Ship] = SpriteList()
        self.missiles: SpriteList[Missile] = SpriteList()
        self.bolts: SpriteList[Bolt] = SpriteList()
        self.capital_ship: CapitalShip | None = None
        self._rng = random.Random(seed)

    @property
    def is_round_over(self) -> bool:
        """Whether the blue team has no ships left, or the red team has lost its capital ship."""
        return not (self.get_team_ships(BLUE_TEAM) and self.capital_ship)

    def get_team_ships(self, team: Team) -> list[Ship]:
        """Return the living ships of `team`."""
        return [ship for ship in self.ships if ship.team is team]

    def start_round(self, spawn_distance: float) -> list[Ship]:
        """Repair the surviving ships and fill both teams.

        Args:
            spawn_distance: How far to the left or right of the origin a team's leader spawns.

        Returns:
            The new ships.
        """
        for ship in self.ships:
            ship.shield = ship.MAX_SHIELD
            ship.hull = ship.MAX_HULL
        new_ships: list[Ship] = []
        for team, x_sign in ((BLUE_TEAM, -1), (RED_TEAM, 1)):
            missing_count = TEAM_SIZES[team] - len(self.get_team_ships(team))
            for distance_behind_leader, y_offset in _FORMATION_OFFSETS[:missing_count]:
                center = Vec2(x_sign * (spawn_distance + distance_behind_leader), y_offset + 40 * x_sign)
                if team is RED_TEAM and not self.capital_ship:
                    self.capital_ship = CapitalShip(team, center, -80)
                    new_ships.append(self.capital_ship)
                else:
                    new_ships.append(Ship(team, center, -90 * x_sign, self._rng.uniform(0.1, 2.2)))
        self.ships.extend(new_ships)
        return new_ships

    def launch_missiles(self, ship: Ship) -> None:
        """Launch one missile to each side of `ship`, and restart its cooldown."""
        ship.missiles_ready_age = ship.age + self._rng.uniform(*_MISSILE_COOLDOWN_RANGE)
        for sign in (-1, 1):
            self.missiles.append(Missile(ship, sign * _MISSILE_LAUNCH_ANGLE * self._rng.uniform(0.6, 1.2)))

    def update(self, dt: float) -> list[HitEvent]:
        """Advance by `dt` seconds, and return an event for each hit and each expired projectile."""
        events = list(self._update_capital_ship(self.capital_ship, dt)) if self.capital_ship else []
        for ship in self.ships:
            if ship is not self.capital_ship:
                self._update_ship_ai(ship, dt)
        for missile in self.missiles:
            if missile.age > _MISSILE_HOMING_DELAY and (enemy := self._find_nearest_enemy(missile)):
                missile.steer(enemy.center - missile.center, 1, dt)
        for entity in (*self.ships, *self.missiles, *self.bolts):
            entity.integrate_motion(dt)
        return [*events, *self._resolve_hits()]

    def _update_capital_ship(self, ship: CapitalShip, dt: float) -> Iterator[HitEvent]:
        """Brake as the ship nears the arena, fire its beams, and destroy it if it is doomed."""
        speed_fraction = min(max(ship.center.length() / 600 - 0.5, 0.08), 1)
        ship.steer(ship.forward_vector + _get_containment_force(ship), speed_fraction, dt)
        target = self._find_nearest_enemy(ship)
        can_fire = ship.hull > 0 and ship.age > ship.gun_ready_age
        if can_fire and target and target.center.distance(ship.center) < _BEAM_RANGE:
            ship.gun_ready_age = ship.age + _BEAM_COOLDOWN
            yield HitEvent(ship, target, self._apply_damage(target, ship.damage))
        if ship.age > ship.destruction_age:
            ship.kill()
            self.capital_ship = None
            yield HitEvent(ship, ship, HitResult.LAST_KILL)

    def _update_ship_ai(self, ship: Ship, dt: float) -> None:
        """Steer `ship` by the sum of its steering behaviors, and fire the weapons that are ready."""
        direction = (
            ship.forward_vector * 0.3 + _get_containment_force(ship) + self._get_separation_force(ship)
        )
        if enemy := self._find_nearest_enemy(ship):
            bolt_travel_time = ship.center.distance(enemy.center) / Bolt.max_speed
            aim_vector = enemy.center + enemy.linear_velocity * bolt_travel_time - ship.center
            aim_error = abs(ship.get_relative_bearing(aim_vector))
            if aim_error < _MAX_PURSUIT_BEARING:  # otherwise only containment and separation steer
                direction += aim_vector.normalize()
            if (
                ship.age > ship.gun_ready_age
                and aim_vector.length() < _GUN_RANGE
                and aim_error < _MAX_GUN_BEARING
            ):
                ship.gun_ready_age = ship.age + _GUN_COOLDOWN
                self.bolts.append(Bolt(ship))
            if ship.age > ship.missiles_ready_age:
                self.launch_missiles(ship)
        speed_fraction = 1 - 0.35 * abs(ship.turn_rate) / ship.max_turn_rate
        ship.steer(direction, speed_fraction, dt)

    def _get_separation_force(self, ship: Ship) -> Vec2:
        """Return a steering force away from the ships that `ship` is about to pass too closely."""
        force = Vec2()
        for other_ship in self.ships:
            offset = ship.center - other_ship.center
            relative_velocity = other_ship.linear_velocity - ship.linear_velocity
            closest_approach_time = offset.dot(relative_velocity) / (relative_velocity.length_squared() or 1)
            offset -= relative_velocity * min(max(closest_approach_time, 0), _SEPARATION_LOOKAHEAD_TIME)
            min_distance = _SEPARATION_MARGIN + (ship.height + other_ship.height) / 2
            force += offset.normalize() * 5 * max(1 - offset.length() / min_distance, 0)
        return force

    def _find_nearest_enemy(self, entity: Entity) -> Ship | None:
        enemies = self.get_team_ships(RED_TEAM if entity.team is BLUE_TEAM else BLUE_TEAM)
        return min(
            enemies, key=lambda enemy: enemy.center.distance(entity.center) - enemy.height / 2, default=None
        )

    def _resolve_hits(self) -> Iterator[HitEvent]:
        """Remove the projectiles that hit or expired, apply their damage, and yield an event for each."""
        for projectile in (*self.missiles, *self.bolts):
            enemies = (ship for ship in self.ships if ship.team is not projectile.team)
            enemy = next((ship for ship in enemies if ship.is_hit_at(projectile.center)), None)
            if enemy and not self.is_round_over:
                projectile.kill()
                yield HitEvent(projectile, enemy, self._apply_damage(enemy, projectile.damage))
            elif projectile.age > projectile.lifetime:
                projectile.kill()
                yield HitEvent(projectile)

    def _apply_damage(self, ship: Ship, damage: int) -> HitResult:
        if ship.shield > 0:
            ship.shield -= damage
            return HitResult.SHIELD_HIT
        ship.hull -= damage
        if ship.hull > 0 or ship.hull + damage <= 0:  # The second case is a doomed capital ship.
            return HitResult.HULL_HIT
        if isinstance(ship, CapitalShip):
            ship.destruction_age = ship.age + CAPITAL_DEATH_DURATION
            return HitResult.CRITICAL_HIT
        ship.kill()
        return HitResult.LAST_KILL if self.is_round_over else HitResult.KILL


def _get_containment_force(ship: Ship) -> Vec2:
    """Return a steering force toward the arena, which is zero inside it."""
    normalized_position = ship.center / _ARENA_HALF_SIZE
    outward_normal = (normalized_position / _ARENA_HALF_SIZE).normalize()
    return -outward_normal * min(max(normalized_position.length() - 1, 0), 1.5)
