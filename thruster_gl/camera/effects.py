"""Screen shake, rumble and zoom pulses. They offset the rendered view, and never the camera itself.

The field names of the dataclasses are keys of a pickled `Camera`: see `serialization.py`.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from thruster_gl.core.validation import validate_number

type Easing = Callable[[float], float]
type EasingName = Literal["linear", "ease_in", "ease_out", "ease_in_out"]
type _Sample = list[float]  # x, y and roll, each from -1 to 1

EASINGS: dict[str, Easing] = {
    "linear": lambda progress: progress,
    "ease_in": lambda progress: progress * progress,
    "ease_out": lambda progress: progress * (2 - progress),
    "ease_in_out": lambda progress: progress * progress * (3 - 2 * progress),
}

_NOISE_TABLE_SIZE = 256
_SAMPLE_BATCH_SIZE = 64  # numpy generates this many in about the time of one


def validate_amplitude(name: str, value: object) -> float:
    """Validate a number, and clamp it to 0 or more: a formula such as `heat - limit` may be negative."""
    return max(validate_number(name, value), 0.0)


@dataclass(frozen=True, slots=True)
class ShakeParams:
    """The validated arguments of one `shake` call. `direction` is a unit vector."""

    amplitude: float = 0.0
    duration: float = 1.0
    frequency: float | None = None
    direction: tuple[float, float] | None = None
    roll: float = 0.0
    real_time: bool = False


_NO_SHAKE = ShakeParams()


@dataclass(slots=True)
class ScreenShake:
    """The one active shake, which only a stronger shake replaces."""

    rng: np.random.Generator
    noise_table: list[_Sample] = field(default_factory=list)
    pending_samples: list[_Sample] = field(default_factory=list)
    noise_time: float = 0.0  # continues across shakes, so that one restarted in every frame stays smooth
    params: ShakeParams = _NO_SHAKE
    remaining_time: float = 0.0
    offset: complex = 0j
    roll: float = 0.0

    def __post_init__(self) -> None:
        self.noise_table = self.noise_table or self._generate_samples(_NOISE_TABLE_SIZE)

    @property
    def magnitude(self) -> float:
        """The current upper bound of the offset on each axis, in world units."""
        return self.params.amplitude * self.remaining_time / self.params.duration

    @property
    def max_roll(self) -> float:
        """The current upper bound of the roll, in degrees."""
        return self.params.roll * self.remaining_time / self.params.duration

    def try_start(self, params: ShakeParams) -> bool:
        """Start a shake if it is stronger than the remainder of the active one, and return whether it is."""
        is_stronger = params.amplitude * params.duration > self.params.amplitude * self.remaining_time
        if is_stronger:
            self.params = params
            self.remaining_time = params.duration
        return is_stronger

    def stop(self) -> None:
        """End the active shake."""
        self.params = _NO_SHAKE
        self.remaining_time = 0.0
        self.offset = 0j
        self.roll = 0.0

    def update(self, dt: float, wall_dt: float) -> None:
        """Advance the shake and sample a new offset and roll. A time step of 0 keeps the previous ones."""
        params = self.params
        if params.real_time:
            dt = wall_dt
        if dt == 0:
            return
        self.noise_time += dt
        self.remaining_time -= dt
        if self.remaining_time <= 0:
            self.stop()
            return
        x, y, roll = self._sample_waveform()
        envelope = self.remaining_time / params.duration
        magnitude = params.amplitude * envelope
        self.offset = complex(x * magnitude, y * magnitude)
        self.roll = roll * params.roll * envelope

    def _sample_waveform(self) -> _Sample:
        """Sample a cosine along `direction`, value noise at `frequency`, or else white noise."""
        params = self.params
        if params.direction is not None:
            elapsed = params.duration - self.remaining_time
            wave = math.cos(math.tau * (params.frequency or 0.0) * elapsed)
            return [params.direction[0] * wave, params.direction[1] * wave, wave]
        if params.frequency is not None:
            return self._sample_value_noise(self.noise_time * params.frequency)
        if not self.pending_samples:
            self.pending_samples = self._generate_samples(_SAMPLE_BATCH_SIZE)
        return self.pending_samples.pop()

    def _sample_value_noise(self, coordinate: float) -> _Sample:
        """Interpolate between two adjacent entries of `noise_table` with smoothstep."""
        index, fraction = divmod(coordinate, 1)
        weight = fraction * fraction * (3 - 2 * fraction)
        previous_entry = self.noise_table[int(index) % _NOISE_TABLE_SIZE]
        next_entry = self.noise_table[int(index + 1) % _NOISE_TABLE_SIZE]
        return [start + (end - start) * weight for start, end in zip(previous_entry, next_entry, strict=True)]

    def _generate_samples(self, count: int) -> list[_Sample]:
        samples: list[_Sample] = self.rng.uniform(-1, 1, (count, 3)).tolist()
        return samples


@dataclass(slots=True)
class Rumble:
    """Continuous white noise that is added to the active shake, and does not compete with it."""

    rng: np.random.Generator
    amplitude: float = 0.0
    sample: complex = 0j

    @property
    def offset(self) -> complex:
        """The current offset, in world units."""
        return self.amplitude * self.sample

    def update(self, dt: float) -> None:
        """Sample a new offset. A time step of 0 keeps the previous one."""
        if self.amplitude and dt:
            self.sample = complex(2 * self.rng.random() - 1, 2 * self.rng.random() - 1)


@dataclass(slots=True)
class ZoomPulse:
    """The one active zoom pulse: `factor` jumps to `peak`, and eases back to exactly 1."""

    peak: float = 1.0
    duration: float = 1.0
    easing: Easing = EASINGS["linear"]
    remaining_time: float = 0.0
    factor: float = 1.0

    def try_start(self, peak: float, duration: float, easing: Easing) -> bool:
        """Start a pulse if it is stronger than the remainder of the active one, and return whether it is."""
        initial_factor = _evaluate_pulse(peak, easing, 0.0)
        is_stronger = abs(1 - peak) * duration > abs(1 - self.peak) * self.remaining_time
        if is_stronger:
            self.peak = peak
            self.duration = duration
            self.easing = easing
            self.remaining_time = duration
            self.factor = initial_factor
        return is_stronger

    def stop(self) -> None:
        """End the active pulse, and release its easing function."""
        self.easing = EASINGS["linear"]
        self.remaining_time = 0.0
        self.factor = 1.0

    def update(self, wall_dt: float) -> None:
        """Advance the pulse. If the easing function raises an exception, the pulse ends."""
        if not self.remaining_time:
            return
        easing = self.easing
        remaining_time = self.remaining_time - wall_dt
        self.stop()  # undone below, unless `easing` raises
        if remaining_time > 0:
            self.factor = _evaluate_pulse(self.peak, easing, 1 - remaining_time / self.duration)
            self.easing = easing
            self.remaining_time = remaining_time


def _evaluate_pulse(peak: float, easing: Easing, progress: float) -> float:
    """Return the zoom factor at `progress`, from 0 to 1."""
    return peak + (1 - peak) * validate_number("the result of easing", easing(progress))
