"""Trails and explosions in Arcade alone, optimized with pooled sprites and emitters."""

from cmath import rect
from collections import deque
from math import atan2, cos, degrees, hypot, radians, sin, tau
from random import Random

import arcade
import numpy as np
from arcade.particles import EmitBurst, Emitter, LifetimeParticle

from benchmarks.baselines.common import ADDITIVE_BLEND, create_spark_texture, create_white_texture
from thruster_gl import bursts, trails

SEGMENTS_PER_SECOND = 20
MIN_SHIPS_FOR_SEPARATE_LISTS = 20
TELEPORT_DISTANCE = 100


class SegmentBatch:
    """The trail segments, one per ship, that were created at the same time."""

    def __init__(self, texture: arcade.Texture, count: int, shared_list: arcade.SpriteList | None) -> None:
        self.sprites = [arcade.Sprite(texture, 0) for _ in range(count)]
        self.sprite_list = arcade.SpriteList(capacity=count) if shared_list is None else shared_list
        self.sprite_list.extend(self.sprites)
        self.age = 0.0
        self.velocities = [(0.0, 0.0)] * count


class PooledTrails:
    """`GLOW` trails made of pooled sprites, with one list per batch, so that one write fades the batch.

    With few ships, all batches share one list, because the draw calls would cost more than the sprites.

    The segments are straight, have one color, and narrow only 20 times per second. If `is_static`, they
    neither narrow nor drift, so only the newest segment needs work.
    """

    def __init__(self, ships: arcade.SpriteList, radius: float, is_static: bool) -> None:
        across = np.abs(np.linspace(-1, 1, 32))
        texture = create_white_texture(np.tile((1 - across) / trails.GLOW.softness, (32, 1)))
        batch_count = round(trails.GLOW.seconds * SEGMENTS_PER_SECOND)
        shared_list = arcade.SpriteList() if len(ships) < MIN_SHIPS_FOR_SEPARATE_LISTS else None
        self.batches = deque(SegmentBatch(texture, len(ships), shared_list) for _ in range(batch_count))
        if shared_list is None:
            self.sprite_lists = [batch.sprite_list for batch in self.batches]
        else:
            self.sprite_lists = [shared_list]
        self.ships = ships
        self.radius = radius
        self.is_static = is_static
        self.segment_starts = [ship.position for ship in ships]

    def update(self, dt: float) -> None:
        for batch in self.batches:
            batch.age += dt
            alpha = int(255 * max(1 - batch.age / trails.GLOW.seconds, 0))
            if len(self.sprite_lists) == 1:
                for sprite in batch.sprites:
                    sprite.alpha = alpha
            else:
                batch.sprite_list.alpha = alpha
        active_batch, *committed_batches = self.batches
        self._extend_segments(active_batch)
        if not self.is_static:
            for batch in committed_batches:
                for sprite, (velocity_x, velocity_y) in zip(batch.sprites, batch.velocities, strict=True):
                    x, y = sprite.position
                    sprite.position = (x + velocity_x * dt, y + velocity_y * dt)
        if active_batch.age > 1 / SEGMENTS_PER_SECOND - dt / 2:
            self._commit_segments(active_batch)

    def draw(self) -> None:
        for sprite_list in self.sprite_lists:
            sprite_list.draw(blend_function=ADDITIVE_BLEND)

    def _extend_segments(self, batch: SegmentBatch) -> None:
        """Stretch each segment of `batch` from its start to its ship."""
        width = self.radius * trails.GLOW.width[0]
        for sprite, ship, (x, y) in zip(batch.sprites, self.ships, self.segment_starts, strict=True):
            end_x, end_y = ship.position
            dx = end_x - x
            dy = end_y - y
            length = hypot(dx, dy)
            sprite.position = (x + dx / 2, y + dy / 2)
            sprite.angle = degrees(atan2(dx, dy))
            sprite.size = (width, length if length < TELEPORT_DISTANCE else 0)

    def _commit_segments(self, active_batch: SegmentBatch) -> None:
        """Detach `active_batch` from the ships, and reuse the oldest batch as the active one."""
        self.segment_starts = [ship.position for ship in self.ships]
        if not self.is_static:
            start_width, end_width = trails.GLOW.width
            speed = trails.GLOW.drift
            angles = [radians(ship.angle) for ship in self.ships]
            active_batch.velocities = [(-speed * sin(angle), -speed * cos(angle)) for angle in angles]
            for batch in self.batches:
                normalized_age = batch.age / trails.GLOW.seconds
                width = self.radius * (start_width + (end_width - start_width) * normalized_age)
                for sprite in batch.sprites:
                    sprite.width = width
        self.batches.rotate()
        self.batches[0].age = 0.0


class ExplosionSpark(LifetimeParticle):
    diameter: float

    def update(self, delta_time: float = 1 / 60) -> None:
        """Replace the inherited updates, which are slower and apply neither drag nor shrinking."""
        self.lifetime_elapsed += delta_time
        life_fraction = max(1 - self.lifetime_elapsed / self.lifetime_original, 0)
        x, y = self.position
        velocity_x, velocity_y = self.velocity
        drag = bursts.EXPLOSION.spark_drag**delta_time
        self.position = (x + velocity_x * delta_time, y + velocity_y * delta_time)
        self.velocity = (velocity_x * drag, velocity_y * drag)
        self.size = (self.diameter * (0.5 + 0.5 * life_fraction),) * 2
        self.alpha = int(255 * life_fraction)


class PooledExplosions:
    """Only the sparks of `EXPLOSION`, through `arcade.particles`. Emitters and their buffers are pooled."""

    def __init__(self) -> None:
        self.texture = create_spark_texture()
        self.uniform = Random(0).uniform
        self.live_emitters: list[Emitter] = []
        self.free_emitters: list[Emitter] = []

    def burst(self, position: tuple[float, float], radius: float) -> None:
        if self.free_emitters:
            emitter = self.free_emitters.pop()
        else:
            emitter = Emitter(position, EmitBurst(0), self._create_spark)
        emitter.center_x, emitter.center_y = position
        emitter.radius = radius
        emitter.rate_factory = EmitBurst(bursts.EXPLOSION.sparks)
        self.live_emitters.append(emitter)

    def update(self, dt: float) -> None:
        emitters = self.live_emitters
        self.live_emitters = []
        for emitter in emitters:
            emitter.update(dt)
            (self.free_emitters if emitter.can_reap() else self.live_emitters).append(emitter)

    def draw(self) -> None:
        for emitter in self.live_emitters:
            emitter.draw()

    def _create_spark(self, emitter: Emitter) -> ExplosionSpark:
        style = bursts.EXPLOSION
        uniform = self.uniform
        velocity = rect(uniform(*style.spark_speed) * emitter.radius, uniform(0, tau))
        lifetime = uniform(*style.spark_life) * style.seconds
        spark = ExplosionSpark(self.texture, (velocity.real, velocity.imag), lifetime)
        spark.diameter = 2 * uniform(*style.spark_size) * emitter.radius
        spark.color = style.colors[1]
        return spark
