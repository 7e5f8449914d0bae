"""Draws the random values of new particles in blocks, because a numpy call costs more than the values."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from thruster_gl.core.datatypes import Array
from thruster_gl.core.ops import MathOps
from thruster_gl.core.table import ARRAY_OPS

_MIN_BLOCK_SIZE = 256
_MAX_BLOCK_SIZE = 8192


class SpawnSampler:
    """Yields `convert(uniform_samples, ops, *arguments)`, in a sequence that batch sizes do not affect."""

    def __init__(
        self, rng: np.random.Generator, value_count: int, convert: Callable[..., Sequence[Array]]
    ) -> None:
        self._rng = rng
        self._convert = convert
        self._uniform_samples = np.zeros((value_count, 0), np.float32)
        self._next_index = 0
        self._block: Sequence[Array] = ()
        self._block_arguments: object = None  # those for which `_block` holds all the samples, converted

    def take_samples(
        self, count: int, ops: MathOps, arguments: tuple[Any, ...], are_shared: bool
    ) -> Sequence[Any]:
        """Return the values of `count` particles. Unless `are_shared`, `arguments` may hold arrays."""
        start = self._next_index
        if start + count > self._uniform_samples.shape[1]:
            size = max(count, min(_MIN_BLOCK_SIZE + 32 * count, _MAX_BLOCK_SIZE))
            new_samples = self._rng.random((size, len(self._uniform_samples)), np.float32).T
            self._uniform_samples = np.ascontiguousarray(
                np.hstack([self._uniform_samples[:, start:], new_samples])
            )
            self._block_arguments = arguments if are_shared else None
            self._block = self._convert(self._uniform_samples, ARRAY_OPS, *arguments) if are_shared else ()
            start = 0
        self._next_index = end = start + count
        if are_shared and arguments == self._block_arguments:
            return [values[start:end] if ops is ARRAY_OPS else values.item(start) for values in self._block]
        samples = (
            self._uniform_samples[:, start:end]
            if ops is ARRAY_OPS
            else self._uniform_samples[:, start].tolist()
        )
        return self._convert(samples, ops, *arguments)
