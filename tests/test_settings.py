from dataclasses import fields

import pytest

import factsift as fs
from factsift.linear.settings import LinearSettings
from factsift.settings import Settings

FLOATS = [
    (kind, field.name)
    for kind in (Settings, LinearSettings)
    for field in fields(kind)
    if field.type in (float, float | None)
]


@pytest.mark.parametrize(("kind", "name"), FLOATS)
def test_every_float_may_be_a_half_but_not_negative_or_infinite(kind, name):
    assert getattr(kind(**{name: 0.5}), name) == 0.5
    for value in (-0.5, float("inf"), float("nan")):
        with pytest.raises(fs.SettingsError, match=name):
            kind(**{name: value})


def test_a_count_is_one_or_more():
    with pytest.raises(fs.SettingsError, match="batch_size must be 1 or more, not 0"):
        Settings(batch_size=0)


def test_sift_trains_with_fewer_unlabelled_pairs_than_labelled(toy):
    model = fs.train(toy["train"], dev=toy["dev"], vectors="corpus", config={"na_ratio": 0.5}, epochs=3)
    assert model.training["settings"]["na_ratio"] == 0.5
    assert model.evaluate(toy["test"]).metrics["auc"] > 0.8
