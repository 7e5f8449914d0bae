"""Pickling and copying a `Camera`.

Release 0.2.0 wrote the version 1 samples and `expected.json`. Never regenerate a released sample.
"""

import copy
import importlib.util
import io
import json
import pickle

import pytest
from pytest import approx

from tests.helpers.cameras import PointTarget, create_camera
from tests.helpers.stepping import DT, step_frames
from tests.helpers.subprocesses import DATA_DIRECTORY, run_python
from thruster_gl import Camera

SAMPLE_DIRECTORY = DATA_DIRECTORY / "camera_pickles"
SAMPLE_PATHS = sorted(SAMPLE_DIRECTORY.glob("*.pickle"))
EXPECTED_BY_SAMPLE = json.loads((SAMPLE_DIRECTORY / "expected.json").read_text())


def pickle_round_trip(value, protocol=None):
    return pickle.loads(pickle.dumps(value, protocol))


def get_effects(camera):
    return [*camera.shake_offset, camera.shake_roll, camera.shake_magnitude, camera.zoom_factor]


def create_active_camera(target):
    camera = create_camera(
        Camera,
        (640, 480),
        target=target,
        fit=(0.2, 1),
        bounds=(-9e3, 9e3, -9e3, 9e3),
        lead=0.3,
        rumble=2,
        pixel_snap=True,
    )
    camera.shake(9, 9, roll=2)
    camera.zoom_pulse(2, 9, "ease_out")
    return camera


def simulate_flight(camera, ships):
    for _ in range(90):
        for index, ship in enumerate(ships):
            ship.position = (ship.position[0] + 9 * index, 5)
        camera.update(DT)
    return [complex(*camera.position), camera.zoom, *camera.shown((640, 480))]


class CameraWithAttributes(Camera):
    __slots__ = ("__dict__", "player_index")


@pytest.mark.parametrize("path", SAMPLE_PATHS, ids=lambda path: path.stem)
def test_stored_sample_restores_settings_target_and_effects(path):
    expected = EXPECTED_BY_SAMPLE[path.stem.rpartition("_v")[0]]
    camera = pickle.loads(path.read_bytes())
    assert type(camera) is Camera
    for name, expected_value in expected["settings"].items():
        assert getattr(camera, name) == approx(expected_value), name
    assert get_effects(camera) == approx(expected["effects_on_load"])
    ships = camera.target if isinstance(camera.target, list) else []
    for _ in range(70):
        for ship in ships:
            ship.position = (ship.position[0] + 5, ship.position[1])
        camera.update(DT)
    assert get_effects(camera) == approx(expected["effects_after_70_frames"])
    assert camera.position == approx(expected["position_after_70_frames"], abs=0.1)


@pytest.mark.parametrize("name", ["all_features_v1_protocol4", "all_features_v2_protocol5"])
def test_stored_sample_loads_without_importing_package(name):
    program = "import pickle, sys; print(pickle.load(open(sys.argv[1], 'rb')).lead)"
    assert run_python("-c", program, SAMPLE_DIRECTORY / f"{name}.pickle").stdout == "0.3\n"


def test_version_1_point_loads_without_importing_package():
    version_1_point = b"\x80\x02cthruster_gl.point\nPoint\nK\x01K\x02\x86\x81."
    output = run_python("-c", f"import pickle; print(pickle.loads({version_1_point}))").stdout
    assert output == "Point(x=1, y=2)\n"


@pytest.mark.parametrize("name", ["point", "motion", "camera.follow"])
def test_version_1_module_has_spec(name):
    assert importlib.util.find_spec(f"thruster_gl.{name}").name == f"thruster_gl.{name}"


def test_state_has_keys_of_stored_version_2_sample():
    class StateRecorder:
        def __setstate__(self, state):
            self.state = state

    class RecordingUnpickler(pickle.Unpickler):
        def find_class(self, module, name):
            return StateRecorder if name == "Camera" else super().find_class(module, name)

    def get_keys(state):
        return {key: get_keys(value) for key, value in state.items()} if isinstance(state, dict) else None

    data = (SAMPLE_DIRECTORY / "all_features_v2_protocol5.pickle").read_bytes()
    stored_state = RecordingUnpickler(io.BytesIO(data)).load().state
    assert get_keys(pickle.loads(data).__getstate__()) == get_keys(stored_state)


@pytest.mark.parametrize("protocol", range(pickle.HIGHEST_PROTOCOL + 1))
def test_pickle_names_no_class_except_camera(protocol):
    names = set()

    class RecordingUnpickler(pickle.Unpickler):
        def find_class(self, module, name):
            names.add(f"{module}.{name}")
            return super().find_class(module, name)

    camera = step_frames(create_active_camera([(0, 0), (500, 0)]), 5)
    restored = RecordingUnpickler(io.BytesIO(pickle.dumps(camera, protocol, fix_imports=False))).load()
    assert {name for name in names if not name.startswith(("builtins.", "copyreg."))} == {
        "thruster_gl.Camera"
    }
    assert restored.shown((640, 480)) == camera.shown((640, 480))


def test_newer_version_is_rejected():
    state = Camera().__getstate__() | {"version": 3}
    with pytest.raises(ValueError, match=r"version 3.*upgrade"):
        Camera().__setstate__(state)


@pytest.mark.parametrize("clone", [copy.deepcopy, pickle_round_trip])
def test_deep_copy_continues_like_original(clone):
    ships = [PointTarget(), PointTarget()]
    camera = create_active_camera([*ships])
    simulate_flight(camera, ships)
    assert simulate_flight(*clone((camera, ships))) == simulate_flight(camera, ships)


def test_shallow_copy_shares_only_target():
    ship = PointTarget(50, 0)
    camera = step_frames(create_active_camera(ship), 5)
    duplicate = copy.copy(camera)
    assert duplicate.target is ship
    expected_effects = get_effects(step_frames(camera, 5))
    assert get_effects(step_frames(duplicate, 5)) == approx(expected_effects)
    duplicate.lead = None
    assert camera.lead == 0.3


@pytest.mark.parametrize("clone", [copy.deepcopy, pickle_round_trip])
def test_target_that_references_camera_can_be_copied(clone):
    ship = PointTarget(50, 0)
    ship.camera = create_camera(Camera, target=ship)
    restored_ship = clone(ship)
    assert restored_ship.camera.target is restored_ship
    assert step_frames(restored_ship.camera, 240).position == approx((50, 0))


@pytest.mark.parametrize("clone", [copy.copy, copy.deepcopy, pickle_round_trip])
def test_subclass_attributes_are_copied(clone):
    camera = CameraWithAttributes(zoom=3)
    camera.player_index = 2
    camera.name = "left"
    restored = clone(camera)
    assert type(restored) is CameraWithAttributes
    assert restored.zoom == 3
    assert restored.player_index == 2
    assert restored.name == "left"
