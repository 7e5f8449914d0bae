"""Nozzle position and size on textures that are padded, flipped, animated, replaced and scaled."""

import itertools
import math

import arcade
import numpy as np
import pytest
from PIL import Image
from pytest import approx

from tests.helpers.fleets import SHIP_TEXTURE
from tests.helpers.images import get_brightness_centroid, get_lit_bounds
from tests.helpers.parameters import parametrize_named
from tests.helpers.sprites import create_sprite_list
from tests.helpers.stepping import DT, simulate_seconds
from thruster_gl import styles
from thruster_gl.arcade import ThrusterList

pytestmark = pytest.mark.usefixtures("window")

PADDED_TEXTURE = ":resources:images/enemies/slimeBlue.png"  # 88 x 62 pixels at the bottom of 128 x 128
CHARACTER_TEXTURE = ":resources:images/animated_characters/female_adventurer/femaleAdventurer_{}.png"
TEXTURE_TRANSFORMS = [
    "flip_left_right",
    "flip_top_bottom",
    "rotate_90",
    "rotate_180",
    "rotate_270",
    "transpose",
]


def get_nozzle_pose(thruster):
    """Return (x, y, exhaust_x, exhaust_y): the nozzle's position and the unit vector along the flame."""
    return (*thruster.position, -math.cos(thruster.heading), -math.sin(thruster.heading))


def create_attached_sprite(texture, scale=1, **options):
    sprite = arcade.Sprite(texture, scale)
    flames = ThrusterList(0)
    return sprite, flames, flames.attach(sprite, **options)


def set_texture_and_update(sprite, flames, texture):
    sprite.texture = texture
    flames.update(DT)


def transform_texture(texture, method_name):
    return getattr(texture, method_name)() if method_name else texture


def test_nozzle_offset_mirrors_with_flipped_texture():
    unflipped = arcade.load_texture(CHARACTER_TEXTURE.format("idle"))
    flipped = arcade.load_texture(CHARACTER_TEXTURE.format("walk3")).flip_left_right()
    original_pose = (-24, -5, -0.5, -math.sqrt(0.75))
    mirrored_pose = (24, -5, 0.5, -math.sqrt(0.75))
    sprite, flames, thruster = create_attached_sprite(unflipped, offset=(-24, -5), angle=30)
    assert get_nozzle_pose(thruster) == approx(original_pose)

    set_texture_and_update(sprite, flames, flipped)
    assert get_nozzle_pose(thruster) == approx(mirrored_pose)
    assert thruster.offset == (-24, -5)

    sprite.scale_x = -1
    flames.update(DT)
    assert get_nozzle_pose(thruster) == approx(original_pose)

    set_texture_and_update(sprite, flames, unflipped)
    assert get_nozzle_pose(thruster) == approx(mirrored_pose)


@pytest.mark.parametrize("initial_transform", [None, "flip_left_right", "rotate_270"])
@pytest.mark.parametrize(
    "transforms", [*zip(TEXTURE_TRANSFORMS), *itertools.combinations(TEXTURE_TRANSFORMS[:3], 2)], ids="+".join
)
def test_nozzle_stays_on_its_texel_under_texture_transforms(arcade_renderer, initial_transform, transforms):
    """The texture has a red marker at the nozzle, and a green one 10 pixels along the flame."""
    source_image = Image.new("RGBA", (60, 40), "blue")
    source_image.paste("red", (10, 8, 12, 10))
    source_image.paste("lime", (16, 16, 18, 18))
    sprite = arcade.Sprite(transform_texture(arcade.Texture(source_image), initial_transform))
    flames = ThrusterList(0)

    def find_markers():
        with arcade_renderer.capture_frame() as image, arcade_renderer.create_camera().activate():
            create_sprite_list(sprite).draw(pixelated=True)
        return [get_brightness_centroid(image * channel_mask) - (160, 120) for channel_mask in np.eye(4)[:2]]

    red, green = find_markers()
    thruster = flames.attach(sprite, offset=red, angle=math.degrees(math.atan2(*(red - green))))
    for transform in transforms:
        set_texture_and_update(sprite, flames, transform_texture(sprite.texture, transform))
    red, green = find_markers()
    assert get_nozzle_pose(thruster) == approx((*red, *(green - red) / 10), abs=0.1)


def test_attach_all_mirrors_nozzle_of_sprite_added_with_flipped_texture():
    texture = arcade.load_texture(CHARACTER_TEXTURE.format("idle"))
    flames = ThrusterList(0)
    pooled_sprite = arcade.Sprite(texture)
    sprites = create_sprite_list(pooled_sprite)
    group = flames.attach_all(sprites, facing="right", offset=(-24, 0))
    pooled_sprite.kill()
    set_texture_and_update(pooled_sprite, flames, texture.flip_left_right())
    sprites.extend([pooled_sprite, arcade.Sprite(texture.flip_left_right()), arcade.Sprite(texture)])
    flames.update(DT)
    expected = [approx((sign * 24, 0, sign, 0)) for sign in (1, 1, -1)]
    assert [get_nozzle_pose(thruster) for thruster in group] == expected


