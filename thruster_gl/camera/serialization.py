"""The pickle format of `Camera`, and the migration from its previous version.

Version 2 is a dict of builtin values, plus the game's own target and easing function. Its keys include the
field names of the camera's dataclasses, so renaming a field requires a new version.

Version 1, which release 0.2.0 wrote, is the default state of a class with slots, and names that release's
internal classes.
"""

import sys
from collections.abc import Collection
from dataclasses import asdict, fields
from types import ModuleType, SimpleNamespace
from typing import Any, cast

import numpy as np

from thruster_gl.camera.effects import EASINGS, Rumble, ScreenShake, ShakeParams, ZoomPulse
from thruster_gl.camera.following import TargetFollower
from thruster_gl.camera.timestep_detector import FixedTimestepDetector
from thruster_gl.camera.velocity_filter import VelocityFilter
from thruster_gl.camera.viewport import Bounds
from thruster_gl.core.datatypes import Point

VERSION = 2
_POINT_TYPES = (tuple, list, np.ndarray)

type State = dict[str, Any]


def encode_settings(settings: State) -> State:
    """Return `settings` with named tuples converted to plain tuples."""
    return {name: tuple(value) if isinstance(value, tuple) else value for name, value in settings.items()}


def encode_shake(shake: ScreenShake) -> State:
    """Return the fields of `shake` as builtin values."""
    return asdict(shake) | {"rng": _encode_rng(shake.rng)}


def decode_shake(state: State) -> ScreenShake:
    """Invert `encode_shake`."""
    state = state | {"rng": _decode_rng(state["rng"]), "params": ShakeParams(**state["params"])}
    return ScreenShake(**state)


def encode_rumble(rumble: Rumble) -> State:
    """Return the fields of `rumble` as builtin values."""
    return asdict(rumble) | {"rng": _encode_rng(rumble.rng)}


def decode_rumble(state: State) -> Rumble:
    """Invert `encode_rumble`."""
    state = state | {"rng": _decode_rng(state["rng"])}
    return Rumble(**state)


def encode_pulse(pulse: ZoomPulse) -> State:
    """Return the fields of `pulse`, with a predefined easing function replaced by its name."""
    easing = next((name for name, function in EASINGS.items() if function is pulse.easing), pulse.easing)
    return {field.name: getattr(pulse, field.name) for field in fields(pulse)} | {"easing": easing}


def decode_pulse(state: State) -> ZoomPulse:
    """Invert `encode_pulse`."""
    if not callable(state["easing"]):
        state = state | {"easing": EASINGS[state["easing"]]}
    return ZoomPulse(**state)


def encode_follower(follower: TargetFollower) -> State:
    """Return the fields of `follower` and of its components as builtin values."""
    return asdict(follower)


def decode_follower(state: State) -> TargetFollower:
    """Invert `encode_follower`."""
    state = state | {
        "velocity_filter": VelocityFilter(**state["velocity_filter"]),
        "timestep_detector": FixedTimestepDetector(**state["timestep_detector"]),
    }
    return TargetFollower(**state)


def get_subclass_attributes(default_state: object, camera_slots: Collection[str]) -> State:
    """Return the attributes in the result of `object.__getstate__`, except those in `camera_slots`."""
    instance_dict, slots = cast("tuple[State | None, State]", default_state)
    return (instance_dict or {}) | {name: value for name, value in slots.items() if name not in camera_slots}


def upgrade_state(state: object) -> State:
    """Return a pickled state in the current format. Raise `ValueError` if its version is unknown."""
    if not isinstance(state, dict):
        return _migrate_version_1(get_subclass_attributes(state, camera_slots=()))
    if state.get("version") != VERSION:
        raise ValueError(
            f"the pickled Camera has format version {state.get('version')}, but this release of thruster_gl "
            f"reads versions up to {VERSION}: upgrade thruster_gl"
        )
    return state


def _encode_rng(rng: np.random.Generator) -> list[int]:
    """Return the four words of an SFC64 generator's state."""
    words: list[int] = rng.bit_generator.state["state"]["state"].tolist()
    return words


def _decode_rng(words: list[int]) -> np.random.Generator:
    bit_generator = np.random.SFC64(0)
    bit_generator.state = bit_generator.state | {"state": {"state": np.array(words, np.uint64)}}
    return np.random.Generator(bit_generator)


