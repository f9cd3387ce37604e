"""Each layout of a corpus or table gives its right content, and a damaged one a message."""

import bz2
import gzip
import io
import json
import lzma
import random
import zipfile
from contextlib import suppress

import polars as pl
import pytest

from factsift.core.errors import InputError
from factsift.core.tally import Tally
from factsift.core.work.result_cache import ResultCache
from factsift.formats import files, json_values, lines
from factsift.formats.corpora import markup
from factsift.formats.corpora.shards import Reading
from factsift.formats.corpora.sources import read_carried_facts
from factsift.formats.corpora.tasks import CorpusTasks
from factsift.formats.sentences.source import Source
from factsift.formats.tables import workbook as workbooks
from factsift.kb.knowledge_base import read_knowledge_base

DOCUMENTS = [("007", "Ada", 'Zoë said, "go";\nand left, twice.'), ("NA", "", "Bo left Ash.")]
RECORDS = [dict(zip(("id", "title", "text"), document, strict=True)) for document in DOCUMENTS]
FRAME = pl.DataFrame(RECORDS)
LINES = FRAME.write_ndjson()

PUBTATOR = """11|t|Zorvex and rash.
11|a|Skin and eye pain in mice.
11\t0\t6\tZorvex\tChemical\tD1
11\t11\t15\trash\tDisease\tD2
11\t17\t34\tSkin and eye pain\tDisease\tD3|D4\tSkin pain|eye pain
11\t38\t42\tmice\tSpecies\t-1
11\tCID\tD1\tD2

12|t|No findings.
12|a|
"""
DOCRED = [
    {
        "title": title,
        "sents": [["Ada", "Quill", "left", "."], ["She", " ", "saw", "Lowmere"]],
        "vertexSet": [
            [
                {"name": "Ada Quill", "sent_id": 0, "pos": [0, 2], "type": "PER"},
                {"name": " ", "sent_id": 1, "pos": [1, 2], "type": "PER"},
            ],
            [{"name": "Lowmere", "sent_id": 1, "pos": [3, 4], "type": "LOC", "global_pos": [7, 7]}],
        ],
        "labels": [{"h": 0, "t": 1, "r": relation, "evidence": []} for relation in ("P551", "P19")],
    }
    for title in ("A", "B")
]
WIKI = """<doc id="5" url="https://wiki.example/wiki?curid=5" title="Quill &amp; Co">
Quill &amp; Co

Quill &amp; Co is in &lt;a href="Ash"&gt;Ash&lt;/a&gt;.
</doc>
"""
WIKI_JSON = {
    "id": "5",
    "url": "https://wiki.example/wiki?curid=5",
    "title": "Quill & Co",
    "text": 'Quill &amp; Co is in &lt;a href="Ash"&gt;Ash&lt;/a&gt;.',
}
HTML = """<!DOCTYPE html><html><head><meta charset="latin1"><title>Zo&euml;</title><style>p {}</style>
<body><nav><a href="/">Home</a></nav><h1>News</h1><p>Zoë <b>Qu</b>ill
   joined A&amp;B<script>let a = "<p>";</script>.<!-- no --><p hidden>No.<p>One<br>two
<table><tr><td>Ada<td>Ash<tr><td>Bo</table>"""
MARKDOWN = """---
title: "Zoë"
---
# News
**Zoë Quill** joined [A&B](https://ab.example) with Ada_Quill.

```
Ada = Ash
```
- One
- Two
"""


N_DAMAGED = 100


def workbook(**sheets):
    """The least that makes an .xlsx file."""

    def cell(value, place):
        if isinstance(value, str):
            return f'<c r="{place}" t="inlineStr"><is><t>{value}</t></is></c>'
        return f'<c r="{place}"><v>{value}</v></c>'

    kind = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    listed = "".join(f'<sheet name="{name}" r:id="{name}"/>' for name in sheets)
    links = "".join(
        f'<Relationship Id="{name}" Type="{kind}/worksheet" Target="worksheets/{name}.xml"/>'
        for name in sheets
    )
    parts = {
        "_rels/.rels": f'<Relationships><Relationship Type="{kind}/officeDocument" Target="xl/workbook.xml"/>'
        "</Relationships>",
        "xl/workbook.xml": f'<workbook xmlns:r="{kind}"><sheets>{listed}</sheets></workbook>',
        "xl/_rels/workbook.xml.rels": f"<Relationships>{links}</Relationships>",
    }
    for name, rows in sheets.items():
        cells = (
            "".join(cell(value, f"{'ABCD'[at]}{line}") for at, value in enumerate(row))
            for line, row in enumerate(rows, 1)
        )
        body = "".join(f"<row>{row}</row>" for row in cells)
        parts[f"xl/worksheets/{name}.xml"] = f"<worksheet><sheetData>{body}</sheetData></worksheet>"
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name, content in parts.items():
            archive.writestr(zipfile.ZipInfo(name), content)
    return file.getvalue()


