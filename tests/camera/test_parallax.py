"""Parallax layers scale the view's position and shake offset, and nothing else."""

import math

import arcade
import numpy as np
import pytest
from pytest import approx

from tests.helpers.cameras import VIEW_SIZE, PointTarget, create_camera
from tests.helpers.fleets import NO_SPARKS, create_single_flame
from tests.helpers.stepping import DT, step_frames
from thruster_gl import Camera
from thruster_gl.arcade import ShakeCamera


def read_active_view():
    """Return the active view's center, zoom and roll, from the matrices that Arcade draws with."""
    ctx = arcade.get_window().ctx
    clip_to_world = np.linalg.inv(np.reshape(ctx.projection_matrix @ ctx.view_matrix, (4, 4)))
    x_axis = complex(*clip_to_world[0, :2])
    return complex(*clip_to_world[3, :2]), VIEW_SIZE[0] / 2 / abs(x_axis), -np.angle(x_axis, deg=True)


def get_layer_view(camera, parallax):
    if isinstance(camera, Camera):
        return camera.shown(VIEW_SIZE, parallax)
    with camera.activate(parallax=parallax):
        return read_active_view()


@pytest.mark.parametrize("bounds", [None, (100, 3000, -2000, 2000)])
@pytest.mark.parametrize("parallax", [0, 0.3, 1, 1.5])
def test_layer_scales_position_and_shake_offset_only(make_camera, bounds, parallax):
    camera = make_camera(position=(500, -300), zoom=2, bounds=bounds)
    camera.shake(30, 1, roll=5)
    camera.zoom_pulse(1.5, 1)
    step_frames(camera, 3)
    center = parallax * (500 - 300j + complex(*camera.shake_offset))
    assert get_layer_view(camera, parallax) == approx((center, 2 * camera.zoom_factor, camera.shake_roll))
    assert tuple(camera.position) == (500, -300)


@pytest.mark.parametrize("parallax", [0, 0.3, 1.7])
def test_snapped_layer_is_on_pixel_grid_and_never_scrolls_backward(make_camera, parallax):
    ship = PointTarget(1000)
    camera = make_camera(
        position=(1000, 0), zoom=3, pixel_snap=True, target=ship, bounds=(700, 9e3, -900, 900)
    )
    pixels = []
    for frame_index in range(40):
        ship.position = (1000 + 0.73 * frame_index, 0)
        camera.update(DT)
        pixels.append(3 * get_layer_view(camera, parallax)[0].real)
        assert pixels[-1] == approx(3 * parallax * camera.position[0], abs=2)
    assert pixels == approx(np.round(pixels), abs=1e-3)
    assert np.diff(pixels).min() > -1e-3


def test_layer_is_restored_after_nested_cameras(window):
    camera = create_camera(ShakeCamera, position=(500, 0))
    with camera.activate():
        with camera.activate(parallax=0.5) as active_camera:
            assert active_camera is camera
            for nested_camera in (arcade.Camera2D(), camera):
                with nested_camera.activate():
                    assert window.current_camera is nested_camera
                assert read_active_view()[0] == approx(250)
            assert window.current_camera.position == (500, 0)
        assert read_active_view()[0] == approx(500)
        camera.use(parallax=0.2)
        assert read_active_view()[0] == approx(100)
        camera.use()
        assert read_active_view()[0] == approx(500)
        assert window.current_camera is camera


def test_effects_are_drawn_in_layer(arcade_renderer):
    flames, _ = create_single_flame(style=NO_SPARKS)
    with arcade_renderer.capture_frame() as pixels, arcade_renderer.create_camera((80, 40)).activate(0.25):
        flames.draw()
    expected = arcade_renderer.render_with_camera(flames, arcade_renderer.create_camera((20, 10)))
    assert expected[..., :3].any()
    assert np.array_equal(pixels, expected)


@pytest.mark.parametrize("parallax", [math.nan, math.inf, None, "far", (1, 2)])
def test_invalid_parallax_is_rejected(window, camera, parallax):
    previous_camera = window.current_camera
    with pytest.raises(ValueError, match="parallax must be a number"):
        get_layer_view(camera, parallax)
    assert window.current_camera is previous_camera
