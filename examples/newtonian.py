"""A ship that drifts in a vacuum, with six steering jets. A boss's beam hits its shield at close range.

Up thrusts, Down brakes, Left and Right turn, A and D strafe, and Space fires.

python examples/newtonian.py
"""

from dataclasses import replace

import arcade
from arcade import Vec2, key

from thruster_gl import trails
from thruster_gl.arcade import ThrusterList

ART_DIRECTORY = ":resources:images/space_shooter"
VACUUM_TRAIL = replace(trails.GLOW, velocity_inheritance=1, drift=300, seconds=0.7)
STEERING_JETS = [  # offset in texture pixels, and degrees clockwise
    ((-9, 28), 90),
    ((9, 28), -90),
    ((-47, -20), 90),
    ((47, -20), -90),
    ((-30, 0), 180),
    ((30, 0), 180),
]
ENGINE_ACCELERATION = 220  # units per second squared
JET_ACCELERATION = 110
TURN_ACCELERATION = 260  # degrees per second squared
BEAM_RANGE = 380
BOSS_HEALTH = 5
BOSS_BLAST_OFFSETS = [(-38, -12), (30, 8), (0, 26), (42, -16), (-20, 10), (8, -22)]


class Newtonian(arcade.Window):
    def __init__(self):
        super().__init__(title="Newtonian flight")
        self.background_color = (8, 10, 24)
        self.ship = arcade.Sprite(f"{ART_DIRECTORY}/playerShip1_green.png", 0.8, 300, 200)
        self.boss = arcade.Sprite(f"{ART_DIRECTORY}/playerShip2_orange.png", 2, 900, 460, angle=200)
        self.ships = arcade.SpriteList()
        self.ships.append(self.ship)
        self.shots = arcade.SpriteList()
        self.velocity = Vec2(0, 0)
        self.turn_rate = 0
        self.pressed_keys = set()

        self.flames = ThrusterList()
        self.flames.attach(self.ship, offset=(0, -24), size=0.8, heat=50, style="ion", trail=VACUUM_TRAIL)
        for offset, angle in STEERING_JETS:
            self.flames.attach(self.ship, offset=offset, angle=angle, size=0.4, style="rcs")
        self.spawn_boss()

    def on_key_press(self, symbol, modifiers):
        self.pressed_keys.add(symbol)
        if symbol == key.SPACE:
            shot = arcade.Sprite(f"{ART_DIRECTORY}/laserRed01.png", 0.6, *self.ship.position, self.ship.angle)
            shot.velocity = (self.velocity + Vec2(0, 700).rotate(-self.ship.radians)) / 60
            self.shots.append(shot)

    def on_key_release(self, symbol, modifiers):
        self.pressed_keys.discard(symbol)

    def on_update(self, dt):
        self.fly_ship(dt)
        self.move_shots(dt)
        self.fire_beam()
        self.flames.update(dt)

    def on_draw(self):
        self.clear()
        self.flames.draw(layer="back")
        self.shots.draw()
        self.ships.draw()
        self.flames.draw(layer="front")

    def get_command(self, positive_key, negative_key):
        return int(positive_key in self.pressed_keys) - int(negative_key in self.pressed_keys)

    def fly_ship(self, dt):
        forward = self.get_command(key.UP, key.DOWN)
        strafe = self.get_command(key.D, key.A)
        # Without a key, the jets stop the spin.
        turn = self.get_command(key.RIGHT, key.LEFT) or arcade.math.clamp(-self.turn_rate / 20, -1, 1)
        self.flames.allocate_thrust(self.ship, forward, strafe, turn)

        axial_acceleration = ENGINE_ACCELERATION if forward > 0 else JET_ACCELERATION
        acceleration = Vec2(strafe * JET_ACCELERATION, forward * axial_acceleration)
        self.velocity += acceleration.rotate(-self.ship.radians) * dt
        self.turn_rate += turn * TURN_ACCELERATION * dt
        x, y = self.velocity * dt + self.ship.position
        self.ship.position = (x % self.width, y % self.height)
        self.ship.angle += self.turn_rate * dt

    def fire_beam(self):
        direction = Vec2(*self.boss.position) - self.ship.position
        if self.boss_health > 0:
            self.beam.firing = direction.length() < BEAM_RANGE
            if self.beam.firing:
                self.flames.burst(self.ship, style="shield", direction=direction)

    def move_shots(self, dt):
        self.shots.update(dt)
        for shot in list(self.shots):
            if self.boss_health > 0 and shot.collides_with_sprite(self.boss):
                self.flames.burst(shot, 24, "impact", direction=-Vec2(*shot.velocity))
                shot.kill()
                self.boss_health -= 1
                if self.boss_health == 0:
                    self.destroy_boss()
            elif not self.rect.point_in_rect(shot.position):
                shot.kill()

    def spawn_boss(self, dt=0):
        self.boss_health = BOSS_HEALTH
        self.ships.append(self.boss)
        self.beam = self.flames.add_beam(self.boss, self.ship, offset=(0, 34))

    def destroy_boss(self):
        self.beam.remove()
        for index, offset in enumerate(BOSS_BLAST_OFFSETS):
            self.flames.burst(self.boss, radius=30, offset=offset, delay=0.2 * index)
        self.flames.burst(self.boss, delay=1.3)
        arcade.schedule_once(lambda dt: self.boss.kill(), 1.4)
        arcade.schedule_once(self.spawn_boss, 5)


Newtonian().run()
