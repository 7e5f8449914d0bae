"""Saving style files from the studio, reloading external changes, and undo."""

import os
import random
import shutil
import tomllib
from codecs import BOM_UTF8
from dataclasses import replace

import pytest
from PIL import Image

from tests.helpers.studio_files import ENCODERS, WatchedFile
from tests.helpers.subprocesses import DATA_DIRECTORY, posix_only
from thruster_gl import BurstStyle, FlameStyle, ParticleStyle, TrailStyle, bursts, particles, styles, trails
from thruster_gl.app.studio.assets import DEFAULT_SHIP_IMAGE, resolve_image_path
from thruster_gl.app.studio.document import Document, UndoStack
from thruster_gl.app.studio.style_draft import DEFAULT_DRAFT, StyleDraft
from thruster_gl.config.base import STYLE_CLASSES
from thruster_gl.config.validators import (
    BoolValidator,
    ChoiceValidator,
    CurveValidator,
    GradientValidator,
    IntegerValidator,
    OptionalColorValidator,
    PairValidator,
    TextureValidator,
)

GREEN_FLAME = """\
# The player's engine, by Zoë
base = 'Rocket'   # the broad one

reach=2.0   # long, so that it shows under the hull
  outer_colors = [
    "#B4FF50",  # cold
    "#6eff3c", "#28e63c",
    "#14be5a",
    "#0a9678",  # hot
]
core_colors = [230, 255, 220]
"spark_rate" = 1_000
spark_life = [0.25,0.5]
# the end
"""


@pytest.fixture
def file(tmp_path):
    return WatchedFile(tmp_path / "style.toml")


def generate_value(validator, rng):
    """Return a random value that `validator` accepts."""

    def generate_color():
        return tuple(rng.choices(range(256), k=3))

    match validator:
        case IntegerValidator():
            return rng.randint(validator.minimum, validator.maximum)
        case PairValidator():
            return sorted(generate_value(validator.element, rng) for _ in range(2))
        case CurveValidator():
            return [
                generate_value(validator.element, rng) for _ in range(rng.randint(1, validator.max_count))
            ]
        case ChoiceValidator():
            return rng.choice(validator.choices)
        case TextureValidator():
            return rng.choice([None, resolve_image_path(DEFAULT_SHIP_IMAGE)])
        case BoolValidator():
            return rng.random() < 0.5
        case OptionalColorValidator():
            return rng.choice([None, generate_color()])
        case GradientValidator():
            count = rng.randint(validator.min_count, validator.max_count)
            return rng.choice([[generate_color()] * count, [generate_color() for _ in range(count)]])
    uniform_value = rng.uniform(validator.minimum, validator.maximum)
    return rng.choice([validator.minimum, validator.maximum, uniform_value, max(validator.minimum, 1e-7)])


@pytest.mark.parametrize("encode", ENCODERS.values(), ids=ENCODERS)
def test_save_changes_only_edited_values(file, encode):
    document = file.open_document(encode(GREEN_FLAME))
    assert document.parse_error is None
    assert document.draft == StyleDraft("rocket", FlameStyle.from_dict(tomllib.loads(GREEN_FLAME)))
    assert file.save_document() == encode(GREEN_FLAME)

    colors = (*document.draft.style.outer_colors[:4], (1, 2, 3))
    file.edit_fields(
        reach=2.5, outer_colors=colors, core_colors=(9, 8, 7), spark_life=(0.25, 0.75), bulge=0.5
    )
    expected = GREEN_FLAME.replace("=2.0", "=2.5").replace("0a9678", "010203")
    expected = expected.replace("[230, 255, 220]", '"#090807"').replace(",0.5]", ",0.75]")
    assert file.save_document() == encode(expected + "bulge = 0.5\n")
    assert not document.has_unsaved_changes


