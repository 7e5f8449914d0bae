"""Invalid arguments and settings raise an error that names them, and change nothing."""

from math import inf, nan

import pytest

from tests.helpers.cameras import create_camera
from tests.helpers.stepping import DT
from thruster_gl import Camera, shakes
from thruster_gl.arcade import ShakeCamera


@pytest.mark.parametrize(
    ("call", "message_pattern"),
    [
        (lambda camera: camera.shake(nan, 1), "amp.*nan"),
        (lambda camera: camera.shake(99), "dur.*None"),
        (lambda camera: camera.shake(99, -1), "dur.*-1"),
        (lambda camera: camera.shake(99, 9, frequency=0), "frequency.*0"),
        (lambda camera: camera.shake(99, 9, direction=(1, 2, 3)), r"direction.*\(1, 2, 3\)"),
        (lambda camera: camera.shake(99, 9, direction=(nan, 0)), "direction.*nan"),
        (lambda camera: camera.shake(99, 9, at=(0, 0)), "reach.*None"),
        (lambda camera: camera.shake(*shakes.overheat(6, nan)), "over.*nan"),
        (lambda camera: camera.shake(*shakes.overheat(6, "1")), "over.*'1'"),
        (lambda camera: camera.zoom_pulse(0, 9), "factor.*0"),
        (lambda camera: camera.zoom_pulse(9, 9, "ease_inn"), "easing.*'ease_inn'.*mean 'ease_in'"),
        (lambda camera: camera.zoom_pulse(9, 9, lambda _: nan), "easing.*nan"),
        (lambda camera: camera.update(-1), "dt.*-1"),
        (lambda camera: camera.update(1, inf), "wall_dt.*inf"),
    ],
)
def test_invalid_argument_raises_and_keeps_active_effects(camera, call, message_pattern):
    camera.shake(4, 1)
    camera.zoom_pulse(1.5, 1)
    with pytest.raises(ValueError, match=message_pattern):
        call(camera)
    assert camera.shake_magnitude == 4
    assert camera.zoom_factor == 1.5


@pytest.mark.parametrize(
    ("name", "value", "value_pattern"),
    [
        ("target", (nan, 0), "nan"),
        ("target", [(0, 0), None], "None"),
        ("follow_rate", -2, "-2"),
        ("shake_scale", nan, "nan"),
        ("zoom_scale", 50, "50"),
        ("bounds", (4000, 0, 0, 2000), r"\(4000, 0, 0, 2000\)"),
        ("bounds", (0, 9, 0, nan), "nan"),
        ("dead_zone", (-1, 5), "-1"),
        ("lead", -1, "-1"),
        ("fit", (1, 0.25), r"\(1, 0.25\)"),
        ("fit", (0, 1), r"\(0, 1\)"),
        ("rumble", nan, "nan"),
        ("pixel_snap", "no", "'no'"),
    ],
)
def test_invalid_setting_raises_and_keeps_previous_value(camera, name, value, value_pattern):
    previous_value = getattr(camera, name)
    with pytest.raises(ValueError, match=f"{name}.*{value_pattern}"):
        setattr(camera, name, value)
    assert getattr(camera, name) == previous_value


@pytest.mark.parametrize("name", ["deadzone", "shake_scal", "bound"])
def test_misspelled_setting_raises(camera, name):
    with pytest.raises(AttributeError, match=name):
        setattr(camera, name, 0)


@pytest.mark.parametrize("name", ["old_position", "target_pos", "targets", "zoomed", "shake_state"])
def test_shake_camera_accepts_custom_attribute(window, name):
    camera = create_camera(ShakeCamera)
    setattr(camera, name, 5)
    assert getattr(camera, name) == 5


@pytest.mark.parametrize(("name", "value"), [("bounds", (0, 4000, 0, 2000)), ("fit", (0.5, 1))])
def test_standalone_camera_requires_size_for_setting(name, value):
    camera = create_camera(Camera, size=None, **{name: value})
    with pytest.raises(ValueError, match=f"{name} requires.*size"):
        camera.update(DT)
