"""A Hugging Face token classifier as a tagger."""

from itertools import chain, pairwise
from typing import Any

import numpy as np
import torch

from factsift.core.arrays import longest_first
from factsift.core.errors import SettingsError
from factsift.core.model_hub import load_tokenizer, loading, model_folder, quiet_transformers
from factsift.core.threads import parallel_map, thread_pool
from factsift.core.tokens import is_in_word
from factsift.mentions.languages import language_of
from factsift.mentions.mention import Span
from factsift.mentions.sentences import sentence_starts

_WINDOW, _OVERLAP = 256, 32  # tokens. A longer sentence is read in windows
_BATCH_TOKENS = 2_048

_Words = list[tuple[int, int, str]]  # for each word of a sentence: start, end, tag


class TokenClassifier:
    """Tags sentence by sentence, in batches of like length. A word takes the tag of its first piece."""

    def __init__(self, name: str, threads: int) -> None:
        self._tokenizer, self._model = _load(name)
        self._threads = threads

    def __call__(self, texts: list[str]) -> list[list[Span]]:
        places = [
            (number, start, end)
            for number, text in enumerate(texts)
            for start, end in pairwise(sentence_starts(text, language_of(text)))
            if not text[start:end].isspace()
        ]
        spans: list[list[Span]] = [[] for _ in texts]
        tagged = self._tag_words([texts[number][start:end] for number, start, end in places])
        for (number, start, _), words in zip(places, tagged, strict=True):
            spans[number] += _join_words(words, start)
        return spans

    def _tag_words(self, sentences: list[str]) -> list[_Words]:
        if not sentences:
            return []
        size = min(_WINDOW, self._tokenizer.model_max_length)
        overlap = min(_OVERLAP, size // 4)
        encoded = self._tokenizer(
            sentences, truncation=True, max_length=size, stride=overlap, return_overflowing_tokens=True
        )
        owners, tags = encoded["overflow_to_sample_mapping"], self._classify(encoded["input_ids"])
        words: list[_Words] = [[] for _ in sentences]
        for window, (owner, encoding) in enumerate(zip(owners, encoded.encodings, strict=True)):
            # Each of two windows answers for the half of their overlap where it has more context.
            first = 1 + overlap // 2 if window and owners[window - 1] == owner else 0
            last = -1 - overlap // 2 if owners[window + 1 : window + 2] == [owner] else None
            pieces = list(zip(encoding.word_ids, encoding.offsets, tags[window], strict=False))
            for word, (start, end), tag in pieces[first:last]:
                if word is not None:
                    _add_piece(words[owner], sentences[owner], start, end, tag)
        return words

    def _classify(self, windows: list[list[int]]) -> dict[int, list[str]]:
        batches = [batch.tolist() for batch in longest_first(np.array([*map(len, windows)]), _BATCH_TOKENS)]
        with thread_pool(self._threads):
            tags = parallel_map(
                self._classify_batch, [[windows[window] for window in batch] for batch in batches]
            )
        return dict(zip(chain(*batches), chain(*tags), strict=True))

    def _classify_batch(self, windows: list[list[int]]) -> list[list[str]]:
        inputs = self._tokenizer.pad({"input_ids": windows}, padding_side="right", return_tensors="pt")
        with torch.inference_mode():
            best = self._model(**inputs).logits.argmax(-1).tolist()
        labels = self._model.config.id2label
        return [[labels[number] for number in row] for row in best]


def _load(name: str) -> tuple[Any, Any]:
    fix = "Give a token classifier with safetensors weights, such as dslim/bert-base-NER, or a spaCy pipeline"
    with quiet_transformers("A Hugging Face tagger") as transformers, loading(f"The tagger {name!r}", fix):
        folder = model_folder(name)
        config = transformers.AutoConfig.from_pretrained(folder, trust_remote_code=False)
        # Any other model would load too, with a random classifier on top.
        if not any(kind.endswith("ForTokenClassification") for kind in config.architectures or ()):
            raise SettingsError(f"The tagger {name!r} is no token classifier. {fix}.")
        if "O" not in config.id2label.values():
            raise SettingsError(f"The tagger {name!r} has no label O for words outside a name. {fix}.")
        tokenizer = load_tokenizer(transformers, folder)
        model = transformers.AutoModelForTokenClassification.from_pretrained(
            folder,
            dtype=torch.bfloat16 if torch.cpu.get_capabilities().get("avx512_bf16") else torch.float32,
            trust_remote_code=False,
            use_safetensors=True,
        )
    return tokenizer, model.eval()


def _add_piece(words: _Words, sentence: str, start: int, end: int, tag: str) -> None:
    """A tokenizer's words will not do: to SentencePiece, "(Lowmere)." and a Chinese sentence are one."""
    start = end - len(sentence[start:end].lstrip())
    if start == end:
        return
    reached = words[-1][1] if words else -1
    if start < reached or (
        start == reached and is_in_word(sentence[start - 1]) and is_in_word(sentence[start])
    ):
        words[-1] = words[-1][0], end, words[-1][2]
    else:
        words.append((start, end, tag))


def _join_words(words: _Words, shift: int) -> list[Span]:
    """Reads the tags of IO, BIO, BIOES and BILOU."""
    spans: list[Span] = []
    is_open = False
    for start, end, tag in words:
        place, label = (tag[0], tag[2:]) if tag[1:2] in ("-", "_") else ("I", tag)
        if tag != "O" and is_open and place in "IELM" and label == spans[-1].label:
            spans[-1] = spans[-1]._replace(end=shift + end)
        elif tag != "O":
            spans.append(Span(shift + start, shift + end, label))
        is_open = tag != "O" and place in "BIM"
    return spans
