"""Exports a preview as a PNG sprite sheet, with JSON metadata for other engines.

The metadata extends the "JSON array" format of TexturePacker.
"""

import json
import math
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from PIL import Image, ImageFilter, ImageStat

from thruster_gl import Camera, __version__
from thruster_gl.app import animation, framing
from thruster_gl.app.atomic_write import write_atomically
from thruster_gl.app.effect_previews import Extent
from thruster_gl.app.export import iter_frame_durations, track_progress
from thruster_gl.app.preview import PreviewSpec
from thruster_gl.core.datatypes import RGB
from thruster_gl.core.validation import make_value_error, validate_number
from thruster_gl.limits import MAX_ANIMATION_SECONDS, MAX_SPRITE_SHEET_SIDE

DEFAULT_FPS = 25

FRAME_PADDING = 2
"""The pixels between adjacent frames, so that bilinear filtering never samples a neighbor."""

_APP_NAME = "thruster_gl"
_MAX_FPS = 1000  # Durations are in whole milliseconds.
_DEFAULT_LOOP_DURATION = 1.0  # Seconds.


class SheetLayout(NamedTuple):
    """A grid of `frame_count` frames of `frame_size` pixels, in rows from the top left."""

    frame_size: tuple[int, int]
    frame_count: int
    column_count: int

    @property
    def row_count(self) -> int:
        """The number of rows. The last can be incomplete."""
        return math.ceil(self.frame_count / self.column_count)

    @property
    def sheet_size(self) -> tuple[int, int]:
        """The width and height of the whole sheet, in pixels."""
        width, height = self.frame_size
        return (
            self.column_count * (width + FRAME_PADDING) - FRAME_PADDING,
            self.row_count * (height + FRAME_PADDING) - FRAME_PADDING,
        )

    def get_frame_origin(self, frame_index: int) -> tuple[int, int]:
        """Return the top left pixel of a frame."""
        row, column = divmod(frame_index, self.column_count)
        width, height = self.frame_size
        return column * (width + FRAME_PADDING), row * (height + FRAME_PADDING)


def write_sprite_sheet(
    path: Path,
    spec: PreviewSpec,
    frame_size: tuple[int, int] | None = None,
    background: RGB | None = None,
    frame_count: int | None = None,
    duration: float | None = None,
    fps: float | None = None,
) -> None:
    """Render `spec` to a sprite sheet at `path`, and write its metadata to `get_metadata_path(path)`.

    A continuous effect is a seamless loop. The frames of a one-shot effect always span its whole lifetime,
    so a different `duration` changes its playback speed. Any two of `frame_count`, `duration` in seconds and
    `fps` determine the third. No `background` is transparent. After an error, existing files are unchanged.
    """
    check_metadata_path(path)
    frame_size = frame_size or get_default_frame_size(spec)
    frame_count, fps = _resolve_timing(spec.duration, frame_count, duration, fps)
    layout = compute_layout(frame_size, frame_count)
    validate_number("the frame rate", fps, 0, _MAX_FPS)
    validate_number("the length (limits.MAX_ANIMATION_SECONDS)", frame_count / fps, 0, MAX_ANIMATION_SECONDS)

    # Both files are opened before rendering, and neither is replaced until both are written.
    with write_atomically(path) as image_file, write_atomically(get_metadata_path(path)) as metadata_file:
        time_step = spec.duration / frame_count or 1 / fps  # A frame shows the middle of its interval.
        timeline = framing.Timeline(frame_count, time_step, time_step / 2, spec.is_continuous)
        camera, pivot = _fit_camera(spec, timeline, frame_size)
        frames = animation.render_frames(spec, timeline, camera, frame_size, background)
        sheet = Image.new("RGBA", layout.sheet_size, background or (0, 0, 0, 0))
        for index, frame in enumerate(track_progress(frames, path.name, frame_count)):
            sheet.paste(frame if background else _bleed_colors(frame), layout.get_frame_origin(index))
        sheet.save(image_file, "png")
        image_file.flush()
        metadata = {
            "frames": list(_describe_frames(path.stem, layout, fps, pivot)),
            # PixiJS names the frames of an array by their indices.
            "animations": {path.stem: [str(index) for index in range(frame_count)]},
            "meta": {
                "app": _APP_NAME,
                "version": __version__,
                "image": path.name,
                "format": "RGBA8888",
                "size": _describe_size(layout.sheet_size),
                "scale": "1",
                "grid": {"columns": layout.column_count, "rows": layout.row_count, "padding": FRAME_PADDING},
                "fps": round(fps, 3),
                "loop": spec.is_continuous,
                "radius": spec.radius * camera.zoom,
            },
        }
        metadata_file.write(json.dumps(metadata, indent=2).encode() + b"\n")
        check_metadata_path(path)  # The file may have appeared while the frames were rendered.


def get_default_frame_size(spec: PreviewSpec) -> tuple[int, int]:
    """Return the default width and height of a frame: square if `spec` has a one-shot effect."""
    return (256, 256) if spec.duration else (256, 128)


def get_metadata_path(sheet_path: Path) -> Path:
    """Return the path of the JSON file that describes the sprite sheet at `sheet_path`."""
    return sheet_path.with_suffix(".json")