def test_save_ends_every_line_like_the_first(file):
    file.open_document("# mixed\r\nreach = 2\nidle = 0.5  # last")
    file.edit_fields(bulge=0.5)
    assert file.save_document() == b"# mixed\r\nreach = 2\r\nidle = 0.5  # last\r\nbulge = 0.5\r\n"


def test_save_keeps_stated_kind(file):
    file.open_document('kind = "burst"\nseconds = 7\n')
    assert file.document.candidate_drafts == []
    file.edit_fields(seconds=6)
    assert tomllib.loads(file.save_document().decode())["kind"] == "burst"


def test_save_removes_reset_keys_and_keeps_their_comments(file):
    file.open_document(GREEN_FLAME)
    file.edit_fields(
        **{name: getattr(styles.ROCKET, name) for name in ("reach", "outer_colors", "spark_rate")}
    )
    text = file.save_document().decode()
    assert list(tomllib.loads(text)) == ["base", "core_colors", "spark_life"]
    assert "# reach=2.0   # long, so that" in text
    assert "# cold" in text
    assert "# hot" in text
    assert "spark_rate" not in text


def test_save_keeps_comments_of_resized_array(file):
    file.open_document('base = "smoke"\ncolors = [\n  "#ff0000",  # fire\n  "#888888",  # ash\n]\n')
    file.edit_fields(colors=[(255, 0, 0)])
    assert b"# ash" in file.save_document()
    assert TrailStyle.load(file.path).colors == ((255, 0, 0),)


