"""Separation of a target's continuous motion, which the camera matches, from its teleports."""

import math
from dataclasses import dataclass

_RELATIVE_TOLERANCE = 0.5  # of the current speed
_SMOOTHING_TIME = 0.08  # seconds, for each of two cascaded low-pass filters
_RECURRENCE_TIME = 0.3  # seconds: jumps that repeat within this time are motion, as in network updates


@dataclass(slots=True)
class VelocityFilter:
    """Limits the change of a measured velocity per update, and smooths it for the lookahead.

    A sample that differs from `velocity` by more than a tolerance is an outlier. The first outlier is
    ignored, so a teleport of any length never counts as motion. Consecutive ones are approached gradually.
    """

    velocity: complex = 0j
    partly_smoothed_velocity: complex = 0j
    smoothed_velocity: complex = 0j
    time_since_outlier: float = math.inf

    def update(self, displacement: complex, elapsed: float, tolerance: float) -> bool:
        """Filter `displacement / elapsed`, and return whether it is the first of a run of outliers.

        `tolerance` is the largest change of velocity that is accepted at rest, in world units per second.
        """
        sample = displacement / elapsed
        change = sample - self.velocity
        max_change = tolerance + _RELATIVE_TOLERANCE * abs(self.velocity)
        is_first_outlier = False
        if not sample or abs(change) <= max_change:
            self.velocity = sample
            self.time_since_outlier += elapsed
        else:
            is_first_outlier = self.time_since_outlier > 0
            if not is_first_outlier:
                self.velocity += change * (max_change / abs(change))
            if not 0 < self.time_since_outlier < _RECURRENCE_TIME:
                sample = self.velocity
            self.time_since_outlier = 0.0

        weight = -math.expm1(-elapsed / _SMOOTHING_TIME)
        self.partly_smoothed_velocity += (sample - self.partly_smoothed_velocity) * weight
        self.smoothed_velocity += (self.partly_smoothed_velocity - self.smoothed_velocity) * weight
        return is_first_outlier
