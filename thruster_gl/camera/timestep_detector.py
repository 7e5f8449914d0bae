"""Estimation of the time that passed for the target in a frame, which is not always `dt`.

A target on a fixed timestep skips some frames and moves twice in others, and one that ignores `dt` moves
equally far in each. A camera that advanced by `dt` would jitter relative to both.
"""

from dataclasses import dataclass

MAX_TICK_PERIOD = 0.055  # seconds; with slower ticks, a smoothly scrolling view looks better
_TICK_MARGIN = 1.25  # periods: a target that has not moved for this long has stopped
_MAX_DRIFT = 1.5  # periods: how far the estimated time may diverge from the sum of `dt`
_DRIFT_RETENTION = 0.95  # per step
_MAX_AVERAGED_TICKS = 240


@dataclass(slots=True)
class FixedTimestepDetector:
    """Follows a target's ticks once they are confirmed, and until the target stops.

    A skip is a still frame between two steps in the same direction. Ticks are confirmed by a second skip, by
    a skip in a shorter frame than usual, or by a still frame in which the host's fixed clock did not tick.
    """

    is_ticking: bool = False
    ignores_host_clock: bool = False  # the target has moved in a frame without a tick of that clock
    step_count: int = 0  # since the target was at rest
    first_skip_step: int = 0  # `step_count` at the first skip
    idle_time: float = 0.0
    last_step: complex = 0j
    speed: float = 0.0
    period: float = MAX_TICK_PERIOD  # the mean time per tick, or per step if there are no ticks
    averaged_ticks: int = 0
    drift: float = 0.0

    def get_elapsed_time(self, step: complex, dt: float, host_time: float | None) -> float:
        """Return the seconds in which the target moved by `step`, or 0 in a frame between two of its ticks.

        `host_time` is how far the host's fixed clock advanced in this frame, or None if that is unknown.
        """
        has_moved = abs(step) > 1e-9
        self.ignores_host_clock |= has_moved and host_time == 0
        if self.ignores_host_clock:
            host_time = None
        if has_moved:
            return self._record_step(step, dt, host_time)
        self.idle_time += dt
        if host_time == 0 and self.step_count > 1:
            self.is_ticking = True
        elif host_time or self.idle_time > min(_TICK_MARGIN * self.period, MAX_TICK_PERIOD):
            self.is_ticking = False
            self.step_count = self.first_skip_step = self.averaged_ticks = 0
            self.period = MAX_TICK_PERIOD
        is_second_skip_due = self.step_count == 2 * self.first_skip_step > 0
        return 0.0 if self.is_ticking or is_second_skip_due else dt

    def _record_step(self, step: complex, dt: float, host_time: float | None) -> float:
        elapsed = dt
        if self.step_count:
            follows_skip = self.idle_time > 0 and (step / self.last_step).real > 0
            if follows_skip:
                is_short_frame = self.step_count > 1 and self.idle_time < 0.999 * self.period
                self.is_ticking |= self.first_skip_step > 0 or is_short_frame
                self.first_skip_step = self.first_skip_step or self.step_count
            travel_time = abs(step) / self.speed
            max_ticks = 1 + int(_TICK_MARGIN * dt / self.period) if self.is_ticking else 1
            tick_count = max(round(min(travel_time / self.period, max_ticks)), 1)
            self._update_period(tick_count, self.idle_time + dt)
            if self.is_ticking or follows_skip:
                elapsed = host_time or tick_count * self.period
            elif not self.idle_time:  # choose the time that changes the target's speed least
                elapsed = min(dt, self.period, host_time or dt, key=lambda time: abs(time - travel_time))
        self.step_count += 1
        self.idle_time = 0.0
        self.last_step = step
        self.speed = abs(step) / elapsed
        return elapsed

    def _update_period(self, tick_count: int, interval: float) -> None:
        """Average `interval` into the period. Restart the average if the period has changed."""
        error = min(interval - tick_count * self.period, self.period)  # a stall says little of the period
        self.drift = self.drift * _DRIFT_RETENTION + error
        if self.averaged_ticks and abs(self.drift) < _MAX_DRIFT * self.period:
            self.averaged_ticks = min(self.averaged_ticks + tick_count, _MAX_AVERAGED_TICKS)
            self.period += error / self.averaged_ticks
        else:
            self.period = interval / tick_count
            self.averaged_ticks = 1
            self.drift = 0.0
