"""Sentences that are read together, as the checker and a person get them."""

import numpy as np
import pytest

from factsift.core.work.scratch import Scratch
from factsift.dataset.distant import with_distant_pairs
from factsift.dataset.sources import align_sources
from factsift.facts.candidates import Ranked
from factsift.facts.evidence import facts_table
from factsift.facts.questions import question_about
from factsift.formats.passages import as_passages

LONG = "Bo saw Oz" + " and so on" * 60 + "."
TEXT = f"Åsa sang to Cy. Rain fell. {LONG} The tour ended in Ys."


@pytest.fixture(scope="module")
def dataset():
    """Its last two rows are about Ys and Bo, the second with the first sentence."""
    facts = [("Åsa", "saw", "Cy"), ("Bo", "saw", "Oz"), ("Ys", "saw", "Oz")]
    whole = align_sources([TEXT], facts, None, with_windows=True)
    return with_distant_pairs(whole, np.array([[4, 2], [4, 2]]), np.array([False, True]), Scratch())


def test_the_checker_reads_each_sentence_near_its_name(dataset):
    short, longer = (question_about(dataset, row, "{head} had {tail}.") for row in (4, 5))
    assert short == ("Bo saw Oz" + " and so on" * 7 + " The tour ended in Ys.", "Ys had Bo.")
    assert longer == (f"Åsa sang to Cy. {short[0]}", "Ys had Bo.")


def test_the_evidence_is_what_the_checker_passed(dataset):
    ranked = Ranked(*map(np.array, ([4, 4, 0], [1, 1, 1], [0.9] * 3, [5.0] * 3, [4, 5, 0])))
    table = facts_table(dataset, np.ones((6, 2), np.float32), ranked)
    starts = [[sentence["start"] for sentence in each] for each in table["evidence"].to_list()]
    assert starts == [[27, 638], [0, 27, 638], [0]]
    passages = [each[0] for each in as_passages(table)["evidence"].to_list()]
    assert passages[1]["text"] == f"Åsa sang to Cy. … {LONG} … The tour ended in Ys."
    assert [own["text"][own["head_start"] : own["head_end"]] for own in passages[:2]] == ["Ys", "Ys"]
    assert [own["text"][own["tail_start"] : own["tail_end"]] for own in passages[:2]] == ["Bo", "Bo"]
    assert passages[2] == table["evidence"].to_list()[2][0]
