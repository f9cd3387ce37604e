"""English words such as "she", "its" and "the company" as mentions, where it is clear what they stand for.

A pronoun stands for the *topic* of an earlier sentence of its paragraph: what that sentence opens with.
A paragraph starts with the document's subject as its topic.
"""

import re
from bisect import bisect_left
from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise

from factsift.core.tally import Tally
from factsift.formats.corpora.documents import Document
from factsift.mentions import word_lists as words
from factsift.mentions.languages import ENGLISH, OTHER, language_of
from factsift.mentions.mention import Mention
from factsift.mentions.sample import Sample
from factsift.mentions.sentences import sentence_starts
from factsift.mentions.short_forms import surname_of
from factsift.mentions.subject import subject_of
from factsift.mentions.word_lists import Gender

_LONG_SENTENCE = 600
_BLANK_LINE = re.compile(r"\n\s*\n")
_BEFORE_A_TOPIC = re.compile(r"""(?:^|[.!?"\n]\s*)(?:[A-Z][a-z]+(?: [A-Za-z]+){0,3}(?:,|(?: \d+,?)+) )?\Z""")
_PERSONAL = re.compile(r"\b(?:[Hh](?:e|is|im|er)|[Ss]he)\b(?![-/])")
_OPENS_A_SENTENCE = re.compile(r"\.\s+(?:He|She|His|Her|Its?|In \d{4},? (?:he|she|it)) ")
_WRITTEN = re.compile(r"[Hh](?:e|is|im|er)|[Ss]he|[Ii]ts?|[Tt]h(?:e|is) [a-z]+")
_WORD = re.compile(r"""["“(]? ?(\w+)""")
_NOT_FRONTED = words.word_set("a an the this these those both all many most some several one two there they")
_AFTER_FRONTED = re.compile(
    r"""(?<!\d),["”]? (?![A-Z]\w+(?: [A-Z]\w+)?,|and |or )|\d(?:,| ?\),?)? (?![A-Z]\w+ \d|\d)"""
)
_NOMINATIVE = re.compile(r"\b(?:he|she|it)\b")
_NOUN_PHRASE = re.compile(
    r"(?:(?:['’]s|[Hh]is|[Hh]er|[Ii]ts|[Tt]he(?:ir)?|[Aa]n?|One|Another) )((?:[\w-]+,? ?){1,3})"
)
_FULL_NAME = re.compile(r"(?<!\bin )(?<!\bat )(?<![Tt]he )(?<![\w\"“])[A-Z][^\W\d]+(?: [A-Z][^\W\d]*\.?)+")
_OTHER_THING = re.compile(r"(?<!\bis)(?<!\bwas) (?:an?|the|his|her|its) ")
_EMPTY_IT = re.compile(
    r"[Ii]t (?:(?:is|was|has|had|been|be|may|might|can|could|would|should|will|not|also|now|\w+ly|often) )*"
    r"(?:seem|appear(?:s|ed) (?:that|to)|took|takes|turn\w+ out|rain|snow|(?:un)?(?:clear|likely|possible)|"
    r"(?:not )?until|(?:t?here|then|during|while|in \S+) [^.]*\bthat |"
    r"(?:\w+ ){1,2}(?:that|whether|if|how|why|when) |"
    r"(?:difficult|easy|hard|necessary|important|common|impossible|customary|usual|decided|time) )"
)
_DESCRIPTION = re.compile(r"\b[Tt]h(?:e|is) ([a-z]+)")
_PRESENT = re.compile(r"(?!members|records|grounds|limits|rights|buildings)\w+[^su]s$")
_AFTER_A_NOUN = re.compile(r"""(?: ?['’]s\b|[.,;:)]| (?!of\b)([a-z]+)\b)""")
_IRREGULAR = words.word_set(
    "began became won made took got went grew sold left lost ran saw held met will may"
)
_POSSESSIVES = "his", "her", "its"


def is_pronoun(written: str, name: str) -> bool:
    """For a mention of the entity with that name, which may itself be "It"."""
    return _WRITTEN.fullmatch(written) is not None and written.lower() != name.lower()


def spelt_out(text: str, start: int, end: int, name: str) -> str:
    """What takes the place of this pronoun if the sentence is to stand on its own."""
    word, following = text[start:end].lower(), _WORD.match(text, end)
    is_object = word == "her" and (not following or following[1] in words.NEVER_OWNED)
    return f"{name}'s" if word in _POSSESSIVES and not is_object else name


