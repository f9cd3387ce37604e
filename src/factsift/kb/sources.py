"""The files and lists that make up a knowledge base, as one table of facts and some tables of names."""

import io
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from itertools import chain
from pathlib import Path
from typing import Any

from factsift.core.errors import SettingsError
from factsift.core.paths import as_path, is_path
from factsift.core.tally import Tally
from factsift.formats.corpora.pubtator import is_pubtator, read_pubtator
from factsift.formats.files import open_bytes
from factsift.formats.items import Origin
from factsift.formats.lines import decode_lines, opening_of
from factsift.formats.rdf import Triple, is_rdf, read_triples
from factsift.formats.tables.header import Header
from factsift.formats.tables.reading import Table, joined, table_of
from factsift.formats.tables.sheets import Sheet, read_sheets, sheet_of_items, sheets_with
from factsift.formats.tables.workbook import WORKBOOKS
from factsift.formats.term_lines import is_term_lines, read_term_lines
from factsift.kb.exports import annotations_of, plain_facts, plain_names
from factsift.kb.fact_tables import empty_columns, fact_tables, has_own_header
from factsift.kb.headers import ALIASES, FACTS, NAMES
from factsift.kb.rdf_graph import Graph, read_graph
from factsift.kb.relations import Wanted, one_spelling, pick_relations
from factsift.kb.verdict_column import split_by_verdict


@dataclass(frozen=True)
class Stated:
    """What all the sources of facts hold."""

    facts: Table
    names: list[Table]
    other_entities: list[str]  # those of rows that are no facts
    spelling: dict[str, str]  # the relation that each cell means
    picked: set[str] | None  # the cells whose relation is to be learnt, if not all
    literal_types: dict[str, str]  # "date" or "number", where a graph says so
    empty_columns: list[str]  # of wide tables
    labels: dict[str, str] = field(default_factory=dict)  # of a graph's relations


@dataclass
class _Opened:
    """Sources by their kind."""

    books: list[list[Sheet]] = field(default_factory=list)
    graphs: list[tuple[Path, Iterator[Triple]]] = field(default_factory=list)
    corpora: list[tuple[Table, Table]] = field(default_factory=list)  # the facts and the names of each

    def add(self, stream: io.BufferedReader, path: Path, headers: list[Header], encoding: str) -> None:
        opening, lines = opening_of(stream, encoding), decode_lines(stream, path, encoding)
        if is_rdf(stream, path, encoding):
            self.graphs.append((path, read_triples(stream, path, encoding)))
        elif is_term_lines(opening):
            self.graphs.append((path, read_term_lines(lines, Origin(path))))
        elif is_pubtator(opening):
            self.corpora.append(
                annotations_of(read_pubtator(lines, Origin(path), Tally()), Origin(path.name))
            )
        else:
            self.books.append(read_sheets(stream, path, headers, encoding))

    def graph(self, wanted: Wanted, other_relations: list[str], tally: Tally) -> Graph | None:
        """The files are one graph, since a dump has its labels and its facts apart."""
        if not self.graphs:
            return None
        # The parser does not tell lines, so what is skipped is known by the number of its triple.
        origin = Origin(", ".join(path.name for path, _ in self.graphs))
        triples = chain.from_iterable(triples for _, triples in self.graphs)
        return read_graph(triples, origin, wanted, other_relations, tally)


def several_in(kb: Any) -> list[Any]:
    """The sources in what was given: a list of paths, data frames or lists of rows is several."""
    return list(kb) if isinstance(kb, list | tuple) and kb and all(map(_is_source, kb)) else [kb]


def read_stated(
    sources: list[Any], own: Header, wanted: Wanted, others: list[str], encoding: str, tally: Tally
) -> Stated:
    """`own` has the titles of --fact-columns or --head-column, which must fit some table.

    The relations that are `wanted` may also be among the `others`, those of the schema.
    """
    with ExitStack() as stack:
        opened = _open(sources, [own, FACTS], encoding, stack)
        _require_a_fit(own, opened.books)
        tables, other_entities = [facts for facts, _ in opened.corpora], []
        names = [names for _, names in opened.corpora]
        for book in opened.books:
            own_tables, own_names = fact_tables(book, own, tally)
            names += own_names
            for table in own_tables:
                accepted, unused = split_by_verdict(plain_facts(table), tally, is_alone=len(sources) == 1)
                tables.append(accepted)
                other_entities += unused
        counts = Counter(relation for table in tables for relation in table.frame["relation"].to_list())
        graph = opened.graph(wanted, [*filter(None, counts), *others], tally)
    wide = [sheet for book in opened.books for sheet in book if own.is_wide and has_own_header(sheet, own)]
    empty = [title for sheet in wide for title in empty_columns(sheet, own)]
    spelling = one_spelling(counts)
    if graph:
        spelling |= {iri: iri for iri in graph.facts.frame["relation"].unique()}  # IRIs are exact
        facts = joined([*tables, graph.facts])
        names, types = [*names, graph.names], graph.literal_types
        return Stated(facts, names, other_entities, spelling, graph.picked, types, empty, graph.labels)
    facts = joined(tables).unless_empty(own)
    picked = pick_relations(wanted, {name: [] for name in [*spelling, *empty, *others] if name})
    return Stated(facts, names, other_entities, spelling, picked, {}, empty)


def read_names(source: Any, encoding: str) -> list[Table]:
    with ExitStack() as stack:
        opened = _open([source], [NAMES, ALIASES], encoding, stack)
        if graph := opened.graph(None, [], Tally()):
            return [graph.names]
    if opened.corpora:
        return [opened.corpora[0][1]]
    sheets = opened.books[0]
    has_ids = any(sheet.row_of(NAMES) for sheet in sheets) or not any(
        sheet.row_of(ALIASES) for sheet in sheets
    )
    header = NAMES if has_ids else ALIASES
    table = joined([table_of(sheet, header) for sheet in sheets_with(header, sheets)]).unless_empty(header)
    return [plain_names(table if has_ids else replace(table, frame=table.frame.with_columns(id="name")))]


def _open(sources: list[Any], headers: list[Header], encoding: str, stack: ExitStack) -> _Opened:
    opened = _Opened()
    for number, source in enumerate(sources, 1):
        if is_path(source):
            stream = stack.enter_context(open_bytes(path := as_path(source), accept=WORKBOOKS))
            opened.add(stream, path, headers, encoding)
        else:
            role = headers[0].role + (f" of source {number}" if len(sources) > 1 else "")
            opened.books.append([sheet_of_items(source, role)])
    return opened


def _is_source(item: Any) -> bool:
    if isinstance(item, list):
        return all(isinstance(row, list | tuple | Mapping) for row in item)
    return is_path(item) or hasattr(type(item), "columns") or hasattr(item, "column_names")


def _require_a_fit(own: Header, books: list[list[Sheet]]) -> None:
    if not own.titles or any(has_own_header(sheet, own) for book in books for sheet in book):
        return
    option = "--head-column" if own.is_wide else "--fact-columns"
    if not books:
        raise SettingsError(f"{option} is for a table of facts, and --kb has none. Leave it out.")
    sheet = books[0][0]
    if sheet.row_of(own):
        problem = f"{option} is for a table with a column for each relation, and this is a list"
        raise sheet.origin.error(problem, "Leave it out")
    table_of(sheet, own)  # says which columns it has
