"""Fill the templates. Every value is escaped, so a user's text stays text."""

from collections.abc import Sequence
from importlib import resources
from itertools import pairwise
from typing import Any

import jinja2
lazy import polars as pl

from factsift.formats.passages import as_passages


def render(template: str, **values: Any) -> str:
    return _environment.get_template(template).render(values)


def source_of(*names: str) -> str:
    """Files of the templates' folder as they are, one after another."""
    folder = resources.files("factsift.reviewing.report") / "templates"
    return "\n".join(folder.joinpath(name).read_text("utf-8") for name in names)


def role_at(position: int, head: Sequence[int], tail: Sequence[int]) -> str:
    """The CSS class of a position, given the half-open spans of the two names. The head wins an overlap."""
    if head[0] <= position < head[1]:
        return "head"
    return "tail" if tail[0] <= position < tail[1] else ""


def _figure(value: float | None, digits: int = 3) -> str:
    return "–" if value is None else f"{value:z.{digits}f}"


_environment = jinja2.Environment(
    loader=jinja2.PackageLoader("factsift.reviewing.report"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_environment.filters.update(figure=_figure, thousands="{:,}".format, percent="{:.0%}".format)


SHOWN_FACTS = 20


def facts_html(facts: pl.DataFrame) -> str:
    """The first facts as an HTML table, each with its best sentence and the two names marked in it."""
    shown = as_passages(facts.head(SHOWN_FACTS)).to_dicts()
    figures = [name for name in ("score", "stated", "probability") if name in facts.columns]
    return render("notebook.html", facts=shown, n_facts=len(facts), figures=figures, pieces=_pieces)


def _pieces(evidence: dict[str, Any]) -> list[tuple[str, str]]:
    """The sentence, cut where a name starts or ends, as (text, role)."""
    text = evidence["text"]
    head = evidence["head_start"], evidence["head_end"]
    tail = evidence["tail_start"], evidence["tail_end"]
    edges = sorted({0, *head, *tail, len(text)})
    return [(text[start:end], role_at(start, head, tail)) for start, end in pairwise(edges)]
