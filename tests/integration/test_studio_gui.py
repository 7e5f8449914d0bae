"""The studio's window, driven by real mouse and key events."""

import json
import shutil
import signal
import sys
import tomllib
from codecs import BOM_UTF8
from importlib.util import find_spec

import numpy as np
import pytest
from PIL import Image

from tests.helpers.arcade_setup import arcade
from tests.helpers.studio_driver import StudioDriver
from tests.helpers.subprocesses import linux_only, make_environment, run_python
from thruster_gl import FlameStyle, NozzleLayout, TrailStyle
from thruster_gl.app.cli import main
from thruster_gl.arcade import ThrusterList

requires_imgui = pytest.mark.skipif(not find_spec("imgui_bundle"), reason="requires imgui-bundle")

STATIC_FLAME = """\
# Nothing is animated, so all frames are equal.
base = "ion"
reach = 1  # short
outer_colors = ["#ff0000", "#ff0000", "#ff00ff", "#ff0000", "#ff0000"]
flicker_amount = 0
shimmer_amount = 0
second_amount = 0
spark_rate = 0
"""

# The offset of each nozzle of the test ship. Its image has a pixel of a unique color there.
MARKED_OFFSETS = {
    "main_left": (-20.5, -21.5),
    "main_right": (8.5, -21.5),
    "nose_left": (-34.5, 28.5),
    "nose_right": (22.5, 28.5),
    "tail_left": (-38.5, -14.5),
    "tail_right": (26.5, -14.5),
}
MARKER_COLORS = {name: (10, 250, 20 * index) for index, name in enumerate(MARKED_OFFSETS)}


@pytest.fixture
def open_studio(display, tmp_path):
    """A function that starts the studio in `tmp_path` and returns its driver."""
    if not (sys.platform == "linux" and shutil.which("xdotool") and find_spec("imgui_bundle")):
        pytest.skip("requires Linux, xdotool and imgui-bundle")
    drivers = []

    def start_driver(*arguments):
        driver = StudioDriver(display, tmp_path, *arguments)
        drivers.append(driver)
        driver.focus_window()
        return driver

    yield start_driver
    for driver in drivers:
        driver.close()


def crop_to_lit_pixels(image):
    rows, columns = (image[..., :3].max(axis=2) > 8).nonzero()
    return image[rows.min() : rows.max() + 1, columns.min() : columns.max() + 1, :3].astype(int)


def count_green_pixels(studio, min_excess=40):
    red, green, blue = studio.capture_preview().transpose(2, 0, 1)
    return (green > np.maximum(red, blue) + min_excess).sum()


def find_color(studio, color, tolerance=0):
    """Wait until `color` is on the screen, and return the centroid of its pixels."""

    def find_pixels():
        return np.argwhere(np.abs(studio.capture_screen() - color).max(axis=2) <= tolerance).tolist()

    return np.mean(studio.wait_until(find_pixels), axis=0)[::-1] + 0.5


def write_ship_image(path):
    """Write a 100 x 80 image whose hull is off center, so that its mirror axis is at x = -6."""
    image = Image.new("RGBA", (100, 80))
    image.paste("gray", (8, 6, 80, 66))
    for name, (x, y) in MARKED_OFFSETS.items():
        image.putpixel((int(50 + x), int(40 - y)), MARKER_COLORS[name])
    image.save(path)


