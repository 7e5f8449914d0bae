"""Looping GIF and WebP files, written a frame at a time, so that memory does not grow with length.

Pillow's own writers hold every frame until the end. Here Pillow compresses each, and this joins them.
"""

import struct
from collections.abc import Iterable, Iterator
from io import BytesIO
from typing import BinaryIO

from PIL import GifImagePlugin, Image, ImageChops

type _Patch = tuple[tuple[int, int], Image.Image]  # its top left corner, and its pixels

_GIF_KEEP, _GIF_ERASE = 1, 2  # what becomes of a frame before the next is drawn
_GIF_CLEAR = 255  # the index of the transparent colour
_WEBP_ANIMATED, _WEBP_HAS_ALPHA, _WEBP_OVERWRITE = 0x02, 0x10, 0x02
_WEBP_PIXEL_CHUNKS = (b"ALPH", b"VP8 ")


def write_gif(file: BinaryIO, frames: Iterable[Image.Image], milliseconds: int) -> None:
    """`frames` are all RGB or all RGBA."""
    for index, (corner, patch) in enumerate(_patches(frames, crop_alpha=False)):
        indexed = _in_gif_colors(patch)
        # Only erasing can make a solid pixel clear again, but it would take an opaque background too.
        options = {"disposal": _GIF_KEEP}
        if patch.mode == "RGBA":
            options = {"disposal": _GIF_ERASE, "transparency": _GIF_CLEAR}
        if index == 0:
            file.writelines(GifImagePlugin.getheader(indexed, info={"loop": 0})[0])
        file.writelines(
            GifImagePlugin.getdata(
                indexed, corner, duration=milliseconds, include_color_table=True, **options
            )
        )
    file.write(b";")


def write_webp(file: BinaryIO, frames: Iterable[Image.Image], milliseconds: int, quality: int) -> None:
    """`frames` are all RGB or all RGBA. The layout is that of RFC 9649."""
    file.write(b"RIFF\0\0\0\0WEBP")
    for index, ((left, top), patch) in enumerate(_patches(frames, crop_alpha=True)):
        size = _three_bytes(patch.width - 1, patch.height - 1)
        if index == 0:
            flags = _WEBP_ANIMATED | _WEBP_HAS_ALPHA * (patch.mode == "RGBA")
            file.write(_chunk(b"VP8X", struct.pack("<I", flags) + size))
            file.write(_chunk(b"ANIM", bytes(6)))  # a clear background, and loops without end
        header = _three_bytes(left // 2, top // 2) + size + _three_bytes(milliseconds)
        file.write(_chunk(b"ANMF", header + bytes([_WEBP_OVERWRITE]) + _webp_pixels(patch, quality)))
    length = file.tell()
    file.seek(4)
    file.write(struct.pack("<I", length - 8))


def _patches(frames: Iterable[Image.Image], crop_alpha: bool) -> Iterator[_Patch]:
    """The first frame, then the part of each that differs from the one before."""
    previous = None
    for frame in frames:
        if previous is None or (frame.mode == "RGBA" and not crop_alpha):
            box = (0, 0, *frame.size)
        else:
            box = ImageChops.difference(previous, frame).getbbox(alpha_only=False) or (0, 0, 1, 1)
        corner = box[0] // 2 * 2, box[1] // 2 * 2  # WebP has only even places
        previous = frame
        yield corner, frame.crop((*corner, *box[2:]))


def _in_gif_colors(patch: Image.Image) -> Image.Image:
    """A GIF's pixel is either solid or clear, so soft alpha is dithered."""
    indexed = patch.convert("RGB").quantize(_GIF_CLEAR, Image.Quantize.MAXCOVERAGE)
    palette = indexed.getpalette() or []
    indexed.putpalette(palette + [0] * (3 * 256 - len(palette)))
    if patch.mode == "RGBA":
        clear = patch.getchannel("A").point(lambda alpha: 255 - alpha).convert("1")
        indexed.paste(_GIF_CLEAR, mask=clear)
    return indexed


def _webp_pixels(patch: Image.Image, quality: int) -> bytes:
    """The chunks of a still picture that hold its pixels."""
    patch.save(still := BytesIO(), "webp", quality=quality, method=2)
    still.seek(12)
    chunks = []
    while header := still.read(8):
        length = int.from_bytes(header[4:], "little")
        chunks.append(header + still.read(length + length % 2))
    return b"".join(chunk for chunk in chunks if chunk.startswith(_WEBP_PIXEL_CHUNKS))


def _chunk(name: bytes, content: bytes) -> bytes:
    return name + struct.pack("<I", len(content)) + content + bytes(len(content) % 2)


def _three_bytes(*numbers: int) -> bytes:
    return b"".join(number.to_bytes(3, "little") for number in numbers)
