import time

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from factsift.systems.kernels.links import count_links, index_links

N_ENTITIES, N_RELATIONS = 9, 3


def links_of(facts, n_entities):
    head, relation, tail = np.array(facts, np.int32).reshape(-1, 3).T
    kinds = np.append(2 * relation, 2 * relation + 1)
    return index_links(np.append(head, tail), np.append(tail, head), kinds, n_entities)


def plain_counts(pairs, facts):
    links = [link for h, r, t in facts for link in ((h, t, 2 * r), (t, h, 2 * r + 1))]
    counts = np.zeros((len(pairs), 2, 2, 2 * N_RELATIONS), np.float32)
    for row, pair in zip(counts, pairs, strict=True):
        for side, (own, partner) in enumerate((pair, pair[::-1])):
            neighbours = {other for owner, other, _ in links if owner == partner}
            for owner, other, kind in links:
                if owner == own and other != partner:
                    row[0, side, kind] += 1
                    row[1, side, kind] += other in neighbours
    return np.minimum(np.log1p(counts), 3)


entities = st.integers(0, N_ENTITIES - 1)
some_fact = st.tuples(entities, st.integers(0, N_RELATIONS - 1), entities).filter(lambda f: f[0] != f[2])


@settings(deadline=None, max_examples=200)
@given(st.integers(0, 60).flatmap(lambda n: st.lists(some_fact, min_size=n, max_size=n)))
def test_counts_are_those_of_plain_loops(facts):
    pairs = np.argwhere(np.ones((N_ENTITIES, N_ENTITIES))).repeat(2, 0).astype(np.int32)
    counts = count_links(pairs, links_of(facts, N_ENTITIES), 2 * N_RELATIONS, 3)
    np.testing.assert_allclose(counts, plain_counts(pairs.tolist(), facts), rtol=1e-6)


def test_a_hub_is_not_walked_for_each_of_its_pairs():
    n_facts = 100_000
    facts = np.zeros((n_facts, 3), np.int32)
    facts[:, 2] = np.arange(1, n_facts + 1)
    pairs, links = facts[:, ::2].copy(), links_of(facts, n_facts + 1)
    count_links(pairs[:1], links, 2, 20)
    start = time.process_time()
    counts = count_links(pairs, links, 2, 20)
    assert time.process_time() - start < 2  # a walk for each pair takes 20 s
    np.testing.assert_allclose(counts[:, 0, 0, 0], np.log(n_facts), rtol=1e-6)
    assert np.count_nonzero(counts) == n_facts
    assert len(links.totals) == n_facts + 1
