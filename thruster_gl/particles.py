"""The built-in particle styles."""

from thruster_gl.config.base import register_presets
from thruster_gl.config.particle import ParticleStyle

PLAIN = ParticleStyle()
"""White points of light that fade out. It has the default value in every field."""

FIRE = ParticleStyle(
    rate=60, count=50, lifetime=(0.6, 1.7), spread=40, spawn_radius=0.22,
    speed=(0.7, 3.0), inherit_velocity=0.3, drag=0.15, gravity_scale=-0.25, bounce=0,
    shape="puff", size=(0.24, 0.42), stretch=0.3, size_curve=(0.8, 1.05, 1.3, 2.0, 2.7),
    colors=((255, 214, 96), (255, 122, 18), (140, 42, 14), (66, 58, 58), (76, 72, 74), (88, 86, 90)),
    opacity_curve=(0.6, 0.9, 0.6, 0.5, 0.35, 0), blend="alpha", emission=1,
)  # fmt: skip
"""A ship on fire: flames that turn into dark smoke."""

SMOKE = ParticleStyle(
    rate=22, count=44, lifetime=(2.2, 3.6), spread=34, spawn_radius=0.12,
    speed=(0.35, 2.5), inherit_velocity=0.3, drag=0.2, gravity_scale=-0.04, bounce=0,
    angular_velocity=(-30, 30), shape="puff", size=(0.3, 0.48), size_curve=(0.6, 1.5, 2.2, 2.7, 3.2),
    colors=((92, 90, 92), (122, 120, 122), (146, 146, 150)),
    opacity_curve=(0.45, 0.6, 0.5, 0.38, 0.24, 0), blend="alpha",
)  # fmt: skip
"""A column of gray smoke, which widens and dissolves."""

EMBERS = ParticleStyle(
    rate=34, count=60, lifetime=(1.0, 2.6), spread=100, spawn_radius=0.35,
    speed=(0.3, 3.6), inherit_velocity=0.4, drag=0.6, gravity_scale=-0.08,
    shape="streak", size=(0.03, 0.075), stretch=0.1, min_pixels=0.8, size_curve=(1, 1, 0.7),
    colors=((255, 200, 80), (255, 120, 16), (255, 72, 8), (210, 36, 8)),
    opacity_curve=(1, 1, 0.75, 1, 0.85, 0), cover=1,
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
    rate=10, count=22, lifetime=(1.6, 2.6), spread=70, spawn_radius=0.3,
    speed=(0.6, 4.0), inherit_velocity=0.7, drag=0.45, bounce=0.35,
    rotation=(0, 360), angular_velocity=(-480, 480), shape="shard", size=(0.13, 0.4),
    colors=((255, 170, 64), (128, 100, 90), *[(112, 116, 126)] * 4),
    opacity_curve=(1, 1, 1, 1, 1, 0), blend="alpha", emission=1,
)  # fmt: skip
"""Tumbling shards of metal, which start hot."""

FIREWORK = ParticleStyle(
    rate=120, count=260, lifetime=(0.9, 1.9), spread=40,
    speed=(0.8, 9), drag=1.8, gravity_scale=0.25,
    shape="streak", size=(0.02, 0.045), stretch=0.4, min_pixels=0.8, size_curve=(0.8, 1, 1, 0.8),
    colors=((255, 206, 90), (255, 150, 30), (255, 60, 70), (255, 40, 170), (190, 50, 255)), cooling=0.3,
    opacity_curve=(0.8, 1, 1, 1, 0.9, 0), cover=1,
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
