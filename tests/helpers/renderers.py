"""Render a fleet through either GL backend. Images are RGBA arrays, top row first."""

from contextlib import contextmanager

import arcade
import numpy as np

from thruster_gl import Camera
from thruster_gl.arcade import ShakeCamera
from thruster_gl.headless import Offscreen
from thruster_gl.headless.context import ContextThread

IMAGE_SIZE = (320, 240)
BLACK = (0, 0, 0, 255)


class ModernGLRenderer:
    """Renders through moderngl, with one cached `Offscreen` per size and background."""

    def __init__(self):
        self._offscreens = {}
        self._thread = None

    def create_camera(self, **options):
        return Camera(**options)

    def render_image(self, fleet, center=(0, 0), zoom=1, size=IMAGE_SIZE, background=BLACK):
        return self.render_with_camera(fleet, Camera(center, zoom), size, background)

    def render_with_camera(self, fleet, camera, size=IMAGE_SIZE, background=BLACK):
        if (size, background) not in self._offscreens:
            self._offscreens[size, background] = Offscreen(size, background)
        offscreen = self._offscreens[size, background]
        image = offscreen.render(fleet, camera)
        # moderngl never checks glGetError, but a pyglet host would raise the error at its next GL call.
        assert offscreen._thread.call(lambda: offscreen._thread.ctx.error) == "GL_NO_ERROR"
        return image

    def call_with_context(self, function):
        """Return `function(ctx)` for a standalone context that no `Offscreen` uses."""
        self._thread = self._thread or ContextThread()
        return self._thread.call(lambda: function(self._thread.ctx))

    def close(self):
        if self._thread:
            self._thread.close()
        for offscreen in self._offscreens.values():
            offscreen.close()


class ArcadeRenderer:
    """Renders through arcade.gl, into a new framebuffer for each image."""

    def __init__(self, ctx):
        self.ctx = ctx

    def create_camera(self, position=(0, 0), **options):
        return ShakeCamera(arcade.LBWH(0, 0, *IMAGE_SIZE), position=position, **options)

    def render_image(self, flames, center=(0, 0), zoom=1, size=IMAGE_SIZE, background=BLACK):
        camera = arcade.Camera2D(arcade.LBWH(0, 0, *size), position=center, zoom=zoom)
        return self.render_with_camera(flames, camera, size, background)

    def render_with_camera(self, flames, camera, size=IMAGE_SIZE, background=BLACK):
        with self.capture_frame(size, background) as image, camera.activate():
            flames.draw()
        return image

    @contextmanager
    def capture_frame(self, size=IMAGE_SIZE, background=BLACK):
        """Bind a cleared framebuffer and yield an array that receives its pixels when the block exits."""
        width, height = size
        image = np.zeros((height, width, 4), np.uint8)
        framebuffer = self.ctx.framebuffer(
            color_attachments=self.ctx.texture(size), depth_attachment=self.ctx.depth_texture(size)
        )
        with framebuffer.activate():
            framebuffer.clear(color=background)
            yield image
        image[::-1] = np.frombuffer(framebuffer.read(components=4), np.uint8).reshape(image.shape)
