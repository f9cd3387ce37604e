"""A checker's answers, each asked for once: in this command, or in an earlier one with the same output."""

import json
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from factsift.core.arrays import Array, blocks
from factsift.core.errors import FactsiftError
from factsift.core.tally import Tally
from factsift.core.threads import n_threads, thread_pool
from factsift.core.work.fingerprints import fingerprint, text_key
from factsift.core.work.job import Job, Task
from factsift.core.work.result_cache import ResultCache
from factsift.systems.checking.checker import Checker, Question

_TOO_MANY_UNUSABLE = 12
_RECORD = np.dtype([("question", "<u8"), ("odds", "<f4")])


class Answers:
    """They are kept in the job's work folder, as a hash of each question with its log-odds."""

    def __init__(self, checker: Checker, job: Job) -> None:
        self.checker, self._job = checker, replace(job, cache=ResultCache(None))
        self._tally = Tally()
        self._known: dict[int, float] = {}
        self._file = job.scratch.folder and job.scratch.folder / f"answers-{fingerprint(checker.identity)}"
        if self._file and self._file.is_file():
            stored = self._file.read_bytes()
            whole = np.frombuffer(stored, _RECORD, len(stored) // _RECORD.itemsize)
            self._known = dict(zip(whole["question"].tolist(), whole["odds"].tolist(), strict=True))
            if whole.nbytes < len(stored):  # a kill cut the last one off
                self._file.write_bytes(whole.tobytes())

    def ask(self, questions: Sequence[Question], advance: Callable[[float], None] = lambda n: None) -> Array:
        """The log-odds that each text states its claim, or NaN. `advance` counts the questions."""
        keys = [text_key(json.dumps(question)) for question in questions]
        new = {key: question for key, question in zip(keys, questions, strict=True) if key not in self._known}
        advance(len(keys) - len(new))
        waiting = sorted(new, key=lambda key: len(new[key].text))
        parts = [waiting[part] for part in blocks(len(waiting), self.checker.questions_at_once)]
        tasks = (Task(partial(list, [new[key] for key in part]), None, len(part)) for part in parts)
        results = self._job.results(partial(_answer, self.checker), tasks, str, advance)
        for result, part in zip(results, parts, strict=True):
            self._keep(np.array(list(zip(part, np.frombuffer(result, "<f4"), strict=True)), _RECORD))
        odds = np.array([self._known[key] for key in keys], np.float32)
        if len(new) >= _TOO_MANY_UNUSABLE and np.isnan(odds).all():
            problem = f"answered none of {len(new):,} questions with yes or no"
            raise FactsiftError(f"The checker {self.checker.name} {problem}. Give another with --checker.")
        return odds

    def count(self, tally: Tally) -> None:
        """Add the questions since the last call."""
        tally.add(self._tally.take())

    def _keep(self, records: Array) -> None:
        """An unusable answer is not stored, so that the next run asks again."""
        is_usable = np.isfinite(records["odds"])
        self._known.update(records.tolist())
        self._tally.count("questions put to the checker", len(records))
        self._tally.drop("questions that got no usable answer", int(np.sum(~is_usable)))
        if self._file:
            with self._file.open("ab") as stream:
                stream.write(records[is_usable].tobytes())


def _answer(checker: Checker, questions: list[Question]) -> bytes:
    with thread_pool(n_threads()):
        return checker(questions).astype("<f4").tobytes()