@pytest.mark.parametrize("style_class", STYLE_CLASSES, ids=lambda style_class: style_class.kind)
@pytest.mark.parametrize("encode", ENCODERS.values(), ids=ENCODERS)
def test_save_round_trips_random_edits(file, style_class, encode):
    rng = random.Random(style_class.kind)
    specs = style_class.get_field_specs()
    file.open_document(encode(f'# Zoë\nbase = "{next(iter(style_class.presets))}"\n\ncover = 0.5  # half\n'))
    for _ in range(10):
        draft = StyleDraft.from_dict(style_class, {"base": rng.choice(list(style_class.presets))})
        names = rng.sample(list(specs), len(specs) * 2 // 3)
        draft = draft.replace_fields({name: generate_value(specs[name].validator, rng) for name in names})
        file.document.undo_stack.push(draft)
        content = file.save_document()

        assert style_class.load(file.path) == draft.style
        assert file.open_document().draft == draft
        lines = content.removeprefix(BOM_UTF8).splitlines()
        written_keys = {line.split()[0].decode() for line in lines if line[:1].isalpha()}
        changed_keys = {name for name in specs if getattr(draft.style, name) != getattr(draft.preset, name)}
        dependent_keys = {"spark_ship_radius", "fireball_slowdown"}  # another key changes their defaults
        assert written_keys - {"kind"} - dependent_keys == {"base"} | changed_keys - dependent_keys
        assert ("kind" in written_keys) == (style_class.kind not in ("flame", "trail", "burst"))
        assert content.count(b"# half") == 1
        assert content.count(b"# Zo") == 1


@pytest.mark.parametrize(
    "sample", sorted(DATA_DIRECTORY.glob("style_files/*.toml")), ids=lambda path: path.stem
)
def test_save_preserves_meaning_of_stored_formats(file, sample):
    shutil.copytree(sample.parent / "textures", file.path.parent / "textures")
    style_class = type(file.open_document(sample.read_bytes()).draft.style)
    file.save_document()
    assert style_class.load(file.path) == style_class.load(sample)


def test_save_writes_key_whose_default_another_key_changes(file):
    file.open_document('base = "standard"\n')
    file.edit_fields(spark_size=(1, 2))
    file.save_document()
    assert FlameStyle.load(file.path) == replace(styles.STANDARD, spark_size=(1, 2))


def test_preset_name_of_two_kinds_is_trail_unless_kind_is_stated(file):
    assert file.open_document('base = "smoke"').draft.style == trails.SMOKE
    assert file.document.candidate_drafts == []
    file.document.undo_stack.push(StyleDraft("smoke", particles.SMOKE))
    file.save_document()
    assert file.open_document().draft.style == particles.SMOKE


def test_texture_path_stays_relative_after_image_changes_and_save_as(file, tmp_path):
    Image.new("RGBA", (2, 2), "red").save(tmp_path / "star.png")
    text = 'kind = "particles"\ntexture = "star.png"\n'
    document = file.open_document(text)
    Image.new("RGBA", (3, 3), "blue").save(tmp_path / "star.png")
    assert file.save_document().decode() == text

    (tmp_path / "effects").mkdir()
    document.save(path := tmp_path / "effects/copy.toml")
    assert path.read_text() == text.replace("star", "../star")
    assert ParticleStyle.load(path).texture == tmp_path / "star.png"


def test_first_save_creates_file_with_base(file):
    document = file.open_document()
    assert document.is_new
    assert not document.has_unsaved_changes
    assert not file.path.exists()
    file.edit_fields(reach=2, common_tint=(255, 0, 16))
    assert file.save_document() == b'base = "classic"\ncommon_tint = "#ff0010"\nreach = 2\n'


def test_ambiguous_file_lists_candidates_and_is_saved_with_base(file):
    document = file.open_document('# team\ncolors = ["#ff0000"]\n')
    assert [draft.kind for draft in document.candidate_drafts] == ["trail", "burst"]
    document.reset_draft(document.candidate_drafts[1])
    file.save_externally('# team\ncolors = ["#0000ff"]\n')
    assert isinstance(document.draft.style, BurstStyle)
    assert document.candidate_drafts == []
    assert file.save_document() == b'# team\ncolors = ["#0000ff"]\nbase = "explosion"\n'


def test_save_omits_redundant_base(file):
    file.open_document("reach = 2\n")
    file.edit_fields(reach=3)
    assert file.save_document() == b"reach = 3\n"


def test_external_edit_loads_within_one_second_and_is_undoable(file):
    document = file.open_document(GREEN_FLAME)
    file.save_externally('base = "smoke"')
    assert document.draft.style == trails.SMOKE
    assert not document.has_unsaved_changes
    document.undo_stack.undo()
    assert document.draft.style.reach == 2
    assert document.has_unsaved_changes


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (GREEN_FLAME + "raech = 3", "did you mean 'reach'"),
        (GREEN_FLAME + "idle =\n", "line 15"),
        (GREEN_FLAME.encode("utf-16"), "UTF-8"),
    ],
    ids=["key", "syntax", "UTF-16"],
)
def test_invalid_external_edit_keeps_last_valid_draft(file, content, message):
    document = file.open_document(GREEN_FLAME)
    valid_draft = document.draft
    file.save_externally(content)
    assert message in document.parse_error
    assert document.draft == valid_draft
    file.save_externally(GREEN_FLAME + "idle = 0.5")
    assert document.parse_error is None
    assert document.draft == valid_draft.replace_fields({"idle": 0.5})


def test_open_invalid_file_falls_back_to_its_base(file):
    document = file.open_document('base = "impact"\nsparks = -1')
    assert "sparks must be" in document.parse_error
    assert document.draft.style == bursts.IMPACT
    assert not document.has_unsaved_changes
    assert not document.is_new


def test_external_comment_is_no_conflict_and_is_kept(file):
    document = file.open_document(GREEN_FLAME)
    file.edit_fields(reach=3)
    file.save_externally(GREEN_FLAME + "# new\n")
    assert not document.has_conflict
    assert file.save_document().decode() == GREEN_FLAME.replace("=2.0", "=3") + "# new\n"


def test_equal_external_edit_is_no_conflict(file):
    document = file.open_document(GREEN_FLAME)
    file.edit_fields(reach=3)
    file.save_externally(GREEN_FLAME.replace("=2.0", "=3"))
    assert not document.has_conflict
    assert not document.has_unsaved_changes