def with_pronouns(
    document: Document, mentions: list[Mention], subject: int | None, sample: Sample, tally: Tally
) -> list[Mention]:
    """The mentions and the pronouns, in order. `subject` is the entity that the document is about, if any.

    An entity gets at most one pronoun in a sentence, and none in a sentence that names it.
    """
    text = document.text
    language = language_of(text, sample.language)
    if language is not ENGLISH and not (language is OTHER and text.isascii()):  # a terse text shows none
        return mentions
    if subject is None:
        paragraphs = list(_paragraphs_with_a_topic(text, mentions))
    else:
        paragraphs = list(pairwise([0, *(gap.end() for gap in _BLANK_LINE.finditer(text)), len(text)]))
    if not paragraphs:
        return mentions
    reader = _Reader(document, mentions, subject, sample)
    found = [pronoun for start, end in paragraphs for pronoun in reader.paragraph(start, end)]
    if not found:
        return mentions
    tally.count("pronouns", len(found))
    return sorted(mentions + found, key=lambda mention: mention[:2])


def _paragraphs_with_a_topic(text: str, mentions: list[Mention]) -> Iterator[tuple[int, int]]:
    """Those where a mention may open a sentence and a pronoun the next. Reading all would double the time."""
    last = 0
    for start, end, _, _ in mentions:
        if start < last or text[start - 2 : start - 1].islower():
            continue
        stop = text.find(".", end, end + _LONG_SENTENCE)
        if (
            stop >= 0
            and _OPENS_A_SENTENCE.match(text, stop)
            and _BEFORE_A_TOPIC.search(text, max(0, start - 40), start)
        ):
            first = max(last, text.rfind("\n\n", last, start))
            last = gap if (gap := text.find("\n\n", end)) >= 0 else len(text)
            yield first, last


