"""Reading a table of verdicts, and finding the facts that they are about."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import polars as pl

from factsift.core.errors import InputError
from factsift.formats.items import Origin
from factsift.formats.tables.header import Header
from factsift.formats.tables.reading import Table, read_table
from factsift.formats.writing import unescape_formula, write_facts, write_table
from factsift.kb.headers import FACTS
from factsift.kb.verdict_column import VERDICT_COLUMN, VERDICT_SPELLINGS
from factsift.reviewing.keys import codes_in, entity_code, key_of, keys_of, relation_code


class _VerdictHeader(Header):
    def n_columns_in(self, cells: list[str]) -> int:
        """A header may have the key in place of the ids, so it needs only the verdict, the last column."""
        places = self.places_in(cells)
        return 0 if places[-1] is None else len(places) - places.count(None)


VERDICTS = _VerdictHeader(
    "the verdicts",
    {"key": [], **FACTS.columns, **VERDICT_COLUMN},
    required=[*FACTS.required, "verdict"],
)
HOW_TO_JUDGE = "Fill in yes, no or unsure, or judge the facts with `factsift review`"
_KEY = re.compile("k[a-z2-7]{24}")

Triple = tuple[str, str, str]


@dataclass(frozen=True)
class Verdict:
    key: str
    fact: Triple  # as the row has it
    verdict: str  # yes, no or unsure
    origin: Origin
    line: int
    has_key: bool = True  # whether the row gave it

    def error(self, problem: str, fix: str) -> InputError:
        shown = ", ".join(" ".join(cell.split()) for cell in self.fact) if any(self.fact) else self.key
        return self.origin.error(f"the fact ({shown}) {problem}", fix, self.line)


class KeyIndex:
    """The entities and relations of a run, by their codes."""

    def __init__(self, ids: Iterable[str], relations: Iterable[str]) -> None:
        entities = {entity_code(id_): id_ for id_ in ids}
        self._names = entities, {relation_code(name): name for name in relations}, entities

    def find(self, verdict: Verdict) -> Verdict | None:
        """The verdict with its fact as the run spells it. None if the run lacks a part of that."""
        codes, fact = codes_in(verdict.key), []
        written = codes_in(key_of(*verdict.fact))
        for names, code, cell, cell_code in zip(self._names, codes, verdict.fact, written, strict=True):
            if code not in names:
                return None
            # A spreadsheet makes numbers and dates of ids. Only a person makes another name of one.
            is_other = cell_code != code and cell_code in names and cell.lower() != names[code].lower()
            if is_other and cell[:1].isalpha():
                raise verdict.error(
                    f"has the key of one with {names[code]!r} in place of {cell!r}",
                    "To judge the fact as it is now written, empty its key",
                )
            fact.append(names[code])
        return replace(verdict, fact=(fact[0], fact[1], fact[2]))


def read_verdicts(source: Any, encoding: str = "utf-8", *, may_be_empty: bool = False) -> list[Verdict]:
    """One verdict for each fact that has any. `source` is a path, a list or a data frame."""
    table = _read(source, encoding)
    verdicts: dict[str, Verdict] = {}
    has_keys = table.has_header or any(cells[-1] or _KEY.fullmatch(cells[0]) for _, cells in table.rows)
    for line, row in table.rows:
        cells = row if has_keys else ["", *row[:-1]]
        if not cells[-1]:
            continue
        verdict = _parse(cells, table.origin, line)
        earlier = verdicts.setdefault(verdict.key, verdict)
        if earlier.verdict != verdict.verdict:
            raise verdict.error(
                f"has the verdict {verdict.verdict} here, and {earlier.verdict} at "
                + table.origin.place(earlier.line),
                "Keep one of the two",
            )
    if not verdicts and not may_be_empty:
        raise table.origin.error("no row has a verdict", HOW_TO_JUDGE)
    return list(verdicts.values())


def _read(source: Any, encoding: str) -> Table:
    """The review file starts out as UTF-8, whatever the `encoding` of a run's other input."""
    try:
        return read_table(source, VERDICTS, "utf-8", may_be_empty=True)
    except InputError:
        if encoding == "utf-8":
            raise
        return read_table(source, VERDICTS, encoding, may_be_empty=True)


def _parse(cells: list[str], origin: Origin, line: int) -> Verdict:
    key, head, relation, tail, word = map(unescape_formula, cells)
    if word.lower() not in VERDICT_SPELLINGS:
        raise origin.error(f"the verdict is {word[:40]!r}", "Write yes, no or unsure", line)
    if key and not _KEY.fullmatch(key.lower()):
        raise origin.error(
            f"{key[:40]!r} is the key of no fact", "Restore it, or empty it to find the fact by its ids", line
        )
    if not key and not (head and relation and tail):
        raise origin.error("the verdict names no fact", "Give its key, or its head, relation and tail", line)
    fact = head, relation, tail
    verdict = VERDICT_SPELLINGS[word.lower()]
    return Verdict(key.lower() or key_of(*fact), fact, verdict, origin, line, has_key=bool(key))


_FACT = "head", "relation", "tail"


def write_sheet(facts: pl.DataFrame, drawn: Sequence[int], path: Path) -> None:
    """The drawn facts, without their scores or ranks, which would sway the verdicts."""
    rows = facts[list(drawn)] if drawn else facts.clear()
    blank = pl.lit(None, pl.String).alias("verdict")
    write_facts(rows.select(keys_of(rows), *_FACT, blank, "head_name", "tail_name", "evidence"), path)


def write_doubts(doubts: pl.DataFrame, path: Path) -> None:
    write_facts(doubts.with_columns(keys_of(doubts)), path)


def write_verdicts(verdicts: Iterable[Verdict], path: Path) -> None:
    rows = [(verdict.key, *verdict.fact, verdict.verdict) for verdict in verdicts]
    write_table(pl.DataFrame(rows, dict.fromkeys(VERDICTS.columns, pl.String), orient="row"), path)
