"""`Fleet` and its handles: attributes, input validation, limits, memory and random operation sequences."""

import copy
import math
import operator

import numpy as np
import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, precondition, rule, run_state_machine_as_test
from pytest import approx

from tests.helpers.fleets import replace_style
from tests.helpers.memory import get_current_bytes, get_peak_bytes, trace_memory
from tests.helpers.parameters import parametrize_named
from tests.helpers.stepping import DT, simulate_seconds
from tests.helpers.subprocesses import run_python
from thruster_gl import Fleet, limits, styles, trails
from thruster_gl.arcade import ThrusterList

DEFAULT_VALUES = {
    "position": (0, 0),
    "heading": 0,
    "velocity": (0, 0),
    "radius": 16,
    "shield_radius": 48,
    "heat": 0,
    "ideal_heat": 60,
    "rarity": "common",
    "color": None,
    "thrusting": True,
    "throttle": 1,
    "style": styles.CLASSIC,
    "trail": None,
}
NONDEFAULT_VALUES = {
    "position": (1e7 + 0.1, 2),
    "heading": 9.5,
    "velocity": (3, 4),
    "radius": 5,
    "shield_radius": 70,
    "heat": 120,
    "ideal_heat": 33,
    "rarity": "epic",
    "color": (1, 2, 3),
    "thrusting": False,
    "throttle": 1.5,
    "phase": 0.25,
    "style": styles.ION,
    "trail": trails.SMOKE,
}


def read_attributes(thruster, names=NONDEFAULT_VALUES):
    return {name: getattr(thruster, name) for name in names}


def test_fleet_imports_no_graphics_library():
    program = "import sys, thruster_gl; thruster_gl.Fleet().add(); print(*sys.modules)"
    modules = set(run_python("-c", program).stdout.split())
    assert "numpy" in modules
    assert not {"arcade", "pyglet", "moderngl", "PIL"} & modules


def test_add_uses_documented_defaults():
    assert read_attributes(Fleet(0).add(), DEFAULT_VALUES) == DEFAULT_VALUES


def test_add_keywords_are_readable_and_writable_attributes():
    fleet = Fleet(0)
    thruster = fleet.add()
    for name, value in NONDEFAULT_VALUES.items():
        setattr(thruster, name, value)
    assert read_attributes(thruster) == NONDEFAULT_VALUES
    assert read_attributes(fleet.add(**NONDEFAULT_VALUES)) == NONDEFAULT_VALUES


def test_shield_radius_follows_radius_unless_explicit():
    thruster = Fleet(0).add()
    thruster.radius = 10
    assert thruster.shield_radius == 30
    thruster.shield_radius = 70
    thruster.radius = 5
    assert thruster.shield_radius == 70
    thruster.shield_radius = None
    assert thruster.shield_radius == 15


@pytest.mark.parametrize("count", [0, 1, 2, 3, 100])
def test_group_accepts_broadcast_or_per_thruster_values(count):
    fleet = Fleet(0)
    broadcast_group = fleet.add_many(position=np.zeros((count, 2)))
    elementwise_group = fleet.add_many(position=np.zeros((count, 2)))
    for name, value in NONDEFAULT_VALUES.items():
        setattr(broadcast_group, name, value)
        setattr(elementwise_group, name, [value] * count)
        setattr(elementwise_group, name, getattr(elementwise_group, name))
    assert [read_attributes(thruster) for thruster in broadcast_group] == [NONDEFAULT_VALUES] * count
    assert [read_attributes(thruster) for thruster in elementwise_group] == [NONDEFAULT_VALUES] * count
    assert len(fleet) == 2 * count
    assert broadcast_group.position.shape == (count, 2)
    assert broadcast_group.heat.shape == (count,)


def test_add_many_copies_its_input():
    positions = np.zeros((4, 2))
    group = Fleet(0).add_many(position=positions)
    positions += 99
    assert not group.position.any()


def test_augmented_assignment_writes_through_groups_slices_and_elements():
    group = Fleet(0).add_many(position=np.zeros((4, 2)))
    group.position += (1, 2)
    group[3].position += (1, 2)
    group[:2].heat += 5
    assert group.position.tolist() == [[1, 2]] * 3 + [[2, 4]]
    assert group.heat.tolist() == [5, 5, 0, 0]


def increment_each_row(group):
    for row in group.position:
        row += 1


def increment_column(group):
    group.position[:, 0] += 1


