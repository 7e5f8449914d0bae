"""The state that the stages of one following update read and write, in order."""

from dataclasses import dataclass, field

from thruster_gl.camera.safe_area import SafeArea
from thruster_gl.camera.target_tracker import TargetSample
from thruster_gl.camera.viewport import Bounds, ViewRect, clamp_to_bounds, get_position_bounds


@dataclass(slots=True)
class CameraState:
    """The camera during one update. The primary target is the target itself, or a group's first live member.

    Attributes:
        zoom_range: The range of the auto zoom, or None if there is none.
        center: The camera position that centers the target or the group.
        primary: The camera position that centers the primary target in the view.
        goal: The camera position to move toward: `center`, shifted to keep the primary target in view.
        goal_step: How far `goal` has moved since the previous update.
        safe_area: The primary target's safe area.
        displacement: The planned change of `position`.
        smoothing_factor: The fraction of a constant gap that this update closes: 1 in a cut, 0 in a pause.
    """

    position: complex
    zoom: float
    view: ViewRect
    bounds: Bounds | None
    sample: TargetSample
    zoom_range: tuple[float, float] | None = None
    center: complex = 0j
    primary: complex = 0j
    goal: complex = 0j
    goal_step: complex = 0j
    safe_area: SafeArea = field(init=False)
    displacement: complex = 0j
    smoothing_factor: float = 0.0

    @property
    def view_radius(self) -> float:
        """Half the view's diagonal, in world units."""
        return abs(self.view.half_size) / self.zoom

    def move_within_bounds(self, zoom: float) -> None:
        """Apply `displacement`, limited to `smoothing_factor` of the distance to each edge at `zoom`."""
        if self.bounds:
            destination = self.position + self.displacement / self.smoothing_factor
            destination = clamp_to_bounds(destination, get_position_bounds(self.bounds, self.view, zoom))
            self.displacement = (destination - self.position) * self.smoothing_factor
        self.position += self.displacement
