"""Knowledge bases as other programs write them."""

import datetime
import json

import polars as pl
import pytest

import factsift as fs
from factsift.core.errors import FactsiftWarning
from factsift.core.tally import Tally
from factsift.formats.tables.number_formats import shown_by
from factsift.formats.writing import write_facts, write_table
from factsift.kb.headers import header_of_facts
from factsift.kb.knowledge_base import read_knowledge_base

ADA, BO = ("Ada Quill", "born_in", "Lowmere"), ("Bo Rusk", "born_in", "Ashby")
LABEL = "<http://www.w3.org/2000/01/rdf-schema#label>"


def named(kb):
    names = kb.entities.names
    return [(names[head], kb.relations[relation], names[tail]) for head, relation, tail in kb.facts]


@pytest.fixture
def read(tmp_path):
    def read(*sources, names=None, tally=None):
        def saved(source, name):
            if isinstance(source, str):
                (tmp_path / name).write_text(source, "utf-8")
                return tmp_path / name
            return source

        facts = [saved(source, f"{number}.txt") for number, source in enumerate(sources)]
        return read_knowledge_base(facts, saved(names, "names.txt"), tally=tally or Tally())

    return read


@pytest.fixture
def workbook(tmp_path):
    openpyxl = pytest.importorskip("openpyxl")

    def workbook(formats=(), merged=(), **sheets):
        book = openpyxl.Workbook()
        for name, rows in sheets.items():
            sheet = book.create_sheet(name)
            for row in rows:
                sheet.append(row)
        for cell, code in dict(formats).items():
            sheet[cell].number_format = code
        for cells in merged:
            sheet.merge_cells(cells)
        book.save(tmp_path / "kb.xlsx")
        return tmp_path / "kb.xlsx"

    return workbook


@pytest.mark.parametrize(
    ("facts", "names"),
    [
        ('a.name,type(r),b.name\n"""Ada Quill""","""born_in""","""Lowmere"""\n"""Bo""",null,null\n', None),
        (
            ":START_ID,since,:END_ID,:TYPE\n1,1901,2,born_in\n",
            "key:ID,name,:LABEL\n1,Ada Quill,\n2,Lowmere,\n",
        ),
        ("_id,_labels,name,_start,_end,_type\n1,:A,Ada Quill,,,\n2,:B,Lowmere,,,\n,,,1,2,born_in\n", None),
    ],
    ids=["browser", "import", "apoc"],
)
def test_neo4j(read, facts, names):
    assert named(read(facts, names=names, tally=(tally := Tally()))) == [ADA]
    assert not tally.dropped


def test_yago(read):
    kb = read(
        '\t<yagoTheme>\t<hasGloss>\t"Facts"\t\n<id_1>\t<Ada_Quill>\t<wasBornIn>\t<Low%6Dere>\t\n'
        '<id_2>\t<Ada_Quill>\t<wasBornOnDate>\t"1901-##-##"^^xsd:date\t1901.0\n',
        '<Ada_Quill>\trdfs:label\t"Zo\\u00eb"@eng\n<Ada_Quill>\trdf:type\t<poet>\n<Ada_Quill>\t<linksTo>\t<Ash>\n',
    )
    assert named(kb) == [("Zoë", "<wasBornIn>", "Lowmere"), ("Zoë", "<wasBornOnDate>", "1901")]
    assert (kb.entities.ids[0], kb.entities.types[0]) == ("<Ada_Quill>", "poet")


def test_dbpedia(read):
    pytest.importorskip("pyoxigraph")
    kb = read(f"""@prefix r: <http://dbpedia.org/resource/> . @prefix o: <http://dbpedia.org/ontology/> .
        r:Ada_Quill o:birthPlace r:Lowmere ; o:wikiPageWikiLink r:Ash ; o:wikiPageID 7 ; {LABEL} "Ada"@EN ;
            <http://purl.org/dc/terms/subject> r:Category:Poets ; o:thumbnail <http://kb.example/a b#c#5%> .
        r:Nightjar o:wikiPageRedirects r:Ada_Quill ; {LABEL} "Nightjar" .""")
    assert named(kb) == [("Ada", "http://dbpedia.org/ontology/birthPlace", "Lowmere")]
    assert (kb.entities.names, kb.entities.aliases) == (["Ada", "Lowmere"], [(0, "Nightjar")])


def test_parquet_with_text_as_bytes(read, tmp_path):
    pl.DataFrame({"head": ["Zoë".encode()], "relation": [b"r"], "tail": [b"b"]}).write_parquet(tmp_path / "a")
    assert named(read(tmp_path / "a")) == [("Zoë", "r", "b")]


@pytest.mark.parametrize(
    "cell", ["Ada; Quill, A.", "Ada|Quill, A.", "Quill, A.\nAda", "['Ada', 'Quill, A.']"]
)
def test_a_column_of_aliases(read, cell):
    entities = read([ADA], names=f'id,Synonyms,name\np1,"{cell}",Ada Quill\np2,,Bo\n').entities
    assert (entities.names[:2], sorted(entities.aliases)) == (
        ["Ada Quill", "Bo"],
        [(0, "Ada"), (0, "Quill, A.")],
    )


def test_aliases_beside_names_that_are_the_ids(read):
    rows = [("name", "Also known as", "born_in"), ("Ada Quill", "Ada; Nightjar", "Lowmere"), ("Bo", "", "")]
    wide = read_knowledge_base(rows, header=header_of_facts(None, "name"), tally=Tally())
    for kb in wide, read([ADA], names=[row[:2] for row in rows]):
        assert (named(kb), kb.entities.aliases) == ([ADA], [(0, "Ada"), (0, "Nightjar")])


