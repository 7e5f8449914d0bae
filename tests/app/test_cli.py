"""The `thruster-gl` command, without the windows of the demo and the studio."""

import re
import signal
import subprocess
import sys
import time
from dataclasses import dataclass, replace
from pathlib import Path
from textwrap import dedent
from typing import ClassVar

import numpy as np
import pytest
from PIL import Image, ImageSequence

from tests.helpers.images import get_image_difference, get_lit_bounds, get_lit_mask, sum_brightness
from tests.helpers.subprocesses import linux_only, posix_only, run_python
from thruster_gl import Fleet, __version__, bursts, styles, trails
from thruster_gl.app import framing
from thruster_gl.app.cli import main
from thruster_gl.app.effect_previews import PREVIEW_CLASSES, EffectPreview
from thruster_gl.app.preview import PreviewSimulation, PreviewSpec
from thruster_gl.config.base import STYLE_CLASSES, Style
from thruster_gl.limits import MAX_ANIMATION_FRAME_PIXELS, MAX_OFFSCREEN_SIDE

CLI_PROGRAM = "from thruster_gl.app.cli import main; main()"


@pytest.fixture(autouse=True)
def use_temp_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def render_frames(file_name, *options):
    """Run `render` at a small default size, and return the RGBA frames of the output."""
    main(["render", file_name, "--size", "160x90", *options])
    with Image.open(file_name) as image:
        return [np.array(frame.convert("RGBA")) for frame in ImageSequence.Iterator(image)]


def render_still(*options):
    (image,) = render_frames("still.png", *options)
    return image


def count_lit_border_pixels(image):
    mask = get_lit_mask(image)
    return mask[[0, -1]].sum() + mask[:, [0, -1]].sum()


def get_error_line(capsys, arguments):
    """Run a command that must fail, and return the single line that it prints to standard error."""
    with pytest.raises(SystemExit) as exit_info:
        main(arguments.split())
    assert exit_info.value.code in (1, 2)
    (line,) = capsys.readouterr().err.splitlines()
    return line


@pytest.mark.parametrize(
    ("arguments", "expected_text"),
    [
        ("--help", "render"),
        ("--version", __version__),
        ("demo --help", "--record"),
        ("studio --help", "FILE"),
        ("render --help", "--transparent"),
    ],
)
def test_cli_prints_help_and_version(capsys, arguments, expected_text):
    with pytest.raises(SystemExit, match="0"):
        main(arguments.split())
    assert expected_text in capsys.readouterr().out


@pytest.mark.parametrize("style_name", styles.BY_NAME)
@pytest.mark.parametrize(("width", "height"), [(160, 90), (60, 200)])
def test_render_fits_flame(style_name, width, height):
    (image,) = render_frames(
        "flame.PNG", "--style", style_name.upper(), "--heat", "60", "--size", f"{width}x{height}"
    )
    left, bottom, right, top = get_lit_bounds(image)
    assert image.shape[:2] == (height, width)
    assert max((right - left) / width, (top - bottom) / height) > 0.45
    assert count_lit_border_pixels(image) < 5  # A spark can leave the image.


@pytest.mark.parametrize(
    "options", [*trails.BY_NAME, "smoke --speed 3000", "long_lived.toml", "forward.toml --speed 0"]
)
def test_render_fits_trail(options):
    Path("long_lived.toml").write_text("seconds = 9\nfade = 0.1\nwidth = [3, 3]")
    Path("forward.toml").write_text("drift = -900")
    image = render_still("--size", "400x150", "--trail", *options.split())
    assert get_lit_mask(image).any(axis=0).mean() > 0.55  # The flame spans at most a quarter of the width.
    assert count_lit_border_pixels(image) == 0


@pytest.mark.parametrize("burst", [*bursts.BY_NAME, "streaks.toml"])
@pytest.mark.parametrize("size", ["160x90", "60x200"])
def test_render_fits_burst(burst, size):
    Path("streaks.toml").write_text("streak_reach = 10\nstreaks = 60\nsparks = 0\nfireball = 0")
    image = render_still("--burst", burst, "--size", size)
    mask = get_lit_mask(image)
    assert max(mask.any(axis=0).mean(), mask.any(axis=1).mean()) > 0.7
    assert image[..., :3].max() > 80
    assert count_lit_border_pixels(image) < 5


