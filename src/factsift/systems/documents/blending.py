"""One score from the two stages, weighted as the known facts rank best."""

from dataclasses import replace
from itertools import product

import numpy as np

from factsift.core.arrays import Array, joined_keys
from factsift.core.records import Dataset
from factsift.evaluation.known_facts import rank_known_facts
from factsift.systems.documents.chunks import find_keys
from factsift.systems.documents.scoring import TableScores
from factsift.systems.documents.stage import DocumentStage

SHARES, DISTANT_FACTORS = (0.0, 0.25, 0.5, 0.75, 1.0), (1.0, 0.5, 0.25, 0.1)
_JUDGED_SCORES = 4_000_000  # at most, from evenly spaced pairs
_RIVALS_FOR_EACH = 10  # known fact, by each stage. The rest would change the figure little, and take long


def blend(table: Array, sentences: Array, share: float) -> Array:
    """A pair that is in no window keeps its sentences' score."""
    return np.where(table < 0, sentences, abs(table) ** share * sentences ** (1 - share))


def discount(scores: Array, factor: float) -> Array:
    """The odds times `factor`."""
    return factor * scores / (1 - (1 - factor) * scores)


def choose_weights(
    stage: DocumentStage, dataset: Dataset, sentences: Array, found: TableScores
) -> DocumentStage:
    """The stage with the `share` and `distant_factor` that give the best AUC. `sentences` has no NA."""
    assert dataset.windows is not None
    stride = (sentences.size + found.distant.size) // _JUDGED_SCORES + 1
    table = np.concatenate([found.bags[::stride], found.best_distant()[::stride]])
    own = np.zeros_like(table)
    own[: len(sentences[::stride])] = sentences[::stride]
    keys = np.append(
        joined_keys(dataset.pairs.head[::stride], dataset.pairs.tail[::stride]),
        joined_keys(*dataset.windows.mentions.entity[found.mentions[found.starts[::stride]]].T),
    )
    order, facts, is_fact = np.argsort(keys), dataset.facts, np.zeros(table.shape, bool)
    located, places = find_keys(keys[order], joined_keys(facts[:, 0], facts[:, 2]))
    is_fact[order[places], facts[located, 1] - 1] = True
    if not is_fact.any():
        return stage
    n_best = min(_RIVALS_FOR_EACH * is_fact.sum(), table.size)
    is_judged = is_fact.copy()
    for scores in table, own:
        is_judged |= (scores > 0) & (scores >= np.partition(scores, -n_best, axis=None)[-n_best])
    is_distant = np.nonzero(is_judged)[0] >= len(sentences[::stride])
    table, own, hits = table[is_judged], own[is_judged], np.flatnonzero(is_fact[is_judged])
    known = np.column_stack([hits, np.zeros_like(hits)])

    def auc(weights: tuple[float, float]) -> float:
        scores = np.where(is_distant, discount(table, weights[1]), blend(table, own, weights[0]))
        return rank_known_facts(scores[:, None], known).auc

    share, factor = max(product(SHARES, DISTANT_FACTORS), key=auc)
    return replace(stage, share=share, distant_factor=factor)
