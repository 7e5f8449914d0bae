"""Reading the version 1 pickle of a `Camera`, which release 0.2.0 wrote.

It is the default state of a class with slots, and names that release's internal classes.
"""

import sys
from dataclasses import asdict
from importlib.machinery import ModuleSpec
from importlib.util import module_from_spec
from types import SimpleNamespace

import numpy as np

from thruster_gl.camera.effects import EASINGS, ShakeParams
from thruster_gl.camera.serialization import State, encode_rng
from thruster_gl.camera.viewport import Bounds
from thruster_gl.core.datatypes import Point

_POINT_TYPES = (tuple, list, np.ndarray)


class _Version1Object(SimpleNamespace):
    """The substitute for each internal class of version 1. It holds the pickled state, uninterpreted."""

    def __new__(cls, *_tuple_items: object) -> _Version1Object:
        return super().__new__(cls)

    def __setstate__(self, state: object) -> None:
        self.state = state


def migrate_version_1(attributes: State) -> State:
    """Convert the attributes of a version 1 camera to the current format."""
    follower = attributes.pop("_follower").state
    lead = follower["lead"].state
    velocity = complex(lead["_mover"].state["_table"].state["storage"]["velocity"][0])
    position = attributes.pop("_position")
    shake = attributes.pop("_shake").state
    rumble = attributes.pop("_rumble").state
    pulse = attributes.pop("_pulse").state
    targets = attributes.pop("_targets").state
    members = [member.state for member in targets["_members"] if member.state["_strong"] is not None]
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
            "rng": encode_rng(shake["_rng"]),
            "noise_table": shake["_knots"],
            "pending_samples": shake["_fresh"],
            "noise_time": shake["_clock"],
            "params": asdict(ShakeParams(*shake["_motion"].state)),
            "remaining_time": shake["_left"],
            "offset": shake["offset"],
            "roll": shake["roll"],
        },
        "rumble": {"rng": encode_rng(rumble["_rng"]), "sample": rumble["_swing"]},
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
                    item["_strong"],
                    isinstance(item["_strong"], _POINT_TYPES),
                    item["place"],
                    item["was_listed"],
                )
                for item in members
            ],
            "live_count": targets["_count"],
            "last_center": targets["_last_centre"],
            "point_reassigned": targets["_reassigned"],
        },
        "follower": {
            "lookahead_offset": lead["ahead"],
            "last_position": complex(*position) if targets["_count"] else None,
            "is_panning": True,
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
        module = module_from_spec(ModuleSpec(f"thruster_gl.{module_name}", loader=None))
        vars(module).update(names)
        sys.modules[module.__name__] = module


_register_version_1_names()
