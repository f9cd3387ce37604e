"""`align`: a corpus and a knowledge base to a dataset."""

from pathlib import Path
from typing import Any, Unpack

from factsift.bags.align import require_matches
from factsift.bags.export import write_opennre_lines
from factsift.bags.sources import TextOptions, align_sources
from factsift.bags.store import DATASET_FILES, save_dataset
from factsift.bags.survey import advice_on_relations
from factsift.errors import warn
from factsift.output.staging import optional_file, optional_folder
from factsift.records import Dataset
from factsift.threads import choose_threads
from factsift.work.job import working


def align(
    corpus: Any,
    kb: Any = None,
    *,
    entities: Any = None,
    out: str | Path | None = None,
    jsonl: str | Path | None = None,
    threads: int | None = None,
    scheduler: str | None = None,
    **reading: Unpack[TextOptions],
) -> Dataset:
    """Find the pairs of entities in each sentence, and label them from the knowledge base.

    `out` is a folder for the dataset, and `jsonl` a file for the same rows as OpenNRE lines.
    `scheduler` is the address of a Dask cluster to work on.
    """
    threads = choose_threads(threads)
    with (
        optional_folder(out, DATASET_FILES) as folder,
        optional_file(jsonl, corpus, kb, entities) as file,
        working(folder or file, threads, scheduler) as job,
    ):
        dataset = align_sources(corpus, kb, entities, job, **reading)
        require_matches(dataset)
        for advice in advice_on_relations(dataset):
            warn(advice)
        if folder:
            save_dataset(dataset, folder)
        if file:
            write_opennre_lines(dataset, file, job.scratch)
    return dataset
