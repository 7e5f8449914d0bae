"""One ThrusterList, drawn for two players and a minimap. A shakes the left view, and L the right view.

python examples/split_screen.py
"""

import arcade
from arcade import LBWH, Vec2, key

from thruster_gl import shakes, styles
from thruster_gl.arcade import ShakeCamera, ThrusterList

ART_DIRECTORY = ":resources:images/space_shooter"
TEAM_COLORS = {"blue": (60, 140, 255), "orange": (255, 110, 30)}
PLAYER_INDEX_BY_KEY = {key.A: 0, key.L: 1}


class SplitScreen(arcade.Window):
    def __init__(self):
        super().__init__(1280, 720, "Split screen")
        self.rocks = arcade.SpriteList()
        for index in range(24):
            position = Vec2.from_heading(index, index * 28)
            self.rocks.append(arcade.Sprite(f"{ART_DIRECTORY}/meteorGrey_med1.png", 1, *position))
        self.ships = arcade.SpriteList()
        self.flames = ThrusterList()
        self.cameras = []
        for player_index, (team, color) in enumerate(TEAM_COLORS.items()):
            ship = arcade.Sprite(f"{ART_DIRECTORY}/playerShip1_{team}.png")
            ship.center_x = player_index * 500 - 250
            ship.angle = player_index * 180
            self.ships.append(ship)
            self.flames.attach(ship, offset=(0, -24), style=styles.ROCKET, heat=50, color=color)
            camera = ShakeCamera(viewport=LBWH(player_index * 642, 0, 638, 720), position=ship.position)
            camera.target = ship
            self.cameras.append(camera)
        self.minimap = arcade.Camera2D(viewport=LBWH(540, 20, 200, 200), position=(0, 0), zoom=0.15)

    def on_key_press(self, symbol, modifiers):
        if symbol in PLAYER_INDEX_BY_KEY:
            self.cameras[PLAYER_INDEX_BY_KEY[symbol]].shake(*shakes.SHIELD_BREAK)

    def on_update(self, dt):
        for ship in self.ships:
            ship.angle += 40 * dt
            ship.position += Vec2(0, 260 * dt).rotate(-ship.radians)
        self.flames.update(dt)
        for camera in self.cameras:
            camera.update(dt)

    def on_draw(self):
        self.clear()
        for camera in self.cameras:
            self.draw_world(camera)
        arcade.draw_line(640, 0, 640, 720, arcade.color.SLATE_GRAY, 4)
        arcade.draw_rect_filled(self.minimap.viewport, (14, 18, 32))
        self.draw_world(self.minimap)

    def draw_world(self, camera):
        with camera.activate():
            self.rocks.draw()
            self.flames.draw(layer="back")
            self.ships.draw()
            self.flames.draw(layer="front")


SplitScreen().run()
