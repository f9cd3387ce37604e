"""What every result that lists facts has."""

from dataclasses import dataclass, field

import polars as pl

from factsift.core.tally import Tally
from factsift.formats.writing import with_best_sentence
from factsift.reviewing.report.rendering import facts_html


@dataclass(frozen=True)
class FactList:
    """`facts` has the new facts, best first, each with a list of `evidence`, as in `facts.jsonl`."""

    facts: pl.DataFrame

    @property
    def table(self) -> pl.DataFrame:
        """The same with only the best sentence of each fact, as in `facts.csv`."""
        return with_best_sentence(self.facts)

    def _repr_html_(self) -> str:
        return facts_html(self.facts)


@dataclass(frozen=True)
class Extraction(FactList):
    """`advice` says where the list ends and why. `tally` counts what was read."""

    advice: list[str]
    tally: Tally = field(repr=False)
