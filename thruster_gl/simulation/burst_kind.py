"""The bursts as an effect kind."""

from collections.abc import Mapping
from typing import override

import numpy as np

from thruster_gl.config.burst import BurstStyle
from thruster_gl.simulation.burst_particles import BurstEmitter
from thruster_gl.simulation.burst_pool import BurstPool
from thruster_gl.simulation.burst_spawner import BurstSpawner
from thruster_gl.simulation.effect_kind import (
    ADDITIVE_PASS,
    OVERLAY_PASS,
    Batch,
    EffectKind,
    Output,
    Shader,
    ViewBounds,
    get_blended_passes,
)
from thruster_gl.simulation.environment import MAX_TIME_STEP, Environment
from thruster_gl.simulation.particle_spawner import SpawningPool
from thruster_gl.simulation.shield_pool import ShieldPool
from thruster_gl.simulation.targets import NO_TARGET, TargetTable

_BLENDED_PASSES = OVERLAY_PASS | ADDITIVE_PASS

_FLASH_AND_RING = Shader("burst", 10, _BLENDED_PASSES)  # SIDE_COUNT in burst.vert
_FIREBALL = Shader("burst_fireball", 8 * 24, _BLENDED_PASSES)  # MAX_LOBE_COUNT in burst_fireball.vert
_LIGHT = Shader("post_burst_light", outputs=Output.LIGHT)
_SHOCK_WAVE = Shader("post_shock_wave", outputs=Output.DISPLACEMENT)


class BurstKind(EffectKind):
    """Updates and draws a `BurstPool`. It is updated before the pool of its particles."""

    record_dtypes = (BurstPool.dtypes["burst"],)
    style_class = BurstStyle
    shaders = (_FLASH_AND_RING, _FIREBALL, _LIGHT, _SHOCK_WAVE)
    layer = "front"

    def __init__(
        self,
        particles: SpawningPool,
        targets: TargetTable,
        environment: Environment,
        rng: np.random.Generator,
    ) -> None:
        self._bursts = BurstPool(targets, environment, rng.random())
        self._emitter = BurstEmitter(self._bursts, particles)
        self._targets = targets
        self._environment = environment
        self.shields = ShieldPool(self._bursts, targets)
        self.spawner = BurstSpawner(self._bursts, self.shields, self._emitter, targets)

    @override
    def update(self, dt: float, wall_dt: float) -> None:
        """Advance the bursts, move them with their particles, and start the delayed ones."""
        if self._bursts.styles.styles:
            self._bursts.clock += wall_dt
            has_launches = bool(self.spawner.launches)
            self.spawner.correct_launches(wall_dt)
            if self._bursts.move_to_targets() or has_launches:
                self._emitter.apply_owner_motion()
            self.spawner.start_due_bursts()
            if self._environment.wind_velocity:
                self._bursts.apply_wind(self._environment.wind_velocity * min(wall_dt, MAX_TIME_STEP))

    @override
    def shift(self, displacement: complex) -> None:
        queue = self.spawner.queue
        queue.offset[: queue.row_count][queue.target_row[: queue.row_count] == NO_TARGET] += displacement
        if self._bursts.move_to_targets():
            self._emitter.apply_owner_motion()

    @override
    def reset(self) -> None:
        for table in (self._bursts, self.shields, self.spawner.queue):
            table.resize(0)
        self.reclaim_storage()

    @override
    def reclaim_storage(self) -> None:
        if self._bursts.styles.styles:
            self.spawner.remove_ended_bursts()
            for table in (self._bursts, self.spawner.queue):
                self._targets.retain_rows(table.target_row[: table.row_count])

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
        if blast_styles := [style for style in styles if style.fireball or style.flash or style.ring]:
            shaders[_FLASH_AND_RING] = get_blended_passes(OVERLAY_PASS, blast_styles)
        if fireball_styles := [style for style in styles if style.fireball]:
            shaders[_FIREBALL] = get_blended_passes(OVERLAY_PASS, fireball_styles)
        return shaders
