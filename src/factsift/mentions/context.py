"""What the words round a match say about it."""

import re
from functools import cache, cached_property

from factsift.mentions.mention import Match
from factsift.text import words

_WORD = re.compile(r"\w+")
_NEXT_WORD = re.compile(r"[ \xa0-](\w+)")
_OPENERS = "\"'“‘«([*#•-–— \t"
_NEVER_IN_A_NAME = words.FUNCTION_WORDS | words.TITLES | words.DATES
_MAY_FOLLOW_A_NAME = _NEVER_IN_A_NAME | words.COMPANY_SUFFIXES
_REACH = 40


class Context:
    """A document's text and its matches."""

    def __init__(self, text: str, matches: list[Match]) -> None:
        self.text = text
        self._count = cache(text.count)
        self._by_start = {match.start: match for match in matches}
        self._by_end = {match.end: match for match in matches}

    def opens_sentence(self, start: int) -> bool:
        before = self.text[max(0, start - _REACH) : start].rstrip(_OPENERS)
        return not before or before[-1] in ".!?:\n\r"

    def is_common_word(self, word: str) -> bool:
        """Whether the word is a function word, or the document also writes it in lower case."""
        lower = word.lower()
        return lower in words.FUNCTION_WORDS or (self._count(f" {lower}") > 0 and lower in self._vocabulary)

    def word_before(self, start: int) -> str:
        """What stands before one space or hyphen, on the same line."""
        before = self.text[max(0, start - _REACH) : start]
        if len(before) < 2 or before[-1] not in " \xa0-" or before[-2].isspace():
            return ""
        return before[:-1].rsplit(None, 1)[-1].lstrip(_OPENERS)

    def is_used_as_place(self, start: int) -> bool:
        """As in "in Lowmere", or after another name in "Ashby, Lowmere"."""
        before = self.word_before(start)
        if before.endswith(",") and before[0].isupper():
            return not self.opens_sentence(start - 1 - len(before)) or start - 2 in self._by_end
        return before.lower() in words.PLACE_PREPOSITIONS

    def name_before(self, start: int, end: int) -> str:
        """The word that makes `text[start:end]` the end of a longer name, or ""."""
        word = self.word_before(start)
        if not word[:1].isupper():
            return ""
        word_start, bare = start - 1 - len(word), word.lower().removesuffix(".")
        if bare in words.PLACE_PREFIXES or (len(word) == 2 and word[1] == "."):
            return "" if self._in_headline(start, end) else word
        if (
            not word[-1].isalpha()
            or bare.rpartition("-")[2] in _NEVER_IN_A_NAME
            or bare.endswith(("'s", "’s"))
        ):
            return ""
        if (previous := self._by_end.get(start - 1)) and self._stand_apart(previous, start, end):
            return ""
        if self.opens_sentence(word_start) and (bare.endswith(("ly", "ing")) or self.is_common_word(bare)):
            # Any word has a capital here. Only a repeat of the two shows a name, such as "Billy Quill".
            return word if self._count(self.text[word_start:end]) > 1 else ""
        return "" if self._in_headline(start, end) else word

    def is_piece_of_name(self, start: int, end: int) -> bool:
        """Whether a longer name, which is not listed, goes on before or after the match."""
        if not self.text[start].isupper():
            return False
        if self._name_goes_on(start, end) or self._follows_a_link(start):
            return True
        # Before a name of several words, a capital is mostly a title or an adjective: "Danish Ada Quill".
        return len(self.text[start:end].split()) == 1 and bool(self.name_before(start, end))

    def _name_goes_on(self, start: int, end: int) -> bool:
        following = _NEXT_WORD.match(self.text, end)
        if not following or not following[1][0].isupper() or following[1].lower() in _MAY_FOLLOW_A_NAME:
            return False
        if not self.text[end - 1].isalnum():  # the stop of "Inc." may also end the sentence
            return False
        after = self._by_start.get(end + 1)
        is_prefix = self.text[start:end].lower() in words.PLACE_PREFIXES
        if after and not is_prefix and self._stand_apart(Match(start, end, ()), after.start, after.end):
            return False
        return not self._in_headline(start, end)

    def _follows_a_link(self, start: int) -> bool:
        """As in "University of Lowmere" and "Quai du Brin"."""
        link = self.word_before(start)
        if link != "of" and link not in words.PARTICLES:
            return False
        head = self.word_before(start - len(link) - 1)
        return head.istitle() and (link != "of" or head.lower() in words.NAME_HEADS)

    def _stand_apart(self, first: Match, start: int, end: int) -> bool:
        """Two listed words side by side are a person's name, unless as in "in Lowmere Ada met"."""
        return self.text[first.start : end].count(" ") != 1 or self.is_used_as_place(first.start)

    def _in_headline(self, start: int, end: int) -> bool:
        """Where every word has a capital, a capital says nothing."""
        before = self.text[max(0, start - 2 * _REACH) : start].rpartition("\n")[2]
        after = self.text[end : end + 2 * _REACH].partition("\n")[0]
        if self.text[start:end].isupper() and (before[-6:].isupper() or after[:6].isupper()):
            return True
        line = f"{before}{self.text[start:end]}{after}".split()
        minor = (word in words.FUNCTION_WORDS for word in line if word.islower())
        return all(minor) and len(line) > 3 and not any(word[-1] in ",.)" for word in line)

    @cached_property
    def _vocabulary(self) -> set[str]:
        return set(_WORD.findall(self.text))