class _Version1Object(SimpleNamespace):
    """The substitute for each internal class of version 1. It holds the pickled state, uninterpreted."""

    def __new__(cls, *_tuple_items: object) -> _Version1Object:
        return super().__new__(cls)

    def __setstate__(self, state: object) -> None:
        self.state = state


def _migrate_version_1(attributes: State) -> State:
    """Convert the attributes of a version 1 camera to the current format."""
    follower = attributes.pop("_follower").state
    lead = follower["lead"].state
    velocity = complex(lead["_mover"].state["_table"].state["storage"]["velocity"][0])
    position = attributes.pop("_position")
    shake = attributes.pop("_shake").state
    rumble = attributes.pop("_rumble").state
    pulse = attributes.pop("_pulse").state
    targets = attributes.pop("_targets").state
    members = [member.state for member in targets["_members"]]
    return {
        "settings": {
            "position": position,
            "zoom": attributes.pop("_zoom"),
            "size": attributes.pop("_size"),
            "bounds": attributes.pop("_level"),
            "pixel_snap": attributes.pop("_snaps"),
            "shake_scale": attributes.pop("_shake_scale"),
            "zoom_scale": attributes.pop("_zoom_scale"),
            "follow_rate": follower["rate"],
            "dead_zone": follower["dead_zone"],
            "fit": follower["fit"].state["zooms"],
            "lead": lead["seconds"],
            "rumble": rumble["amp"],
        },
        "shake": {
            "rng": _encode_rng(shake["_rng"]),
            "noise_table": shake["_knots"],
            "pending_samples": shake["_fresh"],
            "noise_time": shake["_clock"],
            "params": asdict(ShakeParams(*shake["_motion"].state)),
            "remaining_time": shake["_left"],
            "offset": shake["offset"],
            "roll": shake["roll"],
        },
        "rumble": {"rng": _encode_rng(rumble["_rng"]), "sample": rumble["_swing"]},
        "pulse": {
            "peak": pulse["_peak"],
            "duration": pulse["_dur"],
            "easing": pulse["_easing"],
            "remaining_time": pulse["_left"],
            "factor": pulse["factor"],
        },
        "tracker": {
            "target": targets["_given"],
            "is_group": targets["_is_group"],
            "members": [
                (
                    member["_strong"],
                    isinstance(member["_strong"], _POINT_TYPES),
                    member["place"],
                    member["was_listed"],
                )
                for member in members
                if member["_strong"] is not None
            ],
            "live_count": targets["_count"],
            "last_center": targets["_last_centre"],
            "point_reassigned": targets["_reassigned"],
        },
        "follower": {
            "lookahead_offset": lead["ahead"],
            "last_position": complex(*position) if targets["_count"] else None,
            "velocity_filter": dict.fromkeys(
                ("velocity", "partly_smoothed_velocity", "smoothed_velocity"), velocity
            ),
            "timestep_detector": {},
        },
        "snap_bias": 0j,
        "subclass_attributes": attributes,
    }


def _register_version_1_names() -> None:
    """Let `pickle.loads` resolve the names that version 1 used. Their modules no longer exist."""
    internal_classes = {
        "camera.fit": ["Fit"],
        "camera.follow": ["Follower"],
        "camera.lead": ["Lead"],
        "camera.pulse": ["PulseSlot"],
        "camera.rumble": ["Rumble"],
        "camera.shake": ["Motion", "ShakeSlot"],
        "camera.targets": ["Targets", "_Member"],
        "camera.tick_length": ["TickLength", "_Tally"],
        "camera.ticks": ["Ticks", "_Step"],
        "motion": ["Mover", "Movers"],
    }
    modules: dict[str, State] = {
        module_name: dict.fromkeys(class_names, _Version1Object)
        for module_name, class_names in internal_classes.items()
    }
    modules["camera.pulse"] |= EASINGS
    modules["camera.bounds"] = {"Bounds": Bounds}
    modules["point"] = {"Point": Point}
    for module_name, names in modules.items():
        module = ModuleType(f"thruster_gl.{module_name}")
        vars(module).update(names)
        sys.modules[module.__name__] = module


_register_version_1_names()