@pytest.mark.parametrize("algorithm", ["algo_simple", "algo_detailed", "algo_bounding_box"])
@pytest.mark.parametrize(
    ("transform", "center"), [("rotate_180", (0, 33)), ("rotate_90", (-33, 0)), (None, (0, -33))]
)
def test_default_offset_and_radius_use_opaque_bounds(algorithm, transform, center):
    texture = arcade.load_texture(PADDED_TEXTURE, hit_box_algorithm=getattr(arcade.hitbox, algorithm))
    _sprite, _flames, thruster = create_attached_sprite(transform_texture(texture, transform), scale=2)
    assert thruster.offset == approx(center, abs=3)
    assert np.divide(thruster.position, 2) == approx(center, abs=3)
    assert thruster.radius / 2 == approx(31, abs=3)


def test_texture_padding_does_not_change_flame(arcade_renderer):
    padded = arcade.load_texture(PADDED_TEXTURE)
    cropped = arcade.Texture(padded.image.crop(padded.image.getbbox()))
    padded_sprite, padded_flames, _ = create_attached_sprite(padded)
    _cropped_sprite, cropped_flames, _ = create_attached_sprite(cropped)
    padded_sprite.center_y = 33
    padded_flames.update(0)
    cropped_flames.update(0)
    image = arcade_renderer.render_image(padded_flames)
    assert np.array_equal(image, arcade_renderer.render_image(cropped_flames))
    left, _, right, top = get_lit_bounds(image)
    assert right - left <= 88
    assert top == approx(120, abs=1)


def test_explicit_offset_is_relative_to_texture_center_and_none_restores_default():
    _sprite, _flames, thruster = create_attached_sprite(PADDED_TEXTURE, offset=(0, 0))
    assert thruster.position == (0, 0)
    thruster.offset = None
    assert thruster.position == (0, -33)


def test_flame_geometry_is_constant_across_animation_frames():
    sprite, flames, thruster = create_attached_sprite(CHARACTER_TEXTURE.format("walk2"))
    radius = thruster.radius
    shield_radius = thruster.shield_radius
    position = thruster.position
    for frame_name in ["idle", "jump", "fall", *(f"walk{index}" for index in range(8))]:
        texture = arcade.load_texture(CHARACTER_TEXTURE.format(frame_name))
        for frame in (texture, texture.flip_left_right()):
            set_texture_and_update(sprite, flames, frame)
            assert thruster.radius == radius
            assert thruster.shield_radius == shield_radius
            assert abs(thruster.position.x) == abs(position.x)
            assert thruster.position.y == position.y


@pytest.mark.parametrize("texture_path", [SHIP_TEXTURE, ":resources:images/enemies/bee.png", None])
def test_flame_geometry_is_recomputed_for_unrelated_texture(texture_path):
    texture = arcade.Sprite(texture_path).texture
    sprite, flames, thruster = create_attached_sprite(PADDED_TEXTURE)
    _expected_sprite, _expected_flames, expected = create_attached_sprite(texture)
    set_texture_and_update(sprite, flames, texture)
    assert thruster.position == expected.position
    assert thruster.radius == expected.radius
    assert thruster.shield_radius == expected.shield_radius


@parametrize_named(
    "create_sprite",
    {
        "solid_color": lambda: arcade.SpriteSolidColor(40, 20),
        "circle": lambda: arcade.SpriteCircle(10, arcade.color.RED),
        "empty_texture": lambda: arcade.Sprite(arcade.Texture.create_empty("empty", (20, 30))),
        "custom_hit_box": lambda: arcade.Sprite(
            arcade.Texture(Image.new("RGBA", (64, 64)), hit_box_points=[[-10, -10], [10, 10]])
        ),
    },
)
def test_attach_measures_generated_textures(create_sprite):
    sprite = create_sprite()
    thruster = ThrusterList(0).attach(sprite)
    assert thruster.position == approx((0, 0), abs=0.5)
    assert thruster.radius == approx(10, abs=0.5)


@pytest.mark.parametrize("name", styles.BY_NAME)
def test_preset_sparks_scale_with_sprite_except_classic(name):
    def get_spark_sizes_and_velocities(scale):
        _sprite, flames, _ = create_attached_sprite(SHIP_TEXTURE, scale, style=name)
        simulate_seconds(flames, 0.5)
        return np.column_stack([flames.sparks.size, flames.sparks.velocity])

    growth = 1 if name == "classic" else 2.2 / 0.12
    expected = get_spark_sizes_and_velocities(0.12) * growth
    assert get_spark_sizes_and_velocities(2.2) == approx(expected, rel=1e-4, abs=1e-3)
