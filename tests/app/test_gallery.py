"""The demo's gallery scene."""

from dataclasses import replace
from itertools import islice

import numpy as np
import pytest
from arcade import key

from thruster_gl import bursts, styles, trails
from thruster_gl.app.demo import gallery
from thruster_gl.app.demo.scene import StyleOverrides
from thruster_gl.app.preview import PreviewSpec
from thruster_gl.config.base import STYLE_CLASSES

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
            scene.flames.draw()

    pixels = capture_pixels(draw_effects)[::-1]

    def get_area_pixels(area):
        left, bottom = map(round, scene.camera.project(area.bottom_left))
        right, top = map(round, scene.camera.project(area.top_right))
        assert scene.window.rect.point_in_rect((left, bottom))
        assert scene.window.rect.point_in_rect((right, top))
        return pixels[bottom:top, left:right]

    return get_area_pixels


def get_cells(extra_kinds=()):
    """Return the world area of each entry by kind, with one extra entry for each of `extra_kinds`."""
    counts = {cls.kind: len(cls.presets) + (cls.kind in extra_kinds) for cls in STYLE_CLASSES}
    cells = {"flame": gallery.split_area(gallery.FLAME_AREA, 1, counts.pop("flame"))}
    effect_cells = iter(gallery.get_effect_cells(sum(counts.values())))
    for kind, count in counts.items():
        cells[kind] = list(islice(effect_cells, count))
    return cells


def test_gallery_shows_every_preset(capture_pixels):
    """The muzzle flash is over before the smoke is visible, so two frames are checked."""
    captures = [capture_effects(capture_pixels, StyleOverrides(), seconds) for seconds in (0.06, 0.5)]
    for kind, cells in get_cells().items():
        for cell in cells:
            assert max((get_pixels(cell).max(axis=2) > 70).sum() for get_pixels in captures) > 20, kind


@pytest.mark.parametrize(
    "seconds", [0.3, PreviewSpec([bursts.EXPLOSION]).period + 0.3], ids=["first", "repeat"]
)
def test_gallery_appends_custom_styles(capture_pixels, seconds):
    get_area_pixels = capture_effects(capture_pixels, CUSTOM_STYLES, seconds)
    kinds = ("flame", "trail", "burst")
    for kind in kinds:
        pixels = get_area_pixels(get_cells(kinds)[kind][-1])
        assert (pixels[..., 1] > 60 + np.maximum(pixels[..., 0], pixels[..., 2])).sum() > 20, kind


def test_keys_toggle_day_and_post_effects(capture_pixels):
    scene = gallery.GalleryScene()
    scene.apply_styles(StyleOverrides())
    scene.update(0.1, set())
    night = capture_pixels(scene.draw)
    scene.on_key_press(key.P)
    assert capture_pixels(scene.draw).sum() > 1.05 * night.sum()
    scene.on_key_press(key.P)
    assert np.array_equal(capture_pixels(scene.draw), night)
    scene.on_key_press(key.N)
    scene.update(1, set())
    assert np.median(night[..., 2]) < 60 < 190 < np.median(capture_pixels(scene.draw)[..., 2])
