"""What a network attends to for one pair: words, sentences, relations and bags."""

from dataclasses import dataclass

import numpy as np
import torch

from factsift.errors import InputError, unknown_name
from factsift.extractor.word_weights import tokens_of, word_weights_of
from factsift.inputs.batch import Bags
from factsift.nn.cascade import Cascade
from factsift.nn.network import Network
from factsift.nn.selectors.c2sa import CrossBagSelector
from factsift.records import Dataset


@dataclass(frozen=True)
class SentenceView:
    """What the system does not compute is None."""

    tokens: list[str]
    head: list[int]  # a half-open span of the tokens
    tail: list[int]
    score: float  # of this sentence alone, for the relation
    word_weights: list[float] | None
    weight: float | None  # within the bag, for the relation
    similarities: list[float] | None  # to each relation
    weights: list[float] | None  # within the bag, for each relation


@dataclass(frozen=True)
class BagView:
    head_name: str
    tail_name: str
    sentence: str  # the bag's likeliest one
    weight: float


@dataclass(frozen=True)
class AttentionView:
    """Yang's Table 3, and Yuan's Figure 4 and Table 5, for one pair and one relation."""

    system: str
    head_name: str
    tail_name: str
    relation: str
    relations: list[str]
    sentences: list[SentenceView]
    superbag: list[BagView] | None  # this pair first, then random others that have the relation


def find_pair(dataset: Dataset, head: str, tail: str) -> int:
    """The pair with these two ids or, failing an id, names."""
    entities, matches = dataset.entities, np.ones(len(dataset.pairs), bool)
    for wanted, own in ((head, dataset.pairs.head), (tail, dataset.pairs.tail)):
        labels = entities.ids if wanted in entities.ids else entities.names
        if wanted not in labels:
            raise unknown_name("entity", wanted, entities.names)
        matches &= np.isin(own, [entity for entity, label in enumerate(labels) if label == wanted])
    if matches.sum() > 1:
        raise InputError(f"Several pairs have the names {head!r} and {tail!r}", "Give their ids")
    if not matches.any():
        raise InputError(f"No sentence has the head {head!r} and the tail {tail!r}", "Check their order")
    return int(matches.argmax())


@torch.no_grad()
def view_attention(
    scorer: Network | Cascade, system: str, dataset: Dataset, pair: int, relation: str | None, seed: int
) -> AttentionView:
    """Without a `relation`, the view is for the one that the pair scores highest."""
    bag, network = dataset.select(np.array([pair])), scorer.first if isinstance(scorer, Cascade) else scorer
    scores, packer, rows = scorer.score(bag), network.packer(bag), np.arange(len(bag.rows))
    if relation is not None and relation not in network.relations:
        raise unknown_name("relation", relation, network.relations)
    column = 1 + int(scores.pairs[0, 1:].argmax()) if relation is None else network.relations.index(relation)
    attention = network.selector.attention(network.read(packer, rows))
    word_weights = word_weights_of(network, packer, rows)

    sentences = []
    for row in rows.tolist():
        view = SentenceView(
            tokens=tokens_of(bag, row),
            head=bag.rows.token_spans[row, :2].tolist(),
            tail=bag.rows.token_spans[row, 2:].tolist(),
            score=float(scores.rows[row, column]),
            word_weights=word_weights[row].tolist() if word_weights else None,
            weight=float(attention.weights[row, column]) if attention else None,
            similarities=attention.similarities[row].tolist() if attention else None,
            weights=attention.weights[row].tolist() if attention else None,
        )
        sentences.append(view)
    superbag = _superbag(network, dataset, pair, column, seed)
    return AttentionView(
        system, *_names(bag, 0), network.relations[column], network.relations, sentences, superbag
    )


def _superbag(network: Network, dataset: Dataset, pair: int, column: int, seed: int) -> list[BagView] | None:
    selector = network.selector
    if not isinstance(selector, CrossBagSelector):
        return None
    pairs, relations = dataset.labels.T
    others = pairs[(dataset.relation_numbers(network.relations)[relations] == column) & (pairs != pair)]
    drawn = np.random.default_rng(seed).permutation(others)[: network.settings.superbag_size - 1]
    members = np.append(pair, drawn)
    chosen = dataset.select(members)
    bags = Bags(chosen.pairs.offsets, np.full(len(members), column), np.array([0, len(members)]))
    vectors = network.read(network.packer(chosen), np.arange(len(chosen.rows)))
    weights = selector.bag_weights(selector.bag_vectors(vectors, bags), bags)[1].tolist()
    support = selector.score_rows(selector.read(vectors))[:, column].cpu().numpy()
    views = []
    for member, weight in enumerate(weights):
        start, end = chosen.pairs.offsets[member : member + 2]
        sentence = chosen.rows.sentence[start + support[start:end].argmax()]
        views.append(BagView(*_names(chosen, member), chosen.sentences.text[sentence], weight))
    return views


def _names(dataset: Dataset, pair: int) -> tuple[str, str]:
    return dataset.entities.names[dataset.pairs.head[pair]], dataset.entities.names[dataset.pairs.tail[pair]]