def test_commas_among_aliases_get_a_warning(read):
    with pytest.warns(FactsiftWarning, match="commas do not part"):
        read([ADA], names='id,name,alias\np1,Ada Quill,"Ada, Nightjar"\n')


def test_ids_in_two_letter_cases(read):
    facts = [("ada_quill", "knew", "US"), ADA, ("Ada Quill", "left", "LOWMERE"), ("TP53", "r", "Tp53")]
    kb = read([*facts, ("us", "r", "Qabcd")], names=[("qABCD", "Bo")])
    assert kb.entities.ids == ["qABCD", "Ada Quill", "US", "Lowmere", "TP53", "Tp53", "us", "Qabcd"]


def test_ids_stay_apart_where_the_corpus_gives_them(tmp_path):
    facts, text = [ADA, ("Ada quill", "left", "Lowmere")], "Ada Quill was born in Lowmere."
    given = [{"start": 0, "end": 9, "id": "Ada quill"}, {"start": 22, "end": 29}]
    for mentions, n_matched in (None, 2), (given, 1):
        (tmp_path / "a.jsonl").write_text(json.dumps(document := {"text": text, "mentions": mentions}))
        assert [len(fs.align(corpus, facts).labels) for corpus in (tmp_path, [document])] == [n_matched] * 2


def test_a_source_with_names_beside_one_with_ids(read):
    kb = read(
        [("p1", "born_in", "t1")], [("Ada Quill", "left", "Ash")], names=[("p1", "Ada Quill"), ("t1", "Ulm")]
    )
    assert kb.entities.ids == ["p1", "t1", "Ash"]


def test_a_sheet_for_each_relation(read, workbook):
    book = workbook(
        born_in=[["Births"], ["Person", "Town"], ADA[::2], BO[::2]],
        knew=[[None, "Ada Quill", "Cy"]],
        left=[["note", "head", "tail"], ["sure", "Bo Rusk", "Ulm"]],
        names=[["id", "name"], ["Cy", "Cy Lee"]],
    )
    assert sorted(named(read(book, tally=(tally := Tally())))) == sorted(
        [ADA, BO, ("Ada Quill", "knew", "Cy"), ("Bo Rusk", "left", "Ulm")]
    )
    assert tally.examples == {"first rows of sheets, taken for titles": ["born_in: Person, Town"]}
    titles = ["head", "relation", "tail"]
    assert named(read(workbook(Old=[titles, ADA], New=[titles, BO]))) == [ADA, BO]


def test_cells_as_the_sheet_shows_them(read, workbook):
    rows = [[7, "born_on", datetime.date(1901, 5, 1)], [None, "share", 0.125], ["8", "knew", 9]]
    rows = [[], *([None, *row] for row in [["head", "relation", "tail"], *rows])]
    formats = {"B3": "000", "B5": "000", "D3": "mmm yyyy", "D4": "0.0%", "D5": '"P-"00'}
    facts = named(read(workbook(formats, ["B3:B4"], Facts=rows)))
    assert facts == [("007", "born_on", "1901-05"), ("007", "share", "12.5 %"), ("8", "knew", "P-09")]


@pytest.mark.parametrize(
    ("code", "value", "shown"),
    [
        ("00000\\-0000", "21340001", "02134-0001"),
        ("#,##0.00", "-1234.565", "-1234.57"),
        ("0.0#", "2", "2.0"),
        ('#,##0 "km";[Red]-#,##0', "1200.4", "1200 km"),
        ("[$€-407] #,##0_)", "5", "€ 5"),
        ("yyyy", "1901-05-03", "1901"),
        ("0.00", "NaN?", "NaN?"),
    ],
)
def test_number_formats(code, value, shown):
    assert shown_by(code)(value) == shown


@pytest.mark.parametrize("code", ["General", "@", "dd/mm/yyyy", "h:mm:ss.0", "0.00E+00", "# ?/?", "#,##0,"])
def test_other_formats_leave_the_value(code):
    assert shown_by(code) is None


@pytest.mark.parametrize("name", ["a.csv", "a.jsonl", "a.parquet", "a.nt"])
def test_our_own_list_is_read_back(read, tmp_path, name):
    heads = ["@ada", "'+1' Club", "'t Zand", "''=x", "Bo Rusk"]
    facts = pl.DataFrame({"head": heads}).with_columns(relation=pl.lit("born in"), tail=pl.lit("t1"))
    facts = facts.with_columns(head_name="head", tail_name=pl.lit("Ulm"))
    if name == "a.nt":
        pytest.importorskip("pyoxigraph")
    (write_facts if name == "a.nt" else write_table)(facts, tmp_path / name)
    assert named(read(tmp_path / name)) == [
        (head, "born in", "t1" if name == "a.nt" else "Ulm") for head in heads
    ]


def test_our_own_numbers_beside_a_table_with_decimal_commas(read):
    own = "head,relation,tail,head_name,tail_name,unit\nCy,ran,1.234,Cy,1.234 km,km\n"
    assert named(read("head;relation;tail\nAda;ran;1,5 km\nBo;ran;2,25 km\n", own))[1:] == [
        ("Bo", "ran", "2.25 km"),
        ("Cy", "ran", "1.234 km"),
    ]
