"""The options of the commands that read raw text. They are those of `bags.sources.TextOptions`."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Parameter

from factsift.cli.options import Encoding

Corpus = Annotated[
    list[Path], Parameter(help="Files or folders of plain text or JSON lines, gzipped or not.")
]
Facts = Annotated[Path | None, Parameter(help="The known facts: a table of head, relation, tail.")]
Names = Annotated[
    Path | None, Parameter(help="A table of id, name and maybe type. Without it, ids are names.")
]


@Parameter(name="*", group="Reading")
@dataclass(frozen=True, kw_only=True)
class Text:
    encoding: Encoding = "utf-8"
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
