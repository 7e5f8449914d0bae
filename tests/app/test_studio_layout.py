"""Editing, saving and reloading nozzle layouts, and the scene that previews them."""

import itertools
import random
from dataclasses import replace

import pytest
from PIL import Image

from tests.helpers.arcade_setup import arcade
from tests.helpers.studio_files import ENCODERS, WatchedFile
from tests.helpers.subprocesses import DATA_DIRECTORY
from thruster_gl import NozzleLayout, limits, styles
from thruster_gl.app.studio.assets import DEFAULT_SHIP_IMAGE
from thruster_gl.app.studio.layout_commands import LayoutCommands
from thruster_gl.app.studio.layout_draft import LayoutDraft, NozzleDraft
from thruster_gl.app.studio.layout_scene import FlightInput, LayoutScene
from thruster_gl.app.studio.session import Session, open_document
from thruster_gl.arcade import ThrusterList

FIGHTER = """\
# Zoë's fighter
image = 'fighter.png'

# Port side
[[nozzles]]  # the big one
name = "main_left"
offset = [-17,-24]   # under the wing
angle = 0
style = "Ion"

[[nozzles]]
  size = 0.25

[[nozzles]]
offset = [0, 30]
# the end
"""
COMMENTS = ("# Port side", "# the big one", "# under the wing", "# the end")


@pytest.fixture
def file(tmp_path):
    return WatchedFile(tmp_path / "fighter.toml")


@pytest.fixture
def commands(file):
    """Commands on FIGHTER, with its first nozzle selected."""
    commands = LayoutCommands(file.open_document(FIGHTER))
    commands.selected_id = commands.draft.nozzles[0].id
    return commands


@pytest.fixture
def image_path(tmp_path):
    path = tmp_path / "fighter.png"
    Image.new("RGBA", (40, 60), "gray").save(path)
    return path


def get_nozzles(draft):
    return {nozzle.name: nozzle for nozzle in draft.nozzles}


@pytest.mark.parametrize("encode", ENCODERS.values(), ids=ENCODERS)
def test_save_changes_only_edited_values(file, encode):
    commands = LayoutCommands(file.open_document(encode(FIGHTER)))
    assert file.save_document() == encode(FIGHTER)
    commands.selected_id = commands.draft.nozzles[0].id
    commands.edit_selected("name", "engine")
    commands.edit_selected("offset", (-17, -25.5))
    commands.edit_selected("trail", "glow")
    expected = FIGHTER.replace("main_left", "engine").replace("-24", "-25.5")
    assert file.save_document() == encode(expected.replace('"Ion"\n', '"Ion"\ntrail = "glow"\n'))


def test_delete_keeps_comments_and_names_of_other_nozzles(file, commands):
    commands.delete_selected()
    text = file.save_document().decode()
    assert [nozzle.name for nozzle in NozzleLayout.load(file.path).nozzles] == ["nozzle_2", "nozzle_3"]
    for comment in COMMENTS:
        assert comment in text


@pytest.mark.parametrize(
    "sample", sorted(DATA_DIRECTORY.glob("layout_files/*.toml")), ids=lambda path: path.stem
)
def test_save_preserves_stored_format(file, sample):
    content = sample.read_bytes()
    file.open_document(content)
    assert file.save_document() == content


def test_save_converts_inline_tables_only_when_edited(file):
    content = b'nozzles = [{name = "a", size = 2}]  # inline\n'
    commands = LayoutCommands(file.open_document(content))
    assert file.save_document() == content
    commands.add_nozzle((1, 2))
    assert b"# inline" in file.save_document()
    assert [nozzle.size for nozzle in NozzleLayout.load(file.path).nozzles] == [2, 0.5]


def test_save_to_other_directory_rebases_paths(file, commands, tmp_path):
    (tmp_path / "green.toml").write_text("reach = 3")
    (tmp_path / "ships").mkdir()
    commands.edit_selected("style", tmp_path / "green.toml")
    file.document.save(path := tmp_path / "ships/copy.toml")
    assert b"image = '../fighter.png'" in path.read_bytes()
    assert NozzleLayout.load(path).nozzles[0].style.reach == 3


def apply_random_edit(document, rng):
    commands = LayoutCommands(document)
    commands.selected_id = rng.choice([None, *(nozzle.id for nozzle in commands.draft.nozzles)])
    offset = (rng.randint(-9, 9) / 2, rng.randint(-9, 9))
    unused_names = {"left", "right", 'a"#b', "ö", str(rng.random())} - set(get_nozzles(commands.draft))
    edits = [
        lambda: commands.add_nozzle(offset),
        commands.mirror_selected,
        commands.delete_selected,
        document.undo_stack.undo,
        lambda: commands.edit_selected("offset", offset),
        lambda: commands.edit_selected("name", rng.choice(sorted(unused_names))),
        lambda: commands.edit_selected("size", rng.choice([1, 0.25])),
        lambda: commands.edit_selected("particles", rng.choice(["none", "fire"])),
        lambda: commands.edit_selected("heat", rng.choice([0, 62.5])),
        lambda: commands.edit_selected("color", rng.choice([None, (255, 0, 16)])),
        lambda: commands.edit_selected("trail", rng.choice(["none", "smoke"])),
    ]
    rng.choice(edits)()
    document.undo_stack.commit()


