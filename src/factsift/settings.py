"""The settings of the neural systems. `docs/settings.md` explains each."""

import math
from dataclasses import asdict, dataclass, fields
from pathlib import Path
from typing import Any, Literal

from factsift.errors import SettingsError


@dataclass(frozen=True, kw_only=True)
class Settings:
    # Input
    word_width: int = 50
    position_width: int = 5
    max_distance: int = 60
    max_length: int = 128
    min_count: int = 2
    spare_words: int = 50_000
    names: Literal["words", "typed", "joined", "hidden"] | None = None
    case_marks: bool = False
    corpus_vectors: Literal["skipgram", "counts"] = "skipgram"

    # Network
    hidden_width: int = 230
    window: int = 3
    dropout: float = 0.5
    word_dropout: float = 0.0

    # Training
    epochs: int | None = None
    fewest_epochs: int = 6
    batch_size: int | None = None
    optimizer: Literal["adam", "adadelta", "sgd"] = "adam"
    learning_rate: float = 0.004
    recurrent_rate_share: float = 1.0
    word_rate: float = 0.02
    weight_decay: float = 0.0
    falling_rate: bool = True
    max_bag_size: int = 500
    adversarial_step: float = 0.0

    # c2sa
    superbag_size: int = 2

    # att+softlabel and att+rl
    warmup_share: float = 0.4
    na_confidence: float = 0.9
    relation_confidence: float = 0.9
    policy_epochs: int = 50
    policy_rate: float = 1.0
    target_rate: float = 0.5
    joint_rate_factor: float = 1.0

    # sift
    name_width: int = 512
    name_share: float = 0.75
    na_ratio: float = 6.0
    known_facts: bool = False

    # transformer and sift-deep
    backbone: str = "sentence-transformers/all-MiniLM-L6-v2"
    backbone_rate: float = 0.0004
    deep_share: float = 0.5

    def describe(self) -> dict[str, Any]:
        """For a report or a saved model, so without the path to a backbone's folder."""
        folder = Path(self.backbone).expanduser()
        return asdict(self) | ({"backbone": folder.name} if folder.is_dir() else {})

    def __post_init__(self) -> None:
        for field in fields(self):
            name, value = field.name, getattr(self, field.name)
            if not isinstance(value, int | float) or isinstance(value, bool):
                continue
            low, high = _RANGES.get(name, (0 if field.type is float else 1, math.inf))
            if not (low <= value <= high and math.isfinite(value)):
                limit = f"{low} or more" if high == math.inf else f"from {low} to {high}"
                raise SettingsError(f"The setting {name} must be {limit}, not {value}.")
        if self.window % 2 == 0:
            raise SettingsError(f"The setting window must be odd, not {self.window}.")


# Any other integer is a count, 1 or more, and any other float is 0 or more.
# The upper limits keep a slip of the finger from filling the memory.
_RANGES: dict[str, tuple[float, float]] = {
    **dict.fromkeys(("dropout", "word_dropout"), (0, 0.95)),
    **dict.fromkeys(
        (
            "warmup_share",
            "na_confidence",
            "relation_confidence",
            "target_rate",
            "name_share",
            "deep_share",
            "recurrent_rate_share",
        ),
        (0, 1),
    ),
    **dict.fromkeys(("spare_words", "policy_epochs"), (0, math.inf)),
    **dict.fromkeys(("word_width", "position_width", "hidden_width", "max_distance"), (1, 4096)),
    "name_width": (1, 4096),
    "max_length": (8, 4096),
    "window": (1, 15),
}
