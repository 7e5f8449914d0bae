"""Render a game's frame, with a backdrop, effects, hulls and post effects, through either GL backend."""

from dataclasses import dataclass, replace

import arcade
import numpy as np

from tests.helpers.renderers import BLACK, IMAGE_SIZE, ArcadeRenderer
from thruster_gl import Camera
from thruster_gl.api.fleet import prepare_for_render
from thruster_gl.moderngl import Renderer

NIGHT = (10, 12, 30, 255)
GRAY = (90, 90, 90, 255)

ALL_PASSES = {}
BLOOM_ONLY = {"lighting": 0, "refraction": 0}
LIGHTING_ONLY = {"bloom": 0, "refraction": 0}
REFRACTION_ONLY = {"bloom": 0, "lighting": 0}


@dataclass(frozen=True)
class Frame:
    """What surrounds the effects. A box is (left, bottom, width, height), in pixels.

    Attributes:
        backdrop: A color, or an RGBA image with the top row first.
        hulls: Pairs of a box and a color, which are drawn over the effects.
        is_layered: Whether the hulls are drawn between the two layers, and not after both.
        viewport: A box, or None for the whole framebuffer.
        scissor: A box that applies to the post effects only, or None.
        dtype: The framebuffer's component type, as moderngl and arcade.gl name it.
    """

    backdrop: object = BLACK
    hulls: tuple = ()
    is_layered: bool = False
    size: tuple = IMAGE_SIZE
    center: tuple = (0, 0)
    zoom: float = 1
    viewport: tuple | None = None
    scissor: tuple | None = None
    dtype: str = "f1"
    samples: int = 0


def create_checkerboard(size=IMAGE_SIZE, cell_size=4):
    rows, columns = np.indices(size[::-1]) // cell_size
    return np.where((rows + columns)[..., None] % 2, (110, 110, 110, 255), (30, 30, 30, 255)).astype(np.uint8)


def render_frame(renderer, flames, strengths, frame=None, **changes):
    """Return a frame as RGBA floats from 0 to 255, top row first. `strengths` is None for no post effects."""
    frame = replace(frame or Frame(), **changes)
    if strengths is not None:
        prepare_for_render(flames).has_post_effects = True  # as in every frame but a game's first
    if isinstance(renderer, ArcadeRenderer):
        pixels = _render_with_arcade(renderer.ctx, flames, strengths, frame)
    else:
        pixels = renderer.call_with_context(lambda ctx: _render_with_moderngl(ctx, flames, strengths, frame))
    image = np.frombuffer(pixels, np.float32).reshape(*frame.size[::-1], 4)[::-1] * 255.0
    return image.round() if frame.dtype == "f1" else image


def render_change(renderer, flames, strengths, frame=None, **changes):
    """Return what the post effects add to each RGB channel of a frame."""
    with_effects = render_frame(renderer, flames, strengths, frame, **changes)
    return (with_effects - render_frame(renderer, flames, None, frame, **changes))[..., :3]


def crop_box(image, box):
    left, bottom, width, height = box
    return image[::-1][bottom : bottom + height, left : left + width][::-1]


def _get_backdrop_bytes(frame):
    pixels = np.broadcast_to(frame.backdrop, (*frame.size[::-1], 4))[::-1]
    return (pixels.astype(np.uint8) if frame.dtype == "f1" else (pixels / 255).astype(frame.dtype)).tobytes()


def _render_with_arcade(ctx, flames, strengths, frame):
    texture = ctx.texture(frame.size, dtype=frame.dtype, data=_get_backdrop_bytes(frame))
    resolved = target = ctx.framebuffer(color_attachments=texture)
    if frame.samples:
        target = ctx.framebuffer(
            color_attachments=ctx.texture(frame.size, dtype=frame.dtype, samples=frame.samples)
        )
        ctx.copy_framebuffer(resolved, target, depth=False)
    viewport = arcade.LBWH(*(frame.viewport or (0, 0, *frame.size)))
    camera = arcade.Camera2D(viewport, position=frame.center, zoom=frame.zoom)
    with target.activate(), camera.activate():
        flames.draw(layer="back" if frame.is_layered else None)
        for box, color in frame.hulls:
            target.clear(color=color, viewport=box)
        if frame.is_layered:
            flames.draw(layer="front")
        target.scissor = frame.scissor
        if strengths is not None:
            flames.draw_post_effects(**strengths)
        target.scissor = None
    if frame.samples:
        with resolved.activate():
            ctx.copy_framebuffer(target, resolved, depth=False)
    return resolved.read(components=4, dtype="f4")


def _render_with_moderngl(ctx, flames, strengths, frame):
    texture = ctx.texture(frame.size, 4, _get_backdrop_bytes(frame), dtype=frame.dtype)
    resolved = target = ctx.framebuffer(texture)
    if frame.samples:
        target = ctx.framebuffer(ctx.renderbuffer(frame.size, samples=frame.samples, dtype=frame.dtype))
        ctx.copy_framebuffer(target, resolved)
    target.use()
    target.viewport = frame.viewport or (0, 0, *frame.size)
    camera = Camera(frame.center, frame.zoom)
    Renderer(ctx).draw(flames, camera, layer="back" if frame.is_layered else None)
    for box, color in frame.hulls:
        target.clear(*np.divide(color, 255), viewport=box)
    if frame.is_layered:
        Renderer(ctx).draw(flames, camera, layer="front")
    target.scissor = frame.scissor
    if strengths is not None:
        Renderer(ctx).draw_post_effects(flames, camera, **strengths)
    target.scissor = None
    if frame.samples:
        ctx.copy_framebuffer(resolved, target)
    pixels = resolved.read(components=4, dtype="f4")
    assert ctx.error == "GL_NO_ERROR"
    return pixels
