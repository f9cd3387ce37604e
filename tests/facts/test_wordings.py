from dataclasses import replace

import numpy as np
import pytest

import factsift as fs
from factsift.core.records import Relation, Scores
from factsift.facts.candidates import Ranked, closeness, known_facts
from factsift.facts.check import Check
from factsift.facts.cuts import cut_in_gap, some_known_facts, with_cuts, with_trust
from factsift.facts.patterns import candidate_wordings, passive_words, reversed_wording
from factsift.facts.questions import question_about
from factsift.facts.wordings import with_wordings


@pytest.mark.parametrize(
    ("name", "first"),
    [
        ("born_in", "{head} was born in {tail}."),
        ("http://dbpedia.org/ontology/birthPlace", "{head} was born in {tail}."),
        ("directedBy", "{head} was directed by {tail}."),
        ("CAPITAL_OF", "{head} is the capital of {tail}."),
        ("has part", "{tail} is a part of {head}."),
        ("causes", "{head} causes {tail}."),
        ("Mayor", "{tail} is the mayor of {head}."),
        ("出生于", "{head}出生于{tail}。"),
        ("P19", None),
        ("CID", None),
        ("http://purl.obolibrary.org/obo/RO_0002606", None),
    ],
)
def test_a_name_becomes_a_sentence(name, first):
    assert next(iter(candidate_wordings(Relation(name))), None) == first


def test_the_text_shows_which_verbs_are_passive():
    dataset = fs.align(["Ada was educated at Ely, and acted in Bo."], [("Ada", "met", "Ely")])
    passives = passive_words(dataset.sentences)
    first = [candidate_wordings(Relation(name), passives)[0] for name in ("Educated at", "acted_in")]
    assert first == ["{head} was educated at {tail}.", "{head} acted in {tail}."]


def test_a_wording_is_reversed():
    assert reversed_wording("{head} met {tail}, and {head} left") == "{tail} met {head}, and {tail} left"


def test_a_long_sentence_keeps_the_words_round_its_names():
    text = f"{'so ' * 70}no sign that Ada {'and ' * 70}met Bo {'too ' * 40}."
    dataset = fs.align([text], [("Ada", "met", "Bo")])
    question = question_about(dataset, dataset.pairs.offsets[dataset.labels[0, 0]], "{head} met {tail}.")
    assert question.claim == "Ada met Bo."
    assert all(part in question.text for part in ("no sign that Ada and", " ... ", "and met Bo too"))
    assert len(question.text) < 500 < len(text)


def test_a_clear_gap_lowers_the_cut():
    assert cut_in_gap(np.array([-6.0] * 10 + [2.0] * 10), usual=5) == 1
    assert cut_in_gap(np.linspace(-6, 8, 50), usual=5) == 5
    # However many facts are sure, that makes no gap among the doubtful ones.
    assert cut_in_gap(np.append(np.linspace(-6, 8, 50), [9] * 500), usual=5) == 5


@pytest.mark.parametrize(
    ("n_stated", "cut", "margin", "weight"),
    [(600, 0.7 * 0.7 * 6, 0, np.log(60 / 20)), (300, 0.7 * 6, 0.4 * 0.7 * 6, 0.5)],
)
def test_the_cuts_are_lower_where_the_known_facts_are_stated(monkeypatch, n_stated, cut, margin, weight):
    monkeypatch.setattr("factsift.facts.cuts.cut_in_gap", lambda merits, usual: usual)

    class Counting:
        def ask(self, questions, advance):
            return np.array([6.0 if int(claim.split()[0][4:]) < n_stated else -1.0 for _, claim in questions])

    facts = [(f"Band{number}", f"r{number % 10}", f"Town{number}") for number in range(600)]
    dataset = fs.align([f"{head} played in {tail}." for head, _, tail in facts], facts)
    relations = [Relation(name, ("{head} played in {tail}.",)) for name in dataset.relations]
    scores = Scores(*[np.full((len(dataset.rows), len(relations)), 0.5, np.float32)] * 2)
    check = Check(Counting(), dataset, scores.rows, relations)
    drawn = some_known_facts(check, scores)
    own = with_cuts(with_trust(check, drawn), drawn, drawn.take(slice(0)))[1]
    assert (own.cut, own.distant_margin, own.score_weight) == pytest.approx((cut, margin, weight), abs=0.01)


@pytest.mark.parametrize(
    ("is_taught", "n_passed", "n_kept"),
    [(True, 150, 150), (True, 400, 200), (True, 1000, 300), (False, 400, 400)],
)
def test_with_no_known_fact_a_long_list_keeps_its_surest_part(is_taught, n_passed, n_kept):
    dataset = fs.align(["Ada met Bo."], [("Ada", "met", "Bo")])
    relations = [Relation("NA"), Relation("met", ("{head} met {tail}.",), is_taught=is_taught)]
    check = Check(None, replace(dataset, facts=dataset.facts[:0]), np.full((2, 2), 0.5), relations)
    first = np.zeros(n_passed, int)
    read = Ranked(first, first + 1, first + 0.5, 30 + np.arange(n_passed) / 100, first)
    assert np.sum(read.odds > with_cuts(check, read.take(slice(0)), read)[1].cut - 0.001) == n_kept


@pytest.mark.parametrize(
    ("n_strong", "n_known", "is_taught", "n_read"),
    [(10, 5, False, (30, 12)), (50, 5, False, (50, 12)), (10, 20, False, (40, 12)), (10, 5, True, (80, 20))],
)
def test_weak_candidates_are_read_only_while_there_is_room(monkeypatch, n_strong, n_known, is_taught, n_read):
    def pass_all(_, facts, n_tries, advance):
        return Ranked(facts.pairs, facts.relations, facts.scores, np.full(len(facts), 9.0), facts.pairs)

    monkeypatch.setattr("factsift.facts.check._ROOM_FOR_WEAK", 30)
    monkeypatch.setattr(Check, "read", pass_all)
    facts = [(f"Band{number}", "met", f"Town{number}") for number in range(50)]
    dataset = fs.align([f"{head} met {tail}." for head, _, tail in facts], facts)
    relations = [Relation("NA"), *[Relation("met", ("{head} met {tail}.",), is_taught=is_taught)] * 2]
    check = Check(None, replace(dataset, facts=dataset.facts[:n_known]), np.ones((100, 3)), relations)
    scores = np.repeat([0.9, 0.2], [n_strong, 100 - n_strong])
    read = check.read_while_it_pays(Ranked.unchecked(np.arange(100), np.repeat([1, 2], [80, 20]), scores))
    assert np.flatnonzero(read.rows >= 0).tolist() == [*range(n_read[0]), *range(80, 80 + n_read[1])]


@pytest.mark.parametrize(("threshold", "is_worded"), [(0.9, False), (0.05, True)])
def test_a_plain_name_that_fails_stays_unchecked_only_if_the_model_can_stand_alone(threshold, is_worded):
    class Never:
        def ask(self, questions, advance):
            return np.full(len(questions), -6.0)

    facts = [(f"Band{number}", "origin", f"Town{number}") for number in range(8)]
    dataset = fs.align([f"{head} played in {tail}, of no origin." for head, _, tail in facts], facts)
    check = Check(
        Never(), dataset, closeness(dataset), [Relation("NA"), Relation("origin", threshold=threshold)]
    )
    assert with_wordings(check, lambda: known_facts(dataset, check.support)).is_worded[1] == is_worded
