import json

import pytest

from factsift.core.errors import SettingsError
from factsift.core.tally import Tally
from factsift.mentions.mention import Span
from factsift.mentions.taggers import load_tagger


def save_pipeline(folder, patterns):
    pipeline = pytest.importorskip("spacy").blank("en")
    if patterns:
        ruler = pipeline.add_pipe("entity_ruler")
        ruler.add_patterns([{"label": label, "pattern": name} for name, label in patterns.items()])
    pipeline.to_disk(folder)
    return str(folder)


def test_a_spacy_pipeline_is_linked_to_the_listed_names(mark, tmp_path):
    patterns = {"Ada Quill": "PER", "cy marl": "PER", "the Brin Isles": "LOC", "Ash": "LOC", "May": "DATE"}
    tagger, tally = load_tagger(save_pipeline(tmp_path, patterns)), Tally()
    text = "😀 In May Ada Quill met cy marl and Di Rusk on the Brin Isles, at the Ash Fair in Lowmere."
    names = [("e1", "Ada Quill"), ("e2", "Ash"), ("e3", "Lowmere")]
    ids, types = mark(text, names, tagger=tagger, title="A trip", tally=tally)
    assert ids == ["e1", "cy marl", "Brin Isles", "e2", "e3"]
    assert [types[id_] for id_ in ids[:4]] == ["PER", "PER", "LOC", "LOC"]
    assert types["e3"] in ("PER", "LOC")
    assert tally.dropped["tagged dates and numbers"] == 1


def test_a_token_classifier():
    pytest.importorskip("transformers")
    try:
        tagger = load_tagger("dslim/bert-base-NER")
    except SettingsError as error:
        pytest.skip(str(error))
    long = "they walked on and " * 70 + "met Peter Marlow in Lowmere."
    first, empty, windowed = tagger(["😀 It rained. Anna Quillon was born in Lowmere.", " ", long])
    assert (first, empty) == ([Span(13, 25, "PER"), Span(38, 45, "LOC")], [])
    assert [long[start:end] for start, end, _ in windowed] == ["Peter Marlow", "Lowmere"]


def test_what_is_no_tagger(tmp_path):
    pytest.importorskip("transformers")
    encoder, empty = tmp_path / "encoder", tmp_path / "empty"
    encoder.mkdir()
    empty.mkdir()
    (encoder / "config.json").write_text(json.dumps({"model_type": "bert", "architectures": ["BertModel"]}))
    for name, message in [
        (save_pipeline(tmp_path / "blank", {}), "finds no entities"),
        ("xx_absent_sm", "spacy download"),
        (tmp_path / "absent", "is no folder"),
        (encoder, "is no token classifier"),
        (empty, "cannot be loaded"),
    ]:
        with pytest.raises(SettingsError, match=message):
            load_tagger(str(name))
