"""The effects appear in the rendered image, and nowhere else."""

import math

import arcade
import numpy as np
import pytest

from tests.helpers.cameras import create_camera
from tests.helpers.fleets import NO_SPARKS, create_single_flame
from tests.helpers.images import assert_images_close
from tests.helpers.stepping import DT, step_frames
from thruster_gl import shakes
from thruster_gl.arcade import ShakeCamera


@pytest.mark.parametrize("roll", [0, 25])
def test_image_shows_shake_offset_roll_and_pulse(renderer, roll):
    camera = renderer.create_camera(position=(10, 5), zoom=0.8, seed=1)
    camera.shake(30, 1, direction=(1, 2), roll=roll)
    camera.zoom_pulse(1.5, 1)
    camera.update(DT)
    angle = math.radians(camera.shake_roll)  # a clockwise view rotation turns the world counterclockwise
    nozzle_position = arcade.Vec2(*-(camera.position + camera.shake_offset)).rotate(angle)
    transformed_fleet, _ = create_single_flame(position=nozzle_position, heading=angle)
    expected = renderer.render_image(transformed_fleet, zoom=0.8 * camera.zoom_factor)
    fleet, _ = create_single_flame(style=NO_SPARKS)
    assert_images_close(renderer.render_with_camera(fleet, camera), expected, tolerance=0.2)


def test_effects_leave_transform_and_projection_bit_identical(arcade_renderer):
    shaken_camera = arcade_renderer.create_camera()
    reference_camera = arcade_renderer.create_camera()
    for strength, duration in np.random.default_rng(0).uniform(0.1, 2, (10_000, 2)).tolist():
        shaken_camera.shake(strength * 10, duration, roll=strength)
        shaken_camera.zoom_pulse(strength, duration)
        for camera in (shaken_camera, reference_camera):
            camera.position += (strength, -duration)
            camera.zoom = duration
            camera.update(DT)
        shaken_camera.use()
    with shaken_camera.activate():
        assert shaken_camera.position == reference_camera.position
        assert shaken_camera.zoom == reference_camera.zoom
        assert shaken_camera.up == reference_camera.up
        assert shaken_camera.project((3, 4)) == reference_camera.project((3, 4))
        assert shaken_camera.unproject((3, 4)) == reference_camera.unproject((3, 4))


def test_shake_is_restored_after_nested_camera(arcade_renderer):
    camera = arcade_renderer.create_camera()
    flames, _ = create_single_flame()
    camera.shake(30, 1)
    camera.update(DT)
    with arcade_renderer.capture_frame() as pixels, camera.activate():
        with arcade.Camera2D().activate():
            pass
        flames.draw()
    assert np.array_equal(pixels, arcade_renderer.render_with_camera(flames, camera))


def test_pixel_snap_removes_seams_from_shaken_tile_map(window):
    ctx = window.ctx
    size = (160, 120)
    if ctx.info.MAX_SAMPLES < 4:
        pytest.skip("the seams require multisampling")
    tiles = arcade.SpriteList()
    tile_image = ":resources:images/tiles/grassCenter.png"
    tiles.extend(arcade.Sprite(tile_image, 0.25, 32 * x, 32 * y) for x in range(-4, 5) for y in range(-3, 4))
    multisampled = ctx.framebuffer(color_attachments=ctx.texture(size, samples=4))
    resolved = ctx.framebuffer(color_attachments=ctx.texture(size))

    def count_frames_with_seams(pixel_snap):
        camera = create_camera(ShakeCamera, size, pixel_snap=pixel_snap)
        camera.shake(*shakes.BOSS_DEATH)
        frame_count = 0
        for _ in range(47):
            with multisampled.activate(), step_frames(camera, 1).activate():
                multisampled.clear(color=(0, 0, 0, 255))
                tiles.draw(pixelated=True)
            ctx.copy_framebuffer(multisampled, resolved, depth=False)
            red_channel = np.frombuffer(resolved.read(), np.uint8)[::3]
            if red_channel.min() < 170:
                frame_count += 1
        return frame_count

    assert count_frames_with_seams(pixel_snap=False) > 0
    assert count_frames_with_seams(pixel_snap=True) == 0
