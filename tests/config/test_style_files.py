"""`Style.load`: stored formats, encodings, inheritance from a base preset, and error messages."""

import tomllib
from dataclasses import FrozenInstanceError, fields
from itertools import permutations

import pytest

from tests.helpers.fleets import replace_style
from tests.helpers.parameters import parametrize_named
from tests.helpers.subprocesses import DATA_DIRECTORY
from thruster_gl import BeamStyle, BurstStyle, FlameStyle, TrailStyle, bursts, styles, trails
from thruster_gl.config.base import STYLE_CLASSES, Style, detect_style_class

SAMPLE_DIRECTORY = DATA_DIRECTORY / "style_files"
SAMPLE_PATHS = {
    FlameStyle: [
        SAMPLE_DIRECTORY / "every_key_v1.toml",
        SAMPLE_DIRECTORY / "flame_added_keys_v2.toml",
        SAMPLE_DIRECTORY / "flame_base_taper_v3.toml",
        SAMPLE_DIRECTORY / "flame_post_effects_v3.toml",
        SAMPLE_DIRECTORY / "flame_spark_look_v4.toml",
    ],
    TrailStyle: [
        SAMPLE_DIRECTORY / "trail_every_key_v1.toml",
        SAMPLE_DIRECTORY / "trail_motion_keys_v2.toml",
        SAMPLE_DIRECTORY / "trail_prewarm_v3.toml",
    ],
    BurstStyle: [
        SAMPLE_DIRECTORY / "burst_every_key_v1.toml",
        SAMPLE_DIRECTORY / "burst_follows_sprite_v2.toml",
        SAMPLE_DIRECTORY / "burst_detail_radius_v2.toml",
        SAMPLE_DIRECTORY / "burst_post_effects_v2.toml",
        SAMPLE_DIRECTORY / "burst_particles_v3.toml",
    ],
    BeamStyle: [SAMPLE_DIRECTORY / "beam_every_key_v1.toml"],
}
parametrize_style_class = pytest.mark.parametrize("style_class", SAMPLE_PATHS)


@pytest.fixture
def load_style(tmp_path):
    """A function that writes text or bytes to "my flame.toml" and loads that file."""

    def load_style(content, style_class=FlameStyle):
        path = tmp_path / "my flame.toml"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return style_class.load(path)

    return load_style


def convert_toml_value(value):
    """Return `value` as a style stores it: hex colors as RGB tuples, and lists as tuples."""
    if isinstance(value, str) and value.startswith("#"):
        return tuple(bytes.fromhex(value[1:]))
    if isinstance(value, list):
        return tuple(map(convert_toml_value, value))
    return value


@parametrize_style_class
def test_load_reads_every_key_of_stored_samples(style_class):
    for path in SAMPLE_PATHS[style_class]:
        stored_values = tomllib.loads(path.read_text())
        del stored_values["base"]
        assert stored_values.pop("kind", style_class.kind) == style_class.kind
        expected = {name: convert_toml_value(value) for name, value in stored_values.items()}
        style = style_class.load(path)
        assert {name: getattr(style, name) for name in expected} == expected


@parametrize_style_class
def test_stored_samples_cover_every_field(style_class):
    stored_keys = {key for path in SAMPLE_PATHS[style_class] for key in tomllib.loads(path.read_text())}
    assert stored_keys - {"kind"} == {"base", *(field.name for field in fields(style_class))}


@pytest.mark.parametrize(("requested_class", "file_class"), list(permutations(SAMPLE_PATHS, 2)))
def test_load_reports_file_of_other_style_class(load_style, requested_class, file_class):
    text = SAMPLE_PATHS[file_class][0].read_text()
    pattern = rf"my flame\.toml: .*{file_class.kind} style.*{requested_class.kind} style"
    for content in (text, text.replace("\nbase =", "\n# base ="), text + "misspelled = 1"):
        with pytest.raises(ValueError, match=pattern):
            load_style(content, requested_class)


@parametrize_style_class
@parametrize_named(
    "reformat",
    {
        "bom_and_crlf": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        "cr": lambda text: text.replace("\n", "\r"),
        "whitespace": lambda text: text.rstrip().replace(" = ", "\t=\t").replace("\n", "  \n"),
        "cp1252_comment": lambda text: f"# Flamme verte, à essayer\n{text}".encode("cp1252"),
    },
)
def test_load_accepts_editor_encodings_and_line_endings(load_style, reformat, style_class):
    path = SAMPLE_PATHS[style_class][0]
    assert load_style(reformat(path.read_text()), style_class) == style_class.load(str(path))


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("", styles.CLASSIC),
        ("", trails.GLOW),
        ("", bursts.EXPLOSION),
        (
            'spark_rate = 90\nmax_sparks = 40.0\nbase = "Ion"',
            replace_style(styles.ION, spark_rate=90.0, max_sparks=40),
        ),
        ('base = "smoke"\ncolors = []', replace_style(trails.SMOKE, colors=())),
        ('base = "SHIELD"\ncolors = [255, 0, 0]', replace_style(bursts.SHIELD, colors="#ff0000")),
    ],
)
def test_load_takes_omitted_keys_from_base(load_style, content, expected):
    assert load_style(content, type(expected)) == expected


