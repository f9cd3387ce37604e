"""Word vectors learnt from the dataset's own sentences, as in both papers."""

import zlib

import numpy as np

from factsift.arrays import distinct, distinct_rows, owners_of
from factsift.errors import import_extra
from factsift.inputs.vocabulary import joined_name
from factsift.progress import step
from factsift.records import Dataset, Vectors

# The papers keep words seen 100 times in a corpus of about 20 million tokens. Less text scales that down.
_PAPER_MIN_COUNT, _PAPER_TOKENS = 100, 20_000_000
# Small corpora get more passes, up to about this many tokens in all.
_TOKENS_TO_SEE, _FEWEST_PASSES, _MOST_PASSES = 10_000_000, 5, 50


def train_skipgram(dataset: Dataset, width: int, min_count: int, joined: bool, seed: int) -> Vectors:
    models = import_extra("gensim.models", extra="gensim", purpose="--vectors corpus")
    sentences = word_lists(dataset, joined)
    n_tokens = sum(map(len, sentences))
    scaled = min(_PAPER_MIN_COUNT, round(_PAPER_MIN_COUNT * n_tokens / _PAPER_TOKENS))
    # One worker and a fixed hash, since only so does a seed fix gensim's result.
    model = models.Word2Vec(
        vector_size=width,
        sg=1,
        min_count=max(min_count, scaled),
        seed=seed,
        workers=1,
        hashfxn=lambda word: zlib.crc32(word.encode()),
    )
    with step("Learning word vectors"):
        model.build_vocab(sentences)
        if len(model.wv):
            passes = int(np.clip(_TOKENS_TO_SEE // n_tokens, _FEWEST_PASSES, _MOST_PASSES))
            model.train(sentences, total_examples=len(sentences), epochs=passes)
    return Vectors(list(model.wv.index_to_key), model.wv.vectors)


def word_lists(dataset: Dataset, joined: bool) -> list[list[str]]:
    """Each sentence of a pair once, in lower case. If `joined`, a mention is one word."""
    sentences, rows, pairs = dataset.sentences, dataset.rows, dataset.pairs
    words = np.array([word.lower() for word in sentences.words], object)[sentences.tokens]
    if joined:
        spans = (rows.token_spans + sentences.offsets[rows.sentence, None]).reshape(-1, 2)
        entities = np.column_stack([pairs.head, pairs.tail])[owners_of(pairs.offsets)].ravel()
        for start, end, entity in distinct_rows(np.column_stack([spans, entities])).tolist():
            words[start:end] = ""
            words[start] = joined_name(dataset.entities.names[entity])
    bounds = sentences.offsets[distinct(rows.sentence)[:, None] + np.arange(2)]
    return [[word for word in words[start:end] if word] for start, end in bounds.tolist()]
