"""Asteroids, with screen wrapping, recoil and explosions. The arrow keys fly the ship, and Space fires.

python examples/asteroids.py
"""

import math
import random

import arcade
from arcade import Vec2, key

from thruster_gl import shakes, styles
from thruster_gl.arcade import ShakeCamera, ThrusterList

ART_DIRECTORY = ":resources:images/space_shooter"
RECOIL_SHAKE = shakes.Shake(amp=5, dur=0.12)
EXPLOSION_SHAKE = shakes.Shake(amp=14, dur=0.4)
ROCK_COUNT = 8
TURN_RATE = 220  # degrees per second


class Asteroids(arcade.Window):
    def __init__(self):
        super().__init__(title="Asteroids")
        self.ship = arcade.Sprite(f"{ART_DIRECTORY}/playerShip1_orange.png", 0.6, *self.center)
        self.ships = arcade.SpriteList()
        self.ships.append(self.ship)
        self.rocks = arcade.SpriteList()
        self.missiles = arcade.SpriteList()
        self.score = 0
        self.score_label = arcade.Text("", 16, 16)
        self.pressed_keys = set()

        self.world_camera = ShakeCamera()
        self.flames = ThrusterList()
        self.engine = self.flames.attach(self.ship, offset=(0, -24), style=styles.ROCKET, thrusting=False)
        self.flames.attach_all(self.missiles, style=styles.ION, heat=90)

    def on_key_press(self, symbol, modifiers):
        self.pressed_keys.add(symbol)
        if symbol == key.SPACE:
            self.fire_missile()

    def on_key_release(self, symbol, modifiers):
        self.pressed_keys.discard(symbol)

    def on_update(self, dt):
        self.control_ship(dt)
        self.spawn_rocks()
        for sprite in (self.ship, *self.rocks):
            sprite.update(dt)
            sprite.position = (sprite.center_x % self.width, sprite.center_y % self.height)
        self.missiles.update(dt)
        self.handle_collisions()
        self.flames.update(dt)
        self.world_camera.update(dt)

    def on_draw(self):
        self.clear()
        with self.world_camera.activate():
            self.flames.draw(layer="back")
            self.rocks.draw()
            self.missiles.draw()
            self.ships.draw()
            self.flames.draw(layer="front")
        self.score_label.text = f"Score {self.score}"
        self.score_label.draw()

    def control_ship(self, dt):
        if key.RIGHT in self.pressed_keys:
            self.ship.angle += TURN_RATE * dt
        if key.LEFT in self.pressed_keys:
            self.ship.angle -= TURN_RATE * dt
        self.engine.thrusting = key.UP in self.pressed_keys
        heat_rate = 30 if self.engine.thrusting else -45
        self.engine.heat = arcade.math.clamp(self.engine.heat + heat_rate * dt, 0, 100)
        velocity = Vec2(*self.ship.velocity)
        if self.engine.thrusting:
            velocity += Vec2.from_heading(self.engine.heading, 8 * dt)
        self.ship.velocity = velocity * 0.6**dt

    def fire_missile(self):
        direction = Vec2.from_heading(self.engine.heading)
        missile = arcade.Sprite(f"{ART_DIRECTORY}/laserRed01.png", 0.6, *self.ship.position, self.ship.angle)
        missile.velocity = direction * 13
        self.missiles.append(missile)
        self.world_camera.shake(*RECOIL_SHAKE, direction=direction)

    def spawn_rocks(self):
        while len(self.rocks) < ROCK_COUNT:
            rock = arcade.Sprite(f"{ART_DIRECTORY}/meteorGrey_big{random.randint(1, 4)}.png", 0.7)
            rock.velocity = Vec2.from_heading(random.uniform(0, math.tau), 1.5)
            rock.change_angle = 0.6
            self.rocks.append(rock)

    def handle_collisions(self):
        for missile in list(self.missiles):
            hit_rocks = missile.collides_with_list(self.rocks)
            for rock in hit_rocks:
                self.flames.burst(rock, radius=40)
                self.world_camera.shake(*EXPLOSION_SHAKE, at=rock.position, reach=900, frequency=25)
                self.score += 1
                rock.kill()
            if hit_rocks or not self.rect.point_in_rect(missile.position):
                missile.kill()
        for rock in self.ship.collides_with_list(self.rocks):
            self.world_camera.shake(*shakes.hull_hit(0.5), roll=2)
            self.world_camera.zoom_pulse(1.08, 0.4, "ease_out")
            self.score = 0
            rock.kill()


Asteroids().run()
