"""From a dataset to a sparse matrix with a binary column for each feature that training kept."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array

from factsift.core.arrays import Array
from factsift.core.errors import TrainingError
from factsift.core.progress import step
from factsift.core.records import Dataset
from factsift.systems.linear.contexts import Contexts, read_contexts
from factsift.systems.linear.hashing import Occurrences
from factsift.systems.linear.lexical import conjunction_features, ngram_features
from factsift.systems.linear.parsing import pipeline_release
from factsift.systems.linear.paths import path_features
from factsift.systems.settings import LinearSettings

FAMILIES: dict[str, Callable[[Contexts], Iterator[Occurrences]]] = {
    "conjunctions": conjunction_features,
    "ngrams": ngram_features,
    "paths": path_features,
}


@dataclass(frozen=True, kw_only=True)
class FeatureRecipe:
    """Which features a model uses. It is stored with the model, as JSON."""

    families: list[str]
    given_types: bool  # a model trained without entity types would match nothing if it were shown them
    parser: str | None
    parser_release: str | None

    @classmethod
    def choose(cls, dataset: Dataset, settings: LinearSettings) -> FeatureRecipe:
        families = ["conjunctions", "ngrams"] if settings.lexical == "both" else [str(settings.lexical)]
        parser, release = settings.parser, None
        if parser is not None:
            # The model may be opened from another working directory.
            parser = str(Path(parser).resolve()) if Path(parser).is_dir() else parser
            families, release = [*families, "paths"], pipeline_release(parser)
        given_types = any(dataset.entities.types)
        return cls(families=families, given_types=given_types, parser=parser, parser_release=release)

    def find(self, dataset: Dataset) -> Occurrences:
        """Every feature of every row."""
        contexts = read_contexts(dataset, parser=self.parser, given_types=self.given_types)
        with step("Finding features"):
            found = [part for family in self.families for part in FAMILIES[family](contexts)]
            rows = np.concatenate([part.rows for part in found], dtype=np.int32)
            return Occurrences(rows, np.concatenate([part.keys for part in found]))


def scaled_min_count(n_rows: int) -> int:
    """The papers' cut-off of 5 from 100,000 rows on, and less for smaller data."""
    return min(5, 1 + n_rows // 25_000)


def frequent_keys(found: Occurrences, min_count: int) -> Array:
    """The sorted keys of the features seen `min_count` times or more."""
    keys, counts = np.unique(found.keys, return_counts=True)
    if counts.max() < min_count:
        raise TrainingError(
            f"No feature is seen {min_count} times; the commonest is seen {counts.max()} times. "
            "Lower min_feature_count, or train on more sentences."
        )
    return keys[counts >= min_count]


def feature_matrix(found: Occurrences, keys: Array, n_rows: int) -> csr_array:
    """`(n_rows, n_features)` float32: 1 where a row has the feature with that one of the sorted `keys`."""
    # Sought in order, the keys stay in the cache.
    order, columns = np.argsort(found.keys), np.empty(len(found.keys), np.int32)
    columns[order] = keys.searchsorted(found.keys[order]).clip(max=len(keys) - 1)
    known = keys[columns] == found.keys
    # Booleans, so that a feature found twice in a row still counts once.
    entries = np.ones(known.sum(), bool), (found.rows[known], columns[known])
    return csr_array(entries, shape=(n_rows, len(keys))).astype(np.float32)
