"""Packs the textures of a particle pool into one image, so that one draw call covers them all."""

from collections.abc import Iterable

import numpy as np

from thruster_gl.config.texture import TextureData
from thruster_gl.limits import MAX_ATLAS_SIDE

type TexelRect = tuple[int, int, int, int]
"""The left, bottom, width and height of a texture in the atlas."""


class TextureAtlas:
    """A square image that is filled in shelves. When it is full it doubles, and no texture moves.

    Attributes:
        version: An object that is replaced whenever all of `texels` must be uploaded.
        written_rects: The parts that have been written since then.
    """

    def __init__(self) -> None:
        self.texels = np.zeros((2, 2, 4), np.uint8)
        self.version = object()
        self.written_rects: list[TexelRect] = []
        self._rects: dict[TextureData, TexelRect] = {}
        # The shelf that is being filled
        self._right = 0
        self._bottom = 0
        self._top = 0

    def get_rect(self, texture: TextureData) -> TexelRect:
        """Return the location of `texture`, which is added if it is new. A full atlas raises `ValueError`."""
        if texture not in self._rects:
            height, width, _ = texture.texels.shape
            left, bottom = self._allocate_rect(width, height)
            self.texels[bottom : bottom + height, left : left + width] = texture.texels
            self._rects[texture] = (left, bottom, width, height)
            self.written_rects.append(self._rects[texture])
        return self._rects[texture]

    def repack(self, textures: Iterable[TextureData]) -> None:
        """Keep only `textures`, at new locations. If they do not fit, raise `ValueError` instead."""
        atlas = TextureAtlas()
        for texture in sorted(textures, key=lambda texture: -len(texture.texels)):
            atlas.get_rect(texture)
        vars(self).update(vars(atlas))

    def _allocate_rect(self, width: int, height: int) -> tuple[int, int]:
        while True:
            side = len(self.texels)
            for left, bottom in ((self._right, self._bottom), (0, self._top)):
                if left + width <= side and bottom + height <= side:
                    self._right, self._bottom = left + width, bottom
                    self._top = max(self._top, bottom + height)
                    return left, bottom
            if side >= MAX_ATLAS_SIDE:
                raise ValueError(f"the textures in use exceed limits.MAX_ATLAS_SIDE ({side:,} pixels square)")
            self.texels = np.pad(self.texels, ((0, side), (0, side), (0, 0)))
            self.version = object()
