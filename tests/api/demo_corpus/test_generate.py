import csv
import json
import re
from collections import defaultdict
from dataclasses import astuple
from itertools import permutations

import pytest

from factsift.api.demo_corpus.generate import write_demo_inputs
from factsift.api.demo_corpus.world import load_wording


def rows(path):
    return [tuple(row) for row in csv.reader(path.read_text().splitlines()[1:])]


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    return write_demo_inputs(tmp_path_factory.mktemp("demo"))


@pytest.fixture(scope="module")
def sentences(inputs):
    texts = [json.loads(line)["text"] for line in inputs.corpus.read_text().splitlines()]
    return [sentence for text in texts for sentence in re.split(r"(?<=\.) ", text)]


@pytest.fixture(scope="module")
def mentioned(inputs, sentences):
    """The ids in each sentence."""
    ids = {name: id_ for id_, name, _ in rows(inputs.entities)}
    names = re.compile(rf"\b(?:{'|'.join(ids)})\b")
    return {sentence: [ids[name] for name in names.findall(sentence)] for sentence in sentences}


@pytest.fixture(scope="module")
def bags(mentioned):
    bags = defaultdict(list)
    for sentence, ids in mentioned.items():
        for pair in permutations(ids, 2):
            bags[pair].append(sentence)
    return dict(bags)


def test_the_files_are_the_same_every_time(inputs, tmp_path):
    again = write_demo_inputs(tmp_path / "new")
    assert [path.read_bytes() for path in astuple(again)] == [path.read_bytes() for path in astuple(inputs)]


def test_sentences_are_whole_and_hold_a_pair_or_more(sentences, mentioned):
    assert 2500 <= len(sentences) <= 3500
    assert all(re.fullmatch(r"[A-Z][\w ,'-]+\w\.", sentence) for sentence in sentences)
    assert not any(slip in sentence for sentence in sentences for slip in ("  ", " ,", ",,"))
    assert {len(ids) for ids in mentioned.values()} == {2, 3, 4}


def test_hidden_facts_are_in_the_text_and_not_in_the_knowledge_base(inputs, bags):
    known, hidden = set(rows(inputs.facts)), set(rows(inputs.hidden))
    assert not known & hidden
    assert len(hidden) / len(known | hidden) == pytest.approx(0.3, abs=0.04)
    assert all((head, tail) in bags for head, _, tail in hidden)
    assert {relation for _, relation, _ in hidden} == set(load_wording()["relations"])


def test_some_known_facts_are_never_mentioned(inputs, bags):
    assert sum((head, tail) not in bags for head, _, tail in rows(inputs.facts)) > 10


def test_passing_mentions_hit_true_pairs_and_decoys_never_do(inputs, bags):
    births = [fact for fact in rows(inputs.facts) + rows(inputs.hidden) if fact[1] == "born_in"]
    names = {id_: name for id_, name, _ in rows(inputs.entities)}

    def says(words, head, tail):
        return any(f"{names[head]} {words} {names[tail]}" in text for text in bags.get((head, tail), []))

    assert any(says("visited", head, tail) for head, _, tail in births)
    assert any(says("was born far from", head, tail) for head, tail in bags)
    assert not any(says("was born far from", head, tail) for head, _, tail in births)
    stated = {pair for pair in bags if says("was born in", *pair)}
    assert stated < {(head, tail) for head, _, tail in births}


def test_marriages_are_listed_in_both_directions(inputs):
    for path in (inputs.facts, inputs.hidden):
        couples = {(head, tail) for head, relation, tail in rows(path) if relation == "married_to"}
        assert couples == {(tail, head) for head, tail in couples} != set()


def test_each_relation_has_many_phrasings_in_both_orders():
    for relation in load_wording()["relations"].values():
        orders = {clause.index("{head}") < clause.index("{tail}") for clause in relation["says"]}
        assert len(relation["says"]) >= 8
        assert orders == {True, False} or relation["one_per"] == "both"
