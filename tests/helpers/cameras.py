"""Create and measure `Camera` and `ShakeCamera` through one interface."""

import arcade
import numpy as np

from tests.helpers.stepping import DT
from thruster_gl import Camera
from thruster_gl.arcade import ShakeCamera

VIEW_SIZE = (1280, 720)

FOLLOW_MODES = [({}, 100), ({"lead": 0.3}, -180), ({"dead_zone": (200, 100)}, 200)]
"""Camera settings, each with the steady offset from the camera of a target on `move_at_600`."""


class PointTarget:
    """A minimal camera target: an object with a `position`."""

    def __init__(self, x=0.0, y=0.0):
        self.position = (x, y)


def create_camera(camera_class, size=VIEW_SIZE, position=(0, 0), zoom=1, seed=1, **settings):
    """Create a `Camera` or a `ShakeCamera` and assign `settings` as attributes."""
    if camera_class is Camera:
        camera = Camera(position, zoom, seed, size)
    else:
        camera = ShakeCamera(arcade.LBWH(0, 0, *size), position, zoom=zoom, seed=seed)
    for name, value in settings.items():
        setattr(camera, name, value)
    return camera


def move_at_600(time):
    """Return the position at `time` of a target that moves right at 600 units per second."""
    return 600 * time


def follow_path(camera, path, time_steps, tick_rate=None):
    """Move a target along `path` while `camera` follows it.

    Args:
        camera: The camera to update.
        path: A function from time in seconds to a position, as `x + yj`.
        time_steps: The duration of each frame, in seconds.
        tick_rate: If given, the target moves only at this fixed rate, in hertz.

    Returns:
        The time of each frame, and the target's complex offset from the camera in that frame.
    """
    target = PointTarget()
    camera.target = target
    times = np.cumsum(time_steps)
    offsets = []
    for time, dt in zip(times.tolist(), time_steps, strict=True):
        sample_time = int(time * tick_rate + 1e-9) / tick_rate if tick_rate else time
        position = complex(path(sample_time))
        target.position = (position.real, position.imag)
        camera.update(dt)
        offsets.append(position - complex(*camera.position))
    return times, np.array(offsets)


def follow_positions(camera, positions, time_steps=None):
    """Move a target through the complex `positions`, one per update, and return the camera's positions."""
    target = PointTarget()
    camera.target = target
    camera_positions = []
    for frame_index, position in enumerate(np.asarray(positions, complex).tolist()):
        target.position = (position.real, position.imag)
        camera.update(DT if time_steps is None else float(time_steps[frame_index]))
        camera_positions.append(complex(*camera.position))
    return np.array(camera_positions)


def get_max_scroll_change(camera_positions):
    """Return the largest difference between the camera's displacements in two consecutive frames."""
    return np.abs(np.diff(camera_positions, 2)).max()


def get_view_coordinates(camera, position):
    """Return the complex world `position` in the rendered view, whose edges are at -1 and 1 on both axes."""
    bottom_left, bottom_right, top_right, top_left = get_view_corners(camera)
    offset = position - (bottom_left + top_right) / 2
    return 2 * np.array(
        [(offset / (bottom_right - bottom_left)).real, (offset / (top_left - bottom_left)).real]
    )


def get_view_corners(camera):
    """Return the rendered view's corners as complex world positions, counterclockwise from bottom left."""
    clip_corners = np.array([-1 - 1j, 1 - 1j, 1 + 1j, -1 + 1j])
    if isinstance(camera, Camera):
        width, height = camera.size
        center, zoom, roll = camera.shown(camera.size)
        offsets = (clip_corners.real * width + 1j * clip_corners.imag * height) / 2
        return center + offsets / zoom * np.exp(-1j * np.radians(roll))
    with camera.activate():
        ctx = arcade.get_window().ctx
        clip_to_world = np.linalg.inv(np.reshape(ctx.projection_matrix @ ctx.view_matrix, (4, 4)))
    x, y, _, _ = (np.array([[corner.real, corner.imag, 0, 1] for corner in clip_corners]) @ clip_to_world).T
    return x + 1j * y


def get_view_bounds(camera):
    """Return the rendered view's bounding box as (left, right, bottom, top), in world units."""
    corners = get_view_corners(camera)
    return np.array([corners.real.min(), corners.real.max(), corners.imag.min(), corners.imag.max()])


def get_bounds_overflow(camera):
    """Return the largest distance by which the view extends outside `camera.bounds`; negative if inside."""
    return ((get_view_bounds(camera) - camera.bounds) * [-1, 1, -1, 1]).max()
