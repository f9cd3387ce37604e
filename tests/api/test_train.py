import json
import shutil

import numpy as np
import pytest

import factsift as fs
from factsift.dataset.opening import open_data
from factsift.systems.training.recipe import choose_recipe, shipped_configs
from factsift.systems.training.skipgram import word_lists

SMALL = {"hidden_width": 16, "learning_rate": 0.01}


@pytest.fixture(scope="module")
def model(toy):
    return fs.train(toy["train"], dev=toy["dev"], system="PCNN+Att", config=SMALL, epochs=3)


def test_epochs_are_exact_and_the_best_on_dev_is_kept(model, toy):
    aucs = [epoch["dev_auc"] for epoch in model.training["epochs"]]
    assert len(aucs) == 3
    assert model.evaluate(toy["dev"]).metrics["auc"] == pytest.approx(max(aucs))
    assert model.training["dev"]["f1"] == model.training["dev"]["max_f1"]


def test_overlap_and_unseen_relations_are_reported(model, toy, record):
    lines = [
        toy["train"][0],
        record("{h} was born in {t} .", relation="born_in"),
        record("{h} sank {t}", "Brin", relation="sank"),
    ]
    metrics = model.evaluate([lines[0] | {"relation": "NA"}, *lines[1:]]).metrics
    assert (metrics["pairs_seen_in_training"], metrics["unseen_relations"], metrics["gold"]) == (
        1,
        ["sank"],
        2,
    )
    assert metrics["auc"] <= 0.5


def test_each_record_has_its_own_row_at_sentence_level(model, record):
    born, stop = record("{h} was born in {t} .", relation="born_in"), record("{h} never saw {t} .", "Brin")
    evaluation = model.evaluate([born, stop, born], level="sentence")
    assert evaluation.predictions["row"].to_list() == [0, 0, 1, 1, 2, 2]
    assert evaluation.predictions["head"].to_list()[::2] == ["Ada Quill", "Brin", "Ada Quill"]
    assert evaluation.metrics["f1"] == 1


def test_one_two_and_all_share_their_pairs(model, toy):
    sizes = np.diff(open_data(toy["test"]).pairs.offsets)
    n_pairs = int(np.sum(sizes >= 2))
    found = [model.evaluate(toy["test"], sentences=choice).metrics for choice in ("one", "two", "all")]
    assert [metrics["rows"] for metrics in found] == [n_pairs, 2 * n_pairs, sizes[sizes >= 2].sum()]
    assert len({(metrics["pairs"], metrics["gold"]) for metrics in found}) == 1


def test_a_bag_of_5000_sentences_is_scored_whole(model, record):
    lines = [record(f"{{h}} never saw {{t}} in {number} .") for number in range(4999)]
    without, within = (
        model.evaluate(bag).predictions["score"][0]
        for bag in (lines, [*lines, record("{h} was born in {t} .")])
    )
    assert within > without


def test_a_loss_that_is_not_finite_saves_nothing(toy, tmp_path):
    config = SMALL | {"optimizer": "sgd", "learning_rate": 1e38}
    with pytest.raises(fs.TrainingError, match="stopped being finite"):
        fs.train(toy["train"], out=tmp_path / "model", system="pcnn+att", config=config)
    assert not list(tmp_path.iterdir())


