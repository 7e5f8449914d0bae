"""`pixel_snap` aligns the view with pixels, and keeps both the target and the background steady."""

import math

import arcade
import numpy as np
import pytest
from pytest import approx

from tests.helpers.cameras import PointTarget, create_camera, get_view_bounds
from tests.helpers.images import get_lit_bounds
from tests.helpers.stepping import DT
from thruster_gl import Camera
from thruster_gl.arcade import ShakeCamera


def record_view_corners(camera, positions):
    """Move a target through `positions`, and return the rendered view's bottom left corners in pixels."""
    camera.target = ship = PointTarget()
    corners = []
    for position in np.asarray(positions, complex).tolist():
        ship.position = (position.real, position.imag)
        camera.update(DT)
        left, _, bottom, _ = get_view_bounds(camera) * camera.zoom
        corners.append(complex(round(left), round(bottom)))
    return np.array(corners)


@pytest.mark.parametrize(("size", "zoom"), [((1280, 720), 1), ((321, 241), 3), ((638, 721), 0.4)])
@pytest.mark.parametrize("bounds", [None, (-4000, 4000, 10.3, 4000)])
def test_pixel_snap_aligns_only_rendered_view(make_camera, size, zoom, bounds):
    settings = {"zoom": zoom, "target": PointTarget(777.7, 3), "bounds": bounds}
    snapped_camera = make_camera(size, pixel_snap=True, **settings)
    reference_camera = make_camera(size, **settings)
    for _ in range(20):
        for camera in (snapped_camera, reference_camera):
            camera.shake(9, 1)
            camera.update(DT)
        pixel_edges = get_view_bounds(snapped_camera) * zoom
        assert pixel_edges == approx(pixel_edges.round(), abs=1e-6)
        assert pixel_edges == approx(get_view_bounds(reference_camera) * zoom, abs=1 if bounds else 0.5)
        assert snapped_camera.position == reference_camera.position
        assert snapped_camera.zoom == reference_camera.zoom


@pytest.mark.parametrize("lead", [None, 0.3])
@pytest.mark.parametrize("velocity", [100, 13.7, -251.3 + 70.1j, 181.7j])
@pytest.mark.parametrize(("size", "zoom"), [((1280, 720), 1), ((641, 481), 2.5)])
def test_pixel_snap_keeps_steady_target_on_one_pixel(make_camera, lead, velocity, size, zoom):
    positions = velocity * np.arange(200) * DT
    camera = make_camera(size, zoom=zoom, lead=lead, pixel_snap=True)
    screen_positions = positions * zoom - record_view_corners(camera, positions)
    assert len(set(np.round(screen_positions[150:] - (1e-4 + 1e-4j)))) == 1


@pytest.mark.parametrize("sprite_size", [(16, 16), (15, 11)])
@pytest.mark.parametrize("velocity", [100, 37.7 - 61.3j])
@pytest.mark.parametrize("angle", [0, 90])
def test_pixel_snap_renders_steady_sprite_on_same_pixels(arcade_renderer, sprite_size, velocity, angle):
    sprites = arcade.SpriteList()
    sprite = arcade.SpriteSolidColor(*sprite_size)
    sprites.append(sprite)
    size = (160, 120)
    camera = create_camera(ShakeCamera, size, target=sprite, pixel_snap=True, angle=angle)
    lit_bounds = set()
    for frame_index in range(150):
        position = velocity * frame_index * DT
        sprite.position = (position.real, position.imag)
        camera.update(DT)
        if frame_index >= 130:
            with arcade_renderer.capture_frame(size) as pixels, camera.activate():
                sprites.draw(pixelated=True)
            lit_bounds.add(tuple(get_lit_bounds(pixels)))
    assert len(lit_bounds) == 1


@pytest.mark.parametrize("top_speed", [7, 45, 300])
def test_pixel_snap_never_scrolls_backward(top_speed):
    speeds = top_speed * (1 - np.cos(np.arange(600) / 25)) / 2
    corners = record_view_corners(create_camera(Camera, pixel_snap=True), np.cumsum(speeds * DT))
    assert np.diff(corners.real).min() >= 0


@pytest.mark.parametrize("settings", [{"dead_zone": (200, 200)}, {"bounds": (-640, 640, -360, 360)}])
def test_pixel_snap_does_not_move_view_of_stationary_camera(make_camera, settings):
    positions = [90 * math.sin(frame_index / 17) * (1 + 0.5j) for frame_index in range(120)]
    assert set(record_view_corners(make_camera(pixel_snap=True, **settings), positions)) == {-640 - 360j}
