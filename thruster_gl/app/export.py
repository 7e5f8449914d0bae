"""Writers for PNG images and for looping GIF and WebP animations.

Pillow's animation writers buffer every frame. Here Pillow compresses one frame at a time and this module
writes the container, so memory use does not depend on the frame count.
"""

import itertools
import struct
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import closing
from io import BytesIO
from pathlib import Path
from typing import BinaryIO, NamedTuple

from PIL import GifImagePlugin, Image, ImageChops, features
from tqdm import tqdm

from thruster_gl.app.atomic_write import write_atomically
from thruster_gl.core.validation import make_value_error

PNG_SUFFIX = ".png"
ANIMATION_SUFFIXES = (".gif", ".webp")

MAX_FPS_BY_SUFFIX = {".gif": 50, ".webp": 90}
"""The highest frame rate of each animation format. Browsers show a frame of 10 ms or less for 100 ms."""

_GIF_TIME_RESOLUTION_MS = 10
_GIF_DISPOSAL_KEEP = 1
_GIF_DISPOSAL_CLEAR = 2
_GIF_TRANSPARENT_INDEX = 255
_GIF_TRAILER = b";"
_WEBP_ANIMATION_FLAG = 0x02
_WEBP_ALPHA_FLAG = 0x10
_WEBP_NO_BLEND_FLAG = 0x02
_WEBP_BITSTREAM_CHUNKS = (b"ALPH", b"VP8 ")
_RIFF_FILE_HEADER_SIZE = 12
_RIFF_CHUNK_HEADER_SIZE = 8


class _FrameRegion(NamedTuple):
    """The rectangle of a frame that has to be encoded."""

    left: int
    top: int
    image: Image.Image


def validate_output_path(path: Path, allowed_suffixes: Sequence[str]) -> str:
    """Check that an image in the format that `path` names can be written there.

    Args:
        path: The output file.
        allowed_suffixes: The accepted suffixes, in lower case.

    Returns:
        The suffix of `path`, in lower case.
    """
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
    """Write `frames` to `path` atomically, in the format that its suffix names.

    Args:
        path: A `.gif` or `.webp` file, or a `.png` file, which receives the first frame only.
        frames: All RGB or all RGBA. They are consumed one at a time.
        frame_count: The length of `frames`, for the progress bar.
        fps: Frames per second.
        quality: WebP quality, from 0 to 100.
    """
    suffix = validate_output_path(path, (PNG_SUFFIX, *ANIMATION_SUFFIXES))
    with write_atomically(path) as file, closing(track_progress(frames, path.name, frame_count)) as progress:
        if suffix == PNG_SUFFIX:
            next(progress).save(file, "png")
        elif suffix == ".gif":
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
    """Write a looping GIF.

    Args:
        file: The destination.
        frames: All RGB or all RGBA.
        fps: Frames per second.
    """
    durations = iter_frame_durations(fps, _GIF_TIME_RESOLUTION_MS)
    for index, region in enumerate(_iter_changed_regions(frames, crop_rgba_frames=False)):
        indexed_image = _quantize_for_gif(region.image)
        # Only the "clear" disposal method can make an opaque pixel transparent again. An opaque
        # animation must not use it, because browsers clear to transparent and not to the background.
        if region.image.mode == "RGBA":
            options = {"disposal": _GIF_DISPOSAL_CLEAR, "transparency": _GIF_TRANSPARENT_INDEX}
        else:
            options = {"disposal": _GIF_DISPOSAL_KEEP}
        if index == 0:
            file.writelines(GifImagePlugin.getheader(indexed_image, info={"loop": 0})[0])
        offset = (region.left, region.top)
        file.writelines(
            GifImagePlugin.getdata(
                indexed_image, offset, duration=next(durations), include_color_table=True, **options
            )
        )
    file.write(_GIF_TRAILER)


def write_webp(file: BinaryIO, frames: Iterable[Image.Image], fps: float, quality: int) -> None:
    """Write a looping WebP animation, in the container format of RFC 9649.

    Args:
        file: The destination. It must be seekable.
        frames: All RGB or all RGBA.
        fps: Frames per second.
        quality: From 0 to 100.
    """
    durations = iter_frame_durations(fps)
    file.write(b"RIFF\0\0\0\0WEBP")
    for index, region in enumerate(_iter_changed_regions(frames, crop_rgba_frames=True)):
        packed_size = _pack_uint24(region.image.width - 1, region.image.height - 1)
        if index == 0:
            flags = _WEBP_ANIMATION_FLAG
            if region.image.mode == "RGBA":
                flags |= _WEBP_ALPHA_FLAG
            file.write(_pack_riff_chunk(b"VP8X", struct.pack("<I", flags) + packed_size))
            file.write(_pack_riff_chunk(b"ANIM", bytes(6)))  # Transparent background, infinite loop.
        frame_header = (
            _pack_uint24(region.left // 2, region.top // 2)
            + packed_size
            + _pack_uint24(next(durations))
            + bytes([_WEBP_NO_BLEND_FLAG])
        )
        file.write(_pack_riff_chunk(b"ANMF", frame_header + _encode_webp_bitstream(region.image, quality)))
    file_size = file.tell()
    file.seek(len(b"RIFF"))
    file.write(struct.pack("<I", file_size - _RIFF_CHUNK_HEADER_SIZE))


def _iter_changed_regions(frames: Iterable[Image.Image], crop_rgba_frames: bool) -> Iterator[_FrameRegion]:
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
        yield _FrameRegion(left, top, frame.crop((left, top, right, bottom)))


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
