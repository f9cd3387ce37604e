"""The word vectors that a recipe starts from."""

from functools import cache

from factsift.formats.vectors import read_vectors
from factsift.inputs.vocabulary import joined_name
from factsift.records import Dataset, Vectors
from factsift.settings import Settings
from factsift.training.recipe import CORPUS_VECTORS, Recipe
from factsift.training.skipgram import train_skipgram


class VectorSource:
    """Vectors for one training set. Recipes that need the same ones share them."""

    def __init__(self, dataset: Dataset, dev: Dataset | None = None) -> None:
        self._dataset, self._parts = dataset, [part for part in (dataset, dev) if part]
        self._read, self._learn = (
            cache(self._read_file),
            cache(lambda *options: train_skipgram(dataset, *options)),
        )

    def vectors_for(self, recipe: Recipe) -> Vectors | None:
        settings = recipe.settings
        if recipe.vectors is None or not isinstance(settings, Settings):
            return None
        joined = settings.names == "joined"
        if recipe.vectors == CORPUS_VECTORS:
            return self._learn(settings.word_width, settings.min_count, joined, recipe.seed)
        return self._read(recipe.vectors, settings.spare_words, joined)

    def _read_file(self, path: str, spare_words: int, joined: bool) -> Vectors:
        wanted = {word.lower() for part in self._parts for word in part.sentences.words}
        if joined:
            wanted.update(map(joined_name, self._dataset.entities.names))
        return read_vectors(path, wanted, spare_words)
