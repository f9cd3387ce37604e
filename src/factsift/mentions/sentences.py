"""Where sentences begin."""

import re
from operator import itemgetter

import sentencex

from factsift.mentions.languages import ENGLISH, Language
from factsift.mentions.word_lists import FUNCTION_WORDS, PERSON_NOUNS, TITLES, word_set

_LINE_BREAK = re.compile(r"\n\s*")
_BULLET = re.compile(r"[-*•|#]\s|\d{1,3}[.)]\s")
_WRAPPED_WIDTHS = range(50, 121)
_SHORT_WORD = re.compile(r"\b(\w{1,4})\. (?:\[[\d, -]+\] ?)?$")
_SMALL_WORD = re.compile(r"[a-z]+[ ,.]")  # unlike "mRNA" and "p53", which may open a sentence
_ROMAN = re.compile("[IVX]+")
_BEFORE_A_NUMBER = word_set("al fig figs ref refs eq eqs vol pp ca cf vs sp spp")
_AFTER_A_LETTER = re.compile(r"\.(?<= [A-Z]\.) (?=([A-Z][a-z]+) )")
_LETTERED = re.compile(
    r"\w{3,}(?:ase|itis)|\w{4,}ine?|type|group|class|factor|complex|plan|grade|stage|phase|influenza"
)
_START = itemgetter("start_index")


def sentence_starts(text: str, language: Language = ENGLISH, *, by_line: bool | None = None) -> list[int]:
    """The offsets at which a sentence may begin, in order, from 0 up to and including `len(text)`.

    For a part of a document, `by_line` is what `is_one_to_a_line` says of the whole.
    """
    starts = set(map(_START, sentencex.get_sentence_boundaries(language.code, text)))
    if language is not ENGLISH:
        starts = {start for start in starts if not _follows_a_title_or_ordinal(text, start, language)}
    starts = {start for start in starts if not _goes_on(text, start)}
    starts.update(stop.end() for stop in _AFTER_A_LETTER.finditer(text) if _ends_in_a_letter(text, stop))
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


def _follows_a_title_or_ordinal(text: str, start: int, language: Language) -> bool:
    """Most languages of Central Europe write "19th" as "19."."""
    if not (word := _SHORT_WORD.search(text, max(0, start - 6), start)):
        return False
    if language.stemmer and (word[1].isdecimal() or _ROMAN.fullmatch(word[1])) and len(word[1]) < 4:
        return text[start : start + 20].partition(" ")[0].lower() not in language.function_words
    return word[1].lower() in TITLES


def _goes_on(text: str, start: int) -> bool:
    """As in "Pellia pv. minor" and "Quill et al. [1987]", unless the text has no capitals to go by."""
    if text[start : start + 2].lstrip()[:1].isupper() or not (
        word := _SHORT_WORD.search(text, max(0, start - 24), start)
    ):
        return False
    if word[1].lower() in _BEFORE_A_NUMBER:
        return True
    return bool(_SMALL_WORD.match(text, start)) and not text[max(0, start - 200) : start].islower()


def _ends_in_a_letter(text: str, stop: re.Match[str]) -> bool:
    """As "He took vitamin C." does. sentencex takes every such letter for an initial."""
    word = text[max(0, stop.start() - 30) : stop.start() - 2].rpartition(" ")[2]
    if not word.islower() or word in TITLES or word in PERSON_NOUNS:
        return False
    return stop[1].lower() in FUNCTION_WORDS or _LETTERED.fullmatch(word) is not None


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