@parametrize_named(
    "write",
    {
        "item": lambda group: operator.setitem(group.heat, 3, 5),
        "iterated_row": increment_each_row,
        "column": increment_column,
        "nested_item": lambda group: operator.setitem(group.position[0], 0, 1),
        "color_item": lambda group: operator.setitem(group.color, 0, 1),
        "add_at": lambda group: np.add.at(group.heat, [3], 5),
        "maximum_at_column": lambda group: np.maximum.at(group.position[:, 0], [3], 5),
        "clip_out": lambda group: np.clip(group.heat, 0, 1, out=group.heat),
        "put": lambda group: np.put(group.heat, 3, 5),
        "putmask": lambda group: np.putmask(group.heat, group.thrusting, 5),
        "copyto": lambda group: np.copyto(group.heat, 5),
        "fill": lambda group: group.heat.fill(5),
        "flat_item": lambda group: operator.setitem(group.heat.flat, 3, 5),
    },
)
def test_group_array_rejects_in_place_write(write):
    """The array is a copy, so a write that succeeded would be lost silently."""
    group = Fleet(0).add_many(position=(1, 2), heat=[5, 5, 0, 0])
    with pytest.raises((ValueError, TypeError)):
        write(group)
    assert group.heat.tolist() == [5, 5, 0, 0]
    assert group.position.tolist() == [[1, 2]] * 4


def test_group_array_works_as_arithmetic_operand():
    group = Fleet(0).add_many(heat=[10, 20, 30], thrusting=[True, False, True])
    heat = group.heat.copy()
    np.add.at(heat, [0, 0], group.heat[1:])
    np.add(heat, group.heat, out=heat, where=group.thrusting)
    group.heat = heat
    assert group.heat.tolist() == [70, 20, 60]
    assert type(group.heat * 2) is np.ndarray
    assert group.heat.sum() == 150


@pytest.mark.parametrize(
    ("name", "value", "value_pattern"),
    [
        ("position", (math.nan, 0), "nan"),
        ("position", (1, 2, 3), "3"),
        ("velocity", (0, math.inf), "inf"),
        ("heading", "north", "north"),
        ("radius", -1, "-1"),
        ("shield_radius", -2.5, "-2.5"),
        ("heat", math.nan, "nan"),
        ("heat", None, "None"),
        ("ideal_heat", math.inf, "inf"),
        ("throttle", math.nan, "nan"),
        ("color", (0, 0, 256), "256"),
        ("rarity", (1, 2), "2"),
        ("thrusting", "no", "no"),
        ("phase", math.nan, "nan"),
        ("style", "iron", "iron"),
        ("trail", "smog", "smog"),
    ],
    ids=str,
)
def test_invalid_attribute_value_raises_and_keeps_state(name, value, value_pattern):
    fleet = Fleet(1)
    thruster = fleet.add(**NONDEFAULT_VALUES)
    group = fleet.add_many(position=np.zeros((2, 2)))
    attributes_before = [read_attributes(handle) for handle in (thruster, *group)]
    valid_then_invalid = [NONDEFAULT_VALUES[name], value]
    for call in (
        lambda: fleet.add(**{name: value}),
        lambda: fleet.add_many(**{"position": np.zeros((2, 2)), name: valid_then_invalid}),
        lambda: setattr(thruster, name, value),
        lambda: setattr(group, name, valid_then_invalid),
    ):
        with pytest.raises(ValueError, match=f"{name}.*{value_pattern}"):
            call()
    assert [read_attributes(handle) for handle in (thruster, *group)] == attributes_before
    assert len(fleet) == 3

    # The failed calls consumed no random numbers.
    control_fleet = Fleet(1)
    control_fleet.add(**NONDEFAULT_VALUES)
    control_fleet.add_many(position=np.zeros((2, 2)))
    assert fleet.add().phase == control_fleet.add().phase


