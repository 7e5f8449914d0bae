"""A prewarmed trail, such as the tracer, has its full look in its first frame."""

import arcade
import numpy as np
import pytest
from pytest import approx

from tests.helpers.effects import GRAY_TRAIL, SKY_BLUE
from tests.helpers.fleets import replace_style
from tests.helpers.images import get_lit_bounds, get_lit_mask, sum_brightness
from tests.helpers.sprites import create_sprite_list
from tests.helpers.stepping import DT, step_frames
from thruster_gl import Fleet, trails
from thruster_gl.arcade import ThrusterList

pytestmark = pytest.mark.usefixtures("window")


def fire_bullets(count=1, angle=90, **options):
    """Return a list with tracers, and its bullets. The first one is near the origin."""
    flames = ThrusterList(0)
    bullets = create_sprite_list()
    flames.attach_all(bullets, style=None, trail="tracer", **options)
    flames.update(DT)
    bullets.extend(arcade.SpriteSolidColor(6, 6, 0.1, 1000 * index, angle=angle) for index in range(count))
    return flames, bullets


@pytest.mark.parametrize("count", [1, 12])
@pytest.mark.parametrize("angle", [90, 0], ids=["aligned", "unrotated"])
@pytest.mark.parametrize(("speed", "dt"), [(300, DT), (1000, DT), (1000, 1 / 144), (1000, 1 / 30)])
def test_tracer_looks_the_same_in_every_frame(moderngl_renderer, count, angle, speed, dt):
    flames, bullets = fire_bullets(count, angle)
    images = []
    for frame in range(15):
        bullets.move(speed * dt, 0)
        flames.update(dt)
        if frame in (0, 1, 2, 14):
            images.append(moderngl_renderer.render_image(flames, bullets[0].position))
    assert get_lit_bounds(images[-1])[0] == approx(160 - speed * trails.TRACER.seconds, abs=8)
    for image in images:
        assert get_lit_bounds(image) == approx(get_lit_bounds(images[-1]), abs=2)
        assert sum_brightness(image) == approx(sum_brightness(images[-1]), rel=0.1)


@pytest.mark.parametrize("count", [1, 40])
def test_tracer_of_unmoved_bullet_follows_its_tail_and_then_its_path(moderngl_renderer, count):
    flames, bullets = fire_bullets(count, angle=0)
    left, bottom, _, _ = get_lit_bounds(moderngl_renderer.render_image(step_frames(flames, 1)))
    assert (left, bottom) == approx((155, 40), abs=6)
    bullets.move(20, 0)
    flames.update(DT)
    left, bottom, right, _ = get_lit_bounds(moderngl_renderer.render_image(flames))
    assert (left, bottom, right) == approx((105, 112, 185), abs=6)


def test_tracer_of_bullet_positioned_after_joining_does_not_cross_the_teleport(moderngl_renderer):
    flames, bullets = fire_bullets()
    bullets[0].center_x = 280
    for _ in range(4):
        flames.update(DT)
        assert get_lit_bounds(moderngl_renderer.render_image(flames, (160, 0)))[0] > 190
        bullets.move(0, 15)


def test_tracer_shows_its_color_by_day_and_fades_after_the_bullet(moderngl_renderer):
    flames, bullets = fire_bullets(color="#ff2010")
    bullets.move(15, 0)
    image = moderngl_renderer.render_image(step_frames(flames, 1), background=SKY_BLUE).astype(int)
    assert (image[..., 0] - image[..., 2]).max() > 120
    bullets.pop()
    assert not get_lit_mask(moderngl_renderer.render_image(step_frames(flames, 6))).any()


def test_short_trail_does_not_add_segments_to_long_ones():
    def count_segments(other_trail):
        fleet = Fleet(0)
        group = fleet.add_many(np.zeros((20, 2)), trail=GRAY_TRAIL)
        fleet.add(trail=other_trail, thrusting=False)
        for frame in range(60):
            group.position = (frame, 0)
            fleet.update(DT)
        return fleet._simulation.trails.create_batch(None).instance_count

    assert count_segments(replace_style(GRAY_TRAIL, seconds=0.05)) < 1.2 * count_segments(GRAY_TRAIL)
