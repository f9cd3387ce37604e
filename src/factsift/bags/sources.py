"""Whatever a user gives as text and known facts, to a dataset."""

from typing import Any, TypedDict, Unpack

from factsift.bags.align import align_corpus
from factsift.kb.knowledge_base import read_knowledge_base
from factsift.records import Dataset, Entities, Tally


class TextOptions(TypedDict, total=False):
    """How to read a corpus and a knowledge base."""

    encoding: str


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
    tally, encoding = Tally(), options.get("encoding", "utf-8")
    base = read_knowledge_base(kb, entities, known=known, encoding=encoding, tally=tally)
    return align_corpus(corpus, base, tally, threads=threads, **options)
