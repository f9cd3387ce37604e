import csv
import errno
import json
from pathlib import Path

import numpy as np
import pytest

import factsift as fs
from factsift.dataset.split import folds_of
from factsift.systems.training import trainer

SMALL = {"hidden_width": 32, "name_width": 16}


def run(toy_text, **options):
    return fs.run(toy_text["corpus"], toy_text["kb"], entities=toy_text["names"], config=SMALL, **options)


def triples(facts):
    return list(facts.select("head", "relation", "tail").iter_rows())


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    return tmp_path_factory.mktemp("run")


@pytest.fixture(scope="module")
def result(toy_text, out):
    return run(toy_text, out=out)


def test_it_finds_the_hidden_facts_and_lists_no_known_one(result, toy_text):
    found, hidden = set(triples(result.facts)), toy_text["hidden"]
    assert len(found & hidden) >= 0.9 * max(len(hidden), len(found))
    assert not found & set(map(tuple, csv.reader(toy_text["kb"].read_text().splitlines())))
    assert result.facts["score"].is_sorted(descending=True)
    assert result.facts["score"].min() >= result.model.threshold


def test_the_files_hold_the_same_facts_and_evidence_slices_back_to_the_text(result, out, toy_text):
    rows = list(csv.DictReader((out / "facts.csv").read_text().splitlines()))
    assert ",".join(rows[0]).startswith("head,relation,tail,score,head_name,tail_name,evidence,document,new_")
    lines, corpus = (out / "facts.jsonl").read_text().splitlines(), toy_text["corpus"].read_text()
    for row, fact in zip(rows, map(json.loads, lines), strict=True):
        assert (row["head"], row["evidence"]) == (fact["head"], fact["evidence"][0]["text"])
        for evidence in fact["evidence"]:
            assert corpus[evidence["start"] :].startswith(evidence["text"])
            for role in "head", "tail":
                assert evidence["text"][evidence[f"{role}_start"] : evidence[f"{role}_end"]] == fact[role]
    assert json.loads((out / "metrics.json").read_text())["new_facts"] == len(rows)


def test_the_saved_model_extracts_what_the_run_found(result, out, toy_text):
    again = fs.extract(out / "model", toy_text["corpus"], kb=toy_text["kb"]).facts
    assert triples(again) == triples(result.facts)
    assert fs.evaluate(out, out).metrics["auc"] == result.metrics["dev"]["auc"]


@pytest.mark.parametrize("respell", [str.title, str.lower])
def test_extract_leaves_out_known_facts_however_they_are_spelt(result, out, toy_text, respell):
    known = [
        (head.lower(), respell(name), tail)
        for head, name, tail in csv.reader(toy_text["kb"].read_text().splitlines()[1:])
    ]
    found = {
        (head.lower(), *rest) for head, *rest in triples(fs.extract(out, toy_text["corpus"], kb=known).facts)
    }
    assert len(found) > 30
    assert not found & {(head, name.lower(), tail) for head, name, tail in known}


def test_extract_takes_a_lone_text_and_prefers_the_users_ids(result):
    text = "Ada0x1 Quill1 was born in Lowmere3 in 1901 ."
    facts = result.model.extract(text, entities=[("Q1", "Ada0x1_Quill1")], top=1).facts
    assert triples(facts) == [("Q1", "born_in", "Lowmere3")]


def test_an_input_is_never_the_output(result, out, toy_text):
    with pytest.raises(fs.OutputError, match="is an input"):
        fs.run(toy_text["corpus"], out / "facts.csv", out=out)
    with pytest.raises(fs.OutputError, match="is an input"):
        result.model.extract([out / "facts.jsonl"], out=out / "model/../facts.jsonl")


def test_no_pair_is_scored_by_a_model_that_trained_on_it(toy_text, monkeypatch):
    fit, trained = trainer.Trainer.fit, {}

    def spy(self, dataset, dev, title):
        scorer, history = fit(self, dataset, dev, title)
        trained[scorer.encoder] = set(
            map(frozenset, zip(dataset.pairs.head, dataset.pairs.tail, strict=True))
        )
        return scorer, history

    monkeypatch.setattr(trainer.Trainer, "fit", spy)
    result = run(toy_text, top=5)
    assert len(result.facts) == 5
    scores = result.model.scorer.score(result.dataset).pairs
    for fold, scorer in enumerate(result.model.scorers):
        own = folds_of(result.dataset, 3) == fold
        part = result.dataset.select(np.flatnonzero(own))
        assert not trained[scorer.encoder] & set(
            map(frozenset, zip(part.pairs.head, part.pairs.tail, strict=True))
        )
        np.testing.assert_array_equal(scores[own], scorer.score(part).pairs)


