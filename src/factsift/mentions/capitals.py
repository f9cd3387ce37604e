"""Likely names, by their capital letters."""

from collections.abc import Iterator

import regex

from factsift.mentions import word_lists as words
from factsift.mentions.context import Context
from factsift.mentions.languages import ENGLISH, GERMAN_DETERMINERS
from factsift.mentions.mention import Span

_MAX_WORDS = 10
_ABBREVIATION = r"(?:\p{Lu}\.)+|(?:St|Mt|Ft|Jr|Sr|Inc|Ltd|Corp|Co)\."
_NEXT_LINE = r"(?:-\r?\n\p{Ll}+)?"  # the rest of a word that a line's end has cut
_WORD = rf"(?:{_ABBREVIATION}|\p{{Lu}}[\p{{LC}}\p{{M}}\d]*{_NEXT_LINE}(?:[-'’&]\p{{Lu}}[\p{{LC}}\p{{M}}]*)*)"
_PARTICLE = "|".join(sorted(words.PARTICLES))
_LINK = rf"(?:(?:of|for)(?: the)?|upon|&|(?:(?:{_PARTICLE}) )?(?:{_PARTICLE}))"
_GAP = r"(?:[ \xa0]|(?<=[^\n]{50}[^.\n])\r?\n)"  # a long line may be wrapped inside a name
_JOINT = rf"(?: ?['’]s)?(?<!\p{{Ll}}{{3}}\.){_GAP}(?:{_LINK}{_GAP})?(?:[dl]['’]|al-)?"
_RUN = regex.compile(rf"(?<![\p{{LC}}\d_]|\w\.){_WORD}(?:{_JOINT}{_WORD})*")
_PART = regex.compile(r"(?:-\r?\n(?=\p{Ll})|\S)+")
_NO_NAME = (
    words.TITLES
    | words.DATES
    | words.COMMON_NOUNS
    | words.PLACE_PREFIXES
    | words.NAME_SUFFIXES
    | words.NO_NAMES
)

_Part = tuple[int, int, str]


def capitalised_names(context: Context) -> Iterator[Span]:
    """Runs of capitalised words, less the titles and common words that they begin with."""
    text = context.text
    for run in _RUN.finditer(text):
        found = [(*part.span(), part[0]) for part in _PART.finditer(text, *run.span())]
        if len(found) > 1 and context.in_headline(*run.span()):
            continue
        for parts in _split(context, found):
            parts = _trim(context, parts)
            if 0 < len(parts) <= _MAX_WORDS and (len(parts) > 1 or _is_name_alone(context, parts[0])):
                yield Span(parts[0][0], parts[-1][1])


def _split(context: Context, parts: list[_Part]) -> Iterator[list[_Part]]:
    """Cut where two names meet: "Ada Quill of Lowmere" is two, and "University of Lowmere" is one."""
    first = 0
    for place in range(1, len(parts)):
        before, word = parts[place - 1][2], parts[place][2]
        if word in ("of", "for"):
            is_cut = not _is_noun(context, before) or before.lower() in words.TITLES
        elif word in context.language.function_words and context.language is not ENGLISH:
            is_cut = place - first > 1  # "Ada Quill de Lowmere", but "Ada de Brin"
        elif before.endswith(("'s", "’s")):
            owner = before[:-2] or parts[place - 2][2]  # tokenized text has a space before the ending
            is_cut = not _is_noun(context, owner) and parts[first][2] != "St."
        else:
            is_title = before.lower() in words.TITLES and word.lower() not in words.COMMON_NOUNS
            is_cut = is_title or (before[-1] == "." and context.is_function_word(word))
            is_cut = is_cut or (word.lower() in words.DATES and place == len(parts) - 1 and word != "May")
        if is_cut:
            yield parts[first:place]
            first = place
    yield parts[first:]


def _trim(context: Context, parts: list[_Part]) -> list[_Part]:
    start, _, word = parts[0]
    if context.language.capitalises_nouns:
        parts = _without_german_noun(context, parts)
    elif word[0].isupper() and context.opens_sentence(start) and not _opens_a_name(context, parts):
        parts = parts[1:]
    if parts and (last := parts[-1][2].lower()) in words.TITLES:
        may_be_surname = len(parts) == 2 or (len(parts) == 3 and last in words.TITLES_AND_SURNAMES)
        if not may_be_surname or any(_is_noun(context, word) for _, _, word in parts[:-1]):
            return []
    if len(parts) > 2 and _is_a_role(context, parts):
        parts = parts[1:]
    while parts and not parts[0][2][0].isupper():
        parts = parts[1:]
    while parts and not parts[-1][2][0].isupper():
        parts = parts[:-1]
    if parts and parts[-1][2].endswith(("'s", "’s")):
        start, end, word = parts[-1]
        parts = [*parts[:-1], (start, end - 2, word[:-2])]
    return parts


def _opens_a_name(context: Context, parts: list[_Part]) -> bool:
    word = parts[0][2]
    if context.is_function_word(word):
        return False
    if len(parts) == 1:
        return word.isupper() or (context.is_name_word(word) and not _is_noun(context, word))
    n_whole = len(context.occurrences(context.text[parts[0][0] : parts[-1][1]]))
    if n_whole > 1 and context.language is ENGLISH:
        return True
    if word.lower() in words.PLACE_PREFIXES or word.lower() in words.NAME_HEADS or context.opens_a_name(word):
        return True
    # Two words that are both unknown are more often one name than a rare word and a surname.
    is_known = context.sample.is_name(parts[1][2]) or len(context.occurrences(parts[1][2])) > n_whole
    return len(parts) == 2 and not is_known and not _is_noun(context, word)


def _is_a_role(context: Context, parts: list[_Part]) -> bool:
    """As in "Conductor Ada Quill": a word for a person before a full name."""
    role, *name = (word for _, _, word in parts)
    is_role = role.endswith(("or", "er", "ist", "ian", "man")) and context.sample.is_common(role)
    return is_role and not any(_is_noun(context, word) for word in name)


def _without_german_noun(context: Context, parts: list[_Part]) -> list[_Part]:
    """A word after an article, with or without an adjective, is a noun: "die junge Malerin Ada Quill"."""
    if context.is_function_word(parts[0][2]):
        return parts[1 + (parts[0][2].lower() in GERMAN_DETERMINERS) :]
    before = context.word_before(parts[0][0])
    if (
        before.islower()
        and before.endswith(("e", "en", "er", "es", "em"))
        and before not in GERMAN_DETERMINERS
    ):
        before = context.word_before(parts[0][0] - len(before) - 1)
    return parts[before.lower() in GERMAN_DETERMINERS :]


def _is_noun(context: Context, word: str) -> bool:
    return (
        word.lower() in words.COMMON_NOUNS or context.sample.is_common(word) or context.is_common_word(word)
    )


def _is_name_alone(context: Context, part: _Part) -> bool:
    start, end, word = part
    bare = word.lower().rstrip(".")
    if len(bare) < 2 or bare in _NO_NAME or (context.is_function_word(word) and not word.isupper()):
        return False
    if word.isupper():
        return not context.in_headline(start, end)
    if context.language.capitalises_nouns:  # only a preposition tells a lone name from a noun
        return context.is_used_as_place(start)
    if context.word_before(start) == "the" and (
        context.sample.has_in_lower_case(word) or context.is_common_word(word)
    ):
        return False
    return not context.sample.is_common(word)
