"""Dates and numbers as mentions, where some relation has them as its tails."""

import re

from factsift.core.records import ValueType
from factsift.core.tally import Tally
from factsift.formats.corpora.documents import Document
from factsift.mentions.dates import find_dates
from factsift.mentions.languages import language_of
from factsift.mentions.lexicon import Lexicon
from factsift.mentions.mention import Mention
from factsift.mentions.new_entities import NewEntities
from factsift.mentions.numbers import find_numbers, has_unit
from factsift.mentions.sample import Sample

_YEAR = re.compile(r"1\d{3}|20\d\d")
_Found = dict[tuple[int, int], tuple[str, ValueType]]


class ValueFinder:
    def __init__(self, lexicon: Lexicon, sample: Sample, register: NewEntities, tally: Tally) -> None:
        self._lexicon, self._sample, self._register, self._tally = lexicon, sample, register, tally
        self._wanted = set(lexicon.kb.entities.value_types.values())

    def add(self, document: Document, mentions: list[Mention]) -> list[Mention]:
        """The mentions and the values, in order. "Apollo 11" holds no number, and "3 May 1901" no name."""
        if not self._wanted or not mentions:
            return mentions
        names, values = bytearray(len(document.text)), []
        for start, end, *_ in mentions:
            names[start:end] = b"\1" * (end - start)
        starts = {mention.start: mention for mention in mentions if document.mentions is None}
        displaced = set()
        for (start, end), value in self._find(document.text, self._tally).items():
            if names.find(1, start, end) >= 0:
                inside = [starts[at] for at in range(start, end) if at in starts and starts[at].end <= end]
                n_inside = sum(mention.end - mention.start for mention in inside)
                if n_inside == end - start or n_inside != names.count(1, start, end):
                    continue
                displaced.update(inside)
            values.append(Mention(start, end, self._register.value(*value), "value"))
        self._tally.count("dates and numbers", len(values))
        kept = [mention for mention in mentions if mention not in displaced]
        return sorted(kept + values, key=lambda mention: mention[:2])

    def without_given_values(self, document: Document) -> Document:
        """A given mention that goes by a value's own spelling is that value, and no entity beside it."""
        if not self._wanted or not any(any(map(str.isdigit, each.id)) for each in document.mentions or ()):
            return document
        found, listed, kept = self._find(document.text, Tally()), self._lexicon.numbers, []
        for each in document.mentions or ():
            value = found.get((each.start, each.end))
            is_name = each.id in listed and listed[each.id] not in self._lexicon.kb.entities.kinds
            if is_name or not value or each.id not in (value[0], document.text[each.start : each.end]):
                kept.append(each)
        return document._replace(mentions=tuple(kept))

    def _find(self, text: str, tally: Tally) -> _Found:
        """Dates are sought for numbers too, since the 3 of "3 May 1901" counts nothing."""
        locale, found = language_of(text, self._sample.language).locale, _Found()
        dates = list(find_dates(text, locale, self._sample.day_first))
        in_date = bytearray(len(text))
        for start, end, _ in dates:
            in_date[start:end] = bytes([end - start > 4]) * (end - start)
        if "number" in self._wanted:
            for start, end, quantity in find_numbers(text, decimal_comma=locale != "en"):
                if in_date.find(1, start, end) < 0:
                    found[start, end] = self._number(quantity.number, quantity.unit)
        for start, end, date in dates if "date" in self._wanted else ():
            if date is None:
                tally.drop("dates whose day and month could be either way round", examples=[text[start:end]])
            elif end - start > 4 or not has_unit(text, start, end):  # "1500 metres"
                found[start, end] = date, "date"
        return found

    def _number(self, number: str, unit: str) -> tuple[str, ValueType]:
        if unit and (measure := f"{number} {unit}") in self._lexicon.values:
            return measure, "number"
        # One entity for 1901, whether it counts years or weavers.
        return number, "date" if "date" in self._wanted and _YEAR.fullmatch(number) else "number"
