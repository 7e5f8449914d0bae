"""Render the image of docs/post-effects.md: one scene without and with post effects, by night and by day.

python scripts/make_post_effect_image.py
"""

import os
import sys
from pathlib import Path

if sys.platform == "linux":
    os.environ["ARCADE_HEADLESS"] = "True"

import arcade
import numpy as np
from PIL import Image

from thruster_gl.app.demo.battle.assets import Sky, create_missile_texture, load_kenney_texture
from thruster_gl.app.demo.window import BACKGROUND_COLOR
from thruster_gl.arcade import ThrusterList

OUTPUT_PATH = Path(__file__).parent.parent / "docs" / "images" / "post_effects.webp"
TILE_SIZE = (700, 400)
DT = 1 / 60
FRAME_COUNT = 60
EXPLOSION_FRAME = 46
SHIP_SPEED = 200
HULL_TINT = (175, 180, 195)  # Kenney's hulls are nearly white, which leaves no room for light


def create_scene() -> tuple[ThrusterList, arcade.SpriteList]:
    """Return the effects and the sprites, shortly after an explosion among meteors."""
    flames = ThrusterList(seed=1)
    ships = arcade.SpriteList()
    for texture, scale, end_position, options in [
        (load_kenney_texture("playerShip1_blue"), 0.8, (270, 315), {"style": "rocket"}),
        (load_kenney_texture("playerShip2_orange"), 0.75, (300, 180), {"style": "ion", "trail": "glow"}),
        (
            create_missile_texture((230, 70, 50)),
            1.3,
            (330, 60),
            {"style": "rocket", "trail": "smoke", "radius": 8},
        ),
    ]:
        ship = arcade.Sprite(texture, scale, *end_position, angle=90)
        ship.center_x -= SHIP_SPEED * DT * FRAME_COUNT
        ships.append(ship)
        flames.attach(ship, heat=45, **options)
    for frame_index in range(FRAME_COUNT):
        ships.move(SHIP_SPEED * DT, 0)
        if frame_index == EXPLOSION_FRAME:
            flames.burst((500, 205), 46)
        flames.update(DT)

    for name, position in [
        ("big1", (620, 320)),
        ("big3", (450, 65)),
        ("big4", (640, 105)),
        ("med1", (160, 250)),
        ("med2", (420, 335)),
    ]:
        ships.append(arcade.Sprite(load_kenney_texture(f"meteorGrey_{name}"), 1, *position))
    for sprite in ships:
        sprite.color = HULL_TINT
    return flames, ships


def main() -> None:
    window = arcade.Window(*TILE_SIZE, antialiasing=False, visible=False)
    flames, sprites = create_scene()
    camera = arcade.Camera2D()
    sky = Sky()
    rows = []
    for sky.daylight in (0, 1):
        window.clear(BACKGROUND_COLOR)
        with camera.activate():
            sky.draw(camera)
            flames.draw()
            sprites.draw()
            plain_pixels = np.asarray(arcade.get_image(components=3))
            flames.draw_post_effects()
        rows.append(np.hstack([plain_pixels, np.asarray(arcade.get_image(components=3))]))
    Image.fromarray(np.vstack(rows)).save(OUTPUT_PATH, quality=90, method=6)


if __name__ == "__main__":
    main()
