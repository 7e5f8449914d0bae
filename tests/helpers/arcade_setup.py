"""Import Arcade, configured for tests. Import this module before anything else imports Arcade."""

import pyglet

pyglet.options.audio = ("silent",)

import arcade  # noqa: E402

if not arcade.__version__.startswith("3."):
    # Arcade 4 requests 8 bits per channel on an attribute that pyglet does not read,
    # so without this patch a headless window gets an RGB565 framebuffer.
    pyglet.config.OpenGLUserConfig.opengl = property(lambda config: config)

__all__ = ["arcade"]
