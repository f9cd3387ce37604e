import gzip

import polars as pl
import pytest

from factsift.core.errors import InputError
from factsift.core.records import Entities
from factsift.core.tally import Tally
from factsift.kb.knowledge_base import read_knowledge_base

FACTS = [("Zoë", "born_in", "NA"), ("007", "born_in", "1e5"), ("null", "born_in", "Ash; Lowmere")]
HEADER = ("head", "relation", "tail")


def lines(rows, form="{},{},{}\n"):
    return "".join(form.format(*row) for row in rows)


def read(source, names=None, **options):
    tally = Tally()
    kb = read_knowledge_base(source, names, tally=tally, **options)
    ids = kb.entities.ids
    return [(ids[head], kb.relations[relation], ids[tail]) for head, relation, tail in kb.facts], kb, tally


@pytest.fixture
def file(tmp_path):
    def write(content):
        (tmp_path / "facts.csv").write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / "facts.csv"

    return write


@pytest.mark.parametrize(
    "content",
    [
        lines([HEADER, *FACTS]),
        lines([HEADER, *FACTS], '"{}";"{}";"{}"\r\n'),
        lines([HEADER, *FACTS], "{}\t{}\t{}\r"),
        "\ufeffMy facts, all of them\n,,\n" + lines([HEADER, *FACTS], " {} , {} , {} ,\n\n"),
        lines([HEADER, *FACTS], "{}\t{}\t{}\r\n").encode("utf-16"),
        gzip.compress(lines([HEADER, *FACTS]).encode(), mtime=0),
        lines([("Subject", "Predicate", "Object"), *FACTS]),
        lines([("Head", "Relation", "Tail"), *FACTS], "{2},source,{0},{1}\n"),
        lines(FACTS),
        "```csv\n" + lines([HEADER, *FACTS]) + "```\n",
        "".join(f'{{"head": "{h}", "relation": "{r}", "tail": "{t}"}}\n' for h, r, t in FACTS),
        lines(FACTS).replace(" ", "\xa0"),
        "My facts\n" + lines(FACTS, "{0}\t{2}\t{1}\n"),
        lines([HEADER, FACTS[0], ("007", "Born_In", "1e5"), ("null", "born_in ", "Ash; Lowmere")]),
    ],
)
def test_the_same_facts_in_any_layout(file, content):
    facts, _, tally = read(file(content))
    assert (facts, tally.dropped) == (FACTS, {})


def test_lists_frames_and_parquet(tmp_path):
    frame = pl.DataFrame(FACTS, HEADER, orient="row")
    frame.write_parquet(tmp_path / "facts.parquet")
    for source in (
        FACTS,
        frame,
        frame.to_dicts(),
        pl.DataFrame(FACTS, orient="row"),
        tmp_path / "facts.parquet",
    ):
        assert read(source)[0] == FACTS


@pytest.mark.parametrize("encoding", ["utf-16-le", "cp1252"])
def test_another_encoding_is_named_as_the_cause(file, encoding):
    path = file(lines([HEADER, *FACTS]).encode(encoding))
    with pytest.raises(InputError, match="--encoding"):
        read(path)
    assert read(path, encoding=encoding)[0] == FACTS


def test_what_is_skipped_is_counted_with_its_line(file):
    facts, kb, tally = read(file("head,relation,tail\na,r,b\na,r,b\na,r,a\na,,b\nc\na,NA,d\na,s,b\n"))
    assert facts == [("a", "r", "b"), ("a", "s", "b")]
    assert (kb.relations, kb.entities.ids) == (["NA", "r", "s"], ["a", "b", "c", "d"])
    assert tally.examples == {
        "repeated facts": ["facts.csv, line 3"],
        "facts whose head is their tail": ["facts.csv, line 4"],
        "facts with an empty cell": ["facts.csv, line 5"],
        "facts whose relation is NA": ["facts.csv, line 7"],
    }


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        ("head,relation,tail\n", "empty"),
        ("a,r,b\nc,s,d\n", "unclear which column"),
        ("who,relation,what\na,r,b\n", "line 1: found no known header"),
        ("a,b\nc,d\n", "line 1: found no known header"),
        ("head,relation,tail\na,r,Ash, Lowmere\n", "line 2: expected 3 cells, found 4"),
        ('head,relation,tail\na,r,"b\nc,r,d\ne,r,f\n', "line 2: a quote is never closed"),
        (b"PK\x03\x04", "xlsx"),
        (b"PAR1\x15\x00", "Parquet"),
    ],
)
def test_a_bad_table(file, content, message):
    with pytest.raises(InputError, match=message):
        read(file(content))


def test_the_column_names_of_a_frame_are_never_a_fact():
    with pytest.raises(InputError, match="no known header"):
        read(pl.DataFrame(FACTS, ["who", "did", "what"], orient="row"))


def test_names_aliases_and_types(file):
    names = file("ID,Name,Type\ne1,Ada Quill,person\ne1,A. Quill,\ne9,Ash,\n,Nobody,\n")
    _, kb, tally = read([("e1", "born_in", "e2")], names)
    assert kb.entities == Entities(
        ["e1", "e9", "e2"], ["Ada Quill", "Ash", "e2"], ["person", "", ""], [(0, "A. Quill")]
    )
    assert tally.dropped == {"names with no id": 1}


def test_quotes_within_a_name_stay(file):
    assert read(file('head\trelation\ttail\n"Red" Quill\tr\t"Ash"\n'))[0] == [('"Red" Quill', "r", "Ash")]


def test_a_type_has_one_spelling():
    assert read(None, [("a", "Ada", "Person"), ("b", "Bo", "person")])[1].entities.types == ["person"] * 2


def test_names_add_to_the_known_entities():
    known = Entities(["e1", "Ash"], ["Ada", "Ash"], ["person", ""], [(1, "Ashby")])
    assert read(None, known=known)[1].entities == known
    assert read(None, [("e3", "Bo"), ("e1", "Ada Quill")], known=known)[1].entities == Entities(
        ["e3", "e1", "Ash"], ["Bo", "Ada Quill", "Ash"], ["", "person", ""], [(1, "Ada"), (2, "Ashby")]
    )


def test_a_proposed_entity_keeps_its_type_once_a_table_lists_it():
    ids = ["Osk", "Ada", "Bo"]
    known = Entities(ids, ids, ["town", "person", "person"], [], kinds={1: "proposed", 2: "proposed"})
    entities = read([("Ada", "born_in", "Osk")], known=known)[1].entities
    assert entities == Entities(["Ada", "Osk"], ["Ada", "Osk"], ["person", "town"], [])
