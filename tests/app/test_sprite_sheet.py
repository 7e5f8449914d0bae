"""Sprite sheets from `thruster-gl render --sprite-sheet` and `write_sprite_sheet`."""

import itertools
import json
import runpy
import sys
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from tests.helpers.images import get_lit_bounds, sum_brightness
from tests.helpers.subprocesses import DATA_DIRECTORY, PROJECT_ROOT
from thruster_gl import BurstStyle, Camera, Fleet, beams, bursts, particles, styles, trails
from thruster_gl.app import framing
from thruster_gl.app.cli import main
from thruster_gl.app.preview import PreviewSpec
from thruster_gl.app.sprite_sheet import FRAME_PADDING, compute_layout, write_sprite_sheet
from thruster_gl.headless import Offscreen
from thruster_gl.limits import MAX_SPRITE_SHEET_SIDE

SHEET_PATH = Path("sheet.png")
METADATA_PATH = Path("sheet.json")
SHIP_RADIUS = 40
SAMPLE_DIRECTORY = DATA_DIRECTORY / "sprite_sheets"
OLD_METADATA = '{"meta": {"app": "thruster_gl"}}'
TRANSPARENT = (0, 0, 0, 0)


@pytest.fixture(autouse=True)
def use_temp_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def read_sheet():
    """Return the metadata, and the RGBA pixels of each frame that it lists."""
    metadata = json.loads(METADATA_PATH.read_text())
    with Image.open(metadata["meta"]["image"]) as image:
        assert image.size == (metadata["meta"]["size"]["w"], metadata["meta"]["size"]["h"])
        pixels = np.array(image)
    rects = ([entry["frame"][key] for key in "xywh"] for entry in metadata["frames"])
    return metadata, [pixels[y : y + height, x : x + width] for x, y, width, height in rects]


def render_sheet(options):
    main(["render", str(SHEET_PATH), "--sprite-sheet", "--size", "96x64", *options.split()])
    return read_sheet()


def get_pivot(metadata):
    """Return the pivot in pixels from the top left of a frame."""
    entry = metadata["frames"][0]
    return np.array([entry["pivot"]["x"] * entry["frame"]["w"], entry["pivot"]["y"] * entry["frame"]["h"]])


def premultiply(pixels):
    return pixels[..., :3] * (pixels[..., 3:] / 255)


def get_max_border_alpha(frames):
    return max(max(frame[[0, -1], :, 3].max(), frame[:, [0, -1], 3].max()) for frame in frames)


def test_metadata_has_json_array_format(capsys):
    metadata, frames = render_sheet("--frame-count 7 --fps 20")
    assert capsys.readouterr().out.split() == ["sheet.png", "sheet.json"]
    assert metadata["meta"]["image"] == "sheet.png"
    assert metadata["meta"]["grid"] == {"columns": 2, "rows": 4, "padding": 2}
    assert metadata["meta"]["loop"] is True
    assert [entry["filename"] for entry in metadata["frames"]] == [f"sheet_{index}" for index in range(7)]
    assert metadata["frames"][3]["frame"] == {"x": 98, "y": 66, "w": 96, "h": 64}
    assert {entry["duration"] for entry in metadata["frames"]} == {50}
    assert {frame.shape for frame in frames} == {(64, 96, 4)}


@pytest.mark.parametrize(
    ("options", "expected_frame_count", "expected_duration_ms"),
    [
        ("", 25, 1000),
        ("--fps 30", 30, 1000),
        ("--length 0.4", 10, 400),
        ("--frame-count 1", 1, 40),
        ("--frame-count 6 --length 0.5", 6, 500),
        ("--frame-count 6 --length 0.5 --fps 12", 6, 500),
        ("--burst impact --frame-count 7", 7, 450),
        ("--burst shield --fps 10", 7, 700),
        ("--burst shield --frame-count 4 --fps 2", 4, 2000),
    ],
)
def test_timing_options_set_count_and_duration(options, expected_frame_count, expected_duration_ms):
    metadata, frames = render_sheet(options)
    durations = [entry["duration"] for entry in metadata["frames"]]
    assert len(frames) == expected_frame_count
    assert sum(durations) == expected_duration_ms
    assert max(durations) - min(durations) <= 1


@pytest.mark.parametrize("options", ["--frame-count 12", "--length 0.2 --fps 60", "--frame-count 12 --fps 4"])
def test_burst_spans_lifetime_at_any_playback_speed(options):
    metadata, frames = render_sheet(f"--burst explosion {options}")
    brightness = [premultiply(frame).sum() for frame in frames]
    assert metadata["meta"]["loop"] is False
    assert brightness[0] > max(brightness) / 4
    assert brightness[-3] > 0
    assert brightness[-1] < max(brightness) / 50


