"""Renders a flame, a trail or a burst to a still image or a seamless loop, for `thruster-gl render`."""

import itertools
import math
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from PIL import Image

from thruster_gl import BurstStyle, Camera, FlameStyle, Fleet, TrailStyle, styles
from thruster_gl.app import framing
from thruster_gl.app.export import (
    ANIMATION_SUFFIXES,
    MAX_FPS_BY_SUFFIX,
    PNG_SUFFIX,
    validate_output_path,
    write_frames,
)
from thruster_gl.core.datatypes import RGB
from thruster_gl.core.validation import validate_number
from thruster_gl.headless import Offscreen
from thruster_gl.limits import MAX_ANIMATION_FRAME_PIXELS, MAX_ANIMATION_PIXELS, MAX_ANIMATION_SECONDS

CROSSFADE_DURATION = 0.16
"""The seconds over which the end of a loop blends into its start."""

# Times are in seconds.
_DEFAULT_FPS = 50
_DEFAULT_DURATION = 2.0
_MAX_TIME_STEP = 1 / 50
_WARM_UP_DURATION = 1.0  # Simulated before the first frame, so that sparks reach a steady state.
_BURST_PAUSE_DURATION = 0.24  # Keeps the end of a burst out of the crossfade.
_BURST_SAMPLE_COUNT = 24


@dataclass(frozen=True)
class FlameParams:
    """The attributes of a preview's thruster, as in `Fleet.add`."""

    style: FlameStyle = styles.CLASSIC
    heat: float = 60
    throttle: float = 1
    rarity: str = "common"


@dataclass(frozen=True)
class PreviewSpec:
    """The content of a preview.

    Attributes:
        flame: The thruster, or None to show only the burst.
        trail: The thruster's trail.
        burst: The burst at the nozzle.
        speed: The ship's speed in world units per second. None selects 0, or a default speed if `trail` is
            set.
        seed: The seed for flicker, sparks and bursts.
        post_effects: Whether to apply bloom, lighting and refraction.
    """

    flame: FlameParams | None = None
    trail: TrailStyle | None = None
    burst: BurstStyle | None = None
    speed: float | None = None
    seed: int = 0
    post_effects: bool = False

    def resolve_speed(self) -> float:
        """Return `speed`, or its default if it is None. A burst with no flame is at rest."""
        if self.flame is None:
            return 0.0
        if self.speed is not None or self.trail is None:
            return self.speed or 0.0
        flame_extent = framing.get_flame_extent(self.flame.style, self.flame.throttle)
        return framing.get_default_speed(flame_extent, self.trail)


@dataclass(frozen=True)
class Timeline:
    """The simulation times at which frames are rendered.

    Attributes:
        frame_count: The number of output frames.
        time_step: Simulated seconds between two frames.
        crossfade_count: The number of final frames that blend into those before the first, to close the loop.
        burst_frames: The indices of the frames in which a burst first appears.
        burst_start_age: The age of a burst in its first frame, in seconds.
    """

    frame_count: int
    time_step: float
    crossfade_count: int = 0
    burst_frames: Sequence[int] = ()
    burst_start_age: float = 0.0


class PreviewSimulation:
    """Simulates a `PreviewSpec`. The nozzle stays at the origin, and the world moves past it.

    Args:
        spec: What to simulate.
        heading: The ship's heading in radians.
    """

    def __init__(self, spec: PreviewSpec, heading: float) -> None:
        self.fleet = Fleet(spec.seed)
        self._spec = spec
        self._forward = np.array([math.cos(heading), math.sin(heading)])
        self._velocity = self._forward * spec.resolve_speed()
        if flame := spec.flame:
            self.fleet.add(
                heading=heading,
                velocity=self._velocity,
                radius=framing.SHIP_RADIUS,
                heat=flame.heat,
                rarity=flame.rarity,
                throttle=flame.throttle,
                style=flame.style,
                trail=spec.trail,
            )

    def update(self, dt: float) -> None:
        """Advance the simulation by `dt` seconds, in substeps of at most `_MAX_TIME_STEP`."""
        substep_count = math.ceil(dt / _MAX_TIME_STEP)
        for _ in range(substep_count):
            substep = dt / substep_count
            self.fleet.shift(-self._velocity * substep)
            self.fleet.update(substep)

    def start_burst(self) -> None:
        """Start the burst, if there is one. Without a fireball it is an impact, and is aimed forward."""
        if style := self._spec.burst:
            direction = None if style.fireball else self._forward
            self.fleet.burst((0, 0), framing.SHIP_RADIUS, style, self._velocity, direction)


