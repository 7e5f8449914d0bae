"""`CLASSIC` flames in Arcade alone, optimized: two pooled `SpriteList`s, and no sprite created per frame.

This is the "Arcade only" baseline. It does less than the library wherever that is faster: it has one style,
no rarity, no input validation and no spark cap, it is given each ship's velocity, and it computes color and
width only when the heat is set.
"""

from math import cos, radians, sin
from random import Random

import arcade
import numpy as np

from benchmarks.baselines.common import (
    ADDITIVE_BLEND,
    compute_appearance,
    create_spark_texture,
    create_white_texture,
)


class Spark:
    __slots__ = ("diameter", "life", "max_life", "sprite", "velocity_x", "velocity_y", "x", "y")


class Flame:
    """Four cone sprites that follow one ship."""

    __slots__ = (
        "base_length",
        "cones",
        "phase",
        "radius",
        "shield_radius",
        "ship",
        "spark_color",
        "spawn_accumulator",
    )

    def set_heat(self, heat: float) -> None:
        self.base_length, width, (red, green, blue), core_color, self.spark_color = compute_appearance(
            heat, self.radius, self.shield_radius
        )
        glow, main, core, second = self.cones
        glow.width = 1.5 * width
        main.width = width
        core.width = 0.5 * width
        second.width = 0.7 * width
        glow.color = (red, green, blue, 46)
        main.color = (red, green, blue, 230)
        second.color = (red, green, blue, 128)
        core.color = core_color


class PooledFlames:
    """Every ship's flame and sparks, drawn in two calls."""

    def __init__(self, seed: int = 0) -> None:
        along, across = (np.mgrid[:128, :128] + 0.5) / 128
        edge_coverage = np.clip((1 - along - abs(2 * across - 1)) * 57 + 0.5, 0, 1)
        self.cone_texture = create_white_texture((1 - along) * edge_coverage)
        self.spark_texture = create_spark_texture()
        self.cone_list = arcade.SpriteList()
        self.spark_list = arcade.SpriteList()
        self.flames: list[Flame] = []
        self.live_sparks: list[Spark] = []
        self.free_sparks: list[Spark] = []
        self.random = Random(seed).random
        self.time = 0.0

    def attach(
        self, ship: arcade.Sprite, heat: float, radius: float, shield_radius: float, phase: float
    ) -> None:
        flame = Flame()
        flame.ship = ship
        flame.phase = phase
        flame.spawn_accumulator = 0.0
        flame.radius = radius
        flame.shield_radius = shield_radius
        flame.cones = [arcade.Sprite(self.cone_texture) for _ in range(4)]
        flame.set_heat(heat)
        self.cone_list.extend(flame.cones)
        self.flames.append(flame)

    def update(self, dt: float) -> None:
        self.time += dt
        self._update_sparks(dt)
        time = self.time
        spawns_per_frame = 35 * dt
        for flame in self.flames:
            ship = flame.ship
            x, y = ship.position
            angle = ship.angle
            exhaust_x = -sin(radians(angle))
            exhaust_y = -cos(radians(angle))
            flicker_time = time + flame.phase
            flicker = 1 + 0.12 * sin(12 * flicker_time) + 0.06 * sin(20.4 * flicker_time + 2)
            length = flame.base_length * flicker
            second_scale = 0.8 + 0.08 * sin(18 * flicker_time + 2)
            offset_x = exhaust_x * length / 2
            offset_y = exhaust_y * length / 2
            glow, main, core, second = flame.cones
            glow.position = main.position = (x + offset_x, y + offset_y)
            core.position = (x + offset_x * 0.45, y + offset_y * 0.45)
            second.position = (x + offset_x * second_scale, y + offset_y * second_scale)
            glow.angle = main.angle = core.angle = second.angle = angle
            glow.height = main.height = length
            core.height = length * 0.45
            second.height = length * second_scale
            accumulator = min(flame.spawn_accumulator + spawns_per_frame, 3)
            while accumulator >= 1:
                accumulator -= 1
                self._spawn_spark(flame, x, y, exhaust_x, exhaust_y, length, accumulator / 35)
            flame.spawn_accumulator = accumulator

    def draw(self) -> None:
        self.cone_list.draw(blend_function=ADDITIVE_BLEND)
        self.spark_list.draw(blend_function=ADDITIVE_BLEND)

    def _update_sparks(self, dt: float) -> None:
        """Advance the live sparks, and move the expired ones to the free list."""
        drag = 0.5**dt
        live_sparks = self.live_sparks
        live_count = 0
        for spark in live_sparks:
            spark.life = life = spark.life - dt
            sprite = spark.sprite
            if life <= 0:
                sprite.alpha = 0
                self.free_sparks.append(spark)
                continue
            live_sparks[live_count] = spark
            live_count += 1
            spark.x = x = spark.x + spark.velocity_x * dt
            spark.y = y = spark.y + spark.velocity_y * dt
            spark.velocity_x *= drag
            spark.velocity_y *= drag
            life_fraction = life / spark.max_life
            diameter = spark.diameter * (0.5 + 0.5 * life_fraction)
            sprite.position = (x, y)
            sprite.size = (diameter, diameter)
            sprite.alpha = 255 * life_fraction
        del live_sparks[live_count:]

    def _spawn_spark(
        self, flame: Flame, x: float, y: float, exhaust_x: float, exhaust_y: float, length: float, age: float
    ) -> None:
        """Spawn one spark of the flame at (x, y), as if it had been spawned `age` seconds ago."""
        spark = self.free_sparks.pop() if self.free_sparks else self._allocate_spark()
        random = self.random
        length_fraction = 0.3 + 0.6 * random()
        distance = length_fraction * length
        side_offset = (6 * random() - 3) * (1 - length_fraction)
        side_speed = 40 * random() - 20
        ship_velocity_x, ship_velocity_y = flame.ship.velocity
        spark.velocity_x = velocity_x = 10 * exhaust_x - side_speed * exhaust_y + 0.2 * ship_velocity_x
        spark.velocity_y = velocity_y = 10 * exhaust_y + side_speed * exhaust_x + 0.2 * ship_velocity_y
        x += exhaust_x * distance - exhaust_y * side_offset + (velocity_x - ship_velocity_x) * age
        y += exhaust_y * distance + exhaust_x * side_offset + (velocity_y - ship_velocity_y) * age
        spark.x = x
        spark.y = y
        spark.max_life = 0.1 + 0.2 * random()
        spark.life = spark.max_life - age
        spark.diameter = diameter = 2 + 3 * random()
        sprite = spark.sprite
        sprite.position = (x, y)
        sprite.size = (diameter, diameter)
        sprite.color = flame.spark_color
        self.live_sparks.append(spark)

    def _allocate_spark(self) -> Spark:
        spark = Spark()
        spark.sprite = arcade.BasicSprite(self.spark_texture)
        self.spark_list.append(spark.sprite)
        return spark
