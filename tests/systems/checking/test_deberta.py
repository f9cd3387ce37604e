"""The checker's own DeBERTa against that of transformers, and its fast parts against plain torch."""

import json
import pickle
import shutil

import numpy as np
import pytest
import torch
from tokenizers import Tokenizer, models, pre_tokenizers, processors
from torch.nn.functional import linear

from factsift.core.arrays import offsets_of
from factsift.core.errors import SettingsError
from factsift.core.threads import thread_pool
from factsift.systems.checking import entailment
from factsift.systems.checking.checker import Question
from factsift.systems.checking.deberta import MAX_PIECES, Deberta, attend, is_plain_deberta
from factsift.systems.checking.entailment import EntailmentModel
from factsift.systems.checking.linear_layers import linear_layer, weight_bits

transformers = pytest.importorskip("transformers")

CPU = torch.device("cpu")
needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="no GPU")
DEVICES = ["cpu", pytest.param("cuda", marks=needs_gpu)]
# A processor that has 8 bits has 7 too.
WHOLE_BITS = [
    pytest.param(bits, marks=pytest.mark.skipif(not bits <= weight_bits(CPU) <= 8, reason="not on this CPU"))
    for bits in (8, 7)
]
WORDS = [f"w{number}" for number in range(60)]
SHAPE = {
    "vocab_size": len(WORDS) + 4,
    "hidden_size": 64,
    "num_hidden_layers": 2,
    "num_attention_heads": 2,
    "intermediate_size": 96,
    "id2label": {0: "contradiction", 1: "ENTAILMENT", 2: "neutral"},
}
V3 = {
    "relative_attention": True,
    "share_att_key": True,
    "position_biased_input": False,
    "norm_rel_ebd": "layer_norm",
    "pos_att_type": ["p2c", "c2p"],
    "pooler_hidden_size": 64,
}


def questions_of(*sizes):
    rng = np.random.default_rng(0)
    return [Question(" ".join(rng.choice(WORDS, size)), " ".join(rng.choice(WORDS, 3))) for size in sizes]


# With the claim and the marks: sizes on both sides of a vector's end, and the longest.
QUESTIONS = questions_of(9, 0, 26, 10, 27, 140, 9, 58, MAX_PIECES - 6, 1, 11, 25)