@pytest.mark.parametrize("should_reload", [False, True])
def test_conflict_persists_until_resolved_and_undo_restores_other_version(file, should_reload):
    document = file.open_document(GREEN_FLAME)
    file.edit_fields(reach=3)
    local_style = document.draft.style
    file.save_externally(GREEN_FLAME + "idle = 0.5")
    file.save_externally(GREEN_FLAME + "idle = 0.5  # comment")
    file_style = FlameStyle.load(file.path)
    assert document.has_conflict
    assert document.draft.style == local_style

    document.resolve_conflict(should_reload)
    assert not document.has_conflict
    assert document.draft.style == (file_style if should_reload else local_style)
    assert b"# comment" in file.save_document()
    document.undo_stack.undo()
    assert document.draft.style == (local_style if should_reload else file_style)


def test_file_that_appears_conflicts_with_unsaved_changes(file):
    document = file.open_document()
    file.edit_fields(reach=3)
    file.save_externally("[[nozzles]]  # a layout")
    assert document.has_conflict
    document.resolve_conflict(should_reload=False)
    assert b"# a layout" in file.save_document()
    assert FlameStyle.load(file.path).reach == 3


def test_unsaved_changes_survive_external_change_of_kind(file):
    document = file.open_document(GREEN_FLAME)
    file.edit_fields(reach=3)
    file.save_externally('base = "smoke"\nseconds = 3\nwidth = [1, 2]  # thin\n')
    assert document.has_conflict
    assert document.draft.style.reach == 3
    document.resolve_conflict(should_reload=False)
    file.edit_fields(width=0.5)
    file.save_document()
    assert FlameStyle.load(file.path) == document.draft.style


def test_sync_detects_edit_that_polling_has_not_seen(file):
    document = file.open_document(GREEN_FLAME)
    file.edit_fields(reach=3)
    file.write_content(GREEN_FLAME + "idle = 0.5\n")
    document.sync_with_file()
    assert document.has_conflict


def test_deleted_file_is_unsaved_and_restored_by_save(file):
    document = file.open_document(GREEN_FLAME)
    file.path.unlink()
    file.poll_for_one_second()
    assert document.is_file_missing
    assert document.has_unsaved_changes
    assert file.save_document().decode() == GREEN_FLAME
    assert not document.has_unsaved_changes


@posix_only
def test_failed_save_keeps_file_and_changes(file):
    document = file.open_document(GREEN_FLAME)
    file.edit_fields(reach=3)
    file.path.chmod(0o444)
    with pytest.raises(OSError, match="read-only"):
        file.save_document()
    assert file.path.read_bytes().decode() == GREEN_FLAME
    assert document.has_unsaved_changes
    assert os.listdir(file.path.parent) == [file.path.name]

    other_path = file.path.with_name("other.toml")
    document.save(other_path)
    assert other_path.read_bytes().decode() == GREEN_FLAME.replace("=2.0", "=3")
    assert document.path == other_path


def test_open_rejects_directory_and_missing_parent(tmp_path):
    with pytest.raises(ValueError, match="not a regular file"):
        Document.open(tmp_path, DEFAULT_DRAFT)
    with pytest.raises(ValueError, match="does not exist"):
        Document.open(tmp_path / "missing/style.toml", DEFAULT_DRAFT)


def test_undo_stack_groups_assignments_between_commits():
    stack = UndoStack(0)
    for state in (1, 2, 3):
        stack.current = state
        assert not stack.can_redo
    stack.commit()
    stack.current = 4
    states = []
    for step in (stack.undo, stack.undo, stack.undo, stack.redo, stack.redo, stack.redo):
        step()
        states.append(stack.current)
    assert states == [3, 0, 0, 3, 4, 4]
    stack.undo()
    stack.push(9)
    assert not stack.can_redo
