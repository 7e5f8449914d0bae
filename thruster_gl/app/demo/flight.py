"""The Classic scene: one ship under keyboard control, with heat, screen shake and zoom pulses."""

from dataclasses import replace

import arcade
from arcade import Vec2, key

from thruster_gl import bursts, shakes
from thruster_gl.app.demo.hud import Gauge
from thruster_gl.app.demo.scene import SHIP_TEXTURE, StarfieldScene, StyleOverrides, get_next_name
from thruster_gl.config.flame import RARITY_TINTS

HEAT_BAR_COLOR = (255, 170, 60)
OVERHEAT_BAR_COLOR = (255, 70, 50)
SHAKE_BAR_COLOR = (110, 190, 255)

_THRUST_KEYS = {key.UP, key.W}
_BRAKE_KEYS = {key.DOWN, key.S}
_LEFT_KEYS = {key.LEFT, key.A}
_RIGHT_KEYS = {key.RIGHT, key.D}
_BOOST_KEYS = {key.LSHIFT, key.RSHIFT}

_ACCELERATION = 330  # World units per second squared.
_TURN_RATE = 200  # Degrees per second.
_COASTING_DAMPING = 0.35  # The fraction of the speed that remains after one second.
_BRAKING_DAMPING = 0.002
_BOOST_THROTTLE = 1.6
_SLOW_MOTION_TIME_SCALE = 0.25

_HEATING_RATE = 18  # Heat per second.
_COOLING_RATE = 30
_OVERHEAT_THRESHOLD = 80
_OVERHEAT_SHAKE_AMPLITUDE = 6

_AUTOPILOT_HEAT = 60
_AUTOPILOT_TURN_INPUT = 0.07
_BURST_OFFSET = (260, 0)  # From the center of the view.
_BURST_RADIUS = 60
_BURST_REPEAT_DELAY = 0.4  # Seconds.
_WEAPON_RANGE = 300
_NOSE_OFFSET = (0, 38)
_SHIELD_BREAK = replace(bursts.SHIELD, sparks=90, spark_speed=(1, 5))

_SHAKES_BY_KEY = {
    key.KEY_1: ("shield hit", shakes.shield_hit(0.4)),
    key.KEY_2: ("shield break", shakes.SHIELD_BREAK),
    key.KEY_3: ("hull hit", shakes.hull_hit(0.4)),
    key.KEY_4: ("boss death", shakes.BOSS_DEATH),
    key.KEY_5: ("impact telegraph", shakes.impact_telegraph(6)),
    key.KEY_6: ("hard brake", shakes.hard_brake(8)),
    key.KEY_7: ("overheat", shakes.overheat(_OVERHEAT_SHAKE_AMPLITUDE, 1)),
    key.KEY_8: ("weapon fire", shakes.Shake(5, 0.14)),
    key.KEY_9: ("weapon hit", shakes.Shake(8, 0.22)),
}


