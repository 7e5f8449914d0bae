"""The battle scene: input, rounds, the camera and the hit-stop at the end of a round."""

from arcade import key

from thruster_gl.app.demo.battle.assets import Sky
from thruster_gl.app.demo.battle.effects import BattleEffects
from thruster_gl.app.demo.battle.entities import BLUE_TEAM, Ship
from thruster_gl.app.demo.battle.gameplay import TEAM_SIZES, Battle, HitResult
from thruster_gl.app.demo.hud import Gauge
from thruster_gl.app.demo.scene import Scene, StyleOverrides

# Seconds of real time.
HIT_STOP_DURATION = 0.3
SLOW_MOTION_DURATION = 1.6
NEXT_ROUND_DELAY = 2.4
_MAX_TIME_STEP = 1 / 45  # With a longer step, a bolt could pass through a hull.

_FIRST_SPAWN_DISTANCE = 520
_OFFSCREEN_SPAWN_DISTANCE = 1100


class BattleScene(Scene):
    """Runs rounds of a `Battle` without end.

    Attributes:
        time_since_last_kill: Seconds of real time since the round ended, or None during a round.
    """

    key_bindings = (
        ("N", "toggle night and day"),
        ("P", "toggle post effects"),
        ("Space", "launch blue missiles"),
    )

    def __init__(self, seed: int = 9) -> None:
        super().__init__()
        self.sky = Sky()
        self.battle = Battle(seed)
        self.effects = BattleEffects(self.battle, self.camera)
        self.time_since_last_kill: float | None = None
        self._has_post_effects = True
        self._start_round(_FIRST_SPAWN_DISTANCE)

    @property
    def time_scale(self) -> float:
        """Game seconds per real second: 0 during the hit-stop, and then rising to 1."""
        if self.time_since_last_kill is None:
            return 1.0
        if self.time_since_last_kill < HIT_STOP_DURATION:
            return 0.0
        progress = (self.time_since_last_kill - HIT_STOP_DURATION) / SLOW_MOTION_DURATION
        return min(0.25 + 0.75 * progress**2, 1.0)

    def apply_styles(self, overrides: StyleOverrides) -> None:
        """Pass `overrides` to the effects."""
        self.effects.apply_styles(overrides)

    def on_key_press(self, symbol: int) -> None:
        """Toggle a setting or launch missiles."""
        if symbol == key.N:
            self.sky.is_day = not self.sky.is_day
        elif symbol == key.P:
            self._has_post_effects = not self._has_post_effects
        elif symbol == key.SPACE:
            for ship in self.battle.get_team_ships(BLUE_TEAM):
                self.battle.launch_missiles(ship)

    def update(self, wall_dt: float, held_keys: set[int]) -> None:
        """Advance by `wall_dt` seconds of real time, in substeps."""
        substep_count = int(wall_dt / _MAX_TIME_STEP) + 1
        for _ in range(substep_count):
            self._update_substep(wall_dt / substep_count)
        self.sky.update(wall_dt)

    def get_gauges(self) -> list[Gauge]:
        """Return each team's ship count and the time scale."""
        gauges = []
        for team, size in TEAM_SIZES.items():
            ship_count = len(self.battle.get_team_ships(team))
            gauges.append(Gauge(team.name, str(ship_count), ship_count / size, team.color))
        return [*gauges, Gauge("time", f"x {self.time_scale:.1f}")]

    def draw_world(self) -> None:
        """Draw the sky, the sprites and the effects."""
        self.sky.draw(self.camera)
        self.effects.flames.draw(layer="back")
        for sprite_list in (self.battle.bolts, self.battle.missiles, self.battle.ships):
            sprite_list.draw()
        self.effects.flames.draw(layer="front")
        if self._has_post_effects:
            self.effects.flames.draw_post_effects()

    def _update_substep(self, wall_dt: float) -> None:
        dt = wall_dt * self.time_scale
        events = self.battle.update(dt)
        self.effects.update(dt)
        for event in events:
            self.effects.on_hit(event)
            if event.ship and event.result is HitResult.LAST_KILL:
                self._end_round(event.ship)

        if self.time_since_last_kill is None:
            self._update_zoom_range()
        elif self.time_since_last_kill < NEXT_ROUND_DELAY:
            self.time_since_last_kill += wall_dt
        else:
            self._start_round(_OFFSCREEN_SPAWN_DISTANCE)
        self.camera.update(wall_dt)  # Real time, so that the camera shakes and moves during the hit-stop.

    def _start_round(self, spawn_distance: float) -> None:
        self.time_since_last_kill = None
        for ship in self.battle.start_round(spawn_distance):
            self.effects.add_ship(ship)
        self.camera.target = self.battle.ships
        self.camera.follow_rate = 2.5

    def _end_round(self, destroyed_ship: Ship) -> None:
        self.time_since_last_kill = 0.0
        self.camera.target = destroyed_ship.position
        self.camera.follow_rate = 5

    def _update_zoom_range(self) -> None:
        """Set the camera's zoom range to suit the window's size."""
        max_zoom = min(self.window.width / 1100, self.window.height / 500)  # 0 in a minimized window.
        self.camera.fit = (max_zoom * 0.55, max_zoom) if max_zoom else None