@pytest.mark.slow
def test_nozzle_editor_saves_what_a_game_draws(open_studio, tmp_path, arcade_renderer):
    image_path = tmp_path / "fighter.png"
    write_ship_image(image_path)
    image_bytes = image_path.read_bytes()
    (tmp_path / "static.toml").write_text(STATIC_FLAME)
    studio = open_studio("fighter.png")
    markers = {name: find_color(studio, color) for name, color in MARKER_COLORS.items()}

    def rename_and_mirror(name):
        studio.click("name")
        studio.submit_text(name)
        studio.press_keys("m")

    studio.click(markers["main_left"] - (20, 60))
    studio.drag("nozzle_1/move", markers["main_left"])
    studio.select_option("flame", "static.toml")
    rename_and_mirror("main_left")
    studio.click(markers["nose_left"])
    studio.drag("rotate", markers["nose_left"] - (70, 3))
    studio.drag("resize", studio.get_point("resize") * 1.3 - markers["nose_left"] * 0.3)
    rename_and_mirror("nose_left")
    studio.drag(markers["tail_left"], markers["tail_left"] - (70, 0))  # adds and aims in one gesture
    rename_and_mirror("tail_left")
    handles = {name: studio.get_point(f"{name}/move") for name in markers}
    studio.press_keys("Delete", "ctrl+z", "ctrl+s")

    ship = arcade.Sprite(image_path)
    flames = ThrusterList()
    layout = NozzleLayout.load(tmp_path / "fighter.toml")
    engines = flames.attach_layout(ship, layout)

    assert list(engines) == list(MARKED_OFFSETS)
    for name, engine in engines.items():
        assert engine.position == pytest.approx(MARKED_OFFSETS[name], abs=0.01), name
        assert handles[name] == pytest.approx(markers[name], abs=1), name
    assert [engine.angle for engine in engines.values()] == [0, 0, 90, -90, 90, -90]
    assert engines["main_left"].size == 0.5
    assert engines["nose_right"].size == pytest.approx(1.3 * 0.5, abs=0.015)
    assert image_path.read_bytes() == image_bytes

    flames.update(1)
    camera = arcade.Camera2D(arcade.LBWH(0, 0, 600, 400), position=(0, 0))
    with arcade_renderer.capture_frame((600, 400)) as game_frame, camera.activate():
        flames.draw()
        arcade.draw_sprite(ship, pixelated=True)
    game_image = crop_to_lit_pixels(game_frame)
    studio.select_option("background", "Black")
    studio.press_keys("1", "h")
    studio.wait_until(lambda: crop_to_lit_pixels(studio.capture_preview()).shape == game_image.shape)
    assert np.abs(crop_to_lit_pixels(studio.capture_preview()) - game_image).max() <= 2

    def get_firing_nozzles():
        return {
            name
            for name, throttle in zip(engines, studio.read_state()["bars"], strict=True)
            if throttle > 0.1
        }

    studio.send_input("keydown", "Up")
    assert get_firing_nozzles() == {"main_left", "main_right"}
    studio.send_input("keyup", "Up", "keydown", "Right")
    assert {"nose_left", "tail_right"} <= get_firing_nozzles() <= {"nose_left", "tail_right", "main_left"}
    studio.send_input("keyup", "Right")
    studio.press_keys("Escape", "ctrl+q")
    assert studio.process.wait(60) == 0


@pytest.mark.slow
def test_pixel_art_is_sharp_in_flight_and_conflict_offers_reload(open_studio, tmp_path):
    checkerboard = np.indices((16, 16)).sum(axis=0) % 2 * 255
    Image.fromarray(checkerboard.astype(np.uint8)).save(tmp_path / "tiny.png")
    (path := tmp_path / "tiny.toml").write_text('[[nozzles]]\nname = "main"\nsize = 0\n')
    studio = open_studio("tiny.png")
    studio.select_option("background", "Black")
    studio.click(studio.get_point("pixel_size", 0.13))
    assert studio.has_text("flames.pixel_size = 1")
    studio.click("flight")
    preview = studio.capture_preview()
    row, column = np.array(preview.shape[:2]) // 2
    assert set(preview[row - 30 : row + 30, column - 30 : column + 30].flat) == {0, 255}

    studio.click("main")
    studio.click(studio.get_point("heat/slider"))
    path.write_text('[[nozzles]]\nname = "external"\n')
    studio.click("Reload")
    assert studio.has_widget("external")
    studio.press_keys("ctrl+z", "ctrl+s")
    assert NozzleLayout.load(path).nozzles[0].heat == pytest.approx(50, abs=1)


