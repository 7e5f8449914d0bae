"""`attach_all`, `detach` and `thrusters_of`, with sprites that are spawned, pooled and killed."""

import math
import random
import weakref

import arcade
import numpy as np
import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, rule, run_state_machine_as_test
from pytest import approx

from tests.helpers.images import assert_images_close, get_lit_mask
from tests.helpers.parameters import parametrize_named
from tests.helpers.sprites import (
    attach_individually,
    create_ship,
    create_ship_row,
    create_sprite_list,
    move_sprite,
    parametrize_attach_method,
)
from tests.helpers.stepping import DT, simulate_seconds, step_frames
from thruster_gl import RemovedError, styles, trails
from thruster_gl.arcade import ThrusterList
from thruster_gl.arcade.sprite_tracker import SpriteTracker

pytestmark = pytest.mark.usefixtures("window")


def test_attach_all_renders_same_as_individual_attach(arcade_renderer):
    ships = create_ship_row()

    def render_ships(attach):
        flames = ThrusterList(0)
        attach(flames, ships, style="ion", heat=50, offset=(9, -20), angle=15, size=0.7)
        return arcade_renderer.render_image(simulate_seconds(flames, 0.3))

    assert_images_close(render_ships(ThrusterList.attach_all), render_ships(attach_individually), tolerance=0)


class MembershipStateMachine(RuleBasedStateMachine):
    """Edits a list that is attached twice; after an update, members have two thrusters and others none."""

    pool_indices = st.integers(0, 19)
    list_indices = st.integers(0, 99)

    def __init__(self):
        super().__init__()
        self.flames = ThrusterList(0)
        self.pool = [create_ship(x) for x in range(20)]
        self.ships = create_sprite_list()
        self.unattached_list = create_sprite_list()
        for offset_x in (-10, 10):
            self.flames.attach_all(self.ships, offset=(offset_x, 0))

    @rule(pool_indices=st.lists(pool_indices, min_size=1, max_size=5), list_index=list_indices)
    def toggle_membership(self, pool_indices, list_index):
        for pool_index in pool_indices:
            ship = self.pool[pool_index]
            if ship in self.ships:
                self.ships.remove(ship)
            else:
                self.ships.insert(list_index % (len(self.ships) + 1), ship)

    @rule(pool_index=pool_indices, list_index=list_indices)
    def replace_member(self, pool_index, list_index):
        ship = self.pool[pool_index]
        if self.ships and ship not in self.ships:
            self.ships[list_index % len(self.ships)] = ship

    @rule(pool_index=pool_indices)
    def append_to_unattached_list(self, pool_index):
        ship = self.pool[pool_index]
        if ship not in self.unattached_list:
            self.unattached_list.append(ship)

    @rule(pool_index=pool_indices)
    def kill_ship(self, pool_index):
        self.pool[pool_index].kill()

    @rule(seed=st.integers(0, 99), pop_last=st.booleans())
    def spawn_ship_and_shuffle(self, seed, pop_last):
        self.ships.append(create_ship(99))
        rng = random.Random(seed)
        self.ships.sort(key=lambda ship: rng.random())
        if pop_last:
            self.ships.pop()

    @rule()
    def update_flames(self):
        self.flames.update(DT)
        assert len(self.flames) == 2 * len(self.ships)
        for ship in [*self.pool, *self.ships]:
            offsets = [thruster.position.x - ship.center_x for thruster in self.flames.thrusters_of(ship)]
            assert offsets == approx([-3, 3] if ship in self.ships else [])

    def teardown(self):
        self.update_flames()


@pytest.mark.slow
def test_attach_all_tracks_membership_under_random_operations():
    run_state_machine_as_test(
        MembershipStateMachine, settings=settings(max_examples=30, stateful_step_count=100)
    )


@parametrize_attach_method
def test_refilling_list_derives_no_sprite_and_keeps_each_flame_on_its_sprite(attach, monkeypatch):
    flames = ThrusterList(0)
    ships = create_ship_row(40)
    attach(flames, ships)
    engines = {ship: flames.thrusters_of(ship)[0] for ship in ships}
    flames.update(DT)
    monkeypatch.delattr(SpriteTracker, "derive_state")
    ships.clear()
    ships.extend(reversed(engines))
    ships.move(1, 2)
    flames.update(DT)
    for ship, engine in engines.items():
        assert engine.position == approx(ship.position)


