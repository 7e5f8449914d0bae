"""The demo's battle scene."""

import random

import numpy as np
import pytest
from arcade import key

from thruster_gl import BurstStyle, FlameStyle, TrailStyle
from thruster_gl.app.demo.battle.entities import BLUE_TEAM, RED_TEAM
from thruster_gl.app.demo.battle.gameplay import CAPITAL_DEATH_DURATION, TEAM_SIZES, Battle, HitResult
from thruster_gl.app.demo.battle.scene import HIT_STOP_DURATION, NEXT_ROUND_DELAY, BattleScene
from thruster_gl.app.demo.scene import StyleOverrides

GREEN = (0, 255, 0)
TIMEOUT = 20  # Simulated seconds.


def run_for(scene, seconds):
    for _ in range(round(seconds * 25)):
        scene.update(1 / 25, set())


def iter_updates_until(scene, condition, dt=1 / 50):
    """Yield before each update of `scene` until `condition()` is true. Fail after `TIMEOUT`."""
    for _ in range(round(TIMEOUT / dt)):
        if condition():
            return
        yield
        scene.update(dt, set())
    pytest.fail(f"the condition was not met within {TIMEOUT} simulated seconds")


def run_until(scene, condition):
    for _ in iter_updates_until(scene, condition):
        pass


def run_until_last_kill(scene):
    run_until(scene, lambda: scene.time_since_last_kill is not None)


@pytest.mark.parametrize("seed", range(6))
def test_round_ends_with_one_last_kill(window, seed):
    battle = Battle(seed)
    rng = random.Random(seed)
    results = []
    battle.start_round(520)
    for _ in range(2500):
        results += [event.result for event in battle.update(rng.uniform(0.01, 0.022)) if event.result]
        assert all(ship.center.length() < 1200 for ship in battle.ships)
        if battle.is_round_over and not battle.missiles:
            break
    assert battle.ships
    assert results[0] is HitResult.SHIELD_HIT
    assert results.index(HitResult.LAST_KILL) == len(results) - 1
    assert results.count(HitResult.KILL) + 1 == sum(TEAM_SIZES.values()) - len(battle.ships)
    assert results.count(HitResult.CRITICAL_HIT) == 1


def test_capital_ship_fires_beams_and_dies_in_stages(capture_pixels):
    scene = BattleScene()
    ship = scene.battle.capital_ship

    def get_front_color(point):
        def draw_front_layer():
            with scene.camera.activate():
                scene.effects.flames.draw(layer="front")

        x, y = map(round, scene.camera.project(point))
        return capture_pixels(draw_front_layer)[::-1][y - 15 : y + 15, x - 15 : x + 15].max()

    run_until(scene, lambda: ship.gun_ready_age)
    target = min(scene.battle.get_team_ships(BLUE_TEAM), key=lambda fighter: fighter.shield)
    run_for(scene, 0.2)
    assert get_front_color(ship.center.lerp(target.center, 0.6)) > 200

    run_until(scene, lambda: ship.hull <= 0)
    run_for(scene, CAPITAL_DEATH_DURATION - 0.2)
    assert ship in scene.battle.ships
    assert get_front_color(ship.center) > 200
    run_for(scene, 0.3)
    assert ship not in scene.battle.ships
    assert scene.time_scale == 0


def test_hit_stop_freezes_game_but_not_camera(capture_pixels):
    scene = BattleScene()
    run_until_last_kill(scene)
    battle = scene.battle
    camera = scene.camera

    def get_transforms():
        return [(entity.position, entity.angle) for entity in (*battle.ships, *battle.missiles)]

    def get_camera_distance():
        return np.hypot(*np.subtract(camera.target, camera.position))

    initial_transforms = get_transforms()
    initial_explosions = capture_pixels(scene.effects.flames.draw)
    initial_shake_offset = camera.shake_offset
    initial_distance = get_camera_distance()
    run_for(scene, HIT_STOP_DURATION - 0.05)
    assert get_transforms() == initial_transforms
    assert np.array_equal(capture_pixels(scene.effects.flames.draw), initial_explosions)
    assert camera.shake_offset != initial_shake_offset
    assert get_camera_distance() < initial_distance / 2

    run_for(scene, 0.8)
    assert 0 < scene.time_scale < 1
    assert get_transforms() != initial_transforms
    fireball_red, _, fireball_blue = capture_pixels(scene.draw)[310:410, 590:690].mean(axis=(0, 1))
    assert fireball_red > 200
    assert fireball_blue < 200

    run_for(scene, NEXT_ROUND_DELAY - 0.8)
    assert len(battle.get_team_ships(BLUE_TEAM)) == TEAM_SIZES[BLUE_TEAM]
    assert len(battle.get_team_ships(RED_TEAM)) == TEAM_SIZES[RED_TEAM]
    assert battle.capital_ship in battle.ships
    assert scene.time_scale == 1
    assert camera.target is battle.ships


