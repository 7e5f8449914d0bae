"""The built-in flame styles."""

from thruster_gl.config.base import register_presets
from thruster_gl.config.flame import FlameStyle

CLASSIC = FlameStyle()
"""Four hard-edged triangles, from yellow to deep red, and a few sparks."""

STANDARD = FlameStyle(
    width=0.115, swell=0.5, base_taper=0.02, bulge=0.55, softness=0.6,
    turbulence=0.24, turbulence_detail=3.5, turbulence_speed=3.5, turbulence_stretch=3.2,
    glow_width=1.9, glow_alpha=0.26, main_alpha=1.0, core_length=0.72, core_width=0.58,
    second_length=0.9, second_width=0.8, second_alpha=0.85,
    spark_size=(0.35, 0.75), spark_along=(0.45, 0.95), spark_spread=16, spark_jitter=42, spark_drift=170,
    spark_inherit=0.5, spark_ship_radius=37.5, spark_stretch=0.075, spark_cooling=0.8, cover=1,
)  # fmt: skip
"""A soft jet with the heat colors and flicker of `CLASSIC`, for any background and any size of ship."""

ROCKET = FlameStyle(
    reach=1.45, overshoot=0.35, choke=0.15, width=0.18, swell=0.45,
    flicker_amount=0.04, flicker_speed=17, shimmer_amount=0.03,
    glow_length=1.05, glow_width=1.7, glow_alpha=0.34,
    main_alpha=1.0,
    core_length=0.62, core_width=0.6, core_alpha=1.0,
    second_length=0.8, second_width=0.8, second_alpha=0.9, second_amount=0.06,
    outer_colors=((255, 170, 60), (255, 130, 36), (255, 96, 22), (245, 60, 16), (215, 32, 14)),
    core_colors=((255, 250, 235), (255, 240, 215), (255, 180, 110)),
    rounded_base=0.6, bulge=1.0, softness=0.8, turbulence=0.9, turbulence_detail=7, turbulence_speed=2.2,
    spool_up=0.2, spool_down=0.3, flare=0.35, sparks_linger=True,
    spark_rate=110, max_sparks=160, spark_life=(0.2, 0.65), spark_size=(0.6, 1.7), spark_along=(0.15, 0.8),
    spark_spread=22, spark_jitter=55, spark_drift=170, spark_inherit=0.5, spark_brighten=75,
    spark_ship_radius=37.5, spark_stretch=0.055, spark_cooling=1, cover=1,
)  # fmt: skip
"""A wide, turbulent flame with many sparks."""

ION = FlameStyle(
    reach=1.7, overshoot=0.4, choke=0.2, width=0.075, swell=0.3,
    flicker_amount=0.008, flicker_speed=9, shimmer_amount=0.005,
    glow_length=0.85, glow_width=3.6, glow_alpha=0.42,
    main_alpha=0.95,
    core_length=0.75, core_width=0.45, core_alpha=1.0,
    second_length=0.35, second_width=1.7, second_alpha=0.5, second_amount=0.03,
    outer_colors=((40, 205, 255), (35, 160, 255), (40, 115, 255), (80, 85, 255), (135, 65, 255)),
    core_colors=((225, 255, 255), (205, 240, 255), (225, 200, 255)),
    rounded_base=1.0, bulge=0.3, softness=1.0,
    spool_up=0.3, spool_down=0.4, flare=0.3, sparks_linger=True,
    spark_rate=14, max_sparks=24, spark_life=(0.25, 0.6), spark_size=(0.6, 1.1), spark_along=(0.2, 0.7),
    spark_spread=7, spark_jitter=5, spark_drift=190, spark_inherit=0.7, spark_brighten=90,
    spark_ship_radius=37.5, spark_stretch=0.06, spark_cooling=1, cover=1,
)  # fmt: skip
"""A thin, steady, blue flame."""

AFTERBURNER = FlameStyle(
    reach=2.1, overshoot=0.45, choke=0.15, width=0.135, swell=0.25,
    flicker_amount=0.012, flicker_speed=31, shimmer_amount=0.01,
    glow_length=1.0, glow_width=2.0, glow_alpha=0.28,
    main_alpha=0.75,
    core_length=0.34, core_width=0.75, core_alpha=1.0,
    second_length=0.6, second_width=1.1, second_alpha=0.35, second_amount=0.04,
    outer_colors=((60, 110, 255), (90, 90, 255), (135, 80, 240), (235, 85, 105), (255, 75, 25)),
    core_colors=((190, 235, 255), (255, 195, 70), (255, 215, 110)),
    rounded_base=0.7, bulge=0.4, softness=0.6, turbulence=0.18, turbulence_detail=12, turbulence_speed=4,
    diamonds=1.0, diamond_count=7,
    spool_up=0.12, spool_down=0.2, flare=0.25, sparks_linger=True,
    spark_rate=25, max_sparks=30, spark_life=(0.1, 0.3), spark_size=(0.6, 1.3), spark_along=(0.3, 0.85),
    spark_spread=14, spark_jitter=22, spark_drift=380, spark_inherit=0.6, spark_brighten=80,
    spark_ship_radius=37.5, spark_stretch=0.035, spark_cooling=1, cover=1,
)  # fmt: skip
"""A long flame with shock diamonds."""

RCS = FlameStyle(
    reach=0.68, overshoot=0.16, choke=0.06, width=0.09, swell=0.4,
    flicker_amount=0.05, flicker_speed=40, shimmer_amount=0.04,
    glow_length=1.1, glow_width=2.3, glow_alpha=0.3,
    main_alpha=0.6,
    core_length=0.75, core_width=0.5, core_alpha=0.6,
    second_length=0.9, second_width=1.5, second_alpha=0.35, second_speed=47,
    outer_colors=((190, 215, 255), (205, 222, 255), (225, 232, 250), (250, 228, 210), (255, 205, 170)),
    core_colors=((255, 255, 255), (255, 255, 255), (255, 240, 220)),
    rounded_base=0.8, bulge=1.0, softness=1.0, turbulence=0.6, turbulence_detail=4, turbulence_speed=7,
    spool_up=0.03, spool_down=0.06, flare=0.5, sparks_linger=True,
    spark_rate=45, max_sparks=24, spark_life=(0.06, 0.2), spark_size=(0.5, 1.0), spark_along=(0.3, 0.8),
    spark_spread=8, spark_jitter=55, spark_drift=150, spark_inherit=0.9, spark_brighten=0,
    spark_ship_radius=37.5, spark_stretch=0.045, spark_cooling=1, cover=1,
)  # fmt: skip
"""A short white jet with a fast throttle response, for maneuvering thrusters."""

BY_NAME = register_presets(
    FlameStyle, classic=CLASSIC, standard=STANDARD, rocket=ROCKET, ion=ION, afterburner=AFTERBURNER, rcs=RCS
)
"""The presets, by lowercase name. Such a name is accepted wherever a style is."""
