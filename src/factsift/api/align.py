"""`align`: a corpus and a knowledge base to a dataset."""

from pathlib import Path
from typing import Unpack

from factsift.core.errors import warn
from factsift.core.output.staging import output_file, output_folder
from factsift.core.paths import Source
from factsift.core.records import Dataset
from factsift.core.threads import choose_threads
from factsift.core.work.job import start_job
from factsift.dataset.align import require_matches
from factsift.dataset.export import write_opennre_lines
from factsift.dataset.sources import TextOptions, align_sources
from factsift.dataset.statistics import advice_on_relations
from factsift.dataset.store import DATASET_FILES, save_dataset
from factsift.kb.schema import read_schema


def align(
    corpus: Source,
    kb: Source | None = None,
    *,
    entities: Source | None = None,
    schema: Source | None = None,
    out: str | Path | None = None,
    jsonl: str | Path | None = None,
    threads: int | None = None,
    scheduler: str | None = None,
    **reading: Unpack[TextOptions],
) -> Dataset:
    """Find the pairs of entities in each sentence, and label them from the knowledge base.

    `out` is a folder for the dataset, and `jsonl` a file for the same rows as OpenNRE lines.
    `schema` is a table that may say which relations have dates or numbers as tails.
    `scheduler` is the address of a Dask cluster to work on.
    """
    threads = choose_threads(threads)
    described = read_schema(schema, reading.get("table_encoding") or reading.get("encoding", "utf-8"))
    with (
        output_folder(out, DATASET_FILES) as folder,
        output_file(jsonl, corpus, kb, entities, schema) as file,
        start_job(folder or file, threads, scheduler) as job,
    ):
        dataset = align_sources(corpus, kb, entities, job, schema=described, **reading)
        require_matches(dataset)
        for advice in advice_on_relations(dataset):
            warn(advice)
        if folder:
            save_dataset(dataset, folder)
        if file:
            write_opennre_lines(dataset, file, job.scratch)
    return dataset
