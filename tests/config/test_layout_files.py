"""Reading nozzle layout files."""

from dataclasses import replace

import pytest

from tests.helpers.subprocesses import DATA_DIRECTORY
from thruster_gl import FlameStyle, NozzleLayout, TrailStyle, limits, particles, styles, trails
from thruster_gl.config.layout import Nozzle

TWO_NOZZLES = """\
# By Zoë
facing = "left"

[[nozzles]]
name = "main"
offset = [-17, -24]

[[nozzles]]
name = "jet"
"""


@pytest.fixture
def load_layout(tmp_path):
    """A function that writes its argument to ship.toml and loads it."""

    def write_and_load(content):
        path = tmp_path / "ship.toml"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return NozzleLayout.load(path)

    return write_and_load


def make_nozzle(name, **values):
    defaults = {"offset": None, "angle": 0, "size": 1, "style": styles.STANDARD, "trail": None}
    return Nozzle(name=name, **defaults | values)


def test_format_version_1_loads():
    flame_style = FlameStyle.load(DATA_DIRECTORY / "style_files/every_key_v1.toml")
    trail_style = TrailStyle.load(DATA_DIRECTORY / "style_files/trail_every_key_v1.toml")
    layout = NozzleLayout.load(DATA_DIRECTORY / "layout_files/every_key_v1.toml")
    assert layout.facing == "right"
    assert layout.nozzles == (
        make_nozzle("main", offset=(-24, 17.5), angle=-12.5, size=0.5, style=styles.ION, trail=trails.GLOW),
        make_nozzle("from_files", style=flame_style, trail=trail_style),
        make_nozzle("smoke_only", style=None, trail=trails.SMOKE),
        make_nozzle("nozzle_4"),
    )


def test_format_version_2_loads():
    main, channels = NozzleLayout.load(DATA_DIRECTORY / "layout_files/every_key_v2.toml").nozzles
    version_1_main = NozzleLayout.load(DATA_DIRECTORY / "layout_files/every_key_v1.toml").nozzles[0]
    assert main == replace(version_1_main, particles=particles.SMOKE, heat=62.5, color=(255, 64, 32))
    assert channels == make_nozzle("channels", color=(0, 128, 255))


def test_every_key_is_optional(load_layout):
    assert load_layout("") == NozzleLayout(facing="up", nozzles=())
    assert load_layout("[[nozzles]]\n[[nozzles]]").nozzles == (
        make_nozzle("nozzle_1"),
        make_nozzle("nozzle_2"),
    )


@pytest.mark.parametrize(
    "content",
    [
        TWO_NOZZLES.encode("utf-8-sig"),
        TWO_NOZZLES.encode("cp1252"),
        TWO_NOZZLES.replace("\n", "\r\n"),
        TWO_NOZZLES.replace('"left"', '"Left"').replace('"jet"', '" jet "').replace("-17", "-17.0"),
        'facing = "left"\nnozzles = [{name = "main", offset = [-17, -24]}, {name = "jet"}]',
    ],
    ids=["BOM", "Windows-1252", "CRLF", "spelling", "inline tables"],
)
def test_equivalent_files_load_equal(load_layout, content):
    expected = NozzleLayout(
        facing="left", nozzles=(make_nozzle("main", offset=(-17, -24)), make_nozzle("jet"))
    )
    assert load_layout(content) == expected


@pytest.mark.parametrize("name", ["düse", "左", "jet\N{NO-BREAK SPACE}2", "👨\N{ZERO WIDTH JOINER}🚀"])
def test_name_may_be_any_text(load_layout, name):
    assert load_layout(f'[[nozzles]]\nname = "{name}"').nozzles[0].name == name


def test_decomposed_name_is_normalized(load_layout):
    assert load_layout('[[nozzles]]\nname = "du\N{COMBINING DIAERESIS}se"').nozzles[0].name == "düse"


@pytest.mark.parametrize("reference", ["styles/green.toml", "styles\\green.toml", "./x/../styles/green.toml"])
def test_style_path_is_relative_to_layout(load_layout, tmp_path, reference):
    (tmp_path / "styles").mkdir()
    (tmp_path / "styles/green.toml").write_text("reach = 3")
    assert load_layout(f"[[nozzles]]\nstyle = '{reference}'").nozzles[0].style.reach == 3


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("offset = [1]", "offset must be a pair"),
        ("offset = [nan, 0]", "offset must be a number"),
        ('angle = "90"', "angle must be a number"),
        ("size = -1", "size must be a number from 0"),
        ("size = true", "size must be a number from 0"),
        ('particles = "glow"', "particles must be .*fire"),
        ("heat = 101", "heat must be a number from 0 to 100"),
        ('color = "red"', "color must be a color"),
        ('style = "rokcet"', "style must be .* did you mean 'rocket'"),
        ('trail = "ion"', "trail must be .*glow"),
        ("style = 3", "style must be"),
        ('style = "missing.toml"', "style: cannot read .*missing.toml"),
        ('style = "invalid.toml"', "style: .*invalid.toml: reach must be"),
        ('trail = "ship.toml"', "trail: .*ship.toml: unknown key"),
        ("ofset = [0, 0]", "unknown key 'ofset'; did you mean 'offset'"),
        ("scale = 2", "did you mean 'size'"),
        ('facing = "up"', "'facing' .* move it above the first"),
    ],
)
def test_error_names_file_nozzle_and_key(load_layout, tmp_path, line, message):
    (tmp_path / "invalid.toml").write_text("reach = -1")
    with pytest.raises(ValueError, match=rf"ship\.toml: nozzle .*'jet'.*{message}"):
        load_layout(TWO_NOZZLES + line)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('facing = "north"', "facing must be one of up, right"),
        ("image = 3", "image must be"),
        ("size = 2", "'size' .* move it below"),
        ("[[nozzle]]", "did you mean 'nozzles'"),
        ("[nozzles]\nsize = 2", r"start each nozzle with the line \[\[nozzles\]\]"),
        ("nozzles = [1]", "must be an array of tables"),
        ('[[nozzles]]\nname = ""', "nozzle 1 .*name must be"),
        ("[[nozzles]]\nname = 1", "nozzle 1: name must be"),
        ('[[nozzles]]\nname = "düse"'.encode("cp1252"), "nozzle 1 .*save the file as UTF-8"),
        (TWO_NOZZLES.replace("jet", "main"), "nozzle 2 .*already the name of nozzle 1"),
        ('[[nozzles]]\nname = "nozzle_2"\n[[nozzles]]', "nozzle 2: .*already the name of nozzle 1"),
        ("[[nozzles]]\nstyle = ion", "line 2.*quotes"),
    ],
)
def test_invalid_structure_is_rejected(load_layout, content, message):
    with pytest.raises(ValueError, match=rf"ship\.toml: .*{message}"):
        load_layout(content)


def test_nozzle_count_is_limited(load_layout):
    content = "[[nozzles]]\n" * limits.MAX_LAYOUT_NOZZLES
    assert len(load_layout(content).nozzles) == limits.MAX_LAYOUT_NOZZLES
    with pytest.raises(ValueError, match="MAX_LAYOUT_NOZZLES"):
        load_layout(content + "[[nozzles]]")
