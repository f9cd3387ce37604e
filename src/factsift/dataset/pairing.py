"""From a document's mentions to its sentences and their pairs."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from factsift.core.tally import Tally
from factsift.mentions.languages import Language
from factsift.mentions.mention import Mention
from factsift.mentions.sentences import is_one_to_a_line, sentence_starts

MAX_PAIRS = 1_000
"""The most ordered pairs of one sentence: all those of 32 entities. Beyond it, the closest are kept."""

LONG_SENTENCE, MARGIN = 2_000, 200
"""A sentence of more characters is trimmed to this margin before its first mention and after its last."""

_NEARBY = 64  # entities further back than this cannot be among the closest


class Sentence(NamedTuple):
    start: int
    end: int
    mentions: list[Mention]
    place: int  # its number in the document. All that lies between two paragraphs counts as one sentence


def sentences_with_pairs(
    text: str, language: Language, mentions: list[Mention], tally: Tally, *, at_any_distance: bool = False
) -> Iterator[Sentence]:
    """The sentences that name two entities or more, or else one that pairs up `at_any_distance`.

    No sentence ends inside a mention.
    """
    if not _has_pair(mentions):
        return
    by_line, n_before = is_one_to_a_line(text), 0
    # Most paragraphs have no pair, and splitting them would take a fifth of the time.
    for first, last, named in _paragraphs(text, mentions):
        if not (at_any_distance or _has_pair(named)):
            continue
        starts = [first + start for start in sentence_starts(text[first:last], language, by_line=by_line)]
        groups: dict[int, list[Mention]] = {}
        for mention in named:
            number = bisect_right(starts, mention.start)
            if starts[number] < mention.end:
                del starts[number : bisect_left(starts, mention.end)]
            groups.setdefault(number, []).append(mention)
        for number, inside in groups.items():
            if at_any_distance or _has_pair(inside):
                sentence = Sentence(starts[number - 1], starts[number], inside, n_before + number - 1)
                yield _trim(text, sentence, tally)
        n_before += len(starts) - 1


def _paragraphs(text: str, mentions: list[Mention]) -> Iterator[tuple[int, int, list[Mention]]]:
    """Those that have a mention. No paragraph ends inside one."""
    first = last = 0
    named: list[Mention] = []
    for mention in mentions:
        if mention.start >= last:
            if named:
                yield first, last, named
            first, named = max(last, text.rfind("\n\n", last, mention.start)), []
        if mention.end > last:
            last = end if (end := text.find("\n\n", mention.end)) >= 0 else len(text)
        named.append(mention)
    yield first, last, named


def _has_pair(mentions: list[Mention]) -> bool:
    return len(mentions) > 1 and any(mention.entity != mentions[0].entity for mention in mentions)


def _trim(text: str, sentence: Sentence, tally: Tally) -> Sentence:
    start, end, mentions, place = sentence
    first, last = mentions[0].start, max(mention.end for mention in mentions)
    if end - start > LONG_SENTENCE:
        tally.count("long sentences trimmed to their mentions")
        if first - start > MARGIN:
            start = max(first - MARGIN, text.find(" ", first - MARGIN, first))
        if end - last > MARGIN:
            end = space if (space := text.rfind(" ", last, last + MARGIN)) >= 0 else last + MARGIN
    start, end = first - len(text[start:first].lstrip()), last + len(text[last:end].rstrip())
    return Sentence(start, end, mentions, place)


def closest_pairs(mentions: list[Mention], tally: Tally) -> list[tuple[Mention, Mention]]:
    """For each two entities, their closest two mentions that do not overlap, the earlier one first."""
    closest: dict[tuple[int, int], tuple[int, Mention, Mention]] = {}
    latest: dict[int, Mention] = {}
    for later in mentions:
        latest.pop(later.entity, None)
        for earlier in islice(reversed(latest.values()), _NEARBY):
            key = (
                (earlier.entity, later.entity)
                if earlier.entity < later.entity
                else (later.entity, earlier.entity)
            )
            gap = later.start - earlier.end
            if gap >= 0 and (key not in closest or gap < closest[key][0]):
                closest[key] = gap, earlier, later
        latest[later.entity] = later
    kept = sorted(closest.values())[: MAX_PAIRS // 2]
    n_all = len(latest) * (len(latest) - 1)
    reason = (
        "pairs beyond the limit for one sentence" if n_all > MAX_PAIRS else "pairs of overlapping mentions"
    )
    tally.drop(reason, n_all - 2 * len(kept))
    return [(earlier, later) for _, earlier, later in kept]
