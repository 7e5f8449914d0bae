"""Builders for ship sprites and sprite lists."""

import math

import arcade
import pytest

from tests.helpers.fleets import SHIP_TEXTURE
from tests.helpers.stepping import DT
from thruster_gl.arcade import ThrusterList


def create_ship(x=0, y=0):
    """Return a ship sprite at 0.3 scale."""
    return arcade.Sprite(SHIP_TEXTURE, 0.3, x, y)


def create_ship_row(count=5, y=60, **options):
    """Return a `SpriteList` of `count` ships in a row that fits in the default image."""
    ships = arcade.SpriteList(**options)
    ships.extend(create_ship(-120 + 240 * index / count, y) for index in range(count))
    return ships


def create_sprite_list(*sprites):
    sprite_list = arcade.SpriteList()
    sprite_list.extend(sprites)
    return sprite_list


def attach_individually(flames, sprites, **options):
    """Call `flames.attach` for every sprite. The signature matches `ThrusterList.attach_all`."""
    for sprite in sprites:
        flames.attach(sprite, **options)


parametrize_attach_method = pytest.mark.parametrize("attach", [attach_individually, ThrusterList.attach_all])


def get_heading_vector(thruster):
    """Return the unit vector of `thruster.heading`. The exhaust points the opposite way."""
    return math.cos(thruster.heading), math.sin(thruster.heading)


def move_sprite(sprite, flames, velocity, seconds, dt=DT):
    """Move `sprite` at a constant `velocity` for `seconds`, updating `flames` every frame."""
    for _ in range(round(seconds / dt)):
        sprite.position += arcade.Vec2(*velocity) * dt
        flames.update(dt)
