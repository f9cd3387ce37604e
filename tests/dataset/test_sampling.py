from dataclasses import replace

import numpy as np
import pytest

import factsift as fs
from factsift.core.tally import Tally
from factsift.dataset import sampling
from factsift.dataset.split import dev_mask

TOWNS = [f"Town{n}" for n in range(400)]


@pytest.fixture(scope="module")
def dataset():
    """800 pairs. Two labelled ones and their reverses have 100 sentences, and the others one."""
    texts = [f"Ada saw {town}." for town in TOWNS[2:]]
    texts += [f"Ada left {town} on day {day}." for town in TOWNS[:2] for day in range(100)]
    facts = [("Ada", "left", town) for town in (*TOWNS[:2], "Nowhere")]
    return fs.align(texts, facts, entities=[(name, name) for name in ("Ada", *TOWNS)])


def test_a_small_dataset_is_not_sampled(dataset):
    assert sampling.training_sample(dataset, Tally(), all_na=False, seed=0) is dataset
    assert sampling.dev_sample(dataset, held_out=False, seed=0) is dataset


def test_na_pairs_are_sampled_and_labels_verdicts_and_facts_stay(dataset, monkeypatch):
    monkeypatch.setattr(sampling, "NA_PAIRS", 80)
    monkeypatch.setattr("factsift.core.arrays.BLOCK", 64)
    judged, tally = replace(dataset, verdicts=np.array([[0, 1, 300, 0]], np.int32)), Tally()
    sample = sampling.training_sample(judged, tally, all_na=False, seed=0)
    assert (len(sample.labels), len(sample.locate(judged.verdicts[:, :3])), len(sample.facts)) == (2, 1, 3)
    assert 60 < len(sample.pairs) < 105
    assert tally.dropped == {"NA pairs that training did not sample": 800 - len(sample.pairs)}
    assert sampling.training_sample(judged, Tally(), all_na=True, seed=0) is judged


def test_giant_bags_are_cut_whatever_their_label(dataset, monkeypatch):
    monkeypatch.setattr(sampling, "MAX_ROWS", 130)
    sample = sampling.training_sample(dataset, tally := Tally(), all_na=True, seed=0)
    assert np.unique_counts(np.diff(sample.pairs.offsets)).counts.tolist() == [796, 4]
    assert tally.dropped == {"rows of large bags that training did not sample": 4 * (100 - 64)}
    texts = {sample.sentences.text[sentence] for sentence in sample.rows.sentence[:64]}
    assert len(texts) == 64
    assert all("Town0 " in text for text in texts)


def test_a_dev_sample_has_only_held_out_pairs(dataset, monkeypatch):
    n_held_out = dev_mask(dataset).sum()
    assert len(sampling.dev_sample(dataset, held_out=True, seed=0).pairs) == n_held_out
    monkeypatch.setattr(sampling, "MAX_ROWS", 30)
    sample = sampling.dev_sample(dataset, held_out=True, seed=0)
    assert dev_mask(sample).all()
    assert 5 < len(sample.pairs) < 0.7 * n_held_out
