"""PubTator: titles and abstracts, with their mentions and facts."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import product

from factsift.core.tally import Tally
from factsift.formats.corpora.documents import Document, GivenMention
from factsift.formats.items import Origin, as_offset

_TEXT = re.compile(r"([^\s|]+)\|([ta])\|")
_UNLINKED = {"", "-", "-1", "None"}
_LAYOUT = (
    "PubTator has ID|t|title and ID|a|abstract, then with tabs ID, start, end, text, type, concept "
    "for a mention, and ID, relation, concept, concept for a fact"
)
_PROPERTY = re.compile(r"(?:^|;)(RS#|HGVS|tmVar|CorrespondingGene):([^;]+)")
_CHANGE = re.compile(r"\w?\|[A-Za-z]+\|")  # as in p|SUB|A|12|T
_TAXON = "NCBITaxon:"
_NUMBERED_APART = {"Species": _TAXON, "OrganismTaxon": _TAXON, "Chromosome": "Chromosome:"}  # from genes
_FEW, _SMALL_SHARE = 3, 0.05


def is_pubtator(opening: str) -> bool:
    return bool((first := _TEXT.match(opening)) and first[2] == "t")


@dataclass
class _Article:
    id: str
    text: str
    mentions: list[GivenMention] = field(default_factory=list)
    facts: list[tuple[str, str, str]] = field(default_factory=list)
    has_mentions: bool = False
    padding: int = 0  # the spaces after the title, which the offsets may not count

    def document(self) -> Document:
        mentions = tuple(self.mentions) if self.has_mentions else None
        facts = tuple(
            (head, relation, tail)
            for heads, relation, tails in self.facts
            for head, tail in product(self._meant_by(heads), self._meant_by(tails))
        )
        return Document(self.id, self.text, mentions=mentions, facts=facts)

    def _meant_by(self, concepts: str) -> list[str]:
        """A fact gives no types, so its ids mean what they do in the article's mentions."""
        linked = {mention.id for mention in self.mentions}
        if concepts in linked:
            return [concepts]
        ids = _ids_of(concepts, "Variant" if _CHANGE.match(concepts) else "")
        return [taxon if id_ not in linked and (taxon := _TAXON + id_) in linked else id_ for id_ in ids]


def read_pubtator(lines: Iterable[str], origin: Origin, tally: Tally) -> Iterator[Document]:
    """Offsets count over the title, one space and the abstract."""
    article, n_mentions, misplaced = None, 0, []
    for number, line in enumerate(lines, 1):
        if line.isspace():
            continue
        line = line.removeprefix("\ufeff").rstrip("\r\n")
        part, cells = _TEXT.match(line), [cell.strip() for cell in line.split("\t")]
        if part and part[2] == "t":
            if article:
                yield article.document()
            article = _Article(part[1], line[part.end() :])
        elif not article or (part[1] if part else cells[0]) != article.id or (not part and len(cells) < 4):
            raise origin.error(f"this is no line of the document at hand: {line[:40]!r}", _LAYOUT, number)
        elif part:
            article.padding = len(article.text) - len(article.text.rstrip())
            article.text += " " + line[part.end() :]
        elif not cells[1].lstrip("-").isdecimal():
            article.facts.append((cells[2], cells[1], cells[3]))
        else:
            n_mentions, article.has_mentions = n_mentions + 1, True
            if not _add_mention(article, [*cells[1:], "", ""], origin.place(number), tally):
                misplaced.append(number)
    if len(misplaced) > max(_FEW, _SMALL_SHARE * n_mentions):
        raise origin.error(
            f"{len(misplaced):,} of {n_mentions:,} mentions are not where their offsets say",
            "Count characters over the title, one space and the abstract, with the end excluded",
            misplaced[0],
        )
    if article:
        yield article.document()


def _add_mention(article: _Article, cells: list[str], place: str, tally: Tally) -> bool:
    """Whether the mention is where it says."""
    name, type_, concepts = cells[2:5]
    if not (span := _span(article, as_offset(cells[0]), as_offset(cells[1]), name)):
        tally.drop("mentions that are not at their offsets", examples=[place])
        return False
    ids = _ids_of(concepts, type_)
    article.mentions += [GivenMention(*span, id_, type_) for id_ in ids]
    tally.drop("mentions that are linked to no concept", not ids, examples=[place])
    return True


def _ids_of(concepts: str, type_: str) -> list[str]:
    """One mention can stand for several concepts, but the id of a gene variant has bars of its own."""
    # PubTator3 lists a variant's properties, some of which hold only within the article.
    properties = dict(_PROPERTY.findall(concepts))
    if "RS#" in properties:
        return [f"rs{properties['RS#']}"]
    if change := properties.get("HGVS") or properties.get("tmVar"):
        gene = properties.get("CorrespondingGene")
        return [f"{gene}:{change}" if gene else change]
    parts = map(str.strip, re.split("," if re.search("Variant|Mutation", type_) else "[|,;]", concepts))
    prefix = _NUMBERED_APART.get(type_, "")
    return [prefix + id_ if id_.isdecimal() else id_ for id_ in parts if id_ not in _UNLINKED]


def _span(article: _Article, start: int | None, end: int | None, name: str) -> tuple[int, int] | None:
    if start is not None and end is not None:
        for shift in (0, article.padding):
            found = article.text[start + shift : end + shift]
            if found.strip() and len(found) == end - start and _letters(found) == _letters(name):
                return start + shift, end + shift
    return None


def _letters(name: str) -> str:
    """Mention lines have spaces where the text has quotes."""
    return re.sub(r"\W", "", name.lower())
