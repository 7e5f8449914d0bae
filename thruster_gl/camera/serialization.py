"""The pickle format of `Camera`.

Version 2 is a dict of builtin values, plus the game's own target and easing function. Its keys include the
field names of the camera's dataclasses, so renaming a field requires a new version.
"""

from collections.abc import Collection
from dataclasses import asdict, fields
from typing import Any, cast

import numpy as np

from thruster_gl.camera.effects import EASINGS, Rumble, ScreenShake, ShakeParams, ZoomPulse
from thruster_gl.camera.following import FollowMode, TargetFollower
from thruster_gl.camera.timestep_detector import FixedTimestepDetector
from thruster_gl.camera.velocity_filter import VelocityFilter

VERSION = 2

type State = dict[str, Any]


def encode_settings(settings: State) -> State:
    """Return `settings` with named tuples converted to plain tuples."""
    return {name: tuple(value) if isinstance(value, tuple) else value for name, value in settings.items()}


def encode_components(
    shake: ScreenShake, rumble: Rumble, pulse: ZoomPulse, follower: TargetFollower
) -> State:
    """Return the fields of each component as builtin values. A predefined easing is stored by name."""
    easing = next((name for name, function in EASINGS.items() if function is pulse.easing), pulse.easing)
    follower_state = asdict(follower)
    follower_state["is_panning"] = follower_state.pop("mode") is FollowMode.PANNING
    return {
        "shake": asdict(shake) | {"rng": encode_rng(shake.rng)},
        "rumble": asdict(rumble) | {"rng": encode_rng(rumble.rng)},
        "pulse": {field.name: getattr(pulse, field.name) for field in fields(pulse)} | {"easing": easing},
        "follower": follower_state,
    }


def decode_components(state: State) -> tuple[ScreenShake, Rumble, ZoomPulse, TargetFollower]:
    """Invert `encode_components`."""
    shake, rumble, pulse, follower = (dict(state[name]) for name in ("shake", "rumble", "pulse", "follower"))
    shake["rng"] = _decode_rng(shake["rng"])
    shake["params"] = ShakeParams(**shake["params"])
    rumble["rng"] = _decode_rng(rumble["rng"])
    if not callable(pulse["easing"]):
        pulse["easing"] = EASINGS[pulse["easing"]]
    follower["mode"] = FollowMode.PANNING if follower.pop("is_panning") else FollowMode.FOLLOWING
    follower["velocity_filter"] = VelocityFilter(**follower["velocity_filter"])
    follower["timestep_detector"] = FixedTimestepDetector(**follower["timestep_detector"])
    return ScreenShake(**shake), Rumble(**rumble), ZoomPulse(**pulse), TargetFollower(**follower)


def get_subclass_attributes(default_state: object, camera_slots: Collection[str]) -> State:
    """Return the attributes in the result of `object.__getstate__`, except those in `camera_slots`."""
    instance_dict, slots = cast("tuple[State | None, State]", default_state)
    return (instance_dict or {}) | {name: value for name, value in slots.items() if name not in camera_slots}


def encode_rng(rng: np.random.Generator) -> list[int]:
    """Return the four words of an SFC64 generator's state."""
    words: list[int] = rng.bit_generator.state["state"]["state"].tolist()
    return words


def _decode_rng(words: list[int]) -> np.random.Generator:
    bit_generator = np.random.SFC64(0)
    bit_generator.state = bit_generator.state | {"state": {"state": np.array(words, np.uint64)}}
    return np.random.Generator(bit_generator)
