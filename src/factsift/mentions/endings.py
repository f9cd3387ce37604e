"""Names with the endings of their case, in German and the Slavic languages: "в Тальске" names Тальск."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import product

import regex
lazy import Stemmer

from factsift.mentions.context import Context
from factsift.mentions.folding import unmarked
from factsift.mentions.mention import Match, coverage
from factsift.mentions.names import case_fits, words_of
from factsift.mentions.short_forms import REACH, may_be_short, surname_of

_MAX_WORDS = 5
_WORD = regex.compile(r"[\p{L}\p{N}][\p{L}\p{N}\p{M}]*")
_JOINT = re.compile(r"\.?[ \xa0-]|\r?\n")
# An ending may change the stem too: Praha and Praze, Kraków and Krakowie, Київ and Києві.
_ALTERNATING = {"dz": "d", "rz": "r", "c": "k", "z": "h", "g": "h", "ц": "к", "з": "г"}
_LAST_SOUND = re.compile(f"({'|'.join(_ALTERNATING)})$")
_VOWELS = str.maketrans("óůёєїі", "ooееео")
_FAMILY_ENDING = ("ов", "ев", "ów")  # a stemmer takes Иванов for a form of Иван


class InflectedNames:
    """The listed names by their stems, in one language."""

    def __init__(self, spellings: Iterable[tuple[str, int]], stemmer: str) -> None:
        self._stemmer, self._is_german = Stemmer.Stemmer(stemmer, 0), stemmer == "german"
        self._stem = lru_cache(1 << 17)(self._stem_of)
        self._listed: defaultdict[tuple[str, ...], list[tuple[list[str], int]]] = defaultdict(list)
        for name, entity in spellings:
            if 0 < len(parts := words_of(name)) <= _MAX_WORDS and len(name) > 2 and not name.isupper():
                for stems in product(*map(self._stems_of_listed, parts)):
                    self._listed[stems].append((parts, entity))
        self._first_stems = {stems[0] for stems in self._listed}

    def find(self, text: str) -> Iterator[Match]:
        """They may overlap."""
        found = list(_WORD.finditer(text))
        for place, word in enumerate(found):
            if self._stem(word[0]) not in self._first_stems:
                continue
            written: list[str] = []
            for last in range(place, min(place + _MAX_WORDS, len(found))):
                if written and not _JOINT.fullmatch(text, found[last - 1].end(), found[last].start()):
                    break
                written.append(unmarked(found[last][0]))
                named = self._listed.get(tuple(map(self._stem, written)), ())
                if entities := {entity for parts, entity in named if self._is_form(written, parts)}:
                    yield Match(word.start(), found[last].end(), tuple(sorted(entities)))

    def surnames(self, context: Context, matches: list[Match]) -> Iterator[Match]:
        """Those that follow a full name and have another ending."""
        text, bearers = context.text, defaultdict[str, list[tuple[Match, str]]](list)
        for match in matches:
            surname = surname_of(text[match.start : match.end])
            for stem in self._stems_of_listed(surname) if surname else ():
                bearers[stem].append((match, surname))
        covered = coverage(len(text), matches)
        for word in _WORD.finditer(text) if bearers else ():
            start, end = word.span()
            if not word[0].istitle() or covered[start]:
                continue
            named = bearers.get(self._stem(word[0]), [])
            first, last = (
                bisect_left(named, at, key=lambda each: each[0].end) for at in (start - REACH, start)
            )
            before = {(match.entities, own) for match, own in named[first:last]}
            is_clear = len({entities for entities, _ in before}) == 1
            is_form = is_clear and all(
                word[0] != own and self._is_form([word[0]], [own]) for _, own in before
            )
            if is_form and may_be_short(context, start, end, listed=False):
                yield Match(start, end, named[first][0].entities)

    def _is_form(self, written: list[str], listed: list[str]) -> bool:
        last, own = written[-1], listed[-1]
        if self._is_german and last not in (own, f"{own}s", f"{own}es"):  # "Ashbyer" is no case of "Ashby"
            return False
        return case_fits(listed, written) and (
            own.endswith(_FAMILY_ENDING) or not last.endswith(_FAMILY_ENDING)
        )

    def _stems_of_listed(self, word: str) -> set[str]:
        """The stemmer may cut into a name that has no ending, and leaves the s of "Adas"."""
        return {self._stem(word), self._stem(f"{word}s") if self._is_german else _evened(word.lower())}

    def _stem_of(self, word: str) -> str:
        return _evened(self._stemmer.stemWord(unmarked(word).lower()))


def _evened(stem: str) -> str:
    return _LAST_SOUND.sub(lambda sound: _ALTERNATING[sound[0]], stem.translate(_VOWELS))
