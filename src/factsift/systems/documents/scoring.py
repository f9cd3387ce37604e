"""The pair tables' scores for a corpus of any size, a chunk at a time."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from factsift.core.arrays import Array, blocks, joined_keys, ranges, run_starts, runs_of
from factsift.core.progress import step
from factsift.core.records import Dataset
from factsift.core.tally import Tally
from factsift.core.threads import n_threads, thread_pool
from factsift.core.work.fingerprints import fingerprint
from factsift.core.work.job import Job, Task
from factsift.core.work.result_cache import from_bytes, to_bytes
from factsift.systems.documents.chunks import ChunkCutter, WindowChunk
from factsift.systems.documents.stage import LOWEST, DocumentStage

CHUNK, CHUNK_SCORES = 20_000, 1_000_000
"""The most sentences, and sentences times relations. The chunks are the same for any workers."""

MAX_DISTANT_PAIRS, MAX_DISTANT_SCORES = 100_000, 5_000_000
"""The most that are kept, and the most pairs times relations."""

_WINDOWS_A_PAIR = 2


@dataclass(frozen=True)
class TableScores:
    """Without NA. The distant pairs are sorted, and each comes once for its best windows, best first."""

    bags: Array  # (n_pairs, n): the best in any window, or -1 for a pair that is in none
    mentions: Array  # (n_distant, 2): the closest of the head and of the tail
    distant: Array  # (n_distant, n)
    starts: Array  # (n_distant_pairs,): where each pair begins in those two
    floor: float  # every distant pair that reaches it is here, and below it only those with a known fact

    def best_distant(self) -> Array:
        """Nothing counts below the floor, where a known fact would have no rivals."""
        best = np.maximum.reduceat(self.distant, self.starts)
        return best * (best >= self.floor)


def score_windows(stage: DocumentStage, dataset: Dataset, cutter: ChunkCutter, job: Job) -> TableScores:
    """Goes on from the chunks that these very weights have scored."""

    def name() -> str:
        states = [stage.state()[1], *({"table": reader.table.cpu().numpy()} for reader in stage.readers)]
        return fingerprint(*(tuple(state.items()) for state in states), dataset.content)

    offsets, n_relations = cutter.windows.offsets, cutter.n_relations
    tasks = (
        Task(partial(cutter.cut, np.arange(run.start, run.stop)), (run.start, run.stop), run.stop - run.start)
        for run in runs_of(offsets, min(CHUNK, CHUNK_SCORES // n_relations))
    )
    bags = job.scratch.zeros(len(dataset.pairs) * n_relations, np.float32).reshape(-1, n_relations)
    for block in blocks(len(bags), CHUNK):
        bags[block] = -1
    limit = min(MAX_DISTANT_PAIRS, MAX_DISTANT_SCORES // n_relations)
    kept = BestPairs(cutter.windows.mentions.entity, n_relations, limit, dataset.tally)
    with step("Scoring documents", len(cutter.windows)) as advance:
        for serialized in job.results(partial(score_chunk, stage), tasks, name, advance):
            found = from_bytes(serialized)[0]
            bags[found["bags"]] = np.maximum(bags[found["bags"]], found["best"])
            kept.add(found["mentions"], found["distant"], found["known"])
    return TableScores(bags, kept.mentions, kept.scores, kept.starts, kept.floor)


def score_chunk(stage: DocumentStage, chunk: WindowChunk) -> bytes:
    """What a worker does. There it takes one thread."""
    with thread_pool(n_threads()):
        return to_bytes(stage.score(chunk))


class BestPairs:
    """The `limit` best distant pairs so far, and those with a known fact, by which the others are judged."""

    def __init__(self, entities: Array, n_relations: int, limit: int, tally: Tally) -> None:
        self._entities, self._limit, self._tally = entities, limit, tally
        self.mentions, self.scores = np.empty((0, 2), np.int64), np.empty((0, n_relations), np.float32)
        self.starts, self._is_known, self.floor = np.empty(0, np.int64), np.empty(0, bool), LOWEST

    def add(self, mentions: Array, scores: Array, is_known: Array) -> None:
        mentions, scores = np.concatenate([self.mentions, mentions]), np.concatenate([self.scores, scores])
        is_known = np.append(self._is_known, is_known)
        keys, best = joined_keys(*self._entities[mentions].T), scores.max(1)
        order = np.lexsort((-best, keys))
        starts = run_starts(keys[order])
        sizes, firsts = np.diff(starts, append=len(order)), order[starts]
        rivals = np.flatnonzero(~is_known[firsts])
        dropped = rivals[np.argsort(-best[firsts[rivals]], kind="stable")[self._limit :]]
        self._tally.drop("distant pairs beyond the limit", len(dropped))
        self.floor = float(best[firsts[dropped]].max(initial=self.floor))
        n_kept = sizes.clip(max=_WINDOWS_A_PAIR)
        n_kept[dropped] = 0
        order = order[ranges(starts, n_kept)[0]]
        self.mentions, self.scores, self._is_known = mentions[order], scores[order], is_known[order]
        self.starts = run_starts(keys[order])
