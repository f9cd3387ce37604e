"""The word vectors that a recipe starts from."""

from functools import cache

import numpy as np

from factsift.core.arrays import Array
from factsift.core.records import Dataset, Vectors
from factsift.formats.vectors import read_vectors
from factsift.systems.batching.spelling import open_tokenizer, split_words
from factsift.systems.batching.vocabulary import joined_name
from factsift.systems.catalogue import PRETRAINED
from factsift.systems.settings import Settings
from factsift.systems.training.cooccurrence import count_vectors
from factsift.systems.training.pretrained import read_pretrained
from factsift.systems.training.recipe import CORPUS_VECTORS, Recipe
from factsift.systems.training.skipgram import train_skipgram

# A word of this many pieces is spelt out, not known. Where such words are this share of the text, as in
# another script, they also get vectors from the corpus.
_MANY_PIECES, _FOREIGN_SHARE = 4, 0.05
_USUAL_WIDTH = 48


class VectorSource:
    """Vectors for one training set. Recipes that need the same ones share them."""

    def __init__(self, dataset: Dataset, dev: Dataset | None = None) -> None:
        self._dataset, self._parts = dataset, [part for part in (dataset, dev) if part]
        self._read, self._pretrained = cache(self._read_file), cache(self._extend_pretrained)
        self._skipgram = cache(lambda *options: train_skipgram(dataset, *options))
        self._counts = cache(lambda *options: count_vectors(dataset, *options))

    def vectors_for(self, recipe: Recipe) -> Vectors | None:
        settings = recipe.settings
        if recipe.vectors is None or not isinstance(settings, Settings):
            return None
        joined = settings.names == "joined"
        if recipe.vectors == PRETRAINED:
            return self._pretrained(settings.word_width, settings.min_count)
        if recipe.vectors == CORPUS_VECTORS and settings.corpus_vectors == "counts":
            return self._counts(settings.word_width, settings.min_count)
        if recipe.vectors == CORPUS_VECTORS:
            return self._skipgram(settings.word_width, settings.min_count, joined, recipe.seed)
        return self._read(recipe.vectors, settings.spare_words, joined)

    def _extend_pretrained(self, width: int, min_count: int) -> Vectors:
        pieces = read_pretrained(width)
        assert pieces.tokenizer is not None
        sentences = self._dataset.sentences
        is_foreign = _is_foreign(pieces.tokenizer, sentences.words)
        if is_foreign[sentences.tokens[:: len(sentences.tokens) // 100_000 + 1]].mean() < _FOREIGN_SHARE:
            return pieces
        learnt = self._counts(pieces.table.shape[1], min_count)
        own = np.flatnonzero(_is_foreign(pieces.tokenizer, learnt.words))
        table = np.concatenate([learnt.table[own], pieces.table])
        return Vectors([learnt.words[word] for word in own.tolist()], table, pieces.tokenizer)

    def _read_file(self, path: str, spare_words: int, joined: bool) -> Vectors:
        wanted = {word.lower() for part in self._parts for word in part.sentences.words}
        if joined:
            wanted.update(map(joined_name, self._dataset.entities.names))
        return read_vectors(path, wanted, spare_words)


def any_vectors(recipe: Recipe, dataset: Dataset) -> Vectors:
    """The recipe's, or ones from the corpus if it has none."""
    return VectorSource(dataset).vectors_for(recipe) or count_vectors(dataset, _USUAL_WIDTH, 1)


def _is_foreign(tokenizer: str, words: list[str]) -> Array:
    pieces, offsets = split_words(tokenizer, tuple(words))
    is_unknown = np.append(pieces, 0)[offsets[:-1]] == open_tokenizer(tokenizer).token_to_id("[UNK]")
    return is_unknown | (np.diff(offsets) >= _MANY_PIECES)