class _Reader:
    def __init__(
        self, document: Document, mentions: list[Mention], entity: int | None, sample: Sample
    ) -> None:
        self._text, self._mentions, self._subject, self._sample = document.text, mentions, entity, sample
        self._starts = [mention.start for mention in mentions]
        subject = subject_of(document.text, document.title)
        self._gender = subject.gender(document.text) if subject else None
        nouns = subject.nouns() if subject and self._gender == "it" and entity is not None else ()
        self._nouns: frozenset[str] = frozenset(nouns)
        self._meant: dict[Gender, int | None] = {}

    def paragraph(self, first: int, last: int) -> Iterator[Mention]:
        self._meant = {self._gender: self._subject} if self._gender else {}
        n_quotes = 0
        for start, end in pairwise(sentence_starts(self._text[first:last], by_line=False)):
            start, end = first + start, first + end
            named = self._mentions[bisect_left(self._starts, start) : bisect_left(self._starts, end)]
            taken = {mention.entity for mention in named}
            for pronoun in self._sentence(start, end, named):
                if pronoun.entity in taken:
                    continue
                taken.add(pronoun.entity)
                is_quoted = (n_quotes + _n_quotes(self._text, start, pronoun.start)) % 2  # the speaker's own
                if not is_quoted and not any(pronoun.start < m.end and m.start < pronoun.end for m in named):
                    yield pronoun
            n_quotes += _n_quotes(self._text, start, end)

    def _sentence(self, start: int, end: int, named: list[Mention]) -> Iterator[Mention]:
        text, meant = self._text, self._meant
        if not (opening := _WORD.search(text, start, end)):
            return
        topic = self._topic(opening, end, named)
        word, mention = topic[1].lower(), next((m for m in named if m.start <= topic.end() <= m.end), None)
        if mention is None and word == "the":
            mention = next((each for each in named if each.start == topic.end() + 1), None)
        descriptions = list(self._descriptions(start, end)) if self._nouns else []
        if mention is None and (gender := words.PRONOUNS.get(word)):
            is_empty = word == "it" and _EMPTY_IT.match(text, topic.start(1), end)
            if (entity := meant.get(gender)) is not None and not is_empty:
                yield Mention(*topic.span(1), entity, "pronoun")
                self._meant = meant = {own: each for own, each in meant.items() if each != entity}
                meant[gender] = entity
            if word != "it":
                meant["it"] = None
            if word in _POSSESSIVES:
                self._yield_to_a_noun(topic.start(1))
            elif is_empty:
                meant["it"] = None
        elif mention is not None and mention.entity == self._subject:
            self._meant = {self._gender: self._subject} if self._gender else {}
            self._yield_to_a_noun(mention.end)
        elif mention is not None or self._is_name(topic):
            self._turn_to(mention, end)
        else:
            is_subject = any(each.start == topic.start(1) and text[each.end] == " " for each in descriptions)
            self._meant = {own: each for own, each in meant.items() if each == self._subject}
            self._meant["it"] = self._subject if is_subject else None
            self._yield_to_a_noun(topic.start(1))
            yield from self._later_pronoun(start, end)
        yield from descriptions

    def _topic(self, opening: re.Match[str], end: int, named: list[Mention]) -> re.Match[str]:
        """The first word after an opening such as "In 1901," or "Born in Ashby, Lowmere,"."""
        text, word = self._text, opening[1].lower()
        is_fronted = word in words.FUNCTION_WORDS or (
            word.endswith(("ed", "ing", "ly")) and not self._sample.is_name(opening[1])
        )
        is_named = bool(named) and named[0].start <= opening.start(1)
        if not is_fronted or is_named or word in _NOT_FRONTED or word in words.PRONOUNS:
            return opening
        pause = _AFTER_FRONTED.search(text, opening.end(), end)
        sure = [found.start() for found in _NOMINATIVE.finditer(text, opening.end(), end)]
        sure += [mention.start for mention in named if mention.entity == self._subject]
        for start in sorted(sure):
            is_first = not pause or (start <= pause.end() and text[start].islower())
            if is_first or text[start - 2] in ",0123456789":
                return _WORD.match(text, start) or opening
        return _WORD.search(text, pause.end() if pause else opening.end(), end) or opening

    def _is_name(self, topic: re.Match[str]) -> bool:
        word = topic[1]
        return (
            word[0].isupper()
            and word.lower() not in words.FUNCTION_WORDS
            and not self._sample.is_common(word)
        )

    def _turn_to(self, mention: Mention | None, end: int) -> None:
        """Another name is the topic. A pronoun that would also fit the subject then stands for neither."""
        text, earlier, self._meant = self._text, self._meant, {}
        if mention is None or text.startswith(("'s", "’s", " '"), mention.end):
            return
        if text.endswith(("The ", "the ", '"', "“"), 0, mention.start):  # so it is no person
            self._meant = {gender: each for gender, each in earlier.items() if each == self._subject}
        elif mention.entity in self._people and not self._has_person(mention.end, end):
            self._meant = {gender: mention.entity for gender in ("he", "she") if gender != self._gender}
        is_alone = not (
            _OTHER_THING.search(text, mention.end, end) or _FULL_NAME.search(text, mention.end, end)
        )
        self._meant["it"] = mention.entity if is_alone and self._gender != "it" else None

    @cached_property
    def _people(self) -> set[int]:
        return {entity for start, end, entity, _ in self._mentions if surname_of(self._text[start:end])}

    def _yield_to_a_noun(self, start: int) -> None:
        """After "her sister" or "the mayor", a pronoun may mean that person."""
        if phrase := _NOUN_PHRASE.match(self._text, start):
            if phrase[0][0] in "'’Ii":
                self._meant["it"] = None
            for word in re.findall(r"\w+", phrase[1].lower()):
                for gender in words.PERSON_NOUNS.get(word, ()):
                    self._meant[gender] = None

    def _later_pronoun(self, start: int, end: int) -> Iterator[Mention]:
        """As in "The prize went to her", where the sentence has named nobody else."""
        if found := _PERSONAL.search(self._text, start, end):
            entity = self._meant.get(words.PRONOUNS[found[0].lower()])
            if entity is not None and not self._has_person(start, found.start()):
                yield Mention(*found.span(), entity, "pronoun")

    def _has_person(self, start: int, end: int) -> bool:
        return any(surname_of(name[0].rstrip(".")) for name in _FULL_NAME.finditer(self._text, start, end))

    def _descriptions(self, start: int, end: int) -> Iterator[Mention]:
        """Here "the town" is the subject. "The town of Ashby" and "the town hall" are not."""
        assert self._subject is not None
        for found in _DESCRIPTION.finditer(self._text, start, end):
            if found[1] in self._nouns and (after := _AFTER_A_NOUN.match(self._text, found.end())):
                word = after[1] or ""
                is_verb = (
                    word.endswith("ed") or word in _IRREGULAR or (found[0][0] == "T" and _PRESENT.match(word))
                )
                if not word or is_verb or word in words.FUNCTION_WORDS:
                    yield Mention(*found.span(), self._subject, "pronoun")


def _n_quotes(text: str, start: int, end: int) -> int:
    return sum(text.count(mark, start, end) for mark in '"“”')
