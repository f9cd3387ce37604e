"""Names that no table lists, beside the listed ones."""

from collections.abc import Iterable
from weakref import WeakKeyDictionary, proxy

from factsift.core.tally import Tally
from factsift.mentions import word_lists as words
from factsift.mentions.capitals import capitalised_names
from factsift.mentions.context import Context
from factsift.mentions.folding import unmarked
from factsift.mentions.mention import Match, Span, coverage
from factsift.mentions.names import NameIndex
from factsift.mentions.new_entities import NewEntities
from factsift.mentions.patterns import NamePatterns
from factsift.mentions.people import MiddleNames
from factsift.mentions.sample import Sample
from factsift.mentions.short_forms import surname_of
from factsift.mentions.subject import MAX_NAME, Subject, is_name_like

_NOT_NAMES = words.word_set("date time percent money quantity ordinal cardinal num number")
_BEFORE_A_PLACE = "from", "into"
_TRIMMED = ' \t\r\n\xa0,;:"“”«»-–—'
_learned: WeakKeyDictionary[Sample, tuple[NamePatterns, MiddleNames]] = WeakKeyDictionary()


class Proposer:
    """Links likely names to the listed ones where it can, and makes the others entities."""

    def __init__(self, names: NameIndex, register: NewEntities, sample: Sample, tally: Tally) -> None:
        self._names, self._register, self._tally = names, register, tally
        self._frames, self._middle_names = _learned_from(sample, names)

    def guess(self, context: Context) -> list[Span]:
        """Likely names where there is no tagger."""
        return list(dict.fromkeys([*capitalised_names(context), *self._frames.names(context.text)]))

    def without_fragments(
        self, context: Context, matches: list[Match], subject: tuple[int, ...]
    ) -> list[Match]:
        """Once the short forms are known. A "John" or a "Quill" that is still nobody's is no entity."""
        text, register = context.text, self._register
        names = {text[start:end] for start, end, _ in matches}
        surnames = {surname_of(name) for name in names if " " in name and _opens_as_a_person(context, name)}
        whole = []
        for match in matches:
            word, new = text[match.start : match.end], match.entities[0] - register.n_listed
            is_own = new >= 0 and match.entities != subject and register.new_ids[new] == word
            is_part = is_own and (word in surnames or context.sample.is_fragment(word))
            if is_part and not _is_a_place(context, word):
                self._tally.drop("proposed names that are part of another", examples=[word])
            else:
                whole.append(match)
        return whole

    def add(self, context: Context, matches: list[Match], spans: Iterable[Span]) -> list[Match]:
        """The matches, and the spans that touch none of them."""
        text, added = context.text, []
        covered = coverage(len(text), matches)
        for span in spans:
            if span.label.lower() in _NOT_NAMES:
                self._tally.drop("tagged dates and numbers", examples=[text[span.start : span.end]])
                continue
            start, end = _bare(text, span)
            if not 1 < end - start <= MAX_NAME or not any(map(str.isalpha, text[start:end])):
                self._tally.drop(
                    "proposed names with no letter, or too short or long", examples=[text[start:end]]
                )
            elif covered.find(1, start, end) >= 0:
                if covered.find(0, start, end) >= 0:
                    self._tally.drop("proposed names that overlap another name", examples=[text[start:end]])
            elif entities := self._link(text[start:end], span.label):
                added.append(Match(start, end, entities))
                covered[start:end] = b"\1" * (end - start)
        return sorted(matches + added)

    def subject(self, context: Context, subject: Subject) -> tuple[int, ...]:
        """The entity for a subject that no table lists, unless that is a headline or a common noun."""
        name, parts = subject.name, subject.name.split()
        if subject.definition:
            is_name = not (context.occurrences(name[0].lower() + name[1:]) or context.is_function_word(name))
        else:
            is_common = any(context.is_common_word(part) or context.sample.is_common(part) for part in parts)
            is_name = is_name_like(name) and len(parts) < 5 and not is_common
        return self._link(name, "title") if is_name and len(name) <= MAX_NAME else ()

    def _link(self, written: str, label: str) -> tuple[int, ...]:
        name = " ".join((written if written.isascii() and "\n" not in written else unmarked(written)).split())
        if listed := self._names.look_up(name):
            # The rules have turned this match down. A tagger knows better, and a capital does not.
            return listed if label else ()
        for variant in _variants(name):
            if listed := self._names.look_up(variant):
                return listed
        return self._middle_names.look_up(name) or (self._register.number(name),)


def _opens_as_a_person(context: Context, name: str) -> bool:
    """Unlike "Ancient Lowmere" and "Danish Lutherans"."""
    first = name.partition(" ")[0]
    return not (context.sample.is_common(first) or first.endswith(("ican", "ese", "ish", "ic", "ac")))


def _is_a_place(context: Context, word: str) -> bool:
    return any(
        context.word_before(at) in _BEFORE_A_PLACE or context.is_used_as_place(at)
        for at in context.occurrences(word)
    )


def _learned_from(sample: Sample, names: NameIndex) -> tuple[NamePatterns, MiddleNames]:
    """Learned once for all the shards of a process."""
    if sample not in _learned:
        frames = NamePatterns(sample.text, names.find(sample.text)[0])
        _learned[sample] = frames, MiddleNames(names, proxy(sample))
    return _learned[sample]


def _bare(text: str, span: Span) -> tuple[int, int]:
    """Without the punctuation and the possessive ending that taggers take in."""
    written = text[span.start : span.end]
    start = span.end - len(written.lstrip(_TRIMMED))
    name = written.strip(_TRIMMED).removesuffix("'s").removesuffix("’s").rstrip()
    return start + 4 * name.startswith("the "), start + len(name)


def _variants(name: str) -> list[str]:
    """Other ways in which a table may list the name."""
    variants = [name[4:] if name.startswith("The ") else f"The {name}"]
    if name.islower():
        variants.append(name.title())
    return variants