@pytest.mark.slow
def test_trail_editor_uses_other_files_and_exports(open_studio, tmp_path):
    (tmp_path / "art").mkdir()
    Image.new("RGB", (16, 16), (0, 0, 90)).save(background_path := tmp_path / "art/background.png")
    (tmp_path / "green.toml").write_text('base = "ion"\nouter_colors = "#00ff00"')
    (path := tmp_path / "smoke.toml").write_text('base = "smoke"\n')
    studio = open_studio(path)
    studio.select_option("flame", "green.toml")
    studio.wait_until(lambda: count_green_pixels(studio) > 100)

    studio.select_option("background", "Image...")
    studio.wait_until(lambda: studio.has_widget("art"))
    assert not any(text.endswith("B") for text in studio.read_state()["text"])  # a directory has no size
    studio.submit_text("art")
    studio.click("background.png")
    assert studio.has_text(f"{background_path.stat().st_size} B")
    studio.click("confirm")
    studio.wait_until(lambda: tuple(studio.capture_preview()[0, 0]) == (0, 0, 90))

    studio.click(studio.get_point("colors/saturation", 0.95))
    studio.press_keys("ctrl+s")
    assert all(min(color) < 0.2 * max(color) for color in TrailStyle.load(path).colors)

    background_bytes = background_path.read_bytes()
    studio.press_keys("ctrl+e")
    studio.click(studio.get_point("Frame count", 0.1))
    studio.submit_text("3")
    studio.click("Export...")
    studio.submit_text("art/background.png")
    studio.wait_until(lambda: studio.has_text("not part of a sprite sheet"))
    studio.press_keys("Return")
    studio.wait_until(lambda: studio.has_widget("confirm"))
    studio.press_keys("Return")
    studio.wait_until(lambda: studio.has_text("Exported smoke_sheet.png"))
    assert len(json.loads((tmp_path / "smoke_sheet.json").read_text())["frames"]) == 3
    assert Image.open(tmp_path / "smoke_sheet.png").getbbox()
    assert background_path.read_bytes() == background_bytes


@pytest.mark.slow
def test_style_editor_saves_what_a_game_draws(open_studio, tmp_path, arcade_renderer):
    path = tmp_path / "flame.toml"
    path.write_bytes(BOM_UTF8 + STATIC_FLAME.replace("\n", "\r\n").encode())
    studio = open_studio(path)

    studio.click("heat")  # The middle of the slider, where the third color applies.
    studio.search_fields("reach")
    studio.drag(studio.get_point("reach/slider", 0.2), studio.get_point("reach/slider", 0.5))
    studio.search_fields("outer_colors")
    studio.click("outer_colors/2/swatch")
    studio.click(find_color(studio, (0, 255, 0), tolerance=10))  # on the picker's hue bar
    studio.wait_until(lambda: count_green_pixels(studio) > 500)
    studio.press_keys("Escape", "ctrl+s")
    studio.wait_until(lambda: b"#ff00ff" not in path.read_bytes())

    style = FlameStyle.load(path)
    picked_color = bytes(style.outer_colors[2]).hex()
    expected = STATIC_FLAME.replace("reach = 1", f"reach = {style.reach:g}").replace("ff00ff", picked_color)
    assert path.read_bytes() == BOM_UTF8 + expected.replace("\n", "\r\n").encode()
    assert 1.5 < style.reach < 3
    assert np.argmax(style.outer_colors[2]) == 1

    ship = arcade.Sprite(":resources:images/space_shooter/playerShip1_orange.png", angle=90)
    flames = ThrusterList()
    engine = flames.attach(ship, style=style, heat=50)
    flames.update(1 / 60)
    game_image = crop_to_lit_pixels(arcade_renderer.render_image(flames, engine.position, size=(1000, 300)))

    studio.select_option("background", "Black")
    studio.click("Ship")
    studio.press_keys("1")
    studio.wait_until(lambda: crop_to_lit_pixels(studio.capture_preview()).shape == game_image.shape)
    assert np.abs(crop_to_lit_pixels(studio.capture_preview()) - game_image).max() <= 2

    studio.press_keys("ctrl+z")
    studio.wait_until(lambda: count_green_pixels(studio) == 0)
    studio.press_keys("ctrl+shift+z", "ctrl+q")
    assert studio.process.wait(60) == 0


@pytest.mark.slow
def test_style_editor_follows_external_edits_and_confirms_quit(open_studio, tmp_path):
    path = tmp_path / "flame.toml"
    path.write_text(STATIC_FLAME)
    studio = open_studio(path)
    studio.click("heat")
    studio.search_fields("reach")
    studio.click("reach/input")  # an active text input must not restore its old value

    green_flame = STATIC_FLAME.replace("ff00ff", "00ff00").replace("reach = 1", "reach = 2")
    path.write_text(green_flame)
    studio.wait_until(lambda: count_green_pixels(studio) > 500)
    green_pixel_count = count_green_pixels(studio)
    path.write_text(green_flame + "raech = 3")
    studio.wait_until(lambda: studio.has_text("unknown key 'raech'"))
    assert count_green_pixels(studio) == pytest.approx(green_pixel_count, rel=0.02)
    path.write_text(green_flame)
    studio.wait_until(lambda: not studio.has_text("raech"))

    studio.search_fields("bulge")
    studio.click("bulge/input")
    studio.submit_text("0.75")
    studio.send_input("keydown", "ctrl")
    studio.send_input("keydown", "--delay", 0, "q", "keyup", "--delay", 0, "ctrl", "q")  # in one frame
    studio.wait_until(lambda: studio.has_widget("Don't save"))
    studio.press_keys("Escape")
    studio.wait_until(lambda: not studio.has_widget("Don't save"))
    studio.process.send_signal(signal.SIGINT)
    studio.wait_until(lambda: studio.has_widget("Don't save"))
    studio.press_keys("Return")
    assert studio.process.wait(60) == 0
    assert path.read_text() == green_flame + "bulge = 0.75\n"


