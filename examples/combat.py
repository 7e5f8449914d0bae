"""Attack a capital ship, whose beam fires back at close range. The arrow keys fly, and Space fires.

python examples/combat.py
"""

import random

import arcade
from arcade import Vec2, key

from thruster_gl import shakes
from thruster_gl.arcade import ShakeCamera, ThrusterList

ART_DIRECTORY = ":resources:images/space_shooter"
TURN_RATE = 200  # degrees per second
GUN_COOLDOWN = 0.16  # seconds
GUN_OFFSETS = [(-44, 12), (44, 12)]  # texture pixels
BULLET_RANGE = 1000
BEAM_RANGE = 480
CAPITAL_HEALTH = 40
CAPITAL_HULL = 24  # Its shield takes the hits above this health.
BLAST_OFFSETS = [(-38, -12), (30, 8), (0, 26), (42, -16), (-20, 10), (8, -22)]


def create_stars(count, radius):
    stars = arcade.SpriteList()
    for _ in range(count):
        star = arcade.SpriteCircle(radius, (150, 160, 200), soft=True)
        star.position = (random.uniform(-2000, 2000), random.uniform(-2000, 2000))
        stars.append(star)
    return stars


class Combat(arcade.Window):
    def __init__(self):
        super().__init__(title="Combat", antialiasing=False)
        self.background_color = (8, 10, 24)
        self.stars_by_parallax = {0.2: create_stars(2500, 2), 0.5: create_stars(700, 3)}
        self.ship = arcade.Sprite(f"{ART_DIRECTORY}/playerShip1_blue.png", 0.6, angle=70)
        self.ships = arcade.SpriteList()
        self.ships.append(self.ship)
        self.bullets = arcade.SpriteList()
        self.pressed_keys = set()
        self.gun_ready_time = 0

        self.world_camera = ShakeCamera(position=(0, 0))
        self.world_camera.target = self.ship
        self.flames = ThrusterList()
        self.engine = self.flames.attach(self.ship, offset=(0, -24), length=90, heat=50, trail="glow")
        self.flames.attach_all(self.bullets, style=None, trail="tracer")
        self.spawn_capital_ship()

    def on_key_press(self, symbol, modifiers):
        self.pressed_keys.add(symbol)

    def on_key_release(self, symbol, modifiers):
        self.pressed_keys.discard(symbol)

    def on_update(self, dt):
        self.fly_ship(dt)
        self.capital.angle += 4 * dt
        self.move_bullets(dt)
        if key.SPACE in self.pressed_keys and self.flames.time >= self.gun_ready_time:
            self.fire_guns()
        if self.health > 0:
            self.fire_beam()
        self.flames.update(dt)
        self.world_camera.update(dt)

    def on_draw(self):
        self.clear()
        for parallax, stars in self.stars_by_parallax.items():
            with self.world_camera.activate(parallax=parallax):
                stars.draw()
        with self.world_camera.activate():
            self.flames.draw(layer="back")
            self.bullets.draw()
            self.ships.draw()
            self.flames.draw(layer="front")
            self.flames.draw_post_effects()

    def fly_ship(self, dt):
        turn = int(key.RIGHT in self.pressed_keys) - int(key.LEFT in self.pressed_keys)
        self.ship.angle += turn * TURN_RATE * dt
        self.engine.thrusting = key.UP in self.pressed_keys
        acceleration = Vec2(0, 7 if self.engine.thrusting else 0).rotate(-self.ship.radians)
        self.ship.velocity = (acceleration * dt + self.ship.velocity) * 0.4**dt
        self.ship.update(dt)

    def fire_guns(self):
        self.gun_ready_time = self.flames.time + GUN_COOLDOWN
        for offset in GUN_OFFSETS:
            bullet = arcade.SpriteCircle(3, (255, 240, 200))
            bullet.position = (Vec2(*offset) * self.ship.scale_x).rotate(
                -self.ship.radians
            ) + self.ship.position
            bullet.angle = self.ship.angle
            bullet.velocity = Vec2(0, 16).rotate(-self.ship.radians)
            self.bullets.append(bullet)
            self.flames.burst(self.ship, style="muzzle", offset=offset)

    def fire_beam(self):
        direction = Vec2(*self.capital.position) - self.ship.position
        self.beam.firing = direction.length() < BEAM_RANGE and self.flames.time % 2 > 1
        if self.beam.firing:
            self.flames.burst(self.ship, style="shield", direction=direction)

    def move_bullets(self, dt):
        self.bullets.update(dt)
        for bullet in list(self.bullets):
            if self.health > 0 and bullet.collides_with_sprite(self.capital):
                self.damage_capital_ship(bullet)
                bullet.kill()
            elif arcade.get_distance_between_sprites(bullet, self.ship) > BULLET_RANGE:
                bullet.kill()

    def spawn_capital_ship(self, dt=0):
        position = Vec2(380, 140) + self.ship.position
        self.capital = arcade.Sprite(f"{ART_DIRECTORY}/playerShip2_orange.png", 2.6, *position, angle=220)
        self.ships.insert(0, self.capital)
        self.health = CAPITAL_HEALTH
        self.flames.attach(self.capital, offset=(0, -30), size=0.6, heat=50, style="rocket")
        self.beam = self.flames.add_beam(self.capital, self.ship, style="plasma", offset=(0, 34))

    def damage_capital_ship(self, bullet):
        self.health -= 1
        direction = Vec2(*bullet.position) - self.capital.position
        if self.health >= CAPITAL_HULL:
            self.flames.burst(self.capital, style="shield", direction=direction, color="#ff8030")
        else:
            self.flames.burst(bullet, style="impact", direction=direction)
            self.flames.flash(self.capital)
        if self.health == 0:
            self.beam.firing = False
            self.flames.attach(self.capital, offset=(-30, -8), size=0.3, style=None, particles="fire")
            for index, offset in enumerate(BLAST_OFFSETS):
                self.flames.burst(self.capital, radius=30, offset=offset, delay=0.25 * index)
            arcade.schedule_once(self.destroy_capital_ship, 1.6)

    def destroy_capital_ship(self, dt):
        self.flames.shatter(self.capital, fragment_count=24)
        self.flames.burst(self.capital)
        self.world_camera.shake(*shakes.BOSS_DEATH)
        self.capital.kill()
        arcade.schedule_once(self.spawn_capital_ship, 5)


Combat().run()
