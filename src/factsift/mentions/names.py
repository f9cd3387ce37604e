"""Finding the listed names in a text: whole words, the longest first, in a fitting letter case."""

import re
from collections import defaultdict
from functools import lru_cache
from itertools import pairwise
from unicodedata import normalize

from ahocorasick_rs import AhoCorasick, Implementation

from factsift.mentions.mention import Match
from factsift.records import Entities
from factsift.text.folding import fold
from factsift.text.words import FUNCTION_WORDS, PARTICLES

_WORD = re.compile(r"[^\W_]+")
_BLANK_LINE = re.compile(r"\n\s*\n")


class NameIndex:
    """All names and aliases in one automaton. In a corpus with no capitals, set `ignore_case`."""

    def __init__(self, entities: Entities, *, ignore_case: bool) -> None:
        spellings = [
            (entity, spelling)
            for entity, name in (*enumerate(entities.names), *entities.aliases)
            if _WORD.search(name)
            for spelling in dict.fromkeys([normalize("NFC", name), normalize("NFD", name)])
        ]
        owners = defaultdict(list)
        for key, owner in zip(_fold_all([name for _, name in spellings]), spellings, strict=True):
            owners[key].append(owner)
        # A DFA searches twice as fast, and takes some 500 bytes for each character of a name.
        is_small = sum(map(len, owners)) < 200_000
        self._automaton = AhoCorasick(list(owners), implementation=Implementation.DFA if is_small else None)
        self._owners = list(owners.values())
        self._ignore_case = ignore_case
        self._entities_of = lru_cache(1 << 17)(self._fitting_entities)

    def find(self, text: str) -> tuple[list[Match], int]:
        """The matches in order, none overlapping, and how many more failed only by their letter case."""
        folded = fold(text)
        inside_word, origin = folded.inside_word, folded.origins.item
        matches, n_miscased = [], 0
        for name, start, end in self._automaton.find_matches_as_indexes(folded.text, overlapping=True):
            if not inside_word[start] and not inside_word[end]:
                start, end = origin(start), origin(end - 1) + 1
                entities = self._entities_of(name, text[start:end])
                if entities:
                    matches.append(Match(start, end, entities))
                elif entities is not None:
                    n_miscased += 1
        return _longest(matches), n_miscased

    def _fitting_entities(self, name: int, written: str) -> tuple[int, ...] | None:
        if _BLANK_LINE.search(written):
            return None
        owners = self._owners[name]
        if not self._ignore_case:
            words = _words_of(written)
            exact = [owner for owner in owners if _words_of(owner[1]) == words]
            owners = exact or [owner for owner in owners if _case_fits(_words_of(owner[1]), words)]
        return tuple(sorted({entity for entity, _ in owners}))


def _fold_all(names: list[str]) -> list[str]:
    """One call for all the names: a call for each would take most of a minute for a million."""
    folded = fold("\0".join(name.replace("\0", "") for name in names)).text
    return folded.split("\0") if names else []


def _words_of(text: str) -> list[str]:
    return _WORD.findall(normalize("NFC", text))


def _case_fits(name: list[str], written: list[str]) -> bool:
    """Whether no capital of the name is lost, except those that writers drop."""
    if len(name) == 1 and name[0].lower() in FUNCTION_WORDS and not name[0].islower():
        return False  # "US" and "Us" are different words
    in_sentence_case = len(name) > 1 and all(word.islower() for word in name[1:])
    for place, (listed, word) in enumerate(zip(name, written, strict=False), 1):
        minor = place < len(name) and (word in FUNCTION_WORDS or word in PARTICLES)
        if word.islower() and not (listed.islower() or minor or in_sentence_case or word == "s"):
            return False
    return True


def _longest(matches: list[Match]) -> list[Match]:
    matches.sort()
    if all(first.end <= second.start for first, second in pairwise(matches)):
        return matches
    taken, kept = bytearray(max(match.end for match in matches)), []
    for match in sorted(matches, key=lambda match: match.start - match.end):
        if taken.find(1, match.start, match.end) < 0:
            taken[match.start : match.end] = b"\1" * (match.end - match.start)
            kept.append(match)
    return sorted(kept)
