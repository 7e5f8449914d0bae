"""The preview area: a fleet drawn by the library's renderer, over a background and under a ship image."""

from pathlib import Path
from typing import NamedTuple

import moderngl
from imgui_bundle import imgui
from PIL import Image, ImageOps

from thruster_gl import Camera, Fleet
from thruster_gl.app.file_watcher import WatchedAsset
from thruster_gl.app.studio import widgets
from thruster_gl.app.studio.assets import resolve_image_path, watch_image
from thruster_gl.app.studio.backgrounds import BACKGROUND_GENERATORS, Size
from thruster_gl.app.studio.preview_camera import MAX_ZOOM, MIN_ZOOM, Zoomable
from thruster_gl.app.studio.session import Session
from thruster_gl.app.studio.theme import em_to_pixels
from thruster_gl.core.datatypes import RGB
from thruster_gl.moderngl import Renderer

type Background = str | RGB | WatchedAsset[Image.Image]
"""The name of a built-in background, a custom color, or an image file."""

_CUSTOM_COLOR = "Custom color"
_SELECT_IMAGE = "Image..."
_DEFAULT_CUSTOM_COLOR = (52, 92, 60)
_MIN_PIXELATED_ZOOM = 2

_SPRITE_VERTEX_SHADER = """#version 330
uniform vec2 center;  // These three are in clip space.
uniform vec2 right;
uniform vec2 up;
out vec2 uv;
void main() {
    uv = vec2(gl_VertexID % 2, gl_VertexID / 2);
    gl_Position = vec4(center + (uv.x - 0.5) * right + (uv.y - 0.5) * up, 0.0, 1.0);
}
"""
_SPRITE_FRAGMENT_SHADER = """#version 330
uniform sampler2D image;
in vec2 uv;
out vec4 color;
void main() {
    color = texture(image, uv);
}
"""


class ShipPose(NamedTuple):
    """Where to draw a ship image.

    Attributes:
        image: The RGBA image. One pixel is one world unit.
        position: The center of the image in world units.
        rotation: The counterclockwise rotation, as a unit complex number.
        is_pixelated: Whether to magnify the image without interpolation.
    """

    image: Image.Image
    position: complex
    rotation: complex
    is_pixelated: bool = False


