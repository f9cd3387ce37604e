"""Fill the templates. Every value is escaped, so a user's text stays text."""

from collections.abc import Sequence
from importlib import resources
from typing import Any

import jinja2


def render(template: str, **values: Any) -> str:
    return _environment.get_template(template).render(values)


def source_of(*names: str) -> str:
    """Files of the templates' folder as they are, one after another."""
    folder = resources.files("factsift.report") / "templates"
    return "\n".join(folder.joinpath(name).read_text("utf-8") for name in names)


def role_at(position: int, head: Sequence[int], tail: Sequence[int]) -> str:
    """The CSS class of a position, given the half-open spans of the two names. The head wins an overlap."""
    if head[0] <= position < head[1]:
        return "head"
    return "tail" if tail[0] <= position < tail[1] else ""


def _figure(value: float | None, digits: int = 3) -> str:
    return "–" if value is None else f"{value:z.{digits}f}"


_environment = jinja2.Environment(
    loader=jinja2.PackageLoader("factsift.report"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_environment.filters.update(figure=_figure, thousands="{:,}".format, percent="{:.0%}".format)
