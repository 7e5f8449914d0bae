"""Builders for scenes with trails and bursts."""

import cmath

from tests.helpers.fleets import replace_style
from tests.helpers.stepping import DT, simulate_seconds
from thruster_gl import bursts, styles, trails
from thruster_gl.arcade import ThrusterList

SKY_BLUE = (120, 190, 240, 255)
WHITE = (255, 255, 255, 255)
TRANSPARENT = (0, 0, 0, 0)

NO_FLAME = replace_style(reach=0, overshoot=0, choke=0, spark_rate=0)
"""A flame style with no cones and no sparks, so that only the trail is drawn."""

GRAY_TRAIL = replace_style(trails.GLOW, colors="#808080", width=(1.5, 1.5), core=0, drift=0)
"""A uniform trail at half brightness, so that overdraw shows as brighter pixels."""


def create_trail_thruster(trail=GRAY_TRAIL, seed=1, pixel_size=None, **fields):
    """Return a `ThrusterList` and its only thruster, which draws a trail and no flame."""
    flames = ThrusterList(seed, pixel_size=pixel_size)
    return flames, flames.add(**{"radius": 10, "style": NO_FLAME, "heat": 50, "trail": trail} | fields)


def move_along_path(flames, thruster, path, start=-1.0, end=0.0, dt=DT):
    """Move `thruster` along `path(time) -> x + yj`, heading along the tangent, and return `flames`."""
    for frame in range(round(start / dt), round(end / dt) + 1):
        position = complex(path(frame * dt))
        thruster.position = (position.real, position.imag)
        thruster.heading = cmath.phase(path(frame * dt + 1e-3) - position)
        flames.update(dt)
    return flames


def sample_horizontal_path(time):
    """Return the position on a path that crosses the image along y = 0 and reaches x = 140 at time 0."""
    return 140 + 280 * time


def create_straight_trail(trail=GRAY_TRAIL, dt=DT, **fields):
    """Return a `ThrusterList` whose thruster has followed `sample_horizontal_path` for one second."""
    flames, thruster = create_trail_thruster(trail, **fields)
    return move_along_path(flames, thruster, sample_horizontal_path, dt=dt)


def create_aged_burst(age, style=bursts.EXPLOSION, seed=1, position=(0, 0), **options):
    """Return a `ThrusterList` with one burst that is `age` seconds old."""
    flames = ThrusterList(seed)
    flames.burst(position, style=style, **options)
    return simulate_seconds(flames, age)


def create_preset_scene(seed=1, pixel_size=None, center=0j, **overrides):
    """Return a `ThrusterList` that shows three flames with trails, and every burst preset.

    `overrides` replaces fields in all of the styles.
    """
    flames = ThrusterList(seed, pixel_size=pixel_size)
    flame_styles = (styles.ROCKET, styles.ION, styles.RCS)
    thrusters = [
        flames.add(
            radius=10,
            heat=50,
            style=replace_style(flame_style, **overrides),
            trail=replace_style(trail_style, **overrides),
        )
        for flame_style, trail_style in zip(
            flame_styles, (trails.GLOW, trails.SMOKE, trails.CONTRAIL), strict=True
        )
    ]
    for frame in range(-50, 1):
        for row, thruster in enumerate(thrusters):
            y = 100 - 35 * row + 8 * cmath.sin(frame / 9)
            position = center + sample_horizontal_path(frame * DT) + 1j * y
            thruster.position = (position.real, position.imag)
        if frame == -8:
            for column, burst_style in enumerate(bursts.BY_NAME.values()):
                position = center + 100 * column - 100 - 60j
                style = replace_style(burst_style, **overrides)
                flames.burst((position.real, position.imag), 25, style, direction=(1, 1))
        flames.update(DT)
    return flames
