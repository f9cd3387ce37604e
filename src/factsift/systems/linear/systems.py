"""The linear systems by name: training one, and the trained scorer."""

from dataclasses import asdict, dataclass
from importlib import import_module
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from factsift.core.arrays import Array
from factsift.core.errors import TrainingError, warn
from factsift.core.progress import note
from factsift.core.records import Dataset, Scores
from factsift.systems.linear.examples import Examples, LinearSystem, Weights, label_matrix
from factsift.systems.linear.features import FeatureRecipe, feature_matrix, frequent_keys, scaled_min_count
from factsift.systems.linear.parsing import pipeline_release
from factsift.systems.settings import LinearSettings


def _system(name: str) -> LinearSystem:
    return import_module(f"factsift.systems.linear.{name}")


@dataclass(frozen=True, kw_only=True)
class LinearScorer:
    """A trained linear system."""

    system: str
    relations: list[str]
    recipe: FeatureRecipe
    feature_keys: Array  # (n_features,) uint64, sorted
    weights: Weights

    def score(self, dataset: Dataset) -> Scores:
        """Scores for this scorer's relations, whatever the dataset's own words and relations."""
        features = feature_matrix(self.recipe.find(dataset), self.feature_keys, len(dataset.rows))
        return _system(self.system).score(self.weights, features, dataset.pairs.offsets)

    def state(self) -> tuple[dict[str, Any], dict[str, Array]]:
        """A description for JSON, and arrays for safetensors."""
        description = {"system": self.system, "relations": self.relations, "features": asdict(self.recipe)}
        # Signed, because not every reader of safetensors has unsigned 64-bit integers.
        return description, {"feature_keys": self.feature_keys.view(np.int64), **self.weights}

    @classmethod
    def from_state(cls, description: dict[str, Any], arrays: dict[str, Array]) -> LinearScorer:
        """The scorer whose `state` this is. It loads the spaCy pipeline, if it was trained with one."""
        recipe = FeatureRecipe(**description["features"])
        if recipe.parser is not None and (found := pipeline_release(recipe.parser)) != recipe.parser_release:
            warn(f"The model was trained with {recipe.parser_release}; with {found} its scores may differ.")
        weights = dict(arrays)
        return cls(
            system=description["system"],
            relations=list(description["relations"]),
            recipe=recipe,
            feature_keys=weights.pop("feature_keys").view(np.uint64),
            weights=weights,
        )


def train_linear(
    name: str, dataset: Dataset, settings: LinearSettings, *, seed: int, threads: int
) -> LinearScorer:
    """Train the system of this name. The seed alone decides the model, whatever the number of threads."""
    rng = np.random.default_rng(seed)
    dataset = sample_na_pairs(dataset, settings.na_share, rng)
    recipe = FeatureRecipe.choose(dataset, settings)
    keys, examples = _make_examples(dataset, recipe, settings)
    # A threaded BLAS sums in another order, and gains little on vectors that do not fit the cache.
    with threadpool_limits(1, "blas"):
        weights = _system(name).train(examples, settings, rng, threads)
    if not all(np.isfinite(array).all() for array in weights.values()):
        raise TrainingError(f"Training {name} gave weights that are not finite. Try a prior_sigma nearer 1.")
    relations = list(dataset.relations)
    return LinearScorer(system=name, relations=relations, recipe=recipe, feature_keys=keys, weights=weights)


def sample_na_pairs(dataset: Dataset, share: float, rng: np.random.Generator) -> Dataset:
    """Every pair with a known relation, and a random share of the others, rounded up."""
    is_na = label_matrix(dataset)[:, 0]
    na_pairs = rng.permutation(np.flatnonzero(is_na))
    kept = na_pairs[: int(np.ceil(share * len(na_pairs)))]
    if len(kept) < len(na_pairs):
        note(f"Training on {len(kept):,} of the {len(na_pairs):,} pairs with no known relation.")
    return dataset.select(np.union1d(np.flatnonzero(~is_na), kept))


def _make_examples(
    dataset: Dataset, recipe: FeatureRecipe, settings: LinearSettings
) -> tuple[Array, Examples]:
    found, n_rows = recipe.find(dataset), len(dataset.rows)
    keys = frequent_keys(found, settings.min_feature_count or scaled_min_count(n_rows))
    return keys, Examples(feature_matrix(found, keys, n_rows), dataset.pairs.offsets, label_matrix(dataset))
