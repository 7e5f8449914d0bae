"""The thruster table, and the kernels that compute each flame's throttle response, size, color and flicker.

docs/flame.md gives the formulas. `core/ops.py` explains the `index` and `ops` arguments.
"""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from thruster_gl.config.base import Style
from thruster_gl.config.flame import NO_TINT, FlameStyle
from thruster_gl.config.registry import StyleRegistry
from thruster_gl.core.datatypes import FloatArray, IntArray
from thruster_gl.core.ops import EPSILON, GRADIENT_STEPS, BatchIndex, Floats, MathOps
from thruster_gl.core.row_allocator import GenerationalTable
from thruster_gl.core.table import column
from thruster_gl.core.velocity_estimator import VelocityEstimatorTable

MAX_THROTTLE = 2.0
DEFAULT_SHIELD_RADIUS_FACTOR = 3.0
"""The default `shield_radius`, as a multiple of `radius`."""
AUTO_VISIBILITY = -1
"""The stored value of `visible = None`."""
ALPHA_MASK = 0xFF000000
RGB_MASK = 0x00FFFFFF

_INSTANT_RATE = 1e20  # per second
_MIN_LENGTH_RATIO = 1e-9  # of `length` to `shield_radius`; below it, a style has no flame to scale


class ThrusterTable(GenerationalTable, VelocityEstimatorTable):
    """One row per thruster, which keeps its row until it is removed. Colors are packed RGBA.

    The velocity estimate is maintained for a thruster that is attached to a sprite or has a trail.
    """

    row_number = column(np.int32)

    # Set through the thruster's properties
    position = column(np.complex128)
    heading = column(np.float64)
    velocity = column(np.complex128)
    radius = column(np.float64)
    shield_radius = column(np.float64)  # NaN for None
    length = column(np.float64)  # NaN for None
    heat = column(np.float64)
    ideal_heat = column(np.float64)
    rarity = column(np.int32)  # a packed tint, or NO_TINT
    color = column(np.int32)  # a packed tint, or NO_TINT
    thrusting = column(np.bool_)
    throttle = column(np.float64)
    phase = column(np.float64)
    visible = column(np.int8)  # 0, 1 or AUTO_VISIBILITY
    flame_style_index = column(np.intp)
    trail_style_index = column(np.intp)  # or NO_STYLE
    particles_style_index = column(np.intp)  # or NO_STYLE
    sparks_linger = column(np.bool_)  # copied from the style, which a removed thruster no longer has

    # Set from the thruster's sprite
    is_attached = column(np.bool_)
    is_active = column(np.bool_)  # false after removal, and while the sprite is killed
    opacity = column(np.uint32)  # 0 to 255
    min_shield_radius = column(np.float64)

    # Integrated over time
    current_throttle = column(np.float64)  # follows `throttle` at the style's spool rates
    spawn_accumulator = column(np.float64)
    particle_accumulator = column(np.float64)
    particle_direction = column(np.complex64)  # `exhaust_direction` at the last emission, or 0

    # Computed by `update_settings`
    effective_shield_radius = column(np.float64)
    effective_length = column(np.float64)
    cold_half_width = column(np.float64)
    spark_scale = column(np.float32)
    alpha_bits = column(np.uint32)
    ideal_fraction = column(np.float64)
    warmup_slope = column(np.float64)
    overheat_slope = column(np.float64)
    tint = column(np.int32)
    cold_tint_weight = column(np.float64)
    tint_slope = column(np.float64)
    spool_up_rate = column(np.float64)  # per second
    spool_down_rate = column(np.float64)

    # Computed by `update_heat_appearance`
    full_length = column(np.float32)  # at throttle 1
    full_half_width = column(np.float32)
    spark_color = column(np.uint32)

    # Computed by `update_throttle_appearance`
    length_scale = column(np.float32)
    width_scale = column(np.float32)
    steady_length = column(np.float32)  # without flicker
    spawn_rate = column(np.float64)
    spark_alpha_bits = column(np.uint32)

    # Computed by `set_wave_phases`
    flicker_phase = column(np.float32)
    shimmer_phase = column(np.float32)
    second_phase = column(np.float32)
    turbulence_start_phase = column(np.float32)

    # The inputs of flame.vert
    nozzle_position = column(np.complex64, "flame")  # relative to the view's origin, so each draw sets it
    exhaust_direction = column(np.complex64, "flame")  # a unit vector from the base toward the tip
    flame_length = column(np.float32, "flame")
    half_width = column(np.float32, "flame")
    secondary_stretch = column(np.float32, "flame")
    turbulence_phase = column(np.float32, "flame")
    outer_color = column(np.uint32, "flame")
    core_color = column(np.uint32, "flame")
    style_index = column(np.float32, "flame")


