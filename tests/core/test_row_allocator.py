"""Allocation, generations and deferred reuse of rows."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from thruster_gl.core.row_allocator import GenerationalTable, RowAllocator


def create_allocator():
    table = GenerationalTable()
    return table, RowAllocator(table)


def test_freed_row_is_reused_only_after_reclaim():
    table, allocator = create_allocator()
    allocator.allocate_rows(3)
    old_generation = table.generation[1]
    allocator.free_rows(1)
    assert allocator.allocate_row() == 3
    allocator.reclaim_rows()
    assert allocator.allocate_row() == 1
    assert table.generation[1] not in (0, old_generation)


def test_reclaim_drops_trailing_free_rows():
    table, allocator = create_allocator()
    allocator.free_rows(allocator.allocate_rows(100)[2:])
    assert allocator.pending_free_count == 98
    allocator.reclaim_rows()
    assert table.row_count == 2
    assert allocator.pending_free_count == 0


@given(st.lists(st.tuples(st.sampled_from(["one", "many", "free", "reclaim"]), st.integers(0, 20))))
def test_allocator_matches_dict_model(operations):
    table, allocator = create_allocator()
    generations = {}
    for operation, number in operations:
        if operation in ("one", "many"):
            rows = (
                [allocator.allocate_row()] if operation == "one" else allocator.allocate_rows(number).tolist()
            )
            assert len(set(rows) - generations.keys()) == len(rows)
            generations |= dict.fromkeys(rows, allocator.last_generation)
        elif operation == "free":
            rows = list(generations)[number % 3 :: 3]
            allocator.free_rows(np.array(rows, np.intp))
            generations = {row: generation for row, generation in generations.items() if row not in rows}
        else:
            allocator.reclaim_rows()
        assert allocator.live_count == len(generations)
        assert {row: table.generation[row] for row in np.flatnonzero(table.generation)} == generations
        assert generations.keys() <= set(allocator.get_rows_to_process())
