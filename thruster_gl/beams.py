"""The built-in beam styles."""

from thruster_gl.config.base import register_presets
from thruster_gl.config.beam import BeamStyle

LASER = BeamStyle()
"""A straight red beam with a white core."""

PLASMA = BeamStyle(
    colors=((240, 255, 235), (40, 235, 90), (0, 175, 120)), core_width=0.45, glow_width=5.5, end_width=1.2,
    fade_in=0.15, fade_out=0.3, turbulence=1, wavelength=5, scroll_speed=45,
    amplitude=0.3, arc_width=0.3, arc_distance=1.3, flare_size=3.5, impact_size=5, spark_rate=50,
    light=0.6,
)  # fmt: skip
"""A turbulent green stream inside two coiling arcs."""

LIGHTNING = BeamStyle(
    colors=((250, 252, 255), (80, 115, 255), (80, 50, 255)), core_width=0.45, glow_width=9, end_width=0.7,
    fade_in=0.02, fade_out=0.12, turbulence=0.5, wavelength=15, scroll_speed=3, flicker=0.4,
    amplitude=5.5, jaggedness=1, strike_rate=16, arc_width=0.5, arc_distance=7, flare_size=4, impact_size=6.5,
    spark_rate=45,
)  # fmt: skip
"""A jagged, forked blue arc that strikes repeatedly."""

BY_NAME = register_presets(BeamStyle, laser=LASER, plasma=PLASMA, lightning=LIGHTNING)
"""The presets, by lowercase name. Such a name is accepted wherever a style is."""
