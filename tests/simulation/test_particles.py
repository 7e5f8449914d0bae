"""`particles=` and `emit`: rates, paths, textures, blending, limits and style files."""

import math
import tomllib

import arcade
import numpy as np
import pytest
from PIL import Image
from pytest import approx

from tests.helpers.effects import SKY_BLUE
from tests.helpers.fleets import SHIP_TEXTURE, replace_style
from tests.helpers.gl_calls import count_gl_calls
from tests.helpers.images import (
    assert_images_close,
    get_brightness_centroid,
    get_lit_bounds,
    get_lit_mask,
    get_max_difference,
)
from tests.helpers.memory import get_current_bytes, trace_memory
from tests.helpers.stepping import DT, simulate_seconds
from tests.helpers.subprocesses import DATA_DIRECTORY, PROJECT_ROOT, run_python
from thruster_gl import Fleet, ParticleStyle, limits, particles, styles
from thruster_gl.api.fleet import prepare_for_render
from thruster_gl.arcade import ThrusterList
from thruster_gl.core import table

SAMPLE_PATH = DATA_DIRECTORY / "style_files" / "particles_every_key_v1.toml"
CORNERS_PATH = SAMPLE_PATH.parent / "textures" / "corners.png"  # red and green above blue and transparent
STATIC = ParticleStyle(count=1, lifetime=(9, 9), speed=(0, 0), size=(1, 1), opacity_curve=1, shape="disc")
BALLISTIC = replace_style(STATIC, speed=(5, 5), size=(0.1, 0.1), spread=0)


def get_positions(fleet, layer="front"):
    """Return the positions of the live particles as complex numbers, from the oldest to the youngest."""
    simulation = prepare_for_render(fleet)
    pool = simulation.particle_pools[layer]
    rows = pool.get_live_rows()
    rows = rows[np.argsort(pool.life[rows] - pool.max_life[rows], kind="stable")]
    return pool.anchor[rows].astype(complex) + pool.offset[rows] + simulation.environment.world_shift


def emit_once(style, *arguments, **options):
    flames = ThrusterList(1)
    flames.emit((0, 0), style, *arguments, **options)
    return flames


@pytest.mark.parametrize("frame_rate", [2, 30, 144])
@pytest.mark.parametrize("drags", [(0,), (1.5,), (0, 1e-4, 1.5, 40)])
def test_path_is_exact_at_any_frame_rate(frame_rate, drags):
    fleet = Fleet(1)
    fleet.gravity = (0, -100)
    fleet.wind_velocity = (7, 0)
    expected = []
    for gravity_scale, drag in enumerate(drags, 1):
        style = replace_style(BALLISTIC, drag=drag, gravity_scale=gravity_scale)
        fleet.emit((10, 20), style, radius=20, direction=(3, 0), velocity=(0, 50))
        rate = max(drag, 1e-6)
        terminal_velocity = -100j * gravity_scale / rate
        distance = (100 + 50j - terminal_velocity) * -math.expm1(-2 * rate) / rate + 2 * terminal_velocity
        expected.append(10 + 20j + distance + 2 * 7)
    assert get_positions(simulate_seconds(fleet, 2, 1 / frame_rate)) == approx(expected, abs=0.02)


@pytest.mark.parametrize("max_scalar_rows", [0, 10**9])
@pytest.mark.parametrize("frame_rate", [5, 144])
def test_swept_moving_nozzle_emits_same_curve_at_any_frame_rate(monkeypatch, frame_rate, max_scalar_rows):
    monkeypatch.setattr(table, "MAX_SCALAR_ROWS", max_scalar_rows)
    fleet = Fleet(1)
    fleet.gravity = (0, -30)
    style = replace_style(BALLISTIC, rate=40, inherit_velocity=0.5)
    nozzle = fleet.add(velocity=(300, 0), radius=20, style=None, particles=style, throttle=0.5)
    fleet.update(1e-9)
    for frame in range(1, frame_rate + 1):
        nozzle.position = (300 * frame / frame_rate, 0)
        nozzle.heading = 2 * frame / frame_rate
        fleet.update(1 / frame_rate)
    birth_time = np.arange(1, 21) / 20
    age = 1 - birth_time
    expected = 300 * birth_time + (150 - 100 * np.exp(2j * birth_time)) * age - 15j * age**2
    assert get_positions(fleet) == approx(expected, abs=0.02)