def save_model(folder, config):
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", *WORDS]
    tokenizer = Tokenizer(models.WordLevel({piece: at for at, piece in enumerate(pieces)}, "[UNK]"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.post_processor = processors.BertProcessing(("[SEP]", 3), ("[CLS]", 2))
    tokenizer.save(str(folder / "tokenizer.json"))
    model, generator = transformers.AutoModelForSequenceClassification.from_config(config), torch.Generator()
    generator.manual_seed(0)
    for name, weight in model.named_parameters():  # large enough that attention and every bias matter
        weight.data = 0.15 * torch.randn(weight.shape, generator=generator) + ("LayerNorm.weight" in name)
    model.save_pretrained(folder)
    return folder


@pytest.fixture(scope="module", params=[(2, 256, -1), (1, 16, 128)], ids=["as-published", "few-buckets"])
def deberta(request, tmp_path_factory):
    names = "num_attention_heads", "position_buckets", "max_relative_positions"
    sizes = dict(zip(names, request.param, strict=True))
    return save_model(tmp_path_factory.mktemp("deberta"), transformers.DebertaV2Config(**SHAPE | V3 | sizes))


@pytest.fixture(scope="module")
def bert(tmp_path_factory):
    return save_model(tmp_path_factory.mktemp("bert"), transformers.BertConfig(**SHAPE))


def encode(folder, questions=QUESTIONS):
    return Tokenizer.from_file(str(folder / "tokenizer.json")).encode_batch(list(map(tuple, questions)))


def config_of(folder):
    return json.loads((folder / "config.json").read_bytes())


@torch.inference_mode()
def plain_logits(folder):
    model = transformers.AutoModelForSequenceClassification.from_pretrained(folder)
    inputs = (
        {"input_ids": torch.tensor([text.ids]), "token_type_ids": torch.tensor([text.type_ids])}
        for text in encode(folder)
    )
    return torch.cat([model(**own).logits for own in inputs]).numpy()


def plain_odds(folder):
    chance = torch.from_numpy(plain_logits(folder)).double().softmax(1)[:, 1]
    return chance.logit().numpy()


@pytest.mark.parametrize(
    ("device", "bits"),
    [
        ("cpu", 32),
        *(pytest.param("cpu", *bits.values, marks=bits.marks) for bits in WHOLE_BITS),
        *(pytest.param("cuda", bits, marks=needs_gpu) for bits in (32, 16)),
    ],
)
def test_it_gives_the_logits_of_transformers(deberta, device, bits):
    assert is_plain_deberta(config_of(deberta))
    logits = Deberta(deberta, config_of(deberta), torch.device(device), bits).logits(encode(deberta))
    expected = plain_logits(deberta)
    assert expected.std(0).mean() > 0.2  # or any model would pass
    assert np.abs(logits - expected).mean() < {32: 2e-5, 16: 0.005, 8: 0.1, 7: 0.12}[bits]


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("width", [32, 64])
@pytest.mark.parametrize("spread", [0.3, 2.0], ids=["soft", "sharp"])
def test_attention_matches_its_twin_in_float64(device, width, spread):
    generator, offsets = torch.Generator().manual_seed(0), offsets_of([1, 31, 32, 2, 33, MAX_PIECES])
    projected = spread * torch.randn(offsets[-1], 3, 2, width, generator=generator)
    by_distance = spread * torch.randn(2, 2, width, 2 * (MAX_PIECES + 40), generator=generator)
    mixed = attend(projected.to(device), offsets, by_distance.to(device))
    expected = attend(projected.double(), offsets, by_distance.double())
    torch.testing.assert_close(mixed.cpu().double(), expected, atol=2e-4 * spread**2, rtol=0)


@pytest.mark.parametrize("bits", WHOLE_BITS)
def test_outliers_count_in_full_and_do_not_drown_the_rest(bits):
    generator = torch.Generator().manual_seed(0)
    inputs, weight, bias = (torch.randn(shape, generator=generator) for shape in ((37, 768), (48, 768), 48))
    inputs[:, 5], weight[::2, 700], weight[::4, 5] = -300, 200, -100
    inputs[0], weight[1], weight[3::4, 5] = 0, 0, 0
    layer, expected = linear_layer(weight, bias, bits), linear(inputs, weight, bias)
    errors = layer(inputs) - expected
    assert errors.abs().max() < 0.003 * expected.abs().max()
    assert errors[:, 3::4].norm() < 0.08 * expected[:, 3::4].norm()  # the outputs that no outlier reaches
    assert torch.equal(layer(inputs)[0], bias)
    assert torch.equal(torch.cat([layer(row) for row in inputs.split(1)]), layer(inputs))


@pytest.mark.parametrize("bits", [32, *WHOLE_BITS])
def test_an_answer_is_the_same_in_any_batch_and_on_any_threads(deberta, bits, monkeypatch):
    monkeypatch.setattr(entailment, "weight_bits", lambda device: bits)
    checker = EntailmentModel(str(deberta))
    with thread_pool(1):
        together = checker(QUESTIONS)
        assert np.array_equal(np.concatenate([checker([question]) for question in QUESTIONS]), together)
    entailment._load.cache_clear()
    with thread_pool(3):
        assert np.array_equal(pickle.loads(pickle.dumps(checker))(QUESTIONS[::-1])[::-1], together)


@pytest.mark.parametrize("device", DEVICES)
def test_an_answer_is_the_log_odds_of_entailment(deberta, device):
    odds = EntailmentModel(str(deberta), device=device)(QUESTIONS)
    assert np.abs(odds - plain_odds(deberta)).mean() < 0.2


@pytest.mark.parametrize("device", DEVICES)
def test_any_other_classifier_runs_through_transformers(bert, device):
    assert not is_plain_deberta(config_of(bert))
    odds = EntailmentModel(str(bert), device=device)(QUESTIONS)
    np.testing.assert_allclose(odds, plain_odds(bert), atol=1e-4)


def test_a_text_that_is_too_long_loses_its_end(deberta):
    [(text, claim)] = questions_of(1000)
    start = " ".join(text.split()[: MAX_PIECES - 6])
    whole, cut = EntailmentModel(str(deberta))([Question(text, claim), Question(start, claim)])
    assert whole == cut


def test_no_questions_give_no_answers(deberta):
    assert EntailmentModel(str(deberta))([]).shape == (0,)


def test_a_model_with_no_entailment_label_is_refused(bert, tmp_path):
    folder = shutil.copytree(bert, tmp_path / "moods")
    (folder / "config.json").write_text(json.dumps(config_of(bert) | {"id2label": {0: "sad", 1: "glad"}}))
    with pytest.raises(SettingsError, match="'moods' has no label called entailment"):
        EntailmentModel(str(folder))(QUESTIONS)


@pytest.mark.parametrize("missing", ["tokenizer.json", "config.json", "model.safetensors"])
def test_a_missing_file_is_named(bert, tmp_path, missing):
    folder = shutil.copytree(bert, tmp_path / "part", ignore=shutil.ignore_patterns(missing))
    with pytest.raises(SettingsError, match=f"'part' cannot be loaded: .*{missing}.* Give an entailment"):
        EntailmentModel(str(folder))(QUESTIONS)
