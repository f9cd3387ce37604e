"""`align`: a corpus and a knowledge base to a dataset."""

from pathlib import Path
from typing import Any

from factsift.bags.align import align_corpus, require_matches
from factsift.bags.export import write_opennre_lines
from factsift.bags.store import DATASET_FILES, save_dataset
from factsift.kb.knowledge_base import read_knowledge_base
from factsift.output import optional_file, optional_folder
from factsift.records import Dataset, Tally
from factsift.runtime import choose_threads


def align(
    corpus: Any,
    kb: Any,
    *,
    entities: Any = None,
    out: str | Path | None = None,
    jsonl: str | Path | None = None,
    encoding: str = "utf-8",
    threads: int | None = None,
) -> Dataset:
    """Find the pairs of entities in each sentence, and label them from the knowledge base.

    `out` is a folder for the dataset, and `jsonl` a file for the same rows as OpenNRE lines.
    """
    tally, threads = Tally(), choose_threads(threads)
    with optional_folder(out, DATASET_FILES) as folder, optional_file(jsonl, corpus, kb, entities) as file:
        known = read_knowledge_base(kb, entities, encoding=encoding, tally=tally)
        dataset = align_corpus(corpus, known, tally, encoding=encoding, threads=threads)
        require_matches(dataset)
        if folder:
            save_dataset(dataset, folder)
        if file:
            write_opennre_lines(dataset, file)
    return dataset