def test_particles_spawn_by_dt_and_age_by_wall_dt():
    fleet = Fleet(1)
    fleet.add(style=None, particles=replace_style(BALLISTIC, rate=100), radius=20)
    fleet.update(0.1, wall_dt=0.5)
    assert get_positions(fleet) == approx(-100 * np.linspace(0.45, 0, 10), abs=0.01)
    fleet.update(0, wall_dt=9)
    assert fleet.particle_count == 0


def test_long_update_spawns_only_particles_that_are_still_alive():
    fleet = Fleet(1)
    fleet.add(style=None, particles=replace_style(STATIC, rate=1000, lifetime=(1, 1)))
    fleet.update(1e6)
    assert fleet.particle_count == approx(1000, abs=1)


@pytest.mark.parametrize(
    ("name", "value"), [("thrusting", False), ("throttle", 0), ("visible", False), ("particles", None)]
)
def test_stopped_thruster_leaves_its_particles(moderngl_renderer, name, value):
    fleet = Fleet(1)
    thruster = fleet.add(style=None, particles=STATIC)
    image = moderngl_renderer.render_image(simulate_seconds(fleet, 0.1))
    setattr(thruster, name, value)
    assert simulate_seconds(fleet, 0.5).particle_count == 6
    thruster.remove()
    assert np.array_equal(moderngl_renderer.render_image(fleet), image)
    assert get_lit_mask(image).any()


def test_particles_is_attribute_of_every_handle():
    flames = ThrusterList(1)
    ships = arcade.SpriteList(lazy=True)
    ships.extend(arcade.Sprite(SHIP_TEXTURE) for _ in range(2))
    thruster = flames.attach(ships[0], style=None, particles="FIRE")
    group = flames.add_many(np.zeros((3, 2)), style=None, particles=["smoke", None, particles.EMBERS])
    assert (thruster.particles, group.particles) == (
        particles.FIRE,
        (particles.SMOKE, None, particles.EMBERS),
    )
    thruster.particles = None
    group.particles = replace_style(STATIC, layer="back")
    flames.attach_all(ships, style=None, particles=STATIC)
    simulate_seconds(flames, 0.5)
    assert (len(get_positions(flames, "back")), len(get_positions(flames))) == (90, 60)


def test_particle_count_includes_sparks_and_sparks_exclude_particles():
    fleet = Fleet(1)
    fleet.add()
    fleet.burst((0, 0), style="shield")
    spark_count = len(simulate_seconds(fleet, 0.1).sparks)
    fleet.emit([(0, 0), (9, 9)], "firework", count=300, radius=[5, 50], color=["#ff0000", None])
    assert (len(fleet.sparks), fleet.particle_count) == (spark_count, spark_count + 600)
    assert spark_count > 3
    fleet.reset()
    assert fleet.particle_count == 0


@pytest.mark.parametrize(("direction", "half_angle"), [(None, 180), ((0, 0), 180), ((0, 1e-3), 20)])
def test_emit_fills_cone_and_speed_range(direction, half_angle):
    style = replace_style(STATIC, speed=(2, 4), spread=40)
    positions = get_positions(simulate_seconds(emit_once(style, 3000, 10, direction), 1, 1))
    angles = np.angle(positions / 1j, deg=True)
    assert (angles.min(), angles.max()) == approx((-half_angle, half_angle), rel=0.02)
    assert (abs(positions).min(), abs(positions).max()) == approx((20, 40), rel=0.01)


