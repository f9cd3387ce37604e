"""The options of the commands that read raw text. They are those of `bags.sources.TextOptions`."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Parameter

from factsift.cli.options import Encoding

Corpus = Annotated[
    list[Path],
    Parameter(
        help="Files or folders: text, Markdown, HTML, JSON lines, CSV, Parquet, "
        "WikiExtractor, PubTator or DocRED, compressed or not."
    ),
]
Facts = Annotated[
    Path | None,
    Parameter(
        help="The known facts: a table of head, relation, tail, or N-Triples or Turtle. "
        "PubTator and DocRED corpora need none."
    ),
]
Names = Annotated[
    Path | None, Parameter(help="A table of id, name and maybe type. Without it, ids are names.")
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
    relations: Annotated[
        list[str] | None, Parameter(help="The relations to learn, with commas between. Default: all.")
    ] = None
    names: Annotated[
        Literal["listed", "proposed"] | None,
        Parameter(
            help="Find only the listed names, or propose others too. Default: proposed unless --entities "
            "is given, or the model was trained on listed names only."
        ),
    ] = None
    tagger: Annotated[
        str | None, Parameter(help="A spaCy pipeline or Hugging Face token classifier that finds names.")
    ] = None


TEXT = Text()