def write_still(path: Path, spec: PreviewSpec, size: tuple[int, int], background: RGB | None = None) -> None:
    """Render one frame of `spec`, scaled to fit, and write it atomically.

    Args:
        path: A `.png` file.
        spec: What to render. A burst is shown at the moment when it has the most detail.
        size: Width and height in pixels.
        background: The background color. None is transparent.
    """
    validate_output_path(path, (PNG_SUFFIX,))
    extents = get_thruster_extents(spec)
    timeline = Timeline(frame_count=1, time_step=_MAX_TIME_STEP)
    if spec.burst:
        best_sample = max(
            _sample_burst_lifetime(spec.burst, spec.seed, size), key=lambda sample: sample.score
        )
        extents.append(best_sample.extent)
        timeline = replace(timeline, burst_frames=[0], burst_start_age=best_sample.age)
    with closing(
        render_frames(spec, timeline, framing.fit_camera(extents, size, spec.post_effects), size, background)
    ) as frames:
        write_frames(path, frames, 1, _DEFAULT_FPS)


def write_animation(
    path: Path,
    spec: PreviewSpec,
    size: tuple[int, int],
    background: RGB | None = None,
    *,
    duration: float | None = None,
    fps: float | None = None,
) -> None:
    """Render `spec` as a seamless loop, scaled to fit, and write it atomically.

    Args:
        path: A `.gif` or `.webp` file.
        spec: What to render. A burst repeats as often as it fits in `duration`.
        size: Width and height in pixels.
        background: The background color. None is transparent.
        duration: The length of the loop in seconds. None is 2 seconds, or one burst.
        fps: Frames per second. None is 50.
    """
    suffix = validate_output_path(path, ANIMATION_SUFFIXES)
    if fps is None:
        fps = _DEFAULT_FPS
    fps = validate_number(f"--fps for a {suffix} file", fps, 1, MAX_FPS_BY_SUFFIX[suffix])
    default_duration = spec.burst.seconds + _BURST_PAUSE_DURATION if spec.burst else _DEFAULT_DURATION
    default_frame_count = max(round(default_duration * fps), 2)
    if duration is None:
        frame_count = default_frame_count
    else:
        frame_count = round(validate_number("--length", duration, 2 / fps, MAX_ANIMATION_SECONDS) * fps)
    _validate_animation_size(size, frame_count)

    extents = get_thruster_extents(spec)
    timeline = create_loop_timeline(frame_count, 1 / fps)
    if spec.burst:
        extents += [sample.extent for sample in _sample_burst_lifetime(spec.burst, spec.seed, size)]
        burst_count = max(frame_count // default_frame_count, 1)
        burst_frames = [index * frame_count // burst_count for index in range(burst_count)]
        timeline = replace(timeline, burst_frames=burst_frames)
    with closing(
        render_frames(spec, timeline, framing.fit_camera(extents, size, spec.post_effects), size, background)
    ) as frames:
        write_frames(path, frames, frame_count, fps)


def create_loop_timeline(frame_count: int, time_step: float) -> Timeline:
    """Return a timeline of `frame_count` frames, `time_step` seconds apart, that ends with a crossfade."""
    crossfade_count = min(math.ceil(CROSSFADE_DURATION / time_step), frame_count // 2)
    return Timeline(frame_count, time_step, crossfade_count)


def get_thruster_extents(spec: PreviewSpec) -> list[framing.Extent]:
    """Return the extents of the flame and the trail that `spec` has."""
    extents = []
    if spec.flame:
        extents.append(framing.get_flame_extent(spec.flame.style, spec.flame.throttle))
    if spec.trail:
        extents.append(framing.get_trail_extent(spec.trail, spec.resolve_speed()))
    return extents


def sample_burst(
    burst: BurstStyle, seed: int, timeline: Timeline, heading: float
) -> list[framing.BurstSample]:
    """Measure `burst` alone in each frame of `timeline`, which must start it in frame 0."""
    spec = PreviewSpec(burst=burst, seed=seed)
    return framing.sample_burst(burst, heading, lambda: simulate_frames(spec, timeline, heading))


def simulate_frames(spec: PreviewSpec, timeline: Timeline, heading: float) -> Iterator[Fleet]:
    """Yield the fleet for the `crossfade_count` frames before the timeline, then for each of its frames."""
    simulation = PreviewSimulation(spec, heading)
    if spec.flame:
        simulation.update(max(_WARM_UP_DURATION, spec.trail.seconds if spec.trail else 0))
    for frame_index in range(-timeline.crossfade_count, timeline.frame_count):
        if frame_index in timeline.burst_frames:
            # Advance to the burst's start within this step, so that the frames stay evenly spaced.
            simulation.update(max(timeline.time_step - timeline.burst_start_age, 0))
            simulation.start_burst()
            simulation.update(timeline.burst_start_age)
        else:
            simulation.update(timeline.time_step)
        yield simulation.fleet


def render_frames(
    spec: PreviewSpec, timeline: Timeline, camera: Camera, size: tuple[int, int], background: RGB | None
) -> Generator[Image.Image]:
    """Yield the frames of `timeline`: RGB over `background`, or RGBA with straight alpha if that is None."""
    with Offscreen(size, background or (0, 0, 0, 0)) as offscreen:

        def render_fleet(fleet: Fleet) -> Image.Image:
            pixels = offscreen.render(fleet, camera, spec.post_effects)
            if spec.post_effects and background is None:
                framing.fade_margins(pixels)
            return Image.fromarray(pixels).convert("RGB" if background else "RGBA")

        heading = framing.get_heading(size)
        fleets = simulate_frames(spec, timeline, heading)
        for fleet in itertools.islice(fleets, timeline.crossfade_count, timeline.frame_count):
            yield render_fleet(fleet)
        # Simulating the lead-in frames again uses less memory than keeping them.
        lead_in_fleets = simulate_frames(spec, timeline, heading)
        for step, fleet in enumerate(fleets, start=1):
            fraction = step / (timeline.crossfade_count + 1)
            yield _blend_images(render_fleet(fleet), render_fleet(next(lead_in_fleets)), fraction)


def _validate_animation_size(size: tuple[int, int], frame_count: int) -> None:
    """Raise `ValueError` if the animation exceeds a limit."""
    width, height = size
    if width * height > MAX_ANIMATION_FRAME_PIXELS:
        raise ValueError(
            f"a {width}x{height} frame exceeds limits.MAX_ANIMATION_FRAME_PIXELS "
            f"({MAX_ANIMATION_FRAME_PIXELS:,}): reduce --size, or render a .png"
        )
    if width * height * frame_count > MAX_ANIMATION_PIXELS:
        raise ValueError(
            f"{frame_count:,} frames of {width}x{height} exceed limits.MAX_ANIMATION_PIXELS "
            f"({MAX_ANIMATION_PIXELS:,}): reduce --size, --length or --fps"
        )


def _sample_burst_lifetime(burst: BurstStyle, seed: int, size: tuple[int, int]) -> list[framing.BurstSample]:
    """Measure `burst` at `_BURST_SAMPLE_COUNT` evenly spaced ages."""
    time_step = burst.seconds / _BURST_SAMPLE_COUNT
    timeline = Timeline(_BURST_SAMPLE_COUNT, time_step, burst_frames=[0], burst_start_age=time_step)
    return sample_burst(burst, seed, timeline, framing.get_heading(size))


def _blend_images(start: Image.Image, end: Image.Image, fraction: float) -> Image.Image:
    """Interpolate linearly between two RGB or two RGBA images, with premultiplied alpha."""
    premultiplied_mode = start.mode.replace("A", "a")
    blended = Image.blend(start.convert(premultiplied_mode), end.convert(premultiplied_mode), fraction)
    return blended.convert(start.mode)
