"""Whatever a user gives as text and known facts, to a dataset."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal, TypedDict, Unpack

import numpy as np

from factsift.core.arrays import distinct_rows
from factsift.core.errors import InputError, SettingsError, require_known, unknown_name
from factsift.core.paths import without_folder
from factsift.core.records import Dataset, Entities, Relation
from factsift.core.tally import Tally
from factsift.core.work.job import Job
from factsift.dataset.align import align_corpus
from factsift.formats.corpora.shards import Reading
from factsift.formats.corpora.sources import may_give_mentions, read_carried_facts
from factsift.kb.headers import header_of_facts
from factsift.kb.knowledge_base import read_knowledge_base
from factsift.kb.values import agreeing_facts
from factsift.mentions.lexicon import Lexicon


class TextOptions(TypedDict, total=False):
    """How to read a corpus and a knowledge base."""

    encoding: str
    table_encoding: str | None  # that of the facts and names, if it is not the corpus's
    text_column: str | None
    fact_columns: str | Sequence[str] | None  # the titles of the head's, the relation's and the tail's column
    head_column: str | None  # for a table of facts in which each other column is a relation
    relations: str | Sequence[str] | None  # those to learn
    names: Literal["listed", "proposed"] | None  # whether to look for names that no table lists, too
    tagger: str | None  # a spaCy pipeline or a Hugging Face token classifier


@dataclass
class ModelEntities:
    """A model's entities."""

    entities: Entities

    @cached_property
    def on_their_own(self) -> tuple[Lexicon, Tally]:
        """Kept, since indexing the names takes far longer than reading a short text."""
        return Lexicon(read_knowledge_base(None, known=self.entities, tally=(tally := Tally()))), tally


def align_sources(
    corpus: Any,
    kb: Any,
    entities: Any,
    job: Job | None = None,
    *,
    known: ModelEntities | None = None,
    schema: Sequence[Relation] = (),
    with_windows: bool = False,
    with_agreeing: bool = True,
    **options: Unpack[TextOptions],
) -> Dataset:
    require_known(options, TextOptions)
    propose = _proposes(options.get("names"), entities, known)
    tally, encoding = Tally(), options.get("encoding", "utf-8")
    relations, table_encoding = options.get("relations"), options.get("table_encoding") or encoding
    if known is not None and relations is not None:
        raise SettingsError("--relations picks the relations to learn, and a model has learnt its own.")
    if kb is None and (options.get("fact_columns") or options.get("head_column")):
        raise SettingsError("--fact-columns and --head-column are for the tables of --kb, and none is given.")
    if known is None and kb is None:
        kb = _own_facts(corpus, encoding, may_have_none=bool(schema))
    if known is not None and kb is None and entities is None:
        lexicon, counted = known.on_their_own
        tally.add(counted)
    else:
        listed = known.entities if known else None
        header = header_of_facts(options.get("fact_columns"), options.get("head_column"))
        base = read_knowledge_base(
            kb,
            entities,
            known=listed,
            header=header,
            relations=relations,
            schema=schema,
            encoding=table_encoding,
            corpus_has_ids=lambda: may_give_mentions(corpus, Reading(encoding, options.get("text_column"))),
            tally=tally,
        )
        lexicon = Lexicon(base)
    reading: dict[str, Any] = {
        "encoding": encoding,
        "text_column": options.get("text_column"),
        "with_windows": with_windows,
    }
    tagger = options.get("tagger")
    dataset = align_corpus(corpus, lexicon, tally, job, tagger=tagger, propose=propose, **reading)
    if tagger:
        dataset = replace(dataset, entities=replace(dataset.entities, tagger=without_folder(tagger)))
    dataset = replace(dataset, relation_labels=lexicon.kb.labels)
    return _with_agreeing_facts(dataset) if with_agreeing and dataset.entities.value_types else dataset


def _with_agreeing_facts(dataset: Dataset) -> Dataset:
    """A pair whose value agrees with a known one has that label. As NA, it would teach the opposite."""
    entities, known = dataset.entities, dataset.facts
    found = dataset.locate(agreeing_facts(entities, known))
    pairs, relations = found.T
    agreeing = np.column_stack([dataset.pairs.head[pairs], relations, dataset.pairs.tail[pairs]])
    if not len(agreeing):
        return dataset
    facts = distinct_rows(np.concatenate([known, agreeing])).astype(np.int32)
    dataset.tally.count("facts whose value agrees with a known one", len(facts) - len(known))
    return replace(dataset, facts=facts)


def _own_facts(corpus: Any, encoding: str, *, may_have_none: bool) -> list[tuple[str, str, str]] | None:
    if not (facts := read_carried_facts(corpus, encoding)) and not may_have_none:
        raise InputError(
            "There are no known facts to learn from",
            "Give --kb a table of head,relation,tail, or give --schema one of relation,wording. "
            "Only labelled PubTator and DocRED files carry their own",
        )
    return facts or None


def _proposes(names: str | None, entities: Any, known: ModelEntities | None) -> bool:
    if names is None:
        return entities is None and known is not None and bool(known.entities.of_kind("proposed"))
    if names not in ("listed", "proposed"):
        raise unknown_name("choice of names", names, ["listed", "proposed"])
    return names == "proposed"
