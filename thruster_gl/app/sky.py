"""The stars, nebula, blue sky and clouds behind the demo and the studio."""

from functools import cache
from itertools import cycle

import numpy as np
from PIL import Image

from thruster_gl.core.datatypes import RGB, FloatArray

NIGHT_COLOR = (4, 6, 14)

_NOISE_SIZE = 512
_STAR_COLORS = ((255, 255, 255), (180, 205, 255), (255, 228, 190))


def generate_stars(count: int) -> tuple[FloatArray, FloatArray, list[tuple[int, int, int, int]]]:
    """Return the stars' positions from 0 to 1, their parallax factors, and their RGBA colors."""
    rng = np.random.default_rng(7)
    positions = rng.random((count, 2))
    parallax_factors = 0.15 + 0.75 * rng.random(count) ** 3
    alphas = (130 + 135 * parallax_factors).round().astype(int).tolist()
    return positions, parallax_factors, [(*color, alpha) for color, alpha in zip(cycle(_STAR_COLORS), alphas)]


def generate_nebula() -> Image.Image:
    """Return a translucent, tileable nebula."""
    density = _generate_noise(seed=3, smoothness=1.75)
    hue = _generate_noise(seed=4, smoothness=2.4)
    alpha = 0.42 * _smoothstep((density + 1.2) / 4)
    return _mix_colors((30, 70, 150), (110, 40, 130), 0.5 + 0.4 * hue, alpha)


def generate_day_gradient() -> Image.Image:
    """Return an opaque, vertical blue gradient."""
    row_fractions = np.linspace(0, 1, 256)[:, None].repeat(4, axis=1)
    return _mix_colors((28, 88, 176), (122, 186, 236), row_fractions, np.ones_like(row_fractions))


@cache
def generate_clouds() -> Image.Image:
    """Return translucent, tileable clouds."""
    density = _generate_noise(seed=8, smoothness=2.0, min_frequency=3)
    slope_toward_sun = density - np.roll(density, (5, 3), axis=(0, 1))
    alpha = 0.6 * _smoothstep((density + 0.1) / 2.2)
    return _mix_colors((190, 208, 235), (255, 255, 255), 0.65 + slope_toward_sun, alpha)


def _generate_noise(seed: int, smoothness: float, min_frequency: int = 2) -> FloatArray:
    """Return tileable noise with mean 0 and standard deviation 1.

    Above `min_frequency`, in cycles per tile, its amplitude falls as `frequency ** -smoothness`.
    """
    frequencies = np.fft.fftfreq(_NOISE_SIZE, 1 / _NOISE_SIZE)
    spectrum = np.fft.fft2(np.random.default_rng(seed).normal(size=(_NOISE_SIZE, _NOISE_SIZE)))
    attenuation = np.hypot(frequencies[:, None], frequencies).clip(min_frequency) ** smoothness
    noise = np.fft.ifft2(spectrum / attenuation).real
    return np.asarray((noise - noise.mean()) / noise.std())


def _smoothstep(values: FloatArray) -> FloatArray:
    clamped = values.clip(0, 1)
    return np.asarray(clamped * clamped * (3 - 2 * clamped))


def _mix_colors(start_color: RGB, end_color: RGB, fractions: FloatArray, alpha: FloatArray) -> Image.Image:
    """Create an image that interpolates two colors by `fractions`. Both arrays are from 0 to 1."""
    colors = start_color + np.subtract(end_color, start_color) * fractions.clip(0, 1)[..., None]
    return Image.fromarray(np.dstack([colors, alpha * 255]).round().astype(np.uint8))
