"""Writers for looping GIF and WebP animations.

Pillow's animation writers buffer every frame. Here Pillow compresses one frame at a time and this module
writes the container, so memory use does not depend on the frame count.
"""

import itertools
import struct
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import closing
from io import BytesIO
from pathlib import Path
from typing import BinaryIO

from PIL import GifImagePlugin, Image, ImageChops, features
from tqdm import tqdm

from thruster_gl.app.atomic_write import write_atomically
from thruster_gl.core.validation import make_value_error

type _Region = tuple[tuple[int, int], Image.Image]  # The offset and the pixels of a part of a frame.

PNG_SUFFIX = ".png"
ANIMATION_SUFFIXES = (".gif", ".webp")

MAX_FPS_BY_SUFFIX = {".gif": 50, ".webp": 90}
"""The highest frame rate of each animation format. Browsers show a frame of 10 ms or less for 100 ms."""

_GIF_TIME_RESOLUTION_MS = 10
_GIF_TRANSPARENT_INDEX = 255
# Only disposal method 2, "clear", can make an opaque pixel transparent again. An opaque animation must use 1,
# "keep", because browsers clear to transparent and not to the background.
_GIF_OPAQUE_OPTIONS = {"include_color_table": True, "disposal": 1}
_GIF_TRANSPARENT_OPTIONS = _GIF_OPAQUE_OPTIONS | {"disposal": 2, "transparency": _GIF_TRANSPARENT_INDEX}
_GIF_TRAILER = b";"
_WEBP_ANIMATION_FLAG = 0x02
_WEBP_ALPHA_FLAG = 0x10
_WEBP_NO_BLEND_FLAG = b"\x02"
_WEBP_BITSTREAM_CHUNKS = (b"ALPH", b"VP8 ")
_RIFF_FILE_HEADER_SIZE = 12
_RIFF_CHUNK_HEADER_SIZE = 8


def validate_output_path(path: Path, allowed_suffixes: Sequence[str]) -> str:
    """Check that an image in the format of `path` can be written, and return its lowercase suffix."""
    suffix = path.suffix.lower()
    if suffix not in allowed_suffixes:
        raise make_value_error("OUT", f"a {' or '.join(allowed_suffixes)} file", path.name)
    if not path.parent.is_dir():
        raise ValueError(f"cannot write {path}: directory {path.parent} does not exist")
    if suffix == ".webp" and not features.check("webp"):  # Happens when pip compiles Pillow from source.
        raise ValueError(f"cannot write {path}: Pillow was built without WebP support; use .gif")
    return suffix


def write_frames(
    path: Path, frames: Iterable[Image.Image], frame_count: int, fps: float, quality: int = 90
) -> None:
    """Write `frames`, which are all RGB or all RGBA, to a `.gif` or `.webp` file atomically."""
    with write_atomically(path) as file, closing(track_progress(frames, path.name, frame_count)) as progress:
        if path.suffix.lower() == ".gif":
            write_gif(file, progress, fps)
        else:
            write_webp(file, progress, fps, quality)


def track_progress(frames: Iterable[Image.Image], label: str, frame_count: int) -> Generator[Image.Image]:
    """Yield `frames`. After one second, show a progress bar on standard error."""
    with tqdm(frames, label, frame_count, unit="frame", delay=1, mininterval=0.5, leave=False) as progress:
        yield from progress


def iter_frame_durations(fps: float, resolution_ms: int = 1) -> Iterator[int]:
    """Yield frame durations in milliseconds without end, as multiples of `resolution_ms`.

    The start times are rounded and not the durations, so that the mean frame rate is exactly `fps`.
    """
    start_times = (round(index * 1000 / fps / resolution_ms) * resolution_ms for index in itertools.count())
    return (end - start for start, end in itertools.pairwise(start_times))


def write_gif(file: BinaryIO, frames: Iterable[Image.Image], fps: float) -> None:
    """Write a looping GIF."""
    durations = iter_frame_durations(fps, _GIF_TIME_RESOLUTION_MS)
    for index, (offset, image) in enumerate(_iter_changed_regions(frames, crop_rgba_frames=False)):
        indexed_image = _quantize_for_gif(image)
        options = _GIF_TRANSPARENT_OPTIONS if image.mode == "RGBA" else _GIF_OPAQUE_OPTIONS
        if index == 0:
            file.writelines(GifImagePlugin.getheader(indexed_image, info={"loop": 0})[0])
        file.writelines(GifImagePlugin.getdata(indexed_image, offset, duration=next(durations), **options))
    file.write(_GIF_TRAILER)