@parametrize_named(
    ("call", "error", "pattern"),
    {
        "heat_shape": (lambda fleet, group: setattr(group, "heat", np.zeros(4)), ValueError, r"heat.*\(4,\)"),
        "position_shape": (
            lambda fleet, group: setattr(group, "position", np.zeros((3, 3))),
            ValueError,
            "position",
        ),
        "group_typo": (lambda fleet, group: setattr(group, "heet", 1), AttributeError, "heet"),
        "thruster_typo": (lambda fleet, group: setattr(group[0], "thrust", 1), AttributeError, "thrust"),
        "fleet_typo": (
            lambda fleet, group: setattr(fleet, "flicker_scal", 0),
            AttributeError,
            "flicker_scal",
        ),
        "keyword_typo": (
            lambda fleet, group: fleet.add_many(np.zeros((3, 2)), heet=1),
            TypeError,
            "heet.*'heat'",
        ),
        "negative_dt": (lambda fleet, group: fleet.update(-0.1), ValueError, "dt.*-0.1"),
        "nan_wall_dt": (lambda fleet, group: fleet.update(0.1, np.nan), ValueError, "wall_dt.*nan"),
        "zero_unit": (lambda fleet, group: setattr(fleet, "unit", 0), ValueError, "unit.*0"),
        "negative_seed": (lambda fleet, group: Fleet(seed=-1), ValueError, "seed.*-1"),
    },
)
def test_invalid_call_raises_and_keeps_state(call, error, pattern):
    fleet = Fleet(0)
    group = fleet.add_many(position=np.ones((3, 2)))
    with pytest.raises(error, match=pattern):
        call(fleet, group)
    assert len(fleet) == 3
    assert fleet.time == 0
    assert (group.position == 1).all()


@pytest.mark.parametrize("method", ["remove", "clear"])
def test_removed_handle_raises_after_row_reuse(method):
    fleet = Fleet(0)
    handles = [fleet.add(), fleet.add_many(position=np.zeros((70, 2)))]
    if method == "clear":
        fleet.clear()
    else:
        for handle in handles:
            handle.remove()
    simulate_seconds(fleet, 1)
    new_group = fleet.add_many(position=np.zeros((80, 2)), heat=7)
    for handle in handles:
        handle.remove()
        assert not handle.alive
        with pytest.raises(ValueError, match=r"heat.*removed"):
            handle.heat = 1
        with pytest.raises(ValueError, match="removed"):
            _ = handle.position
    assert len(fleet) == 80
    assert (new_group.heat == 7).all()


def test_deep_copy_simulates_identically(moderngl_renderer):
    fleet = Fleet(1)
    thruster = fleet.add(style=styles.ROCKET)
    simulate_seconds(fleet, 0.5)
    copied_fleet, copied_thruster = copy.deepcopy((fleet, thruster))
    thruster.heat = 80
    copied_thruster.heat = 80
    copied_image = moderngl_renderer.render_image(simulate_seconds(copied_fleet, 0.1))
    assert np.array_equal(copied_image, moderngl_renderer.render_image(simulate_seconds(fleet, 0.1)))


def test_limit_error_names_exceeded_limit():
    fleet = Fleet(0)
    with pytest.raises(ValueError, match="MAX_THRUSTERS"):
        fleet.add_many(position=np.broadcast_to(0.0, (10**10, 2)))
    with pytest.raises(ValueError, match="MAX_SPARKS"):
        fleet.add_many(position=np.zeros((5001, 2)), style=replace_style(max_sparks=10_000))
    with pytest.raises(ValueError, match=r"max_sparks.*10,?000"):
        replace_style(max_sparks=limits.MAX_SPARKS_PER_THRUSTER + 1)
    assert len(fleet) == 0


def test_style_limit_counts_only_styles_in_use():
    fleet = Fleet(0)
    *allowed_styles, extra_style = (
        replace_style(reach=index / 1000) for index in range(limits.MAX_STYLES + 1)
    )
    group = fleet.add_many(style=allowed_styles)
    with pytest.raises(ValueError, match="MAX_STYLES"):
        fleet.add(style=extra_style)
    group[0].remove()
    assert fleet.add(style=extra_style).style == extra_style


@pytest.mark.slow
def test_memory_is_under_4_kb_per_thruster_and_constant_under_churn():
    with trace_memory():
        fleet = Fleet(0)
        groups = [fleet.add_many(position=np.zeros((100, 2))) for _ in range(50)]
        bytes_after_round = []
        for _ in range(3):
            for _ in range(100):
                groups.pop(0).remove()
                groups.append(fleet.add_many(position=np.zeros((100, 2))))
                fleet.update(DT)
            bytes_after_round.append(get_current_bytes())
        peak_bytes = get_peak_bytes()
    assert bytes_after_round[2] == approx(bytes_after_round[1], rel=0.01)
    assert peak_bytes < 4000 * len(fleet)


def scale_position(position, scale):
    return position[0] * scale, position[1] * scale


