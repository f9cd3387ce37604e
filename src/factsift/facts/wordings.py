"""Choosing each relation's wording: the one by which the checker best tells its facts from other pairs."""

from collections.abc import Callable, Container
from dataclasses import replace
from functools import partial

import numpy as np

from factsift.core.arrays import Array, sizes_of
from factsift.core.progress import step
from factsift.core.records import Relation
from factsift.facts.candidates import Ranked, best_rows
from factsift.facts.check import SURE, Check
from factsift.facts.patterns import candidate_wordings, is_phrase, name_words, passive_words, reversed_wording
from factsift.facts.questions import odds_of_rows
from factsift.kb.value_columns import value_type

_N_EXAMPLES, _N_FIRST_TRIED, _N_FINALISTS = 12, 4, 2
_ENOUGH = 6  # examples. With fewer, a wording that fails may only have met sentences that state nothing
_LEAST_GAP, _WIDE_GAP = 1.0, 2.5  # in log-odds
_HEAD_START = 0.75  # over the next in the list, since a wording that is no sentence lets too much pass
_SHORT = 60  # tokens. A short sentence is cheap, and seldom states a second fact


def with_wordings(
    check: Check, find_examples: Callable[[], Ranked], among: Container[int] | None = None
) -> Check:
    """A wording for each relation that has none, unless none works. Examples are facts, or likely ones."""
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
            is_plain = vocabulary.issuperset(name_words(relations[number]))
            contrast = np.append(of_other_pairs[:_N_EXAMPLES], anywhere)[:_N_EXAMPLES]
            candidates = candidate_wordings(relations[number], passives)
            best = _best_wording(
                check, relations[number], candidates, rows[is_own][:_N_EXAMPLES], contrast, is_plain
            )
            relations[number] = replace(relations[number], wordings=(best,) if best else ())
            advance(1)
    return replace(check, relations=relations)


def _best_wording(
    check: Check, relation: Relation, candidates: list[str], stating: Array, others: Array, is_plain: bool
) -> str | None:
    """`is_plain` tells that the name is made of words which the text has, and so is no code."""
    if not candidates or not len(stating):
        return next(iter(candidates), None)
    reversals = (
        [] if value_type(relation.tail_type) else map(reversed_wording, candidates)
    )  # no head is a date
    wordings = np.array([*candidates, *reversals], object)
    head_starts = -_HEAD_START * np.append(np.arange(len(candidates)), 0.5 + np.arange(len(candidates)))
    head_starts = head_starts[: len(wordings)]
    odds_of = partial(_odds_by_wording, check)

    def gaps_of(among: Array, n_examples: int) -> Array:
        return odds_of(among, stating[:n_examples]).mean(1) - odds_of(among, others[:n_examples]).mean(1)

    finalists = np.argsort(-gaps_of(wordings, _N_FIRST_TRIED) - head_starts, kind="stable")[:_N_FINALISTS]
    gaps = gaps_of(wordings[finalists], _N_EXAMPLES)
    # If "died in" fails, it is since the text does not state those facts.
    if len(stating) >= _ENOUGH and not (is_plain and is_phrase(relation)):
        is_ever_sure = odds_of(wordings[finalists], stating).max(1) >= SURE
        works = (is_ever_sure & (gaps >= _LEAST_GAP)) | (is_plain & (gaps >= _WIDE_GAP))
        finalists, gaps = finalists[works], gaps[works]
    return wordings[finalists[np.argmax(gaps + head_starts[finalists])]] if len(finalists) else None


def _odds_by_wording(check: Check, wordings: Array, rows: Array) -> Array:
    """`(n_wordings, n_rows)`"""
    asked = [[wording] for wording in wordings for _ in rows]
    odds = odds_of_rows(check.answers, check.dataset, np.tile(rows, len(wordings)), asked)
    return np.nan_to_num(odds).reshape(len(wordings), len(rows))