@pytest.mark.slow
def test_preset_plays_and_saves_under_typed_name(open_studio, tmp_path):
    studio = open_studio("impact")
    studio.wait_until(lambda: (studio.capture_preview().min(axis=2) > 100).sum() > 500)
    studio.press_keys("ctrl+s")
    studio.wait_until(lambda: studio.has_widget("confirm"))
    studio.submit_text("typed")
    path = tmp_path / "typed.toml"
    studio.wait_until(path.exists)
    assert path.read_text() == 'base = "impact"\n'


@pytest.mark.slow
def test_particle_editor_saves_curve_choice_and_texture(open_studio, tmp_path):
    Image.new("RGB", (4, 4), "lime").save(tmp_path / "green.png")
    (path := tmp_path / "dust.toml").write_text('kind = "particles"\n')
    studio = open_studio(path)
    studio.search_fields("size_curve")
    studio.click("size_curve/append")
    studio.click("size_curve/1/input")
    studio.submit_text("3")
    studio.search_fields("image")
    studio.select_option("shape/choice", "shape/puff")
    studio.select_option("texture/texture", "texture/Image...")
    studio.wait_until(lambda: studio.has_widget("confirm"))
    studio.submit_text("green.png")
    studio.wait_until(lambda: count_green_pixels(studio) > 500)
    studio.press_keys("ctrl+s")
    expected = {"kind": "particles", "texture": "green.png", "shape": "puff", "size_curve": [1, 3]}
    assert tomllib.loads(path.read_text()).items() >= expected.items()

    (tmp_path / "green.png").unlink()
    studio.click("pixelated/checkbox")
    assert studio.has_text("cannot load the texture")


@requires_imgui
@linux_only
@pytest.mark.parametrize(
    ("display_name", "message"), [(None, "requires a display"), ("invalid", "cannot open a window")]
)
def test_launch_reports_missing_display(display_name, message):
    command = ("-c", "from thruster_gl.app.cli import main; main()", "studio")
    result = run_python(*command, env=make_environment(display_name), check=False)
    assert result.returncode == 1
    assert "Traceback" not in result.stderr
    assert message in result.stderr.splitlines()[-1]


def test_launch_reports_missing_packages(monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "imgui_bundle", None)
    with pytest.raises(SystemExit):
        main(["studio"])
    assert "pip install" in capsys.readouterr().err


@pytest.mark.slow
def test_post_effects_apply_to_preview_and_export(open_studio, tmp_path):
    (path := tmp_path / "green.toml").write_text('base = "ion"\nouter_colors = "#00ff00"')
    studio = open_studio(path)
    studio.select_option("background", "Black")
    min_excess = 8  # low enough to count the faint outer part of the bloom
    studio.wait_until(lambda: count_green_pixels(studio, min_excess) > 100)
    plain_count = count_green_pixels(studio, min_excess)
    studio.click("Post effects")
    studio.wait_until(lambda: count_green_pixels(studio, min_excess) > 2 * plain_count)
    studio.click("Post effects")
    studio.wait_until(lambda: count_green_pixels(studio, min_excess) < 1.3 * plain_count)

    studio.press_keys("ctrl+e")
    studio.click("Include post effects")
    studio.click("Export...")
    studio.wait_until(lambda: studio.has_widget("confirm"))
    studio.press_keys("Return")
    studio.wait_until(lambda: studio.has_text("Exported green_sheet.png"))
    alpha = np.array(Image.open(tmp_path / "green_sheet.png"))[:128, :256, 3]
    assert np.count_nonzero(alpha) > alpha.size / 2  # the flame alone covers a tenth of its frame
