"""What every result that lists facts has."""

from dataclasses import dataclass, field

import polars as pl

from factsift.extraction.ranking import Selection
from factsift.extraction.writing import with_best_sentence
from factsift.records import Dataset
from factsift.report.notebook import facts_html
from factsift.tally import Tally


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


def advice_on(dataset: Dataset, n_facts: int, threshold: float, selection: Selection) -> list[str]:
    if not len(dataset.pairs):
        return [
            "No sentence names two known entities. List more with --entities, "
            "or look for unlisted ones with --names proposed."
        ]
    if selection.top:
        return []
    ending = "The list ends at the score" if n_facts else "No new fact reaches the score"
    return [f"{ending} {threshold:.2f}, which is best on dev. True facts lie below it too: --top N lists N."]
