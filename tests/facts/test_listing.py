import csv
import json
from dataclasses import replace

import numpy as np
import polars as pl
import pytest

import factsift as fs
from factsift.facts.candidates import Listing, Ranked, rank_new_facts
from factsift.facts.evidence import facts_table
from factsift.formats.writing import write_table

COUPLES = [("Ada", "Bo"), ("Cy", "Di"), ("Ed", "Flo"), ("Gus", "Hal"), ("Ivo", "Jo")]


@pytest.mark.parametrize(
    ("listing", "expected", "n_mirrors"),
    [
        (Listing(), ["Jo Ivo"], 1),
        (Listing(top=2), ["Jo Ivo", "Ivo Jo"], 1),
        (Listing(top=99), ["Jo Ivo", "Ivo Jo"], 1),
        (Listing(mirrors=True), ["Hal Gus", "Jo Ivo"], None),
    ],
)
def test_known_facts_and_their_mirrors_are_not_new(listing, expected, n_mirrors):
    known = [(head, "spouse", tail) for pair in COUPLES[:3] for head, tail in (pair, pair[::-1])]
    names = [(name, name) for pair in COUPLES for name in pair]
    dataset = fs.align(
        [f"{a} married {b}." for a, b in COUPLES], [*known, ("Gus", "spouse", "Hal")], entities=names
    )
    ids, tally = dataset.entities.ids, dataset.tally
    pairs = [
        f"{ids[head]} {ids[tail]}" for head, tail in zip(dataset.pairs.head, dataset.pairs.tail, strict=True)
    ]
    scores = np.array([[1, {"Ivo Jo": 0.2, "Jo Ivo": 0.5}.get(pair, 0.9)] for pair in pairs], np.float32)
    chosen = rank_new_facts(dataset, scores, 0.5, listing).pairs
    assert [pairs[pair] for pair in chosen] == expected
    assert tally.dropped.get("mirrors of known facts") == n_mirrors


@pytest.mark.parametrize(
    ("name", "read"),
    [
        ("t.csv.gz", pl.read_csv),
        ("t.jsonl.gz", pl.read_ndjson),
        ("t.json", pl.read_json),
        ("t.parquet", pl.read_parquet),
    ],
)
def test_the_name_chooses_the_format(tmp_path, name, read):
    table = pl.DataFrame({"head": ["Zoë"], "score": [0.5]})
    write_table(table, tmp_path / name)
    assert read(tmp_path / name).equals(table)
    assert (tmp_path / name).read_bytes().startswith(b"\x1f\x8b") == name.endswith(".gz")


def test_evidence_is_the_three_best_sentences_for_the_relation():
    dataset = fs.align([f"Ada met Bo in May {day}." for day in range(1, 5)], [("Ada", "met", "Bo")])
    rows = np.zeros((8, 2), np.float32)
    rows[:, 1] = [[0.2, 0.9, 0.1, 0.4][sentence] for sentence in dataset.rows.sentence]
    facts = facts_table(dataset, rows, Ranked.unchecked(np.array([1]), np.array([1]), np.ones(1)))
    assert [evidence["text"][-2] for evidence in facts["evidence"][0]] == ["2", "4", "1"]


def test_csv_disarms_formulas_and_json_lines_stay_exact(tmp_path):
    cells = ["=1+1", " @SUM(A1)", "+cmd", "-2+3", "\tx", "-5", "a=b", 'Zoë, "Z"']
    for name in "t.csv", "t.jsonl":
        write_table(pl.DataFrame({"cell": cells}), tmp_path / name)
    written = [row["cell"] for row in csv.DictReader((tmp_path / "t.csv").read_text("utf-8").splitlines())]
    assert written == [*(f"'{cell}" for cell in cells[:5]), *cells[5:]]
    assert [json.loads(line)["cell"] for line in (tmp_path / "t.jsonl").read_bytes().splitlines()] == cells


def test_a_rejected_fact_does_not_come_back_as_its_own_mirror():
    known = [(head, "spouse", tail) for pair in COUPLES[:3] for head, tail in (pair, pair[::-1])]
    names = [(name, name) for pair in COUPLES for name in pair]
    dataset = fs.align([f"{a} married {b}." for a, b in COUPLES], known, entities=names)
    ids = dataset.entities.ids
    dataset = replace(dataset, verdicts=np.array([[ids.index("Gus"), 1, ids.index("Hal"), 0]], np.int32))
    scores = np.ones((len(dataset.pairs), 2), np.float32)
    chosen = rank_new_facts(dataset, scores, 0.5, Listing()).pairs
    assert sorted(ids[head] for head in dataset.pairs.head[chosen]) == ["Ivo", "Jo"]
