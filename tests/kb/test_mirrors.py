import numpy as np
import pytest

from factsift.kb.relations import inverse_relations, mirror_facts


def facts_of(relation, inverse, *, n_both, n_forward=0, n_backward=0):
    forward = [(head, relation, head + 100) for head in range(n_both + n_forward)]
    backward = [(head + 100, inverse, head) for head in [*range(n_both), *range(50, 50 + n_backward)]]
    return np.array(forward + backward, np.int32).reshape(-1, 3)


def test_a_symmetric_relation():
    assert mirror_facts(facts_of(1, 1, n_both=3, n_forward=1)).tolist() == [[103, 1, 3]]


def test_inverse_relations_mirror_both_ways():
    facts = facts_of(1, 2, n_both=3, n_forward=1, n_backward=1)
    assert mirror_facts(facts).tolist() == [[50, 1, 150], [103, 2, 3]]


@pytest.mark.parametrize(
    ("inverse", "n_both", "n_forward", "n_backward", "n_mirrors"),
    [
        (2, 0, 0, 0, 0),
        (1, 2, 1, 0, 0),
        (2, 2, 1, 0, 0),
        (2, 3, 3, 20, 3),
        (2, 3, 4, 4, 8),
        (2, 3, 6, 6, 0),
        (1, 3, 12, 0, 12),
        (2, 3, 6, 9, 0),
    ],
)
def test_support_and_shares(inverse, n_both, n_forward, n_backward, n_mirrors):
    facts = facts_of(1, inverse, n_both=n_both, n_forward=n_forward, n_backward=n_backward)
    assert mirror_facts(facts).shape == (n_mirrors, 3)


@pytest.mark.parametrize("n_other_towns", [6, 10, 20, 35])
def test_a_special_case_is_not_implied(n_other_towns):
    contains, capital_of = 1, 2
    facts = facts_of(contains, capital_of, n_both=10, n_forward=n_other_towns, n_backward=1)
    assert inverse_relations(facts).tolist() == [[capital_of, contains]]
    assert mirror_facts(facts).tolist() == [[50, contains, 150]]


@pytest.mark.parametrize("seed", range(5))
def test_a_half_filled_knowledge_base(seed):
    pairs = [(n, n + 1000) for n in range(300)]
    whole = [fact for a, b in pairs for fact in ((a, 1, b), (b, 2, a), (a, 3, b + 1), (b + 1, 3, a))]
    facts = np.array(whole)[np.random.default_rng(seed).random(len(whole)) < 0.5]
    assert inverse_relations(facts).tolist() == [[1, 2], [2, 1], [3, 3]]
