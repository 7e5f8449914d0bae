"""One camera follows two players through a level. Hitting a rock freezes the game briefly (a hit-stop).

The arrow keys fly one ship, and W, A and D fly the other.

python examples/two_players.py
"""

import random

import arcade
from arcade import Vec2, key

from thruster_gl import shakes, styles
from thruster_gl.arcade import ShakeCamera, ThrusterList

ART_DIRECTORY = ":resources:images/space_shooter"
LEVEL = arcade.LRBT(0, 5000, 0, 2800)
CONTROLS = {"blue": (key.UP, key.LEFT, key.RIGHT), "orange": (key.W, key.A, key.D)}
HIT_STOP_DURATION = 0.1  # seconds
TURN_RATE = 220  # degrees per second


def scatter_sprites(sprites):
    """Move each sprite to a random position in the level, and return them all in a SpriteList."""
    sprite_list = arcade.SpriteList()
    for sprite in sprites:
        sprite.position = (random.uniform(0, LEVEL.right), random.uniform(0, LEVEL.top))
        sprite_list.append(sprite)
    return sprite_list


class TwoPlayers(arcade.Window):
    def __init__(self):
        super().__init__(title="Two players", resizable=True)
        self.stars = scatter_sprites(arcade.SpriteCircle(2, (150, 160, 200)) for _ in range(900))
        self.rocks = scatter_sprites(
            arcade.Sprite(f"{ART_DIRECTORY}/meteorGrey_big{1 + index % 4}.png") for index in range(60)
        )
        self.ships = arcade.SpriteList()
        self.flames = ThrusterList()
        self.engines = []
        for index, team in enumerate(CONTROLS):
            ship = arcade.Sprite(f"{ART_DIRECTORY}/playerShip1_{team}.png", 0.7, 300, 280 + 160 * index, 90)
            self.ships.append(ship)
            self.engines.append(self.flames.attach(ship, style=styles.ROCKET, heat=50))
        self.pressed_keys = set()
        self.hit_stop_remaining = 0.0

        self.world_camera = ShakeCamera()
        self.world_camera.target = self.ships
        self.world_camera.fit = (0.25, 1)
        self.world_camera.bounds = LEVEL
        self.world_camera.lead = 0.3

    def on_resize(self, width, height):
        self.world_camera.match_window()

    def on_key_press(self, symbol, modifiers):
        self.pressed_keys.add(symbol)

    def on_key_release(self, symbol, modifiers):
        self.pressed_keys.discard(symbol)

    def on_update(self, dt):
        self.hit_stop_remaining -= dt
        game_dt = 0 if self.hit_stop_remaining > 0 else dt
        for ship, engine, controls in zip(self.ships, self.engines, CONTROLS.values(), strict=True):
            self.move_ship(ship, engine, controls, game_dt)
            for rock in ship.collides_with_list(self.rocks):
                rock.kill()
                self.hit_stop_remaining = HIT_STOP_DURATION
                self.world_camera.shake(*shakes.hull_hit(0.6), roll=1, real_time=True)
                self.world_camera.zoom_pulse(1.05, 0.3, "ease_out")
        self.world_camera.rumble = sum(0.6 for engine in self.engines if engine.thrusting)
        self.flames.update(game_dt)
        self.world_camera.update(game_dt, wall_dt=dt)

    def on_draw(self):
        self.clear()
        with self.world_camera.activate():
            self.stars.draw()
            arcade.draw_rect_outline(LEVEL, (60, 70, 120), 24)
            self.rocks.draw()
            self.flames.draw(layer="back")
            self.ships.draw()
            self.flames.draw(layer="front")

    def move_ship(self, ship, engine, controls, dt):
        thrust_key, left_key, right_key = controls
        if left_key in self.pressed_keys:
            ship.angle -= TURN_RATE * dt
        if right_key in self.pressed_keys:
            ship.angle += TURN_RATE * dt
        engine.thrusting = thrust_key in self.pressed_keys
        velocity = Vec2(*ship.velocity)
        if engine.thrusting:
            velocity += Vec2(0, 18 * dt).rotate(-ship.radians)
        ship.velocity = velocity * 0.2**dt
        ship.update(dt)
        ship.center_x = arcade.math.clamp(ship.center_x, LEVEL.left + 50, LEVEL.right - 50)
        ship.center_y = arcade.math.clamp(ship.center_y, LEVEL.bottom + 50, LEVEL.top - 50)


TwoPlayers().run()
