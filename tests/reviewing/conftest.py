from dataclasses import asdict

import polars as pl
import pytest

from factsift.api.run_folder import RESULT_FILES, write_results
from factsift.core.output.staging import staged_folder
from factsift.evaluation.ranking import Curve
from factsift.formats.writing import write_facts
from factsift.reviewing.results import Results, read_results
from factsift.reviewing.sampling import draw_review
from factsift.reviewing.store import VerdictStore
from factsift.reviewing.verdicts import write_sheet


def fact(head, relation, tail, text=None, **columns):
    """A row of a run's table, whose one sentence has both names."""
    text = text or f"{head} is known in {tail}."
    spans = {
        f"{role}_{edge}": text.index(name) + offset
        for role, name in (("head", head), ("tail", tail))
        for edge, offset in (("start", 0), ("end", len(name)))
    }
    evidence = [{"text": text, "score": 0.5, "document": "d1", "start": 0, **spans}]
    names = {"head_name": head, "tail_name": tail, "evidence": evidence, "document": "d1"}
    return {"head": head, "relation": relation, "tail": tail, "score": None, **names, **columns}


def people(n, relations=("born_in", "mayor_of")):
    return [fact(f"Ada{at}", relations[at % len(relations)], f"Osk{at % 7}") for at in range(n)]


def table_of(rows):
    scored = [row | {"score": row["score"] or 0.99 - 0.9 * at / len(rows)} for at, row in enumerate(rows)]
    return pl.DataFrame(scored, infer_schema_length=None).cast({"score": pl.Float32})


def write_folder(folder, facts, doubts=None, **changes):
    """The results of a run that found these facts, in the form of the first release unless they say more."""
    doubts = table_of(doubts or [fact("Bo", "born_in", "Brin")])
    facts = table_of(facts) if facts else doubts.clear()
    curve = asdict(Curve([0.5, 1.0], [1.0, 0.5], [0.9, 0.1]))
    relations = [
        {"relation": name, "facts": 40, "matched": 30, "too_few": False, "auc": 0.7, "new": 1, "curve": curve}
        for name in sorted({*facts["relation"], *doubts["relation"]})
    ]
    review = draw_review(facts, doubts, 0) | {"file": "review.csv"}
    dev = dict.fromkeys(("auc", "threshold", "precision", "recall", "f1", "max_f1"), 0.5)
    metrics = {
        **{"system": "sift", "new_facts": len(facts), "seconds": 1.0, "review": review, "curve": curve},
        **{"counts": {}, "dropped": {}, "examples": {}, "settings": {}, "relations": relations},
        **{"dev": dev | {"gold": 60, "candidates": 900}, **changes},
    }
    with staged_folder(folder, RESULT_FILES) as stage:
        write_results(stage, Results(facts, doubts, metrics), VerdictStore(folder))
        write_facts(doubts, stage / "doubts.jsonl")
        write_sheet(facts, review["facts"], stage / "review.csv")
    return read_results(folder)


@pytest.fixture(scope="session", name="fact")
def fact_fixture():
    return fact


@pytest.fixture(scope="session", name="people")
def people_fixture():
    return people


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "results"


@pytest.fixture
def make_run(folder):
    return lambda *arguments, **changes: write_folder(folder, *arguments, **changes)


@pytest.fixture(scope="session")
def drawn():
    """A run's drawn facts, in the order of asking."""
    return lambda results: [results.facts.row(at)[:3] for at in results.metrics["review"]["facts"]]


@pytest.fixture
def stored(folder):
    """The verdicts on the disk."""

    def stored():
        entries = VerdictStore(folder).current.values()
        return {(entry.head, entry.relation, entry.tail): entry.verdict for entry in entries}

    return stored
