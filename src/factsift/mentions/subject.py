"""What a document is about: the name in its title or first heading, or the one that it opens by defining."""

import re
from functools import lru_cache
from typing import NamedTuple

from factsift.mentions import word_lists as words
from factsift.mentions.mention import Mention
from factsift.mentions.short_forms import surname_of
from factsift.mentions.word_lists import Gender

MAX_NAME = 100
"""Characters. Anything longer is a list or a sentence."""

_HEADING = re.compile(rf"\s*(\S[^\n]{{0,{MAX_NAME}}}?)(?<![.!?,;:])[ \t\r]*\n\s*\n\s*")
_QUALIFIER = re.compile(r" ?\([^()]*\)$| \| .*")
_LAST_IN_BRACKETS = re.compile(r"\b([a-z]+)\)$")
_ASIDE = r"(?: ?\((?:[^()\n]|\([^()\n]*\)){0,300}\))"
_DEFINITION = re.compile(
    r"""(?:["“] ?)?(?P<article>The )?(?:["“] ?)?(?P<name>[^\W_a-z][^\n(,;]{0,100}?)(?:(?<!["“]) ?["”])?"""
    rf"(?P<aside>(?:{_ASIDE}|,[^\n(,]{{1,120}}+(?=[,(])){{0,6}}),?"
    r" (?:is|was|are|were) (?:an?|the|one of) (?P<kind>[^\n]{1,150})"
)
_END_OF_KIND = re.compile(
    r"[.;:(](?: |$)|(?<=[a-z]) (?:in|of|on|at|by|for|from|with|to|near|about|that|which|who|whose|where|as"
    r"|known|built|held|made|set|sung|written|run|best|starring|(?!based)[a-z]{3,}ed(?= [a-z]{2,4} )|based)\b"
)
_LIFE_DATES = re.compile(r"\b(?:born|died|née|b\.|d\.|fl\.) |\d{3,4} ?[-–—] ?[^)]{0,22}\d{3,4}")
_TELLING = {word.title(): gender for word, gender in words.PRONOUNS.items()}
_TELLING |= {word: gender for word, gender in words.PRONOUNS.items() if gender != "it"}
_OPENING, _NEARBY = 2_000, 500  # the characters that show whether the subject is "he", "she" or "it"


class Subject(NamedTuple):
    name: str  # as the title has it, or else the first sentence
    span: tuple[int, int] | None  # where the first sentence names it, often more fully
    definition: re.Match[str] | None
    qualifier: str = ""  # "band", in the title "Brin (band)"

    def among(self, text: str, mentions: list[Mention]) -> int | None:
        """Its entity, among mentions that a document brings."""
        for start, end, entity, _ in mentions:
            is_opening = (
                self.span and abs(start - self.span[0]) <= len("The ") and end >= self.span[1] > start
            )
            if is_opening or text[start:end] == self.name:
                return entity
        return None

    def nouns(self) -> frozenset[str]:
        """What the text may call it after "the": "company" for "a Danish wool company in Lowmere"."""
        own = {*self._kinds(), self.qualifier, self.name.rpartition(" ")[2].lower()}
        return frozenset().union(*(group for group in words.KINDS_OF_THING if group & own))

    def gender(self, text: str) -> Gender | None:
        """None if the text does not show it."""
        start, kinds = self.span[1] if self.span else 0, self._kinds()
        is_person = bool(kinds & words.PERSON_NOUNS.keys()) and not kinds & words.THINGS
        is_thing = self.qualifier in words.THINGS or f"The {self.name.removeprefix('The ')}" in text[:_NEARBY]
        if not is_person and (is_thing or (kinds and self.nouns())):
            return "it"
        opening = text[start : start + (_OPENING if self.definition else _NEARBY)]
        found = [_TELLING[word] for word in opening.split() if word in _TELLING]
        if self.definition:
            is_person = is_person or _LIFE_DATES.search(self.definition["aside"]) is not None
            if self.definition["article"]:
                return "it"
        if is_person:
            found = [gender for gender in found if gender != "it"]
        elif not found or found[0] == "it" or not surname_of(self.name):
            return "it" if self.definition or found[:1] == ["it"] else None
        return found[0] if found and 2 * found.count(found[0]) >= len(found) else None

    def _kinds(self) -> set[str]:
        """The last word of each part of "a poet, painter and wool merchant"."""
        if not self.definition:
            return set()
        phrase = _END_OF_KIND.split(self.definition["kind"], maxsplit=1)[0]
        return {part.rpartition(" ")[2] for part in re.split(r",? and |, | ?/ ?", phrase)}


def name_in_title(title: str) -> str:
    """Without what tells it from a namesake: "Ada Quill" in "Ada_Quill_(poet)"."""
    return _QUALIFIER.sub("", title.replace("_", " ")).strip()


@lru_cache(maxsize=1)  # finding its names and its pronouns both ask
def subject_of(text: str, title: str) -> Subject | None:
    """A headline is returned too. It names no entity, and so is the subject of nothing."""
    subject = _named_subject(text, title)
    qualifier = _LAST_IN_BRACKETS.search(title)
    return subject._replace(qualifier=qualifier[1]) if subject and qualifier else subject


def _named_subject(text: str, title: str) -> Subject | None:
    heading = _HEADING.match(text)
    start = heading.end() if heading else 0
    names = [name for name in map(name_in_title, (title, heading[1] if heading else "")) if name]
    if len(names) == 2 and names[1] in names[0]:  # a web page's title also names its site
        del names[0]
    if definition := _DEFINITION.match(text, start):
        first, last = definition.span("name")
        for name in names:
            if name.startswith("The ") and definition["article"] and text.startswith(name, first - 4):
                return Subject(name, (first - 4, first - 4 + len(name)), definition)
            is_born = _LIFE_DATES.search(definition["aside"]) is not None
            is_alias = is_born and (
                name in definition["aside"] or name.split()[0] == definition["name"].split()[0]
            )
            if same := name if is_alias else _same_name(name, definition["name"]):
                return Subject(same, (first, last), definition)
        if not any(map(is_name_like, names)) and is_name_like(definition["name"]):
            return Subject(definition["name"], (first, last), definition)
    for name in names:
        if text.startswith(name, start) and not text[start + len(name) : start + len(name) + 1].isalnum():
            return Subject(name, (start, start + len(name)), None)
    return Subject(names[0], None, None) if names else None


def _same_name(title: str, opening: str) -> str:
    """The title's name, if the opening is that or a fuller one: "Adelaide Mary Quill" for "Ada Quill"."""
    town = title.partition(", ")[0]  # "Ashby, Lowmere"
    if opening.casefold() in (title.casefold(), town.casefold()):
        return opening
    own, fuller = town.split(), opening.split()
    is_fuller = 1 < len(own) <= len(fuller) and own[-1] in fuller[1:]
    return town if is_fuller and is_name_like(opening) and is_name_like(town) else ""


def is_name_like(phrase: str) -> bool:
    parts = phrase.split()
    is_plain = all(part in words.PARTICLES or part == "of" or not part.islower() for part in parts)
    return is_plain and parts[0].lower() not in words.FUNCTION_WORDS and not parts[-1].islower()
