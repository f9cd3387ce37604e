"""`evaluate`: a model's figures on labelled data."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Unpack

from factsift.core.errors import warn
from factsift.core.paths import Source
from factsift.core.records import Dataset
from factsift.core.threads import choose_threads, thread_pool
from factsift.dataset.from_records import RecordOptions
from factsift.dataset.opening import open_data, require_a_use
from factsift.dataset.split import count_pairs_among
from factsift.evaluation.labelled_data import (
    Evaluation,
    Level,
    SentenceChoice,
    bags_to_judge,
    warn_of_overlap,
)
from factsift.formats.writing import output_table, write_table
lazy from factsift.api.model import Model, opened

_NO_TYPES = "The model was trained with entity types and this data has none, which may lower its figures."


def evaluate(
    model: Model | str | Path,
    data: Source | Dataset,
    *,
    device: str = "cpu",
    level: Level = "pair",
    sentences: SentenceChoice | None = None,
    predictions: str | Path | None = None,
    seed: int = 0,
    threads: int | None = None,
    **reading: Unpack[RecordOptions],
) -> Evaluation:
    """`Model.evaluate`. A folder is loaded onto `device` first."""
    require_a_use(reading, data)
    threads = choose_threads(threads)
    with output_table(predictions, data) as file:
        # Importing torch takes as long as reading a large file, so the two go side by side.
        with ThreadPoolExecutor(1) as pool:
            loading = pool.submit(lambda: opened(model, device))
            try:
                dataset = bags_to_judge(open_data(data, **reading), level, sentences, seed)
            finally:
                loaded = loading.result()  # if both are wrong, as when swapped, the model's error is raised
        if any(loaded.entities.types) and not any(dataset.entities.types):
            warn(_NO_TYPES)
        with thread_pool(threads):
            scores = loaded.scorer.score(dataset)
        n_trained = count_pairs_among(dataset, loaded.trained_pairs)
        warn_of_overlap("The data", n_trained)
        chosen = scores.pairs if level == "pair" else scores.rows
        evaluation = Evaluation(level, dataset, loaded.relations, chosen, loaded.threshold, n_trained)
        if unseen := evaluation.gold.unseen:
            warn(f"Training never saw these relations, so they count against recall: {', '.join(unseen)}")
        if file:
            write_table(evaluation.predictions, file)
    return evaluation
