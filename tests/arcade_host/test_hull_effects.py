"""`flash` and `shatter`, compared with what Arcade draws for the same sprite."""

import math
import weakref

import arcade
import numpy as np
import pytest
from PIL import Image
from pytest import approx

from tests.helpers.fleets import SHIP_TEXTURE
from tests.helpers.images import get_brightness_centroid, get_lit_bounds, get_lit_mask, sum_brightness
from tests.helpers.parameters import parametrize_named
from tests.helpers.sprites import create_ship, create_sprite_list
from tests.helpers.stepping import DT, simulate_seconds, step_frames
from thruster_gl import limits
from thruster_gl.arcade import ThrusterList
from thruster_gl.config.texture import TextureData
from thruster_gl.simulation import fracture, hull_pool

pytestmark = pytest.mark.usefixtures("window")

SHIP = arcade.load_texture(":resources:images/space_shooter/playerShip1_blue.png")
PIXEL_ART = arcade.Texture(
    Image.fromarray(np.random.default_rng(0).choice(np.uint8([0, 255]), (6, 8, 4), p=[0.3, 0.7]))
)


def create_tinted_ship():
    ship = arcade.Sprite(SHIP, 1.3, -20, 9, 200)
    ship.color = (255, 120, 60, 140)
    return ship


parametrize_sprite = parametrize_named(
    "create_sprite",
    {
        "plain": lambda: arcade.Sprite(SHIP, 1, 0.3, 0.6),
        "small": lambda: arcade.Sprite(SHIP, 0.4, 30, -20, 75),
        "mirrored": lambda: arcade.Sprite(SHIP, (-2, 0.7), 10, 5, 30),
        "flipped": lambda: arcade.Sprite(SHIP.flip_top_bottom().flip_left_right(), 1, angle=10),
        "tinted": create_tinted_ship,
        "solid_color": lambda: arcade.SpriteSolidColor(200, 12, color=(40, 200, 90)),
    },
)


def render_sprite(renderer, sprite, **options):
    with renderer.capture_frame() as image, renderer.create_camera().activate():
        arcade.draw_sprite(sprite, **options)
    return image[..., :3].astype(int)


def render_effects(renderer, flames, *arguments, **options):
    return renderer.render_image(flames, *arguments, **options)[..., :3].astype(int)


def assert_same_sprite(actual, expected):
    """Allow for the outline, which Arcade darkens because it filters colors that are not premultiplied."""
    error = abs(actual - expected).max(axis=2)[get_lit_mask(actual) | get_lit_mask(expected)]
    assert error.max() < 70
    assert np.median(error) <= 1


@parametrize_sprite
@pytest.mark.parametrize("fragment_count", [1, 12, 256])
def test_fragments_are_the_sprite_at_their_first_instant(arcade_renderer, create_sprite, fragment_count):
    flames = ThrusterList(0)
    flames.shatter(sprite := create_sprite(), fragment_count)
    assert_same_sprite(
        render_effects(arcade_renderer, flames.front_layer), render_sprite(arcade_renderer, sprite)
    )
    assert flames.particle_count == fragment_count


@parametrize_sprite
def test_flash_is_the_silhouette_of_the_sprite(arcade_renderer, create_sprite):
    flames = ThrusterList(0)
    sprite = create_sprite()
    on_black = render_sprite(arcade_renderer, sprite)
    with (
        arcade_renderer.capture_frame(background=(255,) * 4) as on_white,
        arcade_renderer.create_camera().activate(),
    ):
        arcade.draw_sprite(sprite)
    coverage = 1 - (on_white[..., :3] - on_black) / 255
    flames.flash(sprite, "#ff8000")
    assert abs(render_effects(arcade_renderer, flames.front_layer) - coverage * (255, 128, 0)).max() < 12
    assert np.array_equal(render_sprite(arcade_renderer, sprite), on_black)


@pytest.mark.parametrize("texture", [PIXEL_ART, PIXEL_ART.rotate_90(), PIXEL_ART.flip_diagonally()])
def test_pixel_art_stays_sharp(arcade_renderer, texture):
    flames = ThrusterList(0)
    flames.shatter(sprite := arcade.Sprite(texture, (12, 7)), 5)
    expected = render_sprite(arcade_renderer, sprite, pixelated=True)
    assert abs(render_effects(arcade_renderer, flames) - expected).max() <= 2


