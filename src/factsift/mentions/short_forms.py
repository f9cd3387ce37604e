"""A surname on its own means whoever the document has named in full, whether or not that one is listed."""

import re
from collections.abc import Iterator

from factsift.mentions.context import Context
from factsift.mentions.mention import Match
from factsift.records import Tally
from factsift.text import words

REACH = 5_000
"""How many characters after its last use a name is still meant by its short form."""

_UNLISTED: tuple[int, ...] = ()
_NO_GIVEN_NAME = words.FUNCTION_WORDS | words.PLACE_PREFIXES
_NO_SURNAME = words.COMMON_NOUNS | words.FUNCTION_WORDS | words.DATES | words.PLACE_PREFIXES
_PLAIN_NAME = re.compile(r"[^\W\d]+(?:[-.'’\s]+[^\W\d]+){1,4}")


def resolve_short_forms(
    context: Context, matches: list[Match], pieces: list[Match], tally: Tally
) -> list[Match]:
    """Add the short forms of listed names, and take out the matches that are short for other names.

    `pieces` are the matches that were found to be part of a longer name.
    """
    text = context.text
    by_end = {match.end: match for match in matches}
    surnames = {_surname(text[match.start : match.end]) for match in matches}
    surnames.update(text[piece.start : piece.end] for piece in pieces)
    covered = bytearray(len(text))
    for match in matches:
        covered[match.start : match.end] = b"\1" * (match.end - match.start)
    for surname in sorted(filter(_may_be_surname, surnames)):
        for start, end, bearers in _bare_uses(context, surname, by_end, covered):
            if len(bearers) == 1 and bearers != [_UNLISTED]:
                by_end[end] = Match(start, end, bearers[0])
                tally.count("short forms")
            elif by_end.pop(end, None) or len(bearers) > 1:
                tally.drop("short forms of an unlisted name, or of several", examples=[surname])
    return sorted(by_end.values())


def _bare_uses(
    context: Context, surname: str, by_end: dict[int, Match], covered: bytearray
) -> Iterator[tuple[int, int, list[tuple[int, ...]]]]:
    """Each use of the surname on its own that follows a full name, with all who have been so named."""
    last_named: dict[tuple[int, ...], int] = {}
    means_itself = False  # after "in Lowmere", an "Air Lowmere" does not change what "Lowmere" means
    for start, end in _occurrences(context.text, surname):
        listed = by_end.get(end)
        if listed and listed.start < start:
            if _surname(context.text[listed.start : end]):
                last_named[listed.entities] = end
        elif covered[start] and not listed:
            continue
        elif given_name := context.name_before(start, end):
            if _may_be_given_name(given_name) and not means_itself:
                last_named[_UNLISTED] = end
        else:
            bearers = [bearer for bearer, last in last_named.items() if end - last <= REACH]
            if bearers and _may_be_short(context, start, end, listed=listed is not None):
                last_named = dict.fromkeys(bearers, end)
                yield start, end, bearers
            elif listed:
                means_itself = True
                last_named.pop(_UNLISTED, None)


def _surname(name: str) -> str:
    """The last word of a name that could be a person's, or ""."""
    parts = name.replace("_", " ").split()
    if len(parts) < 2 or not _may_be_given_name(parts[0].title()) or not _PLAIN_NAME.fullmatch(name):
        return ""
    if not all(part[0].isupper() or part in words.PARTICLES for part in parts):
        return ""
    if parts[-2].lower() in words.PLACE_PREFIXES:
        return ""
    return parts[-1].title() if name.isupper() else parts[-1]


def _may_be_given_name(word: str) -> bool:
    is_initial = len(word) == 2 and word[1] == "."
    return is_initial or not (word.isupper() or word.lower().rstrip(".") in _NO_GIVEN_NAME)


def _may_be_surname(word: str) -> bool:
    return len(word) > 2 and " " not in word and not word.isupper() and word.lower() not in _NO_SURNAME


def _occurrences(text: str, word: str) -> Iterator[tuple[int, int]]:
    start = text.find(word)
    while start >= 0:
        end = start + len(word)
        if not text[start - 1 : start].isalnum() and not text[end : end + 1].isalnum():
            yield start, end
        start = text.find(word, end)


def _may_be_short(context: Context, start: int, end: int, *, listed: bool) -> bool:
    if context.word_before(start).lower() in ("the", "a", "an", "mrs", "mrs.") or context.is_used_as_place(
        start
    ):
        return False
    if listed:
        return True
    common = context.opens_sentence(start) and context.is_common_word(context.text[start:end])
    return not common and not context.is_piece_of_name(start, end)