def test_load_expands_single_color_to_gradient(load_style):
    assert load_style('outer_colors = "#00ff00"').outer_colors == ((0, 255, 0),) * 5


@pytest.mark.parametrize(
    ("content", "pattern"),
    [
        ("kind = 'flme'", "kind.*flme.*'flame'"),
        ("kind = 3", "kind.*3"),
        ("kind = 'trail'", "kind.*a trail style, not a flame style"),
        ("spark_rat = 9", "'spark_rat'.*'spark_rate'"),
        ("base = 'rockit'", "base.*rockit.*'rocket'"),
        ("color = '#00ff00'", "'color'.*'outer_colors'"),
        ("outer_colors = #00ff00\n", "line 1.*quot"),
        ("spark_rate = '9'", "spark_rate.*'9'"),
        ("softness = true", "softness.*True"),
        ("softness = 1.5", "softness.*0 to 1.*1.5"),
        ("reach = nan", "reach.*nan"),
        ("max_sparks = 2.5", "max_sparks.*integer.*2.5"),
        ("sparks_linger = 1", "sparks_linger.*true or false.*1"),
        ("spark_life = [0.3, 0.1]", r"spark_life.*0\.3, 0\.1"),
        ("common_tint = [1.0, 0.5, 0.0]", "common_tint.*0.5"),
        ("core_colors = ['#fff', '#fff', '#fff']", "core_colors.*#rrggbb"),
        ("outer_colors = [[1, 2, 3], [4, 5, 6]]", "outer_colors.*5"),
        ("[flame]\nreach = 1", "flame.*table"),
        ("```toml\nreach = 1\n```", "line 1.*'```toml'"),
        ("reach = 1\nwidth = 0,3", "line 2"),
        ("reach = 1".encode("utf-16"), "UTF-8"),
        pytest.param("#" * 2_000_000, "limit", id="oversized"),
    ],
)
def test_load_error_is_one_line_naming_file_and_cause(load_style, content, pattern):
    with pytest.raises(ValueError, match=rf"my flame\.toml: .*{pattern}") as error_info:
        load_style(content)
    assert "\n" not in str(error_info.value)


@pytest.mark.parametrize(
    ("style_class", "content", "pattern"),
    [
        (TrailStyle, "length = 2", "length.*'seconds'"),
        (TrailStyle, "base = 'smoke'\nseconds = 0", "seconds.*0.01 to 60"),
        (TrailStyle, "width = [1, 2, 3]", "width.*1, 2, 3"),
        (TrailStyle, f"colors = {['#ffffff'] * 7}", "colors.*6"),
        (BurstStyle, "duration = 2", "duration.*'seconds'"),
        (BurstStyle, "colors = [[1.0, 0.5, 0.0], [1, 0, 0]]", "colors.*255"),
        (BurstStyle, "flash_time = 2", "flash_time.*2"),
    ],
)
def test_trail_or_burst_load_error_names_key_and_no_other_style_class(
    load_style, style_class, content, pattern
):
    with pytest.raises(ValueError, match=rf"my flame\.toml: .*{pattern}") as error_info:
        load_style(content, style_class)
    for other_class in SAMPLE_PATHS.keys() - {style_class}:
        assert f"{other_class.kind} style" not in str(error_info.value)


@pytest.mark.parametrize("style_class", STYLE_CLASSES)
def test_stated_kind_selects_style_class(load_style, style_class):
    values = {"kind": style_class.kind.upper(), "cover": 0.5}
    assert detect_style_class(values) is style_class
    assert detect_style_class(values | {"misspelled": 1}) is style_class
    assert load_style(f"kind = '{style_class.kind}'\ncover = 0.5", style_class).cover == 0.5


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ({"cover": 0.5}, FlameStyle),
        ({"base": "smoke"}, TrailStyle),
        ({"base": "smoke", "misspelled": 1}, TrailStyle),
        ({"seconds": 2}, TrailStyle),
        ({"spread": 30}, BurstStyle),
        ({"kind": "unknown"}, None),
    ],
)
def test_detect_style_class_prefers_flame_then_trail_then_burst(values, expected):
    assert detect_style_class(values) is expected


def test_load_error_ignores_unregistered_subclass(load_style):
    class UnregisteredStyle(Style):
        pass

    with pytest.raises(ValueError, match="unknown key 'misspelled'"):
        load_style("misspelled = 1")
    assert UnregisteredStyle not in STYLE_CLASSES


def test_style_is_immutable():
    with pytest.raises(FrozenInstanceError):
        styles.ION.reach = 2


def test_style_constructor_validates_fields():
    with pytest.raises(ValueError, match=r"spark_rate.*-1"):
        replace_style(spark_rate=-1)
