"""The settings of the linear systems. Standard library only, so that it imports at once."""

from dataclasses import dataclass
from typing import Literal

from factsift.errors import SettingsError

LINEAR_NAMES = "mintz", "multir", "mimlre"
"""Each is a module here, with the functions of `examples.LinearSystem`."""


@dataclass(frozen=True, kw_only=True)
class LinearSettings:
    """What `mintz`, `multir` and `mimlre` can be told. A system ignores the fields that are not its own."""

    epochs: int | None = None
    """Passes for `multir`, EM rounds for `mimlre`, most L-BFGS iterations for `mintz`. None: the default."""
    parser: str | None = None
    """Name or folder of a spaCy pipeline, which adds tags, entity types and dependency paths."""
    lexical: Literal["conjunctions", "ngrams", "both"] = "both"
    """The lexical feature families. The papers use the conjunctions alone."""
    min_feature_count: int | None = None
    """Features seen fewer times in training are dropped. None: grows with the data, from 1 to 5."""
    na_share: float = 1.0
    """The share of the pairs with no known relation that is trained on."""
    prior_sigma: float | None = None
    """`mintz` and `mimlre`: the standard deviation of the Gaussian prior on a weight. None: the default."""
    n_folds: int = 3
    """`mimlre`: the number of folds, and so of sentence classifiers."""
    m_step_iterations: int = 40
    """`mimlre`: the most L-BFGS iterations in one refit of a sentence classifier."""

    def __post_init__(self) -> None:
        for name, least in {
            "epochs": 1,
            "min_feature_count": 1,
            "n_folds": 2,
            "m_step_iterations": 1,
        }.items():
            value = getattr(self, name)
            self._require(name, value is None or value >= least, f"at least {least}")
        self._require("parser", self.parser != "", "the name or folder of a spaCy pipeline")
        self._require(
            "lexical", self.lexical in ("conjunctions", "ngrams", "both"), "conjunctions, ngrams or both"
        )
        self._require("na_share", 0 < self.na_share <= 1, "above 0 and at most 1")
        sigma = self.prior_sigma
        self._require("prior_sigma", sigma is None or 1e-6 <= sigma <= 1e6, "between 1e-6 and 1e6")

    def _require(self, name: str, holds: bool, expected: str) -> None:
        if not holds:
            raise SettingsError(f"The setting {name} must be {expected}, but is {getattr(self, name)!r}.")
