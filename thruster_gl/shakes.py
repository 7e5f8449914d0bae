"""Screen shake presets for common events. Pass one to a camera: `camera.shake(*shakes.hull_hit(0.3))`."""

from typing import NamedTuple

from thruster_gl.camera.effects import validate_amplitude


class Shake(NamedTuple):
    """The first two arguments of a camera's `shake` method.

    Attributes:
        amp: The initial amplitude, in world units.
        dur: The duration in seconds, over which the amplitude decays to 0.
    """

    amp: float
    dur: float


SHIELD_BREAK = Shake(11.0, 0.45)
"""A medium shake, for a shield that is destroyed."""

BOSS_DEATH = Shake(24.0, 0.8)
"""A strong shake, for the largest explosions."""


def shield_hit(fraction: float) -> Shake:
    """Create the shake for damage to a shield.

    Args:
        fraction: The fraction of the shield that is lost, clamped to the range 0 to 1.

    Returns:
        A shake of 4 to 9 world units and 0.18 to 0.3 seconds.
    """
    damage = _validate_and_clamp_fraction(fraction)
    return Shake(4 + 5 * damage, 0.18 + 0.12 * damage)


def hull_hit(fraction: float) -> Shake:
    """Create the shake for damage to a hull.

    Args:
        fraction: The fraction of the hull that is lost, clamped to the range 0 to 1.

    Returns:
        A shake of 6 to 14 world units and 0.25 to 0.45 seconds.
    """
    damage = _validate_and_clamp_fraction(fraction)
    return Shake(6 + 8 * damage, 0.25 + 0.20 * damage)


def impact_telegraph(amp: float) -> Shake:
    """Create the shake that warns of an enemy's attack.

    Args:
        amp: The amplitude, in world units.

    Returns:
        A shake of 0.15 seconds.
    """
    return Shake(validate_amplitude("amp", amp), 0.15)


def hard_brake(amp: float) -> Shake:
    """Create the shake for a sudden stop.

    Args:
        amp: The amplitude, in world units.

    Returns:
        A shake of 0.2 seconds.
    """
    return Shake(validate_amplitude("amp", amp), 0.2)


def overheat(heat_amp: float, over: float) -> Shake:
    """Create the shake of an overheated engine. Start it again in every frame for a continuous vibration.

    Args:
        heat_amp: The amplitude per unit of `over`, in world units.
        over: The amount by which the heat exceeds its limit.

    Returns:
        A shake of 0.08 seconds.
    """
    return Shake(validate_amplitude("heat_amp", heat_amp) * validate_amplitude("over", over), 0.08)


def _validate_and_clamp_fraction(fraction: float) -> float:
    """Validate `fraction` and clamp it to 0 to 1, because damage often exceeds the remaining hit points."""
    return min(validate_amplitude("fraction", fraction), 1.0)
