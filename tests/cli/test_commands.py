import csv
import json
import subprocess
import sys

import pytest

from factsift.cli import main


@pytest.fixture
def factsift(capsys):
    def call(*arguments, status=0):
        assert main(list(map(str, arguments))) == status
        return capsys.readouterr()

    return call


def test_demo(factsift, tmp_path):
    printed = factsift("demo", "--out", tmp_path)
    assert "invented" in printed.out
    assert "new facts" in printed.out
    assert "documents" in printed.err
    assert "invented" in (tmp_path / "report.html").read_text()
    hidden = set(map(tuple, csv.reader((tmp_path / "input/hidden.csv").read_text().splitlines())))
    best = list(csv.reader((tmp_path / "facts.csv").read_text().splitlines()))[1:101]
    assert sum(tuple(row[:3]) in hidden for row in best) >= 90


def test_the_stages_one_by_one(factsift, toy_text, toy_files, tmp_path):
    corpus, dataset, model = toy_text["corpus"], tmp_path / "dataset", tmp_path / "model"
    factsift("align", corpus, "--kb", toy_text["kb"], "--out", dataset, "--jsonl", tmp_path / "rows.jsonl")
    stored, exported = (
        json.loads(factsift("inspect", data, "--json").out) for data in (dataset, tmp_path / "rows.jsonl")
    )
    assert stored["rows"] == exported["rows"] > 0
    assert (
        "pcnn+c2sa on dev: AUC"
        in factsift("train", dataset, "--out", model, "--system", "pcnn+c2sa", "--epochs", 3).out
    )
    assert "pcnn+c2sa" in factsift("inspect", model).out

    figures = json.loads(
        factsift("evaluate", model, toy_files["test"], "--json", "--predictions", tmp_path / "p.csv").out
    )
    assert figures["auc"] > 0.8
    assert len((tmp_path / "p.csv").read_text().splitlines()) == 1 + figures["candidates"]
    assert "share" in factsift("evaluate", model, dataset).err

    factsift("extract", model, corpus, "--out", tmp_path / "facts.jsonl", "--top", 4)
    facts = [json.loads(line) for line in (tmp_path / "facts.jsonl").read_text().splitlines()]
    assert len(facts) == 4
    pair = ("--head", facts[0]["head"], "--tail", facts[0]["tail"])
    assert "Superbag" in factsift("attention", model, dataset, *pair, "--out", tmp_path / "a.html").out
    assert facts[0]["tail"] in (tmp_path / "a.html").read_text()


def test_compare_and_tune(factsift, toy_files, tmp_path):
    train, test = toy_files["train"], toy_files["test"]
    assert (
        "| mintz | 1 |"
        in factsift("compare", train, test, "--systems", "mintz,multir", "--out", tmp_path / "c").out
    )
    (tmp_path / "grid.toml").write_text("epochs = [1, 3]\n")
    factsift("tune", train, "--system", "multir", "--grid", tmp_path / "grid.toml", "--out", tmp_path / "t")
    assert len((tmp_path / "t/results.csv").read_text().splitlines()) == 3


@pytest.mark.parametrize(
    ("corpus", "facts", "message"),
    [
        (None, "Ada,met,Bo", "corpus.jsonl: there is no such file"),
        ("", "Ada,met,Bo", "corpus.jsonl"),
        ('{"text": "Ada met Bo."}\n{"text": oops', "Ada,met,Bo", "corpus.jsonl, line 2"),
        ('{"text": "Nobody came."}', "Ada,met,Bo", "No name of the knowledge base is found"),
    ],
)
def test_bad_input_gets_one_message_and_status_2(factsift, tmp_path, corpus, facts, message):
    if corpus is not None:
        (tmp_path / "corpus.jsonl").write_text(corpus)
    (tmp_path / "kb.csv").write_text(f"head,relation,tail\n{facts}\n")
    printed = factsift(
        "run", tmp_path / "corpus.jsonl", "--kb", tmp_path / "kb.csv", "--out", tmp_path / "out", status=2
    )
    assert message in printed.err.splitlines()[-1]
    assert not printed.out
    assert not (tmp_path / "out").exists()


def test_a_missing_option_is_status_2(factsift):
    assert "--out" in factsift("run", "corpus.txt", "--kb", "kb.csv", status=2).err


@pytest.mark.parametrize(
    ("module", "unwanted"),
    [
        ("factsift.cli", {"torch", "polars", "numpy"}),
        ("factsift.api.align", {"torch"}),
        ("factsift.systems.training.loop", {"polars", "regex", "rich", "pydantic", "cyclopts"}),
    ],
)
def test_heavy_packages_load_only_where_they_are_used(module, unwanted):
    code = f"import sys, {module}; print(*sys.modules)"
    assert not unwanted & set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
