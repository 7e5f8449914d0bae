"""`CLASSIC` flames by Arcade's documented route: an `arcade.particles` emitter per ship, and a shape list.

This is the "`arcade.particles`" baseline. It uses only public, documented calls, and uses them efficiently:
the cones of all ships are one shape, whose list keeps its GPU buffers between frames. It does less than the
library: the sparks do not shrink, slow down or blend additively, and the cones are not antialiased.
"""

from math import cos, radians, sin
from random import Random

import arcade
from arcade.particles import EmitInterval, Emitter, FadeParticle
from arcade.shape_list import ShapeElementList, create_triangles_filled_with_colors
from arcade.types import Color

from benchmarks.baselines.common import (
    ADDITIVE_BLEND,
    SPARK_TEXTURE_SIZE,
    compute_appearance,
    create_spark_texture,
)

VELOCITY_TIME_UNIT = 1 / 60  # Arcade's `change_xy` is a displacement per 1/60 s


class EmitterFlame:
    """One ship's flame: the vertices of four triangles, and an emitter of sparks."""

    def __init__(
        self, owner: EmitterFlames, ship: arcade.Sprite, radius: float, shield_radius: float, phase: float
    ) -> None:
        self.owner = owner
        self.ship = ship
        self.radius = radius
        self.shield_radius = shield_radius
        self.phase = phase
        self.emitter = Emitter(ship.position, EmitInterval(1 / 35), self._create_spark)

    def set_heat(self, heat: float) -> None:
        self.base_length, self.width, outer_rgb, core_color, self.spark_color = compute_appearance(
            heat, self.radius, self.shield_radius
        )
        self.vertex_colors = []
        for rgb, alpha in ((outer_rgb, 46), (outer_rgb, 230), (core_color[:3], 255), (outer_rgb, 128)):
            base_color = Color(*rgb, alpha)
            self.vertex_colors += [base_color, base_color, Color(*rgb, 0)]

    def update(self, dt: float, time: float) -> None:
        x, y = self.ship.position
        self.exhaust_x = -sin(radians(self.ship.angle))
        self.exhaust_y = -cos(radians(self.ship.angle))
        flicker_time = time + self.phase
        flicker = 1 + 0.12 * sin(12 * flicker_time) + 0.06 * sin(20.4 * flicker_time + 2)
        self.length = self.base_length * flicker
        second_scale = 0.8 + 0.08 * sin(18 * flicker_time + 2)
        side_x = -self.exhaust_y * self.width / 2
        side_y = self.exhaust_x * self.width / 2
        tip_x = self.exhaust_x * self.length
        tip_y = self.exhaust_y * self.length
        self.vertices = []
        for width_scale, length_scale in ((1.5, 1), (1, 1), (0.5, 0.45), (0.7, second_scale)):
            self.vertices += [
                (x + side_x * width_scale, y + side_y * width_scale),
                (x - side_x * width_scale, y - side_y * width_scale),
                (x + tip_x * length_scale, y + tip_y * length_scale),
            ]
        self.emitter.center_x = x
        self.emitter.center_y = y
        self.emitter.update(dt)

    def _create_spark(self, emitter: Emitter) -> FadeParticle:
        uniform = self.owner.random.uniform
        distance = uniform(0.3, 0.9) * self.length
        side_speed = uniform(-20, 20)
        ship_velocity_x, ship_velocity_y = self.ship.velocity
        velocity_x = 10 * self.exhaust_x - side_speed * self.exhaust_y + 0.2 * ship_velocity_x
        velocity_y = 10 * self.exhaust_y + side_speed * self.exhaust_x + 0.2 * ship_velocity_y
        spark = FadeParticle(
            self.owner.spark_texture,
            change_xy=(velocity_x * VELOCITY_TIME_UNIT, velocity_y * VELOCITY_TIME_UNIT),
            lifetime=uniform(0.1, 0.3),
            center_xy=(self.exhaust_x * distance, self.exhaust_y * distance),
            scale=uniform(2, 5) / SPARK_TEXTURE_SIZE,
        )
        spark.color = self.spark_color
        return spark


class EmitterFlames:
    """Every ship's flame, with the same interface as `PooledFlames`."""

    def __init__(self, seed: int = 0) -> None:
        self.spark_texture = create_spark_texture()
        self.random = Random(seed)
        self.flames: list[EmitterFlame] = []
        self.shape_list = ShapeElementList()
        self.time = 0.0

    def attach(
        self, ship: arcade.Sprite, heat: float, radius: float, shield_radius: float, phase: float
    ) -> None:
        flame = EmitterFlame(self, ship, radius, shield_radius, phase)
        flame.set_heat(heat)
        self.flames.append(flame)

    def update(self, dt: float) -> None:
        self.time += dt
        vertices = []
        vertex_colors = []
        for flame in self.flames:
            flame.update(dt, self.time)
            vertices += flame.vertices
            vertex_colors += flame.vertex_colors
        if self.shape_list:
            self.shape_list.remove(self.shape_list[0])  # `clear` would reallocate the GPU buffers
        self.shape_list.append(create_triangles_filled_with_colors(vertices, vertex_colors))

    def draw(self) -> None:
        """Draw the cones and sparks. Call it after every `update`: only a drawn shape can be removed."""
        ctx = self.shape_list.ctx
        ctx.blend_func = ADDITIVE_BLEND
        self.shape_list.draw()
        ctx.blend_func = ctx.BLEND_DEFAULT
        for flame in self.flames:
            flame.emitter.draw()