def test_emit_at_sprite_takes_its_position_and_size(moderngl_renderer):
    flames = ThrusterList(1)
    flames.emit(arcade.SpriteSolidColor(60, 60, 20, 10), STATIC)
    assert get_lit_bounds(moderngl_renderer.render_image(flames)) == approx((150, 100, 210, 160), abs=1)


def test_shift_moves_queued_and_live_particles_far_from_origin(moderngl_renderer):
    flames = simulate_seconds(emit_once("fire"), 0.1)
    flames.emit((50, 0), "debris")
    flames.shift((1e7, -3e6))
    shifted = moderngl_renderer.render_image(flames, (1e7, -3e6))
    flames.shift((-1e7, 3e6))
    assert get_max_difference(shifted, moderngl_renderer.render_image(flames)) <= 1
    assert abs(get_positions(flames)).max() < 100


@pytest.mark.parametrize("bounce", [0, 0.6])
def test_particles_come_to_rest_on_collision_plane(bounce):
    flames = emit_once(replace_style(BALLISTIC, bounce=bounce), 50, 20)
    flames.gravity = (0, -900)
    flames.collision_plane = ((0, -40), (0, 1))
    heights = [get_positions(simulate_seconds(flames, DT)).imag for _ in range(300)]
    assert np.min(heights) >= -40
    assert (np.diff(heights[30:], axis=0).max() > 0.5) == (bounce > 0)
    assert get_positions(flames) == approx(get_positions(simulate_seconds(flames, 1)), abs=0.05)


def test_seed_determines_particles_regardless_of_reads():
    def simulate_positions(reads_particles):
        fleet = Fleet(5)
        fleet.add(particles="embers")
        for frame in range(40):
            for style in ("fire", "debris"):
                fleet.emit((frame, 0), style, count=frame % 7)
                assert not reads_particles or fleet.particle_count >= frame % 7
            fleet.update(0.05)
        return np.sort(get_positions(fleet))

    assert simulate_positions(True) == approx(simulate_positions(False), abs=1e-3)


@pytest.mark.parametrize(("rotation", "angular_velocity", "turns"), [(0, 0, 0), (90, 0, 1), (90, 90, 2)])
def test_texture_is_upright_and_turns_clockwise(renderer, rotation, angular_velocity, turns):
    style = replace_style(STATIC, texture=CORNERS_PATH, pixelated=True, blend="alpha")
    style = replace_style(style, rotation=[rotation] * 2, angular_velocity=[angular_velocity] * 2)
    image = renderer.render_image(simulate_seconds(emit_once(style), 1, 1), background=(9, 9, 9, 255))
    expected = np.array([[(255, 0, 0), (0, 255, 0)], [(0, 0, 255), (9, 9, 9)]]).repeat(40, 0).repeat(40, 1)
    assert get_max_difference(image[80:160, 120:200, :3], np.rot90(expected, -turns)) <= 1


def test_curves_and_colors_follow_age(moderngl_renderer):
    colors = ("#ffffff", "#ff8000", "#000080")
    style = replace_style(
        STATIC, lifetime=(4, 4), colors=colors, size_curve=(1, 2), opacity_curve=(1, 0, 1, 1)
    )
    image = moderngl_renderer.render_image(simulate_seconds(emit_once(style, radius=20), 1, 1))
    assert get_lit_bounds(image) == approx((135, 95, 185, 145), abs=1)
    assert image[120, 160, :3] == approx(0.25 * np.array((255, 191.5, 127.5)), abs=1)


@pytest.mark.parametrize(
    ("fields", "color", "expected"),
    [
        ({"blend": "additive"}, None, (210, 50, 130)),
        ({"blend": "alpha"}, None, (80, 0, 40)),
        ({"blend": "alpha"}, (0, 255, 0), (0, 80, 0)),
    ],
)
def test_overlapping_particles_blend(renderer, fields, color, expected):
    flames = emit_once(replace_style(STATIC, colors=(80, 0, 40), **fields), 2, color=color)
    assert renderer.render_image(flames, background=(50, 50, 50, 255))[120, 160, :3] == approx(
        expected, abs=1
    )


