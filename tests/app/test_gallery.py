"""The demo's gallery scene."""

from dataclasses import replace

import numpy as np
import pytest

from thruster_gl import bursts, styles, trails
from thruster_gl.app.demo import gallery
from thruster_gl.app.demo.scene import StyleOverrides

GREEN = "#00ff00"
CUSTOM_STYLES = StyleOverrides(
    flame=replace(styles.ROCKET, outer_colors=GREEN),
    trail=replace(trails.GLOW, colors=GREEN),
    burst=replace(bursts.EXPLOSION, colors=GREEN),
)


def capture_effects(capture_pixels, overrides, seconds):
    """Run the gallery, and return a function that gives the pixels of its effects alone in a world area."""
    scene = gallery.GalleryScene()
    scene.apply_styles(overrides)
    for _ in range(round(seconds * 50)):
        scene.update(1 / 50, set())
    capture_pixels(scene.draw)  # Fits the camera, and draws the ships' sprite list.

    def draw_effects():
        with scene.camera.activate():
            scene.draw_flames()

    pixels = capture_pixels(draw_effects)[::-1]

    def get_area_pixels(area):
        left, bottom = map(round, scene.camera.project(area.bottom_left))
        right, top = map(round, scene.camera.project(area.top_right))
        assert scene.window.rect.point_in_rect((left, bottom))
        assert scene.window.rect.point_in_rect((right, top))
        return pixels[bottom:top, left:right]

    return get_area_pixels


def test_gallery_shows_every_preset(capture_pixels):
    get_area_pixels = capture_effects(capture_pixels, StyleOverrides(), seconds=0.1)
    for area in gallery.split_rows(gallery.FLAME_AREA, len(styles.BY_NAME)):
        assert (get_area_pixels(area).max(axis=2) > 100).sum() > 200
    for area in gallery.split_rows(gallery.TRAIL_AREA, len(trails.BY_NAME)):
        assert (get_area_pixels(area).max(axis=2) > 30).any(axis=0).mean() > 0.6
    for area in gallery.split_columns(gallery.BURST_AREA, len(bursts.BY_NAME)):
        assert (get_area_pixels(area).max(axis=2) > 100).sum() > 200


@pytest.mark.parametrize("seconds", [0.2, 1.5], ids=["first burst", "repeated burst"])
def test_gallery_appends_custom_styles(capture_pixels, seconds):
    get_area_pixels = capture_effects(capture_pixels, CUSTOM_STYLES, seconds)
    for areas in (
        gallery.split_rows(gallery.FLAME_AREA, len(styles.BY_NAME) + 1),
        gallery.split_rows(gallery.TRAIL_AREA, len(trails.BY_NAME) + 1),
        gallery.split_columns(gallery.BURST_AREA, len(bursts.BY_NAME) + 1),
    ):
        pixels = get_area_pixels(areas[-1])
        assert (pixels[..., 1] > 60 + np.maximum(pixels[..., 0], pixels[..., 2])).sum() > 200
