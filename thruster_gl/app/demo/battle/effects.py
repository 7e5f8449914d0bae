"""The battle's flames, trails, bursts and screen shake."""

from dataclasses import replace

from thruster_gl import bursts, shakes, styles, trails
from thruster_gl.app.demo.battle.entities import BLUE_TEAM, Missile, Ship
from thruster_gl.app.demo.battle.gameplay import Battle, HitEvent, HitResult
from thruster_gl.app.demo.scene import StyleOverrides
from thruster_gl.arcade import ShakeCamera, ThrusterList

_SHIP_TRAIL = replace(trails.GLOW, seconds=1.1, width=(0.6, 0.1))
_MISSILE_TRAIL = replace(trails.SMOKE, seconds=1.5)
_MISSILE_EXPLOSION = replace(bursts.EXPLOSION, seconds=0.65, sparks=20)
_SHIP_EXPLOSION = replace(bursts.EXPLOSION, seconds=1.4, sparks=90)
_SHAKE_FALLOFF_RADIUS = 1500  # World units from the center of the view.


class BattleEffects:
    """Creates the effects for the ships, missiles and hits of `battle`, and shakes `camera`."""

    def __init__(self, battle: Battle, camera: ShakeCamera) -> None:
        self._battle = battle
        self._camera = camera
        self._overrides = StyleOverrides()
        self.flames = ThrusterList(seed=1)

        # This one call also attaches a thruster to every missile that is added to the list later.
        self._missile_engines = self.flames.attach_all(
            battle.missiles, offset=(0, -12), radius=6, length=54, heat=45, style=styles.ROCKET
        )

    def add_ship(self, ship: Ship) -> None:
        """Attach engines to `ship`. They are removed automatically when the sprite is killed."""
        if ship.team is BLUE_TEAM:
            for x in (-17, 17):
                self.flames.attach(ship, offset=(x, -22), size=0.7, heat=20, trail=_SHIP_TRAIL)
        else:
            self.flames.attach(ship, offset=(0, -26), heat=55, style=styles.ROCKET, trail=_SHIP_TRAIL)
        self.apply_styles(self._overrides)

    def apply_styles(self, overrides: StyleOverrides) -> None:
        """Use `overrides` for the blue team's flames, the missiles' trails and the ships' explosions."""
        self._overrides = overrides
        self._missile_engines.trail = overrides.trail or _MISSILE_TRAIL
        for ship in self._battle.get_team_ships(BLUE_TEAM):
            for engine in self.flames.thrusters_of(ship):
                engine.style = overrides.flame or styles.ION

    def on_hit(self, event: HitEvent) -> None:
        """Start the bursts and the screen shake for `event`."""
        projectile, ship, result = event
        if isinstance(projectile, Missile):
            velocity = ship.linear_velocity * 0.8 if ship else projectile.linear_velocity * 0.1
            self.flames.burst(projectile, 20, _MISSILE_EXPLOSION, velocity)
        if ship is None:
            return
        hit_direction = projectile.center - ship.center
        explosion_style = self._overrides.burst or _SHIP_EXPLOSION
        match result:
            case HitResult.SHIELD_HIT:
                self.flames.burst(
                    ship, ship.SHIELD_RADIUS, bursts.SHIELD, direction=hit_direction, color=ship.team.color
                )
                self._shake_camera(shakes.shield_hit(projectile.damage / ship.MAX_SHIELD), ship)
            case HitResult.HULL_HIT:
                self.flames.burst(projectile, 24, bursts.IMPACT, ship.linear_velocity, hit_direction)
                self._shake_camera(shakes.hull_hit(projectile.damage / ship.MAX_HULL), ship)
            case HitResult.KILL:
                self.flames.burst(ship, 52, explosion_style, ship.linear_velocity * 0.3)
                self._shake_camera(shakes.hull_hit(1), ship)
            case HitResult.LAST_KILL:
                self.flames.burst(ship, 80, explosion_style, ship.linear_velocity * 0.15)
                self._camera.shake(*shakes.BOSS_DEATH, frequency=14, roll=1.5)
                self._camera.zoom_pulse(1.12, 1.2, "ease_in_out")

    def update(self, dt: float) -> None:
        """Advance by `dt` seconds of game time, so that a hit-stop freezes every effect.

        Call it after the sprites have moved.
        """
        for ship in self._battle.ships:
            for engine in self.flames.thrusters_of(ship):
                engine.throttle = 1.2 * ship.speed / ship.max_speed
        self.flames.update(dt)

    def _shake_camera(self, shake: shakes.Shake, ship: Ship) -> None:
        self._camera.shake(*shake, frequency=18, at=ship.position, reach=_SHAKE_FALLOFF_RADIUS)
