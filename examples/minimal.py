"""A flame and a screen shake in an Arcade game. Any key hits the ship and shakes the screen.

python examples/minimal.py
"""

import arcade

from thruster_gl import shakes
from thruster_gl.arcade import ShakeCamera, ThrusterList


class Game(arcade.Window):
    def __init__(self):
        super().__init__()
        ship = arcade.Sprite(":resources:images/space_shooter/playerShip1_blue.png", 1, 640, 360)
        self.ships = arcade.SpriteList()
        self.ships.append(ship)
        self.world_camera = ShakeCamera()
        self.flames = ThrusterList()
        self.engine = self.flames.attach(ship, heat=60)

    def on_key_press(self, key, modifiers):
        self.flames.burst(self.ships[0], radius=25, offset=(20, 0))
        self.world_camera.shake(*shakes.hull_hit(0.3))

    def on_update(self, dt):
        self.flames.update(dt)
        self.world_camera.update(dt)

    def on_draw(self):
        self.clear()
        with self.world_camera.activate():
            self.flames.draw(layer="back")
            self.ships.draw()
            self.flames.draw(layer="front")
            self.flames.draw_post_effects()


Game().run()