def test_streak_trails_behind_its_position(moderngl_renderer):
    flames = emit_once(replace_style(BALLISTIC, shape="streak", stretch=0.5), radius=20, direction=(0, 1))
    image = moderngl_renderer.render_image(simulate_seconds(flames, 1, 1))
    assert get_lit_bounds(image) == approx((157, 168, 163, 222), abs=2)


@pytest.mark.parametrize("name", list(particles.BY_NAME)[1:])
def test_preset_shows_by_day_and_on_transparent_target_and_pixel_grid(moderngl_renderer, name):
    fleet = Fleet(1)
    fleet.add((60, 0), radius=30, style=None, particles=name)
    by_day = moderngl_renderer.render_image(simulate_seconds(fleet, 1.5, 0.1), background=SKY_BLUE)
    assert np.count_nonzero(np.abs(by_day[..., :3] - np.array(SKY_BLUE[:3])).max(axis=2) > 50) > 60
    by_night = moderngl_renderer.render_image(fleet)
    assert get_brightness_centroid(by_night)[0] < 220
    transparent = moderngl_renderer.render_image(fleet, background=(0, 0, 0, 0))
    assert_images_close(transparent * (transparent[..., 3:] / 255), by_night, tolerance=2)
    fleet.pixel_size = 4
    cells = moderngl_renderer.render_image(fleet).reshape(60, 4, 80, 4, 4)
    assert np.ptp(cells, axis=(1, 3)).max() <= 1 < cells[..., :3].max()


@pytest.mark.parametrize(
    ("blend", "emission", "blooms"), [("additive", 0, True), ("alpha", 1, True), ("alpha", 0, False)]
)
def test_only_light_blooms(arcade_renderer, blend, emission, blooms):
    flames = ThrusterList(1)
    flames.emit(
        (160, 120), replace_style(STATIC, colors="#ff8000", blend=blend, emission=emission), radius=20
    )
    with arcade_renderer.capture_frame() as image, arcade.Camera2D(arcade.LBWH(0, 0, 320, 240)).activate():
        flames.draw()
        flames.draw_post_effects()
    assert get_lit_mask(image)[120, 190] == blooms


def test_draw_calls_do_not_depend_on_textures_or_emitters(arcade_renderer):
    def count_draw_calls(texture_count):
        flames = ThrusterList(1)
        for index in range(texture_count):
            texture = Image.new("RGB", (7 + 9 * index, 30), (255, 5 * index, 0))
            flames.add((5 * index, 0), radius=2, style=None, particles=replace_style(STATIC, texture=texture))
        arcade_renderer.render_image(simulate_seconds(flames, DT))
        with count_gl_calls() as counts:
            image = arcade_renderer.render_image(flames)
        assert list(image[119:121, 160 : 160 + 5 * texture_count : 5, 1].sum(axis=0).argsort()) == [
            *range(texture_count)
        ]
        return counts["draw_arrays_instanced"]

    assert count_draw_calls(1) == count_draw_calls(9)


def test_full_atlas_refuses_texture_until_others_have_expired(monkeypatch, moderngl_renderer):
    monkeypatch.setattr("thruster_gl.simulation.particle_atlas.MAX_ATLAS_SIDE", 16)
    fleet = Fleet(1)
    textured = [replace_style(STATIC, texture=Image.new("L", (8, 8), 50 * (1 + index))) for index in range(5)]
    for index, style in enumerate(textured[:4]):
        fleet.emit((0, 0), replace_style(style, lifetime=(1, 1)) if index < 3 else style)
    with pytest.raises(ValueError, match="MAX_ATLAS_SIDE"):
        fleet.emit((100, 0), textured[4])
    fleet.update(2)
    fleet.emit((100, 0), textured[4])
    assert list(moderngl_renderer.render_image(fleet)[120, [160, 260], 0]) == [200, 250]


