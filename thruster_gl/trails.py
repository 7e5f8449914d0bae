"""The built-in trail styles."""

from thruster_gl.config.base import register_presets
from thruster_gl.config.trail import TrailStyle

GLOW = TrailStyle()
"""An additive streak in the flame's color."""

SMOKE = TrailStyle(
    seconds=1.8, width=(1.7, 8.0), drift=35, softness=0.75, turbulence=1, billow_size=2.8,
    colors=((222, 222, 222), (186, 186, 188), (148, 148, 152), (116, 116, 122)),
    opacity=0.95, fade=0.8, fade_in=0.03, core=0, glows=False, plume_speed=7,
)  # fmt: skip
"""Missile smoke, which widens and dissolves."""

CONTRAIL = TrailStyle(
    seconds=3.5, width=(0.3, 0.8), drift=20, softness=0.8, turbulence=0.25, billow_size=0.6,
    colors=((238, 241, 247), (220, 226, 236), (206, 214, 228)),
    opacity=0.95, fade=1.0, fade_in=0.025, core=0, glows=False,
)  # fmt: skip
"""A long, thin, white vapor trail."""

TRACER = TrailStyle(
    seconds=0.07, width=(3.8, 1.0), drift=0, softness=0.85, gravity_scale=0, fade=0.55, core=1,
    prewarm_speed=1100,
)  # fmt: skip
"""A bullet's short, hot streak, in the thruster's color. It has its full length in its first frame."""

BY_NAME = register_presets(TrailStyle, glow=GLOW, smoke=SMOKE, contrail=CONTRAIL, tracer=TRACER)
"""The presets, by lowercase name. Such a name is accepted wherever a style is."""