# Throttle


def get_target_throttle(thrusters: ThrusterTable, index: BatchIndex) -> FloatArray:
    """Return the throttle that the engine is spooling toward: `throttle`, or 0 if the engine is off."""
    return thrusters.throttle[index] * (thrusters.thrusting[index] & thrusters.is_active[index])


def get_spooled_throttle(
    thrusters: ThrusterTable, index: BatchIndex, target: FloatArray, dt: float, ops: MathOps
) -> FloatArray:
    """Return `current_throttle` after `dt` seconds. An inactive thruster stops without spooling down."""
    throttle: FloatArray = thrusters.current_throttle[index]
    up_rate = thrusters.spool_up_rate[index]
    down_rate = thrusters.spool_down_rate[index]
    # A spool time of 0 reaches the target even if no time passes.
    max_rise = up_rate * dt if dt else (up_rate > _INSTANT_RATE) * MAX_THROTTLE
    max_fall = down_rate * dt if dt else (down_rate > _INSTANT_RATE) * MAX_THROTTLE
    return ops.clip(target, throttle - max_fall, throttle + max_rise) * thrusters.is_active[index]


def deactivate_thrusters(thrusters: ThrusterTable, index: BatchIndex) -> None:
    """Stop removed thrusters from drawing and spawning, because their rows may never be updated again."""
    thrusters.is_active[index] = False
    thrusters.length_scale[index] = 0.0
    thrusters.steady_length[index] = 0.0
    thrusters.flame_length[index] = 0.0
    thrusters.spawn_rate[index] = 0.0
    thrusters.spark_alpha_bits[index] *= thrusters.sparks_linger[index]


# Size and color. Games write the heat and the throttle most often, so each has a kernel of its own.


def update_settings(
    thrusters: ThrusterTable, index: BatchIndex, unit: float, style: FlameStyle, ops: MathOps
) -> None:
    """Compute the values that depend on neither the heat nor the throttle."""
    radius: FloatArray = thrusters.radius[index]
    given_shield_radius = thrusters.shield_radius[index]
    default_shield_radius = ops.maximum(
        radius * DEFAULT_SHIELD_RADIUS_FACTOR, thrusters.min_shield_radius[index]
    )
    shield_radius = ops.where(ops.isnan(given_shield_radius), default_shield_radius, given_shield_radius)
    length_ratio = style.reach + style.overshoot
    given_length = thrusters.length[index]
    has_no_length = ops.isnan(given_length) | (length_ratio < _MIN_LENGTH_RATIO)
    shield_radius = ops.where(has_no_length, shield_radius, given_length / (length_ratio + EPSILON))
    thrusters.effective_length[index] = ops.where(has_no_length, shield_radius * length_ratio, given_length)
    thrusters.effective_shield_radius[index] = shield_radius
    thrusters.cold_half_width[index] = style.width * shield_radius
    # A short `length` on a large ship has the sparks of a smaller ship.
    radius = ops.where(
        has_no_length, radius, ops.minimum(radius, shield_radius / DEFAULT_SHIELD_RADIUS_FACTOR)
    )
    reference_radius: Any = style.spark_ship_radius
    thrusters.spark_scale[index] = ops.where(reference_radius > 0, radius / (reference_radius + 1e-9), unit)
    thrusters.alpha_bits[index] = thrusters.opacity[index] << 24
    thrusters.spool_up_rate[index] = 1 / (style.spool_up + EPSILON)
    thrusters.spool_down_rate[index] = 1 / (style.spool_down + EPSILON)

    ideal_fraction = ops.clip(thrusters.ideal_heat[index] / 100, 0.1, 1.0)
    thrusters.ideal_fraction[index] = ideal_fraction
    thrusters.warmup_slope[index] = 1 / ideal_fraction
    thrusters.overheat_slope[index] = 1 / ops.maximum(1 - ideal_fraction, EPSILON)

    # The weight of a rarity tint falls to 0 at `tint_heat`. A team color has weight 1 at every heat.
    rarity_tint = ops.where(
        thrusters.rarity[index] == NO_TINT, style.packed_common_tint, thrusters.rarity[index]
    )
    has_team_color = thrusters.color[index] != NO_TINT
    thrusters.tint[index] = ops.where(has_team_color, thrusters.color[index], rarity_tint)
    thrusters.cold_tint_weight[index] = has_team_color | ((rarity_tint != NO_TINT) & (style.tint_heat > 0))
    thrusters.tint_slope[index] = ops.where(has_team_color, 0.0, 100 / (style.tint_heat + EPSILON))