@pytest.fixture
def write(tmp_path):
    def write(name, content):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return write


def read(corpus, tally=None, **options):
    tally = tally or Tally()
    plan = CorpusTasks(corpus, Reading(**options), tally)
    next(plan.opening())
    return [document for task in plan.tasks(ResultCache(None)) for document in task.make().documents(tally)]


def plain(corpus, **options):
    return [(document.id, document.title, document.text) for document in read(corpus, **options)]


def mentions(document):
    return [(document.text[start:end], id_, type_) for start, end, id_, type_ in document.mentions]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", LINES),
        ("a.json", FRAME.write_json()),
        ("a.json", json.dumps(RECORDS, indent=2)),
        ("a.json", "\n".join(json.dumps(record, indent=2) for record in RECORDS)),
        ("a.csv", FRAME.write_csv()),
        ("a.csv", "\ufeffText\r\n" + FRAME.rename(str.title).write_csv(separator=";") + ";;\r\n"),
        ("a.tsv", FRAME.select("text", "title", "id", extra=1).write_csv(separator="\t")),
        ("a.gz", gzip.compress(LINES.encode(), mtime=0)),
        ("a.csv.bz2", bz2.compress(FRAME.write_csv().encode())),
        ("a.xz", lzma.compress(LINES.encode())),
        ("a.zst", b"".join(files.zstd.compress(line.encode()) for line in LINES.splitlines(True))),
    ],
    ids=lambda value: value if len(value) < 10 else "",
)
def test_records_in_any_layout(write, monkeypatch, name, content):
    monkeypatch.setattr(json_values, "_CHUNK", 7)
    assert plain(write(name, content)) == DOCUMENTS


def test_parquet_and_another_text_column(tmp_path):
    FRAME.rename({"text": "Body"}).write_parquet(tmp_path / "a[1].parquet")
    assert plain(tmp_path, text_column="body") == DOCUMENTS
    with pytest.raises(InputError, match=r"its keys: id, title, Body.*--text-column"):
        read(tmp_path / "a[1].parquet")


def test_a_column_of_text_alone_keeps_its_commas_and_quotes(write):
    texts = ["Ada left, twice.", '"Go," said Bo.', "x" * 99_000]
    assert [document.text.strip() for document in read(write("a.csv", "\n".join(["text", *texts])))] == texts


def test_a_text_column_that_no_file_can_have_is_refused(write):
    with pytest.raises(InputError, match="--text-column is for"):
        read(write("a.txt", "Ada left."), text_column="body")


@pytest.mark.parametrize("encoding", ["utf-16", "utf-32", "utf-8-sig"])
def test_a_byte_order_mark_names_the_encoding(write, encoding):
    assert plain(write("a", LINES.encode(encoding)), encoding="cp1252") == DOCUMENTS


@pytest.mark.parametrize("n_lines", [0, 3, 5_000])
def test_a_bad_byte_is_reported_with_its_line(write, n_lines):
    with pytest.raises(InputError, match=f"line {n_lines + 1}: the encoding is not utf-8"):
        read(write("a.txt", "Zoë left.\r\n".encode() * n_lines + b"Zo\xeb left.\r\nBo too."))


def test_iterables_are_streamed():
    for corpus in (iter(RECORDS), FRAME.lazy(), tuple(RECORDS)):
        assert plain(corpus) == DOCUMENTS
    assert plain(pl.Series([None, "Ada left."])) == [("1", "", "Ada left.")]
    endless = iter(lambda: "Ada left.", None)
    assert next(CorpusTasks(endless, Reading(), Tally()).opening()).text == "Ada left."


def test_pages_give_the_text_that_a_reader_sees(write):
    assert plain(write("a", HTML)) == [
        ("a", "Zoë", "News\n\nZoë Quill joined A&B.\n\nOne\ntwo\n\nAda | Ash\n\nBo")
    ]
    assert plain(write("a.md", MARKDOWN)) == [
        ("a.md", "Zoë", "News\n\nZoë Quill joined A&B with Ada_Quill.\n\nOne\n\nTwo")
    ]


