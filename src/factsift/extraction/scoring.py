"""Scoring a dataset of any size, a chunk at a time."""

from collections.abc import Callable
from functools import partial

import numpy as np

from factsift.arrays import runs_of
from factsift.bags.chunks import chunk_of
from factsift.progress import hushed, step
from factsift.records import Dataset, Scorer, Scores
from factsift.threads import computing, n_threads
from factsift.work.fingerprints import fingerprint
from factsift.work.job import Job, Task
from factsift.work.serializing import from_bytes, to_bytes

CHUNK, CHUNK_SCORES = 100_000, 10_000_000
"""The most rows, and rows times relations. A larger bag is a chunk of its own.

The chunks are the same for any workers, and so are the scores.
"""


def score_in_chunks(scorer: Scorer, dataset: Dataset, job: Job, name: Callable[[], str]) -> Scores:
    """The result's `rows` are the sentences' support. `name` gives the scorer's fingerprint."""
    offsets, n_relations = dataset.pairs.offsets, len(scorer.relations)
    tasks = (
        Task(
            partial(chunk_of, dataset, pairs),
            (pairs.start, pairs.stop),
            offsets[pairs.stop] - offsets[pairs.start],
        )
        for pairs in runs_of(offsets, min(CHUNK, CHUNK_SCORES // n_relations))
    )
    spools = {part: job.scratch.spool(np.float32, n_relations) for part in ("pairs", "rows")}
    with step("Scoring", len(dataset.rows)) as advance:
        work = partial(score_chunk, scorer)
        for serialized in job.results(work, tasks, lambda: fingerprint(name(), dataset.content), advance):
            for part, scores in from_bytes(serialized)[0].items():
                spools[part].add(scores)
    return Scores(spools["pairs"].finish(), spools["rows"].finish())


def score_chunk(scorer: Scorer, chunk: Dataset) -> bytes:
    """What a worker does for `extract`. There it takes one thread."""
    with computing(n_threads()), hushed():
        scores = scorer.score(chunk)
    return to_bytes({"pairs": scores.pairs, "rows": scores.support})