class Viewport:
    """Renders a preview to a texture and shows it as an ImGui image. It requires a current GL context."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._ctx = moderngl.create_context(require=330)
        self._renderer = Renderer(self._ctx)
        self._sprite_program = self._ctx.program(_SPRITE_VERTEX_SHADER, _SPRITE_FRAGMENT_SHADER)
        self._sprite_quad = self._ctx.vertex_array(self._sprite_program, [])
        self._background: Background = "Space"
        self._has_post_effects = False
        self._framebuffer_key: tuple[object, Size] | None = None
        self._framebuffers: list[moderngl.Framebuffer] = []
        self._ship_image: Image.Image | None = None
        self._ship_texture: moderngl.Texture | None = None
        self._camera = Camera()
        self._screen_center = 0j

    @property
    def zoom(self) -> float:
        """ImGui pixels per world unit in the last frame."""
        return self._camera.zoom

    def show(self, fleet: Fleet, camera: Camera, ship: ShipPose | None, size: Size) -> None:
        """Show the preview at the ImGui cursor.

        `size` and `camera.zoom` are in ImGui pixels, each of which is several physical pixels on a
        high-DPI display.
        """
        self._camera = camera
        self._screen_center = widgets.to_complex(imgui.get_cursor_screen_pos()) + complex(*size) / 2
        pixel_ratio = imgui.get_io().display_framebuffer_scale.x
        pixel_size = (max(round(size[0] * pixel_ratio), 1), max(round(size[1] * pixel_ratio), 1))
        pixel_camera = Camera(camera.position, camera.zoom * pixel_ratio)
        background, target = self._get_framebuffers(pixel_size)
        self._ctx.copy_framebuffer(target, background)
        target.use()
        self._renderer.draw(fleet, pixel_camera, layer="back")
        if ship:
            self._draw_ship(ship, size)
        self._renderer.draw(fleet, pixel_camera, layer="front")
        if self._has_post_effects:
            self._renderer.draw_post_effects(fleet, pixel_camera)
        self._ctx.screen.use()
        imgui.image(imgui.ImTextureRef(target.color_attachments[0].glo), size, (0, 1), (1, 0))

    def world_to_screen(self, position: complex) -> complex:
        """Convert a world position to ImGui screen coordinates, with the camera of the last frame."""
        return self._screen_center + (position - complex(*self._camera.position)).conjugate() * self.zoom

    def screen_to_world(self, position: complex) -> complex:
        """Convert ImGui screen coordinates to a world position, with the camera of the last frame."""
        return complex(*self._camera.position) + (position - self._screen_center).conjugate() / self.zoom

    def show_view_controls(self, scene: Zoomable) -> None:
        """Show the table cells for the background, the zoom and the post effects, and handle shortcuts."""
        self._show_background_selector()
        widgets.begin_labeled_cell("Zoom")
        zoom = widgets.edit_slider("zoom", self.zoom, MIN_ZOOM, MAX_ZOOM, "%.2f x", is_logarithmic=True)
        if zoom != self.zoom:
            scene.zoom = zoom
        imgui.table_next_column()
        if _show_zoom_button("Fit", "Zoom to fit (0)", imgui.Key["_0"]):
            scene.fit_view()
        imgui.same_line()
        if _show_zoom_button("1:1", "Actual size (1)", imgui.Key["_1"]):
            scene.zoom = 1
        imgui.same_line()
        _, self._has_post_effects = imgui.checkbox("Post effects", self._has_post_effects)
        imgui.set_item_tooltip("Bloom, lighting and refraction, as draw_post_effects draws them")

    def _show_background_selector(self) -> None:
        widgets.begin_labeled_cell("Background")
        if isinstance(self._background, tuple):
            current = _CUSTOM_COLOR
            self._background = widgets.edit_color(self._background)
            imgui.same_line()
            imgui.set_next_item_width(-em_to_pixels(0.6))
        else:
            current = self._background if isinstance(self._background, str) else self._background.path.name
        selected = widgets.edit_choice(
            "background", current, [*BACKGROUND_GENERATORS, _CUSTOM_COLOR, _SELECT_IMAGE]
        )
        if selected == _SELECT_IMAGE:
            self._session.request_image("Select a background image", self._set_background_image)
        elif selected != current:
            self._background = _DEFAULT_CUSTOM_COLOR if selected == _CUSTOM_COLOR else selected

    def _set_background_image(self, image: str | Path) -> None:
        self._background = watch_image(resolve_image_path(image))

    def _draw_ship(self, ship: ShipPose, size: Size) -> None:
        if self._ship_texture is None or ship.image is not self._ship_image:
            if self._ship_texture:
                self._ship_texture.release()
            self._ship_image = ship.image
            self._ship_texture = self._create_texture(ship.image.convert("RGBa"))  # Premultiplied alpha.
            self._ship_texture.build_mipmaps()
        ctx = self._ctx
        is_pixelated = ship.is_pixelated and self.zoom >= _MIN_PIXELATED_ZOOM
        self._ship_texture.filter = (ctx.LINEAR_MIPMAP_LINEAR, ctx.NEAREST if is_pixelated else ctx.LINEAR)
        self._ship_texture.use()
        world_vectors = {
            "center": ship.position - complex(*self._camera.position),
            "right": ship.rotation * ship.image.width,
            "up": ship.rotation * ship.image.height * 1j,
        }
        for name, vector in world_vectors.items():
            self._sprite_program[name] = (
                2 * self.zoom * vector.real / size[0],
                2 * self.zoom * vector.imag / size[1],
            )
        ctx.blend_func = (ctx.ONE, ctx.ONE_MINUS_SRC_ALPHA)
        self._sprite_quad.render(ctx.TRIANGLE_STRIP, vertices=4)

    def _get_framebuffers(self, size: Size) -> list[moderngl.Framebuffer]:
        """Return the framebuffer that holds the background, and the render target."""
        source: str | RGB | Image.Image
        if isinstance(self._background, WatchedAsset):
            self._background.poll()
            source = self._background.value or "Black"
        else:
            source = self._background
        if self._framebuffer_key != (source, size):
            self._framebuffer_key = (source, size)
            for framebuffer in self._framebuffers:
                framebuffer.color_attachments[0].release()
                framebuffer.release()
            image = _create_background(source, size)
            self._framebuffers = [self._ctx.framebuffer(self._create_texture(image)) for _ in range(2)]
        return self._framebuffers

    def _create_texture(self, image: Image.Image) -> moderngl.Texture:
        texture = self._ctx.texture(image.size, 4, image.tobytes("raw", image.mode, 0, -1))
        texture.repeat_x = texture.repeat_y = False
        return texture


def _show_zoom_button(label: str, tooltip: str, key: imgui.Key) -> bool:
    """Show a button, and return whether it was clicked or `key` was pressed."""
    was_clicked = widgets.show_button(f" {label} ", tooltip)
    return was_clicked or (widgets.is_keyboard_available() and widgets.is_shortcut_pressed(key))


def _create_background(source: str | RGB | Image.Image, size: Size) -> Image.Image:
    """Return an opaque image of `size`. An image file is scaled and cropped to cover it."""
    if isinstance(source, str):
        return BACKGROUND_GENERATORS[source](size).convert("RGBA")
    if isinstance(source, tuple):
        return Image.new("RGBA", size, source)
    return Image.alpha_composite(Image.new("RGBA", size, "black"), ImageOps.fit(source, size))