def test_effects_are_constant_within_grid_cells(arcade_renderer):
    flames = ThrusterList(0, pixel_size=4)
    flames.shatter(arcade.Sprite(SHIP, 1, -60, angle=20))
    flames.flash(ship := arcade.Sprite(SHIP, 1, 60, angle=20), duration=1)
    cells = render_effects(arcade_renderer, step_frames(flames, 10)).reshape(60, 4, 80, 4, 3)
    assert ship.angle == 20
    assert cells.any()
    assert np.ptp(cells, axis=(1, 3)).max() <= 1


@pytest.mark.parametrize("ship_count", [1, 40])
def test_flash_follows_its_sprite_and_ends_with_it(arcade_renderer, ship_count):
    flames = ThrusterList(0)
    ships = create_sprite_list(*(create_ship(1000 * index) for index in range(ship_count)))
    for ship in ships:
        flames.flash(ship, duration=100)
    ship = ships[0]
    changes = {
        "position": (40, -30),
        "angle": 70,
        "scale": (1, -0.5),
        "texture": SHIP.flip_top_bottom(),
        "alpha": 100,
    }
    for name, value in [*changes.items(), ("texture", PIXEL_ART), ("visible", False), ("visible", True)]:
        setattr(ship, name, value)
        flames.shift((9, 9))
        flames.update(DT)
        expected = ThrusterList(0)
        expected.flash(ship)
        assert (
            abs(render_effects(arcade_renderer, flames) - render_effects(arcade_renderer, expected)).max()
            <= 2
        )
    assert render_effects(arcade_renderer, simulate_seconds(flames, 0.6)).any()
    ship.kill()
    assert not render_effects(arcade_renderer, step_frames(flames, 1)).any()


def test_repeated_flashes_do_not_accumulate_and_fade_out(arcade_renderer):
    flames = ThrusterList(0)
    ship = create_ship()
    flames.flash(ship)
    expected = render_effects(arcade_renderer, step_frames(flames, 4))
    for _ in range(20):
        flames.flash(ship, "#ff0000", 5)
        flames.flash(ship)
        flames.update(DT)
    assert np.array_equal(render_effects(arcade_renderer, step_frames(flames, 3)), expected)
    assert (
        0 < sum_brightness(render_effects(arcade_renderer, step_frames(flames, 2))) < sum_brightness(expected)
    )
    assert not render_effects(arcade_renderer, step_frames(flames, 2)).any()


def test_flicker_scale_of_zero_disables_flashes(arcade_renderer):
    flames = ThrusterList(0, flicker_scale=0)
    flames.flash(ship := create_ship())
    assert not render_effects(arcade_renderer, flames).any()
    assert ship.color == (255, 255, 255, 255)


def test_fragments_separate_glow_cool_and_fade_out(arcade_renderer):
    flames = ThrusterList(0)
    flames.shatter(arcade.SpriteSolidColor(60, 60, color=(0, 0, 200)))
    hot = render_effects(arcade_renderer, simulate_seconds(flames, 0.1))
    cool = render_effects(arcade_renderer, simulate_seconds(flames, 0.7))
    assert hot[..., 0].max() > 240
    assert cool[..., 0].sum() < hot[..., 0].sum() / 2
    assert np.ptp(np.nonzero(get_lit_mask(cool))[1]) > 120
    assert simulate_seconds(flames, 1.2).particle_count == 0


@parametrize_named(
    ("change", "displacement"),
    {
        "velocity": (lambda flames: None, (50, 0)),
        "gravity": (lambda flames: setattr(flames, "gravity", (0, -400)), (50, -50)),
        "wind": (lambda flames: setattr(flames, "wind_velocity", (0, 60)), (50, 30)),
        "shift": (lambda flames: flames.shift((1e7, -7)), (1e7 + 50, -7)),
    },
)
@pytest.mark.parametrize("dt", [1 / 30, 1 / 144])
def test_fragments_move_as_particles(renderer, change, displacement, dt):
    flames, expected = ThrusterList(0), ThrusterList(0)
    flames.shatter(create_ship(), velocity=(100, 0))
    expected.shatter(create_ship())
    change(flames)
    image = renderer.render_image(simulate_seconds(flames, 0.5, dt), displacement)
    expected_image = renderer.render_image(simulate_seconds(expected, 0.5))
    assert get_brightness_centroid(image) == approx(get_brightness_centroid(expected_image), abs=0.2)
    assert sum_brightness(image) == approx(sum_brightness(expected_image), rel=0.02)


