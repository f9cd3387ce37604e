"""The mentions of a document that comes without them."""

from collections import defaultdict
from functools import cached_property

from factsift.formats.corpus import Document
from factsift.kb.knowledge_base import KnowledgeBase
from factsift.mentions.context import Context
from factsift.mentions.mention import Match, Mention
from factsift.mentions.names import NameIndex
from factsift.mentions.short_forms import resolve_short_forms
from factsift.records import Tally
from factsift.text.words import FUNCTION_WORDS


class MentionFinder:
    """Matches the names of a knowledge base, and leaves out the matches that are surely something else."""

    def __init__(self, kb: KnowledgeBase, tally: Tally, *, ignore_case: bool) -> None:
        self._kb, self._tally, self._ignore_case = kb, tally, ignore_case

    def find(self, document: Document) -> list[Mention]:
        """In order, none overlapping."""
        # The title says who is meant, but states nothing. So it is matched, and its mentions are left out.
        repeats_title = document.text[: len(document.title) + 2].partition("\n")[0].rstrip() == document.title
        heading = "" if repeats_title or not document.title else f"{document.title}\n\n"
        text, body = heading + document.text, len(document.title) if document.text != document.title else 0
        matches, n_miscased = self._names.find(text)
        self._tally.drop("names in another letter case", n_miscased)
        context = Context(text, matches)
        matches, pieces = self._whole_names(context, matches)
        matches = resolve_short_forms(context, self._proper_names(context, matches), pieces, self._tally)
        mentions = self._settle(text, matches)
        shift = len(heading)
        kept = [
            Mention(start - shift, end - shift, entity) for start, end, entity in mentions if start >= body
        ]
        self._tally.drop("names in a document's title", len(mentions) - len(kept))
        return kept

    def _whole_names(self, context: Context, matches: list[Match]) -> tuple[list[Match], list[Match]]:
        whole: list[Match] = []
        pieces: list[Match] = []
        for match in matches:
            (pieces if context.is_piece_of_name(match.start, match.end) else whole).append(match)
        self._drop("names inside a longer name", context.text, pieces)
        return whole, pieces

    def _proper_names(self, context: Context, matches: list[Match]) -> list[Match]:
        """Leave out words such as "It" and "Reading" that have a capital only for opening a sentence."""
        text, names = context.text, self._kb.entities.names
        opening = {match for match in matches if context.opens_sentence(match.start)}
        elsewhere = {match.entities for match in matches if match not in opening}
        common = []
        for match in sorted(opening):
            word = text[match.start : match.end]
            if word.isalpha() and word.istitle():
                is_name = match.entities in elsewhere or names[match.entities[0]].islower()
                if word.lower() in FUNCTION_WORDS or (not is_name and context.is_common_word(word)):
                    common.append(match)
        self._drop("common words that open a sentence", text, common)
        return sorted(set(matches).difference(common)) if common else matches

    def _settle(self, text: str, matches: list[Match]) -> list[Mention]:
        """Decide doubtful matches by the entities that the document surely names."""
        sure = {match: match.entities[0] for match in matches if not self._is_doubtful(text, match)}
        present = set(sure.values())
        chosen: dict[tuple[int, ...], int | None] = {}
        mentions = []
        for match in matches:
            if match not in sure and match.entities not in chosen:
                chosen[match.entities] = self._best_supported(match.entities, present)
            entity = sure[match] if match in sure else chosen[match.entities]
            if entity is not None:
                mentions.append(Mention(match.start, match.end, entity))
            elif len(match.entities) > 1:
                self._drop("names that several entities share", text, [match])
            else:
                self._drop("numbers that are also a name", text, [match])
        return mentions

    def _is_doubtful(self, text: str, match: Match) -> bool:
        """A shared name, or a number that names something else, as "1984" may a book."""
        if len(match.entities) > 1:
            return True
        written, entity, entities = text[match.start : match.end], match.entities[0], self._kb.entities
        return written.isdecimal() and written != entities.ids[entity] and not entities.types[entity]

    def _best_supported(self, entities: tuple[int, ...], present: set[int]) -> int | None:
        support = [(entity in present, len(self._neighbours[entity] & present)) for entity in entities]
        best = max(support)
        return entities[support.index(best)] if any(best) and support.count(best) == 1 else None

    def _drop(self, reason: str, text: str, matches: list[Match]) -> None:
        self._tally.drop(reason, len(matches), examples=[text[start:end] for start, end, _ in matches[:1]])

    @cached_property
    def _names(self) -> NameIndex:
        return NameIndex(self._kb.entities, ignore_case=self._ignore_case)

    @cached_property
    def _neighbours(self) -> defaultdict[int, set[int]]:
        neighbours = defaultdict(set)
        for head, _, tail in self._kb.facts.tolist():
            neighbours[head].add(tail)
            neighbours[tail].add(head)
        return neighbours
