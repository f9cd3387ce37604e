"""How verdicts are spelt, and which rows of a table that has them are facts."""

from dataclasses import replace

import polars as pl

from factsift.core.tally import Tally
from factsift.formats.tables.reading import Table

VERDICT_COLUMN = {"verdict": ["verdicts", "judgement", "judgment", "answer"]}
VERDICT_SPELLINGS = {
    spelling: verdict
    for verdict, others in {"yes": "y true 1", "no": "n false 0", "unsure": "u ?"}.items()
    for spelling in (verdict, *others.split())
}

_REASONS = {
    "no": "facts whose verdict is no",
    "unsure": "facts whose verdict is unsure",
    "": "facts with no verdict",
}
_RENAME = "If the column holds no verdicts, give it another title"


def split_by_verdict(table: Table, tally: Tally, *, is_alone: bool) -> tuple[Table, list[str]]:
    """The rows with a yes, and the entities of the others. With no verdict column, all rows are facts.

    A table that `is_alone`, with no other source beside it, must have a yes.
    """
    if "verdict" not in table.frame.columns:
        return table, []
    accepted, entities = [], list[str]()
    for line, head, relation, tail, word in table.frame[
        "line", "head", "relation", "tail", "verdict"
    ].iter_rows():
        verdict = VERDICT_SPELLINGS.get(word.lower()) if word else ""
        if verdict is None:
            problem = f"the verdict is {word[:40]!r}"
            raise table.origin.error(problem, f"Write yes, no or unsure. {_RENAME}", line)
        accepted.append(verdict == "yes")
        if verdict == "yes":
            continue
        entities += filter(None, (head, tail))
        if verdict or relation or tail:  # a head on its own only lists an entity
            tally.drop(_REASONS[verdict], examples=[table.origin.place(line)])
    if is_alone and accepted and not any(accepted):
        problem = "no row has the verdict yes, so the table has no known fact"
        raise table.origin.error(problem, f"Write yes beside the facts that hold. {_RENAME}")
    return replace(
        table, frame=table.frame.drop("verdict").filter(pl.Series(accepted, dtype=pl.Boolean))
    ), entities
