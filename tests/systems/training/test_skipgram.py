import random

import numpy as np
import pytest

from factsift.dataset.opening import open_data
from factsift.systems.kernels.simd import LANES
from factsift.systems.kernels.skipgram import skipgram_steps
from factsift.systems.training import skipgram
from factsift.systems.training.skipgram import draw_windows, keep_chances, noise_table, train_skipgram

TOPICS = [[f"{topic}{letter}" for letter in "abcdefghijklmnopqrst"] for topic in ("sea", "law", "art")]


@pytest.fixture
def dataset(record):
    draw = random.Random(0)
    lines = (" ".join(draw.choices(TOPICS[number % 3], k=12)) for number in range(300))
    return open_data([record(f"{{h}} {line} {{t}}") for line in lines])


def plain_steps(vectors, outputs, tokens, windows, noise, rates):
    draws = iter(noise)
    for place, token in enumerate(tokens):
        for neighbour in (tokens[i] for i in range(*windows[place]) if i != place):
            vector = vectors[neighbour].copy()
            for word, label in [(token, 1), *((word, 0) for word in next(draws) if word != token)]:
                size = rates[place] * (label - 1 / (1 + np.exp(-vector @ outputs[word])))
                vectors[neighbour] += size * outputs[word]
                outputs[word] += size * vector


def test_the_kernel_takes_the_steps_of_plain_code():
    rng = np.random.default_rng(0)
    tables = rng.normal(0, 0.3, (2, 7, 2 * LANES)).astype(np.float32)
    windows = draw_windows(np.array([0, 1, 1, 12, 30]), rng)
    noise = rng.integers(7, size=(np.diff(windows).sum() - 30, 5), dtype=np.int32)
    text = rng.integers(7, size=30, dtype=np.int32), windows, noise, np.linspace(0.1, 0.01, 30)
    expected = tables.astype(np.float64)
    plain_steps(*expected, *text)
    skipgram_steps(*tables, *text)
    np.testing.assert_allclose(tables, expected, atol=1e-5)


def test_windows_reach_one_to_five_words_and_stay_in_the_sentence():
    windows = draw_windows(np.array([0, 1, 3, 203]), np.random.default_rng(0))
    assert windows[:3].tolist() == [[0, 1], [1, 3], [1, 3]]
    assert (windows[3:].min(), windows.max()) == (3, 203)
    assert set(np.diff(windows[10:190]).ravel()) == {3, 5, 7, 9, 11}


def test_frequent_words_are_thinned_out_and_drawn_less_than_their_share():
    assert keep_chances(np.array([899, 100, 1]))[1:] == pytest.approx([0.11, 1])
    assert np.bincount(noise_table(np.array([81, 16, 1]))).tolist() == [144, 43, 5]  # 27 : 8 : 1


def test_words_of_one_topic_are_nearest_neighbours(dataset):
    vectors = train_skipgram(dataset, 20, min_count=2, joined=True, seed=0)
    assert (vectors.words[:2], vectors.table.shape) == (["ada_quill", "lowmere"], (62, 20))
    table = vectors.table[[vectors.words.index(word) for topic in TOPICS for word in topic]]
    table /= np.linalg.norm(table, axis=1, keepdims=True)
    nearest = (table @ table.T - np.eye(60)).argmax(1)
    assert (nearest // 20).tolist() == (np.arange(60) // 20).tolist()


def test_the_seed_fixes_the_vectors(dataset):
    first, again, other = (train_skipgram(dataset, 20, 2, True, seed).table for seed in (0, 0, 1))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


def test_the_rate_falls_over_all_blocks_and_passes(dataset, monkeypatch):
    rates = []
    monkeypatch.setattr(skipgram, "_BLOCK_TOKENS", 1000)
    monkeypatch.setattr(skipgram, "skipgram_steps", lambda *arguments: rates.append(arguments[-1]))
    train_skipgram(dataset, 20, 2, True, 0)
    assert len(rates) == 50 * 5
    joined = np.concatenate(rates)
    assert (np.diff(joined) < 0).all()
    assert joined[[0, -1]] == pytest.approx([0.025, 0.0001], abs=1e-5)


@pytest.mark.parametrize(("min_count", "words"), [(2, ["so"]), (9, [])])
def test_rare_words_get_no_vector(record, min_count, words):
    vectors = train_skipgram(open_data([record("{h} so so {t}")]), 4, min_count, True, 0)
    assert (vectors.words, vectors.table.shape) == (words, (len(words), 4))
