"""Flame styles and builders for fleets with a single thruster."""

from dataclasses import replace

import arcade

from tests.helpers.stepping import simulate_seconds
from thruster_gl import styles
from thruster_gl.arcade import ThrusterList

SHIP_TEXTURE = ":resources:images/space_shooter/playerShip1_blue.png"  # 99 x 75 pixels, facing up


def replace_style(style=styles.CLASSIC, **overrides):
    """Return a copy of `style` with the fields in `overrides` replaced."""
    return replace(style, **overrides)


NO_SPARKS = replace_style(spark_rate=0)
SPARKS_ONLY = replace_style(glow_alpha=0, main_alpha=0, core_alpha=0, second_alpha=0)
LONG_LIVED_SPARKS = replace_style(spark_life=(3000, 3000), max_sparks=10_000)


def create_single_flame(seed=1, **fields):
    """Return a `ThrusterList`, which both backends can draw, and its only thruster."""
    flames = ThrusterList(seed)
    return flames, flames.add(**{"radius": 24, "shield_radius": 100, "heat": 60, "phase": 0} | fields)


def create_flame_with_sparks(**fields):
    """Return a `ThrusterList` with one flame that has run for half a second."""
    flames, _ = create_single_flame(**fields)
    return simulate_seconds(flames, 0.5)


def create_attached_ship(seed=1, **options):
    """Return a ship sprite, a `ThrusterList`, and the thruster that is attached to the sprite."""
    ship = arcade.Sprite(SHIP_TEXTURE)
    flames = ThrusterList(seed)
    return ship, flames, flames.attach(ship, **{"heat": 60, "phase": 0} | options)
