"""Where sentences begin."""

import re
from operator import itemgetter

import sentencex

from factsift.mentions.languages import ENGLISH, Language
from factsift.mentions.word_lists import FUNCTION_WORDS, TITLES

_LINE_BREAK = re.compile(r"\n\s*")
_BULLET = re.compile(r"[-*•|#]\s|\d{1,3}[.)]\s")
_WRAPPED_WIDTHS = range(50, 121)
_SHORT_WORD = re.compile(r"\b(\w{2,4})\. $")
_START = itemgetter("start_index")


def sentence_starts(text: str, language: Language = ENGLISH, *, by_line: bool | None = None) -> list[int]:
    """The offsets at which a sentence may begin, in order, from 0 up to and including `len(text)`.

    For a part of a document, `by_line` is what `is_one_to_a_line` says of the whole.
    """
    starts = set(map(_START, sentencex.get_sentence_boundaries(language.code, text)))
    if language is not ENGLISH:
        starts = {start for start in starts if not _follows_a_title(text, start)}
    starts |= {0, len(text)}
    one_to_a_line = is_one_to_a_line(text) if by_line is None else by_line
    line_start = 0
    for gap in _LINE_BREAK.finditer(text):
        start, end = gap.span()
        is_sure = one_to_a_line or end in starts or gap[0].count("\n") > 1
        if is_sure or _ends_sentence(text[line_start:start].rstrip(), text[end : end + 5]):
            starts.add(end)
        line_start = end
    return sorted(starts)


def is_one_to_a_line(text: str) -> bool:
    """Whether line breaks end the sentences, in a text that has next to no stops."""
    n_breaks = text.count("\n")
    return n_breaks > 2 and all(n_breaks > 10 * text.count(stop) for stop in ".!?。।")


def _follows_a_title(text: str, start: int) -> bool:
    word = _SHORT_WORD.search(text, max(0, start - 6), start)
    return word is not None and word[1].lower() in TITLES


def _ends_sentence(line: str, following: str) -> bool:
    """sentencex takes a single line break for a space, which is wrong after a heading or in a list."""
    if line.endswith((" .", "|")) or _BULLET.match(following):
        return True
    if "\u0e00" <= line[-1:] <= "\u0eff":  # Thai and Lao have no full stop
        return True
    if not line or len(line) in _WRAPPED_WIDTHS or not following[:1].isupper():
        return False
    last_word = line.rsplit(None, 1)[-1]
    return line[-1] not in ",.-&" and not last_word.islower() and last_word.lower() not in FUNCTION_WORDS
