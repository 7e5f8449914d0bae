"""The bursts as an effect kind."""

from collections.abc import Mapping
from typing import override

import numpy as np

from thruster_gl.config.burst import BurstStyle
from thruster_gl.simulation.burst_follower import BurstFollower
from thruster_gl.simulation.burst_pool import BurstPool
from thruster_gl.simulation.effect_kind import (
    ADDITIVE_PASS,
    EMISSIVE_PASSES,
    OVERLAY_PASS,
    Batch,
    EffectKind,
    Output,
    Shader,
    ViewBounds,
    get_blended_passes,
    get_emissive_passes,
)
from thruster_gl.simulation.environment import MAX_TIME_STEP, Environment

_WIND_RAMP_AGES = (0.2, 0.6)  # the normalized ages between which a fireball's wind weight rises to 1
_SIDE_COUNT = 10  # as in burst.vert
_BLENDED_PASSES = OVERLAY_PASS | ADDITIVE_PASS

_SHIELD = Shader("shield", 4, _BLENDED_PASSES)
_FLASH_AND_RING = Shader("burst", 2 * _SIDE_COUNT + 2, _BLENDED_PASSES, switches={"TURBULENT": False})
_FIREBALL = Shader("burst", _SIDE_COUNT, _BLENDED_PASSES, switches={"TURBULENT": True})
_STREAKS = Shader("streak", 3, EMISSIVE_PASSES, triangle_count_field="streaks")
_LIGHT = Shader("post_burst_light", outputs=Output.LIGHT)
_SHOCK_WAVE = Shader("post_shock_wave", outputs=Output.DISPLACEMENT)


class BurstKind(EffectKind):
    """Draws a `BurstPool`, which it updates as an `Emitter` of the pool of its sparks."""

    record_dtypes = (BurstPool.dtypes["burst"],)
    style_class = BurstStyle
    shaders = (_SHIELD, _FLASH_AND_RING, _FIREBALL, _STREAKS, _LIGHT, _SHOCK_WAVE)
    layer = "front"

    def __init__(self, bursts: BurstPool, follower: BurstFollower, environment: Environment) -> None:
        self._bursts = bursts
        self._follower = follower
        self._environment = environment

    def emit_particles(self, dt: float, wall_dt: float) -> None:
        """Advance the bursts, move them with their sparks, and start the delayed ones."""
        if self._bursts.row_count:
            self._bursts.advance(wall_dt)
            self._follower.update(wall_dt)
            if self._environment.wind_velocity:
                self._move_fireballs(min(wall_dt, MAX_TIME_STEP))

    @override
    def flush(self) -> None:
        self._bursts.emit_pending_sparks()

    @override
    def shift(self, displacement: complex) -> None:
        self._follower.apply_shift(displacement)

    @override
    def reset(self) -> None:
        self._bursts.reset()

    @override
    def reclaim_storage(self) -> None:
        self._bursts.reclaim_storage()
        self._follower.reclaim_storage()

    @override
    def is_empty(self) -> bool:
        return not self._bursts.row_count

    @override
    def create_batch(self, view: ViewBounds) -> Batch:
        bursts = self._bursts
        streams = (bursts.byte_views["burst"],)
        return Batch(bursts.row_count, streams, bursts.styles.version, bursts.styles, bursts.clock)

    @override
    def select_shaders(self) -> Mapping[Shader, int]:
        styles = self._bursts.styles.styles.values()
        shaders = {_LIGHT: ADDITIVE_PASS, _SHOCK_WAVE: ADDITIVE_PASS}
        if shield_styles := [style for style in styles if style.ripple]:
            shaders[_SHIELD] = get_blended_passes(OVERLAY_PASS, shield_styles)
        if blast_styles := [style for style in styles if style.fireball or style.flash or style.ring]:
            shaders[_FLASH_AND_RING] = get_blended_passes(OVERLAY_PASS, blast_styles)
        if fireball_styles := [style for style in styles if style.fireball]:
            shaders[_FIREBALL] = get_blended_passes(OVERLAY_PASS, fireball_styles)
        if streak_styles := [style for style in styles if style.streaks]:
            shaders[_STREAKS] = get_emissive_passes(any(style.cover for style in streak_styles))
        return shaders

    def _move_fireballs(self, dt: float) -> None:
        bursts = self._bursts
        index = slice(bursts.row_count)
        style = bursts.styles.get_style(bursts.burst_style_index[index])
        normalized_age = (bursts.clock - bursts.start_time[index]) / style.seconds
        weight = np.interp(normalized_age, _WIND_RAMP_AGES, (0.0, 1.0)) * (style.fireball > 0)
        weight[bursts.is_waiting[index] | bursts.is_following[index]] = 0
        bursts.offset[index] += weight * (self._environment.wind_velocity * dt)
