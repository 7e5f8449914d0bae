"""Loads the images of particles. Pillow and Arcade are imported only for a texture that needs them."""

import hashlib
import os
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Self

import numpy as np
from numpy.typing import NDArray

from thruster_gl.core.validation import make_limit_error
from thruster_gl.limits import MAX_TEXTURE_SIDE

if TYPE_CHECKING:
    from PIL.Image import Image

type TextureLike = str | os.PathLike[str] | Image
"""A path, an Arcade resource name such as ":resources:images/items/star.png", or a PIL image."""

_RESOURCE_PREFIX = ":"  # of ":resources:", and of the handles that a game adds


@dataclass(frozen=True)
class TextureData:
    """An immutable image, which is equal to any other with the same content.

    Attributes:
        texels: Premultiplied RGBA with shape (height, width, 4), bottom row first.
    """

    texels: NDArray[np.uint8] = field(compare=False)
    digest: bytes

    @classmethod
    def from_image(cls, image: Image) -> Self:
        """Copy a PIL image of any mode, or raise `ValueError` if it is empty or too large."""
        if (side := max(image.size)) > MAX_TEXTURE_SIDE:
            raise make_limit_error("the side of a texture", side, "MAX_TEXTURE_SIDE", MAX_TEXTURE_SIDE)
        if not min(image.size):
            raise ValueError(f"a texture needs at least one pixel, but its size is {image.size}")
        texels = np.asarray(image.convert("RGBA").convert("RGBa"))[::-1].copy()
        return cls(
            texels, hashlib.sha256(texels, usedforsecurity=False).digest() + bytes(str(image.size), "ascii")
        )


def resolve_texture_path(name: str, directory: Path) -> str | Path:
    """Return a resource name unchanged, or else the absolute path of a file, which may have backslashes."""
    if name.startswith(_RESOURCE_PREFIX):
        return name
    return Path(os.path.abspath(directory / name.replace("\\", "/")))


def load_texture(texture: TextureLike) -> TextureData:
    """Return the content of `texture`, or raise a `ValueError` that names it."""
    from PIL.Image import DecompressionBombError, DecompressionBombWarning

    try:
        if not isinstance(texture, str | os.PathLike):
            return TextureData.from_image(texture)
        path = os.fspath(texture)
        if path.startswith(_RESOURCE_PREFIX):
            from arcade.resources import resolve

            path = str(resolve(path))
        status = os.stat(path)
        return _read_texture(os.path.abspath(path), (status.st_mtime_ns, status.st_size))
    except (
        OSError,
        ValueError,
        KeyError,
        SyntaxError,
        DecompressionBombError,
        DecompressionBombWarning,
    ) as error:
        raise ValueError(
            f"cannot load the texture {texture}: {getattr(error, 'strerror', None) or error}"
        ) from None


@lru_cache(16)
def _read_texture(path: str, _file_version: object) -> TextureData:
    """Decode a file once, because `dataclasses.replace` validates every field of a style again."""
    from PIL import Image

    with Image.open(path) as image:
        return TextureData.from_image(image)
