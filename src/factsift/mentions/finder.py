"""The mentions of a document that comes without them."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property

from factsift.core.tally import Tally
from factsift.formats.corpora.documents import Document
from factsift.mentions.abbreviations import resolve_abbreviations
from factsift.mentions.context import Context
from factsift.mentions.languages import language_of
from factsift.mentions.lexicon import Lexicon
from factsift.mentions.mention import Match, Mention, Span, longest
from factsift.mentions.names import NameIndex
from factsift.mentions.new_entities import NewEntities
from factsift.mentions.pronouns import with_pronouns
from factsift.mentions.proposals import Proposer
from factsift.mentions.sample import Sample
from factsift.mentions.short_forms import resolve_short_forms
from factsift.mentions.subject import MAX_NAME, Subject, name_in_title, subject_of

_OPENS_A_LINE = re.compile(r"""^["“ ]*(?:The |Dr\. )?["“ ]*\Z""", re.MULTILINE)
_N_OPENING_MATCHES = 3  # the title, the heading and the first sentence


class MentionFinder:
    """Matches the names of a knowledge base, and leaves out the matches that are surely something else.

    With a `register` it also proposes names, which become entities there.
    """

    def __init__(
        self, lexicon: Lexicon, sample: Sample, tally: Tally, *, register: NewEntities | None
    ) -> None:
        self._lexicon, self._sample, self._tally, self._register = lexicon, sample, tally, register

    def find(self, documents: list[Document], tagged: Sequence[list[Span] | None]) -> Iterator[list[Mention]]:
        """For each document: in order, none overlapping. `tagged` are the names that a tagger has found."""
        texts = list(map(_with_title, documents))
        matches, n_miscased = self._names.find_in_each(texts)
        self._tally.drop("names in another letter case", n_miscased)
        for document, text, own, spans in zip(documents, texts, matches, tagged, strict=True):
            yield self._mentions(document, text, own, spans)

    def _mentions(
        self, document: Document, text: str, matches: list[Match], tagged: list[Span] | None
    ) -> list[Mention]:
        language = language_of(document.text, self._sample.language)
        inflected = self._lexicon.inflected(language.stemmer) if language.stemmer else None
        if inflected:
            matches = longest([*matches, *inflected.find(text)])
        if not matches and not self._proposer:
            return []
        shift = len(text) - len(document.text)
        body = len(document.title) if document.text != document.title else 0
        context = Context(text, matches, language, self._sample)
        may_be_named = self._proposer or _OPENS_A_LINE.search(
            text, max(0, matches[0].start - 8), matches[0].start
        )
        subject = subject_of(document.text, document.title) if may_be_named else None
        named = self._subject_entities(context, subject, shift, matches) if subject else ()
        matches, pieces = self._whole_names(context, matches)
        matches = self._without_years(text, self._proper_names(context, matches))
        if inflected:
            matches = sorted([*matches, *inflected.surnames(context, matches)])
        if subject and named:
            matches = _with_subject(context, matches, subject, shift, named)
        if self._proposer:
            shifted = (Span(start + shift, end + shift, label) for start, end, label in tagged or ())
            spans = self._proposer.guess(context) if tagged is None else shifted
            matches = self._proposer.add(context, matches, spans)
        matches = resolve_short_forms(context, matches, pieces, self._tally)
        matches = resolve_abbreviations(context, matches, self._lexicon.n_listed, self._tally)
        if self._proposer and tagged is None:
            matches = self._proposer.without_fragments(context, matches, named)
        mentions = self._settle(text, matches)
        kept = [mention for mention in mentions if mention.start >= body]
        if shift:
            kept = [Mention(start - shift, end - shift, entity, kind) for start, end, entity, kind in kept]
        self._tally.drop("names in a document's title", len(mentions) - len(kept))
        entity = (
            next((mention.entity for mention in mentions if mention.entity in named), None) if named else None
        )
        return with_pronouns(document, kept, entity, self._sample, self._tally)

    def _subject_entities(
        self, context: Context, subject: Subject, shift: int, matches: list[Match]
    ) -> tuple[int, ...]:
        """The listed entities that the subject may be, or else a new one."""
        title = context.text[: 2 * MAX_NAME].partition("\n")[0].rstrip()
        opening = subject.span and (subject.span[0] + shift, subject.span[1] + shift)
        for start, end, entities in matches[:_N_OPENING_MATCHES]:
            if (start, end) == opening or name_in_title(context.text[start:end]) in (subject.name, title):
                return entities
        return self._proposer.subject(context, subject) if self._proposer else ()

    def _whole_names(self, context: Context, matches: list[Match]) -> tuple[list[Match], list[Match]]:
        whole: list[Match] = []
        pieces: list[Match] = []
        for match in matches:
            (pieces if context.is_piece_of_name(match.start, match.end) else whole).append(match)
        self._drop("names inside a longer name", context.text, pieces)
        return whole, pieces

    def _proper_names(self, context: Context, matches: list[Match]) -> list[Match]:
        """Leave out words such as "It" and "Reading" that have a capital only for opening a sentence."""
        text, names = context.text, self._lexicon.kb.entities.names
        opening = {
            match: word
            for match in matches
            if (word := text[match.start : match.end]).isalpha() and context.opens_sentence(match.start)
        }
        elsewhere = {match.entities for match in matches if match not in opening} if opening else set()
        common = []
        for match, word in opening.items():
            if word.istitle():
                is_name = match.entities in elsewhere or names[match.entities[0]].islower()
                if context.is_function_word(word) or (not is_name and context.is_common_word(word)):
                    common.append(match)
        self._drop("common words that open a sentence", text, common)
        return _without(matches, common)

    def _without_years(self, text: str, matches: list[Match]) -> list[Match]:
        """A book called "1984" is not mentioned by every date of that year, only where it is quoted."""
        years = [
            match
            for match in matches
            if text[match.start : match.end] in self._lexicon.titles_like_years
            and not text.endswith(tuple("\"“'‘«*"), 0, match.start)
        ]
        self._drop("years that are also a name", text, years)
        return _without(matches, years)

    def _settle(self, text: str, matches: list[Match]) -> list[Mention]:
        """Decide shared names by the entities that the document surely names."""
        candidates = {match.entities for match in matches}
        present = {entities[0] for entities in candidates if len(entities) == 1}
        chosen = {
            entities: entities[0] if len(entities) == 1 else self._best_supported(entities, present)
            for entities in candidates
        }
        unsettled = [match for match in matches if chosen[match.entities] is None]
        self._drop("names that several entities share", text, unsettled)
        return [
            Mention(start, end, entity)
            for start, end, entities in matches
            if (entity := chosen[entities]) is not None
        ]

    def _best_supported(self, entities: tuple[int, ...], present: set[int]) -> int | None:
        neighbours = self._lexicon.neighbours
        support = [(entity in present, len(neighbours.get(entity, set()) & present)) for entity in entities]
        best = max(support)
        return entities[support.index(best)] if any(best) and support.count(best) == 1 else None

    def _drop(self, reason: str, text: str, matches: list[Match]) -> None:
        if matches:
            self._tally.drop(reason, len(matches), examples=[text[matches[0].start : matches[0].end]])

    @cached_property
    def _proposer(self) -> Proposer | None:
        if self._register is None:
            return None
        return Proposer(self._names, self._register, self._sample, self._tally)

    @cached_property
    def _names(self) -> NameIndex:
        return self._lexicon.names(ignore_case=self._sample.is_lower_case)


def _with_title(document: Document) -> str:
    """The title says who is meant, but states nothing. So it is matched, and its mentions are left out."""
    title, text = document.title, document.text
    if not title or text[: len(title) + 2].partition("\n")[0].rstrip() == title:
        return text
    return f"{title}\n\n{text}"


def _with_subject(
    context: Context, matches: list[Match], subject: Subject, shift: int, entities: tuple[int, ...]
) -> list[Match]:
    """The subject's name takes the place of the names inside it: "Lowmere" in "Lowmere by Night"."""
    spans = [(subject.span[0] + shift, subject.span[1] + shift)] if subject.span else []
    for start in context.occurrences(subject.name):
        end = start + len(subject.name)
        is_apart = not spans or end <= spans[0][0] or start >= spans[0][1]
        if is_apart and (start == 0 or not context.is_piece_of_name(start, end)):
            spans.append((start, end))
    return longest([Match(start, end, entities) for start, end in spans] + matches)


def _without(matches: list[Match], unwanted: list[Match]) -> list[Match]:
    return sorted(set(matches).difference(unwanted)) if unwanted else matches
