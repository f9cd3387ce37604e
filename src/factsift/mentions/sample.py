"""What the beginning of a corpus shows about its letter case, its language and its words."""

from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from itertools import chain

import regex

from factsift.formats.corpus import Document
from factsift.text.languages import language_of

SAMPLE = 1_000_000
"""Characters. All else about a mention is decided within its document."""

_LOWER = regex.compile(r"(?<![\w.@/])\p{Ll}[\p{Ll}\p{M}]*\b")
_CAPITALISED = regex.compile(r"\p{Lu}(?<=(?:\b\p{Ll}+|,) .)[\p{L}\p{M}]+")


class Sample:
    def __init__(self, text: str) -> None:
        self.text = text
        self.language = language_of(text, n_characters=5_000)
        start = text[:200_000]
        self.is_lower_case = 1_000 * sum(map(str.isupper, start)) < sum(map(str.islower, start))

    def is_common(self, word: str) -> bool:
        """Whether the word is mostly in lower case where the writer has the choice."""
        return self._lower[word.lower()] > self._capitalised[word]

    def is_name(self, word: str) -> bool:
        """Whether it mostly has a capital there. A word that the sample lacks is neither."""
        return self._lower[word.lower()] < self._capitalised[word]

    @cached_property
    def _lower(self) -> Counter[str]:
        return Counter(_LOWER.findall(self.text))

    @cached_property
    def _capitalised(self) -> Counter[str]:
        return Counter(_CAPITALISED.findall(self.text))


def take_sample(documents: Iterator[Document]) -> tuple[Iterator[Document], Sample]:
    """The same documents, and the sample of them."""
    first, size = [], 0
    for document in documents:
        first.append(document)
        if (size := size + len(document.text)) >= SAMPLE:
            break
    return chain(first, documents), Sample("\n\n".join(each.text[:SAMPLE] for each in first)[:SAMPLE])
