"""The one path from scores to a list, which `run` and `extract` both take."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl
from scipy.special import expit, logit

from factsift.core.progress import step
from factsift.core.records import Dataset, Relation, Scores
from factsift.facts.candidates import Listing, Ranked, in_batches, known_facts, rank_new_facts
from factsift.facts.check import FLOOR, Check
from factsift.facts.conflicts import conflicts
from factsift.facts.cuts import some_known_facts, with_cuts, with_trust
from factsift.facts.evidence import facts_table
from factsift.facts.judged import with_shifts
from factsift.facts.rivals import has_right_types, is_first_direction, loses_to_a_rival, without_vaguer
from factsift.facts.wordings import with_wordings
from factsift.kb.relations import relations_of
from factsift.kb.schema import with_schema
from factsift.systems.attention import has_word_attention, with_word_weights
from factsift.systems.checking.answers import Answers
from factsift.systems.storage import StoredModel

_ODDS_WEIGHT, _TAUGHT_WEIGHT = 0.3, 0.45  # of the checker's log-odds in a fact's score
_N_DOUBTS_CHECKED = 300


@dataclass
class Lister:
    """The dataset's first relations are the model's. Listing the facts fills in the wordings and cuts."""

    model: StoredModel
    dataset: Dataset
    scores: Scores
    relations: Sequence[Relation]
    answers: Answers | None  # without a checker, each relation ends at its threshold

    @classmethod
    def start(
        cls,
        model: StoredModel,
        dataset: Dataset,
        scores: Scores,
        schema: Sequence[Relation],
        answers: Answers | None,
        is_off: bool,
    ) -> Lister:
        """`is_off` tells that the user wants no checker, and not that it is out of reach."""
        keeps_cuts = answers is not None and answers.checker.name == model.checker
        relations = [
            replace(
                own,
                inverses=tuple(dict.fromkeys(own.inverses + shown.inverses)),
                cut=own.cut if keeps_cuts else None,
                threshold=None if is_off else own.threshold,
            )
            for own, shown in zip(
                model.schema or map(Relation, model.scorer.relations), relations_of(dataset), strict=False
            )
        ]
        return cls(model, dataset, scores, with_schema(relations, schema), answers)

    def facts(self, listing: Listing) -> pl.DataFrame:
        """The new facts, best first."""
        if self.answers is None:
            ranked = self._candidates([own.threshold for own in self.relations], listing)
            return self._as_list(
                ranked.take(slice(listing.top)) if listing.top else without_vaguer(self.dataset, ranked)
            )
        check = self._check(self.answers)
        is_fresh = self.model.checker != self.answers.checker.name  # else it has all wordings that were found
        if is_fresh:
            check = with_wordings(check, self._examples)
        drawn = some_known_facts(check, self.scores)
        check = with_trust(check, drawn)
        if is_fresh and any(own.distant_margin for own in check.relations):
            # This text often leaves likely facts unstated, so they discredit no wording of plain words.
            check = with_wordings(check, self._examples, are_true=False)
        floors = [FLOOR if own.wordings else own.threshold for own in check.relations]
        candidates = check.read_while_it_pays(self._candidates(floors, listing))
        self.relations = with_cuts(check, drawn, candidates)
        self.relations = with_shifts(self._check(self.answers), self.scores)
        check = self._check(self.answers)
        ranked = _rescored(check, candidates if listing.top else _stated(check, candidates))
        self.answers.count(self.dataset.tally)
        return self._as_list(ranked.take(slice(listing.top)))

    def doubts(self) -> pl.DataFrame:
        """The known facts whose pair shares a sentence, least supported first. The first are checked."""
        known = known_facts(self.dataset, self.scores.support)
        known = known.take(~self.dataset.is_joined(self.dataset.pairs.offsets[known.pairs]))
        known = known.take(np.argsort(known.scores, kind="stable"))
        if self.answers is not None:
            first = known.take(slice(_N_DOUBTS_CHECKED))
            with step("Checking doubts", len(first)) as advance:
                first = self._check(self.answers).read(first, advance=advance)
            known.odds[: len(first)], known.rows[: len(first)] = first.odds, first.rows
            scores = np.where(known.odds > 0, np.maximum(known.scores, expit(known.odds)), known.scores)
            known = replace(known, scores=scores).take(np.argsort(scores, kind="stable"))
            self.answers.count(self.dataset.tally)
        return self._with_evidence(known).drop("new_entity")

    def finished[Model: StoredModel](self, model: Model) -> Model:
        """The model with the wordings and cuts that were used, so that `extract` lists as this run did."""
        schema = [
            replace(own, threshold=stored.threshold)
            for own, stored in zip(self.relations, model.schema, strict=True)
        ]
        return replace(model, schema=schema, checker=self.answers.checker.name if self.answers else None)

    def _check(self, answers: Answers) -> Check:
        return Check(answers, self.dataset, self.scores.support, self.relations)

    def _examples(self) -> Ranked:
        """Facts to try the wordings on: the known ones, or where there are none, the likeliest."""
        if len(known := known_facts(self.dataset, self.scores.support)):
            return known
        return rank_new_facts(self.dataset, self.scores.pairs, self.model.threshold, Listing(mirrors=True))

    def _candidates(self, floors: list[float | None], listing: Listing) -> Ranked:
        dataset, floor = self.dataset, np.array([own or self.model.threshold for own in floors])
        # Some of the top will fall, by their type or in the check.
        deeper = replace(listing, top=listing.top and 4 * listing.top + 100)
        ranked = rank_new_facts(dataset, self.scores.pairs, floor, deeper)
        fits = has_right_types(dataset, self.relations, ranked)
        dataset.tally.drop("candidates of the wrong type", int(np.sum(~fits)))
        ranked = ranked.take(fits)
        return ranked if listing.mirrors else ranked.take(is_first_direction(dataset, self.relations, ranked))

    def _as_list(self, ranked: Ranked) -> pl.DataFrame:
        return self._with_evidence(ranked).with_columns(conflicts(self.dataset, ranked))

    def _with_evidence(self, ranked: Ranked) -> pl.DataFrame:
        dataset, scorers = self.dataset, self.model.scorers
        table = facts_table(dataset, self.scores.support, ranked)
        if table.is_empty() or not has_word_attention(scorers[0]):
            return table
        return pl.concat(
            with_word_weights(table[run], dataset.select(np.unique(ranked.pairs[run])), scorers)
            for run in in_batches(dataset, ranked.pairs)
        )


def _stated(check: Check, candidates: Ranked) -> Ranked:
    """Those that reach their relation's cut and beat their rivals, and those that could not be checked."""
    cuts = np.array([(own.cut or 0) - own.shift for own in check.relations])[candidates.relations]
    is_worded, is_read = check.is_worded[candidates.relations], candidates.rows >= 0
    margins = np.array([own.distant_margin for own in check.relations])[candidates.relations]
    cuts = cuts + margins * (is_read & check.dataset.is_joined(candidates.rows.clip(0)))
    is_stated = (candidates.odds > 0) & (check.merits(candidates) >= cuts)
    loses = np.zeros(len(candidates), bool)
    loses[is_stated] = loses_to_a_rival(check, candidates.take(is_stated))
    check.dataset.tally.drop(
        "candidates that the evidence does not clearly state", int(np.sum(is_read & ~is_stated))
    )
    check.dataset.tally.drop("candidates whose evidence rather states another fact", int(loses.sum()))
    return without_vaguer(check.dataset, candidates.take((is_stated & ~loses) | ~is_worded))


def _rescored(check: Check, facts: Ranked) -> Ranked:
    """Best first, with the check in the score. A fact past the end of the check counts as half a failure."""
    failures = facts.odds[facts.odds < 0]
    unread = np.where(check.is_worded[facts.relations], np.median(failures) / 2 if len(failures) else 0, 0)
    lifts = np.array([own.lift for own in check.relations])[facts.relations]
    weights = np.where(check.is_taught[facts.relations], _TAUGHT_WEIGHT, _ODDS_WEIGHT)
    shift = weights * np.where(facts.rows >= 0, facts.odds, unread) + lifts
    scores = expit(logit(facts.scores.astype(float).clip(max=0.9999)) + shift).astype(np.float32)
    return replace(facts, scores=scores).take(np.argsort(-scores, kind="stable"))
