"""The studio's file commands, and the prompts that prevent data loss."""

import pytest
from PIL import Image

from tests.helpers.subprocesses import posix_only
from thruster_gl import FlameStyle, styles, trails
from thruster_gl.app.studio.session import Session, open_document
from thruster_gl.app.studio.style_draft import StyleDraft

ORIGINAL_TEXT = '# mine\nbase = "rocket"\n'
EDITED_TEXT = ORIGINAL_TEXT + "reach = 3\n"
ION_DRAFT = StyleDraft("ion", styles.ION)
SMOKE_DRAFT = StyleDraft("smoke", trails.SMOKE)


@pytest.fixture
def path(tmp_path):
    path = tmp_path / "style.toml"
    path.write_text(ORIGINAL_TEXT)
    return path


@pytest.fixture
def session(path):
    """A session with one unsaved change."""
    document = open_document(str(path))
    document.undo_stack.push(document.draft.replace_fields({"reach": 3}))
    return Session(document)


def select_file(session, path):
    """Answer the session's file request, as the file dialog would."""
    request = session.file_request
    session.file_request = None
    request.on_select(path)


@pytest.mark.parametrize(
    ("run_command", "is_complete"),
    [
        (Session.request_quit, lambda session: session.should_quit),
        (Session.open_file, lambda session: session.file_request is not None),
        (
            lambda session: session.create_style(SMOKE_DRAFT),
            lambda session: session.document.draft == SMOKE_DRAFT,
        ),
    ],
    ids=["quit", "open", "new"],
)
@pytest.mark.parametrize(
    ("choice", "expected_complete", "expected_text"),
    [("Save", True, EDITED_TEXT), ("Don't save", True, ORIGINAL_TEXT), ("Cancel", False, ORIGINAL_TEXT)],
)
def test_closing_unsaved_document_prompts(
    session, path, run_command, is_complete, choice, expected_complete, expected_text
):
    run_command(session)
    assert not is_complete(session)
    session.answer_prompt(choice)
    assert is_complete(session) == expected_complete
    assert path.read_text() == expected_text
    assert session.prompt is None


def test_quit_without_changes_does_not_prompt(session):
    session.document.undo_stack.undo()
    session.request_quit()
    assert session.should_quit
    assert session.prompt is None


def test_quit_prompts_if_file_was_just_deleted(session, path):
    session.save_file()
    path.unlink()
    session.request_quit()
    assert "no longer exists" in session.prompt.message
    session.answer_prompt("Save")
    assert session.should_quit
    assert path.read_text() == EDITED_TEXT


@pytest.mark.parametrize(
    ("choice", "base", "overrides"),
    [
        ("Keep changes", "ion", {"reach": 3}),
        ("Discard changes", "ion", {}),
        ("Cancel", "rocket", {"reach": 3}),
    ],
)
def test_change_base_prompts_about_overrides(session, choice, base, overrides):
    session.change_base(ION_DRAFT)
    session.answer_prompt(choice)
    assert session.document.draft.base == base
    assert session.document.draft.overrides == overrides


@posix_only
def test_quit_waits_for_successful_save(session, path):
    path.chmod(0o444)
    session.request_quit()
    session.answer_prompt("Save")
    assert "read-only" in session.prompt.message
    assert not session.should_quit
    session.answer_prompt("Save as...")
    select_file(session, path.parent / "missing/other.toml")
    assert "cannot write" in session.prompt.message
    assert not session.should_quit
    session.answer_prompt("Save as...")
    other_path = path.with_name("other.toml")
    select_file(session, other_path)
    assert session.should_quit
    assert path.read_text() == ORIGINAL_TEXT
    assert other_path.read_text() == EDITED_TEXT


def test_overwrite_requires_confirmation(session, path):
    other_path = path.with_name("other.toml")
    other_path.write_text("existing")
    session.save_file_as()
    select_file(session, other_path)
    assert other_path.read_text() == "existing"
    session.answer_prompt("Overwrite")
    assert other_path.read_text() == EDITED_TEXT


def test_overwrite_of_invalid_file_requires_confirmation(session, path):
    path.write_text(ORIGINAL_TEXT + "incomplete")
    session.save_file()
    assert path.read_text() == ORIGINAL_TEXT + "incomplete"
    session.answer_prompt("Overwrite")
    assert path.read_text() == EDITED_TEXT
    assert session.document.parse_error is None


def test_external_edit_during_overwrite_prompt_is_not_overwritten(session, path):
    path.write_text(ORIGINAL_TEXT + "incomplete")
    session.save_file()
    path.write_text(ORIGINAL_TEXT + "idle = 0.5\n")
    session.answer_prompt("Overwrite")
    assert path.read_text() == ORIGINAL_TEXT + "idle = 0.5\n"
    assert list(session.prompt.choices) == ["Keep my changes", "Reload"]


def test_save_waits_for_conflict_resolution(session, path):
    path.write_text(ORIGINAL_TEXT + "reach = 4  # external\n")
    session.save_file()
    assert FlameStyle.load(path).reach == 4
    session.answer_prompt("Keep my changes")
    session.answer_prompt("Save")
    assert path.read_text() == ORIGINAL_TEXT + "reach = 3  # external\n"


def test_failed_open_keeps_current_document(session, path):
    session.open_file()
    session.answer_prompt("Don't save")
    select_file(session, path.with_name("missing.toml"))
    assert "missing.toml" in session.prompt.message
    assert session.document.draft.style.reach == 3


@pytest.mark.parametrize("exists", [False, True], ids=["missing", "empty"])
def test_create_style_keeps_path_of_new_file(tmp_path, exists):
    path = tmp_path / "new.toml"
    if exists:
        path.touch()
    session = Session(open_document(str(path)))
    session.create_style(SMOKE_DRAFT)
    session.save_file()
    assert path.read_text() == 'base = "smoke"\n'


@pytest.mark.parametrize("name", ["sheet.png", "notes.txt", "style.toml.bak", "no_suffix"])
def test_save_as_writes_only_toml_files(session, path, name):
    session.save_file_as()
    select_file(session, path.with_name(name))
    assert "must end with .toml" in session.prompt.message
    assert list(path.parent.iterdir()) == [path]


@pytest.mark.parametrize("name", ["ship.dat", "ship.toml", pytest.param("link.toml", marks=posix_only)])
def test_save_never_replaces_binary_file(session, tmp_path, name):
    binary_path = tmp_path / name.replace("link.toml", "ship.png")
    Image.new("RGBA", (4, 4)).save(binary_path, "png")
    content = binary_path.read_bytes()
    if name == "link.toml":
        (tmp_path / name).symlink_to(binary_path)

    session.save_file_as()
    select_file(session, tmp_path / name)
    assert list(session.prompt.choices) == ["Save as...", "Cancel"]
    binary_session = Session(open_document(str(tmp_path / name)))
    binary_session.save_file()
    assert list(binary_session.prompt.choices) == ["Save as...", "Cancel"]
    assert binary_path.read_bytes() == content


def test_file_that_becomes_binary_during_prompt_is_not_replaced(session, path):
    other_path = path.with_name("other.toml")
    other_path.write_text("text")
    session.save_file_as()
    select_file(session, other_path)
    other_path.write_bytes(b"\0\1")
    session.answer_prompt("Overwrite")
    assert "not UTF-8 text" in session.prompt.message
    assert other_path.read_bytes() == b"\0\1"


def test_open_suggests_preset_for_unknown_name():
    with pytest.raises(ValueError, match="did you mean 'rocket'"):
        open_document("rokcet")