@pytest.mark.parametrize("seed", range(8))
def test_random_edits_in_two_studios_round_trip(file, seed):
    """Two documents edit one file in turn, so saves also follow reloads, conflicts and undo."""
    rng = random.Random(seed)
    documents = [file.open_document(FIGHTER), file.open_document()]
    for _ in range(30):
        document = rng.choice(documents)
        for _ in range(3):
            apply_random_edit(document, rng)
        document.sync_with_file()
        if document.has_conflict:
            document.resolve_conflict(should_reload=rng.random() < 0.5)
        document.save(file.path)
        assert file.open_document().draft == document.draft
        for comment in COMMENTS:
            assert comment in file.path.read_text(encoding="utf-8")


def test_comment_above_table_stays_with_it(file):
    text = "# Ship\n\n# Main\n[[nozzles]]\noffset = [3, 0]\n\n# Nose\n[[nozzles]]\nname = 'nose'\n"
    commands = LayoutCommands(file.open_document(text))
    commands.selected_id = commands.draft.nozzles[0].id
    commands.edit_selected("size", 2)
    commands.mirror_selected()
    commands.set_draft(replace(commands.draft, facing="down"))
    new_lines = 'size = 2\n\n[[nozzles]]\nname = "nozzle_3"\noffset = [-3, 0]\nsize = 2\n'
    expected = text.replace("# Ship\n", '# Ship\nfacing = "down"\n').replace("0]\n", "0]\n" + new_lines)
    assert file.save_document().decode() == expected


def test_reload_keeps_selected_nozzle(file, commands):
    file.save_externally(FIGHTER.replace("angle = 0", "angle = 9"))
    assert commands.selected.angle == 9


def test_file_with_syntax_error_becomes_layout_when_fixed(file):
    document = file.open_document(FIGHTER + "size =\n")
    assert "line 17" in document.parse_error
    file.save_externally(FIGHTER)
    assert len(document.draft.nozzles) == 3
    assert not document.undo_stack.can_undo


@pytest.mark.parametrize(("facing", "expected_offset"), [("up", (23, -24)), ("left", (-17, 22))])
def test_mirror_reflects_across_axis_of_art(commands, facing, expected_offset):
    commands.bounds_center = (3, -1)
    commands.set_draft(replace(commands.draft, facing=facing))
    commands.edit_selected("angle", 30)
    commands.mirror_selected()
    assert commands.draft.nozzles[1] == NozzleDraft(
        name="main_right", offset=expected_offset, angle=-30, style="ion"
    )
    assert not commands.can_mirror


def test_symmetric_edit_follows_twin_across_axis(file, commands):
    commands.mirror_selected()
    file.document.undo_stack.commit()
    for x in (5, 0, -8):
        commands.edit_selected("offset", (x, 1))
    commands.edit_selected("name", "wing_right")
    assert get_nozzles(commands.draft)["wing_left"].offset == (8, 1)
    commands.edits_twin = False
    commands.edit_selected("size", 2)
    assert get_nozzles(commands.draft)["wing_left"].size == 1


@pytest.mark.parametrize(("edits_twin", "expected_count"), [(True, 2), (False, 3)])
def test_symmetric_delete_removes_twin(file, commands, edits_twin, expected_count):
    commands.mirror_selected()
    file.document.undo_stack.commit()
    commands.edits_twin = edits_twin
    commands.delete_selected()
    assert len(commands.draft.nozzles) == expected_count
    assert "main_right" not in get_nozzles(commands.draft)


def test_game_has_heat_and_color_of_preview(file, commands):
    commands.edit_selected("heat", 70)
    commands.edit_selected("color", (255, 0, 16))
    file.save_document()
    scene = LayoutScene()
    scene.set_layout(commands.draft, None)
    scene.update(1 / 60, FlightInput())
    game_engines = ThrusterList().attach_layout(scene.sprite, NozzleLayout.load(file.path))
    for engines in (scene.engines, game_engines):
        looks = [(engine.heat, engine.color) for engine in engines.values()]
        assert looks == [(70, (255, 0, 16)), (0, None), (0, None)]


