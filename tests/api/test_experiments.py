import json
import os
import re
import shutil
from pathlib import Path

import pytest

import factsift as fs
from factsift.core.errors import InputError
from factsift.systems import catalogue as systems
from factsift.systems.training import trainer

SMALL = {"hidden_width": 16, "learning_rate": 0.01, "epochs": 2}


@pytest.fixture
def trained(monkeypatch):
    """The system and seed of each training. The one after the second is interrupted, once."""
    fit, log = trainer.Trainer.fit, []

    def spy(self, *arguments):
        if log[-1:] == [("pcnn+att", 1)] and "resumed" not in log:
            log.append("resumed")
            raise KeyboardInterrupt
        log.append((self.recipe.system, self.recipe.seed))
        return fit(self, *arguments)

    monkeypatch.setattr(trainer.Trainer, "fit", spy)
    return log


def test_compare_resumes_and_notices_changed_settings(toy, tmp_path, trained):
    def compare(config=SMALL, **options):
        return fs.compare(
            toy["train"], toy["test"], "pcnn+att,multir", seeds=2, out=tmp_path, config=config, **options
        )

    with pytest.raises(KeyboardInterrupt):
        compare()
    result = compare()
    assert trained == [("pcnn+att", 0), ("pcnn+att", 1), "resumed", ("multir", 0), ("multir", 1)]

    aucs = [
        fs.evaluate(tmp_path / f"models/pcnn+att/seed-{seed}", toy["test"]).metrics["auc"] for seed in (0, 1)
    ]
    row, gap = result.table.row(0, named=True), result.differences.row(0, named=True)
    assert (row["auc"], row["auc_std"]) == pytest.approx((sum(aucs) / 2, abs(aucs[0] - aucs[1]) / 2**0.5))
    assert gap["low"] - 1e-6 <= gap["difference"] == row["auc"] - result.table["auc"][1] <= gap["high"] + 1e-6
    assert json.loads((tmp_path / "results.json").read_text())["systems"] == result.table.to_dicts()
    assert "multir" in (tmp_path / "curves.svg").read_text()

    assert compare(level="sentence", sentences="two").protocol["compared on"] == "f1"
    assert len(trained) == 5
    compare(SMALL | {"hidden_width": 8})
    assert trained[5:] == [("pcnn+att", 0), ("pcnn+att", 1)]


def test_compare_reports_a_failed_system_and_goes_on(toy):
    config = SMALL | {"optimizer": "sgd", "learning_rate": 1e38}
    result = fs.compare(toy["train"], toy["test"], ["pcnn+att", "multir"], config=config)
    assert result.table["system"].to_list() == ["multir"]
    assert "stopped being finite" in result.failures["pcnn+att, seed 0"]


def test_tune_finds_the_setting_that_learns_and_writes_a_usable_config(toy, tmp_path):
    grid = {"learning_rate": [0, 0.01], "word_rate": 0}
    result = fs.tune(toy["train"], grid, system="pcnn+att", config=SMALL, epochs=4, out=tmp_path)
    assert result.table["learning_rate"].to_list() == [0.01, 0]
    settings = fs.train(toy["train"], config=tmp_path / "best.json").training["settings"]
    assert (settings["system"], settings["learning_rate"], settings["epochs"]) == ("pcnn+att", 0.01, 4)


def test_attention_weights_add_up_and_favour_the_sentence_that_states_the_fact(toy, record):
    model = fs.train(toy["train"], system="blstm+c2sa", config=SMALL | {"epochs": 8})
    lines = [record(f"{wording} in 1900 .") for wording in ("{h} never saw {t}", "{h} was born in {t}")]
    view = model.attention([*lines, *toy["test"]], "Ada Quill", "Lowmere")
    assert view.relation == "born_in"
    idle, stating = sorted(view.sentences, key=lambda sentence: "born" in sentence.tokens)
    assert stating.weight > idle.weight == pytest.approx(1 - stating.weight)
    assert sum(stating.word_weights) == pytest.approx(1)
    assert [len(stating.word_weights), len(stating.similarities)] == [len(stating.tokens), 3]
    assert [bag.head_name == "Ada Quill" for bag in view.superbag] == [True, False]
    assert sum(bag.weight for bag in view.superbag) == pytest.approx(1)


def test_the_example_of_adding_a_system(toy, tmp_path, monkeypatch):
    monkeypatch.setattr(systems, "METHODS", dict(systems.METHODS))
    page = (Path(__file__).parents[2] / "docs/adding-a-system.md").read_text()
    module, entry = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    names = dict(vars(systems))
    exec(module, names)
    exec(f"METHODS.update({{{entry}}})", names)
    fs.train(toy["train"], system="bigru+max", config=SMALL | {"epochs": 4}, out=tmp_path)
    assert fs.evaluate(tmp_path, toy["test"]).metrics["auc"] > 0.85


def test_compare_notices_that_a_backbone_folder_has_changed(toy, backbone, tmp_path, trained):
    config = SMALL | {"backbone": str(own := shutil.copytree(backbone, tmp_path / "backbone"))}

    def n_trained():
        fs.compare(toy["train"], toy["test"], "transformer+att", out=tmp_path / "out", config=config)
        return len(trained)

    assert [n_trained(), n_trained()] == [1, 1]
    os.utime(own / "model.safetensors", (0, 0))
    assert n_trained() == 2


def test_the_view_of_sift_deep_has_the_scores_of_both_passes(toy, backbone, record):
    model = fs.train(toy["train"], system="sift-deep", config=SMALL | {"backbone": backbone})
    lines = [record("{h} was born in {t} in 1900 .")]
    view = model.attention(lines, "Ada Quill", "Lowmere", relation="born_in")
    score = model.evaluate(lines, level="sentence").predictions.filter(relation="born_in")["score"].item()
    assert [sentence.score for sentence in view.sentences] == [pytest.approx(score)]


def in_another_layout(record):
    """Text in capitals with character offsets, and other ids."""
    tokens = [token.upper() for token in record["token"]]

    def side(entity):
        start, end = entity["pos"]
        stop, name = len(" ".join(tokens[:end])), " ".join(tokens[start:end])
        return {"id": f"other {name}", "name": name, "pos": [stop - len(name), stop]}

    text = " ".join(tokens).replace(" .", ".")
    return {"text": text, "h": side(record["h"]), "t": side(record["t"]), "relation": record["relation"]}


def test_compare_refuses_the_test_data_as_dev(toy, trained):
    test, dev = toy["test"], toy["dev"]
    for copy in (
        test,
        test[::-1],
        test[:20],
        test[9:] + dev[:9],
        test + toy["train"],
        list(map(in_another_layout, test)),
    ):
        with pytest.raises(InputError, match="dev data and the test data are mostly the same"):
            fs.compare(toy["train"], test, "mintz", dev=copy)
    assert trained == []
    assert len(fs.compare(toy["train"], test, "mintz", dev=dev + test[:9]).table) == 1


def test_compare_keeps_its_models_at_an_address(toy, tmp_path, monkeypatch, trained):
    monkeypatch.chdir(tmp_path)
    for _ in range(2):
        fs.compare(toy["train"], toy["test"], "mintz", out=f"memory://{tmp_path.name}")
    assert trained == [("mintz", 0)]
    assert list(tmp_path.iterdir()) == []