@pytest.mark.parametrize("content", [WIKI, WIKI.replace("\n", "\r"), json.dumps(WIKI_JSON)])
def test_wikiextractor(write, content):
    assert plain(write("wiki_00", content).parent) == [("5", "Quill & Co", "Quill & Co is in Ash.")]


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_pubtator(write, ending):
    path, tally = write("a.txt", PUBTATOR.replace("\n", ending)), Tally()
    first, second = read(path, tally)
    assert (first.id, first.text) == ("11", "Zorvex and rash. Skin and eye pain in mice.")
    assert mentions(first) == [
        ("Zorvex", "D1", "Chemical"),
        ("rash", "D2", "Disease"),
        ("Skin and eye pain", "D3", "Disease"),
        ("Skin and eye pain", "D4", "Disease"),
    ]
    assert second.mentions is None
    assert tally.examples == {"mentions that are linked to no concept": ["a.txt, line 6"]}
    assert read_carried_facts(path, "utf-8") == [("D1", "CID", "D2")]


def test_pubtator_offsets_need_not_count_spaces_after_the_title(write):
    first, _ = read(write("a.txt", PUBTATOR.replace("\n", " \n")))
    assert mentions(first)[2] == ("Skin and eye pain", "D3", "Disease")


def test_pubtator_ids_mean_one_thing_in_every_article(write):
    change = "tmVar:p|SUB|A|1|T;HGVS:p.A1T;VariantGroup:{};CorrespondingGene:7"
    concepts = [
        ("Gene", "7;8"),
        ("Species", "7"),
        ("Species", "9"),
        ("SNP", "tmVar:rs5;VariantGroup:0;RS#:5"),
        ("ProteinMutation", change.format(0)),
        ("ProteinMutation", change.format(1)),
        ("SequenceVariant", "c|DEL|3|"),
    ]
    lines = ["1|t|Zorvex", *(f"1\t0\t6\tZorvex\t{type_}\t{id_}" for type_, id_ in concepts)]
    lines += ["1\tr\t7;8\t9", "1\tr\tRS#:5;CorrespondingGene:7\tc|DEL|3|"]
    (article,) = read(write("a.txt", "\n".join(lines)))
    ids = ["7", "8", "NCBITaxon:7", "NCBITaxon:9", "rs5", "7:p.A1T", "7:p.A1T", "c|DEL|3|"]
    assert [mention.id for mention in article.mentions] == ids
    assert article.facts == (("7", "r", "NCBITaxon:9"), ("8", "r", "NCBITaxon:9"), ("rs5", "r", "c|DEL|3|"))


def test_pubtator_as_a_knowledge_base(write):
    more = "13|t|Pain\n13\t0\t4\tPain\tDisease\tD3\n13\t0\t4\tPain\tDisease\tD2\n"
    more += "14|t|Ache\n14\t0\t4\tAche\tDisease\tD3"
    kb = read_facts(write("a.txt", PUBTATOR + more))
    entities = kb.entities
    assert [entities.names[entity] for entity in kb.facts[0, ::2]] == ["Zorvex", "rash"]
    assert (entities.names[entities.ids.index("D3")], entities.aliases) == ("Ache", [])


@pytest.mark.parametrize(
    "spans",
    [[(1, 6), (11, 17)], [(0, 4), (10, 15)], [(0, 1), (2, 3)]],
    ids=["from-1", "end-included", "tokens"],
)
def test_offsets_that_cannot_be_right_are_refused(write, spans):
    def corpus(spans, text="Quill saw Ashton again"):
        return [{"text": text, "mentions": [{"start": start, "end": end} for start, end in spans]}] * 5

    for given in corpus(spans), write("a.json", json.dumps(corpus(spans))):
        with pytest.raises(InputError, match=r" 1: the offsets of \d+ of 10 mentions fall inside a word"):
            read(given)
    assert len(read(corpus([(0, 5), (10, 13)]))) == len(read(corpus(spans, "杉川" * 9))) == 5