@pytest.mark.parametrize(("options", "burst_count"), [((), 1), (("--length", "1.7"), 2)])
def test_animation_contains_whole_bursts(options, burst_count):
    Path("short.toml").write_text('seconds = 0.5\nsmoke_particles = "none"\ndebris_particles = "none"')
    frames = render_frames("a.gif", "--burst", "short.toml", *options)
    timeline = "".join("#" if sum_brightness(frame) else "." for frame in frames)
    assert re.fullmatch(r"(#{22,26}\.+)" * burst_count, timeline)
    assert max(map(count_lit_border_pixels, frames)) < 5


@pytest.mark.parametrize("detail_radius", [4, 40, 400])
def test_burst_preview_lasts_until_smoke_has_cleared(detail_radius):
    spec = PreviewSpec([replace(bursts.EXPLOSION, detail_radius=detail_radius)])
    simulation = PreviewSimulation(spec)
    simulation.restart(0.8 * spec.duration)
    assert simulation.fleet.particle_count > 0
    simulation.advance_to(spec.duration)
    assert simulation.fleet.particle_count == 0


@pytest.mark.parametrize(
    ("options", "is_one_shot"),
    [("embers", False), ("embers --emit", True), ("firework", True), ("firework --no-emit", False)],
)
def test_particles_are_continuous_or_emitted_once(options, is_one_shot):
    frames = render_frames("a.gif", "--fps", "4", "--particles", *options.split())
    assert any(map(sum_brightness, frames))
    assert all(map(sum_brightness, frames)) is not is_one_shot


def test_burst_hides_flame_without_flame_options():
    def get_max_redness(*options):
        image = render_still("--burst", "shield", *options)
        return (image[..., 0].astype(int) - image[..., 2]).max()

    assert get_max_redness() < 10
    for options in (("--style", "classic"), ("--heat", "50"), ("--trail", "glow")):
        assert get_max_redness(*options) > 100, options


@pytest.mark.parametrize(("file_name", "options"), [("a.png", ()), ("a.gif", ("--length", "0.1"))])
@pytest.mark.parametrize("color", ["#87CEEB", "SkyBlue"])
def test_background_accepts_name_or_hex(file_name, options, color):
    image = render_frames(file_name, "--background", color, "--trail", "smoke", *options)[-1]
    assert image[0, 0].tolist() == pytest.approx([0x87, 0xCE, 0xEB, 255], abs=2)
    assert image[..., 2].min() < 210  # The smoke occludes the background.


@pytest.mark.parametrize(
    "options",
    [("--speed", "2000"), ("--heat", "50"), ("--seed", "1"), ("--rarity", "Epic"), ("--throttle", "0.5")],
)
def test_option_changes_image(options):
    default_image = render_still("--style", "rocket", "--heat", "9")
    assert np.array_equal(render_still("--style", "rocket", "--heat", "9"), default_image)
    assert get_image_difference(render_still("--style", "rocket", "--heat", "9", *options), default_image) > 1


def test_preview_class_adds_render_option(monkeypatch):
    @dataclass(frozen=True, kw_only=True)
    class PuffStyle(Style):
        kind: ClassVar = "puff"

    class PuffPreview(EffectPreview):
        duration = bursts.SHIELD.seconds

        def start(self, fleet, speed):
            fleet.burst((300, 0), 10, "shield", color="#00ff00")

    PuffStyle.presets = {"small": PuffStyle()}
    monkeypatch.setitem(PREVIEW_CLASSES, PuffStyle, PuffPreview)
    image = render_still("--puff", "small")
    assert image[..., 1].sum() > 1.5 * image[..., 0].sum()
    assert count_lit_border_pixels(image) == 0


def test_every_style_class_has_preview():
    assert set(PREVIEW_CLASSES) == set(STYLE_CLASSES)


def test_default_heat_is_that_of_game():
    assert np.array_equal(render_still(), render_still("--heat", str(Fleet().add().heat)))


def test_plume_of_ship_at_rest_fits_image():
    is_lit = get_lit_mask(render_still("--trail", "smoke", "--speed", "0"))
    assert is_lit.any()
    assert not is_lit[:, 0].any()


