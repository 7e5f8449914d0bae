"""The built-in particle styles."""

from thruster_gl.config.base import register_presets
from thruster_gl.config.particle import ParticleStyle

PLAIN = ParticleStyle()
"""White points of light that fade out. It has the default value in every field."""

FIRE = ParticleStyle(
    rate=70, count=70, lifetime=(1.0, 1.2), spread=34, spawn_radius=0.3,
    speed=(0.5, 4.2), inherit_velocity=0.15, drag=0.3, gravity_scale=-0.25, bounce=0,
    shape="puff", size=(0.22, 0.38), stretch=0.36, size_curve=(1.0, 1.0, 1.6, 3.6, 4.0, 4.4),
    colors=((255, 176, 56), (255, 116, 16), (236, 60, 10), (46, 54, 60), (74, 73, 76), (88, 86, 90)),
    opacity_curve=(0.6, 0.85, 0.6, 0.3, 0.22, 0), blend="alpha", emission=1,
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
    shape="glow", size=(0.04, 0.17), stretch=0.06, min_pixels=1.2, size_curve=(1, 1, 0.6),
    colors=((255, 190, 70), (255, 124, 20), (255, 84, 12), (230, 44, 8)),
    opacity_curve=(1, 1, 0.75, 1, 0.85, 0), cover=1,
)  # fmt: skip
"""Glowing specks that drift and cool."""

FLAMETHROWER = ParticleStyle(
    rate=130, count=130, lifetime=(0.76, 0.82), spread=10,
    speed=(3.2, 16), inherit_velocity=1, drag=1.3, gravity_scale=-0.3, bounce=0,
    shape="puff", size=(0.2, 0.34), stretch=0.12, size_curve=(0.45, 1.8, 3.3, 7.0, 8.5),
    colors=((255, 232, 160), (255, 180, 50), (255, 124, 20), (246, 74, 10), (52, 58, 62), (66, 66, 68)),
    opacity_curve=(1, 0.85, 0.8, 0.65, 0.28, 0), blend="alpha", emission=1,
)  # fmt: skip
"""A long jet of fire. It curves when its nozzle is swept."""

DEBRIS = ParticleStyle(
    rate=10, count=22, lifetime=(1.6, 2.6), spread=70, spawn_radius=0.3,
    speed=(0.6, 4.0), inherit_velocity=0.7, drag=0.45, bounce=0.35,
    rotation=(0, 360), angular_velocity=(-480, 480), shape="shard", size=(0.08, 0.3),
    colors=((255, 110, 16), *[(108, 114, 126)] * 5),
    opacity_curve=(1, 1, 1, 1, 1, 0), blend="alpha", emission=1,
)  # fmt: skip
"""Tumbling shards of metal, which start hot."""

FIREWORK = ParticleStyle(
    rate=120, count=260, lifetime=(0.9, 1.9), spread=40,
    speed=(0.8, 9), inherit_velocity=1, drag=1.8, gravity_scale=0.25,
    shape="streak", size=(0.02, 0.045), stretch=0.4, min_pixels=0.8, size_curve=(0.8, 1, 1, 0.8),
    colors=((255, 206, 90), (255, 150, 30), (255, 60, 70), (255, 40, 170), (190, 50, 255)), cooling=0.3,
    opacity_curve=(0.8, 1, 1, 1, 0.9, 0), cover=1,
)  # fmt: skip
"""A shell of streaks that slow down and change color."""

BY_NAME = register_presets(
    ParticleStyle, plain=PLAIN, fire=FIRE, smoke=SMOKE, embers=EMBERS, flamethrower=FLAMETHROWER,
    debris=DEBRIS, firework=FIREWORK,
)  # fmt: skip
"""The presets, by lowercase name. Such a name is accepted wherever a style is."""