def test_docred(write):
    labels = {"head": [0, 0], "tail": [1, 1], "relation_id": ["P551", "P19"], "relation_text": ["a", "b"]}
    served = [document | {"labels": labels} for document in DOCRED]  # by Hugging Face
    in_parquet = write("a.parquet", saved(pl.DataFrame(served).write_parquet))
    for corpus in (write("a.json", json.dumps(DOCRED)), DOCRED, served, in_parquet):
        first, _ = read(corpus)
        assert first.text == "Ada Quill left .\n\nShe   saw Lowmere"
        assert mentions(first) == [("Ada Quill", "A#0:Ada Quill", "PER"), ("Lowmere", "A#1:Lowmere", "LOC")]
        assert read_carried_facts(corpus, "utf-8") == [
            (f"{title}#0:Ada Quill", relation, f"{title}#1:Lowmere")
            for title in "AB"
            for relation in ("P551", "P19")
        ]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "id,text\n1,Ada left, twice.\n", "line 2: expected 2 cells, found 3"),
        ("a.csv", 'id,text\n1,"Ada left.\n2,"Bo left."\n', "line 2: a quote is never closed"),
        ("a.csv", 'id,text\n1,Ada\n2,"Bo le', "line 3: a quote is never closed"),
        ("a.json", '[{"text": "Ada"},\n{"text": "Bo"}', "line 2: the JSON array is cut off"),
        ("a.json", json.dumps(DOCRED).replace("[3, 4]", "[3, 5]"), "'A', \"pos\" has 5"),
        ("a.json", json.dumps(DOCRED).replace('"h": 0', '"h": -1'), '"h" has -1'),
        ("a.txt", WIKI[:-8], "line 1: the article is never closed"),
        ("a.txt", PUBTATOR.replace("11\tCID", "9\tCID"), "line 7: this is no line of the document"),
        ("a.txt", PUBTATOR.replace("|t|", "|t|The "), "line 3: 4 of 4 mentions are not where"),
        ("a.bz2", bz2.compress(b"Ada left.")[:-4], "bzip2 file is cut off"),
        ("a.zst", files.zstd.compress(b"Ada left.")[:-4], "zstd file is cut off"),
        ("a.jsonl", '{"text": ' + "[" * 100_000, "nested too deeply"),
        ("a.json", "[" * 100_000, "nested too deeply"),
        ("a.md", ">" * 100 + " Ada", "nested 100 deep"),
    ],
    ids=lambda value: value[-12:] if isinstance(value, str) else "",
)
def test_a_bad_file_gets_its_cause(write, name, content, message):
    with pytest.raises(InputError, match=message):
        read(write(name, content))


def test_limits_on_size(write, monkeypatch):
    for module in (lines, json_values, markup):
        monkeypatch.setattr(module, "MAX_LINE", 100)
    monkeypatch.setattr(files, "FREELY_UNPACKED", 1_000)
    assert len(read(write("a.json", json.dumps([{"text": "Ada left."}] * 50)))) == 50
    for name, content, message in [
        ("a.txt", "a" * 101, "line has more than 100"),
        ("a.json", json.dumps([{"text": "a" * 101}]), "record has more than 100"),
        ("a.md", "a\n" * 51, "file has more than 100"),
        ("a.bz2", bz2.compress(b"a\n" * 100_000), "unpacks to more than 500 times"),
    ]:
        with pytest.raises(InputError, match=message):
            read(write(name, content))


def saved(write):
    write(file := io.BytesIO())
    return file.getvalue()


def read_facts(path):
    return read_knowledge_base(path, tally=Tally())


TABLE = pl.DataFrame({"head": ["a"], "relation": ["r"], "tail": ["b"]})
TURTLE = '@prefix k: <http://kb.example/> .\nk:a k:r k:b, [ k:s (1 "é"@en) ] ; a k:C .\n'
SAMPLES = {
    "a.csv": (read, FRAME.write_csv()),
    "a.json": (read, json.dumps(DOCRED[:1])),
    "b.json": (read, json.dumps(RECORDS, indent=1)),
    "a.txt": (read, PUBTATOR),
    "wiki_00": (read, WIKI),
    "a.html": (read, HTML),
    "a.md": (read, MARKDOWN),
    "a.bz2": (read, bz2.compress(LINES.encode())),
    "a.zst": (read, files.zstd.compress(LINES.encode())),
    "a.xz": (read, lzma.compress(LINES.encode())),
    "a.parquet": (read, saved(FRAME.write_parquet)),
    "facts.parquet": (read_facts, saved(TABLE.write_parquet)),
    "facts.xlsx": (read_facts, workbook(Facts=[TABLE.columns, ["a", "r", 7]])),
    "facts.jsonl": (read_facts, TABLE.write_ndjson()),
    "facts.ttl": (read_facts, TURTLE),
}
SPLINTERS = [
    *(bytes([byte]) for byte in b"\"',[]{}<>|-9 \t\n\r\0\xff"),
    b"",
    b"null",
    b"[]",
    b"1e999",
    b"\\ud800",
]


