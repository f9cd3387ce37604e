import polars as pl
import pytest

import factsift as fs
from factsift.cli import main
from factsift.core.errors import FactsiftError, InputError
from factsift.core.tally import Tally
from factsift.kb.headers import header_of_facts
from factsift.kb.knowledge_base import read_knowledge_base

ADA, BO = ("Ada", "born_in", "Ulm"), ("Bo", "born_in", "Ash")


def read(source, names=None, fact_columns=None, head_column=None, **options):
    tally, header = Tally(), header_of_facts(fact_columns, head_column)
    kb = read_knowledge_base(source, names, header=header, tally=tally, **options)
    ids = kb.entities.ids
    return [(ids[head], kb.relations[relation], ids[tail]) for head, relation, tail in kb.facts], tally


@pytest.fixture
def save(tmp_path):
    def save(name, text):
        (tmp_path / name).write_text(text, "utf-8")
        return tmp_path / name

    return save


def test_a_wide_sheet_beside_a_list(save):
    wide = save("sheet.csv", "head;born_in\nAda;Ulm\n")
    accepted = save("accepted.csv", "head,relation,tail\nAda,Born in,Ulm\nBo,born_in,Ash\n")
    facts, tally = read([wide, accepted], head_column="head")
    assert facts == [ADA, BO]
    assert tally.examples == {"repeated facts": ["accepted.csv, line 2"]}


def test_lists_frames_and_files_mix(save):
    frame = pl.DataFrame([BO], ["Who", "What", "Where"], orient="row")
    empty, rejected = "head,relation,tail\n", "head,relation,tail,verdict\nCy,born_in,Ulm,no\n"
    sources = [[ADA], frame, save("empty.csv", empty), save("rejected.csv", rejected)]
    assert read(sources, fact_columns="Who,What,Where")[0] == [ADA, BO]
    assert read([list(ADA), list(BO)])[0] == [ADA, BO]


def test_a_date_is_read_as_the_other_source_shows(save):
    own = save("own.csv", "head,relation,tail\nAda,born_on,23/04/1901\nBo,born_on,03/04/1902\n")
    facts, _ = read([[("Cy", "born_on", "1902-04-03"), ("Di", "born_on", "03/04/1902")], own])
    assert len({tail for head, _, tail in facts if head != "Ada"}) == 1


def test_graphs_are_one_and_relations_are_picked_among_all(save):
    pytest.importorskip("pyoxigraph")
    links = save("links.nt", "<x:a> <x:knows> <x:b> .\n<x:a> <x:hates> <x:b> .\n")
    labels = save("labels.nt", '<x:knows> <http://www.w3.org/2000/01/rdf-schema#label> "has met" .\n')
    assert read([links, labels, [ADA]], relations="has met,born_in")[0] == [ADA, ("x:a", "x:knows", "x:b")]


def test_an_error_names_its_own_file(save):
    late = save("late.csv", "head,relation,tail\nBo,born_on,03/04/1902\n")
    with pytest.raises(InputError, match=r"late\.csv, line 2: the date"):
        read([[ADA], late])


@pytest.mark.parametrize(
    "option", [{"head_column": "head"}, {"head_column": "Who"}, {"fact_columns": "a,b,c"}]
)
@pytest.mark.parametrize("content", ["head,relation,tail\nAda,born_in,Ulm\n", "<x:a> <x:knows> <x:b> .\n"])
def test_an_option_that_fits_no_source_is_refused(save, content, option):
    pytest.importorskip("pyoxigraph")
    with pytest.raises(FactsiftError, match="--" + next(iter(option)).replace("_", "-")):
        read([save("a.txt", content), save("b.txt", content)], **option)


def test_an_empty_column_is_a_relation_to_fill(save):
    sheet = save("kb.csv", ",name,born_in,employer,Date of birth\n,Ada,Ulm,N/A,\n")
    dataset = fs.align(["Ada was born in Ulm."], sheet, head_column="name")
    assert dataset.relations == ["NA", "born_in", "employer", "Date of birth"]
    assert dataset.entities.value_types == {"Date of birth": "date"}


@pytest.mark.parametrize("titles", ["person,relation,object,source", "subject,relation,place,to"])
def test_a_column_of_notes_is_not_taken_for_heads_or_tails(save, titles):
    with pytest.raises(InputError, match="--fact-columns"):
        read(save("kb.csv", f"{titles}\nAda,born_in,Ulm,letters\n"))
    assert read(save("kb.csv", "weight,source,relation,target\n1,Ada,born_in,Ulm\n"))[0] == [ADA]


def test_the_command_takes_the_option_twice(save, tmp_path):
    text = save("a.txt", "Ada Quill was born in Lowmere. Bo Rusk was born in Ashby.")
    first = save("a.csv", "head,relation,tail\nAda Quill,born_in,Lowmere\n")
    second = save("b.csv", "head,relation,tail\nBo Rusk,born_in,Ashby\n")
    main(["align", "--kb", str(first), str(text), "--kb", str(second), "--out", str(tmp_path / "data")])
    assert fs.inspect(tmp_path / "data").relations["matched"].to_list() == [2]
