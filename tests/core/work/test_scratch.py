import numpy as np
import pytest

from factsift.core.work.fingerprints import fingerprint, text_key
from factsift.core.work.result_cache import ResultCache
from factsift.core.work.scratch import Scratch
from factsift.core.work.sorting import first_occurrences, sorted_places


@pytest.fixture(autouse=True)
def small_memory(monkeypatch):
    monkeypatch.setattr("factsift.core.arrays.BLOCK", 100)
    monkeypatch.setattr("factsift.core.work.scratch.IN_MEMORY", 500)


def test_a_large_array_moves_to_a_file_with_no_name(tmp_path):
    spool = Scratch(tmp_path).spool(np.int32, 2)
    for start in range(0, 600, 200):
        spool.add(np.arange(start, start + 200).reshape(-1, 2))
    array = spool.finish()
    assert isinstance(array.base, np.memmap)
    assert array.ravel().tolist() == list(range(600))
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(("n_keys", "n_distinct"), [(0, 1), (1, 1), (1_000, 1), (2_000, 700), (2_000, 2**63)])
def test_sorting_in_ranges_is_a_stable_sort(n_keys, n_distinct):
    keys = np.random.default_rng(1).integers(n_distinct, size=n_keys, dtype=np.uint64)
    ranges = [places.tolist() for _, places in sorted_places(keys, Scratch())]
    assert [place for places in ranges for place in places] == np.argsort(keys, kind="stable").tolist()
    assert n_distinct == 1 or max(map(len, ranges)) < 200
    firsts = np.flatnonzero(first_occurrences(keys, Scratch()))
    assert firsts.tolist() == sorted(np.unique(keys, return_index=True)[1])


def test_fingerprints_tell_apart_what_differs():
    four = np.arange(4)
    things = [("ab", "c"), ("a", "bc"), (("a",), "bc"), (four,), (four.reshape(2, 2),), (four + 1,), (None,)]
    assert len({fingerprint(*parts) for parts in things}) == len(things)
    assert text_key("") == 0x0D4B6B5EEEA339DA


@pytest.mark.parametrize("kept", [0, 4, -1])
def test_a_result_that_was_cut_off_is_not_used(tmp_path, kept):
    cache = ResultCache(tmp_path)
    cache.put("key", b"result")
    assert cache.get("key") == b"result"
    cache.place("key").write_bytes(cache.place("key").read_bytes()[:kept])
    assert cache.get("key") is None