@pytest.mark.parametrize("name", SAMPLES)
def test_damage_never_gives_a_traceback(write, name):
    (reader, sample), dice = SAMPLES[name], random.Random(0)
    if name.endswith(".ttl"):
        pytest.importorskip("pyoxigraph")
    sample = sample.encode() if isinstance(sample, str) else sample
    reader(write(name, sample))
    for _ in range(N_DAMAGED):
        start, splinter = dice.randrange(len(sample)), dice.choice(SPLINTERS)
        end = start + dice.choice([0, 1, 4, len(splinter), len(splinter), len(sample)])
        with suppress(InputError):
            reader(write(name, sample[:start] + splinter + sample[end:]))


def test_a_spreadsheet(write, monkeypatch):
    rows = [["My facts"], [], ["", "Tail", "Head", "Relation"], ["", "NA", "007", "r"], ["", 12, "1e5", "r"]]
    book = workbook(
        Notes=[["Draft"]], Facts=[*rows, ["", 12, "1e5", "r"]], Names=[["id", "name"], [12, "Zoë"]]
    )
    path, tally = write("kb.xlsx", book), Tally()
    kb = read_knowledge_base(path, path, tally=tally)
    assert [[kb.entities.names[entity] for entity in fact[::2]] for fact in kb.facts] == [
        ["007", "NA"],
        ["1e5", "Zoë"],
    ]
    assert tally.examples == {
        "sheets that hold no facts": ["Notes"],
        "repeated facts": ["kb.xlsx, sheet Facts, line 6"],
    }
    with pytest.raises(InputError, match="which sheet holds the facts: Old, New"):
        read_facts(write("kb.xlsx", workbook(Old=rows[3:], New=rows[3:])))
    monkeypatch.setattr(workbooks, "MAX_CELLS", 19)
    with pytest.raises(InputError, match="reaches to D5"):
        read_facts(write("kb.xlsx", workbook(Facts=rows)))


def with_row(row):
    """A small table of facts, and then this row."""
    book = zipfile.ZipFile(io.BytesIO(workbook(Facts=[["head", "relation", "tail"], ["a", "r", "b"]])))
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name in book.namelist():
            archive.writestr(name, book.read(name).decode().replace("</sheetData>", f"{row}</sheetData>"))
    return file.getvalue()


@pytest.mark.parametrize(
    "row",
    [
        '<row><c r="CQ1048576"><v>1</v></c></row>',
        "<row><c t='n' r='CQ1048576'><v>1</v></c></row>",
        f'<row r="1048576">{"<c/>" * 94}<c><v>1</v></c></row>',
    ],
    ids=["usual", "other-attributes", "implied-place"],
)
def test_a_stray_cell_is_refused(write, row):
    with pytest.raises(InputError, match=r"reaches to CQ1048576.*with 7 filled"):
        read_facts(write("kb.xlsx", with_row(row)))


def test_a_far_cell_with_only_a_style_is_harmless(write):
    book = with_row('<row><c r="CP1048576" s="0"></c><c r="CQ1048576" s="0"/></row>')
    assert len(read_knowledge_base(write("kb.xlsx", book), tally=Tally()).facts) == 1


def test_a_stray_cell_in_an_ods_file_is_refused(write):
    cell = '<table:table-cell office:value-type="float" office:value="1"/>'
    gap = '<table:table-row table:number-rows-repeated="999999"><table:table-cell/></table:table-row>'
    last = f'<table:table-row><table:table-cell table:number-columns-repeated="26"/>{cell}</table:table-row>'
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr("content.xml", f"<table:table>{gap}{last}</table:table>")
    with pytest.raises(InputError, match="reaches to AA1000000"):
        read_facts(write("kb.ods", file.getvalue()))


@pytest.mark.parametrize("reader", [read, read_facts, lambda path: Source(path, "utf-8")])
@pytest.mark.parametrize(
    "text",
    [
        pl.repeat("a", 2_000_000),
        pl.repeat("a" * 20_000_000, 1),
        pl.repeat("a" * 100_000, 1_000),
        pl.repeat("a" * 100_000, 1_000).cast(pl.Categorical),
        pl.struct(pl.repeat("a" * 100_000, 1_000)).implode(),
    ],
    ids=["many-rows", "long-text", "repeated-text", "categories", "nested"],
)
def test_parquet_unpacks_within_a_limit(tmp_path, reader, text):
    pl.select(text=text).write_parquet(path := tmp_path / "a.parquet", statistics=False, row_group_size=10**7)
    with pytest.raises(InputError, match="unpacks to more than 500 times"):
        reader(path)
