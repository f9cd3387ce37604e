"""What a released version stored must open in every later one. Never regenerate these files."""

import json
from pathlib import Path

import pytest

import factsift as fs

MODELS = sorted(path.parent for path in Path(__file__).parent.glob("format-*/*/model.json"))


@pytest.mark.parametrize("model", MODELS, ids=lambda model: f"{model.parent.name}/{model.name}")
def test_a_stored_model_gives_its_scores_on_the_stored_dataset(model):
    expected = json.loads((model.parent / "scores.json").read_text())[model.name]
    scores = fs.evaluate(model, model.parent / "dataset").predictions["score"]
    assert scores.to_list() == pytest.approx(expected, abs=2e-4)
