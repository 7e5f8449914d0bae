"""The error messages for invalid TOML."""

import pytest

from thruster_gl.config.toml_file import parse_toml


@pytest.mark.parametrize(
    ("content", "pattern"),
    [
        *[(f"width = {value}", "digit on both sides") for value in (".5", "-.5", "5.", "[1, .5]", "[\n.5]")],
        *[("# é\nreach = 1".encode(name), "UTF-16.*UTF-8") for name in ("utf-16", "utf-16-be", "utf-32-le")],
        *[
            (f'base = "styles\\{name}.toml"', "backslash")
            for name in ("fire", "rocket", "ship", "Users", "tail")
        ],
        ('[[nozzles]]\nstyle = "..\\new\\blue.toml"', "style.*backslash"),
        ("reach: 1", "not a colon"),
        ("reach = 1\nreach = 2\n", "given twice"),
        ("reach = 0,3", "decimal point, not a comma"),
        ("reach = 03", "leading zero"),
        ("spool_up = 2s", "no unit"),
        ("spark_life = (0.1, 0.2)", "square brackets"),
        ("sparks_linger = True", "lowercase"),
        ("common_tint = None", "no null"),
        ("base = rocket  # 0.", "needs quotes"),
        ("base = styles/v1.toml", "needs quotes"),
        ("outer_colors = [#00ff00]", "needs quotes"),
        pytest.param("reach = " + "[" * 5000, "nested", id="nested"),
    ],
)
def test_error_names_cause(content, pattern):
    with pytest.raises(ValueError, match=pattern):
        parse_toml(content if isinstance(content, bytes) else content.encode())


def test_backslashes_are_valid_in_single_quotes_or_doubled():
    assert parse_toml(rb"""paths = ['a\fire', "a\\fire"]""") == {"paths": [r"a\fire"] * 2}
