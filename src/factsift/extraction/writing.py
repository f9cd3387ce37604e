"""Tables to files. JSON lines are exact; CSV is made safe for a spreadsheet."""

from pathlib import Path

import polars as pl


def write_table(table: pl.DataFrame, path: Path) -> None:
    """JSON lines if the name ends in `.jsonl`, and otherwise CSV."""
    if _is_json_lines(path):
        table.write_ndjson(path)
    else:
        table.with_columns(
            _harmless(name) for name, kind in table.schema.items() if kind == pl.String
        ).write_csv(path)


def write_facts(facts: pl.DataFrame, path: Path) -> None:
    """A CSV file has room for only the best sentence of each fact."""
    if not _is_json_lines(path):
        best = pl.col("evidence").list.first().struct
        facts = facts.with_columns(
            evidence=best["text"].str.replace_all(r"\s*[\r\n]\s*", " "), document=best["document"]
        )
    write_table(facts, path)


def _is_json_lines(path: Path) -> bool:
    return path.suffix.lower() in (".jsonl", ".ndjson")


def _harmless(name: str) -> pl.Expr:
    """An apostrophe before a cell that a spreadsheet would run as a formula. A plain number is none."""
    cell = pl.col(name)
    runs = cell.str.contains(r"^(\s*[=+\-@]|[\t\r])") & ~cell.str.contains(r"^[+-][0-9]+(\.[0-9]+)?$")
    return pl.when(runs).then("'" + cell).otherwise(cell).alias(name)