def get_brightness_steps(frames):
    """Return the change in brightness into each frame. The first is from the last frame to the first."""
    brightness = [sum_brightness(frame) for frame in frames]
    return np.abs(brightness - np.roll(brightness, 1))


@pytest.mark.parametrize("file_name", ["flame.gif", "flame.webp"])
def test_animation_loops_seamlessly(monkeypatch, file_name):
    """The flame changes slowly, so a loop with no crossfade has one much larger step."""
    Path("slow.toml").write_text("flicker_amount = 0.4\nflicker_speed = 3\nsecond_amount = 0\nspark_rate = 0")
    options = ("--length", "0.8", "--style", "slow.toml")
    steps = get_brightness_steps(render_frames(file_name, *options))
    monkeypatch.setattr(framing, "CROSSFADE_DURATION", 0)
    seam_step, *regular_steps = get_brightness_steps(render_frames(file_name, *options))
    assert max(regular_steps) < seam_step / 3
    assert max(steps) < seam_step / 2


@pytest.mark.parametrize("file_name", ["flame.gif", "flame.webp"])
def test_animation_has_requested_length(file_name):
    assert len(render_frames(file_name, "--length", "0.8")) == 40
    with Image.open(file_name) as image:
        image.load()
        assert image.info["loop"] == 0
        assert image.info["duration"] == 20


@pytest.mark.parametrize(("file_name", "fps"), [("a.gif", 30), ("a.gif", 7), ("a.webp", 30), ("a.webp", 60)])
def test_fps_keeps_playback_time(file_name, fps):
    assert len(render_frames(file_name, "--size", "64x32", "--length", "1", "--fps", str(fps))) == fps
    durations = []
    with Image.open(file_name) as image:
        for frame in ImageSequence.Iterator(image):
            frame.load()
            durations.append(frame.info["duration"])
    assert sum(durations) == 1000
    assert max(durations) - min(durations) <= 10


def test_fps_keeps_burst_duration():
    frames = render_frames("a.gif", "--burst", "shield", "--fps", "20")
    assert sum(1 for frame in frames if sum_brightness(frame)) == pytest.approx(
        20 * bursts.SHIELD.seconds, abs=2
    )


@pytest.mark.parametrize(
    ("options", "expected_warning"),
    [
        ("--rarity epic --heat 60", "--rarity has no effect at heat 60"),
        ("--burst impact --speed 300", "--speed has no effect"),
        ("--rarity epic --speed 300", None),
    ],
)
def test_ineffective_option_prints_warning(capsys, options, expected_warning):
    render_still(*options.split())
    error_output = capsys.readouterr().err
    if expected_warning:
        assert expected_warning in error_output
    else:
        assert "warning" not in error_output


@pytest.mark.parametrize("arguments", ["a.png", "a.gif --length 0.2", "a.webp --length 0.2"])
@pytest.mark.parametrize("options", [(), ("--trail", "glow")])
def test_transparent_output_has_no_dark_fringe(arguments, options):
    frames = render_frames(*arguments.split(), "--transparent", *options)
    for frame in frames:
        assert frame[0, 0, 3] == 0
        assert frame[..., 3].max() == 255
    visible_pixels = frames[-1][frames[-1][..., 3] > 100]
    assert visible_pixels[:, 0].min() > 180


def test_render_reports_missing_webp_support(tmp_path, monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "PIL._webp", None)
    assert "built without WebP" in get_error_line(capsys, "render a.webp")
    assert not list(tmp_path.iterdir())


def test_opaque_gif_background_is_exact():
    for frame in render_frames("a.gif", "--length", "0.4", "--style", "rocket"):
        colors, counts = np.unique(frame.reshape(-1, 4), axis=0, return_counts=True)
        assert tuple(colors[counts.argmax()]) == (0, 0, 0, 255)
        assert tuple(frame[0, 0]) == (0, 0, 0, 255)


def test_render_loads_style_file_without_suffix():
    Path("green").write_text('base = "rocket"\nouter_colors = "#20ff40"')
    red, green, _, _ = render_still("--style", "green").sum(axis=(0, 1))
    assert green > 2 * red


