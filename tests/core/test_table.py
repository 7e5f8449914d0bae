"""Column storage, batches and the dirty set."""

import copy

import numpy as np
import pytest

from thruster_gl.core.table import (
    ARRAY_OPS,
    MAX_SCALAR_ROWS,
    SCALAR_OPS,
    DirtySet,
    Table,
    column,
    find_rows,
    get_trimmed_length,
)


class PointTable(Table):
    weight = column(np.float64)
    position = column(np.complex64, "vertex")
    color = column(np.uint32, "vertex")


def create_table(row_count):
    table = PointTable()
    table.resize(row_count)
    table.weight[:row_count] = np.arange(row_count)
    table.position[:row_count] = np.arange(row_count) * 1j
    return table


def test_record_interleaves_columns():
    table = create_table(2)
    table.color[1] = 7
    assert PointTable.dtypes["vertex"].names == ("position", "color")
    assert bytes(table.byte_views["vertex"][12:24]) == np.float32([0, 1]).tobytes() + np.uint32(7).tobytes()


def test_resize_preserves_values_and_scalar_view():
    table = create_table(3)
    scalar_view = table.scalar_view
    table.resize(1000)
    scalar_view.weight[999] = 5.0
    assert table.weight[[2, 3, 999]].tolist() == [2, 0, 5]


def test_scalar_view_returns_python_numbers():
    view = create_table(3).scalar_view
    assert [type(view.weight[2]), type(view.position[2]), type(view.color[2])] == [float, complex, int]


def test_allocate_rows_reuses_free_rows_first():
    table = create_table(5)
    assert table.allocate_rows(np.array([1, 3]), 1).tolist() == [1]
    assert table.allocate_rows(np.array([3]), 3).tolist() == [3, 5, 6]
    assert table.row_count == 7


def test_compact_rows_moves_every_column():
    table = create_table(6)
    table.compact_rows(np.array([1, 4]))
    assert table.row_count == 2
    assert table.weight[:2].tolist() == [1, 4]
    assert table.position[:2].tolist() == [1j, 4j]


def test_shrink_capacity_frees_only_mostly_unused_storage():
    table = create_table(10_000)
    assert not table.shrink_capacity()
    table.resize(3)
    assert table.shrink_capacity()
    assert table.capacity < 100
    assert table.weight[:3].tolist() == [0, 1, 2]


def test_deepcopy_has_independent_views():
    original = create_table(3)
    duplicate = copy.deepcopy(original)
    duplicate.scalar_view.position[1] = 9
    assert duplicate.storage["vertex"]["position"][1] == 9
    assert original.position[1] == 1j


@pytest.mark.parametrize(
    ("row_count", "work_per_row", "expected_ops"),
    [(MAX_SCALAR_ROWS, 1, SCALAR_OPS), (MAX_SCALAR_ROWS + 1, 1, ARRAY_OPS), (1, 100, ARRAY_OPS)],
)
def test_iter_batches_visits_each_row_once(row_count, work_per_row, expected_ops):
    table = create_table(row_count)
    for view, index, ops in table.iter_batches(range(row_count), work_per_row):
        assert ops is expected_ops
        view.color[index] += 1
    assert table.color[:row_count].tolist() == [1] * row_count


def test_find_rows_returns_range_when_dense():
    mask = np.arange(40) % 4 != 0
    assert list(find_rows(mask)) == np.flatnonzero(mask).tolist()
    assert find_rows(mask, dense_fraction=0.5) == range(40)


@pytest.mark.parametrize(("mask", "expected"), [([], 0), ([0, 0], 0), ([0, 1, 0], 2), ([1, 0, 1], 3)])
def test_get_trimmed_length_ignores_trailing_false(mask, expected):
    assert get_trimmed_length(np.array(mask, bool)) == expected


def test_dirty_set_returns_sparse_rows_sorted():
    dirty_rows = DirtySet()
    dirty_rows.mark_rows(9)
    dirty_rows.mark_rows(slice(2, 4))
    assert dirty_rows.pop_rows(range(100)) == [2, 3, 9]
    assert not dirty_rows


@pytest.mark.parametrize("row_count", [50, 300])
def test_dirty_set_returns_all_rows_when_dense(row_count):
    dirty_rows = DirtySet()
    dirty_rows.mark_rows(np.arange(row_count))
    assert dirty_rows.pop_rows(range(2 * row_count)) == range(2 * row_count)