def test_rounds_follow_each_other_whichever_team_loses(window):
    scene = BattleScene()
    for fighter in scene.battle.get_team_ships(BLUE_TEAM):
        fighter.shield = 0
        fighter.hull = 1
    first_capital_ship = scene.battle.capital_ship
    run_until_last_kill(scene)
    assert not scene.battle.get_team_ships(BLUE_TEAM)
    run_until(scene, lambda: scene.battle.capital_ship not in (first_capital_ship, None))
    assert len(scene.battle.ships) == sum(TEAM_SIZES.values())


def test_camera_keeps_all_ships_in_view(window):
    scene = BattleScene()
    run_for(scene, 0.5)
    for _ in iter_updates_until(scene, lambda: scene.time_since_last_kill is not None, dt=0.2):
        for ship in scene.battle.ships:
            assert window.rect.point_in_rect(scene.camera.project(ship.position))


def test_shield_stays_centered_on_turning_ship(window, capture_pixels):
    scene = BattleScene()
    ship = scene.battle.ships[0]
    run_until(scene, lambda: ship.shield < ship.MAX_SHIELD)
    for projectile in (*scene.battle.bolts, *scene.battle.missiles):
        projectile.kill()
    for _ in range(15):
        ship.turn_rate = 300
        ship.integrate_motion(0.02)
        scene.effects.update(0.02)
    scene.camera.position = ship.position
    scene.camera.zoom = 1
    scene.camera.reset()

    def draw_shields():
        with scene.camera.activate():
            scene.effects.flames.draw(layer="front")

    blue_channel = capture_pixels(draw_shields)[::-1, :, 2]
    directions = np.exp(1j * np.linspace(0, 2 * np.pi, 24, endpoint=False))[:, None]
    points = complex(*window.center) + directions * np.arange(25, 60)
    samples = blue_channel[points.imag.astype(int), points.real.astype(int)]
    rim_distances = samples.argmax(axis=1)
    assert samples.max(axis=1).min() > 40
    assert np.median(abs(rim_distances[:12] - rim_distances[12:])) <= 2


def test_key_toggles_night_and_day(capture_pixels):
    scene = BattleScene()
    sky_colors = []
    for _ in range(3):
        run_for(scene, 0.7)
        sky_colors.append(np.median(capture_pixels(scene.draw), axis=(0, 1)))
        scene.on_key_press(key.N)
    first_night, (day_red, day_green, day_blue), second_night = sky_colors
    assert max(*first_night, *second_night) < 50
    assert day_blue > 190
    assert day_red < day_green < 190


@pytest.mark.parametrize(
    "overrides",
    [
        StyleOverrides(flame=FlameStyle(outer_colors=[GREEN], core_colors=[GREEN])),
        StyleOverrides(trail=TrailStyle(colors=[GREEN], width=(3, 3), core=0)),
        StyleOverrides(burst=BurstStyle(colors=[GREEN])),
    ],
    ids=["flame", "trail", "burst"],
)
def test_style_override_applies_during_round(capture_pixels, overrides):
    scene = BattleScene()
    scene.on_key_press(key.P)  # Under blue light, yellow paint is green.

    def count_green_pixels():
        pixels = capture_pixels(scene.draw)
        return (pixels[..., 1] > 60 + pixels[..., [0, 2]].max(axis=2)).sum()

    run_for(scene, 0.4)
    assert count_green_pixels() == 0
    scene.apply_styles(overrides)
    if overrides.burst:
        run_until_last_kill(scene)
    run_for(scene, 0.8)
    assert count_green_pixels() > 200


def test_p_key_toggles_post_effects(capture_pixels):
    scene = BattleScene()
    run_for(scene, 1)
    capture_pixels(scene.draw)  # The first frame with post effects is approximate.
    totals = []
    for _ in range(3):
        totals.append(capture_pixels(scene.draw)[..., :3].sum())
        scene.on_key_press(key.P)
    assert totals[0] == totals[2] > 1.02 * totals[1]