SPECS = {
    **{
        name: PreviewSpec([style])
        for name, style in (styles.BY_NAME | bursts.BY_NAME | beams.BY_NAME).items()
    },
    **{name: PreviewSpec([styles.CLASSIC, trail]) for name, trail in trails.BY_NAME.items()},
    **{f"particles {name}": PreviewSpec([style]) for name, style in particles.BY_NAME.items()},
    "boost": PreviewSpec([styles.ROCKET], heat=100, throttle=2),
    "fast sparks": PreviewSpec([replace(styles.ROCKET, spark_jitter=900)], speed=2000),
    "brief wide flash": PreviewSpec([replace(bursts.EXPLOSION, flash_size=10, flash_time=0.08)]),
    "flame and burst": PreviewSpec([styles.ION, bursts.EXPLOSION], speed=300),
}


@pytest.mark.parametrize(("name", "frame_size"), list(zip(SPECS, itertools.cycle([(128, 96), (96, 128)]))))
def test_frames_clip_nothing(name, frame_size):
    write_sprite_sheet(SHEET_PATH, SPECS[name], frame_size, frame_count=12)
    _, frames = read_sheet()
    visible_mask = np.max([frame[..., 3] for frame in frames], axis=0) > 0
    assert get_max_border_alpha(frames) <= 2
    assert max(visible_mask.any(axis=axis).mean() for axis in (0, 1)) > 0.35


@pytest.mark.parametrize(("size", "axis", "direction"), [("200x120", 0, -1), ("120x200", 1, 1)])
def test_flame_pivot_is_nozzle(size, axis, direction):
    """`CLASSIC` has a flat base at the nozzle, and points left, or down in a tall frame."""
    metadata, frames = render_sheet(f"--size {size} --frame-count 4")
    pivot = get_pivot(metadata)
    pixel_centers = np.argwhere(frames[0][..., 3] > 40)[:, ::-1] + 0.5
    assert (direction * (pixel_centers - pivot)[:, axis]).min() == pytest.approx(0.5)
    assert pixel_centers[:, 1 - axis].mean() == pytest.approx(pivot[1 - axis], abs=0.5)


def test_burst_pivot_is_center():
    Path("ring.toml").write_text("flash = 0\nfireball = 0\nstreaks = 0\nsparks = 0")
    metadata, frames = render_sheet("--burst ring.toml --frame-count 8")
    assert get_pivot(metadata).tolist() == [48, 32]
    left, bottom, right, top = get_lit_bounds(premultiply(frames[1]))
    assert [(left + right) / 2, (bottom + top) / 2] == pytest.approx([48, 32], abs=0.5)


def test_flame_loops_seamlessly(monkeypatch):
    """The flame changes slowly, so a loop with no crossfade has one much larger step."""

    def get_brightness_steps():
        _, frames = render_sheet("--style slow.toml --length 0.8 --fps 50")
        brightness = [sum_brightness(premultiply(frame)) for frame in frames]
        return np.abs(brightness - np.roll(brightness, 1))

    Path("slow.toml").write_text("flicker_amount = 0.4\nflicker_speed = 3\nsecond_amount = 0\nspark_rate = 0")
    steps = get_brightness_steps()
    monkeypatch.setattr(framing, "CROSSFADE_DURATION", 0)
    assert max(steps) < get_brightness_steps()[0] / 2


