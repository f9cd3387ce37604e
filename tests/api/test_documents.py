"""Facts whose two names share a document and no sentence."""

import pickle
import random

import numpy as np
import pytest

import factsift as fs
from factsift.systems.documents import scoring

SMALL = {"config": {"hidden_width": 16, "name_width": 8, "table_epochs": 4}, "epochs": 3, "threads": 1}


@pytest.fixture(scope="module")
def lives():
    """Texts, three in four of their facts, and the birthplaces among the rest."""
    draw, texts, facts = random.Random(0), [], []
    for number in range(100):
        name, (home, seat, stop) = f"Ada{number}", (f"Ys{town}" for town in draw.sample(range(60), 3))
        later = [f"Born at {home} in spring.", f"A trip to {stop} followed."]
        draw.shuffle(later)
        texts.append(" ".join([f"{name} is mayor of {seat}.", *later]))
        facts += [(name, "born_in", home), (name, "mayor_of", seat)]
    hidden = set(facts[::8])
    return texts, [fact for fact in facts if fact not in hidden], hidden


def run(lives, **options):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("factsift.systems.documents.training._BATCH_CELLS", 320)
        return fs.run(*lives[:2], names="listed", top=25, **SMALL | options)


@pytest.fixture(scope="module")
def result(lives, tmp_path_factory):
    out = tmp_path_factory.mktemp("lives")
    return run(lives, out=out), out


def test_distant_facts_are_found(lives, result):
    found = set(result[0].facts.select("head", "relation", "tail").rows())
    listed = {fact for fact in lives[2] if any(fact[2] == known[2] for known in lives[1])}
    assert len(found & listed) >= 0.9 * len(listed) > 15


def test_evidence_is_the_two_sentences_at_their_own_offsets(lives, result):
    facts = result[0].facts.filter(relation="born_in").head(10)
    for fact in facts.iter_rows(named=True):
        first, second = fact["evidence"]
        for sentence in first, second:
            assert lives[0][int(sentence["document"])].startswith(sentence["text"], sentence["start"])
        assert first["text"][first["head_start"] : first["head_end"]] == fact["head"]
        assert second["text"][second["tail_start"] : second["tail_end"]] == fact["tail"]
        assert (first["tail_start"], second["head_start"], first["group"]) == (None, None, second["group"])
        assert f"{first['text']} … {second['text']}" in (result[1] / "facts.csv").read_text()
    assert len(facts) == 10


def test_the_stored_dataset_and_the_doubts_have_only_real_sentences(result):
    assert fs.inspect(result[1] / "dataset").summary["pairs"] == 200
    assert set(result[0].doubts["relation"]) == {"mayor_of"}


def test_a_saved_model_gives_the_same_facts_in_any_chunks_and_on_a_worker(lives, result, monkeypatch):
    def on_a_worker(stage, chunk, score=scoring.score_chunk):
        return score(*pickle.loads(pickle.dumps((stage, chunk))))

    monkeypatch.setattr(scoring, "CHUNK", 100)
    monkeypatch.setattr(scoring, "score_chunk", on_a_worker)
    again, first = fs.extract(result[1], lives[0], kb=lives[1], top=25).facts, result[0].facts
    np.testing.assert_allclose(again["score"], first["score"], atol=1e-5)
    assert set(again.select("head", "tail").rows()) == set(first.select("head", "tail").rows())


@pytest.mark.parametrize("text", ["Nobody.", "Ada1 is mayor of Ys2.", "Ada1 sang. Born at Ys2 in spring."])
def test_short_texts(result, text):
    assert len(result[0].model.extract([text], top=1).facts) == ("Ada1" in text)


def test_a_stopped_run_goes_on_without_training(lives, result, tmp_path, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr("factsift.api.saved_run.save_dataset", interrupt)
        run(lives, out=tmp_path)
    monkeypatch.setattr("torch.Tensor.backward", None)
    monkeypatch.setattr(scoring, "thread_pool", None)
    run(lives, out=tmp_path)
    assert (tmp_path / "facts.csv").read_bytes() == (result[1] / "facts.csv").read_bytes()