@parametrize_named(
    "read_sprite",
    {
        "thrusters_of": lambda flames, ship: flames.thrusters_of(ship),
        "attach": lambda flames, ship: flames.attach(ship, style=None),
        "burst": lambda flames, ship: flames.burst(ship, radius=0, delay=9),
        "draw": lambda flames, ship: flames.draw(),
        "other_list": lambda flames, ship: step_frames(ThrusterList(0), 1).attach(ship),
    },
)
def test_sprite_that_is_read_during_refill_keeps_its_flame(arcade_renderer, read_sprite):
    flames = ThrusterList(0)
    ships = create_sprite_list(ship := create_ship())
    flames.attach(ship)
    flames.update(DT)
    ships.clear()
    read_sprite(flames, ship)
    ships.append(ship)
    flames.update(DT)
    assert get_lit_mask(arcade_renderer.render_image(flames)).any()


def test_attach_all_ignores_sprite_added_and_killed_between_updates(arcade_renderer):
    flames = ThrusterList(0)
    ships = create_sprite_list()
    ship = create_ship()
    flames.attach_all(ships, style="rocket")
    ships.append(ship)
    ship.kill()
    simulate_seconds(flames, 0.1)
    assert not get_lit_mask(arcade_renderer.render_image(flames)).any()
    ships.append(ship)
    flames.update(DT)
    assert get_lit_mask(arcade_renderer.render_image(flames)).any()


@parametrize_attach_method
@pytest.mark.parametrize("pooled_x", [0, math.nan])
def test_reattached_pooled_sprite_has_no_flame_until_added_to_list(arcade_renderer, attach, pooled_x):
    flames = ThrusterList(0)
    ship = create_ship()
    ships = create_sprite_list(ship)
    attach(flames, ships)
    flames.detach(ship)
    ship.kill()
    ship.center_x = pooled_x
    thruster = flames.attach(ship)
    assert not get_lit_mask(arcade_renderer.render_image(flames)).any()
    simulate_seconds(flames, 0.1)
    assert not get_lit_mask(arcade_renderer.render_image(flames)).any()

    ship.position = (5, 6)
    ships.append(ship)
    flames.update(DT)
    assert get_lit_mask(arcade_renderer.render_image(flames)).any()
    assert thruster.position == approx((5, 6))
    assert thruster.velocity == approx((0, 0))
    assert thruster.radius == approx(11.25)


@pytest.mark.parametrize("updates_while_pooled", [0, 1])
def test_reused_sprite_draws_nothing_between_old_and_new_position(arcade_renderer, updates_while_pooled):
    flames = ThrusterList(0)
    ship = create_ship(0, 500)
    ships = create_sprite_list(ship)
    flames.attach_all(ships, style="rocket", trail="smoke")
    move_sprite(ship, flames, (0, 300), 0.3)
    ship.kill()
    step_frames(flames, updates_while_pooled)
    ship.position = (0, -500)
    ships.append(ship)
    move_sprite(ship, flames, (0, 300), 0.3)
    assert not get_lit_mask(arcade_renderer.render_image(flames)).any()
    assert np.abs(flames.sparks.velocity).max() < 300


def test_group_assignment_applies_to_current_and_future_members():
    flames = ThrusterList(0)
    ships = create_ship_row(2)
    group = flames.attach_all(ships, heat=10)
    group.heat = 70
    group.style = "ION"
    group.size = 2
    group.trail = "smoke"
    group.heat += 5
    ships.append(create_ship())
    flames.update(DT)
    assert [thruster.heat for thruster in group] == [75] * 3
    assert [thruster.style for thruster in group] == [styles.ION] * 3
    assert [thruster.radius for thruster in group] == [22.5] * 3
    assert [thruster.trail for thruster in group] == [trails.SMOKE] * 3
    assert len({thruster.phase for thruster in group}) == 3
    assert group.heat == 75
    assert group.style == styles.ION
    assert group.offset is None
    assert group.shield_radius is None


def test_thrusters_of_returns_handle_for_new_member_before_update():
    flames = ThrusterList(0)
    ships = create_sprite_list()
    flames.attach_all(ships)
    ship = create_ship()
    ships.append(ship)
    flames.thrusters_of(ship)[0].heat = 99
    flames.update(DT)
    assert [thruster.heat for thruster in flames.thrusters_of(ship)] == [99]
    assert len(flames) == 1


def test_thrusters_of_returns_attachment_order():
    flames = ThrusterList(0)
    ships = create_ship_row(2)
    first = flames.attach(ships[0], heat=1)
    removed = flames.attach(ships[0])
    flames.attach_all(ships, heat=2)
    flames.attach(ships[0], heat=3)
    removed.remove()
    assert [thruster.heat for thruster in flames.thrusters_of(ships[0])] == [1, 2, 3]
    assert flames.thrusters_of(ships[0])[0] is first
    assert flames.thrusters_of(create_ship()) == []