def test_filtered_frames_have_no_dark_fringe():
    """An engine averages neighboring straight-alpha pixels, transparent ones included, when it filters."""
    _, frames = render_sheet("--style classic --frame-count 4")
    for frame in frames:
        for factor in (2, 8):
            blocks = frame.reshape(64 // factor, factor, 96 // factor, factor, 4).mean(axis=(1, 3))
            assert blocks[blocks[..., 3] > 0][:, :3].max(axis=1).min() > 230


@pytest.mark.parametrize(
    ("options", "expected"), [("", TRANSPARENT), ("--background navy", (0, 0, 128, 255))]
)
def test_padding_has_background_color(options, expected):
    render_sheet(f"--frame-count 4 {options}")
    with Image.open(SHEET_PATH) as image:
        pixels = np.array(image)
    assert (pixels[:, 96 : 96 + FRAME_PADDING] == expected).all()
    assert (pixels[64 : 64 + FRAME_PADDING] == expected).all()


@given(st.integers(1, 9000), st.integers(1, 9000), st.integers(1, 200))
def test_layout_fits_limit_or_raises(width, height, frame_count):
    def get_length(frame_length, count):
        return count * frame_length + (count - 1) * FRAME_PADDING

    min_side = min(
        max(get_length(width, column_count), get_length(height, -(-frame_count // column_count)))
        for column_count in range(1, frame_count + 1)
    )
    if min_side > MAX_SPRITE_SHEET_SIDE:
        with pytest.raises(ValueError, match="MAX_SPRITE_SHEET_SIDE"):
            compute_layout((width, height), frame_count)
        return
    layout = compute_layout((width, height), frame_count)
    origins = np.array([layout.get_frame_origin(index) for index in range(frame_count)])
    assert max(layout.sheet_size) == min_side
    assert len(np.unique(origins // (width + FRAME_PADDING, height + FRAME_PADDING), axis=0)) == frame_count
    assert (origins.max(axis=0) + np.array((width, height)) <= layout.sheet_size).all()


def test_layout_accepts_exact_limit():
    assert compute_layout((4095, 4095), 4).sheet_size == (8192, 8192)
    with pytest.raises(ValueError, match="MAX_SPRITE_SHEET_SIDE"):
        compute_layout((4096, 4095), 4)


@pytest.mark.parametrize("blocked_path", [SHEET_PATH, METADATA_PATH], ids=str)
def test_read_only_output_keeps_both_files(tmp_path, blocked_path):
    SHEET_PATH.write_text("old")
    METADATA_PATH.write_text(OLD_METADATA)
    blocked_path.chmod(0o444)
    with pytest.raises(OSError, match=f"{blocked_path}: the file is read-only"):
        write_sprite_sheet(SHEET_PATH, SPECS["classic"])
    assert [path.read_text() for path in sorted(tmp_path.iterdir())] == [OLD_METADATA, "old"]


@pytest.mark.parametrize(("owner", "function_name"), [(Offscreen, "render"), (json, "dumps")])
def test_interrupted_export_keeps_both_files(tmp_path, monkeypatch, owner, function_name):
    def interrupt(*arguments, **options):
        raise KeyboardInterrupt

    SHEET_PATH.write_text("old")
    METADATA_PATH.write_text(OLD_METADATA)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(owner, function_name, interrupt)
        write_sprite_sheet(SHEET_PATH, SPECS["classic"], frame_count=2)
    assert [path.read_text() for path in sorted(tmp_path.iterdir())] == [OLD_METADATA, "old"]


@pytest.mark.parametrize(
    "content",
    [
        b'{"health": 900}',
        b'{"frames": [], "meta": {"app": "https://www.aseprite.org/", "image": "sheet.png"}}',
        b'{"meta": "thruster_gl"}',
        b'["thruster_gl"]',
        b"// not JSON",
        b"\xff\xfe\x00",
        b"",
        pytest.param(b"[" * 200_000, id="nested"),
    ],
)
def test_export_refuses_to_replace_other_json(tmp_path, capsys, content):
    METADATA_PATH.write_bytes(content)
    with pytest.raises(SystemExit, match="1"):
        render_sheet("")
    assert "sheet.json exists, and is not the metadata" in capsys.readouterr().err
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [content]


@pytest.mark.parametrize(
    ("contents", "can_replace"),
    [
        ({METADATA_PATH: "{}"}, False),
        ({SHEET_PATH: "art"}, False),
        ({SHEET_PATH: "art", METADATA_PATH: "{}"}, False),
        ({SHEET_PATH: "old", METADATA_PATH: OLD_METADATA}, True),
    ],
)
def test_studio_offers_to_replace_only_sheets(contents, can_replace):
    pytest.importorskip("imgui_bundle")
    from thruster_gl.app.studio.session import Session, open_document
    from thruster_gl.app.studio.sheet_exporter import SheetExporter

    for path, content in contents.items():
        path.write_text(content)
    session = Session(open_document(None))
    exporter = SheetExporter(session)
    exporter.request_path(SPECS["classic"])
    session.file_request.on_select(SHEET_PATH)
    assert ("Replace" in session.prompt.choices) is can_replace
    assert not exporter.is_busy


def test_export_keeps_json_that_appears_while_rendering(tmp_path, monkeypatch):
    monkeypatch.setattr(framing, "fade_margins", lambda pixels: METADATA_PATH.write_text("{}"))
    with pytest.raises(ValueError, match="is not the metadata"):
        write_sprite_sheet(
            SHEET_PATH, PreviewSpec([styles.CLASSIC], post_effects=True), (8, 8), frame_count=1
        )
    assert [path.read_text() for path in tmp_path.iterdir()] == ["{}"]


@pytest.mark.parametrize("version", [1, 2])
def test_export_replaces_stored_sample_and_keeps_its_keys(version):
    def assert_contains(actual, expected):
        if isinstance(expected, dict):
            for key in expected.keys() - {"version"}:
                assert_contains(actual[key], expected[key])
        elif isinstance(expected, list):
            for items in zip(actual, expected, strict=True):
                assert_contains(*items)
        else:
            assert actual == (pytest.approx(expected, rel=0.05) if isinstance(expected, float) else expected)

    sample_text = (SAMPLE_DIRECTORY / f"v{version}" / METADATA_PATH).read_text()
    METADATA_PATH.write_text(sample_text)
    Path("plain.toml").write_text("spark_rate = 0")
    metadata, _ = render_sheet("--style plain.toml --frame-count 3")
    assert_contains(metadata, json.loads(sample_text))


@pytest.mark.parametrize("options", ["--style rocket --size 201x99", "--burst impact --size 200x200"])
def test_pixel_size_gives_cells_of_whole_pixels(options):
    metadata, frames = render_sheet(f"{options} --pixel-size 8 --frame-count 4")
    cell_size = metadata["meta"]["radius"] * 8 / SHIP_RADIUS
    assert cell_size == pytest.approx(round(cell_size))
    assert cell_size > 1
    for axis, pivot in zip((1, 0), get_pivot(metadata), strict=True):
        alpha_edges = np.diff(frames[0][..., 3], axis=axis).any(axis=1 - axis).nonzero()[0] + 1
        assert len(alpha_edges) > 3
        assert not ((alpha_edges - round(pivot, 3)) % round(cell_size)).any()


def play_in_pygame(monkeypatch, frame_count, frame_duration_ms):
    """Run the pygame example with a fixed clock, and return the RGB pixels of its first frames."""
    pygame = pytest.importorskip("pygame")
    screenshots = []

    def capture_screenshot():
        screenshots.append(pygame.surfarray.array3d(pygame.display.get_surface()).swapaxes(0, 1))
        if len(screenshots) == frame_count:
            pygame.event.post(pygame.Event(pygame.QUIT))

    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    monkeypatch.setenv("SDL_AUDIODRIVER", "dummy")
    monkeypatch.setattr(pygame.display, "flip", capture_screenshot)
    monkeypatch.setattr(pygame, "Clock", lambda: SimpleNamespace(tick=lambda fps: frame_duration_ms))
    monkeypatch.setattr(sys, "argv", ["pygame_sprite_sheet.py", str(METADATA_PATH)])
    try:
        runpy.run_path(str(PROJECT_ROOT / "examples" / "pygame_sprite_sheet.py"), run_name="__main__")
    finally:
        pygame.quit()
    return screenshots


def test_pygame_example_matches_direct_rendering(monkeypatch):
    """The expected frames come from the public API at the window's size, so nothing is clipped in them."""
    Path("short.toml").write_text('smoke_particles = "none"\ndebris_particles = "none"')
    metadata, _ = render_sheet("--burst short.toml --size 200x160 --seed 3")
    *screenshots, final_screenshot = play_in_pygame(monkeypatch, frame_count=26, frame_duration_ms=40)
    background = final_screenshot[0, 0]
    assert (final_screenshot == background).all()

    fleet = Fleet(seed=3)
    fleet.burst((0, 0), SHIP_RADIUS, BurstStyle.load("short.toml"))
    camera = Camera(zoom=metadata["meta"]["radius"] / SHIP_RADIUS)
    with Offscreen(final_screenshot.shape[1::-1], TRANSPARENT) as offscreen:
        for actual in screenshots:
            fleet.update(0.02)
            pixels = offscreen.render(fleet, camera)
            fleet.update(0.02)
            expected = premultiply(pixels) + background * (1 - pixels[..., 3:] / 255)
            assert np.abs(actual - expected).max() <= 4
    assert (screenshots[5] != background).any(axis=2).sum() > 2000


def test_pygame_example_loops_flame_at_pivot(monkeypatch):
    render_sheet("--frame-count 3")
    screenshots = play_in_pygame(monkeypatch, frame_count=4, frame_duration_ms=40)
    flame_columns = (screenshots[0][..., 0] > 200).any(axis=0).nonzero()[0]
    assert flame_columns.max() + 1 == screenshots[0].shape[1] / 2
    assert not np.array_equal(screenshots[1], screenshots[0])
    assert np.array_equal(screenshots[3], screenshots[0])