def update_throttle_appearance(
    thrusters: ThrusterTable, index: BatchIndex, throttle: FloatArray, style: FlameStyle, ops: MathOps
) -> bool:
    """Scale the flames and their spark rate to the spooled `throttle`.

    Returns:
        Whether the opacity of any thruster's sparks has changed.
    """
    length_scale = ops.maximum(throttle, style.idle) * thrusters.is_active[index]
    thrusters.length_scale[index] = length_scale
    thrusters.width_scale[index] = 1 + style.flare * (length_scale - 1)
    _apply_scales(thrusters, index)
    thrusters.spawn_rate[index] = throttle * style.spawn_rate
    alpha_bits = thrusters.alpha_bits[index] * ((throttle > 0) | thrusters.sparks_linger[index])
    if has_changed := ops.any(alpha_bits != thrusters.spark_alpha_bits[index]):
        thrusters.spark_alpha_bits[index] = alpha_bits
        thrusters.spark_color[index] = thrusters.spark_color[index] & RGB_MASK | alpha_bits
    return has_changed


def update_heat_appearance(
    thrusters: ThrusterTable, index: BatchIndex, style: FlameStyle, ops: MathOps
) -> None:
    """Compute the length, width and colors from the heat."""
    heat = ops.clip(thrusters.heat[index] * 0.01, 0.0, 1.0)
    below_ideal = ops.minimum(heat, thrusters.ideal_fraction[index])
    warmup = below_ideal * thrusters.warmup_slope[index]  # from 0 when cold to 1 at the ideal heat
    overheat = (heat - below_ideal) * thrusters.overheat_slope[index]  # from 0 there to 1 at heat 100

    length_factor = ops.maximum(style.reach + style.overshoot * warmup - style.choke * overheat, 0.0)
    half_width = thrusters.cold_half_width[index] * (1 + style.swell * heat * heat)
    thrusters.full_length[index] = thrusters.effective_shield_radius[index] * length_factor
    thrusters.full_half_width[index] = ops.minimum(half_width, thrusters.radius[index])
    _apply_scales(thrusters, index)

    step = ops.truncate((warmup + overheat) * (GRADIENT_STEPS / 2) + 0.5)
    thrusters.core_color[index] = ops.sample_packed_gradient(style.core_colors, step, 0.0)
    tint_weight = thrusters.cold_tint_weight[index] - heat * thrusters.tint_slope[index]
    if ops.any(tint_weight > 0):
        tint = ops.unpack_color(thrusters.tint[index])
        color = ops.lerp_color(
            ops.sample_gradient(style.outer_colors, step), tint, ops.maximum(tint_weight, 0.0)
        )
        outer_color = ops.pack_color(color)
        spark_color = ops.pack_color(ops.brighten_color(color, style.spark_brighten))
    else:
        outer_color = ops.sample_packed_gradient(style.outer_colors, step, 0.0)
        spark_color = ops.sample_packed_gradient(style.outer_colors, step, style.spark_brighten)
    thrusters.outer_color[index] = outer_color | thrusters.alpha_bits[index]
    thrusters.spark_color[index] = spark_color | thrusters.spark_alpha_bits[index]


