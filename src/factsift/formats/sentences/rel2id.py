"""rel2id.json and relation2id.txt, which name the relations of records whose labels are numbers."""

import json
import re
from pathlib import Path

import polars as pl

from factsift.core.errors import InputError
from factsift.core.paths import as_path
from factsift.formats.items import as_offset
from factsift.formats.lines import read_lines
from factsift.formats.sentences.source import Source, text_of

_USUAL_NAME = re.compile(r".*rel(ation)?2id\.(json|txt)", re.IGNORECASE)
_LAYOUT = 'Give one JSON object such as {"NA": 0, "born_in": 1}, or a name and its number on each line'


def name_labels(
    table: pl.DataFrame, source: Source, rel2id: str | Path | None, na: str | None
) -> pl.DataFrame:
    """The table with names for labels that are all numbers. Other labels need no map, and stay as they are.

    Without `rel2id` or `na`, the map is the one that lies beside the records.
    """
    label = pl.col("labels")
    names = None if rel2id is None else read_rel2id(as_path(rel2id), source.encoding)
    used = table.select("line", label).explode("labels").drop_nulls().unique("labels", maintain_order=True)
    if used.is_empty() or not used["labels"].str.contains(r"^\d+$").all() or (na and names is None):
        return table
    if names is None:
        rel2id = _beside(source)
        names = read_rel2id(rel2id, source.encoding)
    if len(unknown := used.filter(~label.is_in(list(names)))):
        line, number = unknown.row(0)
        fix = "Give the map that these records were made with, as --rel2id"
        raise source.origin.error(f"{rel2id} has no relation with the number {number}", fix, line)
    return table.with_columns(label.list.eval(pl.element().replace(names)))


def read_rel2id(path: Path, encoding: str) -> dict[str, str]:
    """The name of each number."""
    lines = list(read_lines(path, encoding))
    entries: list[tuple[int | None, object, object]]
    if (text := "".join(lines)).lstrip().startswith("{"):
        try:
            entries = [(None, name, number) for name, number in json.loads(text).items()]
        except (ValueError, RecursionError) as error:
            line = getattr(error, "lineno", None)
            raise InputError("this is not valid JSON", _LAYOUT, source=path, line=line) from error
    else:
        rows = [(line, row.strip().rsplit(None, 1)) for line, row in enumerate(lines, 1) if row.strip()]
        has_count = bool(rows) and len(rows[0][1]) == 1 and rows[0][1][0].isdecimal()
        entries = [(line, fields[0], fields[1] if fields[1:] else None) for line, fields in rows[has_count:]]
    names: dict[str, str] = {}
    for line, name, value in entries:
        if (number := as_offset(value)) is None or str(number) in names:
            problem = f"the relation {text_of(name)[:40]!r} has no number of its own"
            raise InputError(problem, _LAYOUT, source=path, line=line)
        names[str(number)] = text_of(name)
    if not names:
        raise InputError("there are no relations: it is empty", _LAYOUT, source=path)
    return names


def _beside(source: Source) -> Path:
    found = (
        [path for path in source.path.parent.glob("*") if _USUAL_NAME.fullmatch(path.name)]
        if source.path
        else []
    )
    if len(found) != 1:
        raise source.origin.error(
            "the relations are numbers, so it is unclear which one means no relation",
            "Give their names with --rel2id FILE, or keep the numbers and say which it is with --na",
        )
    return found[0]
