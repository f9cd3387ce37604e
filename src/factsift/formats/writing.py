"""Tables to files, in the format that the file's name asks for."""

import re
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import polars as pl

from factsift.core.errors import OutputError
from factsift.core.output.staging import output_file
from factsift.formats.files import open_output
from factsift.formats.folders import suffix_of
from factsift.formats.passages import as_passages
from factsift.formats.rdf import RDF_SUFFIXES, load_pyoxigraph, write_triples

# These hold every cell exactly. Any other name gets CSV, which is made safe for a spreadsheet.
_EXACT: dict[str, Callable[..., object]] = {
    ".jsonl": pl.DataFrame.write_ndjson,
    ".ndjson": pl.DataFrame.write_ndjson,
    ".json": pl.DataFrame.write_json,
    ".parquet": pl.DataFrame.write_parquet,
}
_UNWRITTEN = (".xlsx", ".xls", ".ods", ".zip", ".xml", ".rdf", ".owl", ".jsonld", ".arrow", ".feather")
FORMULA_ESCAPE = r"^'('*\s*[=+\-@])"
_USE_A_TABLE = "Use .csv, .tsv, .jsonl or .parquet"


def output_table(target: str | Path | None, *inputs: Any) -> AbstractContextManager[Path | None]:
    """`output_file`, refusing at once a name that CSV would be a lie under."""
    suffix = "" if target is None else suffix_of(Path(str(target)))
    if suffix in _UNWRITTEN:
        raise OutputError(f"{target}: factsift cannot write this format. {_USE_A_TABLE}, or .nt for facts.")
    if suffix in RDF_SUFFIXES:
        load_pyoxigraph()
    return output_file(target, *inputs)


def is_exact(path: Path) -> bool:
    return suffix_of(path) in _EXACT


def write_table(table: pl.DataFrame, path: Path) -> None:
    suffix = suffix_of(path)
    if suffix in RDF_SUFFIXES:
        raise OutputError(f"{path.name}: only facts can be written as N-Triples. {_USE_A_TABLE}.")
    with open_output(path) as file:
        if suffix in _EXACT:
            _EXACT[suffix](table, file)
        else:
            safe_for_spreadsheets(table).write_csv(file, separator="\t" if suffix == ".tsv" else ",")


def safe_for_spreadsheets(table: pl.DataFrame) -> pl.DataFrame:
    texts = (_formula_escaped(name) for name, kind in table.schema.items() if kind == pl.String)
    return table.with_columns(texts)


def write_facts(facts: pl.DataFrame, path: Path, value_types: Mapping[str, str] | None = None) -> None:
    """A CSV file has room for only the best sentence of each fact, and N-Triples for none.

    N-Triples has literals as the tails of the relations in `value_types`.
    """
    if suffix_of(path) in RDF_SUFFIXES:
        types = value_types or {}
        triples = (
            (fact["head"], fact["relation"], fact["tail_name" if type_ else "tail"], type_)
            for fact in facts.select(pl.col("^(head|relation|tail|tail_name)$")).iter_rows(named=True)
            for type_ in [types.get(fact["relation"])]
        )
        with open_output(path) as file:
            write_triples(triples, file)
        return
    write_table(facts if is_exact(path) else with_best_sentence(facts), path)


def with_best_sentence(facts: pl.DataFrame) -> pl.DataFrame:
    best = pl.col("evidence").list.first().struct
    # A table with a NUL character, which text from a PDF can have, would not be read back.
    one_line = best["text"].str.replace_all(r"\s*[\r\n\x00][\s\x00]*", " ")
    return as_passages(facts).with_columns(evidence=one_line, document=best["document"])


def is_from_rdf(relations: list[str]) -> bool:
    """Whether the relations, NA first, are a graph's own IRIs, so that its owner will want N-Triples."""
    return find_spec("pyoxigraph") is not None and all(
        name.startswith(("http://", "https://", "urn:")) for name in relations[1:]
    )


def unescape_formula(cell: str) -> str:
    """A cell of one of our own tables, without the apostrophe that kept it from running."""
    return re.sub(FORMULA_ESCAPE, r"\1", cell)


def _formula_escaped(name: str) -> pl.Expr:
    """An apostrophe before a cell that a spreadsheet would run as a formula. A plain number is none.

    A cell that looks escaped already gets one too, so that it is read back as it was.
    """
    cell = pl.col(name)
    runs = cell.str.contains(r"^('*\s*[=+\-@]|[\t\r])") & ~cell.str.contains(r"^[+-][0-9]+(\.[0-9]+)?$")
    return pl.when(runs).then("'" + cell).otherwise(cell).alias(name)
