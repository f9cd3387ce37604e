"""A surname on its own means whoever the document has named in full, whether or not that one is listed."""

from collections.abc import Iterator
from functools import lru_cache

import regex

from factsift.core.tally import Tally
from factsift.mentions import word_lists as words
from factsift.mentions.context import Context
from factsift.mentions.languages import ENGLISH
from factsift.mentions.mention import Match, coverage

REACH = 5_000
"""How many characters after its last use a name is still meant by its short form."""

_UNLISTED: tuple[int, ...] = ()
_NO_GIVEN_NAME = words.FUNCTION_WORDS | words.PLACE_PREFIXES
_NO_SURNAME = words.COMMON_NOUNS | words.FUNCTION_WORDS | words.DATES | words.PLACE_PREFIXES
_PLAIN_NAME = regex.compile(r"[^\W\d]+(?:[-.'’·・\s]+[^\W\d]+){1,4}")
_PART = regex.compile(r"[^\s_·・]+")  # Chinese and Japanese put a dot between the parts of a foreign name


def resolve_short_forms(
    context: Context, matches: list[Match], pieces: list[Match], tally: Tally
) -> list[Match]:
    """Add the short forms of listed names, and take out the matches that are short for other names.

    `pieces` are the matches that were found to be part of a longer name.
    """
    text = context.text
    written = [text[start:end] for start, end, _ in matches]
    n_in_full: dict[str, int] = {}
    for name in written:
        if surname := surname_of(name):
            n_in_full[surname] = n_in_full.get(surname, 0) + name.endswith(surname)
    surnames = {surname for surname, n in n_in_full.items() if text.count(surname) > n}
    # A piece matters only where the same word also stands on its own.
    surnames.update({text[start:end] for start, end, _ in pieces}.intersection(written))
    if not surnames:
        return matches
    by_end, covered = {match.end: match for match in matches}, coverage(len(text), matches)
    for surname in sorted(filter(may_stand_alone, surnames)):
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
    for start in context.occurrences(surname):
        end = start + len(surname)
        listed = by_end.get(end)
        if listed and listed.start < start:
            if surname_of(context.text[listed.start : end]):
                last_named[listed.entities] = end
        elif covered[start] and not listed:
            continue
        elif given_name := context.name_before(start, end):
            if _may_be_given_name(given_name) and not means_itself:
                last_named[_UNLISTED] = end
        else:
            bearers = [bearer for bearer, last in last_named.items() if end - last <= REACH]
            if bearers and may_be_short(context, start, end, listed=listed is not None):
                last_named = dict.fromkeys(bearers, end)
                yield start, end, bearers
            elif listed:
                means_itself = True
                last_named.pop(_UNLISTED, None)


@lru_cache(1 << 16)
def surname_of(name: str) -> str:
    """The last word of a name that could be a person's, or ""."""
    parts = _PART.findall(name)
    if len(parts) < 2 or not _may_be_given_name(parts[0].title()) or not _PLAIN_NAME.fullmatch(name):
        return ""
    if any(part[0].islower() and part not in words.PARTICLES for part in parts):
        return ""
    if parts[-2].lower() in words.PLACE_PREFIXES or any(part.lower() in words.NAME_HEADS for part in parts):
        return ""
    surname = parts[-1].title() if name.isupper() else parts[-1]
    return surname if may_stand_alone(surname) else ""


def _may_be_given_name(word: str) -> bool:
    is_initial = len(word) == 2 and word[1] == "."
    return is_initial or not (word.isupper() or word.lower().rstrip(".") in _NO_GIVEN_NAME)


def may_stand_alone(word: str) -> bool:
    """Whether the word can be the short form of a name."""
    is_long = len(word) > (2 if word.isascii() else 1)
    return is_long and " " not in word and not word.isupper() and word.lower() not in _NO_SURNAME


def may_be_short(context: Context, start: int, end: int, *, listed: bool) -> bool:
    before = context.word_before(start).lower()
    is_a_thing = context.language is ENGLISH and before in ("the", "a", "an")
    if is_a_thing or before in ("mrs", "mrs.") or context.is_used_as_place(start):
        return False
    if listed:  # with no capitals to go by, "X of Lowmere" looks like a person, so Lowmere stays itself
        return context.text[start].isupper()
    common = context.opens_sentence(start) and context.is_common_word(context.text[start:end])
    return not common and not context.is_piece_of_name(start, end)
