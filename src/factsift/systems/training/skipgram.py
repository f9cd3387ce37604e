"""Word vectors learnt from the dataset's own sentences, as in both papers.

This is skip-gram with negative sampling (Mikolov et al. 2013), with word2vec's usual settings.
It runs on one thread, since only so does a seed fix the result.
"""

from collections import Counter
from itertools import chain, repeat

import numpy as np

from factsift.core.arrays import Array, distinct, distinct_rows, offsets_of, owners_of, runs_of
from factsift.core.progress import step
from factsift.core.records import Dataset, Vectors
from factsift.systems.batching.vocabulary import joined_name
from factsift.systems.kernels.simd import LANES
from factsift.systems.kernels.skipgram import skipgram_steps

# The papers keep words seen 100 times in a corpus of about 20 million tokens. Less text scales that down.
_PAPER_MIN_COUNT, _PAPER_TOKENS = 100, 20_000_000
# Small corpora get more passes, up to about this many tokens in all.
_TOKENS_TO_SEE, _FEWEST_PASSES, _MOST_PASSES = 10_000_000, 5, 50
_WINDOW = 5  # words on each side, at most
_N_NOISE, _NOISE_EXPONENT = 5, 0.75
_SUBSAMPLING = 1e-3  # words well above this share of the text are thinned out
_FIRST_RATE, _LAST_RATE = 0.025, 0.0001
_BLOCK_TOKENS = 1 << 15  # Ctrl-C and the progress bar wait for the end of a block


def train_skipgram(dataset: Dataset, width: int, min_count: int, joined: bool, seed: int) -> Vectors:
    sentences = word_lists(dataset, joined)
    counts = Counter(chain.from_iterable(sentences))
    n_tokens = counts.total()
    scaled = min(_PAPER_MIN_COUNT, round(_PAPER_MIN_COUNT * n_tokens / _PAPER_TOKENS))
    words = [word for word, count in counts.most_common() if count >= max(min_count, scaled)]
    if not words:
        return Vectors([], np.zeros((0, width), np.float32))

    numbers = {word: number for number, word in enumerate(words)}
    tokens = np.fromiter(map(numbers.get, chain.from_iterable(sentences), repeat(-1)), np.int32, n_tokens)
    is_known = tokens >= 0
    offsets = offsets_of(is_known)[offsets_of(list(map(len, sentences)))]
    n_passes = int(np.clip(_TOKENS_TO_SEE // n_tokens, _FEWEST_PASSES, _MOST_PASSES))
    return Vectors(words, _learn(tokens[is_known], offsets, width, n_passes, np.random.default_rng(seed)))


def _learn(tokens: Array, offsets: Array, width: int, n_passes: int, rng: np.random.Generator) -> Array:
    """`(n_words, width)`, from the sentences `tokens[offsets[i]:offsets[i + 1]]`."""
    counts = np.bincount(tokens)
    chances, noise_words = keep_chances(counts), noise_table(counts)
    # The kernel takes whole registers. Columns that start at zero stay there.
    vectors, outputs = (np.zeros((len(counts), width + -width % LANES), np.float32) for _ in range(2))
    vectors[:, :width] = rng.uniform(-1 / width, 1 / width, (len(counts), width))

    n_to_see = n_passes * len(tokens)
    with step("Learning word vectors", n_to_see) as advance:
        for n_seen in range(0, n_to_see, len(tokens)):
            for run in runs_of(offsets, _BLOCK_TOKENS):
                bounds = offsets[run.start : run.stop + 1]
                block = tokens[bounds[0] : bounds[-1]]
                kept = bounds[0] + np.flatnonzero(rng.random(len(block)) < chances[block])
                windows = draw_windows(kept.searchsorted(bounds), rng)
                n_steps = np.diff(windows).sum() - len(kept)
                noise = noise_words[rng.integers(len(noise_words), size=(n_steps, _N_NOISE))]
                rates = np.interp(n_seen + kept, (0, n_to_see), (_FIRST_RATE, _LAST_RATE))
                skipgram_steps(vectors, outputs, tokens[kept], windows, noise, rates)
                advance(len(block))
    return vectors[:, :width].copy()


def keep_chances(counts: Array) -> Array:
    """The chance that a word stays in a pass, by the formula of word2vec's code rather than its paper."""
    ratios = _SUBSAMPLING * counts.sum() / counts
    return np.minimum(np.sqrt(ratios) + ratios, 1)


def noise_table(counts: Array) -> Array:
    """Each word as often as it should be drawn as noise, since an index is faster than a weighted draw."""
    weights = counts**_NOISE_EXPONENT
    sizes = np.rint(weights * (64 * len(counts) / weights.sum())).clip(min=1).astype(np.int64)
    return np.arange(len(counts), dtype=np.int32).repeat(sizes)


def draw_windows(offsets: Array, rng: np.random.Generator) -> Array:
    """`(n_tokens, 2)`: a start and an end within the sentence. A random reach favours near words."""
    sentences = owners_of(offsets)
    places, reach = np.arange(len(sentences)), rng.integers(1, _WINDOW + 1, len(sentences))
    starts = np.maximum(places - reach, offsets[sentences])
    return np.column_stack([starts, np.minimum(places + reach + 1, offsets[sentences + 1])])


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
