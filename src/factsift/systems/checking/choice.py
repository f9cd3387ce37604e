"""Which checker reads the evidence: the one that the user names, or the default for the text's language."""

import os
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch

from factsift.core.errors import warn
from factsift.core.model_hub import pinned_folder
from factsift.core.records import Sentences
from factsift.core.work.job import Job
from factsift.mentions.languages import ENGLISH, OTHER, language_of
from factsift.systems.checking.answers import Answers
from factsift.systems.checking.checker import Checker, Question
from factsift.systems.checking.entailment import EntailmentModel
lazy from factsift.systems.checking.server import ChatServer

VARIABLE = "FACTSIFT_CHECKER"
FOR_ENGLISH = "MoritzLaurer/deberta-v3-base-zeroshot-v2.0"
FOR_OTHERS = "MoritzLaurer/mDeBERTa-v3-base-mnli-xnli"
REVISIONS = {
    FOR_ENGLISH: "8e7e5af5983a0ddb1a5b45a38b129ab69e2258e8",
    FOR_OTHERS: "8adb042d524ecd5c26d3e3ba0e3fbcf7e2d0864c",
}
_N_SAMPLED, _FOREIGN_SHARE = 200, 0.25


@dataclass(frozen=True)
class CheckerChoice:
    named: Checker | None
    is_off: bool
    device: str

    @classmethod
    def of(cls, checker: str | Path | Checker | None, device: torch.device) -> CheckerChoice:
        """A checker that is named gets a question at once, so that a mistake shows before any long work."""
        checker = checker or os.environ.get(VARIABLE) or "default"
        if isinstance(checker, str | Path):
            name = str(checker).strip()
            if name.lower() in ("none", "default"):
                return cls(None, name.lower() == "none", str(device))
            checker = (
                ChatServer(name) if "://" in name else EntailmentModel(name, REVISIONS.get(name), str(device))
            )
            checker([Question("Ada left Lowmere.", "Ada left.")])
        return cls(checker, False, str(device))

    def answers_on(self, sentences: Sentences, job: Job, earlier: str | None = None) -> Answers | None:
        checker = self.for_text(sentences, earlier)
        return None if checker is None else Answers(checker, job)

    def for_text(self, sentences: Sentences, earlier: str | None = None) -> Checker | None:
        """None if it is off, or out of reach. `earlier` names the one that a model was made with."""
        if self.named or self.is_off:
            return self.named
        name = _default_for(sentences, earlier)
        if pinned_folder(name, REVISIONS[name]) is None:
            warn(f"The facts are unchecked: the checker {name} needs the network once, to be fetched.")
            return None
        return EntailmentModel(name, REVISIONS[name], self.device)


def _default_for(sentences: Sentences, earlier: str | None) -> str:
    """A terse sentence, such as "Aspirin causes ulcers", shows no language and has no say."""
    sampled = np.linspace(0, len(sentences) - 1, min(len(sentences), _N_SAMPLED), dtype=int)
    votes = [vote for at in sampled.tolist() if (vote := _is_foreign(sentences.text[at])) is not None]
    if len(votes) < len(sampled) / 5 or not votes:
        return earlier if earlier in REVISIONS else FOR_ENGLISH
    return FOR_OTHERS if np.mean(votes) >= _FOREIGN_SHARE else FOR_ENGLISH


def _is_foreign(text: str) -> bool | None:
    if sum(map(str.isalpha, text)) > 2 * sum(letter.isascii() and letter.isalpha() for letter in text):
        return True
    words, language = set(text.split()), language_of(text)
    if language is OTHER:
        return True if len(words) >= 8 and not words & ENGLISH.function_words else None
    return bool(words & (language.function_words - ENGLISH.function_words))
