"""Advance a fleet or a camera at a fixed time step."""

DT = 1 / 60


def step_frames(updatable, frame_count, dt=DT, draw=()):
    """Call `updatable.update(dt)` `frame_count` times, drawing every item of `draw` after each call."""
    for _ in range(frame_count):
        updatable.update(dt)
        for drawable in draw:
            drawable.draw()
    return updatable


def simulate_seconds(updatable, seconds, dt=DT):
    """Advance `updatable` by `seconds`, in steps of `dt`, and return it."""
    return step_frames(updatable, round(seconds / dt), dt)
