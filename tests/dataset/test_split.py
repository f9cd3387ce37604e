from types import SimpleNamespace

import numpy as np

from factsift.dataset.split import dev_mask, folds_of, pair_keys


def pairs_of(ids, head, tail):
    return SimpleNamespace(entities=SimpleNamespace(ids=ids), pairs=SimpleNamespace(head=head, tail=tail))


def test_the_stored_rule_never_changes():
    dataset = pairs_of(["e1", "Zoë", "杭州"], [0, 1], [1, 2])
    assert pair_keys(dataset).tolist() == [811380683160605724, 4093540981714255495]
    assert folds_of(dataset, 5).tolist() == [3, 4]


def test_a_key_depends_on_the_two_ids_alone():
    assert pair_keys(pairs_of(["a", "b"], [0], [1])) == pair_keys(pairs_of(["b", "c", "a"], [0], [2]))


def test_dev_takes_its_share_of_every_fold():
    dataset = pairs_of([f"e{number}" for number in range(300)], *np.triu_indices(300, 1))
    folds, dev = folds_of(dataset, 10), dev_mask(dataset)
    assert np.allclose(np.bincount(folds) / len(folds), 0.1, atol=0.01)
    assert np.allclose(np.bincount(folds, dev) / np.bincount(folds), 0.1, atol=0.02)
