from dataclasses import replace

import numpy as np
import polars as pl
import pytest

import factsift as fs
from factsift.core.records import Relation, Vectors
from factsift.facts.candidates import Ranked
from factsift.facts.check import Check
from factsift.facts.judged import best_lifts, best_shift
from factsift.facts.teaching.learner import Learner
from factsift.facts.teaching.names import NameFit
from factsift.facts.teaching.types import TypeFit
from factsift.reviewing.offers import facts_to_offer


class Told:
    """Answers in which X is surely a person, and Y a place or nearly as well an organization."""

    def ask(self, questions):
        odds = {"X is a person.": 3, "Y is a place.": 2, "Y is a company.": -1}
        return np.array([odds.get(claim, -8.0) for _, claim in questions])


@pytest.mark.parametrize(
    ("facts", "costs"),
    [([("Ada", "met", "Ely")], [0, 1.6, 3.2, 0, 6.4]), ([("Ada", "born_in", "Acme")], [0, 0, 3.2, 0, 6.4])],
)
def test_types_cost_what_the_wording_and_the_facts_show(facts, costs):
    names = [("Ada", "Ada", "PER"), ("Ely", "Ely", "place"), ("Acme", "Acme", "ORG"), ("Bo", "Bo", "")]
    dataset = fs.align(["Ada, Bo, Ely and Acme."], facts, entities=names)
    relations = [Relation("NA"), Relation("born_in", ("{head} was born in {tail}.",))]
    dataset = dataset.with_relations(["NA", "born_in"])
    fit, number = TypeFit(Check(Told(), dataset, None, relations), [1]), dataset.entities.ids.index
    pairs = [("Ada", "Ely"), ("Ada", "Acme"), ("Acme", "Ely"), ("Bo", "Bo"), ("Ely", "Ada")]
    assert [fit.costs(number(head), 1, number(tail)) for head, tail in pairs] == pytest.approx(costs)


def test_an_answer_moves_the_pairs_that_are_like_it():
    features = np.repeat(np.eye(3, dtype=np.float32), 50, 0)
    weights = Learner(features).weights(np.array([0, 50]), np.array([1.0, -1.0]))
    assert weights == pytest.approx([1 / 52, -1 / 52, 0])


def test_verdicts_move_the_cut_as_far_as_they_are_many():
    def shift(n_yes, n_no):
        return best_shift(np.ones(n_yes + n_no), np.arange(n_yes + n_no) < n_yes)

    assert shift(0, 20) < shift(0, 2) < shift(0, 0) == 0 < shift(20, 0)


def test_verdicts_lift_the_relation_that_is_righter_at_the_same_score():
    relations = np.repeat([0, 1], 20)
    judged = Ranked.unchecked(relations, relations, np.full(40, 0.5))
    righter, other, unjudged = best_lifts(judged, np.arange(40) < 20, 3)
    assert (other, unjudged) == (-righter, 0)
    assert righter > 2
    assert best_lifts(judged, np.arange(40) % 4 > 0, 3) == pytest.approx([0, 0, 0], abs=0.1)


def test_offers_favour_large_relations_and_skip_repeats_and_the_random_draw():
    relations, sentences = ["large"] * 9_000 + ["small"] * 1_000, [f"s{n // 2}" for n in range(10_000)]
    facts = pl.DataFrame({"relation": relations, "evidence": [[{"text": text}] for text in sentences]})
    offered = facts_to_offer(facts.with_columns(score=0.5), drawn=range(100))
    assert len({place // 2 for place in offered}) == 200
    assert min(offered) >= 100
    assert 2 <= sum(place >= 9_000 for place in offered) <= 13  # one in 28, where chance gives one in 10


def test_a_name_unlike_the_known_ones_costs():
    words = ["ada", "games", "cup", "school"]
    vectors = Vectors(words, np.array([[1, 0, 0], [0, 1, 0], [0, 0.96, 0.28], [0, 0, 1]], np.float32))
    facts = [(f"p{number}", "played", "games") for number in range(8)]
    names = [*((head, head) for head, *_ in facts), *((word, word) for word in words)]
    dataset = fs.align(["p0 and games"], facts, entities=names)
    tails = np.array([dataset.entities.ids.index(word) for word in words[1:]])
    assert NameFit(dataset, vectors).costs(0 * tails, 1, tails) == pytest.approx(
        [0, 8 * 2 * 0.04, 4], abs=1e-4
    )
    assert not NameFit(replace(dataset, facts=dataset.facts[:7]), vectors).costs(0 * tails, 1, tails).any()