def test_detached_sprite_has_no_thruster_until_it_rejoins_list():
    flames = ThrusterList(0)
    ships = create_ship_row(3)
    flames.attach_all(ships)
    ship = ships[1]
    thruster = flames.attach(ship)
    for _ in range(2):  # detach is idempotent
        flames.detach(ship)
        flames.update(DT)
        assert len(flames) == 2
        assert not thruster.alive
        assert flames.thrusters_of(ship) == []
    ship.kill()
    ships.append(create_ship())
    flames.update(DT)
    ships.append(ship)
    flames.update(DT)
    assert len(flames) == 4
    assert len(flames.thrusters_of(ship)) == 1


@parametrize_named(
    ("remove_group", "expected_count"),
    {
        "detach": (lambda flames, ships, group: flames.detach(ships), 1),
        "remove": (lambda flames, ships, group: group.remove(), 2),
        "clear": (lambda flames, ships, group: flames.clear(), 0),
    },
)
def test_removed_group_attaches_no_new_members(remove_group, expected_count):
    flames = ThrusterList(0)
    ships = create_ship_row(3)
    group = flames.attach_all(ships)
    flames.attach(ships[0])
    flames.add()
    for _ in range(2):  # removal is idempotent
        remove_group(flames, ships, group)
        ships.append(create_ship())
        flames.update(DT)
        assert len(flames) == expected_count
        assert not group.alive
    with pytest.raises(RemovedError, match="heat"):
        group.heat = 5


def test_group_holds_no_strong_reference_to_list_or_sprites():
    flames = ThrusterList(0)
    ships = create_ship_row(1)
    group = flames.attach_all(ships)
    list_reference = weakref.ref(ships)
    sprite_reference = weakref.ref(ships[0])
    flames.update(DT)
    ships.clear()
    del ships
    assert list_reference() is None
    assert sprite_reference() is None
    assert not group.alive
    assert len(flames) == 0
    flames.update(DT)


@parametrize_named(
    ("call", "error", "pattern"),
    {
        "python_list": (
            lambda flames, ships, group: flames.attach_all(list(ships)),
            ValueError,
            "sprites.*SpriteList",
        ),
        "misspelled_keyword": (
            lambda flames, ships, group: flames.attach_all(create_sprite_list(), heet=1),
            TypeError,
            "heet.*'heat'",
        ),
        "unknown_style": (
            lambda flames, ships, group: flames.attach_all(create_sprite_list(), style="iron"),
            ValueError,
            "style.*iron.*'ion'",
        ),
        "nan_member": (
            lambda flames, ships, group: flames.attach_all(
                create_sprite_list(create_ship(), create_ship(math.nan))
            ),
            ValueError,
            "position.*nan",
        ),
        "attach_list": (lambda flames, ships, group: flames.attach(ships), ValueError, "sprite.*attach_all"),
        "detach_none": (lambda flames, ships, group: flames.detach(None), ValueError, "sprite.*None"),
        "thrusters_of_list": (
            lambda flames, ships, group: flames.thrusters_of(ships),
            ValueError,
            "sprite.*SpriteList",
        ),
        "nan_heat": (lambda flames, ships, group: setattr(group, "heat", math.nan), ValueError, "heat.*nan"),
        "misspelled_attribute": (
            lambda flames, ships, group: setattr(group, "heet", 1),
            AttributeError,
            "heet",
        ),
        "per_member_attribute": (
            lambda flames, ships, group: group.position,
            AttributeError,
            "(?i)position.*(loop|iterat)",
        ),
    },
)
def test_group_api_rejects_invalid_input_and_keeps_state(call, error, pattern):
    flames = ThrusterList(0)
    ships = create_ship_row(2)
    group = flames.attach_all(ships, heat=7)
    with pytest.raises(error, match=pattern):
        call(flames, ships, group)
    flames.update(DT)
    assert len(flames) == 2
    assert [thruster.heat for thruster in group] == [7, 7]
    assert group.heat == 7


@pytest.mark.parametrize("name", styles.BY_NAME)
def test_style_argument_accepts_preset_name(name):
    flames = ThrusterList(0)
    ships = create_ship_row(1)
    assigned_later = flames.add()
    assigned_later.style = name
    thrusters = [
        assigned_later,
        flames.add(style=name),
        flames.attach(ships[0], style=name.upper()),
        *flames.add_many(heat=[1, 2], style=[name, name]),
        *flames.attach_all(ships, style=name),
    ]
    assert [thruster.style for thruster in thrusters] == [styles.BY_NAME[name]] * 6


def test_attach_all_accepts_basic_sprites():
    flames = ThrusterList(0)
    ships = create_sprite_list(arcade.BasicSprite(create_ship().texture, 2, 7, 8))
    (thruster,) = flames.attach_all(ships)
    move_sprite(ships[0], flames, (60, 0), 1)
    assert thruster.position == approx((67, 8), abs=0.1)
    assert thruster.velocity == approx((60, 0), abs=0.1)
    assert thruster.radius == approx(75, abs=0.1)
