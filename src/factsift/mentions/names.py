"""Finding the listed names in a text: whole words, the longest first, in a fitting letter case."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import lru_cache
from itertools import accumulate
from unicodedata import normalize

import regex
from ahocorasick_rs import AhoCorasick, Implementation

from factsift.core.records import Entities
from factsift.mentions.folding import fold, fold_names, unmarked, with_whole_words
from factsift.mentions.mention import Match, longest
from factsift.mentions.word_lists import FUNCTION_WORDS, HONORIFICS, PARTICLES

_WORD = re.compile(r"[^\W_]+")
_BLANK_LINE = re.compile(r"\n\s*\n")
_INSIDE_INITIALS = re.compile(r"(?<=\b[A-Z])\.[A-Z]\b|(?<=\b[A-Z]\.)[A-Z]\.")  # "the U" in "the U.S."
_BESIDE_THE_NAME = re.compile(rf"^(?:(?:{'|'.join(HONORIFICS)})\.?[ _])+(?=\S+[ _][^(])|[ _]\([^()]+\)$")
"""A text may leave out the title of "Dr. Ada Quill", and always does the end of "Ada_Quill_(poet)"."""
_GREEK_ACCENT = re.compile("(?<=[Α-ω])\u0301")
_KOREAN_ENDINGS = re.compile(
    r"(?:[은는이가을를의에와과도만로서께씨님]|에게|한테|으로|부터|까지|보다|처럼|이?라는|이?라고|이?랑"
    r"|이다|였다|이었다|입니다|이며|이고){1,3}(?!\w)"
)
_MARKS = regex.compile(r"\p{Mn}+")
_KANJI, _KANA = regex.compile(r"\p{Han}"), regex.compile(r"\p{Hiragana}")
_AFTER_A_JAPANESE_NAME = regex.compile(
    r"[はがのをにともでへやだ氏様君]|さん|くん|ちゃん|から|まで|より|先生|教授|社長|選手|監督|首相|[^\p{Han}\p{Hiragana}]|$"
)
_PROCLITICS = {("א", "ת"): [*"בלמוש", "וב", "ול", "שב"], ("ء", "ي"): [*"بلو", "وب", "ول"]}
"""Hebrew and Arabic write "in", "to" and "and" as the first letter of the next word."""


class NameIndex:
    """All names and aliases in one automaton. In a corpus with no capitals, set `ignore_case`."""

    def __init__(self, entities: Entities, *, ignore_case: bool) -> None:
        self._names = [*entities.names, *(alias for _, alias in entities.aliases)]
        self._entities = [*range(len(entities.names)), *(entity for entity, _ in entities.aliases)]
        for value in entities.of_kind("value"):  # found by what they mean, not by how they are spelt
            self._names[value] = ""
        for place in [place for place, name in enumerate(self._names) if not name.isascii()]:
            spellings = _other_spellings(self._names[place])
            self._names += spellings
            self._entities += [self._entities[place]] * len(spellings)
        n_own = len(self._names)
        for place, name in enumerate(self._names[:]):
            if (name.endswith(")") or name.startswith(HONORIFICS)) and (
                shorter := _BESIDE_THE_NAME.sub("", name)
            ) != name:
                self._names.append(shorter)
                self._entities.append(self._entities[place])
        # The spellings of one key are a chain: a list for each of a million keys would cost seconds.
        self._last: dict[str, int] = {}
        self._previous = [-1] * len(self._names)
        for place, key in enumerate(fold_names(self._names)):
            is_taken = place >= n_own > self._last.get(key, n_own)  # by the whole name of an entity
            if key and not is_taken and _WORD.search(self._names[place]):
                self._previous[place], self._last[key] = self._last.get(key, -1), place
        self._n_attached: dict[str, int] = self._add_proclitics()
        self._keys = list(self._last)
        kind = Implementation.ContiguousNFA  # a DFA is too big for the processor's cache
        self._automaton = AhoCorasick(self._keys, implementation=kind, store_patterns=False)
        self._ignore_case = ignore_case
        self._entities_of = lru_cache(1 << 17)(
            lambda key, written: self._fitting_entities(self._keys[key], written)
        )
        self.look_up = lru_cache(1 << 16)(self._look_up)

    def find_in_each(self, texts: list[str]) -> tuple[list[list[Match]], int]:
        """`find` for many texts in one search, which is most of the time for short ones."""
        matches, n_miscased = self.find("\n\n".join(texts))  # no name spans a blank line
        starts, each = [0, *accumulate(len(text) + 2 for text in texts)], [list[Match]() for _ in texts]
        for match in matches:
            shift = starts[number := bisect_right(starts, match.start) - 1]
            each[number].append(
                Match(match.start - shift, match.end - shift, match.entities) if shift else match
            )
        return each, n_miscased

    def find(self, text: str) -> tuple[list[Match], int]:
        """The matches in order, none overlapping, and how many more failed only by their letter case."""
        matches, n_miscased = self._search(joined := with_whole_words(text))
        if joined != text:  # the hyphen at a line's end may belong to the name
            others = [match for match in self._search(text)[0] if "\n" in text[match.start : match.end]]
            matches = longest(matches + others)
        return matches, n_miscased

    def spellings(self) -> Iterator[tuple[str, int]]:
        """Every name that is searched for, with its entity."""
        for place in self._last.values():
            while place >= 0:
                yield self._names[place], self._entities[place]
                place = self._previous[place]

    def _search(self, text: str) -> tuple[list[Match], int]:
        folded = fold(text)
        inside_word, origins, keys = folded.inside_word, folded.origins.data, self._keys
        attached = self._n_attached
        matches, n_miscased, reached, overlap = [], 0, 0, False
        for number, first, last in self._automaton.find_matches_as_indexes(folded.text, overlapping=True):
            start, end = origins[first], origins[last - 1] + 1
            if inside_word[start] or (
                inside_word[end] and (text[end] < "가" or not _KOREAN_ENDINGS.match(text, end))
            ):
                continue
            if text[start] > "\u0400":
                if end - start == 1 and _is_inside_japanese_word(text, start):
                    continue
                end = marks.end() if (marks := _MARKS.match(text, end)) else end
            if attached:
                start = origins[first + attached.get(keys[number], 0)]
            entities = self._entities_of(number, text[start:end])
            if entities:
                if _INSIDE_INITIALS.match(text, end):
                    continue
                matches.append(Match(start, end, entities))
                overlap, reached = overlap or start < reached, end
            elif entities is not None:
                n_miscased += 1
        return longest(sorted(matches)) if overlap else matches, n_miscased

    def _look_up(self, written: str) -> tuple[int, ...]:
        """The entities of which this is a whole name."""
        return self._fitting_entities(fold(written).text, written) or ()

    def _add_proclitics(self) -> dict[str, int]:
        """List the names with each such prefix too. Returns the prefix's length for each new key."""
        attached = [
            (prefix, place)
            for (lowest, highest), prefixes in _PROCLITICS.items()
            for place in self._last.values()
            if lowest <= self._names[place][0] <= highest and len(self._names[place]) > 3
            for prefix in prefixes
        ]
        keys = fold_names([prefix + self._names[place] for prefix, place in attached])
        new = {key: found for key, found in zip(keys, attached, strict=True) if key not in self._last}
        self._last |= {key: place for key, (_, place) in new.items()}
        return {key: len(prefix) for key, (prefix, _) in new.items()}

    def _fitting_entities(self, key: str, written: str) -> tuple[int, ...] | None:
        if "\n" in written and _BLANK_LINE.search(written):
            return None
        owners, place = [], self._last.get(key, -1)
        while place >= 0:
            owners.append((self._entities[place], words_of(self._names[place])))
            place = self._previous[place]
        if not self._ignore_case:
            words = words_of(written)
            exact = [owner for owner in owners if owner[1] == words]
            owners = exact or [owner for owner in owners if case_fits(owner[1], words)]
        return tuple(sorted({entity for entity, _ in owners}))


