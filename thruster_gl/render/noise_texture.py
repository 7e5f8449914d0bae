"""The tiling texture of billows that smoke and fireballs sample. One fetch replaces about twenty hashes."""

from functools import cache
from itertools import product

import numpy as np
from numpy.typing import NDArray

CELLS_PER_TILE = 16
"""The number of billows across the texture. It divides `NOISE_PERIOD`, at which noise coordinates wrap."""

_TEXTURE_SIZE = 256
_WARP_STRENGTH = 0.2  # in cells
_SEED = 3

type _VectorField = NDArray[np.complex64]


@cache
def generate_texels() -> NDArray[np.uint8]:
    """Return the RGBA texels, which `sample_billows` in billows.glsl decodes."""
    rng = np.random.default_rng(_SEED)
    coordinates = (np.arange(_TEXTURE_SIZE, dtype=np.float32) + 0.5) * (CELLS_PER_TILE / _TEXTURE_SIZE)
    position = (coordinates + 1j * coordinates[:, None]).astype(np.complex64)

    warp = _generate_fractal_noise(rng, 2 * position, 2 * CELLS_PER_TILE)
    offset, squared_distance = _generate_cellular_noise(rng, position + _WARP_STRENGTH * warp)
    # Displacing the density by the offset makes it nearly constant within each billow.
    density = _generate_fractal_noise(rng, position - 0.35 * offset, CELLS_PER_TILE).real

    channels = (0.5 + 0.5 * offset.real, 0.5 + 0.5 * offset.imag, squared_distance, 0.5 + 0.5 * density)
    return np.asarray(np.rint(255 * np.clip(np.stack(channels, axis=-1), 0, 1)), np.uint8)


def _generate_lattice(rng: np.random.Generator, period: int) -> _VectorField:
    """Return `period` x `period` random vectors, whose components are from -1 to 1."""
    return rng.uniform(-1, 1, (period, 2 * period)).astype(np.float32).view(np.complex64)


def _sample_lattice(lattice: _VectorField, cell: _VectorField) -> _VectorField:
    """Return the vectors at integer coordinates, which wrap. The period is a power of two."""
    mask = len(lattice) - 1
    return lattice.take(
        (cell.imag.astype(np.intp) & mask) * len(lattice) + (cell.real.astype(np.intp) & mask)
    )


def _get_cell(position: _VectorField) -> _VectorField:
    return np.floor(position.view(np.float32)).view(np.complex64)


def _generate_fractal_noise(rng: np.random.Generator, position: _VectorField, period: int) -> _VectorField:
    """Return three octaves of value noise, each warped by the one before. Components are about -1 to 1."""
    total = np.zeros_like(position)
    for amplitude in (0.65, 0.5, 0.35):
        lattice = _generate_lattice(rng, period)
        cell = _get_cell(position)
        fraction = (position - cell).view(np.float32)
        weight = (fraction * fraction * (3 - 2 * fraction)).view(np.complex64)
        rows = [
            (1 - weight.real) * _sample_lattice(lattice, start)
            + weight.real * _sample_lattice(lattice, start + 1)
            for start in (cell, cell + 1j)
        ]
        octave = (1 - weight.imag) * rows[0] + weight.imag * rows[1]
        total += amplitude * octave
        position = 2 * position + 0.6 * octave
        period *= 2
    return total


def _generate_cellular_noise(
    rng: np.random.Generator, position: _VectorField
) -> tuple[_VectorField, NDArray[np.float32]]:
    """Return smooth Worley noise: the offset from the nearest feature point, and its squared length."""
    feature_points = 0.5 + 0.5j + 0.36 * _generate_lattice(rng, CELLS_PER_TILE)
    feature_points[::2] += 0.2  # staggering hides the rows and columns
    feature_points[1::2] -= 0.2
    feature_points[:, ::2] += 0.14j
    feature_points[:, 1::2] -= 0.14j
    cell = _get_cell(position)
    offset_sum = np.zeros_like(position)
    distance_sum = np.zeros(position.shape, np.float32)
    weight_sum = np.zeros(position.shape, np.float32)
    for step_x, step_y in product((-1, 0, 1), repeat=2):
        neighbor = cell + complex(step_x, step_y)
        offset = position - neighbor - _sample_lattice(feature_points, neighbor)
        squared_distance = offset.real**2 + offset.imag**2
        weight = np.maximum(1 - 0.6 * squared_distance, 0.01) ** 8
        offset_sum += weight * offset
        distance_sum += weight * squared_distance
        weight_sum += weight
    return offset_sum / weight_sum, distance_sum / weight_sum