class FlightScene(StarfieldScene):
    """A ship that the user or an autopilot flies, followed by the camera."""

    key_bindings = (
        ("Arrows", "thrust, turn, brake (or WASD)"),
        ("Shift", "boost"),
        *((chr(symbol), name) for symbol, (name, _) in _SHAKES_BY_KEY.items()),
        ("Z", "zoom pulse"),
        ("B", "burst"),
        ("P", "autopilot"),
        ("T", "slow motion"),
        ("R", "rarity"),
        ("F", "flame style"),
    )

    def __init__(self) -> None:
        super().__init__()
        self.ship = arcade.Sprite(SHIP_TEXTURE)
        self.ships.append(self.ship)
        self.engine = self.flames.attach(self.ship, offset=(0, -18), length=150)
        self.camera.target = self.ship
        self._velocity = Vec2()
        self._time_scale = 1.0
        self._active_shake_name = ""
        self.apply_styles(StyleOverrides())

    def apply_styles(self, overrides: StyleOverrides) -> None:
        """Apply `overrides`. Start the autopilot, so that the user can watch while editing a file."""
        super().apply_styles(overrides)
        self.engine.style = self.selected_style
        self.engine.trail = overrides.trail
        self.flames.reset()
        self._overrides = overrides
        self._is_autopilot_on = True
        self._next_burst_time = 0.0

    def on_key_press(self, symbol: int) -> None:
        """Start an effect or toggle a setting. P toggles the autopilot, and any other key stops it."""
        self._is_autopilot_on = symbol == key.P and not self._is_autopilot_on
        if symbol in _SHAKES_BY_KEY:
            name, shake = _SHAKES_BY_KEY[symbol]
            self._start_shake(name, shake)
            self._start_effect(name)
        elif symbol in _BRAKE_KEYS:
            self._start_shake("hard brake", shakes.hard_brake(self._velocity.length() / 40))
            self._start_effect("hard brake")
        elif symbol == key.Z:
            self.camera.zoom_pulse(1.3, 0.6, "ease_out")
        elif symbol == key.B:
            self._start_burst()
        elif symbol == key.T:
            self._time_scale = _SLOW_MOTION_TIME_SCALE if self._time_scale == 1 else 1.0
        elif symbol == key.R:
            self.engine.rarity = get_next_name(str(self.engine.rarity), list(RARITY_TINTS))
        elif symbol == key.F:
            self.select_next_style()
            self.engine.style = self.selected_style

    def update(self, wall_dt: float, held_keys: set[int]) -> None:
        """Move the ship, then update the effects and the camera."""
        dt = wall_dt * self._time_scale
        if self._is_autopilot_on:
            self._update_autopilot(dt)
        else:
            self._update_engine(dt, held_keys)
            turn_input = int(bool(held_keys & _RIGHT_KEYS)) - int(bool(held_keys & _LEFT_KEYS))
            self._move_ship(dt, turn_input, is_braking=bool(held_keys & _BRAKE_KEYS))
        self.flames.update(dt, wall_dt)
        self.camera.update(dt, wall_dt)

    def get_gauges(self) -> list[Gauge]:
        """Return the heat, the active shake and the current settings."""
        heat = self.engine.heat
        heat_color = OVERHEAT_BAR_COLOR if heat > _OVERHEAT_THRESHOLD else HEAT_BAR_COLOR
        magnitude = self.camera.shake_magnitude
        shake_text = f"{self._active_shake_name}  {magnitude:.1f}" if magnitude else "none"
        return [
            Gauge("heat", f"{heat:.0f}", heat / 100, heat_color),
            Gauge("shake", shake_text, magnitude / shakes.BOSS_DEATH.amp, SHAKE_BAR_COLOR),
            Gauge("style", self.style_name),
            Gauge("rarity", f"{self.engine.rarity} (tint at low heat)"),
            Gauge("time", f"x {self._time_scale:g}"),
        ]

    def _update_autopilot(self, dt: float) -> None:
        """Fly in a circle and repeat the burst. If only a burst is overridden, stop, to keep it in view."""
        overrides = self._overrides
        should_fly = bool(overrides.flame or overrides.trail or not overrides.burst)
        self.engine.thrusting = should_fly
        self.engine.throttle = 1
        self.engine.heat = _AUTOPILOT_HEAT
        self._move_ship(dt, _AUTOPILOT_TURN_INPUT if should_fly else 0, is_braking=not should_fly)
        if overrides.burst and self.flames.time >= self._next_burst_time:
            self._next_burst_time = self.flames.time + overrides.burst.seconds + _BURST_REPEAT_DELAY
            self._start_burst()

    def _update_engine(self, dt: float, held_keys: set[int]) -> None:
        """Set the throttle from `held_keys`, integrate the heat, and shake the camera while overheating."""
        engine = self.engine
        engine.thrusting = bool(held_keys & _THRUST_KEYS)
        engine.throttle = _BOOST_THROTTLE if held_keys & _BOOST_KEYS else 1.0
        heat_rate = _HEATING_RATE * engine.throttle if engine.thrusting else -_COOLING_RATE
        engine.heat = min(max(engine.heat + heat_rate * dt, 0), 100)
        if engine.heat > _OVERHEAT_THRESHOLD:
            excess_fraction = (engine.heat - _OVERHEAT_THRESHOLD) / (100 - _OVERHEAT_THRESHOLD)
            self._start_shake("overheat", shakes.overheat(_OVERHEAT_SHAKE_AMPLITUDE, excess_fraction))

    def _move_ship(self, dt: float, turn_input: float, is_braking: bool) -> None:
        """Integrate the ship's motion. `turn_input` is from -1 to 1, and positive is clockwise."""
        self.ship.angle += turn_input * _TURN_RATE * dt
        if self.engine.thrusting:
            acceleration = _ACCELERATION * self.engine.throttle
            self._velocity += Vec2.from_heading(self.engine.heading, acceleration * dt)
        self._velocity *= (_BRAKING_DAMPING if is_braking else _COASTING_DAMPING) ** dt
        self.ship.position += self._velocity * dt

    def _start_burst(self) -> None:
        style = self._overrides.burst or bursts.EXPLOSION
        direction = None if style.fireball else (1, 0)  # A burst with no fireball is a directional hit.
        position = Vec2(*self.camera.position) + _BURST_OFFSET
        self.flames.burst(position, _BURST_RADIUS, style, self._velocity, direction)

    def _start_effect(self, shake_name: str) -> None:
        """Start the effect that a game would show with the shake `shake_name`."""
        flames, ship = self.flames, self.ship
        forward = Vec2.from_heading(self.engine.heading)
        target = forward * _WEAPON_RANGE + ship.position
        match shake_name:
            case "shield hit":
                flames.burst(ship, style="shield", direction=forward.rotate(1))
            case "shield break":
                flames.burst(ship, style=_SHIELD_BREAK)
            case "hull hit":
                flames.burst(ship, style="impact", direction=forward.rotate(-1), offset=(32, 0))
                flames.flash(ship)
            case "boss death":
                flames.burst(target, 2 * _BURST_RADIUS, velocity=self._velocity)
            case "impact telegraph":
                flames.flash(ship, color="#ff3020", duration=0.4)
            case "hard brake":
                for x in (-44, 44):
                    flames.burst(ship, style="muzzle", offset=(x, 10))
            case "overheat":
                self.engine.heat = 100
            case "weapon fire":
                flames.burst(ship, style="muzzle", offset=_NOSE_OFFSET)
            case "weapon hit":
                flames.add_beam(ship, target, offset=_NOSE_OFFSET, duration=0.3)

    def _start_shake(self, name: str, shake: shakes.Shake) -> None:
        if self.camera.shake(*shake):
            self._active_shake_name = name
