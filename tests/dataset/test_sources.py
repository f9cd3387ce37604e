from unittest.mock import Mock

import pytest

from factsift.core.errors import InputError, SettingsError
from factsift.core.records import Entities
from factsift.core.tally import Tally
from factsift.dataset import sources
from factsift.dataset.sources import ModelEntities, align_sources
from factsift.kb.knowledge_base import read_knowledge_base

TEXT, FACTS = ["Ada left Ash."], [("Ada", "left", "Ash"), ("Ada", "Born in", "Ash"), ("Bo", "met", "Ada")]
LISTED = Entities(["Ada"], ["Ada"], [""], [])
PROPOSED = Entities(["Ada", "Cy"], ["Ada", "Cy"], ["", ""], [(1, "Cyril")], {1: "proposed"})


@pytest.mark.parametrize(
    ("entities", "options", "proposes"),
    [
        (None, {}, False),
        (None, {"names": "proposed"}, True),
        ([("e1", "Ada")], {}, False),
        ([("e1", "Ada")], {"names": "proposed"}, True),
        (None, {"known": ModelEntities(LISTED)}, False),
        (None, {"known": ModelEntities(PROPOSED)}, True),
    ],
)
def test_when_names_are_proposed(monkeypatch, entities, options, proposes):
    monkeypatch.setattr(sources, "align_corpus", spy := Mock(wraps=sources.align_corpus))
    align_sources(TEXT, FACTS, entities, **options)
    assert spy.call_args.kwargs["propose"] is proposes


def test_what_a_model_proposed_is_not_listed():
    assert read_knowledge_base(None, known=PROPOSED, tally=Tally()).entities == LISTED


def test_relations_are_picked():
    assert align_sources(TEXT, FACTS, None, relations=["born_in, left"]).relations == [
        "NA",
        "Born in",
        "left",
    ]


def test_only_some_corpora_need_no_knowledge_base(tmp_path):
    (tmp_path / "a.txt").write_text("Ada left Ash.")
    with pytest.raises(InputError, match="Give --kb"):
        align_sources(tmp_path, None, None)
    (tmp_path / "b.txt").write_text(
        "1|t|Bo met Cy.\n1\t0\t2\tBo\tP\te1\n1\t7\t9\tCy\tP\te2\n1\tmet\te1\te2\n"
    )
    dataset = align_sources(tmp_path, None, None, names="listed")
    assert (dataset.entities.names, dataset.relations, len(dataset.labels)) == (
        ["Bo", "Cy"],
        ["NA", "met"],
        1,
    )


def test_the_tables_may_have_an_encoding_of_their_own(tmp_path):
    (tmp_path / "a.txt").write_text("Zoë left Ash.", "utf-8")
    (tmp_path / "facts.csv").write_text("head,relation,tail\nZoë,left,Ash\n", "cp1252")
    assert (
        len(align_sources(tmp_path / "a.txt", tmp_path / "facts.csv", None, table_encoding="cp1252").labels)
        == 1
    )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"taggr": "x"}, "no option 'taggr'.*tagger"),
        ({"names": "list"}, "listed"),
        ({"relations": "left", "known": ModelEntities(LISTED)}, "learnt its own"),
    ],
)
def test_a_wrong_option(options, message):
    with pytest.raises(SettingsError, match=message):
        align_sources(TEXT, FACTS, None, **options)


def test_a_pair_with_two_relations_is_one_bag_with_both_labels():
    dataset = align_sources(TEXT, FACTS, None)
    assert [(pair, dataset.relations[label]) for pair, label in dataset.labels] == [
        (0, "Born in"),
        (0, "left"),
    ]
