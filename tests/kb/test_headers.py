import polars as pl
import pytest

from factsift.core.errors import InputError, SettingsError
from factsift.core.tally import Tally
from factsift.kb.headers import header_of_facts
from factsift.kb.knowledge_base import read_knowledge_base


def read(source, fact_columns=None, head_column=None):
    tally = Tally()
    kb = read_knowledge_base(source, header=header_of_facts(fact_columns, head_column), tally=tally)
    ids = kb.entities.ids
    return [(ids[head], kb.relations[relation], ids[tail]) for head, relation, tail in kb.facts], ids, tally


@pytest.fixture
def save(tmp_path):
    def save(text):
        (tmp_path / "kb.csv").write_text(text, "utf-8")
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


def test_a_list_in_a_cell_has_several_tails(tmp_path):
    frame = pl.DataFrame({"Name": ["Ada", "Bo"], "Employer": [["Brin", None, "Mills"], []]})
    frame.write_parquet(tmp_path / "kb.parquet")
    frame.write_ndjson(tmp_path / "kb.jsonl")
    for source in frame, frame.to_dicts(), *tmp_path.iterdir():
        facts, ids, _ = read(source, head_column="Name")
        assert facts == [("Ada", "Employer", "Brin"), ("Ada", "Employer", "Mills")]
        assert sorted(ids) == ["Ada", "Bo", "Brin", "Mills"]


@pytest.mark.parametrize("index", ["Unnamed: 0", "__index_level_0__"])
def test_row_numbers_and_marked_gaps_are_no_facts(save, index):
    facts, _, tally = read(save(f"{index},Name,Born in\n0,Ada,Ulm\n1,Bo,NA\n"), head_column="Name")
    assert facts == [("Ada", "Born in", "Ulm")]
    assert tally.examples == {"facts with an empty cell": ["kb.csv, line 3"]}


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("id,_id,r,t\n7,Ada,born,Ulm", ("_id, r, t", None)),
        ("काम,कम,नाम\nAda,born,Ulm", ("काम,कम,नाम", None)),
        (",#,born\n0,Ada,Ulm", (None, "#")),
        ("Pre\u0301nom,born\nAda,Ulm", (None, "Prénom")),
        ("People\n\nPeople,born\nAda,Ulm", (None, "People")),
    ],
)
def test_the_column_that_was_named_is_the_one_read(save, text, options):
    assert read(save(text), *options)[0] == [("Ada", "born", "Ulm")]


def test_a_row_for_each_head_is_known_despite_a_namesake(save):
    rows = [f"P{n},Town{n % 3},Firm{n}" for n in range(30)]
    with pytest.raises(InputError, match="--head-column"):
        read(save("\n".join(["Name,Birthplace,Employer", *rows, "P1,Ulm,Firm1"])))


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