@pytest.mark.parametrize(
    ("arguments", "expected_message"),
    [
        ("render old.gif --style rockit", "did you mean 'rocket'"),
        ("render old.gif --style missing.toml", "missing.toml: No such file"),
        ("render old.gif --style bad.toml", "bad.toml: unknown key 'raech'"),
        ("render old.gif --style bad", "did you mean 'bad.toml'"),
        ("render old.gif --trail smoek", "did you mean 'smoke'"),
        ("render old.gif --burst smoke", "that is a trail preset, so use --trail"),
        ("render old.gif --burst trail.toml", "a trail style, not a burst style"),
        ("render old.gif --style trail.toml", "a trail style, not a flame style"),
        ("render old.gif --speed -1", "--speed"),
        ("render old.gif --speed nan", "--speed"),
        ("render old.gif --background bleu", "--background must be a color such as"),
        ("render old.gif --background #102030 --transparent", "not allowed with"),
        ("render old.gif --pixel-size 0", "--pixel-size"),
        ("render old.gif --size big", "--size"),
        ("render old.gif --size 99999x2", "MAX_OFFSCREEN_SIDE"),
        ("render old.gif --size 4000x4000 --length 60", "MAX_ANIMATION_PIXELS"),
        ("render old.gif --size 8192x8192 --length 1.18", "MAX_ANIMATION_FRAME_PIXELS"),
        ("render old.gif --heat nan", "heat"),
        ("render old.gif --heat hot", "--heat"),
        ("render old.gif --length -1", "--length"),
        ("render old.gif --rarity rar", "did you mean 'rare'"),
        ("render old.gif --seed -1", "seed"),
        ("render old.gif --size 0x9", "--size"),
        ("render old.gif --fps 0", "--fps"),
        ("render old.gif --fps 60", "--fps for a .gif file must be a number from 1 to 50"),
        ("render new.webp --fps nan", "--fps"),
        ("render new.png --length 1", "add --sprite-sheet, or write a .gif or .webp file"),
        ("render new.png --fps 30", "add --sprite-sheet, or write a .gif or .webp file"),
        ("render new.png --frame-count 4", "--frame-count requires --sprite-sheet"),
        ("render old.gif --frame-count 4", "--frame-count requires --sprite-sheet"),
        ("render old.gif --sprite-sheet", "--sprite-sheet requires a .png file"),
        ("render new.png --sprite-sheet --frame-count 0", "--frame-count"),
        ("render new.png --sprite-sheet --frame-count 2.5", "--frame-count"),
        ("render new.png --sprite-sheet --fps 0", "--fps"),
        ("render new.png --sprite-sheet --length 0", "--length"),
        ("render new.png --sprite-sheet --heat nan", "heat"),
        ("render new.png --sprite-sheet --frame-count 9 --length 1 --fps 30", "give only two"),
        (
            "render new.png --sprite-sheet --frame-count 50 --length 0.01",
            "frame rate must be a number from 0 to 1000",
        ),
        ("render new.png --sprite-sheet --frame-count 700 --fps 1", "MAX_ANIMATION_SECONDS"),
        ("render new.png --sprite-sheet --frame-count 1000000000", "MAX_SPRITE_SHEET_SIDE"),
        ("render new.png --sprite-sheet --size 2048x2048 --frame-count 10", "MAX_SPRITE_SHEET_SIDE"),
        ("render new.png --sprite-sheet --size 8193x8 --frame-count 1", "MAX_SPRITE_SHEET_SIDE"),
        ("render old.jpg", ".webp"),
        ("render missing/old.gif", "directory missing does not exist"),
        ("render directory.png", "cannot write directory.png"),
        ("render read_only.png", "cannot write read_only.png: the file is read-only"),
        ("demo --style missing.toml", "missing.toml: No such file"),
        ("demo --style bad.toml", "bad.toml: unknown key 'raech'"),
        ("demo --style smoke", "that is a trail preset, so use --trail"),
        ("demo --burst trail.toml", "a trail style, not a burst style"),
        ("demo --style trail.toml --trail smoke", "a trail style, not a flame style"),
        ("demo --record tour.png", "a .gif or .webp file"),
    ],
)
def test_error_is_one_line_and_changes_no_file(tmp_path, capsys, arguments, expected_message):
    Path("old.gif").write_text("old")
    Path("bad.toml").write_text("raech = 1")
    Path("trail.toml").write_text("drift = 1")
    Path("directory.png").mkdir()
    Path("read_only.png").touch(0o444)
    expected_paths = set(tmp_path.iterdir())
    assert expected_message in get_error_line(capsys, arguments)
    assert Path("old.gif").read_text() == "old"
    assert set(tmp_path.iterdir()) == expected_paths


