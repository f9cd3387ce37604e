from dataclasses import fields

import pytest

import factsift as fs
from factsift.systems.settings import LinearSettings, Settings
from factsift.systems.training.recipe import choose_recipe

FLOATS = [
    (system, field.name)
    for system, kind in (("pcnn+att", Settings), ("mintz", LinearSettings))
    for field in fields(kind)
    if isinstance(field.default, float) or field.name == "prior_sigma"
]


@pytest.mark.parametrize(("system", "name"), FLOATS)
def test_every_float_may_be_a_half_but_not_negative_or_infinite(system, name):
    assert getattr(choose_recipe(system, {name: 0.5}).settings, name) == 0.5
    for value in (-0.5, float("inf"), float("nan")):
        with pytest.raises(fs.SettingsError, match=name):
            choose_recipe(system, {name: value})


def test_a_count_is_one_or_more():
    with pytest.raises(fs.SettingsError, match=r"batch_size cannot be 0. .* greater than or equal to 1"):
        choose_recipe("pcnn+att", {"batch_size": 0})


def test_sift_trains_with_fewer_unlabelled_pairs_than_labelled(toy):
    model = fs.train(toy["train"], dev=toy["dev"], vectors="corpus", config={"na_ratio": 0.5}, epochs=3)
    assert model.training["settings"]["na_ratio"] == 0.5
    assert model.evaluate(toy["test"]).metrics["auc"] > 0.8
