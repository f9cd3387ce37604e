"""Week after week into one folder."""

import json
import shutil

import openpyxl
import polars as pl
import pytest

import factsift as fs
from factsift.api import learning
from factsift.cli import main
from factsift.reviewing.session import Session
from factsift.reviewing.store import Entry

NEWS = "Before it all. Zed Yarrow was born in Lowmere3 in 1901 . Nobody minded."
ZED = "Zed Yarrow", "born_in", "Lowmere3"


def triples(facts):
    return facts.select("head", "relation", "tail").rows()


def judge(session, fact, verdict):
    session.judge([Entry(head=fact[0], relation=fact[1], tail=fact[2], verdict=verdict)], "")


@pytest.fixture(scope="module")
def first_week(toy_text, tmp_path_factory):
    home = tmp_path_factory.mktemp("weekly")
    (home / "texts").mkdir()
    shutil.copy(toy_text["corpus"], home / "texts")
    pl.read_csv(toy_text["kb"]).rename({"head": "Name"}).pivot("relation", index="Name").write_csv(
        home / "people.csv"
    )
    (home / "names.csv").write_text(toy_text["names"].read_text() + "Zed Yarrow,Zed Yarrow\n")
    options = {"head_column": "Name", "entities": home / "names.csv", "system": "mintz", "top": 60}
    return home, fs.run(home / "texts", home / "people.csv", out=home / "results", **options)


@pytest.fixture
def home(first_week, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(first_week[0], tmp_path / "home"))
    return tmp_path / "home"


def again(kb="people.csv", **options):
    options = {"head_column": "Name", "entities": "names.csv", "no_training": True, "top": 60} | options
    return fs.run("texts", kb, out="results", **options)


def test_the_second_week_keeps_the_model_and_the_verdicts_and_tells_what_is_new(first_week, home, capsys):
    out, (accepted, rejected, *others) = home / "results", triples(first_week[1].facts)
    session, weights = Session(out), (out / "model/weights.safetensors").read_bytes()
    judge(session, accepted, "yes")
    judge(session, rejected, "no")
    (home / "texts/news.txt").write_text(NEWS)
    command = "run texts --kb people.csv --kb results/accepted.csv --head-column Name --entities names.csv"
    assert main([*command.split(), "--no-training", "--top", "60", "--out", "results"]) == 0
    assert "This is run 2" in capsys.readouterr().err
    facts = pl.read_csv(out / "facts.csv")
    numbers = dict(zip(triples(facts), facts["first_run"], strict=True))
    assert (numbers[ZED], numbers[others[0]]) == (2, 1)
    assert not {accepted, rejected} & numbers.keys()
    assert (out / "model/weights.safetensors").read_bytes() == weights
    assert triples(pl.read_csv(out / "accepted.csv")) == [accepted]
    rows = list(openpyxl.load_workbook(out / "people-filled.xlsx").active.values)
    assert (rows[-1][0], rows[-1][rows[0].index(accepted[1])]) == (accepted[0], accepted[2])
    assert session.changes("")["run"] == json.loads((out / "metrics.json").read_text())["review"]["run"]
    sentence = {"document": "news.txt", "start": 15, "text": NEWS[15:-15]}
    assert session.surroundings(**sentence) == ("Before it all. ", " Nobody minded.")

    again(top=1)
    returned = again().facts
    assert dict(zip(triples(returned), returned["first_run"], strict=True)) == numbers


def test_a_verdict_given_during_a_run_is_kept(first_week, home, monkeypatch):
    session, fact, score = Session(home / "results"), triples(first_week[1].facts)[0], learning.score_dataset
    judge(session, fact, "yes")
    monkeypatch.setattr(learning, "score_dataset", lambda *given: judge(session, fact, "no") or score(*given))
    result = again()
    result.save("results")
    assert [verdict.fact for verdict in fs.load("results").rejected] == [fact]
    assert pl.read_csv("results/accepted.csv").is_empty()


def test_a_folder_of_the_first_release_was_run_one(first_week, home):
    (home / "results/first_runs.csv").unlink()
    (home / "texts/news.txt").write_text(NEWS)
    result = again()
    assert triples(result.facts.filter(first_run=2)) == [ZED]


def test_what_cannot_be_done_without_training_is_named(first_week, home):
    with pytest.raises(fs.SettingsError, match="leave out --epochs"):
        again(epochs=3)
    with pytest.raises(fs.InputError, match="elsewhere: there is no model to keep"):
        fs.run("texts", "people.csv", out="elsewhere", no_training=True)
    with pytest.warns(fs.FactsiftWarning, match="learn these new relations: saw"):
        result = again(["people.csv", [("Zed Yarrow", "saw", "Lowmere3")]])
    assert result.metrics["dropped"]["facts of relations that the model lacks"] == 1
