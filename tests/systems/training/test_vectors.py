import numpy as np
import pytest

import factsift as fs
from factsift.dataset.opening import open_data
from factsift.systems.batching.spelling import open_tokenizer
from factsift.systems.training import pretrained
from factsift.systems.training.cooccurrence import count_vectors
from factsift.systems.training.recipe import choose_recipe
from factsift.systems.training.vectors import VectorSource

needs_hub = pytest.mark.skipif(not pretrained.fetch_pretrained(), reason="the model hub is out of reach")


@pytest.fixture
def offline(monkeypatch):
    def refuse(*arguments, **options):
        raise ConnectionError

    monkeypatch.setattr("factsift.core.model_hub.model_folder", refuse)
    pretrained.fetch_pretrained.cache_clear()
    yield
    pretrained.fetch_pretrained.cache_clear()


def test_words_with_the_same_neighbours_get_the_same_vector(record):
    sentences = [
        f"{{h}} {verb} the {thing} {{t}}" for verb in ("Built", "raised") for thing in ("mill", "barn")
    ]
    vectors = count_vectors(open_data([record(sentence) for sentence in sentences]), 16, min_count=2)
    built, raised, mill = (vectors.table[vectors.words.index(word)] for word in ("built", "raised", "mill"))
    assert vectors.table.shape == (8, 16)
    assert built @ raised == pytest.approx(1, abs=1e-3)
    assert built @ mill < 0.5


def test_without_a_network_sift_says_so_and_learns_from_the_corpus(offline, toy):
    with pytest.warns(fs.FactsiftWarning, match="learnt from the corpus"):
        model = fs.train(toy["train"], dev=toy["dev"], epochs=3)
    assert model.training["settings"]["vectors"] == "corpus"
    assert model.evaluate(toy["test"]).metrics["auc"] > 0.9


def test_vectors_that_were_asked_for_are_never_replaced(offline):
    with pytest.raises(fs.SettingsError, match="--vectors corpus"):
        choose_recipe(vectors="pretrained")


@needs_hub
def test_the_pretrained_table_knows_which_words_are_alike(record):
    dataset = open_data([record("{h} was born in the old town of {t}")])
    vectors = VectorSource(dataset).vectors_for(choose_recipe())

    born, birth, hired = (
        vectors.table[open_tokenizer(vectors.tokenizer).token_to_id(word)]
        for word in ("born", "birth", "hired")
    )
    assert (vectors.words, vectors.table.shape) == ([], (30_522, 96))
    assert np.dot(born, birth) > np.dot(born, hired) + 0.2


@needs_hub
def test_words_of_another_script_also_get_vectors_from_the_corpus(record):
    records = [record(f"{{h}} родилась в городе {{t}} {year}") for year in range(1900, 1904)]
    vectors = VectorSource(open_data(records)).vectors_for(choose_recipe())
    assert sorted(vectors.words) == ["городе", "родилась"]
    assert len(vectors.table) == 30_524


@pytest.mark.parametrize(("min_count", "words"), [(2, ["so"]), (9, [])])
def test_too_few_words_to_count_neighbours_give_empty_vectors(min_count, words):
    line = {"text": "Ada so so Ulm", "h": {"pos": [0, 3]}, "t": {"pos": [10, 13]}, "relation": "r"}
    vectors = count_vectors(open_data([line]), 4, min_count)
    assert vectors.words == words
    assert vectors.table.tolist() == [[0] * 4] * len(words)
