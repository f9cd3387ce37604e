"""Options that several commands share. Their names are those of the Python verbs' arguments."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Parameter

from factsift.core.paths import as_path

# Paths are strings here, since a `Path` would spoil an address such as s3://bucket/corpus.
Data = Annotated[str, Parameter(help="A dataset folder, or a file of labelled sentences.")]
ModelFolder = Annotated[str, Parameter(help="A model folder.")]
OutFolder = Annotated[str, Parameter(help="The folder to write.")]
Dev = Annotated[
    str | None, Parameter(help="Data for choosing the epoch and threshold. Default: a tenth of the pairs.")
]
System = Annotated[
    str | None,
    Parameter(
        help="sift (the default), sift-deep, ENCODER+METHOD such as pcnn+att, mintz, multir or mimlre."
    ),
]
Encoding = Annotated[str, Parameter(help="The encoding of the input files.")]
Threads = Annotated[int | None, Parameter(help="Default: the cores of this machine, up to 8.")]
Scheduler = Annotated[
    str | None,
    Parameter(
        group="Computing", help="A Dask cluster to work on, as tcp://HOST:8786. Default: the local cores."
    ),
]
Format = Annotated[
    str | None,
    Parameter(
        help="The layout: opennre, opennre-array, nre, gids, reside, tacred, semeval, kbp37, cotype, "
        "deepke, docred or pubtator. Default: the one that the content shows."
    ),
]
NoRelation = Annotated[
    str | None, Parameter(help="The label that means no relation, if it is not a usual one.")
]
LabelNames = Annotated[
    Path | None,
    Parameter(help="Names for labels that are numbers. Default: such a file beside the data."),
]
Json = Annotated[bool, Parameter(name="--json", help="Print JSON.")]
Level = Annotated[
    Literal["pair", "sentence"], Parameter(help="Judge each pair, or each sentence on its own.")
]
Sentences = Annotated[
    Literal["one", "two", "all"] | None,
    Parameter(help="Keep the pairs with two sentences or more, and of each use one, two or all."),
]


@Parameter(name="*", group="Listing")
@dataclass(frozen=True, kw_only=True)
class Listing:
    top: Annotated[int | None, Parameter(help="List the best N. Default: those that the text states.")] = None
    mirrors: Annotated[
        bool, Parameter(help="Also list facts read backwards, in a symmetric or inverse relation.")
    ] = False


@Parameter(name="*", group="Checking")
@dataclass(frozen=True, kw_only=True)
class Checking:
    schema: Annotated[
        str | None,
        Parameter(help="A table of relation and wording, and maybe head_type and tail_type."),
    ] = None
    checker: Annotated[
        str | None,
        Parameter(
            help="An entailment model's name or folder, the address of an OpenAI-compatible server, or none. "
            "Default: a model for the text's language, which runs on this machine."
        ),
    ] = None


@Parameter(name="*", group="Training")
@dataclass(frozen=True, kw_only=True)
class Training:
    config: Annotated[
        str | None, Parameter(help="A TOML or JSON file of settings, or a shipped one's name.")
    ] = None
    vectors: Annotated[
        str | None, Parameter(help="A GloVe, word2vec or fastText file, or 'corpus' to learn some.")
    ] = None
    seed: Annotated[int, Parameter(help="The same seed, input and threads give the same output.")] = 0
    epochs: Annotated[
        int | None, Parameter(help="Run exactly this many. Default: by the size of the data.")
    ] = None


@Parameter(name="*", group="Reading")
@dataclass(frozen=True, kw_only=True)
class Records:
    format: Format = None
    na: NoRelation = None
    rel2id: LabelNames = None
    encoding: Encoding = "utf-8"


@Parameter(name="*", group="Computing")
@dataclass(frozen=True, kw_only=True)
class Computing:
    threads: Threads = None
    device: Annotated[str, Parameter(help="cpu, cuda or cuda:N.")] = "cpu"

    def __post_init__(self) -> None:
        if self.threads and self.threads > 0:
            # polars reads this once, on import, which no command has caused yet.
            os.environ["POLARS_MAX_THREADS"] = str(self.threads)


LISTING, CHECKING, TRAINING, RECORDS, COMPUTING = Listing(), Checking(), Training(), Records(), Computing()


Corpus = Annotated[
    list[str],
    Parameter(
        help="Files or folders: text, PDF, Word, Markdown, HTML, JSON lines, CSV, Parquet, "
        "WikiExtractor, PubTator or DocRED, compressed or not."
    ),
]
Facts = Annotated[
    list[str] | None,
    Parameter(
        help="The known facts: a table of head, relation, tail, RDF or PubTator. It may be repeated. "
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
