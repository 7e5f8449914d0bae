"""Land gently in a gusty wind. Up thrusts, and Left and Right turn. A hard landing damages the ship.

python examples/lander.py
"""

import math

import arcade
from arcade import Vec2, key

from thruster_gl.arcade import ThrusterList

GROUND_Y = 90
GRAVITY = Vec2(0, -110)  # units per second squared
ENGINE_ACCELERATION = 260
TURN_RATE = 70  # degrees per second
SAFE_SPEED = 90  # units per second
CRASH_SPEED = 220
RESTING_HEIGHT = 36  # of the ship's center
STEERING_JETS = [((-9, 28), 90), ((9, 28), -90), ((-47, -16), 90), ((47, -16), -90)]  # offset, angle


class Lander(arcade.Window):
    def __init__(self):
        super().__init__(title="Lander")
        self.background_color = (28, 36, 72)
        self.ship = arcade.Sprite(":resources:images/space_shooter/playerShip1_orange.png", 0.8)
        self.ships = arcade.SpriteList()
        self.pressed_keys = set()
        self.status_label = arcade.Text("", 16, 16)

        self.flames = ThrusterList()
        self.flames.gravity = GRAVITY
        self.flames.collision_plane = ((0, GROUND_Y), (0, 1))
        self.flames.attach(self.ship, offset=(0, -24), size=0.8, heat=55, style="rocket", trail="smoke")
        for offset, angle in STEERING_JETS:
            self.flames.attach(self.ship, offset=offset, angle=angle, size=0.3, style="rcs")
        self.damage_smoke = self.flames.attach(
            self.ship, offset=(30, -8), angle=180, size=0.4, style=None, trail="smoke"
        )
        self.respawn_ship()

    def on_key_press(self, symbol, modifiers):
        self.pressed_keys.add(symbol)

    def on_key_release(self, symbol, modifiers):
        self.pressed_keys.discard(symbol)

    def on_update(self, dt):
        self.flames.wind_velocity = (35 + 45 * math.sin(0.4 * self.flames.time), 0)
        if self.ships:
            self.fly_ship(dt)
        self.flames.update(dt)

    def on_draw(self):
        self.clear()
        arcade.draw_lrbt_rectangle_filled(0, self.width, 0, GROUND_Y, (74, 66, 62))
        self.flames.draw(layer="back")
        self.ships.draw()
        self.flames.draw(layer="front")
        self.status_label.text = f"Speed {self.velocity.length():.0f} (land below {SAFE_SPEED})"
        self.status_label.draw()

    def respawn_ship(self, dt=0):
        self.ship.position = (self.center_x, self.height - 120)
        self.ship.angle = 0
        self.velocity = Vec2(0, 0)
        self.damage_smoke.thrusting = False
        self.ships.append(self.ship)

    def fly_ship(self, dt):
        forward = int(key.UP in self.pressed_keys)
        turn = int(key.RIGHT in self.pressed_keys) - int(key.LEFT in self.pressed_keys)
        self.flames.allocate_thrust(self.ship, forward=forward, turn=turn)

        self.ship.angle += TURN_RATE * turn * dt
        thrust = Vec2(0, ENGINE_ACCELERATION * forward).rotate(-self.ship.radians)
        drag = (Vec2(*self.flames.wind_velocity) - self.velocity) * 0.1
        self.velocity += (GRAVITY + thrust + drag) * dt
        x, y = self.velocity * dt + self.ship.position
        self.ship.position = (x % self.width, max(y, GROUND_Y + RESTING_HEIGHT))
        if y < GROUND_Y + RESTING_HEIGHT:
            self.touch_down()

    def touch_down(self):
        speed = self.velocity.length()
        self.velocity = Vec2(0, 0)
        self.ship.angle = 0
        if speed > CRASH_SPEED:
            self.flames.burst(self.ship, radius=55)
            self.ship.kill()
            arcade.schedule_once(self.respawn_ship, 2)
        elif speed > SAFE_SPEED:
            self.flames.burst(self.ship, style="impact", offset=(30, -30), direction=(1, 1))
            self.damage_smoke.thrusting = True


Lander().run()