@pytest.mark.parametrize(
    ("key", "value"), [("name", "nozzle_2"), ("name", " "), ("size", -1), ("angle", "x")]
)
def test_invalid_edit_changes_nothing(file, commands, key, value):
    with pytest.raises(ValueError, match=key):
        commands.edit_selected(key, value)
    assert not file.document.has_unsaved_changes


def test_add_stops_at_nozzle_limit(commands):
    for _ in range(limits.MAX_LAYOUT_NOZZLES):
        commands.add_nozzle((1, 1))
    assert len(commands.draft.nozzles) == limits.MAX_LAYOUT_NOZZLES


def test_open_image_edits_sibling_layout(image_path):
    image_bytes = image_path.read_bytes()
    session = Session(open_document(str(image_path)))
    assert not session.document.has_unsaved_changes
    LayoutCommands(session.document).add_nozzle((1, -2.5))
    session.save_file()
    assert image_path.with_suffix(".toml").read_text() == (
        'image = "fighter.png"\nfacing = "up"\n\n'
        '[[nozzles]]\nname = "nozzle_1"\noffset = [1, -2.5]\nsize = 0.5\n'
    )
    assert image_path.read_bytes() == image_bytes
    assert open_document(str(image_path)).draft == session.document.draft


def test_open_resource_edits_layout_in_working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Session(open_document(DEFAULT_SHIP_IMAGE)).save_file()
    assert f'image = "{DEFAULT_SHIP_IMAGE}"' in (tmp_path / "playerShip1_orange.toml").read_text()


@pytest.mark.parametrize(("content", "is_edit"), [("[[nozzles]]", False), ('image = "old.png"', True)])
def test_open_image_shows_that_image(file, image_path, content, is_edit):
    file.write_content(content)
    document = open_document(str(image_path))
    scene = LayoutScene()
    scene.set_layout(document.draft, document.path)
    assert scene.sprite.size == (40, 60)
    assert document.has_unsaved_changes == is_edit


def test_open_image_does_not_replace_style_of_same_name(file, image_path):
    file.write_content("reach = 2")
    session = Session(open_document(str(image_path)))
    session.save_file()
    assert "unknown key 'reach'" in session.prompt.message
    assert file.path.read_text() == "reach = 2"


@pytest.mark.parametrize("name", ["missing.png", "corrupt.png", ":resources:missing.png"])
def test_open_rejects_unreadable_image(tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "corrupt.png").write_text("text")
    with pytest.raises(ValueError, match=r"image .*(missing|corrupt)\.png"):
        open_document(name)


def test_scene_reloads_image_and_style_files(tmp_path, image_path):
    style_path = tmp_path / "green.toml"
    draft = LayoutDraft(image_path, nozzles=(NozzleDraft(name="main", style=style_path),))
    scene = LayoutScene(clock=itertools.count().__next__)  # polls at every call

    def get_style():
        for _ in range(2):
            scene.set_layout(draft, None)
        return scene.flames.thrusters_of(scene.sprite)[0].style

    assert get_style() == styles.CLASSIC
    assert "green.toml is missing" in scene.errors[0]
    style_path.write_text("reach = 3")
    Image.new("RGBA", (80, 90), "red").save(image_path)
    assert get_style().reach == 3
    assert scene.sprite.size == (80, 90)
    assert scene.errors == []
    style_path.write_text("reach = -1")
    assert get_style().reach == 3
    assert "reach must be" in scene.errors[0]


def test_scene_sprite_matches_sprite_loaded_by_game(tmp_path):
    image = Image.new("RGBA", (80, 90))
    image.paste("red", (10, 5, 50, 60))
    image.save(path := tmp_path / "offset.png")
    scene = LayoutScene()
    scene.set_layout(LayoutDraft(path), None)
    assert scene.bounds_center == (-10, 12.5)
    assert scene.sprite.hit_box.points == arcade.Sprite(path).hit_box.points


@pytest.mark.parametrize(("facing", "direction"), [("up", 1j), ("right", 1), ("down", -1j), ("left", -1)])
def test_flight_moves_along_facing_and_fires_useful_nozzles(image_path, facing, direction):
    nozzles = (NozzleDraft(name="main"), NozzleDraft(name="retro", angle=180))
    scene = LayoutScene()
    scene.set_layout(LayoutDraft(image_path, facing, nozzles), None)
    scene.set_flying(True)
    for _ in range(30):
        scene.update(1 / 60, FlightInput(forward=1))
    position = complex(*scene.sprite.position)
    assert position / abs(position) == pytest.approx(direction)
    assert [engine.throttle for engine in scene.engines.values()] == pytest.approx([1, 0])
    scene.set_flying(False)
    scene.update(1 / 60, FlightInput())
    assert scene.sprite.position == (0, 0)
    assert [engine.throttle for engine in scene.engines.values()] == [1, 1]
