from datetime import date, datetime

import polars as pl
import pytest

from factsift import FactsiftWarning
from factsift.core.errors import InputError
from factsift.core.records import Entities, Relation
from factsift.core.tally import Tally
from factsift.formats.writing import write_facts
from factsift.kb.dates import parse_date
from factsift.kb.knowledge_base import read_knowledge_base
from factsift.kb.numbers import parse_number
from factsift.kb.values import agree


def read(*tails, others=(), names=None, **options):
    facts = [(f"head {n}", "has", tail) for n, tail in enumerate(tails)] + list(others)
    return read_knowledge_base(facts, names, tally=Tally(), **options).entities


def values(entities):
    return {entities.ids[entity]: entities.names[entity] for entity in entities.of_kind("value")}


@pytest.mark.parametrize(
    "written",
    [
        *("1901-05-03", "3 May 1901", "May 3, 1901", "3rd of May, 1901", "03-May-1901", "1901/5/3"),
        *("3.5.1901", "1901-05-03T00:00:00Z", "1901-05-03 14:30:00", "Friday, May 3, 1901", "3. Mai 1901"),
        *("3 de mayo de 1901", "3 мая 1901 года", "1901年5月3日", "1901.05.03"),
    ],
)
def test_spellings_of_a_day(written):
    assert parse_date(written) == "1901-05-03"


def test_a_date_keeps_its_precision():
    written = ["May 1901", "1901-05", "05/1901", "1901", "AD 476", "4 September 476"]
    assert list(map(parse_date, written)) == ["1901-05", "1901-05", "1901-05", "1901", "0476", "0476-09-04"]


@pytest.mark.parametrize(
    "written", ["3 May", "31 February 1901", "1901.5", "19010503", "Apollo 1970", "1901-1905", "03/04/1901"]
)
def test_what_is_no_date(written):
    assert parse_date(written) is None


@pytest.mark.parametrize(
    ("written", "number", "unit"),
    [
        ("12,500", "12500", ""),
        ("12 500.50", "12500.5", ""),
        ("1,23,456", "123456", ""),
        ("−3.0 °C", "-3", "°C"),
        ("$3.5 million", "3500000", "$"),
        ("£5m", "5000000", "£"),
        ("5m", "5", "m"),
        ("12 square kilometres", "12", "km²"),
        ("40 per cent", "40", "%"),
        ("1.25E4", "12500", ""),
    ],
)
def test_spellings_of_a_number(written, number, unit):
    assert parse_number(written) == (number, unit)


def test_the_first_spelling_is_the_id():
    entities = read("3 May 1901", "1901-05-03", "1902")
    assert values(entities) == {"3 May 1901": "1901-05-03", "1902": "1902"}
    assert entities.value_types == {"has": "date"}
    assert Entities.from_json(entities.as_json()) == entities


@pytest.mark.parametrize(
    ("tails", "type_"),
    [
        (["1901", "1950"], "date"),
        (["1200", "1500"], "number"),
        (["1901", "12500", "7"], "number"),
        (["1901", "1902", "1903", "1904", "unknown"], "date"),
        (["007", "12"], None),
        (["1e5"], None),
        (["Q1901", "Q42"], None),
        (["1901", "Lowmere"], None),
    ],
)
def test_which_relations_have_values(tails, type_):
    assert read(*tails).value_types.get("has") == type_


def test_tails_with_a_name_or_with_facts_are_entities():
    assert not values(read("42", names=[("42", "Lowmere")]))
    assert not values(read("42", others=[("42", "near", "Ashby")]))


def test_the_schema_decides():
    assert not values(read("42", schema=[Relation("Has", tail_type="town")]))
    schema = [Relation("has", tail_type="Number"), Relation("born_on", tail_type="date")]
    entities = read("1901", "42", names=[("42", "Lowmere")], schema=schema)
    assert entities.value_types == {"has": "number", "born_on": "date"}
    assert values(entities) == {"1901": "1901", "+42": "42"}


def test_the_column_or_the_file_settles_the_order_of_a_date():
    assert values(read("03/04/1901", "25/12/1902"))["03/04/1901"] == "1901-04-03"
    assert values(read("03/04/1901", others=[("Bo", "died", "12/25/1950")]))["03/04/1901"] == "1901-03-04"
    with pytest.raises(InputError, match=r"item 2.*03/04/1901 of has is ambiguous"):
        read("04/04/1901", "03/04/1901")
    with pytest.raises(InputError, match="no century"):
        read("25/12/02")


def test_the_column_settles_the_decimal_mark():
    assert values(read("1.250", "3,5")) == {"1.250": "1250", "3,5": "3.5"}
    with pytest.warns(FactsiftWarning, match="12,500 of has is ambiguous, and is read as 12500"):
        read("12,500")


def test_date_cells(tmp_path):
    for cell in date(1951, 5, 3), datetime(1951, 5, 3):
        assert values(read(cell)) == {"1951-05-03": "1951-05-03"}
    book = pytest.importorskip("openpyxl").Workbook()
    for row in ("head", "relation", "tail"), ("Brin Mills", "founded", date(1951, 5, 3)):
        book.active.append(row)
    book.save(tmp_path / "kb.xlsx")
    entities = read_knowledge_base(tmp_path / "kb.xlsx", tally=Tally()).entities
    assert values(entities) == {"1951-05-03": "1951-05-03"}


def test_literals_are_read_and_written_with_their_types(tmp_path):
    pytest.importorskip("pyoxigraph")
    (tmp_path / "kb.ttl").write_text("""
        @prefix k: <urn:k:> . @prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
        k:ada k:born "1901-05-03T00:00:00Z"^^xsd:dateTime ; k:code "1234" .
        k:bo k:born "1902"^^xsd:gYear . k:mill k:staff 1901 .
    """)
    entities = read_knowledge_base(tmp_path / "kb.ttl", tally=Tally()).entities
    assert entities.value_types == {"urn:k:born": "date", "urn:k:staff": "number"}
    assert sorted(values(entities).values()) == ["1901", "1901-05-03", "1902"]
    rows = [("urn:k:cy", "urn:k:born", "May 1903", "1903-05"), ("urn:k:inn", "urn:k:staff", "1901", "1901")]
    facts = pl.DataFrame(rows, ["head", "relation", "tail", "tail_name"], orient="row")
    write_facts(facts, tmp_path / "facts.nt", entities.value_types)
    assert (tmp_path / "facts.nt").read_text().splitlines() == [
        '<urn:k:cy> <urn:k:born> "1903-05"^^<http://www.w3.org/2001/XMLSchema#gYearMonth> .',
        '<urn:k:inn> <urn:k:staff> "1901"^^<http://www.w3.org/2001/XMLSchema#integer> .',
    ]


def test_agreement():
    assert agree("1901", "1901-05-03") and agree("1901-05-03", "1901-05") and agree("12", "12 km")
    assert not (agree("1901-05", "1901-06-03") or agree("12", "125") or agree("12 km", "12 mi"))


def test_full_width_digits():
    assert (parse_number("１２．５"), parse_date("１９０１年５月")) == (("12.5", ""), "1901-05")


def test_dates_that_a_spreadsheet_saved_as_day_numbers():
    with pytest.warns(FactsiftWarning, match="date_of_birth, such as 19353, are read as numbers"):
        read(others=[("Bo", "date_of_birth", "19353")])
