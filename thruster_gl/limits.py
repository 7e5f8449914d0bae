"""The library's limits. A call that would exceed one raises a `ValueError` that names it."""

MAX_THRUSTERS = 1_000_000
"""The number of thrusters in one fleet."""

MAX_SPARKS_PER_THRUSTER = 10_000
"""The `max_sparks` of a flame style, and the `sparks` of a burst style."""

MAX_SPARKS = 50_000_000
"""The sum of `max_sparks` over the thrusters of one fleet."""

MAX_PARTICLES = 10_000_000
"""The number of live particles in one fleet, apart from flame sparks. A thruster counts at throttle 2."""

MAX_FRAGMENTS = 1_000_000
"""The number of live fragments of shattered sprites in one fleet."""

MAX_FRAGMENTS_PER_SPRITE = 256
"""The `fragment_count` of `shatter`."""

MAX_TEXTURE_SIDE = 2048
"""The width and height of the texture of a particle, or of a sprite that flashes or shatters, in pixels."""

MAX_ATLAS_SIDE = 4096
"""The side of the square that holds the particle textures in use in one layer of a fleet, in pixels."""

MAX_STYLES = 4096
"""The number of different styles of each kind in use in one fleet."""

MAX_TRAIL_POINTS = 10_000_000
"""The number of points in all trails of one fleet. A trail counts as 60 points per second of lifetime."""

MAX_BURSTS = 100_000
"""The number of live and delayed bursts in one fleet. Their total spark count is limited to `MAX_SPARKS`."""

MAX_BEAMS = 20_000
"""The number of beams in one fleet."""

MAX_MAGNITUDE = 1e12
"""The absolute value of any position, speed, size, angle or time."""

MAX_FLICKER_SCALE = 4
"""The `flicker_scale` of a fleet."""

MAX_CAMERA_SCALE = 10
"""The `shake_scale` and `zoom_scale` of a camera."""

MAX_OFFSCREEN_SIDE = 8192
"""The width and height of an `Offscreen`, in pixels."""

MAX_STYLE_FILE_BYTES = 1_000_000
"""The size of a style file or a nozzle layout file, in bytes."""

MAX_LAYOUT_NOZZLES = 256
"""The number of nozzles in one `NozzleLayout`."""

MAX_SPRITE_SHEET_SIDE = 8192
"""The maximum width and height of a sprite sheet, in pixels, including the padding between frames."""

MAX_ANIMATION_SECONDS = 600
"""The `--length` of `thruster-gl render`."""

MAX_ANIMATION_PIXELS = 4_000_000_000
"""The product of width, height and frame count in `thruster-gl render`."""

MAX_ANIMATION_FRAME_PIXELS = 4096 * 4096
"""The product of width and height of an animation from `thruster-gl render`, to keep memory under 2 GB."""

MAX_POST_EFFECT_STRENGTH = 10
"""The largest value of `bloom`, `lighting` and `refraction` in `draw_post_effects`."""