def check_metadata_path(sheet_path: Path) -> None:
    """Raise `ValueError` if a sheet at `sheet_path` would replace a JSON file that no export wrote."""
    path = get_metadata_path(sheet_path)
    with suppress(ValueError, LookupError, TypeError, RecursionError):
        if not path.is_file() or json.loads(path.read_bytes())["meta"]["app"] == _APP_NAME:
            return
    raise ValueError(f"{path} exists, and is not the metadata of an exported sheet: choose another name")


def compute_layout(frame_size: tuple[int, int], frame_count: int) -> SheetLayout:
    """Return the grid with the shortest longer side, and of those the smallest, or raise `ValueError`."""
    max_column_count, max_row_count = (
        (MAX_SPRITE_SHEET_SIDE + FRAME_PADDING) // (side + FRAME_PADDING) for side in frame_size
    )
    if frame_count > (capacity := max_column_count * max_row_count):
        limit = f"at most {capacity:,} at this --size (limits.MAX_SPRITE_SHEET_SIDE)"
        raise make_value_error("the frame count", limit, frame_count)
    column_counts = range(1, min(frame_count, max_column_count) + 1)
    layouts = (SheetLayout(frame_size, frame_count, column_count) for column_count in column_counts)
    return min(layouts, key=lambda layout: (max(layout.sheet_size), min(layout.sheet_size)))


def _resolve_timing(
    lifetime: float, frame_count: int | None, duration: float | None, fps: float | None
) -> tuple[int, float]:
    """Validate the timing arguments that are given, and return the frame count and the frame rate."""
    if fps is not None:
        fps = validate_number("--fps", fps, 1, _MAX_FPS)
    if duration is not None:
        duration = validate_number("--length", duration, 1 / _MAX_FPS, MAX_ANIMATION_SECONDS)
    if frame_count is not None and frame_count < 1:
        raise make_value_error("--frame-count", "at least 1", frame_count)
    if frame_count and not fps and (playback_time := duration or lifetime):
        return frame_count, frame_count / playback_time
    fps = fps or DEFAULT_FPS
    timed_count = max(round((duration or lifetime or _DEFAULT_LOOP_DURATION) * fps), 1)
    if frame_count and duration and timed_count != frame_count:
        raise ValueError(f"--length times --fps is {timed_count:,}, not --frame-count: give only two of them")
    return frame_count or timed_count, fps


def _fit_camera(
    spec: PreviewSpec, timeline: framing.Timeline, frame_size: tuple[int, int]
) -> tuple[Camera, tuple[float, float]]:
    """Return a camera that clips nothing in any frame, and the pivot in pixels from the top left."""
    extents = [sample.extent for sample in framing.sample_frames(spec, timeline.times, frame_size)]
    extents.append(framing.measure_sparks(spec, timeline.times, frame_size))
    if not spec.is_continuous:  # Center it, so that an engine can rotate it about the frame's center.
        extents += [Extent(extent.forward, extent.backward, extent.lateral) for extent in extents]
    camera = framing.fit_camera(spec, extents, frame_size)
    offset_x, offset_y = (round(coordinate * camera.zoom, 1) for coordinate in camera.position)
    width, height = frame_size
    return camera, (width / 2 - offset_x, height / 2 + offset_y)


def _bleed_colors(frame: Image.Image) -> Image.Image:
    """Give the fully transparent pixels of an RGBA image the colors of the visible ones.

    Texture filtering averages straight-alpha pixels, so transparent black would cause a dark fringe. A
    pixel next to visible ones gets their mean color. The others get the whole image's, for mipmaps.
    """
    if not frame.getbbox():
        return frame
    result = frame.copy()
    result.putalpha(_get_visible_mask(frame))
    neighbor_means = result.convert("RGBa").filter(ImageFilter.BoxBlur(1)).convert("RGBA")
    result.paste(tuple(map(round, ImageStat.Stat(frame, _get_visible_mask(frame)).mean)), (0, 0, *frame.size))
    for layer in (neighbor_means, frame):
        result.paste(layer, mask=_get_visible_mask(layer))
    result.putalpha(frame.getchannel("A"))
    return result


def _get_visible_mask(image: Image.Image) -> Image.Image:
    return image.getchannel("A").point(lambda alpha: 255 if alpha else 0)


def _describe_frames(
    name: str, layout: SheetLayout, fps: float, pivot: tuple[float, float]
) -> Iterator[dict[str, object]]:
    """Yield the metadata's `frames`. `pivot` is in pixels, and is stored as fractions of a frame."""
    size = _describe_size(layout.frame_size)
    anchor = {"x": pivot[0] / size["w"], "y": pivot[1] / size["h"]}
    digit_count = len(str(layout.frame_count - 1))
    for frame_index, duration_ms in zip(range(layout.frame_count), iter_frame_durations(fps), strict=False):
        x, y = layout.get_frame_origin(frame_index)
        yield {
            "filename": f"{name}_{frame_index:0{digit_count}}",
            "frame": {"x": x, "y": y, **size},
            "rotated": False,
            "trimmed": False,
            "spriteSourceSize": {"x": 0, "y": 0, **size},
            "sourceSize": size,
            "duration": duration_ms,
            "pivot": anchor,
            "anchor": anchor,
        }


def _describe_size(size: tuple[int, int]) -> dict[str, int]:
    return dict(zip("wh", size, strict=True))
