import json

import pytest
from tokenizers import Tokenizer, models, pre_tokenizers

import factsift as fs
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


def save_sentencepiece_tagger(folder):
    """It tags the pieces of Lowmere and 杭州 as places, whatever stands round them."""
    transformers = pytest.importorskip("transformers")
    pieces = ["<unk>", "Low", "mere", "杭", "州", "▁", "▁in", "(", ")", ".", "在"]
    tokenizer = Tokenizer(models.Unigram([(piece, -1.0) for piece in pieces], 0))
    tokenizer.pre_tokenizer = pre_tokenizers.Metaspace()
    config = transformers.BertConfig(
        vocab_size=len(pieces),
        hidden_size=2,
        num_attention_heads=1,
        num_hidden_layers=0,
        id2label={0: "O", 1: "I-LOC"},
    )
    model = transformers.BertForTokenClassification(config).requires_grad_(False)
    for weights in model.parameters():
        weights.zero_()
    model.bert.embeddings.LayerNorm.weight += 1
    model.bert.embeddings.word_embeddings.weight[1:5, 1] = 1
    model.classifier.weight[1, 1] = 1
    model.save_pretrained(folder)
    return transformers.PreTrainedTokenizerFast(tokenizer_object=tokenizer, pad_token="<unk>")


def test_sentencepiece_tokens_and_a_folder_with_no_tokenizer(tmp_path):
    tokenizer = save_sentencepiece_tagger(tmp_path)
    with pytest.raises(SettingsError, match="has no tokenizer"):
        load_tagger(str(tmp_path))
    tokenizer.save_pretrained(tmp_path)
    texts = ["in (Lowmere).", "in Lowmere.", "在杭州"]
    found = zip(texts, load_tagger(str(tmp_path))(texts), strict=True)
    assert [text[start:end] for text, spans in found for start, end, _ in spans] == [
        "Lowmere",
        "Lowmere",
        "杭州",
    ]


def test_a_model_keeps_its_tagger_and_synonyms(monkeypatch, tmp_path):
    def tagger(texts):
        return [[Span(0, 7, "PER")] if text.startswith("cy marl") else [] for text in texts]

    monkeypatch.setattr("factsift.mentions.corpus.load_tagger", lambda name, threads: tagger)
    given = [{"start": 0, "end": 3, "id": "p"}, {"start": 9, "end": 14, "id": "Ashby"}]
    corpus = [{"text": f"{name} left Ashby.", "mentions": given} for name in ("Ada", "Ada", "Jay", "She")]
    fs.align(corpus, [("p", "left", "Ashby")], tagger="owner/tagger", out=tmp_path / "data")
    with pytest.warns(fs.FactsiftWarning):
        fs.train(tmp_path / "data", system="mintz", out=tmp_path / "model")
    texts = ["cy marl left Ashby.", "Jay left Ashby.", "Bo saw that She is in Ashby."]
    facts = fs.extract(tmp_path / "model", texts, top=9).facts
    assert sorted(facts.filter(tail="Ashby")["head"]) == ["cy marl", "p"]