def test_a_model_that_predicts_only_na_saves_nothing(record, tmp_path):
    lines = [
        record("{h} saw {t}", "Ada", "Brin", "saw" if number % 9 == 0 else "NA") for number in range(400)
    ]
    for number, line in enumerate(lines):
        line["h"]["id"] = str(number)
    for data in lines, [line | {"relation": "NA"} for line in lines]:
        with pytest.raises(fs.TrainingError, match=r"only (predict )?NA"):
            fs.train(data, out=tmp_path / "model", system="pcnn+att", config=SMALL)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"system": "pcnn+c2as"}, r"nearest valid names: pcnn\+c2sa"),
        ({"config": {"hiden_width": 3}}, "nearest valid names: hidden_width"),
        ({"config": "yang2016"}, "nearest valid names: yang2017"),
        ({"config": {"dropout": "much"}}, "dropout cannot be 'much'"),
        ({"config": {"dropout": 1.5}}, "dropout cannot be .* less than or equal to 0.95"),
        ({"epochs": 0}, "epochs cannot be 0. .* greater than or equal to 1"),
        ({"device": "cuda:99"}, "no GPU"),
    ],
)
def test_a_wrong_choice_is_named_before_any_data_is_read(options, message):
    with pytest.raises(fs.SettingsError, match=message):
        fs.train("nowhere.jsonl", **options)


@pytest.mark.parametrize("name", shipped_configs())
def test_a_shipped_config_is_valid_and_names_its_system(name):
    assert choose_recipe(config=name).system != "sift"


def test_the_two_papers_configs_hold_their_tables():
    yang, yuan = (choose_recipe(config=name).settings for name in ("yang2017", "yuan2019"))
    assert (yang.hidden_width, yang.batch_size, yang.word_width, yang.position_width) == (230, 50, 50, 5)
    assert (yuan.hidden_width, yuan.batch_size, yuan.superbag_size, yuan.window) == (100, 100, 2, 3)
    assert yang.names == yuan.names == "joined"
    assert choose_recipe("blstm+crsa", "yuan2019", epochs=2).describe()["epochs"] == 2


def test_corpus_vectors_join_names_and_repeat_with_the_seed(toy, record):
    assert word_lists(open_data([record("So {h} left {t}")]), joined=True) == [
        ["so", "ada_quill", "left", "lowmere"]
    ]
    first, second = (fs.train(toy["dev"], config="yuan2019", dev=toy["test"]) for _ in range(2))
    assert first.scorer.table.equal(second.scorer.table)
    assert first.training["dev"]["auc"] > 0.6


def test_only_the_needed_vectors_are_kept(toy, tmp_path):
    (tmp_path / "v.txt").write_text("the 1 0 0\nzebra 0 1 0\nmayor 0 0 1\n")
    network = fs.train(
        toy["train"], vectors=tmp_path / "v.txt", config=SMALL | {"spare_words": 1}, epochs=2
    ).scorer
    assert network.table.shape[1] == 3
    assert "zebra" not in network.input_tables.vocabulary.words


@pytest.mark.parametrize(
    ("file", "damage", "message"),
    [
        (
            "model.json",
            lambda data: json.dumps(json.loads(data) | {"version": 99}).encode(),
            "Upgrade factsift",
        ),
        ("weights.safetensors", lambda data: data[:-9], "damaged"),
        ("scorers.json", lambda data: data.replace(b'"<NAME>", ', b""), "damaged"),
        ("entities.json", lambda data: b"[]", "damaged"),
        ("entities.json", lambda data: data.replace(b'"ids": [', b'"ids": ["e", '), "entities.json has"),
        ("weights.safetensors", lambda data: data[:-1] + bytes([data[-1] ^ 1]), "safetensors has changed"),
    ],
)
def test_a_newer_or_damaged_model_is_refused(model, tmp_path, file, damage, message):
    model.save(tmp_path)
    (tmp_path / file).write_bytes(damage((tmp_path / file).read_bytes()))
    with pytest.raises(fs.InputError, match=message):
        fs.load(tmp_path)


def test_a_backbone_that_was_cut_off_is_named(toy, backbone, tmp_path):
    weights = shutil.copytree(backbone, tmp_path / "backbone") / "model.safetensors"
    weights.write_bytes(weights.read_bytes()[:-9])
    with pytest.raises(fs.SettingsError, match=r"The backbone .* cannot be loaded"):
        fs.train(toy["train"], system="transformer+att", config={"backbone": str(weights.parent)})
