import pytest

from factsift.core.errors import InputError
from factsift.core.tally import Tally
from factsift.kb.headers import header_of_facts
from factsift.kb.knowledge_base import read_knowledge_base


def read(tmp_path, text, **options):
    (path := tmp_path / "review.csv").write_text(text)
    kb = read_knowledge_base(path, tally=(tally := Tally()), **options)
    ids = kb.entities.ids
    return [(ids[head], kb.relations[r], ids[tail]) for head, r, tail in kb.facts], ids, tally.dropped


@pytest.mark.parametrize("title", ["verdict", "Judgement", "ANSWER"])
@pytest.mark.parametrize("columns", [None, "head,relation,tail"])
def test_only_a_yes_is_a_fact(tmp_path, title, columns):
    rows = "Yes,a,r,b\n1,'=c,r,b\nno,d,s,b\nFALSE,e,r,b\n?,f,r,b\n,g,r,b\n,h,,\n"
    facts, ids, dropped = read(
        tmp_path, f"{title},head,relation,tail\n{rows}", header=header_of_facts(columns, None)
    )
    assert facts == [("a", "r", "b"), ("=c", "r", "b")]
    assert sorted(ids) == ["=c", *"abdefgh"]
    assert dropped == {
        "facts whose verdict is no": 2,
        "facts whose verdict is unsure": 1,
        "facts with no verdict": 1,
    }


@pytest.mark.parametrize(
    ("word", "problem"), [("nope", "verdict is 'nope'"), ("no", "no row"), ("", "no row")]
)
def test_refusals(tmp_path, word, problem):
    with pytest.raises(InputError, match=problem):
        read(tmp_path, f"head,relation,tail,verdict\na,r,b,{word}\n")


def test_a_column_of_tails_is_no_verdict(tmp_path):
    header = header_of_facts("topic,question,answer", None)
    assert read(tmp_path, "topic,question,answer\na,r,b\n", header=header)[0] == [("a", "r", "b")]
