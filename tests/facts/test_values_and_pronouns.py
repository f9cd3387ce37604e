import numpy as np

from factsift.dataset.sources import align_sources
from factsift.facts.candidates import Listing, rank_new_facts
from factsift.facts.evidence import facts_table
from factsift.facts.questions import question_about
from factsift.facts.rivals import without_vaguer

KNOWN = [("Ada Quill", "born", "1901-05-03"), ("Ada Quill", "ran", "77"), ("Bo Rusk", "saw", "Ashby")]


def listed(*texts):
    """The facts of a model that believes everything."""
    dataset = align_sources(list(texts), KNOWN, None)
    scores = np.ones((len(dataset.pairs), len(dataset.relations)), np.float32)
    ranked = without_vaguer(dataset, rank_new_facts(dataset, scores, 0.5, Listing()))
    return facts_table(dataset, np.ones((len(dataset.rows), len(dataset.relations))), ranked)


def triples(table):
    return set(table.select("head", "relation", "tail").iter_rows())


def test_a_date_that_agrees_with_a_known_one_is_not_new():
    assert triples(listed("Ada Quill, May 1901.", "Ada Quill, May 1902.")) == {
        ("Ada Quill", "born", "1902-05")
    }


def test_a_precise_date_replaces_a_vague_one():
    assert triples(listed("Bo Rusk, May 1902.", "Bo Rusk, 4 May 1902.")) == {
        ("Bo Rusk", "born", "1902-05-04")
    }


def test_a_number_has_its_unit_in_a_column():
    table = listed("Bo Rusk ran 12.50 kilometres.")
    assert table.select("relation", "tail", "unit").rows() == [("ran", "12.5", "km")]


def test_a_pronoun_is_marked():
    table = listed("Ada Quill is a poet. She left Ashby.")
    assert set(table["pronoun"]) == {"She = Ada Quill"}
    assert set(listed("Ada Quill left Ashby.")["pronoun"]) == {None}


def test_the_checker_reads_the_name_for_a_pronoun():
    text = "Ada Quill is a poet. Her son left Ashby. The mill at Ashby paid her in wool."
    dataset = align_sources([text], KNOWN, None)
    assert {tuple(question_about(dataset, row, "{head} > {tail}")) for row in range(len(dataset.rows))} == {
        (sentence, claim)
        for sentence in ("Ada Quill's son left Ashby.", "The mill at Ashby paid Ada Quill in wool.")
        for claim in ("Ada Quill > Ashby", "Ashby > Ada Quill")
    }
