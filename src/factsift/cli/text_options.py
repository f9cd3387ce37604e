"""The options of the commands that read raw text. They are those of `bags.sources.TextOptions`."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Parameter

from factsift.cli.options import Encoding
from factsift.paths import as_path

Corpus = Annotated[
    list[str],
    Parameter(
        help="Files or folders: text, Markdown, HTML, JSON lines, CSV, Parquet, "
        "WikiExtractor, PubTator or DocRED, compressed or not."
    ),
]
Facts = Annotated[
    str | None,
    Parameter(
        help="The known facts: a table of head, relation, tail, or N-Triples or Turtle. "
        "PubTator and DocRED corpora need none."
    ),
]
Names = Annotated[
    str | None, Parameter(help="A table of id, name and maybe type. Without it, ids are names.")
]


@Parameter(name="*", group="Reading")
@dataclass(frozen=True, kw_only=True)
class Text:
    encoding: Encoding = "utf-8"
    table_encoding: Annotated[
        str | None, Parameter(help="The encoding of the facts and names, if it is not the corpus's.")
    ] = None
    text_column: Annotated[
        str | None, Parameter(help="The column or key that holds a document's text. Default: text.")
    ] = None
    fact_columns: Annotated[
        str | None, Parameter(help="The titles of the facts' columns, if unusual: HEAD,RELATION,TAIL.")
    ] = None
    head_column: Annotated[
        str | None, Parameter(help="The column of heads, in a table where each other column is a relation.")
    ] = None
    relations: Annotated[
        list[str] | None, Parameter(help="The relations to learn, with commas between. Default: all.")
    ] = None
    names: Annotated[
        Literal["listed", "proposed"] | None,
        Parameter(
            help="Find only the listed names, or propose others too. Default: listed. Without --entities, "
            "`run` proposes, and so does `extract` with a model that was trained so."
        ),
    ] = None
    tagger: Annotated[
        str | None, Parameter(help="A spaCy pipeline or Hugging Face token classifier that finds names.")
    ] = None


TEXT = Text()


def paths(corpus: list[str]) -> list[Path]:
    """As strings, a mistyped one would be taken for a text."""
    return list(map(as_path, corpus))
