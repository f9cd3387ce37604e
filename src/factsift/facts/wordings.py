"""Choosing each relation's wording: the one by which the checker best tells its facts from other pairs."""

from collections.abc import Callable, Container
from dataclasses import replace
from functools import partial

import numpy as np

from factsift.core.arrays import Array, sizes_of
from factsift.core.progress import step
from factsift.facts.candidates import Ranked, best_rows
from factsift.facts.check import SURE, WEAK, Check
from factsift.facts.patterns import candidate_wordings, is_made_of, is_phrase, passive_words, reversed_wording
from factsift.facts.questions import odds_of_rows
from factsift.kb.value_columns import value_type

_N_EXAMPLES, _N_FIRST_TRIED, _N_FINALISTS = 12, 4, 2
_ENOUGH = 6  # examples. With fewer, a wording that fails may only have met sentences that state nothing
_LEAST_GAP, _WIDE_GAP = 1.0, 2.5  # in log-odds
_HEAD_START = 0.75  # over the next in the list, since a wording that is no sentence lets too much pass
_SHORT = 60  # tokens. A short sentence is cheap, and seldom states a second fact


def with_wordings(
    check: Check,
    find_examples: Callable[[], Ranked],
    among: Container[int] | None = None,
    *,
    are_true: bool = True,
) -> Check:
    """A wording for each relation that has none, unless none works. Examples are facts, or likely ones.

    Unless they `are_true`, they cannot turn a wording round, nor discredit one of plain words.
    """
    relations, dataset = list(check.relations), check.dataset
    unworded = [number for number, own in enumerate(relations) if number and not own.wordings]
    unworded = [number for number in unworded if among is None or number in among]
    if not unworded:
        return check
    examples = find_examples()
    rows = best_rows(dataset, check.support, examples, 1)[:, 0]
    lengths = sizes_of(dataset.sentences.offsets, dataset.rows.sentence[rows])
    order = np.argsort(-check.support[rows, examples.relations] / (1 + lengths / _SHORT), kind="stable")
    examples, rows = examples.take(order), rows[order]
    drawn = np.random.default_rng(0).permutation(len(rows))
    others = drawn[np.argsort(lengths[order][drawn] > _SHORT // 2, kind="stable")]
    anywhere = np.random.default_rng(0).integers(
        max(1, len(dataset.rows)), size=min(_N_EXAMPLES, len(dataset.rows))
    )
    vocabulary = {word.lower() for word in dataset.sentences.words}
    passives = passive_words(dataset.sentences)
    with step("Choosing wordings", len(unworded)) as advance:
        for number in unworded:
            is_own = examples.relations == number
            of_other_pairs = rows[others[~np.isin(examples.pairs[others], examples.pairs[is_own])]]
            contrast = np.append(of_other_pairs[:_N_EXAMPLES], anywhere)[:_N_EXAMPLES]
            relation, stating = relations[number], rows[is_own][:_N_EXAMPLES]
            forward = candidate_wordings(relation, passives)
            may_turn = are_true and not value_type(relation.tail_type)  # no head is a date
            is_plain = is_made_of(relation, vocabulary)
            # Where "died in" fails, the text does not state those facts. So too where the model fails.
            is_unstated = is_phrase(relation) or (relation.threshold or 1) < WEAK
            is_trusted = is_plain and (len(stating) < _ENOUGH or is_unstated or not are_true)
            least_gap = -np.inf if is_trusted else _WIDE_GAP if is_plain else np.inf
            best = _best_wording(check, forward, may_turn, stating, contrast, least_gap)
            relations[number] = replace(relations[number], wordings=(best,) if best else ())
            advance(1)
    return replace(check, relations=relations)


def _best_wording(
    check: Check, forward: list[str], may_turn: bool, stating: Array, others: Array, least_gap: float
) -> str | None:
    """One that is never sure of an example must part them from the others by `least_gap`."""
    if not forward or not len(stating):
        return next(iter(forward), None)
    wordings, odds_of = np.array(forward, object), partial(_odds_by_wording, check)
    head_starts = -_HEAD_START * np.arange(len(forward))
    if may_turn:  # by the examples alone, since the others fail a backward wording all the more
        backward = np.array(list(map(reversed_wording, forward)), object)
        own, other = (odds_of(each, stating[:_N_FIRST_TRIED]).mean(1) for each in (wordings, backward))
        wordings = np.where(other > own + 2 * _HEAD_START, backward, wordings)

    def gaps_of(among: Array, n_examples: int) -> Array:
        return odds_of(among, stating[:n_examples]).mean(1) - odds_of(among, others[:n_examples]).mean(1)

    finalists = np.argsort(-gaps_of(wordings, _N_FIRST_TRIED) - head_starts, kind="stable")[:_N_FINALISTS]
    gaps = gaps_of(wordings[finalists], _N_EXAMPLES)
    is_ever_sure = odds_of(wordings[finalists], stating).max(1) >= SURE
    works = (is_ever_sure & (gaps >= _LEAST_GAP)) | (gaps >= least_gap)
    finalists, gaps = finalists[works], gaps[works]
    return wordings[finalists[np.argmax(gaps + head_starts[finalists])]] if len(finalists) else None


def _odds_by_wording(check: Check, wordings: Array, rows: Array) -> Array:
    """`(n_wordings, n_rows)`"""
    asked = [[wording] for wording in wordings for _ in rows]
    odds = odds_of_rows(check.answers, check.dataset, np.tile(rows, len(wordings)), asked)
    return np.nan_to_num(odds).reshape(len(wordings), len(rows))
