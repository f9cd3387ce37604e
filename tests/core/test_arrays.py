import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from factsift.core.arrays import (
    distinct,
    distinct_rows,
    longest_first,
    offsets_of,
    ranges,
    runs_of,
    sample_parts,
)


def test_runs_hold_whole_parts():
    assert list(runs_of(offsets_of([1, 1, 1, 1, 9, 1]), 4)) == [slice(0, 4), slice(4, 5), slice(5, 6)]
    assert list(runs_of(offsets_of([]), 4)) == []


def test_ranges_by_hand():
    items, offsets = ranges(np.array([7, 0, 2]), np.array([2, 0, 3]))
    assert (items.tolist(), offsets.tolist()) == ([7, 8, 2, 3, 4], [0, 2, 2, 5])


def test_only_a_part_above_the_limit_is_sampled():
    items, offsets = sample_parts(offsets_of([2, 50, 3]), np.array([2, 1]), 3, np.random.default_rng(0))
    assert (items[:3].tolist(), offsets.tolist()) == ([52, 53, 54], [0, 3, 6])
    assert 2 <= items[3] < items[4] < items[5] < 52


def test_groups_are_padded_to_their_longest():
    assert [group.tolist() for group in longest_first(np.array([2, 9, 3, 3, 0]), 6)] == [[1], [2, 3], [0, 4]]


@settings(max_examples=30, derandomize=True, database=None)
@given(st.lists(st.tuples(st.integers(-2, 2), st.integers(0, 2))))
def test_distinct_is_numpys_unique(rows):
    table = np.array(rows, np.int32).reshape(-1, 2)
    assert distinct(table).tolist() == np.unique(table).tolist()
    assert distinct_rows(table).tolist() == np.unique(table, axis=0).tolist()
