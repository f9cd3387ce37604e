"""What the beginning of a corpus shows about its letter case, its language and its words."""

from collections import Counter
from collections.abc import Iterable
from functools import cached_property

import regex

from factsift.formats.corpora.documents import Document
from factsift.mentions.dates import day_first_in
from factsift.mentions.languages import language_of

SAMPLE = 1_000_000
"""Characters. All else about a mention is decided within its document."""

_LOWER = regex.compile(r"(?<![\w.@/])\p{Ll}[\p{Ll}\p{M}]*\b")
_CAPITALISED = regex.compile(r"\p{Lu}(?<=(?:\b\p{Ll}+|,) .)[\p{L}\p{M}]+")
_RUN = regex.compile(r"\p{Lu}(?<=[\p{Ll},] .)[\p{L}\p{M}]+(?: \p{Lu}[\p{L}\p{M}]+)*")
_FRAGMENT_ODDS = 4


class Sample:
    def __init__(self, text: str) -> None:
        self.text = text
        self.language = language_of(text, n_characters=5_000)
        start = text[:200_000]
        self.is_lower_case = 1_000 * sum(map(str.isupper, start)) < sum(map(str.islower, start))

    def __reduce__(self) -> tuple[type, tuple[str]]:
        return Sample, (self.text,)  # languages are told apart by identity, which a copy would lose

    def is_common(self, word: str) -> bool:
        """Whether the word is mostly in lower case where the writer has the choice."""
        return self._lower[word.lower()] > self._capitalised[word]

    def is_name(self, word: str) -> bool:
        """Whether it mostly has a capital there. A word that the sample lacks is neither."""
        return self._lower[word.lower()] < self._capitalised[word]

    def has_in_lower_case(self, word: str) -> bool:
        return word.lower() in self._lower

    def is_fragment(self, word: str) -> bool:
        """Whether it is seldom a name on its own, as "John" is."""
        in_names, alone = self._in_names_and_alone
        return in_names[word] > _FRAGMENT_ODDS * max(1, alone[word])

    @cached_property
    def _in_names_and_alone(self) -> tuple[Counter[str], Counter[str]]:
        runs = [run.split() for run in _RUN.findall(self.text)]
        in_names = Counter(word for run in runs if len(run) > 1 for word in run)
        return in_names, Counter(run[0] for run in runs if len(run) == 1)

    @cached_property
    def day_first(self) -> bool | None:
        return day_first_in(self.text)

    @cached_property
    def _lower(self) -> Counter[str]:
        return Counter(_LOWER.findall(self.text))

    @cached_property
    def _capitalised(self) -> Counter[str]:
        return Counter(_CAPITALISED.findall(self.text))


def take_sample(documents: Iterable[Document]) -> Sample:
    """It reads no more documents than it needs."""
    texts, size = {}, 0
    for document in documents:
        if (key := document.key()) not in texts:
            texts[key] = document.text[:SAMPLE]
            if (size := size + len(document.text)) >= SAMPLE:
                break
    return Sample("\n\n".join(texts.values())[:SAMPLE])