@posix_only
def test_render_preserves_file_mode():
    Path("a.png").touch(0o600)
    render_frames("a.png")
    assert Path("a.png").stat().st_mode & 0o777 == 0o600


@posix_only
@pytest.mark.slow
@pytest.mark.parametrize("signal_name", ["SIGTERM", "SIGHUP", "SIGINT"])
def test_interrupted_render_keeps_existing_file(tmp_path, signal_name):
    Path("old.gif").write_text("old")
    signal_number = signal.Signals[signal_name]
    # The shell that started the tests may have set the signal to be ignored.
    default_handler = "default_int_handler" if signal_name == "SIGINT" else "SIG_DFL"
    program = f"import signal; signal.signal({signal_number}, signal.{default_handler}); {CLI_PROGRAM}"
    deadline = time.monotonic() + 60
    with subprocess.Popen([sys.executable, "-c", program, "render", "old.gif", "--length", "60"]) as process:
        while not any(temp_path.stat().st_size for temp_path in tmp_path.glob(".*")):
            assert process.poll() is None
            assert time.monotonic() < deadline
            time.sleep(0.02)
        process.send_signal(signal_number)
    assert process.returncode == 128 + signal_number
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def measure_peak_megabytes(*commands):
    """Run `render` with each of `commands` in one subprocess, and return its peak memory after each."""
    program = """
        import sys
        from thruster_gl.app.cli import main
        for command in sys.argv[1:]:
            main(["render", *command.split()])
            print(open("/proc/self/status").read().split("VmHWM:")[1].split()[0])
    """
    return [int(line) / 1000 for line in run_python("-c", dedent(program), *commands).stdout.split()[1::2]]


@linux_only
@pytest.mark.slow
@pytest.mark.parametrize("file_name", ["a.gif", "a.webp"])
def test_memory_is_independent_of_length(file_name):
    command = f"{file_name} --size 4000x100 --length"
    _, short_peak, long_peak = measure_peak_megabytes(f"{command} 0.1", f"{command} 0.1", f"{command} 1.3")
    assert long_peak - short_peak < 15  # The 60 extra frames are 24 MB at one byte per pixel.


@linux_only
@pytest.mark.slow
@pytest.mark.parametrize(
    ("arguments", "max_pixel_count"),
    [
        ("a.gif --length 0.08", MAX_ANIMATION_FRAME_PIXELS),
        ("a.webp --length 0.08", MAX_ANIMATION_FRAME_PIXELS),
        ("a.png", MAX_OFFSCREEN_SIDE**2),
    ],
)
def test_largest_render_fits_in_2_gb(arguments, max_pixel_count):
    """To be quick, it extrapolates from an eighth of the largest size."""
    command = f"{arguments} --transparent --size"
    base_peak, peak = measure_peak_megabytes(
        f"{command} 8x8", f"{command} 8192x{max_pixel_count // 8 // 8192}"
    )
    assert base_peak + 8 * (peak - base_peak) < 2000


@pytest.mark.gpu
def test_render_post_effects_adds_bloom():
    options = ("--style", "rocket")
    assert (
        get_lit_mask(render_still(*options, "--post-effects")).sum()
        > 1.3 * get_lit_mask(render_still(*options)).sum()
    )


@pytest.mark.gpu
def test_render_post_effects_fades_bloom_at_transparent_frame_border():
    image = render_still("--style", "rocket", "--post-effects", "--transparent")
    assert not image[[0, -1], :, 3].any()
    assert not image[:, [0, -1], 3].any()
    assert np.count_nonzero(image[..., 3]) > image[..., 3].size / 4
