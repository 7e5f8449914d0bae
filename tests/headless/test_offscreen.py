"""`Offscreen` and the moderngl `Renderer`: output format, alpha, validation and resource release."""

import gc
import os
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import moderngl
import numpy as np
import pytest
from PIL import Image

from tests.helpers.fleets import create_flame_with_sparks, create_single_flame
from tests.helpers.images import assert_images_close, get_lit_bounds, get_max_difference
from tests.helpers.subprocesses import linux_only, make_environment, run_python
from thruster_gl import Camera, Fleet, styles
from thruster_gl.headless import Offscreen
from thruster_gl.moderngl import Renderer


@pytest.mark.gpu
def test_render_without_camera_uses_pixels_from_bottom_left():
    flames, _ = create_single_flame(position=(150, 20), radius=10)
    with Offscreen((200, 100)) as offscreen:
        image = offscreen.render(flames)
        empty_image = offscreen.render(Fleet(0))
    assert image.shape == (100, 200, 4)
    assert image.dtype == np.uint8
    assert get_lit_bounds(image)[1:] == (5, 150, 35)
    assert (image[..., 3] == 255).all()
    assert (empty_image == (0, 0, 0, 255)).all()


@pytest.mark.parametrize("style", [styles.CLASSIC, styles.ION], ids=["classic", "ion"])
def test_transparent_image_has_straight_alpha_and_no_dark_fringe(moderngl_renderer, style):
    flames = create_flame_with_sparks(style=style, position=(100, 0))
    transparent = Image.fromarray(moderngl_renderer.render_image(flames, background=(0, 0, 0, 0)))

    def composite_over_gray(level):
        background = Image.new("RGBA", transparent.size, (level, level, level, 255))
        return np.array(Image.alpha_composite(background, transparent))[..., :3]

    assert get_max_difference(composite_over_gray(0), moderngl_renderer.render_image(flames)[..., :3]) <= 1
    assert composite_over_gray(128).max(axis=2).min() >= 127
    assert composite_over_gray(255).max(axis=2).min() >= 250
    assert composite_over_gray(255).min() < 120


def test_translucent_background_is_preserved(moderngl_renderer):
    background = (200, 100, 50, 128)
    assert (
        get_max_difference(moderngl_renderer.render_image(Fleet(0), background=background), background) <= 2
    )


@pytest.mark.parametrize("alpha", [255, 0])
def test_large_image_has_no_seam_between_readback_bands(moderngl_renderer, alpha):
    flames, _ = create_single_flame(heading=1.2, position=(0, 40))
    background = (0, 0, 0, alpha)
    with Offscreen((8192, 600), background) as offscreen:  # this size is read back in two bands
        center_columns = offscreen.render(flames, Camera(zoom=6))[:, 4096 - 160 : 4096 + 160]
    expected = moderngl_renderer.render_image(flames, zoom=6, size=(320, 600), background=background)
    assert_images_close(center_columns, expected)


@pytest.mark.parametrize(
    ("arguments", "pattern"),
    [
        ([(0, 9)], "size"),
        ([(9, 10**5)], "MAX_OFFSCREEN_SIDE"),
        ([(9.5, 9)], "9.5"),
        ([(9, 9), "red"], "background.*red"),
    ],
)
def test_offscreen_rejects_invalid_argument(arguments, pattern):
    with pytest.raises(ValueError, match=pattern):
        Offscreen(*arguments)


@pytest.mark.gpu
def test_close_is_idempotent_and_later_render_raises():
    offscreen = Offscreen((8, 8))
    offscreen.close()
    offscreen.close()
    with pytest.raises(ValueError, match="closed"):
        offscreen.render(Fleet(0))


def get_resident_megabytes():
    resident_pages = int(Path("/proc/self/statm").read_text().split()[1])
    return resident_pages * os.sysconf("SC_PAGE_SIZE") / 1e6


@linux_only
@pytest.mark.gpu
@pytest.mark.slow
def test_discarded_offscreens_leak_no_memory_threads_or_descriptors():
    flames, _ = create_single_flame()
    initial_threads = set(threading.enumerate())

    def create_and_discard_offscreens(count):
        for _ in range(count):
            Offscreen((512, 512)).render(flames)
        gc.collect()
        for thread in set(threading.enumerate()) - initial_threads:
            thread.join(timeout=5)

    create_and_discard_offscreens(30)  # warms up the driver's and the allocator's caches
    megabytes_before = get_resident_megabytes()
    thread_count = len(os.listdir("/proc/self/task"))
    descriptor_count = len(os.listdir("/proc/self/fd"))
    create_and_discard_offscreens(200)
    assert get_resident_megabytes() - megabytes_before < 60  # each leaked Offscreen would add 5 MB
    assert len(os.listdir("/proc/self/task")) == thread_count
    assert len(os.listdir("/proc/self/fd")) == descriptor_count


@linux_only
def test_missing_egl_raises_single_error_with_install_command():
    program = "from thruster_gl.headless import Offscreen; Offscreen()"
    environment = make_environment(__EGL_VENDOR_LIBRARY_FILENAMES="none.json")
    result = run_python("-c", program, env=environment, check=False)
    assert "apt-get install libegl1" in result.stderr.splitlines()[-1]
    assert result.stderr.count("Traceback") == 1


def draw_translucent_red_triangle(ctx):
    """Cover the framebuffer with red at alpha 0.8, using the current blend state."""
    program = ctx.program(
        "#version 330\nvoid main() {"
        "gl_Position = vec4(vec2(gl_VertexID & 1, gl_VertexID >> 1) * 4 - 1, 0, 1); }",
        "#version 330\nout vec4 color; void main() { color = vec4(1, 0, 0, 0.8); }",
    )
    ctx.vertex_array(program, []).render(vertices=3)


@linux_only
def test_renderer_draws_in_host_context_and_leaves_default_blending(moderngl_renderer):
    flames = create_flame_with_sparks()
    expected = moderngl_renderer.render_image(flames)

    def check_in_new_context():
        ctx = moderngl.create_context(standalone=True, backend="egl")
        framebuffer = ctx.simple_framebuffer((320, 240))
        framebuffer.use()
        ctx.enable_only(ctx.DEPTH_TEST | ctx.CULL_FACE)
        ctx.blend_func = (ctx.ZERO, ctx.ZERO)
        ctx.depth_func = "0"
        framebuffer.clear(0, 0, 0, 1)
        Renderer(ctx).draw(flames, Camera())
        image = np.frombuffer(framebuffer.read(components=4), np.uint8).reshape(240, 320, 4)[::-1]
        assert np.array_equal(image, expected)

        framebuffer.clear(0, 0, 1, 1)
        draw_translucent_red_triangle(ctx)
        assert tuple(framebuffer.read()[:3]) == (204, 0, 51)

    with ThreadPoolExecutor(1) as executor:  # the window's context must stay current on the main thread
        executor.submit(check_in_new_context).result()