def test_ctrl_c_leaves_the_earlier_output_whole(result, out, toy_text, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    def visible():
        files = (file for file in out.rglob("*") if not file.is_relative_to(out / ".factsift/work"))
        return {file: file.read_bytes() for file in files if file.is_file()}

    before = visible()
    monkeypatch.setattr("factsift.api.saved_run.save_dataset", interrupt)
    with pytest.raises(KeyboardInterrupt):
        run(toy_text, out=out, top=1, epochs=3)
    assert visible() == before


def test_text_without_a_pair_gives_an_empty_table(result, tmp_path):
    assert result.model.extract(["Nobody is here."], out=tmp_path / "none.csv").facts.is_empty()
    assert (tmp_path / "none.csv").read_text().startswith("head,relation,tail,score,")


def test_a_relation_with_few_matches_is_listed_and_kept(toy_text):
    facts = [*csv.reader(toy_text["kb"].read_text().splitlines()[1:])]
    dataset = fs.align(toy_text["corpus"], [*facts, (facts[0][0], "twinned_with", facts[0][2])])
    assert fs.inspect(dataset).relations.filter("too_few").select("relation", "matched").rows() == [
        ("twinned_with", 1)
    ]


def test_one_fact_is_too_few():
    with pytest.raises(fs.InputError, match="Too few known facts"):
        fs.run(["Ada Quill was born in Lowmere."], [("Ada Quill", "born_in", "Lowmere")])


def test_a_run_that_is_saved_later_has_the_same_files(result, out, tmp_path):
    result.save(tmp_path)
    for name in "facts.csv", "doubts.jsonl", "review.csv", "model/weights.safetensors":
        assert (tmp_path / name).read_bytes() == (out / name).read_bytes()
    assert result.table.write_csv() == (out / "facts.csv").read_text()


def test_a_result_says_where_its_list_ends_and_why(result):
    assert f"ends at the score {result.model.threshold:.2f}" in repr(result)
    assert "--names proposed" in result.model.extract(["Nobody is here."], top=3).advice[0]


def test_predict_answers_each_marked_sentence_in_order(result, record):
    lines = [
        record(f"{{h}} {wording} {{t}} in 1900 .") for wording in ("is mayor of", "never saw", "was born in")
    ]
    for line in lines:
        del line["relation"]
    found = result.model.predict([*lines, lines[0]])
    assert found["relation"].to_list() == ["mayor_of", "NA", "born_in", "mayor_of"]
    alone = {"text": "Ada Quill was born in Lowmere in 1900.", "h": {"pos": (0, 9)}, "t": {"pos": (22, 29)}}
    assert result.model.predict(alone).row(0) == pytest.approx(found.row(2), abs=1e-5)
    with pytest.raises(fs.InputError, match="Pass dicts such as"):
        result.model.predict([])
    with pytest.raises(fs.InputError, match="outside the text, in item 2"):
        result.model.predict([alone, alone | {"t": {"pos": (22, 99)}}])


@pytest.mark.parametrize("file", ["review.csv", "review-2.csv", "learned.csv"])
def test_extract_on_a_runs_folder_leaves_out_what_was_rejected_there(result, toy_text, tmp_path, file):
    result.save(tmp_path)
    rejected, accepted = triples(result.facts)[:2]
    (tmp_path / file).write_text(
        f"head,relation,tail,verdict\n{','.join(rejected)},no\n{','.join(accepted)},yes\n"
    )
    found = triples(fs.extract(tmp_path, toy_text["corpus"]).facts)
    assert accepted in found
    assert rejected not in found


@pytest.mark.parametrize(
    ("verb", "file"),
    [(fs.load, "weights.safetensors"), (fs.load, "model.json"), (fs.inspect, "dataset.json")],
)
def test_a_file_that_may_not_be_read_is_not_called_damaged(result, out, monkeypatch, verb, file):
    def read_bytes(path, read=Path.read_bytes):
        if path.name == file:
            raise PermissionError(errno.EACCES, "Permission denied", str(path))
        return read(path)

    monkeypatch.setattr(Path, "read_bytes", read_bytes)
    with pytest.raises(fs.InputError, match=f"{file}: cannot be read: Permission denied"):
        verb(out)


def test_warnings_reach_a_python_caller(toy):
    with pytest.warns(fs.FactsiftWarning, match="no effect here: hidden_width"):
        model = fs.train(toy["test"], system="mintz", config={"hidden_width": 8})
    with pytest.warns(fs.FactsiftWarning, match=r"share \d+ pairs with the training data"):
        model.evaluate(toy["test"])
    with pytest.warns(fs.FactsiftWarning, match=r"too few facts .* born_in \(1\)"):
        fs.align(["Ada Quill was born in Lowmere."], [("Ada Quill", "born_in", "Lowmere")])