VISIBLE_POSITIONS = st.tuples(st.floats(-100, 100), st.floats(-100, 100))
ATTRIBUTE_STRATEGIES = {
    "position": st.builds(scale_position, VISIBLE_POSITIONS, st.sampled_from([1, 1, 1, 1e7])),
    "heading": st.floats(-9, 9),
    "radius": st.sampled_from([20, 10, 1e-9, 0]),
    "heat": st.sampled_from([0, 40, 100, -50, 1e300]),
    "ideal_heat": st.sampled_from([60, 0, 100]),
    "thrusting": st.sampled_from([True, True, True, False]),
    "throttle": st.sampled_from([1, 2, 1e-300, 0]),
    "phase": st.floats(0, 1),
    "color": st.sampled_from([None, (0, 0, 0), (9, 200, 9)]),
    "style": st.sampled_from(
        [
            replace_style(preset, spool_up=0, spool_down=0, max_sparks=max_sparks)
            for preset in styles.BY_NAME.values()
            for max_sparks in (30, 3, 0)
        ]
    ),
}


class FleetStateMachine(RuleBasedStateMachine):
    """Checks a fleet against a dict of expected attributes per handle, under any order of operations."""

    indices = st.integers(0, 99)
    attributes = st.fixed_dictionaries(ATTRIBUTE_STRATEGIES)

    def __init__(self, renderer):
        super().__init__()
        self.renderer = renderer
        self.fleet = ThrusterList(0)
        self.expected_attributes = {}
        self.removed_thrusters = []

    def get_thruster(self, index):
        return list(self.expected_attributes)[index % len(self.expected_attributes)]

    @rule(attributes=attributes)
    def add_thruster(self, attributes):
        self.expected_attributes[self.fleet.add(**attributes)] = dict(attributes)

    @rule(attributes=attributes, count=st.integers(1, 12))
    def add_group(self, attributes, count):
        """Space the flames apart. Stacked flames would add up their rounding errors in the same pixel."""
        x, y = attributes["position"]
        positions = [(x + 7 * index, y) for index in range(count)]
        group = self.fleet.add_many(**attributes | {"position": positions})
        for thruster, position in zip(group, positions, strict=True):
            self.expected_attributes[thruster] = attributes | {"position": position}

    @precondition(lambda self: self.expected_attributes)
    @rule(first_index=indices, attributes=attributes)
    def set_attributes(self, first_index, attributes):
        """Write each attribute to a different thruster, so that one write cannot hide a fault in another."""
        for index, (name, value) in enumerate(attributes.items(), first_index):
            thruster = self.get_thruster(index)
            setattr(thruster, name, value)
            self.expected_attributes[thruster][name] = value

    @precondition(lambda self: self.expected_attributes)
    @rule(index=indices)
    def remove_thruster(self, index):
        thruster = self.get_thruster(index)
        thruster.remove()
        del self.expected_attributes[thruster]
        self.removed_thrusters.append(thruster)

    @rule(dt=st.sampled_from([DT, 0, 1e-12, 0.2, 60]), wall_dt=st.sampled_from([None, 0, DT]))
    def update_fleet(self, dt, wall_dt):
        self.fleet.update(dt, wall_dt)
        assert np.isfinite(self.fleet.sparks.position).all()
        assert np.isfinite(self.fleet.sparks.velocity).all()

    @rule()
    def draw_fleet(self):
        self.renderer.render_image(self.fleet)

    def teardown(self):
        """Check every handle, then compare the image with that of a new fleet with the same attributes."""
        assert len(self.fleet) == len(self.expected_attributes)
        assert not any(thruster.alive for thruster in self.removed_thrusters)
        new_fleet = ThrusterList(0)
        new_fleet.update(self.fleet.time)
        for thruster, attributes in self.expected_attributes.items():
            assert read_attributes(thruster, attributes) == attributes
            new_fleet.add(**attributes)
        self.fleet.reset()
        actual = self.renderer.render_image(self.fleet)
        assert np.abs(actual.astype(int) - self.renderer.render_image(new_fleet)).max() <= 1


@pytest.mark.slow
def test_fleet_matches_model_under_random_operations(renderer):
    run_state_machine_as_test(
        lambda: FleetStateMachine(renderer), settings=settings(max_examples=30, stateful_step_count=50)
    )


def test_burst_renders_after_removal_of_empty_group(moderngl_renderer):
    fleet = Fleet(0)
    fleet.add_many(np.zeros((0, 2))).remove()
    fleet.burst((0, 0))
    assert moderngl_renderer.render_image(fleet)[..., :3].any()
