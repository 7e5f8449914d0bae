"""Packs the textures of a particle pool into one image, so that one draw call covers them all."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from thruster_gl.config.texture import TextureData
from thruster_gl.limits import MAX_ATLAS_SIDE

type TexelRect = tuple[int, int, int, int]
"""The left, bottom, width and height of a texture in the atlas."""


@dataclass
class _Shelf:
    bottom: int
    height: int
    used_width: int = 0


class TextureAtlas:
    """A square `TextureImage` that is filled in shelves. When it is full it doubles, and no texture moves."""

    def __init__(self) -> None:
        self.clear()

    def clear(self) -> None:
        """Remove every texture."""
        self.texels = np.zeros((2, 2, 4), np.uint8)
        self.version = object()
        self.written_rects: list[TexelRect] = []
        self._rects: dict[TextureData, TexelRect] = {}
        self._shelves: list[_Shelf] = []

    def get_rect(self, texture: TextureData) -> TexelRect:
        """Return the location of `texture`, which is added if it is new. A full atlas raises `ValueError`."""
        if texture not in self._rects:
            height, width, _ = texture.texels.shape
            shelf = self._find_shelf(width, height)
            left = shelf.used_width
            shelf.used_width += width
            self.texels[shelf.bottom : shelf.bottom + height, left : left + width] = texture.texels
            self._rects[texture] = (left, shelf.bottom, width, height)
            self.written_rects.append(self._rects[texture])
        return self._rects[texture]

    def repack(self, textures: Iterable[TextureData]) -> None:
        """Keep only `textures`, at new locations. If they do not fit, raise `ValueError` instead."""
        atlas = TextureAtlas()
        for texture in sorted(textures, key=lambda texture: -len(texture.texels)):
            atlas.get_rect(texture)
        vars(self).update(vars(atlas))

    def _find_shelf(self, width: int, height: int) -> _Shelf:
        while True:
            side = len(self.texels)
            for shelf in self._shelves:
                if height <= shelf.height and shelf.used_width + width <= side:
                    return shelf
            bottom = sum(shelf.height for shelf in self._shelves)
            if max(bottom + height, width) <= side:
                self._shelves.append(_Shelf(bottom, height))
            elif side < MAX_ATLAS_SIDE:
                self.texels = np.pad(self.texels, ((0, side), (0, side), (0, 0)))
                self.version = object()
            else:
                raise ValueError(
                    f"the textures in use do not fit in a square of limits.MAX_ATLAS_SIDE ({side:,}) pixels"
                )
