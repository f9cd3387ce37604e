"""`run`: the whole job, from raw text and a knowledge base to ranked new facts."""

import json
import time
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Unpack

import numpy as np
import polars as pl

from factsift.api.align import align
from factsift.api.inspect import relation_table
from factsift.bags.sources import TextOptions
from factsift.bags.store import DATASET_FILES, save_dataset
from factsift.evaluation.held_out import Gold
from factsift.evaluation.ranking import average_precision
from factsift.extraction.ranking import Selection
from factsift.extraction.writing import write_facts
from factsift.extractor.model import Model
from factsift.extractor.storage import MODEL_FILES, write_model
from factsift.output import optional_folder
from factsift.records import Array, Dataset
from factsift.report.page import write_report
from factsift.runtime import choose_device, computing
from factsift.training.config import Config
from factsift.training.folds import train_folds
from factsift.training.recipe import choose_recipe
from factsift.training.trainer import Trainer
from factsift.training.vectors import VectorSource

RUN_FILES = (
    "facts.csv",
    "facts.jsonl",
    "report.html",
    "metrics.json",
    *(f"model/{name}" for name in MODEL_FILES),
    *(f"dataset/{name}" for name in DATASET_FILES),
)


@dataclass(frozen=True)
class Run:
    """`facts` has the new facts, best first, each with its `evidence`. `metrics` is as in `metrics.json`."""

    facts: pl.DataFrame
    metrics: dict[str, Any] = field(repr=False)
    model: Model
    dataset: Dataset = field(repr=False)

    def write(self, folder: Path) -> None:
        write_facts(self.facts, folder / "facts.csv")
        write_facts(self.facts, folder / "facts.jsonl")
        write_report(folder / "report.html", self.facts, self.metrics, notice=self.metrics.get("notice"))
        (folder / "metrics.json").write_text(
            json.dumps(self.metrics, ensure_ascii=False, indent=2) + "\n", "utf-8"
        )
        write_model(self.model, folder / "model")
        save_dataset(self.dataset, folder / "dataset")


def run(
    corpus: Any,
    kb: Any = None,
    *,
    entities: Any = None,
    out: str | Path | None = None,
    top: int | None = None,
    mirrors: bool = False,
    system: str | None = None,
    config: Config = None,
    vectors: str | Path | None = None,
    seed: int = 0,
    epochs: int | None = None,
    threads: int | None = None,
    device: str = "cpu",
    **reading: Unpack[TextOptions],
) -> Run:
    """Learn from the facts of `kb`, and rank the facts that the corpus states and `kb` lacks.

    Every pair is scored by a model that never trained on it. The known facts, scored that way, are the dev
    set: they give the figures, and the threshold that ends the list unless `top` does.
    """
    start, selection = time.perf_counter(), Selection(top, mirrors)
    recipe, place = choose_recipe(system, config, vectors, seed, epochs), choose_device(device)
    with optional_folder(out, RUN_FILES, corpus, kb, entities) as folder, computing(threads):
        dataset = align(corpus, kb, entities=entities, threads=threads, **reading)
        scorer = train_folds(Trainer(recipe, VectorSource(dataset).vectors_for(recipe), place), dataset)
        scores, gold = scorer.score(dataset), Gold.of_pairs(dataset, scorer.relations)
        dev = gold.rank_at_best(scores.pairs)
        model = Model(
            system=recipe.system,
            scorer=scorer,
            entities=dataset.entities,
            threshold=dev.best_threshold,
            trained_pairs=np.empty(0, np.int64),
            training={"settings": recipe.describe(), "dev": dev.as_dict()},
        )
        facts = model.new_facts(dataset, scores, selection)
        metrics = {
            "system": recipe.system,
            "new_facts": len(facts),
            **asdict(dataset.tally),
            **model.training,
            "relations": _relation_figures(dataset, gold, scores.pairs, facts),
            "curve": asdict(dev.curve),
            "seconds": round(time.perf_counter() - start, 1),
        }
        result = Run(facts, metrics, model, dataset)
        if folder:
            result.write(folder)
    return result


def _relation_figures(
    dataset: Dataset, gold: Gold, scores: Array, facts: pl.DataFrame
) -> list[dict[str, Any]]:
    n_new, figures = dict(facts["relation"].value_counts().iter_rows()), relation_table(dataset).to_dicts()
    for figure, own_scores, hits in zip(figures, scores.T[1:], gold.hits.T, strict=True):
        figure["auc"] = average_precision(own_scores, hits, figure["matched"]) if figure["matched"] else None
        figure["new"] = n_new.get(figure["relation"], 0)
    return figures
