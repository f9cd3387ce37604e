import numpy as np
import pytest

import factsift as fs
from factsift.core.records import Relation
from factsift.facts.candidates import Ranked, closeness, known_facts
from factsift.facts.check import Check
from factsift.facts.cuts import cut_in_gap, scores_follow_the_text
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
    ("n_stated", "n_unstated", "expected"), [(150, 50, True), (149, 51, False), (99, 0, False)]
)
def test_scores_are_trusted_where_many_likely_facts_are_nearly_all_stated(n_stated, n_unstated, expected):
    odds = np.repeat([4.0, -4.0, -4.0], [n_stated, n_unstated, 500])
    scores, zeros = np.repeat([0.9, 0.1], [n_stated + n_unstated, 500]), np.zeros(len(odds), int)
    assert scores_follow_the_text(Ranked(zeros, zeros, scores, odds, zeros)) == expected


@pytest.mark.parametrize(("n_strong", "n_read"), [(10, 30), (50, 50)])
def test_weak_candidates_are_read_only_while_there_is_room(monkeypatch, n_strong, n_read):
    def pass_all(_, facts, advance):
        return Ranked(facts.pairs, facts.relations, facts.scores, np.full(len(facts), 9.0), facts.pairs)

    monkeypatch.setattr("factsift.facts.check._ROOM_FOR_WEAK", 30)
    monkeypatch.setattr(Check, "read", pass_all)
    check = Check(
        None, None, np.ones((100, 3)), [Relation("NA"), *[Relation("met", ("{head} met {tail}.",))] * 2]
    )
    scores = np.repeat([0.9, 0.2], [n_strong, 100 - n_strong])
    read = check.read_while_it_pays(Ranked.unchecked(np.arange(100), np.repeat([1, 2], [80, 20]), scores))
    assert np.flatnonzero(read.rows >= 0).tolist() == [*range(n_read), *range(80, 92)]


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