def test_fragments_land_on_collision_plane(arcade_renderer):
    flames = ThrusterList(0)
    flames.gravity = (0, -900)
    flames.collision_plane = ((0, -60), (0, 1))
    flames.shatter(arcade.Sprite(SHIP))
    lit_rows = np.nonzero(get_lit_mask(render_effects(arcade_renderer, simulate_seconds(flames, 1))))[0]
    assert len(lit_rows) > 1000
    assert 125 < lit_rows.min() < lit_rows.max() <= 180


@pytest.mark.parametrize("name", ["flash", "shatter"])
def test_effects_bloom_and_hold_no_sprite_and_end_on_reset(arcade_renderer, name):
    flames = ThrusterList(0)
    getattr(flames, name)(ship := arcade.Sprite(SHIP))
    step_frames(flames, 3)
    with arcade_renderer.capture_frame() as image, arcade_renderer.create_camera().activate():
        flames.draw()
        flames.draw_post_effects()
    assert get_lit_bounds(image) != get_lit_bounds(arcade_renderer.render_image(flames))
    assert not render_effects(arcade_renderer, flames.back_layer).any()
    getattr(flames, name)(ship)
    reference = weakref.ref(ship)
    del ship
    assert reference() is None
    flames.reset()
    assert not render_effects(arcade_renderer, step_frames(flames, 1)).any()


@parametrize_named(
    "sprite",
    {
        "zero_scale": arcade.Sprite(SHIP_TEXTURE, (0, 1)),
        "invisible": arcade.Sprite(SHIP_TEXTURE, visible=False),
        "transparent": arcade.Sprite(arcade.Texture.create_empty("transparent", (9, 9))),
    },
)
def test_sprite_that_shows_nothing_has_no_effects(arcade_renderer, sprite):
    flames = ThrusterList(0)
    flames.shatter(sprite)
    flames.flash(sprite)
    assert not render_effects(arcade_renderer, step_frames(flames, 2)).any()


@pytest.mark.parametrize(
    ("name", "arguments", "pattern"),
    [
        ("flash", {"sprite": (1, 2)}, r"sprite.*\(1, 2\)"),
        ("flash", {"color": "white"}, "color.*white"),
        ("flash", {"duration": -1}, "duration.*-1"),
        ("flash", {"sprite": create_ship(math.nan)}, "position.*nan"),
        ("shatter", {"sprite": None}, "sprite.*None"),
        ("shatter", {"fragment_count": 0}, "fragment_count.*0"),
        ("shatter", {"fragment_count": 2.5}, "fragment_count.*2.5"),
        ("shatter", {"fragment_count": 257}, "fragment_count.*256.*257"),
        ("shatter", {"fragment_count": 101}, r"MAX_FRAGMENTS\b"),
        ("shatter", {"velocity": (math.inf, 0)}, "velocity.*inf"),
        (
            "shatter",
            {"sprite": arcade.Sprite(arcade.Texture.create_empty("wide", (2049, 1)))},
            "MAX_TEXTURE_SIDE",
        ),
    ],
)
def test_invalid_argument_changes_nothing(monkeypatch, name, arguments, pattern):
    monkeypatch.setattr(hull_pool, "MAX_FRAGMENTS", 100)
    flames = ThrusterList(0)
    with pytest.raises(ValueError, match=pattern):
        getattr(flames, name)(**{"sprite": create_ship()} | arguments)
    assert flames.particle_count == 0


@pytest.mark.parametrize("count", [2, 3, 7, 12, 100, limits.MAX_FRAGMENTS_PER_SPRITE])
def test_cells_partition_the_image_and_none_is_empty(count):
    texture = TextureData.from_image(SHIP.image)
    cells = fracture.create_cells(texture, count, 1 + 1j)
    y, x = np.nonzero(texture.texels[..., 3])
    points = (x + 0.5) / SHIP.width - 0.5 + 1j * ((y + 0.5) / SHIP.height - 0.5)
    angles, distances = cells[:, 8::2, None], cells[:, 9::2, None]
    is_inside = ((points * np.exp(-1j * angles)).real < distances).all(axis=1)
    assert (is_inside.sum(axis=0) == 1).mean() > 0.999
    assert is_inside.sum(axis=1).min() > 0
