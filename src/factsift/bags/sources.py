"""Whatever a user gives as text and known facts, to a dataset."""

from typing import Any, Literal, TypedDict, Unpack

from factsift.bags.align import align_corpus
from factsift.errors import unknown_name
from factsift.kb.knowledge_base import read_knowledge_base
from factsift.records import Dataset, Entities, Tally


class TextOptions(TypedDict, total=False):
    """How to read a corpus and a knowledge base."""

    encoding: str
    names: Literal["listed", "proposed"] | None  # whether to look for names that no table lists, too
    tagger: str | None  # a spaCy pipeline or a Hugging Face token classifier


def align_sources(
    corpus: Any,
    kb: Any,
    entities: Any,
    *,
    known: Entities | None = None,
    threads: int = 1,
    **options: Unpack[TextOptions],
) -> Dataset:
    """`known` are the entities that a model remembers."""
    for option in options:
        if option not in TextOptions.__annotations__:
            raise unknown_name("option", option, TextOptions.__annotations__)
    propose = _proposes(options.get("names"), entities, known)
    tally, encoding = Tally(), options.get("encoding", "utf-8")
    base = read_knowledge_base(kb, entities, known=known, encoding=encoding, tally=tally)
    return align_corpus(
        corpus, base, tally, threads=threads, tagger=options.get("tagger"), propose=propose, encoding=encoding
    )


def _proposes(names: str | None, entities: Any, known: Entities | None) -> bool:
    if names is None:
        return entities is None and (known is None or bool(known.proposed))
    if names not in ("listed", "proposed"):
        raise unknown_name("choice of names", names, ["listed", "proposed"])
    return names == "proposed"
