"""The built-in burst styles."""

from thruster_gl.config.base import register_presets
from thruster_gl.config.burst import BurstStyle

EXPLOSION = BurstStyle()
"""A flash, a fireball that cools and thins as it grows, a shock ring and flying sparks."""

IMPACT = BurstStyle(
    seconds=0.45, max_default_radius=22,
    colors=((255, 246, 205), (255, 184, 44), (255, 112, 18), (226, 56, 12)),
    flash_size=2.7, flash_time=0.5, rays=0.9, fireball=0, ring=0.7, ring_size=0.7, ring_time=0.45,
    streaks=21, streak_reach=3.8, streak_time=0.95,
    sparks=26, spread=75, spark_start=0, spark_speed=(4, 17), spark_size=(0.03, 0.06), spark_drag=0.02,
    light=0.6, light_size=5,
)  # fmt: skip
"""A flash and a cone of sparks along `direction`."""

SHIELD = BurstStyle(
    seconds=0.7, colors=((240, 253, 255), (130, 225, 255), (30, 140, 255), (20, 75, 240)),
    flash=0, fireball=0, ring=0, ripple=1, streaks=0, follows_sprite=True,
    sparks=12, spread=70, spark_start=1, spark_speed=(0.5, 3), spark_life=(0.3, 0.7),
    spark_size=(0.015, 0.03), light=0.5, light_size=3,
)  # fmt: skip
"""A ripple across a shield, brightest toward `direction`. It follows its sprite."""

MUZZLE = BurstStyle(
    seconds=0.2, follows_sprite=True, points_forward=True, max_default_radius=40,
    colors=((255, 252, 235), (255, 214, 96), (255, 140, 30), (226, 70, 14)),
    flash_size=3.2, flash_time=0.6, flash_elongation=2.4, rays=0.5, fireball=0, ring=0, streaks=0,
    sparks=5, spread=44, spark_speed=(7, 14), spark_size=(0.015, 0.025), light=0.4, light_size=3,
)  # fmt: skip
"""The flash of a gun. It follows its sprite, and points along the nose."""

BY_NAME = register_presets(BurstStyle, explosion=EXPLOSION, impact=IMPACT, shield=SHIELD, muzzle=MUZZLE)
"""The presets, by lowercase name. Such a name is accepted wherever a style is."""
