"""The built-in particle styles."""

from thruster_gl.config.base import register_presets
from thruster_gl.config.particle import ParticleStyle

PLAIN = ParticleStyle()
"""White points of light that fade out. It has the default value in every field."""

FIRE = ParticleStyle(
    rate=60, count=40, lifetime=(0.6, 1.5), spread=44, spawn_radius=0.22,
    speed=(1.2, 3.0), inherit_velocity=0.3, drag=0.3, gravity_scale=-0.25, bounce=0,
    shape="puff", size=(0.24, 0.42), stretch=0.3, size_curve=(0.8, 1.1, 1.0, 1.4, 2.0),
    colors=((255, 214, 96), (255, 128, 20), (196, 52, 12), (70, 52, 50), (72, 68, 70), (84, 82, 86)),
    opacity_curve=(0.6, 0.9, 0.7, 0.65, 0.45, 0), blend="alpha", emission=1,
)  # fmt: skip
"""A ship on fire: flames that turn into dark smoke."""

SMOKE = ParticleStyle(
    rate=20, count=30, lifetime=(2.2, 3.6), spread=26, spawn_radius=0.14,
    speed=(1.1, 2.3), inherit_velocity=0.3, drag=0.2, gravity_scale=-0.04, bounce=0,
    angular_velocity=(-30, 30), shape="puff", size=(0.3, 0.45), size_curve=(0.6, 1.4, 2.0, 2.5, 3.0),
    colors=((92, 90, 92), (122, 120, 122), (146, 146, 150)),
    opacity_curve=(0.6, 0.85, 0.7, 0.5, 0.28, 0), blend="alpha",
)  # fmt: skip
"""A column of gray smoke, which widens and dissolves."""

EMBERS = ParticleStyle(
    rate=34, count=40, lifetime=(0.9, 2.4), spread=110, spawn_radius=0.35,
    speed=(0.6, 3.2), inherit_velocity=0.5, drag=0.9, gravity_scale=-0.08,
    shape="streak", size=(0.025, 0.06), stretch=0.09, min_pixels=0.8, size_curve=(1, 1, 0.6),
    colors=((255, 226, 130), (255, 140, 24), (240, 72, 10), (170, 32, 10)),
    opacity_curve=(1, 1, 0.7, 1, 0.7, 0), cover=1,
)  # fmt: skip
"""Glowing specks that drift and cool."""

FLAMETHROWER = ParticleStyle(
    rate=130, count=80, lifetime=(0.6, 0.95), spread=11,
    speed=(11.5, 15), inherit_velocity=1, drag=1.4, gravity_scale=-0.3, bounce=0,
    shape="puff", size=(0.2, 0.34), stretch=0.09, size_curve=(0.45, 1.5, 2.4, 3.2, 4.0),
    colors=((255, 236, 170), (255, 186, 56), (255, 124, 20), (222, 66, 12), (96, 46, 36), (66, 62, 64)),
    opacity_curve=(1, 0.9, 0.85, 0.8, 0.6, 0), blend="alpha", emission=1,
)  # fmt: skip
"""A long jet of fire. It curves when its nozzle is swept."""

DEBRIS = ParticleStyle(
    rate=9, count=18, lifetime=(1.4, 2.4), spread=70, spawn_radius=0.2,
    speed=(1.0, 4.2), inherit_velocity=1, drag=0.45, bounce=0.35,
    rotation=(0, 360), angular_velocity=(-540, 540), shape="shard", size=(0.07, 0.24),
    colors=((255, 190, 80), (150, 96, 76), *[(112, 113, 120)] * 4),
    opacity_curve=(1, 1, 1, 1, 1, 0), blend="alpha", emission=1,
)  # fmt: skip
"""Tumbling shards of metal, which start hot."""

FIREWORK = ParticleStyle(
    rate=120, count=220, lifetime=(1.0, 1.7), spread=40,
    speed=(4.5, 10), drag=2.3, gravity_scale=0.25,
    shape="streak", size=(0.035, 0.06), stretch=0.3, min_pixels=0.8, size_curve=(1, 1, 0.7),
    colors=((255, 225, 130), (255, 170, 50), (255, 70, 110), (220, 50, 200), (130, 60, 255)), cooling=0.4,
    opacity_curve=(1, 1, 1, 1, 0.8, 0), cover=1,
)  # fmt: skip
"""A shell of streaks that slow down and change color."""

BY_NAME = register_presets(
    ParticleStyle,
    plain=PLAIN,
    fire=FIRE,
    smoke=SMOKE,
    embers=EMBERS,
    flamethrower=FLAMETHROWER,
    debris=DEBRIS,
    firework=FIREWORK,
)
"""The presets, by lowercase name. Such a name is accepted wherever a style is."""
