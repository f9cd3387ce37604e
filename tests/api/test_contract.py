"""What every system must do, through the same verbs."""

import numpy as np
import polars as pl
import pytest
import torch

import factsift as fs
from factsift.systems.catalogue import ENCODERS, METHODS
from factsift.systems.settings import LINEAR_NAMES

PAPER_SYSTEMS = """mintz multir mimlre pcnn+one pcnn+att pcnn+att+softlabel pcnn+att+rl pcnn+crsa pcnn+c2sa
pcnn+c2sa-dot bigru+att bigru+2att blstm+2att blstm+crsa blstm+c2sa blstm+c2sa-dot""".split()  # noqa: SIM905
# From the tables, so that a new encoder or method is tested without being listed here.
SYSTEMS = {
    *PAPER_SYSTEMS,
    "sift",
    "sift-deep",
    *(f"{name}+att" for name in ENCODERS),
    *(f"cnn+{name}" for name in METHODS),
}
DEVICES = [
    "cpu",
    pytest.param("cuda", marks=pytest.mark.skipif(not torch.cuda.is_available(), reason="no GPU")),
]


def options(system, request):
    config = None if system in LINEAR_NAMES else {"hidden_width": 32, "learning_rate": 0.01, "epochs": 6}
    if system.startswith(("transformer", "sift-deep")):
        config["backbone"] = request.getfixturevalue("backbone")
    return {"system": system, "config": config, "threads": 2}


def scores(model, records):
    return model.evaluate(records).predictions.sort("head", "tail", "relation")["score"].to_numpy()


@pytest.fixture(scope="module", params=DEVICES)
def device(request):
    return request.param


@pytest.fixture(scope="module", params=sorted(SYSTEMS))
def model(request, toy, device):
    return fs.train(toy["train"], dev=toy["dev"], device=device, **options(request.param, request))


def test_it_learns(model, toy):
    evaluation = model.evaluate(toy["test"])
    assert evaluation.metrics["auc"] > 0.85  # chance is about 0.33
    assert evaluation.predictions["score"].is_between(0, 1).all()
    assert model.evaluate(toy["test"], level="sentence").metrics["f1"] > 0.6


def test_a_saved_model_scores_the_same_on_the_cpu(model, toy, tmp_path):
    model.save(tmp_path)
    assert {file.suffix for file in tmp_path.iterdir() if file.is_file()} == {".json", ".safetensors"}
    loaded = fs.load(tmp_path)
    assert (loaded.system, loaded.threshold, loaded.relations) == (
        model.system,
        model.threshold,
        model.relations,
    )
    np.testing.assert_allclose(scores(loaded, toy["test"]), scores(model, toy["test"]), atol=1e-4)


def test_a_score_depends_neither_on_the_batch_nor_on_the_order(model, toy):
    records = toy["test"]
    np.testing.assert_allclose(scores(model, records[::-1]), scores(model, records), atol=1e-5)
    head = records[0]["h"]["id"]
    together = model.evaluate(records).predictions.filter(head=head).sort("relation")["score"]
    alone = scores(model, [line for line in records if line["h"]["id"] == head])
    np.testing.assert_allclose(alone, together, atol=1e-5)


def test_scoring_never_sees_a_label(model, toy):
    relabelled = [line | {"relation": "mayor_of"} for line in toy["test"]]
    np.testing.assert_allclose(scores(model, relabelled), scores(model, toy["test"]), atol=1e-6)


def test_it_extracts_from_raw_text(model):
    text = "Ada0x1 Quill1 was born in Lowmere3 in 1901 ."
    facts = model.extract([text], top=2).facts
    assert facts.filter(head="Ada0x1 Quill1").select("relation", "tail").row(0) == ("born_in", "Lowmere3")
    assert facts.select(pl.col("evidence").list.first().struct["text"]).item(0, 0) == text


def test_a_seed_fixes_the_model(model, toy, device, request):
    if device != "cpu":
        pytest.skip("a GPU adds in no fixed order")
    again = fs.train(toy["train"], dev=toy["dev"], **options(model.system, request))
    np.testing.assert_array_equal(scores(again, toy["test"]), scores(model, toy["test"]))
