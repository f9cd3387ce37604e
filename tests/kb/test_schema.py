import pytest

from factsift import InputError
from factsift.core.records import Relation
from factsift.formats.writing import write_table
from factsift.kb.schema import read_schema, schema_table, with_schema

BORN = "{head} was born in {tail}."


def test_rows_of_a_relation_are_gathered(tmp_path):
    lines = [
        "Relation;Wording;Head type;Tail type",
        "born_in;{ Head }  was born in {TAIL}.;person;",
        "Born in;{tail} is the birthplace of {head}.;;place",
        "P19;;;place",
    ]
    (tmp_path / "schema.csv").write_text("\r\n".join(lines), "utf-8-sig")
    assert read_schema(tmp_path / "schema.csv") == [
        Relation("born_in", (BORN, "{tail} is the birthplace of {head}."), "person", "place"),
        Relation("P19", (), "", "place"),
    ]


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("a,was born in,,", "needs {head} and {tail}"),
        (f",{BORN},,", "names no relation"),
        (f"a,{BORN},person,\na,,place,", "both types person and place"),
        ("\n".join(f"a,{BORN} {number},," for number in range(21)), "over 20 wordings"),
    ],
)
def test_a_bad_row_is_named(tmp_path, rows, cause):
    (tmp_path / "schema.csv").write_text(f"relation,wording,head_type,tail_type\n{rows}\n")
    with pytest.raises(InputError, match=cause):
        read_schema(tmp_path / "schema.csv")


def test_what_is_written_reads_back(tmp_path):
    relations = [Relation("=a", ("-{head} {tail}", BORN), "person"), Relation("P19")]
    write_table(schema_table(relations), tmp_path / "schema.csv")
    assert read_schema(tmp_path / "schema.csv") == relations


def test_a_new_wording_needs_a_new_cut():
    own = [Relation("http://x.org/bornIn", ("{head} {tail}",), cut=3), Relation("b", (BORN,), "t", cut=3)]
    assert with_schema(own, [Relation("bornIn", (BORN,)), Relation("B", (), "", "u")]) == [
        Relation("http://x.org/bornIn", (BORN,)),
        Relation("b", (BORN,), "t", "u", cut=3),
    ]
