"""What each linear system has to do, on a toy task."""

import json
from dataclasses import replace

import numpy as np
import pytest
from safetensors.numpy import load, save

from factsift.core.arrays import take_parts
from factsift.core.errors import SettingsError, TrainingError
from factsift.systems.linear.examples import label_matrix
from factsift.systems.linear.systems import LinearScorer, sample_na_pairs, train_linear
from factsift.systems.settings import LINEAR_NAMES, LinearSettings
from factsift.systems.training.recipe import choose_recipe

PHRASES = {"born": "was born in", "works": "works for", "NA": "once saw"}
DEFAULTS = LinearSettings()


def toy_rows(prefix, relations, n_pairs):
    """Each pair has one sentence that states its relation, and every other pair one that does not."""
    for number in range(n_pairs):
        relation, head, tail = relations[number % len(relations)], f"{prefix}{number}", f"{prefix}x{number}"
        yield f"{head} {PHRASES[relation]} {tail} .", head, tail, relation
        if number % 2:
            yield f"{head} once saw {tail} again .", head, tail, relation


@pytest.fixture(scope="module")
def training(make_dataset):
    return make_dataset(*toy_rows("A", ["born", "works", "NA"], 60))


@pytest.fixture(scope="module")
def unseen(make_dataset):
    """Its words are numbered differently, and it lacks one relation."""
    return make_dataset(*toy_rows("B", ["NA", "works", "works"], 6))


@pytest.fixture(scope="module", params=LINEAR_NAMES)
def scorer(request, training):
    return train_linear(request.param, training, DEFAULTS, seed=0, threads=1)


def test_it_outputs_the_facts_of_unseen_pairs_and_nothing_else(scorer, training, unseen):
    assert scorer.relations == training.relations
    output = np.argwhere(scorer.score(unseen).pairs[:, 1:] > 0)
    facts = [(pair, unseen.relations[relation]) for pair, relation in unseen.labels]
    assert [(pair, scorer.relations[1 + column]) for pair, column in output] == facts


def test_it_labels_single_sentences(scorer, unseen):
    scores = scorer.score(unseen)
    stated = ["works" if "works" in unseen.sentences.text[index] else "NA" for index in unseen.rows.sentence]
    assert [scorer.relations[column] for column in scores.rows.argmax(axis=1)] == stated
    for table in (scores.pairs, scores.rows):
        assert table.dtype == np.float32
        assert 0 <= table.min() <= table.max() <= 1


def test_scores_depend_on_no_label_no_other_pair_and_no_order(scorer, unseen):
    pairs = np.array([5, 1])
    rows, offsets = take_parts(unseen.pairs.offsets, pairs[::-1])
    backwards = unseen.regroup(pairs, rows[::-1], offsets[-1] - offsets[::-1])
    unlabelled = replace(backwards, facts=unseen.facts[:0], relations=["NA"])
    assert np.array_equal(scorer.score(unlabelled).pairs, scorer.score(unseen).pairs[pairs])


def test_a_dataset_without_pairs_gets_no_scores(scorer, unseen):
    scores = scorer.score(unseen.select(np.arange(0)))
    assert scores.pairs.shape == scores.rows.shape == (0, 3)


def test_the_state_round_trip(scorer, unseen):
    description, arrays = scorer.state()
    assert description["features"]["families"] == ["conjunctions", "ngrams"]
    loaded = LinearScorer.from_state(json.loads(json.dumps(description)), load(save(arrays)))
    assert np.array_equal(loaded.score(unseen).pairs, scorer.score(unseen).pairs)


def test_the_same_seed_gives_the_same_model_on_more_threads(scorer, training):
    again = train_linear(scorer.system, training, DEFAULTS, seed=0, threads=2)
    assert save(again.state()[1]) == save(scorer.state()[1])


@pytest.mark.parametrize("name", LINEAR_NAMES)
def test_one_pair_is_enough_to_train(name, make_dataset):
    dataset = make_dataset(("Ada left Ulm", "Ada", "Ulm", "left"))
    assert train_linear(name, dataset, DEFAULTS, seed=0, threads=1).score(dataset).rows.argmax() == 1


def test_sampling_drops_only_na_pairs(training):
    sampled = sample_na_pairs(training, 0.25, np.random.default_rng(0))
    assert label_matrix(sampled).sum(axis=0).tolist() == [5, 20, 20]


def test_weights_that_are_not_finite_are_refused(training, monkeypatch):
    monkeypatch.setattr("factsift.systems.linear.mintz.train", lambda *_: {"weights": np.array([np.nan])})
    with pytest.raises(TrainingError, match="not finite"):
        train_linear("mintz", training, DEFAULTS, seed=0, threads=1)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("epochs", 0),
        ("parser", ""),
        ("lexical", "words"),
        ("min_feature_count", 0),
        ("na_share", 0),
        ("na_share", 1.5),
        ("prior_sigma", float("nan")),
        ("n_folds", 1),
        ("m_step_iterations", 0),
    ],
)
def test_a_setting_out_of_range_is_named(name, value):
    with pytest.raises(SettingsError, match=f"{name} cannot be"):
        choose_recipe("mintz", {name: value})
