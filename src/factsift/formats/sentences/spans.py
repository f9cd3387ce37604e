"""How a file of sentence records counts its spans, settled from the names, and which spans are wrong."""

from dataclasses import dataclass
from typing import Literal

import polars as pl

from factsift.core.tally import Tally
from factsift.formats.items import Origin

Unit = Literal["text", "token"]

SPAN_COLUMNS = ["h_start", "h_end", "t_start", "t_end"]
_SAMPLE = 2_000
_FEW_RECORDS, _FEW_SHARE = 3, 0.05


@dataclass(frozen=True)
class Convention:
    unit: Unit  # "text" counts characters
    inclusive: bool

    def __str__(self) -> str:
        unit = "characters" if self.unit == "text" else "tokens"
        return f"{unit} with the end {'included' if self.inclusive else 'excluded'}"


def settle_spans(
    table: pl.DataFrame, origin: Origin, tally: Tally, *, in_doubt: bool
) -> tuple[pl.DataFrame, Unit]:
    """The sound records, with half-open `SPAN_COLUMNS` and what they cover, `h_span` and `t_span`.

    Spans that are not `in_doubt` are half-open already, or missing where a name was not found.
    """
    units: list[Unit] = ["token", "text"] if table["text"].null_count() else ["text", "token"]
    convention = Convention(units[0], inclusive=False)
    if in_doubt:
        conventions = [Convention(unit, inclusive) for unit in units for inclusive in (False, True)]
        sample = table.gather_every(len(table) // _SAMPLE + 1)
        # On a tie the earlier one wins, so that a file with no names is read as OpenNRE reads it.
        convention = max(conventions, key=lambda convention: _fit(sample, convention))
    table = _read_as(table, convention, check_names=in_doubt)
    wrong = table.filter(pl.col("fault").is_not_null())
    if len(wrong) == len(table) or len(wrong) > max(_FEW_RECORDS, _FEW_SHARE * len(table)):
        raise origin.error(
            f"{wrong['fault'][0]}, and {len(wrong):,} of {len(table):,} records have a wrong span",
            f'Make each "pos" cover its "name", counting {convention} from 0'
            if in_doubt
            else "Correct or remove those records, so that both entities are in each sentence",
            wrong["line"][0],
        )
    if not in_doubt:
        unlike = (_differ(table, pl.col(f"{side}_name"), pl.col(f"{side}_span")) for side in "ht")
        if n_unlike := len(table.filter(pl.col("fault").is_null(), pl.any_horizontal(unlike))):
            tally.count("records in which a name is only the stem of a word", n_unlike)
    for (fault,), group in wrong.group_by("fault", maintain_order=True):
        tally.drop(fault, len(group), examples=[origin.place(line) for line in group["line"][:3]])
    return (table.filter(pl.col("fault").is_null()) if len(wrong) else table), convention.unit


def _fit(sample: pl.DataFrame, convention: Convention) -> int:
    """The number of records whose names bear the convention out."""
    named = pl.any_horizontal(pl.col("h_name", "t_name") != "")
    return len(_read_as(sample, convention, check_names=True).filter(named, pl.col("fault").is_null()))


def _read_as(table: pl.DataFrame, convention: Convention, *, check_names: bool) -> pl.DataFrame:
    text, token = pl.col("text"), pl.col("token")
    if convention.unit == "text" and table["text"].null_count():
        table = table.with_columns(text.fill_null(token.list.join(" ")))
    elif convention.unit == "token" and table["token"].null_count():
        table = table.with_columns(token.fill_null(text.str.extract_all(r"\S+")).alias("token"))
    size = text.str.len_chars() if convention.unit == "text" else token.list.len()
    faults = []
    for side in "ht":
        start, end = pl.col(f"{side}_start"), pl.col(f"{side}_end")
        table = table.with_columns(end + int(convention.inclusive))
        inside = (start >= 0) & (end <= size) & (start <= size)
        cut = start.clip(0, size), (end - start).clip(0, size)
        covered = text.str.slice(*cut) if convention.unit == "text" else token.list.slice(*cut).list.join(" ")
        table = table.with_columns(covered.alias(f"{side}_span"))
        covered, name = pl.col(f"{side}_span"), pl.col(f"{side}_name")
        faults.append(
            pl.when(start.is_null())
            .then(pl.lit("a name is not in its sentence"))
            .when(~inside)
            .then(pl.lit("a span is outside the text"))
            .when((start >= end) | (covered.str.strip_chars() == ""))
            .then(pl.lit("a span is reversed or empty"))
            .when((name != "") & _differ(table, name, covered) if check_names else pl.lit(False))
            .then(pl.lit("a span is unlike its name"))
        )
    return table.with_columns(fault=pl.coalesce(faults))


def _differ(table: pl.DataFrame, name: pl.Expr, covered: pl.Expr) -> pl.Expr:
    """Names are often lower-cased or spaced otherwise, or have lost their accents."""
    if not table.select((name != covered).any()).item():
        return pl.lit(False)
    letters = [
        text.str.normalize("NFKD").str.to_lowercase().str.replace_all(r"[^\p{L}\p{N}]", "")
        for text in (name, covered)
    ]
    return letters[0] != letters[1]
