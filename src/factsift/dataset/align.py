"""Distant supervision: a corpus and a knowledge base to bags of sentences."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from factsift.core.errors import InputError
from factsift.core.progress import step
from factsift.core.records import Dataset
from factsift.core.tally import Tally
from factsift.core.work.job import Job
from factsift.dataset.merging import ShardMerger
from factsift.dataset.shard import align_shard
from factsift.formats.corpora import shards
from factsift.formats.corpora.tasks import CorpusTasks
from factsift.mentions.corpus import MentionSearch
from factsift.mentions.lexicon import Lexicon
from factsift.mentions.merging import EntityMerger
from factsift.mentions.sample import take_sample

_BYTES_A_NAME = 500  # each worker indexes all the names, which must be small beside its share of the text


def align_corpus(
    corpus: Any,
    lexicon: Lexicon,
    tally: Tally,
    job: Job | None = None,
    *,
    tagger: str | None = None,
    propose: bool = False,
    with_windows: bool = False,
    **reading: Any,
) -> Dataset:
    """Every ordered pair of entities in every sentence, with the facts of the lexicon's base as labels.

    With `propose` or a `tagger`, names that it does not list become entities too.
    """
    job, kb = job or Job(), lexicon.kb
    plan = CorpusTasks(corpus, shards.Reading(**reading), tally, absolute=job.client is not None)
    search = MentionSearch(
        lexicon, take_sample(plan.opening()), propose, tagger, 1 if job.client else job.threads
    )
    merger = ShardMerger(EntityMerger(lexicon, proposes=propose or tagger is not None), tally, job.scratch)

    def n_processes() -> int:
        worth_a_process = shards.SHARD // 2 + _BYTES_A_NAME * (lexicon.n_listed + len(kb.entities.aliases))
        return 1 if tagger else plan.size // worth_a_process  # a tagger has its own threads

    def name() -> str:
        return f"{search.fingerprint()} {with_windows}"

    with step("Finding mentions", plan.size or None) as advance:
        work, tasks = partial(align_shard, search, with_windows=with_windows), plan.tasks(job.cache)
        for serialized in job.results(work, tasks, name, advance, lasting=True, n_processes=n_processes):
            merger.add(serialized)
    with step("Making bags"):
        entities, sentences, rows, pairs, windows = merger.finish()
    no_records = np.empty((0, 3), np.int32)
    dataset = Dataset(
        entities, kb.relations, sentences, rows, pairs, kb.facts, no_records, tally, pages=merger.pages
    )
    if len(windows):
        dataset = replace(dataset, windows=windows)
    if proposed := entities.of_kind("proposed"):
        tally.count("proposed entities", len(proposed))
    tally.count("sentences with a pair", len(sentences))
    tally.count("pairs", len(pairs))
    if len(kb.facts):
        tally.count("facts found in the text", len(dataset.labels))
    return dataset


def require_matches(dataset: Dataset) -> None:
    """Stop unless some known fact has a sentence to learn from, and give the likely cause."""
    if len(dataset.labels):
        return
    entities, facts = dataset.entities, dataset.facts
    if not len(facts):
        if not len(dataset.pairs):
            raise InputError(
                "No sentence has two names", "List the names with --entities, or give a --tagger"
            )
        fix = "Give --kb rows of head,relation,tail. Only `run` with a checker can start from wordings alone"
        raise InputError("The knowledge base has no facts to learn from", fix)
    sought = list(dict.fromkeys(facts[:3, ::2].ravel().tolist()))[:4]
    names = ", ".join(repr(entities.names[entity][:60]) for entity in sought)
    if all(entities.names[entity] == entities.ids[entity] for entity in sought):
        fix = "If those are ids, give their names with --entities, a table of id,name with the same ids"
    else:
        fix = "Check that the text spells them that way, and add other spellings as more rows of --entities"
    counts = dataset.tally.counts
    if counts.get("mentions", 0) == counts.get("mentions of proposed entities", 0):
        raise InputError(
            f"No name of the knowledge base is found in the text. It has names such as {names}", fix
        )
    raise InputError(
        "No fact of the knowledge base is found in the text: some names are, but no sentence has both "
        f"the head and the tail of a fact. The facts have names such as {names}",
        f"{fix}. Otherwise add text that states some of the known facts",
    )