def _is_inside_japanese_word(text: str, place: int) -> bool:
    """For a name of one character. 林 is a surname before a particle or a title, and not in 林業."""
    if not _KANJI.match(text, place) or not _KANA.search(text, max(0, place - 20), place + 20):
        return False
    return bool(place and _KANJI.match(text, place - 1)) or not _AFTER_A_JAPANESE_NAME.match(text, place + 1)


def _other_spellings(name: str) -> list[str]:
    """Accents composed and decomposed; Greek capitals, which drop theirs; Russian without its two dots."""
    decomposed = normalize("NFKD", name) if name >= "\u3000" else normalize("NFD", name)
    bare = _GREEK_ACCENT.sub("", decomposed).replace("е\u0308", "е")
    spellings = {decomposed, normalize("NFC", decomposed), normalize("NFC", bare)}
    return sorted(spellings - {name})


def words_of(text: str) -> list[str]:
    return _WORD.findall(text if text.isascii() else unmarked(text))


def case_fits(name: list[str], written: list[str]) -> bool:
    """Whether no capital of the name is lost, except those that writers drop."""
    if len(name) == 1 and name[0].lower() in FUNCTION_WORDS and not name[0].islower():
        return False  # "US" and "Us" are different words
    in_sentence_case = len(name) > 1 and all(word.islower() for word in name[1:])
    for place, (listed, word) in enumerate(zip(name, written, strict=False), 1):
        is_short = len(word) < 4 and place > 1 and written[0].istitle()  # "y" or "am", in any language
        minor = place < len(name) and (is_short or word in FUNCTION_WORDS or word in PARTICLES)
        if word.islower() and not (listed.islower() or minor or in_sentence_case or word == "s"):
            return False
    return True
