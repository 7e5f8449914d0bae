"""The battle's flames, trails, weapons, explosions and screen shake."""

from dataclasses import replace

from thruster_gl import bursts, shakes, styles, trails
from thruster_gl.app.demo.battle.entities import BLUE_TEAM, Bolt, CapitalShip, Missile, Ship
from thruster_gl.app.demo.battle.gameplay import CAPITAL_DEATH_DURATION, Battle, HitEvent, HitResult
from thruster_gl.app.demo.scene import StyleOverrides
from thruster_gl.arcade import ShakeCamera, ThrusterList

_SHIP_TRAIL = replace(trails.GLOW, seconds=1.1, width=(0.6, 0.1))
_MISSILE_TRAIL = replace(trails.SMOKE, seconds=1.5)
_MISSILE_EXPLOSION = replace(bursts.EXPLOSION, seconds=0.65, sparks=20)
_SHIP_EXPLOSION = replace(bursts.EXPLOSION, seconds=1.4, sparks=90)
_SHAKE_FALLOFF_RADIUS = 1500  # World units from the center of the view.

# Offsets on the capital ship, in texture pixels.
_CAPITAL_NOZZLES = ((-40, -138), (0, -144), (40, -138))
_CAPITAL_TURRETS = ((0, 44), (0, -6))
_CAPITAL_BLASTS = ((30, -80), (-20, 70), (-50, -40), (15, 110), (45, 0), (-30, -115), (0, 20))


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
        if isinstance(ship, CapitalShip):
            for offset in _CAPITAL_NOZZLES:
                self.flames.attach(ship, offset=offset, radius=15, length=130, heat=55, style=styles.ROCKET)
        elif ship.team is BLUE_TEAM:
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
        source, ship, result = event
        if isinstance(source, Missile):
            velocity = ship.linear_velocity * 0.8 if ship else source.linear_velocity * 0.1
            self.flames.burst(source, 20, _MISSILE_EXPLOSION, velocity)
        if ship is None:
            return
        if isinstance(source, CapitalShip) and source is not ship:
            for offset in _CAPITAL_TURRETS:
                self.flames.add_beam(
                    source, ship if ship.hull > 0 else ship.position, offset=offset, duration=0.6
                )
        hit_direction = source.center - ship.center
        match result:
            case HitResult.SHIELD_HIT:
                self.flames.burst(ship, style=bursts.SHIELD, direction=hit_direction, color=ship.team.color)
                self._shake_camera(shakes.shield_hit(source.damage / ship.MAX_SHIELD), ship)
            case HitResult.HULL_HIT:
                if isinstance(source, Bolt):
                    self.flames.burst(source, 24, bursts.IMPACT, ship.linear_velocity, hit_direction)
                self.flames.flash(ship)
                self._shake_camera(shakes.hull_hit(source.damage / ship.MAX_HULL), ship)
            case HitResult.CRITICAL_HIT:
                self._start_capital_death(ship)
            case HitResult.KILL:
                self._destroy_ship(ship)
                self._shake_camera(shakes.hull_hit(1), ship)
            case HitResult.LAST_KILL:
                self._destroy_ship(ship)
                self._camera.shake(*shakes.BOSS_DEATH, frequency=14, roll=1.5)
                self._camera.zoom_pulse(1.12, 1.2, "ease_in_out")

    def update(self, dt: float) -> None:
        """Advance by `dt` seconds of game time, so that a hit-stop freezes every effect.

        Call it after the sprites have moved.
        """
        for ship in self._battle.ships:
            for engine in self.flames.thrusters_of(ship):
                engine.throttle = 0.7 + 0.5 * ship.speed / ship.max_speed
        self.flames.update(dt)

    def _start_capital_death(self, ship: Ship) -> None:
        """Stop the engines, set the hull on fire, and schedule the blasts before the final explosion."""
        self.flames.detach(ship)
        for offset in _CAPITAL_BLASTS[:3]:
            self.flames.attach(ship, offset=offset, radius=22, style=None, particles="fire")
        for index, offset in enumerate(_CAPITAL_BLASTS):
            delay = CAPITAL_DEATH_DURATION * index / len(_CAPITAL_BLASTS)
            self.flames.burst(ship, 30, _MISSILE_EXPLOSION, offset=offset, delay=delay)
        self._camera.shake(7, CAPITAL_DEATH_DURATION, frequency=18)

    def _destroy_ship(self, ship: Ship) -> None:
        velocity = ship.linear_velocity * 0.3
        self.flames.shatter(ship, fragment_count=round(ship.height / 12) + 4, velocity=velocity)
        self.flames.burst(ship, 30 + ship.height / 4, self._overrides.burst or _SHIP_EXPLOSION, velocity)

    def _shake_camera(self, shake: shakes.Shake, ship: Ship) -> None:
        self._camera.shake(*shake, frequency=18, at=ship.position, reach=_SHAKE_FALLOFF_RADIUS)
