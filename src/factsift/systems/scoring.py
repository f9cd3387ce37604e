"""Scoring a dataset of any size, a chunk at a time."""

from functools import partial

import numpy as np

from factsift.core.arrays import runs_of
from factsift.core.progress import hidden_progress, step
from factsift.core.records import Dataset, Scorer, Scores, StorableScorer
from factsift.core.threads import n_threads, thread_pool
from factsift.core.work.fingerprints import fingerprint
from factsift.core.work.job import Job, Task
from factsift.core.work.result_cache import from_bytes, to_bytes
from factsift.dataset.chunks import chunk_of
from factsift.systems.training.folds import FoldScorer

CHUNK, CHUNK_SCORES = 100_000, 10_000_000
"""The most rows, and rows times relations. A larger bag is a chunk of its own.

The chunks are the same for any workers, and so are the scores.
"""


def score_dataset(scorer: StorableScorer | FoldScorer, dataset: Dataset, job: Job) -> Scores:
    """Goes on from the chunks that these very weights have scored. `rows` is the sentences' support."""

    def name() -> str:
        states = (each.state() for each in (scorer.scorers if isinstance(scorer, FoldScorer) else [scorer]))
        weights = (fingerprint(description, *arrays.items()) for description, arrays in states)
        return fingerprint(*weights, dataset.content)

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
        for serialized in job.results(work, tasks, name, advance):
            for part, scores in from_bytes(serialized)[0].items():
                spools[part].add(scores)
    return Scores(spools["pairs"].finish(), spools["rows"].finish())


def score_chunk(scorer: Scorer, chunk: Dataset) -> bytes:
    """What a worker does for `extract`. There it takes one thread."""
    with thread_pool(n_threads()), hidden_progress():
        scores = scorer.score(chunk)
    return to_bytes({"pairs": scores.pairs, "rows": scores.support})