@pytest.mark.parametrize(
    ("arguments", "pattern"),
    [
        ({"count": limits.MAX_PARTICLES}, "MAX_PARTICLES"),
        ({"count": -1}, "count.*-1"),
        ({"count": 2.5}, "count.*2.5"),
        ({"radius": -1}, "radius.*-1"),
        ({"direction": (math.nan, 0)}, "direction.*nan"),
        ({"style": "fier"}, "fier.*fire"),
        ({"style": styles.ION}, "ParticleStyle"),
    ],
)
def test_invalid_emit_changes_nothing(arguments, pattern):
    flames = emit_once(STATIC)
    with pytest.raises(ValueError, match=pattern):
        flames.emit((0, 0), **{"style": STATIC} | arguments)
    assert flames.particle_count == 1


def test_thrusters_reserve_their_particles_until_they_are_removed():
    fleet = Fleet(1)
    style = ParticleStyle(rate=limits.MAX_PARTICLES / 4, lifetime=(1, 1))
    group = fleet.add_many(np.zeros((2, 2)), particles=style)
    group.particles = replace_style(style, drag=1)
    with pytest.raises(ValueError, match="MAX_PARTICLES"):
        fleet.add(particles="fire")
    assert len(fleet) == 2
    group[0].remove()
    assert fleet.add(particles=style).particles == style


def test_memory_is_under_100_bytes_per_particle_and_is_released():
    fleet = Fleet(1)
    with trace_memory():
        fleet.emit((0, 0), particles.PLAIN, count=200_000)
        fleet.update(DT)
        assert get_current_bytes() < 100 * fleet.particle_count
        fleet.update(2)
        assert get_current_bytes() < 5 * 200_000


@pytest.mark.parametrize(
    ("write_file", "pattern"),
    [
        (lambda path: None, "No such file"),
        (lambda path: path.mkdir(), ""),
        (lambda path: path.write_text("text"), "cannot identify"),
        (lambda path: path.write_bytes(CORNERS_PATH.read_bytes()[:45]), "truncated"),
        (lambda path: Image.new("1", (limits.MAX_TEXTURE_SIDE + 1, 1)).save(path), "MAX_TEXTURE_SIDE"),
    ],
)
def test_bad_texture_error_names_file(tmp_path, write_file, pattern):
    write_file(tmp_path / "star.png")
    (tmp_path / "stars.toml").write_text('kind = "particles"\ntexture = "star.png"')
    with pytest.raises(ValueError, match=rf"stars\.toml.*star\.png.*{pattern}"):
        ParticleStyle.load(tmp_path / "stars.toml")


def test_styles_compare_textures_by_content(tmp_path):
    path = tmp_path / "star.png"
    Image.open(CORNERS_PATH).save(path)
    style = ParticleStyle(texture=path)
    assert (
        {style} == {ParticleStyle(texture=Image.open(CORNERS_PATH))} != {ParticleStyle(texture=SHIP_TEXTURE)}
    )
    Image.new("P", (3, 3)).save(path)
    assert ParticleStyle(texture=path) != style
    with pytest.raises(ValueError, match=r":resources:missing\.png"):
        ParticleStyle(texture=":resources:missing.png")


def test_load_reads_every_key_of_stored_sample():
    values = tomllib.loads(SAMPLE_PATH.read_text())
    assert values.keys() == {"kind", "base", *ParticleStyle.get_field_specs()}
    del values["kind"], values["base"]
    style = ParticleStyle.load(SAMPLE_PATH)
    assert style == ParticleStyle(**values | {"texture": CORNERS_PATH})
    assert style.texture == CORNERS_PATH


def test_import_loads_neither_pillow_nor_arcade():
    code = "import sys, thruster_gl; thruster_gl.Fleet().emit((0, 0), 'fire'); print(*sys.modules)"
    assert not {"PIL", "arcade"} & set(run_python("-c", code, cwd=PROJECT_ROOT).stdout.split())
