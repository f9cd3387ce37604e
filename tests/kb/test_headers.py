import polars as pl
import pytest

from factsift.errors import InputError, SettingsError
from factsift.kb.headers import header_of_facts
from factsift.kb.knowledge_base import read_knowledge_base
from factsift.tally import Tally


def read(source, fact_columns=None, head_column=None):
    tally = Tally()
    kb = read_knowledge_base(source, header=header_of_facts(fact_columns, head_column), tally=tally)
    ids = kb.entities.ids
    return [(ids[head], kb.relations[relation], ids[tail]) for head, relation, tail in kb.facts], ids, tally


@pytest.fixture
def save(tmp_path):
    def save(text):
        (tmp_path / "kb.csv").write_text(text)
        return tmp_path / "kb.csv"

    return save


def test_the_users_own_titles(save):
    path = save("My people\nNotes;Value;Person;Fact type\nsure;Ulm;Ada;born in\n")
    frame = pl.DataFrame({"head": ["no"], "Value": ["Ulm"], "Person": ["Ada"], "Fact type": ["born in"]})
    assert read(path, "person, fact type, Value")[0] == [("Ada", "born in", "Ulm")]
    assert read(frame, ["Person", "Fact type", "Value"])[0] == [("Ada", "born in", "Ulm")]


def test_a_column_for_each_relation(save):
    path = save('Born in,Name,Employer\nUlm,Ada,"Brin, Inc.; Mills"\n,Bo,\nAsh,,\nBorn in,Name,Employer\n')
    facts, ids, tally = read(path, head_column="name")
    assert facts == [
        ("Ada", "Born in", "Ulm"),
        ("Ada", "Employer", "Brin, Inc."),
        ("Ada", "Employer", "Mills"),
    ]
    assert "Bo" in ids
    assert tally.examples == {"facts with an empty cell": ["kb.csv, line 4"]}


@pytest.mark.parametrize(
    ("titles", "row"),
    [
        ("Name,Birthplace,Employer", "P{n},Town{n},Firm{few}"),
        ("Person,Fact type,Value", "P{half},r{few},V{n}"),
    ],
)
def test_unknown_titles_are_never_taken_for_a_fact(save, titles, row):
    rows = [row.format(n=n, half=n // 2, few=n % 3) for n in range(20)]
    with pytest.raises(InputError, match=rf"{titles.replace(',', ', ')}.*--fact-columns.*--head-column"):
        read(save("\n".join([titles, *rows])))
    assert len(read(save("\n".join(rows)))[0]) == 20


def test_a_title_that_the_table_lacks_is_an_error(save):
    with pytest.raises(InputError, match=r"'Who', 'Where'.*--head-column"):
        read(save("Who,Where,When\nAda,Ulm,1901\n"), head_column="Name")
    with pytest.raises(InputError, match="--fact-columns"):
        read(save("Who,What,Where\nAda,left,Ulm\n"), "Who,What,Whom")


@pytest.mark.parametrize("options", [("a,b", None), ("a,b,A", None), ("a,b,c", "a")])
def test_options_that_make_no_sense(options):
    with pytest.raises(SettingsError, match="--fact-columns"):
        header_of_facts(*options)