def write_webp(file: BinaryIO, frames: Iterable[Image.Image], fps: float, quality: int) -> None:
    """Write a looping WebP animation to a seekable `file`, in the container format of RFC 9649."""
    durations = iter_frame_durations(fps)
    file.write(b"RIFF\0\0\0\0WEBP")
    for index, (offset, image) in enumerate(_iter_changed_regions(frames, crop_rgba_frames=True)):
        packed_size = _pack_uint24(image.width - 1, image.height - 1)
        if index == 0:
            flags = _WEBP_ANIMATION_FLAG | (_WEBP_ALPHA_FLAG if image.mode == "RGBA" else 0)
            file.write(_pack_riff_chunk(b"VP8X", struct.pack("<I", flags) + packed_size))
            file.write(_pack_riff_chunk(b"ANIM", bytes(6)))  # Transparent background, infinite loop.
        header = _pack_uint24(offset[0] // 2, offset[1] // 2) + packed_size + _pack_uint24(next(durations))
        bitstream = _encode_webp_bitstream(image, quality)
        file.write(_pack_riff_chunk(b"ANMF", header + _WEBP_NO_BLEND_FLAG + bitstream))
    file_size = file.tell()
    file.seek(len(b"RIFF"))
    file.write(struct.pack("<I", file_size - _RIFF_CHUNK_HEADER_SIZE))


def _iter_changed_regions(frames: Iterable[Image.Image], crop_rgba_frames: bool) -> Iterator[_Region]:
    """Yield the whole first frame, then the bounding box of each frame's difference from the previous one."""
    previous_frame = None
    for frame in frames:
        if previous_frame is None or (frame.mode == "RGBA" and not crop_rgba_frames):
            bounds = (0, 0, *frame.size)
        else:
            bounds = ImageChops.difference(previous_frame, frame).getbbox(alpha_only=False) or (0, 0, 1, 1)
        left, top, right, bottom = bounds
        left -= left % 2  # WebP frame offsets must be even.
        top -= top % 2
        previous_frame = frame
        yield (left, top), frame.crop((left, top, right, bottom))


def _quantize_for_gif(image: Image.Image) -> Image.Image:
    """Convert `image` to 255 indexed colors. GIF has 1-bit transparency, so alpha is dithered."""
    indexed_image = image.convert("RGB").quantize(_GIF_TRANSPARENT_INDEX, Image.Quantize.MAXCOVERAGE)
    palette = indexed_image.getpalette() or []
    indexed_image.putpalette(palette + [0] * (3 * 256 - len(palette)))
    if image.mode == "RGBA":
        transparent_mask = ImageChops.invert(image.getchannel("A")).convert("1")
        indexed_image.paste(_GIF_TRANSPARENT_INDEX, mask=transparent_mask)
    return indexed_image


def _encode_webp_bitstream(image: Image.Image, quality: int) -> bytes:
    """Encode `image` as a still WebP file and return the chunks that hold its pixels."""
    buffer = BytesIO()
    image.save(buffer, "webp", quality=quality, method=2)
    buffer.seek(_RIFF_FILE_HEADER_SIZE)
    chunks = []
    while header := buffer.read(_RIFF_CHUNK_HEADER_SIZE):
        payload_size = int.from_bytes(header[4:], "little")
        chunks.append(header + buffer.read(payload_size + payload_size % 2))
    return b"".join(chunk for chunk in chunks if chunk.startswith(_WEBP_BITSTREAM_CHUNKS))


def _pack_riff_chunk(chunk_id: bytes, payload: bytes) -> bytes:
    """Return a RIFF chunk, padded to an even size."""
    return chunk_id + struct.pack("<I", len(payload)) + payload + bytes(len(payload) % 2)


def _pack_uint24(*values: int) -> bytes:
    """Return `values` as little-endian 24-bit integers."""
    return b"".join(value.to_bytes(3, "little") for value in values)
