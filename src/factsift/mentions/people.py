"""One person under two names, of which only one has the middle names."""

from collections import defaultdict

from factsift.mentions import word_lists as words
from factsift.mentions.names import NameIndex
from factsift.mentions.sample import Sample
from factsift.mentions.short_forms import surname_of


class MiddleNames:
    def __init__(self, names: NameIndex, sample: Sample) -> None:
        self._names, self._sample = names, sample
        self._by_ends: defaultdict[tuple[str, str], list[tuple[list[str], int]]] = defaultdict(list)
        for name, entity in names.spellings():
            if len(parts := name.replace("_", " ").split()) > 2:
                self._by_ends[parts[0], parts[-1]].append((parts, entity))

    def look_up(self, name: str) -> tuple[int, ...]:
        """Those listed with the same first and last name, and with no middle name that contradicts."""
        parts = name.split()
        if not self._is_person(parts):
            return ()
        first, *middle, last = parts
        fitting = {
            entity
            for listed, entity in self._by_ends.get((first, last), ())
            if self._is_person(listed) and all(map(_may_be_one, middle, listed[1:-1], strict=False))
        }
        if middle and not fitting:
            return self._names.look_up(f"{first} {last}")
        return tuple(sorted(fitting))

    def _is_person(self, parts: list[str]) -> bool:
        """Otherwise "Brin Wool Mills" would be "Brin Mills"."""
        if not surname_of(" ".join(parts)) or self._sample.is_common(parts[0]):
            return False
        return not any(
            part.lower() in words.COMMON_NOUNS or part.lower() in words.THINGS or self._sample.is_common(part)
            for part in parts[1:]
            if len(part) > 2
        )


def _may_be_one(name: str, other: str) -> bool:
    short, long = sorted((name.rstrip("."), other.rstrip(".")), key=len)
    return short == long or (len(short) == 1 and long.startswith(short))
