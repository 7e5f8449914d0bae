"""The settings that `Camera` and `ShakeCamera` share. Each is checked as it is set."""

import numpy as np

from thruster_gl.camera import inputs
from thruster_gl.camera.bounds import Bounds
from thruster_gl.camera.follow import Follower
from thruster_gl.camera.inputs import Edges, Pair, Target
from thruster_gl.camera.rumble import Rumble
from thruster_gl.camera.targets import Targets
from thruster_gl.core.validation import validate_number
from thruster_gl.limits import MAX_CAMERA_SCALE


class CameraSettings:
    __slots__ = ("_follower", "_level", "_rumble", "_shake_scale", "_snaps", "_targets", "_zoom_scale")

    def __init__(self, rng: np.random.Generator) -> None:
        self._targets = Targets()
        self._follower = Follower()
        self._rumble = Rumble(rng)
        self._level: Bounds | None = None
        self._snaps = False
        self._shake_scale = self._zoom_scale = 1.0

    @property
    def target(self) -> Target | None:
        """What to follow: a point, anything with a `position`, a list or `SpriteList` of those, or None.

        The camera pans to a new target, and cuts when its target jumps by more than a view. Members that
        are killed or collected leave a group, and with none left the camera stays where it is.
        """
        target: Target | None = self._targets.get()
        return target

    @target.setter
    def target(self, target: Target | None) -> None:
        self._targets.set(target)

    @property
    def follow_rate(self) -> float:
        """How quickly the gap to the target closes: by a factor of e, this many times a second."""
        return self._follower.rate

    @follow_rate.setter
    def follow_rate(self, rate: float) -> None:
        self._follower.rate = validate_number("follow_rate", rate, 0)

    @property
    def lead(self) -> float | None:
        """Seconds. The camera settles that far along the target's velocity, with no lag. None lags."""
        return self._follower.lead.seconds

    @lead.setter
    def lead(self, seconds: float | None) -> None:
        self._follower.lead.seconds = None if seconds is None else validate_number("lead", seconds, 0)

    @property
    def dead_zone(self) -> tuple[float, float] | None:
        """A width and height in world units, round the centre, in which the target moves freely; or None."""
        return self._follower.dead_zone

    @dead_zone.setter
    def dead_zone(self, size: Pair | None) -> None:
        self._follower.dead_zone = None if size is None else inputs.size("dead_zone", size)

    @property
    def fit(self) -> tuple[float, float] | None:
        """The least and most `zoom` with which to keep every target in view. None leaves `zoom` alone."""
        return self._follower.fit.zooms

    @fit.setter
    def fit(self, zooms: Pair | None) -> None:
        self._follower.fit.zooms = None if zooms is None else inputs.zoom_range("fit", zooms)

    @property
    def bounds(self) -> Bounds | None:
        """The level, which the view never leaves: a `Rect`, (left, right, bottom, top) or None.

        A level smaller than the view is centred.
        """
        return self._level

    @bounds.setter
    def bounds(self, level: Edges | None) -> None:
        self._level = None if level is None else inputs.edges("bounds", level)

    @property
    def pixel_snap(self) -> bool:
        """Whether the view lands on whole screen pixels. `position` keeps its fractions."""
        return self._snaps

    @pixel_snap.setter
    def pixel_snap(self, snaps: bool) -> None:
        self._snaps = inputs.flag("pixel_snap", snaps)

    @property
    def rumble(self) -> float:
        """A steady tremor, in world units on each axis, added to whatever shake is playing."""
        return self._rumble.amp

    @rumble.setter
    def rumble(self, amp: float) -> None:
        self._rumble.amp = inputs.from_zero("rumble", amp)

    @property
    def shake_scale(self) -> float:
        """The player's comfort setting for shake, roll and rumble. 0 is exactly off, at once."""
        return self._shake_scale

    @shake_scale.setter
    def shake_scale(self, scale: float) -> None:
        self._shake_scale = validate_number("shake_scale", scale, 0, MAX_CAMERA_SCALE)

    @property
    def zoom_scale(self) -> float:
        """The player's comfort setting for zoom pulses. 0 is exactly off, at once."""
        return self._zoom_scale

    @zoom_scale.setter
    def zoom_scale(self, scale: float) -> None:
        self._zoom_scale = validate_number("zoom_scale", scale, 0, MAX_CAMERA_SCALE)