def _apply_scales(thrusters: ThrusterTable, index: BatchIndex) -> None:
    thrusters.steady_length[index] = thrusters.full_length[index] * thrusters.length_scale[index]
    thrusters.half_width[index] = thrusters.full_half_width[index] * thrusters.width_scale[index]


def get_flame_bounds(
    radius: float, shield_radius: float, throttle: float, style: FlameStyle
) -> tuple[float, float, float]:
    """Return how far a flame extends at any heat: ahead of the nozzle, behind it, and to each side."""
    max_flicker = 1 + style.flicker_amount + style.shimmer_amount
    length = shield_radius * throttle * (style.reach + style.overshoot) * max_flicker
    half_width = min(radius, shield_radius * style.width * (1 + style.swell))
    side = half_width * (1 + style.flare * (throttle - 1)) * style.max_cone_width
    return side * style.rounded_base, length * style.max_cone_length, side


# Flicker
#
# The angle of each wave is `(time + phase) * frequency + offset`. The term from the thruster's phase is
# computed once, and the term from the time is shared by a style. Both are wrapped, so that float32 stays
# accurate at any time.


def set_wave_phases(thrusters: ThrusterTable, index: BatchIndex, style: FlameStyle, ops: MathOps) -> None:
    """Compute the angle of each wave at time 0."""
    phase = thrusters.phase[index]
    flicker, shimmer, second, turbulence = style.wave_frequencies
    thrusters.flicker_phase[index] = ops.wrap_angle(phase * flicker)
    thrusters.shimmer_phase[index] = ops.wrap_angle(phase * shimmer + style.shimmer_phase)
    thrusters.second_phase[index] = ops.wrap_angle(phase * second + style.second_phase)
    thrusters.turbulence_start_phase[index] = ops.wrap_angle(phase * turbulence)


def get_wave_angles(
    styles: StyleRegistry[FlameStyle], style: FlameStyle, style_indices: IntArray, time: float
) -> Sequence[Floats]:
    """Return the part of each wave's angle that comes from `time`. It is computed per style, not per row."""
    if isinstance(style, Style):  # and not a proxy for several styles
        return [time * frequency % math.tau for frequency in style.wave_frequencies]
    angles = time * styles.get_field_column("wave_frequencies") % math.tau
    return list(angles.astype(np.float32).take(style_indices, axis=1))


def update_flicker(
    thrusters: ThrusterTable,
    index: BatchIndex,
    wave_angles: Sequence[Floats],
    flicker_scale: float,
    style: FlameStyle,
    ops: MathOps,
) -> None:
    """Compute the flame's length, the second cone's stretch and the noise offset, from `get_wave_angles`."""
    flicker_angle, shimmer_angle, second_angle, turbulence_angle = wave_angles
    factor = ops.sin(thrusters.flicker_phase[index] + flicker_angle) * (style.flicker_amount * flicker_scale)
    factor += ops.sin(thrusters.shimmer_phase[index] + shimmer_angle) * (style.shimmer_amount * flicker_scale)
    factor += 1
    if flicker_scale > 1:  # only then can the factor be negative
        factor = ops.maximum(factor, 0.0)
    thrusters.flame_length[index] = thrusters.steady_length[index] * factor
    second_wave = ops.sin(thrusters.second_phase[index] + second_angle)
    thrusters.secondary_stretch[index] = 1 + second_wave * (style.second_amount * flicker_scale)
    if isinstance(style.turbulence, np.ndarray) or style.turbulence:
        thrusters.turbulence_phase[index] = thrusters.turbulence_start_phase[index] + turbulence_angle
