"""Renders a preview to a still image or a seamless loop, for `thruster-gl render`."""

import itertools
import math
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from PIL import Image

from thruster_gl import Camera, Fleet, limits
from thruster_gl.app import framing
from thruster_gl.app.atomic_write import write_atomically
from thruster_gl.app.export import MAX_FPS_BY_SUFFIX, write_frames
from thruster_gl.app.framing import Timeline
from thruster_gl.app.preview import PreviewSpec
from thruster_gl.core.datatypes import RGB
from thruster_gl.core.validation import make_limit_error, validate_number
from thruster_gl.headless import Offscreen

_DEFAULT_FPS = 50
_DEFAULT_DURATION = 2.0  # Seconds.


def write_still(path: Path, spec: PreviewSpec, size: tuple[int, int], background: RGB | None) -> None:
    """Write the frame of `spec` that has the most detail to a PNG file. No `background` is transparent."""
    sample = max(framing.sample_lifetime(spec, size), key=lambda sample: sample.score)
    camera = framing.fit_camera(spec, [sample.extent], size)
    (frame,) = render_frames(spec, Timeline(1, 0, sample.time), camera, size, background)
    with write_atomically(path) as file:
        frame.save(file, "png")


def write_animation(
    path: Path,
    spec: PreviewSpec,
    size: tuple[int, int],
    background: RGB | None,
    duration: float | None,
    fps: float | None,
) -> None:
    """Write `spec` as a seamless GIF or WebP loop, in which one-shot effects repeat as often as they fit."""
    suffix = path.suffix.lower()
    fps = _DEFAULT_FPS if fps is None else fps
    fps = validate_number(f"--fps for a {suffix} file", fps, 1, MAX_FPS_BY_SUFFIX[suffix])
    default_frame_count = max(round((spec.period if spec.duration else _DEFAULT_DURATION) * fps), 2)
    if duration is not None:
        duration = validate_number("--length", duration, 2 / fps, limits.MAX_ANIMATION_SECONDS)
    frame_count = round(duration * fps) if duration else default_frame_count
    for quantity, total, limit_name in (
        ("the area from --size", math.prod(size), "MAX_ANIMATION_FRAME_PIXELS"),
        ("--size times --length times --fps", math.prod(size) * frame_count, "MAX_ANIMATION_PIXELS"),
    ):
        if total > (limit := getattr(limits, limit_name)):
            raise make_limit_error(quantity, total, limit_name, limit)

    camera = framing.fit_camera(spec, [sample.extent for sample in framing.sample_lifetime(spec, size)], size)
    period = frame_count / fps / max(frame_count // default_frame_count, 1)
    spec = replace(spec, repeat_delay=period - spec.duration)
    timeline = Timeline(frame_count, 1 / fps, 0.5 / fps, is_loop=True)
    write_frames(path, render_frames(spec, timeline, camera, size, background), frame_count, fps)


def render_frames(
    spec: PreviewSpec, timeline: Timeline, camera: Camera, size: tuple[int, int], background: RGB | None
) -> Iterator[Image.Image]:
    """Yield the frames of `timeline`: RGB over `background`, or RGBA with straight alpha if that is None."""
    with Offscreen(size, background or (0, 0, 0, 0)) as offscreen:

        def render_fleet(fleet: Fleet) -> Image.Image:
            pixels = offscreen.render(fleet, camera, spec.post_effects)
            if spec.post_effects and background is None:
                framing.fade_margins(pixels)
            return Image.fromarray(pixels).convert("RGB" if background else "RGBA")

        fleets = framing.simulate_frames(spec, timeline.times, size)
        for fleet in itertools.islice(fleets, timeline.crossfade_count, timeline.frame_count):
            yield render_fleet(fleet)
        # Simulating the lead-in frames again uses less memory than keeping them.
        lead_in_fleets = framing.simulate_frames(spec, timeline.times, size)
        for step, fleet in enumerate(fleets, start=1):
            fraction = step / (timeline.crossfade_count + 1)
            yield _blend_images(render_fleet(fleet), render_fleet(next(lead_in_fleets)), fraction)


def _blend_images(start: Image.Image, end: Image.Image, fraction: float) -> Image.Image:
    """Interpolate linearly between two RGB or two RGBA images, with premultiplied alpha."""
    premultiplied_mode = start.mode.replace("A", "a")
    blended = Image.blend(start.convert(premultiplied_mode), end.convert(premultiplied_mode), fraction)
    return blended.convert(start.mode)
