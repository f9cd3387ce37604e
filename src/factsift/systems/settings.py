"""The settings of the systems. `docs/settings.md` explains each."""

from dataclasses import asdict, dataclass
from typing import Annotated, Any, Literal

lazy from pydantic import Field

from factsift.core.paths import without_folder

# `change_settings` checks these ranges. The upper limits keep a slip of the finger from filling the memory.
type Count = Annotated[int, Field(ge=1)]
type Width = Annotated[int, Field(ge=1, le=4096)]
type Amount = Annotated[float, Field(ge=0, allow_inf_nan=False)]
type Share = Annotated[float, Field(ge=0, le=1)]
type Dropout = Annotated[float, Field(ge=0, le=0.95)]
type CountOrZero = Annotated[int, Field(ge=0)]
type Several = Annotated[int, Field(ge=2)]
type SomeShare = Annotated[float, Field(gt=0, le=1)]
type Deviation = Annotated[float, Field(ge=1e-6, le=1e6)]
type Name = Annotated[str, Field(min_length=1)]
type Length = Annotated[int, Field(ge=8, le=4096)]


@dataclass(frozen=True, kw_only=True)
class Settings:
    # Input
    word_width: Width = 50
    position_width: Width = 5
    max_distance: Width = 60
    max_length: Length = 128
    min_count: Count = 2
    spare_words: CountOrZero = 50_000
    names: Literal["words", "typed", "joined", "hidden"] | None = None
    case_marks: bool = False
    corpus_vectors: Literal["skipgram", "counts"] = "skipgram"

    # Network
    hidden_width: Width = 230
    window: Literal[1, 3, 5, 7, 9, 11, 13, 15] = 3
    dropout: Dropout = 0.5
    word_dropout: Dropout = 0.0

    # Training
    epochs: Count | None = None
    fewest_epochs: Count = 6
    batch_size: Count | None = None
    optimizer: Literal["adam", "adadelta", "sgd"] = "adam"
    learning_rate: Amount = 0.004
    recurrent_rate_share: Share = 1.0
    word_rate: Amount = 0.02
    weight_decay: Amount = 0.0
    falling_rate: bool = True
    max_bag_size: Count = 500
    adversarial_step: Amount = 0.0

    # c2sa
    superbag_size: Count = 2

    # att+softlabel and att+rl
    warmup_share: Share = 0.4
    na_confidence: Share = 0.9
    relation_confidence: Share = 0.9
    policy_epochs: CountOrZero = 50
    policy_rate: Amount = 1.0
    target_rate: Share = 0.5
    joint_rate_factor: Amount = 1.0

    # sift
    name_width: Width = 512
    name_share: Share = 0.75
    na_ratio: Amount = 6.0
    known_facts: bool = False
    table_epochs: CountOrZero = 0

    # transformer and sift-deep
    backbone: str = "sentence-transformers/all-MiniLM-L6-v2"
    backbone_rate: Amount = 0.0004
    deep_share: Share = 0.5

    def describe(self) -> dict[str, Any]:
        """For a report or a saved model, so without the path to a backbone's folder."""
        return asdict(self) | {"backbone": without_folder(self.backbone)}


LINEAR_NAMES = "mintz", "multir", "mimlre"
"""Each is a module of `linear`, with the functions of `examples.LinearSystem`."""


@dataclass(frozen=True, kw_only=True)
class LinearSettings:
    """A system ignores the fields that are not its own. With None it chooses for itself."""

    epochs: Count | None = None
    parser: Name | None = None
    lexical: Literal["conjunctions", "ngrams", "both"] = "both"
    min_feature_count: Count | None = None
    na_share: SomeShare = 1.0
    prior_sigma: Deviation | None = None
    n_folds: Several = 3
    m_step_iterations: Count = 40
