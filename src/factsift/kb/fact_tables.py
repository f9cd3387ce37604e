"""The sheets of a file or list as tables of head, relation and tail, whichever way they are laid out."""

import re
from dataclasses import replace

import polars as pl

from factsift.core.tally import Tally
from factsift.formats.tables.header import Header
from factsift.formats.tables.reading import ROW_NUMBERS, Table, table_of
from factsift.formats.tables.sheets import Sheet, sheets_with
from factsift.kb.exports import plain_names
from factsift.kb.headers import FACTS, NAMES, PAIRS, in_order, require_sure_titles

_UNNAMED_SHEET = re.compile(
    r"(sheet|table|tabelle|feuil|feuille|hoja|foglio|blad|planilha|arkusz|лист|工作表|シート) ?\d*",
    re.IGNORECASE,
)


def has_own_header(sheet: Sheet, own: Header) -> bool:
    """Whether the user's titles are this sheet's. A list of facts or of names is never a wide table."""
    if not own.titles or not (row := sheet.row_of(own)):
        return False
    titles = [title.lower() for title in row[1] if title]
    is_list = {*FACTS.columns} <= {*titles} or (sheet.origin.sheet and _lists_only_names(row[1]))
    return not (own.is_wide and is_list)


def fact_tables(sheets: list[Sheet], own: Header, tally: Tally) -> tuple[list[Table], list[Table]]:
    """The facts, and the names beside them. Sheets that lack the user's `own` titles may have the usual."""
    tables, names, rest = [], [], []
    for sheet in sheets:
        if has_own_header(sheet, own):
            tables.append(table_of(sheet, own))
            if own.is_wide:
                tables[-1], aliases = _split_off_aliases(tables[-1])
                names.append(aliases)
        elif row := sheet.row_of(FACTS):
            require_sure_titles(row, sheet.origin)
            table = table_of(sheet, FACTS)
            if _is_apoc(sheet):
                table = replace(table, frame=table.frame.remove(head=""))
                names += [_nodes_in(sheet)] if sheet.row_of(NAMES) else []
            tables.append(table)
        elif not sheet.row_of(NAMES):
            rest.append(sheet)
    pairs = [sheet for sheet in rest if _may_be_a_relation(sheet)]
    # With no known titles, only a workbook that has nothing wider is sure to be of this kind.
    is_sure = (
        len(pairs) > 1 and not tables and all(_width(sheet) <= 2 or sheet.row_of(PAIRS) for sheet in rest)
    )
    if titled := [sheet for sheet in pairs if is_sure or sheet.row_of(PAIRS)]:
        tables += _of_relation_sheets(titled, tally)
    if not tables:
        table = table_of(sheets_with(FACTS, sheets)[0], FACTS)
        return [table if isinstance(table.origin.source, str) else in_order(table)], names
    unread = [sheet.name for sheet in rest if sheet.origin not in {table.origin for table in tables}]
    tally.drop("sheets that hold no facts", len(unread), examples=unread)
    return tables, names


def _split_off_aliases(table: Table) -> tuple[Table, Table]:
    """A wide table without its column of aliases, and those as names."""
    titles = [title for title in table.frame["relation"].unique() if _is_for_aliases(title)]
    is_alias = pl.col("relation").is_in(titles)
    rows = table.frame.filter(is_alias, pl.col("tail") != "")
    names = rows.select("line", id="head", name="head", type=pl.lit(""), aliases="tail")
    rest = table.frame.with_columns(pl.when(~is_alias).then(pl.col("relation", "tail")).fill_null(""))
    return replace(table, frame=rest), plain_names(replace(table, frame=names))


def _nodes_in(sheet: Sheet) -> Table:
    """The names in an export by Neo4j's APOC, which has the nodes above the relationships."""
    table = table_of(sheet, NAMES)
    return plain_names(replace(table, frame=table.frame.remove(id="")))


def _is_apoc(sheet: Sheet) -> bool:
    return any({"_id", "_start", "_end"} <= {*map(str.lower, cells)} for _, cells in sheet.top)


def _lists_only_names(titles: list[str]) -> bool:
    return 0 < NAMES.n_columns_in(titles) == sum(map(bool, titles)) - len(NAMES.extras_in(titles))


def empty_columns(sheet: Sheet, own: Header) -> list[str]:
    """The titles in a wide sheet under which no cell has a tail."""
    _, titles = sheet.row_of(own) or (0, [])
    filled = {
        *table_of(sheet, own).frame.remove(tail="")["relation"],
        "",
        titles[own.places_in(titles)[0] or 0],
    }
    empty = (title for title in titles if title not in filled and not _is_for_aliases(title))
    return [title for title in empty if not re.match(ROW_NUMBERS, title)]


def _is_for_aliases(title: str) -> bool:
    return bool(NAMES.extras_in([title, "id", "name"]))


def _may_be_a_relation(sheet: Sheet) -> bool:
    is_named = bool(sheet.name) and not _UNNAMED_SHEET.fullmatch(sheet.name)
    return is_named and (bool(sheet.row_of(PAIRS)) or _width(sheet) == 2)


def _width(sheet: Sheet) -> int:
    return sheet.cells["column"].n_unique()


def _of_relation_sheets(sheets: list[Sheet], tally: Tally) -> list[Table]:
    """A sheet's name is its relation. Its first full row has titles, unless one of those cells recurs."""
    later = pl.concat(sheet.cells.filter(pl.col("line") > _first_pair(sheet)[0])["cell"] for sheet in sheets)
    tables = []
    for sheet in sheets:
        if sheet.row_of(PAIRS):
            table = table_of(sheet, PAIRS)
        else:
            line, cells = _first_pair(sheet)
            has_titles = not later.is_in(cells).any()
            examples = [f"{sheet.name}: {', '.join(cells)}"]
            tally.drop("first rows of sheets, taken for titles", has_titles, examples=examples)
            shifted = sheet.cells.with_columns(pl.col("column").rank("dense").cast(pl.Int64) - 1)
            body = replace(sheet, cells=shifted.filter(pl.col("line") >= line + has_titles))
            table = table_of(body, PAIRS)
        relation = pl.when(pl.col("tail") == "").then(pl.lit("")).otherwise(pl.lit(sheet.name.strip()))
        frame = table.frame.select("line", "head", relation.alias("relation"), "tail")
        tables.append(replace(table, frame=frame))
    return tables


def _first_pair(sheet: Sheet) -> tuple[int, list[str]]:
    rows = ((line, list(filter(None, cells))) for line, cells in sheet.top)
    return next((row for row in rows if len(row[1]) > 1), (0, []))
