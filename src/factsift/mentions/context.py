"""What the words round a match say about it."""

import re
from collections.abc import Iterator
from functools import cached_property

from factsift.core.tokens import is_in_word
from factsift.mentions import word_lists as words
from factsift.mentions.languages import ENGLISH, Language
from factsift.mentions.mention import Match
from factsift.mentions.sample import Sample

_NEXT_WORD = re.compile(r"[ \xa0-]([^\W\da-z]\w*)")
_SYMBOL = re.compile(r"[A-Z][A-Za-z-]*\d\w*")  # as that of a gene
_OPENERS = "\"'“‘„‚«»‹¿¡([*#•-–— \t\xa0"
_NEVER_IN_A_NAME = words.FUNCTION_WORDS | words.TITLES | words.DATES
_MAY_FOLLOW_A_NAME = _NEVER_IN_A_NAME | words.NAME_SUFFIXES | words.DESIGNATORS
_LINKS = words.PARTICLES | {"of"}
_COMMONEST_BEFORE = (
    ", ",
    " in ",
    " the ",
    " and ",
    " to ",
    " at ",
    " by ",
    " from ",
)  # which spare a closer look
_REACH = 40


class Context:
    """A document's text and its matches."""

    def __init__(self, text: str, matches: list[Match], language: Language, sample: Sample) -> None:
        self.text, self.language, self.sample = text, language, sample
        self._matches = matches
        self._places: dict[str, list[int]] = {}

    def occurrences(self, phrase: str) -> list[int]:
        """Where the text has it as whole words."""
        if phrase not in self._places:
            self._places[phrase] = list(self._search(phrase))
        return self._places[phrase]

    def opens_sentence(self, start: int) -> bool:
        before = self.text[max(0, start - _REACH) : start].rstrip(_OPENERS)
        return not before or before[-1] in ".!?:…|。\n\r"

    def is_function_word(self, word: str) -> bool:
        return word.lower() in self.language.function_words or word.lower() in words.FUNCTION_WORDS

    def is_common_word(self, word: str) -> bool:
        """Whether the word is a function word, or the document also writes it in lower case."""
        return self.is_function_word(word) or (word != word.lower() and bool(self.occurrences(word.lower())))

    def is_name_word(self, word: str) -> bool:
        """Whether the document or the corpus gives it a capital where it opens no sentence."""
        return self.sample.is_name(word) or not all(map(self.opens_sentence, self.occurrences(word)))

    def opens_a_name(self, word: str) -> bool:
        """For the first word of a sentence, which has a capital whatever it is."""
        if self.sample.is_common(word) or self.is_common_word(word):
            return False
        if self.language is ENGLISH and not word.endswith(("ly", "ing", "ed")):
            return True  # few other English words can stand right before a name
        return self.is_name_word(word)

    def word_before(self, start: int) -> str:
        """What stands before one space or hyphen, on the same line."""
        before = self.text[max(0, start - _REACH) : start]
        if len(before) < 2 or before[-1] not in " \xa0-" or before[-2].isspace():
            return ""
        return before[:-1].rsplit(None, 1)[-1].lstrip(_OPENERS)

    def is_used_as_place(self, start: int) -> bool:
        """As in "in Lowmere", or after another name in "Ashby, Lowmere"."""
        before = self.word_before(start)
        if before.endswith(",") and before[0].isupper() and not self.language.capitalises_nouns:
            return not self.opens_sentence(start - 1 - len(before)) or start - 2 in self._by_end
        return (
            before.lower() in words.PLACE_PREPOSITIONS or before.lower() in self.language.place_prepositions
        )

    def name_before(self, start: int, end: int) -> str:
        """The word that makes `text[start:end]` the end of a longer name, or ""."""
        word = self.word_before(start)
        if not word[:1].isupper():
            return ""
        word_start, bare = start - 1 - len(word), word.lower().removesuffix(".")
        is_initial = len(word) == 2 and word[1] == "." and (word != "M." or self.language is ENGLISH)
        if bare in words.PLACE_PREFIXES or is_initial:
            return "" if self.in_headline(start, end) else word
        if (
            not word[-1].isalpha()
            or bare.rpartition("-")[2] in _NEVER_IN_A_NAME
            or bare.endswith(("'s", "’s"))
            or bare in self.language.function_words
            or (self.language.capitalises_nouns and self.text[start - 1] != "-")
        ):
            return ""
        if (previous := self._by_end.get(start - 1)) and self._stand_apart(previous, start, end):
            return ""
        if self.opens_sentence(word_start) and not self.opens_a_name(word):
            # A repeat of the two still shows a name, such as "Billy Quill".
            repeats = self.language is ENGLISH and len(self.occurrences(self.text[word_start:end])) > 1
            return word if repeats else ""
        return "" if self.in_headline(start, end) else word

    def is_piece_of_name(self, start: int, end: int) -> bool:
        """Whether a longer name, which is not listed, goes on before or after the match."""
        if not self.text[start].isupper():
            return False
        if (following := _NEXT_WORD.match(self.text, end)) and self._name_goes_on(start, end, following[1]):
            return True
        if self.text.endswith(_COMMONEST_BEFORE, 0, start):
            return False
        before = self.word_before(start)
        if before in _LINKS:
            return self._follows_a_link(start, before)
        # Before a name of several words, a capital is mostly a title or an adjective: "Danish Ada Quill".
        is_one_word = before[:1].isupper() and len(self.text[start:end].split()) == 1
        return is_one_word and bool(self.name_before(start, end))

    def in_headline(self, start: int, end: int) -> bool:
        """Where every word has a capital, a capital says nothing."""
        before = self.text[max(0, start - 2 * _REACH) : start].rpartition("\n")[2]
        after = self.text[end : end + 2 * _REACH].partition("\n")[0]
        if self.text[start:end].isupper() and (before[-6:].isupper() or after[:6].isupper()):
            return True
        line = f"{before}{self.text[start:end]}{after}".split()
        is_minor = all(word in words.FUNCTION_WORDS for word in line if word.islower())
        return is_minor and len(line) > 3 and not any(word[-1] in ",.)" for word in line)

    def _name_goes_on(self, start: int, end: int, following: str) -> bool:
        if not following[0].isupper():
            return False
        if following.lower() in _MAY_FOLLOW_A_NAME and not self._is_surname(start, end, following):
            return False
        if following in ("DNA", "RNA") or (following.isupper() and _SYMBOL.fullmatch(self.text, start, end)):
            return False
        if not self.text[end - 1].isalnum():  # the stop of "Inc." may also end the sentence
            return False
        if self.language.capitalises_nouns and self.text[end] != "-":
            return False
        after = self._by_start.get(end + 1)
        is_prefix = self.text[start:end].lower() in words.PLACE_PREFIXES
        if after and not is_prefix and self._stand_apart(Match(start, end, ()), after.start, after.end):
            return False
        return not self.in_headline(start, end)

    def _is_surname(self, start: int, end: int, title: str) -> bool:
        """As in "Mara Lee King left", but not in "the Lowmere Bishop left" or "Lowmere Bishop Ada Quill"."""
        is_last = not _NEXT_WORD.match(self.text, end + 1 + len(title))
        return (
            is_last
            and title.lower() in words.TITLES_AND_SURNAMES
            and self.word_before(start).lower() != "the"
        )

    def _follows_a_link(self, start: int, link: str) -> bool:
        """As in "University of Lowmere" and "Quai du Brin"."""
        head = self.word_before(start - len(link) - 1)
        if link == "of":
            return head.istitle() and head.lower() in words.NAME_HEADS
        # In "Ada Quill de Lowmere" and "Bürgermeister von Lowmere" the link is a plain preposition.
        return head.istitle() and head.isalpha() and link not in self.language.function_words

    def _stand_apart(self, first: Match, start: int, end: int) -> bool:
        """Two listed words side by side are a person's name, unless as in "in Lowmere Ada met".

        Other languages put subject and object together too freely for that.
        """
        is_two_words = self.language is ENGLISH and self.text[first.start : end].count(" ") == 1
        return not is_two_words or self.is_used_as_place(first.start)

    @cached_property
    def _by_start(self) -> dict[int, Match]:
        return {match.start: match for match in self._matches}

    @cached_property
    def _by_end(self) -> dict[int, Match]:
        return {match.end: match for match in self._matches}

    def _search(self, phrase: str) -> Iterator[int]:
        text, start = self.text, self.text.find(phrase)
        while start >= 0:
            end = start + len(phrase)
            if not is_in_word(text[start - 1 : start]) and not is_in_word(text[end : end + 1]):
                yield start
            start = text.find(phrase, end)
