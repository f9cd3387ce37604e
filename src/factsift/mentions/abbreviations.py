"""Short forms other than a surname: an acronym that the document defines, and a name with a part left off."""

import re
from bisect import bisect_left
from functools import lru_cache

from factsift.core.tally import Tally
from factsift.mentions import word_lists as words
from factsift.mentions.context import Context
from factsift.mentions.mention import Match, coverage
from factsift.mentions.short_forms import REACH, may_be_short, may_stand_alone, surname_of

_BEFORE_A_TOWN = words.word_set("to from of into via")
_IN_BRACKETS = re.compile(r" ?[(（] ?[\"“]?([^\W\d_a-z][\w&.-]{1,9})[\"”]? ?[)）,;]")


def resolve_abbreviations(context: Context, matches: list[Match], n_listed: int, tally: Tally) -> list[Match]:
    """Add them where they follow the full name. Entities from `n_listed` on are proposed, and give way."""
    text = context.text
    meanings: dict[str, list[Match]] = {}
    for match in matches:
        name = text[match.start : match.end]
        for form in _abridgements(name):
            meanings.setdefault(form, []).append(match)
        if (defined := _IN_BRACKETS.match(text, match.end)) and _is_acronym(defined[1], name):
            meanings.setdefault(defined[1], []).append(match)
    forms = [form for form, named in meanings.items() if text.count(form, named[0].end) >= len(named)]
    if not forms:
        return matches
    by_start, covered = {match.start: match for match in matches}, coverage(len(text), matches)
    for form in sorted(forms, key=len, reverse=True):
        if len({match.entities for match in meanings[form]}) > 1:
            continue
        _, last_end, entities = meanings[form][0]
        places = context.occurrences(form)
        for start in places[bisect_left(places, last_end) :]:
            end, there = start + len(form), by_start.get(start)
            gives_way = there is not None and there.end == end and there.entities[0] >= n_listed
            if there and there.entities == entities:
                last_end = there.end
            elif (gives_way or covered.find(1, start, end) < 0) and _fits(context, start, end, last_end):
                by_start[start], covered[start:end], last_end = (
                    Match(start, end, entities),
                    b"\1" * len(form),
                    end,
                )
                tally.count("short forms")
    return sorted(by_start.values())


def _fits(context: Context, start: int, end: int, last_end: int) -> bool:
    form = context.text[start:end]
    if form.isupper() or " " in form:
        return not context.is_piece_of_name(start, end)
    # Clubs and firms begin with the name of their town: "Lowmere Rovers came from Lowmere".
    if (
        end - last_end > REACH
        or context.word_before(start) in _BEFORE_A_TOWN
        or context.sample.is_common(form)
    ):
        return False
    return may_be_short(context, start, end, listed=False)


@lru_cache(1 << 16)
def _abridgements(name: str) -> tuple[str, ...]:
    """Without "Inc." or "Jr.", without the middle names, and the first name alone."""
    parts = name.split()
    if len(parts) < 2 or not name[0].isupper() or name.isupper():
        return ()
    if parts[-1].replace(".", "").lower() in words.NAME_SUFFIXES:
        bare = " ".join(parts[:-1]).rstrip(" ,&")
        return tuple(
            form
            for form in (bare, surname_of(bare) if parts[-1].lower().rstrip(".") in ("jr", "sr") else "")
            if len(form) > 2
        )
    if not surname_of(name) or not may_stand_alone(parts[0]) or parts[0].lower() in words.TITLES:
        return ()
    return (f"{parts[0]} {parts[-1]}", parts[0]) if len(parts) > 2 else (parts[0],)


def _is_acronym(short: str, name: str) -> bool:
    """Its letters come in the name in the same order, beginning with the first."""
    letters, rest = re.sub("[.-]", "", short).lower(), iter(name := name.lower().removeprefix("the "))
    is_short = len(letters) > 1 and (" " in name or "-" in name) and sum(map(str.isupper, short)) > 1
    return is_short and letters[0] == name[0] and all(letter in rest for letter in letters)
